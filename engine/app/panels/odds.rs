//! The table of where balls end.

use std::time::Duration;

use egui::{RichText, Ui};

use super::bars::grouped;
use super::theme::{self, bold, dim, heading, row};
use super::{clipped, one_line};
use crate::app::shares::{Change, Shares};
use crate::odds::percent;

const MOST_ROWS: usize = 200;

pub(super) fn show(ui: &mut Ui, shares: &Shares) {
    heading(ui, "Odds");
    let progress = &shares.progress;
    if progress.done < 1.0 {
        ui.ctx().request_repaint_after(Duration::from_millis(200));
    }
    if let Some(fault) = &progress.fault {
        ui.label(RichText::new(clipped(&fault.to_string(), 400)).color(theme::BAD));
        return;
    }
    if progress.done < 1.0 {
        theme::meter(ui, progress.done, theme::STEEL);
    }
    let Some(odds) = &progress.odds else {
        ui.label(dim("Dropping the first balls…"));
        return;
    };
    if odds.is_scored {
        let [mean, low, high] = odds.score_per_ball.figures();
        row(ui, RichText::new("Score per ball"), |ui| {
            ui.label(bold(mean, 19.0).color(theme::BRASS));
            if let Some(change) = shares.change_of_score() {
                let decimals = low.split_once('.').map_or(0, |(_, decimals)| decimals.len());
                ui.label(colored(format!("{:+.decimals$}", change.by), change));
            }
        });
        ui.label(dim(format!("95%: {low} to {high}")).small());
    }
    let so_far = if progress.done < 1.0 { " so far" } else { "" };
    let span = odds.span.map_or(String::new(), |span| format!(", {span}"));
    ui.label(dim(format!("{} balls{so_far}{span}", grouped(odds.balls as f64))).small());
    if shares.gravity != 0 {
        ui.label(dim("With the gravity that you have set").small());
    }
    for warning in odds.warnings.iter().filter(|_| progress.done == 1.0) {
        ui.label(RichText::new(format!("Warning: {}", one_line(warning, 300))).color(theme::BAD));
    }
    ui.add_space(4.0);
    let rows = shares.rows();
    let largest = rows.iter().map(|(_, share, _)| share.share).fold(f64::MIN_POSITIVE, f64::max);
    for (index, (name, share, change)) in rows.into_iter().take(MOST_ROWS).enumerate() {
        let is_pocket = index < odds.pockets.len();
        let name = RichText::new(one_line(name, 60));
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            row(ui, if is_pocket { name } else { name.color(theme::DIM) }, |ui| {
                let interval = format!("95%: {} to {}", percent(share.low), percent(share.high));
                ui.label(bold(percent(share.share), 13.0)).on_hover_text(interval);
                if let Some(change) = change {
                    ui.label(colored(format!("{:+.1}", 100.0 * change.by), change));
                }
            });
            let color = if is_pocket { theme::BRASS } else { theme::DIM };
            theme::meter(ui, (share.share / largest) as f32, color);
        });
    }
}

/// A change stands out unless it could be chance.
fn colored(text: String, change: Change) -> RichText {
    let color = match change {
        Change { is_real: false, .. } => theme::DIM,
        Change { by: 0.0.., .. } => theme::GOOD,
        Change { .. } => theme::BAD,
    };
    RichText::new(text.replace('-', "−")).color(color)
}
