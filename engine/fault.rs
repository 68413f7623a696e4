//! What went wrong in a level or file, and where.

use std::fmt;
use std::sync::Arc;

/// A place in a source file. Line 0 stands for the file as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Origin {
    pub file: Arc<str>,
    pub line: u32,
}

impl Origin {
    pub fn new(file: impl Into<Arc<str>>, line: u32) -> Self {
        Self { file: file.into(), line }
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        Fault { origin: self.clone(), message: message.into(), traceback: Box::default() }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.file))?;
        if self.line > 0 {
            write!(f, ":{}", self.line)?;
        }
        Ok(())
    }
}

/// A fault in a level or file. It displays as `file:line: message`, and with `{:#}` its traceback follows.
#[derive(Clone, Debug, Eq)]
pub struct Fault {
    pub(crate) origin: Origin,
    pub(crate) message: String,
    /// The calls that led to it, innermost first, and then whose callback it was.
    pub(crate) traceback: Box<[String]>,
}

/// The same fault can be reached in many ways.
impl PartialEq for Fault {
    fn eq(&self, other: &Self) -> bool {
        (&self.origin, &self.message) == (&other.origin, &other.message)
    }
}

impl Fault {
    /// The file at fault.
    pub fn file(&self) -> &str {
        &self.origin.file
    }

    /// The line at fault, unless the fault concerns the file as a whole.
    pub fn line(&self) -> Option<u32> {
        (self.origin.line > 0).then_some(self.origin.line)
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.origin, printable(&self.message))?;
        let shown = if f.alternate() { &self.traceback[..] } else { &[] };
        shown.iter().try_for_each(|line| write!(f, "\n  {}", printable(line)))
    }
}

impl std::error::Error for Fault {}

/// Whether a character is a command to a terminal, or reorders the text round it.
pub(crate) fn steers_terminal(c: char) -> bool {
    let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    (c.is_control() && c != '\n' && c != '\t') || reorders_text
}

/// Spells out control characters, so that a level's text cannot steer a terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if steers_terminal(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// The choice that `given` most likely misspells, if one is near.
pub(crate) fn nearest<'a>(
    given: &str,
    choices: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    const LONGEST_NAME: usize = 64;
    if given.len() > LONGEST_NAME {
        return None;
    }
    let given = given.to_lowercase();
    choices
        .into_iter()
        .filter(|choice| choice.len() <= LONGEST_NAME)
        .map(|choice| (strsim::osa_distance(&given, &choice.to_lowercase()), choice))
        .filter(|&(distance, choice)| 3 * distance <= given.len().max(choice.len()))
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, choice)| choice)
}

/// The tail of a message about an unknown name: empty unless a choice is near.
pub(crate) fn did_you_mean<'a>(given: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    nearest(given, choices).map_or_else(String::new, |near| format!("; did you mean '{near}'?"))
}
