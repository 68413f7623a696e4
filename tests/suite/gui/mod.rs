//! Tests of pictures and of the window.

mod art;
mod desktop;
mod dragging;
mod editor;
mod film;
mod pictures;
mod play;
mod recovery;
mod testbed;
mod window;
