//! A canvas to draw on. It is apart from the game, which outlives a lost device.

use glam::Vec2;
use wasm_bindgen::prelude::wasm_bindgen;
use wgpu::CurrentSurfaceTexture::{Lost, Suboptimal, Success};

use super::game::Game;
use crate::render::{Gpu, Overlay, Renderer, View, Viewport};

#[wasm_bindgen]
pub struct Screen {
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    renderer: Renderer,
    /// What the surface is set up for.
    size: Option<[u32; 2]>,
}

#[wasm_bindgen]
impl Screen {
    /// Opens a canvas with WebGPU, or else with WebGL2. A canvas that has been tried can take no other.
    pub async fn open(
        canvas: web_sys::OffscreenCanvas,
        with_webgpu: bool,
    ) -> Result<Screen, String> {
        let backends =
            if with_webgpu { wgpu::Backends::BROWSER_WEBGPU } else { wgpu::Backends::GL };
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let surface = instance.create_surface(wgpu::SurfaceTarget::OffscreenCanvas(canvas));
        let surface = surface.map_err(|why| why.to_string())?;
        let gpu = Gpu::open(&instance, Some(&surface)).await?.ok_or("there is no adapter")?;
        let renderer = Renderer::new(&gpu, gpu.surface_config(&surface, 1, 1)?.format);
        Ok(Self { gpu, surface, renderer, size: None })
    }

    /// The size is in physical pixels, of which there are `density` to a CSS pixel.
    pub fn draw(
        &mut self,
        game: &mut Game,
        width: u32,
        height: u32,
        density: f32,
    ) -> Result<(), String> {
        // A canvas that is too large for the device is drawn smaller, and the page stretches it.
        let share = (self.gpu.max_side() as f32 / width.max(height) as f32).min(1.0);
        let size = (Vec2::new(width as f32, height as f32) * share).round().max(Vec2::ONE);
        let [width, height] = size.as_uvec2().into();
        if self.size.replace([width, height]) != Some([width, height]) {
            self.surface.configure(
                &self.gpu.device,
                &self.gpu.surface_config(&self.surface, width, height)?,
            );
        }
        let target = match self.surface.get_current_texture() {
            Success(target) | Suboptimal(target) => target,
            Lost => return Err("the canvas was lost".into()),
            _ => return self.gpu.check(),
        };
        let viewport = Viewport { origin: Vec2::ZERO, size, density: density * share };
        game.show(|frame, blend| {
            let (view, target) =
                (View::of(frame, viewport, blend), target.texture.create_view(&Default::default()));
            self.renderer.draw(frame, &view, blend, &Overlay::default(), &target);
            view
        });
        self.gpu.queue.present(target);
        self.gpu.check()
    }
}
