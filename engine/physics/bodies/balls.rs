//! The balls: what each is made of, and the path that it is on.

use std::collections::BTreeMap;
use std::ops::Index;

use glam::DVec2;

use super::slots::Slots;
use crate::memory::{self, fetch_item};
use crate::physics::geometry::placement::rotation;
use crate::physics::geometry::sweep::Relative;
use crate::physics::{BallState, BallTraits};

/// A parabola from time `since`. It is all that prediction reads of a neighbour, so it fills one
/// cache line.
///
/// Reading it never changes it: going along a path in two parts rounds differently than in one, and
/// would alter the run.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Trajectory {
    pub position: DVec2,
    pub velocity: DVec2,
    pub acceleration: DVec2,
    pub since: f64,
    pub radius: f64,
}

impl Trajectory {
    #[inline]
    pub fn at(&self, time: f64) -> Relative {
        Relative::parabola(self.position, self.velocity, self.acceleration).after(time - self.since)
    }

    #[inline]
    pub fn position_at(&self, time: f64) -> DVec2 {
        self.at(time).position
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Mode {
    /// The slot holds no ball.
    #[default]
    Gone,
    /// It touches nothing, and is left alone until its next event.
    Flying,
    /// It goes through the solver every step.
    Stepped,
    Asleep,
    /// It keeps its slot and its state, but is out of play.
    Parked,
}

/// What is often read of a neighbour, kept small so that many fit the cache.
#[derive(Clone, Copy, Default)]
pub(crate) struct Status {
    /// Changes with the ball's path, which voids the plans that others made against it.
    pub version: u32,
    pub mode: Mode,
    /// Contacts bent its path in this step.
    pub supported: bool,
    /// Another ball presses on it.
    pub packed: bool,
    /// It is still on that path, which no impact has interrupted.
    pub guided: bool,
}

/// What an impact reads besides the path, in one cache line.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(crate) struct Ball {
    /// As it was when the path began.
    angle: f64,
    pub spin: f64,
    pub inverse_mass: f64,
    pub restitution: f64,
    pub friction: f64,
    pub drag: f64,
    /// The ball's true velocity less that of its path. The solver's path only leads to the right
    /// place, so this is added when the step ends or an impact interrupts it.
    pub owed: DVec2,
}

/// A ball whose step is beginning.
pub(crate) struct NewPath<'a> {
    path: &'a mut Trajectory,
    status: &'a mut Status,
    body: &'a mut Ball,
}

impl NewPath<'_> {
    #[inline]
    pub fn path(&self) -> &Trajectory {
        self.path
    }

    #[inline]
    pub fn status(&self) -> Status {
        *self.status
    }

    #[inline]
    pub fn body(&self) -> &Ball {
        self.body
    }

    /// Sends it along the solver's path. Its true velocity is greater by `owed`.
    #[inline]
    pub fn guide(&mut self, velocity: DVec2, acceleration: DVec2, owed: DVec2) {
        (self.path.velocity, self.path.acceleration) = (velocity, acceleration);
        (self.body.owed, self.status.supported, self.status.guided) = (owed, true, true);
    }

    /// A spin that the solver has not changed keeps its last bit.
    #[inline]
    pub fn set_rim_speed(&mut self, speed: f64) {
        if speed != self.body.spin.to_radians() * self.path.radius {
            self.body.spin = (speed / self.path.radius).to_degrees();
        }
    }
}

/// What is seldom read.
#[derive(Clone, Default)]
struct History {
    mass: f64,
    /// The solid that it last hit, and when.
    last_hit: Option<(u32, f64)>,
}

/// Every ball, by slot.
#[derive(Default)]
pub(crate) struct Balls {
    paths: Vec<Trajectory>,
    statuses: Vec<Status>,
    balls: Vec<Ball>,
    histories: Vec<History>,
    /// Only as long as it needs to be for the last ball that has any.
    traits: Vec<BallTraits>,
    parked: BTreeMap<usize, BallState>,
    slots: Slots,
    /// How many live balls have each radius. The key is its bits, which sort as radii do.
    radii: BTreeMap<u64, u32>,
    /// The last drag times a step, and the share of a velocity that it leaves.
    last_drag: (f64, f64),
}

