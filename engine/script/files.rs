//! The files that a level names, and the functions that give their data.

use std::sync::Arc;

use mlua::{Lua, LuaString, Value as LuaValue};

use super::convert::shown;
use super::{Bindings, sandbox};
use crate::media::{Media, Role, drawing, has_ending};
use crate::sources::decode::decode;
use crate::world::schema::value::Value;
use crate::world::unusable;

/// What a search of the folders costs. A file's size costs nothing, or its content could change a run.
const PER_SEARCH: u64 = 5000;
/// What parsing a byte of a drawing costs.
const PER_BYTE: u64 = 10;

/// One that is too long is cut to a length that is still refused.
fn name_in(name: &LuaString) -> Arc<str> {
    let bytes = name.as_bytes();
    String::from_utf8_lossy(&bytes[..bytes.len().min(256)]).into()
}

fn bytes_of(lua: &Lua, name: &str, role: Role) -> mlua::Result<Arc<[u8]>> {
    sandbox::charge(lua, PER_SEARCH)?;
    let bytes = sandbox::sources(lua).borrow_mut().asset(name, role);
    bytes.map_err(|why| sandbox::raise(lua, unusable(name, &why)))
}

fn name_given_to(lua: &Lua, owner: &str, name: &LuaValue) -> mlua::Result<Arc<str>> {
    let why = || format!("{owner} takes the name of a file, not {}", shown(name));
    name.as_string().map(name_in).ok_or_else(|| sandbox::raise(lua, why()))
}

impl Bindings {
    /// A picture, sound or font, which is found but not decoded.
    pub(super) fn file(&self, lua: &Lua, name: &LuaString, role: Role) -> mlua::Result<Media> {
        let name = name_in(name);
        sandbox::charge(lua, 20)?;
        if let Some(known) = self.world.borrow().files.known(&name, role) {
            return Ok(known);
        }
        let (bytes, origin) = (bytes_of(lua, &name, role)?, sandbox::origin(lua));
        Ok(self.world.borrow_mut().add_file(name, role, bytes, origin))
    }

    /// Text comes as UTF-8 with plain line ends, however it was saved.
    pub(super) fn read_file(&self, lua: &Lua, name: &LuaValue) -> mlua::Result<LuaString> {
        let name = name_given_to(lua, "read", name)?;
        let bytes = bytes_of(lua, &name, Role::Data)?;
        sandbox::charge(lua, bytes.len() as u64)?;
        if has_ending(&name, "mid") || has_ending(&name, "midi") {
            return lua.create_string(&*bytes);
        }
        let text = decode(&bytes).map_err(|why| sandbox::raise(lua, unusable(&name, why)))?;
        lua.create_string(text)
    }

    pub(super) fn outline(
        &self,
        lua: &Lua,
        name: &LuaValue,
        id: &LuaValue,
    ) -> mlua::Result<(LuaValue, bool)> {
        let name = name_given_to(lua, "outline", name)?;
        if !(id.is_nil() || id.is_string()) {
            return Err(sandbox::raise(
                lua,
                format!("outline: the id must be a string, not {}", shown(id)),
            ));
        }
        let bytes = bytes_of(lua, &name, Role::Drawing)?;
        sandbox::charge(lua, PER_BYTE * bytes.len() as u64)?;
        let (points, closed) = drawing::outline(&bytes, id.as_string().map(name_in).as_deref())
            .map_err(|why| sandbox::raise(lua, unusable(&name, &why)))?;
        Ok((self.to_lua(lua, &Value::Points(points.into()))?, closed))
    }
}
