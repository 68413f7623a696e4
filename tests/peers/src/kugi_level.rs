//! A scene as a Lua level, run through Kugi's public face.

use kugi::{Machine, Options};

use crate::scene::{Ball, DRUM_SPIN, PEG_RADIUS, Scene};
use crate::{Outcome, cpu_seconds};

pub fn level(scene: &Scene) -> String {
    let Scene { width, height, gravity, radius, restitution, friction, .. } = scene;
    let edges = if scene.has_floor { "box" } else { "sides" };
    let mut lines = vec![format!(
        "kugi.board {{ width = {width}, height = {height}, gravity = {gravity}, edges = '{edges}', \
         ball_radius = {radius}, restitution = {restitution}, friction = {friction} }}"
    )];
    lines.extend(
        scene
            .pegs
            .iter()
            .map(|[x, y]| format!("kugi.peg {{ x = {x}, y = {y}, radius = {PEG_RADIUS} }}")),
    );
    let ball = |Ball { x, y, vx, vy }: &Ball| {
        format!("kugi.ball {{ x = {x}, y = {y}, vx = {vx}, vy = {vy} }}")
    };
    lines.extend(scene.balls.iter().map(ball));
    if !scene.drum.is_empty() {
        let (x, y, spin) = (width / 2.0, height / 2.0, DRUM_SPIN.to_degrees());
        lines.push(format!(
            "local hub = kugi.spinner {{ x = {x}, y = {y}, motor = {spin}, solid = false }}"
        ));
        let wall = |[[a, b], [c, d]]: &[[f64; 2]; 2]| {
            format!("kugi.wall {{ parent = hub, points = {{ {{ {a}, {b} }}, {{ {c}, {d} }} }} }}")
        };
        lines.extend(scene.drum.iter().map(wall));
    }
    if !scene.drops.is_empty() {
        let drops: Vec<_> = scene.drops.iter().map(f64::to_string).collect();
        lines.push(format!(
            "local drops, made = {{ {} }}, 0
            kugi.on('lost', function()
              made = made + 1
              if drops[made] then kugi.ball {{ x = drops[made], y = {height} }} else kugi.stop() end
            end)",
            drops.join(", ")
        ));
    } else if !scene.has_floor {
        lines.push(format!(
            "kugi.on('lost', function(ball) kugi.ball {{ x = ball.x, y = {height} }} end)"
        ));
    }
    lines.join("\n")
}

pub fn load(level: &str) -> Machine {
    Machine::from_source("scene.lua", level, &Options::default()).expect("the level loads")
}

pub fn run(scene: &Scene) -> Outcome {
    let mut machine = load(&level(scene));
    let cpu_seconds = cpu_seconds(|| machine.run(scene.seconds).expect("the level runs"));
    assert!(scene.drops.is_empty() || machine.stopped(), "a ball got stuck");
    let balls = machine.report().expect("the level reports").balls;
    Outcome {
        cpu_seconds,
        balls: balls
            .iter()
            .map(|ball| Ball { x: ball.x, y: ball.y, vx: ball.vx, vy: ball.vy })
            .collect(),
    }
}
