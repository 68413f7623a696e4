//! Runs one scene at several sizes, as no threshold of the physics may be an absolute length.

use kugi::{BallReport, Machine, Report};

use crate::support::{advance, options};

/// A scene is written for balls of radius 0.2 under gravity 10, in multiples of these units, which
/// Lua knows as `L` (length), `T` (time), `V` (speed) and `G` (gravity).
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    pub length: f64,
    pub time: f64,
    pub speed: f64,
    pub gravity: f64,
}

/// The default, a real pachinko ball, and pixels.
pub fn scales() -> [Scale; 3] {
    [(0.2, 10.0), (0.0055, 9.81), (50.0, 980.0)].map(|(radius, gravity): (f64, f64)| {
        let length = radius / 0.2;
        let time = (length * 10.0 / gravity).sqrt();
        Scale { length, time, speed: length / time, gravity }
    })
}

impl Scale {
    /// The scene on a large board with no edge, friction or gravity, but for what `board` sets.
    /// Its own coordinates are best kept positive.
    pub fn source(&self, board: &str, scene: &str) -> String {
        let Self { length, time, speed, gravity } = self;
        format!(
            "local L, T, V, G = {length:?}, {time:?}, {speed:?}, {gravity:?} \
             local fields = {{ ball_radius = 0.2 * L, width = 1e5 * L, height = 1e5 * L, gravity = 0, friction = 0, edges = 'none' }} \
             for key, value in pairs {{ {board} }} do fields[key] = value end \
             local board = kugi.board(fields) \
             local function points(list) for i, p in ipairs(list) do list[i] = {{ p[1] * L, p[2] * L }} end return list end \
             {scene}"
        )
    }

    #[track_caller]
    pub fn load(&self, board: &str, scene: &str) -> Machine {
        println!("{self:?}");
        self.load_seed(board, scene, 1)
    }

    #[track_caller]
    pub fn load_seed(&self, board: &str, scene: &str, seed: u64) -> Machine {
        Machine::from_source("test.lua", &self.source(board, scene), &options(seed))
            .unwrap_or_else(|fault| panic!("{fault}"))
    }

    #[track_caller]
    pub fn advance(&self, machine: &mut Machine, duration: f64) -> Report {
        self.in_units(advance(machine, duration * self.time))
    }

    /// Runs a scene, and reports in the scene's units.
    #[track_caller]
    pub fn sim(&self, board: &str, scene: &str, duration: f64) -> Report {
        self.advance(&mut self.load(board, scene), duration)
    }

    pub fn in_units(&self, mut report: Report) -> Report {
        report.time /= self.time;
        for ball in &mut report.balls {
            (ball.x, ball.y, ball.radius) =
                (ball.x / self.length, ball.y / self.length, ball.radius / self.length);
            (ball.vx, ball.vy, ball.spin) =
                (ball.vx / self.speed, ball.vy / self.speed, ball.spin * self.time);
        }
        for part in &mut report.parts {
            (part.x, part.y) = (part.x / self.length, part.y / self.length);
            (part.vx, part.vy, part.spin) =
                (part.vx / self.speed, part.vy / self.speed, part.spin * self.time);
        }
        report
    }
}

pub fn speed(ball: &BallReport) -> f64 {
    ball.vx.hypot(ball.vy)
}

/// Of motion, spin and height.
pub fn energy(report: &Report, gravity: f64) -> f64 {
    let of = |ball: &BallReport| {
        let rim = ball.spin.to_radians() * ball.radius;
        ball.mass * (0.5 * speed(ball).powi(2) + 0.25 * rim * rim + gravity * ball.y)
    };
    report.balls.iter().map(of).sum()
}

/// The deepest overlap of two balls, as a share of the smaller radius.
pub fn worst_overlap(report: &Report) -> f64 {
    let mut balls: Vec<_> = report.balls.iter().collect();
    balls.sort_by(|a, b| (a.x - a.radius).total_cmp(&(b.x - b.radius)));
    let mut worst = 0.0f64;
    for (index, a) in balls.iter().enumerate() {
        for b in balls[index + 1..].iter().take_while(|b| b.x - b.radius < a.x + a.radius) {
            worst = worst
                .max((a.radius + b.radius - (a.x - b.x).hypot(a.y - b.y)) / a.radius.min(b.radius));
        }
    }
    worst
}
