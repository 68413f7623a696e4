//! Tests of pictures and of the window.

mod desktop;
mod dragging;
mod pictures;
mod testbed;
mod window;
