//! The things of a running level: its board, its balls and its parts.

pub(super) mod balls;
pub(super) mod board;
pub(super) mod emitter;
pub(super) mod form;
pub(super) mod parts;
