//! Checks behaviours, and gathers a part's callbacks from them and from its own fields.

use mlua::{AnyUserData, Function, IntoLua, Lua, Table, Value as LuaValue};
use rustc_hash::FxHashSet;

use super::callbacks::{HOOKS, Hook, ON_CLICK, Wiring};
use super::convert::{short_text, shown};
use super::handle::{Handle, own_values};
use super::{Bindings, sandbox};
use crate::fault::did_you_mean;
use crate::world::Thing;

const MOST_BEHAVIOURS: usize = 1000;
/// Where a part's own table keeps the behaviours in use. No field's name is a number.
const WIRED: i64 = 1;

pub(super) fn check_behaviours(lua: &Lua, owner: &str, list: &Table) -> mlua::Result<()> {
    let fail = |message: String| Err(sandbox::raise(lua, format!("{owner}: {message}")));
    if list.raw_len() > MOST_BEHAVIOURS {
        return fail("'behaviours' is over the limit of 1,000".into());
    }
    sandbox::charge_traversal(lua, list)?;
    if !sandbox::has_entries(list, list.raw_len()) {
        return fail(
            "'behaviours' must be a list, as in behaviours = { breakable { hits = 3 } }".into(),
        );
    }
    for index in 1..=list.raw_len() {
        match list.raw_get(index)? {
            LuaValue::Table(behaviour) => check_behaviour(lua, owner, &behaviour)?,
            LuaValue::Function(_) => {
                return fail(format!(
                    "item {index} of 'behaviours' is a function; call it, as in breakable {{}}"
                ));
            }
            other => {
                return fail(format!(
                    "item {index} of 'behaviours' must be a table, not {}",
                    shown(&other)
                ));
            }
        }
    }
    Ok(())
}

fn as_behaviour(lua: &Lua, method: &str, value: LuaValue) -> mlua::Result<Table> {
    let why = match value {
        LuaValue::Table(behaviour) => return Ok(behaviour),
        LuaValue::Function(_) => "a function; call it, as in breakable {}".into(),
        other => shown(&other),
    };
    Err(sandbox::raise(lua, format!("{method}: it takes a behaviour, not {why}")))
}

/// A behaviour may hold anything of its own, but what looks like a callback must be one.
pub(super) fn check_behaviour(lua: &Lua, owner: &str, behaviour: &Table) -> mlua::Result<()> {
    for (key, value) in sandbox::sorted_pairs(lua, behaviour)? {
        let Some(name) = short_text(&key) else { continue };
        let known = || HOOKS.into_iter().chain(["on_create"]);
        if known().any(|hook| hook == name) == value.is_function() {
            continue;
        }
        sandbox::charge(lua, 100 + 30 * name.len() as u64)?;
        let hint = did_you_mean(&name, known());
        let message = match known().any(|hook| hook == name) {
            true if !value.is_function() => {
                format!("a behaviour's '{name}' must be a function, not {}", shown(&value))
            }
            false if value.is_function() && (name.starts_with("on_") || !hint.is_empty()) => {
                format!("a behaviour has no callback '{name}'{hint}")
            }
            _ => continue,
        };
        return Err(sandbox::raise(lua, format!("{owner}: {message}")));
    }
    Ok(())
}

/// The behaviours in use, from a part's own table.
pub(super) fn worn(values: &Table) -> mlua::Result<Vec<Table>> {
    Ok(values.raw_get::<Option<_>>(WIRED)?.unwrap_or_default())
}

impl Bindings {
    /// Adds a behaviour after the others, unless the part wears it already.
    pub(super) fn wear(
        &self,
        lua: &Lua,
        part: &AnyUserData,
        behaviour: LuaValue,
    ) -> mlua::Result<()> {
        let behaviour = as_behaviour(lua, "wear", behaviour)?;
        let mut list = worn(&own_values(lua, part)?)?;
        if list.contains(&behaviour) {
            return Ok(());
        }
        list.push(behaviour);
        self.write(lua, part, &"behaviours".into_lua(lua)?, list.into_lua(lua)?)
    }

    pub(super) fn shed(
        &self,
        lua: &Lua,
        part: &AnyUserData,
        behaviour: LuaValue,
    ) -> mlua::Result<()> {
        let behaviour = as_behaviour(lua, "shed", behaviour)?;
        let mut list = worn(&own_values(lua, part)?)?;
        list.retain(|other| *other != behaviour);
        self.write(lua, part, &"behaviours".into_lua(lua)?, list.into_lua(lua)?)
    }

