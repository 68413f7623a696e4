//! Reads a recording's lines from its file, as often as they are wanted.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::sync::{Arc, Mutex, PoisonError};

use serde::de::IgnoredAny;

use super::wire::{FILM_KEYS, Line};
use crate::fault::{Fault, Origin};

const LONGEST_LINE: u64 = 2 << 30;

/// Where a line begins.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    offset: u64,
    /// How many come before it.
    line: u32,
}

/// The lines from a start or a rewind up to the next.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub from: Place,
    pub to: Place,
    /// The tick that it begins at, and the last that no rewind has taken back.
    pub first: u64,
    pub last: u64,
}

#[derive(Clone)]
pub(super) struct Lines {
    file: Arc<Mutex<BufReader<File>>>,
    origin: Origin,
    pub place: Place,
    /// Passes over what a film can do without, if it does not understand that.
    pub is_lenient: bool,
}

impl Lines {
    pub fn new(origin: Origin, file: File) -> Self {
        let file = Arc::new(Mutex::new(BufReader::new(file)));
        Self { file, origin, place: Place::default(), is_lenient: false }
    }

    pub fn bytes(&mut self, limit: u64) -> Result<Vec<u8>, Fault> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = Vec::new();
        let mut read = || {
            let at = file.stream_position()?;
            file.seek_relative(self.place.offset.wrapping_sub(at) as i64)?;
            file.by_ref().take(limit).read_until(b'\n', &mut bytes)
        };
        self.place.offset += read().map_err(|error| unreadable(&self.origin, &error))? as u64;
        self.place.line = self.place.line.saturating_add(1);
        Ok(bytes)
    }

    /// `None` at the end, or at a last line that is cut off.
    pub fn next(&mut self) -> Result<Option<Line>, Fault> {
        loop {
            let bytes = self.bytes(LONGEST_LINE)?;
            let is_last = !bytes.ends_with(b"\n") && (bytes.len() as u64) < LONGEST_LINE;
            match serde_json::from_slice(&bytes) {
                Ok(line) => return Ok(Some(line)),
                Err(error) if error.is_eof() && is_last => return Ok(None),
                Err(_) if bytes.trim_ascii().is_empty() => {}
                Err(_) if self.is_lenient && is_not_for_films(&bytes) => {}
                Err(error) => return Err(self.damaged(&without_place(&error))),
            }
        }
    }

    /// Blames the line that was read last.
    pub fn damaged(&self, why: &str) -> Fault {
        let place = Origin { line: self.place.line, ..self.origin.clone() };
        place.fault(format!("the recording is damaged: {why}"))
    }
}

fn is_not_for_films(line: &[u8]) -> bool {
    let object = serde_json::from_slice::<BTreeMap<String, IgnoredAny>>(line);
    object.is_ok_and(|object| FILM_KEYS.iter().all(|&key| !object.contains_key(key)))
}

/// Goes through the lines of one run. A clone goes on from the same place.
#[derive(Clone)]
pub(super) struct Cursor {
    lines: Lines,
    spans: Arc<[Span]>,
    span: usize,
}

impl Cursor {
    pub fn new(lines: &Lines, spans: &[Span]) -> Self {
        let place = spans.first().map_or(lines.place, |span| span.from);
        Self { lines: Lines { place, ..lines.clone() }, spans: spans.into(), span: 0 }
    }

    pub fn next(&mut self) -> Result<Option<Line>, Fault> {
        while let Some(span) = self.spans.get(self.span) {
            if self.lines.place.offset < span.to.offset {
                return self.lines.next();
            }
            self.skip_to_rewind();
        }
        Ok(None)
    }

    /// Whether what the last line says of a tick has not been taken back.
    pub fn counts(&self, tick: u64) -> bool {
        self.spans.get(self.span).is_some_and(|span| tick <= span.last)
    }

    pub fn skip_to_rewind(&mut self) {
        self.span += 1;
        self.lines.place = self.spans.get(self.span).map_or(self.lines.place, |span| span.from);
    }

    pub fn damaged(&self, why: &str) -> Fault {
        self.lines.damaged(why)
    }
}

/// The parser counts lines within the one that it was given, and may quote all of it.
pub(super) fn without_place(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(why, _)| why).chars().take(200).collect()
}

pub(super) fn unreadable(origin: &Origin, error: &io::Error) -> Fault {
    match error.kind() {
        io::ErrorKind::NotFound => origin.fault("no such file"),
        _ => origin.fault(format!("cannot be read: {error}")),
    }
}
