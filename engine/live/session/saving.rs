//! Ctrl+S: writing the unsaved moves into the level's file, or into a copy of a bundled one.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Session;
use super::selection::Undo;
use crate::edit;
use crate::live::rewrite::rewrite;
use crate::live::run_log::Load;
use crate::sources::Sources;

impl Session {
    pub(super) fn save(&mut self) {
        self.release();
        let outcome = self.try_save();
        self.tell(outcome);
    }

    fn try_save(&mut self) -> Result<String, String> {
        let load = self.present_load();
        let (name, count) = (load.sources.name(), self.run.machine().world().unsaved_moves().len());
        let Some(path) = load.sources.path() else {
            return Err(format!("{name} is bundled, so only a copy of it can be saved"));
        };
        if count == 0 {
            return Ok("there are no moves to save".into());
        }
        let text = rewrite(&self.run.player, &load)
            .map_err(|why| format!("{name} was not saved: {why}"))?;
        edit::save(path, load.sources.bytes_of(name).unwrap_or_default(), &text)?;
        self.take_up(load.sources.with_bytes(name, &text));
        Ok(format!("saved {count} {} to {name}", if count == 1 { "move" } else { "moves" }))
    }

    pub(super) fn save_copy(&mut self) {
        self.save_copy_in(Path::new(""));
    }

    pub(in crate::live) fn save_copy_in(&mut self, folder: &Path) {
        self.release();
        let load = self.present_load();
        if load.sources.path().is_some() {
            // A copy in another folder would not find its modules.
            return self.tell(Err(format!("{} is already a file", load.sources.name())));
        }
        let stem = Path::new(load.sources.name()).file_stem().unwrap_or_default().to_string_lossy();
        let path = rewrite(&self.run.player, &load)
            .and_then(|text| create(folder, &stem, &text).map_err(|error| error.to_string()));
        if let Ok(path) = &path {
            self.take_up(Sources::open(path));
        }
        let saved = path.map(|path| format!("saved a copy as {}", path.display()));
        self.tell(saved.map_err(|why| format!("no copy was saved: {why}")));
    }

    /// Runs on with sources that hold the moves. They declare the same parts, but not in the same places.
    fn take_up(&mut self, sources: Sources) {
        self.leave_past();
        let mut setup = self.run.machine().setup().clone();
        setup.unsaved.clear();
        let world = self.run.machine().world();
        let order = |id: u64| world.declared_ids().position(|declared| declared == id);
        let selected = self.selection.selected.and_then(order);
        let undone: Vec<_> = (self.selection.undos.iter())
            .map(|undo| match undo {
                Undo::Declared(adjust) => world.adjusted_id(adjust).and_then(order),
                Undo::MadeRunning { .. } => None,
            })
            .collect();
        drop(world);
        if let Err(rejected) = self.reload(Load { sources, setup }) {
            return self.refuse(rejected.fault);
        }
        self.files.rejected = None;
        let world = self.run.machine().world();
        let id_of = |order: Option<usize>| world.declared_ids().nth(order?);
        self.selection.selected = id_of(selected).or(self.selection.selected);
        let renewed = |(undo, order): (&Undo, Option<usize>)| match undo {
            Undo::Declared(old) => world.adjust_for(id_of(order)?, old.point, old.to),
            Undo::MadeRunning { .. } => None,
        };
        let undos = self.selection.undos.iter().zip(undone).filter_map(renewed);
        self.selection.undos = undos.map(Undo::Declared).collect();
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
