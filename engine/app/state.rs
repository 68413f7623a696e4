//! What the user has open and under way, and what each of their actions does.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::leaving::{Answer, Destination, Leaving};
use super::panels::one_line;
use super::previews::Previews;
use super::shares::Shares;
use super::user_camera::UserCamera;
use crate::live::snapshot::Notice;
use crate::live::{Editing, Live, Request, Snapshot, Wanted, has_board};
use crate::sound::speaker::Speaker;
use crate::sources::machine_summaries;
use crate::world::Command;
use crate::world::schema::value::Value;

/// How long after a wish to quit the machine counts as stuck.
const PATIENCE: Duration = Duration::from_secs(1);

/// Whom the window is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    Workshop,
    /// A maker who is trying the level as a player has it.
    Trial,
    Play {
        fullscreen: bool,
    },
}

/// Something that a key or a button does.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Send(Request),
    Gravity(i32),
    Fit,
    Save,
    Editor,
    Ghosts,
    Inspector,
    Odds,
    Help,
    Picker,
    Mute,
    Screenshot,
    /// From the workshop to playing, or back.
    Trial,
    Fullscreen,
    /// Closes the dialog, or with none, quits.
    Escape,
    /// Moves the picker's highlight by columns and rows.
    Browse(isize, isize),
    Answer(Answer),
    Leave(Destination),
    Drop(PathBuf),
}

/// A panel that lies over the board and takes the keys.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Dialog {
    Help,
    Picker {
        highlight: usize,
        columns: usize,
    },
    /// Whether to copy a bundled machine, so that it can be saved.
    Copy,
    /// What to do with unsaved edits.
    Unsaved(Destination),
    /// Whether a file is a mod or a level.
    Dropped(PathBuf),
}

pub(super) struct UiState<'a> {
    mode: Mode,
    pub is_fullscreen: bool,
    pub user_camera: UserCamera,
    pub dialog: Option<Dialog>,
    pub inspecting: bool,
    /// The arrows that the inspector shows while it is open.
    pub arrows: Wanted,
    pub shows_ghosts: bool,
    pub shares: Option<Shares>,
    pub previews: Previews,
    pub wants_screenshot: bool,
    /// The window's own latest message. The machine's are in its snapshots.
    pub notice: Option<Notice>,
    /// The mean time that recent pictures took to build and submit.
    pub drawing: Duration,
    /// The user has asked twice to quit, and the machine has not answered.
    pub gives_up: bool,
    /// When the user asked to quit, if that is still under way.
    quitting: Option<Instant>,
    live: &'a Live,
    snapshot: Arc<Snapshot>,
    /// The ticket of the last request.
    sent: Cell<u64>,
    wanted: Wanted,
    speaker: Speaker,
    leaving: Option<Leaving>,
    /// A parameter's name and value, on their way to the machine under a ticket.
    tuning: Option<(Arc<str>, f64, u64)>,
    /// The same for a field in the editor, and for whether that is open.
    setting: Option<(Arc<str>, Value, u64)>,
    switching: Option<(bool, u64)>,
    /// The ticket of a change of gravity whose outcome has yet to be told.
    gravity: Option<u64>,
}

impl Drop for UiState<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.abandon();
        }
    }
}

impl<'a> UiState<'a> {
    pub fn new(live: &'a Live, mode: Mode) -> Self {
        Self {
            mode,
            is_fullscreen: mode == Mode::Play { fullscreen: true },
            user_camera: UserCamera::default(),
            dialog: None,
            inspecting: false,
            arrows: Wanted::default(),
            shows_ghosts: true,
            shares: None,
            previews: Previews::default(),
            wants_screenshot: false,
            notice: None,
            drawing: Duration::ZERO,
            gives_up: false,
            quitting: None,
            live,
            snapshot: live.snapshot(),
            sent: Cell::new(0),
            wanted: Wanted::default(),
            speaker: Speaker::new(),
            leaving: None,
            tuning: None,
            setting: None,
            switching: None,
            gravity: None,
        }
    }

    pub fn snapshot(&self) -> Arc<Snapshot> {
        Arc::clone(&self.snapshot)
    }

    pub fn send(&self, request: Request) {
        self.sent.set(self.live.send(request));
    }

    pub fn title(&self) -> String {
        let mark = if self.snapshot.unsaved == 0 { "" } else { "* " };
        format!("{mark}{} - Kugi", one_line(&self.snapshot.reel.newest().board.title, 80))
    }

    /// Whether it shows the machine alone, with every key for the level.
    pub fn is_playing(&self) -> bool {
        self.mode != Mode::Workshop
    }

    pub fn is_muted(&self) -> bool {
        self.speaker.is_muted()
    }

    /// Whether the level has no file of its own to save into.
    pub fn is_bundled(&self) -> bool {
        self.snapshot.level.sources.path().is_none() && !self.snapshot.replaying
    }

