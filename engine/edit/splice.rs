//! Edits to decoded text, carried over to the file's own bytes.

use std::ops::Range;

use crate::sources::decode::{Encoding, walk};

/// Replaces a span of the decoded text. Lines in the new text end in `\n`.
pub(super) struct Splice {
    pub span: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn insert(at: usize, text: String) -> Self {
        Self { span: at..at, text }
    }

    /// The same in a text that starts so many bytes later.
    pub fn moved_back(self, by: usize) -> Self {
        Self { span: self.span.start - by..self.span.end - by, ..self }
    }

    /// Makes the edits in the file's encoding and with its line ends.
    pub fn apply_all(source: &[u8], mut splices: Vec<Self>) -> Vec<u8> {
        splices.sort_by_key(|splice| (splice.span.start, splice.span.end));
        // Of two edits that overlap, the first stands.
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
