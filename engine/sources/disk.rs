//! Reading one file, within bounds.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use super::assets;

/// The size of the largest script, in bytes.
pub(crate) const LARGEST_FILE: usize = 32 << 20;
/// The same for any other file.
pub(super) const LARGEST_ASSET: usize = 128 << 20;

/// What a path held.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Text(Arc<str>),
    /// A file that is not UTF-8.
    Bytes(Arc<[u8]>),
    Missing,
    Unreadable(String),
}

impl Content {
    pub fn of(bytes: &[u8]) -> Self {
        str::from_utf8(bytes).map_or_else(|_| Self::Bytes(bytes.into()), |t| Self::Text(t.into()))
    }

    /// Its bytes, with no copy made.
    pub fn shared_bytes(&self) -> Option<Arc<[u8]>> {
        match self {
            Self::Text(text) => Some(Arc::clone(text).into()),
            Self::Bytes(bytes) => Some(Arc::clone(bytes)),
            Self::Missing | Self::Unreadable(_) => None,
        }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        match self {
            Self::Text(text) => Some(text.as_bytes()),
            Self::Bytes(bytes) => Some(bytes),
            Self::Missing | Self::Unreadable(_) => None,
        }
    }
}

pub(super) fn read(path: &Path) -> Content {
    read_up_to(path, LARGEST_FILE)
}

fn read_up_to(path: &Path, limit: usize) -> Content {
    use ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    match try_read(path, limit) {
        Ok(bytes) => Content::of(&bytes),
        Err(e) if matches!(e.kind(), NotFound | NotADirectory | InvalidFilename) => {
            Content::Missing
        }
        Err(e) => Content::Unreadable(format!("cannot be read: {e}")),
    }
}

/// As [`read`], but a link must lead to a Lua file: syntax errors quote what they find, so a link
/// in a downloaded folder could otherwise show a level pieces of any file.
pub(super) fn read_module(path: &Path) -> Content {
    match fs::canonicalize(path) {
        Ok(target) if !target.extension().is_some_and(|e| e.eq_ignore_ascii_case("lua")) => {
            Content::Unreadable("cannot be read: it links to something other than Lua".into())
        }
        _ => read(path),
    }
}

/// The same for a file that is not Lua. A link must lead to one that could have been named.
pub(super) fn read_asset(path: &Path) -> Content {
    let refuse = |why: &str| Content::Unreadable(format!("cannot be read: {why}"));
    let Ok(target) = fs::canonicalize(path) else { return read(path) };
    let ending = |path: &Path| path.extension().map(|it| it.to_ascii_lowercase());
    let is_in_assets = target.components().any(|part| part.as_os_str() == assets::FOLDER);
    if ending(&target) != ending(path) {
        refuse("it links to a file of another kind")
    } else if assets::is_document(&path.to_string_lossy()) && !is_in_assets {
        refuse("it links to a file outside assets/")
    } else if fs::metadata(path).is_ok_and(|it| it.len() > LARGEST_ASSET as u64) {
        refuse("it is over the limit of 128 MB")
    } else {
        read_up_to(path, LARGEST_ASSET)
    }
}

fn try_read(path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    // Asked before opening, since opening a pipe waits for a writer.
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(io::Error::other("it is a folder"));
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // One byte over the limit is enough for decoding to refuse it.
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
