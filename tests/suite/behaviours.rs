//! What each bundled behaviour does, at several scales and in awkward company.

use kugi::{Machine, Report};

use crate::support::{Folder, advance, assert_near, ball, fault, load, part};

const NAMES: [&str; 11] = [
    "breakable",
    "chime",
    "combo",
    "eater",
    "graze",
    "lightning",
    "magnet",
    "portal",
    "shielded",
    "splitter",
    "sticky",
];

/// One line of Lua: every behaviour, and an empty, elastic board on which `U` is a unit of length.
fn prelude(unit: f64) -> String {
    let modules = NAMES.map(|name| format!("local {name} = require 'behaviours.{name}'")).join(" ");
    format!(
        "{modules} local U = {unit} kugi.board {{ ball_radius = 0.2 * U, gravity = 0, \
         edges = 'none', restitution = 1, friction = 0 }}\n"
    )
}

#[track_caller]
fn machine(level: &str) -> Machine {
    load(&(prelude(1.0) + level))
}

#[track_caller]
fn after(seconds: f64, level: &str) -> Report {
    advance(&mut machine(level), seconds)
}

fn has(report: &Report, name: &str) -> bool {
    report.parts.iter().any(|part| part.name == name)
}

/// A ball that hits whatever has a radius of 0.3 at 4, 0 at 0.5 s, and each second from then on.
const RALLY: &str = "kugi.peg { x = 1, radius = 0.3 } kugi.ball { name = 'b', x = 1.5, vx = 4 }";

#[test]
fn a_shared_breakable_counts_for_each_part() {
    let mut machine = machine(&format!(
        "{RALLY} local glass = breakable {{ hits = 2, score = 5 }}
        kugi.peg {{ name = 'near', x = 4, radius = 0.3, behaviours = {{ glass }} }}
        kugi.peg {{ name = 'far', x = 6, radius = 0.3, behaviours = {{ glass }} }}"
    ));
    assert!(has(&advance(&mut machine, 1.4), "near"));
    let report = advance(&mut machine, 0.2);
    assert_eq!((has(&report, "near"), report.score), (false, 5.0));
    assert_near(ball(&report, "b").vx, -4.0, 1e-9);
    assert_eq!(part(&advance(&mut machine, 2.0), "far").hits, 1);
}

#[test]
fn a_breakable_comes_back_whole() {
    let level = format!(
        "{RALLY} kugi.peg {{ name = 'p', x = 4, radius = 0.3,
          behaviours = {{ breakable {{ hits = 2, respawn = 0.5, score = 1 }} }} }}
        kugi.on('tick', function() kugi.state.up = kugi.find('p').enabled end)"
    );
    for (seconds, up, score) in [(1.7, false, 1.0), (2.7, true, 1.0), (3.7, false, 2.0)] {
        let report = after(seconds, &level);
        assert_eq!((report.state["up"] == true, report.score), (up, score), "at {seconds} s");
    }
}

#[test]
fn portals_move_and_turn_a_ball_once() {
    let report = after(
        2.0,
        "local a = kugi.sensor { x = 3, radius = 1 }
        local b = kugi.sensor { parent = kugi.peg { x = 10, y = 5, solid = false }, x = 1, radius = 1 }
        a.behaviours, b.behaviours = { portal { to = b, turn = 90 } }, { portal { to = a } }
        kugi.ball { name = 'b', vx = 2 }",
    );
    assert_near(ball(&report, "b").x, 11.0, 1e-9);
    assert_near(ball(&report, "b").y, 7.0, 1e-9);
}

#[test]
fn a_portal_lets_a_ball_out_beside_a_solid_exit_and_shuts_when_that_goes() {
    let level = "local exit = kugi.peg { name = 'exit', x = 10, y = 5, radius = 1 }
        kugi.peg { x = 2.5, radius = 0.3, behaviours = { portal { to = exit } } }
        kugi.ball { name = 'b', vx = 2 } ";
    let report = after(1.5, level);
    assert_near(ball(&report, "b").x, 10.0 - 1.22 - 1.0, 1e-9);
    assert_eq!(part(&report, "exit").hits, 0);
    assert_eq!(ball(&after(1.5, &format!("{level} exit:remove()")), "b").y, 0.0);
}

