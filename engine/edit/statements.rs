//! Finding, deleting and adding whole statements. Several that share a line count as one.

use std::ops::Range;

use full_moon::tokenizer::TokenKind;

use super::splice::Splice;
use super::tokens::Tokens;
use super::{Call, Document, layout};

/// By the indices of its first and last tokens.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Statement {
    first: usize,
    last: usize,
}

/// Where a new statement goes.
#[derive(Clone, PartialEq)]
pub(crate) enum Block {
    File,
    /// The body of the function that a statement ends with.
    Within(Statement),
    /// The same for a new statement, which has this first line and ends in `end)`.
    New(String),
    /// With the file's `require` lines, or else before all of it.
    Head,
    /// The very end of the file.
    Foot,
}

pub(super) struct Addition {
    block: Block,
    text: String,
}

impl Tokens<'_> {
    /// Whether a token is the first on its line, and the one before it has ended a statement.
    fn begins_statement(&self, index: usize) -> bool {
        let Some(before) = index.checked_sub(1) else { return true };
        let has_ended = self.list[before].kind != TokenKind::Symbol
            || "} ) ] end ; ... true false nil break do then else repeat"
                .split(' ')
                .any(|it| it == self.word(before));
        let begins = self.is_name(index)
            || "local for while if do function repeat return goto break end else elseif until"
                .split(' ')
                .any(|it| it == self.word(index));
        index == self.list.len() || (self.starts_line(index) && has_ended && begins)
    }

    /// Those of a block, given its tokens.
    pub(super) fn statements(&self, block: Range<usize>) -> Vec<Statement> {
        let (mut found, mut index) = (Vec::<Statement>::new(), block.start);
        while index < block.end {
            let last = self.list[index].partner;
            match found.last_mut().filter(|_| !self.begins_statement(index)) {
                Some(open) => open.last = last,
                None => found.push(Statement { first: index, last }),
            }
            index = last + 1;
        }
        found
    }
}

impl<'a> Document<'a> {
    /// The statement that is only this call, or that gives its result to a new local.
    pub fn statement_of(&self, call: Call) -> Option<Statement> {
        let tokens = &self.tokens;
        let named = call
            .start
            .checked_sub(3)
            .filter(|&it| [tokens.word(it), tokens.word(it + 2)] == ["local", "="]);
        let (first, close) = (named.unwrap_or(call.start), tokens.list[call.arguments].partner);
        let last = close + usize::from(tokens.word(close + 1) == ";");
        let in_brackets =
            tokens.list[first].parent.is_some_and(|it| "({[".contains(tokens.word(it)));
        let is_whole = tokens.begins_statement(first) && tokens.begins_statement(last + 1);
        (is_whole && !in_brackets).then_some(Statement { first, last })
    }

    /// The file's own statement that a line is in.
    pub fn top_statement(&self, line: u32) -> Option<Statement> {
        let after = self.top.partition_point(|it| self.tokens.list[it.first].line <= line);
        Some(self.top[after.checked_sub(1)?]).filter(|it| self.tokens.list[it.last].line >= line)
    }

    pub fn top_statements(&self) -> &[Statement] {
        &self.top
    }

    pub fn is_top(&self, statement: Statement) -> bool {
        self.top.binary_search(&statement).is_ok()
    }

