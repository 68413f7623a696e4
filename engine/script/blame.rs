//! Says whose callback it was that failed.

use mlua::{Function, Table, Value as LuaValue};

use super::Bindings;
use super::behaviours::worn;
use super::callbacks::{Culprit, HOOKS, ON_CLICK, SIGNALS};
use super::handle::Handle;
use crate::world::Thing;

impl Bindings {
    /// The last line of a traceback.
    pub(super) fn whose(&self, function: &Function, culprit: Culprit) -> Option<String> {
        let slot = match culprit {
            Culprit::Part(slot) => slot,
            Culprit::Listener(signal, _) => {
                return Some(format!("in a listener of \"{}\"", SIGNALS[signal as usize]));
            }
            Culprit::Line(_) | Culprit::Unknown => return None,
        };
        let Some(handle) = self.handles.existing(Thing::Part(slot)) else {
            return Some("in a callback of a part that has been removed".into());
        };
        let world = self.world.borrow();
        let part = world.part(slot)?;
        let name = part.identity.name.as_ref().map_or(String::new(), |it| format!(" \"{it}\""));
        let part_from = format!("the {}{name} from {}", part.kind, part.identity.origin);

        let hook_in = |table: &Table| {
            let mut names = HOOKS.into_iter().chain([ON_CLICK, "path"]);
            names.find(|&name| {
                table.raw_get(name).ok() == Some(LuaValue::Function(function.clone()))
            })
        };
        let values: Option<Table> = handle.user_value().ok()?;
        let of_kind = handle.borrow::<Handle>().ok()?.kind.behaviours.clone();
        if let Some(hook) = values.iter().chain(&of_kind).find_map(hook_in) {
            return Some(format!("in {hook} of {part_from}"));
        }
        let behaviours = worn(&values?).ok()?;
        let found = behaviours.iter().zip(1..).find_map(|(it, place)| Some((hook_in(it)?, place)));
        let Some((hook, place)) = found else {
            return Some(format!("in a callback of {part_from}"));
        };
        // A behaviour has no name but that of its module.
        let source = function.info().source.unwrap_or_default();
        let module = source.strip_prefix('@').filter(|file| **file != *part.identity.origin.file);
        let stem = module.and_then(|file| file.rsplit(['/', '\\']).next()?.strip_suffix(".lua"));
        let from = stem.map_or(String::new(), |stem| format!(" ({stem})"));
        Some(format!("in {hook} of behaviour {place}{from} of {part_from}"))
    }
}
