//! The machine on its own thread and the real clock, as a window has it.

use std::sync::{Arc, mpsc};

use super::*;
use crate::fault::Fault;
use crate::live::Live;

struct Watched {
    folder: TempDir,
    live: Live,
    woken: mpsc::Receiver<()>,
}

impl Watched {
    fn new(level: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("level.lua");
        std::fs::write(&path, level).unwrap();
        let begin = move || Run::start(load_of(Sources::open(&path)), quiet());
        let live = Live::spawn::<Fault>(ENDLESS, begin).unwrap();
        let (wake, woken) = mpsc::channel();
        live.on_snapshot(move || wake.send(()).unwrap_or_default());
        Self { folder, live, woken }
    }

    #[track_caller]
    fn until(&self, holds: impl Fn(&Snapshot) -> bool) -> Arc<Snapshot> {
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let snapshot = self.live.snapshot();
            if holds(&snapshot) {
                return snapshot;
            }
            self.woken.recv_timeout(deadline - Instant::now()).unwrap();
        }
    }
}

#[test]
fn a_window_gets_frames_sounds_and_answers() {
    let watched =
        Watched::new("kugi.peg {} kugi.after(0.05, function() kugi.sound {} print('rang') end)");
    watched.until(|snapshot| !snapshot.printed.is_empty());
    assert_eq!(watched.live.take_sounds().len(), 1);
    let ticket = watched.live.send(Request::TogglePause);
    let paused = watched.until(|snapshot| snapshot.handled >= ticket);
    assert!(paused.paused && paused.reel.newest().tick >= 6);
    watched.live.send(Request::Quit);
    watched.until(|snapshot| snapshot.ended);
    assert_eq!(watched.live.wait().report.unwrap().time, paused.reel.newest().time);
}

#[test]
#[ignore = "a measurement: run it with --nocapture"]
fn time_from_a_save_to_the_new_board() {
    let level = |pegs: usize| {
        format!(
            "kugi.board {{ width = 42, height = 32 }}
            for i = 0, {pegs} - 1 do kugi.peg {{ x = 1 + i % 40 + i // 40 % 2 / 2, y = 2 + i // 40 }} end
            kugi.emitter {{ x = 21, y = 31, rate = 30, spread = 38 }}"
        )
    };
    let watched = Watched::new(&level(1000));
    let mut times: Vec<_> = (1..=41)
        .map(|save| {
            let (pegs, tick) = (1000 + save % 2, watched.live.snapshot().timeline.last);
            watched.until(|snapshot| snapshot.timeline.last > tick + 20);
            let began = Instant::now();
            std::fs::write(watched.folder.path().join("level.lua"), level(pegs)).unwrap();
            watched.until(|snapshot| snapshot.reel.newest().scenery.len() == pegs + 1);
            began.elapsed()
        })
        .collect();
    times.sort();
    println!("save to new board, 1,000 pegs: median {:.1?}, worst {:.1?}", times[20], times[40]);
    watched.live.send(Request::Quit);
    assert!(!watched.live.wait().failed);
}
