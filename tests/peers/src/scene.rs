//! The benchmark scenes as plain data, and how accurate an ending is.

use std::f64::consts::TAU;

use rand_pcg::Pcg64;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::mechanisms::Mechanisms;
use crate::movers::Sway;

pub const PEG_RADIUS: f64 = 0.15;
/// Radians a second.
pub const DRUM_SPIN: f64 = 0.5;
const DRUM_RADIUS: f64 = 20.0;

pub type Point = [f64; 2];

#[derive(Clone, Copy, Default)]
pub struct Ball {
    pub x: f64,
    pub y: f64,
    pub vx: f64,
    pub vy: f64,
}

/// A level line, anywhere on which a ball may enter.
#[derive(Clone, Copy)]
pub struct Inlet {
    pub middle: Point,
    pub spread: f64,
}

#[derive(Clone, Default)]
pub struct Scene {
    pub name: &'static str,
    pub width: f64,
    pub height: f64,
    /// It is a closed box. Otherwise it has only sides, and a ball that falls out goes back on top.
    pub has_floor: bool,
    pub gravity: f64,
    pub seconds: f64,
    pub radius: f64,
    pub restitution: f64,
    pub friction: f64,
    pub balls: Vec<Ball>,
    pub pegs: Vec<Point>,
    /// Segments that turn about the middle of the box.
    pub drum: Vec<[Point; 2]>,
    /// The hinge of each spinner with a motor.
    pub spinners: Vec<Point>,
    pub sways: Vec<Sway>,
    /// Where a ball that fell out goes back, at random.
    pub inlet: Option<Inlet>,
    /// The run ends once this many balls have fallen out, one at a time.
    pub drops: Option<usize>,
    pub mechanisms: Option<Mechanisms>,
    /// Each engine has two threads, and is timed by the clock.
    pub on_two_cores: bool,
}

pub fn random_shares() -> impl FnMut() -> f64 {
    let mut random = Pcg64::seed_from_u64(1);
    move || (random.next_u64() >> 11) as f64 / (1u64 << 53) as f64
}

/// Rows 1 apart, far enough from the sides to trap no ball.
fn staggered(columns: usize, rows: usize) -> Vec<Point> {
    let row = |row: usize| {
        (0..columns - row % 2)
            .map(move |column| [1.0 + column as f64 + 0.5 * (row % 2) as f64, 0.5 + row as f64])
    };
    (0..rows).flat_map(row).collect()
}

/// An empty board with Kugi's defaults.
pub fn open_board(name: &'static str, width: f64, height: f64) -> Scene {
    Scene {
        name,
        width,
        height,
        gravity: 10.0,
        radius: 0.2,
        restitution: 0.5,
        friction: 0.1,
        ..Scene::default()
    }
}

fn peg_board(name: &'static str, columns: usize, rows: usize) -> Scene {
    let (width, height) = (columns as f64 + 1.0, rows as f64 + 0.5);
    Scene { pegs: staggered(columns, rows), ..open_board(name, width, height) }
}

pub fn pegs() -> Scene {
    let (board, mut share) = (peg_board("pegs", 100, 100), random_shares());
    let beside = |&[x, y]: &Point| Ball { x: x + 0.4 + 0.2 * share(), y, ..Ball::default() };
    let balls =
        (0..5000).map(|index| &board.pegs[index * board.pegs.len() / 5000]).map(beside).collect();
    Scene { balls, seconds: 10.0, ..board }
}

pub fn single() -> Scene {
    let board = peg_board("single", 15, 20);
    let inlet = Some(Inlet { middle: [8.0, board.height], spread: 1.0 });
    // Off the middle, or it would balance on a peg.
    let first = Ball { x: 8.25, y: board.height, ..Ball::default() };
    Scene { balls: vec![first], inlet, drops: Some(500), seconds: 1e5, ..board }
}

/// `side` × `side` balls.
pub fn gas(side: usize) -> Scene {
    let mut share = random_shares();
    let ball = |index: usize| {
        let (sin, cos) = (share() * TAU).sin_cos();
        let [x, y] = [index % side, index / side].map(|cell| cell as f64 + 0.3 + 0.4 * share());
        Ball { x, y, vx: 5.0 * cos, vy: 5.0 * sin }
    };
    let (balls, size) = ((0..side * side).map(ball).collect(), side as f64);
    Scene {
        name: "gas",
        width: size,
        height: size,
        has_floor: true,
        seconds: 5.0,
        radius: 0.25,
        restitution: 1.0,
        balls,
        ..Scene::default()
    }
}

