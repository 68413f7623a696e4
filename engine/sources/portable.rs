//! Making a level whole for another computer: finding what it could ask for, and dropping the paths of this one.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::search::{BUNDLED, MOST_FILES};
use super::{Content, Sources, assets, bundled};

/// Links can make folders endlessly deep.
const DEEPEST: usize = 8;

impl Sources {
    /// The files that were found, but for bundled ones.
    pub fn own_files(&self) -> impl Iterator<Item = &Arc<str>> {
        let found = self.files.iter().filter(|(_, it)| it.content.bytes().is_some());
        found.map(|(name, _)| name).filter(|name| !name.starts_with(BUNDLED))
    }

    /// The names that start so, of all the files that the level could ask for. With no start, only of those under `assets/`.
    pub fn names_starting(&self, start: &str) -> BTreeSet<String> {
        let folders = self
            .mods
            .iter()
            .flat_map(|it| &it.folders)
            .chain(&self.folders)
            .filter_map(|it| it.path());
        let homes = folders.flat_map(|it| {
            [Some(it.join(assets::FOLDER)), (!start.is_empty()).then(|| it.join("."))]
        });
        let mut names: BTreeSet<_> =
            bundled::asset_names().filter(|it| it.starts_with(start)).map(String::from).collect();
        for home in homes.flatten() {
            let mut unlisted = vec![String::new()];
            while let Some(prefix) = unlisted.pop().filter(|_| names.len() < MOST_FILES) {
                for entry in home.join(&prefix).read_dir().into_iter().flatten().flatten() {
                    let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
                    let inside = format!("{name}/");
                    if !(name.starts_with(start) || start.starts_with(&inside))
                        || name.matches('/').count() > DEEPEST
                    {
                        continue;
                    }
                    if entry.path().is_dir() {
                        unlisted.push(inside)
                    } else {
                        names.insert(name);
                    }
                }
            }
        }
        names
    }

    /// Sealed, with its Lua in UTF-8, and with names that tell nothing of the folders above the level and its mods.
    pub fn portable(&self) -> Self {
        let on_disk = |name: &str| self.path_of(name).map(whole_path);
        let folders = self.folders.iter().chain(self.mods.iter().flat_map(|it| &it.folders));
        let files: Vec<_> = self.own_files().filter_map(|name| on_disk(name)).collect();
        let mut used: Vec<_> = folders.filter_map(|it| it.path().map(whole_path)).collect();
        used.retain(|folder| files.iter().any(|file| file.starts_with(folder)));
        let is_outermost =
            |it: &&PathBuf| !used.iter().any(|other| other != *it && it.starts_with(other));
        let roots: Vec<_> = used.iter().filter(is_outermost).collect();
        // The level's own root has no name. No name within that can start with two dots.
        let renamed = |path: &Path| {
            let (place, root) =
                roots.iter().enumerate().find(|(_, root)| path.starts_with(root))?;
            let first = match on_disk(&self.name) {
                Some(level) if level.starts_with(root) => None,
                Some(_) if place == 1 && root.ends_with("scripts") => Some("../scripts".into()),
                _ => Some(format!("../mod{}", place + usize::from(self.path.is_none()))),
            };
            let rest =
                path.strip_prefix(root).ok()?.iter().map(|it| it.to_string_lossy().into_owned());
            Some(first.into_iter().chain(rest).collect::<Vec<_>>().join("/"))
        };
        let file_name = |name: &Arc<str>| {
            on_disk(name).and_then(|it| renamed(&it)).map_or_else(|| Arc::clone(name), Arc::from)
        };
        let prefixes = |folders: &[super::Folder]| {
            let kept = folders.iter().filter_map(|it| renamed(&whole_path(it.path()?)));
            kept.map(|it| if it.is_empty() { it } else { it + "/" }).collect()
        };
        let content = |name: &str| {
            self.script_text(name)
                .map(|text| Content::Text(text.into()))
                .or_else(|| self.content_of(name))
        };
        let found = self.files.keys().filter(|name| self.bytes_of(name).is_some());
        let files = found.filter_map(|name| Some((file_name(name), content(name)?)));
        let level = Self::restored(file_name(&self.name), prefixes(&self.folders), files);
        self.mods
            .iter()
            .fold(level, |all, it| all.with_sealed_mod(file_name(&it.name), prefixes(&it.folders)))
    }
}

/// Absolute, and with no `..`.
fn whole_path(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    absolute.components().fold(PathBuf::new(), |mut whole, part| {
        if part == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part)
        }
        whole
    })
}
