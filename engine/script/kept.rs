//! The Lua tables that outlast a reload: `kugi.state`, the `data` of balls, and the state of bundled paths.
//!
//! They are copied as one graph, so that what was shared or cyclic stays so.

use std::collections::BTreeMap;
use std::ffi::c_void;

use mlua::{Lua, Table, Value as LuaValue};
use rustc_hash::{FxHashMap, FxHashSet};

use super::handle::own_values;
use super::plain::{LARGEST, Plain, Reader, TOO_LARGE};
use super::{Bindings, sandbox};
use crate::world::Thing;

/// Deeper tables are read later, so that a long linked list needs no deep stack.
const DEEPEST_CALL: usize = 64;
/// The upvalue in which a bundled path keeps what it needs to go on where it was.
const PATH_STATE: &std::ffi::CStr = c"kept_across_reloads";

#[derive(Clone, PartialEq)]
enum Item {
    Plain(Plain),
    /// By its place in [`Kept::tables`].
    Table(usize),
}

#[derive(Default)]
pub(crate) struct Kept {
    tables: Vec<Vec<(Item, Item)>>,
    state: Option<Item>,
    /// By id: a ball's `data`, and what that was declared as.
    balls: Vec<(u64, Item, Option<Plain>)>,
    paths: BTreeMap<u64, Plain>,
    /// Why `kugi.state` is not among them.
    pub trouble: Option<String>,
}

/// Copies tables without running any Lua. Functions and handles are left out.
struct Copier<'a> {
    lua: &'a Lua,
    tables: Vec<Vec<(Item, Item)>>,
    places: FxHashMap<*const c_void, usize>,
    later: Vec<(usize, Table)>,
    size: usize,
}

impl Copier<'_> {
    fn root(&mut self, table: &Table) -> Option<Item> {
        let root = self.item(&LuaValue::Table(table.clone()), 0).ok()?;
        while let Some((place, table)) = self.later.pop() {
            self.fill(place, &table, 0).ok()?;
        }
        root
    }

    fn item(&mut self, value: &LuaValue, depth: usize) -> mlua::Result<Option<Item>> {
        self.size += 1 + value.as_string().map_or(0, |text| text.as_bytes().len() / 16);
        if self.size > LARGEST || self.later.len() > LARGEST / 10 {
            return Err(mlua::Error::StackError);
        }
        let LuaValue::Table(table) = value else {
            return Ok(Plain::scalar(value).map(Item::Plain));
        };
        let place = *self.places.entry(table.to_pointer()).or_insert(self.tables.len());
        if place == self.tables.len() {
            self.tables.push(Vec::new());
            if depth < DEEPEST_CALL {
                self.fill(place, table, depth + 1)?;
            } else {
                self.later.push((place, table.clone()));
            }
        }
        Ok(Some(Item::Table(place)))
    }

    fn fill(&mut self, place: usize, table: &Table, depth: usize) -> mlua::Result<()> {
        self.size += sandbox::capacity(table) as usize / 32;
        let mut entries = Vec::new();
        sandbox::for_each(table, |key, value| {
            let age = key.as_table().map(|key| sandbox::serial(self.lua, key)).transpose()?;
            let entry = self.item(&key, depth)?.zip(self.item(&value, depth)?);
            entries.extend(entry.map(|entry| (age, entry)));
            Ok(())
        })?;
        // The order of a traversal depends on addresses, and that of the new tables must not.
        entries.sort_by(|(age, a), (other_age, b)| match (&a.0, &b.0) {
            (Item::Plain(a), Item::Plain(b)) => a.order(b),
            _ => age.cmp(other_age),
        });
        self.tables[place] = entries.into_iter().map(|(_, entry)| entry).collect();
        Ok(())
    }
}

/// Makes the tables of a [`Kept`] in a new Lua state, each once.
pub(crate) struct Restorer<'a> {
    kept: &'a Kept,
    /// By place, from 1.
    made: Table,
    addresses: FxHashSet<*const c_void>,
}

