//! Dragging, undoing and writing back.

use proptest::prelude::*;

use super::*;
use crate::machine::{Machine, Options};

const TWO_PEGS: &str = "kugi.peg { name = 'a', x = 4, y = 5 } -- mine\r\n\
    for x = 8, 9 do kugi.peg { name = 'loop' .. x, x = x, y = 5 } end\r\n";

#[test]
fn a_save_changes_literals_in_place_and_adjusts_the_rest() {
    let mut bench = Bench::new(TWO_PEGS);
    bench.drag([4.0, 5.0], [4.512_345, 6.0]);
    bench.drag([9.0, 5.0], [10.0, 5.0]);
    let mark = bench.look().moves[1];
    assert_eq!((mark.saved.into(), mark.now.into()), ([9.0, 5.0], [10.0, 5.0]));
    bench.ask(Request::Save);
    let saved = TWO_PEGS.replace("x = 4, y = 5", "x = 4.51, y = 6");
    assert_eq!(
        bench.text(),
        format!("{saved}kugi.adjust {{ name = \"loop9\", to = {{ 10, 5 }} }}\r\n")
    );
    assert!(bench.look().unsaved == 0);

    bench.ask(Request::Undo);
    bench.ask(Request::Undo);
    assert_eq!((bench.place_of("a"), bench.place_of("loop9")), ([4.0, 5.0], [9.0, 5.0]));
    assert!(!bench.look().can_undo);
    bench.ask(Request::Save);
    assert_eq!(bench.text(), TWO_PEGS);
}

#[test]
fn a_changed_parameter_is_saved_as_its_default() {
    let level =
        "local x = kugi.param { name = 'x', default = 0.5 }\nkugi.peg { name = 'a', x = x }";
    let mut bench = Bench::new(level);
    bench.ask(Request::SetParam("x".into(), Some(2.0)));
    assert_eq!(bench.look().unsaved, 1);
    bench.ask(Request::Save);
    assert_eq!((bench.text(), bench.look().unsaved), (level.replace("0.5", "2.0"), 0));
    bench.ask(Request::Undo);
    assert_eq!(bench.place_of("a")[0], 0.5);
}

#[test]
fn a_drag_in_the_time_before_a_save_moves_its_part() {
    let mut bench =
        Bench::new("kugi.peg { x = 1, y = 1 }\nkugi.bumper { name = 'b', x = 8, y = 8 }");
    bench.step(60);
    bench.drag([1.0, 1.0], [2.0, 2.0]);
    bench.ask(Request::Save);
    bench.step(60);
    bench.ask(Request::Scrub(20));
    bench.drag([8.0, 8.0], [9.0, 9.0]);
    assert_eq!((bench.place_of("b"), bench.look().unsaved), ([9.0, 9.0], 1));
}

#[test]
fn the_pointer_passes_over_what_is_locked() {
    let mut bench = Bench::new(
        "kugi.board { locked = true } kugi.box { x = 8, y = 8, width = 16, solid = false }
        kugi.peg { x = 2, y = 8, locked = true } kugi.label { x = 5, y = 8, text = 'a', locked = false }
        kugi.pocket { x = 9, y = 8 }",
    );
    let kinds = [2.0, 5.0, 9.0, 14.0].map(|x| {
        bench.ask(Request::Select { at: DVec2::new(x, 8.0), reach: REACH });
        bench.look().selection.map_or(String::new(), |it| it.kind.to_string())
    });
    assert_eq!(kinds, ["", "label", "pocket", ""]);
}

#[test]
fn a_click_selects_and_moves_nothing() {
    let mut bench = Bench::new("kugi.peg { x = 1 / 3, y = 5 }");
    bench.drag([0.33, 5.0], [0.331, 5.0]);
    let look = bench.look();
    assert!(look.unsaved == 0 && !look.can_undo);
    assert_eq!(&*look.selection.unwrap().kind, "peg");
}

