//! How new source is laid out.

use super::tokens::Tokens;

pub(super) const WIDTH: usize = 100;
pub(super) const INDENT: &str = "  ";

/// A table constructor on one line.
pub(crate) fn table(entries: impl IntoIterator<Item = String>) -> String {
    let entries: Vec<_> = entries.into_iter().collect();
    if entries.is_empty() { "{}".into() } else { format!("{{ {} }}", entries.join(", ")) }
}

/// Text that starts at `column`, and ends in a table. If it is too long, each field of that gets a
/// line of its own. The items of a list share lines.
pub(super) fn fitted(text: &str, indent: &str, column: usize) -> String {
    let tokens = Tokens::of(text);
    let closes_it =
        |&at: &usize| tokens.word(at) == "{" && tokens.list[at].partner + 1 == tokens.list.len();
    let is_long = column + text.len() > WIDTH && !text.contains('\n') && indent.len() < WIDTH / 2;
    let Some(open) = (0..tokens.list.len()).find(closes_it).filter(|_| is_long) else {
        return text.into();
    };
    let (fields, inner) = (tokens.fields(open), format!("{indent}{INDENT}"));
    let mut lines = Vec::<String>::new();
    for entry in &fields.entries {
        let entry = fitted(&text[tokens.span(entry.clone())], &inner, inner.len() + 1) + ",";
        let has_room =
            |line: &&mut String| fields.named.is_empty() && line.len() + entry.len() < WIDTH;
        match lines.last_mut().filter(has_room) {
            Some(line) => *line += &format!(" {entry}"),
            None => lines.push(format!("{inner}{entry}")),
        }
    }
    format!("{}\n{}\n{indent}}}", &text[..tokens.list[open].span.end], lines.join("\n"))
}

/// Whole lines, each with its end.
pub(super) fn indented(text: &str, indent: &str) -> String {
    let text = if text.contains('\n') {
        text.replace('\n', &format!("\n{indent}"))
    } else {
        fitted(text, indent, indent.len())
    };
    format!("{indent}{text}\n").replace(&format!("\n{indent}\n"), "\n\n")
}

pub(super) fn unindented(text: &str, indent: &str) -> String {
    text.replace(&format!("\n{indent}"), "\n")
}
