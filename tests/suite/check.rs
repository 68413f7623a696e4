//! `kugi check`.

use crate::support::Folder;

const RAIN: &str = "kugi.emitter { x = 12, y = 23 }";

/// The warnings for a level, with the rain on a last line of its own.
#[track_caller]
fn warnings(level: &str) -> Vec<String> {
    let folder = Folder::new();
    folder.write("a.lua", format!("{level}\n{RAIN}"));
    folder.kugi(&["check", "a.lua"]).ok().err.lines().map(String::from).collect()
}

#[test]
fn names_the_gap_and_both_its_sides() {
    assert_eq!(
        warnings("kugi.peg { x = 4, y = 5 }\nkugi.peg { x = 4.6, y = 5 }"),
        ["a.lua:2: warning: a ball 0.4 wide can be trapped at (4.3, 5.18), in the gap of 0.3 \
          between this peg and the peg from a.lua:1"]
    );
}

#[test]
fn finds_gaps_between_any_shapes() {
    for level in [
        "kugi.peg { x = 0.45, y = 5 }",
        "kugi.peg { x = 4, y = 5 } kugi.peg { x = 4.699, y = 5 }",
        "kugi.wall { points = { { 2, 9 }, { 3.9, 5 } } } kugi.wall { points = { { 6, 9 }, { 4.1, 5 } } }",
        "kugi.box { x = 4, y = 5 } kugi.box { x = 5.3, y = 5 }",
        "kugi.box { x = 4, y = 5, angle = 45 } kugi.arc { x = 6, y = 5 }",
        "kugi.polygon { points = { { 3, 5 }, { 0.2, 5 }, { 3, 8 } } }",
        "kugi.arc { x = 4, y = 5, radius = 3, from = 180, to = 268 } kugi.peg { x = 2.5, y = 2.9 }",
        "kugi.peg { x = 4, y = 5, on_hit = function() end } kugi.peg { x = 4.6, y = 5 }",
        "kugi.board { gravity = { x = -10, y = 0 }, edges = 'none' } kugi.peg { x = 4, y = 5 } kugi.peg { x = 4, y = 5.6 }",
        "kugi.peg { x = 4, y = 5 } kugi.peg { x = 5, y = 5 } kugi.ball { x = 8, y = 20, radius = 0.5 }",
    ] {
        let warnings = warnings(level);
        assert!(warnings.len() == 1 && warnings[0].contains("trapped"), "{level}: {warnings:?}");
    }
}

#[test]
fn leaves_alone_what_traps_no_ball() {
    let pair = "kugi.peg { x = 4, y = 5 } kugi.peg { x = 4.6, y = 5 }";
    for level in [
        "kugi.peg { x = 4, y = 5 } kugi.peg { x = 4.71, y = 5 }",
        "for i = 0, 20 do kugi.peg { x = 4 + 0.12 * i, y = 9 - 0.06 * i, radius = 0.03 } end",
        "kugi.wall { points = { { 2, 9 }, { 4, 5 } } } kugi.wall { points = { { 6, 9 }, { 4, 5 } } }",
        "kugi.wall { points = { { 0, 5 }, { 4, 7 } } }",
        "for x = 0, 9 do kugi.box { x = x + 0.5, y = 3 } end",
        "kugi.wall { points = { { 0, 1 }, { 9, 1 } } } kugi.peg { x = 4, y = 1.3 }",
        "kugi.peg { x = 4, y = 5, solid = false } kugi.peg { x = 4.6, y = 5 }",
        "kugi.bumper { x = 4, y = 5 } kugi.peg { x = 5, y = 5 }",
        "kugi.booster { x = 4, y = 5, vx = -3, vy = 8 } kugi.booster { x = 4.6, y = 5, vx = -3, vy = 8 }",
        "kugi.peg { x = 4, y = 5, on_hit = function(self) self:remove() end } kugi.peg { x = 4.6, y = 5 }",
        "kugi.peg { x = 4, y = 5, path = math.sin } kugi.peg { x = 4.6, y = 5 }",
        &format!("kugi.board {{ gravity = {{ x = -10, y = 0 }}, edges = 'none' }} {pair}"),
        &format!("{pair} kugi.arc {{ x = 4, y = 5, radius = 2 }}"),
        &format!("{pair} kugi.box {{ x = 4, y = 5, width = 3, height = 3 }}"),
        &format!("{pair} kugi.pocket {{ x = 8, y = 9, width = 16 }}"),
    ] {
        assert_eq!(warnings(level), [""; 0], "{level}");
    }
}

#[test]
fn folds_the_warnings_of_a_line_on_a_huge_board() {
    let level = "kugi.board { width = 1e6, height = 1e6 }
        for i = 0, 19999 do kugi.peg { x = 20 + i % 200 * 0.6, y = 30 + i // 200 } end";
    let warnings = warnings(level);
    assert!(
        warnings.len() == 1 && warnings[0].ends_with("(and 19899 more like it)"),
        "{warnings:?}"
    );
}

#[test]
fn an_intricate_part_does_not_hide_other_gaps() {
    let level = "local points = {} for i = 1, 20000 do points[i] = { 2 + i * 1e-5, 9 } end kugi.wall { points = points }
        kugi.peg { x = 8, y = 5 } kugi.peg { x = 8.6, y = 5 }";
    let warnings = warnings(level);
    assert!(
        warnings[0].contains("too intricate") && warnings[1].contains("trapped"),
        "{warnings:?}"
    );
}

#[test]
fn warns_of_blocked_emitters() {
    for (level, why) in [
        ("kugi.peg { x = 4, y = 9 }\nkugi.emitter { x = 4, y = 9.2 }", "the peg from a.lua:1"),
        ("\nkugi.emitter { x = 0, y = 9, rate = 0 }", "the board's edge"),
        ("kugi.box { x = 4, y = 8.2 }\nkugi.emitter { x = 4, y = 9 }", "do not get clear"),
    ] {
        let warnings = warnings(level);
        let is_right =
            |it: &String| it.starts_with("a.lua:2: warning: the emitter") && it.contains(why);
        assert!(warnings.len() == 1 && is_right(&warnings[0]), "{warnings:?}");
    }
    assert_eq!(
        warnings(
            "kugi.emitter { x = 4, y = 9, rate = 1000 } kugi.emitter { x = 6, y = 9, count = 1 }"
        ),
        [""; 0]
    );
}

#[test]
fn goes_on_after_a_bad_level() {
    let folder = Folder::new();
    folder.write("syntax.lua", "kugi.peg {");
    folder.write("late.lua", "\nkugi.after(2, function() error('oops') end)");
    folder.write("empty.lua", "-- nothing");
    folder.write("good.lua", RAIN);
    let ran =
        folder.kugi(&["check", "syntax.lua", "late.lua", "gone.lua", "empty.lua", "good.lua"]);
    assert_eq!((ran.status, &*ran.out), (Some(1), "empty.lua: 1 warning\ngood.lua: ok\n"));
    for note in
        ["syntax.lua:1: ", "late.lua:2: oops", "gone.lua: no such", "declares nothing", "3 of 5"]
    {
        assert!(ran.err.contains(note), "{note} in {ran:?}");
    }
}
