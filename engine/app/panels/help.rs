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
            ("F5", "Play it as a player does"),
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
            ("E", "Build the board by hand"),
            ("Drag", "Move a part, point or ball"),
            ("Ctrl Drag", "The same, if the level takes clicks"),
            ("Ctrl S", "Write the edits into the Lua"),
            ("Ctrl Z", "Undo, or with Shift, redo"),
            ("Tab", "Inspector"),
            ("O", "Odds of each pocket"),
        ],
    ),
    (
        "View",
        &[
            ("Wheel", "Zoom"),
            ("Right Drag", "Pan"),
            ("F", "Fit"),
            ("G", "Ghosts"),
            ("F11", "Full screen"),
            ("F12", "Screenshot"),
        ],
    ),
];

const EDITOR_GROUPS: [Group; 4] = [
    (
        "Select",
        &[
            ("Click", "Select; with Shift, one more"),
            ("Drag", "From an empty place: a box"),
            ("Ctrl A", "Everything"),
            ("Esc", "Put down the tool or selection"),
        ],
    ),
    (
        "Change",
        &[
            ("Drag", "Move a part or a handle"),
            ("Arrows", "Nudge; with Shift, finely"),
            ("R", "Turn; with Shift, the other way"),
            ("Ctrl D", "Duplicate"),
            ("M", "Mirrored copy"),
            ("Del", "Delete"),
        ],
    ),
    (
        "Draw",
        &[
            ("Enter", "End a wall or polygon"),
            ("2×Click", "Add or remove a point"),
            ("S", "Symmetry"),
            ("G", "Snapping; hold Ctrl for none"),
        ],
    ),
    (
        "Level",
        &[
            ("E", "Play"),
            ("Ctrl S", "Write the edits into the Lua"),
            ("Ctrl Z", "Undo, or with Shift, redo"),
            ("Wheel", "Zoom; a right drag pans"),
            ("F", "Fit"),
            ("O", "Odds of each pocket"),
        ],
    ),
];

pub(super) fn show(ui: &mut Ui, state: &mut UiState) {
    let all = if state.is_editing() { &EDITOR_GROUPS } else { &GROUPS };
    ui.label(bold("Controls", 18.0));
    let count = if ui.available_width() > 0.9 * WIDTH { 2 } else { 1 };
    ui.columns(count, |columns| {
        for (ui, groups) in columns.iter_mut().zip(all.chunks(all.len() / count)) {
            groups.iter().for_each(|rows| group(ui, rows));
        }
    });
    if state.is_editing() {
        return;
    }
    ui.add_space(14.0);
    ui.label(dim("The arrows, Enter, Shift, digits and other letters go to the level. \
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
