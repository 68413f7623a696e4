//! Kugi's costs that have no peer: scaling, memory and callbacks.

use crate::cpu_seconds;
use crate::kugi_level::{level, load};
use crate::movers::movers;
use crate::scene::gas;

/// The least that each of two jobs takes, when run by turns.
fn by_turns(rounds: usize, job: impl Fn(usize) -> f64) -> [f64; 2] {
    let mut best = [f64::INFINITY; 2];
    for round in 0..2 * rounds {
        best[round % 2] = best[round % 2].min(job(round % 2));
    }
    best
}

/// Seconds per tick of a small level and of a large one, over a run of `seconds`.
fn tick_times(levels: [String; 2], seconds: f64, rounds: usize) -> [f64; 2] {
    by_turns(rounds, |which| {
        let run = |_| {
            let mut machine = load(&levels[which]);
            cpu_seconds(|| machine.run(seconds).expect("the level runs"))
        };
        // The small one runs ten times, or its least time would be that of a far briefer lull.
        let repeats = [10, 1][which];
        (0..repeats).map(run).sum::<f64>() / (120.0 * seconds * f64::from(repeats))
    })
}

/// Seconds per tick of the gas with 10,000 balls and with ten times as many.
pub fn more_balls(rounds: usize) -> [f64; 2] {
    let [small, large] = tick_times([100, 316].map(|side| level(&gas(side))), 2.0, rounds);
    // 316² is a little short of 100,000.
    [small, large * 1e5 / 99_856.0]
}

/// Seconds per tick with 100 swaying pegs and with 1,000, and balls in proportion.
pub fn more_movers(rounds: usize) -> [f64; 2] {
    tick_times([10, 100].map(|columns| level(&movers(columns))), 10.0, rounds)
}

/// Seconds per tick as 100 boxes fall and settle, and 1,000 on a floor ten times as wide.
pub fn more_bodies(rounds: usize) -> [f64; 2] {
    let level = |columns: usize| {
        format!(
            "kugi.board {{ width = {columns}, height = 8, edges = 'box', restitution = 0.2, friction = 0.5 }}
            for column = 1, {columns} do
              for row = 1, 5 do
                local x, angle = column - 0.55 + 0.1 * math.random(), 90 * math.random()
                kugi.box {{ x = x, y = row, angle = angle, width = 0.6, height = 0.6, mass = 1 }}
              end
            end"
        )
    };
    tick_times([20, 200].map(level), 5.0, rounds)
}

/// Seconds per tick of 20 balls in a turning ring of 200 points, and in one of 2,000.
pub fn more_points(rounds: usize) -> [f64; 2] {
    let level = |points: usize| {
        format!(
            "local paths = require 'paths'
            local points = {{}}
            for i = 1, {points} do
              local angle = 2 * math.pi * i / {points}
              points[i] = {{ 5 * math.cos(angle), 5 * math.sin(angle) }}
            end
            kugi.wall {{ x = 8, y = 12, points = points, closed = true, path = paths.turn {{}} }}
            for i = 0, 19 do kugi.ball {{ x = 6.1 + i % 5, y = 10 + i // 5 }} end"
        )
    };
    tick_times([200, 2000].map(level), 5.0, rounds)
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
