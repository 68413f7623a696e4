//! Drawing one frame: what is uploaded, and the order in which it is painted.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::fill_budget::{FillBudget, Quad};
use super::heat::HeatTexture;
use super::parts::Parts;
use super::piece::{Piece, pose_array};
use super::pipelines::Pipelines;
use super::stream::Stream;
use super::text::{Glyph, Run, Text};
use super::{Gpu, Overlay, View, effects};
use crate::frame::{Ball, Color, Frame};

/// Conveyor marks start over after this many seconds, before `f32` time gets coarse.
const CLOCK_PERIOD: f64 = 3600.0;
/// Balls under this radius in pixels cast no shadow. It matches shaders/ball.wgsl.
const SHADOW_RADIUS: f32 = 2.0;

/// See shaders/common.wgsl.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Globals {
    background: [f32; 4],
    target_size: [f32; 2],
    center: [f32; 2],
    focus: [f32; 2],
    board_size: [f32; 2],
    scale: f32,
    unit: f32,
    blend: f32,
    time: f32,
    linear_target: f32,
    padding: [f32; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct BallInstance {
    pose: [f32; 3],
    previous: [f32; 3],
    radius: f32,
    color: Color,
}

impl BallInstance {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 4] =
        wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32, 3 => Unorm8x4];
}

/// How many balls to leave out. Unless some are large, none need be looked at.
fn excess_balls(balls: &[Ball], largest: f32, fill_budget: &FillBudget, blend: f32) -> u32 {
    // A square as large as the ball's and its shadow's together.
    let half = |radius: f32| Vec2::splat(1.8 * radius * fill_budget.view.scale + 1.5);
    if 4.0 * half(largest).element_product() * balls.len() as f32 <= fill_budget.pixels() {
        return 0;
    }
    fill_budget.excess(balls.iter().map(|ball| Quad {
        center: fill_budget.view.to_pixel(ball.previous.position.lerp(ball.pose.position, blend)),
        half: half(ball.radius),
    }))
}

pub(crate) struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    linear_target: bool,
    heat: HeatTexture,
    parts: Parts,
    /// Flashes and trails.
    under_balls: Stream<Piece>,
    balls: Stream<BallInstance>,
    ball_shadows: bool,
    bursts: Stream<Piece>,
    text: Text,
    /// How many glyphs belong to the level's labels. The overlay's follow.
    label_glyphs: u32,
    marks: Stream<Piece>,
}

