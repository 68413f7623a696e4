//! The editor's left panel: a tool for each kind, the aids, and what can be done to the selection.

use std::f32::consts::{PI, TAU};

use egui::{Align2, Button, Color32, FontId, Painter, Pos2, Sense, Shape, Stroke, Ui, vec2};

use super::one_line;
use super::theme::{self, dim, heading};
use crate::app::state::UiState;
use crate::live::{Aid, Editing, EditorView, Request};
use crate::world::schema::kinds::Native;

pub(super) const WIDTH: f32 = 200.0;
/// In the order in which a maker wants them. Any other kind follows.
const ORDER: [&str; 16] = [
    "peg", "bumper", "wall", "polygon", "box", "arc", "flipper", "spinner", "booster", "emitter",
    "pocket", "sensor", "ball", "label", "picture", "shield",
];

pub(super) fn show(ui: &mut Ui, state: &UiState, editor: &EditorView) {
    let send = |editing| state.send(Request::Edit(editing));
    heading(ui, "Parts");
    let mut kinds: Vec<_> = editor.sheet.kinds.iter().map(Some).collect();
    kinds.sort_by_key(|it| {
        it.and_then(|it| ORDER.iter().position(|name| **name == *it.0)).unwrap_or(ORDER.len())
    });
    kinds.insert(0, None);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
        for kind in kinds {
            let name = kind.map(|it| it.0.clone());
            if tool(
                ui,
                name.as_deref().unwrap_or("select"),
                kind.map(|it| it.1),
                editor.tool == name,
            ) {
                send(Editing::Tool(name));
            }
        }
    });
    heading(ui, "Aids");
    for (aid, mut is_on, name, tip) in [
        (Aid::Snap, editor.aids.snap, "Snap", "To the grid, and in line with other parts (G)"),
        (
            Aid::Symmetry,
            editor.aids.symmetry,
            "Symmetry",
            "Each new part gets a twin across the middle (S)",
        ),
        (Aid::Reach, editor.aids.reach, "Locked and hidden", "Lets you select those too"),
    ] {
        if ui.checkbox(&mut is_on, name).on_hover_text(tip).clicked() {
            send(Editing::Toggle(aid));
        }
    }
    heading(ui, "Selection");
    ui.add_enabled_ui(!editor.selected.is_empty(), |ui| {
        for (name, key, editing) in [
            ("Duplicate", "Ctrl+D", Editing::Duplicate),
            ("Mirrored copy", "M", Editing::Mirror),
            ("Turn by 15°", "R", Editing::Turn(15.0)),
            ("Delete", "Del", Editing::Delete),
        ] {
            let button = Button::new(name)
                .right_text(dim(key).small())
                .min_size(vec2(ui.available_width(), 0.0));
            if ui.add(button).clicked() {
                send(editing);
            }
        }
    });
}

/// Returns whether it was clicked.
fn tool(ui: &mut Ui, name: &str, native: Option<Native>, is_chosen: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(54.0, 48.0), Sense::CLICK);
    let painter = ui.painter().with_clip_rect(rect.intersect(ui.clip_rect()));
    let fill = if is_chosen {
        theme::BRASS
    } else if response.hovered() {
        theme::RAISED
    } else {
        theme::CARD
    };
    let ink = if is_chosen { theme::BAR } else { theme::TEXT };
    painter.rect_filled(rect, 6, fill);
    icon(&painter, rect.center_top() + vec2(0.0, 18.0), name, native, ink);
    let name = one_line(name, 9);
    painter.text(
        rect.center_bottom() - vec2(0.0, 3.0),
        Align2::CENTER_BOTTOM,
        name,
        FontId::proportional(11.0),
        ink,
    );
    response.clicked()
}

