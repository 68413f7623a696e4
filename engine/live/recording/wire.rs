//! The types that are written to a file, and their conversions to and from the engine's.
//!
//! Every name here is part of the format that docs/recordings.md describes. No type of the engine is
//! serialised, so renaming one cannot change a file.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::machine;
use crate::media::has_ending;
use crate::sources;
use crate::world;

/// The format that is written, and the newest that is read.
pub(super) const FORMAT: u64 = 3;
/// The first line begins with this, in every format.
pub(super) const MAGIC: &str = r#"{"kugi":"recording""#;

type Point = [f64; 2];

#[derive(Serialize, Deserialize)]
#[serde(tag = "kugi", rename = "recording")]
pub(super) struct Header {
    pub format: u64,
    /// The version of kugi that wrote it.
    #[serde(default)]
    pub engine: String,
    /// The version of the rules, from format 3 on.
    pub rules: Option<u64>,
}

/// Every line after the first. `tick` counts the ticks since the last start.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Line {
    /// Without `sources`, it has those of the last start or reload.
    Start {
        setup: Setup,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sources: Option<Sources>,
    },
    Reload {
        tick: u64,
        setup: Setup,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sources: Option<Sources>,
    },
    /// More files of the last start or reload.
    Files(Sources),
    Input {
        tick: u64,
        command: Command,
    },
    Check {
        tick: u64,
        hash: Hash,
    },
    /// Moments of the film, through zlib and Base64.
    Film(String),
    /// What came after this tick and its lines no longer counts.
    Rewind {
        tick: u64,
    },
    End {
        tick: u64,
        hash: Hash,
        /// The level ended the run.
        #[serde(default)]
        stopped: bool,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        report: Option<Box<RawValue>>,
    },
}

/// The lines that a film cannot do without.
pub(super) const FILM_KEYS: [&str; 7] =
    ["start", "reload", "files", "check", "film", "rewind", "end"];

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct Hash(pub u64);

impl From<Hash> for String {
    fn from(Hash(hash): Hash) -> Self {
        format!("{hash:016x}")
    }
}

impl TryFrom<String> for Hash {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self).map_err(|_| "a hash is not hexadecimal")
    }
}

/// What is shown of a stored report when it is not printed whole.
#[derive(Deserialize)]
pub(super) struct Headline {
    format: u32,
    level: String,
    seed: u64,
    time: f64,
    score: f64,
    hash: Hash,
    counts: Counts,
    pockets: BTreeMap<String, u64>,
}

#[derive(Deserialize)]
struct Counts {
    spawned: u64,
    live: u64,
    pocketed: u64,
    lost: u64,
    removed: u64,
    impacts: u64,
}

