//! What follows when a script writes to a solid, or places things overlapping.
//!
//! A *small write* moves no point of an outline further in a tick than a ball's radius. To that ball
//! it is a journey: it stays on its side of a barrier, and crosses a sensor. A larger one only
//! places the solid. Writes are judged when the physics next runs, so `x` and `y` count as one.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::Events;
use crate::physics::bodies::Purpose;
use crate::physics::budget::cost;
use crate::physics::contacts::{Easing, Written};
use crate::physics::geometry::shape::Shape;
use crate::physics::thresholds::TOLERANCE;

#[derive(Default)]
pub(super) struct Writes {
    /// The colliders that have been written, in order, as they were before.
    pending: Vec<(usize, Purpose, Shape)>,
    /// By collider: whether it is among those, and how far writes have moved it in this tick.
    moved: FxHashMap<usize, (bool, f64)>,
}

impl Writes {
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.pending.is_empty()
    }

    #[inline]
    pub fn finish_tick(&mut self) {
        if !self.moved.is_empty() {
            self.moved = FxHashMap::default();
        }
    }
}

impl Events<'_> {
    /// Notes where a solid and its riders are, before a write.
    pub fn note_write(&mut self, solid: usize) {
        let (scene, writes) = (&*self.scene, &mut self.schedule.writes);
        for collider in scene.solids[solid].colliders.iter().map(|&it| it as usize) {
            let purpose = scene.solids.collider(collider).purpose;
            if purpose != Purpose::Interior
                && !std::mem::replace(&mut writes.moved.entry(collider).or_default().0, true)
            {
                writes.pending.push((collider, purpose, scene.shape_now(collider)));
            }
        }
        for index in 0..self.scene.solids[solid].children.len() {
            self.note_write(self.scene.solids[solid].children[index] as usize);
        }
    }

    /// Moves the balls that small writes have run into, and counts the crossings of sensors.
    #[cold]
    pub fn settle_writes(&mut self) {
        let (mut barriers, mut pushed, mut near) = (FxHashMap::default(), Vec::new(), Vec::new());
        let mut sensed = Vec::new();
        for (collider, purpose, before) in std::mem::take(&mut self.schedule.writes.pending) {
            let (is_pending, total) = self.schedule.writes.moved.entry(collider).or_default();
            let (now, stays) = (
                self.scene.shape_now(collider),
                self.scene.solids.collider(collider).purpose == purpose,
            );
            // Until the first step, a level is still being laid out.
            let shift =
                if self.scene.clock.step() == 0 { f64::INFINITY } else { before.shift_to(&now) };
            (*is_pending, *total) = (false, *total + shift);
            let written = Written { before, shift, total: *total };
            if !stays || shift == 0.0 {
                continue;
            }
            for bound in [before.bound(), now.bound()] {
                self.broadphase.find_balls(&self.scene.budget, &bound, &mut near, cost::SWEEP);
                for ball in near.iter().map(|&ball| ball as usize) {
                    let radius = self.scene.balls.radius(ball);
                    if purpose == Purpose::Sensor {
                        sensed.push(ball);
                    } else if written.is_small_for(radius)
                        && written.follow(&now, self.scene.center(ball)).2 < radius
                    {
                        pushed.push(ball as u32);
                    }
                }
            }
            sensed.sort_unstable();
            sensed.dedup();
            for ball in sensed.drain(..) {
                let is_small = written.is_small_for(self.scene.balls.radius(ball));
                let start = before.carry(&now, self.scene.center(ball));
                self.recount(ball, collider, is_small.then_some(start));
            }
            if purpose.blocks() && shift.is_finite() {
                barriers.insert(collider, written);
            }
        }
        pushed.sort_unstable();
        pushed.dedup();
        self.ease(&pushed, &barriers);
    }

    /// Eases the overlaps that placing has left, by a step's worth.
    #[inline]
    pub fn ease_tangles(&mut self) {
        if self.contacts.has_tangles() {
            let balls = self.contacts.take_tangled(self.scene);
            self.ease(&balls, &FxHashMap::default());
        }
    }

    fn ease(&mut self, balls: &[u32], written: &FxHashMap<usize, Written>) {
        let moves = Easing::new(self.scene, self.broadphase, self.contacts, written).run(balls);
        moves.iter().for_each(|&(ball, shift)| self.displace(ball, shift));
        moves.iter().for_each(|&(ball, _)| self.void_plans_against(ball));
        for &(ball, shift) in &moves {
            let start = self.scene.center(ball) - shift;
            for index in 0..self.broadphase.sensors_near(ball).len() {
                self.recount(ball, self.broadphase.sensors_near(ball)[index].other(), Some(start));
            }
            self.plan_soon(ball);
        }
    }

    /// Moves a ball and its path a little, and changes nothing else.
    fn displace(&mut self, ball: usize, shift: DVec2) {
        let position = self.scene.center(ball) + shift;
        self.scene.balls.catch_up(ball, self.scene.now());
        self.scene.balls.set_position(ball, position);
        let leash = self.broadphase.leash(&self.scene.balls, ball);
        if position.distance(leash.center) >= leash.reach {
            self.broadphase.reanchor(self.scene, ball);
        }
    }

    /// Brings up to date whether a ball is in a sensor, after one of them has jumped. If that
    /// counts as a journey, `start` is where it began, as the sensor now stands.
    fn recount(&mut self, ball: usize, sensor: usize, start: Option<DVec2>) {
        let Some(was_inside) = self.broadphase.is_inside(ball, sensor) else { return };
        let depth = -self.scene.probe(sensor, self.scene.center(ball)).distance;
        // A ball that has just crossed is still on the outline.
        let is_clear = depth.abs() > 4.0 * TOLERANCE * self.scene.balls.radius(ball);
        let is_sensor = self.scene.solids.collider(sensor).purpose == Purpose::Sensor;
        let is_inside = depth > 0.0;
        let passes =
            |start| self.scene.shape_now(sensor).is_crossed(start, self.scene.center(ball));
        let crossings: &[bool] = match start {
            _ if !(is_sensor && is_clear) => return,
            _ if was_inside != is_inside => &[is_inside],
            // A thin sensor can pass right over the centre.
            Some(start) if !is_inside && passes(start) => &[true, false],
            _ => return,
        };
        for &entered in crossings {
            if start.is_some() {
                let event = self.pass_outline(ball, sensor, entered);
                self.schedule.hold(Some(event));
                self.scene.budget.finish_event(Some(ball));
            } else {
                self.broadphase.set_inside(ball, sensor, entered);
            }
        }
        self.plan_crossing(ball);
    }
}
