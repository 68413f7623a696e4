//! The plain values that callers give to the physics, and get from it.

use std::fmt;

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

/// What a solid's position and angle are relative to. A ball lends only its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// A car's. Other solids move by being driven.
    pub velocity: DVec2,
    pub spin: f64,
    pub freedom: Freedom,
    pub host: Option<Host>,
    pub orbit: Option<Orbit>,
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
    /// The normal points at the car.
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
