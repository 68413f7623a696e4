//! The `board` and `movers` scenes, in which some parts move whatever hits them.

use std::f64::consts::TAU;

use crate::scene::{Ball, Inlet, PEG_RADIUS, Point, Scene, open_board, random_shares};

/// Radians a second.
pub const SPINNER_SPIN: f64 = TAU / 2.0;
/// Each arm of Kugi's default spinner is a capsule from the hinge to one of these.
pub const ARM_TIPS: [Point; 4] = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]];
pub const ARM_RADIUS: f64 = 0.05;
/// Seconds there and back.
pub const SWAY_PERIOD: f64 = 3.0;

/// A peg that goes from side to side, as with `paths.sway`.
#[derive(Clone, Copy)]
pub struct Sway {
    pub middle: Point,
    pub radius: f64,
    /// How far it goes to either side.
    pub reach: f64,
    /// Degrees into the cycle at the start.
    pub phase: f64,
}

impl Sway {
    pub fn at(&self, time: f64) -> Point {
        let share = (TAU * time / SWAY_PERIOD + self.phase.to_radians()).sin();
        [self.middle[0] + self.reach * share, self.middle[1]]
    }
}

/// An ordinary machine, on Kugi's default board.
pub fn board() -> Scene {
    let peg = |index: u32| {
        let [column, row] = [index % 11, index / 11].map(f64::from);
        [1.7 + 1.2 * column + 0.6 * (row % 2.0), 10.0 + 1.2 * row]
    };
    let sway = |index| Sway {
        middle: [4.6 + 1.36 * f64::from(index), 4.9],
        radius: 0.22,
        reach: 0.9,
        phase: 0.0,
    };
    let mut share = random_shares();
    let ball = |index| Ball {
        x: 1.0 + 0.48 * f64::from(index),
        y: 21.0 + 2.0 * share(),
        ..Ball::default()
    };
    Scene {
        seconds: 600.0,
        balls: (0..30).map(ball).collect(),
        pegs: (0..99).map(peg).collect(),
        spinners: vec![[4.0, 7.5], [12.0, 7.5]],
        sways: (0..6).map(sway).collect(),
        inlet: Some(Inlet { middle: [8.0, 23.0], spread: 13.0 }),
        ..open_board("board", 16.0, 24.0)
    }
}

/// Ten rows of swaying pegs, with a ball for every two.
pub fn movers(columns: usize) -> Scene {
    // This leaves 0.5 between neighbours at their closest, and a ball is 0.4 wide.
    let (rows, spacing, reach) = (10, 1.4, 0.3);
    let sway = |index: usize| {
        let [column, row] = [index % columns, index / columns].map(|cell| cell as f64);
        let middle = [1.0 + spacing * (column + 0.5 * (row % 2.0)), 0.5 + row];
        // Steps of the golden angle keep neighbours out of step.
        Sway { middle, radius: PEG_RADIUS, reach, phase: 137.5 * index as f64 % 360.0 }
    };
    let sways: Vec<_> = (0..rows * columns).map(sway).collect();
    let mut share = random_shares();
    let above = |&Sway { middle: [x, y], .. }: &Sway| Ball {
        x: x + share() - 0.5,
        y: y + 0.5,
        ..Ball::default()
    };
    let (width, height) = (2.0 + spacing * (columns as f64 - 0.5), rows as f64 + 1.0);
    Scene {
        seconds: 20.0,
        balls: sways.iter().step_by(2).map(above).collect(),
        sways,
        inlet: Some(Inlet { middle: [width / 2.0, height], spread: width - 1.0 }),
        ..open_board("movers", width, height)
    }
}
