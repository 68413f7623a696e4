//! CSV files, which replace their target only when they are complete.

use std::borrow::Cow;
use std::fs::File;
use std::path::Path;

use super::{Failure, Outcome};
use crate::draft::Draft;

pub(super) struct Spreadsheet {
    draft: Draft,
    writer: csv::Writer<File>,
}

impl Spreadsheet {
    /// Finds a bad target before the long work.
    pub fn create(path: &Path) -> Result<Self, Failure> {
        if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("lua")) {
            return Err(Failure::Usage(format!("{}: a table cannot end in .lua", path.display())));
        }
        let draft = Draft::beside(path).map_err(Failure::Fault)?;
        let writer = csv::Writer::from_writer(draft.file().map_err(Failure::Fault)?);
        Ok(Self { draft, writer })
    }

    pub fn row(&mut self, cells: impl serde::Serialize) -> Outcome {
        self.writer.serialize(cells).map_err(|why| self.failure(why))
    }

    pub fn failure(&self, why: impl std::fmt::Display) -> Failure {
        Failure::Fault(self.draft.error(why))
    }

    pub fn finish(mut self) -> Outcome {
        self.writer.flush().map_err(|why| self.failure(why))?;
        self.draft.commit().map_err(Failure::Fault)
    }
}

/// A name as a cell. An apostrophe keeps a spreadsheet from running it as a formula.
pub(super) fn text(name: &str) -> Cow<'_, str> {
    let is_formula =
        name.trim_start().starts_with(['=', '+', '-', '@']) || name.starts_with(['\t', '\r']);
    if is_formula { format!("'{name}").into() } else { name.into() }
}
