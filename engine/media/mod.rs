//! A level's pictures, sounds and fonts. Naming one only keeps its bytes. It is decoded when it is to be
//! seen, heard or checked, so a run never depends on what it holds.

#[cfg(feature = "graphics")]
mod decoded;
#[path = "undecoded.rs"]
#[cfg(not(feature = "graphics"))]
mod decoded;
pub(crate) mod drawing;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub(crate) use decoded::*;

/// The most memory that a level's files may take once decoded.
pub(crate) const MOST_DECODED_BYTES: usize = 2 << 30;

/// What a file is wanted for.
#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Picture,
    Sound,
    Font,
    Drawing,
    Data,
}

impl Role {
    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Picture => &["png", "jpg", "jpeg", "svg"],
            Self::Sound => &["wav", "ogg", "mp3", "flac"],
            Self::Font => &["ttf", "otf"],
            Self::Drawing => &["svg"],
            Self::Data => &["csv", "txt", "json", "mid", "midi", "svg"],
        }
    }

    /// What a file is most likely wanted for, by its ending.
    pub fn of(name: &str) -> Option<Self> {
        [Self::Picture, Self::Sound, Self::Font, Self::Data]
            .into_iter()
            .find(|role| role.takes(name))
    }

    pub fn takes(self, name: &str) -> bool {
        self.endings().iter().any(|ending| has_ending(name, ending))
    }
}

pub(crate) fn has_ending(name: &str, ending: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(ending))
}

/// A picture, sound or font. Clones share it, and are equal.
#[derive(Clone)]
pub(crate) struct Media(Arc<File>);

struct File {
    /// As the level wrote it.
    name: Arc<str>,
    role: Role,
    bytes: Arc<[u8]>,
    decoded: Slot,
    checksum: OnceLock<u32>,
}

impl Media {
    pub fn new(name: Arc<str>, role: Role, bytes: Arc<[u8]>) -> Self {
        let (decoded, checksum) = Default::default();
        Self(Arc::new(File { name, role, bytes, decoded, checksum }))
    }

    pub fn name(&self) -> &Arc<str> {
        &self.0.name
    }

    /// The CRC-32 of its bytes.
    pub fn checksum(&self) -> u32 {
        *self.0.checksum.get_or_init(|| crc32fast::hash(&self.0.bytes))
    }
}

impl PartialEq for Media {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Media {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {} of {} bytes", self.0.role, self.0.name, self.0.bytes.len())
    }
}
