//! The way that a ball would go among the solids as they stand.

use glam::DVec2;

use super::{BallState, Event, Limit, Physics, Role, SolidState};
use crate::rules::Rules;

impl Physics {
    /// The points that a lone ball passes: one a tick, and one at each bounce.
    ///
    /// It ends after `ticks`, at the bounce after the last of `bounces`, in a sensor for which
    /// `takes` holds, or where `ends` says so. Also returns a measure of the work done.
    pub fn forecast(
        &self,
        ball: &BallState,
        (ticks, bounces): (u64, u64),
        takes: impl Fn(usize) -> bool,
        ends: impl Fn(&BallState) -> bool,
    ) -> Result<(Vec<DVec2>, u64), Limit> {
        let mut copy = self.frozen(takes);
        let points = copy.follow(ball, ticks, bounces, ends);
        self.toil(copy.work_done() as usize);
        let points = points?;
        let sizes = self.solids.len() + copy.pieces.len() + points.len();
        Ok((points, copy.clock.total_work + copy.clock.work + sizes as u64))
    }

    /// The barriers, and the sensors for which `takes` holds, standing still.
    fn frozen(&self, takes: impl Fn(usize) -> bool) -> Self {
        let mut copy = Self::new(Rules::Format2, self.extent, self.usual_radius, self.max_speed);
        (copy.gravity, copy.reports_all_hits) = (self.gravity, true);
        for (solid, body) in self.solids.iter().enumerate() {
            let matters = body.state.role == Role::Barrier || takes(solid);
            if matters && !body.pieces.is_empty() {
                let placement = self.placement(solid);
                let SolidState { restitution, friction, kick, surface_speed, role, .. } =
                    body.state;
                let (position, angle, outline) =
                    (placement.position, placement.angle, body.state.outline.clone());
                let frozen = SolidState { position, angle, outline, role, ..SolidState::default() };
                copy.add_solid(SolidState { restitution, friction, kick, surface_speed, ..frozen });
            }
        }
        copy
    }

    fn follow(
        &mut self,
        ball: &BallState,
        ticks: u64,
        mut bounces: u64,
        ends: impl Fn(&BallState) -> bool,
    ) -> Result<Vec<DVec2>, Limit> {
        let ball = self.add_ball(ball)?;
        let mut points = vec![self.ball(ball).position];
        while self.tick() < ticks
            && self.clock.total_work + self.clock.work < super::EVENT_LIMIT / 10
        {
            let event = self.advance()?;
            let state = self.ball(ball);
            if points.last() != Some(&state.position) {
                points.push(state.position);
            }
            match event {
                Some(Event::Hit { .. }) if bounces > 0 => bounces -= 1,
                Some(Event::Hit { .. } | Event::Cross { entered: true, .. }) => break,
                _ if ends(&state) || self.is_asleep(ball) => break,
                _ => {}
            }
        }
        Ok(points)
    }
}
