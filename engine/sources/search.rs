//! From a module's name to its file.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::disk::Content;
use super::{Entry, File, Sources, bundled, bundled_scripts, decoded};
use crate::fault::{Fault, did_you_mean};
use crate::media::Role;

/// Starts the shown name of a bundled script, to tell it from a user's file in `scripts/`.
pub(super) const BUNDLED: &str = "(bundled)/";
pub(super) const LONGEST_NAME: usize = 200;
/// Every path tried is remembered and watched, so their number needs a bound.
pub(super) const MOST_FILES: usize = 20_000;

/// Why `require` has no file to load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ModuleError {
    BadName(String),
    NotFound {
        name: String,
        tried: Vec<Arc<str>>,
    },
    TooManyFiles,
    /// The file is there, but is no Lua source.
    Unreadable(Fault),
}

impl fmt::Display for ModuleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadName(name) => write!(
                f,
                "'{name}' is not a module name: write \"a.b\" for a/b.lua in the level's folder"
            ),
            Self::NotFound { name, tried } => {
                write!(f, "module '{name}' not found in ")?;
                if !tried.is_empty() {
                    write!(f, "{} or ", tried.join(", "))?;
                }
                write!(f, "the bundled scripts{}", hint(name))
            }
            Self::TooManyFiles => write!(f, "require has tried its limit of {MOST_FILES} files"),
            Self::Unreadable(fault) => fault.fmt(f),
        }
    }
}

fn hint(name: &str) -> String {
    if let Some(stem) = name.strip_suffix(".lua") {
        return format!("; did you mean '{stem}'?");
    }
    let names: Vec<String> = bundled_scripts()
        .map(|(path, _)| path.trim_end_matches(".lua").replace('/', "."))
        .collect();
    let in_subfolder = names.iter().find(|known| known.ends_with(&format!(".{name}")));
    did_you_mean(in_subfolder.map_or(name, String::as_str), names.iter().map(String::as_str))
}

/// A folder that modules may come from.
#[derive(Clone, Debug)]
pub(super) struct Folder {
    /// Starts the shown name of each file in it.
    pub prefix: String,
    path: Option<PathBuf>,
}

impl Folder {
    /// The level's folder, then `scripts/` in it, then `scripts/` beside it.
    pub fn around(level: &Path) -> Vec<Self> {
        let home = level.parent().unwrap_or(Path::new(""));
        let above = match (home.components().next_back(), home.parent()) {
            (Some(Component::Normal(_)), Some(parent)) => parent.to_owned(),
            _ => home.join(".."),
        };
        let mut paths = vec![home.to_owned(), home.join("scripts")];
        if above.join("scripts") != home {
            paths.push(above.join("scripts"));
        }
        let folder = |path: PathBuf| Self {
            prefix: path.join("").to_string_lossy().into_owned(),
            path: Some(path),
        };
        paths.into_iter().map(folder).collect()
    }

    pub fn sealed(prefix: String) -> Self {
        Self { prefix, path: None }
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn seal(&mut self) {
        self.path = None;
    }
}

impl Sources {
    /// The file that `require(name)` loads.
    pub fn module(&mut self, name: &str) -> Result<File, ModuleError> {
        self.module_in(self.folders.clone(), name)
    }

    /// The same in a mod, which is given by its place among them.
    pub fn module_of_mod(&mut self, index: usize, name: &str) -> Result<File, ModuleError> {
        self.module_in(self.mods[index].folders.clone(), name)
    }

    /// The names of the behaviours that the level can require, in order.
    pub fn behaviours(&self) -> BTreeSet<String> {
        let bundled = bundled_scripts().filter_map(|(path, _)| path.strip_prefix("behaviours/"));
        let files = self.listed("behaviours").chain(bundled.map(String::from));
        let names = files.filter_map(|file| Some(file.strip_suffix(".lua")?.to_owned()));
        names.filter(|name| !name.contains('.')).collect()
    }

    /// The same for the pictures that lie beside it, or in `assets/`.
    pub fn pictures(&self) -> BTreeSet<String> {
        let files = self.listed("").chain(self.listed(super::assets::FOLDER));
        files.filter(|name| Role::Picture.takes(name) && !name.starts_with('.')).collect()
    }

    /// The names of the files in a folder of this name, in each that is searched.
    fn listed(&self, folder: &str) -> impl Iterator<Item = String> {
        let folders = self
            .folders
            .iter()
            .filter_map(move |it| it.path()?.join(".").join(folder).read_dir().ok());
        folders.flatten().take(MOST_FILES).filter_map(|it| it.ok()?.file_name().into_string().ok())
    }

    fn module_in(&mut self, folders: Vec<Folder>, name: &str) -> Result<File, ModuleError> {
        let candidates = candidates(name)?;
        let mut tried = Vec::new();
        for folder in folders {
            for relative in &candidates {
                let shown: Arc<str> = format!("{}{relative}", folder.prefix).into();
                if self.files.len() >= MOST_FILES && !self.files.contains_key(&shown) {
                    return Err(ModuleError::TooManyFiles);
                }
                let content = self.look_up(&shown, folder.path.as_ref().map(|p| p.join(relative)));
                match decoded(&shown, &content, false).map_err(ModuleError::Unreadable)? {
                    Some(file) => return Ok(file),
                    None => tried.push(shown),
                }
            }
        }
        self.bundled_module(name).map_err(|error| match error {
            ModuleError::NotFound { name, .. } => ModuleError::NotFound { name, tried },
            other => other,
        })
    }

    /// The bundled script of this name, whatever the user's folders hold.
    pub fn bundled_module(&mut self, name: &str) -> Result<File, ModuleError> {
        for relative in candidates(name)? {
            let shown: Arc<str> = format!("{BUNDLED}{relative}").into();
            // An old recording holds every bundled script that its run found. Newer ones were not there.
            if !self.rules.is_legacy()
                && !self.files.contains_key(&shown)
                && let Some(bytes) = bundled::script(&relative)
            {
                self.remember(&shown, Entry { content: Content::of(bytes), path: None });
            }
            let content = self.look_up(&shown, None);
            if let Some(file) = decoded(&shown, &content, true).map_err(ModuleError::Unreadable)? {
                return Ok(file);
            }
        }
        Err(ModuleError::NotFound { name: name.into(), tried: Vec::new() })
    }
}

/// The two relative paths that a name stands for. Dots part folders, so `..` cannot be spelt.
fn candidates(name: &str) -> Result<[String; 2], ModuleError> {
    let is_plain = |part: &str| {
        !part.trim().is_empty() && !part.contains(|c: char| c.is_control() || "\\:".contains(c))
    };
    if name.len() > LONGEST_NAME || !name.split(['.', '/']).all(is_plain) {
        return Err(ModuleError::BadName(name.chars().take(LONGEST_NAME).collect()));
    }
    let stem = name.replace('.', "/");
    Ok([format!("{stem}.lua"), format!("{stem}/init.lua")])
}
