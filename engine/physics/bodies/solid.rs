//! One solid, which is anything but a ball, and the colliders that make it up.

use std::cell::Cell;

use glam::DVec2;

use super::filing::Filing;
use super::rigid::Rigid;
use crate::physics::geometry::path::{Offset, PathBounds};
use crate::physics::geometry::placement::rotation;
use crate::physics::geometry::shape::{Bound, Shape};
use crate::physics::{Freedom, Host, Outline, Path, Placement, Role, SolidState};

/// Degrees a second under which damping brings a spinner to a stop.
const STOPPED: f64 = 1e-6;

/// The steady motion that takes a driven solid to its next pose in one tick.
#[derive(Clone, Copy, Default)]
pub(super) struct Drive {
    pub velocity: DVec2,
    pub spin: f64,
    /// How much each of those changed as this tick began.
    pub change: DVec2,
    /// The least of that and the change a tick before, so that a lone start or stop is left out.
    pub jolt: DVec2,
}

/// What is kept of a mobile solid's motion.
#[derive(Default)]
pub(crate) struct Track {
    pub(super) drive: Option<Drive>,
    /// Its offsets are added to the solid's own position and angle.
    pub(super) path: Option<(Path, PathBounds)>,
    /// Its placement at `time`, kept to spare the sines.
    pub placement: Cell<Placement>,
    pub time: Cell<f64>,
    pub filing: Filing,
}

#[derive(Default)]
pub(crate) struct Solid {
    /// Hits on a barrier, or entries into a sensor.
    pub hits: u64,
    /// Its hits are reported.
    pub watched: bool,
    /// It can move without being placed. Its colliders are then kept in its own frame.
    pub mobile: bool,
    /// It is mobile, and its motion is known until something changes it: no script, ball, car or body
    /// moves it from step to step.
    pub foreseen: bool,
    pub is_car: bool,
    /// The body, hinge or car that takes its impulses.
    pub yields_to: Option<u32>,
    /// It is that one, or has no motion of its own on it.
    pub welded: bool,
    /// It is welded, and to a body.
    pub in_body: bool,
    /// It is part of a sleeping body. It is left off the mobile list, and its track holds for good.
    pub dormant: bool,
    /// Its outline is a polygon whose points go clockwise.
    pub clockwise: bool,
    /// The ball, car or body that it rides on, however indirectly, and so never meets.
    pub carrier: Option<Host>,
    /// Its position, angle and spin are those at time `since`, without its path. A body's position and velocity are its pivot's.
    pub state: SolidState,
    pub(super) since: f64,
    pub colliders: Vec<u32>,
    pub children: Vec<u32>,
    /// Its index in each list of `Solids` that it is on.
    pub(super) indices: [u32; 4],
    /// Only a solid that is or has been mobile has one.
    pub track: Option<Box<Track>>,
    /// Only a body has one.
    pub rigid: Option<Box<Rigid>>,
}

impl Solid {
    #[inline]
    pub(super) fn path(&self) -> Option<&(Path, PathBounds)> {
        self.track.as_ref()?.path.as_ref()
    }

    #[inline]
    pub(super) fn drive(&self) -> Drive {
        self.track.as_ref().and_then(|track| track.drive).unwrap_or_default()
    }

    /// Whether a script's path moves it in this tick.
    pub fn is_driven(&self) -> bool {
        self.drive().velocity != DVec2::ZERO || self.drive().spin != 0.0
    }

    /// The rate at which its own spin dies away.
    #[inline]
    pub fn damping(&self) -> f64 {
        if let Freedom::Hinge { damping, .. } = self.state.freedom { damping } else { 0.0 }
    }

    /// How far a unit of its own spin turns it in `time`, and what is then left of that.
    #[inline]
    pub fn coast(&self, time: f64) -> (f64, f64) {
        let damping = self.damping();
        if damping * time == 0.0 {
            return (time, 1.0);
        }
        let lost = -libm::expm1(-damping * time);
        (lost / damping, 1.0 - lost)
    }

    /// Its position, angle and own spin, without its path.
    #[inline]
    fn base_at(&self, time: f64) -> (DVec2, f64, f64) {
        let (state, drive, elapsed) = (&self.state, self.drive(), time - self.since);
        if state.role == Role::Off {
            return (state.position, state.angle, state.spin);
        }
        let (turn, kept) = if state.spin == 0.0 { (0.0, 1.0) } else { self.coast(elapsed) };
        let spin = state.spin * kept;
        (
            state.position + (state.velocity + drive.velocity) * elapsed,
            state.angle + (state.spin * turn + drive.spin * elapsed),
            if kept < 1.0 && spin.abs() < STOPPED { 0.0 } else { spin },
        )
    }

