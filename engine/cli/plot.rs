//! The picture of `kugi odds --plot`: the board over a heat map of paths, and a chart beside it.

use std::path::Path;
use std::sync::Arc;

use glam::Vec2;

use super::odds::{one_line, rows, score_per_ball};
use super::{Failure, Outcome};
use crate::export::{Format, Picture};
use crate::frame::{Align, Color, Finish};
use crate::machine::Machine;
use crate::odds::{Heat, Odds, Share};
use crate::render::{Gpu, HeatMap, Mark, Offscreen, Overlay, View, Viewport};
use crate::world::schema::kinds::Native;
use crate::world::{Thing, World};

// In pixels.
const HEIGHT: f32 = 1200.0;
const CHART: f32 = 480.0;
const MARGIN: f32 = 36.0;
const TAG: f32 = 17.0;

const MOST_ROWS: usize = 40;
const MOST_TAGS: usize = 200;

const BRIGHT: Color = [238, 241, 248, 255];
const DIM: Color = [150, 160, 184, 255];
const GOLD: Color = [255, 196, 77, 255];
const GREY: Color = [104, 116, 145, 255];
const RED: Color = [255, 92, 92, 255];
const SLATE: Color = [19, 23, 38, 255];
const DARK: Color = [10, 12, 22, 225];

pub(super) struct Plot {
    picture: Picture,
    gpu: Gpu,
}

impl Plot {
    /// Finds a bad target or a missing adapter before the long work.
    pub fn prepare(out: &Path) -> Result<Self, Failure> {
        if Format::of(out) != Ok(Format::Png) {
            return Err(Failure::Usage(format!("--plot {}: it must end in .png", out.display())));
        }
        let picture = Picture::create(out).map_err(Failure::Fault)?;
        Ok(Self { picture, gpu: Gpu::headless().map_err(Failure::Fault)? })
    }

    pub fn finish(self, machine: &Machine, odds: &Odds, heat: &Heat, heading: &str) -> Outcome {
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
        let sources = machine.sources();
        let title =
            machine.world().board.title.as_deref().map_or(one_line(sources.name()), one_line);
        sheet.chart(size.x, &title, heading, odds);

        let overlay = Overlay { marks: sheet.marks, heat: Some(softened(heat)) };
        let (width, height) = ((size.x + CHART) as u32, HEIGHT as u32);
        let mut canvas = Offscreen::new(&self.gpu, width, height).map_err(Failure::Fault)?;
        let pixels = canvas.draw(&frame, &view, 1.0, &overlay).map_err(Failure::Fault)?;
        self.picture.finish(width, height, pixels).map_err(Failure::Fault)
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

fn percent(share: f64) -> String {
    format!("{:.*}%", if share > 0.0 && share < 0.01 { 2 } else { 1 }, 100.0 * share)
}

fn shortened(text: &str, most: usize) -> String {
    let cut = text.chars().count() > most;
    text.chars().take(most - usize::from(cut)).chain(cut.then_some('…')).collect()
}

/// Marks that are placed in pixels.
struct Sheet {
    view: View,
    marks: Vec<Mark>,
}

impl Sheet {
    fn text(&mut self, at: Vec2, text: String, size: f32, align: Align, color: Color) {
        let position = self.view.to_board(at);
        self.marks.push(Mark::Caption { position, text, size, align, color, backing: None });
    }

    fn stroke(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let points = vec![self.view.to_board(from), self.view.to_board(to)];
        self.marks.push(Mark::Line { points, closed: false, width, color });
    }

    /// Tags each pocket with the share of its name, and each trap with its own.
    fn tag_board(&mut self, world: &World, odds: &Odds) {
        let pockets = world.parts().filter(|(_, part)| part.native == Native::Pocket);
        let pockets = pockets.filter_map(|(slot, pocket)| {
            let share = odds.pockets.get(&pocket.pocket_name())?.share;
            Some((world.position(Thing::Part(slot)).as_vec2(), percent(share), GOLD))
        });
        let mut tags: Vec<_> = pockets.take(MOST_TAGS).collect();
        for trap in odds.traps.iter().take(10) {
            let center = Vec2::new(trap.x as f32, trap.y as f32);
            let radius = world.board.ball_radius as f32;
            self.marks.push(Mark::Ring { center, radius, width: 3.0, color: RED });
            let share = percent(trap.count as f64 / odds.balls as f64);
            tags.push((center, format!("{share} stuck"), RED));
        }
        let mut taken: Vec<(Vec2, f32)> = Vec::new();
        for (place, text, color) in tags {
            let (anchor, half) = (self.view.to_pixel(place), 0.32 * TAG * text.len() as f32 + 4.0);
            let is_free = |at: &Vec2| {
                let apart = |(other, width): &(Vec2, f32)| {
                    (*at - *other).abs().cmpge(Vec2::new(half + width, 1.6 * TAG)).any()
                };
                taken.iter().all(apart)
            };
            let mut above = (1..8).map(|step| anchor - Vec2::Y * (1.7 * TAG * step as f32 + 6.0));
            let Some(at) = above.find(is_free) else { continue };
            taken.push((at, half));
            self.stroke(anchor - Vec2::Y * 8.0, at + Vec2::Y * 0.8 * TAG, 1.5, color);
            let (position, backing) = (self.view.to_board(at), Some(DARK));
            let (size, align) = (TAG, Align::Center);
            self.marks.push(Mark::Caption { position, text, size, align, color, backing });
        }
    }

    /// A bar for each end, with its interval, to the right of the pixel column `edge`.
    fn chart(&mut self, edge: f32, title: &str, heading: &str, odds: &Odds) {
        let (left, right) = (edge + MARGIN / 2.0, edge + CHART - MARGIN);
        self.text(Vec2::new(left, 58.0), shortened(title, 22), 32.0, Align::Left, BRIGHT);
        self.text(Vec2::new(left, 96.0), heading.into(), 18.0, Align::Left, DIM);
        let score = format!("Score per ball {}", score_per_ball(odds));
        self.text(Vec2::new(left, 122.0), score, 18.0, Align::Left, DIM);

        let mut rows = rows(odds);
        let mut note = "Whiskers are 95% intervals.".to_owned();
        if rows.len() > MOST_ROWS {
            rows.sort_by_key(|(_, end)| std::cmp::Reverse(end.count));
            note += &format!(" {} rarer ends are left out.", rows.split_off(MOST_ROWS).len());
        }
        let most = rows.iter().map(|(_, end)| end.high).fold(0.0, f64::max);
        let pitch = ((HEIGHT - 250.0) / rows.len() as f32).min(44.0);
        let (size, start, end) = ((0.7 * pitch).min(19.0), left + 150.0, right - 84.0);
        for (index, (name, Share { share, low, high, .. })) in rows.iter().enumerate() {
            let y = 184.0 + pitch * index as f32;
            let at = |share: &f64| Vec2::new(start + (end - start) * (share / most) as f32, y);
            let (color, ink) = match name.as_str() {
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
