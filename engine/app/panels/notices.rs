//! Passing messages, such as that a file was saved. They go in the top bar, where they hide nothing.

use std::time::Duration;

use egui::{Align2, Area, Id, Label, RichText, Ui, vec2};

use super::{one_line, theme};
use crate::app::state::UiState;
use crate::live::snapshot::Notice;

const FADE: Duration = Duration::from_millis(300);

/// The latest, while it lasts. Good news may be that what was refused has now been done.
pub(super) fn current(state: &UiState) -> Option<Notice> {
    let snapshot = state.snapshot();
    let latest = state.notice.iter().chain(&snapshot.notices).max_by_key(|notice| notice.posted);
    latest.filter(|notice| !left(notice).is_zero()).cloned()
}

pub(super) fn show(ui: &mut Ui, notice: &Notice) {
    let left = left(notice);
    ui.ctx().request_repaint_after(left.saturating_sub(FADE));
    let color = if notice.refusal { theme::BAD } else { theme::GOOD };
    let text = RichText::new(one_line(&notice.text, 500));
    ui.add(
        Label::new(text.color(color.gamma_multiply(left.div_duration_f32(FADE).min(1.0))))
            .truncate(),
    );
}

/// Over the foot of the board, where there is no bar.
pub(super) fn float(ui: &Ui, state: &UiState) {
    let notice = current(state);
    if notice.is_none() && !state.snapshot().stopped {
        return;
    }
    let area = Area::new(Id::unique("notice")).anchor(Align2::CENTER_BOTTOM, vec2(0.0, -16.0));
    area.interactable(false).show(ui.ctx(), |card| {
        card.set_max_width(ui.max_rect().width() - 32.0);
        theme::card().show(card, |ui| match &notice {
            Some(notice) => show(ui, notice),
            None => drop(ui.add(Label::new("Ctrl+R plays again. Esc quits.").truncate())),
        });
    });
}

fn left(notice: &Notice) -> Duration {
    let life = Duration::from_millis(if notice.refusal { 7000 } else { 2500 });
    life.saturating_sub(notice.posted.elapsed())
}
