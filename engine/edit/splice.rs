//! Edits to decoded text, carried over to the file's own bytes.

use std::ops::Range;

use super::tokens::Literal;
use crate::sources::decode::{Encoding, walk};

/// Replaces a span of the decoded text. Lines in the new text end in `\n`.
pub(super) struct Splice {
    span: Range<usize>,
    text: String,
}

impl Splice {
    pub fn insert(at: usize, text: String) -> Self {
        Self { span: at..at, text }
    }

    pub fn delete(span: Range<usize>) -> Self {
        Self { span, text: String::new() }
    }

    pub fn number(old: Literal, new: f64) -> Self {
        Self { span: old.span, text: spell(new) }
    }

    /// Makes the edits in the file's encoding and with its line ends.
    pub fn apply_all(source: &[u8], mut splices: Vec<Self>) -> Vec<u8> {
        splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
        // Two edits can meet only if the moves gave one point twice. The first stands.
        splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
        let encoding = Encoding::of(source);
        let wanted = splices.iter().flat_map(|splice| [splice.span.start, splice.span.end]);
        let mut wanted = wanted.peekable();
        let (mut offsets, mut decoded, mut first_line_end) = (Vec::new(), 0, None);
        walk(source, |c, offset| {
            while wanted.next_if(|&at| at <= decoded).is_some() {
                offsets.push(offset);
            }
            if c == '\n' {
                first_line_end.get_or_insert(offset);
            }
            decoded += c.len_utf8();
        });
        offsets.resize(2 * splices.len(), source.len());

        let sample = first_line_end.map_or(&[][..], |offset| &source[offset..]);
        let is_used = |end: &&str| sample.starts_with(&encoding.encode(end));
        let line_end = ["\r\n", "\r"].into_iter().find(is_used).unwrap_or("\n");
        let (mut result, mut copied) = (Vec::with_capacity(source.len()), 0);
        for (splice, &[start, end]) in splices.iter().zip(offsets.as_chunks().0) {
            result.extend(&source[copied..start]);
            result.extend(encoding.encode(&splice.text.replace('\n', line_end)));
            copied = end;
        }
        result.extend(&source[copied..]);
        result
    }
}

/// The shortest digits that Lua reads back as exactly this number.
pub(super) fn spell(number: f64) -> String {
    match number.abs() {
        0.0 => "0".to_owned(),
        1e-5..1e15 => format!("{number}"),
        _ => format!("{number:e}"),
    }
}
