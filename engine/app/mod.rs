//! The window: it draws a live machine, and turns keys, the mouse and panels into requests to it.

mod display;
mod editor_marks;
#[cfg(test)]
mod frame_cost;
mod keys;
mod leaving;
mod marks;
mod mouse;
mod panels;
mod previews;
mod screen;
mod screenshot;
mod shares;
mod state;
mod system;
mod user_camera;
mod window;

pub(crate) use display::{Display, Unavailable};
pub(crate) use state::Mode;
