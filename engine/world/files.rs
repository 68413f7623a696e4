//! The pictures, sounds and fonts that a level has named, and what is still to be checked of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::World;
use super::things::form::Form;
use crate::fault::{Fault, Origin};
use crate::media::{MOST_DECODED_BYTES, Media, Role, text};

/// Gives a file's bytes, or says what is wrong with it.
pub(crate) type Reader<'a> = &'a mut dyn FnMut(&str, Role) -> Result<Arc<[u8]>, String>;

#[derive(Default)]
pub(crate) struct Files {
    /// They are to be decoded, so that a broken one is told of.
    pub are_checked: bool,
    named: BTreeMap<(Role, Arc<str>), Media>,
    unchecked: Vec<(Media, Origin)>,
    named_late: Vec<(Role, Arc<str>, Origin)>,
    decoded_bytes: usize,
    /// The slots of labels with letters that may be in no font, and the letters that have been looked for.
    unchecked_labels: BTreeSet<usize>,
    letters: BTreeSet<char>,
}

impl Files {
    pub fn known(&self, name: &Arc<str>, role: Role) -> Option<Media> {
        self.named.get(&(role, Arc::clone(name))).cloned()
    }

    fn add(&mut self, name: Arc<str>, role: Role, bytes: Arc<[u8]>, origin: Origin) -> Media {
        let file = Media::new(Arc::clone(&name), role, bytes);
        self.named.insert((role, name), file.clone());
        self.unchecked.extend(self.are_checked.then(|| (file.clone(), origin)));
        file
    }

    /// This version's copy of a file that an earlier one named. If it is gone, the old one stays.
    fn renew(&mut self, file: &mut Media, role: Role, origin: &Origin, read: Reader) {
        let name = Arc::clone(file.name());
        let fresh = self.known(&name, role).or_else(|| {
            let bytes = read(&name, role).ok()?;
            Some(self.add(name, role, bytes, origin.clone()))
        });
        *file = fresh.unwrap_or_else(|| file.clone());
    }

    /// Those that callbacks have named, with the line that first did.
    pub fn named_late(&self) -> &[(Role, Arc<str>, Origin)] {
        &self.named_late
    }

    #[inline]
    pub fn has_unchecked(&self) -> bool {
        !(self.unchecked.is_empty() && self.unchecked_labels.is_empty())
    }
}

impl World {
    pub fn add_file(&mut self, name: Arc<str>, role: Role, bytes: Arc<[u8]>, at: Origin) -> Media {
        let is_new =
            |files: &Files| files.named_late.iter().all(|it| (it.0, &it.1) != (role, &name));
        if !self.loading && self.files.are_checked && is_new(&self.files) {
            self.files.named_late.push((role, Arc::clone(&name), at.clone()));
        }
        self.files.add(name, role, bytes, at)
    }

    /// Has the files checked that the callbacks of the last version named, as these will again.
    pub fn expect_files(&mut self, files: Vec<(Role, Arc<str>, Origin)>, read: Reader) {
        for (role, name, origin) in &files {
            if let Ok(bytes) = read(name, *role) {
                let file = Media::new(Arc::clone(name), *role, bytes);
                self.files.unchecked.push((file, origin.clone()));
            }
        }
        self.files.named_late = files;
    }

    /// Has the balls and the music that a reload carried over use the files as they are now.
    pub fn renew_files(&mut self, read: Reader) {
        for ball in self.balls.iter_mut().flatten() {
            let style = ball.style.as_mut().filter(|style| style.image.is_some());
            if let Some(image) = style.and_then(|style| Arc::make_mut(style).image.as_mut()) {
                self.files.renew(image, Role::Picture, &ball.identity.origin, read);
            }
        }
        if let Some(track) = &mut self.effects.track {
            self.files.renew(&mut track.file, Role::Sound, &self.board.identity.origin, read);
        }
    }

    /// Notes that a part may have new letters.
    #[inline]
    pub(super) fn note_lettering(&mut self, slot: usize) {
        let is_unusual = |form: &Form| matches!(form, Form::Label { text, .. } if !text.is_ascii());
        if self.files.are_checked && self.part(slot).is_some_and(|part| is_unusual(&part.form)) {
            self.files.unchecked_labels.insert(slot);
        }
    }

    /// Decodes the files that are new, and returns the faults of the broken ones. The level never
    /// learns of those, or a run would depend on whether it is shown.
    pub fn check_files(&mut self) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (file, origin) in std::mem::take(&mut self.files.unchecked) {
            let decoded = file.decode().and_then(|bytes| {
                self.files.decoded_bytes += bytes;
                let why = "the level's pictures and sounds are over the limit of 2 GB once decoded";
                if self.files.decoded_bytes > MOST_DECODED_BYTES { Err(why.into()) } else { Ok(()) }
            });
            faults.extend(decoded.err().map(|why| origin.fault(unusable(file.name(), &why))));
            if self.files.decoded_bytes > MOST_DECODED_BYTES {
                break;
            }
        }
        std::mem::take(&mut self.files.unchecked_labels)
            .into_iter()
            .for_each(|it| self.check_letters(it));
        faults
    }

    fn check_letters(&mut self, slot: usize) {
        let Some(Some(part)) = self.parts.get(slot) else { return };
        let Form::Label { text, .. } = &part.form else { return };
        let new: BTreeSet<_> = text.chars().filter(|&c| self.files.letters.insert(c)).collect();
        if new.iter().all(char::is_ascii) {
            return;
        }
        let missing =
            text::missing(text, part.style.as_ref().and_then(|style| style.font.as_ref()));
        let missing: Vec<_> = new.into_iter().filter(|c| missing.contains(c)).collect();
        if !missing.is_empty() {
            let names: Vec<_> = missing
                .iter()
                .take(8)
                .map(|&c| format!("'{c}' (U+{:04X})", u32::from(c)))
                .collect();
            let more = if missing.len() > names.len() { " and more" } else { "" };
            let why = format!(
                "no font has {}{more}; give the label a 'font' that does",
                names.join(", ")
            );
            self.warn(part.identity.origin.fault(why));
        }
    }
}

pub(crate) fn unusable(name: &str, why: &str) -> String {
    format!("cannot use \"{name}\": {why}")
}