fn heap(name: &'static str, columns: usize, count: usize, [left, bottom]: Point) -> Scene {
    let mut share = random_shares();
    let ball = |index: usize| {
        let [x, y] = [index % columns, index / columns]
            .map(|cell| 0.6 * cell as f64 + 0.08 * (share() - 0.5));
        Ball { x: left + x, y: bottom + y, ..Ball::default() }
    };
    let balls = (0..count).map(ball).collect();
    Scene {
        name,
        has_floor: true,
        gravity: 10.0,
        seconds: 10.0,
        radius: 0.25,
        restitution: 0.3,
        friction: 0.3,
        balls,
        ..Scene::default()
    }
}

pub fn pile() -> Scene {
    Scene { width: 50.0, height: 80.0, ..heap("pile", 83, 10_000, [0.4, 0.4]) }
}

pub fn drum() -> Scene {
    let at = |sixteenths: usize, radius: f64| {
        let (sin, cos) = (sixteenths as f64 * TAU / 16.0).sin_cos();
        [radius * cos, radius * sin]
    };
    let sides = (0..16).map(|side| [at(side, DRUM_RADIUS), at(side + 1, DRUM_RADIUS)]);
    let paddles =
        (0..4).map(|paddle| [at(4 * paddle, DRUM_RADIUS), at(4 * paddle, DRUM_RADIUS - 4.0)]);
    Scene {
        width: 50.0,
        height: 50.0,
        drum: sides.chain(paddles).collect(),
        ..heap("drum", 45, 2000, [11.8, 11.8])
    }
}

impl Scene {
    pub fn threads(&self) -> usize {
        if self.on_two_cores { 2 } else { 1 }
    }

    /// Elsewhere, sleeping would only cost a peer time, or leave a ball balanced on a peg.
    pub fn comes_to_rest(&self) -> bool {
        self.has_floor && self.restitution < 1.0
    }

    pub fn walls(&self) -> Vec<[Point; 2]> {
        let (width, top) = (self.width, self.height * if self.has_floor { 1.0 } else { 2.0 });
        let mut walls = vec![[[0.0, -1.0], [0.0, top]], [[width, -1.0], [width, top]]];
        if self.has_floor {
            walls.extend([0.0, top].map(|y| [[0.0, y], [width, y]]));
        }
        walls
    }

    /// The change in kinetic energy, where the scene should keep it.
    pub fn energy_drift(&self, balls: &[Ball]) -> Option<f64> {
        let energy = |balls: &[Ball]| {
            balls.iter().map(|ball| ball.vx * ball.vx + ball.vy * ball.vy).sum::<f64>()
        };
        (self.restitution == 1.0).then(|| energy(balls) / energy(&self.balls) - 1.0)
    }

    /// The deepest overlap of two balls, as a share of the radius.
    pub fn worst_overlap(&self, balls: &[Ball]) -> f64 {
        let mut balls = balls.to_vec();
        balls.sort_by(|a, b| a.x.total_cmp(&b.x));
        let mut closest = 2.0 * self.radius;
        for (index, a) in balls.iter().enumerate() {
            for b in balls[index + 1..].iter().take_while(|b| b.x - a.x < 2.0 * self.radius) {
                closest = closest.min((a.x - b.x).hypot(a.y - b.y));
            }
        }
        2.0 - closest / self.radius
    }

    pub fn escapes(&self, balls: &[Ball]) -> usize {
        let is_inside = |ball: &&Ball| {
            let in_drum =
                (ball.x - self.width / 2.0).hypot(ball.y - self.height / 2.0) < DRUM_RADIUS;
            let in_box = !self.has_floor || (0.0..self.height).contains(&ball.y);
            (0.0..self.width).contains(&ball.x) && in_box && (in_drum || self.drum.is_empty())
        };
        if self.drops.is_none() {
            self.balls.len() - balls.iter().filter(is_inside).count()
        } else {
            0
        }
    }
}
