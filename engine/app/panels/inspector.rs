//! The inspector: the selected thing's fields, the level's parameters and output, and where time goes.

use std::time::Duration;

use egui::{DragValue, Frame, Label, RichText, ScrollArea, Slider, SliderClamping, TextStyle, Ui};

use super::theme::{self, bold, code, dim, heading, row};
use super::{counted, one_line};
use crate::app::state::UiState;
use crate::fault::Origin;
use crate::live::snapshot::Selection;
use crate::live::{Request, Snapshot};
use crate::machine::Param;
use crate::physics::TICKS_PER_SECOND;

pub(super) fn show(ui: &mut Ui, state: &mut UiState) {
    let snapshot = state.snapshot();
    heading(ui, "Selection");
    match &snapshot.selection {
        Some(selection) => fields(ui, selection),
        None => drop(ui.label(dim("Click a part or a ball."))),
    }
    parameters(ui, state);
    super::graphs::show(ui, &snapshot.graphs);
    mods(ui, state, &snapshot);
    heading(ui, "Show");
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut state.arrows.velocities, "Velocities");
        ui.checkbox(&mut state.arrows.normals, "Contact normals");
        ui.checkbox(&mut state.shows_ghosts, "Ghosts");
    });
    heading(ui, "Time taken");
    timing(ui, state, &snapshot);
    heading(ui, "Output");
    output(ui, &snapshot);
}

pub(super) fn parameters(ui: &mut Ui, state: &mut UiState) {
    let snapshot = state.snapshot();
    if !snapshot.params.is_empty() {
        heading(ui, "Parameters");
        ui.add_enabled_ui(!snapshot.replaying, |ui| {
            snapshot.params.iter().for_each(|param| slider(ui, state, param));
        });
    }
}

fn mods(ui: &mut Ui, state: &UiState, snapshot: &Snapshot) {
    if !snapshot.mods.is_empty() {
        heading(ui, "Mods");
    }
    for name in &snapshot.mods {
        row(ui, code(one_line(file_name(name), 60)), |ui| {
            if !snapshot.replaying
                && ui.add(egui::Button::new(dim("take off")).frame(false)).clicked()
            {
                state.send(Request::RemoveMod(name.to_string()));
            }
        });
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// Its folders would crowd out the line number, so they show only under the pointer.
pub(super) fn origin(ui: &mut Ui, origin: &Origin) {
    let origin = one_line(&origin.to_string(), 1000);
    ui.add(Label::new(code(file_name(&origin)).color(theme::STEEL)).truncate())
        .on_hover_text(&origin);
}

fn slider(ui: &mut Ui, state: &mut UiState, param: &Param) {
    let before = state.tuned(&param.name).unwrap_or(param.value);
    let mut value = before;
    let range = param.min.unwrap_or(f64::MIN)..=param.max.unwrap_or(f64::MAX);
    row(ui, one_line(&param.name, 60).into(), |ui| {
        let speed = if param.default == 0.0 { 0.1 } else { 0.01 * param.default.abs() };
        let number = DragValue::new(&mut value).range(range.clone()).clamp_existing_to_range(false);
        let number = if param.whole { number.fixed_decimals(0) } else { number };
        ui.add(number.speed(speed).update_while_editing(false));
        if param.value != param.default
            && ui.add(egui::Button::new(dim("reset")).frame(false)).clicked()
        {
            state.send(Request::SetParam(param.name.to_string(), None));
        }
    });
    if param.min.is_some() && param.max.is_some() {
        ui.spacing_mut().slider_width = ui.available_width();
        ui.add(Slider::new(&mut value, range).show_value(false).clamping(SliderClamping::Edits));
    }
    if value != before {
        state.tune(&param.name, if param.whole { value.round() } else { value });
    }
}

fn timing(ui: &mut Ui, state: &UiState, snapshot: &Snapshot) {
    let (tick, picture) = (1.0 / TICKS_PER_SECOND, 1.0 / 60.0);
    let line = |ui: &mut Ui, name: &str, took: Option<Duration>, each: &str, budget: f64| {
        row(ui, name.into(), |ui| {
            ui.label(dim(format!("ms a {each}")));
            ui.label(took.map_or("–".into(), |took| format!("{:.3}", took.as_secs_f64() * 1e3)));
        });
        let share = (took.unwrap_or_default().as_secs_f64() / budget) as f32;
        theme::meter(ui, share, if share > 1.0 { theme::BAD } else { theme::STEEL });
    };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing = egui::vec2(4.0, 2.0);
        line(ui, "Physics", snapshot.timing.map(|timing| timing.physics), "tick", tick);
        line(ui, "Lua", snapshot.timing.map(|timing| timing.lua), "tick", tick);
        line(ui, "Drawing", Some(state.drawing), "frame", picture);
    });
    let frame = snapshot.reel.newest();
    let parts = counted(frame.scenery.len() + frame.lively.len(), "part");
    ui.label(dim(format!("{}, {parts}", counted(frame.balls.len(), "ball"))).small());
}

fn output(ui: &mut Ui, snapshot: &Snapshot) {
    const HEIGHT: f32 = 84.0;
    const MOST_WARNINGS: usize = 5;
    for warning in snapshot.warnings.iter().take(MOST_WARNINGS) {
        ui.label(RichText::new(one_line(&warning.to_string(), 300)).color(theme::BRASS));
    }
    if snapshot.printed.is_empty() {
        ui.label(dim("What the level prints shows here."));
        return;
    }
    Frame::new().fill(theme::BAR).corner_radius(6).inner_margin(7).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        let line_height = ui.text_style_height(&TextStyle::Monospace);
        let area =
            ScrollArea::vertical().id_salt("output").auto_shrink(false).stick_to_bottom(true);
        let area = area.min_scrolled_height(HEIGHT).max_height(HEIGHT);
        area.show_rows(ui, line_height, snapshot.printed.len(), |ui, rows| {
            for line in snapshot.printed.iter().take(rows.end).skip(rows.start) {
                ui.add(Label::new(code(one_line(line, 400))).truncate());
            }
        });
    });
}

fn fields(ui: &mut Ui, selection: &Selection) {
    ui.horizontal(|ui| {
        ui.label(bold(one_line(&selection.kind, 24), 14.0));
        origin(ui, &selection.origin);
    });
    let height = 0.34 * ui.ctx().content_rect().height();
    let area = ScrollArea::vertical().id_salt("fields").auto_shrink([false, true]);
    area.max_height(height).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().interact_size.y = 16.0;
        let name_width = 0.42 * ui.available_width();
        for (name, value) in &selection.fields {
            ui.horizontal(|ui| {
                let start = ui.cursor().left();
                ui.add(Label::new(code(one_line(name, 24)).color(theme::DIM)).truncate());
                ui.add_space((start + name_width - ui.cursor().left()).max(0.0));
                ui.add(Label::new(code(one_line(value, 400))).truncate());
            });
        }
    });
}
