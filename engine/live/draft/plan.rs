//! One version of a level's text, loaded but never run: what it declares, and where.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use glam::DVec2;

use crate::edit::{Call, Document};
use crate::fault::Origin;
use crate::live::run_log::Load;
use crate::machine::{Fields, Kept, KindInfo, Machine, Property, Rejected};
use crate::physics::Host;
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;
use crate::world::schema::value::Value;
use crate::world::{Axis, Declared, Thing};

pub(in crate::live) type Text = Arc<[u8]>;

/// Balls, parts and joints go by their index: their place among the level's declarations.
pub(in crate::live) struct Plan {
    pub machine: Machine,
    pub text: Text,
    pub declared: Vec<Declared>,
    pub kinds: Vec<KindInfo>,
    /// The `kugi.state` that it was loaded with.
    kept: Rc<Kept>,
    /// How many things each line has declared.
    counts: HashMap<Origin, usize>,
}

impl Plan {
    pub fn load(Load { sources, setup }: Load, kept: Rc<Kept>) -> Result<Rc<Self>, Rejected> {
        let machine = Machine::plan(sources, setup, &kept)?;
        let text = machine.sources().level_bytes().into();
        let (declared, kinds) = (machine.world().declarations().to_vec(), machine.script().kinds());
        let mut counts = HashMap::new();
        for declared in declared.iter().filter(|it| !it.is_aside) {
            *counts.entry(declared.source.origin.clone()).or_default() += 1;
        }
        Ok(Rc::new(Self { machine, text, declared, kinds, kept, counts }))
    }

    pub fn with_text(&self, text: &[u8]) -> Result<Rc<Self>, String> {
        let sources = self.machine.sources().clone().with_draft(Some(text));
        Self::load(Load { sources, setup: self.machine.setup().clone() }, Rc::clone(&self.kept))
            .map_err(|it| it.fault.message)
    }

    pub fn thing(&self, index: usize) -> Option<Thing> {
        self.declared.get(index).filter(|it| it.is_live()).map(|it| it.thing)
    }

    pub fn index_of(&self, thing: Thing) -> Option<usize> {
        Some(self.machine.world().identity(thing)?.declared? as usize)
    }

    pub fn native(&self, index: usize) -> Option<Native> {
        self.machine.world().native(self.thing(index)?)
    }

    pub fn kind(&self, index: usize) -> Arc<str> {
        let Declared { thing, source, .. } = &self.declared[index];
        if let Thing::Ball(_) = thing { "ball".into() } else { source.kind.clone() }
    }

    pub fn get(&self, index: usize, key: Key) -> Value {
        self.thing(index).map_or(Value::Nil, |it| self.machine.world().get_at_home(it, key))
    }

    /// Its `x` and `y`, and its `angle`.
    pub fn pose(&self, index: usize) -> (DVec2, f64) {
        let [x, y, angle] = [Key::X, Key::Y, Key::Angle].map(|key| self.get(index, key).number());
        (DVec2::new(x.unwrap_or(0.0), y.unwrap_or(0.0)), angle.unwrap_or(0.0))
    }

    /// The points of a wall or polygon, unless its kind keeps them up itself.
    pub fn points(&self, index: usize) -> Option<Arc<[DVec2]>> {
        let kind = self.kind(index);
        self.kinds.iter().find(|it| it.name == kind && it.needs_points)?;
        if let Value::Points(points) = self.get(index, Key::Points) { Some(points) } else { None }
    }

    /// Whether only its points say where it is, as nothing turns about its origin or rides on it.
    pub fn is_loose(&self, index: usize) -> bool {
        let (world, Some(slot)) = (self.machine.world(), self.declared[index].slot()) else {
            return false;
        };
        self.points(index).is_some()
            && self.pose(index) == (DVec2::ZERO, 0.0)
            && world.part(slot).is_some_and(|part| !part.has_mass() && !part.has_path)
            && world.physics.riders(Host::Solid(slot)).is_empty()
    }

    pub fn twin(&self, index: usize) -> Option<(usize, Axis)> {
        let (slot, axis) = self.machine.world().twin(self.declared[index].slot()?)?;
        Some((self.index_of(Thing::Part(slot))?, axis))
    }

    /// The one of a pair of twins that the source spells out.
    pub fn original(&self, index: usize) -> usize {
        self.twin(index).map_or(index, |(twin, _)| twin.min(index))
    }

    /// Its joints and what rides on it, which cannot be without it.
    pub fn dependants(&self, index: usize) -> Vec<usize> {
        let (world, Some(host)) = (self.machine.world(), self.thing(index).and_then(Thing::host))
        else {
            return Vec::new();
        };
        let slots = world.physics.riders(host).iter().chain(world.physics.joints_of(host));
        slots
            .filter_map(|&it| self.index_of(Thing::Part(it as usize)))
            .filter(|&it| it != index)
            .collect()
    }

    /// The fields that an author can set.
    pub fn properties(&self, index: usize) -> Vec<Property> {
        let Some(thing) = self.thing(index) else { return Vec::new() };
        let (native, has_points) = (self.native(index), self.points(index).is_some());
        let mut all = self.machine.script().properties(thing);
        all.retain(|it| match (native, &*it.name) {
            (Some(Native::Shield), "x" | "y" | "angle") | (Some(Native::Car), "angle") => false,
            (_, name) => name != "points" || has_points,
        });
        all
    }

