//! Kugi's costs that have no peer: scaling, memory and callbacks.

use crate::cpu_seconds;
use crate::kugi_level::{self, load};
use crate::scene::{Scene, gas};

/// The least that each of two jobs takes, when run by turns.
fn by_turns(rounds: usize, job: impl Fn(usize) -> f64) -> [f64; 2] {
    let mut best = [f64::INFINITY; 2];
    for round in 0..2 * rounds {
        best[round % 2] = best[round % 2].min(job(round % 2));
    }
    best
}

/// Seconds per tick of the gas with 10,000 balls and with ten times as many.
pub fn scaling(rounds: usize) -> [f64; 2] {
    let scenes = [100, 316].map(|side| Scene { seconds: 2.0, ..gas(side) });
    by_turns(rounds, |which| {
        // The small one runs ten times, or its least time would be that of a far briefer lull.
        let repeats = [10, 1][which];
        let seconds: f64 = (0..repeats).map(|_| kugi_level::run(&scenes[which]).cpu_seconds).sum();
        // 316² is a little short of 100,000.
        seconds / f64::from(240 * repeats) * [1.0, 1e5 / 99_856.0][which]
    })
}

/// Resident bytes per ball in a gas of a million, where the system tells.
pub fn bytes_per_ball() -> Option<f64> {
    let peak = || {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()
    };
    let level = "kugi.board { width = 1000, height = 1000, gravity = 0, edges = 'box', ball_radius = 0.25, restitution = 1, friction = 0 }
    for i = 0, 999999 do
      local angle = math.random() * 2 * math.pi
      kugi.ball { x = 0.5 + i % 1000, y = 0.5 + i // 1000, vx = 5 * math.cos(angle), vy = 5 * math.sin(angle) }
    end";
    load(level).run(0.5).expect("the level runs");
    Some(peak()? * 1024.0 / 1e6)
}

/// Seconds that an `on_hit` with this body adds to a hit.
pub fn callback(body: &str, rounds: usize) -> f64 {
    let level = |callback: &str| {
        format!(
            "kugi.board {{ gravity = 0, restitution = 1, friction = 0 }}
            for x = 7, 9, 2 do kugi.peg {{ x = x, y = 0, {callback} }} end
            kugi.ball {{ x = 8, y = 0, vx = 130 }}"
        )
    };
    let levels = [level(""), level(&format!("on_hit = function(self, ball) {body} end"))];
    let [without, with] = by_turns(rounds, |which| {
        let mut machine = load(&levels[which]);
        let seconds = cpu_seconds(|| machine.run(2000.0).expect("the level runs"));
        seconds / machine.report().expect("the level reports").counts.impacts as f64
    });
    with - without
}
