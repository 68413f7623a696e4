//! Reading and changing the fields and items of a table constructor.

use std::ops::Range;

use super::splice::Splice;
use super::tokens::Fields;
use super::{Document, layout};

/// These come first in a table, in this order.
const LEADING: &str =
    "name title kind part x y angle points radius width height length from nth point to";

/// By the index of its `{`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Table(pub(super) usize);

impl<'a> Document<'a> {
    fn value(&self, Table(open): Table, name: &str) -> Option<Range<usize>> {
        self.tokens.fields(open).get(name)
    }

    /// Whether every field has a name that can be read.
    pub fn is_plain(&self, Table(open): Table) -> bool {
        !self.tokens.fields(open).has_computed_key
    }

    /// The source of a field's value.
    pub fn field(&self, table: Table, name: &str) -> Option<&'a str> {
        Some(&self.tokens.text[self.tokens.span(self.value(table, name)?)])
    }

    pub fn number(&self, table: Table, name: &str) -> Option<f64> {
        Some(self.tokens.literal(self.value(table, name)?)?.value)
    }

    /// A field whose value is a table constructor and nothing more.
    pub fn table_in(&self, table: Table, name: &str) -> Option<Table> {
        let value = self.value(table, name)?;
        self.tokens.table(value.clone()).map(|_| Table(value.start))
    }

    /// Whether a field is left out, or is written with no variable, call or arithmetic.
    pub fn is_literal(&self, table: Table, name: &str) -> bool {
        self.value(table, name).is_none_or(|value| self.tokens.is_literal(value))
    }

    /// Whether a field is just the name of a variable.
    pub fn is_variable(&self, table: Table, name: &str) -> bool {
        self.value(table, name).is_some_and(|it| it.len() == 1 && self.tokens.is_name(it.start))
    }

    /// The source of each item that has no name.
    pub fn items(&self, Table(open): Table) -> Vec<&'a str> {
        let items = self.tokens.fields(open).listed.into_iter();
        items.map(|item| &self.tokens.text[self.tokens.span(item)]).collect()
    }

    /// Has a table laid out over several lines, if its changes make it too long for its one.
    pub fn allow_break(&mut self, table: Table) {
        self.grown.insert(table);
    }

    /// Gives fields new source, or with `None` takes them out. Call it once for a table.
    pub fn set_fields(&mut self, table: Table, changes: &[(&str, Option<String>)]) {
        let fields = self.tokens.fields(table.0);
        let (mut dropped, mut added) = (Vec::new(), Vec::new());
        for (name, text) in changes {
            match (fields.get(name), text) {
                (Some(value), Some(text)) => self.replace(value, text),
                (Some(value), None) => dropped.push(value.start - 2),
                (None, Some(text)) => added.push((*name, format!("{name} = {text}"))),
                (None, None) => {}
            }
        }
        // What places a part comes first, and what it does comes last.
        let rank = |name: &str| match LEADING.split(' ').position(|leading| leading == name) {
            Some(place) => place,
            None => {
                LEADING.len() + usize::from(name.starts_with("on_") || name.starts_with("behavio"))
            }
        };
        added.sort_by_key(|&(name, _)| rank(name));
        let kept: Vec<_> =
            fields.entries.iter().filter(|it| !dropped.contains(&it.start)).collect();
        if kept.is_empty() && !(dropped.is_empty() && added.is_empty()) {
            let whole = table.0..self.tokens.list[table.0].partner + 1;
            return self.replace(whole, &layout::table(added.into_iter().map(|(_, it)| it)));
        }
        for (name, text) in added {
            let before = kept.iter().rfind(|it| rank(self.tokens.word(it.start)) <= rank(name));
            self.insert_entry(table, before.map(|it| it.end), kept[0].start, &text);
        }
        self.drop_entries(&fields, &dropped);
    }

    /// Puts `new` in place of some items of a list.
    pub fn set_items(&mut self, table: Table, old: Range<usize>, new: &[String]) {
        let fields = self.tokens.fields(table.0);
        let (replaced, dropped) = fields.listed[old.clone()].split_at(old.len().min(new.len()));
        if fields.entries.len() == dropped.len() {
            let whole = table.0..self.tokens.list[table.0].partner + 1;
            return self.replace(whole, &layout::table(new.iter().cloned()));
        }
        replaced.iter().zip(new).for_each(|(item, text)| self.replace(item.clone(), text));
        for text in &new[replaced.len()..] {
            let before = old.end.checked_sub(1).map(|index| fields.listed[index].end);
            self.insert_entry(table, before, fields.entries[0].start, text);
        }
        self.drop_entries(&fields, &dropped.iter().map(|item| item.start).collect::<Vec<_>>());
    }

    /// Changes one coordinate of a point in a list, if that is a literal.
    pub fn set_coordinate(
        &mut self,
        list: Table,
        index: usize,
        axis: usize,
        text: String,
    ) -> Option<()> {
        let item = self.tokens.fields(list.0).listed.get(index)?.clone();
        let span = self.tokens.point(item)?[axis].take()?.span;
        self.splices.push(Splice { span, text });
        Some(())
    }

    /// Takes back the changes that `change` makes, if it fails.
    pub fn attempt(&mut self, change: impl FnOnce(&mut Self) -> Option<()>) -> Option<()> {
        let count = self.splices.len();
        change(self).or_else(|| {
            self.splices.truncate(count);
            None
        })
    }

    fn replace(&mut self, tokens: Range<usize>, text: &str) {
        let span = self.tokens.span(tokens);
        if self.tokens.text[span.clone()] != *text {
            self.splices.push(Splice { span, text: text.into() });
        }
    }

    /// Inserts an entry after the one that ends before the token `after`, or else before `first`.
    fn insert_entry(
        &mut self,
        Table(open): Table,
        after: Option<usize>,
        first: usize,
        entry: &str,
    ) {
        let (tokens, list) = (&self.tokens, &self.tokens.list);
        let indent = tokens.indent(list[first].span.start);
        let has_own_lines = tokens.starts_line(open + 1);
        let lined = layout::fitted(entry, indent, indent.len() + 1);
        self.splices.push(match after {
            None if has_own_lines => {
                Splice::insert(list[first].span.start, format!("{lined},\n{indent}"))
            }
            None => Splice::insert(list[first].span.start, format!("{entry}, ")),
            // A comment after the comma stays on its line.
            Some(comma)
                if has_own_lines && tokens.word(comma) == "," && tokens.starts_line(comma + 1) =>
            {
                let line = tokens.line_around(list[comma].span.clone());
                Splice::insert(line.end - 1, format!("\n{indent}{lined},"))
            }
            Some(end) => Splice::insert(list[end - 1].span.end, format!(", {entry}")),
        });
    }

    /// Takes out the entries that start at these tokens. At least one other stays.
    fn drop_entries(&mut self, fields: &Fields, starts: &[usize]) {
        let last_kept = fields.entries.iter().rposition(|entry| !starts.contains(&entry.start));
        let span = |index: usize| self.tokens.span(fields.entries[index].clone());
        for index in
            (0..fields.entries.len()).filter(|&it| starts.contains(&fields.entries[it].start))
        {
            let span = match last_kept.is_some_and(|kept| index < kept) {
                true => span(index).start..span(index + 1).start,
                false => span(index - 1).end..span(index).end,
            };
            self.splices.push(Splice { span, text: String::new() });
        }
    }
}
