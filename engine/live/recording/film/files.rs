//! The pictures, sounds and fonts in a recording, as its film names them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::wire;
use crate::live::Recording;
use crate::media::{MOST_DECODED_BYTES, Media, Role, has_ending};

pub(super) struct Files {
    stored: FxHashMap<wire::File, (Arc<str>, Arc<[u8]>)>,
    decoded: FxHashMap<(wire::File, Role), Media>,
    bytes: usize,
    /// One was asked for that is not there.
    pub lacks_one: bool,
}

impl Files {
    pub fn of(recording: &Recording) -> Self {
        let (mut stored, mut seen) = (FxHashMap::default(), FxHashSet::default());
        for (name, content) in recording.loads().flat_map(|load| load.sources.files()) {
            // Loads share a file that has not changed.
            if let Some(bytes) = content.shared_bytes().filter(|bytes| seen.insert(bytes.as_ptr()))
                && !has_ending(name, "lua")
            {
                stored.insert(crc32fast::hash(&bytes), (Arc::clone(name), bytes));
            }
        }
        Self { stored, decoded: FxHashMap::default(), bytes: 0, lacks_one: false }
    }

    /// Lets go of the files of earlier versions, once they keep others from being decoded.
    pub fn make_room(&mut self) {
        if self.bytes > MOST_DECODED_BYTES {
            (self.decoded, self.bytes) = Default::default();
        }
    }

    pub fn find(&mut self, file: wire::File, role: Role) -> Option<Media> {
        if !self.decoded.contains_key(&(file, role)) && self.bytes <= MOST_DECODED_BYTES {
            self.lacks_one |= !self.stored.contains_key(&file);
            let (name, bytes) = self.stored.get(&file)?;
            let media = Media::new(Arc::clone(name), role, Arc::clone(bytes));
            self.bytes += media.decode().unwrap_or(0);
            self.decoded.insert((file, role), media);
        }
        self.decoded.get(&(file, role)).cloned()
    }
}