    /// Shows what has happened, or why it has not.
    pub fn tell(&mut self, outcome: Result<String, String>) {
        let refusal = outcome.is_err();
        let (Ok(text) | Err(text)) = outcome;
        self.notice = Some(Notice { text, refusal, posted: Instant::now() });
    }

    pub fn note_drawing(&mut self, took: Duration) {
        self.drawing = (self.drawing * 15 + took.min(Duration::from_millis(250))) / 16;
    }

    pub fn tune(&mut self, name: &Arc<str>, value: f64) {
        self.send(Request::SetParam(name.to_string(), Some(value)));
        self.tuning = Some((Arc::clone(name), value, self.sent.get()));
    }

    /// The value that a parameter is about to have.
    pub fn tuned(&self, name: &str) -> Option<f64> {
        self.tuning.as_ref().filter(|(tuned, ..)| **tuned == *name).map(|&(_, value, _)| value)
    }

    pub fn set_field(&mut self, name: &Arc<str>, value: Value) {
        self.send(Request::Edit(Editing::Set(Arc::clone(name), value.clone())));
        self.setting = Some((Arc::clone(name), value, self.sent.get()));
    }

    pub fn value_on_its_way(&self, name: &str) -> Option<&Value> {
        self.setting.as_ref().filter(|(field, ..)| **field == *name).map(|(_, value, _)| value)
    }

    /// As of all that has been asked, so that no key goes astray while the machine catches up.
    pub fn is_editing(&self) -> bool {
        self.switching.map_or(self.snapshot.editor.is_some(), |(is_editing, _)| is_editing)
    }

    /// Catches up with the machine, and goes on with whatever waited for it. Returns whether it had news.
    pub fn update(&mut self) -> bool {
        self.speaker.play(&self.live.take_sounds());
        let earlier = std::mem::replace(&mut self.snapshot, self.live.snapshot());
        let snapshot = self.snapshot();
        let is_in_time = !snapshot.paused && snapshot.speed == 1.0;
        self.speaker.follow(snapshot.reel.newest().music.as_ref().filter(|_| is_in_time));
        if earlier.level.sources.name() != snapshot.level.sources.name() {
            self.user_camera = UserCamera::default();
        }
        if let Some(shares) = &mut self.shares {
            shares.update(&snapshot.level, snapshot.gravity);
        }
        let wanted = if self.inspecting && !self.is_playing() {
            Wanted { timing: true, ..self.arrows }
        } else {
            Wanted::default()
        };
        if std::mem::replace(&mut self.wanted, wanted) != wanted {
            self.send(Request::Inspect(wanted));
        }
        let is_handled = |ticket: u64| ticket <= snapshot.handled;
        self.tuning.take_if(|(.., ticket)| is_handled(*ticket));
        self.setting.take_if(|(.., ticket)| is_handled(*ticket));
        self.switching.take_if(|(_, ticket)| is_handled(*ticket));
        if self.gravity.take_if(|ticket| is_handled(*ticket)).is_some() {
            let gravity = f64::from(snapshot.reel.newest().board.gravity.length());
            self.tell(Ok(format!("gravity {}", super::panels::figure(gravity))));
        }
        if let Some(leaving) = self.leaving.take_if(|leaving| is_handled(leaving.after)) {
            if snapshot.unsaved == 0 {
                self.send(leaving.to.request());
            } else {
                (self.dialog, self.quitting) = (Some(Dialog::Unsaved(leaving.to)), None);
            }
        }
        if self.is_stuck() {
            let loss = if snapshot.unsaved == 0 { "" } else { ", and lose your edits" };
            self.tell(Err(format!("the level is busy; quit again to leave at once{loss}")));
        }
        !Arc::ptr_eq(&earlier, &snapshot)
    }

    fn is_stuck(&self) -> bool {
        self.quitting.is_some_and(|asked| asked.elapsed() > PATIENCE)
    }

