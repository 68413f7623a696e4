//! The order of pockets' names, and what to say of a name that there is not.

use std::cmp::Ordering;

use crate::fault::did_you_mean;

/// Orders names by the numbers in them: `0.25x`, `0.3x`, `5x`, `10x`, `bin 2`, `bin 10`.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    let (mut left, mut right) = (a, b);
    while let (Some(x), Some(y)) = (left.chars().next(), right.chars().next()) {
        let (order, lengths) =
            match (number(left, left.len() == a.len()), number(right, right.len() == b.len())) {
                (Some((x, i)), Some((y, j))) => (x.total_cmp(&y), (i, j)),
                (Some(_), None) => return Ordering::Less,
                (None, Some(_)) => return Ordering::Greater,
                (None, None) => {
                    (x.to_lowercase().cmp(y.to_lowercase()), (x.len_utf8(), y.len_utf8()))
                }
            };
        if order.is_ne() {
            return order;
        }
        (left, right) = (&left[lengths.0..], &right[lengths.1..]);
    }
    left.len().cmp(&right.len()).then(a.cmp(b))
}

/// The number at the start of a text, and its length. Only at a name's start is a dash a sign.
fn number(text: &str, may_have_sign: bool) -> Option<(f64, usize)> {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let sign = usize::from(may_have_sign && text.starts_with(['-', '+']));
    let whole = Some(digits(sign)).filter(|&end| end > sign)?;
    let end = if text[whole..].starts_with('.') { digits(whole + 1) } else { whole };
    Some((text[..end].parse().ok()?, end))
}

/// Passes if the level has this pocket, and otherwise lists those that it has.
pub(crate) fn check_pocket<'a>(
    pocket: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Result<(), String> {
    let mut names: Vec<_> = names.into_iter().collect();
    names.sort_by(|a, b| natural_order(a, b));
    match names.len() {
        _ if names.contains(&pocket) => Ok(()),
        0 => Err("the level has no pockets".into()),
        count => Err(format!(
            "no pocket is named '{pocket}', only {}{}{}",
            names[..count.min(40)].join(", "),
            if count > 40 { " and more" } else { "" },
            did_you_mean(pocket, names.iter().copied())
        )),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn names_go_by_their_numbers() {
        let names =
            "-10|-5|0.25x|0.3x|1.5x|5x|10x|41x|110x|bin 2|Bin 9|bin 10|bin-1|bin-2|x2|x10|é";
        let mut sorted: Vec<_> = names.rsplit('|').collect();
        sorted.sort_by(|a, b| natural_order(a, b));
        assert_eq!(sorted.join("|"), names);
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]
        #[test]
        fn the_order_is_total(mut names in prop::collection::vec("[-+.01aAé]{0,4}", 3)) {
            names.sort_by(|a, b| natural_order(a, b));
            for (i, j) in [(0, 1), (1, 2), (0, 2)] {
                prop_assert_eq!(natural_order(&names[i], &names[j]).is_lt(), names[i] != names[j]);
                prop_assert!(natural_order(&names[j], &names[i]).is_ge());
            }
        }
    }
}
