//! New versions of the level: from a save, a parameter, a restart or another file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use super::Session;
use crate::fault::Fault;
use crate::live::draft::Draft;
use crate::live::ghosts::Ghosts;
use crate::live::random_seed;
use crate::live::run_log::Load;
use crate::machine::{Options, Param, Rejected, Setup};
use crate::sources::Sources;

#[derive(Default)]
pub(super) struct Files {
    /// The last attempt to load from disk, if it failed.
    pub rejected: Option<Rejected>,
    /// Why the last parameter, seed or restart was not taken.
    pub refused: Option<Fault>,
    /// A level whose files have changed, until it can be loaded.
    saved: Option<Sources>,
    /// A slider sends many values between two ticks, and only the last needs a reload.
    params: BTreeMap<String, Option<f64>>,
    /// The names of those that the user has set in the window.
    tuned: BTreeSet<String>,
    /// The run's number, its reloads and its count of files when the watch was aimed.
    aimed_at: Option<(u64, u64, usize)>,
}

impl Files {
    pub fn is_behind(&self) -> bool {
        self.saved.is_some() || !self.params.is_empty()
    }
}

impl Session {
    /// What would build the running version again, with the unsaved edits.
    pub(super) fn present_load(&self) -> Load {
        let Load { sources, setup } = self.run.player.load();
        Load { sources: sources.with_draft(self.draft.text()), setup }
    }

    pub(super) fn reload(&mut self, load: Load) -> Result<(), Rejected> {
        self.changed = true;
        let selected = self.selection.declarations(&self.run.machine().world());
        self.run.reload(load)?;
        self.selection.renew(selected, &self.run.machine().world());
        self.draft.forget_plan();
        (self.files.refused, self.stalled, self.stale, self.edited) = (None, 0, true, true);
        Ok(())
    }

    /// The parameters that the user has set to other than their defaults.
    pub(super) fn unsaved_params(&self) -> Vec<Param> {
        if self.files.tuned.is_empty() {
            return Vec::new();
        }
        let mut params = self.run.machine().script().params();
        params.retain(|it| it.value != it.default && self.files.tuned.contains(&*it.name));
        params
    }

    pub fn unsaved(&self) -> usize {
        self.draft.unsaved() + self.unsaved_params().len()
    }

    /// With the mods of the last attempt to load, so that one that fails can be taken off.
    pub(super) fn mods(&self) -> Vec<Arc<str>> {
        let running = self.run.machine().sources();
        let tried = self
            .files
            .rejected
            .as_ref()
            .map(|it| &*it.sources)
            .filter(|it| it.name() == running.name());
        tried.unwrap_or(&running).mods().map(|(name, _)| Arc::clone(name)).collect()
    }

    pub(super) fn add_mod(&mut self, path: &Path) {
        let sources = self.run.machine().sources().reopened().with_mod(path);
        let outcome = self.reload_files(sources);
        self.note_attempt(outcome, &format!("added {} to", path.display()));
    }

    pub(super) fn remove_mod(&mut self, name: &str) {
        let sources = self.run.machine().sources().reopened().keeping_mods(|it| it != name);
        let outcome = self.reload_files(sources);
        self.note_attempt(outcome, &format!("took {name} off"));
    }

    /// Reloads from the files as they are now, with the unsaved edits made to them again.
    fn reload_files(&mut self, sources: Sources) -> Result<(), Rejected> {
        self.release();
        self.leave_past();
        let mut load = Load { sources, ..self.present_load() };
        let rebased = self.draft.has_steps_to_save().then(|| self.draft.rebased(load.clone()));
        let (draft, lost) = rebased.transpose()?.unzip();
        load.sources = load.sources.with_draft(draft.as_ref().and_then(Draft::text));
        self.reload(load)?;
        if let Some(draft) = draft {
            self.draft = draft;
        }
        if let Some(lost @ 1..) = lost {
            let edits =
                if lost == 1 { "an unsaved edit".into() } else { format!("{lost} unsaved edits") };
            self.tell(Err(format!("the file no longer has the parts for {edits}")));
        }
        Ok(())
    }

    pub(super) fn refuse(&mut self, fault: Fault) {
        if self.files.refused.as_ref() != Some(&fault) {
            self.run.console.note(&fault.to_string());
        }
        self.files.refused = Some(fault);
    }

    pub(super) fn set_param(&mut self, name: String, value: Option<f64>) {
        if value.is_none_or(f64::is_finite) {
            self.files.tuned.insert(name.clone());
            self.files.params.insert(name, value);
        }
    }

