//! The files of one level: finding them, reading them and remembering what was read.

mod assets;
mod bundled;
pub(crate) mod decode;
mod disk;
mod mods;
mod portable;
mod search;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::fault::{Fault, Origin, did_you_mean};
use crate::media::has_ending;
use crate::rules::Rules;
pub(crate) use bundled::{bundled_levels, bundled_scripts, editor_types, machine_summaries};
pub(crate) use disk::{Content, LARGEST_FILE};
use mods::Mod;
use search::Folder;

/// A source file, ready for Lua.
#[derive(Clone, Debug)]
pub(crate) struct File {
    /// The name that errors show.
    pub name: Arc<str>,
    /// The decoded text, with the line numbers of the file.
    pub text: Arc<str>,
    /// Whether this is one of the embedded scripts, whose lines errors pass over.
    pub bundled: bool,
}

/// A level, its mods and their modules. A file is read once, so a second look-up gives the same answer.
#[derive(Clone, Debug)]
pub(crate) struct Sources {
    name: Arc<str>,
    path: Option<PathBuf>,
    /// Where modules are looked for, before the bundled scripts.
    folders: Vec<Folder>,
    mods: Vec<Mod>,
    /// Text that is loaded in place of the level's file.
    draft: Option<Content>,
    files: Arc<Files>,
    rules: Rules,
}

/// Every file tried, by the name that errors show.
type Files = BTreeMap<Arc<str>, Entry>;

#[derive(Clone, Debug)]
struct Entry {
    content: Content,
    path: Option<PathBuf>,
}

impl Sources {
    /// Takes a path, or a name: `levels/NAME.lua` if that exists, else the bundled machine.
    pub fn open(level: &Path) -> Self {
        let is_name = level.extension().is_none() && level.components().count() == 1;
        if is_name && !level.is_file() {
            let local = Path::new("levels").join(level).with_extension("lua");
            if local.exists() {
                return Self::on_disk(local);
            }
            if let Some((name, text)) = bundled_levels().find(|(name, _)| level == Path::new(name))
            {
                return Self::inline(&format!("{name}.lua"), text);
            }
        }
        Self::on_disk(level.to_owned())
    }

    /// A level given as text. It can require only bundled scripts.
    pub fn inline(name: &str, text: &str) -> Self {
        let entry = Entry { content: Content::of(text.as_bytes()), path: None };
        let files = Arc::new(BTreeMap::from([(name.into(), entry)]));
        Self::new(name.into(), None, Vec::new(), files)
    }

    fn on_disk(path: PathBuf) -> Self {
        let name = path.to_string_lossy().into();
        let folders = Folder::around(&path);
        Self::new(name, Some(path), folders, Arc::default())
    }

    fn new(name: Arc<str>, path: Option<PathBuf>, folders: Vec<Folder>, files: Arc<Files>) -> Self {
        Self { name, path, folders, mods: Vec::new(), draft: None, files, rules: Rules::Current }
    }

    /// Sealed sources, from the [`folders`](Self::folders) and [`files`](Self::files) of others.
    pub fn restored(
        name: Arc<str>,
        folders: Vec<String>,
        files: impl Iterator<Item = (Arc<str>, Content)>,
    ) -> Self {
        let folders = folders.into_iter().map(Folder::sealed).collect();
        let files = files.map(|(name, content)| (name, Entry { content, path: None })).collect();
        Self::new(name, None, folders, Arc::new(files))
    }

