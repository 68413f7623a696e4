//! The questions that keep moves from being lost.

use egui::{Align, Button, Layout, RichText, Ui, vec2};

use super::theme::{self, bold};
use super::{counted, one_line};
use crate::app::leaving::{Answer, Destination};
use crate::app::state::{Action, UiState};

pub(super) const WIDTH: f32 = 400.0;
const COPY: &str = "This machine is built in. A copy in the current folder will keep your moves, \
and reload whenever you edit it.";

pub(super) fn copy(ui: &mut Ui, state: &mut UiState) {
    ask(ui, state, "Make your own copy?", COPY, false);
}

pub(super) fn unsaved(ui: &mut Ui, state: &mut UiState, to: &Destination) {
    let snapshot = state.snapshot();
    let leaving = if *to == Destination::Quit { "quitting" } else { "leaving" };
    let title = format!("Save {} before {leaving}?", counted(snapshot.unsaved.len(), "move"));
    let file = one_line(snapshot.level.sources.name(), 200);
    let in_place = format!("Saving writes the new positions into {file}.");
    ask(ui, state, &title, if state.is_bundled() { COPY } else { &in_place }, true);
}

fn ask(ui: &mut Ui, state: &mut UiState, title: &str, detail: &str, can_discard: bool) {
    ui.label(bold(title, 16.0));
    ui.add_space(2.0);
    ui.label(detail);
    ui.add_space(12.0);
    ui.spacing_mut().button_padding = vec2(11.0, 6.0);
    let save = if state.is_bundled() { "Save a copy" } else { "Save" };
    let choices = [
        (save, "Enter", Action::Answer(Answer::Yes), true),
        ("Discard", "D", Action::Answer(Answer::Discard), can_discard),
        ("Cancel", "Esc", Action::Escape, true),
    ];
    let layout = Layout::right_to_left(Align::Min).with_main_wrap(true);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 0.0), layout, |ui| {
        for (name, key, action, _) in choices.into_iter().filter(|choice| choice.3) {
            let is_first = name == save;
            let ink = if is_first { theme::BAR } else { theme::TEXT };
            let key = RichText::new(key).small().color(ink.gamma_multiply(0.6));
            let button = Button::new((RichText::new(name).color(ink), key));
            if ui.add(if is_first { button.fill(theme::BRASS) } else { button }).clicked() {
                state.act(action);
            }
        }
    });
}
