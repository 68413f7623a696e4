//! The values that fields hold.

use std::sync::Arc;

use glam::DVec2;

use crate::fault::did_you_mean;
use crate::frame::{Color, Voice};
use crate::media::Media;
use crate::world::Thing;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum Value {
    #[default]
    Nil,
    Bool(bool),
    Number(f64),
    /// A number that shows without a decimal point when it is whole.
    Count(f64),
    Text(Arc<str>),
    Paint(Paint),
    Vector(DVec2),
    /// A point that reads back both as `{ x, y }` and by name.
    Place(DVec2),
    Names(Arc<[Arc<str>]>),
    Points(Arc<[DVec2]>),
    Note(Arc<Note>),
    File(Media),
    Crop(Arc<[f64; 4]>),
    Thing(Thing),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) | Self::Count(number) = *self { Some(number) } else { None }
    }

    /// Whether it is that value, but for its spelling, rounding, or the version of a file.
    pub fn means(&self, other: &Self) -> bool {
        let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-10 * a.abs().max(b.abs()).max(1e-3);
        let is_at = |a: &DVec2, b: &DVec2| is_near(a.x, b.x) && is_near(a.y, b.y);
        match (self, other) {
            (Self::Number(a) | Self::Count(a), Self::Number(b) | Self::Count(b)) => is_near(*a, *b),
            (Self::Vector(a) | Self::Place(a), Self::Vector(b) | Self::Place(b)) => is_at(a, b),
            (Self::Points(a), Self::Points(b)) => {
                a.len() == b.len() && a.iter().zip(&**b).all(|(a, b)| is_at(a, b))
            }
            (Self::Paint(a), Self::Paint(b)) => a.color == b.color,
            (Self::File(a), Self::File(b)) => a.name() == b.name(),
            (Self::File(file), Self::Text(name)) | (Self::Text(name), Self::File(file)) => {
                file.name() == name
            }
            _ => self == other,
        }
    }

    /// About how much memory it takes to keep, with its key.
    pub fn bytes(&self) -> usize {
        let outside = match self {
            Self::Text(text) => text.len(),
            Self::Points(points) => size_of_val(&**points),
            Self::Names(names) => names.iter().map(|name| 32 + name.len()).sum(),
            _ => 0,
        };
        size_of::<Self>() + 8 + outside
    }

    /// The number in a value whose type has been checked against its field.
    pub(in crate::world) fn to_f64(&self) -> f64 {
        self.number().unwrap_or(0.0)
    }

    pub(in crate::world) fn is_true(&self) -> bool {
        *self == Self::Bool(true)
    }

    pub fn to_text(&self) -> Option<Arc<str>> {
        if let Self::Text(text) = self { Some(text.clone()) } else { None }
    }
}

impl From<Option<f64>> for Value {
    fn from(number: Option<f64>) -> Self {
        number.map_or(Self::Nil, Self::Number)
    }
}

impl From<&Option<Arc<str>>> for Value {
    fn from(text: &Option<Arc<str>>) -> Self {
        text.clone().map_or(Self::Nil, Self::Text)
    }
}

/// The number as an integer, if it is whole and exactly one.
pub(crate) fn whole(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() < 9e15).then_some(number as i64)
}

/// A colour, and how the script wrote it, so that it reads back the same.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Paint {
    pub color: Color,
    pub spelling: Option<Arc<Spelling>>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Spelling {
    Text(Box<str>),
    Channels(Box<[f64]>),
}

impl Paint {
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self { color: [red, green, blue, 255], spelling: None }
    }

    /// Takes `#rgb`, `#rrggbb`, `#rrggbbaa`, or a CSS name or function. The error is a hint, which may be empty.
    pub fn parse(text: &str) -> Result<Self, String> {
        // The parser also takes bare hex digits, which would let typing errors by.
        let is_hex = text.starts_with('#') && matches!(text.len(), 4 | 7 | 9);
        let is_name = text.len() < 32 && text.bytes().all(|byte| byte.is_ascii_alphabetic());
        let is_bare_hex = text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_function = text.ends_with(')') && text.matches('(').count() == 1;
        match (text.is_ascii() && (is_hex || is_function || is_name && !is_bare_hex))
            .then(|| csscolorparser::parse(text))
        {
            Some(Ok(color)) => Ok(Self {
                color: color.to_rgba8(),
                spelling: Some(Arc::new(Spelling::Text(text.into()))),
            }),
            _ => {
                let mut names: Vec<_> =
                    csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str()).collect();
                names.sort_unstable();
                Err(did_you_mean(text, names))
            }
        }
    }

    /// Takes red, green, blue and perhaps alpha, from 0 to 1.
    pub fn from_channels(channels: &[f64]) -> Option<Self> {
        let valid =
            matches!(channels.len(), 3 | 4) && channels.iter().all(|c| (0.0..=1.0).contains(c));
        let color =
            std::array::from_fn(|i| channels.get(i).map_or(255, |c| (c * 255.0).round() as u8));
        valid.then(|| Self { color, spelling: Some(Arc::new(Spelling::Channels(channels.into()))) })
    }

    pub fn to_hex(&self) -> String {
        let channels = if self.color[3] == 255 { &self.color[..3] } else { &self.color };
        channels.iter().fold("#".to_owned(), |text, channel| format!("{text}{channel:02x}"))
    }
}

/// A sound that a script asks for. What it leaves out is chosen to suit.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Note {
    pub voice: Option<Voice>,
    pub pitch: Option<f64>,
    /// A MIDI note number, in place of a pitch.
    pub number: Option<f64>,
    pub volume: Option<f64>,
    pub seconds: Option<f64>,
}

pub(crate) const VOICE_NAMES: [&str; 6] = ["click", "thud", "bell", "beep", "pop", "piano"];
/// In the same order.
static VOICES: [Voice; 6] =
    [Voice::Click, Voice::Thud, Voice::Bell, Voice::Beep, Voice::Pop, Voice::Piano];

pub(crate) fn voice_named(name: &str) -> Option<Voice> {
    VOICE_NAMES.iter().position(|known| *known == name).map(|index| VOICES[index].clone())
}

pub(crate) fn name_of_voice(voice: &Voice) -> Option<&'static str> {
    VOICES.iter().position(|known| known == voice).map(|index| VOICE_NAMES[index])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_each_form_of_colour() {
        let color = |text| Paint::parse(text).map(|paint| paint.color);
        assert_eq!(color("#f80"), Ok([255, 136, 0, 255]));
        assert_eq!(color("#10203040"), Ok([16, 32, 48, 64]));
        assert_eq!(color("Gold"), Ok([255, 215, 0, 255]));
        assert_eq!(color("hsl(120 100% 50%)"), Ok([0, 255, 0, 255]));
        assert_eq!(color("rgba(255, 0, 0, 0.2)"), Ok([255, 0, 0, 51]));
        assert_eq!(color("glod"), Err("; did you mean 'gold'?".into()));
        assert!(color("face").is_err() && color("#12").is_err() && color("").is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn any_text_is_a_colour_that_reads_back_or_an_error(text in "#?[0-9a-gé+ -]{0,9}|\\PC{0,12}") {
            if let Ok(paint) = Paint::parse(&text) {
                prop_assert_eq!(Paint::parse(&paint.to_hex()).unwrap().color, paint.color);
            }
        }
    }
}
