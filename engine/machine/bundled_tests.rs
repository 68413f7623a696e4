//! The bundled behaviours and demonstration machines, across a reload.

use std::path::Path;

use super::{Machine, Options};

fn reload(machine: &Machine) -> Machine {
    let sources = machine.sources().reopened();
    let next = machine.reloaded(sources, machine.setup().clone());
    next.map_err(|rejected| rejected.fault).and_then(Machine::checked).unwrap()
}

/// A ball that bounces on a part with a behaviour at 1 s, and every 2 s from then on.
fn trampoline(name: &str, options: &str) -> String {
    format!(
        "kugi.board {{ restitution = 1 }}
        kugi.peg {{ name = 'part', x = 8, y = 4, radius = 0.8,
          behaviours = {{ require 'behaviours.{name}' {{ {options} }} }} }}
        kugi.emitter {{ x = 8, y = 10, count = 1 }}"
    )
}

fn run(level: &str, seconds: f64) -> Machine {
    let mut machine = Machine::from_source("test.lua", level, &Options::default()).unwrap();
    machine.run(seconds).unwrap();
    machine
}

#[test]
fn damage_and_breakage_are_kept() {
    let mut machine = reload(&run(&trampoline("breakable", "hits = 2"), 2.0));
    assert_eq!(machine.report().unwrap().parts.len(), 1);
    machine.run(2.0).unwrap();
    assert!(reload(&machine).report().unwrap().parts.is_empty());
}

#[test]
fn a_broken_shield_stays_broken() {
    let level = trampoline("shielded", "shields = 4, speed = 0");
    let machine = run(&level, 1.5);
    assert_eq!((run(&level, 0.0).world().population().1, machine.world().population().1), (6, 5));
    assert_eq!(reload(&machine).world().population().1, 5);
}

#[test]
fn a_stuck_ball_is_freed() {
    let level = "kugi.board { gravity = 0 } kugi.emitter { x = 8, y = 5, vy = 5, count = 1 }
        kugi.box { x = 8, y = 9, behaviours = { require 'behaviours.sticky' { seconds = 60 } } }
        kugi.after(1, function() kugi.board().gravity = 10 end)";
    let mut machine = run(level, 5.0);
    assert_eq!(machine.report().unwrap().counts.live, 1);
    machine = reload(&machine);
    machine.run(5.0).unwrap();
    assert_eq!(machine.report().unwrap().counts.lost, 1);
}

#[test]
fn a_combo_goes_on() {
    let mut machine = reload(&run(&trampoline("combo", "seconds = 3"), 2.0));
    machine.run(2.0).unwrap();
    assert_eq!(machine.report().unwrap().score, 10.0 + 20.0);
}

#[test]
fn an_edit_to_a_copied_behaviour_takes_effect_in_mid_play() {
    let folder = tempfile::tempdir().unwrap();
    let (level, copy) =
        (folder.path().join("level.lua"), folder.path().join("behaviours/combo.lua"));
    let original = include_str!("../../scripts/behaviours/combo.lua");
    std::fs::create_dir(copy.parent().unwrap()).unwrap();
    std::fs::write(&level, trampoline("combo", "")).unwrap();
    std::fs::write(&copy, original).unwrap();
    let mut machine = Machine::load(&level, &Options::default()).unwrap();
    machine.run(2.0).unwrap();

    std::fs::write(&copy, original.replace("kugi.score(o.score", "kugi.score(700")).unwrap();
    assert!(machine.sources().changed());
    machine = reload(&machine);
    machine.run(2.0).unwrap();
    assert_eq!(machine.report().unwrap().score, 10.0 + 700.0);
}

#[test]
fn reloading_a_demonstration_doubles_nothing() {
    for name in ["billiards", "cars", "classic", "cradle", "gas", "mods", "pi", "shields"] {
        let mut machine = Machine::load(Path::new(name), &Options::default()).unwrap();
        for _ in 0..3 {
            machine.run(0.75).unwrap();
            let census = |machine: &Machine| {
                (machine.report().unwrap().counts, machine.world().population().1)
            };
            let (balls, parts) = census(&machine);
            machine = reload(&machine);
            assert_eq!(census(&machine).0, balls, "{name}");
            assert!(census(&machine).1 <= parts, "{name}");
        }
    }
}
