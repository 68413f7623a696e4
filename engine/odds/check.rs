//! Runs a level briefly, and looks for what its author will not have meant.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

use super::{length, place, wedges};
use crate::fault::{Fault, Origin};
use crate::machine::{Machine, ticks_in};
use crate::physics::Host;
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;
use crate::world::{Thing, World};

const SECONDS: f64 = 10.0;
/// A crowded level is run only until its live balls, summed over the ticks, come to this.
const BALL_TICKS: u64 = 2_000_000;
/// Or until the physics has done so many operations.
const OPERATIONS: u64 = 10_000_000_000;
/// An emitter that has waited so long by the end is blocked.
const PATIENCE: f64 = 3.0;
const MOST_SIGHTINGS: usize = 10_000;

/// Where balls were, and how large.
#[derive(Default)]
pub(super) struct Sightings {
    pub places: Vec<DVec2>,
    /// How often each radius was seen, by its bits.
    sizes: BTreeMap<u64, usize>,
}

impl Sightings {
    fn add(&mut self, world: &World) {
        let free = world.balls().filter(|&(slot, _)| !world.physics.is_jointed(Host::Ball(slot)));
        for (slot, _) in free.take(MOST_SIGHTINGS - self.places.len()) {
            let (center, _, radius) = world.physics.ball_pose(slot);
            self.places.push(center);
            *self.sizes.entry(radius.to_bits()).or_default() += 1;
        }
    }

    /// The commonest few radii, or else the board's.
    pub fn radii(&self, world: &World) -> Vec<f64> {
        let mut sizes: Vec<_> = self.sizes.iter().collect();
        sizes.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let radii: Vec<_> = sizes.iter().take(3).map(|&(&bits, _)| f64::from_bits(bits)).collect();
        if radii.is_empty() { vec![world.board.ball_radius] } else { radii }
    }
}

/// Returns the warnings, or the fault that ends the run.
pub(crate) fn check(machine: &mut Machine) -> Result<Vec<Fault>, Fault> {
    let declares = machine.world().declared_count() > 0;
    let (mut seen, mut work, mut operations) = (Sightings::default(), 0, 0);
    let mut emitters: Vec<_> = emitters(&machine.world()).map(Mouth::new).collect();
    for tick in 0..ticks_in(SECONDS) {
        if tick < 2 || tick % 30 == 0 {
            seen.add(&machine.world());
        }
        if machine.stopped() || work > BALL_TICKS || operations > OPERATIONS {
            break;
        }
        machine.tick()?;
        let world = machine.world();
        emitters.retain_mut(|mouth| mouth.watch(&world));
        work += world.counts().live + emitters.len() as u64;
        operations += world.physics.current().work_done();
    }
    machine.report()?;

    let world = machine.world();
    if !declares && world.counts().spawned == 0 && world.parts().next().is_none() {
        return Ok(vec![machine.top().fault("the level declares nothing")]);
    }
    let radius = seen.radii(&world)[0];
    let mut blocked = BTreeMap::new();
    for (origin, message) in emitters.iter().filter_map(|mouth| mouth.blockage(&world, radius)) {
        blocked.entry(origin).or_insert((message, 0)).1 += 1;
    }
    let mut warnings: Vec<_> = blocked
        .into_iter()
        .map(|(origin, (message, count))| folded(&origin, message, count))
        .collect();
    warnings.extend(world.overload());

    // The run may have broken or moved parts, so gaps are measured on a fresh board.
    let fresh = Machine::build(machine.sources().clone(), machine.setup().clone(), Rc::new(|_| {}));
    warnings.extend(wedges::warnings(fresh.map_err(|rejected| rejected.fault)?, &seen));
    warnings.sort_by(|a, b| a.origin.cmp(&b.origin));
    Ok(warnings)
}

/// One warning for `count` of a kind from one line.
pub(super) fn folded(origin: &Origin, message: String, count: usize) -> Fault {
    let more = if count > 1 { format!(" (and {} more like it)", count - 1) } else { String::new() };
    origin.fault(message + &more)
}

/// A solid as a warning names it.
pub(super) fn described(world: &World, solid: usize) -> String {
    world.part(solid).map_or("the board's edge".into(), |part| {
        format!("the {} from {}", part.kind, part.identity.origin)
    })
}

pub(super) fn emitters(world: &World) -> impl Iterator<Item = (usize, u64)> {
    let emitters = world.parts().filter(|(_, part)| part.native == Native::Emitter);
    emitters.map(|(slot, part)| (slot, part.identity.id))
}

/// An emitter under watch.
struct Mouth {
    slot: usize,
    id: u64,
    emitted: u64,
    /// For how many ticks a ball has been due, and none has come.
    waited: u64,
}

impl Mouth {
    fn new((slot, id): (usize, u64)) -> Self {
        Self { slot, id, emitted: 0, waited: 0 }
    }

    /// Follows each tick. Returns whether the emitter is still there.
    fn watch(&mut self, world: &World) -> bool {
        let emitted = std::mem::replace(&mut self.emitted, world.physics.hits(self.slot));
        let waits = world.is_due(self.slot) && emitted == self.emitted;
        self.waited = if waits { self.waited + 1 } else { 0 };
        world.part(self.slot).is_some_and(|part| part.identity.id == self.id)
    }

    fn blockage(&self, world: &World, radius: f64) -> Option<(Origin, String)> {
        let part = world.part(self.slot).filter(|part| part.enabled)?;
        let physics = world.physics.current();
        let placement = physics.placement(self.slot);
        let spread = world.get(Thing::Part(self.slot), Key::Spread).number().unwrap_or(0.0);
        let across =
            (-4..=4).map(|step| placement.rotation.perp() * spread * f64::from(step) / 8.0);
        // One that waits for `:emit` is never due, so its mouth is measured instead.
        let walled_in = self.emitted == 0
            && across
                .map(|shift| placement.position + shift)
                .all(|center| !physics.query().is_clear(center, 0.99 * radius, &mut Vec::new()));
        let stalled = self.waited >= ticks_in(PATIENCE).min(world.physics.tick()).max(2);
        if !walled_in && !stalled {
            return None;
        }
        let (center, scale) = (placement.position, world.board.ball_radius);
        let why = match physics.query().barriers_at(center, 0.99 * radius).first() {
            Some(&solid) => {
                format!(
                    "{} leaves no room for a ball {} wide",
                    described(world, solid),
                    length(2.0 * radius, scale)
                )
            }
            None if self.emitted > 0 => "its balls do not get clear of its mouth".into(),
            None => "there is no room for a ball in its mouth".into(),
        };
        let message = format!("the emitter at {} is blocked: {why}", place(center, scale));
        Some((part.identity.origin.clone(), message))
    }
}
