//! Changing a level from outside: mods, `each`, `wear`, `trigger`, `adjust`, and what their faults say.

use serde_json::json;

use crate::support::{Folder, fault, part, sim};

#[test]
fn a_mod_runs_after_the_level_with_modules_of_its_own() {
    let folder = Folder::new();
    folder.write(
        "game/a.lua",
        "shared = require 'util' kugi.peg { name = 'p' } kugi.emitter { x = 8, y = 2 }",
    );
    folder.write("game/util.lua", "return 'level'");
    folder.write("mods/util.lua", "return 'mod ' .. require 'more'");
    folder.write("mods/more.lua", "return 'more'");
    let first =
        "kugi.state.seen = { shared, require 'util', package.loaded.util, kugi.find('p').kind }";
    folder.write("mods/first.lua", first);
    folder.write("second.lua", "table.insert(kugi.state.seen, package.loaded.util or 'none')");
    let with_mods = |command: &[&str]| {
        folder.kugi(
            &[command, &["game/a.lua", "--mod", "mods/first.lua", "--mod", "second.lua"]].concat(),
        )
    };
    let seen = json!(["level", "mod more", "mod more", "peg", "none"]);
    assert_eq!(with_mods(&["sim", "--json"]).json()["state"]["seen"], seen);
    with_mods(&["run", "--headless", "--seconds", "0.1", "--record", "a.kugi"]).ok();

    folder.write("second.lua", "\nkugi.peg { radios = 1 }");
    for command in
        [&["sim"][..], &["check"], &["odds"], &["seek", "--pocket", "a"], &["run", "--headless"]]
    {
        let ran = with_mods(command);
        assert!(ran.status == Some(1) && ran.err.starts_with("second.lua:2: "), "{ran:?}");
    }
    assert_eq!(
        folder.kugi(&["replay", "a.kugi", "--headless", "--json"]).json()["state"]["seen"],
        seen
    );
    assert_eq!(folder.kugi(&["sim", "pinball", "--mod", "no.lua"]).err, "no.lua: no such file\n");
}

