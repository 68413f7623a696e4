//! The widgets for time: the track to scrub along, and the transport buttons.

use egui::{Rect, Response, Sense, Shape, Stroke, Ui, lerp, pos2, remap_clamp, vec2};

use super::theme;
use crate::live::snapshot::Timeline;

const KNOB: f32 = 5.5;

#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Back,
    Play,
    Pause,
    Forward,
}

pub(super) fn button(ui: &mut Ui, symbol: Symbol) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(26.0, 24.0), Sense::CLICK);
    let (painter, center) = (ui.painter(), rect.center());
    if response.hovered() {
        painter.rect_filled(rect, 5, theme::RAISED);
    }
    let is_main = matches!(symbol, Symbol::Play | Symbol::Pause);
    let ink = if is_main || response.hovered() { theme::TEXT } else { theme::DIM };
    let upright = |x: f32, size| {
        painter.rect_filled(Rect::from_center_size(center + vec2(x, 0.0), size), 1, ink);
    };
    let triangle = |base: f32, tip: f32, half: f32| {
        let half = half.copysign(tip);
        let corners = [vec2(base, -half), vec2(tip, 0.0), vec2(base, half)];
        painter.add(Shape::convex_polygon(corners.map(|at| center + at).into(), ink, Stroke::NONE));
    };
    match symbol {
        Symbol::Play => triangle(-4.0, 6.0, 6.0),
        Symbol::Pause => [-3.0, 3.0].into_iter().for_each(|x| upright(x, vec2(3.5, 12.0))),
        Symbol::Back | Symbol::Forward => {
            let way = if matches!(symbol, Symbol::Back) { -1.0 } else { 1.0 };
            triangle(-4.5 * way, 2.5 * way, 4.5);
            upright(4.0 * way, vec2(2.0, 9.0));
        }
    }
    response
}

/// Fills the rest of the row. Returns the tick that the user has dragged to.
pub(super) fn track(ui: &mut Ui, timeline: &Timeline) -> Option<u64> {
    if ui.available_width() < 8.0 * KNOB {
        return None;
    }
    // With an id of its own, a drag outlasts the buttons that come and go beside it.
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 24.0));
    let response = ui.interact(rect, egui::Id::unique("timeline"), Sense::CLICK | Sense::DRAG);
    let rail = Rect::from_center_size(rect.center(), vec2(rect.width() - 4.0 * KNOB, 3.0));
    let span = timeline.last.saturating_sub(timeline.first);
    let ahead = timeline.last.saturating_sub(timeline.shown);
    let x = lerp(rail.x_range(), 1.0 - ahead as f32 / span.max(1) as f32);

    let is_awake = ahead > 0 || response.hovered() || response.dragged();
    let painter = ui.painter();
    painter.rect_filled(rail, 2, theme::RAISED);
    if is_awake {
        painter.rect_filled(rail.with_max_x(x), 2, theme::BRASS);
    }
    let (radius, ink) = if is_awake { (KNOB, theme::BRIGHT) } else { (0.7 * KNOB, theme::DIM) };
    painter.circle_filled(pos2(x, rail.center().y), radius, ink);

    let is_new = ui.input(|input| input.pointer.any_pressed() || input.pointer.delta().x != 0.0);
    let pointer = response.interact_pointer_pos().filter(|_| is_new)?;
    let share = remap_clamp(pointer.x, rail.x_range(), 0.0..=1.0);
    Some(timeline.first + (f64::from(share) * span as f64).round() as u64)
}
