//! A scene as a Lua level, run through Kugi's public face.

use kugi::{Machine, Options};

use crate::mechanisms::{Block, Hinge, Mechanisms, Pose, rain_listener};
use crate::movers::{SPINNER_SPIN, SWAY_PERIOD, Sway};
use crate::scene::{Ball, DRUM_SPIN, Inlet, PEG_RADIUS, Scene};
use crate::{Outcome, timed};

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
    lines.extend(mover_lines(scene));
    let ignores = if scene.mechanisms.is_some() { ", ignores = { 'fence' }" } else { "" };
    let ball = |Ball { x, y, vx, vy }: &Ball| {
        format!("kugi.ball {{ x = {x}, y = {y}, vx = {vx}, vy = {vy}{ignores} }}")
    };
    if scene.drops.is_none() {
        lines.extend(scene.balls.iter().map(ball));
    }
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
    if let Some(mechanisms) = &scene.mechanisms {
        lines.extend(mechanism_lines(mechanisms));
        lines.push(rain_listener());
    } else if let Some(Inlet { middle: [x, y], spread }) = scene.inlet {
        lines.push(if scene.drops.is_some() {
            format!("kugi.emitter {{ x = {x}, y = {y}, spread = {spread} }}")
        } else {
            format!(
                "kugi.on('lost', function()
                  kugi.ball {{ x = {x} + {spread} * (math.random() - 0.5), y = {y} }}
                end)"
            )
        });
    } else if !scene.has_floor {
        lines.push(format!(
            "kugi.on('lost', function(ball) kugi.ball {{ x = ball.x, y = {height} }} end)"
        ));
    }
    lines.join("\n")
}

fn mover_lines(scene: &Scene) -> Vec<String> {
    let mut lines = vec!["local paths = require 'paths'".to_owned()];
    let motor = SPINNER_SPIN.to_degrees();
    for [x, y] in &scene.spinners {
        lines.push(format!("kugi.spinner {{ x = {x}, y = {y}, motor = {motor} }}"));
    }
    for Sway { middle: [x, y], radius, reach, phase } in &scene.sways {
        lines.push(format!(
            "kugi.peg {{ x = {x}, y = {y}, radius = {radius}, \
             path = paths.sway {{ dx = {reach}, period = {SWAY_PERIOD}, phase = {phase} }} }}"
        ));
    }
    lines
}

/// Each block is named by its index, since only named parts are in a report.
fn mechanism_lines(Mechanisms { fences, blocks, hinges }: &Mechanisms) -> Vec<String> {
    let mut lines = vec!["local blocks = {}".to_owned()];
    lines.extend(fences.iter().map(|[[x, y], [width, height]]| {
        format!(
            "kugi.box {{ x = {x}, y = {y}, width = {width}, height = {height}, group = 'fence' }}"
        )
    }));
    for (index, Block { pose, size: [width, height], mass }) in blocks.iter().enumerate() {
        let ([x, y], angle) = (pose.at, pose.angle.to_degrees());
        lines.push(format!(
            "blocks[{index}] = kugi.box {{ name = '{index}', x = {x}, y = {y}, angle = {angle}, \
             width = {width}, height = {height}, mass = {mass} }}"
        ));
    }
    for Hinge { block, to, at: [x, y], stop } in hinges {
        let to = to.map_or(String::new(), |to| format!(", to = blocks[{to}]"));
        let stops = stop.map_or(String::new(), |stop| format!(", min = -{stop}, max = {stop}"));
        lines.push(format!("kugi.hinge {{ part = blocks[{block}]{to}, x = {x}, y = {y}{stops} }}"));
    }
    lines
}

pub fn load(level: &str) -> Machine {
    Machine::from_source("scene.lua", level, &Options::default()).expect("the level loads")
}

pub fn run(scene: &Scene) -> Outcome {
    let mut machine = load(&level(scene));
    machine.set_threads(scene.threads());
    let seconds = timed(scene, || machine.run(scene.seconds).expect("the level runs"));
    let report = machine.report().expect("the level reports");
    let mut blocks = vec![None; scene.mechanisms.as_ref().map_or(0, |all| all.blocks.len())];
    for part in &report.parts {
        let index: usize = part.name.parse().expect("only blocks have names");
        blocks[index] = Some(Pose { at: [part.x, part.y], angle: part.angle.to_radians() });
    }
    Outcome {
        seconds,
        blocks,
        falls: report.counts.lost as usize,
        balls: report
            .balls
            .iter()
            .map(|ball| Ball { x: ball.x, y: ball.y, vx: ball.vx, vy: ball.vy })
            .collect(),
    }
}
