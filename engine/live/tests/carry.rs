//! What a reload keeps, matches and drops.

use serde_json::json;

use super::*;

#[test]
fn a_reload_that_changes_nothing_leaves_the_report_as_it_was() {
    let mut bench = Bench::new(&format!(
        "{BUSY}
        kugi.pocket {{ name = 'cup', x = 8, y = 2, width = 8, height = 1, score = 5 }}
        kugi.spinner {{ name = 'mill', x = 8, y = 5, spin = 40 }}
        kugi.car {{ name = 'car', x = 2, y = 22, vx = 0.1 }}
        kugi.ball {{ name = 'declared', x = 15, y = 20, vy = 50 }}
        local host = kugi.peg {{ name = 'mover', x = 3, y = 4, path = function(t) return math.sin(t), 0, 10 * t end }}
        kugi.shield {{ name = 'shield', around = host, distance = 1, speed = 90 }}"
    ));
    bench.step(1000);
    let before = bench.report();
    assert!(before.counts.pocketed > 0 && before.counts.lost > 0 && before.counts.live > 5);
    bench.touch();
    let after = bench.report();
    assert_eq!((after.time, after.score, after.counts), (before.time, before.score, before.counts));
    assert_eq!((after.pockets, after.state), (before.pockets, before.state));
    assert_eq!(after.balls, before.balls);
    for (now, was) in after.parts.iter().zip(&before.parts) {
        let error = (now.x - was.x).abs() + (now.y - was.y).abs() + (now.angle - was.angle).abs();
        assert!(error < 1e-9 && now.hits == was.hits, "{was:?} became {now:?}");
    }
}