impl From<Headline> for machine::Report {
    fn from(
        Headline { format, level, seed, time, score, hash, counts, pockets }: Headline,
    ) -> Self {
        let Counts { spawned, live, pocketed, lost, removed, impacts } = counts;
        let counts = world::Counts { spawned, live, pocketed, lost, removed, impacts };
        let (hash, (state, balls, parts)) = (hash.into(), Default::default());
        Self { format, level, seed, time, score, hash, counts, pockets, state, balls, parts }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Setup {
    options: Options,
    unsaved: Vec<Adjust>,
}

#[derive(Serialize, Deserialize)]
struct Options {
    seed: u64,
    params: BTreeMap<String, f64>,
}

#[derive(Serialize, Deserialize)]
struct Adjust {
    from: Point,
    nth: Option<u32>,
    point: Option<u32>,
    to: Point,
}

impl From<&machine::Setup> for Setup {
    fn from(setup: &machine::Setup) -> Self {
        let adjust = |&world::Adjust { from, nth, point, to }| Adjust {
            from: from.into(),
            nth,
            point,
            to: to.into(),
        };
        let machine::Options { seed, params } = setup.options.clone();
        Self {
            options: Options { seed, params },
            unsaved: setup.unsaved.iter().map(adjust).collect(),
        }
    }
}

impl From<Setup> for machine::Setup {
    fn from(Setup { options: Options { seed, params }, unsaved }: Setup) -> Self {
        let adjust = |Adjust { from, nth, point, to }| world::Adjust {
            from: from.into(),
            nth,
            point,
            to: to.into(),
        };
        let unsaved = unsaved.into_iter().map(adjust).collect();
        Self { options: machine::Options { seed, params }, unsaved, ..Self::default() }
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Sources {
    name: Arc<str>,
    folders: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    mods: Vec<Mod>,
    files: BTreeMap<Arc<str>, File>,
}

#[derive(Serialize, Deserialize)]
struct Mod {
    name: Arc<str>,
    folders: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum File {
    Text(Arc<str>),
    /// A file that is not UTF-8.
    Bytes(#[serde(with = "one_character_each")] Arc<[u8]>),
    /// As in the last start or reload.
    Same,
    Missing,
    Unreadable(String),
}

impl Sources {
    /// Leaves out the art and sound that a reader has in `known`, or each save would add all of it again.
    pub fn of(sources: &sources::Sources, known: Option<&sources::Sources>) -> Self {
        let file = |name: &str, content: &sources::Content| match content.clone() {
            _ if !has_ending(name, "lua")
                && content.bytes().is_some()
                && content.bytes() == known.and_then(|it| it.bytes_of(name)) =>
            {
                File::Same
            }
            sources::Content::Text(text) => File::Text(text),
            sources::Content::Bytes(bytes) => File::Bytes(bytes),
            sources::Content::Missing => File::Missing,
            sources::Content::Unreadable(why) => File::Unreadable(why),
        };
        Self {
            name: sources.name().into(),
            folders: sources.folders().map(Into::into).collect(),
            mods: sources
                .mods()
                .map(|(name, folders)| Mod { name: name.clone(), folders })
                .collect(),
            files: sources.files().map(|(name, it)| (name.clone(), file(name, it))).collect(),
        }
    }

    pub fn restore(self, known: Option<&sources::Sources>) -> sources::Sources {
        let content = |name: &str, file| match file {
            File::Text(text) => sources::Content::Text(text),
            File::Bytes(bytes) => sources::Content::Bytes(bytes),
            File::Same => {
                known.and_then(|it| it.content_of(name)).unwrap_or(sources::Content::Missing)
            }
            File::Missing => sources::Content::Missing,
            File::Unreadable(why) => sources::Content::Unreadable(why),
        };
        let files = self.files.into_iter().map(|(name, file)| (name.clone(), content(&name, file)));
        let level = sources::Sources::restored(self.name, self.folders, files);
        self.mods
            .into_iter()
            .fold(level, |sources, it| sources.with_sealed_mod(it.name, it.folders))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Command {
    Key { key: String, down: bool },
    Pointer(Option<Point>),
    Click(Point),
    ClickPart { id: u64, at: Point },
    AddBall(Option<Point>),
    Gravity(i32),
    Freeze,
    Move { id: u64, point: Option<u32>, to: Point },
    Hold { id: u64, at: Point },
    Release,
}

/// Converts between the two kinds of command, whose variants are alike but for their points.
macro_rules! convert_command {
    ($from:ty => $to:ty) => {
        impl From<$from> for $to {
            fn from(command: $from) -> Self {
                type Other = $from;
                match command {
                    Other::Key { key, down } => Self::Key { key, down },
                    Other::Pointer(at) => Self::Pointer(at.map(Into::into)),
                    Other::Click(at) => Self::Click(at.into()),
                    Other::ClickPart { id, at } => Self::ClickPart { id, at: at.into() },
                    Other::AddBall(at) => Self::AddBall(at.map(Into::into)),
                    Other::Gravity(notches) => Self::Gravity(notches),
                    Other::Freeze => Self::Freeze,
                    Other::Move { id, point, to } => Self::Move { id, point, to: to.into() },
                    Other::Hold { id, at } => Self::Hold { id, at: at.into() },
                    Other::Release => Self::Release,
                }
            }
        }
    };
}
convert_command!(world::Command => Command);
convert_command!(Command => world::Command);

/// Serialises bytes as the Latin-1 string of them, which stays legible in JSON.
mod one_character_each {
    use std::sync::Arc;

    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(bytes: &Arc<[u8]>, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&bytes.iter().copied().map(char::from).collect::<String>())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<[u8]>, D::Error> {
        let text = String::deserialize(from)?;
        text.chars().map(|c| u8::try_from(c).map_err(D::Error::custom)).collect()
    }
}
