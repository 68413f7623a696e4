//! A frame in, pixels out: one renderer for the window and for files.

#[cfg(feature = "gui")]
mod adapter;
mod atlas;
mod balls;
mod effects;
mod fill_budget;
mod gpu;
mod heat;
mod joints;
mod layers;
mod offscreen;
mod overlay;
mod parts;
mod piece;
mod pipelines;
mod polygon;
mod renderer;
mod shapes;
mod shards;
mod sight;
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
pub(crate) use view::{REACH, View, Viewport};
