//! The live machine as other threads see it.

use std::cell::Cell;
use std::sync::mpsc::{Receiver, Sender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::{Request, Snapshot};
use crate::frame::Sound;

pub(super) enum Message {
    Request(Request),
}

pub(super) struct Shared {
    pub snapshot: Mutex<Arc<Snapshot>>,
    pub waker: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

/// A machine that runs on its own thread. None of these calls waits for it.
pub(crate) struct Live {
    messages: Sender<Message>,
    sent: Cell<u64>,
    shared: Arc<Shared>,
    sounds: Receiver<Vec<Sound>>,
}

impl Live {
    /// Returns a ticket to compare with [`Snapshot::handled`].
    pub fn send(&self, request: Request) -> u64 {
        // A machine that has ended has said so in its last snapshot.
        self.messages.send(Message::Request(request)).ok();
        self.sent.set(self.sent.get() + 1);
        self.sent.get()
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        Arc::clone(&self.shared.snapshot.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The sounds since the last call. Their times are in seconds of the clock, at any speed.
    pub fn take_sounds(&self) -> Vec<Sound> {
        self.sounds.try_iter().flatten().collect()
    }

    /// Has the machine's thread call `wake` after each new snapshot. Only the first call counts.
    pub fn on_snapshot(&self, wake: impl Fn() + Send + Sync + 'static) {
        self.shared.waker.set(Box::new(wake)).ok();
    }
}