    /// Gathers a part's callbacks, and calls `on_create` of the behaviours that are new to it.
    ///
    /// `new_list` is `None` for a new part, else whether its `behaviours` were just written.
    pub(super) fn wire(
        &self,
        lua: &Lua,
        userdata: &AnyUserData,
        of_kind: &[Table],
        new_list: Option<bool>,
    ) -> mlua::Result<()> {
        let values = own_values(lua, userdata)?;
        // The list is copied, so that changing it has no effect until it is written again.
        let known = worn(&values)?;
        let mut listed = known.clone();
        if new_list != Some(false) {
            let list: Option<Table> = values.raw_get("behaviours")?;
            listed = list
                .iter()
                .flat_map(|list| list.sequence_values().take(MOST_BEHAVIOURS))
                .collect::<mlua::Result<_>>()?;
            values.raw_set(WIRED, (!listed.is_empty()).then_some(&listed[..]))?;
        }
        sandbox::charge(lua, 100 * (1 + of_kind.len() + listed.len()) as u64)?;
        let mut lists = Vec::new();
        for name in HOOKS {
            let found = of_kind
                .iter()
                .chain(&listed)
                .chain([&values])
                .map(|table| table.get::<Option<Function>>(name));
            lists.push(found.filter_map(Result::transpose).collect::<mlua::Result<Vec<_>>>()?);
        }
        let live = userdata
            .borrow::<Handle>()
            .map(|handle| (handle.thing, handle.id, handle.remains.is_none()))?;
        let (Thing::Part(slot), id, true) = live else { return Ok(()) };
        self.connect(lua, userdata, (slot, id), &lists, values.raw_get("path")?)?;
        // A defined kind may have a field of that name for its own ends.
        let is_clickable = userdata.borrow::<Handle>()?.kind.has_native_field(ON_CLICK)
            && values.raw_get::<LuaValue>(ON_CLICK)?.is_function();
        self.world.borrow_mut().set_clickable(slot, is_clickable);

        let of_kind = if new_list.is_none() { of_kind } else { &[] };
        let known: FxHashSet<_> = known.iter().map(Table::to_pointer).collect();
        let is_new = |behaviour: &&Table| !known.contains(&behaviour.to_pointer());
        for behaviour in of_kind.iter().chain(listed.iter().filter(is_new)) {
            if let Some(on_create) = behaviour.get::<Option<Function>>("on_create")? {
                sandbox::call::<()>(lua, &on_create, userdata)?;
            }
        }
        Ok(())
    }

    fn connect(
        &self,
        lua: &Lua,
        part: &AnyUserData,
        (slot, id): (usize, u64),
        lists: &[Vec<Function>],
        path: Option<Function>,
    ) -> mlua::Result<()> {
        let callbacks = &self.callbacks;
        callbacks.unwire(slot, id)?;
        let reads_hit = |function: &Function| {
            let info = function.info();
            info.num_params > 2 || info.is_vararg
        };
        let mut wiring = Wiring {
            reads_hit: lists[Hook::Hit as usize].iter().any(reads_hit),
            ..Wiring::default()
        };
        for (hook, list) in lists.iter().enumerate().filter(|(_, list)| !list.is_empty()) {
            let functions = list.iter().cloned().map(LuaValue::Function);
            let entries: Vec<_> = functions.chain([LuaValue::UserData(part.clone())]).collect();
            callbacks.hooks[hook].table.raw_set(slot + 1, entries)?;
            wiring.counts[hook] = list.len() as u16;
        }
        let native = path.as_ref().map(|path| self.native_path(lua, path)).transpose()?.flatten();
        wiring.calls_path = path.is_some() && native.is_none();
        if wiring.calls_path {
            callbacks.paths.table.raw_set(slot + 1, path.clone())?;
            callbacks.pathing.insert(id, slot);
        }
        if wiring.counts[Hook::Tick as usize] > 0 {
            callbacks.ticking.insert(id, slot);
        }
        let mut wirings = callbacks.wirings.borrow_mut();
        if wirings.len() <= slot {
            wirings.resize(slot + 1, Wiring::default());
        }
        wirings[slot] = wiring;
        let mut world = self.world.borrow_mut();
        world.listen_to(slot, wiring.counts[Hook::Hit as usize] > 0, path.is_some());
        world.set_native_path(slot, native);
        Ok(())
    }
}
