//! The font, and an atlas of its glyphs as signed distances, filled on demand.

use ab_glyph::{Font, FontRef, GlyphId, OutlineCurve};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

/// Texels along each side of the atlas, which holds every glyph of the font.
pub(super) const SIDE: u32 = 2048;
pub(super) const TEXELS_PER_EM: f32 = 64.0;
/// The distance, in texels, at which the stored value reaches 0 outside and 1 inside.
pub(super) const SPREAD: f32 = 7.0;
/// The height of a capital, in ems.
pub(super) const CAP_HEIGHT: f32 = 0.727;
const MISSING: GlyphId = GlyphId(0);

/// A glyph's place in the atlas.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub corner: UVec2,
    pub size: UVec2,
    /// From the pen on the baseline to the cell's bottom left, in texels.
    pub offset: Vec2,
}

pub(super) struct Atlas {
    font: FontRef<'static>,
    ems_per_unit: f32,
    cells: FxHashMap<GlyphId, Option<Cell>>,
    /// The next free corner and the height of each row of cells.
    shelves: Vec<(UVec2, u32)>,
    /// Cells that have yet to reach the texture.
    pub fresh: Vec<(Cell, Vec<u8>)>,
}

impl Atlas {
    pub fn new() -> Self {
        let font = FontRef::try_from_slice(super::LABEL_FONT).expect("the embedded font is valid");
        let ems_per_unit = font.units_per_em().map_or(1.0, f32::recip);
        Self {
            font,
            ems_per_unit,
            cells: FxHashMap::default(),
            shelves: Vec::new(),
            fresh: Vec::new(),
        }
    }

