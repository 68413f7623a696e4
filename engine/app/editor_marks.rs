//! What the editor draws over the board: its grid, guides, handles and the shape that is being drawn.

use glam::Vec2;

use super::marks::{Canvas, handle};
use crate::frame::Color;
use crate::live::{EditorView, Handle};
use crate::render::Mark;

const GUIDE: Color = [255, 110, 190, 220];
const MIDDLE: Color = [236, 183, 82, 150];
const TURN: Color = [122, 178, 240, 255];
const LIT: Color = [236, 183, 82, 255];
const WHITE: Color = [255, 255, 255, 255];
/// Lines of the grid are at least so many points apart.
const LEAST_GAP: f32 = 14.0;
const MOST_LINES: f32 = 400.0;

impl Canvas<'_> {
    /// `scale` is in points a unit.
    pub(super) fn editor(&mut self, editor: &EditorView, scale: f32) {
        let size = self.frame.board.size;
        if editor.aids.snap {
            let steps =
                std::iter::successors(Some(editor.sheet.grid as f32), |step| Some(2.0 * step));
            let is_open =
                |step: &f32| step * scale >= LEAST_GAP && size.max_element() / step <= MOST_LINES;
            self.grid(steps.take(64).find(is_open).unwrap_or(f32::MAX));
        }
        if editor.aids.symmetry {
            self.line(
                vec![Vec2::new(size.x / 2.0, 0.0), size.with_x(size.x / 2.0)],
                false,
                1.2,
                MIDDLE,
            );
        }
        editor.guides.iter().for_each(|ends| self.line(ends.into(), false, 1.0, GUIDE));
        if let Some(id) = editor.hover {
            self.outline(id, self.ink(130));
        }
        for &(id, center) in &editor.selected {
            if !self.outline(id, self.ink(240)) {
                self.marks.extend(handle(center, 7.0, TURN));
            }
        }
        if let Some([a, b]) = editor.bounds {
            self.line(vec![a, a.with_x(b.x), b, a.with_y(b.y)], true, 1.0, TURN);
        }
        self.sketch(&editor.sketch, self.ink(240));
        if editor.aids.symmetry {
            let image: Vec<_> = editor.sketch.iter().map(|it| it.with_x(size.x - it.x)).collect();
            self.sketch(&image, self.ink(110));
        }
        for &(kind, at, is_lit) in &editor.handles {
            let color = if is_lit {
                LIT
            } else if matches!(kind, Handle::Turn | Handle::Scale) {
                TURN
            } else {
                WHITE
            };
            let reach = 6.0 / scale;
            match kind {
                Handle::Turn => {
                    let arc = |step| at + reach * Vec2::from_angle(step as f32 * 0.4);
                    self.line((0..12).map(arc).collect(), false, 2.0, color);
                    self.marks.push(Mark::Arrow { from: arc(10), to: arc(13), width: 1.6, color });
                }
                Handle::Scale => {
                    let arrow = |way: f32| Mark::Arrow {
                        from: at,
                        to: at + way * reach * Vec2::new(1.0, -1.0),
                        width: 1.6,
                        color,
                    };
                    self.marks.extend([1.0, -1.0].map(arrow));
                }
                _ => self.marks.extend(handle(at, if is_lit { 10.0 } else { 8.0 }, color)),
            }
        }
    }

    fn grid(&mut self, step: f32) {
        let size = self.frame.board.size;
        for (across, along) in [(Vec2::X, Vec2::Y), (Vec2::Y, Vec2::X)] {
            for count in 1..(size.dot(across) / step).ceil() as u32 {
                let start = across * step * count as f32;
                self.line(
                    vec![start, start + along * size],
                    false,
                    1.0,
                    self.ink(if count % 4 == 0 { 22 } else { 9 }),
                );
            }
        }
    }

    fn sketch(&mut self, points: &[Vec2], color: Color) {
        if points.len() > 1 {
            self.line(points.to_vec(), false, 2.0, color);
        }
        self.marks.extend(points.iter().map(|&center| Mark::Dot { center, size: 7.0, color }));
    }
}
