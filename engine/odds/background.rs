//! Odds that are worked out behind a running window.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use super::{Odds, Place, Sample, Study, Tally, USUAL_BALLS, USUAL_TIMEOUT, cores, follow};
use crate::fault::{Fault, Origin};
use crate::machine::Setup;
use crate::sources::Sources;

/// How far the work has come.
#[derive(Clone, Debug, Default)]
pub(crate) struct Progress {
    /// Of the batches so far, once there is one.
    pub odds: Option<Arc<Odds>>,
    /// From 0 to 1. It is 1 once nothing more will come.
    pub done: f32,
    pub fault: Option<Fault>,
    /// Of the pockets that the level declares.
    pub places: Arc<[Place]>,
}

#[derive(Default)]
struct Shared {
    progress: Mutex<Progress>,
    cancelled: AtomicBool,
}

impl Shared {
    fn progress(&self) -> std::sync::MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fail(&self, fault: Fault) {
        *self.progress() = Progress { done: 1.0, fault: Some(fault), ..Progress::default() };
    }
}

/// What `kugi odds` does by default, on all cores but one. Dropping it stops the work.
pub(crate) struct Background(Arc<Shared>);

impl Background {
    pub fn start(sources: Sources, setup: Setup, gravity: i32) -> Self {
        let (shared, level) = (Arc::new(Shared::default()), Origin::new(sources.name(), 0));
        let theirs = Arc::clone(&shared);
        let work = move || {
            let study = Study {
                sources,
                setup,
                timeout: USUAL_TIMEOUT,
                threads: (cores() - 1).max(1),
                gravity,
                print: None,
                cancelled: &|| theirs.cancelled.load(Relaxed),
            };
            let places = study.machine(study.setup.options.seed, Some(0), false);
            theirs.progress().places =
                places.map(|it| Place::all(&it.world()).into()).unwrap_or_default();
            let sample = Sample { balls: USUAL_BALLS, ..Sample::default() };
            let advance =
                |balls| theirs.progress().done = (balls as f32 / USUAL_BALLS as f32).min(0.99);
            let show = |tally: &Tally| theirs.progress().odds = Some(Arc::new(tally.odds()));
            match follow(&study, sample, &advance, show) {
                Ok(_) => theirs.progress().done = 1.0,
                Err(fault) => theirs.fail(fault),
            }
        };
        if let Err(error) = thread::Builder::new().name("odds".into()).spawn(work) {
            shared.fail(level.fault(format!("cannot work out the odds: {error}")));
        }
        Self(shared)
    }

    /// Cheap enough for every frame.
    pub fn poll(&self) -> Progress {
        self.0.progress().clone()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.0.cancelled.store(true, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    fn start(level: &str) -> Background {
        Background::start(Sources::inline("test.lua", level), Setup::default(), 0)
    }

    fn wait_until(condition: impl Fn() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !condition() {
            assert!(Instant::now() < deadline, "it never happened");
            thread::sleep(Duration::from_millis(5));
        }
    }

    #[test]
    fn gives_each_pockets_share() {
        let background = start(
            "kugi.emitter { x = 8, y = 2, vy = -20, rate = 20 } kugi.pocket { name = 'all', x = 8, y = 1 }",
        );
        wait_until(|| background.poll().done == 1.0);
        let odds = background.poll().odds.unwrap();
        assert_eq!((odds.balls, odds.pockets["all"].share), (USUAL_BALLS, 1.0));
    }

    #[test]
    fn tells_of_a_fault() {
        let background = start("kugi.peg {}");
        wait_until(|| background.poll().done == 1.0);
        assert!(background.poll().fault.unwrap().message.contains("makes no ball"));
    }

    #[test]
    fn stops_when_dropped() {
        let background = start(
            "kugi.emitter { rate = 0.01 } kugi.every(0, function() for _ = 1, 1e5 do end end)",
        );
        let shared = Arc::downgrade(&background.0);
        drop(background);
        wait_until(|| shared.strong_count() == 0);
    }
}
