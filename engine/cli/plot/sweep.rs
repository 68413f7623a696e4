//! The chart of a sweep: the score per ball and each end's share, against the parameter.

use glam::Vec2;

use super::{BRIGHT, DIM, GOLD, GREY, Plot, RED, SLATE, Sheet, shortened, title};
use crate::cli::Outcome;
use crate::cli::tables::one_line;
use crate::frame::{Align, Color};
use crate::machine::{Machine, Options};
use crate::odds::{Mean, Odds, Sweep};
use crate::render::{Mark, View, Viewport};

// In pixels.
const WIDTH: f32 = 1280.0;
const HEAD: f32 = 110.0;
const PANEL: f32 = 420.0;
const FOOT: f32 = 60.0;
const LEFT: f32 = 110.0;
const RIGHT: f32 = WIDTH - 210.0;
const LETTER: f32 = 17.0;

const GRID: Color = [44, 51, 74, 255];
const COLORS: [Color; 12] = [
    [94, 176, 255, 255],
    [75, 227, 192, 255],
    [255, 143, 184, 255],
    GOLD,
    [178, 148, 255, 255],
    [160, 224, 96, 255],
    [255, 148, 84, 255],
    [120, 228, 250, 255],
    [232, 120, 240, 255],
    [240, 236, 150, 255],
    [200, 208, 228, 255],
    RED,
];

struct Curve {
    name: String,
    color: Color,
    points: Vec<(f64, Mean)>,
}

impl Plot {
    pub fn sweep(self, machine: &Machine, sweep: &Sweep, heading: &str) -> Outcome {
        let curve = |name: &str, color, measure: &dyn Fn(&Odds) -> Option<Mean>| {
            let points =
                sweep.steps.iter().filter_map(|step| Some((step.value, measure(&step.odds)?)));
            Curve { name: shortened(&one_line(name), 18), color, points: points.collect() }
        };
        let mut ends = sweep.ends();
        let mut note = "Whiskers are 95% intervals.".to_owned();
        if ends.len() > COLORS.len() {
            let balls = |end| {
                sweep
                    .steps
                    .iter()
                    .filter_map(|it| it.odds.share(end))
                    .map(|it| it.count)
                    .sum::<u64>()
            };
            ends.sort_by_cached_key(|&end| std::cmp::Reverse(balls(end)));
            note += &format!(" {} rarer ends are left out.", ends.split_off(COLORS.len()).len());
        }
        if sweep.steps.iter().any(|step| !step.odds.warnings.is_empty()) {
            note += " Some of these odds are not steady: see the table.";
        }
        let shares = ends
            .iter()
            .zip(COLORS)
            .map(|(end, color)| curve(end, color, &|odds| odds.share(end).map(Mean::from)));
        let score = curve("", GOLD, &|odds| Some(odds.score_per_ball));
        let score = sweep.is_scored().then(|| ("Score per ball", false, vec![score]));
        let panels: Vec<_> =
            score.into_iter().chain([("Share of the balls", true, shares.collect())]).collect();

        let size = Vec2::new(WIDTH, HEAD + PANEL * panels.len() as f32 + FOOT);
        // An empty board, larger than the view, is the paper.
        let paper = "kugi.board { width = 100, height = 100 }";
        let mut frame =
            Machine::from_source("paper", paper, &Options::default())?.world_mut().frame();
        frame.board.background = SLATE;
        let viewport = Viewport { origin: Vec2::ZERO, size, density: 1.0 };
        let view = View { center: frame.board.size / 2.0, scale: 100.0, viewport };
        let mut sheet = Sheet { view, marks: Vec::new() };
        sheet.text(
            Vec2::new(40.0, 50.0),
            shortened(&title(machine), 60),
            32.0,
            Align::Left,
            BRIGHT,
        );
        sheet.text(Vec2::new(40.0, 88.0), heading.into(), 18.0, Align::Left, DIM);
        for (index, (name, is_share, curves)) in panels.iter().enumerate() {
            sheet.panel(HEAD + PANEL * index as f32, name, *is_share, curves, sweep);
        }
        let foot = size.y - FOOT;
        sheet.text(
            Vec2::new((LEFT + RIGHT) / 2.0, foot + 2.0),
            shortened(&one_line(&sweep.name), 60),
            20.0,
            Align::Center,
            BRIGHT,
        );
        sheet.text(Vec2::new(40.0, foot + 34.0), note, 15.0, Align::Left, DIM);
        self.finish(size, &frame, sheet, None)
    }
}