impl Index<usize> for Balls {
    type Output = Ball;

    #[inline]
    fn index(&self, ball: usize) -> &Ball {
        &self.balls[ball]
    }
}

impl Balls {
    /// The most balls that there have been at once.
    #[inline]
    pub fn slots(&self) -> usize {
        self.paths.len()
    }

    #[inline]
    pub fn paths(&self) -> &[Trajectory] {
        &self.paths
    }

    #[inline]
    pub fn path(&self, ball: usize) -> &Trajectory {
        &self.paths[ball]
    }

    #[inline]
    pub fn radius(&self, ball: usize) -> f64 {
        self.paths[ball].radius
    }

    #[inline]
    pub fn status(&self, ball: usize) -> Status {
        self.statuses[ball]
    }

    #[inline]
    pub fn mode(&self, ball: usize) -> Mode {
        self.statuses[ball].mode
    }

    pub fn is_live(&self, ball: usize) -> bool {
        !matches!(self.mode(ball), Mode::Gone | Mode::Parked)
    }

    #[inline]
    pub fn traits(&self, ball: usize) -> Option<&BallTraits> {
        self.traits.get(ball)
    }

    pub fn set_traits(&mut self, ball: usize, traits: BallTraits) {
        if self.traits.len() <= ball {
            self.traits.resize(ball + 1, BallTraits::default());
        }
        self.traits[ball] = traits;
    }

    pub fn mass(&self, ball: usize) -> f64 {
        self.histories[ball].mass
    }

    /// The solid that it last hit, and when.
    pub fn last_hit(&self, ball: usize) -> Option<(usize, f64)> {
        self.histories[ball].last_hit.map(|(solid, time)| (solid as usize, time))
    }

    #[inline]
    pub fn smallest_radius(&self) -> f64 {
        self.radii.first_key_value().map_or(f64::INFINITY, |(&bits, _)| f64::from_bits(bits))
    }

    pub fn state(&self, ball: usize, time: f64) -> BallState {
        if !self.parked.is_empty() && self.mode(ball) == Mode::Parked {
            return self.parked[&ball];
        }
        let (path, body) = (&self.paths[ball], &self.balls[ball]);
        let Relative { position, velocity, .. } = path.at(time);
        BallState {
            position,
            velocity: velocity + body.owed,
            angle: self.angle(ball, time),
            spin: body.spin,
            radius: path.radius,
            mass: self.mass(ball),
            restitution: body.restitution,
            friction: body.friction,
            drag: body.drag,
        }
    }

    #[inline]
    pub fn angle(&self, ball: usize, time: f64) -> f64 {
        self.balls[ball].angle + self.balls[ball].spin * (time - self.paths[ball].since)
    }

    /// The direction from `b` to `a`, and the gap between them, when `a` is `offset` from `b`.
    #[inline]
    pub fn between(&self, a: usize, b: usize, offset: DVec2) -> (DVec2, f64) {
        let distance = offset.length();
        let gap = distance - self.radius(a) - self.radius(b);
        if distance > 0.0 {
            return (offset / distance, gap);
        }
        // Balls at one point fan out by the golden angle.
        let way = rotation(137.508 * (a + b) as f64 + 61.0 * a.min(b) as f64);
        (if a < b { way } else { -way }, gap)
    }

    /// Adds a ball in flight, and returns its slot.
    pub fn add(&mut self, state: &BallState, gravity: DVec2, now: f64) -> usize {
        let ball = self.slots.take().unwrap_or_else(|| {
            memory::push(&mut self.paths, Trajectory::default());
            memory::push(&mut self.balls, Ball::default());
            self.statuses.push(Status::default());
            self.histories.push(History::default());
            self.paths.len() - 1
        });
        self.launch(ball, state, gravity, now);
        ball
    }

