//! Writing to the terminal: lines, warnings and the report.

use std::io::{ErrorKind, Write};
use std::rc::Rc;

use super::Outcome;
use crate::fault::{Fault, printable};
use crate::machine::{Machine, Printer, Report};
use crate::odds::natural_order;

/// Writes a line to standard output. If the reader has gone, as `head` does, the program ends.
pub(super) fn line(text: &str) {
    let mut out = std::io::stdout().lock();
    match writeln!(out, "{text}").and_then(|()| out.flush()) {
        Ok(()) => {}
        Err(error) if error.kind() == ErrorKind::BrokenPipe => std::process::exit(0),
        Err(error) => {
            note(&format!("standard output: {error}"));
            std::process::exit(1);
        }
    }
}

/// Writes a line to standard error, where there is nothing to do about a failure.
pub(super) fn note(text: &str) {
    writeln!(std::io::stderr(), "{text}").ok();
}

/// Where a level's `print` goes. Standard output is kept clear for JSON.
pub(super) fn printer(json: bool) -> Printer {
    Rc::new(if json { note } else { line })
}

pub(super) fn warnings(machine: &mut Machine) {
    machine.take_warnings().iter().for_each(warning);
}

pub(super) fn warning(warning: &Fault) {
    note(&warning.origin.fault(format!("warning: {}", warning.message)).to_string());
}

/// Writes one line of JSON, with the characters that could steer a terminal escaped.
pub(super) fn json(value: &impl serde::Serialize) -> Outcome {
    let text =
        serde_json::to_string(value).map_err(|error| super::Failure::Fault(error.to_string()))?;
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if crate::fault::steers_terminal(c) {
            safe.push_str(&format!("\\u{:04x}", c as u32));
        } else {
            safe.push(c);
        }
    }
    line(&safe);
    Ok(())
}

pub(super) fn report(report: &Report, as_json: bool) -> Outcome {
    if as_json {
        return json(report);
    }
    let counts = &report.counts;
    line(&format!(
        "{}, seed {}, after {:.2} s",
        printable(&report.level),
        report.seed,
        report.time
    ));
    line(&format!("  score    {}", report.score));
    line(&format!(
        "  balls    {} spawned: {} live, {} pocketed, {} lost, {} removed",
        counts.spawned, counts.live, counts.pocketed, counts.lost, counts.removed
    ));
    line(&format!("  impacts  {}", counts.impacts));
    if !report.pockets.is_empty() {
        let mut pockets: Vec<_> = report.pockets.iter().collect();
        pockets.sort_by(|a, b| natural_order(a.0, b.0));
        let pockets: Vec<_> =
            pockets.iter().map(|(name, count)| format!("{} {count}", printable(name))).collect();
        line(&format!("  pockets  {}", pockets.join(", ")));
    }
    line(&format!("  hash     {}", report.hash));
    Ok(())
}