#[test]
fn each_sees_kinds_built_on_one_and_parts_made_later_but_not_its_own() {
    let level = "kugi.bumper {} kugi.box {}
        local seen = {}
        kugi.state.seen = seen
        kugi.each('peg', function(peg)
          seen[#seen + 1] = peg.kind
          kugi.peg { parent = peg, solid = false }
        end)
        kugi.booster {}
        kugi.after(0.1, function() kugi.peg {} end)";
    assert_eq!(sim(level, 1.0).state["seen"], json!(["bumper", "booster", "peg"]));
    assert!(fault("kugi.each('ball', print)", 0.0).contains("\"spawn\""));
}

#[test]
fn behaviours_are_worn_in_order_and_shed_and_listeners_come_last() {
    let level = "local log = {}
        kugi.state.log = log
        local function noting(word) return function() log[#log + 1] = word end end
        local a, b = { on_create = noting 'new', on_hit = noting 'a' }, { on_hit = noting 'b' }
        local peg = kugi.peg { x = 8, y = 5, radius = 1, restitution = 1, behaviours = { b }, on_hit = noting 'own' }
        peg:wear(a)
        peg:wear(a)
        kugi.on('hit', function(part, ball, hit)
          log[#log + 1] = part == peg and hit.ny == 1 and ball.kind
          if peg.hits == 1 then peg:shed(b) else peg:remove() end
        end)
        kugi.pocket { x = 8, y = 1, on_enter = noting 'enter' }
        kugi.on('pocket', function(pocket, ball) log[#log + 1] = ball.alive and pocket.kind end)
        kugi.ball { x = 8, y = 7 }";
    let log = ["new", "b", "a", "own", "ball", "a", "own", "ball", "enter", "pocket"];
    assert_eq!(sim(level, 5.0).state["log"], json!(log));
    assert!(fault("kugi.peg {}:wear(require 'behaviours.chime')", 0.0).contains("call it"));
}

#[test]
fn a_trigger_is_a_hit_with_no_bounce() {
    let level = "kugi.board { gravity = 0 }
        local ball = kugi.ball { name = 'b', x = 3, y = 5, vy = 1 }
        local bumper = kugi.bumper { name = 'it', x = 8, y = 5, radius = 1, on_hit = function(_, by, hit)
          assert(by == ball and math.abs(hit.x - 7) < 1e-6 and math.abs(hit.nx + 1) < 1e-6)
        end }
        kugi.on('hit', function() kugi.score(1) end)
        bumper:trigger(ball)
        bumper.enabled = false
        bumper:trigger(ball)";
    let report = sim(level, 1.0);
    assert_eq!((report.score, part(&report, "it").hits, report.balls[0].vx), (11.0, 1, 0.0));
}

#[test]
fn adjust_changes_and_removes_the_part_that_it_names() {
    let level = "kugi.adjust { name = 'late', set = { angle = 20, mass = false, y = 3 } }
        kugi.peg { name = 'peg', x = 1, y = 1 } kugi.box { name = 'box', x = 1, y = 1 }
        for i = 1, 2 do kugi.wall { tag = 'w', points = { { 0, 0 }, { i, 5 } } } end
        assert(kugi.adjust { kind = 'box', from = { 1, 1 }, to = { 2, 2 }, wear = { {} } } == kugi.find('box'))
        kugi.adjust { kind = 'wall', from = { { 0, 0 }, { 1, 5 } }, remove = true }
        assert(#kugi.parts('w') == 1 and kugi.parts('w')[1].points[2].x == 2)
        kugi.box { name = 'late', x = 5, y = 9, mass = 1 }";
    let report = sim(level, 1.0);
    let [peg, moved, late] = ["peg", "box", "late"].map(|name| part(&report, name));
    assert_eq!((peg.x, moved.x, late.y, late.angle), (1.0, 2.0, 3.0, 20.0));
    let why =
        fault("\nkugi.adjust { name = 'a', set = { radios = 1 } }\nkugi.peg { name = 'a' }", 0.0);
    assert!(why.starts_with("test.lua:2: peg has no field 'radios'"), "{why}");
}

#[test]
fn an_adjust_that_could_mean_several_parts_says_how_to_name_each() {
    let folder = Folder::new();
    let walls = "kugi.wall { name = 'new', points = { { 1, 22 }, { 4, 22 } } }
        kugi.wall { points = { { 4, 9 }, { 6, 4 } } }\n";
    folder.write("a.lua", format!("{walls}kugi.adjust {{ from = {{ 0, 0 }}, to = {{ 1, 1 }} }}"));
    let warning = folder.kugi(&["check", "a.lua"]).ok().err;
    assert!(warning.starts_with("a.lua:3: warning: adjust could mean any of 2 parts"), "{warning}");
    assert!(warning.contains("kind = \"wall\", from = { { 4, 9 }, { 6, 4 } }"), "{warning}");
}

#[test]
fn a_fault_in_a_behaviour_gives_the_calls_the_behaviour_and_the_part() {
    let folder = Folder::new();
    let zap = "local function strike(part)\n  local x = part.data.target.x\nend\n\
        return { on_hit = function(self)\n  strike(self)\nend }";
    folder.write("zap.lua", zap);
    folder.write("a.lua", "kugi.ball { x = 8, y = 2 }\nkugi.bumper { name = 'left', x = 8, y = 1, behaviours = { {}, require 'zap' } }");
    assert_eq!(
        folder.kugi(&["sim", "a.lua"]).err,
        "zap.lua:2: attempt to index a nil value (field 'target')\n  at zap.lua:2, in 'strike'\n  \
         at zap.lua:5\n  in on_hit of behaviour 2 (zap) of the bumper \"left\" from a.lua:2\n"
    );
}

#[test]
fn check_warns_of_a_changed_copy_that_is_never_handed_back() {
    let folder = Folder::new();
    let level = "local w = kugi.wall { points = { { 1, 1 }, { 2, 2 } }, behaviours = {} }
        w.points[1].x = 5
        table.insert(w.behaviours, {})
        local points = w.points
        points[2].y = 3
        w.points = points
        assert(w.points[2][2] == 3 and w.points[1].x == 1)
        local other = w.points
        other[1] = { 7, 7 }
        kugi.wall { points = other }";
    folder.write("a.lua", level);
    let warnings = folder.kugi(&["check", "a.lua"]).ok().err;
    let [copy, list] = warnings.lines().collect::<Vec<_>>()[..] else { panic!("{warnings}") };
    assert!(copy.starts_with("a.lua:2: ") && copy.contains("`wall.points = points`"), "{copy}");
    assert!(list.starts_with("a.lua:3: ") && list.contains("part:wear("), "{list}");
}
