//! One texture for all images and glyphs, so that any mix of them is drawn at once.
//!
//! Each is painted when it is first needed, at the next half octave above its size on the screen. That
//! makes it smooth when small, and a drawing or a glyph sharp at any zoom.

use etagere::{BucketedAtlasAllocator, size2};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::Gpu;
use super::pipelines::{Sheet, SheetMaker};
use crate::frame::Style;
use crate::media::text::{self, Glyph, Stroking};
use crate::media::{Area, Bitmap};

const SIDES: [u32; 2] = [1024, 8192];
/// An image's edge is repeated so far out, for the pixels that smooth its outline.
const PADDING: u32 = 2;
/// Of an image with a longer side than this, only the tiles in view are painted.
const LARGE: f32 = 2048.0;
const TILE: f32 = 512.0;
/// One that fills up again within so many frames is too small.
const SOON: u32 = 120;
const LARGEST_GLYPH: f32 = 724.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    /// The bits of an area, and the size that it is painted at.
    Image(u64, [u32; 4], UVec2),
    Glyph(Glyph, u32, Stroking),
}

/// Where something is in the atlas, in texels.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub area: Area,
    /// From a glyph's origin to the top left, with y up.
    pub offset: Vec2,
    pub has_colors: bool,
}

/// A rectangle of a part's own frame, with y up, that an image is to fill.
#[derive(Clone, Copy)]
pub(super) struct Canvas {
    pub center: Vec2,
    pub size: Vec2,
    /// If not, the image keeps its shape, and is cut to this one.
    pub stretches: bool,
    /// Pixels for each unit of the frame.
    pub scale: f32,
}

pub(super) struct Atlas {
    gpu: Gpu,
    maker: SheetMaker,
    pub sheet: Sheet,
    allocator: BucketedAtlasAllocator,
    /// `None` for a glyph with no ink.
    cells: FxHashMap<Key, Option<Cell>>,
    pub is_full: bool,
    frames_since_cleared: u32,
    /// Under 1 if a frame has needed more than the largest atlas, and the view's scale at that time.
    detail: (f32, f32),
}

fn next_half_octave(size: f32) -> f32 {
    ((2.0 * size.max(1.0).log2() - 1e-3).ceil() / 2.0).exp2().ceil()
}

impl Atlas {
    pub fn new(gpu: &Gpu, maker: SheetMaker) -> Self {
        Self {
            sheet: maker.sheet(gpu, [SIDES[0]; 2], wgpu::TextureFormat::Rgba8Unorm),
            gpu: gpu.clone(),
            maker,
            allocator: BucketedAtlasAllocator::new(size2(SIDES[0] as i32, SIDES[0] as i32)),
            cells: FxHashMap::default(),
            is_full: false,
            frames_since_cleared: 0,
            detail: (1.0, 0.0),
        }
    }

    pub fn begin_frame(&mut self, scale: f32) {
        self.frames_since_cleared = self.frames_since_cleared.saturating_add(1);
        if !(0.8..1.25).contains(&(scale / self.detail.1)) {
            self.detail = (1.0, scale);
        }
    }

    /// Empties it, so that the frame can be made again. If that is not enough it grows, and at last
    /// takes everything coarser.
    pub fn make_room(&mut self) {
        let (side, most) = (self.allocator.size().width as u32, SIDES[1].min(self.gpu.max_side()));
        if self.frames_since_cleared < SOON && side < most {
            let side = (2 * side).min(most);
            self.sheet = self.maker.sheet(&self.gpu, [side; 2], wgpu::TextureFormat::Rgba8Unorm);
            self.allocator = BucketedAtlasAllocator::new(size2(side as i32, side as i32));
        } else if self.frames_since_cleared == 0 {
            self.detail.0 /= 2.0;
        }
        self.allocator.clear();
        self.cells.clear();
        (self.is_full, self.frames_since_cleared) = (false, 0);
    }

