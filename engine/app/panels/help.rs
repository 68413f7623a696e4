//! The list of controls.

use egui::{Frame, Margin, Ui, vec2};

use super::theme::{self, bold, dim};
use crate::app::state::UiState;

pub(super) const WIDTH: f32 = 640.0;

/// A heading, and rows of keys (split at spaces) with what they do.
type Group = (&'static str, &'static [(&'static str, &'static str)]);

const GROUPS: [Group; 4] = [
    (
        "Play",
        &[
            ("A", "Add a ball at the pointer"),
            ("+ -", "More or less gravity"),
            ("R", "Restart"),
            ("N", "Restart with a new seed"),
            ("L", "Choose a machine"),
            ("M", "Mute"),
            ("Esc", "Quit"),
        ],
    ),
    (
        "Time",
        &[
            ("P", "Pause"),
            ("Space", "Freeze: stop everything dead"),
            (", .", "Step back or forward"),
            ("[ ]", "Slower or faster"),
        ],
    ),
    (
        "Edit",
        &[
            ("Drag", "Move a part, point or ball"),
            ("Ctrl Drag", "The same, if the level takes clicks"),
            ("Ctrl S", "Write the moves into the Lua"),
            ("Ctrl Z", "Undo a move"),
            ("Tab", "Inspector"),
            ("O", "Odds of each pocket"),
        ],
    ),
    ("View", &[("Wheel", "Zoom"), ("Right Drag", "Pan"), ("F", "Fit"), ("F12", "Screenshot")]),
];

pub(super) fn show(ui: &mut Ui, _: &mut UiState) {
    ui.label(bold("Controls", 18.0));
    let count = if ui.available_width() > 0.9 * WIDTH { 2 } else { 1 };
    ui.columns(count, |columns| {
        for (ui, groups) in columns.iter_mut().zip(GROUPS.chunks(GROUPS.len() / count)) {
            groups.iter().for_each(|rows| group(ui, rows));
        }
    });
    ui.add_space(14.0);
    ui.label(dim("The arrows, Enter, Shift, Z, X and digits go to the level. \
        Save its Lua file to reload it."));
}

fn group(ui: &mut Ui, (title, rows): &Group) {
    const KEYS_WIDTH: f32 = 96.0;
    theme::heading(ui, title);
    for (keys, effect) in *rows {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing = vec2(3.0, 0.0);
            let start = ui.cursor().left();
            for key in keys.split(' ') {
                let cap = Frame::new().fill(theme::RAISED).corner_radius(4);
                cap.inner_margin(Margin::symmetric(6, 1)).show(ui, |ui| ui.label(bold(key, 11.5)));
            }
            ui.add_space((start + KEYS_WIDTH - ui.cursor().left()).max(0.0));
            ui.add(egui::Label::new(*effect).truncate());
        });
    }
}
