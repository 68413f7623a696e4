//! What each key does: an action of the window's, or a key for the level.
//!
//! A key counts as what it types on the user's layout. Its place on the keyboard decides only for
//! digits, and for letters on a layout without Latin ones.

use glam::DVec2;
use winit::event::{KeyEvent, WindowEvent};
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};

use super::leaving::{Answer, Destination};
use super::state::{Action, Dialog, UiState};
use super::system::RELEASES_SHIFTS_TOGETHER;
use crate::live::{Aid, Editing, Request};
use crate::world::{Command, KEYS};

#[derive(Default)]
pub(super) struct Keyboard {
    pub modifiers: ModifiersState,
    /// By place, since what a key types can change while it is down.
    held: Vec<(PhysicalKey, &'static str)>,
}

#[derive(Debug, PartialEq)]
enum Meaning {
    Act(Action),
    Level(&'static str),
}

impl Keyboard {
    /// Ctrl, or Command on a Mac.
    pub fn control(&self) -> bool {
        self.modifiers.control_key() || (cfg!(target_os = "macos") && self.modifiers.super_key())
    }

    pub fn is_save(&self, event: &WindowEvent) -> bool {
        let WindowEvent::KeyboardInput { event, .. } = event else { return false };
        let stroke = Stroke::new(&event.logical_key, event.physical_key, self.control());
        event.state.is_pressed() && stroke.action(None) == Some(Action::Save)
    }

    /// `pointer` is the mouse's place on the board.
    pub fn press(&mut self, event: &KeyEvent, pointer: Option<DVec2>, state: &mut UiState) {
        let is_desktops = self.modifiers.alt_key() && matches!(event.logical_key, Key::Named(_));
        if is_desktops {
            return;
        }
        let stroke = Stroke::new(&event.logical_key, event.physical_key, self.control());
        let stroke = Stroke { shift: self.modifiers.shift_key(), ..stroke };
        let meaning = match &state.dialog {
            None if state.is_playing() => stroke.in_play(),
            None | Some(Dialog::Help) if state.is_editing() => stroke.in_editor().map(Meaning::Act),
            dialog => stroke.meaning(dialog.as_ref(), pointer),
        };
        match meaning {
            Some(Meaning::Act(action)) if !event.repeat || repeats(&action) => state.act(action),
            Some(Meaning::Level(key)) if !event.repeat => {
                self.held.push((event.physical_key, key));
                state.send(Request::Command(Command::Key { key: key.into(), down: true }));
            }
            _ => {}
        }
    }

    pub fn release(&mut self, place: PhysicalKey, state: &UiState) {
        for key in self.free(place, RELEASES_SHIFTS_TOGETHER) {
            state.send(Request::Command(Command::Key { key: key.into(), down: false }));
        }
    }

    /// Returns the level's keys that are no longer held.
    fn free(&mut self, place: PhysicalKey, shifts_go_together: bool) -> Vec<&'static str> {
        let is_shift =
            |place| matches!(place, PhysicalKey::Code(KeyCode::ShiftLeft | KeyCode::ShiftRight));
        let goes = |held| held == place || shifts_go_together && is_shift(held) && is_shift(place);
        let mut freed: Vec<_> =
            self.held.extract_if(.., |(held, _)| goes(*held)).map(|(_, key)| key).collect();
        // The number pad has a second Enter, and second digits.
        freed.retain(|key| self.held.iter().all(|(_, other)| other != key));
        freed
    }

    pub fn release_all(&mut self, state: &UiState) {
        while let Some(&(place, _)) = self.held.first() {
            self.release(place, state);
        }
    }
}

fn repeats(action: &Action) -> bool {
    use Request::{Command as Order, Edit, Redo, Step, Undo};
    matches!(
        action,
        Action::Gravity(_)
            | Action::Browse(..)
            | Action::Send(Step(_) | Order(Command::AddBall(_)) | Undo | Redo)
            | Action::Send(Edit(Editing::Nudge(_) | Editing::Turn(_)))
    )
}

struct Stroke {
    named: Option<NamedKey>,
    /// In lower case.
    typed: Option<char>,
    code: Option<KeyCode>,
    control: bool,
    shift: bool,
}

impl Stroke {
    fn new(key: &Key, place: PhysicalKey, control: bool) -> Self {
        let code = if let PhysicalKey::Code(code) = place { Some(code) } else { None };
        let (named, typed) = match key {
            Key::Named(named) => (Some(*named), None),
            Key::Character(text) => (None, text.chars().next()),
            _ => (None, None),
        };
        let is_latin = |typed: &char| *typed < '\u{250}';
        let by_place = || typed.and(code).and_then(us_character);
        let typed = typed.filter(is_latin).or_else(by_place).map(|c| c.to_ascii_lowercase());
        Self { named, typed, code, control, shift: false }
    }

    fn meaning(&self, dialog: Option<&Dialog>, pointer: Option<DVec2>) -> Option<Meaning> {
        match dialog {
            None | Some(Dialog::Help) => match self.action(pointer) {
                Some(action) => Some(Meaning::Act(action)),
                None => self.level_key().map(Meaning::Level),
            },
            Some(dialog) => self.answer_to(dialog).map(Meaning::Act),
        }
    }

