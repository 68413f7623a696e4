//! The `kugi` table: its constructors, look-ups, input, parameters and presentation.

use std::rc::Rc;

use glam::DVec2;
use mlua::{FromLuaMulti, IntoLua, IntoLuaMulti, Lua, Table, Value as LuaValue};

use super::convert::{count_to_lua, number, one_of, short_text, shown};
use super::entries::entries;
use super::{Bindings, Param, released, sandbox, timers};
use crate::fault::{did_you_mean, nearest};
use crate::physics::TICKS_PER_SECOND;
use crate::world::schema::field::{Field, HUGE, Initial, Range, Type, option};
use crate::world::schema::kinds::Native;
use crate::world::schema::value::{Value, whole};
use crate::world::{Identity, KEYS, KEYS_IN_WORDS, Part, Thing};

const MOST_PARAMS: usize = 1000;
const ANY: Type = Type::Number(Range::Any);

pub(crate) const PARAM_FIELDS: &[Field] = &[
    option(
        "name",
        Type::Text,
        Initial::Required,
        "As `--set name=value` and the inspector call it.",
    ),
    option("default", ANY, Initial::Required, "Its value unless one is set."),
    option("min", ANY, Initial::Nil, "The least that it may be."),
    option("max", ANY, Initial::Nil, "The most that it may be."),
];

/// Beside the fields of a ball.
pub(crate) const PREDICT_FIELDS: &[Field] = &[
    option(
        "seconds",
        Type::Number(Range::NotNegative),
        Initial::Number(2.0),
        "How far to look ahead, up to 600.",
    ),
    option(
        "bounces",
        Type::Whole { least: 0.0, most: HUGE },
        Initial::Nil,
        "How many bounces to follow. It ends at the next.",
    ),
];

struct Installer<'a> {
    lua: &'a Lua,
    bindings: &'a Rc<Bindings>,
    kugi: Table,
}

impl Installer<'_> {
    fn add<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&Rc<Bindings>, &Lua, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<()> {
        let bindings = Rc::clone(self.bindings);
        let billed = move |lua: &Lua, args| {
            sandbox::charge(lua, 8).and_then(|()| function(&bindings, lua, args))
        };
        self.kugi.raw_set(name, self.lua.create_function(billed)?)
    }
}

/// Makes the global `kugi`.
pub(super) fn install(lua: &Lua, bindings: &Rc<Bindings>, mode: &str) -> mlua::Result<Table> {
    let api = Installer { lua, bindings, kugi: lua.create_table()? };
    let exists = |name: &str| !bindings.rules.is_legacy() || released::is_in_kugi(name);
    for (native, name, _) in Native::ALL.into_iter().filter(|(_, name, _)| exists(name)) {
        api.kugi
            .raw_set(name, bindings.constructor(lua, Rc::clone(bindings.kinds.native(native)))?)?;
    }
    timers::install(lua, bindings, &api.kugi)?;
    api.kugi.raw_set("mode", mode)?;
    api.add("define", |bindings, lua, table| bindings.define(lua, &table))?;
    api.add("on", |bindings, lua, (event, listener)| bindings.listen(lua, &event, &listener))?;
    api.add("time", |bindings, _, ()| Ok(bindings.world.borrow().physics.now()))?;
    api.add("score", |bindings, lua, points| bindings.score(lua, &points))?;
    api.add("stop", |bindings, _, ()| {
        bindings.world.borrow_mut().stopped = true;
        Ok(())
    })?;
    api.add("find", |bindings, lua, name| bindings.find(lua, &name))?;
    api.add("parts", |bindings, lua, tag| bindings.tagged(lua, "parts", &tag))?;
    api.add("balls", |bindings, lua, tag| bindings.tagged(lua, "balls", &tag))?;
    api.add("balls_near", |bindings, lua, (x, y, radius)| {
        bindings.balls_near(lua, [x, y, radius])
    })?;
    api.add("predict", |bindings, lua, table| bindings.predict(lua, &table))?;
    api.add("key_down", |bindings, lua, key| bindings.key_down(lua, &key))?;
    api.add("pointer", |bindings, _, ()| {
        let world = bindings.world.borrow();
        Ok(<(f64, f64)>::from(world.input.pointer.unwrap_or(world.board.size / 2.0)))
    })?;
    api.add("param", |bindings, lua, table| bindings.param(lua, &table))?;
    api.add("camera", |bindings, lua, table| bindings.camera(lua, &table))?;
    api.add("sound", |bindings, lua, table| {
        let note = bindings.note(lua, &table)?;
        bindings.world.borrow_mut().sound(note, None);
        Ok(())
    })?;
    api.add("music", |bindings, lua, table| bindings.music(lua, &table))?;
    api.add("read", |bindings, lua, name| bindings.read_file(lua, &name))?;
    api.add("outline", |bindings, lua, (name, id)| bindings.outline(lua, &name, &id))?;
    api.add("burst", |bindings, lua, table| bindings.burst(lua, &table))?;
    api.add("plot", |bindings, lua, (name, value)| bindings.plot(lua, &name, &value))?;
    api.add("adjust", |bindings, lua, table| bindings.adjust(lua, &table))?;
    api.add("each", |bindings, lua, (kind, visit)| bindings.each(lua, &kind, &visit))?;
    api.add("mirror", |bindings, lua, (line, body)| bindings.mirror(lua, &line, &body))?;

    // The chain is added later, from its script.
    let mut new_names = vec!["chain".to_owned()];
    sandbox::for_each(&api.kugi, |key, _| {
        new_names.extend(short_text(&key).filter(|name| !released::is_in_kugi(name)));
        Ok(())
    })?;
    for name in new_names.extract_if(.., |name| !exists(name)) {
        api.kugi.raw_remove(name)?;
    }
    let guard =
        lua.create_function(move |lua, (kugi, key)| misspelt(lua, &kugi, &key, &new_names))?;
    let guard = lua.create_table_from([("__index", guard)])?;
    api.kugi.set_metatable(Some(guard))?;
    lua.globals().raw_set("kugi", &api.kugi)?;
    Ok(api.kugi)
}