    pub fn act(&mut self, action: Action) {
        match action {
            Action::Send(request) => self.send(request),
            Action::Gravity(_) if self.snapshot.replaying => {}
            Action::Gravity(notches) => {
                self.send(Request::Command(Command::Gravity(notches)));
                self.gravity = Some(self.sent.get());
            }
            Action::Fit => self.user_camera.fit(self.snapshot.reel.newest()),
            Action::Save if self.is_bundled() => self.dialog = Some(Dialog::Copy),
            Action::Save => self.send(Request::Save),
            Action::Editor if self.snapshot.replaying => {
                self.tell(Err("a recording cannot be edited".into()))
            }
            Action::Editor => {
                let is_editing = !self.is_editing();
                self.send(Request::Editor(is_editing));
                self.switching = Some((is_editing, self.sent.get()));
            }
            Action::Ghosts => {
                self.shows_ghosts = !self.shows_ghosts;
                self.tell(Ok(if self.shows_ghosts { "ghosts on" } else { "ghosts off" }.into()));
            }
            Action::Inspector | Action::Odds if self.snapshot.is_film => {
                self.tell(Err("this is a film, with no machine to look into".into()))
            }
            Action::Inspector => self.inspecting = !self.inspecting,
            Action::Odds => self.shares = self.shares.is_none().then(Shares::default),
            Action::Help => self.toggle(Dialog::Help),
            Action::Picker if self.snapshot.replaying => {
                self.tell(Err("a recording cannot open another machine".into()))
            }
            Action::Picker => {
                let name = self.snapshot.level.sources.name();
                let is_running = |(machine, _)| name.ends_with(&format!("{machine}.lua"));
                let highlight = machine_summaries().position(is_running).unwrap_or(0);
                self.toggle(Dialog::Picker { highlight, columns: 1 });
            }
            Action::Mute => {
                self.speaker.set_muted(!self.is_muted());
                self.tell(Ok(if self.is_muted() { "sound off" } else { "sound on" }.into()));
            }
            Action::Trial => self.switch_mode(),
            Action::Fullscreen => self.is_fullscreen = !self.is_fullscreen,
            Action::Screenshot => self.wants_screenshot = true,
            Action::Escape if self.dialog.is_some() => self.dialog = None,
            Action::Escape if self.is_editing() => self.send(Request::Edit(Editing::Cancel)),
            Action::Escape => self.act(Action::Leave(Destination::Quit)),
            Action::Browse(across, down) => {
                if let Some(Dialog::Picker { highlight, columns }) = &mut self.dialog {
                    let moved = highlight.saturating_add_signed(across + down * *columns as isize);
                    *highlight = moved.min(machine_summaries().count().saturating_sub(1));
                }
            }
            Action::Answer(answer) => self.answer(answer),
            Action::Leave(Destination::Quit) if self.is_stuck() => self.gives_up = true,
            Action::Leave(to) => {
                self.quitting =
                    (to == Destination::Quit).then(|| self.quitting.unwrap_or_else(Instant::now));
                self.dialog = None;
                self.leaving = Some(Leaving { to, after: self.sent.get() });
            }
            Action::Drop(_) if self.is_playing() => {}
            Action::Drop(path) => match Destination::dropped(path) {
                Ok(Destination::Level(path)) if !has_board(&path) => {
                    self.dialog = Some(Dialog::Dropped(path))
                }
                Ok(to) => self.act(Action::Leave(to)),
                Err(why) => self.tell(Err(why)),
            },
        }
    }

    fn switch_mode(&mut self) {
        match self.mode {
            Mode::Play { .. } => {}
            Mode::Trial => self.mode = Mode::Workshop,
            Mode::Workshop => {
                if self.is_editing() {
                    self.act(Action::Editor);
                }
                // A player has no key to go on with, or to change the speed or the view.
                self.send(Request::Resume);
                (self.mode, self.dialog, self.user_camera) =
                    (Mode::Trial, None, UserCamera::default());
                self.tell(Ok("F5 returns to the workshop".into()));
            }
        }
    }

    /// The window is going, and cannot ask. This gives the machine a moment to put its edits and recording on disk.
    pub fn abandon(&mut self) {
        self.send(Request::Rescue);
        self.send(Request::Quit);
        let began = Instant::now();
        while !self.live.snapshot().ended && !self.gives_up && began.elapsed() < 5 * PATIENCE {
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    fn toggle(&mut self, dialog: Dialog) {
        let kind = std::mem::discriminant::<Dialog>;
        let is_open = self.dialog.as_ref().map(kind) == Some(kind(&dialog));
        self.dialog = (!is_open).then_some(dialog);
    }

    fn answer(&mut self, answer: Answer) {
        match (self.dialog.take(), answer) {
            (Some(Dialog::Picker { highlight, .. }), Answer::Yes) => {
                if let Some((name, _)) = machine_summaries().nth(highlight) {
                    self.act(Action::Leave(Destination::Level(name.into())));
                }
            }
            (Some(Dialog::Copy), Answer::Yes) => self.send(Request::SaveCopy),
            // If the save is refused, the edits are still unsaved, and the question comes back.
            (Some(Dialog::Unsaved(to)), Answer::Yes) => {
                self.send(if self.is_bundled() { Request::SaveCopy } else { Request::Save });
                self.act(Action::Leave(to));
            }
            (Some(Dialog::Unsaved(to)), Answer::No) => self.send(to.request()),
            (Some(Dialog::Dropped(path)), Answer::Yes) => self.send(Request::AddMod(path)),
            (Some(Dialog::Dropped(path)), Answer::No) => {
                self.act(Action::Leave(Destination::Level(path)))
            }
            _ => {}
        }
    }
}
