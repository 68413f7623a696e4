//! The `group` and `ignores` of a ball or part.

use std::sync::Arc;

use crate::physics::Groups;
use crate::world::schema::field::Key;
use crate::world::schema::value::Value;

pub(super) fn get_groups(groups: Option<&Groups>, key: Key) -> Value {
    match groups {
        Some(groups) if key == Key::Group => (&groups.own).into(),
        Some(Groups { ignores: Some(names), .. }) => Value::Names(names.clone()),
        _ => Value::Nil,
    }
}

pub(super) fn set_groups(groups: &mut Option<Arc<Groups>>, key: Key, value: Value) {
    let mut new = groups.as_deref().cloned().unwrap_or_default();
    match (key, value) {
        (Key::Group, name) => new.own = name.to_text(),
        (_, Value::Names(names)) => new.ignores = Some(names),
        _ => new.ignores = None,
    }
    *groups = (new != Groups::default()).then(|| new.into());
}
