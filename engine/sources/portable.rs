//! Making a level whole for another computer: with the files that it may ask for later, and no path of this one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::search::{BUNDLED, MOST_FILES};
use super::{Sources, assets};
use crate::media::Role;

impl Sources {
    /// Reads what callbacks may ask for, as far as the Lua shows it.
    pub fn read_ahead(&mut self) {
        let mut known = 0;
        while std::mem::replace(&mut known, self.file_count()) != known {
            self.find_required_modules();
        }
        self.find_quoted_assets();
        self.find_computed_assets();
    }

    fn find_required_modules(&mut self) {
        for text in self.script_texts() {
            let pieces: Vec<_> = text.split(['"', '\'']).collect();
            let is_required =
                |pair: &&[&str]| pair[0].trim_end_matches([' ', '(', ',']).ends_with("require");
            for pair in pieces.windows(2).filter(is_required) {
                self.module(pair[1]).ok();
                (0..self.mods.len()).for_each(|index| drop(self.module_of_mod(index, pair[1])));
            }
        }
    }

    /// A piece of a name, such as `".png"` or `"hit%d.wav"`, stands for all that end so under `assets/`.
    fn find_computed_assets(&mut self) {
        let texts = self.script_texts();
        let pieces = texts.iter().flat_map(|text| text.split(['"', '\'']));
        let role_of =
            |name: &str| [Role::Picture, Role::Sound].into_iter().find(|role| role.takes(name));
        let computed =
            pieces.filter(|it| role_of(it).is_some_and(|role| self.asset(it, role).is_err()));
        let endings: BTreeSet<_> = computed
            .filter_map(|it| it.rsplit(['%', '/']).next()?.rsplit_once('.'))
            .map(|(_, ending)| format!(".{ending}"))
            .collect();
        let homes = self.mods.iter().flat_map(|it| it.folders.first()).chain(self.folders.first());
        let mut unlisted: Vec<_> =
            homes.filter_map(|it| Some((it.path()?.join(assets::FOLDER), String::new()))).collect();
        while let Some((folder, prefix)) = unlisted.pop().filter(|_| !endings.is_empty()) {
            for entry in folder.read_dir().into_iter().flatten().flatten().take(MOST_FILES) {
                let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    unlisted.push((entry.path(), format!("{name}/")));
                } else if let Some(role) =
                    role_of(&name).filter(|_| endings.iter().any(|it| name.ends_with(it)))
                {
                    self.asset(&name, role).ok();
                }
            }
        }
    }

    /// Sealed, with every name made relative to the nearest folder that holds them all.
    pub fn portable(&self) -> Self {
        let found: Vec<_> =
            self.files.iter().filter(|(_, it)| it.content.bytes().is_some()).collect();
        let absolute = |name: &str| {
            std::path::absolute(Path::new(".").join(name)).unwrap_or_else(|_| name.into())
        };
        let on_disk =
            found.iter().filter(|(_, it)| it.path.is_some()).map(|(name, _)| absolute(name));
        let root = on_disk.filter_map(|file| file.parent().map(Path::to_owned)).reduce(|a, b| {
            a.iter().zip(&b).take_while(|(a, b)| a == b).map(|(part, _)| part).collect::<PathBuf>()
        });
        let relative = |name: &str| {
            let path = absolute(name);
            let parts =
                path.strip_prefix(root.as_ref()?).ok()?.iter().map(|part| part.to_string_lossy());
            Some(parts.collect::<Vec<_>>().join("/"))
        };
        let renamed =
            |name: &Arc<str>| match self.path_of(name).filter(|_| !name.starts_with(BUNDLED)) {
                Some(_) => relative(name).map_or_else(|| Arc::clone(name), Arc::from),
                None => Arc::clone(name),
            };
        // A folder outside the root holds nothing that was read.
        let folders = |prefixes: Vec<String>| {
            let inside = prefixes.iter().filter_map(|prefix| relative(prefix));
            inside.map(|it| if it.is_empty() { it } else { it + "/" }).collect()
        };
        let files = found.iter().map(|(name, it)| (renamed(name), it.content.clone()));
        let level = Self::restored(
            renamed(&self.name),
            folders(self.folders().map(String::from).collect()),
            files,
        );
        self.mods().fold(level, |all, (name, prefixes)| {
            all.with_sealed_mod(renamed(name), folders(prefixes))
        })
    }
}