/// A range of numbers, with round ones to mark it by.
struct Axis {
    least: f64,
    most: f64,
    step: f64,
}

impl Axis {
    fn over(numbers: impl Iterator<Item = f64>) -> Self {
        let (least, most) = numbers.fold((f64::MAX, f64::MIN), |(a, b), it| (a.min(it), b.max(it)));
        let pad =
            if most - least > 1e-9 * most.abs() { 0.0 } else { (most.abs() / 10.0).max(0.01) };
        let (least, most) = (least - pad, most + pad);
        let power = libm::exp10(libm::log10((most - least) / 7.0).floor());
        let step = [1.0, 2.0, 5.0]
            .map(|it| it * power)
            .into_iter()
            .find(|step| most - least <= 7.0 * step);
        Self { least, most, step: step.unwrap_or(10.0 * power) }
    }

    fn widened(self) -> Self {
        let Self { least, most, step } = self;
        Self { least: (least / step).floor() * step, most: (most / step).ceil() * step, step }
    }

    fn along(&self, number: f64) -> f32 {
        ((number - self.least) / (self.most - self.least)) as f32
    }

    /// Each with its text, once it is multiplied by `unit`.
    fn marks(&self, unit: f64) -> impl Iterator<Item = (f64, String)> {
        let digits = (-libm::log10(self.step * unit * 1.001).floor()).max(0.0) as usize;
        let (first, last) =
            ((self.least / self.step - 1e-6).ceil(), (self.most / self.step + 1e-6).floor());
        let numbers = (first as i64..=last as i64).map(|index| index as f64 * self.step);
        numbers.map(move |number| (number, format!("{:.digits$}", number * unit)))
    }
}

impl Sheet {
    fn panel(&mut self, top: f32, name: &str, is_share: bool, curves: &[Curve], sweep: &Sweep) {
        self.text(Vec2::new(40.0, top + 30.0), name.into(), 20.0, Align::Left, BRIGHT);
        let (top, bottom) = (top + 68.0, top + PANEL - 50.0);
        let measures =
            curves.iter().flat_map(|curve| &curve.points).flat_map(|(_, it)| [it.low, it.high]);
        let up = Axis::over(measures.chain(is_share.then_some(0.0))).widened();
        let across = Axis::over(sweep.steps.iter().map(|step| step.value));
        let x = |value| LEFT + 20.0 + (RIGHT - LEFT - 40.0) * across.along(value);
        let y = |measure| bottom + (top - bottom) * up.along(measure);
        for (number, text) in up.marks(if is_share { 100.0 } else { 1.0 }) {
            self.stroke(Vec2::new(LEFT, y(number)), Vec2::new(RIGHT, y(number)), 1.0, GRID);
            let text = if is_share { text + "%" } else { text };
            self.text(Vec2::new(LEFT - 12.0, y(number)), text, LETTER, Align::Right, DIM);
        }
        for (number, text) in across.marks(1.0) {
            self.stroke(
                Vec2::new(x(number), bottom),
                Vec2::new(x(number), bottom + 7.0),
                1.5,
                GREY,
            );
            self.text(Vec2::new(x(number), bottom + 22.0), text, LETTER, Align::Center, DIM);
        }
        let mut names = Vec::new();
        for Curve { name, color, points } in curves {
            let place = |&(value, measure): &(f64, Mean)| Vec2::new(x(value), y(measure.mean));
            points
                .windows(2)
                .for_each(|pair| self.stroke(place(&pair[0]), place(&pair[1]), 2.5, *color));
            for point @ &(value, Mean { low, high, .. }) in points {
                self.stroke(Vec2::new(x(value), y(low)), Vec2::new(x(value), y(high)), 1.5, *color);
                self.marks.push(Mark::Dot {
                    center: self.view.to_board(place(point)),
                    size: 8.0,
                    color: *color,
                });
            }
            let last = points.iter().map(place).max_by(|a, b| a.x.total_cmp(&b.x));
            names.extend(last.map(|last| (last.y, name, *color)));
        }
        // Each name stands by the end of its curve, as far as its neighbours let it.
        names.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut floor = f32::MAX;
        for (index, &(y, name, color)) in names.iter().enumerate() {
            let pitch = 1.25 * LETTER;
            floor = y.min(floor - pitch).max(top + pitch * (names.len() - 1 - index) as f32);
            self.text(Vec2::new(RIGHT + 14.0, floor), name.clone(), LETTER, Align::Left, color);
        }
    }
}
