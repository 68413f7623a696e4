//! The plain values that callers give to the physics, and get from it.

use std::fmt;
use std::sync::Arc;

use glam::DVec2;

use super::Outline;

/// A ball as callers see it, at one instant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct BallState {
    pub position: DVec2,
    pub velocity: DVec2,
    pub angle: f64,
    pub spin: f64,
    pub radius: f64,
    pub mass: f64,
    pub restitution: f64,
    pub friction: f64,
    pub drag: f64,
}

/// What few balls have.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BallTraits {
    pub gravity_scale: f64,
    pub acceleration: DVec2,
    /// Rolling resistance.
    pub rolling: f64,
    pub groups: Option<Arc<Groups>>,
    /// It keeps its state, but neither moves nor meets anything.
    pub parked: bool,
}

impl Default for BallTraits {
    fn default() -> Self {
        let acceleration = DVec2::ZERO;
        Self { gravity_scale: 1.0, acceleration, rolling: 0.0, groups: None, parked: false }
    }
}

/// The group that a thing is in, and those that it passes through.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Groups {
    pub own: Option<Arc<str>>,
    pub ignores: Option<Arc<[Arc<str>]>>,
}

impl Groups {
    /// Either side's wish is enough.
    pub fn pass(a: Option<&Self>, b: Option<&Self>) -> bool {
        let ignores = |a: &Self, b: &Self| {
            a.ignores.as_ref().zip(b.own.as_ref()).is_some_and(|(list, name)| list.contains(name))
        };
        a.zip(b).is_some_and(|(a, b)| ignores(a, b) || ignores(b, a))
    }
}

/// What a solid's position and angle are relative to. A ball lends only its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Host {
    Ball(usize),
    Solid(usize),
}

/// Circles the host at the angle phase + speed·time, however the host turns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Orbit {
    pub distance: f64,
    pub phase: f64,
    pub speed: f64,
}

/// How a solid gives way when it is hit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Freedom {
    #[default]
    Fixed,
    Hinge {
        inertia: f64,
        damping: f64,
    },
    Car(Car),
    /// With a host, it only adds its mass to the body that it is part of.
    Body(Body),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Body {
    pub mass: f64,
    /// About its own centre of mass. `None` leaves it to the outline.
    pub inertia: Option<f64>,
    pub drag: f64,
    pub gravity_scale: f64,
}

/// A point on a ball or solid, or with no host on the board.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Anchor {
    pub host: Option<Host>,
    pub offset: DVec2,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum JointKind {
    #[default]
    Hinge,
    /// The axis is in the second anchor's frame.
    Slider {
        axis: DVec2,
    },
    Link {
        length: f64,
        rope: bool,
    },
}

/// Each joint has one *value*: a hinge's angle, a slider's offset or a link's stretch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct JointState {
    pub kind: JointKind,
    pub anchors: [Anchor; 2],
    /// The first host's angle less the second's, when it is not turned.
    pub angle: f64,
    /// The least and the most value.
    pub stops: [f64; 2],
    /// The rate at which it drives its value, and the most force or torque that it has for that.
    pub motor: Option<f64>,
    pub strength: Option<f64>,
    /// In hertz, with its damping ratio.
    pub spring: Option<f64>,
    pub damping: f64,
    pub enabled: bool,
}

impl Default for JointState {
    fn default() -> Self {
        let (kind, anchors, angle, motor, strength, spring, damping) = Default::default();
        let stops = [f64::NEG_INFINITY, f64::INFINITY];
        Self { kind, anchors, angle, stops, motor, strength, spring, damping, enabled: true }
    }
}

impl JointState {
    /// A rope is a link with a stop at its full length.
    pub fn bounds(&self) -> [f64; 2] {
        match (self.kind, self.spring) {
            (JointKind::Link { rope: true, .. }, None) => [f64::NEG_INFINITY, 0.0],
            _ => self.stops,
        }
    }

    /// A value that is too small to see, given the size of what it joins.
    pub fn slop(&self, size: f64) -> f64 {
        if self.kind == JointKind::Hinge { 0.05 } else { 0.005 * size }
    }
}

/// How a joint stands at one instant.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct JointReading {
    pub anchors: [DVec2; 2],
    /// The direction in which a slider's or link's value grows.
    pub axis: DVec2,
    /// How far its first host has turned against its second.
    pub turn: f64,
    pub value: f64,
    pub rate: f64,
    /// The fastest that it or a host turns, in radians a second.
    pub swing: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Barrier,
    /// Sees the centres of balls cross its outline, a disc or rectangle.
    Sensor,
    /// Moves, but meets nothing.
    Ghost,
    /// Neither moves by itself nor meets anything.
    Off,
}

/// A solid as callers see it, at one instant.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct SolidState {
    /// `None` leaves it to the ball.
    pub restitution: Option<f64>,
    pub friction: Option<f64>,
    pub kick: f64,
    /// Clockwise round the solid.
    pub surface_speed: f64,
    pub role: Role,
    pub outline: Outline,
    pub position: DVec2,
    pub angle: f64,
    /// A car's, or that of a body's centre of mass. Other solids move by being driven.
    pub velocity: DVec2,
    pub spin: f64,
    pub freedom: Freedom,
    pub host: Option<Host>,
    pub orbit: Option<Orbit>,
    pub groups: Option<Arc<Groups>>,
}

/// Its outline is a rectangle, and its angle a multiple of 90 degrees.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Car {
    pub mass: f64,
    pub thrust: f64,
    /// Constant decelerations along and across it.
    pub rolling: f64,
    pub skid: f64,
}

/// Something that happened at the present instant.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Event {
    /// The normal points at the ball.
    Hit {
        solid: usize,
        ball: usize,
        impact: Impact,
    },
    /// The normal points at `b`.
    Collide {
        a: usize,
        b: usize,
        impact: Impact,
    },
    /// The normal points at `car`, which is a car or a part of a body.
    Crash {
        solid: usize,
        car: usize,
        impact: Impact,
    },
    Cross {
        sensor: usize,
        ball: usize,
        entered: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    pub point: DVec2,
    pub normal: DVec2,
    /// Of approach, along the normal.
    pub speed: f64,
}

/// A bound on work that a scene has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Limit {
    Speed { ball: usize },
    Overlap,
    Steps,
    Events { ball: Option<usize> },
    Work,
    Crowding,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Speed { .. } => "speed limit: a ball may not go over 10,000,000 radii a second",
            Self::Overlap => "overlap limit: over 1,000 balls overlap one ball",
            Self::Steps => {
                "step limit: a ball's radius is so small, or gravity so strong, that a tick needs \
                 over 64 steps"
            }
            Self::Events { .. } => "event limit: over 10,000,000 events in one tick",
            Self::Work => {
                "work limit: over 10 billion operations of physics in one tick; do very many \
                 things lie at one place?"
            }
            Self::Crowding => "crowding limit: very many things lie near or touch the same balls",
        })
    }
}
