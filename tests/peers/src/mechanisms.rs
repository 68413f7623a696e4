//! The `mechanisms` scene: balls rain on chains, then on seesaws, then on dominoes.

use std::f64::consts::PI;

use crate::scene::{Ball, Point, Scene};

const WIDTH: f64 = 60.0;
const HEIGHT: f64 = 28.0;
const RADIUS: f64 = 0.2;
const BALLS: usize = 500;
/// Each row has this many seesaws or chains.
const COLUMNS: usize = 10;
const LINK_LENGTH: f64 = 0.3;

#[derive(Clone, Copy)]
pub struct Pose {
    pub at: Point,
    /// Radians.
    pub angle: f64,
}

/// A rectangle.
#[derive(Clone, Copy)]
pub struct Block {
    pub pose: Pose,
    pub size: Point,
    /// As a multiple of a ball's.
    pub mass: f64,
}

/// Pins a block to another, or to the board. The two do not collide.
#[derive(Clone, Copy)]
pub struct Hinge {
    pub block: usize,
    pub to: Option<usize>,
    pub at: Point,
    /// How far it may turn either way, in degrees.
    pub stop: Option<f64>,
}

#[derive(Clone, Default)]
pub struct Mechanisms {
    /// The centre and size of each fixed rectangle. They hold the dominoes, and balls pass through.
    pub fences: Vec<[Point; 2]>,
    pub blocks: Vec<Block>,
    pub hinges: Vec<Hinge>,
}

pub fn scene() -> Scene {
    let mut mechanisms = Mechanisms::default();
    for row in 0..5 {
        mechanisms.add_dominoes(1.0 + 2.4 * f64::from(row), [-1.5, 1.5][row as usize % 2]);
    }
    for column in 0..COLUMNS {
        let x = (column as f64 + 0.5) * WIDTH / COLUMNS as f64;
        mechanisms.add_seesaw([x - 0.75, 14.0]);
        mechanisms.add_seesaw([x + 0.75, 17.0]);
        mechanisms.add_chain([x, 25.0]);
    }
    let ball = |index| Ball { x: rain(index), y: HEIGHT + 0.02 * index as f64, ..Ball::default() };
    Scene {
        name: "mechanisms",
        width: WIDTH,
        height: HEIGHT,
        gravity: 10.0,
        seconds: 20.0,
        radius: RADIUS,
        restitution: 0.5,
        friction: 0.3,
        balls: (0..BALLS).map(ball).collect(),
        mechanisms: Some(mechanisms),
        ..Scene::default()
    }
}

/// Steps of the golden ratio spread evenly, and keep each ball clear of the last few.
const RAIN_STEP: f64 = 0.618_033_988_749_895;

/// Where a ball enters, after `earlier` others. One that went back to where it fell out would
/// soon find a gap, and then miss everything for ever.
pub fn rain(earlier: usize) -> f64 {
    0.5 + (earlier as f64 * RAIN_STEP).fract() * (WIDTH - 1.0)
}

impl Pose {
    /// Where a point of the board is, from the block's centre and along its axes.
    pub fn local(&self, [x, y]: Point) -> Point {
        turned([x - self.at[0], y - self.at[1]], -self.angle)
    }

    fn on_board(&self, local: Point) -> Point {
        let [x, y] = turned(local, self.angle);
        [self.at[0] + x, self.at[1] + y]
    }
}

fn turned([x, y]: Point, angle: f64) -> Point {
    let (sin, cos) = angle.sin_cos();
    [x * cos - y * sin, x * sin + y * cos]
}

impl Block {
    /// For the peers, whose balls have a density of 1.
    pub fn density(&self) -> f64 {
        self.mass * PI * RADIUS * RADIUS / (self.size[0] * self.size[1])
    }
}

impl Mechanisms {
    fn add_block(&mut self, at: Point, angle: f64, size: Point, mass: f64) -> usize {
        self.blocks.push(Block { pose: Pose { at, angle }, size, mass });
        self.blocks.len() - 1
    }

    /// A row of short runs, fenced in so that the rain cannot sweep them off the board. Even when
    /// every domino lies flat, there are gaps for the balls between them and at the sides.
    fn add_dominoes(&mut self, floor: f64, shift: f64) {
        let (width, height, thickness) = (WIDTH - 3.0, 1.6, 0.4);
        let (x, y) = (WIDTH / 2.0, floor + height / 2.0);
        for side in [-0.5, 0.5] {
            self.fences.extend([
                [[x + side * (width + thickness), y], [thickness, height]],
                [[x, y + side * (height + thickness)], [width + 2.0 * thickness, thickness]],
            ]);
        }
        for run in 0..10 {
            for place in 0..4 {
                let along = 5.4 * (f64::from(run) - 4.5) + 0.6 * (f64::from(place) - 1.5);
                self.add_block([x + shift + along, floor + 0.4], 0.0, [0.15, 0.8], 1.0);
            }
        }
    }

    fn add_seesaw(&mut self, at: Point) {
        let block = self.add_block(at, 0.0, [3.0, 0.2], 5.0);
        self.hinges.push(Hinge { block, to: None, at, stop: Some(20.0) });
    }

    /// It hangs by one end and starts aslant, so that it sweeps through the rain.
    fn add_chain(&mut self, top: Point) {
        let line = Pose { at: top, angle: (-70f64).to_radians() };
        let along = |links: f64| line.on_board([links * LINK_LENGTH, 0.0]);
        let mut to = None;
        for link in (0..20).map(f64::from) {
            let block = self.add_block(along(link + 0.5), line.angle, [LINK_LENGTH, 0.1], 0.5);
            self.hinges.push(Hinge { block, to, at: along(link), stop: None });
            to = Some(block);
        }
    }

    /// The widest gap between the two halves of a hinge, as a share of a link's length.
    pub fn worst_separation(&self, poses: &[Option<Pose>]) -> f64 {
        let gap = |hinge: &Hinge| {
            let pin = |block: usize| {
                Some(poses[block]?.on_board(self.blocks[block].pose.local(hinge.at)))
            };
            let (a, b) = (pin(hinge.block)?, hinge.to.map_or(Some(hinge.at), pin)?);
            Some((a[0] - b[0]).hypot(a[1] - b[1]))
        };
        let gaps = self.hinges.iter().map(|hinge| gap(hinge).unwrap_or(f64::INFINITY));
        gaps.fold(0.0, f64::max) / LINK_LENGTH
    }
}

/// `rain` in Lua, as a listener that puts each lost ball back.
pub fn rain_listener() -> String {
    let span = WIDTH - 1.0;
    format!(
        "local made = {BALLS}
kugi.on('lost', function()
  kugi.ball {{ x = 0.5 + (made * {RAIN_STEP}) % 1 * {span}, y = {HEIGHT}, ignores = {{ 'fence' }} }}
  made = made + 1
end)"
    )
}
