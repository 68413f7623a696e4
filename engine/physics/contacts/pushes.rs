//! A script that pushes a ball alike in every tick is applying a force, and contact treats it as one.

use glam::DVec2;

use super::Contacts;
use crate::physics::TICKS_PER_SECOND;
use crate::physics::bodies::Scene;

/// What a script has added to a ball's velocity between ticks.
#[derive(Clone, Copy, Default)]
struct Push {
    /// The acceleration that it acts as throughout this tick, if it is spread.
    pull: DVec2,
    /// The push before tick `tick`.
    last: DVec2,
    /// Its size, if it is a steady one.
    jolt: f64,
    tick: u64,
    /// The pushes of the two ticks before that, the later first.
    before: [DVec2; 2],
    was_spread: bool,
}

/// That, if the ball was pushed lately. Few are.
#[derive(Default)]
pub(super) struct Pushes(Option<Box<Push>>);

impl Pushes {
    #[inline]
    pub fn jolt(&self) -> f64 {
        self.0.as_ref().map_or(0.0, |push| push.jolt)
    }

    #[inline]
    pub fn pull(&self) -> DVec2 {
        self.0.as_ref().map_or(DVec2::ZERO, |push| push.pull)
    }

    /// Whether the ball was pushed before this tick, and so may be again before the next.
    #[inline]
    pub fn is_recent(&self) -> bool {
        self.0.as_ref().is_some_and(|push| push.last != DVec2::ZERO)
    }
}

impl Push {
    fn is_spread(&self) -> bool {
        self.pull != DVec2::ZERO
    }

    /// The mean over the coming tick of the force that the last pushes were samples of, by third-order
    /// Adams-Bashforth. The last alone would lag half a tick, and so drive a ball round a magnet.
    fn expected(&self) -> DVec2 {
        let [before, earlier] = self.before;
        let (change, last_change) = (self.last - before, before - earlier);
        let bend = if is_steady(before, earlier) { change - last_change } else { DVec2::ZERO };
        (self.last + change / 2.0 + bend * (5.0 / 12.0)) * TICKS_PER_SECOND
    }
}

fn is_steady(push: DVec2, before: DVec2) -> bool {
    push.distance(before) < 0.5 * push.length()
}

impl Contacts {
    /// Notes a change of a stepped ball's velocity, if it comes between ticks.
    pub fn note_push(&mut self, scene: &Scene, ball: usize, change: DVec2) {
        if !scene.clock.is_between_ticks() || change == DVec2::ZERO {
            return;
        }
        let (push, tick) =
            (&mut **self.store[ball].push.0.get_or_insert_default(), scene.clock.tick());
        if push.tick != tick {
            let old = if push.tick + 1 == tick { *push } else { Push::default() };
            let (before, was_spread) = ([old.last, old.before[0]], old.is_spread());
            *push = Push { tick, before, was_spread, ..Push::default() };
        }
        push.last += change;
    }

    /// As a ball's first step of a tick begins, finds whether its push is a steady one. If so, and it
    /// touches something, the push is spread over the tick, as a blow would shake a pile apart.
    pub(super) fn weigh_push(&mut self, scene: &mut Scene, ball: usize) {
        let node = &mut self.store[ball];
        let (touches, Some(push)) = (node.is_held(), &mut node.push.0) else { return };
        if push.tick != scene.clock.tick() {
            node.push.0 = None;
        } else if push.jolt == 0.0 && is_steady(push.last, push.before[0]) {
            push.jolt = push.last.length();
            let velocity = scene.balls.path(ball).velocity - push.last;

            // Between two pushes, gravity may have drawn it off what they press it to. It can take
            // some ticks to come back.
            let is_returning = node.landed_before == scene.clock.tick()
                || (push.was_spread && velocity.length() < 2.0 * push.jolt);
            if touches || is_returning {
                push.pull = push.expected();
                scene.balls.set_velocity(ball, velocity);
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
        let Some(push) = &self.store[ball].push.0 else { return 0.0 };
        if push.jolt == 0.0 || push.is_spread() {
            return 0.0;
        }
        let share = scene.now() * TICKS_PER_SECOND - scene.clock.tick() as f64;
        (1.0 + restitution) * (-push.last.dot(normal)).max(0.0) * (0.5 - share).max(0.0)
    }
}