/// A name that is near a released one, or the author's own, is an error. Any other is nil, so that a
/// level can test for it, and a new name cannot turn that test into an error.
fn misspelt(lua: &Lua, kugi: &Table, key: &LuaValue, new_names: &[String]) -> mlua::Result<()> {
    let name = short_text(key).unwrap_or_default();
    let names: Vec<_> =
        sandbox::sorted_pairs(lua, kugi)?.iter().filter_map(|(key, _)| short_text(key)).collect();
    sandbox::charge(lua, 50 * names.len() as u64)?;
    let hint = did_you_mean(&name, names.iter().map(String::as_str));
    let older = names.iter().filter(|name| !new_names.contains(name));
    if nearest(&name, older.map(String::as_str)).is_some() {
        return Err(sandbox::raise(lua, format!("kugi has no '{name}'{hint}")));
    }
    if !hint.is_empty() {
        sandbox::hint_if_called(lua, &name, hint);
    }
    Ok(())
}

impl Bindings {
    fn score(&self, lua: &Lua, points: &LuaValue) -> mlua::Result<LuaValue> {
        let points = if points.is_nil() {
            0.0
        } else {
            number(lua, "score: the points", points, Range::Any)?
        };
        let mut world = self.world.borrow_mut();
        world.score += points;
        Ok(count_to_lua(world.score))
    }

    fn find(&self, lua: &Lua, name: &LuaValue) -> mlua::Result<LuaValue> {
        let Value::Text(name) =
            self.check(lua, "find", &option("name", Type::Text, Initial::Required, ""), name)?
        else {
            return Ok(LuaValue::Nil);
        };
        sandbox::charge(lua, 20 + name.len() as u64 / 8)?;
        let found = self.world.borrow().find(&name);
        found.map(|thing| self.handle(lua, thing)).transpose()?.into_lua(lua)
    }

    pub(super) fn list(&self, lua: &Lua, things: Vec<Thing>) -> mlua::Result<Table> {
        sandbox::charge(lua, 10 * things.len() as u64)?;
        let list = lua.create_table_with_capacity(things.len(), 0)?;
        things.into_iter().try_for_each(|thing| list.raw_push(self.handle(lua, thing)?))?;
        Ok(list)
    }

    /// Serves `kugi.parts` and `kugi.balls`.
    fn tagged(&self, lua: &Lua, which: &str, tag: &LuaValue) -> mlua::Result<Table> {
        let tag = self.check(lua, which, &option("tag", Type::Text, Initial::Nil, ""), tag)?;
        let wanted = |identity: &Identity| match &tag {
            Value::Text(tag) => identity.tag.as_ref() == Some(tag),
            _ => true,
        };
        let world = self.world.borrow();
        let (things, looked_at) = if which == "parts" {
            // A script that goes through all parts expects the fields of one.
            let is_listed = |part: &Part| !part.native.is_joint() || tag != Value::Nil;
            let parts = world.parts().filter(|(_, part)| is_listed(part) && wanted(&part.identity));
            (parts.map(|(slot, _)| Thing::Part(slot)).collect(), world.population().1)
        } else {
            let balls = world.balls_by_id().into_iter().filter(|(_, ball)| wanted(&ball.identity));
            (balls.map(|(slot, _)| Thing::Ball(slot)).collect(), world.population().0)
        };
        drop(world);
        let cost = 4 + if let Value::Text(tag) = &tag { tag.len() / 128 } else { 0 };
        sandbox::charge(lua, (cost * looked_at) as u64)?;
        self.list(lua, things)
    }

