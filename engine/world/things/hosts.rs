//! Checks the chains of parts that ride on each other.

use crate::physics::Host;
use crate::world::World;

const NESTING_LIMIT: usize = 64;

impl World {
    /// Refuses a host that would make a loop, or too long a chain.
    pub(super) fn check_host(
        &self,
        rider: Option<usize>,
        mut host: Option<Host>,
    ) -> Result<(), String> {
        let mut depth = rider.map_or(0, |rider| self.riders_deep(rider));
        while let Some(Host::Solid(parent)) = host {
            if self.part(parent).is_some_and(|part| part.native.is_joint()) {
                return Err("a joint cannot be a 'parent'".into());
            }
            if Some(parent) == rider {
                return Err("a part cannot be its own 'parent', directly or through others".into());
            }
            (depth, host) = (depth + 1, self.physics.solid_traits(parent).host);
        }
        if depth > NESTING_LIMIT {
            return Err("nesting limit: a chain of parents may be at most 64 long".into());
        }
        Ok(())
    }

    pub(super) fn family_size(&self, slot: usize) -> usize {
        let riders = self.physics.riders(Host::Solid(slot)).iter();
        1 + riders.map(|&rider| self.family_size(rider as usize)).sum::<usize>()
    }

    fn riders_deep(&self, slot: usize) -> usize {
        let riders = self.physics.riders(Host::Solid(slot)).iter();
        riders.map(|&rider| 1 + self.riders_deep(rider as usize)).max().unwrap_or(0)
    }
}
