//! A save that changes nothing loses nothing.

use serde_json::json;

use super::*;
use crate::machine::{BallReport, Report};
use crate::sources::bundled_levels;

#[test]
fn shared_and_cyclic_tables_stay_so() {
    let mut bench = Bench::new(
        "local s = kugi.state
        if not s.players then
          s.players = { { ticks = 0 }, { ticks = 0 } }
          s.current, s.seen = s.players[1], { [s.players[2]] = 'second' }
          s.players[1].next, s.players[2].next = s.players[2], s.players[1]
        end
        local team = { goals = 0, cheer = print }
        local declared = kugi.ball { name = 'declared', x = 4, y = 20, data = { team = team } }
        kugi.on('start', function(reloaded)
          if reloaded then return end
          kugi.ball { name = 'made', x = 8, y = 20, data = { owner = s.current, team = team } }
          s.mine, team.goals = declared.data, 3
        end)
        kugi.on('tick', function()
          local made = kugi.find('made').data
          s.current.ticks = s.current.ticks + 1
          assert(s.current == s.players[1] and s.current.next.next == s.current)
          assert(s.seen[s.players[2]] == 'second' and made.owner == s.current)
          assert(s.mine == declared.data and made.team == declared.data.team and made.team.goals == 3)
        end)",
    );
    for _ in 0..3 {
        bench.step(10);
        bench.touch();
    }
    assert_eq!(bench.report().state["players"][0]["ticks"], json!(30));
}

#[test]
fn a_long_linked_list_in_a_balls_data_is_kept() {
    let mut bench = Bench::new(
        "local ball = kugi.ball { x = 4, y = 4 }
        kugi.on('start', function(reloaded)
          for _ = 1, reloaded and 0 or 50000 do ball.data.list = { rest = ball.data.list } end
          local count, list = 0, ball.data.list
          while list do count, list = count + 1, list.rest end
          kugi.state.count = count
        end)",
    );
    bench.touch();
    assert_eq!(bench.report().state["count"], json!(50000));
}

#[test]
fn a_declared_ball_keeps_what_the_run_changed_unless_its_declaration_has() {
    let level = |mass: u32, lives: u32| {
        format!(
            "local stats = {{ hits = 0 }}
            local b = kugi.ball {{ x = 4, y = 4, mass = {mass}, data = {{ lives = {lives}, gone = 1, stats = stats, f = print }} }}
            kugi.on('start', function(reloaded)
              local d = b.data
              if not reloaded then
                b.radius, b.mass, b.tag, b.color = 0.5, 7, 'big', 'red'
                d.lives, d.gone, d.new, stats.hits = 2, nil, 5, 6
              end
              assert(d.f == print and d.stats == stats)
              kugi.state.seen = {{ b.radius, b.mass, b.tag, b.color, d.lives, d.gone or false, d.new, stats.hits }}
            end)"
        )
    };
    let mut bench = Bench::new(&level(1, 3));
    bench.touch();
    bench.touch();
    assert_eq!(bench.report().state["seen"], json!([0.5, 7.0, "big", "red", 2, false, 5, 6]));
    bench.edit(&level(4, 9));
    assert_eq!(bench.report().state["seen"], json!([0.5, 4.0, "big", "red", 9, false, 5, 6]));
}

#[test]
fn a_ball_at_rest_on_a_raised_flipper_or_a_lift_is_not_hit_again() {
    let flipper = "kugi.wall { points = { { 2, 6.15 }, { 5.9, 4.17 } } }
        kugi.flipper { x = 6, y = 4, angle = -27, pressed = true, score = 1 }
        kugi.ball { x = 5.96, y = 4.37 }";
    let lift = "kugi.board { restitution = 0 } kugi.ball { x = 8, y = 5.7 }
        kugi.box { x = 8, y = 5, width = 4, score = 1, path = require 'paths'.sway { dy = 3, period = 20 } }";
    let in_lua = lift.replace(
        "require 'paths'.sway { dy = 3, period = 20 }",
        "function(t) return 0, 0.8 * t end",
    );
    for (level, fastest) in [(flipper, 0.0), (lift, 1.0), (&in_lua, 1.0)] {
        let mut bench = Bench::new(level);
        bench.step(360);
        let score = bench.report().score;
        bench.touch();
        for _ in 0..60 {
            bench.step(1);
            let report = bench.report();
            let speed = DVec2::new(report.balls[0].vx, report.balls[0].vy).length();
            assert!(
                report.score == score && speed <= fastest,
                "{} {speed} in {level}",
                report.score
            );
        }
    }
}

#[test]
fn a_pile_sleeps_through_a_save_unless_what_holds_it_changes() {
    let level = |floor: &str| {
        format!(
            "kugi.board {{ restitution = 0, friction = 0.3 }}
            kugi.emitter {{ x = 8, y = 9, spread = 1, rate = 10, count = 40 }}
            kugi.wall {{ points = {{ {{ 6, 12 }}, {{ 6, 4 }} }} }} kugi.wall {{ points = {{ {{ 10, 12 }}, {{ 10, 4 }} }} }}
            kugi.wall {{ {floor} }}"
        )
    };
    let still = "points = { { 6, 4 }, { 8, 3 }, { 10, 4 } }, ";
    let sunk = "points = { { 6, 4 }, { 8, 2.9 }, { 10, 4 } }";
    for change in
        [sunk.into(), format!("{still} surface_speed = 2"), format!("{still} enabled = false")]
    {
        let mut bench = Bench::new(&level(still));
        bench.step(2400);
        let before = bench.report().balls;
        assert!(before.len() == 40 && before.iter().all(|ball| ball.asleep));
        bench.touch();
        bench.step(30);
        assert_eq!(bench.report().balls, before);
        bench.edit(&level(&change));
        bench.step(30);
        let moved = bench.report().balls.iter().zip(&before).filter(|(a, b)| a.y != b.y).count();
        assert!(moved > 20, "{moved} with {change}");
    }
}

#[test]
fn a_new_comment_moves_no_ball_of_a_bundled_machine_and_scores_nothing() {
    for (name, level) in bundled_levels().filter(|(name, _)| *name != "avalanche") {
        let mut bench = Bench::new(level);
        bench.step(400);
        let before = bench.report();
        bench.touch();
        let after = bench.report();
        // Balls that lie on bodies are woken, to find their forces again.
        let motions = |report: &Report| -> Vec<_> {
            report.balls.iter().map(|ball| BallReport { asleep: false, ..ball.clone() }).collect()
        };
        assert_eq!((after.score, motions(&after)), (before.score, motions(&before)), "{name}");
    }
}

#[test]
fn a_mod_reloads_when_it_is_saved_and_travels_in_the_recording() {
    let paying = |points: u32| format!("kugi.on('tick', function() kugi.score({points}) end)");
    let mut bench = Bench::with_files(&[("level.lua", "kugi.peg {}"), ("pay.lua", "kugi.oops()")]);
    bench.ask(Request::AddMod(bench.path("pay.lua")));
    assert!(bench.faults().contains("pay.lua:1: ") && bench.look().mods.len() == 1);
    for points in [1, 100] {
        std::fs::write(bench.path("pay.lua"), paying(points)).unwrap();
        bench.edit("kugi.peg {}");
        bench.step(2);
    }
    let name = bench.look().mods[0].to_string();
    bench.ask(Request::RemoveMod(name));
    bench.step(2);
    assert_eq!((bench.report().score, bench.faults().as_str()), (202.0, ""));
    let (path, report) = (bench.path("run.kugi"), bench.session.run.finish().report);
    assert_eq!(super::recording::replay(&std::fs::read(path).unwrap()), report);
}
