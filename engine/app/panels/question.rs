//! The questions that keep edits from being lost, and the one about a dropped file.

use std::path::Path;

use egui::{Align, Button, Layout, RichText, Ui, vec2};

use super::theme::{self, bold};
use super::{counted, one_line};
use crate::app::leaving::{Answer, Destination};
use crate::app::state::{Action, UiState};

pub(super) const WIDTH: f32 = 400.0;
const COPY: &str = "This machine is built in. A copy in the current folder will keep your edits, \
and reload whenever you edit it.";

type Choice = (&'static str, &'static str, Action);

pub(super) fn copy(ui: &mut Ui, state: &mut UiState) {
    ask(
        ui,
        state,
        "Make your own copy?",
        COPY,
        vec![("Save a copy", "Enter", Action::Answer(Answer::Yes))],
    );
}

pub(super) fn unsaved(ui: &mut Ui, state: &mut UiState, to: &Destination) {
    let snapshot = state.snapshot();
    let leaving = if *to == Destination::Quit { "quitting" } else { "leaving" };
    let title = format!("Save {} before {leaving}?", counted(snapshot.unsaved, "edit"));
    let in_place = format!("Saving writes into {}.", one_line(snapshot.level.sources.name(), 200));
    let (save, detail) =
        if state.is_bundled() { ("Save a copy", COPY) } else { ("Save", &*in_place) };
    let choices = vec![
        (save, "Enter", Action::Answer(Answer::Yes)),
        ("Discard", "D", Action::Answer(Answer::No)),
    ];
    ask(ui, state, &title, detail, choices);
}

pub(super) fn dropped(ui: &mut Ui, state: &mut UiState, path: &Path) {
    let name = one_line(&path.file_name().unwrap_or_default().to_string_lossy(), 60);
    let choices = vec![
        ("Add it", "Enter", Action::Answer(Answer::Yes)),
        ("Open it alone", "O", Action::Answer(Answer::No)),
    ];
    let detail = "It sets up no board, so it may be a mod, which runs after this level's own file.";
    ask(ui, state, &format!("Add {name} as a mod?"), detail, choices);
}

fn ask(ui: &mut Ui, state: &mut UiState, title: &str, detail: &str, mut choices: Vec<Choice>) {
    ui.label(bold(title, 16.0));
    ui.add_space(2.0);
    ui.label(detail);
    ui.add_space(12.0);
    ui.spacing_mut().button_padding = vec2(11.0, 6.0);
    choices.push(("Cancel", "Esc", Action::Escape));
    let layout = Layout::right_to_left(Align::Min).with_main_wrap(true);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 0.0), layout, |ui| {
        for (name, key, action) in choices {
            let is_first = key == "Enter";
            let ink = if is_first { theme::BAR } else { theme::TEXT };
            let key = RichText::new(key).small().color(ink.gamma_multiply(0.6));
            let button = Button::new((RichText::new(name).color(ink), key));
            if ui.add(if is_first { button.fill(theme::BRASS) } else { button }).clicked() {
                state.act(action);
            }
        }
    });
}
