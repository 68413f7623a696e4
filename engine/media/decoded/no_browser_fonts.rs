//! Stands in for a browser's fonts on a desktop, where the system's font files are read instead.

use super::text::{Painted, Stroking};

pub(super) const EXIST: bool = false;

pub(super) fn measure(_: &str) -> (u32, f32) {
    (0, 0.0)
}

pub(super) fn paint(_: u32, _: f32, _: Stroking) -> Option<Painted> {
    None
}