    /// The fields that a constructor would need to make it again, but for functions and tables.
    pub fn given(&self, index: usize) -> Fields {
        let radius = self.get(index, Key::Radius) != Value::Nil;
        let is_given = |it: &Property| match (&it.default, &*it.name) {
            _ if it.is_code || matches!(it.value, Value::Nil | Value::Note(_)) => false,
            (_, "x" | "y") => true,
            (_, "width" | "height") if radius => false,
            (Some(default), _) => !default.means(&it.value),
            (None, name) => {
                matches!(
                    it.value,
                    Value::Points(_) | Value::Thing(_) | Value::File(_) | Value::Place(_)
                ) || name == "radius"
            }
        };
        self.properties(index).into_iter().filter(is_given).map(|it| (it.name, it.value)).collect()
    }

    /// The points of its outline on the board, or else its centre.
    pub fn landmarks(&self, index: usize) -> Vec<DVec2> {
        let world = self.machine.world();
        match (self.thing(index), self.points(index)) {
            (Some(Thing::Part(slot)), Some(points)) => {
                let placement = world.physics.placement(slot);
                points.iter().map(|&point| placement.to_world(point)).collect()
            }
            (thing, _) => thing.map(|it| world.position(it)).into_iter().collect(),
        }
    }

    pub fn is_in_level(&self, origin: &Origin) -> bool {
        *origin.file == *self.machine.sources().name()
    }

    /// The call in the level's file that made a thing and no other, if it spells out its fields.
    pub fn call_of(&self, document: &Document, index: usize) -> Option<Call> {
        let Declared { source, position, is_aside, .. } = &self.declared[index];
        if *is_aside || !self.is_in_level(&source.origin) || self.counts[&source.origin] > 1 {
            return None;
        }
        let (calls, kind) = (document.calls_on(source.origin.line), self.kind(index));
        let is_named = |call: &&Call| document.callee(**call).rsplit('.').next() == Some(&kind);
        let has = |call: &Call, name| document.field(call.table, name).is_some();
        let places = |call: &&Call| ["x", "y", "points"].iter().any(|name| has(call, name));
        let mut rivals: Vec<_> = calls.iter().filter(is_named).collect();
        if rivals.is_empty() {
            rivals.extend(
                calls
                    .iter()
                    .filter(places)
                    .filter(|it| !document.callee(**it).starts_with("kugi.")),
            );
        }
        let agrees = |call: &Call, (name, value)| {
            document.number(call.table, name).is_none_or(|it| it == value)
        };
        rivals.retain(|call| {
            ["x", "y"].into_iter().zip(position.to_array()).all(|it| agrees(call, it))
        });
        if let [&call] = rivals[..] { document.is_plain(call.table).then_some(call) } else { None }
    }

    /// The `kugi.adjust` calls in the level's file that are for this part alone, in order.
    pub fn adjusts_of(&self, document: &Document, index: usize) -> Vec<Call> {
        let world = self.machine.world();
        let call = |origin: &Origin| {
            let calls = document.calls_on(origin.line).iter();
            let mut calls = calls.filter(|it| document.callee(**it) == "kugi.adjust");
            let is_alone = self.is_in_level(origin) && world.adjusts_at(origin) == 1;
            calls
                .next()
                .copied()
                .filter(|it| is_alone && calls.next().is_none() && document.is_plain(it.table))
        };
        world.adjusts_of(index).filter_map(call).collect()
    }

    /// For each index here, that of the same thing in `other`, if it is there. Things that were
    /// declared alike pair off first, and then the rest of each kind, in order.
    pub fn align(&self, other: &Self) -> Vec<Option<usize>> {
        let key = |it: &Declared, is_exact: bool| {
            let places = it.source.points.iter().flat_map(|it| it.iter()).chain([&it.position]);
            let bits = places.filter(|_| is_exact).flat_map(|it| it.to_array().map(f64::to_bits));
            (
                it.source.kind.clone(),
                it.source.name.clone().filter(|_| is_exact),
                bits.collect::<Vec<_>>(),
            )
        };
        let (mut found, mut taken) =
            (vec![None; self.declared.len()], vec![false; other.declared.len()]);
        for is_exact in [true, false] {
            let mut free = HashMap::<_, VecDeque<_>>::new();
            for (index, it) in other.declared.iter().enumerate().filter(|(index, _)| !taken[*index])
            {
                free.entry(key(it, is_exact)).or_default().push_back(index);
            }
            for (place, it) in
                found.iter_mut().zip(&self.declared).filter(|(place, _)| place.is_none())
            {
                *place = free.get_mut(&key(it, is_exact)).and_then(VecDeque::pop_front);
                place.inspect(|&index| taken[index] = true);
            }
        }
        found
    }

    /// Whether the two declare the same kinds in the same order.
    pub fn is_in_step_with(&self, other: &[Declared]) -> bool {
        self.declared.iter().map(|it| &it.source.kind).eq(other.iter().map(|it| &it.source.kind))
    }
}
