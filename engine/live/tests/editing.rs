//! Edit mode, and the Lua that it writes.

use proptest::prelude::*;

use super::saving::{EVERY_KIND, MODULE};
use super::*;
use crate::frame::{Frame, Part};
use crate::live::{Aid, Editing, Handle, Pointer};
use crate::machine::Machine;
use crate::world::schema::value::{Paint, Value};

pub(super) const BOARD: &str = "kugi.board { width = 16, height = 24 }\n";

fn pointer(at: impl Into<DVec2>) -> Pointer {
    Pointer { at: at.into(), reach: 0.15, ..Pointer::default() }
}

impl Bench {
    pub(super) fn editing(level: &str) -> Self {
        let mut bench = Self::with_files(&[("level.lua", level), ("post.lua", MODULE)]);
        bench.ask(Request::Editor(true));
        bench
    }

    pub(super) fn send(&mut self, editing: Editing) -> &mut Self {
        self.ask(Request::Edit(editing));
        self
    }

    fn press(&mut self, pointer: Pointer) -> &mut Self {
        self.send(Editing::Press(pointer)).send(Editing::Release)
    }

    pub(super) fn click(&mut self, at: [f64; 2]) -> &mut Self {
        self.press(pointer(at))
    }

    fn pull(&mut self, from: impl Into<DVec2>, to: impl Into<DVec2>) -> &mut Self {
        let (from, to) = (from.into(), to.into());
        self.send(Editing::Press(pointer(from))).send(Editing::Drag(pointer(from.midpoint(to))));
        self.send(Editing::Drag(pointer(to))).send(Editing::Release)
    }

    fn handle(&mut self, wanted: Handle) -> DVec2 {
        let handles = self.look().editor.unwrap().handles;
        handles.iter().find(|it| it.0 == wanted).unwrap().1.as_dvec2()
    }

    pub(super) fn place(&mut self, kind: &str, places: &[[f64; 2]]) -> &mut Self {
        self.send(Editing::Tool(Some(kind.into())));
        for &at in places {
            self.click(at);
        }
        self.send(Editing::Finish).send(Editing::Tool(None))
    }

    pub(super) fn set(&mut self, name: &str, value: Value) -> &mut Self {
        self.send(Editing::Set(name.into(), value))
    }

    #[track_caller]
    pub(super) fn saved(&mut self) -> String {
        self.ask(Request::Save);
        let refusals: Vec<_> = self.look().notices.into_iter().filter(|it| it.refusal).collect();
        assert_eq!((refusals, self.faults()), (Vec::new(), String::new()), "{}", self.text());
        self.text()
    }
}

#[test]
fn new_parts_are_written_by_kind_and_twins_in_a_mirror() {
    let mut bench = Bench::editing(BOARD);
    bench.place("emitter", &[[8.02, 22.97]]).place("peg", &[[3.0, 3.0]]);
    bench.send(Editing::Toggle(Aid::Symmetry)).place("bumper", &[[5.0, 14.0], [8.0, 12.0]]);
    bench.place("flipper", &[[6.0, 2.0]]).place("wall", &[[1.0, 6.0], [1.0, 4.0], [5.5, 2.5]]);
    bench.place("bumper", &[[4.0, 17.0]]).set("color", Value::Paint(Paint::hex(0x2de2e6)));
    bench.send(Editing::Wear("chime".into())).click([3.0, 3.0]).send(Editing::Mirror);
    assert_eq!(
        bench.saved(),
        r##"local chime = require "behaviours.chime"

kugi.board { width = 16, height = 24 }

kugi.emitter { x = 8, y = 23 }

kugi.mirror({ x = 8 }, function()
  kugi.bumper { x = 5, y = 14 }
  kugi.bumper { x = 4, y = 17, color = "#2de2e6", behaviours = { chime {} } }

  kugi.flipper { x = 6, y = 2, angle = -30, key = "left" }

  kugi.wall { points = { { 1, 6 }, { 1, 4 }, { 5.5, 2.5 } }, thickness = 0.2 }

  kugi.peg { x = 3, y = 3 }
end)

kugi.bumper { x = 8, y = 12 }
"##
    );
}

