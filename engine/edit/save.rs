//! Replacing a source file, all at once or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::sources::LARGEST_FILE;

/// Replaces the file at `path`, or the one that it links to, if it still holds `expected`.
pub(crate) fn save(path: &Path, expected: &[u8], new: &[u8]) -> Result<(), String> {
    replace(path, expected, new).map_err(|error| {
        let reason = match error.kind() {
            io::ErrorKind::NotFound => "it is no longer there".to_owned(),
            _ => error.to_string(),
        };
        format!("{} was not saved: {reason}", path.display())
    })
}

fn replace(path: &Path, expected: &[u8], new: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path)?;
    let metadata = fs::metadata(&target)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // A rename needs no right to write to the file, and root has every right, so ask both ways.
    if metadata.permissions().readonly() || fs::File::options().write(true).open(&target).is_err() {
        return Err(io::Error::other("it is read-only"));
    }
    if new.len() > LARGEST_FILE {
        return Err(io::Error::other("it would be over the limit of 32 MB"));
    }
    let folder = target.parent().unwrap_or(Path::new("."));
    let mut temporary = tempfile::Builder::new().prefix(".kugi-").tempfile_in(folder)?;
    temporary.write_all(new)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. Anyone else becomes its owner, as with most editors.
        fchown(temporary.as_file(), Some(metadata.uid()), Some(metadata.gid())).ok();
    }
    temporary.as_file().set_permissions(metadata.permissions())?;
    temporary.as_file().sync_all()?;
    // Compared last, to leave another writer the least time to slip in.
    if fs::metadata(&target)?.len() != expected.len() as u64 || fs::read(&target)? != expected {
        return Err(io::Error::other("it has changed since it was loaded"));
    }
    temporary.persist(&target).map(drop).map_err(|failure| failure.error)
}
