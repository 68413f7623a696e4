//! Ctrl+S: writing the unsaved edits into the level's file, or into a copy of a bundled one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Session;
use crate::edit;
use crate::live::draft::Edit;
use crate::live::run_log::Load;
use crate::machine::{Kept, Machine, Param};
use crate::sources::Sources;
use crate::world::schema::value::Value;

impl Session {
    pub(super) fn save(&mut self) {
        let outcome = self.try_save();
        self.tell(outcome);
    }

    fn try_save(&mut self) -> Result<String, String> {
        let sources = self.run.machine().sources().clone();
        let name = sources.name();
        let Some(path) = sources.path() else {
            return Err(format!("{name} is bundled, so only a copy of it can be saved"));
        };
        let refusal = self.gather_edits().or_else(|| self.warn_of_random_parts());
        let count = self.draft.unsaved();
        let Some(text) = self.draft.text().map(<[u8]>::to_vec) else {
            return refusal.map_or(Ok("there are no edits to save".into()), Err);
        };
        edit::save(path, sources.bytes_of(name).unwrap_or_default(), &text)?;
        self.take_up(sources.with_bytes(name, &text).with_draft(None));
        let saved =
            format!("saved {count} {} to {name}", if count == 1 { "edit" } else { "edits" });
        refusal.map_or(Ok(saved.clone()), |why| Err(format!("{saved}, but {why}")))
    }

    /// Ends a drag, and makes the changed parameters defaults in the draft. Returns why one could not be.
    fn gather_edits(&mut self) -> Option<String> {
        self.release();
        self.finish_drawing();
        self.apply_params();
        let mut refusal = None;
        for Param { name, value, .. } in self.unsaved_params() {
            let written =
                self.plan().and_then(|plan| self.draft.apply(&plan, &[Edit::Param(name, value)]));
            refusal = refusal.or(written.err());
        }
        refusal
    }

    /// An edit finds its part by its place, which another seed may change.
    fn warn_of_random_parts(&mut self) -> Option<String> {
        let plan = self.draft.text().is_some().then(|| self.plan().ok())??;
        let (sources, mut setup) = (plan.machine.sources().clone(), plan.machine.setup().clone());
        let seed = setup.options.seed;
        setup.options.seed = seed.wrapping_add(1);
        let other = Machine::plan(sources, setup, &Kept::default()).ok()?;
        let lost = |machine: &Machine| {
            machine.world().warnings.iter().filter(|it| it.message.starts_with("adjust")).count()
        };
        (lost(&other) > lost(&plan.machine)).then(|| {
            format!("parts that are placed at random keep their edits only with --seed {seed}")
        })
    }

    pub(super) fn save_copy(&mut self) {
        self.save_copy_in(Path::new(""));
    }

    pub(in crate::live) fn save_copy_in(&mut self, folder: &Path) {
        self.gather_edits();
        let sources = self.present_load().sources;
        if sources.path().is_some() {
            // A copy in another folder would not find its modules.
            return self.tell(Err(format!("{} is already a file", sources.name())));
        }
        let stem = Path::new(sources.name()).file_stem().unwrap_or_default().to_string_lossy();
        let path = create(folder, &stem, sources.level_bytes());
        if let Ok(path) = &path {
            self.take_up(Sources::open(path).with_mods_of(&sources));
        }
        let saved = path.map(|path| format!("saved a copy as {}", path.display()));
        self.tell(saved.map_err(|why| format!("no copy was saved: {why}")));
    }

    pub(super) fn rescue(&mut self) {
        if self.ended || self.unsaved() == 0 {
            return;
        }
        self.gather_edits();
        let sources = self.present_load().sources;
        let level = Path::new(sources.name());
        let stem = format!("{}-unsaved", level.file_stem().unwrap_or_default().to_string_lossy());
        let path = create(level.parent().unwrap_or(Path::new("")), &stem, sources.level_bytes());
        let kept = path.map(|path| format!("the unsaved edits are in {}", path.display()));
        self.tell(kept.map_err(|why| format!("the unsaved edits could not be kept: {why}")));
    }

    /// Runs on with a file that holds the draft.
    fn take_up(&mut self, sources: Sources) {
        self.leave_past();
        let mut setup = self.run.machine().setup().clone();
        // A value that has become the default is no longer forced, so that an undo can change it.
        let params = self.plan().map(|plan| plan.machine.script().params()).unwrap_or_default();
        setup.options.params.retain(|name, value| {
            !params.iter().any(|it| {
                *it.name == **name && Value::Number(it.default).means(&Value::Number(*value))
            })
        });
        match self.reload(Load { sources, setup }) {
            Ok(()) => self.files.rejected = None,
            Err(rejected) => return self.refuse(rejected.fault),
        }
        self.draft.note_saved();
    }
}

/// Writes `stem.lua`, or the first of `stem-2.lua` and so on that is not there.
fn create(folder: &Path, stem: &str, text: &[u8]) -> io::Result<PathBuf> {
    for number in 1..10_000 {
        let suffix = if number > 1 { format!("-{number}") } else { String::new() };
        let path = folder.join(format!("{stem}{suffix}.lua"));
        let written = match File::create_new(&path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
            file => file?.write_all(text),
        };
        if written.is_err() {
            fs::remove_file(&path).ok();
        }
        return written.map(|()| path);
    }
    Err(ErrorKind::AlreadyExists.into())
}
