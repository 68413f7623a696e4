//! The window's surface, and the two painters that share it: the board's and the panels'.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec2;
use wgpu::CurrentSurfaceTexture;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Theme, Window};

use super::panels;
use crate::frame::Frame;
use crate::render::{Gpu, Overlay, Renderer, View, Viewport};

/// In points: room for a tall board with the inspector beside it.
const USUAL_SIZE: [f64; 2] = [1180.0, 920.0];

pub(super) struct Screen {
    pub gpu: Gpu,
    surface: wgpu::Surface<'static>,
    /// `None` when the surface must be set up afresh.
    size: Option<[u32; 2]>,
    format: wgpu::TextureFormat,
    board: Renderer,
    panels: egui_wgpu::Renderer,
    input: egui_winit::State,
    title: String,
    is_fullscreen: bool,
    refresh: Duration,
    window: Arc<Window>,
}

/// The panels of one picture, ready to paint.
pub(super) struct Panels {
    /// How long they stay as they are, if nothing happens.
    pub rest: Duration,
    meshes: Vec<egui::ClippedPrimitive>,
    textures: egui::TexturesDelta,
    density: f32,
}

impl Drop for Panels {
    /// egui insists on this for changes that were never painted.
    fn drop(&mut self) {
        self.textures.clear();
    }
}

pub(super) fn open_window(
    event_loop: &ActiveEventLoop,
    title: &str,
) -> Result<Arc<Window>, String> {
    let [mut width, mut height] = USUAL_SIZE;
    let monitor = event_loop.primary_monitor().or(event_loop.available_monitors().next());
    if let Some(monitor) = monitor.filter(|monitor| monitor.size().height > 1) {
        let room: LogicalSize<f64> = monitor.size().to_logical(monitor.scale_factor());
        (width, height) = (width.min(0.9 * room.width), height.min(0.88 * room.height));
    }
    let attributes = Window::default_attributes()
        .with_title(title)
        .with_theme(Some(Theme::Dark))
        .with_inner_size(LogicalSize::new(width, height));
    let window = event_loop.create_window(attributes);
    window.map(Arc::new).map_err(|why| format!("cannot open a window: {why}"))
}

impl Screen {
    /// A window can have one at a time. After a failure, a new one starts from the adapter up.
    pub fn open(window: Arc<Window>) -> Result<Self, String> {
        // A 144 Hz monitor may stand beside a 60 Hz one, and the window can move between them.
        let rates = window.available_monitors().filter_map(|m| m.refresh_rate_millihertz());
        let refresh = Duration::from_secs(1000) / rates.fold(60_000, u32::max);
        let (gpu, surface) = Gpu::for_window(Arc::clone(&window))?;
        let format = gpu.surface_config(&surface, 1, 1)?.format;
        let input = egui_winit::State::new(
            panels::context(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(gpu.max_side() as usize),
        );
        Ok(Self {
            board: Renderer::new(&gpu, format),
            panels: egui_wgpu::Renderer::new(&gpu.device, format, Default::default()),
            title: String::new(),
            is_fullscreen: window.fullscreen().is_some(),
            size: None,
            gpu,
            surface,
            format,
            input,
            refresh,
            window,
        })
    }

    /// Minimised, or with no width or height.
    pub fn is_hidden(&self) -> bool {
        let size = self.window.inner_size();
        size.width == 0 || size.height == 0 || self.window.is_minimized() == Some(true)
    }

    /// A little under the display's own interval, so that no vsync is missed.
    pub fn least_interval(&self) -> Duration {
        self.refresh.mul_f32(0.8)
    }

    pub fn request_redraw(&self) {
        self.window.request_redraw();
    }

    pub fn set_title(&mut self, title: &str) {
        if self.title != title {
            self.window.set_title(title);
            title.clone_into(&mut self.title);
        }
    }

    pub fn set_fullscreen(&mut self, is_fullscreen: bool) {
        if std::mem::replace(&mut self.is_fullscreen, is_fullscreen) != is_fullscreen {
            self.window.set_fullscreen(is_fullscreen.then_some(Fullscreen::Borderless(None)));
        }
    }

    pub fn tell_panels(&mut self, event: &WindowEvent) {
        let _ = self.input.on_window_event(&self.window, event);
    }

    /// Ends the typing in a field as Enter does, once the panels are next laid out.
    pub fn confirm_field(&mut self) {
        let (key, modifiers) = (egui::Key::Enter, egui::Modifiers::NONE);
        let stroke = |pressed| egui::Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        };
        self.input.egui_input_mut().events.extend([true, false].map(stroke));
    }

