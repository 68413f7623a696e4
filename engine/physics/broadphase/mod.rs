//! Finds which things are near each other.

pub(crate) mod grid;
