//! The bundled machines, as cards to choose from.

use std::time::Duration;

use egui::epaint::RectShape;
use egui::{Align2, Color32, Rect, Response, Sense, Stroke, StrokeKind, Ui, pos2, vec2};

use super::theme::{self, bold, dim};
use crate::app::leaving::Answer;
use crate::app::previews::SIZE;
use crate::app::state::{Action, Dialog, UiState};
use crate::sources::machine_summaries;

const GAP: f32 = 10.0;
const NAME_HEIGHT: f32 = 26.0;
pub(super) const WIDTH: f32 = 5.0 * (SIZE.x + GAP) - GAP;

pub(super) fn show(ui: &mut Ui, state: &mut UiState) {
    let Some(Dialog::Picker { mut highlight, .. }) = state.dialog else { return };
    let machines: Vec<_> = machine_summaries().collect();
    let columns = (((ui.available_width() + GAP + 0.5) / (SIZE.x + GAP)) as usize).max(1);
    theme::row(ui, bold("Machines", 18.0), |ui| {
        if columns > 2 {
            ui.label(dim("or drop a .lua file on the window"));
        }
    });
    let summary = machines.get(highlight).map_or("", |(_, summary)| summary);
    ui.add(egui::Label::new(summary).truncate());
    ui.add_space(6.0);

    let shown = ui.data_mut(|data| {
        std::mem::replace(data.get_temp_mut_or(egui::Id::unique("picked"), 0), highlight)
    });
    let (keyed, mut chosen) = ((shown != highlight).then_some(highlight), false);
    let pointer_moved = ui.input(|input| input.pointer.delta() != egui::Vec2::ZERO);
    ui.spacing_mut().item_spacing = vec2(GAP, GAP);
    for (row, machines) in machines.chunks(columns).enumerate() {
        ui.horizontal(|ui| {
            for (index, (name, _)) in (row * columns..).zip(machines) {
                let response = card(ui, name, state.previews.get(name), index == highlight);
                if keyed == Some(index) && !response.hovered() {
                    response.scroll_to_me(None);
                }
                if response.clicked() || (response.hovered() && pointer_moved) {
                    highlight = index;
                }
                chosen |= response.clicked();
            }
        });
    }
    if state.previews.are_coming() {
        ui.ctx().request_repaint_after(Duration::from_millis(50));
    }
    state.dialog = Some(Dialog::Picker { highlight, columns });
    if chosen {
        state.act(Action::Answer(Answer::Yes));
    }
}

fn card(ui: &mut Ui, name: &str, preview: Option<egui::TextureId>, is_lit: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(SIZE + vec2(0.0, NAME_HEIGHT), Sense::CLICK);
    let painter = ui.painter();
    painter.rect_filled(rect, 8, theme::BAR);
    if let Some(preview) = preview {
        let corners = egui::CornerRadius { nw: 8, ne: 8, sw: 0, se: 0 };
        let picture =
            RectShape::filled(Rect::from_min_size(rect.min, SIZE), corners, Color32::WHITE);
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        painter.add(picture.with_texture(preview, whole));
    }
    let (ink, rim) = if is_lit {
        (theme::BRASS, Stroke::new(2.0, theme::BRASS))
    } else {
        (theme::TEXT, Stroke::new(1.0, theme::LINE))
    };
    let middle = rect.center_bottom() - vec2(0.0, NAME_HEIGHT / 2.0 + 1.0);
    painter.text(middle, Align2::CENTER_CENTER, name, theme::bold_font(13.0), ink);
    painter.rect_stroke(rect, 8, rim, StrokeKind::Inside);
    response
}
