//! Matches the keys of an author's table with the fields that it may have.

use mlua::{Lua, Value as LuaValue};

use super::convert::shown;
use super::{Bindings, sandbox};
use crate::fault::did_you_mean;
use crate::world::schema::field::{Field, Initial, usual_spelling};
use crate::world::schema::value::Value;

/// The entries of a table of fields, each with its field's index, in the order of the fields.
///
/// `find` maps a name to its index. `owner` is how errors call the function or kind.
pub(super) fn entries(
    lua: &Lua,
    owner: &str,
    fields: &[Field],
    find: impl Fn(&[u8]) -> Option<usize>,
    table: &LuaValue,
) -> mlua::Result<Vec<(usize, LuaValue)>> {
    let Some(table) = table.as_table() else {
        return Err(sandbox::raise(
            lua,
            format!(
                "{owner} takes one table of fields, as in {owner} {{ ... }}, not {}",
                shown(table)
            ),
        ));
    };
    let (mut known, mut unknown, mut unnamed) = (Vec::new(), None::<Vec<u8>>, false);
    let mut count = 0;
    sandbox::charge_traversal(lua, table)?;
    sandbox::for_each(table, |key, value| {
        count += 1;
        match key.as_string().map(|name| name.as_bytes()) {
            None => unnamed = true,
            Some(name) => match find(usual_spelling(&name)) {
                Some(index) => known.push((index, value)),
                // The least, so that the error does not depend on the table's order.
                None if unknown.as_deref().is_none_or(|least| *name < *least) => {
                    unknown = Some(name[..name.len().min(80)].to_vec())
                }
                None => {}
            },
        }
        Ok(())
    })?;
    sandbox::charge(lua, 20 * count)?;
    known.sort_by_key(|&(index, _)| index);
    if let Some(name) = unknown {
        return Err(unknown_field(
            lua,
            owner,
            &String::from_utf8_lossy(&name),
            fields.iter().map(|field| &*field.name),
        ));
    }
    if unnamed {
        let example = fields
            .iter()
            .find(|field| field.initial == Initial::Required)
            .or(fields.iter().find(|field| field.name == "x"));
        let example = example.or(fields.first()).map_or("name", |field| &field.name);
        return Err(sandbox::raise(
            lua,
            format!("{owner} takes named fields, as in {owner} {{ {example} = ... }}"),
        ));
    }
    if let Some(twice) = known.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(sandbox::raise(
            lua,
            format!("{owner} has '{}' twice, in both spellings", fields[twice[0].0].name),
        ));
    }
    Ok(known)
}

pub(super) fn unknown_field<'a>(
    lua: &Lua,
    owner: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> mlua::Error {
    let letters: usize = names.clone().map(str::len).sum();
    if let Err(spent) = sandbox::charge(lua, (letters * (10 + name.len())) as u64) {
        return spent;
    }
    let mut hint = did_you_mean(name, names.clone());
    if hint.is_empty() {
        hint = format!("; its fields are {}", names.take(60).collect::<Vec<_>>().join(", "));
    }
    sandbox::raise(lua, format!("{owner} has no field '{name}'{hint}"))
}

pub(super) fn missing_field(lua: &Lua, owner: &str, field: &Field) -> mlua::Error {
    sandbox::raise(lua, format!("{owner} needs the field '{}'", field.name))
}

impl Bindings {
    /// Checks a function's table of options, and returns a value for each field.
    pub(super) fn options<const N: usize>(
        &self,
        lua: &Lua,
        owner: &str,
        fields: &[Field],
        table: &LuaValue,
    ) -> mlua::Result<[Value; N]> {
        let find = |name: &[u8]| fields.iter().position(|field| field.name.as_bytes() == name);
        let mut values = [const { Value::Nil }; N];
        for (index, value) in entries(lua, owner, fields, find, table)? {
            values[index] = self.check(lua, owner, &fields[index], &value)?;
        }
        match fields
            .iter()
            .zip(&values)
            .find(|(field, value)| field.initial == Initial::Required && **value == Value::Nil)
        {
            Some((field, _)) => Err(missing_field(lua, owner, field)),
            None => Ok(values),
        }
    }
}
