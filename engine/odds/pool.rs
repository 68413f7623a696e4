//! Runs numbered jobs on several threads, and hands over their results in order.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;

use super::Study;
use crate::fault::Fault;
use crate::machine::STACK_BYTES;

/// How many jobs a thread may be ahead of the slowest, which bounds the results that wait.
const LEAD: u64 = 16;

pub(crate) fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

struct Queue<R, F> {
    started: u64,
    taken: u64,
    waiting: BTreeMap<u64, Result<R, Fault>>,
    take: F,
}

/// Gives `take` the results of jobs 0, 1, 2 and so on, until it breaks or `jobs` are done.
///
/// A job gives up with `None` once its second argument is true.
pub(super) fn in_order<R: Send>(
    study: &Study,
    jobs: u64,
    job: impl Fn(u64, &dyn Fn() -> bool) -> Result<Option<R>, Fault> + Sync,
    take: impl FnMut(Result<R, Fault>) -> ControlFlow<()> + Send,
) {
    let queue = Mutex::new(Queue { started: 0, taken: 0, waiting: BTreeMap::new(), take });
    let (moved, done) = (Condvar::new(), AtomicBool::new(false));
    let halted = || done.load(Relaxed) || (study.cancelled)();
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || {
        let far_ahead = |queue: &mut Queue<_, _>| {
            queue.started - queue.taken >= LEAD * study.threads as u64 && !halted()
        };
        let mut queue = moved.wait_while(lock(), far_ahead).unwrap_or_else(PoisonError::into_inner);
        let index = Some(queue.started).filter(|&index| index < jobs && !halted())?;
        queue.started += 1;
        Some(index)
    };
    let work = || {
        while let Some(index) = next() {
            let result = job(index, &halted).transpose();
            let queue = &mut *lock();
            queue.waiting.extend(result.map(|result| (index, result)));
            while !done.load(Relaxed)
                && let Some(result) = queue.waiting.remove(&queue.taken)
            {
                queue.taken += 1;
                done.store((queue.take)(result).is_break(), Relaxed);
            }
            moved.notify_all();
        }
    };
    thread::scope(|scope| {
        let start = |_: &usize| {
            thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).is_ok()
        };
        // Fewer threads give the same answer, so a refusal is no error.
        if (0..study.threads).take_while(start).count() == 0 {
            work();
        }
    });
}
