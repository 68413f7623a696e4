//! Kugi: an engine for 2D ball machines.

mod fault;
mod frame;

pub use fault::Fault;