impl<'a> Restorer<'a> {
    pub(super) fn new(lua: &Lua, kept: &'a Kept) -> mlua::Result<Self> {
        Ok(Self { kept, made: lua.create_table()?, addresses: FxHashSet::default() })
    }

    pub(super) fn state(&mut self, lua: &Lua) -> mlua::Result<LuaValue> {
        self.value(lua, self.kept.state.as_ref().unwrap_or(&Item::Plain(Plain::default())))
    }

    fn adopt(&mut self, place: usize, table: &Table) -> mlua::Result<()> {
        self.addresses.insert(table.to_pointer());
        self.made.raw_set(place + 1, table)
    }

    fn value(&mut self, lua: &Lua, item: &Item) -> mlua::Result<LuaValue> {
        let mut empty = Vec::new();
        let value = self.unfilled(lua, item, &mut empty)?;
        while let Some(place) = empty.pop() {
            let table: Table = self.made.raw_get(place + 1)?;
            for (key, value) in &self.kept.tables[place] {
                let key = self.unfilled(lua, key, &mut empty)?;
                table.raw_set(key, self.unfilled(lua, value, &mut empty)?)?;
            }
        }
        Ok(value)
    }

    fn unfilled(
        &mut self,
        lua: &Lua,
        item: &Item,
        empty: &mut Vec<usize>,
    ) -> mlua::Result<LuaValue> {
        let place = match item {
            Item::Plain(plain) => return plain.to_lua(lua),
            Item::Table(place) => *place,
        };
        if self.made.raw_get::<LuaValue>(place + 1)?.is_nil() {
            self.adopt(place, &lua.create_table()?)?;
            empty.push(place);
        }
        self.made.raw_get(place + 1)
    }

    /// Merges what the run made of a declared table with its new declaration, which wins where it
    /// differs from the old one. The declared table is used if it can be, as the level may hold it.
    fn merge(
        &mut self,
        lua: &Lua,
        now: usize,
        was: &Plain,
        declared: Table,
    ) -> mlua::Result<LuaValue> {
        if self.addresses.contains(&declared.to_pointer()) {
            return self.value(lua, &Item::Table(now));
        }
        let known: Option<Table> = self.made.raw_get(now + 1)?;
        let merged = known.unwrap_or_else(|| declared.clone());
        self.adopt(now, &merged)?;
        let (entries, new) = (&self.kept.tables[now], sandbox::sorted_pairs(lua, &declared)?);
        let of_run = |key: &Plain| {
            let order = |(other, _): &(Item, Item)| match other {
                Item::Plain(other) => other.order(key),
                Item::Table(_) => std::cmp::Ordering::Greater,
            };
            entries.binary_search_by(order).ok().map(|place| &entries[place].1)
        };
        for (key, value) in entries {
            let is_dropped = matches!(key, Item::Plain(key) if was.get(key).is_some());
            let key = self.value(lua, key)?;
            if declared.raw_get::<LuaValue>(&key)?.is_nil() {
                let value = if is_dropped { LuaValue::Nil } else { self.value(lua, value)? };
                merged.raw_set(key, value)?;
            }
        }
        for (key, value) in new {
            let name = Plain::scalar(&key);
            let (old, run) =
                (name.as_ref().and_then(|it| was.get(it)), name.as_ref().and_then(of_run));
            let is_as_before = match old {
                Some(Plain::Table(_)) => value.is_table(),
                _ => old.is_some() && old == Plain::scalar(&value).as_ref(),
            };
            let value = match (old, run, value) {
                (Some(old), Some(&Item::Table(run)), LuaValue::Table(new)) if is_as_before => {
                    self.merge(lua, run, old, new)?
                }
                (_, Some(run), _) if is_as_before => self.value(lua, run)?,
                _ if is_as_before => LuaValue::Nil,
                (.., value) => value,
            };
            merged.raw_set(key, value)?;
        }
        Ok(LuaValue::Table(merged))
    }
}

