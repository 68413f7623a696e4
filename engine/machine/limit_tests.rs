//! What a machine does about the limit on the physics' work.

use std::rc::Rc;

use glam::DVec2;

use super::{Machine, Setup};
use crate::sources::Sources;
use crate::world::Command;

const LEVEL: &str = "kugi.peg { x = 8, y = 8 }
    for i = 1, 9 do kugi.ball { x = 8, y = 8 + 0.4 * i } end";

fn machine() -> Machine {
    let sources = Sources::inline("level.lua", LEVEL);
    Machine::build(sources, Setup::default(), Rc::new(|_| {})).ok().unwrap()
}

#[test]
fn work_between_ticks_and_commands_is_not_held_against_them() {
    let run = |is_watched: bool| {
        let mut machine = machine();
        let watch = |machine: &Machine| is_watched.then(|| machine.world().physics.use_up_work());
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
fn a_machine_past_the_limit_stays_stopped_and_a_reload_keeps_its_balls() {
    let mut machine = machine();
    machine.world().physics.use_up_work();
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
