//! What a hit does to the game, short of its callbacks.

use glam::DVec2;

use super::World;
use crate::physics::Impact;

impl World {
    /// Scores and shows a hit by a ball, or else by a car or body.
    #[inline]
    pub fn strike(&mut self, solid: usize, ball: Option<usize>, impact: &Impact) {
        self.score += self.part(solid).map_or(0.0, |part| part.score);
        if self.effects.shown {
            let usual = 4.0 * self.board.ball_radius;
            self.show_hit(solid, impact, ball.map_or(usual, |ball| self.physics.ball_pose(ball).2));
        }
    }

    /// Counts, scores and shows a hit that has not happened, by something at `from`.
    pub fn feign_hit(&mut self, slot: usize, from: DVec2, speed: f64) -> Option<Impact> {
        self.part(slot).filter(|part| part.enabled)?;
        let placement = self.physics.placement(slot);
        let outline = &self.physics.solid_traits(slot).outline;
        let distance = |at: DVec2| outline.distance(placement.to_local(at));
        // The distance to an outline grows fastest along the normal at its nearest point.
        let step = 1e-3 * self.board.ball_radius;
        let slope =
            DVec2::AXES.map(|way| distance(from + step * way) - distance(from - step * way));
        let normal = DVec2::from(slope).normalize_or(DVec2::Y);
        let point = Some(from - normal * distance(from)).filter(|point| point.is_finite());
        let impact = Impact { point: point.unwrap_or(placement.position), normal, speed };
        self.physics.add_effort(5 * outline.complexity() as u64);
        self.physics.set_hits(slot, self.physics.hits(slot) + 1);
        self.strike(slot, None, &impact);
        Some(impact)
    }
}
