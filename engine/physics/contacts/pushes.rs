//! A script that pushes a ball alike in every tick is applying a force, and contact treats it as one.

use glam::DVec2;

use super::Contacts;
use crate::physics::TICKS_PER_SECOND;
use crate::physics::bodies::Scene;

/// What a script has added to a ball's velocity between ticks.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Push {
    /// The push before tick `tick`.
    last: DVec2,
    /// Its size, if it is a steady one.
    jolt: f64,
    /// It is acting as an acceleration throughout this tick.
    is_spread: bool,
    tick: u64,
    /// The push before the tick before that.
    before: DVec2,
}

impl Push {
    #[inline]
    pub fn jolt(&self) -> f64 {
        self.jolt
    }

    #[inline]
    pub fn pull(&self) -> DVec2 {
        if self.is_spread { self.last * TICKS_PER_SECOND } else { DVec2::ZERO }
    }

    /// Whether the ball was pushed before this tick, and so may be again before the next.
    #[inline]
    pub fn is_recent(&self) -> bool {
        self.last != DVec2::ZERO
    }
}

impl Contacts {
    /// Notes a change of a stepped ball's velocity, if it comes between ticks.
    pub fn note_push(&mut self, scene: &Scene, ball: usize, change: DVec2) {
        if !scene.clock.is_between_ticks() || change == DVec2::ZERO {
            return;
        }
        let (push, tick) = (&mut self.store[ball].push, scene.clock.tick());
        if push.tick != tick {
            let before = if push.tick + 1 == tick { push.last } else { DVec2::ZERO };
            *push = Push { tick, before, ..Push::default() };
        }
        push.last += change;
    }

    /// As a ball's first step of a tick begins, finds whether its push is a steady one. If so, and it
    /// touches something, the push is spread over the tick, as a blow would shake a pile apart.
    pub(super) fn weigh_push(&mut self, scene: &mut Scene, ball: usize) {
        let node = &mut self.store[ball];
        let push = &mut node.push;
        if push.tick != scene.clock.tick() {
            *push = Push::default();
        } else if push.jolt == 0.0 && push.last.distance(push.before) < 0.5 * push.last.length() {
            push.jolt = push.last.length();
            // Between two pushes, gravity may have drawn it off what they press it to.
            push.is_spread = node.landed_before == scene.clock.tick()
                || !(node.edges.is_empty() && node.supports.is_empty());
            if push.is_spread {
                scene.balls.set_velocity(ball, scene.balls.path(ball).velocity - push.last);
            }
        } else {
            return;
        }
        self.rescale(scene, ball);
    }

    /// How much of a slow rebound is owed only to a push having come all at once.
    ///
    /// At a share φ of the tick, such a ball is ahead of a smoothly pulled one by jolt·(½ - φ), both
    /// coming in and going out. Left alone, that feeds a bounce for ever.
    pub fn undue_rebound(
        &self,
        scene: &Scene,
        ball: usize,
        normal: DVec2,
        restitution: f64,
    ) -> f64 {
        let push = &self.store[ball].push;
        if push.jolt == 0.0 || push.is_spread {
            return 0.0;
        }
        let share = scene.now() * TICKS_PER_SECOND - scene.clock.tick() as f64;
        (1.0 + restitution) * (-push.last.dot(normal)).max(0.0) * (0.5 - share).max(0.0)
    }
}
