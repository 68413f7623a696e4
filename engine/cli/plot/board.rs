//! The picture of one board's odds: the board over a heat map of paths, and a chart beside it.

use std::sync::Arc;

use glam::Vec2;

use super::{BRIGHT, DIM, GOLD, GREY, Plot, RED, SLATE, Sheet, shortened, title};
use crate::cli::Outcome;
use crate::cli::tables::one_line;
use crate::frame::{Align, Color, Finish};
use crate::machine::Machine;
use crate::odds::{Heat, Odds, Patch, Place, Share, lay_out_tags, percent};
use crate::render::{HeatMap, Mark, View, Viewport};
use crate::world::World;

// In pixels.
const HEIGHT: f32 = 1200.0;
const CHART: f32 = 480.0;
const MARGIN: f32 = 36.0;
const TAG: f32 = 17.0;

const MOST_ROWS: usize = 40;
const MOST_TAGS: usize = 200;

const DARK: Color = [10, 12, 22, 225];

impl Plot {
    pub fn board(self, machine: &Machine, odds: &Odds, heat: &Heat, heading: &str) -> Outcome {
        let mut frame = machine.world_mut().frame();
        frame.balls.clear();
        // Artwork would hide the heat map, which lies under all parts.
        frame.labels.clear();
        frame.lively.retain(|part| part.finish != Finish::Paint);
        Arc::make_mut(&mut frame.scenery).retain(|part| part.finish != Finish::Paint);
        frame.board.background = SLATE;
        let aspect = (frame.board.size.x / frame.board.size.y).clamp(0.3, 1.5);
        let size = Vec2::new((HEIGHT * aspect).round(), HEIGHT);
        let view = View::fit(&frame.board, Viewport { origin: Vec2::ZERO, size, density: 1.0 });

        let mut sheet = Sheet { view, marks: Vec::new() };
        sheet.tag_board(&machine.world(), odds);
        sheet.chart(size.x, &title(machine), heading, odds);
        self.finish(size + Vec2::X * CHART, &frame, sheet, Some(softened(heat)))
    }
}

/// Blurred a little, and capped, so that a chute which every ball takes does not dim the rest.
fn softened(heat: &Heat) -> HeatMap {
    let (columns, mut cells): (_, Vec<_>) =
        (heat.columns, heat.cells.iter().map(|&cell| cell as f32).collect());
    for (stride, length) in [(1, columns), (columns, cells.len() / columns)] {
        let blurred = (0..cells.len()).map(|index| {
            let along = index / stride % length;
            let before = if along > 0 { index - stride } else { index };
            let after = if along + 1 < length { index + stride } else { index };
            cells[before] + 2.0 * cells[index] + cells[after]
        });
        cells = blurred.collect();
    }
    let mut visited: Vec<_> = cells.iter().copied().filter(|&cell| cell > 0.0).collect();
    visited.sort_by(f32::total_cmp);
    let cap = visited.get(visited.len() * 995 / 1000).copied().unwrap_or(0.0);
    HeatMap { columns, values: cells.into_iter().map(|cell| cell.min(cap)).collect() }
}

impl Sheet {
    /// Tags each pocket and each trap with its share.
    fn tag_board(&mut self, world: &World, odds: &Odds) {
        let pockets = Place::all(world).into_iter().filter_map(|place| {
            Some((place.center, place.half, percent(place.share(odds)?), GOLD))
        });
        let mut tags: Vec<_> = pockets.take(MOST_TAGS).collect();
        for trap in odds.traps.iter().take(10) {
            let center = Vec2::new(trap.x as f32, trap.y as f32);
            let radius = world.board.ball_radius as f32;
            self.marks.push(Mark::Ring { center, radius, width: 3.0, color: RED });
            let share = percent(trap.count as f64 / odds.balls as f64);
            tags.push((center, Vec2::splat(radius), format!("{share} stuck"), RED));
        }
        let owner = |(center, half, text, _): &(Vec2, Vec2, String, Color)| {
            let patch =
                Patch { center: self.view.to_pixel(*center), half: *half * self.view.scale };
            (patch, Patch::half_of_tag(text, TAG))
        };
        let owners: Vec<_> = tags.iter().map(owner).collect();
        let placed = lay_out_tags(&owners, Vec::new()).into_iter().zip(owners);
        for ((tag, (owner, _)), (.., text, color)) in placed.zip(tags) {
            let Some(tag) = tag else { continue };
            let [from, to] = owner.line_to(&tag);
            self.stroke(from, to, 1.5, color);
            let (position, backing) = (self.view.to_board(tag.center), Some(DARK));
            let (size, align) = (TAG, Align::Center);
            self.marks.push(Mark::Caption { position, text, size, align, color, backing });
        }
    }

    /// A bar for each end, with its interval, to the right of the pixel column `edge`.
    fn chart(&mut self, edge: f32, title: &str, heading: &str, odds: &Odds) {
        let (left, right) = (edge + MARGIN / 2.0, edge + CHART - MARGIN);
        self.text(Vec2::new(left, 58.0), shortened(title, 22), 32.0, Align::Left, BRIGHT);
        self.text(Vec2::new(left, 96.0), heading.into(), 18.0, Align::Left, DIM);
        let score = format!("Score per ball {}", odds.score_per_ball);
        self.text(Vec2::new(left, 122.0), score, 18.0, Align::Left, DIM);

        let mut rows = odds.ends();
        let mut note = "Whiskers are 95% intervals.".to_owned();
        if rows.len() > MOST_ROWS {
            rows.sort_by_key(|(_, end)| std::cmp::Reverse(end.count));
            note += &format!(" {} rarer ends are left out.", rows.split_off(MOST_ROWS).len());
        }
        if let Some(span) = odds.span.filter(|_| !odds.warnings.is_empty()) {
            let warning = format!("Not steady: the mean {span}.");
            self.text(Vec2::new(left, 148.0), warning, 18.0, Align::Left, RED);
        }
        let most = rows.iter().map(|(_, end)| end.high).fold(0.0, f64::max);
        let pitch = ((HEIGHT - 250.0) / rows.len() as f32).min(44.0);
        let (size, start, end) = ((0.7 * pitch).min(19.0), left + 150.0, right - 84.0);
        for (index, (name, Share { share, low, high, .. })) in rows.iter().enumerate() {
            let y = 184.0 + pitch * index as f32;
            let at = |share: &f64| Vec2::new(start + (end - start) * (share / most) as f32, y);
            let (color, ink) = match *name {
                name if odds.pockets.contains_key(name) => (GOLD, BRIGHT),
                "(stuck)" => (RED, DIM),
                _ => (GREY, DIM),
            };
            self.text(Vec2::new(left, y), shortened(&one_line(name), 13), size, Align::Left, ink);
            self.text(Vec2::new(right, y), percent(*share), size, Align::Right, ink);
            // Strokes have round ends, so a square bar is built of upright ones.
            let half = Vec2::Y * 0.2 * pitch;
            for x in start as u32..=at(share).x as u32 {
                let middle = Vec2::new(x as f32, y);
                self.stroke(middle - half, middle + half, 2.0, color);
            }
            self.stroke(at(low), at(high), 1.5, BRIGHT);
            for tip in [at(low), at(high)] {
                self.stroke(tip - half / 2.0, tip + half / 2.0, 1.5, BRIGHT);
            }
        }
        let legend = "The brighter the board, the more balls pass.".to_owned();
        self.text(Vec2::new(left, HEIGHT - 62.0), note, 15.0, Align::Left, DIM);
        self.text(Vec2::new(left, HEIGHT - 40.0), legend, 15.0, Align::Left, DIM);
    }
}
