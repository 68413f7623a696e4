//! The mods that run after a level.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::search::Folder;
use super::{File, Sources, decoded};
use crate::fault::{Fault, Origin};

#[derive(Clone, Debug)]
pub(super) struct Mod {
    pub name: Arc<str>,
    pub path: Option<PathBuf>,
    /// Where its modules are looked for, before the bundled scripts.
    pub folders: Vec<Folder>,
}

impl Sources {
    /// Adds a mod after the others. One that is already there stays where it is.
    pub fn with_mod(mut self, path: &Path) -> Self {
        let name: Arc<str> = path.to_string_lossy().into();
        if self.mods.iter().all(|known| known.name != name) {
            self.mods.push(Mod { name, path: Some(path.into()), folders: Folder::around(path) });
        }
        self
    }

    /// The same, for sources that are [restored](Self::restored).
    pub fn with_sealed_mod(mut self, name: Arc<str>, folders: Vec<String>) -> Self {
        let folders = folders.into_iter().map(Folder::sealed).collect();
        self.mods.push(Mod { name, path: None, folders });
        self
    }

    /// With the mods of `other` in place of its own.
    pub fn with_mods_of(self, other: &Self) -> Self {
        Self { mods: other.mods.clone(), ..self }
    }

    pub fn keeping_mods(mut self, keep: impl Fn(&str) -> bool) -> Self {
        self.mods.retain(|known| keep(&known.name));
        self
    }

    /// The name of each mod, in the order in which they run, with its [folders](Self::folders).
    pub fn mods(&self) -> impl Iterator<Item = (&Arc<str>, Vec<String>)> {
        let prefixes = |it: &Mod| it.folders.iter().map(|folder| folder.prefix.clone()).collect();
        self.mods.iter().map(move |it| (&it.name, prefixes(it)))
    }

    /// A mod's own file, by its place among the mods.
    pub fn mod_file(&mut self, index: usize) -> Result<File, Fault> {
        let Mod { name, path, .. } = self.mods[index].clone();
        let content = self.look_up(&name, path);
        decoded(&name, &content, false)?.ok_or_else(|| Origin::new(name, 0).fault("no such file"))
    }
}
