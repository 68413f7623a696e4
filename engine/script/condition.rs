//! Asks a Lua expression about the state of a run.

use std::collections::BTreeMap;

use mlua::{Lua, Table, Value};

use super::Script;
use super::convert::{count_to_lua, short_text};
use super::sandbox::{self, Budget, PowScope};
use crate::fault::{Fault, Origin};
use crate::sources::File;

impl Script {
    /// Whether an expression is true. Errors call it `name`, and `missing` words one for a pocket.
    pub fn holds(
        &self,
        name: &str,
        expression: &str,
        pockets: BTreeMap<String, u64>,
        missing: impl Fn(&str) -> String + 'static,
    ) -> Result<bool, Fault> {
        let (lua, _pow) = (&self.sandbox.lua, PowScope::enter(self.bindings.rules));
        self.sandbox.refill(Budget::Load);
        let environment = || {
            let pockets = lua.create_table_from(pockets)?;
            on_missing(lua, &pockets, move |_, name| Err(missing(name)))?;
            let environment = lua.create_table_from([("pockets", pockets)])?;
            let (time, score) = {
                let world = self.bindings.world.borrow();
                (world.physics.now(), world.score)
            };
            environment.raw_set("time", time)?;
            environment.raw_set("score", count_to_lua(score))?;
            environment.raw_set("state", self.kugi.raw_get::<Value>("state")?)?;
            on_missing(lua, &environment, |lua, name| match lua.globals().raw_get(name) {
                Ok(Value::Nil) | Err(_) => {
                    Err(format!("there is no '{name}', only time, score, state and pockets"))
                }
                Ok(global) => Ok(global),
            })?;
            Ok(environment)
        };
        let environment = environment().map_err(|error| sandbox::fault(lua, &error))?;
        let text = format!("return ({expression}\n)").into();
        let result = self
            .sandbox
            .run_file(&File { name: name.into(), text, bundled: false }, Some(&environment));
        result.map_err(|fault| Origin::new(name, 0).fault(fault.message))
    }
}

/// A misspelt name would otherwise be nil, and make the expression false for every seed.
fn on_missing(
    lua: &Lua,
    table: &Table,
    find: impl Fn(&Lua, &str) -> Result<Value, String> + 'static,
) -> mlua::Result<()> {
    let index = lua.create_function(move |lua, (_, key): (Value, Value)| {
        let name = short_text(&key).unwrap_or_else(|| super::convert::shown(&key));
        find(lua, &name).map_err(|why| sandbox::raise(lua, why))
    })?;
    table.set_metatable(Some(lua.create_table_from([("__index", index)])?))
}
