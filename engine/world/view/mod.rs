//! What a user sees, hears and points at.

pub(super) mod camera;
pub(super) mod clicks;
pub(super) mod effects;
pub(super) mod graphs;
mod joints;
pub(super) mod pick;
pub(super) mod picture;
pub(super) mod sounds;
