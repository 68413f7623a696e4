//! The live graphs of `kugi.plot`.

use egui::{Align2, FontId, Pos2, RichText, Sense, Shape, Stroke, Ui, pos2, vec2};

use super::theme::{self, bold, heading, row};
use super::{figure, one_line};
use crate::world::Graph;

const HEIGHT: f32 = 70.0;
const COLORS: [egui::Color32; 4] = [theme::BRASS, theme::STEEL, theme::GOOD, theme::BAD];

pub(super) fn show(ui: &mut Ui, graphs: &[Graph]) {
    if !graphs.is_empty() {
        heading(ui, "Graphs");
    }
    for (graph, color) in graphs.iter().zip(COLORS.into_iter().cycle()) {
        row(ui, RichText::new(one_line(&graph.name, 60)), |ui| {
            ui.label(bold(graph.latest().map_or("–".into(), value_of), 13.0).color(color));
        });
        draw(ui, graph, color);
        ui.add_space(4.0);
    }
}

/// A plot may be of something tiny, such as an error, which the inspector would show as 0.
fn value_of(number: f64) -> String {
    if number != 0.0 && number.abs() < 1e-4 { format!("{number:.2e}") } else { figure(number) }
}

fn draw(ui: &mut Ui, graph: &Graph, color: egui::Color32) {
    let (frame, _) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::hover());
    ui.painter().rect_filled(frame, 5, theme::BAR);
    let points = || graph.points.iter().filter(|[_, value]| value.is_finite());
    let (Some(&[first, _]), Some(&[last, _])) = (points().next(), points().next_back()) else {
        return;
    };
    let values = || points().map(|&[_, value]| value);
    let (least, most) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    // Rounding errors in a steady value would otherwise fill the graph.
    let range = (most - least).max(1e-6 * most.abs()).max(1e-12);
    let (middle, seconds) = (least / 2.0 + most / 2.0, (last - first).max(1.0));
    let area = frame.shrink2(vec2(6.0, 15.0));
    let place = |&[time, value]: &[f64; 2]| {
        let (across, up) = ((time - first) / seconds, (value - middle) / range);
        pos2(
            area.left() + area.width() * across as f32,
            area.center().y - area.height() * up as f32,
        )
    };
    let mut line: Vec<Pos2> = points().map(place).collect();
    line.dedup_by(|next, kept| next.distance(*kept) < 1.0);
    let painter = ui.painter_at(frame);
    // Joins would throw spikes at the sharp turns of a noisy value.
    let stroke = Stroke::new(1.4, color);
    painter.extend(line.windows(2).map(|pair| Shape::line_segment([pair[0], pair[1]], stroke)));
    line.last().map(|&tip| painter.circle_filled(tip, 2.5, color));
    let inner = frame.shrink2(vec2(6.0, 2.0));
    for (at, anchor, text) in [
        (inner.left_top(), Align2::LEFT_TOP, value_of(most)),
        (inner.left_bottom(), Align2::LEFT_BOTTOM, value_of(least)),
        (inner.right_bottom(), Align2::RIGHT_BOTTOM, format!("{first:.0} to {last:.0} s")),
    ] {
        painter.text(at, anchor, text, FontId::proportional(10.0), theme::DIM);
    }
}
