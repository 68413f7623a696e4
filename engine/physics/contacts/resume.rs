//! Lets balls sleep on through a reload that changed nothing about them.
//!
//! A new solver knows no forces yet, so a woken pile would sag a little before it stood again.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Contacts;
use crate::physics::Host;
use crate::physics::bodies::{Mode, Scene};
use crate::physics::broadphase::Broadphase;
use crate::physics::thresholds::MARGIN;

fn digest(numbers: &[f64]) -> u64 {
    // Adding 0 makes -0 the same as 0.
    numbers.iter().fold(0, |sum, number| FxBuildHasher.hash_one((sum, (number + 0.0).to_bits())))
}

/// A digest of a ball, what it lies on, and all else that could set it moving. It is the same in
/// any order of slots. There is none where a body or a joint has a say.
pub(crate) fn surroundings(scene: &Scene, broadphase: &Broadphase, ball: usize) -> Option<u64> {
    let (center, radius, own) = (scene.center(ball), scene.balls.radius(ball), &scene.balls[ball]);
    let (pull, velocity) = (scene.gravity_on(ball), scene.balls.path(ball).velocity);
    let mut sum = digest(&[center.x, center.y, velocity.x, velocity.y, pull.x, pull.y])
        .wrapping_add(digest(&[radius, scene.balls.mass(ball), own.friction, own.drag, own.spin]));
    for collider in broadphase.barriers_near(ball).iter().map(|link| link.other()) {
        let (point, solid) = (scene.contact_point(ball, collider), scene.solids.owner(collider));
        if point.gap < MARGIN * radius {
            if scene.solids[solid].in_body || !scene.placement(solid).is_still() {
                return None;
            }
            let (belt, grip) =
                (scene.solids[solid].state.surface_speed, scene.material(ball, solid).1);
            sum = sum.wrapping_add(digest(&[point.point.x, point.point.y, point.gap, belt, grip]));
        }
    }
    for other in broadphase.balls_near(ball).iter().map(|link| link.other()) {
        let apart = center - scene.center(other);
        if scene.balls.between(ball, other, apart).1 < MARGIN * radius {
            sum = sum.wrapping_add(digest(&[apart.x, apart.y]));
        }
    }
    scene.joints.of(Host::Ball(ball)).is_empty().then_some(sum)
}

impl Contacts {
    /// Puts to sleep each island that has only these balls, once their touches are assumed.
    pub fn sleep_on(&mut self, scene: &mut Scene, balls: &[usize]) {
        let (sleepers, mut island): (FxHashSet<_>, _) = (balls.iter().collect(), Vec::new());
        balls.iter().for_each(|&ball| self.enlist(scene, ball));
        self.store.forget_floods();
        for &ball in balls {
            if scene.balls.mode(ball) == Mode::Stepped {
                self.store.flood(&scene.budget, ball, &mut island);
                if island.iter().all(|&member| sleepers.contains(&(member as usize))) {
                    island.iter().for_each(|&member| self.fall_asleep(scene, member as usize));
                }
            }
        }
    }
}