    /// Takes room for a bitmap, which is painted only if there is some.
    fn add(&mut self, size: UVec2, padding: u32, paint: impl FnOnce() -> Bitmap) -> Option<Area> {
        let padded = size + 2 * padding;
        let room = self.allocator.allocate(size2(padded.x as i32, padded.y as i32));
        self.is_full |= room.is_none();
        let corner = room.filter(|_| !self.is_full)?.rectangle.min;
        let (corner, bitmap) = (UVec2::new(corner.x as u32, corner.y as u32), paint());
        let pixel = |x: u32, y: u32| {
            let at = UVec2::new(x, y).saturating_sub(UVec2::splat(padding)).min(size - 1);
            bitmap.pixels.get((at.y * size.x + at.x) as usize).copied().unwrap_or_default()
        };
        let places = (0..padded.y).flat_map(|y| (0..padded.x).map(move |x| (x, y)));
        let pixels: Vec<_> = places.map(|(x, y)| pixel(x, y)).collect();
        self.sheet.write(&self.gpu, corner.into(), padded.into(), pixels.as_flattened());
        Some(Area { corner: (corner + padding).as_vec2(), size: size.as_vec2() })
    }

    /// A glyph that is drawn at `size` pixels an em, and the texels in one of its ems.
    pub fn glyph(&mut self, glyph: Glyph, size: f32, stroking: Stroking) -> Option<(Cell, f32)> {
        // Small text is sampled more finely, as it does not lie on the pixels.
        let wanted = match stroking {
            Stroking::Shadow => size.min(32.0),
            _ => size * if size < 48.0 { 1.5 } else { 1.0 },
        };
        let size = next_half_octave(wanted.min(LARGEST_GLYPH) * self.detail.0);
        let key = Key::Glyph(glyph, size as u32, stroking);
        if !self.cells.contains_key(&key) && !self.is_full {
            let cell = text::paint(glyph, size, stroking).and_then(|it| {
                let area = self.add(it.bitmap.size, 1, || it.bitmap)?;
                Some(Cell { area, offset: it.offset, has_colors: it.has_colors })
            });
            self.cells.insert(key, cell);
        }
        Some(((*self.cells.get(&key)?)?, size))
    }

    /// The scale and offset that take a canvas's frame to its image here. `in_view` gives the corners
    /// of a box round the view, in that frame.
    pub fn image(
        &mut self,
        style: &Style,
        canvas: Canvas,
        in_view: impl FnOnce() -> [Vec2; 2],
    ) -> Option<[f32; 4]> {
        let (id, picture) = style.image.as_ref()?.picture()?;
        let [x, y, width, height] = style.crop.unwrap_or([0.0, 0.0, 1e9, 1e9]).map(|it| it as f32);
        let corner = Vec2::new(x, y);
        let crop = Vec2::new(width, height).min(picture.size - corner);
        // The image's pixels for each unit of the frame, and the texels for each of those.
        let fit = crop / canvas.size;
        let density = if canvas.stretches { fit } else { Vec2::splat(fit.min_element()) };
        let wanted = crop * canvas.scale * self.detail.0 / density;
        if !(crop.min_element() > 0.0 && wanted.is_finite() && wanted.max_element() < 1e7) {
            return None;
        }
        let whole = wanted.map(next_half_octave);
        let whole = if picture.is_drawing() { whole } else { whole.min(crop.ceil()) };
        let scale = density * whole / crop * Vec2::new(1.0, -1.0);
        let offset = whole / 2.0 - canvas.center * scale;
        let (mut low, mut high) = (Vec2::ZERO, whole);
        if whole.max_element() > LARGE {
            let [a, b] = in_view().map(|point| point * scale + offset);
            low = ((a.min(b) / TILE).floor() * TILE).max(low);
            high = ((a.max(b) / TILE).ceil() * TILE).min(high);
        }
        let size = Some((high - low).as_uvec2()).filter(|size| size.min_element() > 0)?;
        let area = Area { corner: corner + low * crop / whole, size: (high - low) * crop / whole };
        let bits = [area.corner.x, area.corner.y, area.size.x, area.size.y].map(f32::to_bits);
        let key = Key::Image(id, bits, size);
        let cell = self.cells.get(&key).copied().flatten().or_else(|| {
            let area = self.add(size, PADDING, || picture.paint(area, size))?;
            *self.cells.entry(key).or_insert(Some(Cell {
                area,
                offset: Vec2::ZERO,
                has_colors: true,
            }))
        })?;
        let offset = offset - low + cell.area.corner;
        Some([scale.x, scale.y, offset.x, offset.y])
    }
}
