//! One solid, which is anything but a ball, and the colliders that make it up.

use glam::DVec2;

use super::rigid::Rigid;
use crate::physics::geometry::placement::rotation;
use crate::physics::geometry::shape::Shape;
use crate::physics::{Freedom, Host, Outline, Placement, Role, SolidState};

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

/// What is kept of a mobile solid's recent motion.
#[derive(Default)]
pub(crate) struct Track {
    pub(super) drive: Option<Drive>,
    /// Its placement at `time`, kept to spare the sines.
    pub placement: Placement,
    pub time: f64,
    /// Where it was when its proxies were last updated, and for how long those hold.
    pub filed: Placement,
    pub filed_for: f64,
}

#[derive(Default)]
pub(crate) struct Solid {
    /// Hits on a barrier, or entries into a sensor.
    pub hits: u64,
    /// Its hits are reported.
    pub watched: bool,
    /// It can move without being placed. Its colliders are then kept in its own frame.
    pub mobile: bool,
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
    /// Its position and angle are those at time `since`. A body's position and velocity are its pivot's.
    pub state: SolidState,
    pub(super) since: f64,
    pub colliders: Vec<u32>,
    pub children: Vec<u32>,
    /// Its index in each list of `Solids` that it is on.
    pub(super) indices: [u32; 3],
    /// Only a solid that is or has been mobile has one.
    pub track: Option<Box<Track>>,
    /// Only a body has one.
    pub rigid: Option<Box<Rigid>>,
}

impl Solid {
    /// Velocity and spin in its host's frame.
    pub(super) fn rates(&self) -> (DVec2, f64) {
        if self.state.role == Role::Off {
            return (DVec2::ZERO, 0.0);
        }
        let drive = self.track.as_ref().and_then(|track| track.drive).unwrap_or_default();
        (self.state.velocity + drive.velocity, self.state.spin + drive.spin)
    }

    pub fn thrust(&self) -> f64 {
        if let Freedom::Car(car) = self.state.freedom { car.thrust.abs() } else { 0.0 }
    }

    /// How much its path changes its speed and its spin in each tick.
    pub(super) fn jolt(&self) -> (f64, f64) {
        self.track.as_ref().and_then(|track| track.drive).unwrap_or_default().jolt.into()
    }

    /// Position and angle in its host's frame.
    pub fn pose_at(&self, time: f64) -> (DVec2, f64) {
        let ((velocity, spin), elapsed) = (self.rates(), time - self.since);
        (self.state.position + velocity * elapsed, self.state.angle + spin * elapsed)
    }

    /// The same, but of a body's origin and not its pivot.
    pub fn origin_at(&self, time: f64) -> (DVec2, f64) {
        let (position, angle) = self.pose_at(time);
        let arm = self.rigid.as_ref().map(|rigid| rotation(angle).rotate(rigid.pivot));
        (arm.map_or(position, |arm| position - arm), angle)
    }

    pub fn state_at(&self, time: f64) -> SolidState {
        let ((position, angle), state) = (self.origin_at(time), &self.state);
        let (velocity, spin) =
            self.rigid.as_ref().map_or((state.velocity, state.spin), |it| self.motion_at(it, time));
        SolidState { position, angle, velocity, spin, ..state.clone() }
    }

    /// Restarts its motion from `time`.
    pub(super) fn catch_up(&mut self, time: f64) -> &mut Self {
        (self.state.position, self.state.angle) = self.pose_at(time);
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
