//! The same scenes on Kugi, Box2D and Rapier, and Kugi's other costs.

pub mod box2d;
pub mod costs;
pub mod kugi_level;
pub mod kugi_odds;
pub mod mechanisms;
pub mod movers;
pub mod rapier;
pub mod scene;

use std::time::Instant;

use cpu_time::ThreadTime;
use mechanisms::Pose;
use scene::{Ball, Inlet, Scene, random_shares};

/// The peers step this often in a second, with 4 substeps.
const PEER_RATE: f64 = 60.0;

/// What one engine made of one scene.
#[derive(Clone, Default)]
pub struct Outcome {
    /// Of stepping alone, without setting up.
    pub seconds: f64,
    pub balls: Vec<Ball>,
    /// Where each block ended, unless it fell off the board.
    pub blocks: Vec<Option<Pose>>,
    /// How many times a ball fell out.
    pub falls: usize,
}

impl Outcome {
    /// Seconds for each drop, or else for each simulated second.
    pub fn cost(&self, scene: &Scene) -> f64 {
        self.seconds / if scene.drops.is_some() { self.falls as f64 } else { scene.seconds }
    }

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

/// How long `work` takes, by the measure that suits the scene.
fn timed(scene: &Scene, work: impl FnOnce()) -> f64 {
    if !scene.on_two_cores {
        return cpu_seconds(work);
    }
    let start = Instant::now();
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
    /// Gives a swaying peg its velocity to the right.
    fn drive(&mut self, index: usize, vx: f64);
    /// Adds the balls that are below `y` to `found`, by the quickest means that it has.
    fn find_below(&self, y: f64, found: &mut Vec<usize>);
}

pub fn run_peer<P: Peer>(scene: &Scene, continuous: bool) -> Outcome {
    let mut peer = P::new(scene, continuous);
    let (mut fallen, mut share, mut falls) = (Vec::new(), random_shares(), 0);
    let mut swayed: Vec<_> = scene.sways.iter().map(|sway| sway.at(0.0)[0]).collect();
    let seconds = timed(scene, || {
        for step in 1..=(scene.seconds * PEER_RATE) as u64 {
            // One sine and one write for each, with nothing read back from the peer.
            for (index, (sway, x)) in scene.sways.iter().zip(&mut swayed).enumerate() {
                let [next, _] = sway.at(step as f64 / PEER_RATE);
                peer.drive(index, (next - *x) * PEER_RATE);
                *x = next;
            }
            peer.step(PEER_RATE.recip() as f32);
            if scene.has_floor {
                continue;
            }
            peer.find_below(-scene.radius, &mut fallen);
            for ball in fallen.drain(..) {
                let [x, y] = if scene.mechanisms.is_some() {
                    [mechanisms::rain(scene.balls.len() + falls), scene.height]
                } else if let Some(Inlet { middle: [x, y], spread }) = scene.inlet {
                    [x + spread * (share() - 0.5), y]
                } else {
                    [peer.ball(ball).x, scene.height]
                };
                falls += 1;
                if scene.drops == Some(falls) {
                    return;
                }
                peer.put(ball, x, y);
            }
        }
        assert!(scene.drops.is_none(), "a ball got stuck");
    });
    Outcome {
        seconds,
        balls: (0..scene.balls.len()).map(|index| peer.ball(index)).collect(),
        blocks: peer.blocks().into_iter().map(|pose| (pose.at[1] > 0.0).then_some(pose)).collect(),
        falls,
    }
}
