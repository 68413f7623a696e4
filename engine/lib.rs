//! Kugi: an engine for 2D ball machines.

mod fault;
mod frame;
mod script;
mod sources;

pub use fault::Fault;
