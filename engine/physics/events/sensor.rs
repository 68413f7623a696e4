//! Sensors: the instants at which a ball's centre crosses into and out of them.

use super::Events;
use super::predict::Predictor;
use super::schedule::{Plan, Target};
use crate::physics::Event;
use crate::physics::bodies::Purpose;
use crate::physics::budget::cost;
use crate::physics::geometry::sweep::{Side, Sweep, Touching};

impl Predictor<'_> {
    /// The ball's first crossing, if it comes before `end`.
    pub(super) fn next_crossing(&self, ball: usize, end: f64) -> Plan {
        let (scene, path, mut first) = (self.scene, self.scene.balls.path(ball), Plan::default());
        let horizon = end.min(self.path_end(ball)) - scene.now();
        for link in scene.budget.metered(self.broadphase.sensors_near(ball), cost::SWEEP) {
            let (sensor, inside) = (link.other(), link.is_inside());
            if scene.solids.collider(sensor).purpose != Purpose::Sensor {
                continue;
            }
            let side = if inside { Side::Inside } else { Side::Outside };
            let sweep = Sweep { radius: 0.0, side, ..self.sweep_for(path.radius, horizon) };
            let exact = |_: &_| Touching::exact(sweep.noise_speed);
            if let Some(meeting) = self.sweep_collider(sweep, path, sensor, exact) {
                let plan = Plan::of(scene, meeting, Target::Collider, sensor);
                // Of two at one instant, leaving comes first.
                if plan.time < first.time || (plan.time == first.time && inside) {
                    first = plan;
                }
            }
        }
        first
    }
}

impl Events<'_> {
    pub(super) fn plan_crossing(&mut self, ball: usize) {
        let plan = self.schedule.plan(ball);
        let crossing = self.predictor().next_crossing(ball, plan.time);
        self.schedule.set_plans(ball, plan, crossing);
    }

    pub(super) fn cross(&mut self, ball: usize) -> Option<Event> {
        let plan = self.schedule.crossing(ball);
        let collider = plan.other as usize;
        let was_inside =
            self.broadphase.is_inside(ball, collider).filter(|_| plan.holds(self.scene));
        let event = was_inside.map(|was_inside| self.pass_outline(ball, collider, !was_inside));
        self.plan_crossing(ball);
        event
    }

    pub(super) fn pass_outline(&mut self, ball: usize, collider: usize, entered: bool) -> Event {
        let sensor = self.scene.solids.owner(collider);
        self.broadphase.set_inside(ball, collider, entered);
        if entered {
            self.scene.solids.count_hit(sensor);
        }
        Event::Cross { sensor, ball, entered }
    }
}
