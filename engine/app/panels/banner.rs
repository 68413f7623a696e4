//! The level's errors, shown over the board that runs on.

use egui::{Align2, Area, Color32, Context, Id, Rect, RichText, Stroke, Ui, vec2};

use super::theme::{self, bold, code, dim};
use super::{clipped, one_line};
use crate::fault::Fault;
use crate::live::Snapshot;

const MOST_SHOWN: usize = 3;
/// The terminal has all of a traceback.
const MOST_CALLS: usize = 8;
const WIDEST: f32 = 620.0;

pub(super) fn show(context: &Context, snapshot: &Snapshot, room: Rect) {
    if snapshot.faults.is_empty() {
        return;
    }
    let frame = theme::card()
        .fill(Color32::from_rgb(48, 18, 26))
        .stroke(Stroke::new(1.0, theme::BAD.gamma_multiply(0.7)));
    Area::new(Id::unique("banner"))
        .pivot(Align2::CENTER_TOP)
        .fixed_pos(room.center_top() + vec2(0.0, 12.0))
        .interactable(false)
        .show(context, |ui| {
            frame.show(ui, |ui| {
                ui.set_width((room.width() - 56.0).clamp(40.0, WIDEST));
                for fault in snapshot.faults.iter().take(MOST_SHOWN) {
                    describe(ui, fault);
                }
                let more = match snapshot.faults.len().saturating_sub(MOST_SHOWN) {
                    0 => String::new(),
                    more => format!("And {more} more. "),
                };
                let is_in_source = snapshot.faults.iter().any(|fault| fault.origin.line > 0);
                if is_in_source
                    && (snapshot.level.sources.path().is_some() || !snapshot.mods.is_empty())
                {
                    ui.label(dim(format!("{more}Fix it and save.")).small());
                }
            });
        });
}

fn describe(ui: &mut Ui, fault: &Fault) {
    ui.label(bold(one_line(&fault.origin.to_string(), 200), 13.0).color(theme::BAD));
    let message: RichText = code(clipped(fault.message(), 500));
    ui.label(message.color(theme::BRIGHT));
    for line in fault.traceback.iter().rev().take(MOST_CALLS).rev() {
        ui.label(code(one_line(line, 200)).color(theme::DIM));
    }
    ui.add_space(2.0);
}
