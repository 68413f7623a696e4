//! What a field is: its name, type, range, default and line of documentation.

use std::borrow::Cow;

use super::value::{Paint, Value};
use crate::media::Role;

/// The ball radius that default lengths and speeds are given for.
pub(crate) const REFERENCE_RADIUS: f64 = 0.2;
/// No number may be larger, nor a positive one smaller than its inverse, so that none overflows.
pub(crate) const HUGE: f64 = 1e15;

/// Which of a thing's values a field is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[rustfmt::skip]
pub(crate) enum Key {
    Id, Kind, Name, Tag, Alive,
    X, Y, Angle, Vx, Vy, Spin, Speed, Parent, Twin, Locked,
    Color, Visible, Glow, Sound, Trail, Solid, Enabled, Score, Hits,
    Mass, Restitution, Friction, Drag, Kick, SurfaceSpeed,
    Radius, Width, Height, Length, Thickness, Points, Closed, OneWay, From, To,
    Arms, Inertia, Damping, Motor, Distance, Phase,
    Heading, Thrust, Rolling, Skid, Rate, Count, Spread,
    Text, Size, Align, Screen,
    Image, Crop, Material, Outline, Layer, Font, Wrap, Bleed,
    Rotation, GravityScale, Ax, Ay, Group, Ignores,
    Part, FromAt, ToAt, Min, Max, Strength, Spring, Offset, Rope,
    Title, Gravity, Edges, MaxSpeed, BallRadius,
    /// The script keeps it: a callback, a table, or a field of a defined kind.
    Script,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Range {
    Any,
    Positive,
    NotNegative,
    /// A number from 0 to 1.
    Share,
}

impl Range {
    /// The error says what the number must be.
    #[inline]
    pub fn check(self, number: f64) -> Result<f64, &'static str> {
        match self {
            _ if !number.is_finite() => Err("a finite number"),
            Self::Positive if number <= 0.0 => Err("more than 0"),
            Self::Positive if number < 1.0 / HUGE => Err("at least 1e-15"),
            Self::NotNegative if number < 0.0 => Err("0 or more"),
            Self::Share if !(0.0..=1.0).contains(&number) => Err("from 0 to 1"),
            _ if number.abs() > HUGE => Err("no larger than 1e15"),
            _ => Ok(number),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Type {
    Number(Range),
    Whole {
        least: f64,
        most: f64,
    },
    Bool,
    Text,
    Choice(&'static [&'static str]),
    Color,
    /// A list of at least this many points.
    Points(usize),
    /// `{x, y}`, by position or by name.
    Point,
    /// A point, or a list of them.
    Site,
    /// A number, downwards, or a point.
    Gravity,
    Handle,
    /// A handle or a point.
    End,
    /// A list of short strings.
    Names,
    /// The name of a file.
    File(Role),
    /// `{x, y, width, height}`, by position or by name.
    Crop,
    /// A switch, a voice, a file or a note.
    Sound,
    /// A switch or a number of seconds.
    Trail,
    /// A function, with its LuaCATS signature.
    Function(&'static str),
    Table,
    Behaviours,
    /// A table of ball fields.
    Ball,
    Any,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Initial {
    /// May be nil, at any time.
    Nil,
    Required,
    ReadOnly,
    Number(f64),
    /// A length or speed, which scales with the board's `ball_radius`.
    Scaled(f64),
    Bool(bool),
    Text(&'static str),
    Color(u32),
    /// Worked out as these words say.
    Derived(&'static str),
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub key: Key,
    pub name: Cow<'static, str>,
    pub ty: Type,
    pub initial: Initial,
    pub doc: &'static str,
}

impl Field {
    pub const fn new(
        key: Key,
        name: &'static str,
        ty: Type,
        initial: Initial,
        doc: &'static str,
    ) -> Self {
        Self { key, name: Cow::Borrowed(name), ty, initial, doc }
    }

    /// The default, if it is a plain value.
    pub fn initial_value(&self, ball_radius: f64) -> Option<Value> {
        Some(match self.initial {
            Initial::Number(number) => Value::Number(number),
            Initial::Scaled(length) => Value::Number(scaled(length, ball_radius)),
            Initial::Bool(switch) => Value::Bool(switch),
            Initial::Text(text) => Value::text(text),
            Initial::Color(rgb) => Value::Paint(Paint::hex(rgb)),
            Initial::Nil | Initial::Required | Initial::ReadOnly | Initial::Derived(_) => {
                return None;
            }
        })
    }
}

/// A field of a function's table of options.
pub(crate) const fn option(
    name: &'static str,
    ty: Type,
    initial: Initial,
    doc: &'static str,
) -> Field {
    Field::new(Key::Script, name, ty, initial, doc)
}

/// A default length or speed, for a board with this ball radius.
pub(crate) fn scaled(length: f64, ball_radius: f64) -> f64 {
    length * (ball_radius / REFERENCE_RADIUS)
}

/// The name that the engine knows a field by, whichever spelling the author prefers.
pub(crate) fn usual_spelling(name: &[u8]) -> &[u8] {
    match name {
        b"colour" => b"color",
        b"behaviors" => b"behaviours",
        _ => name,
    }
}
