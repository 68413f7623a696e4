//! The solver's passes over supports, which hold balls off solids.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::members::Members;
use super::rigid::RigidSolver;
use super::{Bodies, Body, CLOSED, Motion, Timing};
use crate::physics::Placement;
use crate::physics::bodies::{Response, Scene, wrench};
use crate::physics::geometry::surface::Surface;
use crate::physics::thresholds::{FLUSH, Level, OPPOSITE};

/// The sides of a wedge are parallel, and so hold nothing up, if the square of the sine is below this.
const PARALLEL: f64 = 1e-7;
/// How many of a ball's further supports to look through for one that is opposite.
const MOST_WEDGED: usize = 8;

/// One support, for one step.
pub(crate) struct Row {
    pub ball: usize,
    pub collider: usize,
    pub node: usize,
    /// The solid in whose frame `surface` is, if it can move.
    pub frame: Option<usize>,
    pub surface: Surface,
    pub response: Response,
    /// The member of the rigid solver that gives way, if any does.
    pub member: usize,
    pub is_on_body: bool,
    /// The surface has motion that no impulse can take from it.
    pub driven: bool,
    pub radius: f64,
    /// The distance of the centre at which the spring is slack.
    pub reach: f64,
    /// The least distance that it may have, whatever the load.
    pub floor: f64,
    pub friction: f64,
    pub rolling: f64,
    pub surface_speed: f64,
    /// The normal and tangential force: to start from, and in the end.
    pub force: DVec2,
    /// The same for rolling resistance, as a force at the rim.
    pub torque: f64,
    pub state: State,
}

#[derive(Default)]
pub(crate) struct State {
    /// The index of the frame's first pose.
    poses: usize,
    /// The body that stands for that member, whose motion here is the change from what it had.
    yielding: usize,
    /// The ball's centre in the surface's frame, and its distance.
    local: DVec2,
    distance: f64,
    normal: DVec2,
    /// The normal and tangential impulses of one substep.
    impulse: DVec2,
    roll: f64,
    /// What the warm start lacks because the normal has turned since those were applied.
    turned: DVec2,
    /// The velocity along the normal that the last pass without the spring aimed at.
    aim: f64,
}

impl Row {
    pub fn normal(&self) -> DVec2 {
        self.state.normal
    }

    /// The overlap that the spring felt at the end of the step.
    pub fn depth(&self) -> f64 {
        (self.reach - self.state.distance).max(0.0)
    }

    /// The ball's position or velocity, less what the solver has added to the surface's.
    #[inline(always)]
    fn relative(&self, bodies: &[Body], motion: impl Fn(&Body) -> &Motion) -> DVec2 {
        let own = motion(&bodies[self.node]).linear();
        if self.response.body.is_none() {
            return own;
        }
        let body = motion(&bodies[self.state.yielding]);
        own - body.linear() - self.response.arm.perp() * body.0[2]
    }

    #[inline(always)]
    fn position(&self, bodies: &[Body]) -> DVec2 {
        self.relative(bodies, |body| &body.position)
    }

    #[inline(always)]
    fn velocity(&self, bodies: &[Body]) -> DVec2 {
        self.relative(bodies, |body| &body.velocity)
    }

    #[inline(always)]
    fn measure(&mut self, bodies: &Bodies, pose: Option<&Placement>) {
        let position = self.position(&bodies.now);
        self.state.local = pose.map_or(position, |pose| pose.to_local(position));
        let (distance, normal) = self.surface.measure(self.state.local);
        self.state.distance = distance;
        self.state.normal = pose.map_or(normal, |pose| pose.rotation.rotate(normal));
    }

    /// Takes the arm from where the ball and what gives way to it are now.
    #[inline(always)]
    fn follow_member(&mut self, bodies: &Bodies, members: &Members) {
        if self.response.body.is_some() {
            let point = bodies.now[self.node].position.linear() - self.state.normal * self.radius;
            self.response.arm = point - members[self.member].position();
        }
    }

    /// Applies an impulse, of which `friction` is across the normal.
    #[inline(always)]
    fn apply(&self, bodies: &mut [Body], impulse: DVec2, friction: f64) {
        bodies[self.node].velocity.strike(impulse, friction);
        if self.response.body.is_some() {
            let (velocity, spin) = self.response.to(-impulse);
            bodies[self.state.yielding].velocity.add(velocity, spin);
        }
    }

