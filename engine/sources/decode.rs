//! From the bytes that an editor saved to the text that Lua reads.

use super::LARGEST_FILE;

/// How a file spells its characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// UTF-8, with any byte that does not fit it read as Windows-1252, which extends Latin-1.
    Bytes,
    Utf16Little,
    Utf16Big,
}

impl Encoding {
    /// Lua source starts with an ASCII character, so a zero byte gives away unmarked UTF-16.
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => Self::Utf16Little,
            [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => Self::Utf16Big,
            _ => Self::Bytes,
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Bytes => text.into(),
            Self::Utf16Little => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Big => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    /// Calls `each` with every character and the number of bytes that it takes.
    fn characters(self, bytes: &[u8], mut each: impl FnMut(char, usize)) {
        let unit = match self {
            Self::Utf16Little => u16::from_le_bytes,
            Self::Utf16Big => u16::from_be_bytes,
            Self::Bytes => {
                for chunk in bytes.utf8_chunks() {
                    chunk.valid().chars().for_each(|c| each(c, c.len_utf8()));
                    chunk.invalid().iter().for_each(|&byte| each(windows_1252(byte), 1));
                }
                return;
            }
        };
        for c in char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit)) {
            let c = c.unwrap_or(char::REPLACEMENT_CHARACTER);
            each(c, 2 * c.len_utf16());
        }
    }
}

fn windows_1252(byte: u8) -> char {
    const FROM_0X80: [char; 32] = [
        '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8d}', 'Ž',
        '\u{8f}', '\u{90}', '‘', '’', '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9d}',
        'ž', 'Ÿ',
    ];
    FROM_0X80.get(usize::from(byte.wrapping_sub(0x80))).copied().unwrap_or(char::from(byte))
}

/// Calls `each` with every character of the decoded text and its offset in `bytes`.
///
/// The byte order mark and the text of a `#!` line are left out, and every line ends in `\n`.
pub(crate) fn walk(bytes: &[u8], mut each: impl FnMut(char, usize)) {
    let (mut offset, mut previous) = (0, None);
    let mut in_shebang = false;
    Encoding::of(bytes).characters(bytes, |c, width| {
        let start = offset;
        offset += width;
        if previous.is_none() {
            if c == '\u{feff}' {
                return;
            }
            in_shebang = c == '#';
        }
        match (previous.replace(c), c) {
            (Some('\r'), '\n') => {}
            (_, '\r' | '\n') => {
                in_shebang = false;
                each('\n', start);
            }
            _ if in_shebang => {}
            _ => each(c, start),
        }
    });
}

/// The text of a source file, or why it has none.
pub(crate) fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    if bytes.len() > LARGEST_FILE {
        return Err("the script is over the limit of 32 MB");
    }
    let mut text = String::with_capacity(bytes.len());
    walk(bytes, |c, _| text.push(c));
    if text.trim_start_matches('\n').starts_with("\u{1b}L") {
        return Err("this is compiled Lua bytecode; only source text can be loaded");
    }
    if text.starts_with(['\0', '\u{1b}']) || bytes.starts_with(&[0x89, b'P', b'N', b'G']) {
        return Err("this is not text in UTF-8, UTF-16 or Latin-1");
    }
    Ok(text)
}

/// Rewords a syntax error on `line` that a character from a word processor or web page caused.
pub(crate) fn explain_syntax(text: &str, line: u32, message: &str) -> Option<String> {
    let line = text.lines().nth(line.checked_sub(1)? as usize)?;
    let culprit = if message.starts_with("unfinished string") {
        line.chars().rfind(|c| "‘’“”".contains(*c))?
    } else {
        // Lua quotes the first byte of a character that it cannot read, as in '<\226>'.
        let first_byte: u8 = message.split_once("'<\\")?.1.split_once('>')?.0.parse().ok()?;
        let fits = |c: &char| c.encode_utf8(&mut [0; 4]).as_bytes()[0] == first_byte;
        outside_quotes(line).find(fits).or_else(|| line.chars().find(fits))?
    };
    let (name, cure) = match culprit {
        '“' | '”' | '„' | '«' | '»' | '″' => ("curly quote", "use a straight \""),
        '‘' | '’' | '‚' | '´' | '′' => ("curly quote", "use a straight '"),
        '−' => ("Unicode minus sign", "use -"),
        '‐'..='―' => ("dash", "use - to subtract, or -- for a comment"),
        '\u{a0}' | '\u{2007}' | '\u{202f}' => ("non-breaking space", "use a plain space"),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {
            ("invisible character", "delete it")
        }
        '…' => ("ellipsis", "use three dots"),
        '×' => ("multiplication sign", "use *"),
        '\u{ff01}'..='\u{ff5e}' => ("full-width character", "use its ASCII form"),
        c if c.is_whitespace() => ("Unicode space", "use a plain space"),
        c if c.is_control() => ("control character", "delete it"),
        _ => ("character", "outside strings and comments, Lua reads only ASCII"),
    };
    let visible = !name.contains("space") && cure != "delete it";
    let shown = if visible { format!(" {culprit}") } else { String::new() };
    Some(format!("unexpected {name}{shown} (U+{:04X}); {cure}", u32::from(culprit)))
}

fn outside_quotes(line: &str) -> impl Iterator<Item = char> {
    let (mut quote, mut escaped) = (None, false);
    line.chars().filter(move |&c| {
        match quote {
            None if c == '"' || c == '\'' => quote = Some(c),
            None => return true,
            Some(open) if c == open && !escaped => quote = None,
            Some(_) => escaped = c == '\\' && !escaped,
        }
        false
    })
}