#[test]
fn a_ball_stays_in_the_hand_until_it_is_let_go() {
    let mut bench = Bench::new("kugi.ball { x = 8, y = 20 }");
    bench.ask(Request::TogglePause);
    bench.ask(Request::Press { at: DVec2::new(8.0, 20.0), reach: REACH });
    bench.ask(Request::Drag(DVec2::new(3.0, 10.0)));
    bench.wait(0.1);
    let held = bench.report().balls.remove(0);
    assert_eq!((held.x, held.vy), (3.0, 0.0));
    bench.ask(Request::Release);
    bench.wait(0.1);
    assert!(bench.report().balls[0].y < held.y && bench.look().unsaved == 0);
}

#[test]
fn unsaved_moves_outlast_reloads_restarts_and_a_version_without_their_part() {
    let mut bench = Bench::new(TWO_PEGS);
    bench.drag([8.0, 5.0], [7.0, 9.0]);
    bench.touch();
    bench.ask(Request::Restart);
    bench.edit("kugi.peg { x = 1, y = 1 }");
    assert!(bench.look().unsaved == 0);
    bench.edit(TWO_PEGS);
    assert_eq!((bench.place_of("loop8"), bench.look().unsaved), ([7.0, 9.0], 1));
    assert!(bench.look().level.sources.level_bytes().ends_with(b"to = { 7, 9 } }\r\n"));
    bench.ask(Request::Undo);
    bench.touch();
    assert_eq!((bench.place_of("loop8"), bench.look().unsaved), ([8.0, 5.0], 0));
}

#[test]
fn a_save_is_refused_if_the_file_has_changed_or_is_read_only() {
    let mut bench = Bench::new(TWO_PEGS);
    bench.drag([4.0, 5.0], [5.0, 6.0]);
    bench.edit("kugi.peg { -- half typed");
    bench.ask(Request::Save);
    assert!(bench.notice().ends_with("it has changed since it was loaded"));
    assert_eq!(bench.text(), "kugi.peg { -- half typed");

    bench.edit(TWO_PEGS);
    let mut permissions = std::fs::metadata(bench.path("level.lua")).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(bench.path("level.lua"), permissions).unwrap();
    bench.ask(Request::Save);
    assert!(bench.notice().ends_with("it is read-only"));
    assert_eq!((bench.text().as_str(), bench.look().unsaved), (TWO_PEGS, 1));
}

#[test]
fn a_bundled_machine_is_saved_as_a_new_file_that_then_runs() {
    let run = Run::start(load_of(Sources::inline("level.lua", TWO_PEGS)), quiet()).unwrap();
    let mut bench = Bench::of(run, TempDir::new().unwrap());
    std::fs::write(bench.path("level.lua"), "taken").unwrap();
    bench.drag([4.0, 5.0], [5.0, 6.0]);
    bench.ask(Request::Save);
    assert!(bench.notice().contains("bundled"));
    bench.session.save_copy_in(bench.folder.path());
    let copy = bench.path("level-2.lua");
    assert_eq!(std::fs::read_to_string(&copy).unwrap(), TWO_PEGS.replace("4, y = 5", "5, y = 6"));
    assert_eq!(bench.text(), "taken");

    std::fs::write(&copy, "kugi.peg { name = 'a', x = 1, y = 1 }").unwrap();
    bench.session.watch.suspect(bench.now);
    bench.wait(0.02);
    assert_eq!(bench.place_of("a"), [1.0, 1.0]);
}

#[test]
fn a_part_that_only_the_state_of_the_run_brings_about_can_be_saved() {
    let mut bench = Bench::new(
        "kugi.peg {}\nif kugi.state.later then\nkugi.peg { x = 4, y = 5 }\nend kugi.state.later = true",
    );
    bench.touch();
    bench.drag([4.0, 5.0], [6.0, 7.0]);
    bench.ask(Request::Save);
    assert!(bench.text().contains("{ x = 6, y = 7 }"), "{}", bench.notice());
}