    /// Solves along the normal for an `error` in the speed of parting, and then friction against a
    /// frame that has this velocity at the ball's centre, and this spin.
    #[inline(always)]
    fn correct(&mut self, bodies: &mut [Body], error: f64, scale: f64, frame: (DVec2, f64)) {
        let (normal, old, inverse_mass) =
            (self.state.normal, self.state.impulse, bodies[self.node].velocity.0[3]);
        let push =
            ((old.x - error / (inverse_mass + self.response.along(normal))) * scale).max(0.0);
        self.apply(bodies, normal * (push - old.x), 0.0);
        self.state.impulse.x = push;
        if self.friction > 0.0 {
            let rims = frame.1.to_radians() * self.radius - bodies[self.node].velocity.0[2];
            let slip = normal.perp_dot(self.velocity(bodies) - frame.0) + rims + self.surface_speed;
            let (ease, grip) =
                (3.0 * inverse_mass + self.response.along(normal.perp()), self.friction * push);
            let friction = (old.y - slip / ease).max(-grip).min(grip);
            self.apply(bodies, normal.perp() * (friction - old.y), friction - old.y);
            self.state.impulse.y = friction;
        }
        if self.rolling > 0.0 {
            // A rolling disc has 3/2 of its mass to slow.
            let most = 1.5 * self.rolling * push;
            let rim = bodies[self.node].velocity.0[2] - frame.1.to_radians() * self.radius;
            let roll = (self.state.roll - rim / (2.0 * inverse_mass)).max(-most).min(most);
            bodies[self.node]
                .velocity
                .add(DVec2::ZERO, 2.0 * (roll - self.state.roll) * inverse_mass);
            self.state.roll = roll;
        }
    }
}

/// Solves two rows that hold one ball from nearly opposite sides as a 2×2 block.
///
/// Taken in turn, each all but undoes the other. The ball would sink into the wedge, and be shot out.
fn solve_wedge([first, second]: [&mut Row; 2], bodies: &mut [Body]) {
    let (cosine, inverse_mass) =
        (first.normal().dot(second.normal()), bodies[first.node].velocity.0[3]);
    // Each row's error and its own response, in units of the ball's response.
    let [(own, own_ease), (other, other_ease)] = [&first, &second].map(|row| {
        let error = row.state.aim - row.normal().dot(row.velocity(bodies));
        (error / inverse_mass, 1.0 + row.response.along(row.normal()) / inverse_mass)
    });
    let determinant = own_ease * other_ease - cosine * cosine;
    let changes = DVec2::new(other_ease * own - cosine * other, own_ease * other - cosine * own)
        / determinant;
    let pushes = DVec2::new(first.state.impulse.x, second.state.impulse.x);
    // If either would have to pull, both ease off only until it carries nothing.
    let room = |push: f64, change: f64| if push + change < 0.0 { push / -change } else { 1.0 };
    let share = room(pushes.x, changes.x).min(room(pushes.y, changes.y));
    if determinant > PARALLEL {
        for (row, change) in [(first, changes.x * share), (second, changes.y * share)] {
            row.apply(bodies, row.normal() * change, 0.0);
            row.state.impulse.x = (row.state.impulse.x + change).max(0.0);
        }
    }
}

#[derive(Default)]
pub(super) struct Solids {
    /// Pairs of rows that wedge a ball.
    wedges: Vec<[usize; 2]>,
    /// The placements of each moving solid, at every substep and at the end.
    poses: Vec<Placement>,
    first_poses: FxHashMap<usize, usize>,
}

