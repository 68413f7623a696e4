//! A thing's fields as text, for the inspector.

use std::rc::Rc;

use mlua::Value as LuaValue;

use super::Bindings;
use super::convert::shown;
use super::define::Kind;
use super::handle::Handle;
use super::plain::Reader;
use crate::world::Thing;
use crate::world::schema::field::{Field, Key, Type};
use crate::world::schema::value::Value;

impl Bindings {
    pub(super) fn kind_of(&self, thing: Thing) -> Option<Rc<Kind>> {
        let handle = self.handles.existing(thing);
        let held = handle.and_then(|handle| Some(Rc::clone(&handle.borrow::<Handle>().ok()?.kind)));
        held.or_else(|| Some(Rc::clone(self.kinds.native(self.world.borrow().native(thing)?))))
    }

    pub(super) fn describe(&self, thing: Thing) -> Vec<(String, String)> {
        let (world, Some(kind)) = (self.world.borrow(), self.kind_of(thing)) else {
            return Vec::new();
        };
        let brief = |number: f64| {
            format!("{:.6}", number + 0.0).trim_end_matches('0').trim_end_matches('.').to_owned()
        };
        let text = |field: &Field| {
            Some(match (field.key, world.get(thing, field.key)) {
                (Key::Script, _) => match (field.ty, self.own_value(thing, &field.name)?) {
                    (Type::Behaviours, LuaValue::Table(list)) => {
                        format!("{} in all", list.raw_len())
                    }
                    (_, LuaValue::Table(table)) => Reader::brief()
                        .read(&table)
                        .map_or("a large table".into(), |plain| plain.to_json().to_string()),
                    (_, value) => shown(&value),
                },
                (_, Value::Nil) => return None,
                (_, Value::Bool(switch)) => switch.to_string(),
                (_, Value::Number(number) | Value::Count(number)) => brief(number),
                (_, Value::Text(text)) => text.to_string(),
                (_, Value::Paint(paint)) => paint.to_hex(),
                (_, Value::Names(names)) => names.join(", "),
                (_, Value::Vector(vector) | Value::Place(vector)) => {
                    format!("{}, {}", brief(vector.x), brief(vector.y))
                }
                (_, Value::Points(points)) => format!("{} points", points.len()),
                (_, Value::File(file)) => file.name().to_string(),
                (_, Value::Crop(crop)) => crop.map(brief).join(", "),
                (_, Value::Note(_)) => "a note".into(),
                (_, Value::Thing(host)) => {
                    format!("{} {}", world.native(host)?.name(), world.identity(host)?.id)
                }
            })
        };
        kind.visible_fields()
            .filter_map(|(_, field)| Some((field.name.to_string(), text(field)?)))
            .collect()
    }
}
