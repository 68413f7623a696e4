//! Shapes text in any script, and paints its glyphs. What a label's font lacks comes from the embedded
//! one, and then from the system's, which are not looked at until then.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use cosmic_text::fontdb::{self, Database, Source, Weight};
use cosmic_text::{
    Attrs, Buffer, Fallback, Family, FontSystem, LayoutGlyph, LayoutRun, Metrics, PlatformFallback,
    Shaping,
};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;
use swash::scale::image::Content;
use swash::scale::{Render, ScaleContext, StrikeWith};
use swash::zeno::{Join, Stroke};
use unicode_script::Script;
use unicode_segmentation::UnicodeSegmentation;

use super::{Bitmap, LABEL_FONT, Media, browser_fonts};

/// In ems.
pub(crate) const LINE_HEIGHT: f32 = 1.25;
const CAP_HEIGHT: f32 = 0.727;
/// How far an outline reaches past a glyph, and the standard deviation of a shadow's blur.
pub(super) const RIM: f32 = 0.07;
const BLUR: f32 = 0.05;
/// The size that text is shaped at. Only sums of widths are rounded, and at this size not visibly.
const EM: f32 = 1024.0;
const EMBEDDED: &str = "Kugi 0";
/// Some text fonts have emoji in one colour, so these come first.
const EMOJI: [&str; 4] =
    ["Noto Color Emoji", "Apple Color Emoji", "Segoe UI Emoji", "Twemoji Mozilla"];

