//! Passing messages at the foot of the board, such as that a file was saved.

use std::time::Duration;

use egui::{Align2, Area, Context, Id, Order, Rect, RichText, vec2};

use super::{clipped, theme};
use crate::app::state::UiState;
use crate::live::snapshot::Notice;

const FADE: Duration = Duration::from_millis(300);

pub(super) fn show(context: &Context, state: &UiState, room: Rect) {
    let snapshot = state.snapshot();
    let showing = snapshot.notices.iter().chain(&state.notice).filter(|it| !left(it).is_zero());
    // A refusal is not to be hidden by good news that follows it.
    let Some(notice) = showing.max_by_key(|notice| (notice.refusal, notice.posted)) else { return };
    let left = left(notice);
    context.request_repaint_after(left.saturating_sub(FADE));
    Area::new(Id::unique(("notice", &notice.text)))
        .order(Order::Tooltip)
        .pivot(Align2::CENTER_BOTTOM)
        .fixed_pos(room.center_bottom() - vec2(0.0, 14.0))
        .interactable(false)
        .fade_in(false)
        .show(context, |ui| {
            ui.set_opacity(left.div_duration_f32(FADE).min(1.0));
            ui.set_max_width((room.width() - 24.0).clamp(60.0, 560.0));
            let color = if notice.refusal { theme::BAD } else { theme::TEXT };
            theme::card().show(ui, |ui| {
                ui.label(RichText::new(clipped(&notice.text, 500)).color(color));
            });
        });
}

fn left(notice: &Notice) -> Duration {
    let life = Duration::from_millis(if notice.refusal { 7000 } else { 2500 });
    life.saturating_sub(notice.posted.elapsed())
}