    /// Its pose and motion in its host's frame, and how much of that spin is its own.
    #[inline]
    pub(super) fn local_at(&self, time: f64) -> (Offset, f64) {
        let ((position, angle, own_spin), drive) = (self.base_at(time), self.drive());
        let mut local = self.path().map_or_else(Offset::default, |(path, _)| path.at(time));
        (local.shift, local.turn) = (local.shift + position, local.turn + angle);
        if self.state.role == Role::Off {
            return (Offset { shift: local.shift, turn: local.turn, ..Offset::default() }, 0.0);
        }
        local.velocity += self.state.velocity + drive.velocity;
        local.spin += own_spin + drive.spin;
        (local, own_spin)
    }

    /// A disc that holds every place that its path and orbit give it in its host's frame, and the
    /// top speed of that path.
    pub(super) fn offsets(&self) -> (Bound, f64) {
        let PathBounds { range, speed, .. } = self.path().map(|it| it.1).unwrap_or_default();
        let distance = self.state.orbit.map_or(0.0, |orbit| orbit.distance);
        (Bound { center: range.center + self.state.position + distance * DVec2::X, ..range }, speed)
    }

    /// The fastest that it will turn in its host's frame, from `time` on.
    pub(super) fn top_spin(&self, time: f64) -> f64 {
        let (local, own) = self.local_at(time);
        own.abs() + (local.spin - own).abs()
    }

    pub fn thrust(&self) -> f64 {
        if let Freedom::Car(car) = self.state.freedom { car.thrust.abs() } else { 0.0 }
    }

    /// How much its path changes its speed and its spin in each tick.
    pub(super) fn jolt(&self) -> (f64, f64) {
        self.drive().jolt.into()
    }

    /// Position and angle in its host's frame.
    pub fn pose_at(&self, time: f64) -> (DVec2, f64) {
        let (local, _) = self.local_at(time);
        (local.shift, local.turn)
    }

    /// Its own spin, without that of a path.
    pub fn spin_at(&self, time: f64) -> f64 {
        self.base_at(time).2
    }

    /// The same, but of a body's origin and not its pivot.
    pub fn origin_at(&self, time: f64) -> (DVec2, f64) {
        let (position, angle) = self.pose_at(time);
        let arm = self.rigid.as_ref().map(|rigid| rotation(angle).rotate(rigid.pivot));
        (arm.map_or(position, |arm| position - arm), angle)
    }

    pub fn state_at(&self, time: f64) -> SolidState {
        let ((position, angle), state) = (self.origin_at(time), &self.state);
        let (velocity, spin) = self
            .rigid
            .as_ref()
            .map_or((state.velocity, self.spin_at(time)), |it| self.motion_at(it, time));
        SolidState { position, angle, velocity, spin, ..state.clone() }
    }

    /// Restarts its motion from `time`.
    pub(super) fn catch_up(&mut self, time: f64) -> &mut Self {
        (self.state.position, self.state.angle, self.state.spin) = self.base_at(time);
        self.since = time;
        self
    }

    /// The colliders that its state calls for, in its own frame.
    pub fn wanted_colliders(&self) -> Vec<(Shape, Purpose)> {
        let outline = &self.state.outline;
        let purpose = match (self.state.role, outline) {
            (Role::Ghost | Role::Off, _) => return Vec::new(),
            (Role::Sensor, _) => Purpose::Sensor,
            (Role::Barrier, Outline::Line { one_way: true, .. }) => Purpose::OneWay,
            (Role::Barrier, _) => Purpose::Barrier,
        };
        let mut wanted: Vec<_> = outline.shapes().into_iter().map(|it| (it, purpose)).collect();
        if let Outline::Polygon { points } = outline {
            let center = points.iter().sum::<DVec2>() / points.len() as f64;
            let radius = points.iter().map(|point| point.distance(center)).fold(0.0, f64::max);
            wanted.push((Shape::Disc { center, radius }, Purpose::Interior));
        }
        wanted
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The slot holds no collider.
    Unused,
    Barrier,
    OneWay,
    Sensor,
    /// A disc round a polygon, by which the balls inside it are found.
    Interior,
}

impl Purpose {
    pub fn blocks(self) -> bool {
        matches!(self, Self::Barrier | Self::OneWay)
    }
}

/// One of the simple shapes that a solid is made of.
#[derive(Clone, Copy)]
pub(crate) struct Collider {
    /// In the solid's frame if `mobile`, else in the world's.
    pub shape: Shape,
    pub solid: u32,
    /// Its place among that solid's colliders.
    pub index: u32,
    /// Changes with its motion, which voids the plans made against it.
    pub version: u32,
    pub purpose: Purpose,
    pub mobile: bool,
}
