//! Tests of pictures and of the window.

mod art;
mod desktop;
mod dragging;
mod editor;
mod pictures;
mod testbed;
mod window;