#[test]
fn a_magnet_accelerates_any_mass_alike_within_its_radius() {
    let report = after(
        1.0 / 120.0,
        "kugi.peg { behaviours = { magnet { strength = 240, radius = 4 } } }
        kugi.peg { y = 20, behaviours = { magnet { strength = -240, radius = 4 } } }
        kugi.ball { name = 'light', x = 1 } kugi.ball { name = 'heavy', x = -1, mass = 9 }
        kugi.ball { name = 'far', x = 4.1 } kugi.ball { name = 'pushed', x = 2, y = 20 }",
    );
    for (name, vx) in [("light", -1.5), ("heavy", 1.5), ("far", 0.0), ("pushed", 1.0)] {
        assert_near(ball(&report, name).vx, vx, 1e-9);
    }
}

#[test]
fn a_splitter_fans_balls_out_at_their_speed() {
    let report = after(
        1.0,
        "kugi.peg { x = 2, behaviours = { splitter { count = 3, spread = 60 } } }
        kugi.ball { vx = 4 }",
    );
    let mut velocities: Vec<_> = report.balls.iter().map(|ball| (ball.vx, ball.vy)).collect();
    velocities.sort_by(|a, b| a.1.total_cmp(&b.1));
    assert_eq!(velocities.len(), 3);
    for ((vx, vy), across) in velocities.into_iter().zip([-2.0, 0.0, 2.0]) {
        assert_near(vy, across, 1e-9);
        assert_near(vx.hypot(vy), 4.0, 1e-9);
    }
}

#[test]
fn splitting_ends_after_its_generations() {
    let level = "local split = splitter { generations = 3 }
        for x = 2, 12, 2 do kugi.sensor { x = x, height = 90, behaviours = { split } } end
        kugi.ball { vx = 8 }";
    assert_eq!(after(3.0, level).counts.spawned, 8);
}

#[test]
fn sticky_holds_a_ball_and_then_lets_its_bounce_go_on() {
    for unit in [0.0275, 1.0, 250.0] {
        let mut machine = load(&format!(
            "{} kugi.board().gravity = 10 * U
            kugi.box {{ name = 'glue', y = -0.5 * U, behaviours = {{ sticky {{}} }} }}
            kugi.ball {{ name = 'b', y = 5.2 * U }}",
            prelude(unit)
        ));
        let held = advance(&mut machine, 1.9);
        assert_near(ball(&held, "b").y / unit, 0.22, 1e-6);
        assert_eq!(part(&held, "glue").hits, 1);
        assert_near(ball(&advance(&mut machine, 1.1), "b").y / unit, 5.22, 0.01);
    }
}

#[test]
fn a_stuck_ball_rides_its_part_and_is_freed_when_that_goes() {
    let mut machine = machine(
        "local glue = kugi.peg { x = 5, radius = 1, behaviours = { sticky { seconds = 60 } } }
        kugi.after(1.5, function() glue.path = function(t) return 0, 0, 90 * math.min(t - 1.5, 1) end end)
        kugi.after(3, function() glue:remove() end)
        kugi.ball { name = 'b', x = 1.8, vx = 2 }",
    );
    let held = advance(&mut machine, 2.9);
    assert_near(ball(&held, "b").x, 5.0, 1e-6);
    assert_near(ball(&held, "b").y, -1.22, 1e-6);
    assert_near(ball(&advance(&mut machine, 0.5), "b").vy, -2.0, 1e-6);
}

