//! A frame in, pixels out: one renderer for the window and for files.

mod atlas;
mod effects;
mod fill_budget;
mod gpu;
mod heat;
mod joints;
mod offscreen;
mod overlay;
mod parts;
mod piece;
mod pipelines;
mod polygon;
mod renderer;
mod stderr;
mod stream;
#[cfg(test)]
mod tests;
mod text;
mod variants;
mod view;

pub(crate) use gpu::Gpu;
pub(crate) use heat::HeatMap;
pub(crate) use offscreen::Offscreen;
pub(crate) use overlay::{Mark, Overlay};
pub(crate) use renderer::Renderer;
pub(crate) use view::{View, Viewport};

/// The bold face of labels and captions.
pub(crate) static LABEL_FONT: &[u8] = include_bytes!("font/label.otf");