impl Solids {
    /// Finds where the solids will be, and warm-starts the rows.
    pub fn prepare(
        &mut self,
        scene: &Scene,
        level: Level,
        rows: &mut [Row],
        (bodies, first_member): (&mut Bodies, usize),
        rigid: &mut RigidSolver,
    ) {
        let (substep, mut any_yields) = (level.substep(), false);
        for row in rows.iter_mut() {
            if let Some(solid) = row.frame {
                row.state.poses = *self.first_poses.entry(solid).or_insert_with(|| {
                    let time = |index: usize| scene.now() + (index as f64 + 0.5) * substep;
                    let first = self.poses.len();
                    self.poses.extend(
                        (0..=level.substeps()).map(|it| scene.placement_at(solid, time(it))),
                    );
                    first
                });
            }
            if row.response.body.is_some() {
                (row.state.yielding, any_yields) = (first_member + row.member, true);
                rigid.press(row.member);
            }
            row.measure(bodies, self.pose(row, 0));
            row.follow_member(bodies, &rigid.members);
            (row.state.impulse, row.state.roll) = (row.force * substep, row.torque * substep);
            let State { normal, impulse, roll, .. } = row.state;
            bodies.earlier[row.node].0.strike(-normal.rotate(impulse), roll - impulse.y);
        }
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.response.body.is_none()) {
            let others = rows[index + 1..].iter().take(MOST_WEDGED);
            let opposite = others
                .take_while(|other| (other.node, other.frame) == (row.node, row.frame))
                .position(|other| other.normal().dot(row.normal()) < OPPOSITE);
            self.wedges.extend(opposite.map(|it| [index, index + 1 + it]));
        }
        if any_yields {
            rigid.sort_pressed();
            self.find_presses(rows);
        }
    }

    /// Finds the wedges in which a body, hinge or car presses a ball against something else. A driven
    /// surface is left out: a wedge that closes by force would shoot the ball out at any speed.
    fn find_presses(&mut self, rows: &[Row]) {
        let passive = || rows.iter().enumerate().filter(|(_, row)| !row.driven);
        let yielding = passive().filter(|(_, row)| row.response.body.is_some());
        let presses: FxHashMap<_, _> = yielding.map(|(index, row)| (row.node, index)).collect();
        for (index, row) in passive() {
            let press = presses.get(&row.node).filter(|&&press| {
                let other = &rows[press];
                other.response.body != row.response.body
                    && other.normal().dot(row.normal()) < OPPOSITE
            });
            self.wedges.extend(press.map(|&press| [press, index]));
        }
    }

    #[inline(always)]
    fn pose(&self, row: &Row, substep: usize) -> Option<&Placement> {
        row.frame.map(|_| &self.poses[row.state.poses + substep])
    }

    /// Applies the impulses of the last substep to what gives way. The balls have had theirs.
    pub fn warm_start(&self, rows: &[Row], members: &mut Members) {
        for row in rows.iter().filter(|row| row.response.body.is_some()) {
            members[row.member]
                .push(-wrench(row.response.arm, row.normal().rotate(row.state.impulse)));
        }
    }

    /// The pass with the spring. An open gap may just close.
    #[inline(always)]
    pub fn solve(&self, rows: &mut [Row], bodies: &mut Bodies, substep: usize, timing: &Timing) {
        for row in rows {
            bodies.now[row.node].velocity.strike(row.state.turned, 0.0);
            let (position, velocity) = (row.position(&bodies.now), row.velocity(&bodies.now));
            let own = bodies.now[row.node]
                .velocity
                .linear()
                .clamp_length_max(row.radius * timing.substep_rate);
            let (next, ahead) = (self.pose(row, substep + 1), position + own * timing.substep);
            // The gap after the coming move accounts for both the curve and the solid's motion. Any
            // move past a radius, and what the solver adds to a hinge, count only along the normal.
            // In a closing wedge they are nearly all across it, where the curve would call for more
            // of them without end.
            let parting = match (next, &row.surface) {
                (None, Surface::Plane { normal, .. }) => normal.dot(velocity),
                _ => {
                    let (distance, _) =
                        row.surface.measure(next.map_or(ahead, |it| it.to_local(ahead)));
                    (distance - row.state.distance) * timing.substep_rate
                        + row.state.normal.dot(velocity - own)
                }
            };
            let frame = next.map_or((DVec2::ZERO, 0.0), |next| {
                ((next.to_world(row.state.local) - position) * timing.substep_rate, next.spin)
            });
            let gap = row.state.distance - row.reach;
            let spring = if row.is_on_body { timing.with_bodies } else { timing.with_solids };
            // A gap that is only rounding error counts as none, as only the spring has any damping.
            let (bias, scale) = if gap > FLUSH * row.radius {
                (gap * timing.substep_rate, 1.0)
            } else {
                ((gap * spring.bias_rate).max(-timing.push_speed * row.radius), spring.mass_scale)
            };
            row.correct(&mut bodies.now, parting + bias, scale, frame);
        }
    }

    /// The pass after the move, with new normals and no spring.
    #[inline(always)]
    pub fn relax(
        &self,
        rows: &mut [Row],
        (bodies, members): (&mut Bodies, &Members),
        substep: usize,
        timing: &Timing,
    ) {
        for row in rows.iter_mut() {
            let (pose, old_normal) = (self.pose(row, substep), row.state.normal);
            row.measure(bodies, pose);
            if row.state.distance < row.floor {
                // A load too great for the spring must still not push the ball through.
                bodies.now[row.node]
                    .position
                    .add(row.state.normal * (row.floor - row.state.distance), 0.0);
                row.measure(bodies, pose);
            }
            row.follow_member(bodies, members);
            let State { normal, impulse, distance, .. } = row.state;
            row.state.turned = (normal - old_normal).rotate(impulse);
            let frame = pose.map_or((DVec2::ZERO, 0.0), |pose| {
                (pose.velocity_at(row.position(&bodies.now)), pose.spin)
            });
            let (gap, closed) =
                (distance - row.reach, if impulse.x > 0.0 { CLOSED * row.radius } else { 0.0 });
            let bias = if gap > closed { gap * timing.substep_rate } else { 0.0 };
            let parting = normal.dot(row.velocity(&bodies.now) - frame.0);
            row.correct(&mut bodies.now, parting + bias, 1.0, frame);
            row.state.aim = normal.dot(frame.0) - bias;
        }
        for &wedge in &self.wedges {
            if let Ok(rows) = rows.get_disjoint_mut(wedge) {
                solve_wedge(rows, &mut bodies.now);
            }
        }
    }

    /// Gives the rows their forces.
    pub fn finish(&mut self, level: Level, rows: &mut [Row]) {
        let substep_rate = level.substep().recip();
        for row in rows {
            (row.force, row.torque) =
                (row.state.impulse * substep_rate, row.state.roll * substep_rate);
        }
        self.wedges.clear();
        self.poses.clear();
        self.first_poses.clear();
    }
}
