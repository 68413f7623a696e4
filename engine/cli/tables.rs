//! Odds as text for a terminal.

use indicatif::HumanCount;

use crate::fault::printable;
use crate::odds::{self, Odds, Share};

const BAR_WIDTH: f64 = 28.0;
const TRAPS_SHOWN: usize = 10;
/// A sweep with more ends than fit in this many characters goes on in a further table.
const PAGE_WIDTH: usize = 100;

pub(super) fn one_line(name: &str) -> String {
    printable(name).replace(['\n', '\t'], " ")
}

/// Leads with the score, if the board has any.
pub(super) fn of_odds(odds: &Odds, ball_radius: f64) -> Vec<String> {
    let score = format!("  score per ball  {}", odds.score_per_ball);
    let mut lines = shares(odds);
    if odds.is_scored {
        lines.insert(0, score + "\n");
    } else {
        lines.push(format!("\n{score}"));
    }
    lines.extend(traps(odds, ball_radius));
    lines.extend(odds.warnings.iter().map(|warning| format!("\n  warning: {}", one_line(warning))));
    lines
}

fn count_width(odds: &Odds) -> usize {
    HumanCount(odds.balls).to_string().len().max(5)
}

fn shares(odds: &Odds) -> Vec<String> {
    let rows: Vec<_> = odds.ends().into_iter().map(|(name, end)| (one_line(name), end)).collect();
    let names = rows.iter().map(|(name, _)| name.chars().count()).fold(6, usize::max).min(40);
    let counts = count_width(odds);
    let most = rows.iter().map(|(_, end)| end.share).fold(0.0, f64::max);
    let mut lines =
        vec![format!("  {:names$}  {:>counts$}    share        95% interval", "pocket", "balls")];
    for (name, Share { count, share, low, high }) in rows {
        let (count, bar) = (HumanCount(count).to_string(), bar(share / most));
        let [share, low, high] = [share, low, high].map(|share| format!("{:.2}%", 100.0 * share));
        let line =
            format!("  {name:names$}  {count:>counts$}  {share:>7}  {low:>7} to {high:>7}  {bar}");
        lines.push(line.trim_end().into());
    }
    lines
}

fn traps(odds: &Odds, ball_radius: f64) -> Vec<String> {
    let (mut lines, counts) = (Vec::new(), count_width(odds));
    if !odds.traps.is_empty() {
        lines.push("\n  traps".into());
    }
    for trap in odds.traps.iter().take(TRAPS_SHOWN) {
        let (count, place) =
            (HumanCount(trap.count), odds::place([trap.x, trap.y].into(), ball_radius));
        let holders = match trap.parts.len() {
            0 => "touching nothing".into(),
            1..=6 => format!("held by {}", trap.parts.join(", ")),
            _ => format!("held by {} and more", trap.parts[..6].join(", ")),
        };
        lines.push(format!("  {:>counts$} at {place}, {holders}", count.to_string()));
    }
    if odds.traps.len() > TRAPS_SHOWN {
        lines.push(format!("  and {} more, which --json lists", odds.traps.len() - TRAPS_SHOWN));
    }
    lines
}

/// Anything above 0 shows.
fn bar(share: f64) -> String {
    let eighths = (8.0 * BAR_WIDTH * share).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// A row for each value, with the score if there is any, and each end's share.
pub(super) fn of_sweep(sweep: &odds::Sweep) -> Vec<String> {
    let column = |title: &str, cell: &dyn Fn(&odds::Step) -> String| {
        let cells = [one_line(title)].into_iter().chain(sweep.steps.iter().map(cell));
        let cells: Vec<_> = cells.collect();
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0).min(40);
        cells.iter().map(|cell| format!("  {cell:>width$}")).collect::<Vec<_>>()
    };
    let values = column(&sweep.name, &|step| step.value.to_string());
    let score = sweep
        .is_scored()
        .then(|| column("score per ball", &|step| step.odds.score_per_ball.to_string()));
    let shares = sweep.ends().into_iter().map(|end| {
        column(end, &|step| {
            step.odds.share(end).map_or("-".into(), |it| format!("{:.2}%", 100.0 * it.share))
        })
    });
    let (mut lines, mut page) = (Vec::new(), values.clone());
    for column in score.into_iter().chain(shares) {
        if page != values && page[0].chars().count() + column[0].chars().count() > PAGE_WIDTH {
            lines.extend(
                std::mem::replace(&mut page, values.clone()).into_iter().chain([String::new()]),
            );
        }
        page.iter_mut().zip(column).for_each(|(line, cell)| *line += &cell);
    }
    lines.extend(page);
    for step in &sweep.steps {
        let at = |warning| one_line(&format!("at {}={}, {warning}", sweep.name, step.value));
        lines.extend(step.odds.warnings.iter().map(|it| format!("\n  warning: {}", at(it))));
    }
    lines
}
