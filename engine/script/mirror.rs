//! `kugi.mirror`: makes each part again as its mirror image. `scripts/parts/mirror.lua` has the geometry.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mlua::{AnyUserData, Function, Lua, Table, Value as LuaValue};
use rustc_hash::FxHashMap;

use super::construct::copy;
use super::convert::shown;
use super::define::Kind;
use super::handle::Handle;
use super::{Bindings, sandbox};
use crate::world::schema::field::{Field, Initial, Range, Type, option};
use crate::world::{Axis, Thing};

/// Each one doubles the parts.
const DEEPEST: usize = 8;
const ANY: Type = Type::Number(Range::Any);

pub(crate) const MIRROR_FIELDS: &[Field] = &[
    option("x", ANY, Initial::Nil, "Mirrors left and right, about the upright line at this `x`."),
    option(
        "y",
        ANY,
        Initial::Nil,
        "Instead, mirrors up and down about the level line at this `y`.",
    ),
];

/// A call of `kugi.mirror` that has not returned.
struct Mirror {
    axis: Axis,
    /// The id of each part's twin in it, by the part's id.
    twins: RefCell<FxHashMap<u64, u64>>,
}

#[derive(Default)]
pub(super) struct Mirrors {
    /// Outermost first.
    open: RefCell<Vec<Rc<Mirror>>>,
    /// A constructor is running. What its callbacks make, those of the twin will make for that.
    is_constructing: Cell<bool>,
}

impl Bindings {
    pub(super) fn mirror(&self, lua: &Lua, line: &LuaValue, body: &LuaValue) -> mlua::Result<()> {
        let fail = |why: &str| Err(sandbox::raise(lua, format!("mirror: {why}")));
        let axis = match self.options(lua, "mirror", MIRROR_FIELDS, line)?.map(|it| it.number()) {
            [Some(x), None] => Axis::X(x),
            [None, Some(y)] => Axis::Y(y),
            _ => return fail("give it either 'x' or 'y'; for both, put one mirror in another"),
        };
        let Some(body) = body.as_function() else {
            return fail(&format!("it takes a function after the line, not {}", shown(body)));
        };
        let Mirrors { open, is_constructing } = &self.mirrors;
        if open.borrow().len() >= DEEPEST {
            return fail("over the limit of 8 mirrors, one within another");
        }
        let was_constructing = is_constructing.take();
        let outer = if was_constructing { open.take() } else { open.borrow().clone() };
        open.borrow_mut().push(Rc::new(Mirror { axis, twins: RefCell::default() }));
        let result = sandbox::call(lua, body, ());
        open.replace(outer);
        is_constructing.set(was_constructing);
        result
    }

    /// Makes a part or joint, and its twin in each mirror that is open.
    pub(super) fn construct_with_twins(
        &self,
        lua: &Lua,
        kind: &Rc<Kind>,
        table: &LuaValue,
    ) -> mlua::Result<AnyUserData> {
        let is_aside = self.mirrors.is_constructing.replace(true);
        let mirrors = if is_aside { Vec::new() } else { self.mirrors.open.borrow().clone() };
        let made = self.construct_in(lua, kind, table, &mirrors, is_aside);
        self.mirrors.is_constructing.set(is_aside);
        made
    }

    fn construct_in(
        &self,
        lua: &Lua,
        kind: &Rc<Kind>,
        table: &LuaValue,
        mirrors: &[Rc<Mirror>],
        is_aside: bool,
    ) -> mlua::Result<AnyUserData> {
        let part = self.construct_fixture(lua, kind, table, is_aside)?;
        self.show_to_visitors(lua, &part)?;
        for (index, mirror) in mirrors.iter().enumerate().rev() {
            let twins = |id| mirror.twins.borrow().get(&id).copied();
            let fields = self.mirrored(lua, kind, table, mirror.axis, twins)?;
            let twin = self.construct_in(lua, kind, &fields, &mirrors[..index], true)?;
            let ids = [part.borrow::<Handle>()?.id, twin.borrow::<Handle>()?.id];
            mirror.twins.borrow_mut().extend([(ids[0], ids[1]), (ids[1], ids[0])]);
            self.world.borrow_mut().pair(ids, mirror.axis);
        }
        Ok(part)
    }

    /// The table for a constructor that gives the mirror image of what `table` does.
    pub(super) fn mirrored(
        &self,
        lua: &Lua,
        kind: &Kind,
        table: &LuaValue,
        axis: Axis,
        twins: impl Fn(u64) -> Option<u64>,
    ) -> mlua::Result<LuaValue> {
        let (mut fields, own, hosts) =
            (lua.create_table()?, lua.create_table()?, lua.create_table()?);
        for (index, mut value) in self.with_presets(lua, kind, table)? {
            let field = &kind.fields[index];
            if let Some(handle) = value.as_userdata().and_then(|it| it.borrow::<Handle>().ok()) {
                let world = self.world.borrow();
                let twin = twins(handle.id).and_then(|id| world.part_by_id(id));
                let twin = twin.or_else(|| world.twin_about(handle.thing, axis));
                drop(world);
                let twin = twin.map(|slot| self.handle(lua, Thing::Part(slot))).transpose()?;
                hosts.raw_set(&value, twin)?;
            } else if let (LuaValue::Table(data), "data") = (&value, &*field.name) {
                value = LuaValue::Table(copy(lua, data)?);
            }
            let is_own = field.doc.is_empty() && field.name != "key";
            (if is_own { &own } else { &fields }).raw_set(&*field.name, value)?;
        }
        fields.raw_set("name", LuaValue::Nil)?;
        let twin_of = lua.create_function(move |_, host: LuaValue| {
            Ok(hosts.raw_get::<Option<LuaValue>>(&host)?.unwrap_or(host))
        })?;
        let (name, at) = match axis {
            Axis::X(at) => ("x", at),
            Axis::Y(at) => ("y", at),
        };
        let mirror: Function = lua.unpack(sandbox::require_bundled(lua, "parts.mirror")?)?;
        sandbox::call::<()>(lua, &mirror, (kind.native.name(), &fields, name, at, twin_of))?;
        sandbox::for_each(&own, |key, value| fields.raw_set(key, value))?;
        for hook in &kind.mirrors {
            let returned: LuaValue = sandbox::call(lua, hook, (&fields, name))?;
            fields = returned.as_table().map_or(fields, Table::clone);
        }
        Ok(LuaValue::Table(fields))
    }
}
