//! Sensors: the instants at which a ball's centre crosses into and out of them.

use super::labour::cost;
use super::links::{Flag, Link};
use super::schedule::{Plan, Target};
use super::solid::Purpose;
use super::sweep::{Side, Sweep, Touching};
use super::{Event, Physics};

impl Physics {
    pub(super) fn is_within(&self, ball: usize, sensor: usize) -> bool {
        self.probe(sensor, self.paths[ball].position_at(self.now)).0.distance < 0.0
    }

    /// A ball that is placed has neither entered nor left.
    pub(super) fn reset_sensors_of(&mut self, ball: usize) {
        for index in 0..self.surroundings[ball].sensors.len() {
            let sensor = self.surroundings[ball].sensors[index].other();
            self.surroundings[ball].sensors[index] =
                Link::to(sensor).with(Flag::Touching, self.is_within(ball, sensor));
        }
    }

    /// Finds the first crossing before the ball's next event.
    pub(super) fn plan_crossing(&mut self, ball: usize) {
        let mut first = Plan::default();
        let horizon = self.balls[ball].plan.time.min(self.planning_end(ball)) - self.now;
        for link in self.afforded(&self.surroundings[ball].sensors, cost::SWEEP) {
            let piece = link.other();
            if self.pieces[piece].purpose != Purpose::Sensor {
                continue;
            }
            let side = if link.is(Flag::Touching) { Side::Inside } else { Side::Outside };
            let sweep =
                Sweep { radius: 0.0, side, ..self.sweep_for(self.paths[ball].radius, horizon) };
            let exact = |_: &_| Touching::exact(sweep.noise_speed);
            if let Some(meeting) = self.sweep_piece(sweep, &self.paths[ball], piece, exact) {
                let version = self.pieces[piece].version;
                let plan = Plan::of(self.now, meeting, Target::Piece, piece, version);
                // Of two at one instant, leaving comes first.
                if plan.time < first.time || (plan.time == first.time && link.is(Flag::Touching)) {
                    first = plan;
                }
            }
        }
        self.balls[ball].crossing = first;
        self.queue.set_ball(ball, first.time.min(self.balls[ball].plan.time));
    }

    pub(super) fn cross(&mut self, ball: usize) -> Option<Event> {
        let plan = self.balls[ball].crossing;
        let piece = plan.other as usize;
        let valid = plan.target == Target::Piece && self.pieces[piece].version == plan.version;
        let event =
            self.surroundings[ball].sensors.position(piece).filter(|_| valid).map(|index| {
                let link = &mut self.surroundings[ball].sensors[index];
                let (sensor, entered) =
                    (self.pieces[piece].solid as usize, !link.is(Flag::Touching));
                *link = link.with(Flag::Touching, entered);
                self.solids[sensor].hits += u64::from(entered);
                Event::Cross { sensor, ball, entered }
            });
        self.plan_crossing(ball);
        event
    }
}
