//! For `check`: finds tables that were read from a handle and changed, but never written back.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_void;
use std::hash::{BuildHasher, Hash};

use mlua::{Table, Value as LuaValue};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::convert::number_of;
use super::sandbox;
use crate::fault::{Fault, Origin};
use crate::world::schema::field::{Field, Type};

const MOST_WATCHED: usize = 20_000;
/// A line may read a table in every tick. Only its latest are waited for.
const MOST_OF_A_LINE: usize = 500;

struct Watched {
    table: Table,
    depth: u32,
    digest: u64,
    warning: Fault,
}

impl Watched {
    fn is_changed(&self) -> bool {
        digest(&self.table, self.depth) != self.digest
    }
}

#[derive(Default)]
pub(super) struct Copies {
    by_address: RefCell<FxHashMap<*const c_void, Watched>>,
    by_line: RefCell<BTreeMap<Origin, VecDeque<*const c_void>>>,
    found: RefCell<BTreeMap<Origin, Fault>>,
}

impl Copies {
    pub fn note_read(&self, table: &Table, kind: &str, field: &Field, origin: Origin) {
        let (mut watched, address) = (self.by_address.borrow_mut(), table.to_pointer());
        // A list of behaviours is the same table each time, and may have been changed since the last.
        if watched.len() >= MOST_WATCHED || watched.get(&address).is_some_and(Watched::is_changed) {
            return;
        }
        let depth = u32::from(matches!(field.ty, Type::Points(_)));
        let (digest, warning) = (digest(table, depth), origin.fault(advice(kind, field)));
        watched.insert(address, Watched { table: table.clone(), depth, digest, warning });
        let mut by_line = self.by_line.borrow_mut();
        let queue = by_line.entry(origin).or_default();
        queue.push_back(address);
        if queue.len() > MOST_OF_A_LINE {
            queue.pop_front().and_then(|it| watched.remove(&it)).inspect(|it| self.judge(it));
        }
    }

    /// A table has been given to a field or a constructor, so its changes so far have their effect.
    pub fn note_use(&self, table: &Table) {
        if let Some(watched) = self.by_address.borrow_mut().get_mut(&table.to_pointer()) {
            watched.digest = digest(table, watched.depth);
        }
    }

    fn judge(&self, watched: &Watched) {
        if watched.is_changed() {
            let warning = watched.warning.clone();
            self.found.borrow_mut().insert(warning.origin.clone(), warning);
        }
    }

    pub fn warnings(&self) -> Vec<Fault> {
        self.by_address.borrow().values().for_each(|watched| self.judge(watched));
        self.found.borrow().values().cloned().collect()
    }
}

fn advice(kind: &str, field: &Field) -> String {
    let name = &field.name;
    if field.ty == Type::Behaviours {
        return format!(
            "changing the list in the {kind}'s '{name}' has no effect; \
             write part:wear(behaviour) or part:shed(behaviour)"
        );
    }
    format!(
        "the {kind}'s '{name}' is read here as a copy, so changing it has no effect; \
         write `local {name} = {kind}.{name}`, change that, and then `{kind}.{name} = {name}`"
    )
}

/// A sum over the entries, so that their order makes no difference.
fn digest(table: &Table, depth: u32) -> u64 {
    fn hash(value: impl Hash) -> u64 {
        FxBuildHasher.hash_one(value)
    }
    let of = |value: &LuaValue| match value {
        LuaValue::Table(inner) if depth > 0 => digest(inner, depth - 1),
        LuaValue::String(text) => hash(&*text.as_bytes()),
        _ => hash((number_of(value).map(f64::to_bits), value.as_boolean(), value.to_pointer())),
    };
    let mut sum = 0_u64;
    let summed = sandbox::for_each(table, |key, value| {
        sum = sum.wrapping_add(hash(hash((of(&key), of(&value))).swap_bytes()));
        Ok(())
    });
    summed.map_or(0, |()| sum)
}
