//! The egui panels round and over the board.

mod banner;
mod bars;
mod graphs;
mod help;
mod inspector;
mod notices;
mod odds;
mod palette;
mod picker;
mod properties;
mod question;
mod theme;
mod timeline;

use egui::{Frame, Margin, Panel, Rect, ScrollArea, Ui};

use super::state::{Action, Dialog, UiState};
use crate::fault::printable;
pub(super) use theme::context;

/// In a window smaller than this, in points, the board has it all.
const LEAST_ROOM: egui::Vec2 = egui::vec2(160.0, 140.0);
const SIDE_WIDTH: f32 = 290.0;

/// Returns the room that is left for the board.
pub(super) fn show(ui: &mut Ui, state: &mut UiState) -> Rect {
    let window = ui.max_rect();
    if window.width() < LEAST_ROOM.x || window.height() < LEAST_ROOM.y {
        return window;
    }
    if state.is_playing() {
        notices::float(ui, state);
    } else {
        surround(ui, state);
    }
    let room = ui.available_rect_before_wrap();
    banner::show(ui.ctx(), &state.snapshot(), room);
    match state.dialog.clone() {
        None => {}
        Some(Dialog::Help) => dialog(ui, state, help::WIDTH, help::show),
        Some(Dialog::Picker { .. }) => dialog(ui, state, picker::WIDTH, picker::show),
        Some(Dialog::Copy) => dialog(ui, state, question::WIDTH, question::copy),
        Some(Dialog::Unsaved(to)) => {
            dialog(ui, state, question::WIDTH, |ui, state| question::unsaved(ui, state, &to));
        }
        Some(Dialog::Dropped(path)) => {
            dialog(ui, state, question::WIDTH, |ui, state| question::dropped(ui, state, &path));
        }
    }
    room
}

fn surround(ui: &mut Ui, state: &mut UiState) {
    let width = ui.max_rect().width();
    bars::top(ui, state);
    bars::bottom(ui, state);
    if let Some(editor) = &state.snapshot().editor {
        let panel = Panel::left("palette").exact_size(palette::WIDTH.min(0.25 * width));
        column(ui, panel, |ui| palette::show(ui, state, editor));
    }
    side(ui, state);
}

/// The odds have a column of their own, or in a narrow window the lower half of the inspector's.
fn side(ui: &mut Ui, state: &mut UiState) {
    let (snapshot, room) = (state.snapshot(), ui.available_size());
    let right = |name| Panel::right(name).exact_size(SIDE_WIDTH.min(0.6 * room.x));
    let has_tools = state.inspecting || snapshot.editor.is_some() || !snapshot.graphs.is_empty();
    let is_split = has_tools && room.x < 3.6 * SIDE_WIDTH;
    if has_tools {
        right("side").resizable(false).frame(Frame::NONE).show(ui, |ui| {
            if let Some(shares) = state.shares.as_ref().filter(|_| is_split) {
                column(ui, Panel::bottom("lower").exact_size(room.y / 2.0), |ui| {
                    odds::show(ui, shares)
                });
            }
            column(ui, Panel::top("upper").exact_size(ui.available_height()), |ui| {
                tools(ui, state)
            });
        });
    }
    if let Some(shares) = state.shares.as_ref().filter(|_| !is_split) {
        column(ui, right("odds"), |ui| odds::show(ui, shares));
    }
}

fn tools(ui: &mut Ui, state: &mut UiState) {
    let snapshot = state.snapshot();
    if let Some(editor) = &snapshot.editor {
        properties::show(ui, state, &editor.sheet);
        return inspector::parameters(ui, state);
    }
    if state.inspecting {
        inspector::show(ui, state);
    } else {
        graphs::show(ui, &snapshot.graphs);
    }
}

fn column(ui: &mut Ui, panel: Panel, content: impl FnOnce(&mut Ui)) {
    panel.resizable(false).frame(Frame::new().fill(theme::PANEL)).show(ui, |ui| {
        // The scroll bar lies in the right margin.
        let area = ScrollArea::vertical().content_margin(Margin::symmetric(14, 4));
        area.auto_shrink(false).show(ui, |ui| {
            content(ui);
            ui.add_space(10.0);
        });
    });
}

/// A card in the middle of the window, which a click outside it closes.
fn dialog(ui: &Ui, state: &mut UiState, width: f32, content: impl FnOnce(&mut Ui, &mut UiState)) {
    let room = ui.ctx().content_rect().size() - egui::Vec2::splat(64.0);
    let id = egui::Id::unique(state.dialog.as_ref().map(std::mem::discriminant));
    let modal = egui::Modal::new(id)
        .frame(theme::card().inner_margin(20))
        .backdrop_color(egui::Color32::from_black_alpha(130))
        .show(ui.ctx(), |ui| {
            ui.set_width(width.min(room.x));
            ui.set_max_height(room.y);
            ScrollArea::vertical().max_height(room.y).show(ui, |ui| content(ui, state));
        });
    if modal.backdrop_response.clicked() && state.dialog.is_some() {
        state.act(Action::Escape);
    }
}

/// A level's text with its control characters spelt out, and cut to `most` characters.
pub(super) fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}

pub(super) fn one_line(text: &str, most: usize) -> String {
    clipped(text, most).replace(['\n', '\t'], " ")
}

/// A number to four figures or the nearest unit, with no trailing zeros.
pub(super) fn figure(number: f64) -> String {
    if !(1e-4..1e15).contains(&number.abs()) {
        return if number.abs() < 1e-4 { "0".into() } else { format!("{number:.3e}") };
    }
    let decimals = (3.0 - number.abs().log10().floor()).max(0.0) as usize;
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_stays_one_short_line_of_text() {
        assert_eq!(one_line("a\nb\0\u{1b}[2J\u{202e}", 80), r"a b\u{0}\u{1b}[2J\u{202e}");
        assert_eq!(one_line(&"é".repeat(500), 3), "ééé…");
    }

    #[test]
    fn figures_are_short() {
        let numbers = [0.0, 10.0, 9.81, -0.005_512_3, 1200.0, 123_456.7, 2e20];
        assert_eq!(
            numbers.map(figure),
            ["0", "10", "9.81", "-0.005512", "1200", "123457", "2.000e20"]
        );
    }
}
