//! Changing Lua source as a person would, keeping every other byte. It knows nothing of parts.
//!
//! Source alone cannot show what a call does with its table, so load the result before saving it.

mod layout;
mod mentions;
mod patch;
mod save;
mod splice;
mod statements;
mod tables;
#[cfg(test)]
mod tests;
mod tokens;

use std::collections::BTreeSet;
use std::ops::Range;

pub(crate) use layout::table;
pub(crate) use mentions::{Mention, mentions};
pub(crate) use patch::patch;
pub(crate) use save::save;
use splice::Splice;
use statements::Addition;
pub(crate) use statements::{Block, Statement};
pub(crate) use tables::Table;
use tokens::Tokens;

/// A call whose first argument is a table constructor, by the indices of its tokens.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Call {
    /// Where the function's name begins.
    start: usize,
    /// What opens the arguments: the table's `{`, or a `(` before it.
    arguments: usize,
    pub table: Table,
}

/// Decoded source, and the changes that are to be made to it. Reading it shows none of those.
pub(crate) struct Document<'a> {
    tokens: Tokens<'a>,
    /// In order of source.
    calls: Vec<Call>,
    top: Vec<Statement>,
    splices: Vec<Splice>,
    /// Whole lines.
    deleted: Vec<Range<usize>>,
    added: Vec<Addition>,
    /// Those that get a line for each field, if they have grown too long for one.
    grown: BTreeSet<Table>,
    new_names: Vec<String>,
}

impl<'a> Document<'a> {
    pub fn new(text: &'a str) -> Self {
        let tokens = Tokens::of(text);
        let call = |table: usize| {
            let arguments = if tokens.word(table - 1) == "(" { table - 1 } else { table };
            let mut start = arguments.checked_sub(1).filter(|&name| tokens.is_name(name))?;
            while start > 1 && tokens.word(start - 1) == "." && tokens.is_name(start - 2) {
                start -= 2;
            }
            Some(Call { start, arguments, table: Table(table) })
        };
        let is_table = |&at: &usize| tokens.word(at) == "{" && tokens.list[at].partner > at;
        let calls = (1..tokens.list.len()).filter(is_table).filter_map(call).collect();
        let top = tokens.statements(0..tokens.list.len());
        let (splices, deleted, added, grown, new_names) = Default::default();
        Self { tokens, calls, top, splices, deleted, added, grown, new_names }
    }

    /// Lua puts a call on the line where its arguments open.
    pub fn calls_on(&self, line: u32) -> &[Call] {
        let line_of = |call: &Call| self.tokens.list[call.arguments].line;
        let first = self.calls.partition_point(|call| line_of(call) < line);
        &self.calls[first..self.calls.partition_point(|call| line_of(call) <= line)]
    }

    pub fn has_call_of(&self, name: &str) -> bool {
        self.calls.iter().any(|&call| self.callee(call) == name)
    }

    /// The function's name, as in `kugi.peg`.
    pub fn callee(&self, call: Call) -> String {
        (call.start..call.arguments).map(|index| self.tokens.word(index)).collect()
    }

    /// The text of a call with other fields, unindented.
    pub fn copy_of(&self, call: Call, change: impl FnOnce(&mut Document, Table)) -> String {
        let span = self.tokens.span(call.start..self.tokens.list[call.arguments].partner + 1);
        let text =
            layout::unindented(&self.tokens.text[span.clone()], self.tokens.indent(span.start));
        let mut copy = Document::new(&text);
        if let Some(table) = copy.calls.first().map(|call| call.table) {
            change(&mut copy, table);
        }
        String::from_utf8_lossy(&copy.finish(text.as_bytes())).into_owned()
    }

    /// A name for a new variable that is like `wish`, and that the source does not use.
    pub fn new_name(&mut self, wish: &str) -> String {
        let stem = wish.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let is_word = Tokens::of(&stem).list.len() == 1 && Tokens::of(&stem).is_name(0);
        let stem = if is_word { stem } else { format!("the_{stem}") };
        let is_free = |name: &String| {
            !self.new_names.contains(name) && self.tokens.uses_of(name).next().is_none()
        };
        let numbered = (2..).map(|number| format!("{stem}{number}"));
        let name = [stem.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
        self.new_names.push(name.clone());
        name
    }

    /// The bytes that the text was decoded from, with the changes made.
    pub fn finish(mut self, source: &[u8]) -> Vec<u8> {
        for table in std::mem::take(&mut self.grown) {
            self.break_if_long(table);
        }
        self.place_additions();
        self.delete_lines();
        Splice::apply_all(source, self.splices)
    }

    fn break_if_long(&mut self, Table(open): Table) {
        let (text, span) =
            (self.tokens.text, self.tokens.span(open..self.tokens.list[open].partner + 1));
        let line = self.tokens.line_around(span.clone());
        let is_plain = |it: &str| it.is_ascii() && !it.contains('\n') && !it.contains("--");
        if !is_plain(&text[span.clone()]) || text[line.clone()].trim_end().len() > layout::WIDTH {
            return;
        }
        let is_inside = |it: &mut Splice| {
            span.start <= it.span.start && it.span.end <= span.end && it.span.end > span.start
        };
        let inside = self.splices.extract_if(.., is_inside).map(|it| it.moved_back(span.start));
        let changed = Splice::apply_all(text[span.clone()].as_bytes(), inside.collect());
        let (indent, column) = (self.tokens.indent(span.start), span.start - line.start);
        let fitted = layout::fitted(&String::from_utf8_lossy(&changed), indent, column);
        self.splices.push(Splice { span, text: fitted });
    }
}