#[test]
fn an_edit_of_a_twin_goes_to_its_original() {
    let level = |flipper: &str, wall: &str| {
        format!(
            "kugi.mirror({{ x = 8 }}, function()\n  kugi.flipper {{ {flipper} }}\n  kugi.wall {{ points = {wall} }}\nend)\n"
        )
    };
    let mut bench = Bench::editing(&level("x = 5, y = 3", "{ { 1, 9 }, { 3, 7 } }"));
    bench
        .pull([10.0, 3.0], [10.5, 4.0])
        .set("swing", Value::Number(-70.0))
        .send(Editing::Turn(15.0));
    bench.pull([14.0, 8.0], [13.0, 8.0]).pull([12.0, 7.0], [11.0, 6.0]);
    let flipper = "x = 4.5, y = 4, angle = -15, swing = 70";
    assert_eq!(bench.saved(), level(flipper, "{ { 2, 9 }, { 5, 6 } }"));
}

#[test]
fn handles_turn_and_size_a_part() {
    let mut bench = Bench::editing(
        "kugi.box { x = 4, y = 4, width = 2 }\nkugi.peg { x = 9, y = 9 }\nkugi.arc { x = 4, y = 15, to = 90 }\n",
    );
    bench.click([4.0, 4.0]).pull([5.0, 4.5], [7.0, 5.5]);
    let turn = bench.handle(Handle::Turn);
    bench.pull(turn, [3.0, 6.5]).click([9.0, 9.0]);
    let radius = bench.handle(Handle::Radius);
    bench.pull(radius, radius + DVec2::X * 0.6).click([4.7, 15.7]).pull([4.0, 16.0], [3.0, 15.0]);
    assert_eq!(
        bench.saved(),
        "kugi.box { x = 5, y = 4.5, angle = 45, width = 4, height = 2 }\n\
         kugi.peg { x = 9, y = 9, radius = 0.75 }\nkugi.arc { x = 4, y = 15, to = 180 }\n"
    );
}

#[test]
fn points_are_added_and_removed_among_those_that_were_typed() {
    let mut bench = Bench::editing(
        "local far = 9\nkugi.wall { points = { { 1, 1 }, { 5, 1 }, { far, 5 } } }\n",
    );
    bench.click([3.0, 1.0]).press(Pointer { is_double: true, ..pointer([3.0, 1.05]) });
    bench
        .send(Editing::Nudge(DVec2::Y * 4.0))
        .press(Pointer { is_double: true, ..pointer([5.0, 1.0]) });
    assert_eq!(
        bench.saved(),
        "local far = 9\nkugi.wall { points = { { 1, 1 }, { 3, 2 }, { far, 5 } } }\n"
    );
}

#[test]
fn a_part_from_a_loop_gets_one_line_whatever_is_done_to_it() {
    let level = "for i = 1, 3 do\n  kugi.peg { x = 2 * i, y = 5 }\n  kugi.wall { points = { { i, 9 }, { i, 12 } } }\nend\n";
    let mut bench = Bench::editing(level);
    bench
        .pull([4.0, 5.0], [4.5, 6.0])
        .set("radius", Value::Number(0.5))
        .send(Editing::Nudge(DVec2::X));
    bench.pull([3.0, 10.0], [7.0, 10.0]).click([6.0, 5.0]).send(Editing::Delete);
    let lines = "kugi.adjust { kind = \"peg\", from = { 4, 5 }, to = { 4.75, 6 }, set = { radius = 0.5 } }\n\
        kugi.adjust { kind = \"wall\", from = { { 3, 9 }, { 3, 12 } }, set = { x = 4 } }\n\
        kugi.adjust { kind = \"peg\", from = { 6, 5 }, remove = true }\n";
    assert_eq!(bench.saved(), format!("{level}{lines}"));
    bench.send(Editing::SelectAll).send(Editing::Delete);
    assert_eq!(bench.saved(), "");
}