    /// Puts a ball in flight that is new, or was parked.
    pub fn launch(&mut self, ball: usize, state: &BallState, gravity: DVec2, now: f64) {
        self.parked.remove(&ball);
        let version = self.statuses[ball].version;
        self.statuses[ball] = Status { version, mode: Mode::Flying, ..Status::default() };
        (self.paths[ball].radius, self.histories[ball].last_hit) = (state.radius, None);
        self.count_radius(state.radius, 1);
        self.write(ball, state, gravity, now);
    }

    /// Takes a ball out of play, or changes one that is.
    pub fn park(&mut self, ball: usize, state: &BallState) {
        if self.parked.insert(ball, *state).is_none() {
            self.count_radius(self.radius(ball), -1);
        }
        let BallState { position, radius, .. } = *state;
        self.paths[ball] = Trajectory { position, radius, ..Trajectory::default() };
        self.set_mode(ball, Mode::Parked);
        self.raise_version(ball);
    }

    pub fn write(&mut self, ball: usize, state: &BallState, gravity: DVec2, now: f64) {
        let BallState { position, velocity, radius, angle, spin, .. } = *state;
        if radius != self.radius(ball) {
            self.count_radius(self.radius(ball), -1);
            self.count_radius(radius, 1);
        }
        self.paths[ball] =
            Trajectory { position, velocity, acceleration: gravity, since: now, radius };
        let BallState { mass, restitution, friction, drag, .. } = *state;
        let (inverse_mass, owed) = (mass.recip(), DVec2::ZERO);
        self.balls[ball] = Ball { angle, spin, inverse_mass, restitution, friction, drag, owed };
        (self.histories[ball].mass, self.statuses[ball].guided) = (mass, false);
    }

    pub fn remove(&mut self, ball: usize) {
        if self.parked.remove(&ball).is_none() {
            self.count_radius(self.radius(ball), -1);
        }
        self.traits.get_mut(ball).map(std::mem::take);
        self.set_mode(ball, Mode::Gone);
        self.raise_version(ball);
        self.slots.release(ball);
    }

    pub(super) fn recycle_slots(&mut self) {
        self.slots.recycle();
    }

    fn count_radius(&mut self, radius: f64, change: i32) {
        let count = self.radii.entry(radius.to_bits()).or_default();
        *count = count.wrapping_add_signed(change);
        if *count == 0 {
            self.radii.remove(&radius.to_bits());
        }
    }

    #[inline]
    pub fn set_mode(&mut self, ball: usize, mode: Mode) {
        self.statuses[ball].mode = mode;
    }

    #[inline]
    pub fn set_packed(&mut self, ball: usize, packed: bool) {
        self.statuses[ball].packed = packed;
    }

    #[inline]
    pub fn raise_version(&mut self, ball: usize) {
        self.statuses[ball].version = self.statuses[ball].version.wrapping_add(1);
    }

    pub fn note_hit(&mut self, ball: usize, solid: usize, now: f64) {
        self.histories[ball].last_hit = Some((solid as u32, now));
    }

    /// Restarts the ball's path from `now`.
    #[inline]
    pub fn catch_up(&mut self, ball: usize, now: f64) {
        let (path, body) = (&mut self.paths[ball], &mut self.balls[ball]);
        body.angle += body.spin * (now - path.since);
        let Relative { position, velocity, .. } = path.at(now);
        (path.position, path.velocity, path.since) = (position, velocity, now);
    }

    /// The same, with the velocity that it truly has. That of the solver's path includes pushing
    /// overlap out, which an impact would turn into energy.
    #[inline]
    pub fn catch_up_fully(&mut self, ball: usize, now: f64) {
        self.catch_up(ball, now);
        self.paths[ball].velocity += std::mem::take(&mut self.balls[ball].owed);
    }

