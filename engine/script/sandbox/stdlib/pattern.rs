//! Lua's patterns, matched within a number of steps. Lua's own matcher cannot be interrupted.

use std::ffi::CStr;

const MOST_CAPTURES: usize = 32;
const DEEPEST: u32 = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Capture {
    Open(usize),
    Text(usize, usize),
    Position(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    OutOfSteps,
    Malformed(&'static CStr),
    /// A back reference to this capture, which is not there or not finished.
    NoCapture(u8),
}

/// The end of a match, if there is one.
type Outcome = Result<Option<usize>, Halt>;

pub(super) struct Matcher<'a> {
    pub text: &'a [u8],
    pattern: &'a [u8],
    /// How many more steps it may take. A step looks at about one byte.
    pub steps: i64,
    captures: [Capture; MOST_CAPTURES],
    count: usize,
}

impl<'a> Matcher<'a> {
    /// The pattern has lost its anchor, if it had one.
    pub fn new(text: &'a [u8], pattern: &'a [u8]) -> Self {
        Self { text, pattern, steps: 0, captures: [Capture::Open(0); MOST_CAPTURES], count: 0 }
    }

    pub fn captures(&self) -> &[Capture] {
        &self.captures[..self.count]
    }

    /// The first match that starts at `from`, or later unless `anchored`. One that ends at
    /// `taken`, where the last did, is passed over.
    pub fn search(
        &mut self,
        from: usize,
        anchored: bool,
        taken: Option<usize>,
    ) -> Result<Option<(usize, usize)>, Halt> {
        for start in from..=self.text.len() {
            self.count = 0;
            match self.rest(start, 0, 0)? {
                Some(end) if Some(end) != taken => return Ok(Some((start, end))),
                _ if anchored => break,
                _ => {}
            }
        }
        Ok(None)
    }

    /// As [`search`](Self::search), with the pattern as plain text.
    pub fn search_plain(&mut self, from: usize) -> Result<Option<(usize, usize)>, Halt> {
        let Some(&first) = self.pattern.first() else { return Ok(Some((from, from))) };
        let starts = &self.text[..(self.text.len() + 1).saturating_sub(self.pattern.len())];
        let mut start = from;
        while let Some(ahead) = starts.get(start..).filter(|ahead| !ahead.is_empty()) {
            let skipped = ahead.iter().position(|&byte| byte == first);
            self.take_steps(1 + skipped.unwrap_or(ahead.len()) / 8)?;
            let Some(skipped) = skipped else { break };
            start += skipped;
            let same = self.text[start..].iter().zip(self.pattern).take_while(|(a, b)| a == b);
            let same = same.count();
            self.take_steps(same / 4)?;
            if same == self.pattern.len() {
                return Ok(Some((start, start + same)));
            }
            start += 1;
        }
        Ok(None)
    }

    #[inline]
    fn take_steps(&mut self, steps: usize) -> Result<(), Halt> {
        self.steps = self.steps.saturating_sub(steps as i64);
        if self.steps < 0 { Err(Halt::OutOfSteps) } else { Ok(()) }
    }

    /// Matches the pattern from `p` on against the text from `at` on.
    fn rest(&mut self, mut at: usize, mut p: usize, depth: u32) -> Outcome {
        if depth >= DEEPEST {
            return Err(Halt::Malformed(c"pattern too complex"));
        }
        loop {
            self.take_steps(2)?;
            let advanced = match self.pattern[p..] {
                [] => return Ok(Some(at)),
                [b'$'] => return Ok((at == self.text.len()).then_some(at)),
                [b'(', b')', ..] => return self.open(Capture::Position(at), at, p + 2, depth),
                [b'(', ..] => return self.open(Capture::Open(at), at, p + 1, depth),
                [b')', ..] => return self.close(at, p + 1, depth),
                [b'%', b'b', open, close, ..] => {
                    self.balanced(at, open, close)?.map(|end| (end, p + 4))
                }
                [b'%', b'b', ..] => {
                    return Err(Halt::Malformed(c"malformed pattern (missing arguments to '%b')"));
                }
                [b'%', b'f', b'[', ..] => self.frontier(at, p + 2)?.map(|next| (at, next)),
                [b'%', b'f', ..] => {
                    return Err(Halt::Malformed(c"missing '[' after '%f' in pattern"));
                }
                [b'%', digit @ b'0'..=b'9', ..] => {
                    self.repeated(at, digit - b'0')?.map(|end| (end, p + 2))
                }
                _ => {
                    let item = self.item(p)?;
                    let next = p + item.len();
                    match (self.pattern.get(next), self.accepts(item, at)?) {
                        (Some(b'*' | b'?' | b'-'), false) => Some((at, next + 1)),
                        (_, false) => None,
                        (Some(b'?'), true) => match self.rest(at + 1, next + 1, depth + 1)? {
                            None => Some((at, next + 1)),
                            found => return Ok(found),
                        },
                        (Some(b'*'), true) => return self.longest(item, at, next + 1, depth),
                        (Some(b'+'), true) => return self.longest(item, at + 1, next + 1, depth),
                        (Some(b'-'), true) => return self.shortest(item, at, next + 1, depth),
                        (_, true) => Some((at + 1, next)),
                    }
                }
            };
            let Some(advanced) = advanced else { return Ok(None) };
            (at, p) = advanced;
        }
    }

    /// The character, class or set that starts at `p`.
    fn item(&mut self, p: usize) -> Result<&'a [u8], Halt> {
        let rest = &self.pattern[p..];
        let length = match rest {
            [b'%'] => return Err(Halt::Malformed(c"malformed pattern (ends with '%')")),
            [b'%', ..] => 2,
            [b'[', ..] => {
                // The first member may be a `]`.
                let mut end = if rest.get(1) == Some(&b'^') { 2 } else { 1 };
                loop {
                    match rest.get(end) {
                        None => return Err(Halt::Malformed(c"malformed pattern (missing ']')")),
                        Some(b'%') => end += 2,
                        Some(_) => end += 1,
                    }
                    if rest.get(end) == Some(&b']') {
                        break end + 1;
                    }
                }
            }
            _ => 1,
        };
        self.take_steps(length / 2)?;
        Ok(&rest[..length])
    }

    #[inline]
    fn accepts(&mut self, item: &[u8], at: usize) -> Result<bool, Halt> {
        self.take_steps(1 + item.len() / 2)?;
        Ok(self.text.get(at).is_some_and(|&byte| in_item(item, byte)))
    }

    fn longest(&mut self, item: &[u8], from: usize, p: usize, depth: u32) -> Outcome {
        let mut end = from;
        while self.accepts(item, end)? {
            end += 1;
        }
        for at in (from..=end).rev() {
            if let Some(end) = self.rest(at, p, depth + 1)? {
                return Ok(Some(end));
            }
        }
        Ok(None)
    }

    fn shortest(&mut self, item: &[u8], mut at: usize, p: usize, depth: u32) -> Outcome {
        loop {
            let found = self.rest(at, p, depth + 1)?;
            if found.is_some() || !self.accepts(item, at)? {
                return Ok(found);
            }
            at += 1;
        }
    }

    fn open(&mut self, capture: Capture, at: usize, p: usize, depth: u32) -> Outcome {
        let slot = self.captures.get_mut(self.count);
        *slot.ok_or(Halt::Malformed(c"too many captures"))? = capture;
        self.count += 1;
        let found = self.rest(at, p, depth + 1)?;
        self.count -= usize::from(found.is_none());
        Ok(found)
    }

    fn close(&mut self, at: usize, p: usize, depth: u32) -> Outcome {
        let open = self.captures().iter().enumerate().rev().find_map(|(slot, capture)| {
            if let Capture::Open(start) = *capture { Some((slot, start)) } else { None }
        });
        let (slot, start) = open.ok_or(Halt::Malformed(c"invalid pattern capture"))?;
        self.captures[slot] = Capture::Text(start, at);
        let found = self.rest(at, p, depth + 1)?;
        if found.is_none() {
            self.captures[slot] = Capture::Open(start);
        }
        Ok(found)
    }

    fn balanced(&mut self, at: usize, open: u8, close: u8) -> Outcome {
        if self.text.get(at) != Some(&open) {
            return Ok(None);
        }
        let mut unclosed = 1;
        let inside = self.text[at + 1..].iter().position(|&byte| {
            unclosed += if byte == close { -1 } else { i64::from(byte == open) };
            unclosed == 0
        });
        self.take_steps(inside.unwrap_or(self.text.len() - at) / 2)?;
        Ok(inside.map(|inside| at + inside + 2))
    }

    /// Where the pattern goes on, if the text enters the set at `p` just here.
    fn frontier(&mut self, at: usize, p: usize) -> Outcome {
        let set = self.item(p)?;
        let byte = |at: usize| self.text.get(at).copied().unwrap_or(0);
        let enters = !in_item(set, byte(at.wrapping_sub(1))) && in_item(set, byte(at));
        Ok(enters.then_some(p + set.len()))
    }

    fn repeated(&mut self, at: usize, number: u8) -> Outcome {
        match self.captures().get(usize::from(number).wrapping_sub(1)).copied() {
            Some(Capture::Text(start, end)) => {
                self.take_steps((end - start) / 32)?;
                Ok(self.text[at..].starts_with(&self.text[start..end]).then_some(at + end - start))
            }
            Some(Capture::Position(_)) => Ok(None),
            Some(Capture::Open(_)) | None => Err(Halt::NoCapture(number)),
        }
    }
}

#[inline]
fn in_item(item: &[u8], byte: u8) -> bool {
    match item {
        [b'.'] => true,
        [literal] => *literal == byte,
        [b'%', class] => in_class(*class, byte),
        [b'[', b'^', members @ .., _] => !in_set(members, byte),
        [b'[', members @ .., _] => in_set(members, byte),
        _ => false,
    }
}

fn in_set(mut members: &[u8], byte: u8) -> bool {
    loop {
        let (found, rest) = match members {
            [] => return false,
            // A range that ends in `%` can leave one over, which Lua pairs with the closing bracket.
            [b'%'] => return byte == b']',
            [b'%', class, rest @ ..] => (in_class(*class, byte), rest),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [literal, rest @ ..] => (*literal == byte, rest),
        };
        if found {
            return true;
        }
        members = rest;
    }
}

fn in_class(class: u8, byte: u8) -> bool {
    let found = match class.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'g' => byte.is_ascii_graphic(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => matches!(byte, b' ' | b'\t'..=b'\r'),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return class == byte,
    };
    found != class.is_ascii_uppercase()
}
