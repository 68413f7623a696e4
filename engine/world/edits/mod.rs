//! Changes from outside a level: commands, saved moves, and what a reload carries over.

pub(super) mod adjust;
pub(super) mod carry;
pub(super) mod command;
pub(super) mod declared;
pub(super) mod select;
