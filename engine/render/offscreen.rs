//! Drawing to memory instead of a window.

use std::fmt::Display;

use super::pipelines::texture;
use super::{Gpu, Overlay, Renderer, View, Viewport};
use crate::frame::Frame;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
/// A large picture is read back in bands of about this size.
const BAND_BYTES: u32 = 32 << 20;

pub(crate) struct Offscreen {
    gpu: Gpu,
    renderer: Renderer,
    target: wgpu::TextureView,
    band: wgpu::Buffer,
    /// Bytes from one row of `band` to the next.
    stride: u32,
    pixels: Vec<u8>,
}

impl Offscreen {
    pub fn new(gpu: &Gpu, width: u32, height: u32) -> Result<Self, String> {
        let limit = gpu.max_side();
        if !(1..=limit).contains(&width) || !(1..=limit).contains(&height) {
            return Err(format!(
                "cannot draw {width}x{height} pixels: this graphics adapter allows 1 to {limit} a side"
            ));
        }
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        let target = texture(gpu, [width, height], FORMAT, usage).create_view(&Default::default());
        let stride = (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let band = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("read-back"),
            size: u64::from(stride * height.min(BAND_BYTES / stride)),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let renderer = Renderer::new(gpu, FORMAT);
        gpu.check()?;
        Ok(Self { gpu: gpu.clone(), renderer, target, band, stride, pixels: Vec::new() })
    }

    pub fn viewport(&self) -> Viewport {
        Viewport::whole(self.target.texture().width(), self.target.texture().height())
    }

    /// Draws as [`Renderer::draw`] does, and returns opaque RGBA rows from the top down.
    pub fn draw(
        &mut self,
        frame: &Frame,
        view: &View,
        blend: f32,
        overlay: &Overlay,
    ) -> Result<&[u8], String> {
        self.renderer.draw(frame, view, blend, overlay, &self.target);
        self.pixels.clear();
        let height = self.target.texture().height();
        let rows = self.band.size() as u32 / self.stride;
        for top in (0..height).step_by(rows as usize) {
            self.read_band(top, rows.min(height - top))?;
        }
        Ok(&self.pixels)
    }

    fn read_band(&mut self, top: u32, rows: u32) -> Result<(), String> {
        let texture = self.target.texture();
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x: 0, y: top, z: 0 },
                ..texture.as_image_copy()
            },
            wgpu::TexelCopyBufferInfo {
                buffer: &self.band,
                layout: wgpu::TexelCopyBufferLayout {
                    offset: 0,
                    bytes_per_row: Some(self.stride),
                    rows_per_image: None,
                },
            },
            wgpu::Extent3d { width: texture.width(), height: rows, depth_or_array_layers: 1 },
        );
        self.gpu.queue.submit([encoder.finish()]);
        self.gpu.check()?;

        // A failure to map shows when the range is asked for.
        self.band.map_async(wgpu::MapMode::Read, .., |_| {});
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).map_err(unreadable)?;
        for row in self
            .band
            .get_mapped_range(..)
            .map_err(unreadable)?
            .chunks(self.stride as usize)
            .take(rows as usize)
        {
            self.pixels.extend_from_slice(&row[..texture.width() as usize * 4]);
        }
        self.band.unmap();
        Ok(())
    }
}

fn unreadable(error: impl Display) -> String {
    format!("cannot read the picture from the graphics device: {error}")
}