#[test]
fn a_combo_grows_to_its_max_and_ends_at_a_pause() {
    let level = |options: &str| {
        format!(
            "{RALLY} kugi.peg {{ x = 4, radius = 0.3, behaviours = {{ combo {{ {options} }} }} }}
            kugi.on('tick', function() kugi.state.parts = #kugi.parts() end)"
        )
    };
    let report = after(4.2, &level("seconds = 1.1, max = 3"));
    assert_eq!(report.score, 10.0 + 20.0 + 30.0 + 30.0);
    assert_eq!(report.state["parts"], 2, "its labels are gone again");
    assert_eq!(after(4.2, &level("seconds = 0.9")).score, 40.0);
}

#[test]
fn a_chime_steps_through_its_notes() {
    let level = format!(
        "{RALLY} local bar = kugi.peg {{ x = 4, radius = 0.3,
          behaviours = {{ chime {{ pitch = 100, notes = {{ 0, 12, -12 }} }} }} }}
        kugi.state.next = {{ bar.sound.pitch }}
        kugi.every(1, function() table.insert(kugi.state.next, bar.sound.pitch) end)"
    );
    assert_eq!(after(3.2, &level).state["next"], serde_json::json!([100.0, 200.0, 50.0, 100.0]));
}

#[test]
fn a_shielded_part_breaks_only_after_its_shields() {
    for unit in [0.0275, 1.0, 250.0] {
        let mut machine = load(&format!(
            "{} kugi.peg {{ name = 'core', radius = 0.6 * U,
              behaviours = {{ shielded {{ shields = 2, speed = 0 }} }} }}
            for second, from in ipairs {{ {{ 0, 1 }}, {{ 1, 0 }}, {{ 0, -1 }}, {{ -1, 0 }}, {{ 1, 0 }} }} do
              local x, y = from[1] * U, from[2] * U
              kugi.after(second - 1, function() kugi.ball {{ x = 3 * x, y = 3 * y, vx = -9 * x, vy = -9 * y }} end)
            end",
            prelude(unit)
        ));
        let report = advance(&mut machine, 3.9);
        assert_eq!((part(&report, "core").hits, report.score), (2, 0.0));
        let report = advance(&mut machine, 1.0);
        assert_eq!((has(&report, "core"), report.score), (false, 100.0));
    }
}

#[test]
fn a_shielded_part_respawns_with_its_shields() {
    let level = format!(
        "{RALLY} local core = kugi.peg {{ x = 4, radius = 0.3,
          behaviours = {{ shielded {{ shields = 1, speed = 0, respawn = 0.5 }} }} }}
        kugi.ball {{ x = 8, vx = -9 }}
        kugi.on('tick', function() kugi.state.up = {{ core.enabled, core.data.shields[1].enabled }} end)"
    );
    assert_eq!(after(0.7, &level).state["up"], serde_json::json!([false, false]));
    assert_eq!(after(1.2, &level).state["up"], serde_json::json!([true, true]));
}