    fn balls_near(&self, lua: &Lua, [x, y, radius]: [LuaValue; 3]) -> mlua::Result<Table> {
        let center = DVec2::new(
            number(lua, "balls_near: x", &x, Range::Any)?,
            number(lua, "balls_near: y", &y, Range::Any)?,
        );
        let radius = number(lua, "balls_near: the radius", &radius, Range::NotNegative)?;
        let near = self.change(lua, |world| Ok(world.balls_near(center, radius)))?;
        self.list(lua, near.into_iter().map(Thing::Ball).collect())
    }

    fn predict(&self, lua: &Lua, table: &LuaValue) -> mlua::Result<Table> {
        let of_ball = &self.kinds.native(Native::Ball).fields;
        let fields: Vec<_> = PREDICT_FIELDS.iter().chain(of_ball).cloned().collect();
        let find = |name: &[u8]| fields.iter().position(|field| field.name.as_bytes() == name);
        let mut limits = [0, 1].map(|index| fields[index].initial_value(0.0).unwrap_or_default());
        let mut ball = self.world.borrow().draft_ball(Default::default());
        for (index, value) in entries(lua, "predict", &fields, find, table)? {
            let checked = self.check(lua, "predict", &fields[index], &value)?;
            match limits.get_mut(index) {
                Some(limit) => *limit = checked,
                None => ball.set(fields[index].key, checked),
            }
        }
        let [seconds, bounces] = limits.map(|limit| limit.number().unwrap_or(HUGE));
        if seconds > 600.0 {
            return Err(sandbox::raise(
                lua,
                format!("predict: 'seconds' is over the limit of 600: {seconds}"),
            ));
        }
        let ticks = (seconds * TICKS_PER_SECOND).round() as u64;
        let points = self.change(lua, |world| world.forecast(ball, ticks, bounces as u64))?;
        self.to_lua(lua, &Value::Points(points.into())).and_then(|points| lua.unpack(points))
    }

    fn key_down(&self, lua: &Lua, key: &LuaValue) -> mlua::Result<bool> {
        let name = short_text(key).unwrap_or_default();
        let keys = if self.rules.is_legacy() { &KEYS[..released::KEY_COUNT] } else { KEYS };
        let Some(place) = keys.iter().position(|known| *known == name) else {
            let hint = did_you_mean(&name, keys.iter().copied());
            let choices = if self.rules.is_legacy() { one_of(keys) } else { KEYS_IN_WORDS.into() };
            return Err(sandbox::raise(
                lua,
                format!("key_down: the key must be {choices}, not {}{hint}", shown(key)),
            ));
        };
        self.asked_keys.update(|bits| bits | 1 << place);
        Ok(self.world.borrow().input.keys_down.contains(&name))
    }

    fn param(&self, lua: &Lua, table: &LuaValue) -> mlua::Result<LuaValue> {
        let [name, default, min, max] = self.options(lua, "param", PARAM_FIELDS, table)?;
        let (Value::Text(name), Some(default)) = (name, default.number()) else {
            return Ok(LuaValue::Nil);
        };
        let (min, max) = (min.number(), max.number());
        let (least, most) = (min.unwrap_or(-HUGE), max.unwrap_or(HUGE));
        if !(least..=most).contains(&default) {
            return Err(sandbox::raise(
                lua,
                format!("param: 'default' must be from 'min' to 'max', not {default}"),
            ));
        }
        let is_float = |key| {
            table
                .as_table()
                .is_some_and(|table| matches!(table.raw_get(key), Ok(LuaValue::Number(_))))
        };
        let value = self.settings.get(&*name).map_or(default, |value| value.clamp(least, most));
        let param = Param {
            name,
            value,
            default,
            min,
            max,
            origin: sandbox::origin(lua),
            whole: !["default", "min", "max"].into_iter().any(is_float),
        };
        let result = whole(value)
            .filter(|_| !is_float("default"))
            .map_or(LuaValue::Number(value), LuaValue::Integer);
        let mut params = self.params.borrow_mut();
        sandbox::charge(lua, params.len() as u64)?;
        if params.iter().all(|known| known.name != param.name) {
            if params.len() >= MOST_PARAMS {
                return Err(sandbox::raise(lua, "param: over the limit of 1,000 parameters"));
            }
            params.push(param);
        }
        Ok(result)
    }
}
