//! Finds a seed whose first pocketed ball lands in a given pocket.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::batch::pocket_names;
use super::{Study, pool};
use crate::fault::{Fault, did_you_mean};
use crate::machine::{Machine, ticks_in};
use crate::world::Sampling;

/// A pocket that none of this many runs has had is taken to be misspelt.
const TRIES_TO_SEE_POCKET: u64 = 20;

/// How a search ended.
pub(crate) struct Search {
    pub tried: u64,
    /// The seed, and the time by which the ball has landed.
    pub found: Option<(u64, f64)>,
}

struct Attempt {
    landing: Option<Arc<str>>,
    time: f64,
    pockets: BTreeSet<Arc<str>>,
    /// Set if it made no ball.
    barren: Option<Fault>,
}

/// Tries seeds upwards from the study's, and tells `watch` how many it has tried.
pub(crate) fn seek(
    study: &Study,
    pocket: &str,
    tries: u64,
    mut watch: impl FnMut(u64) + Send,
) -> Result<Search, Fault> {
    let first = study.setup.options.seed;
    let tries = tries.min((u64::MAX - first).saturating_add(1));
    // Trial 0 has the random streams of play.
    let job = |index: u64, halted: &dyn Fn() -> bool| {
        attempt(study, study.machine(first + index, Some(0), index == 0)?, halted)
    };
    let (mut search, mut fault) = (Search { tried: 0, found: None }, None);
    let (mut pockets, mut any_ball) = (BTreeSet::new(), false);
    let mut judge = |attempt: Result<Attempt, Fault>| {
        let seed = first + search.tried;
        let mut attempt = attempt.map_err(|fault| {
            let seed = if seed == first { String::new() } else { format!(" (with seed {seed})") };
            fault.origin.fault(fault.message + &seed)
        })?;
        search.tried += 1;
        watch(search.tried);
        search.found = (attempt.landing.as_deref() == Some(pocket)).then_some((seed, attempt.time));
        if search.found.is_none() && search.tried <= TRIES_TO_SEE_POCKET {
            pockets.append(&mut attempt.pockets);
            any_ball |= attempt.barren.is_none();
            if search.tried == tries.min(TRIES_TO_SEE_POCKET) {
                check_name(study, pocket, &pockets)?;
                attempt.barren.filter(|_| !any_ball).map_or(Ok(()), Err)?;
            }
        }
        Ok(search.found.is_some())
    };
    pool::in_order(study, tries, job, |attempt| match judge(attempt) {
        Ok(false) => ControlFlow::Continue(()),
        ended => {
            fault = ended.err();
            ControlFlow::Break(())
        }
    });
    fault.map_or(Ok(search), Err)
}

fn check_name(study: &Study, pocket: &str, pockets: &BTreeSet<Arc<str>>) -> Result<(), Fault> {
    let names: Vec<&str> = pockets.iter().map(|name| &**name).collect();
    let message = match names.len() {
        _ if names.contains(&pocket) => return Ok(()),
        0 => "the level has no pockets".into(),
        count => format!(
            "no pocket is named '{pocket}', only {}{}{}",
            names[..count.min(20)].join(", "),
            if count > 20 { " and more" } else { "" },
            did_you_mean(pocket, names.iter().copied())
        ),
    };
    Err(crate::fault::Origin::new(study.sources.name(), 0).fault(message))
}

/// Runs until a ball is pocketed, or none can be.
fn attempt(
    study: &Study,
    mut machine: Machine,
    halted: &dyn Fn() -> bool,
) -> Result<Option<Attempt>, Fault> {
    machine.open_ledger(Sampling::default());
    let mut pockets: BTreeSet<_> = pocket_names(&machine.world()).collect();
    let mut landing = None;
    for tick in 0..ticks_in(study.timeout) {
        if halted() {
            return Ok(None);
        }
        if landing.is_some() || machine.stopped() || tick % 120 == 0 && is_at_rest(&machine) {
            break;
        }
        machine.tick()?;
        if let Some(ledger) = &mut machine.world_mut().ledger {
            landing = ledger.ended.drain(..).find_map(|(entry, _)| entry.pocket);
        }
    }
    pockets.extend(pocket_names(&machine.world()));
    let barren = (machine.world().counts().spawned == 0).then(|| study.no_ball(&machine));
    Ok(Some(Attempt { landing, time: machine.time(), pockets, barren }))
}

fn is_at_rest(machine: &Machine) -> bool {
    machine.world().balls_on_account() == 0 && machine.is_idle()
}

/// Where the first pocketed ball lands when `kugi.mode` is `"play"`, which a level may act on.
pub(crate) fn first_pocketed_in_play(study: &Study, seed: u64) -> Option<Arc<str>> {
    let machine = study.machine(seed, None, false).ok()?;
    attempt(study, machine, &|| (study.cancelled)()).ok()??.landing
}
