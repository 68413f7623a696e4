//! The strings in Lua source that may name a file or a module, whole or in part.

use full_moon::tokenizer::TokenKind;

use super::tokens::Tokens;

/// No expression that builds a name has more tokens.
const LONGEST_EXPRESSION: usize = 60;

pub(crate) struct Mention<'a> {
    pub line: u32,
    pub text: &'a str,
    /// It follows `require`.
    pub is_module: bool,
    /// How the name starts and ends, if its middle is joined in with `..` or filled in by `format`.
    pub ends: Option<[&'a str; 2]>,
}

pub(crate) fn mentions(source: &str) -> Vec<Mention<'_>> {
    let tokens = Tokens::of(source);
    let strings = (0..tokens.list.len()).filter_map(|at| Some((at, string(&tokens, at)?)));
    strings.map(|(at, text)| mention(&tokens, at, text)).collect()
}

fn mention<'a>(tokens: &Tokens<'a>, at: usize, text: &'a str) -> Mention<'a> {
    let before = |count: usize| tokens.word(at.wrapping_sub(count));
    let is_module = (1..4).map(before).find(|word| !["(", ","].contains(word)) == Some("require");
    let (is_begun, goes_on) = (before(1) == "..", tokens.word(at + 1) == "..");
    let first = if is_begun { first_piece(tokens, at) } else { text };
    let start = first.split('%').next().filter(|it| !it.starts_with('.')).unwrap_or_default();
    let after_format = text
        .rsplit_once('%')
        .map(|(_, rest)| rest.split_once(char::is_alphabetic).unwrap_or_default().1);
    let end = if goes_on { "" } else { after_format.unwrap_or(text) };
    let is_piece = is_begun || goes_on || after_format.is_some() || text.starts_with('.');
    Mention { line: tokens.list[at].line, text, is_module, ends: is_piece.then_some([start, end]) }
}

/// The string that begins the chain of `..` in which this token is, or nothing if something else does.
fn first_piece<'a>(tokens: &Tokens<'a>, at: usize) -> &'a str {
    let beside = (at.saturating_sub(LONGEST_EXPRESSION)..at)
        .rev()
        .take_while(|&it| Some(it) != tokens.list[at].parent);
    let beside = beside.filter(|&it| tokens.list[it].parent == tokens.list[at].parent);
    let chain =
        beside.take_while(|&it| !["=", ",", "return", "and", "or"].contains(&tokens.word(it)));
    chain.last().and_then(|it| string(tokens, it)).unwrap_or_default()
}

/// What stands between a string's quotes or brackets.
fn string<'a>(tokens: &Tokens<'a>, at: usize) -> Option<&'a str> {
    let word =
        Some(tokens.word(at)).filter(|_| tokens.list[at].kind == TokenKind::StringLiteral)?;
    let mark = word.strip_prefix('[').and_then(|rest| rest.find('[')).map_or(1, |level| level + 2);
    word.get(mark..word.len().checked_sub(mark)?)
}
