//! What the window draws over the board: ghosts, arrows, unsaved moves, and what is selected.

use std::f32::consts::TAU;

use glam::Vec2;

use super::mouse::Mouse;
use super::panels::figure;
use super::state::UiState;
use crate::frame::{Align, Color, Frame, Part, Pose, Shape};
use crate::live::Snapshot;
use crate::live::snapshot::Arrow;
use crate::render::{Mark, Overlay, View};

/// On a dark board, and on a light one.
const GHOST_PATH: [Color; 2] = [[150, 190, 255, 70], [20, 70, 200, 120]];
const GHOST: [Color; 2] = [[170, 205, 255, 170], [15, 50, 170, 230]];
const VELOCITY: Color = [110, 215, 255, 220];
const NORMAL: Color = [255, 120, 200, 230];
const UNSAVED: Color = [255, 170, 60, 230];
const UNSAVED_TRACK: Color = [255, 170, 60, 110];
const SELECTED: Color = [255, 255, 255, 240];
pub(super) const BACKING: Color = [10, 12, 18, 225];
/// A velocity's arrow reaches to where the ball would be after this many seconds.
const ARROW_SECONDS: f32 = 0.12;

pub(super) fn overlay(
    state: &UiState,
    mouse: &Mouse,
    frame: &Frame,
    view: &View,
    blend: f32,
) -> Overlay {
    if state.is_playing() {
        return Overlay::default();
    }
    let snapshot = state.snapshot();
    let mut canvas = Canvas { marks: Vec::new(), frame, blend };
    let captions = state.shares.iter().flat_map(|shares| shares.captions(frame, view));
    if let Some(editor) = &snapshot.editor {
        canvas.editor(editor, view.scale / view.viewport.density);
        canvas.marks.extend(captions);
        return Overlay { marks: canvas.marks, heat: None };
    }
    if state.shows_ghosts {
        canvas.ghosts(&snapshot);
    }
    canvas.arrows(&snapshot.velocities, ARROW_SECONDS, VELOCITY);
    canvas.arrows(&snapshot.normals, 4.0 * frame.board.ball_radius, NORMAL);
    canvas.unsaved(&snapshot);
    if let Some(hover) = snapshot.hover.filter(|_| mouse.is_hovering(state)) {
        canvas.outline(hover.id, canvas.ink(150));
        canvas.marks.extend(hover.point.into_iter().flat_map(|at| handle(at, 11.0, SELECTED)));
    }
    if let Some(selection) = snapshot.selection.as_ref().filter(|it| it.held || state.inspecting) {
        if !canvas.outline(selection.id, canvas.ink(240)) {
            canvas.marks.extend(handle(selection.position, 7.0, SELECTED));
        }
        if selection.held && selection.points.is_empty() {
            canvas.coordinates(selection.position);
        }
    }
    canvas.marks.extend(captions);
    Overlay { marks: canvas.marks, heat: None }
}

pub(super) struct Canvas<'a> {
    pub marks: Vec<Mark>,
    pub frame: &'a Frame,
    blend: f32,
}

