//! Kugi: an engine for 2D ball machines.

#[cfg(feature = "gui")]
mod export;
mod edit;
mod fault;
mod frame;
#[cfg(feature = "gui")]
mod render;
mod script;
#[cfg(feature = "gui")]
mod sound;
mod sources;

pub use fault::Fault;
