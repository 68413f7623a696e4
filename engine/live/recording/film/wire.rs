//! The types of a film, as docs/recordings.md describes them.
//!
//! Stored films must play for good, so no name or meaning here may change. A new track, field, column or
//! name is safe: an older reader passes over it, and a newer one finds the default in an older film.

use serde::{Deserialize, Serialize};

use super::track::{Changes, Look, Track};
use crate::frame;

/// The units in which numbers are whole. Places and lengths are in the picture's grain.
pub(super) const TURN: f32 = 65536.0;
pub(super) const BALL_TURN: f32 = 256.0;
/// Radii are in these parts of a grain.
pub(super) const FINE: f32 = 16.0;
pub(super) const ANCHOR: f32 = 65536.0;
pub(super) const AGE: f32 = 1024.0;
pub(super) const STRENGTH: f32 = 128.0;
/// Of a second, for the start of a sound.
pub(super) const INSTANTS: f64 = 12000.0;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares structs whose fields are written only when they are not 0, false or empty.
macro_rules! sparse {
    ($($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub(super) struct $name {
            $($(#[$note])* #[serde(skip_serializing_if = "is_default")] pub $field: $type,)*
        }
    )*};
}

/// Declares enums, in which the last name also stands for any that is unknown.
macro_rules! names {
    ($($name:ident $(as $twin:path)? { $($word:ident)*; $other:ident })*) => {$(
        #[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub(super) enum $name { $($word,)* #[default] #[serde(other)] $other }
        names!(@convert $name [$($twin)?] $($word)* $other);
    )*};
    (@convert $name:ident [] $($word:ident)*) => {};
    (@convert $name:ident [$twin:path] $($word:ident)*) => {
        impl From<$twin> for $name {
            fn from(value: $twin) -> Self {
                match value { $(<$twin>::$word => Self::$word,)* }
            }
        }
        impl From<$name> for $twin {
            fn from(value: $name) -> Self {
                match value { $($name::$word => Self::$word,)* }
            }
        }
    };
}

names! {
    Material as frame::Material { Flat Wood Glass Neon; Metal }
    Edges as frame::Edges { Box None; Sides }
    Align as frame::Align { Left Right; Center }
    Finish { Lit Paint Sensor Pocket; Solid }
    Shape { Disc Line Polygon Rect Picture Arc Spinner Car Emitter Pin Rail Link; Unknown }
    Voice { Click Thud Bell Beep Pop Piano Sample; Unknown }
}

/// The CRC-32 of one of the recording's files.
pub(super) type File = u32;
pub(super) type Point = [f32; 2];

sparse! {
    Board {
        title: String,
        size: Point,
        ball_radius: f32,
        gravity: Point,
        background: [u8; 4],
        edges: Edges,
        material: Material,
        bleed: bool,
    }
    Camera {
        has_width: bool,
    }
    Music {
        file: File,
        repeats: bool,
        volume: f32,
        /// In seconds of the run.
        began: f64,
    }
    Style {
        image: Option<File>,
        crop: Option<[f64; 4]>,
        material: Option<Material>,
        outline: Option<[u8; 4]>,
        layer: i16,
        font: Option<File>,
        wrap: Option<f64>,
    }
    Ball {
        style: Option<Box<Style>>,
    }
    Part {
        shape: Shape,
        sizes: [f32; 4],
        points: Vec<Point>,
        /// Of arms or coils.
        count: u16,
        closed: bool,
        one_way: bool,
        sprung: bool,
        finish: Finish,
        material: Material,
        surface_speed: f32,
        anchored: bool,
        style: Option<Box<Style>>,
    }
    Label {
        text: String,
        size: f32,
        align: Align,
        anchored: bool,
        style: Option<Box<Style>>,
    }
    Trail {
        layer: i16,
    }
    Flash {}
    Burst {
        seconds: f32,
        count: u16,
        reach: f32,
    }
    Sound {
        voice: Voice,
        file: Option<File>,
        pitch: f32,
        volume: f32,
        pan: f32,
        seconds: Option<f32>,
        /// How many [`INSTANTS`] before the end of its tick it starts.
        early: u16,
    }
}

impl Look for Camera {}
impl Look for Music {}
impl Look for Ball {}
impl Look for Trail {}
impl Look for Flash {}

impl Look for Board {
    fn weight(&self) -> usize {
        self.title.len() / 8
    }
}

impl Look for Part {
    fn weight(&self) -> usize {
        self.points.len() + usize::from(self.count)
    }
}

impl Look for Label {
    fn weight(&self) -> usize {
        self.text.len() / 8
    }
}

impl Look for Burst {
    fn weight(&self) -> usize {
        self.count.into()
    }
}

/// What happened in one tick.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Moment {
    pub tick: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sounds: Vec<Sound>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub picture: Option<Box<Picture>>,
}

/// Declares each track, with its look and its number of columns.
macro_rules! tracks {
    ($($(#[$columns:meta])* $name:ident: $look:ty, $count:literal;)*) => {
        /// The changes since the last picture.
        #[derive(Default, Serialize, Deserialize)]
        #[serde(default)]
        pub(super) struct Picture {
            /// It rises by one each time. At 0, every track starts empty.
            pub number: u64,
            /// Where the number is 0: how many grains make a board unit.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub grains: Option<f32>,
            #[serde(skip_serializing_if = "Option::is_none")]
            pub score: Option<f64>,
            $(#[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<Changes<$look>>,)*
        }

        /// All that the pictures so far add up to.
        #[derive(Clone, Default)]
        pub(super) struct Scene {
            /// That of the next picture.
            pub number: u64,
            pub grains: f32,
            pub score: f64,
            $($(#[$columns])* pub $name: Track<$look, $count>,)*
        }

        impl Scene {
            pub fn decode_tracks(&mut self, picture: Picture) -> Result<(), &'static str> {
                $(self.$name.decode(picture.$name)?;)*
                Ok(())
            }

            pub fn head_for(&mut self, next: &Self) {
                $(self.$name.head_for(&next.$name);)*
            }

            pub fn rows(&self) -> usize {
                0 $(+ self.$name.rows.len())*
            }
        }
    };
}

tracks! {
    board: Board, 0;
    /// x, y, width, height.
    camera: Camera, 4;
    music: Music, 0;
    /// x, y, angle, red, green, blue, alpha, the anchor's x and y, a link's length or a rail's place, a link's
    /// sag in x and y, and a shard's age.
    scenery: Part, 13;
    lively: Part, 13;
    shards: Part, 13;
    /// As a part's up to alpha, and then the radius.
    balls: Ball, 8;
    /// As a part's up to the anchor.
    labels: Label, 9;
    /// The x and y of its head, its number of points, red, green, blue, alpha, radius.
    trails: Trail, 8;
    /// x, y, strength. Its id is its part's.
    flashes: Flash, 3;
    /// x, y, age, red, green, blue, alpha. Its id is its seed.
    bursts: Burst, 7;
}

/// JSON has no infinity, and a number in a file may be past what `f32` holds.
pub(super) fn finite(number: f32) -> f32 {
    if number.is_nan() { 0.0 } else { number.clamp(-1e15, 1e15) }
}