impl Canvas<'_> {
    fn is_light(&self) -> bool {
        let [red, green, blue, _] = self.frame.board.background.map(f32::from);
        0.2126 * red + 0.7152 * green + 0.0722 * blue > 140.0
    }

    /// White or black, whichever shows on the board.
    pub fn ink(&self, alpha: u8) -> Color {
        if self.is_light() { [10, 12, 18, alpha] } else { [255, 255, 255, alpha] }
    }

    fn ghosts(&mut self, snapshot: &Snapshot) {
        for ghost in &snapshot.ghosts {
            self.line(ghost.path.to_vec(), false, 1.2, GHOST_PATH[usize::from(self.is_light())]);
            if let Some(center) = ghost.position {
                self.ring(center, ghost.radius, GHOST[usize::from(self.is_light())]);
            }
        }
    }

    fn arrows(&mut self, arrows: &[Arrow], length: f32, color: Color) {
        self.marks.extend(arrows.iter().map(|&Arrow { from, vector }| Mark::Arrow {
            from,
            to: from + vector * length,
            width: 1.5,
            color,
        }));
    }

    fn unsaved(&mut self, snapshot: &Snapshot) {
        for moved in &snapshot.moves {
            self.line(vec![moved.saved, moved.now], false, 1.2, UNSAVED_TRACK);
            self.marks.push(Mark::Dot { center: moved.saved, size: 5.0, color: UNSAVED });
            self.outline(moved.id, UNSAVED);
        }
    }

    fn coordinates(&mut self, at: Vec2) {
        let position = at + Vec2::Y * self.frame.board.ball_radius * 4.0;
        let text = format!("{}, {}", figure(at.x.into()), figure(at.y.into()));
        let (align, color, backing) = (Align::Center, SELECTED, Some(BACKING));
        self.marks.push(Mark::Caption { position, text, size: 11.0, align, color, backing });
    }

    /// Draws round a ball or part. Returns whether the frame shows it.
    pub fn outline(&mut self, id: u64, color: Color) -> bool {
        let frame = self.frame;
        let gap = 0.5 * frame.board.ball_radius;
        let find = |parts: &'_ [Part]| parts.binary_search_by_key(&id, |part| part.id).ok();
        if let Some(index) = find(&frame.scenery) {
            self.outline_part(&frame.scenery[index], gap, color);
        } else if let Some(index) = find(&frame.lively) {
            self.outline_part(&frame.lively[index], gap, color);
        } else if let Some(ball) = frame.balls.iter().find(|ball| ball.id == id) {
            let center = self.between(ball.previous, ball.pose).position;
            self.ring(center, ball.radius + gap, color);
        } else if let Some(label) = frame.labels.iter().find(|label| label.id == id) {
            self.marks.extend(handle(label.pose.position, 6.0, color));
        } else {
            return false;
        }
        true
    }

    fn outline_part(&mut self, part: &Part, gap: f32, color: Color) {
        let pose = self.between(part.previous, part.pose);
        let place = |point: Vec2| pose.position + Vec2::from_angle(pose.angle).rotate(point);
        let corners = |size: Vec2| {
            let signs = [Vec2::ONE, Vec2::new(-1.0, 1.0), Vec2::NEG_ONE, Vec2::new(1.0, -1.0)];
            signs.map(|sign| place(sign * (size / 2.0 + gap))).to_vec()
        };
        match part.shape {
            Shape::Disc { radius } | Shape::Pin { radius, .. } => {
                self.ring(pose.position, radius + gap, color)
            }
            Shape::Rail { from, to, .. } => {
                self.line([from, to].map(|x| place(Vec2::X * x)).into(), false, 2.5, color)
            }
            Shape::Link { length, .. } => {
                self.line(vec![pose.position, place(Vec2::X * length)], false, 2.5, color)
            }
            Shape::Spinner { length, thickness, .. } => {
                self.ring(pose.position, length + thickness / 2.0 + gap, color);
            }
            Shape::Rect { size } | Shape::Picture { size } => {
                self.line(corners(size), true, 1.5, color)
            }
            Shape::Car { length, width } => {
                self.line(corners(Vec2::new(length, width)), true, 1.5, color);
            }
            Shape::Emitter { width } => {
                self.line(corners(Vec2::new(6.0 * gap, width + 2.0 * gap)), true, 1.5, color);
            }
            Shape::Arc { radius, from, sweep, .. } => {
                let steps = (96.0 * sweep / TAU).ceil().max(1.0);
                let along = |step| Vec2::from_angle(from + sweep * step as f32 / steps) * radius;
                self.line((0..=steps as u32).map(along).map(place).collect(), false, 2.5, color);
            }
            Shape::Line { ref points, closed, .. } => {
                self.chain(points.iter().copied().map(place).collect(), closed, color);
            }
            Shape::Polygon { ref points } => {
                self.chain(points.iter().copied().map(place).collect(), true, color);
            }
        }
    }

    /// A line with a handle on each point, unless it is a curve of too many to take hold of.
    fn chain(&mut self, points: Vec<Vec2>, closed: bool, color: Color) {
        const MOST_HANDLES: usize = 64;
        self.line(points.clone(), closed, 1.5, color);
        if points.len() <= MOST_HANDLES {
            self.marks.extend(points.into_iter().flat_map(|point| handle(point, 6.0, color)));
        }
    }

    pub fn line(&mut self, points: Vec<Vec2>, closed: bool, width: f32, color: Color) {
        self.marks.push(Mark::Line { points, closed, width, color });
    }

    fn ring(&mut self, center: Vec2, radius: f32, color: Color) {
        self.marks.push(Mark::Ring { center, radius, width: 1.5, color });
    }

    fn between(&self, previous: Pose, pose: Pose) -> Pose {
        Pose {
            position: previous.position.lerp(pose.position, self.blend),
            angle: previous.angle + (pose.angle - previous.angle) * self.blend,
        }
    }
}

/// A dot with a dark rim, which shows on any colour.
pub(super) fn handle(center: Vec2, size: f32, [red, green, blue, _]: Color) -> [Mark; 2] {
    [
        Mark::Dot { center, size: size + 3.0, color: BACKING },
        Mark::Dot { center, size, color: [red, green, blue, 255] },
    ]
}