pub(super) const MODULE: &str = "return function(x) return kugi.peg { x = x, y = 2 } end";
pub(super) const EVERY_KIND: &str = r#"
local post = require "post"
local gap = 1.1
kugi.peg { x = 1, y = 20 }
local leader = kugi.peg { x = 3, y = 20 }
kugi.peg { x = leader.x + gap, y = leader.y }
for i = 1, 3 do kugi.peg { x = 5 + i * gap, y = 18 + math.random() } end
kugi.peg { x = 12, y = 20 } kugi.peg { x = 13, y = 20 }
kugi.peg { x = 2, y = 15 }
kugi.bumper { x = 2, y = 15, radius = 0.3 }
kugi.peg { x = 2, y = 15 }
kugi.peg { x = 9, y = 15 }
kugi.adjust { from = { 9, 15 }, to = { 9.5, 14 } }
local arm = kugi.box { x = 5, y = 10, width = 1, height = 0.4, angle = 30 }
kugi.peg { parent = arm, x = 2, y = 0 }
kugi.wall { points = { { 9, 9 }, { 11, 10 }, { 13, 9 } } }
kugi.polygon { x = 3, y = 5, angle = 45, points = { { 0, 0 }, { 3, 0 }, { gap, 3 } } }
local corners = { { 10, 5 }, { 12, 6 } }
kugi.wall { points = corners }
kugi.pocket { x = 14, y = 3, width = 1, height = 1 }
post(6)
post(7)
"#;

/// Every place on the board that can be dragged.
fn handles(machine: &Machine) -> Vec<DVec2> {
    let world = machine.world();
    let mut places = Vec::new();
    for (slot, part) in world.parts() {
        let placement = world.physics.placement(slot);
        match part.form.points() {
            Some(points) => {
                places.extend(points.iter().map(|&point| placement.to_world(point)));
                places.push(placement.to_world(points[0].midpoint(points[1])));
            }
            None => places.push(placement.position),
        }
    }
    // A wall that is moved by its origin is written by its points, and the sums differ in their last bit.
    places.into_iter().map(|place| (place * 1e9).round() / 1e9).collect()
}

proptest! {
    #![proptest_config(crate::seeded(60))]

    #[test]
    fn the_written_file_puts_every_part_where_it_was_dragged(
        rounds in prop::collection::vec(
            prop::collection::vec((any::<prop::sample::Index>(), -0.9..0.9, -0.9..0.9, 0..8), 1..7),
            1..4,
        )
    ) {
        let mut bench = Bench::with_files(&[("level.lua", EVERY_KIND), ("post.lua", MODULE)]);
        let original = handles(bench.session.run.machine());
        for drags in rounds {
            for (which, dx, dy, twist) in drags {
                let places = handles(bench.session.run.machine());
                let from = *which.get(&places);
                match twist {
                    0 => bench.ask(Request::Undo),
                    1 => bench.touch(),
                    // Onto a place where parts are declared.
                    2 if which.index(places.len()) < 12 => bench.drag(from, [2.0, 15.0]),
                    _ => bench.drag(from, from + DVec2::new(dx, dy)),
                }
            }
            let dragged = handles(bench.session.run.machine());
            bench.ask(Request::Save);
            prop_assert!(bench.look().unsaved == 0, "{}", bench.notice());
            let mut written = Machine::load(bench.path("level.lua"), &Options::default()).unwrap();
            prop_assert_eq!(&handles(&written), &dragged, "{}", bench.text());
            prop_assert_eq!(&handles(bench.session.run.machine()), &dragged);
            prop_assert_eq!(written.take_warnings(), []);
        }
        prop_assert_eq!(std::fs::read_to_string(bench.path("post.lua")).unwrap(), MODULE);
        while bench.look().can_undo {
            bench.ask(Request::Undo);
        }
        // One part follows a literal, which a save leaves alone for that reason.
        prop_assert_eq!(handles(bench.session.run.machine()), original, "{}", bench.text());
    }
}