/// A kind of the level's own looks like the one that it is built on.
fn icon(painter: &Painter, center: Pos2, name: &str, native: Option<Native>, ink: Color32) {
    let at = |points: &[(f32, f32)]| {
        points.iter().map(|&(x, y)| center + vec2(x, y)).collect::<Vec<_>>()
    };
    let line = |points: &[(f32, f32)]| {
        painter.line(at(points), Stroke::new(1.8, ink));
    };
    let solid = |points: &[(f32, f32)]| {
        painter.add(Shape::convex_polygon(at(points), ink, Stroke::NONE));
    };
    let dot = |x, y, radius| {
        painter.circle_filled(center + vec2(x, y), radius, ink);
    };
    let arc = |(x, y): (f32, f32), radius: f32, from: f32, sweep: f32| {
        let angles = (0..=24).map(|step| from + sweep * step as f32 / 24.0);
        line(&angles.map(|it| (x + radius * it.cos(), y - radius * it.sin())).collect::<Vec<_>>());
    };
    let frame = [(-9.0, -7.0), (9.0, -7.0), (9.0, 7.0), (-9.0, 7.0), (-9.0, -7.0)];
    match (name, native) {
        ("bumper", _) => {
            dot(0.0, 0.0, 5.0);
            arc((0.0, 0.0), 8.5, 0.0, TAU);
        }
        ("booster", _) => {
            dot(0.0, 5.0, 4.0);
            line(&[(-5.0, -3.0), (0.0, -8.0), (5.0, -3.0)]);
        }
        ("flipper", _) => {
            dot(-6.0, -3.0, 4.0);
            solid(&[(-5.0, -7.0), (10.0, 4.0), (9.0, 6.5), (-8.0, 0.5)]);
        }
        ("chain", _) => [(-7.0, -2.0), (0.0, 3.0), (7.0, -2.0)]
            .into_iter()
            .for_each(|at| arc(at, 3.6, 0.0, TAU)),
        (_, Some(Native::Peg)) => dot(0.0, 0.0, 4.0),
        (_, Some(Native::Ball)) => {
            arc((0.0, 0.0), 7.0, 0.0, TAU);
            arc((0.0, 0.0), 3.8, 0.5 * PI, 0.5 * PI);
        }
        (_, Some(Native::Wall)) => line(&[(-10.0, -7.0), (-3.0, 4.0), (10.0, 7.0)]),
        (_, Some(Native::Polygon)) => solid(&[(-7.0, -9.0), (9.0, 8.0), (-7.0, 4.0)]),
        (_, Some(Native::Box)) => solid(&frame[..4]),
        (_, Some(Native::Arc)) => arc((0.0, 5.0), 10.0, 0.0, PI),
        (_, Some(Native::Spinner)) => {
            line(&[(-8.0, -4.0), (8.0, 4.0)]);
            line(&[(4.0, -8.0), (-4.0, 8.0)]);
        }
        (_, Some(Native::Shield)) => {
            dot(0.0, 0.0, 3.5);
            dot(8.0, 0.0, 2.5);
            arc((0.0, 0.0), 8.0, 0.6, 4.0);
        }
        (_, Some(Native::Car)) => {
            solid(&[(-10.0, -3.0), (6.0, -4.0), (10.0, 0.0), (10.0, 4.0), (-10.0, 4.0)]);
            dot(-5.0, 5.0, 3.0);
            dot(5.0, 5.0, 3.0);
        }
        (_, Some(Native::Sensor)) => {
            painter.extend(Shape::dashed_line(&at(&frame), Stroke::new(1.5, ink), 3.0, 2.5))
        }
        (_, Some(Native::Pocket)) => {
            line(&[(-9.0, -4.0), (-7.0, 7.0), (7.0, 7.0), (9.0, -4.0)]);
            dot(0.0, 1.0, 3.0);
        }
        (_, Some(Native::Emitter)) => {
            solid(&[(-8.0, -9.0), (8.0, -9.0), (4.0, -1.0), (-4.0, -1.0)]);
            dot(0.0, 6.0, 3.0);
        }
        (_, Some(Native::Label)) => {
            painter.text(center, Align2::CENTER_CENTER, "Aa", theme::bold_font(15.0), ink);
        }
        (_, Some(Native::Picture)) => {
            line(&frame);
            solid(&[(-6.0, 5.0), (0.0, -3.0), (6.0, 5.0)]);
        }
        (_, Some(Native::Hinge)) => {
            arc((-4.0, 2.0), 4.0, 0.0, TAU);
            line(&[(0.0, 0.0), (10.0, -6.0)]);
        }
        (_, Some(Native::Slider)) => {
            line(&[(-11.0, 0.0), (11.0, 0.0)]);
            solid(&[(-4.0, -5.0), (4.0, -5.0), (4.0, 5.0), (-4.0, 5.0)]);
        }
        (_, Some(Native::Link)) => {
            line(&[(-6.0, -8.0), (4.0, 5.0)]);
            dot(-6.0, -8.0, 2.0);
            dot(4.0, 5.0, 4.0);
        }
        (_, Some(Native::Board) | None) => {
            solid(&[(-5.0, -9.0), (7.0, 3.0), (0.0, 4.0), (-5.0, 8.0)])
        }
    }
}
