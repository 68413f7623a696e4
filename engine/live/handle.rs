//! The live machine as other threads see it.

use std::cell::Cell;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};

use web_time::{Duration, Instant};

use super::session::Session;
use super::viewer::Viewer;
use super::{Ending, Film, Recording, Request, Run, Snapshot, Summary};
use crate::fault::{Fault, Origin};
use crate::frame::Sound;
use crate::machine::STACK_BYTES;

/// Batches of sounds that nobody has taken. Later ones are dropped.
const SOUND_QUEUE: usize = 32;

enum Message {
    Request(Request),
    Files(notify::Event),
}

struct Shared {
    snapshot: Mutex<Arc<Snapshot>>,
    waker: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

/// A machine that runs on its own thread. Only starting and ending wait for it.
pub(crate) struct Live {
    messages: Sender<Message>,
    sent: Cell<u64>,
    shared: Arc<Shared>,
    sounds: Receiver<Vec<Sound>>,
    thread: JoinHandle<Option<Summary>>,
}

impl Live {
    /// Calls `begin` on a new thread, since a machine cannot move between threads, and waits for it.
    pub fn spawn<E: From<Fault> + Send + 'static>(
        ending: Ending,
        begin: impl FnOnce() -> Result<Run, E> + Send + 'static,
    ) -> Result<Self, E> {
        Self::serving(move |events| {
            let mut session = Session::new(begin()?, ending, Instant::now());
            if !session.run.is_replay() {
                session.watch.listen(move |event| drop(events.send(Message::Files(event))));
            }
            Ok(session)
        })
    }

    /// Plays a recording's film in place of a machine.
    pub fn of_film(ending: Ending, recording: Arc<Recording>) -> Result<Self, Fault> {
        Self::serving(move |_| Ok(Viewer::new(Film::open(recording)?, ending, Instant::now())))
    }

    fn serving<S: Server, E: From<Fault> + Send + 'static>(
        begin: impl FnOnce(Sender<Message>) -> Result<S, E> + Send + 'static,
    ) -> Result<Self, E> {
        let (messages, inbox) = mpsc::channel();
        let (speaker, sounds) = mpsc::sync_channel(SOUND_QUEUE);
        let (answer, begun) = mpsc::channel();
        let events = messages.clone();
        let work = move || {
            let mut server = begin(events).map_err(|error| answer.send(Err(error))).ok()?;
            let snapshot = Mutex::new(Arc::new(server.snapshot(Instant::now())));
            let shared = Arc::new(Shared { snapshot, waker: OnceLock::new() });
            answer.send(Ok(Arc::clone(&shared))).ok()?;
            let _farewell = Farewell(&shared);
            Some(serve(server, &inbox, &shared, &speaker))
        };
        let failure = |why: String| Origin::new("kugi", 0).fault(why);
        let thread = (thread::Builder::new().name("machine".into()).stack_size(STACK_BYTES))
            .spawn(work)
            .map_err(|error| failure(format!("cannot start a thread: {error}")))?;
        let shared = begun.recv().map_err(|_| failure("the machine's thread failed".into()))??;
        Ok(Self { messages, sent: Cell::new(0), shared, sounds, thread })
    }

    /// Waits for the run to end, by itself or after [`Request::Quit`].
    pub fn wait(self) -> Summary {
        match self.thread.join() {
            Ok(Some(summary)) => summary,
            Ok(None) => unreachable!("a machine that does not begin has no handle"),
            Err(panic) => std::panic::resume_unwind(panic),
        }
    }

    /// The same, but leaves a thread that is stuck to end with the process.
    pub fn wait_at_most(self, time: Duration) {
        let began = Instant::now();
        while !self.thread.is_finished() && began.elapsed() < time {
            thread::sleep(Duration::from_millis(5));
        }
    }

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

impl Shared {
    fn publish(&self, snapshot: Snapshot) {
        let mut snapshot = Arc::new(snapshot);
        // The old one may be large, so it is dropped outside the lock.
        let mut latest = self.snapshot.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::swap(&mut *latest, &mut snapshot);
        drop(latest);
        if let Some(wake) = self.waker.get() {
            wake();
        }
    }
}

/// Tells the window that the run is over, however the thread ends.
struct Farewell<'a>(&'a Shared);

impl Drop for Farewell<'_> {
    fn drop(&mut self) {
        let last = Arc::clone(&self.0.snapshot.lock().unwrap_or_else(PoisonError::into_inner));
        self.0.publish(Snapshot { ended: true, ..(*last).clone() });
    }
}

/// What a slice of work has led to.
struct Progress {
    /// When there will be more work. `None` once the run is over.
    next: Option<Instant>,
    has_news: bool,
    sounds: Vec<Sound>,
}

/// What runs on the thread: a machine, or a film.
trait Server {
    fn hear(&mut self, message: Message);
    fn work(&mut self) -> Progress;
    fn snapshot(&mut self, now: Instant) -> Snapshot;
    fn summary(self) -> Summary;
}

impl Server for Session {
    fn hear(&mut self, message: Message) {
        match message {
            Message::Request(request) => self.receive(request, Instant::now()),
            Message::Files(event) => self.watch.hear(&event, Instant::now()),
        }
    }

    fn work(&mut self) -> Progress {
        let next = Some(self.advance(&Instant::now)).filter(|_| !self.ended);
        let sounds = std::mem::take(&mut self.sounds);
        Progress { next, has_news: self.changed && self.is_shown(), sounds }
    }

    fn snapshot(&mut self, now: Instant) -> Snapshot {
        Session::snapshot(self, now)
    }

    fn summary(self) -> Summary {
        Summary { unsaved_edits: self.unsaved(), ..self.run.finish() }
    }
}

impl Server for Viewer {
    fn hear(&mut self, message: Message) {
        if let Message::Request(request) = message {
            self.receive(request, Instant::now());
        }
    }

    fn work(&mut self) -> Progress {
        let next = Some(self.advance(&Instant::now)).filter(|_| !self.ended);
        Progress { next, has_news: self.changed, sounds: std::mem::take(&mut self.sounds) }
    }

    fn snapshot(&mut self, now: Instant) -> Snapshot {
        Viewer::snapshot(self, now)
    }

    fn summary(self) -> Summary {
        self.finish()
    }
}

fn serve(
    mut server: impl Server,
    inbox: &Receiver<Message>,
    shared: &Shared,
    speaker: &SyncSender<Vec<Sound>>,
) -> Summary {
    loop {
        let Progress { next, has_news, sounds } = server.work();
        if !sounds.is_empty() {
            speaker.try_send(sounds).ok();
        }
        if has_news {
            shared.publish(server.snapshot(Instant::now()));
        }
        let Some(next) = next else { return server.summary() };
        let first = inbox.recv_timeout(next.saturating_duration_since(Instant::now())).ok();
        for message in first.into_iter().chain(inbox.try_iter()).collect::<Vec<_>>() {
            server.hear(message);
        }
    }
}
