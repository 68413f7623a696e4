//! What a user sees, hears and points at.

pub(super) mod effects;
pub(super) mod pick;
pub(super) mod picture;
