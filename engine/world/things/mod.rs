//! The things of a running level: its board, its balls, its parts and its joints.

pub(super) mod balls;
pub(super) mod board;
pub(super) mod bodies;
pub(super) mod emitter;
pub(super) mod form;
mod groups;
mod hosts;
pub(super) mod joints;
pub(super) mod parts;
pub(super) mod paths;
mod style;
pub(super) mod twins;
