//! The two quiet bars that frame the board: what is running above, and its time below.

use egui::{Align, Button, Frame, Label, Layout, Margin, Panel, RichText, Ui};

use super::theme::{self, bold, dim};
use super::timeline::{self, Symbol};
use super::{counted, figure, notices, one_line};
use crate::app::state::{Action, Dialog, UiState};
use crate::live::{Request, SPEEDS, Snapshot};

const HEIGHT: f32 = 34.0;

fn bar(ui: &mut Ui, panel: Panel, content: impl FnOnce(&mut Ui)) {
    let frame = Frame::new().fill(theme::BAR).inner_margin(Margin::symmetric(10, 0));
    panel.exact_size(HEIGHT).resizable(false).frame(frame).show(ui, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), content);
    });
}

fn from_left(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ui.with_layout(Layout::left_to_right(Align::Center), content);
}

fn quiet_button(text: RichText) -> Button<'static> {
    Button::new(text).frame_when_inactive(false)
}

pub(super) fn top(ui: &mut Ui, ui_state: &mut UiState) {
    let snapshot = ui_state.snapshot();
    let frame = snapshot.reel.newest();
    let is_picking = matches!(ui_state.dialog, Some(Dialog::Picker { .. }));
    let for_machines = |width| if snapshot.is_film { f32::MAX } else { width };
    let unless_replaying = |width| if snapshot.replaying { f32::MAX } else { width };
    let buttons = [
        ("H for help", "Every key", ui_state.dialog == Some(Dialog::Help), Action::Help, 260.0),
        ("Inspector", "Tab", ui_state.inspecting, Action::Inspector, for_machines(560.0)),
        ("Odds", "O", ui_state.shares.is_some(), Action::Odds, for_machines(620.0)),
        ("Machines", "L", is_picking, Action::Picker, unless_replaying(420.0)),
        ("Edit", "E", snapshot.editor.is_some(), Action::Editor, unless_replaying(480.0)),
    ];
    let notice = notices::current(ui_state);
    bar(ui, Panel::top("top"), |ui| {
        // A refusal gives its reason, which needs the room.
        let is_crowded =
            notice.as_ref().is_some_and(|it| it.refusal || ui.available_width() < 700.0);
        let width = if is_crowded { 0.0 } else { ui.available_width() };
        ui.spacing_mut().item_spacing.x = 2.0;
        for (name, tip, is_open, action, least_width) in buttons {
            let text = dim(name).color(if is_open { theme::BRASS } else { theme::DIM });
            if width >= least_width && ui.add(quiet_button(text)).on_hover_text(tip).clicked() {
                ui_state.act(action);
            }
        }
        from_left(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 14.0;
            ui.add_space(4.0);
            if let Some(notice) = notice.as_ref().filter(|_| is_crowded) {
                return notices::show(ui, notice);
            }
            ui.scope(|ui| {
                ui.set_max_width(0.55 * ui.available_width());
                ui.add(Label::new(bold(one_line(&frame.board.title, 80), 14.0)).truncate());
            });
            if frame.score != 0.0 {
                let score = bold(grouped(frame.score), 14.0).color(theme::BRASS);
                ui.add(Label::new(score).truncate()).on_hover_text("Score");
            }
            let replay = match (snapshot.is_film, snapshot.replaying) {
                (true, _) => "film, ",
                (_, true) => "replay, ",
                _ => "",
            };
            let seed = format!("{replay}seed {}", snapshot.level.setup.options.seed);
            if ui.available_width() > 60.0 {
                ui.add(Label::new(dim(seed)).truncate());
            }
            notice.iter().for_each(|notice| notices::show(ui, notice));
        });
    });
}

