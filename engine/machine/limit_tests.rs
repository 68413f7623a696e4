//! What a machine does about the limit on the physics' work.

use std::rc::Rc;

use glam::DVec2;

use super::{Machine, Setup};
use crate::sources::Sources;
use crate::world::Command;

const LEVEL: &str = "kugi.peg { x = 8, y = 8 }
    for i = 1, 9 do kugi.ball { x = 8, y = 8 + 0.4 * i } end";

fn machine_of(level: &str) -> Machine {
    let sources = Sources::inline("level.lua", level);
    Machine::build(sources, Setup::default(), Rc::new(|_| {})).ok().unwrap()
}

#[test]
fn work_between_ticks_and_commands_is_not_held_against_them() {
    let run = |is_watched: bool| {
        let mut machine = machine_of(LEVEL);
        let watch =
            |machine: &Machine| is_watched.then(|| machine.world().physics.current().use_up_work());
        for tick in 0..60 {
            if tick % 20 == 0 {
                watch(&machine);
                machine.apply(&Command::AddBall(Some(DVec2::new(2.0, 20.0))));
            }
            watch(&machine);
            machine.tick().unwrap();
        }
        machine.report().unwrap()
    };
    assert_eq!((run(true).hash, run(true).counts.spawned), (run(false).hash, 12));
}

#[test]
fn the_limit_is_put_at_the_line_that_made_the_heap() {
    for heap in ["peg { x = 8, y = 8.8 }", "sensor { x = 8, y = 9 }", "ball { x = 2 }", "car {}"] {
        let machine =
            machine_of(&format!("{LEVEL}\nfor _ = 1, 200 do kugi.{heap} end\nkugi.peg {{}}"));
        machine.world().physics.current().use_up_work();
        assert_eq!(machine.world().overload().unwrap().line(), Some(3), "{heap}");
    }
}

#[test]
fn a_machine_past_the_limit_stays_stopped_and_a_reload_keeps_its_balls() {
    let mut machine = machine_of(LEVEL);
    machine.world().physics.current().use_up_work();
    assert!(machine.world().overload().is_some());
    for _ in 0..2 {
        let fault = machine.tick().unwrap_err();
        assert!(fault.message().starts_with("work limit") && fault.line() == Some(2), "{fault}");
    }
    let sources = machine.sources().clone();
    let mut mended = machine.reloaded(sources, Setup::default()).ok().unwrap();
    mended.tick().unwrap();
    assert_eq!(mended.report().unwrap().counts.live, 9);
}
