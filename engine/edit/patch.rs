//! Making a change again in a text that has changed elsewhere since.

/// `text` with what turned `old` into `new`, unless those lines are gone or cannot be told from others.
pub(crate) fn patch(text: &[u8], old: &[u8], new: &[u8]) -> Option<Vec<u8>> {
    let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let ends = old[same..].iter().rev().zip(new[same..].iter().rev());
    let tail = ends.take_while(|(a, b)| a == b).count();
    // The whole lines that differ, and at least one.
    let start =
        old[..same.saturating_sub(1)].iter().rposition(|&it| it == b'\n').map_or(0, |at| at + 1);
    let rest =
        old[old.len() - tail..].iter().position(|&it| it == b'\n').map_or(0, |at| tail - at - 1);
    let lines = &old[start..old.len() - rest];
    let at = if text.starts_with(&old[..old.len() - rest]) {
        start
    } else if text.ends_with(&old[start..]) {
        text.len() - (old.len() - start)
    } else {
        let mut places = (0..text.len()).filter(|&at| text[at..].starts_with(lines));
        places.next().filter(|_| places.next().is_none())?
    };
    Some([&text[..at], &new[start..new.len() - rest], &text[at + lines.len()..]].concat())
}
