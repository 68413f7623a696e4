//! Tests through the binary and the public face. They are one program, to keep builds short.
#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod architecture;
mod art;
mod behaviours;
mod bodies;
mod cases;
mod check;
mod command;
mod contact;
mod design;
mod docs;
mod fuzz;
#[cfg(feature = "gui")]
mod gui;
mod impacts;
mod joints;
mod lasting;
mod long_run;
mod machines;
mod marbles;
mod mechanisms;
mod mirror;
mod mods;
mod modules;
mod new;
mod odds;
mod pack;
mod parts;
mod paths;
mod properties;
mod reload;
mod run;
mod running;
mod scales;
mod scripts;
mod stored;
mod support;
mod threads;
mod ties;
mod writes;