    /// What the name of a module's file starts with, for each folder that is searched.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.folders.iter().map(|folder| &*folder.prefix)
    }

    /// Every file tried, by the name that errors show.
    pub fn files(&self) -> impl Iterator<Item = (&Arc<str>, &Content)> {
        self.files.iter().map(|(name, entry)| (name, &entry.content))
    }

    /// Sets the rules of the machine that reads them.
    pub fn follow(&mut self, rules: Rules) {
        self.rules = rules;
    }

    /// The level's name as errors and reports show it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where the level is on disk, unless it is bundled, inline or sealed.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The level's own file.
    pub fn level(&mut self) -> Result<File, Fault> {
        let name = self.name.clone();
        let content = self.look_up(&name, self.path.clone());
        decoded(&name, self.draft.as_ref().unwrap_or(&content), false)?
            .ok_or_else(|| self.no_such_level())
    }

    /// With this text in place of the level's file, or with none. The file is still watched.
    pub fn with_draft(self, text: Option<&[u8]>) -> Self {
        Self { draft: text.map(Content::of), ..self }
    }

    /// The undecoded text that the level is loaded from, once it has been read.
    pub fn level_bytes(&self) -> &[u8] {
        self.draft
            .as_ref()
            .and_then(Content::bytes)
            .or(self.bytes_of(&self.name))
            .unwrap_or_default()
    }

    /// Whether its text is to come straight from a file that has yet to be read.
    pub fn is_unread(&self) -> bool {
        self.draft.is_none() && self.bytes_of(&self.name).is_none()
    }

    fn no_such_level(&self) -> Fault {
        let origin = Origin::new(self.name.clone(), 0);
        let typed = Path::new(&*self.name);
        let with_extension = typed.with_extension("lua");
        if self.path.is_some() && with_extension.is_file() {
            let near = with_extension.display();
            return origin.fault(format!("no such file; did you mean '{near}'?"));
        }
        if typed.components().count() > 1 {
            return origin.fault("no such file");
        }
        let names: Vec<&str> = bundled_levels().map(|(name, _)| name).collect();
        let stem = self.name.strip_suffix(".lua").unwrap_or(&self.name);
        let hint = did_you_mean(stem, names.iter().copied());
        origin.fault(format!("no such file or bundled machine ({}){hint}", names.join(", ")))
    }

    /// What the file of this name held when it was first asked for.
    fn look_up(&mut self, name: &Arc<str>, path: Option<PathBuf>) -> Content {
        if let Some(entry) = self.files.get(name) {
            return entry.content.clone();
        }
        let Some(path) = path else { return Content::Missing };
        let content = self.read(name, &path);
        self.remember(name, Entry { content: content.clone(), path: Some(path) });
        content
    }

    /// Whether the user has named this file, as the level or as a mod.
    fn is_given(&self, name: &str) -> bool {
        name == &*self.name || self.mods.iter().any(|it| name == &*it.name)
    }

    fn read(&self, name: &str, path: &Path) -> Content {
        if self.is_given(name) {
            disk::read(path)
        } else if has_ending(name, "lua") {
            disk::read_module(path)
        } else {
            disk::read_asset(path)
        }
    }

    fn remember(&mut self, name: &Arc<str>, entry: Entry) {
        Arc::make_mut(&mut self.files).insert(name.clone(), entry);
    }

    /// Every path that was tried, missing ones too.
    pub fn tried(&self) -> impl Iterator<Item = &Path> {
        self.files.values().filter_map(|entry| entry.path.as_deref())
    }

    /// Whether any path that was tried now holds something else.
    pub fn changed(&self) -> bool {
        let is_excess =
            |it: &Entry| matches!(&it.content, Content::Unreadable(why) if why == assets::TOO_MUCH);
        self.files.iter().filter(|(_, entry)| !is_excess(entry)).any(|(name, entry)| {
            entry.path.as_ref().is_some_and(|path| self.read(name, path) != entry.content)
        })
    }

    /// The same level, with nothing remembered of the disk.
    pub fn reopened(&self) -> Self {
        let mut fresh = self.clone().with_draft(None);
        Arc::make_mut(&mut fresh.files).retain(|_, entry| entry.path.is_none());
        fresh
    }

    /// The files read so far, cut off from the disk.
    pub fn sealed(mut self) -> Self {
        self.path = None;
        if let Some(content) = self.draft.take() {
            self.remember(&self.name.clone(), Entry { content, path: None });
        }
        self.folders.iter_mut().for_each(Folder::seal);
        for sealed in &mut self.mods {
            sealed.path = None;
            sealed.folders.iter_mut().for_each(Folder::seal);
        }
        Arc::make_mut(&mut self.files).retain(|_, entry| {
            entry.path = None;
            entry.content != Content::Missing
        });
        self
    }

    /// How many files have been asked for. It never falls.
    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Those of these files that `other` lacks, or holds with other content.
    pub fn beyond(&self, other: &Self) -> Self {
        let mut rest = self.clone();
        Arc::make_mut(&mut rest.files).retain(|name, entry| {
            other.files.get(name).is_none_or(|known| known.content != entry.content)
        });
        rest
    }

    /// Takes in the files of `other`.
    pub fn absorb(&mut self, other: &Self) {
        other.files.iter().for_each(|(name, entry)| self.remember(name, entry.clone()));
    }

    /// Whether this is the same level as `other`, with no file that `other` lacks.
    pub fn is_within(&self, other: &Self) -> bool {
        self.name == other.name
            && self.mods().eq(other.mods())
            && self.beyond(other).files.is_empty()
    }

    /// The undecoded bytes of a file that was read, by the name that errors show.
    pub fn bytes_of(&self, name: &str) -> Option<&[u8]> {
        self.files.get(name)?.content.bytes()
    }

    pub fn content_of(&self, name: &str) -> Option<Content> {
        self.files.get(name).map(|entry| entry.content.clone())
    }

    /// Where a file that was tried is on disk, by the name that errors show.
    pub fn path_of(&self, name: &str) -> Option<&Path> {
        self.files.get(name)?.path.as_deref()
    }

    /// These sources, as if the named file held `bytes`.
    pub fn with_bytes(&self, name: &str, bytes: &[u8]) -> Self {
        let own_path = self.path().filter(|_| name == &*self.name);
        let path = self.path_of(name).or(own_path).map(Path::to_owned);
        let mut changed = self.clone();
        changed.remember(&name.into(), Entry { content: Content::of(bytes), path });
        changed
    }
}

/// The file that `content` stands for, or `None` if it is missing.
fn decoded(name: &Arc<str>, content: &Content, bundled: bool) -> Result<Option<File>, Fault> {
    let fault = |message: &str| Origin::new(name.clone(), 0).fault(message);
    if let Content::Unreadable(reason) = content {
        return Err(fault(reason));
    }
    let Some(bytes) = content.bytes() else { return Ok(None) };
    let text = decode::decode(bytes).map_err(fault)?;
    Ok(Some(File { name: name.clone(), text: text.into(), bundled }))
}