#[test]
fn a_saved_move_stays_with_its_wall_when_another_is_typed_above() {
    let level = "for i = 1, 2 do kugi.wall { points = { { 4 * i, 9 }, { 4 * i + 2, 4 } } } end\n";
    let mut bench = Bench::new(level);
    bench.drag([5.0, 6.5], [6.0, 7.5]);
    let line = bench.look().moves[0];
    assert_eq!((line.saved.into(), line.now.into()), ([5.0, 6.5], [6.0, 7.5]));
    let saved = bench.saved();
    bench.edit(&format!("kugi.wall {{ points = {{ {{ 4, 9 }}, {{ 4, 22 }} }} }}\n{saved}"));
    let places: Vec<_> =
        bench.look().reel.newest().scenery.iter().map(|it| it.pose.position.x).collect();
    assert_eq!((places, bench.look().warnings), (vec![0.0, 1.0, 0.0], Vec::new()));
}

#[test]
fn joints_name_the_parts_that_they_are_placed_on() {
    let mut bench =
        Bench::editing("kugi.box { x = 4, y = 9, width = 4 }\nkugi.ball { x = 9, y = 5 }\n");
    bench.place("hinge", &[[3.0, 9.0]]).place("link", &[[11.0, 9.0], [9.0, 5.0]]);
    bench.pull([5.0, 9.0], [5.0, 10.0]);
    let ball =
        "local ball = kugi.ball { x = 9, y = 5 }\nkugi.link { from = { 11, 9 }, to = ball }\n";
    let hinged = "local box = kugi.box { x = 4, y = 10, width = 4, mass = 1 }\nkugi.hinge { part = box, x = 3, y = 10 }\n";
    assert_eq!(bench.saved(), format!("{hinged}{ball}"));
    bench.click([5.0, 10.0]).send(Editing::Delete);
    assert_eq!(bench.saved(), ball);
}

#[test]
fn a_copy_keeps_the_source_of_its_original_and_own_kinds_can_be_placed() {
    let level = "local fan = kugi.define { kind = 'fan', base = 'sensor' }\nlocal RED = 'red'\n\
        kugi.peg { name = 'a', x = 2, y = 2, color = RED, on_hit = print }\n";
    let mut bench = Bench::editing(level);
    bench.click([2.0, 2.0]).send(Editing::Duplicate).place("fan", &[[7.0, 7.0]]);
    let added =
        "kugi.peg { x = 2.5, y = 1.5, color = RED, on_hit = print }\n\nfan { x = 7, y = 7 }\n";
    assert_eq!(bench.saved(), format!("{level}{added}"));
}

#[test]
fn the_level_hears_nothing_until_the_editor_closes() {
    let level = "kugi.ball { x = 8, y = 20 }\nkugi.on('key', function() kugi.score(1) end)\n";
    let mut bench = Bench::new(level);
    bench.step(60);
    bench.ask(Request::Editor(true));
    bench.key("z", true);
    bench.step(60);
    bench.place("peg", &[[3.0, 3.0]]);
    assert_eq!(bench.look().reel.newest().balls[0].pose.position.y, 20.0);
    bench.ask(Request::Editor(false));
    let (report, look) = (bench.report(), bench.look());
    assert_eq!(
        (report.score, report.balls[0].y, look.reel.newest().scenery.len()),
        (0.0, 18.75, 1)
    );
    assert_eq!((bench.text().as_str(), look.unsaved), (level, 1));
    let (path, report) = (bench.path("run.kugi"), bench.session.run.finish().report);
    assert_eq!(super::recording::replay(&std::fs::read(path).unwrap()), report);
}

#[test]
fn unsaved_edits_are_made_again_in_a_file_that_has_changed() {
    let mut bench = Bench::editing("kugi.peg { x = 2, y = 2 }\n");
    bench.pull([2.0, 2.0], [3.0, 3.0]).place("box", &[[7.0, 7.0]]);
    bench.edit("kugi.peg { x = 1, y = 1 }\nkugi.peg { x = 2, y = 2, radius = 1 }\n");
    bench.ask(Request::Undo);
    bench.ask(Request::Redo);
    let both = "kugi.peg { x = 1, y = 1 }\nkugi.peg { x = 3, y = 3, radius = 1 }\n\nkugi.box { x = 7, y = 7 }\n";
    assert_eq!(bench.saved(), both);
}