    /// Each glyph of a line, with where it starts and ends in ems.
    pub fn layout(&self, line: &str) -> impl Iterator<Item = (GlyphId, f32, f32)> {
        let unseen = |c: char| {
            c.is_control()
                || matches!(c, '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
        };
        let characters = line.chars().map(|c| if c.is_whitespace() && c != '\r' { ' ' } else { c });
        characters.filter(move |&c| !unseen(c)).scan((MISSING, 0.0), |(last, pen), c| {
            let glyph = self.font.glyph_id(c);
            let start = *pen + self.font.kern_unscaled(*last, glyph) * self.ems_per_unit;
            (*last, *pen) =
                (glyph, start + self.font.h_advance_unscaled(glyph) * self.ems_per_unit);
            Some((glyph, start, *pen))
        })
    }

    /// `None` for a glyph with no ink.
    pub fn cell(&mut self, glyph: GlyphId) -> Option<Cell> {
        if let Some(&known) = self.cells.get(&glyph) {
            return known;
        }
        let cell = self.add(&self.outline(glyph));
        self.cells.insert(glyph, cell);
        cell
    }

    fn add(&mut self, sides: &[[Vec2; 2]]) -> Option<Cell> {
        let corners = || sides.iter().map(|side| side[0]);
        let offset = (corners().reduce(Vec2::min)? - SPREAD).floor();
        let size = (corners().reduce(Vec2::max)? + SPREAD - offset).ceil().as_uvec2();
        let cell = Cell { corner: self.reserve(size)?, size, offset };
        let texels = (0..size.y)
            .flat_map(|y| (0..size.x).map(move |x| offset + UVec2::new(x, y).as_vec2() + 0.5));
        let values = texels
            .map(|texel| ((0.5 + depth(texel, sides) / (2.0 * SPREAD)) * 255.0).round() as u8);
        self.fresh.push((cell, values.collect()));
        Some(cell)
    }

    fn reserve(&mut self, size: UVec2) -> Option<UVec2> {
        let height = size.y.next_multiple_of(8);
        let fits = |&(next, shelf): &(UVec2, u32)| shelf == height && next.x + size.x <= SIDE;
        if !self.shelves.iter().any(fits) {
            let top = self.shelves.last().map_or(0, |(next, shelf)| next.y + shelf);
            self.shelves.extend((top + height <= SIDE).then_some((UVec2::new(0, top), height)));
        }
        let (next, _) = self.shelves.iter_mut().find(|shelf| fits(shelf))?;
        Some(std::mem::replace(next, *next + UVec2::X * size.x))
    }

    /// A glyph's outline as short straight sides, in texels.
    fn outline(&self, glyph: GlyphId) -> Vec<[Vec2; 2]> {
        if glyph == MISSING {
            let frame = |inset: f32| {
                let (low, high) =
                    (Vec2::new(0.05, 0.0) + inset, Vec2::new(0.45, CAP_HEIGHT) - inset);
                let corners = [low, low.with_x(high.x), high, low.with_y(high.y)]
                    .map(|corner| corner * TEXELS_PER_EM);
                [0, 1, 2, 3].map(|i| [corners[i], corners[(i + 1) % 4]])
            };
            return [frame(0.0), frame(0.07)].concat();
        }
        let texel = |p: ab_glyph::Point| Vec2::new(p.x, p.y) * self.ems_per_unit * TEXELS_PER_EM;
        let mut sides = Vec::new();
        for curve in self.font.outline(glyph).map_or(Vec::new(), |outline| outline.curves) {
            let controls = match curve {
                OutlineCurve::Line(a, b) => vec![texel(a), texel(b)],
                OutlineCurve::Quad(a, b, c) => [a, b, c].map(texel).to_vec(),
                OutlineCurve::Cubic(a, b, c, d) => [a, b, c, d].map(texel).to_vec(),
            };
            let steps = if controls.len() == 2 { 1 } else { 10 };
            let at = |step: u32| bezier(&controls, step as f32 / steps as f32);
            sides.extend((0..steps).map(|step| [at(step), at(step + 1)]));
        }
        sides
    }
}

fn bezier(controls: &[Vec2], t: f32) -> Vec2 {
    match controls.len() {
        1 => controls[0],
        count => bezier(&controls[..count - 1], t) * (1.0 - t) + bezier(&controls[1..], t) * t,
    }
}

/// The distance to the nearest side: positive inside the outline, by the even-odd rule.
fn depth(point: Vec2, sides: &[[Vec2; 2]]) -> f32 {
    let (mut nearest, mut inside) = (f32::MAX, false);
    for &[a, b] in sides {
        let (side, offset) = (b - a, point - a);
        let along = (offset.dot(side) / side.length_squared().max(1e-12)).clamp(0.0, 1.0);
        nearest = nearest.min(offset.distance_squared(side * along));
        inside ^=
            (a.y > point.y) != (b.y > point.y) && (side.perp_dot(offset) > 0.0) == (side.y > 0.0);
    }
    if inside { nearest.sqrt() } else { -nearest.sqrt() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn width(atlas: &Atlas, line: &str) -> f32 {
        atlas.layout(line).last().unwrap().2
    }

    #[test]
    fn the_whole_font_fits() {
        let mut atlas = Atlas::new();
        for glyph in (0..atlas.font.glyph_count() as u16).map(GlyphId) {
            assert_eq!(atlas.cell(glyph).is_some(), !atlas.outline(glyph).is_empty(), "{glyph:?}");
        }
    }

    #[test]
    fn digits_are_equally_wide_and_letters_are_kerned() {
        let atlas = Atlas::new();
        assert_eq!(width(&atlas, "1117"), width(&atlas, "8040"));
        assert!(width(&atlas, "AV") < width(&atlas, "A") + width(&atlas, "V"));
    }

    #[test]
    fn only_unknown_characters_get_the_box() {
        let atlas = Atlas::new();
        assert!(atlas.layout("éŁΩЖ←★♠♥♦♣♪×€\t❤\u{fe0f}").all(|(glyph, ..)| glyph != MISSING));
        assert_eq!(atlas.layout("釘").next().unwrap().0, MISSING);
    }
}
