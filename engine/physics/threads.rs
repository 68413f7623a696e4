//! Shares the large passes of a step among threads. Who does which part never shows in the result.

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// Balls in a step for each thread. With fewer, waking it takes longer than its share of the work.
const BALLS_EACH: usize = 1500;

/// The threads that the physics may use. None is started until a step is large enough.
#[derive(Default)]
pub(crate) struct Threads {
    most: usize,
    pool: Option<ThreadPool>,
}

impl Threads {
    pub fn set_most(&mut self, most: usize) {
        if most != self.most {
            *self = Self { most, pool: None };
        }
    }

    /// Runs a step of so many balls, and tells it among how many threads to share its passes.
    #[inline]
    pub fn run(&mut self, balls: usize, step: impl FnOnce(usize) + Send) {
        let wanted = self.most.min(balls / BALLS_EACH);
        match (wanted > 1).then(|| self.pool(wanted)).flatten() {
            Some(pool) => pool.install(|| step(wanted)),
            None => step(1),
        }
    }

    /// One thread gives the same answer, so a refusal to start more is no error.
    fn pool(&mut self, size: usize) -> Option<&ThreadPool> {
        if self.pool.as_ref().is_none_or(|pool| pool.current_num_threads() < size) {
            self.pool = ThreadPoolBuilder::new().num_threads(size).build().ok();
            self.most = if self.pool.is_some() { self.most } else { 1 };
        }
        self.pool.as_ref()
    }
}

/// Cuts `items` into so many `parts`, and visits those at once. It must be within [`Threads::run`],
/// unless there is only one.
#[inline]
pub(crate) fn share<T: Send>(parts: usize, items: &mut [T], visit: &(impl Fn(&mut [T]) + Sync)) {
    if parts > 1 { fork(parts, items, visit) } else { visit(items) }
}

fn fork<T: Send>(parts: usize, items: &mut [T], visit: &(impl Fn(&mut [T]) + Sync)) {
    let (own, (front, back)) = (parts / 2, items.split_at_mut(items.len() * (parts / 2) / parts));
    rayon_core::join(|| share(own, front, visit), || share(parts - own, back, visit));
}