    fn action(&self, pointer: Option<DVec2>) -> Option<Action> {
        use Action::Send;
        if self.control {
            return match self.typed? {
                's' => Some(Action::Save),
                'q' => Some(Action::Leave(Destination::Quit)),
                'z' if !self.shift => Some(Send(Request::Undo)),
                'z' | 'y' => Some(Send(Request::Redo)),
                _ => None,
            };
        }
        Some(match (self.named, self.typed) {
            (Some(NamedKey::Space), _) => Send(Request::ToggleFreeze),
            (Some(NamedKey::Tab), _) => Action::Inspector,
            (Some(NamedKey::F5), _) => Action::Trial,
            (Some(NamedKey::F11), _) => Action::Fullscreen,
            (Some(NamedKey::F12), _) => Action::Screenshot,
            (Some(NamedKey::Escape), _) => Action::Escape,
            (_, Some('a')) => Send(Request::Command(Command::AddBall(pointer))),
            // Both characters of a key count, since Shift may be holding a flipper up.
            (_, Some('+' | '=')) => Action::Gravity(1),
            (_, Some('-' | '_')) => Action::Gravity(-1),
            (_, Some('.' | '>')) => Send(Request::Step(1)),
            (_, Some(',' | '<')) => Send(Request::Step(-1)),
            (_, Some(']' | '}')) => Send(Request::ShiftSpeed(1)),
            (_, Some('[' | '{')) => Send(Request::ShiftSpeed(-1)),
            (_, Some('p')) => Send(Request::TogglePause),
            (_, Some('r')) => Send(Request::Restart),
            (_, Some('n')) => Send(Request::NewSeed),
            (_, Some('e')) => Action::Editor,
            (_, Some('g')) => Action::Ghosts,
            (_, Some('f')) => Action::Fit,
            (_, Some('o')) => Action::Odds,
            (_, Some('h')) => Action::Help,
            (_, Some('l')) => Action::Picker,
            (_, Some('m')) => Action::Mute,
            _ => return None,
        })
    }

    fn in_play(&self) -> Option<Meaning> {
        let action = match (self.named, self.typed, self.control) {
            (Some(NamedKey::Escape | NamedKey::F5 | NamedKey::F11), ..) | (_, Some('q'), true) => {
                self.action(None)?
            }
            (_, Some('r'), true) => Action::Send(Request::Restart),
            (_, Some('m'), true) => Action::Mute,
            _ => return self.level_key().map(Meaning::Level),
        };
        Some(Meaning::Act(action))
    }

    fn in_editor(&self) -> Option<Action> {
        let nudge = |x, y| Editing::Nudge(DVec2::new(x, y) * if self.shift { 0.2 } else { 1.0 });
        let editing = match (self.named, self.typed, self.control) {
            (Some(NamedKey::ArrowLeft), ..) => nudge(-1.0, 0.0),
            (Some(NamedKey::ArrowRight), ..) => nudge(1.0, 0.0),
            (Some(NamedKey::ArrowUp), ..) => nudge(0.0, 1.0),
            (Some(NamedKey::ArrowDown), ..) => nudge(0.0, -1.0),
            (Some(NamedKey::Delete | NamedKey::Backspace), ..) => Editing::Delete,
            (Some(NamedKey::Enter), ..) => Editing::Finish,
            (_, Some('a'), true) => Editing::SelectAll,
            (_, Some('d'), true) => Editing::Duplicate,
            (_, Some('m'), false) => Editing::Mirror,
            (_, Some('r'), false) => Editing::Turn(if self.shift { -15.0 } else { 15.0 }),
            (_, Some('s'), false) => Editing::Toggle(Aid::Symmetry),
            (_, Some('g'), false) => Editing::Toggle(Aid::Snap),
            (Some(NamedKey::Escape | NamedKey::F5 | NamedKey::F11 | NamedKey::F12), ..)
            | (_, Some('e' | 'f' | 'h' | 'l' | 'o'), _)
            | (.., true) => {
                return self.action(None);
            }
            _ => return None,
        };
        Some(Action::Send(Request::Edit(editing)))
    }

    fn level_key(&self) -> Option<&'static str> {
        let known = |typed: char| KEYS.iter().copied().find(|key| key.chars().eq([typed]));
        let digit = || self.code.and_then(us_character).filter(char::is_ascii_digit);
        match (self.named, self.code) {
            (_, Some(KeyCode::ShiftLeft)) => Some("lshift"),
            (_, Some(KeyCode::ShiftRight)) => Some("rshift"),
            (Some(NamedKey::ArrowLeft), _) => Some("left"),
            (Some(NamedKey::ArrowRight), _) => Some("right"),
            (Some(NamedKey::ArrowUp), _) => Some("up"),
            (Some(NamedKey::ArrowDown), _) => Some("down"),
            (Some(NamedKey::Enter), _) => Some("enter"),
            (Some(NamedKey::Space), _) => Some("space"),
            _ if self.control => None,
            _ => self.typed.and_then(known).or_else(|| digit().and_then(known)),
        }
    }

