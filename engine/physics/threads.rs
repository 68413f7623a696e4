//! Shares the large passes of a step among threads. Who does which part never shows in the result.
//!
//! A pass lasts about as long as it takes to wake a thread. Helpers are therefore taken from the pool
//! once in a step, and spin between its passes. A pass never waits for one that has not turned up.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError, RwLock};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// Balls in a step for each thread. With fewer, sharing costs more than it saves.
const BALLS_EACH: usize = 900;

/// The threads that the physics may use. None is started until a step is large enough.
#[derive(Default)]
pub(crate) struct Threads {
    most: usize,
    helpers: Option<ThreadPool>,
}

impl Threads {
    pub fn set_most(&mut self, most: usize) {
        if most != self.most {
            *self = Self { most, helpers: None };
        }
    }

    /// Runs a step of so many balls, with the team that may share its passes.
    #[inline]
    pub fn run(&mut self, balls: usize, step: &mut dyn FnMut(Team)) {
        let size = self.most.min(balls / BALLS_EACH);
        match (size > 1).then(|| self.helpers(size - 1)).flatten() {
            Some(helpers) => Team::assemble(helpers, size, step),
            None => step(Team(None)),
        }
    }

    /// One thread gives the same answer, so a refusal to start more is no error.
    fn helpers(&mut self, count: usize) -> Option<&ThreadPool> {
        if self.helpers.as_ref().is_none_or(|pool| pool.current_num_threads() < count) {
            self.helpers = ThreadPoolBuilder::new().num_threads(count).build().ok();
            self.most = if self.helpers.is_some() { self.most } else { 1 };
        }
        self.helpers.as_ref()
    }
}

/// A pass, which each member of a team calls with its own number.
type Job<'a> = &'a (dyn Fn(usize) + Sync);

/// Where the leader of a team posts each pass.
struct Post {
    size: usize,
    /// A helper holds this lock for as long as it runs the job.
    job: RwLock<Option<Job<'static>>>,
    /// How many jobs there have been, or [`Post::CLOSED`].
    round: AtomicUsize,
}

impl Post {
    const CLOSED: usize = usize::MAX;

    fn serve(&self, member: usize) {
        let mut served = 0;
        while served != Self::CLOSED {
            spin_until(|| self.round.load(Ordering::Acquire) != served);
            served = self.round.load(Ordering::Acquire);
            if let Ok(Some(job)) = self.job.try_read().as_deref() {
                job(member);
            }
        }
    }

    /// Returns only when no helper is still running the last job.
    fn replace(&self, job: Option<Job<'static>>) {
        spin_until(|| self.job.try_write().map(|mut posted| *posted = job).is_ok());
    }
}

/// Gives way now and then, as the thread that it waits for may need this core.
fn spin_until(mut is_done: impl FnMut() -> bool) {
    while !(0..32).inspect(|_| std::hint::spin_loop()).any(|_| is_done()) {
        std::thread::yield_now();
    }
}

/// Calls a function as it goes out of scope, in a panic too.
struct Finally<F: FnMut()>(F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}

/// The calling thread, and any helpers that it has for this step.
#[derive(Clone, Copy)]
pub(crate) struct Team<'a>(Option<&'a Post>);

impl Team<'_> {
    fn assemble(helpers: &ThreadPool, size: usize, step: &mut dyn FnMut(Team)) {
        let post = &Post { size, job: RwLock::new(None), round: AtomicUsize::new(0) };
        helpers.in_place_scope(|scope| {
            let _dismiss = Finally(|| post.round.store(Post::CLOSED, Ordering::Release));
            (1..size).for_each(|member| scope.spawn(move |_| post.serve(member)));
            step(Team(Some(post)));
        });
    }

    #[inline]
    pub fn size(self) -> usize {
        self.0.map_or(1, |post| post.size)
    }

    /// Visits each item once, on any of the threads.
    #[inline]
    pub fn share<T: Send>(self, items: &mut [T], visit: &(impl Fn(&mut T) + Sync)) {
        match self.0.filter(|_| items.len() > 1) {
            Some(post) => share(post, items, visit),
            None => items.iter_mut().for_each(visit),
        }
    }
}

/// Each member begins with the same items every time, which are then in its cache. Once through
/// those, it takes others' from the far end.
fn share<T: Send>(post: &Post, items: &mut [T], visit: &(dyn Fn(&mut T) + Sync)) {
    let parts = items.chunks_mut(items.len().div_ceil(post.size));
    let parts: Vec<_> = parts.map(|part| Mutex::new(part.iter_mut())).collect();
    let job = |member: usize| {
        for index in (member..member + parts.len()).map(|index| index % parts.len()) {
            let next = || {
                let mut part = parts[index].lock().unwrap_or_else(PoisonError::into_inner);
                if index == member { part.next() } else { part.next_back() }
            };
            std::iter::from_fn(next).for_each(visit);
        }
    };
    let _withdraw = Finally(|| post.replace(None));
    // SAFETY: `_withdraw` takes the job back, and waits for all who run it, before it is dropped.
    post.replace(Some(unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(&job) }));
    post.round.fetch_add(1, Ordering::Release);
    job(0);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(60))]

        #[test]
        fn each_pass_visits_each_item_once_before_the_next_begins(
            most in 1..6usize, count in 0..40usize, passes in 1..30usize,
        ) {
            let (mut threads, mut visits) = (Threads::default(), vec![0; count]);
            threads.set_most(most);
            threads.run(usize::MAX, &mut |team| {
                assert_eq!(team.size(), most);
                for pass in 1..=passes {
                    team.share(&mut visits, &|it| {
                        std::thread::yield_now();
                        *it += 1;
                    });
                    assert_eq!(visits, vec![pass; count]);
                }
            });
        }
    }

    #[test]
    fn a_small_step_starts_no_thread() {
        let mut threads = Threads::default();
        threads.set_most(8);
        threads.run(2 * BALLS_EACH - 1, &mut |team| assert_eq!(team.size(), 1));
        assert!(threads.helpers.is_none());
    }
}
