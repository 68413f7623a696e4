//! Finds balls that are stuck, notes what holds them, and removes them.

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::fault::Origin;
use crate::machine::Machine;
use crate::world::{Fate, Thing, World};

/// Ticks of sleep after which a ball is stuck.
const SLEEP: u64 = 600;
/// Ticks between looks. A woken ball stays awake for twice as long, so no waking is missed.
const ROUND: u64 = 30;

#[derive(Clone)]
pub(super) struct Trap {
    pub place: DVec2,
    /// The id and origin of each part that holds the ball. The board stands for its edges.
    pub holders: Vec<(u64, Origin)>,
}

impl Trap {
    fn of(world: &World, ball: usize) -> Self {
        let holders = world.physics.current().query().holders(ball).into_iter().map(|solid| {
            let identity = world.identity(Thing::Part(solid)).unwrap_or(&world.board.identity);
            (identity.id, identity.origin.clone())
        });
        let mut holders: Vec<_> = holders.collect();
        holders.sort();
        holders.dedup();
        Self { place: world.position(Thing::Ball(ball)), holders }
    }
}

#[derive(Default)]
pub(super) struct Warden {
    /// By the ball's id.
    pub caught: FxHashMap<u64, Trap>,
    /// The tick at which each sleeper was first seen asleep, by its id.
    sleepers: FxHashMap<u64, u64>,
    next_look: u64,
}

impl Warden {
    /// The tick by which it must patrol again.
    pub fn next_look(&self) -> u64 {
        self.next_look
    }

    /// Follows each tick. `timeout` is in ticks.
    #[inline]
    pub fn patrol(&mut self, machine: &Machine, timeout: u64) {
        let tick = machine.world().physics.tick();
        if tick >= self.next_look {
            let stuck = self.look(&machine.world(), tick, timeout);
            stuck.into_iter().for_each(|slot| machine.remove_ball(slot, Fate::Removed));
        }
    }

    fn look(&mut self, world: &World, tick: u64, timeout: u64) -> Vec<usize> {
        self.next_look = tick + ROUND.min(timeout);
        let (mut stuck, mut sleepers) = (Vec::new(), FxHashMap::default());
        for (slot, _) in world.balls() {
            let Some(entry) = world.ledger.as_ref().and_then(|ledger| ledger.entry(slot)) else {
                continue;
            };
            let mut deadline = entry.born + timeout;
            if world.physics.is_asleep(slot) {
                let since = self.sleepers.get(&entry.id).copied().unwrap_or(tick);
                sleepers.insert(entry.id, since);
                deadline = deadline.min(since + SLEEP);
            }
            if tick >= deadline {
                self.caught.insert(entry.id, Trap::of(world, slot));
                stuck.push(slot);
            } else {
                self.next_look = self.next_look.min(deadline);
            }
        }
        self.sleepers = sleepers;
        stuck
    }
}