    /// The same for an impact on a guided ball, whose supports then no longer hold it against `pull`.
    #[inline]
    pub fn interrupt(&mut self, ball: usize, now: f64, pull: DVec2) {
        self.catch_up_fully(ball, now);
        (self.statuses[ball].guided, self.paths[ball].acceleration) = (false, pull);
    }

    // The rest change a path at its start, so the ball must have been caught up.

    pub fn set_position(&mut self, ball: usize, position: DVec2) {
        self.paths[ball].position = position;
    }

    #[inline]
    pub fn set_velocity(&mut self, ball: usize, velocity: DVec2) {
        self.paths[ball].velocity = velocity;
    }

    #[inline]
    pub fn set_acceleration(&mut self, ball: usize, acceleration: DVec2) {
        self.paths[ball].acceleration = acceleration;
    }

    #[inline]
    pub fn set_spin(&mut self, ball: usize, spin: f64) {
        self.balls[ball].spin = spin;
    }

    /// Applies impulses along and across `normal`, at the point of the rim that faces against it.
    #[inline]
    pub fn strike(&mut self, ball: usize, normal: DVec2, impulse: f64, friction_impulse: f64) {
        let (path, body) = (&mut self.paths[ball], &mut self.balls[ball]);
        path.velocity += (normal * impulse + normal.perp() * friction_impulse) * body.inverse_mass;
        if friction_impulse != 0.0 {
            // A disc's moment of inertia is m·r²/2.
            body.spin -= (2.0 * friction_impulse * body.inverse_mass / path.radius).to_degrees();
        }
    }

    /// Begins a step on the parabola of free flight, which the caller may then bend.
    #[inline(always)]
    pub fn begin_path(&mut self, ball: usize, acceleration: DVec2) -> NewPath<'_> {
        let (path, status) = (&mut self.paths[ball], &mut self.statuses[ball]);
        (status.supported, status.guided) = (false, false);
        (path.acceleration, status.version) = (acceleration, status.version.wrapping_add(1));
        NewPath { path, status, body: &mut self.balls[ball] }
    }

    /// Has a sleeper that wakes stay where it is, as if the solver had guided it so.
    pub fn hold_still(&mut self, ball: usize) {
        let (path, status) = (&mut self.paths[ball], &mut self.statuses[ball]);
        let mut it = NewPath { path, status, body: &mut self.balls[ball] };
        it.guide(DVec2::ZERO, DVec2::ZERO, DVec2::ZERO);
    }

    /// Ends a step of length `dt`.
    #[inline(always)]
    pub fn finish_step(&mut self, ball: usize, now: f64, dt: f64) {
        self.catch_up_fully(ball, now);
        let body = &mut self.balls[ball];
        if body.drag > 0.0 {
            // Nearly all balls have the same drag and step.
            if self.last_drag.0 != body.drag * dt {
                self.last_drag = (body.drag * dt, libm::exp(-body.drag * dt));
            }
            self.paths[ball].velocity *= self.last_drag.1;
            body.spin *= self.last_drag.1;
        }
    }

    /// Prefetches the path of a ball, which need not exist.
    #[inline]
    pub fn fetch_path(&self, ball: usize) {
        fetch_item(&self.paths, ball);
    }

    #[inline]
    pub fn fetch_status(&self, ball: usize) {
        fetch_item(&self.statuses, ball);
    }

    /// Prefetches the rest of what an impact or a drawing reads.
    #[inline]
    pub fn fetch_body(&self, ball: usize) {
        fetch_item(&self.balls, ball);
    }

    pub fn validate(&self) {
        let live = (0..self.slots()).filter(|&ball| self.is_live(ball));
        assert_eq!(live.clone().count(), self.radii.values().sum::<u32>() as usize);
        for ball in live {
            assert!(self.radii.contains_key(&self.radius(ball).to_bits()));
            let path = self.path(ball);
            let is_still = path.velocity == DVec2::ZERO && path.acceleration == DVec2::ZERO;
            assert!(is_still || self.mode(ball) != Mode::Asleep, "sleeper {ball} moves");
        }
    }
}
