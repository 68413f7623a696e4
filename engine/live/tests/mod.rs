//! A session on a clock that the test moves, with its level in a temporary folder.

mod art;
mod carry;
mod corpus;
mod editing;
mod film;
mod film_damage;
mod kept;
mod mechanisms;
mod recording;
mod saving;
mod slips;
mod thread;
mod time;
mod watch;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::DVec2;
use tempfile::TempDir;

use super::session::Session;
use super::{Console, Ending, Load, Request, Run, Snapshot};
use crate::machine::{Report, Setup};
use crate::sources::Sources;
use crate::world::Command;

const ENDLESS: Ending = Ending { tick: None, lingers: true, interrupted: || false };
const REACH: f64 = 0.05;

/// Random, with state in Lua that nothing but running it again can bring back.
const BUSY: &str = r#"
local count = 0
for i = 0, 59 do
  kugi.peg { x = 2 + i % 12 + i // 12 % 2 / 2, y = 8 + i // 12 * 2 + math.random() / 4,
    on_hit = function() count = count + 1; kugi.state.hits = count; kugi.score(math.random(9)) end }
end
kugi.emitter { x = 8, y = 20, rate = 9, spread = 6 }
kugi.on("key", function(key, down) if down then kugi.score(1000) end end)
kugi.every(0.5, function() print("at " .. kugi.time()) end)
"#;

fn quiet() -> Console {
    Console::new(|_| {}, |_| {})
}

fn load_of(sources: Sources) -> Load {
    Load { sources, setup: Setup { shown: true, ..Setup::default() } }
}

struct Bench {
    folder: TempDir,
    session: Session,
    now: Instant,
}

impl Bench {
    /// Paused at its start, and recording.
    fn new(level: &str) -> Self {
        Self::with_files(&[("level.lua", level)])
    }

    fn with_files(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let sources = Sources::open(&folder.path().join("level.lua"));
        let mut run = Run::start(load_of(sources), quiet()).unwrap();
        run.record(&folder.path().join("run.kugi")).unwrap();
        Self::of(run, folder)
    }

    fn of(run: Run, folder: TempDir) -> Self {
        let now = Instant::now();
        let mut bench = Self { folder, session: Session::new(run, ENDLESS, now), now };
        bench.ask(Request::TogglePause);
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.path("level.lua")).unwrap()
    }

    /// Moves the clock on, and does all the work that is then due.
    fn wait(&mut self, seconds: f64) {
        self.now += Duration::from_secs_f64(seconds);
        let now = self.now;
        while self.session.advance(&|| now) <= now && !self.session.ended {}
    }

    fn ask(&mut self, request: Request) {
        self.session.receive(request, self.now);
        self.wait(0.0);
    }

    fn step(&mut self, ticks: i64) {
        self.ask(Request::Step(ticks));
    }

    fn key(&mut self, key: &str, down: bool) {
        self.ask(Request::Command(Command::Key { key: key.into(), down }));
    }

    fn drag(&mut self, from: impl Into<DVec2>, to: impl Into<DVec2>) {
        self.ask(Request::Press { at: from.into(), reach: REACH });
        self.ask(Request::Drag(to.into()));
        self.ask(Request::Release);
    }

    /// Saves the level as an editor would.
    fn edit(&mut self, level: &str) {
        std::fs::write(self.path("level.lua"), level).unwrap();
        self.session.watch.suspect(self.now);
        self.wait(0.02);
    }

    /// Saves the level with a change that makes no difference.
    fn touch(&mut self) {
        let generation = self.look().level.generation;
        self.edit(&(self.text() + "\n"));
        assert_eq!(self.faults(), "");
        assert!(self.look().level.generation > generation);
    }

    fn look(&mut self) -> Snapshot {
        self.session.snapshot(self.now)
    }

    fn faults(&mut self) -> String {
        self.look().faults.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
    }

    fn notice(&mut self) -> String {
        self.look().notices.last().unwrap().text.clone()
    }

    fn report(&self) -> Report {
        self.session.run.machine().report().unwrap()
    }

    #[track_caller]
    fn place_of(&self, name: &str) -> [f64; 2] {
        let part = self.report().parts.into_iter().find(|part| part.name == name).expect(name);
        [part.x, part.y]
    }
}
