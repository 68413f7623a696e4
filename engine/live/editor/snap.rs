//! Where the pointer is taken to mean: on the grid, or in line with other parts.

use glam::DVec2;

use crate::live::draft::Plan;
use crate::world::schema::spelling::tidy;

/// Parts further off than so many ball radii are not lined up with, or every place would snap.
const NEIGHBOURHOOD: f64 = 30.0;

/// The round length that is nearest to a ball's radius and a quarter.
pub(super) fn grid(ball_radius: f64) -> f64 {
    let decade = libm::exp10(libm::log10(1.25 * ball_radius).floor());
    let error = |step: &f64| libm::log(step / (1.25 * ball_radius)).abs();
    let steps = [1.0, 2.5, 5.0, 10.0].map(|step| step * decade);
    steps.into_iter().min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(decade)
}

/// The last decimal place that a hand can mean, with a pointer of this reach.
pub(in crate::live) fn grain(ball_radius: f64, reach: f64) -> f64 {
    (ball_radius / 10.0).min(reach / 4.0).max(ball_radius * 1e-5)
}

#[derive(Clone, Copy)]
pub(super) struct Snap {
    pub is_on: bool,
    pub ball_radius: f64,
    pub reach: f64,
}

impl Snap {
    pub fn tidy(self, number: f64) -> f64 {
        tidy(number, grain(self.ball_radius, self.reach))
    }

    fn to_step(self, number: f64, step: f64) -> f64 {
        tidy((number / step).round() * step, step / 100.0)
    }

    /// It is never 0.
    pub fn length(self, length: f64) -> f64 {
        let step = grid(self.ball_radius) / 5.0;
        if self.is_on { self.to_step(length.max(step), step) } else { self.tidy(length.max(step)) }
    }

    pub fn angle(self, degrees: f64) -> f64 {
        self.to_step(degrees, if self.is_on { 5.0 } else { 1.0 })
    }

    /// Also returns a line to each place that it has been lined up with.
    pub fn place(
        self,
        plan: &Plan,
        at: DVec2,
        ignores: impl Fn(usize) -> bool,
    ) -> (DVec2, Vec<[DVec2; 2]>) {
        if !self.is_on {
            return (at.map(|it| self.tidy(it)), Vec::new());
        }
        let (world, step) = (plan.machine.world(), grid(self.ball_radius));
        let is_seen = |&index: &usize| {
            let slot = plan.declared[index].slot();
            slot.and_then(|it| Some(world.is_within_reach(it, world.part(it)?))).unwrap_or(true)
        };
        let others = (0..plan.declared.len()).filter(|&it| !ignores(it)).filter(is_seen);
        let mut marks: Vec<_> = others.flat_map(|index| plan.landmarks(index)).collect();
        marks.retain(|mark| mark.distance(at) < NEIGHBOURHOOD * self.ball_radius);
        marks.push(DVec2::new(world.board.size.x / 2.0, at.y.max(0.0) + 4.0 * step));
        let (mut place, mut partners) = (at.map(|it| self.to_step(it, step)), Vec::new());
        for axis in 0..2 {
            // A mark right under the pointer beats one that is only in line with it.
            let miss = |mark: &DVec2| {
                (mark[axis] - at[axis]).abs() + mark.distance(at).min(2.0 * self.reach)
            };
            let near = marks.iter().filter(|mark| {
                (mark[axis] - at[axis]).abs() < self.reach.min(step) / 2.0
                    || mark.distance(at) < self.reach
            });
            if let Some(&mark) = near.min_by(|a, b| miss(a).total_cmp(&miss(b))) {
                place[axis] = tidy(mark[axis], step / 1000.0);
                partners.push((axis, mark));
            }
        }
        let guide = |(axis, mut mark): (usize, DVec2)| {
            mark[axis] = place[axis];
            [mark, place]
        };
        (place, partners.into_iter().map(guide).collect())
    }
}