#[test]
fn lightning_strikes_each_bumper_in_reach_once_and_leaves_nothing_behind() {
    let report = after(
        2.0,
        "local host = kugi.peg { x = 4, angle = 90, solid = false }
        local row = {}
        for i, x in ipairs { 0, 2, 4, 6, 8 } do row[i] = kugi.bumper { parent = host, x = x } end
        row[6] = kugi.bumper { x = 4, y = -3.1 }
        kugi.each('bumper', function(bumper) bumper:wear(lightning {}) end)
        kugi.ball { vx = 4 }
        kugi.after(0.9, function() assert(#kugi.parts() > 7, 'no bolt') end)
        kugi.after(1.9, function()
          assert(#kugi.parts() == 7, 'a bolt is left')
          for i, part in ipairs(row) do assert(part.hits == (i <= 4 and 1 or 0), i) end
        end)",
    );
    assert_eq!(report.score, 40.0);
}

#[test]
fn lightning_draws_no_random_number_and_outlives_what_it_breaks() {
    let level = |worn: &str| {
        format!(
            "for y = 0, 4, 2 do
              kugi.peg {{ x = 4, y = y,
                behaviours = {{ breakable {{ hits = 1, score = 1 }}, {worn} }} }}
            end
            kugi.ball {{ vx = 4 }}
            kugi.after(1.5, function() kugi.state.next = math.random() end)"
        )
    };
    let (plain, stormy) =
        (after(2.0, &level("")), after(2.0, &level("lightning { kind = 'peg' }")));
    assert_eq!((plain.score, stormy.score), (1.0, 3.0));
    assert_eq!(plain.state["next"], stormy.state["next"]);
}

/// Three balls that reach an eater at the same spot. It fails if one is freed inside anything.
const MEAL: &str = "local it = kugi.peg { x = 4 * U, radius = U,
      behaviours = { eater { capacity = CAPACITY, growth = 0.1 * U } } }
    for i = 0, 2 do kugi.ball { x = -i * U, vx = 4 * U } end
    kugi.on('collide', function() error('two balls met') end)
    kugi.on('tick', function()
      local parked = 0
      for _, ball in ipairs(kugi.balls()) do
        parked = parked + (ball.enabled and 0 or 1)
        assert(not ball.enabled or not it.alive or it.x - ball.x > it.radius, 'inside')
      end
      kugi.state.parked, kugi.state.size = parked, math.floor(10 * it.radius / U + 0.5)
    end) ";

#[test]
fn an_eater_grows_and_spits_when_it_is_full_or_has_waited_or_is_removed() {
    for unit in [0.0275, 1.0, 250.0] {
        for (capacity, probe, full, empty) in [
            (3, "", 1.2, 2.0),
            (9, "", 4.6, 5.5),
            (9, "kugi.after(2, function() it:remove() end)", 1.9, 3.0),
        ] {
            let level = format!("{}local CAPACITY = {capacity} {MEAL} {probe}", prelude(unit));
            let mut machine = load(&level);
            let report = advance(&mut machine, full);
            assert_eq!(report.state, serde_json::json!({ "parked": 3, "size": 13 }));
            let report = advance(&mut machine, empty - full);
            assert_eq!(report.state["parked"], 0);
            assert!(!probe.is_empty() || report.state["size"] == 10);
            assert_eq!(report.balls.len(), 3);
            for ball in &report.balls {
                assert_near(ball.vx / unit, -6.0, 1e-6);
            }
        }
    }
}

#[test]
fn an_eater_does_not_take_back_what_it_has_just_spat_out() {
    let report = after(
        2.0,
        "kugi.peg { x = 1, radius = 0.3 } kugi.ball { x = 1.5, vx = 4 }
        local it = kugi.box { name = 'it', x = 4, behaviours = { eater { capacity = 1 } } }
        kugi.on('tick', function() assert(kugi.time() < 1 or kugi.balls()[1].enabled) end)",
    );
    assert!(part(&report, "it").hits >= 2);
}

#[test]
fn a_ball_that_is_left_parked_with_no_eater_is_freed() {
    let report = after(
        3.0,
        "kugi.ball { y = 5, vx = 1, enabled = false, data = { eaten = { 0, 5 } } }
        kugi.peg { x = 2, behaviours = { eater { capacity = 1 }, splitter {} } }
        kugi.ball { vx = 4 }
        kugi.after(2, function()
          for _, ball in ipairs(kugi.balls()) do assert(ball.enabled, ball.id) end
        end)",
    );
    assert_eq!(report.counts.spawned, 3);
}

#[test]
fn graze_pays_once_for_a_near_miss_of_any_shape_at_any_speed() {
    // The top of each is at y = 1.
    let shapes = [
        "kugi.peg { x = 5, radius = 1 }",
        "kugi.peg { parent = kugi.peg { x = 5, y = -3, angle = 90 }, x = 3, radius = 1 }",
        "kugi.box { x = 5, width = 2, height = 4, angle = 90 }",
        "kugi.wall { points = { { 3, 0.9 }, { 5, 0.9 }, { 7, 0.9 } }, thickness = 0.2 }",
        "kugi.polygon { points = { { 3, 1 }, { 5, -1 }, { 7, 1 } } }",
        "kugi.arc { x = 5, radius = 0.9, thickness = 0.2, from = 0, to = 180 }",
        "kugi.spinner { x = 5, length = 0.9, thickness = 0.2, angle = 90, motor = 0 }",
        "kugi.sensor { x = 5, width = 2, height = 2 }",
    ];
    for shape in shapes {
        for (y, score) in [(0.9, 0.0), (1.25, 25.0), (1.55, 25.0), (1.65, 0.0)] {
            for speed in [10, 900] {
                let level = format!(
                    "local it = {shape} it:wear(graze {{}}) kugi.ball {{ y = {y}, vx = {speed} }}"
                );
                assert_eq!(after(1.5, &level).score, score, "{level}");
            }
        }
    }
}

#[test]
fn a_shared_graze_pays_for_each_part_and_each_pass() {
    let level = format!(
        "{RALLY} kugi.peg {{ x = 9, radius = 0.3 }} local close = graze {{ score = 1 }}
        for x = 4, 5 do kugi.peg {{ x = x, y = 0.7, radius = 0.3, behaviours = {{ close }} }} end
        kugi.peg {{ x = 6, y = 0.7, radius = 0.3, enabled = false, behaviours = {{ close }} }}"
    );
    assert_eq!(after(3.5, &level).score, 4.0);
}

#[test]
fn every_behaviour_copes_with_cars_and_with_removals() {
    for name in NAMES {
        let made = if name == "portal" { "portal { to = { 9, 9 } }" } else { &format!("{name}()") };
        for victim in ["self", "other"] {
            let report = after(
                3.0,
                &format!(
                    "local it = {made}
                    local function remove(self, other) {victim}:remove() end
                    local killer = {{ on_hit = remove, on_enter = remove }}
                    for y, list in ipairs {{ {{ killer, it }}, {{ it, killer }} }} do
                      kugi.peg {{ x = 4, y = 4 * y, radius = 0.5, behaviours = list }}
                      kugi.sensor {{ x = 12, y = 4 * y, behaviours = list }}
                      kugi.ball {{ y = 4 * y, vx = 4 }} kugi.ball {{ x = 9, y = 4 * y, vx = 4 }}
                    end
                    kugi.peg {{ x = 4, y = 15, radius = 0.5, behaviours = {{ it }} }}
                    kugi.car {{ name = 'car', y = 15, vx = 4 }}
                    kugi.box {{ x = 4, y = 20 }} kugi.car {{ y = 20, vx = 4, behaviours = {{ it }} }}"
                ),
            );
            assert!(part(&report, "car").hits > 0, "{name}");
        }
    }
}

#[test]
fn every_behaviour_checks_its_options() {
    for name in NAMES {
        let message = fault(&format!("{}{name} {{ nonsense = 1 }}", prelude(1.0)), 0.0);
        assert!(
            message.starts_with(&format!("test.lua:2: {name}: no option 'nonsense'")),
            "{message}"
        );
    }
}

#[test]
fn a_copy_beside_the_level_takes_over_and_still_blames_the_level() {
    let folder = Folder::new();
    let level = "local breakable = require 'behaviours.breakable'
        kugi.box { x = 8, y = 5, behaviours = { breakable { hits = 1 } } } kugi.ball { x = 8, y = 9 }";
    let sim = || folder.kugi(&["sim", "level.lua", "--seconds", "2", "--json"]);
    folder.write("level.lua", level);
    assert_eq!(sim().json()["score"], 0);

    let original = include_str!("../../scripts/behaviours/breakable.lua");
    folder.write("behaviours/breakable.lua", original.replace("default = 0", "default = 77"));
    assert_eq!(sim().json()["score"], 77);

    folder.write("level.lua", level.replace("hits", "hit"));
    assert_eq!(
        sim().err,
        "level.lua:2: breakable: no option 'hit'; did you mean 'hits'?\n  \
         at behaviours/breakable.lua:12, in 'breakable'\n  at level.lua:2\n"
    );
}