    /// Only while a number is being typed, or a menu is open.
    pub fn panels_take_keys(&self) -> bool {
        let context = self.input.egui_ctx();
        context.text_edit_focused() || egui::Popup::is_any_open(context)
    }

    /// Whether a floating panel lies over a pixel.
    pub fn is_covered(&self, pixel: Vec2) -> bool {
        let context = self.input.egui_ctx();
        let layer = context.layer_id_at(egui::pos2(pixel.x, pixel.y) / context.pixels_per_point());
        layer.is_some_and(|layer| layer.order != egui::Order::Background)
    }

    /// The texture to draw next, or `None` if there is none just now.
    pub fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>, String> {
        let [width, height] = self.window.inner_size().into();
        if self.size != Some([width, height]) {
            let config = self.gpu.surface_config(&self.surface, width, height)?;
            self.surface.configure(&self.gpu.device, &config);
            self.size = Some([width, height]);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(target) => Ok(Some(target)),
            CurrentSurfaceTexture::Suboptimal(target) => {
                self.size = None;
                Ok(Some(target))
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => Ok(None),
            CurrentSurfaceTexture::Lost => {
                self.gpu.check().and(Err("the window's surface was lost".into()))
            }
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => {
                self.size = None;
                self.gpu.check().map(|()| None)
            }
        }
    }

    /// Runs the panels. `show` returns the room that they leave for the board.
    pub fn lay_out(
        &mut self,
        mut show: impl FnMut(&mut egui::Ui) -> egui::Rect,
    ) -> (Panels, Viewport) {
        let input = self.input.take_egui_input(&self.window);
        let context = self.input.egui_ctx().clone();
        let mut room = egui::Rect::ZERO;
        let output = context.run_ui(input, |ui| room = show(ui));
        self.input.handle_platform_output(&self.window, output.platform_output);
        let density = output.pixels_per_point;
        let rests = output.viewport_output.values().map(|viewport| viewport.repaint_delay);
        let panels = Panels {
            rest: rests.min().unwrap_or(Duration::MAX),
            meshes: context.tessellate(output.shapes, density),
            textures: output.textures_delta,
            density,
        };
        let origin = (Vec2::new(room.left(), room.top()) * density).round();
        let size = (Vec2::new(room.width(), room.height()) * density).round().max(Vec2::ONE);
        (panels, Viewport { origin, size, density })
    }

    pub fn draw_board(
        &mut self,
        frame: &Frame,
        view: &View,
        blend: f32,
        overlay: &Overlay,
        target: &wgpu::Texture,
    ) {
        self.board.draw(frame, view, blend, overlay, &target.create_view(&Default::default()));
    }

    /// If the device has failed, this unwinds, with no message. egui-wgpu would panic, and only while unwinding does
    /// wgpu let go of a lost device's target. A surface that still held one would panic when dropped.
    pub fn draw_panels(&mut self, mut panels: Panels, target: &wgpu::Texture) {
        if let Err(why) = self.gpu.check() {
            std::panic::resume_unwind(Box::new(why));
        }
        let Gpu { device, queue, .. } = &self.gpu;
        for (id, changes) in panels.textures.set.drain() {
            changes.iter().for_each(|change| self.panels.update_texture(device, queue, id, change));
        }
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [target.width(), target.height()],
            pixels_per_point: panels.density,
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads =
            self.panels.update_buffers(device, queue, &mut encoder, &panels.meshes, &screen);
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("panels"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        self.panels.render(&mut pass.forget_lifetime(), &panels.meshes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        panels.textures.free.drain().for_each(|id| self.panels.free_texture(&id));
    }

    pub fn present(&self, target: wgpu::SurfaceTexture) -> Result<(), String> {
        self.window.pre_present_notify();
        self.gpu.queue.present(target);
        self.gpu.check()
    }

    /// Draws a frame into a picture for the panels, of this size in points.
    pub fn picture_of(&mut self, frame: &Frame, size: egui::Vec2) -> egui::TextureId {
        let pixels = size * self.window.scale_factor() as f32;
        let [width, height] = [pixels.x, pixels.y].map(|side| side.round().max(1.0) as u32);
        let texture = self.gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("preview"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: self.format,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        });
        let view = View::of(frame, Viewport::whole(width, height), 1.0);
        self.draw_board(frame, &view, 1.0, &Overlay::default(), &texture);
        let picture = texture.create_view(&Default::default());
        self.panels.register_native_texture(&self.gpu.device, &picture, wgpu::FilterMode::Linear)
    }
}
