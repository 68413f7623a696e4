//! Values as a person would type them in Lua.

use std::fmt::{self, Write};

use glam::DVec2;

use super::value::{Spelling, Value};
use crate::fault::steers_terminal;

/// Rounds to the fewest decimals whose last place is no more than `grain`.
pub(crate) fn tidy(number: f64, grain: f64) -> f64 {
    let decimals = (-libm::log10(grain) - 1e-9).ceil().clamp(0.0, 15.0);
    let scale = 10_u64.pow(decimals as u32) as f64;
    (number * scale).round() / scale + 0.0
}

/// Displays a value as Lua source. One that has no such form, as a handle, shows as `nil`.
pub(crate) struct Lua<'a>(pub &'a Value);

impl fmt::Display for Lua<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers = |numbers: &[f64]| list(numbers.iter().map(|&it| number(it)));
        let point = |point: &DVec2| numbers(&point.to_array());
        f.write_str(&match self.0 {
            Value::Nil | Value::Note(_) | Value::Thing(_) => "nil".into(),
            Value::Bool(switch) => switch.to_string(),
            Value::Number(value) | Value::Count(value) => number(*value),
            Value::Text(text) => quoted(text),
            Value::Paint(paint) => match paint.spelling.as_deref() {
                Some(Spelling::Text(text)) => quoted(text),
                Some(Spelling::Channels(channels)) => numbers(channels),
                None => quoted(&paint.to_hex()),
            },
            Value::Vector(place) | Value::Place(place) => point(place),
            Value::Names(names) => list(names.iter().map(|name| quoted(name))),
            Value::Points(points) => list(points.iter().map(point)),
            Value::File(file) => quoted(file.name()),
            Value::Crop(crop) => numbers(&**crop),
        })
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    let items: Vec<_> = items.collect();
    if items.is_empty() { "{}".into() } else { format!("{{ {} }}", items.join(", ")) }
}

/// To twelve digits, as the last few of a sum of decimals are only noise.
fn number(value: f64) -> String {
    let value: f64 = format!("{value:.11e}").parse().unwrap_or(value);
    match value.abs() {
        ..1e-14 => "0".into(),
        1e-5..1e15 => format!("{value}"),
        _ => format!("{value:e}"),
    }
}

fn quoted(text: &str) -> String {
    let mut spelt = String::from('"');
    for c in text.chars() {
        let _ = match c {
            '"' | '\\' => write!(spelt, "\\{c}"),
            '\n' => write!(spelt, "\\n"),
            _ if steers_terminal(c) => write!(spelt, "\\u{{{:x}}}", u32::from(c)),
            _ => write!(spelt, "{c}"),
        };
    }
    spelt + "\""
}
