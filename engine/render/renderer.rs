//! Drawing one frame: what is uploaded, and the order in which it is painted.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::atlas::Atlas;
use super::balls::Balls;
use super::fill_budget::FillBudget;
use super::heat::HeatTexture;
use super::layers::{Layer, layers};
use super::parts::{Batch, Parts};
use super::piece::Piece;
use super::pipelines::Pipelines;
use super::polygon::Cutter;
use super::shapes::{pen_in_sight, trace};
use super::sight::Sight;
use super::stream::Stream;
use super::text::{Glyph, Run, Text};
use super::{Gpu, Overlay, View, effects, shards};
use crate::frame::{Frame, Part, Pose};

/// Conveyor marks start over after this many seconds, before `f32` time gets coarse.
const CLOCK_PERIOD: f64 = 3600.0;
/// A frame is made at most so many times before it fits the atlas. After that it lacks some images.
const ATTEMPTS: usize = 10;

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
    bleed: f32,
    padding: [f32; 2],
}

/// Some instances of one list.
enum Draw {
    Parts(Batch),
    Glow(Range<u32>),
    Balls(Range<u32>),
    Glyphs(Range<u32>),
    Marks,
}

pub(crate) struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    linear_target: bool,
    heat: HeatTexture,
    atlas: Atlas,
    parts: Parts,
    /// Flashes, trails and bursts.
    glow: Stream<Piece>,
    balls: Balls,
    text: Text,
    marks: Stream<Piece>,
    /// From the bottom up.
    draws: Vec<Draw>,
}

impl Renderer {
    /// A renderer for targets of this format.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let pipelines = Pipelines::new(gpu, format);
        Self {
            gpu: gpu.clone(),
            atlas: Atlas::new(gpu, pipelines.sheets.clone()),
            pipelines,
            linear_target: format.is_srgb(),
            heat: HeatTexture::default(),
            parts: Parts::default(),
            glow: Stream::default(),
            balls: Balls::default(),
            text: Text::default(),
            marks: Stream::default(),
            draws: Vec::new(),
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
        let sight = Sight::new(frame, *view, blend, size);
        self.atlas.begin_frame(view.scale);
        for _ in 0..ATTEMPTS {
            if self.atlas.is_full {
                self.atlas.make_room();
            }
            self.build(frame, overlay, &sight);
            if !self.atlas.is_full {
                break;
            }
        }

        let (gpu, pipelines, globals) =
            (&self.gpu, &self.pipelines, self.globals(frame, view, blend, size));
        gpu.queue.write_buffer(&pipelines.globals, 0, bytemuck::bytes_of(&globals));
        self.heat.prepare(gpu, pipelines, overlay.heat.as_ref());
        let (unit, in_software) = (globals.unit, pipelines.in_software);
        let fill_budget = FillBudget { view: *view, target: size, unit, in_software };
        self.parts.upload(gpu, pipelines, &fill_budget, blend);
        self.balls.upload(gpu, pipelines, frame, &fill_budget);
        for pieces in [&mut self.glow, &mut self.marks] {
            pieces.limit_fill(&fill_budget, |piece| piece.quad(&fill_budget, blend));
            pieces.upload(gpu);
        }
        self.text.glyphs.limit_fill(&fill_budget, Glyph::quad);
        self.text.glyphs.upload(gpu);
    }

    /// Makes all the instances, and the list of draws.
    fn build(&mut self, frame: &Frame, overlay: &Overlay, sight: &Sight) {
        self.draws.clear();
        self.glow.items.clear();
        self.marks.items.clear();
        self.parts.begin(frame);
        self.balls.begin(frame);
        self.text.begin(sight.target);
        for (number, layer) in layers(frame, !self.balls.are_plain) {
            self.add_parts(frame, sight, (&layer, 0), number == 0);
            self.add_balls(frame, sight, &layer, number == 0);
            self.add_labels(sight, (&layer, 0));
            self.add_parts(frame, sight, (&layer, 1), false);
            self.add_labels(sight, (&layer, 1));
        }
        let first = self.text.glyphs.items.len() as u32;
        self.text.renew_allowance();
        for mark in &overlay.marks {
            mark.trace(&mut self.marks.items, (&mut self.text, &mut self.atlas), &sight.view);
        }
        self.draws.extend([Draw::Marks, Draw::Glyphs(first..u32::MAX)]);
    }