    /// The present load, with the parameters that wait for one.
    fn next_load(&mut self) -> Load {
        let mut load = self.present_load();
        for (name, value) in std::mem::take(&mut self.files.params) {
            self.edited = true;
            match value {
                Some(value) => load.setup.options.params.insert(name, value),
                None => load.setup.options.params.remove(&name),
            };
        }
        load
    }

    pub(super) fn apply_params(&mut self) {
        if !self.files.params.is_empty() && self.viewed().is_some() {
            self.leave_past();
            let load = self.next_load();
            if let Err(rejected) = self.reload(load) {
                self.refuse(rejected.fault);
            }
        }
    }

    fn start(&mut self, load: Load) -> Result<(), Rejected> {
        self.run.restart(load)?;
        self.waiting.clear();
        self.draft.forget_plan();
        (self.past, self.files.refused) = (None, None);
        (self.stalled, self.stale, self.edited) = (0, true, false);
        self.set_paused(false);
        Ok(())
    }

    pub(super) fn restart(&mut self) {
        self.release();
        let load = self.next_load();
        let edited = self.edited;
        match self.start(load) {
            Ok(()) if edited => self.ghosts = std::mem::take(&mut self.tracer).into_ghosts(),
            Ok(()) => {}
            Err(rejected) => self.refuse(rejected.fault),
        }
        self.refresh_frame();
    }

    pub(super) fn new_seed(&mut self) {
        self.release();
        let (mut load, seed) = (self.next_load(), random_seed());
        load.setup.options.seed = seed;
        match self.start(load) {
            Ok(()) => {
                self.ghosts = Ghosts::default();
                self.tell(Ok(format!("seed {seed}")));
            }
            Err(rejected) => self.refuse(rejected.fault),
        }
        self.refresh_frame();
    }

    pub(super) fn open(&mut self, level: &Path) {
        self.open_sources(Sources::open(level));
    }

    /// A level that does not load is watched, and takes over once it does.
    fn open_sources(&mut self, sources: Sources) {
        let options =
            Options { seed: self.run.machine().setup().options.seed, ..Options::default() };
        let threads = self.run.machine().setup().threads;
        let setup = Setup { options, shown: self.shown, threads, ..Setup::default() };
        let outcome = self.start(Load { sources, setup });
        if outcome.is_ok() {
            (self.ghosts, self.selection, self.draft, self.files) = Default::default();
            self.refresh_frame();
        }
        self.note_attempt(outcome, "opened");
    }

    fn note_attempt(&mut self, outcome: Result<(), Rejected>, done: &str) {
        (self.files.rejected, self.files.aimed_at, self.changed) = (outcome.err(), None, true);
        match &self.files.rejected {
            Some(rejected) => self.run.console.note(&format!("{:#}", rejected.fault)),
            None => {
                let name = self.run.machine().sources().name().to_owned();
                let refusal = self.notices.pop_back_if(|it| it.refusal && it.posted == self.now);
                self.tell(Ok(format!("{done} {name}")));
                // What went amiss on the way is the more important news.
                self.notices.extend(refusal);
            }
        }
    }

    /// Reloads if a save has ended and has changed something.
    pub(super) fn look_at_files(&mut self) {
        self.aim_watch();
        let (run, rejected) = (&self.run, &self.files.rejected);
        let changed = || changed_level(&run.machine().sources(), rejected.as_ref());
        self.watch.poll(self.now, || changed().is_some());
        if self.watch.take_save(self.now) {
            self.files.saved = changed();
            // Folders and links may have come or gone, even if no content has changed.
            self.files.aimed_at = None;
        }
        if self.viewed().is_some()
            && let Some(sources) = self.files.saved.take()
        {
            if sources.name() == self.run.machine().sources().name() {
                let outcome = self.reload_files(sources);
                self.note_attempt(outcome, "reloaded");
            } else {
                self.close_editor();
                self.open_sources(sources);
            }
        }
        self.aim_watch();
    }

    fn aim_watch(&mut self) {
        let running = self.run.machine().sources();
        let version = (self.run.number, self.run.player.reloads, running.file_count());
        if self.files.aimed_at.replace(version) != Some(version) {
            let rejected = self.files.rejected.iter().flat_map(|rejected| rejected.sources.tried());
            // A file may have changed between its reading and the start of its watch.
            if self.watch.aim(running.tried().chain(rejected)) {
                self.watch.suspect(self.now);
            }
        }
    }
}

/// The level to load afresh, if any file differs from what was last read of it.
fn changed_level(running: &Sources, rejected: Option<&Rejected>) -> Option<Sources> {
    let rejected = rejected.map(|rejected| &*rejected.sources);
    let running = Some(running).filter(|it| rejected.is_none_or(|bad| bad.name() != it.name()));
    rejected.into_iter().chain(running).find(|sources| sources.changed()).map(Sources::reopened)
}