    fn answer_to(&self, dialog: &Dialog) -> Option<Action> {
        Some(match (dialog, self.named, self.typed) {
            (_, Some(NamedKey::Escape), _) | (Dialog::Picker { .. }, _, Some('l')) => {
                Action::Escape
            }
            (_, Some(NamedKey::Enter), _) | (Dialog::Copy | Dialog::Unsaved(_), _, Some('s')) => {
                Action::Answer(Answer::Yes)
            }
            (Dialog::Unsaved(_), _, Some('d')) | (Dialog::Dropped(_), _, Some('o')) => {
                Action::Answer(Answer::No)
            }
            (_, Some(NamedKey::ArrowLeft), _) => Action::Browse(-1, 0),
            (_, Some(NamedKey::ArrowRight), _) => Action::Browse(1, 0),
            (_, Some(NamedKey::ArrowUp), _) => Action::Browse(0, -1),
            (_, Some(NamedKey::ArrowDown), _) => Action::Browse(0, 1),
            _ => return None,
        })
    }
}

/// What the key in this place types on a US keyboard, for the keys that matter here.
fn us_character(code: KeyCode) -> Option<char> {
    use KeyCode::*;
    let letters = [
        KeyA, KeyB, KeyC, KeyD, KeyE, KeyF, KeyG, KeyH, KeyI, KeyJ, KeyK, KeyL, KeyM, KeyN, KeyO,
        KeyP, KeyQ, KeyR, KeyS, KeyT, KeyU, KeyV, KeyW, KeyX, KeyY, KeyZ,
    ];
    let digits = [Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];
    let marks = [Comma, Period, BracketLeft, BracketRight];
    let places = letters.into_iter().chain(digits).chain(marks);
    places
        .zip("abcdefghijklmnopqrstuvwxyz0123456789,.[]".chars())
        .find(|(at, _)| *at == code)
        .map(|(_, c)| c)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meaning(typed: &str, code: KeyCode, control: bool) -> Option<Meaning> {
        Stroke::new(&Key::Character(typed.into()), code.into(), control).meaning(None, None)
    }

    #[test]
    fn a_key_is_what_it_types() {
        let add_ball = Action::Send(Request::Command(Command::AddBall(None)));
        // French, German, and Caps Lock on the number pad.
        assert_eq!(meaning("a", KeyCode::KeyQ, false), Some(Meaning::Act(add_ball)));
        assert_eq!(meaning("q", KeyCode::KeyA, false), Some(Meaning::Level("q")));
        assert_eq!(meaning("-", KeyCode::Digit6, false), Some(Meaning::Act(Action::Gravity(-1))));
        assert_eq!(meaning("Z", KeyCode::KeyY, false), Some(Meaning::Level("z")));
        assert_eq!(meaning("+", KeyCode::NumpadAdd, false), Some(Meaning::Act(Action::Gravity(1))));
    }

    #[test]
    fn its_place_decides_for_digits_and_other_alphabets() {
        assert_eq!(meaning("é", KeyCode::Digit2, false), Some(Meaning::Level("2")));
        assert_eq!(meaning("!", KeyCode::Digit1, false), Some(Meaning::Level("1")));
        assert_eq!(meaning("ы", KeyCode::KeyS, true), Some(Meaning::Act(Action::Save)));
        assert_eq!(meaning("ч", KeyCode::KeyX, false), Some(Meaning::Level("x")));
    }

    #[test]
    fn a_player_has_every_letter_in_any_alphabet() {
        let in_play = |typed: &str, code: KeyCode| {
            Stroke::new(&Key::Character(typed.into()), code.into(), false).in_play()
        };
        for letter in KEYS.iter().filter(|key| key.len() == 1) {
            assert_eq!(
                in_play(&letter.to_uppercase(), KeyCode::KeyA),
                Some(Meaning::Level(letter))
            );
        }
        assert_eq!(in_play("ц", KeyCode::KeyW), Some(Meaning::Level("w")));
        assert_eq!(in_play("+", KeyCode::Equal), None);
    }

    #[test]
    fn on_windows_either_shift_frees_both() {
        let held =
            [(KeyCode::ShiftLeft, "lshift"), (KeyCode::KeyZ, "z"), (KeyCode::ShiftRight, "rshift")];
        let keyboard = || Keyboard {
            held: held.map(|(code, key)| (code.into(), key)).into(),
            ..Keyboard::default()
        };
        assert_eq!(keyboard().free(KeyCode::ShiftRight.into(), true), ["lshift", "rshift"]);
        assert_eq!(keyboard().free(KeyCode::ShiftRight.into(), false), ["rshift"]);
        assert_eq!(keyboard().free(KeyCode::KeyZ.into(), true), ["z"]);
    }

    #[test]
    fn control_keeps_a_letter_from_the_level() {
        let undo = Meaning::Act(Action::Send(Request::Undo));
        assert_eq!(meaning("z", KeyCode::KeyZ, true), Some(undo));
        assert_eq!(meaning("x", KeyCode::KeyX, true), None);
    }
}