    /// Adds a layer's parts and shards: 0 for those on the board, or 1 for those that are fixed to the view.
    fn add_parts(
        &mut self,
        frame: &Frame,
        sight: &Sight,
        (layer, place): (&Layer, usize),
        with_scenery: bool,
    ) {
        let atlas = &mut self.atlas;
        let mut add = |pieces: &mut Vec<Piece>, cutter: &mut Cutter, part: &Part| {
            trace(
                &mut pen_in_sight(pieces, part, (sight, atlas), false),
                &part.shape,
                sight.unit,
                cutter,
            )
        };
        let parts = &layer.parts[place];
        if with_scenery {
            self.draws
                .extend(self.parts.among_scenery(frame, parts, add).into_iter().map(Draw::Parts));
        } else if !parts.is_empty() {
            let batch = self
                .parts
                .batch(|pieces, cutter| parts.iter().for_each(|it| add(pieces, cutter, it)));
            self.draws.push(Draw::Parts(batch));
        }
        for shards in &layer.shards[place] {
            self.draws.push(Draw::Parts(self.parts.batch(|pieces, cutter| {
                let mut pen = pen_in_sight(pieces, &shards.part, (sight, atlas), true);
                let (origin, scale) = sight.frame_at(shards.part.anchor);
                for (shape, pose, faded) in shards::fragments(shards, &frame.board, cutter) {
                    let pose = Pose { position: origin + pose.position * scale, ..pose };
                    (pen.pose, pen.previous, pen.amounts) = (pose, pose, [0.0, faded]);
                    trace(&mut pen, &shape, sight.unit, cutter);
                }
            })));
        }
    }

    /// Adds a layer's balls, with the flashes and trails under them, and any sparks over them.
    fn add_balls(&mut self, frame: &Frame, sight: &Sight, layer: &Layer, is_ground: bool) {
        let (first, glow) = (self.glow.items.len() as u32, &mut self.glow.items);
        layer
            .flashes
            .iter()
            .for_each(|it| effects::flash(glow, it, sight.unit, &mut self.parts.cutter));
        layer.trails.iter().for_each(|it| effects::trail(glow, it, sight.blend));
        let over_balls = glow.len() as u32;
        frame
            .bursts
            .iter()
            .filter(|_| is_ground)
            .for_each(|it| effects::burst(glow, it, sight.unit));
        let balls = if self.balls.are_plain && is_ground {
            0..u32::MAX
        } else {
            self.balls.add(
                layer.balls.iter().copied(),
                frame.board.material,
                sight,
                &mut self.atlas,
            )
        };
        let over = over_balls..glow.len() as u32;
        self.draws.extend([Draw::Glow(first..over_balls), Draw::Balls(balls), Draw::Glow(over)]);
    }

    fn add_labels(&mut self, sight: &Sight, (layer, place): (&Layer, usize)) {
        let first = self.text.glyphs.items.len() as u32;
        for label in &layer.labels[place] {
            self.text.add(&Run::of(label, sight), &mut self.atlas);
        }
        self.draws.push(Draw::Glyphs(first..self.text.glyphs.items.len() as u32));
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
            bleed: frame.board.bleed.into(),
            padding: [0.0; 2],
        }
    }

    fn paint(&self, pass: &mut wgpu::RenderPass) {
        let pipelines = &self.pipelines;
        pass.set_bind_group(0, &pipelines.globals_group, &[]);
        pass.set_bind_group(1, &self.heat.sheet().unwrap_or(&self.atlas.sheet).group, &[]);
        pass.set_pipeline(&pipelines.panel);
        pass.draw(0..4, 0..1);
        if self.heat.sheet().is_some() {
            pass.set_pipeline(&pipelines.heat);
            pass.draw(0..4, 0..1);
        }
        pass.set_bind_group(1, &self.atlas.sheet.group, &[]);
        for draw in &self.draws {
            match draw {
                Draw::Parts(batch) => self.parts.draw(pass, pipelines, batch),
                Draw::Glow(range) => self.glow.draw(pass, &pipelines.glow, range.clone()),
                Draw::Balls(range) => self.balls.draw(pass, pipelines, range),
                Draw::Glyphs(range) => self.text.glyphs.draw(pass, &pipelines.glyph, range.clone()),
                Draw::Marks => self.marks.draw(pass, &pipelines.part, 0..u32::MAX),
            }
        }
    }
}
