//! A temporary file beside a target, which replaces the target only when it is complete.

use std::fmt::Display;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Dropping it removes the temporary file.
pub(crate) struct Draft {
    file: NamedTempFile,
    /// As the user gave it, for messages.
    name: PathBuf,
    /// Absolute, and with links followed.
    target: PathBuf,
}

impl Draft {
    pub fn beside(name: &Path) -> Result<Self, String> {
        let target = name
            .canonicalize()
            .or_else(|_| std::path::absolute(name))
            .map_err(|why| cannot_write(name, why))?;
        let existing = fs::metadata(&target).ok();
        match &existing {
            Some(old) if old.is_dir() => return Err(cannot_write(name, "it is a folder")),
            Some(old) if !old.is_file() => {
                return Err(cannot_write(name, "it is not an ordinary file"));
            }
            Some(old) if old.permissions().readonly() => {
                return Err(cannot_write(name, "it is read-only"));
            }
            _ => {}
        }
        let folder = target.parent().filter(|folder| folder.is_dir());
        let folder = folder.ok_or_else(|| cannot_write(name, "its folder does not exist"))?;
        // Opened here, since tempfile's own files are private to their owner.
        let file = tempfile::Builder::new()
            .prefix(".kugi-")
            .suffix(".part")
            .make_in(folder, |path| File::create_new(path));
        let file = file.map_err(|why| cannot_write(name, why))?;
        if let Some(old) = existing {
            // Some file systems have no permissions to keep.
            let _ = file.as_file().set_permissions(old.permissions());
        }
        Ok(Self { file, name: name.to_owned(), target })
    }

    pub fn file(&self) -> Result<File, String> {
        self.file.as_file().try_clone().map_err(|why| self.error(why))
    }

    /// The temporary file's absolute path.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn error(&self, why: impl Display) -> String {
        cannot_write(&self.name, why)
    }

    pub fn commit(self) -> Result<(), String> {
        self.file.as_file().sync_all().map_err(|why| self.error(why))?;
        self.file.persist(&self.target).map(drop).map_err(|why| cannot_write(&self.name, why.error))
    }
}

pub(crate) fn cannot_write(name: &Path, why: impl Display) -> String {
    format!("{}: cannot write: {why}", name.display())
}