impl Bindings {
    pub(super) fn keep(&self, lua: &Lua, state: Option<Table>) -> Kept {
        let (tables, places, later) = Default::default();
        let (mut copier, mut kept) =
            (Copier { lua, tables, places, later, size: 0 }, Kept::default());
        // The old rules copy each table as a tree of its own.
        let is_legacy = self.rules.is_legacy();
        kept.state = state.and_then(|state| {
            let copied = match is_legacy {
                true => Reader::default().read(&state).map(Item::Plain),
                false => copier.root(&state).ok_or(TOO_LARGE),
            };
            copied.map_err(|why| kept.trouble = Some(format!("kugi.state {why}"))).ok()
        });
        (copier.size, copier.later) = (0, Vec::new());
        let (world, mut reader) = (self.world.borrow(), Reader::default());
        for (slot, ball) in world.balls().filter(|(_, ball)| ball.identity.held) {
            let (id, is_declared) = (ball.identity.id, ball.identity.declared.is_some());
            let copied = self.existing_data(Thing::Ball(slot)).and_then(|data| match is_legacy {
                true => (!is_declared).then(|| reader.read(&data).ok()).flatten().map(Item::Plain),
                false => copier.root(&data),
            });
            let was = || self.declared_data.borrow().get(&id).cloned().unwrap_or_default();
            kept.balls.extend(copied.map(|data| (id, data, is_declared.then(was))));
        }
        let states = world.parts().filter_map(|(slot, part)| {
            Some((part.identity.id, Reader::brief().read(&self.path_state(lua, slot)?).ok()?))
        });
        Kept { paths: states.collect(), tables: copier.tables, ..kept }
    }

    fn path_state(&self, lua: &Lua, slot: usize) -> Option<Table> {
        self.callbacks.wiring(slot).calls_path.then_some(())?;
        let path = self.callbacks.paths.table.raw_get(slot + 1).ok()?;
        sandbox::bundled_upvalue(lua, &path, PATH_STATE).ok()?
    }

    /// Once loading is done: notes what each ball's `data` was declared as.
    pub(super) fn note_declared_data(&self) {
        let (world, mut reader) = (self.world.borrow(), Reader::default());
        let held = world.balls().filter(|(_, ball)| ball.identity.held);
        let data = held.filter_map(|(slot, ball)| {
            Some((ball.identity.id, reader.read(&self.existing_data(Thing::Ball(slot))?).ok()?))
        });
        self.declared_data.replace(data.collect());
    }

    /// While the parts still know their predecessors.
    pub(super) fn restore_paths(&self, lua: &Lua, kept: &Kept) -> mlua::Result<()> {
        let world = self.world.borrow();
        for (slot, _) in world.parts().filter(|_| !kept.paths.is_empty()) {
            let old = world.predecessor_of(Thing::Part(slot)).and_then(|id| kept.paths.get(&id));
            if let Some((Plain::Table(old), new)) =
                old.and_then(|it| Some((it, self.path_state(lua, slot)?)))
            {
                old.iter()
                    .try_for_each(|(key, it)| new.raw_set(key.to_lua(lua)?, it.to_lua(lua)?))?;
            }
        }
        Ok(())
    }

    pub(super) fn restore_ball_data(&self, lua: &Lua, restorer: &mut Restorer) -> mlua::Result<()> {
        let world = self.world.borrow();
        let slots: BTreeMap<_, _> =
            world.balls().map(|(slot, it)| (it.identity.id, slot)).collect();
        drop(world);
        self.see_off_departed(lua)?;
        for (id, data, was) in &restorer.kept.balls {
            let Some(&slot) = slots.get(id) else { continue };
            let values = own_values(lua, &self.handle(lua, Thing::Ball(slot))?)?;
            let data = match (data, was) {
                (&Item::Table(now), Some(was)) => {
                    let declared = values.raw_get::<Option<_>>("data")?;
                    restorer.merge(
                        lua,
                        now,
                        was,
                        declared.map_or_else(|| lua.create_table(), Ok)?,
                    )?
                }
                _ => restorer.value(lua, data)?,
            };
            values.raw_set("data", data)?;
        }
        Ok(())
    }
}
