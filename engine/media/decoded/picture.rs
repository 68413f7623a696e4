//! PNG, JPEG and SVG files, of which any area can be had at any size.

use std::io::Cursor;
use std::sync::{Arc, LazyLock};

use glam::{UVec2, Vec2};
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use resvg::tiny_skia::{Pixmap, Transform};
use usvg::{ImageKind, fontdb};

use super::{Area, Bitmap, LABEL_FONT, drawing};

const EMBEDDED: &str = "Kugi";
const MOST_PIXELS: u64 = 100_000_000;
/// A large picture is also kept with no side longer than this, for when it is drawn small.
const THUMBNAIL: f32 = 512.0;

pub(crate) struct Picture {
    /// In pixels.
    pub size: Vec2,
    source: Source,
}

enum Source {
    /// The whole, and any thumbnail.
    Pixels(Bitmap, Option<Bitmap>),
    Drawing(Box<usvg::Tree>),
}

fn broken(error: impl std::fmt::Display) -> String {
    format!("it is not a whole PNG or JPEG file ({})", error.to_string().trim_end())
}

/// Goes by the bytes, as a picture from the web often has the other's ending. It reads only the header.
fn open(bytes: &[u8]) -> Result<(impl ImageDecoder, ImageFormat), String> {
    let format = image::guess_format(bytes).map_err(broken)?;
    let decoder =
        ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(broken)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        return Err(format!("it is {width}x{height}, over the limit of 100 million pixels"));
    }
    Ok((decoder, format))
}

/// Whether a JPEG's last scan has its end. Its decoder would paint the rest grey without a word.
fn is_finished(jpeg: &[u8]) -> bool {
    let last = |marker: u8| jpeg.windows(2).rposition(|pair| pair == [0xff, marker]);
    last(0xd9) > last(0xda)
}

/// The system's fonts, and the embedded one for a family that it lacks.
static FONTS: LazyLock<Arc<fontdb::Database>> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    fonts.push_face_info(fontdb::FaceInfo {
        id: fontdb::ID::dummy(),
        source: fontdb::Source::Binary(Arc::new(LABEL_FONT)),
        index: 0,
        families: vec![(EMBEDDED.into(), fontdb::Language::English_UnitedStates)],
        post_script_name: EMBEDDED.into(),
        style: fontdb::Style::Normal,
        weight: fontdb::Weight::NORMAL,
        stretch: fontdb::Stretch::Normal,
        monospaced: false,
    });
    fonts.set_serif_family(EMBEDDED);
    Arc::new(fonts)
});

impl Picture {
    pub(super) fn from_pixels(bytes: &[u8]) -> Result<Self, String> {
        let (mut decoder, format) = open(bytes)?;
        if format == ImageFormat::Jpeg && !is_finished(bytes) {
            return Err(broken("it is cut short"));
        }
        let orientation = decoder.orientation().map_err(broken)?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(broken)?;
        image.apply_orientation(orientation);
        let size = UVec2::new(image.width(), image.height());
        let whole = Bitmap { size, pixels: bytemuck::pod_collect_to_vec(&image.into_rgba8()) };
        let (size, share) = (size.as_vec2(), THUMBNAIL / size.max_element() as f32);
        let all = Area { corner: Vec2::ZERO, size };
        let thumbnail = (share < 0.7).then(|| whole.shrunk(all, (size * share).ceil().as_uvec2()));
        Ok(Self { size, source: Source::Pixels(whole, thumbnail) })
    }

    pub(super) fn from_svg(bytes: &[u8]) -> Result<Self, String> {
        let document = drawing::document(bytes)?;
        let mut options = drawing::sealed_options();
        options.image_href_resolver.resolve_data = Box::new(|_, data, _| {
            let is_png = open(&data).ok()?.1 == ImageFormat::Png;
            Some(if is_png { ImageKind::PNG(data) } else { ImageKind::JPEG(data) })
        });
        if document.descendants().any(|node| node.tag_name().name() == "text") {
            options.fontdb = Arc::clone(&FONTS);
        }
        let tree = drawing::tree(&document, &options)?;
        let size = Vec2::new(tree.size().width(), tree.size().height());
        Ok(Self { size, source: Source::Drawing(Box::new(tree)) })
    }

    pub(super) fn memory(&self) -> usize {
        if let Source::Pixels(whole, _) = &self.source { 4 * whole.pixels.len() } else { 0 }
    }

    /// Whether it has detail finer than its pixels.
    pub fn is_drawing(&self) -> bool {
        matches!(self.source, Source::Drawing(_))
    }

    /// An area at some size, with premultiplied alpha.
    pub fn paint(&self, area: Area, size: UVec2) -> Bitmap {
        let scale = size.as_vec2() / area.size;
        match &self.source {
            Source::Pixels(whole, thumbnail) => {
                let share = |bitmap: &Bitmap| bitmap.size.as_vec2() / self.size;
                let is_enough = |it: &&Bitmap| share(it).cmpge(2.0 * scale).all();
                let from = thumbnail.as_ref().filter(is_enough).unwrap_or(whole);
                let area =
                    Area { corner: area.corner * share(from), size: area.size * share(from) };
                from.shrunk(area, size).premultiplied()
            }
            Source::Drawing(tree) => {
                let Some(mut pixmap) = Pixmap::new(size.x, size.y) else {
                    return Bitmap::default();
                };
                let transform = Transform::from_scale(scale.x, scale.y)
                    .pre_translate(-area.corner.x, -area.corner.y);
                resvg::render(tree, transform, &mut pixmap.as_mut());
                Bitmap { size, pixels: pixmap.data().as_chunks().0.to_vec() }
            }
        }
    }
}
