//! The `kugi.adjust` lines of a level: reading them, updating them and adding more.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::Move;
use super::calls::{Call, Calls};
use super::splice::{Splice, spell};
use super::tokens::{Literal, Tokens};

/// A declared position, as a key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place([u64; 2]);

impl Place {
    pub fn of(position: [f64; 2]) -> Self {
        // Adding zero makes -0 into 0.
        Self(position.map(|coordinate| (coordinate + 0.0).to_bits()))
    }
}

/// What an adjust moves: a part, or its point of this number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Target {
    from: Place,
    nth: u32,
    point: Option<usize>,
}

impl Target {
    pub fn new(part: &Move, point: Option<usize>) -> Self {
        Self { from: Place::of(part.from), nth: part.nth.unwrap_or(1), point }
    }

    fn line(self, to: [f64; 2]) -> String {
        let pair = |[x, y]: [f64; 2]| format!("{{ {}, {} }}", spell(x), spell(y));
        let from = pair(self.from.0.map(f64::from_bits));
        let nth = if self.nth > 1 { format!(" nth = {},", self.nth) } else { String::new() };
        let point = self.point.map_or_else(String::new, |point| format!(" point = {point},"));
        format!("kugi.adjust {{ from = {from},{nth}{point} to = {} }}\n", pair(to))
    }
}

/// An adjust that is already in the source.
struct Existing {
    /// Its `to`, if it is literal and the call is sure to run.
    to: Option<[Literal; 2]>,
    /// Its line, if it can go: nothing else is on it, and no earlier adjust has the same target.
    line: Option<Range<usize>>,
}

pub(super) struct Adjusts<'a> {
    tokens: &'a Tokens<'a>,
    /// The last for each target, which is the one that counts.
    existing: HashMap<Target, Existing>,
    places: HashSet<Place>,
    updates: Vec<Splice>,
    added: String,
}

impl<'a> Adjusts<'a> {
    pub fn of(tokens: &'a Tokens<'a>, calls: &Calls) -> Self {
        let mut existing = HashMap::default();
        let adjusts = calls.list.iter().filter(|call| call.of_kugi == Some("adjust"));
        for (target, mut adjust) in adjusts.filter_map(|&call| read(tokens, call)) {
            adjust.line.take_if(|_| existing.contains_key(&target));
            existing.insert(target, adjust);
        }
        let places = existing.keys().map(|target| target.from).collect();
        Self { tokens, existing, places, updates: Vec::new(), added: String::new() }
    }

    pub fn has(&self, target: Target) -> bool {
        self.existing.contains_key(&target)
    }

    /// Whether any adjust, old or new, looks for a part at this place.
    pub fn names(&self, place: Place) -> bool {
        self.places.contains(&place)
    }

    /// Has the target, which was declared at `declared`, end up at `to`.
    pub fn set(&mut self, target: Target, declared: [f64; 2], to: [f64; 2]) {
        match self.existing.remove(&target) {
            None if to == declared => {}
            Some(Existing { line: Some(line), .. }) if to == declared => {
                self.updates.push(Splice::delete(line));
            }
            Some(Existing { to: Some(literals), .. }) => {
                let changed = literals.into_iter().zip(to).filter(|(old, new)| old.value != *new);
                self.updates.extend(changed.map(|(old, new)| Splice::number(old, new)));
            }
            _ => {
                self.added += &target.line(to);
                self.places.insert(target.from);
            }
        }
    }

    /// The updates, and the new lines: at the end, or before the file's own `return`.
    pub fn splices(mut self) -> Vec<Splice> {
        if self.added.is_empty() {
            return self.updates;
        }
        let Tokens { text, list } = self.tokens;
        let is_return =
            |&index: &usize| list[index].depth == 0 && self.tokens.word(index) == "return";
        let end = (0..list.len()).find(is_return).map_or(text.len(), |i| list[i].span.start);
        let splice = match start_of_blank_line(text, end) {
            Some(start) if !text.is_empty() => Splice::insert(start, self.added),
            _ => Splice::insert(end, format!("\n{}", self.added)),
        };
        self.updates.push(splice);
        self.updates
    }
}

/// The start of the line that `offset` is on, if only blanks come before it there.
fn start_of_blank_line(text: &str, offset: usize) -> Option<usize> {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with('\n')).then_some(before.len())
}

/// An adjust whose target is written in literals.
fn read(tokens: &Tokens, call: Call) -> Option<(Target, Existing)> {
    let fields = tokens.table(call.table..tokens.list[call.table].partner + 1)?;
    let pair = |name| {
        let [x, y] = tokens.point(fields.get(name)?)?;
        Some([x?, y?])
    };
    let count = |name| match fields.get(name) {
        Some(value) => tokens.literal(value).map(|literal| Some(literal.value as usize)),
        None => Some(None),
    };
    let from = Place::of(pair("from")?.map(|literal| literal.value));
    let target = Target { from, nth: count("nth")?.unwrap_or(1) as u32, point: count("point")? };

    // The call is `kugi`, `.` and `adjust`, then its arguments.
    let (first, last) = (call.arguments - 3, tokens.list[call.arguments].partner);
    let always_runs = tokens.list[first].depth == 0
        && !matches!(tokens.word(first.wrapping_sub(1)), "and" | "or" | "=" | "," | "return");
    let (start, end) = (tokens.list[first].span.start, tokens.list[last].span.end);
    let is_plain = always_runs && !tokens.text[start..end].contains("--");
    let line = start_of_blank_line(tokens.text, start)
        .filter(|_| is_plain && tokens.text[end..].starts_with('\n'))
        .map(|start| start..end + 1);
    Some((target, Existing { to: pair("to").filter(|_| always_runs), line }))
}
