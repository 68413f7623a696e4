//! Finds a seed whose run meets a goal.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::batch::pocket_names;
use super::{Study, check_pocket, pool};
use crate::fault::{Fault, Origin};
use crate::machine::{Machine, ticks_in};
use crate::world::Sampling;

/// A pocket that none of this many runs has had is taken to be misspelt.
const TRIES_TO_SEE_POCKET: u64 = 20;

/// What a run must do. It must do both, if both are given.
#[derive(Clone, Copy)]
pub(crate) struct Goal<'a> {
    /// Where its first pocketed ball lands.
    pub pocket: Option<&'a str>,
    /// A Lua expression that is true at its stop or timeout.
    pub condition: Option<&'a str>,
}

/// How a search ended.
pub(crate) struct Search {
    pub tried: u64,
    /// The seed, and the time at which it met the goal.
    pub found: Option<(u64, f64)>,
}

struct Attempt {
    is_met: bool,
    time: f64,
    pockets: BTreeSet<Arc<str>>,
    /// Set if it made no ball.
    barren: Option<Fault>,
}

/// Tries seeds upwards from the study's, and tells `watch` how many it has tried.
pub(crate) fn seek(
    study: &Study,
    goal: Goal,
    tries: u64,
    mut watch: impl FnMut(u64) + Send,
) -> Result<Search, Fault> {
    let first = study.setup.options.seed;
    let tries = tries.min((u64::MAX - first).saturating_add(1));
    // Trial 0 has the random streams of play.
    let job = |index: u64, halted: &dyn Fn() -> bool| {
        attempt(study, goal, study.machine(first + index, Some(0), index == 0)?, halted)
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
        search.found = attempt.is_met.then_some((seed, attempt.time));
        if let Some(pocket) = goal.pocket
            && !attempt.is_met
            && search.tried <= TRIES_TO_SEE_POCKET
        {
            pockets.append(&mut attempt.pockets);
            any_ball |= attempt.barren.is_none();
            if search.tried == tries.min(TRIES_TO_SEE_POCKET) {
                check_pocket(pocket, pockets.iter().map(|name: &Arc<str>| &**name))
                    .map_err(|why| Origin::new(study.sources.name(), 0).fault(why))?;
                attempt.barren.filter(|_| !any_ball).map_or(Ok(()), Err)?;
            }
        }
        Ok(attempt.is_met)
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

/// Runs until it is known whether the goal is met.
fn attempt(
    study: &Study,
    goal: Goal,
    mut machine: Machine,
    halted: &dyn Fn() -> bool,
) -> Result<Option<Attempt>, Fault> {
    let mut pockets: BTreeSet<_> = pocket_names(&machine.world()).collect();
    let mut is_met = true;
    if let Some(pocket) = goal.pocket {
        is_met = first_landing(study, &mut machine, halted)?.as_deref() == Some(pocket);
    }
    if let Some(condition) = goal.condition.filter(|_| is_met) {
        let left = |machine: &Machine| study.timeout - machine.time();
        while ticks_in(left(&machine)) > 0 && !machine.stopped() && !halted() {
            machine.run(left(&machine).min(0.25))?;
        }
        is_met = !halted() && holds(&machine, condition)?;
    }
    pockets.extend(pocket_names(&machine.world()));
    let barren = (machine.world().counts().spawned == 0).then(|| study.no_ball(&machine));
    Ok((!halted()).then(|| Attempt { is_met, time: machine.time(), pockets, barren }))
}

/// Runs until a ball is pocketed, or none can be.
fn first_landing(
    study: &Study,
    machine: &mut Machine,
    halted: &dyn Fn() -> bool,
) -> Result<Option<Arc<str>>, Fault> {
    machine.open_ledger(Sampling::default());
    let is_at_rest =
        |machine: &Machine| machine.world().balls_on_account() == 0 && machine.is_idle();
    let mut landing = None;
    for tick in 0..ticks_in(study.timeout) {
        if halted()
            || landing.is_some()
            || machine.stopped()
            || tick % 120 == 0 && is_at_rest(machine)
        {
            break;
        }
        machine.tick()?;
        if let Some(ledger) = &mut machine.world_mut().ledger {
            landing = ledger.ended.drain(..).find_map(|(entry, _)| entry.pocket);
        }
    }
    machine.world_mut().ledger = None;
    Ok(landing)
}

fn holds(machine: &Machine, condition: &str) -> Result<bool, Fault> {
    let pockets = machine.pocket_counts();
    let names: Vec<_> = pockets.keys().cloned().collect();
    let missing = move |name: &str| {
        check_pocket(name, names.iter().map(String::as_str)).err().unwrap_or_default()
    };
    machine.script().holds("--where", condition, pockets, missing)
}

/// Whether a seed meets the goal when `kugi.mode` is `"play"`, which a level may act on.
pub(crate) fn holds_in_play(study: &Study, goal: Goal, seed: u64) -> bool {
    let tried =
        study.machine(seed, None, false).and_then(|it| attempt(study, goal, it, study.cancelled));
    matches!(tried, Ok(Some(Attempt { is_met: true, .. })))
}