    pub fn source(&self, Statement { first, last }: Statement) -> &'a str {
        &self.tokens.text[self.tokens.span(first..last + 1)]
    }

    /// With the comment that ends its last line.
    pub fn lines_of(&self, Statement { first, last }: Statement) -> &'a str {
        self.tokens.text[self.tokens.line_around(self.tokens.span(first..last + 1))].trim()
    }

    /// The name that a statement begins by declaring or assigning.
    pub fn variable(&self, Statement { first, last }: Statement) -> Option<&'a str> {
        let tokens = &self.tokens;
        let start = first + usize::from(tokens.word(first) == "local");
        let end = (start..last).find(|&it| !tokens.is_name(it) && tokens.word(it) != ".")?;
        (tokens.word(end) == "=" && end > start).then(|| &tokens.text[tokens.span(start..end)])
    }

    /// Whether the locals that a statement declares are used anywhere but in it and in `others`.
    pub fn is_needed(&self, statement: Statement, others: &[Statement]) -> bool {
        let (tokens, Statement { first, last }) = (&self.tokens, statement);
        let is_in = |it: &Statement, index: usize| (it.first..=it.last).contains(&index);
        let is_outside = |index| index > last && !others.iter().any(|it| is_in(it, index));
        let names =
            (first + 1..last).take_while(|&it| tokens.is_name(it) || tokens.word(it) == ",");
        let mut names = names.filter(|&it| tokens.word(first) == "local" && tokens.is_name(it));
        names.any(|name| tokens.uses_of(tokens.word(name)).any(is_outside))
    }

    /// Whether a statement does nothing but make parts, by calls for which `is_kind` holds of the last
    /// word of the name, or by one call of the author's own.
    pub fn only_makes_parts(
        &self,
        Statement { first, last }: Statement,
        is_kind: impl Fn(&str) -> bool,
    ) -> bool {
        let tokens = &self.tokens;
        let (mut own, mut is_declaring) = (Vec::new(), false);
        let (mut constructors, mut others, mut index) = (0, 0, first);
        while index <= last {
            let (word, mut root) = (tokens.word(index), index);
            while root > first + 1 && [".", ":"].contains(&tokens.word(root - 1)) {
                root -= 2;
            }
            let is_in_table = || tokens.list[index].parent.is_some_and(|it| tokens.word(it) == "{");
            let next = tokens.word(index + 1);
            match word {
                "local" | "for" => is_declaring = true,
                "=" if !is_declaring && !is_in_table() => {
                    let mut target = index - 1;
                    while target > first + 1 && tokens.word(target - 1) == "." {
                        target -= 2;
                    }
                    if !own.contains(&tokens.word(target)) {
                        return false;
                    }
                }
                _ if !tokens.is_name(index) => is_declaring &= word == ",",
                _ if is_declaring => own.push(word),
                _ if !next.starts_with(['(', '{', '"', '\'']) => {}
                _ if is_kind(word) => {
                    constructors += 1;
                    index = tokens.list[index + 1].partner;
                }
                _ => {
                    let pure = ["ipairs", "pairs", "require", "math", "patterns", "curves"];
                    others += usize::from(!pure.contains(&tokens.word(root)) && word != "mirror");
                }
            }
            index += 1;
        }
        others == 0 || (constructors, others) == (0, 1)
    }

    /// Whether a call uses no local that is declared after a statement of the file, or in it.
    pub fn could_be_within(&self, call: Call, block: Statement) -> bool {
        let tokens = &self.tokens;
        let declared = (block.first..call.start).filter(|&it| tokens.word(it) == "local");
        let names = declared.flat_map(|it| {
            (it + 1..).take_while(|&it| {
                tokens.is_name(it) || [",", "function"].contains(&tokens.word(it))
            })
        });
        let within = call.start..tokens.list[call.arguments].partner;
        !names
            .into_iter()
            .any(|name| tokens.uses_of(tokens.word(name)).any(|it| within.contains(&it)))
    }

    /// Gives the result of a statement that is only a call to a new local.
    pub fn declare(&mut self, statement: Statement, name: &str) {
        let start = self.tokens.list[statement.first].span.start;
        self.splices.push(Splice::insert(start, format!("local {name} = ")));
    }

    /// A comment that ends its last line goes with it.
    pub fn delete(&mut self, Statement { first, last }: Statement) {
        self.deleted.push(self.tokens.line_around(self.tokens.span(first..last + 1)));
    }

    pub fn add_after(&mut self, Statement { first, last }: Statement, text: &str) {
        let span = self.tokens.span(first..last + 1);
        let lines = layout::indented(text, self.tokens.indent(span.start));
        self.insert_lines(self.tokens.line_around(span).end, lines);
    }

    /// Adds a statement after the last one of the block that calls the same function, or else as a
    /// paragraph of its own at the end.
    pub fn add(&mut self, block: Block, text: String) {
        self.added.push(Addition { block, text });
    }

    /// The statements in the function that a statement ends with, and the token that ends that.
    pub fn body_of(&self, Statement { last, .. }: Statement) -> Option<(Vec<Statement>, usize)> {
        let (tokens, end) = (&self.tokens, last.checked_sub(1)?);
        let open = tokens.list[end - 1].parent.filter(|&it| tokens.list[it].partner == end)?;
        let is_body = tokens.word(open) == "function" && tokens.starts_line(end);
        is_body.then(|| (tokens.statements(tokens.list[open + 1].partner + 1..end), end))
    }

    fn insert_lines(&mut self, at: usize, lines: String) {
        let text = self.tokens.text;
        let is_open = at == text.len() && !text.is_empty() && !text.ends_with('\n');
        let is_first = || self.splices.iter().all(|it| it.span != (at..at));
        let lines = if is_open && is_first() { format!("\n{lines}") } else { lines };
        self.splices.push(Splice::insert(at, lines));
    }

    /// Where a new statement can follow those of the file: before its `return`, and its `kugi.adjust` lines too
    /// unless it is one for the foot.
    fn end_of_file(&self, is_foot: bool) -> usize {
        let (tokens, text) = (&self.tokens, self.tokens.text);
        let is_return =
            |&it: &usize| tokens.list[it].parent.is_none() && tokens.word(it) == "return";
        let last = (0..tokens.list.len()).find(is_return);
        let before = self.top.iter().filter(|it| last.is_none_or(|last| it.last < last));
        let adjusts =
            before.rev().take_while(|it| !is_foot && self.source(**it).starts_with("kugi.adjust"));
        match (adjusts.last().and_then(|it| it.first.checked_sub(1)), last) {
            (Some(before), _) => tokens.line_around(tokens.list[before].span.clone()).end,
            (_, Some(last)) if tokens.starts_line(last) => {
                tokens.line_around(tokens.list[last].span.clone()).start
            }
            (_, last) => last.map_or(text.len(), |it| tokens.list[it].span.start),
        }
    }

    pub(super) fn place_additions(&mut self) {
        let callee = |text: &str| {
            text.split(['{', '(', '"'])
                .next()
                .unwrap_or_default()
                .rsplit('=')
                .next()
                .unwrap_or_default()
                .trim()
                .to_owned()
        };
        let mut added = std::mem::take(&mut self.added);
        added.sort_by_key(|it| it.block == Block::Foot);
        for group in added.chunk_by(|a, b| a.block == b.block) {
            let mut texts: Vec<_> = group.iter().map(|it| it.text.clone()).collect();
            let (siblings, end, indent) = match &group[0].block {
                Block::File => (self.top.clone(), self.end_of_file(false), ""),
                Block::Foot => (Vec::new(), self.end_of_file(true), ""),
                Block::Head => {
                    self.add_at_head(&texts);
                    continue;
                }
                Block::New(head) => {
                    let body: String =
                        texts.iter().map(|it| layout::indented(it, layout::INDENT)).collect();
                    texts = vec![format!("{head}\n{body}end)")];
                    (Vec::new(), self.end_of_file(false), "")
                }
                &Block::Within(statement) => {
                    let Some((body, end)) = self.body_of(statement) else { continue };
                    let start = body.first().map(|it| self.tokens.list[it.first].span.start);
                    let end = self.tokens.line_around(self.tokens.list[end].span.clone()).start;
                    (body, end, start.map_or(layout::INDENT, |it| self.tokens.indent(it)))
                }
            };
            let mut paragraph = String::new();
            for text in texts {
                match siblings.iter().rfind(|it| callee(self.source(**it)) == callee(&text)) {
                    Some(&sibling) => self.add_after(sibling, &text),
                    None => paragraph += &layout::indented(&text, indent),
                }
            }
            let before = &self.tokens.text[..end];
            let is_apart =
                before.is_empty() || before.ends_with("\n\n") || group[0].block == Block::Foot;
            if !paragraph.is_empty() {
                self.insert_lines(end, if is_apart { paragraph } else { format!("\n{paragraph}") });
            }
        }
    }

    fn add_at_head(&mut self, texts: &[String]) {
        let is_require = |it: &&Statement| self.source(**it).contains("require");
        let last = self.top.iter().take_while(is_require).last().copied();
        let (requires, others): (Vec<_>, Vec<_>) =
            texts.iter().partition(|it| it.contains("require"));
        let lines = |texts: Vec<&String>| {
            texts.into_iter().map(|it| layout::indented(it, "")).collect::<String>()
        };
        let paragraphs = [lines(requires), lines(others)];
        let Some(last) = last else {
            // A comment that a blank line follows is about the whole file.
            let start = self.tokens.list.first().map_or(0, |it| it.span.start);
            let at = self.tokens.text[..start].find("\n\n").map_or(0, |it| it + 2);
            let text = paragraphs.iter().filter(|it| !it.is_empty()).map(|it| format!("{it}\n"));
            return self.splices.push(Splice::insert(at, text.collect()));
        };
        let at = self.tokens.line_around(self.tokens.list[last.last].span.clone()).end;
        let gap = if paragraphs[1].is_empty() { "" } else { "\n" };
        self.insert_lines(at, paragraphs.join(gap));
    }

    /// A paragraph that goes takes the blank line before it along.
    pub(super) fn delete_lines(&mut self) {
        let text = self.tokens.text;
        self.deleted.sort_by_key(|lines| lines.start);
        let mut merged = Vec::<Range<usize>>::new();
        for lines in std::mem::take(&mut self.deleted) {
            match merged.last_mut().filter(|last| {
                lines.start <= last.end + 1
                    && text[last.end.min(lines.start)..lines.start].trim().is_empty()
            }) {
                Some(last) => last.end = last.end.max(lines.end),
                None => merged.push(lines),
            }
        }
        for mut span in merged {
            let (before, after) = (&text[..span.start], &text[span.end..]);
            if before.ends_with("\n\n")
                && (after.is_empty() || after.starts_with('\n') || after.starts_with("end)"))
            {
                span.start -= 1;
            } else if (before.is_empty() || before.ends_with("function()\n"))
                && after.starts_with('\n')
            {
                span.end += 1;
            }
            // New lines that were to go among these stay, and changes to these go.
            for inside in self
                .splices
                .iter_mut()
                .filter(|it| span.start < it.span.start && it.span.start < span.end)
            {
                let is_lines = inside.span.is_empty() && inside.text.ends_with('\n');
                *inside = Splice::insert(
                    span.start,
                    if is_lines { inside.text.clone() } else { String::new() },
                );
            }
            self.splices.push(Splice { span, text: String::new() });
        }
    }
}