#[test]
fn an_edit_that_does_not_load_is_refused_with_the_reason() {
    let mut bench = Bench::editing("kugi.peg { x = 2, y = 2, path = function() end }\n");
    bench.click([2.0, 2.0]).set("mass", Value::Number(1.0));
    assert!(bench.notice().contains("cannot have a 'path'") && bench.look().unsaved == 0);
}

/// All that is drawn of the parts and balls.
fn shown(frame: &Frame) -> String {
    let mut parts: Vec<_> = frame.scenery.iter().chain(&frame.lively).collect();
    parts.sort_by_key(|part| part.id);
    let parts = parts
        .into_iter()
        .map(|Part { pose, shape, color, .. }| format!("{pose:?} {shape:?} {color:?}\n"));
    parts
        .chain(frame.balls.iter().map(|ball| format!("{:?} {}\n", ball.pose, ball.radius)))
        .collect()
}

const KINDS: [&str; 12] = [
    "peg", "bumper", "flipper", "wall", "polygon", "arc", "pocket", "ball", "hinge", "slider",
    "link", "shield",
];
const MIRRORED: &str = "kugi.mirror({ x = 8 }, function()
  kugi.flipper { x = 5, y = 22, angle = -20 }
  for i = 1, 2 do kugi.wall { points = { { i, 12 }, { i, 13 } }, one_way = true } end
end)
";

proptest! {
    #![proptest_config(crate::seeded(120))]

    #[test]
    fn after_any_edits_a_fresh_load_is_the_board_that_was_shown(
        deeds in prop::collection::vec((0..16, any::<prop::sample::Index>(), -2.0..2.0, -2.0..2.0), 1..14),
    ) {
        let level = format!("{EVERY_KIND}{MIRRORED}");
        let mut bench = Bench::editing(&level);
        for (deed, which, dx, dy) in deeds {
            let plan = bench.session.plan().unwrap();
            let places: Vec<_> = (0..plan.declared.len()).flat_map(|it| plan.landmarks(it)).collect();
            let (at, shift) = (*which.get(&[&places[..], &[DVec2::ONE]].concat()), DVec2::new(dx, dy));
            let before = shown(bench.look().reel.newest());
            bench.click(at.into());
            let handles = bench.look().editor.unwrap().handles;
            match deed {
                0 => bench.ask(Request::Undo),
                1 => bench.ask(Request::Redo),
                2 => bench.ask(Request::Save),
                3 => _ = bench.send(Editing::Toggle(Aid::Symmetry)),
                4 => _ = bench.send(Editing::Delete),
                5 => _ = bench.send(Editing::Duplicate),
                6 => _ = bench.send(Editing::Mirror),
                7 => _ = bench.send(Editing::Wear("shielded".into())),
                8 => _ = bench.set("color", Value::Paint(Paint::hex(which.index(1 << 24) as u32))),
                9 => _ = bench.pull(at + 3.0 * shift, at - 3.0 * shift).send(Editing::Turn(30.0)).send(Editing::Nudge(shift)),
                10 | 11 => _ = bench.place(KINDS[which.index(KINDS.len())], &[at, at + shift, at + shift.perp()].map(Into::into)),
                12 | 13 if !handles.is_empty() => {
                    let handle = which.get(&handles).1.as_dvec2();
                    bench.pull(handle, handle + shift);
                }
                _ => {
                    bench.send(Editing::Cancel);
                    bench.ask(Request::Editor(true));
                    bench.send(Editing::Press(pointer(at))).send(Editing::Drag(pointer(at + shift))).send(Editing::Cancel);
                    prop_assert_eq!(&shown(bench.look().reel.newest()), &before);
                    bench.send(Editing::Release).pull(at, at + shift);
                }
            }
        }
        let board = shown(bench.look().reel.newest());
        bench.ask(Request::Save);
        let load = load_of(Sources::open(&bench.path("level.lua")));
        let fresh = Machine::build(load.sources, load.setup, std::rc::Rc::new(|_| {})).ok().unwrap();
        prop_assert_eq!(shown(&fresh.world_mut().frame()), board, "{}", bench.text());

        while bench.look().can_undo {
            bench.ask(Request::Undo);
        }
        bench.ask(Request::Save);
        prop_assert_eq!(bench.text(), level);
    }
}