impl Renderer {
    /// A renderer for targets of this format.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let pipelines = Pipelines::new(gpu, format);
        Self {
            gpu: gpu.clone(),
            text: Text::new(gpu, &pipelines),
            pipelines,
            linear_target: format.is_srgb(),
            heat: HeatTexture::default(),
            parts: Parts::default(),
            under_balls: Stream::default(),
            balls: Stream::default(),
            ball_shadows: false,
            bursts: Stream::default(),
            label_glyphs: 0,
            marks: Stream::default(),
        }
    }

    /// Paints the whole of `target` and submits the work. `blend` runs from 0, a tick ago, to 1, the frame's moment.
    pub fn draw(
        &mut self,
        frame: &Frame,
        view: &View,
        blend: f32,
        overlay: &Overlay,
        target: &wgpu::TextureView,
    ) {
        let size = Vec2::new(target.texture().width() as f32, target.texture().height() as f32);
        self.prepare(frame, view, blend.clamp(0.0, 1.0), overlay, size);
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.paint(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("board"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        }));
        self.gpu.queue.submit([encoder.finish()]);
    }

    pub fn prepare(
        &mut self,
        frame: &Frame,
        view: &View,
        blend: f32,
        overlay: &Overlay,
        size: Vec2,
    ) {
        let gpu = &self.gpu;
        gpu.queue.write_buffer(
            &self.pipelines.globals,
            0,
            bytemuck::bytes_of(&self.globals(frame, view, blend, size)),
        );
        self.heat.prepare(gpu, &self.pipelines, overlay.heat.as_ref());
        self.parts.prepare(gpu, &self.pipelines, frame);
        let (unit, in_software) =
            (frame.board.ball_radius * view.scale, self.pipelines.in_software);
        let fill_budget = FillBudget { view: *view, target: size, unit, in_software };
        self.parts.limit_fill(&fill_budget, blend);

        for flash in &frame.flashes {
            effects::flash(
                &mut self.under_balls.items,
                flash,
                frame.board.ball_radius,
                &mut self.parts.cutter,
            );
        }
        frame
            .trails
            .iter()
            .for_each(|trail| effects::trail(&mut self.under_balls.items, trail, blend));
        frame.bursts.iter().for_each(|burst| effects::burst(&mut self.bursts.items, burst));

        let mut largest = 0.0_f32;
        self.balls.upload_all(
            gpu,
            frame.balls.iter().map(|ball| {
                largest = if ball.radius > largest { ball.radius } else { largest };
                let (pose, previous) = (pose_array(ball.pose), pose_array(ball.previous));
                BallInstance { pose, previous, radius: ball.radius, color: ball.color }
            }),
        );
        self.ball_shadows = largest * view.scale > SHADOW_RADIUS;
        self.balls.left_out = excess_balls(&frame.balls, largest, &fill_budget, blend);

        for screen in [false, true] {
            self.text.begin(size);
            for label in frame.labels.iter().filter(|label| label.screen == screen) {
                self.text.add(&Run::of(label, view, blend));
            }
        }
        self.label_glyphs = self.text.glyphs.items.len() as u32;
        self.text.begin(size);
        overlay
            .marks
            .iter()
            .for_each(|mark| mark.trace(&mut self.marks.items, &mut self.text, view));

        for pieces in [&mut self.under_balls, &mut self.bursts, &mut self.marks] {
            pieces.limit_fill(&fill_budget, |piece| piece.quad(&fill_budget, blend));
            pieces.upload(gpu);
            pieces.items.clear();
        }
        self.text.glyphs.limit_fill(&fill_budget, Glyph::quad);
        self.text.upload(gpu);
    }

    fn globals(&self, frame: &Frame, view: &View, blend: f32, size: Vec2) -> Globals {
        let focus = view.to_pixel(view.center);
        let tick = frame.time / frame.tick.max(1) as f64;
        Globals {
            background: frame.board.background.map(|level| f32::from(level) / 255.0),
            target_size: size.into(),
            center: view.center.into(),
            focus: [focus.x, size.y - focus.y],
            board_size: frame.board.size.max(Vec2::splat(0.01 / view.scale)).into(),
            scale: view.scale,
            unit: frame.board.ball_radius * view.scale,
            blend,
            time: ((frame.time - tick * f64::from(1.0 - blend)) % CLOCK_PERIOD) as f32,
            linear_target: self.linear_target.into(),
            padding: [0.0; 3],
        }
    }

    fn paint(&self, pass: &mut wgpu::RenderPass) {
        let pipelines = &self.pipelines;
        pass.set_bind_group(0, &pipelines.globals_group, &[]);
        pass.set_bind_group(1, &self.heat.sheet().unwrap_or(&self.text.sheet).group, &[]);
        pass.set_pipeline(&pipelines.panel);
        pass.draw(0..4, 0..1);
        if self.heat.sheet().is_some() {
            pass.set_pipeline(&pipelines.heat);
            pass.draw(0..4, 0..1);
        }
        self.parts.draw(pass, pipelines);
        self.under_balls.draw_all(pass, &pipelines.glow);
        if self.ball_shadows {
            self.balls.draw_all(pass, &pipelines.ball_shadow);
        }
        self.balls.draw_all(pass, &pipelines.ball);
        self.bursts.draw_all(pass, &pipelines.glow);

        pass.set_bind_group(1, &self.text.sheet.group, &[]);
        self.text.glyphs.draw(pass, &pipelines.glyph, 0..self.label_glyphs);
        self.marks.draw_all(pass, &pipelines.part);
        self.text.glyphs.draw(pass, &pipelines.glyph, self.label_glyphs..u32::MAX);
    }
}
