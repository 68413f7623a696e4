//! Ctrl+C, for commands that have something to finish or clear away first.

use std::sync::atomic::{AtomicBool, Ordering};

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl+C only sets [`requested`], and a second ends the program at once.
pub(super) fn catch() {
    // If it cannot be caught, Ctrl+C ends the program as usual.
    ctrlc::set_handler(|| {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    })
    .ok();
}

pub(super) fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
