//! Finding the call that made a part, and changing its numbers in place.

use super::splice::{Splice, spell};
use super::tokens::{Fields, Literal, Tokens};
use super::{Move, PointMove};

const AXES: [&str; 2] = ["x", "y"];
/// The functions of `kugi` that take a table and make no part.
const NO_PART: [&str; 8] =
    ["adjust", "board", "burst", "camera", "define", "param", "predict", "sound"];

/// A call whose first argument is a table constructor.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    /// The index of the constructor's `{`.
    pub table: usize,
    /// The index of the token that opens the arguments: that `{`, or a `(` before it.
    pub arguments: usize,
    /// `NAME`, if the function is written as `kugi.NAME`.
    pub of_kugi: Option<&'a str>,
}

pub(super) struct Calls<'a> {
    tokens: &'a Tokens<'a>,
    /// In order of source.
    pub list: Vec<Call<'a>>,
}

/// How well a call's literals agree with what is known of a part.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Possible,
    Exact,
}

impl Fit {
    fn of(literal: Option<Literal>, value: f64) -> Self {
        literal.map_or(Self::Possible, |l| if l.value == value { Self::Exact } else { Self::No })
    }
}

impl<'a> Calls<'a> {
    pub fn of(tokens: &'a Tokens<'a>) -> Self {
        let call = |table: usize| {
            let arguments = if tokens.word(table - 1) == "(" { table - 1 } else { table };
            let callee = arguments.checked_sub(1)?;
            let before = |count| callee.checked_sub(count).map_or("", |index| tokens.word(index));
            let is_kugi = [before(2), before(1)] == ["kugi", "."] && before(3) != ".";
            let is_callee = tokens.is_name(callee) || matches!(before(0), ")" | "]");
            is_callee.then(|| Call { table, arguments, of_kugi: is_kugi.then(|| before(0)) })
        };
        let is_table =
            |&index: &usize| tokens.word(index) == "{" && tokens.list[index].partner > index;
        let tables = (1..tokens.list.len()).filter(is_table);
        Self { tokens, list: tables.filter_map(call).collect() }
    }

    /// The one call on the part's line that can have made it.
    pub fn that_made(&self, part: &Move) -> Option<Call<'a>> {
        // Lua puts a call on the line where its arguments open.
        let line = part.line?;
        let line_of = |call: &Call| self.tokens.list[call.arguments].line;
        let first = self.list.partition_point(|call| line_of(call) < line);
        let on_line = self.list[first..].iter().take_while(|call| line_of(call) == line);
        let mut rivals: Vec<(Call, Fit)> = on_line.map(|&c| (c, self.fit(c, part))).collect();
        rivals.retain(|&(_, fit)| fit != Fit::No);
        // If no other part was declared there, a constructor that spells out the place made it.
        if rivals.len() > 1 && part.nth.is_none() {
            rivals.retain(|&(call, fit)| fit == Fit::Exact && call.of_kugi.is_some());
        }
        if let [(call, _)] = rivals[..] { Some(call) } else { None }
    }

    fn fit(&self, call: Call, part: &Move) -> Fit {
        let fields = self.tokens.fields(call.table);
        if fields.has_computed_key {
            return Fit::Possible;
        }
        let makes_part = match call.of_kugi {
            Some(name) => !NO_PART.contains(&name),
            None => ["x", "y", "points"].iter().any(|name| fields.get(name).is_some()),
        };
        let position = [0, 1].map(|axis| match fields.get(AXES[axis]) {
            Some(value) => Fit::of(self.tokens.literal(value), part.from[axis]),
            None if part.from[axis] == 0.0 => Fit::Exact,
            None => Fit::No,
        });
        let points = part.points.iter().flat_map(|point| {
            let [x, y] = self.point(&fields, point.index).unwrap_or_default();
            [Fit::of(x, point.from[0]), Fit::of(y, point.from[1])]
        });
        points.chain(position).min().filter(|_| makes_part).unwrap_or(Fit::No)
    }

    fn point(&self, fields: &Fields, index: usize) -> Option<[Option<Literal>; 2]> {
        let points = self.tokens.table(fields.get("points")?)?;
        self.tokens.point(points.listed.get(index)?.clone())
    }

    /// The edits that move a point, if each coordinate that changes is literal.
    pub fn move_point(&self, call: Call, point: &PointMove) -> Option<Vec<Splice>> {
        let fields = self.tokens.table(call.table..self.tokens.list[call.table].partner + 1)?;
        let literals = self.point(&fields, point.index)?;
        let changed = (0..2).filter(|&axis| point.to[axis] != point.from[axis]);
        changed.map(|axis| Some(Splice::number(literals[axis].clone()?, point.to[axis]))).collect()
    }

    /// The edits that move a part, if each coordinate that changes is literal or left out.
    pub fn move_part(&self, call: Call, part: &Move) -> Option<Vec<Splice>> {
        let fields = self.tokens.table(call.table..self.tokens.list[call.table].partner + 1)?;
        let (mut edits, mut added) = (Vec::new(), Vec::new());
        for axis in (0..2).filter(|&axis| part.to[axis] != part.from[axis]) {
            match fields.get(AXES[axis]) {
                Some(value) => {
                    edits.push(Splice::number(self.tokens.literal(value)?, part.to[axis]));
                }
                None => added.push(format!("{} = {}", AXES[axis], spell(part.to[axis]))),
            }
        }
        if !added.is_empty() {
            edits.push(self.add_fields(call, &fields, &added));
        }
        Some(edits)
    }

    /// Puts `y` after an `x` that is there, and otherwise new fields first, laid out as the rest.
    fn add_fields(&self, call: Call, fields: &Fields, added: &[String]) -> Splice {
        let list = &self.tokens.list;
        if let Some(x) = fields.get("x") {
            return Splice::insert(list[x.end - 1].span.end, format!(", {}", added.join(", ")));
        }
        let brace = list[call.table].span.end;
        if list[call.table].partner == call.table + 1 {
            let gap = if list[call.table + 1].span.start == brace { " " } else { "" };
            return Splice::insert(brace, format!(" {}{gap}", added.join(", ")));
        }
        let first = list[call.table + 1].span.start;
        let gap = match self.tokens.text[brace..first].rsplit_once('\n') {
            Some((_, indent)) if indent.trim().is_empty() => format!(",\n{indent}"),
            _ => ", ".to_owned(),
        };
        Splice::insert(first, added.join(&gap) + &gap)
    }
}