/// Asks for the character before it in colour, though a text font may have that too.
const AS_EMOJI: char = '\u{fe0f}';

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Glyph {
    OfFont(fontdb::ID, u16),
    /// A piece of text that the browser paints, by its number.
    OfBrowser(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stroking {
    Fill,
    Outline,
    Shadow,
}

/// A block of text in ems, with y up from its middle.
#[derive(Default)]
pub(crate) struct Layout {
    pub lines: Vec<Line>,
    missing: Vec<char>,
}

pub(crate) struct Line {
    /// Each with its origin, from the line's left end.
    pub glyphs: Vec<(Glyph, Vec2)>,
    pub width: f32,
}

pub(crate) struct Painted {
    /// With premultiplied alpha. It is white unless `has_colors`.
    pub bitmap: Bitmap,
    /// From the glyph's origin to the top left, in pixels with y up.
    pub offset: Vec2,
    pub has_colors: bool,
}

struct Fallbacks(Vec<&'static str>);

impl Fallback for Fallbacks {
    fn common_fallback(&self) -> &[&'static str] {
        &self.0
    }

    fn forbidden_fallback(&self) -> &[&'static str] {
        PlatformFallback.forbidden_fallback()
    }

    fn script_fallback(&self, script: Script, locale: &str) -> &[&'static str] {
        match script {
            Script::Latin | Script::Greek | Script::Cyrillic => &[],
            _ => PlatformFallback.script_fallback(script, locale),
        }
    }
}

struct Typesetter {
    fonts: FontSystem,
    has_system_fonts: bool,
    /// The family that each level's font is filed under.
    families: FxHashMap<u64, String>,
    scaler: ScaleContext,
}

fn typesetter() -> MutexGuard<'static, Typesetter> {
    static TYPESETTER: LazyLock<Mutex<Typesetter>> = LazyLock::new(|| {
        let mut fonts = Database::new();
        file_font(&mut fonts, &LABEL_FONT.into(), EMBEDDED);
        let fallbacks =
            Fallbacks([&[EMBEDDED], &EMOJI[..], PlatformFallback.common_fallback()].concat());
        // The picture must not depend on the user's language.
        let fonts = FontSystem::new_with_locale_and_db_and_fallback("en".into(), fonts, fallbacks);
        let (families, scaler) = Default::default();
        Mutex::new(Typesetter { fonts, has_system_fonts: false, families, scaler })
    });
    TYPESETTER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Files a font as the one plain face of a family, whatever it calls itself.
fn file_font(fonts: &mut Database, bytes: &Arc<[u8]>, family: &str) {
    fonts.push_face_info(fontdb::FaceInfo {
        id: fontdb::ID::dummy(),
        source: Source::Binary(Arc::new(Arc::clone(bytes))),
        index: 0,
        families: vec![(family.into(), fontdb::Language::English_UnitedStates)],
        post_script_name: family.into(),
        style: fontdb::Style::Normal,
        weight: Weight::NORMAL,
        stretch: fontdb::Stretch::Normal,
        monospaced: false,
    });
}

pub(super) fn check_font(bytes: &[u8]) -> Result<(), String> {
    use cosmic_text::skrifa::FontRef;
    use cosmic_text::skrifa::raw::TableProvider;
    // Tables are read only when they are needed, so one that is cut off would go unnoticed.
    let is_whole = |font: FontRef| {
        let mut tables = font.table_directory.table_records().iter();
        tables.all(|it| font.table_data(it.tag()).is_some())
            && font.cmap().is_ok()
            && font.hmtx().is_ok()
            && font.head().is_ok_and(|head| head.units_per_em() >= 16)
    };
    let is_font = FontRef::from_index(bytes, 0).is_ok_and(is_whole);
    if is_font { Ok(()) } else { Err("it is not a whole TrueType or OpenType font".into()) }
}

impl Typesetter {
    fn family(&mut self, font: Option<&Media>) -> String {
        let Some((id, bytes)) = font.and_then(Media::font) else { return EMBEDDED.into() };
        let file = || {
            let family = format!("Kugi {id}");
            file_font(self.fonts.db_mut(), bytes, &family);
            family
        };
        self.families.entry(id).or_insert_with(file).clone()
    }

    fn emoji_family(&self) -> Option<&'static str> {
        let has = |name: &&str| {
            let families = &[Family::Name(name)];
            self.fonts.db().query(&fontdb::Query { families, ..Default::default() }).is_some()
        };
        EMOJI.into_iter().find(has)
    }

    fn shape(&mut self, text: &str, family: &str, wrap: Option<f32>) -> Layout {
        let mut buffer = Buffer::new_empty(Metrics::new(EM, EM * LINE_HEIGHT));
        buffer.set_size(wrap.map(|ems| ems * EM), None);
        let emoji = self.emoji_family().filter(|_| family == EMBEDDED).unwrap_or(family);
        let of = |family| Attrs::new().family(Family::Name(family));
        let spans = text
            .graphemes(true)
            .map(|it| (it, of(if it.contains(AS_EMOJI) { emoji } else { family })));
        if text.contains(AS_EMOJI) {
            buffer.set_rich_text(spans, &of(family), Shaping::Advanced, None);
        } else {
            buffer.set_text(text, &of(family), Shaping::Advanced, None);
        }
        buffer.shape_until_scroll(&mut self.fonts, false);
        let (mut layout, count) = (Layout::default(), buffer.layout_runs().count() as f32);
        for (row, run) in buffer.layout_runs().enumerate() {
            let baseline = ((count - 1.0) / 2.0 - row as f32) * LINE_HEIGHT - CAP_HEIGHT / 2.0;
            let left = run.glyphs.iter().map(|it| it.x).fold(f32::MAX, f32::min);
            let width = run.glyphs.iter().map(|it| it.x + it.w - left).fold(0.0, f32::max) / EM;
            let glyphs = run.glyphs.iter().map(|it| {
                let origin = Vec2::new((it.x - left) / EM + it.x_offset, baseline + it.y_offset);
                (Glyph::OfFont(it.font_id, it.glyph_id), origin)
            });
            let line = Line { glyphs: glyphs.collect(), width };
            if browser_fonts::EXIST {
                layout.lines.push(line.completed_by_browser(&run, baseline));
                continue;
            }
            layout.lines.push(line);
            let lacking = run.glyphs.iter().filter(|it| it.glyph_id == 0);
            layout
                .missing
                .extend(lacking.filter_map(|it| run.text.get(it.start..)?.chars().next()));
        }
        layout
    }
}

impl Line {
    /// With the browser's own painting of each character, or word of a joining script, that no font here has.
    fn completed_by_browser(self, run: &LayoutRun, baseline: f32) -> Self {
        /// Scripts from here on, such as Chinese and emoji, do not join their characters.
        const UNJOINED: char = '\u{2000}';
        const LONGEST_WORD: usize = 48;
        let text_of =
            |glyph: &LayoutGlyph| run.text.get(glyph.start..glyph.end).unwrap_or_default();
        let lacks = |glyph: &LayoutGlyph| glyph.glyph_id == 0 || text_of(glyph).contains(AS_EMOJI);
        let joins = |glyph| lacks(glyph) && text_of(glyph).starts_with(|c| c < UNJOINED);
        let mut placed: Vec<_> = run.glyphs.iter().zip(self.glyphs).collect();
        placed.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let (mut glyphs, mut shift, mut bytes) = (Vec::new(), 0.0, 0);
        let left = placed.first().map_or(0.0, |it| it.0.x);
        for piece in placed.chunk_by(|(a, _), (b, _)| {
            let goes_on = a.start == b.start || joins(a) && joins(b) && bytes < LONGEST_WORD;
            bytes = if goes_on { bytes + text_of(a).len() } else { 0 };
            goes_on
        }) {
            if !piece.iter().any(|it| lacks(it.0)) {
                glyphs.extend(piece.iter().map(|&(_, (glyph, at))| (glyph, at + Vec2::X * shift)));
                continue;
            }
            let (start, end) = piece.iter().fold((usize::MAX, 0), |(start, end), (it, _)| {
                (start.min(it.start), end.max(it.end))
            });
            let (number, width) =
                browser_fonts::measure(run.text.get(start..end).unwrap_or_default());
            glyphs.push((
                Glyph::OfBrowser(number),
                Vec2::new((piece[0].0.x - left) / EM + shift, baseline),
            ));
            shift += width - piece.iter().map(|it| it.0.w).sum::<f32>() / EM;
        }
        Self { glyphs, width: self.width + shift }
    }
}

/// `wrap` is a width in ems.
pub(crate) fn layout(text: &str, font: Option<&Media>, wrap: Option<f32>) -> Layout {
    let seen = text.chars().filter_map(|c| match c {
        '\n' => Some(c),
        '\r' | '\u{feff}' => None,
        _ if c.is_control() => c.is_whitespace().then_some(' '),
        _ => Some(c),
    });
    let (text, mut typesetter) = (seen.collect::<String>(), typesetter());
    let family = typesetter.family(font);
    let layout = typesetter.shape(&text, &family, wrap);
    let is_complete = layout.missing.is_empty() && !text.contains(AS_EMOJI);
    if is_complete || std::mem::replace(&mut typesetter.has_system_fonts, true) {
        return layout;
    }
    typesetter.fonts.db_mut().load_system_fonts();
    typesetter.shape(&text, &family, wrap)
}

/// The characters of a text that no font has.
pub(crate) fn missing(text: &str, font: Option<&Media>) -> Vec<char> {
    layout(text, font, None).missing
}

/// A glyph at `size` pixels an em, unless it has no ink.
pub(crate) fn paint(glyph: Glyph, size: f32, stroking: Stroking) -> Option<Painted> {
    let painted = match glyph {
        Glyph::OfFont(font, index) => paint_from_font(font, index, size, stroking),
        Glyph::OfBrowser(number) => browser_fonts::paint(number, size, stroking),
    };
    Some(painted?.blurred(if stroking == Stroking::Shadow { BLUR * size } else { 0.0 }))
}

fn paint_from_font(font: fontdb::ID, index: u16, size: f32, stroking: Stroking) -> Option<Painted> {
    use swash::scale::Source::{ColorBitmap, ColorOutline, Outline};
    let Typesetter { fonts, scaler, .. } = &mut *typesetter();
    let font = fonts.get_font(font, Weight::NORMAL)?;
    let mut scaler = scaler.builder(font.as_swash()).size(size).build();
    let sources = [ColorOutline(0), ColorBitmap(StrikeWith::BestFit), Outline];
    // The box of a broken font may be of any size.
    let bounds = scaler.scale_outline(index).map(|outline| outline.bounds());
    if bounds.is_some_and(|it| it.width().max(it.height()) > 12.0 * size) {
        return None;
    }
    let mut render = Render::new(if stroking == Stroking::Outline { &[Outline] } else { &sources });
    if stroking == Stroking::Outline {
        render.style(*Stroke::new(2.0 * RIM * size).join(Join::Round));
    }
    let image = render.render(&mut scaler, index).filter(|it| !it.data.is_empty())?;
    let (place, has_colors) = (image.placement, image.content == Content::Color);
    let pixels = match has_colors {
        true => image.data.as_chunks().0.to_vec(),
        false => image.data.iter().map(|&alpha| [255, 255, 255, alpha]).collect(),
    };
    let bitmap = Bitmap { size: UVec2::new(place.width, place.height), pixels }.premultiplied();
    Some(Painted { bitmap, offset: Vec2::new(place.left as f32, place.top as f32), has_colors })
}

impl Painted {
    /// With a clear margin, in which its edge can fade.
    fn blurred(self, deviation: f32) -> Self {
        let (margin, old) = (1 + (2.5 * deviation) as u32, self.bitmap.size);
        let size = old + 2 * margin;
        let mut image = image::RgbaImage::from_fn(size.x, size.y, |x, y| {
            let (x, y) = (x.wrapping_sub(margin), y.wrapping_sub(margin));
            let pixel = (x < old.x && y < old.y).then(|| (y * old.x + x) as usize);
            image::Rgba(
                pixel.and_then(|at| self.bitmap.pixels.get(at).copied()).unwrap_or_default(),
            )
        });
        if deviation > 0.0 {
            image = image::imageops::blur(&image, deviation);
        }
        let bitmap = Bitmap { size, pixels: image.as_chunks().0.to_vec() };
        Self { bitmap, offset: self.offset + Vec2::new(-1.0, 1.0) * margin as f32, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn width(line: &str) -> f32 {
        layout(line, None, None).lines[0].width
    }

    #[test]
    fn digits_are_equally_wide_and_letters_are_kerned() {
        assert_eq!(width("1117"), width("8040"));
        assert!(width("AV") < width("A") + width("V"));
    }

    #[test]
    fn only_characters_that_no_font_has_are_missing() {
        assert_eq!(missing("éŁΩЖ←★♠♥♦♣♪×€\t❤\u{fe0f}\u{200b}\u{10fffd}", None), ['\u{10fffd}']);
    }

    #[test]
    #[ignore = "needs a colour emoji font"]
    fn a_sign_that_asks_for_colour_gets_it() {
        let has_colors = |text| {
            let glyph = layout(text, None, None).lines[0].glyphs[0].0;
            paint(glyph, 32.0, Stroking::Fill).unwrap().has_colors
        };
        assert_eq!(["❤", "❤\u{fe0f}", "⚠\u{fe0f} a"].map(has_colors), [false, true, true]);
    }

    #[test]
    fn lines_break_at_the_wrap_and_at_each_line_end() {
        let wrapped = layout("one two three four five", None, Some(5.0)).lines;
        assert!(wrapped.len() == 3 && wrapped.iter().all(|line| line.width <= 5.0));
        assert_eq!(layout("a\r\n\nb\n", None, None).lines.len(), 4);
    }
}
