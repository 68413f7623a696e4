//! Telling when a level's files may have changed, however an editor saves them.
//!
//! A watch on a file dies when the file is replaced, so it is the folders that are watched.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use web_time::{Duration, Instant};

/// A save is a burst of events. It counts as over after this much quiet.
const QUIET: Duration = Duration::from_millis(15);
/// How long to wait for a writer that has the file open, or for a file that has gone to come back.
const PATIENCE: Duration = Duration::from_millis(400);
/// Files that never rest are read after this long all the same.
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// Some changes send no event, as on a network drive, so the files are also read this often.
const POLL: Duration = Duration::from_secs(1);
const MOST_LINKS: usize = 40;

pub(super) struct Watch {
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    /// The files, and every link and folder on the way to them.
    names: BTreeSet<PathBuf>,
    /// When the present burst began, and when it counts as over.
    burst: Option<(Instant, Instant)>,
    /// Files that have been written to and not yet closed.
    open: BTreeSet<PathBuf>,
    next_poll: Instant,
}

impl Watch {
    /// Without events it still polls.
    pub fn new(now: Instant) -> Self {
        Self {
            watcher: None,
            folders: BTreeSet::new(),
            names: BTreeSet::new(),
            burst: None,
            open: BTreeSet::new(),
            next_poll: now + POLL,
        }
    }

    /// Has events sent to `deliver`, which should pass them on to [`Self::hear`].
    pub fn listen(&mut self, deliver: impl Fn(Event) + Send + 'static) {
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let handler = move |event: notify::Result<Event>| event.into_iter().for_each(&deliver);
        let config = notify::Config::default().with_event_kinds(kinds);
        self.watcher = RecommendedWatcher::new(handler, config).ok();
    }

    /// Watches these files, which need not exist, and no others. Returns whether anything is newly watched.
    pub fn aim<'a>(&mut self, files: impl Iterator<Item = &'a Path>) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let names = std::mem::take(&mut self.names);
        let mut folders = BTreeSet::new();
        files.for_each(|file| follow(file, &mut self.names, &mut folders));
        for old in self.folders.difference(&folders) {
            watcher.unwatch(old).ok();
        }
        folders.retain(|folder| {
            self.folders.contains(folder)
                || watcher.watch(folder, RecursiveMode::NonRecursive).is_ok()
        });
        let is_new = !folders.is_subset(&self.folders) || !self.names.is_subset(&names);
        self.folders = folders;
        is_new
    }

    pub fn hear(&mut self, event: &Event, now: Instant) {
        let mut wait = event.need_rescan().then_some(QUIET);
        for path in event.paths.iter().filter(|path| self.names.contains(*path)) {
            match event.kind {
                // Only Linux tells when a writer has finished.
                EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                    self.open.insert(path.clone());
                }
                EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)) => {
                    self.open.remove(path);
                    // A folder that comes back is another folder, and needs a new watch.
                    if let (true, Some(watcher)) = (self.folders.remove(path), &mut self.watcher) {
                        watcher.unwatch(path).ok();
                    }
                }
                EventKind::Access(AccessKind::Close(AccessMode::Write)) => {
                    self.open.remove(path);
                }
                EventKind::Access(_) => continue,
                _ => {}
            }
            let settled = self.open.is_empty() && path.symlink_metadata().is_ok();
            wait = Some(if settled { QUIET } else { PATIENCE });
        }
        if let Some(wait) = wait {
            let began = self.burst.map_or(now, |(began, _)| began);
            self.burst = Some((began, (now + wait).min(began + LONGEST_WAIT)));
        }
    }

    /// Asks for a look at the files as if one had just been saved.
    pub fn suspect(&mut self, now: Instant) {
        self.burst.get_or_insert((now, now + QUIET));
    }

    /// When the next look is due.
    pub fn deadline(&self) -> Instant {
        self.burst.map_or(self.next_poll, |(_, end)| end)
    }

    /// Whether a burst has ended. Each does so once.
    pub fn take_save(&mut self, now: Instant) -> bool {
        let over = self.burst.take_if(|&mut (_, end)| end <= now).is_some();
        if over {
            self.open.clear();
        }
        over
    }

    /// Calls `changed` when a poll is due, and seldom enough that large files cost little.
    pub fn poll(&mut self, now: Instant, changed: impl FnOnce() -> bool) {
        if self.burst.is_none() && self.next_poll <= now {
            let began = Instant::now();
            // The save may be under way, with its events still to come.
            if changed() {
                self.suspect(now);
            }
            self.next_poll = now + POLL.max(100 * began.elapsed());
        }
    }
}

/// Walks a path as the system would, noting each name on the way, and the folders that hold its
/// links and its end or first missing name.
fn follow(file: &Path, names: &mut BTreeSet<PathBuf>, folders: &mut BTreeSet<PathBuf>) {
    let Ok(mut rest) = std::path::absolute(file) else { return };
    let (mut folder, mut links) = (PathBuf::new(), 0);
    loop {
        let mut components = rest.components();
        let Some(component) = components.next() else { return };
        let mut after = components.as_path().to_owned();
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(folder.pop()),
            Component::Prefix(_) | Component::RootDir => folder.push(component),
            Component::Normal(name) => {
                let path = folder.join(name);
                names.insert(path.clone());
                if let Ok(target) = path.read_link() {
                    folders.insert(folder.clone());
                    (after, links) = (target.join(after), links + 1);
                } else if path.is_dir() && after.components().next().is_some() {
                    folder = path;
                } else {
                    folders.insert(folder);
                    return;
                }
            }
        }
        if links > MOST_LINKS {
            return;
        }
        rest = after;
    }
}