pub(super) fn bottom(ui: &mut Ui, ui_state: &mut UiState) {
    let snapshot = ui_state.snapshot();
    bar(ui, Panel::bottom("bottom"), |ui| {
        let is_wide = ui.available_width() > 480.0;
        ui.spacing_mut().item_spacing.x = 6.0;
        if is_wide && ui_state.is_muted() && ui.add(quiet_button(dim("muted"))).clicked() {
            ui_state.act(Action::Mute);
        }
        if snapshot.unsaved > 0 && ui.available_width() > 300.0 {
            let edits = counted(snapshot.unsaved, "edit");
            let save = Button::new(RichText::new(format!("Save {edits}")).color(theme::BAR));
            if ui.add(save.fill(theme::BRASS)).on_hover_text("Ctrl+S").clicked() {
                ui_state.act(Action::Save);
            }
        }
        let shows_history = is_wide && (snapshot.unsaved > 0 || snapshot.editor.is_some());
        for (name, key, request, is_possible) in [
            ("Redo", "Ctrl+Shift+Z", Request::Redo, snapshot.can_redo),
            ("Undo", "Ctrl+Z", Request::Undo, snapshot.can_undo),
        ] {
            if shows_history
                && is_possible
                && ui.add(quiet_button(dim(name))).on_hover_text(key).clicked()
            {
                ui_state.send(request);
            }
        }
        if let Some(editor) = &snapshot.editor {
            return from_left(ui, |ui| {
                if ui.button("Play").on_hover_text("E").clicked() {
                    ui_state.act(Action::Editor);
                }
                ui.add(Label::new(dim(editor.hint)).truncate());
            });
        }
        speed(ui, ui_state, &snapshot);
        if ui.available_width() > 280.0 {
            // It has room kept for it, so that the timeline holds still under the pointer.
            let room = egui::vec2(if is_wide { 112.0 } else { 48.0 }, HEIGHT);
            let (rect, _) = ui.allocate_exact_size(room, egui::Sense::hover());
            let (text, font) =
                (state(&snapshot).unwrap_or_default(), egui::FontId::proportional(12.0));
            ui.painter().text(
                rect.right_center(),
                egui::Align2::RIGHT_CENTER,
                text,
                font,
                theme::BRASS,
            );
        }
        from_left(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let toggle = if snapshot.paused { Symbol::Play } else { Symbol::Pause };
            for (symbol, tip, request, is_shown) in [
                (Symbol::Back, "Step back (,)", Request::Step(-1), is_wide),
                (toggle, "Pause or go on (P)", Request::TogglePause, true),
                (Symbol::Forward, "Step forward (.)", Request::Step(1), is_wide),
            ] {
                if is_shown && timeline::button(ui, symbol).on_hover_text(tip).clicked() {
                    ui_state.send(request);
                }
            }
            ui.add_space(8.0);
            ui.label(theme::code(clock(snapshot.reel.newest().time)));
            ui.add_space(8.0);
            if let Some(tick) = timeline::track(ui, &snapshot.timeline) {
                ui_state.send(Request::Scrub(tick));
            }
        });
    });
}

fn speed(ui: &mut Ui, ui_state: &UiState, snapshot: &Snapshot) {
    let times = |speed: f64| format!("{}×", figure(speed));
    let color = if snapshot.speed == 1.0 { theme::DIM } else { theme::BRASS };
    let button = ui.add(quiet_button(RichText::new(times(snapshot.speed)).color(color)));
    egui::Popup::menu(&button.on_hover_text("Speed ([ and ])")).show(|ui| {
        for speed in SPEEDS.into_iter().rev() {
            if ui.selectable_label(speed == snapshot.speed, times(speed)).clicked() {
                ui_state.send(Request::Speed(speed));
            }
        }
    });
}

fn state(snapshot: &Snapshot) -> Option<String> {
    match (snapshot.timeline.catching_up, snapshot.slowed_to) {
        (Some(done), _) => Some(format!("catching up {:.0}%", 100.0 * done)),
        _ if snapshot.frozen => Some("frozen".into()),
        _ if snapshot.paused => Some("paused".into()),
        (_, Some(reached)) => Some(format!("too heavy: {reached:.2}× of")),
        _ => None,
    }
}

fn clock(seconds: f64) -> String {
    let hundredths = (seconds * 100.0).round() as u64;
    format!("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100)
}

/// A number, and if it is whole, with its thousands set apart.
pub(super) fn grouped(score: f64) -> String {
    let mut text = figure(score);
    if !text.contains(['.', 'e']) {
        let first = usize::from(score < 0.0) + 1;
        for at in (first..text.len().saturating_sub(2)).rev().step_by(3) {
            text.insert(at, ',');
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_and_times_read_well() {
        let scores = [7.0, 2.5, -120.0, 1000.0, -1_234_567.0];
        assert_eq!(scores.map(grouped), ["7", "2.5", "-120", "1,000", "-1,234,567"]);
        assert_eq!([0.0, 59.999, 3725.5].map(clock), ["0:00.00", "1:00.00", "62:05.50"]);
    }
}
