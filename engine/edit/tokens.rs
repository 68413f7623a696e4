//! Lua source as a flat list of tokens, and its table constructors. Nothing here recurses.

use std::ops::Range;

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, TokenKind};

pub(super) struct Token {
    pub kind: TokenKind,
    /// In bytes of the decoded text.
    pub span: Range<usize>,
    pub line: u32,
    /// The innermost bracket or block that is open around it.
    pub parent: Option<usize>,
    /// The token that closes this one, or its own index if it opens nothing.
    pub partner: usize,
}

pub(super) struct Tokens<'a> {
    pub text: &'a str,
    pub list: Vec<Token>,
}

/// A number written out, with its sign.
#[derive(Clone)]
pub(super) struct Literal {
    pub value: f64,
    pub span: Range<usize>,
}

/// The fields of a table constructor, each as the range of its value's tokens.
#[derive(Default)]
pub(super) struct Fields<'a> {
    /// All of them, with their keys.
    pub entries: Vec<Range<usize>>,
    pub named: Vec<(&'a str, Range<usize>)>,
    pub listed: Vec<Range<usize>>,
    /// Whether a `[key] =` might stand for any field.
    pub has_computed_key: bool,
}

impl Fields<'_> {
    pub fn get(&self, name: &str) -> Option<Range<usize>> {
        let spellings = [("color", "colour"), ("behaviours", "behaviors")];
        let is_it = |key: &str| key == name || spellings.contains(&(name, key));
        self.named.iter().rfind(|(key, _)| is_it(key)).map(|(_, value)| value.clone())
    }
}

impl<'a> Tokens<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut lexer = Lexer::new_lazy(text, LuaVersion::lua54());
        let mut list: Vec<Token> = Vec::new();
        let mut open = Vec::new();
        for result in std::iter::from_fn(|| lexer.process_next()).take(text.len()) {
            let (LexerResult::Ok(token) | LexerResult::Recovered(token, _)) = result else {
                continue;
            };
            if token.token_type().is_trivia() || token.token_kind() == TokenKind::Eof {
                continue;
            }
            let span = token.start_position().bytes()..token.end_position().bytes();
            let (index, word) = (list.len(), text.get(span.clone()).unwrap_or_default());
            if matches!(word, ")" | "]" | "}" | "end" | "until")
                && let Some(opener) = open.pop().and_then(|opener: usize| list.get_mut(opener))
            {
                opener.partner = index;
            }
            let (kind, line) = (token.token_kind(), token.start_position().line() as u32);
            list.push(Token { kind, span, line, parent: open.last().copied(), partner: index });
            if matches!(word, "(" | "[" | "{" | "function" | "do" | "if" | "repeat") {
                open.push(index);
            }
        }
        Self { text, list }
    }

    /// The text of a token, or nothing if there is no such token.
    pub fn word(&self, index: usize) -> &'a str {
        self.list.get(index).and_then(|token| self.text.get(token.span.clone())).unwrap_or_default()
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.list.get(index).is_some_and(|token| token.kind == TokenKind::Identifier)
    }

    /// The bytes from the first of some tokens to the last.
    pub fn span(&self, tokens: Range<usize>) -> Range<usize> {
        self.list[tokens.start].span.start..self.list[tokens.end.max(tokens.start + 1) - 1].span.end
    }

    /// The whole lines that some bytes are in, with the last line's end.
    pub fn line_around(&self, span: Range<usize>) -> Range<usize> {
        let end = self.text[span.end..].find('\n').map_or(self.text.len(), |it| span.end + it + 1);
        self.text[..span.start].rfind('\n').map_or(0, |it| it + 1)..end
    }

    /// The blanks that start the line which a byte is in.
    pub fn indent(&self, offset: usize) -> &'a str {
        let line = &self.text[self.line_around(offset..offset)];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    pub fn starts_line(&self, index: usize) -> bool {
        let gap = || &self.text[self.list[index - 1].span.end..self.list[index].span.start];
        index == 0 || (index < self.list.len() && gap().contains('\n'))
    }

    /// The tokens that are this variable, and not a field of that name.
    pub fn uses_of(&self, name: &str) -> impl Iterator<Item = usize> {
        let is_key = |index: usize| {
            self.word(index + 1) == "="
                && self.list[index].parent.is_some_and(|it| self.word(it) == "{")
        };
        let is_field = move |index: usize| {
            [".", ":"].contains(&self.word(index.wrapping_sub(1))) || is_key(index)
        };
        (0..self.list.len())
            .filter(move |&it| self.word(it) == name && self.is_name(it) && !is_field(it))
    }

    /// Whether a value is written with no variable, call or arithmetic.
    pub fn is_literal(&self, mut value: Range<usize>) -> bool {
        value.all(|index| match self.list[index].kind {
            TokenKind::Number | TokenKind::StringLiteral => true,
            TokenKind::Identifier => self.word(index + 1) == "=",
            _ if self.word(index) == "-" => ["=", "{", ","].contains(&self.word(index - 1)),
            _ => ["{", "}", ",", "=", "true", "false", "nil"].contains(&self.word(index)),
        })
    }

    /// The fields of the constructor whose `{` is at `open`.
    pub fn fields(&self, open: usize) -> Fields<'a> {
        let close = self.list[open].partner;
        let mut fields = Fields::default();
        let mut start = open + 1;
        while start < close {
            let mut end = start;
            while end < close && !matches!(self.word(end), "," | ";") {
                end = self.list[end].partner + 1;
            }
            fields.entries.push(start..end);
            if self.is_name(start) && self.word(start + 1) == "=" {
                fields.named.push((self.word(start), start + 2..end));
            } else if self.word(start) == "[" {
                fields.has_computed_key = true;
            } else {
                fields.listed.push(start..end);
            }
            start = end + 1;
        }
        fields
    }

    /// The fields of a value that is a plain table constructor and nothing more.
    pub fn table(&self, value: Range<usize>) -> Option<Fields<'a>> {
        let is_table =
            self.word(value.start) == "{" && self.list[value.start].partner + 1 == value.end;
        is_table.then(|| self.fields(value.start)).filter(|fields| !fields.has_computed_key)
    }

    /// A value that is a decimal number and nothing more.
    pub fn literal(&self, value: Range<usize>) -> Option<Literal> {
        let tokens = self.list.get(value)?;
        let span = tokens.first()?.span.start..tokens.last()?.span.end;
        if tokens.len() > 2 || tokens.last()?.kind != TokenKind::Number {
            return None;
        }
        let value = self.text.get(span.clone())?.replace(' ', "").parse().ok()?;
        Some(Literal { value, span })
    }

    /// The two coordinates of `{ 1, 2 }` or `{ x = 1, y = 2 }`, where they are literal.
    pub fn point(&self, value: Range<usize>) -> Option<[Option<Literal>; 2]> {
        let fields = self.table(value)?;
        Some([("x", 0), ("y", 1)].map(|(name, position)| {
            self.literal(fields.get(name).or_else(|| fields.listed.get(position).cloned())?)
        }))
    }
}
