//! The Lua side of the engine.

mod sandbox;
