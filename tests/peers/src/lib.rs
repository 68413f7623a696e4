//! The same scenes on Kugi, Box2D and Rapier, and Kugi's other costs.

pub mod box2d;
pub mod costs;
pub mod kugi_level;
pub mod mechanisms;
pub mod rapier;
pub mod scene;

use cpu_time::ThreadTime;
use mechanisms::Pose;
use scene::{Ball, Scene};

/// The peers step this often in a second, with 4 substeps.
const PEER_RATE: f64 = 60.0;

/// What one engine made of one scene.
#[derive(Clone)]
pub struct Outcome {
    /// Of stepping alone, without setting up.
    pub cpu_seconds: f64,
    pub balls: Vec<Ball>,
    /// Where each block ended, unless it fell off the board.
    pub blocks: Vec<Option<Pose>>,
    /// How many times a ball fell out.
    pub falls: usize,
}

impl Outcome {
    /// The balls and blocks that got out of where they belong.
    pub fn escapes(&self, scene: &Scene) -> usize {
        scene.escapes(&self.balls) + self.blocks.iter().filter(|pose| pose.is_none()).count()
    }
}

pub fn cpu_seconds(work: impl FnOnce()) -> f64 {
    let start = ThreadTime::now();
    work();
    start.elapsed().as_secs_f64()
}

/// A time-stepping engine with a scene set up in it.
pub trait Peer {
    /// `continuous` turns on its guard against passing through walls.
    fn new(scene: &Scene, continuous: bool) -> Self;
    fn step(&mut self, dt: f32);
    fn ball(&self, index: usize) -> Ball;
    fn blocks(&self) -> Vec<Pose>;
    /// Puts a ball somewhere, at rest.
    fn put(&mut self, index: usize, x: f64, y: f64);
    /// Adds the balls that are below `y` to `found`, by the quickest means that it has.
    fn find_below(&self, y: f64, found: &mut Vec<usize>);
}

pub fn run_peer<P: Peer>(scene: &Scene, continuous: bool) -> Outcome {
    let mut peer = P::new(scene, continuous);
    let (mut fallen, mut drops, mut falls) = (Vec::new(), scene.drops.iter(), 0);
    let cpu_seconds = cpu_seconds(|| {
        for _ in 0..(scene.seconds * PEER_RATE) as u64 {
            peer.step(PEER_RATE.recip() as f32);
            if scene.has_floor {
                continue;
            }
            peer.find_below(-scene.radius, &mut fallen);
            for ball in fallen.drain(..) {
                let x = if scene.mechanisms.is_some() {
                    Some(mechanisms::rain(scene.balls.len() + falls))
                } else if scene.drops.is_empty() {
                    Some(peer.ball(ball).x)
                } else {
                    drops.next().copied()
                };
                falls += 1;
                let Some(x) = x else { return };
                peer.put(ball, x, scene.height);
            }
        }
        assert!(scene.drops.is_empty(), "a ball got stuck");
    });
    Outcome {
        cpu_seconds,
        balls: (0..scene.balls.len()).map(|index| peer.ball(index)).collect(),
        blocks: peer.blocks().into_iter().map(|pose| (pose.at[1] > 0.0).then_some(pose)).collect(),
        falls,
    }
}