#[test]
fn state_and_the_data_of_balls_keep_their_types_and_ids_are_never_reused() {
    let mut bench = Bench::new(
        "kugi.board { gravity = 0 }
        kugi.state.seen_while_loading = kugi.state.count
        kugi.state.count = kugi.state.count or 0
        kugi.on('start', function(reloaded)
          local state = kugi.state
          if not reloaded then
            local ball = kugi.ball { x = 4, y = 4, name = 'mine', tag = 't', color = 'red', mass = 3 }
            ball.data = { n = 3, f = 3.0, deep = { 'a', true }, fn = print }
            state.count, state.float, state.big, state.id = 7, 2.0, math.maxinteger, ball.id
            local gone = kugi.ball { x = 9, y = 9 }
            state.last = gone.id
            gone:remove()
            return
          end
          assert(math.type(state.count) == 'integer' and math.type(state.float) == 'float')
          assert(state.big == math.maxinteger and state.seen_while_loading == 7)
          local ball = kugi.find('mine')
          assert(ball.id == state.id and ball.tag == 't' and ball.mass == 3 and #kugi.balls() == 1)
          local data = ball.data
          assert(math.type(data.n) == 'integer' and math.type(data.f) == 'float')
          assert(data.deep[1] == 'a' and data.deep[2] == true and data.fn == nil)
          local new = kugi.peg { x = 1, y = 1 }
          assert(new.id > state.last)
          state.last, state.checked = new.id, (state.checked or 0) + 1
        end)",
    );
    bench.touch();
    bench.touch();
    assert_eq!(bench.report().state["checked"], json!(2));
}

#[test]
fn data_outlasts_a_version_that_never_looks_at_it_and_stays_with_a_declared_ball() {
    let board = "kugi.board { gravity = 0 } kugi.ball { name = 'declared', x = 1, y = 1 }";
    let mut bench = Bench::new(&format!(
        "{board} kugi.after(0, function() kugi.ball {{ name = 'made', x = 4, y = 4, data = {{ n = 1 }} }} end)"
    ));
    bench.step(3);
    bench.edit(board);
    bench.edit(&format!(
        "{board} kugi.on('start', function() kugi.state.n = kugi.find('made').data.n end)"
    ));
    assert_eq!(bench.report().state, json!({ "n": 1 }));
    assert_eq!(bench.report().counts.spawned, 2);
}

#[test]
fn things_are_matched_by_name_and_else_by_kind_and_place() {
    let level = |named_x: f64, plain_x: f64| {
        format!(
            "kugi.board {{ gravity = 0 }}
            local named = kugi.peg {{ name = 'named', x = {named_x}, y = 5 }}
            local plain = kugi.peg {{ x = {plain_x}, y = 5 }}
            local frail = kugi.peg {{ x = 12, y = 5, on_hit = function(self) self:remove() end }}
            kugi.on('start', function(reloaded)
              kugi.state.hits, kugi.state.alive = {{ named.hits, plain.hits }}, frail.alive
              for x = 4, reloaded and 0 or 12, 4 do kugi.ball {{ x = x, y = 6, vy = -5 }} end
            end)"
        )
    };
    let mut bench = Bench::new(&level(4.0, 8.0));
    bench.step(60);
    bench.edit(&format!("kugi.state.new = nil {}", level(4.0, 8.0)));
    assert_eq!(bench.report().state, json!({ "hits": [1, 1], "alive": false }));
    bench.edit(&level(3.0, 7.0));
    assert_eq!(bench.report().state, json!({ "hits": [1, 0], "alive": false }));
    assert_eq!(bench.place_of("named"), [3.0, 5.0]);
}

#[test]
fn a_declared_ball_keeps_its_motion_unless_its_declaration_changes() {
    let level = |vx: u32, radius: f64| {
        format!(
            "kugi.board {{ gravity = 0 }} kugi.ball {{ name = 'b', x = 2, y = 9, vx = {vx}, radius = {radius} }}"
        )
    };
    let mut bench = Bench::new(&level(1, 0.2));
    bench.step(120);
    bench.edit(&level(1, 0.3));
    let ball = bench.report().balls.remove(0);
    assert!((ball.x - 3.0).abs() < 1e-9 && ball.radius == 0.3, "{ball:?}");
    bench.edit(&level(2, 0.3));
    let report = bench.report();
    assert_eq!((report.balls[0].x, report.balls[0].vx, report.counts.spawned), (2.0, 2.0, 1));
}

#[test]
fn a_declared_ball_that_has_ended_stays_gone_and_is_counted_once() {
    let mut bench = Bench::new(
        "kugi.ball { x = 4, y = 3 } kugi.ball { x = 12, y = 1 }
        kugi.pocket { name = 'cup', x = 4, y = 1, width = 2, height = 1, score = 10 }
        kugi.on('spawn', function() kugi.state.spawns = (kugi.state.spawns or 0) + 1 end)",
    );
    bench.step(240);
    let before = bench.report();
    assert_eq!((before.counts.pocketed, before.counts.lost, before.score), (1, 1, 10.0));
    for _ in 0..3 {
        bench.touch();
        bench.step(120);
        let now = bench.report();
        assert_eq!((now.counts, now.score, &now.state), (before.counts, 10.0, &before.state));
    }
}

#[test]
fn an_emitter_keeps_its_tally_and_its_beat() {
    let mut bench = Bench::new(
        "kugi.board { gravity = 0 } kugi.emitter { x = 8, y = 23, vy = -1, rate = 1, count = 3 }",
    );
    for tick in (10..600).step_by(10) {
        bench.step(10);
        bench.touch();
        assert_eq!(bench.report().counts.spawned, u64::div_ceil(tick, 120).min(3), "at {tick}");
    }
}

#[test]
fn timers_callbacks_and_parts_made_while_running_are_dropped() {
    let mut bench = Bench::new(
        "kugi.peg { x = 1, y = 1 }
        kugi.every(0.1, function() kugi.score(1); kugi.peg { name = 'late', x = 5, y = 5 } end)
        kugi.on('tick', function() kugi.score(1) end)",
    );
    bench.step(30);
    let before = bench.report();
    assert_eq!((before.parts.len(), before.score), (2, 32.0));
    bench.edit("kugi.peg { x = 1, y = 1 }");
    bench.step(30);
    assert_eq!((bench.report().parts.len(), bench.report().score), (0, 32.0));
}

#[test]
fn a_random_layout_holds_still_while_the_stream_of_the_run_goes_on() {
    let level = "kugi.peg { name = 'p', x = math.random() * 16, y = 5 }
        kugi.state.draws = kugi.state.draws or {}
        kugi.on('tick', function() table.insert(kugi.state.draws, math.random(1 << 40)) end)";
    let (mut steady, mut reloaded) = (Bench::new(level), Bench::new(level));
    steady.step(6);
    for _ in 0..3 {
        reloaded.step(2);
        reloaded.touch();
    }
    assert_eq!(reloaded.report().state, steady.report().state);
    assert_eq!(reloaded.place_of("p"), steady.place_of("p"));
    reloaded.ask(Request::NewSeed);
    assert!(reloaded.report().seed == 1 || reloaded.place_of("p") != steady.place_of("p"));
}

#[test]
fn through_a_hundred_reloads_each_hit_and_crossing_scores_once() {
    let level = "kugi.board { restitution = 0.6 }
        kugi.wall { points = { { 0, 1 }, { 16, 1 } }, score = 1, restitution = 0 }
        kugi.peg { x = 4, y = 3, radius = 1, score = 100, restitution = 1 }
        kugi.sensor { x = 12, y = 2, width = 2, height = 3, on_enter = function() kugi.score(10000) end }
        kugi.on('start', function(reloaded)
          if not reloaded then kugi.ball { x = 4, y = 4.5 } kugi.ball { x = 12, y = 5 } end
        end)";
    let (mut steady, mut reloaded) = (Bench::new(level), Bench::new(level));
    steady.step(300);
    for _ in 0..100 {
        reloaded.step(3);
        reloaded.touch();
    }
    let (steady, reloaded) = (steady.report(), reloaded.report());
    assert_eq!(steady.score, 10_501.0);
    assert_eq!((reloaded.score, reloaded.counts), (steady.score, steady.counts));
    assert!((reloaded.balls[0].y - steady.balls[0].y).abs() < 1e-9);
}

#[test]
fn a_bad_save_leaves_the_run_untouched_until_a_good_one() {
    let (mut steady, mut bench) = (Bench::new(BUSY), Bench::new(BUSY));
    let saves = [
        ("", "level.lua:1: the level declares nothing"),
        ("kugi.board {}", "level.lua:1: the level declares nothing"),
        ("kugi.peg { x = 1,\n", "level.lua:2: "),
        ("kugi.score(5) kugi.state.hits = -1\nkugi.peg { radios = 1 }", "level.lua:2: "),
        ("kugi.peg {}\nwhile true do end", "level.lua:2: "),
        ("local function f() return f() + 1 end\nf()", "level.lua:1: "),
        ("local s = 'x'\nwhile true do s = s .. s end", "level.lua:2: "),
    ];
    for (text, fault) in saves {
        bench.step(40);
        steady.step(40);
        bench.edit(text);
        assert!(bench.faults().contains(fault), "{text}: {}", bench.faults());
        let (now, expected) = (bench.report(), steady.report());
        assert_eq!((now.hash, now.state), (expected.hash, expected.state));
    }
    bench.edit(BUSY);
    assert_eq!(bench.faults(), "");
    assert_eq!(bench.report().balls, steady.report().balls);
}

#[test]
fn a_callback_that_fails_is_shown_once_and_the_next_save_recovers() {
    let level =
        |body: &str| format!("kugi.peg {{}}\nkugi.on('tick', function() kugi.score(1) {body} end)");
    for body in ["error('oops')", "while true do end"] {
        let mut bench = Bench::new(&level(body));
        bench.step(5);
        assert_eq!((bench.look().faults.len(), bench.report().score), (1, 1.0));
        assert!(bench.faults().contains("level.lua:2: "), "{}", bench.faults());
        bench.edit(&level(""));
        bench.step(5);
        assert_eq!((bench.faults().as_str(), bench.report().score), ("", 6.0));
    }
}

#[test]
fn a_parameter_reloads_and_one_that_breaks_the_level_is_refused() {
    let mut bench = Bench::new(
        "local x = kugi.param { name = 'x', default = 4, min = 0, max = 10 }
        kugi.peg { name = 'p', x = x, y = 5, radius = 9 - x } kugi.ball { x = 15, y = 20 }",
    );
    bench.step(10);
    bench.ask(Request::SetParam("x".into(), Some(6.0)));
    assert_eq!((bench.place_of("p"), bench.look().params[0].value), ([6.0, 5.0], 6.0));
    bench.ask(Request::SetParam("x".into(), Some(10.0)));
    assert!(bench.faults().contains("radius"));
    bench.touch();
    assert_eq!(bench.place_of("p"), [6.0, 5.0]);
    bench.ask(Request::SetParam("x".into(), None));
    assert_eq!((bench.place_of("p"), bench.look().timeline.shown), ([4.0, 5.0], 10));
}

#[test]
fn a_level_that_is_opened_broken_takes_over_once_it_is_mended() {
    let mut bench = Bench::with_files(&[("level.lua", BUSY), ("other.lua", "kugi.peg {")]);
    bench.step(10);
    bench.ask(Request::Open(bench.path("other.lua")));
    assert!(bench.faults().contains("other.lua:1: ") && bench.report().time > 0.0);
    std::fs::write(bench.path("other.lua"), "kugi.peg { name = 'p', x = 1, y = 2 }").unwrap();
    // No events come here, so this is found by polling.
    bench.wait(30.0);
    bench.wait(0.02);
    assert_eq!((bench.faults().as_str(), bench.place_of("p")), ("", [1.0, 2.0]));
    assert_eq!(bench.report().counts.spawned, 0);
}

#[test]
fn the_gravity_keys_follow_the_gravity_of_the_new_version() {
    let level = |gravity: &str| format!("kugi.board {{ gravity = {gravity} }} kugi.peg {{}}");
    let mut bench = Bench::new(&level("10"));
    bench.ask(Request::Command(Command::Gravity(1)));
    bench.edit(&level("{ x = 20, y = 0 }"));
    bench.ask(Request::Command(Command::Gravity(1)));
    assert_eq!(bench.look().reel.newest().board.gravity, glam::Vec2::new(22.0, 0.0));
}

#[test]
fn a_passed_limit_halts_the_board_until_a_save_and_the_recording_keeps_that() {
    let level = |more: &str| {
        format!("kugi.board {{ gravity = 0, edges = 'box' }} kugi.ball {{ x = 3, y = 20 }} {more}")
    };
    let mut bench = Bench::new(&level(
        "local wall = kugi.box { x = 8, y = 5, width = 1, height = 1, restitution = 1,
           path = function(t) return t > 0.1 and 1e6 or 0 end }
         kugi.ball { x = 9, y = 5 }",
    ));
    bench.step(60);
    assert!(bench.faults().contains("limit") && bench.report().time < 0.2, "{}", bench.faults());
    bench.edit(&level(""));
    bench.step(60);
    assert!(bench.faults().is_empty() && bench.report().time > 0.5, "{}", bench.faults());
    let (path, report) = (bench.path("run.kugi"), bench.session.run.finish().report);
    assert_eq!(super::recording::replay(&std::fs::read(path).unwrap()), report);
}
