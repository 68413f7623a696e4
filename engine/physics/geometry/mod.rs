//! Shapes, distances and times of impact. Nothing here has any state.
//!
//! The frozen physics in `legacy` uses all of this. Before a change that would alter a bit of any
//! result, give it a copy.

pub(crate) mod contour;
pub(crate) mod hull;
pub(crate) mod mass;
pub(crate) mod outline;
pub(crate) mod path;
pub(crate) mod placement;
pub(crate) mod separation;
pub(crate) mod shape;
pub(crate) mod simd;
pub(crate) mod surface;
pub(crate) mod sweep;

/// A gap of this share of a ball's radius is a touch.
pub(crate) const TOLERANCE: f64 = 1e-9;
