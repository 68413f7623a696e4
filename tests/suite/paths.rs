//! The motions of the bundled `paths`, which the physics follows by itself.

use crate::support::{Folder, advance, assert_near, ball, load, part, sim};

const MOTIONS: [&str; 4] = [
    "paths.sway { dx = 1.5, dy = -0.5, period = 1.7, phase = 30 }",
    "paths.circle { radius = 2, period = -2.3, phase = 100 }",
    "paths.turn { speed = 130, phase = 10 }",
    "paths.route { points = { { 0, 0 }, { 2, 0 }, { 2, 0 }, { 1, 3 } }, speed = 3.1, phase = -50 }",
];

fn level(body: &str) -> String {
    format!("local paths = require 'paths'\n{body}")
}

/// Tufillaro; Luck and Mehta: with a restitution of 0.5 and 1.2 g, it locks to one bounce a cycle.
#[test]
fn a_ball_on_a_vibrating_plate_locks_to_it() {
    for hertz in [1.0, 3.7, 10.0] {
        let scene = format!(
            "kugi.board {{ friction = 0 }}
            local reach, phase = 12 / (2 * math.pi * {hertz}) ^ 2, math.acos(math.pi / 3.6)
            local sway = paths.sway {{ dy = reach, period = 1 / {hertz}, phase = math.deg(phase) }}
            kugi.state.times = {{}}
            kugi.box {{ x = 8, y = 5, width = 4, path = sway,
              on_hit = function(_, _, hit) table.insert(kugi.state.times, hit.time) end }}
            kugi.ball {{ x = 8, y = 5.7 + reach * math.sin(phase) + 1e-9, vy = 5 / {hertz} }}"
        );
        let report = sim(&level(&scene), 60.0);
        let times: Vec<f64> = serde_json::from_value(report.state["times"].clone()).unwrap();
        for pair in times[times.len() - 21..].windows(2) {
            assert_near((pair[1] - pair[0]) * hertz, 1.0, 1e-9);
        }
    }
}

#[test]
fn a_part_is_where_its_function_says_at_every_hit_and_tick() {
    for motion in MOTIONS {
        let scene = format!(
            "kugi.board {{ edges = 'box', restitution = 1 }}
            local path = {motion}
            local function check(self, time)
              local dx, dy, turn = path(time)
              assert(math.abs(self.x - 8 - dx) + math.abs(self.y - 6 - dy) < 1e-9)
              assert(math.abs(self.angle - 20 - (turn or 0)) < 1e-9)
            end
            kugi.box {{ name = 'box', x = 8, y = 6, width = 3, angle = 20, path = path,
              on_tick = function(self) check(self, kugi.time()) end,
              on_hit = function(self, _, hit) check(self, hit.time) end }}
            for x = 4, 12 do kugi.ball {{ x = x, y = 12 }} end"
        );
        assert!(part(&sim(&level(&scene), 20.0), "box").hits > 10, "{motion}");
    }
}

#[test]
fn a_route_turns_its_corner_within_a_tick() {
    // It turns back at 1.003 s, having gone 0.001 into where the ball was.
    let scene = "kugi.board { gravity = 0, restitution = 1 }
        local route = paths.route { points = { { 0, 0 }, { 2.006, 0 } } }
        kugi.peg { x = 2, y = 5, radius = 0.3, path = route }
        kugi.ball { name = 'hit', x = 4.505, y = 5 }
        kugi.peg { x = 2, y = 9, radius = 0.3, path = route }
        kugi.ball { name = 'missed', x = 4.507, y = 9 }";
    let report = sim(&level(scene), 2.0);
    assert_near(ball(&report, "hit").x, 4.505 + 4.0 * (2.0 - 1.0025), 1e-9);
    assert_eq!(ball(&report, "missed").x, 4.507);
}

#[test]
fn a_path_goes_on_through_writes_and_stops_when_it_is_taken_away() {
    for motion in MOTIONS {
        let scene = format!(
            "local path = {motion}
            local box = kugi.box {{ x = 8, y = 6, path = path }}
            local function is_at(time, x, y)
              local dx, dy = path(time)
              assert(math.abs(box.x - x - dx) + math.abs(box.y - y - dy) < 1e-9)
            end
            kugi.after(1, function() box.width, box.enabled = 2, false end)
            kugi.after(2, function() is_at(1, 8, 6) box.enabled = true end)
            kugi.after(3, function() is_at(3, 8, 6) box.path = nil end)
            kugi.after(4, function() is_at(3, 8, 6) box.path = path end)
            kugi.after(5, function() is_at(5, 8, 6) kugi.state.done = true end)"
        );
        assert_eq!(sim(&level(&scene), 6.0).state["done"], true);
    }
}

#[test]
fn a_slow_mover_wakes_the_balls_and_bodies_in_its_way() {
    for thing in ["kugi.ball { x = 9, y = 0.2 }", "kugi.box { x = 9, y = 0.5, mass = 1 }"] {
        let scene = format!(
            "kugi.board {{ edges = 'box', restitution = 0 }}
            local thing = {thing}
            kugi.box {{ x = 6, y = 0.6, path = paths.sway {{ dx = 4, period = 40, phase = -90 }} }}
            kugi.every(1, function() kugi.state.x = thing.x end)"
        );
        let mut machine = load(&level(&scene));
        assert_near(advance(&mut machine, 9.0).state["x"].as_f64().unwrap(), 9.0, 1e-4);
        assert!(advance(&mut machine, 12.0).state["x"].as_f64().unwrap() > 10.6, "{thing}");
    }
}

#[test]
fn a_ball_rides_a_circling_tray_without_bouncing() {
    let scene = "kugi.board { friction = 0 }
        kugi.box { name = 'tray', x = 8, y = 6, width = 6, path = paths.circle { phase = -90 } }
        kugi.ball { x = 8, y = 5.7 }";
    let mut machine = load(&level(scene));
    for _ in 0..40 {
        let report = advance(&mut machine, 0.2);
        assert_near(report.balls[0].y - part(&report, "tray").y, 0.7, 1e-3);
        assert!(part(&report, "tray").hits <= 1);
    }
}

#[test]
fn a_changed_copy_of_the_module_is_called_like_any_function() {
    let (folder, script) = (Folder::new(), include_str!("../../scripts/paths.lua"));
    folder.write("paths.lua", script.replace("o.dx * share,", "o.dx * share + 1,"));
    folder.write("a.lua", level("kugi.peg { name = 'peg', x = 5, y = 5, path = paths.sway() }"));
    let report = folder.kugi(&["sim", "a.lua", "--seconds", "1", "--json"]).json();
    assert_near(report["parts"][0]["x"].as_f64().unwrap(), 7.0, 1e-9);
}

#[test]
fn balls_stay_in_a_turning_ring_of_many_points_as_in_one_of_few() {
    for points in [20, 2000] {
        let scene = format!(
            "local points = {{}}
            for i = 1, {points} do
              points[i] = {{ 5 * math.cos(2 * math.pi * i / {points}), 5 * math.sin(2 * math.pi * i / {points}) }}
            end
            kugi.wall {{ x = 8, y = 12, points = points, closed = true, path = paths.turn {{}} }}
            for i = 0, 19 do kugi.ball {{ x = 6.1 + i % 5, y = 10 + i // 5 }} end"
        );
        let mut machine = load(&level(&scene));
        for _ in 0..30 {
            let balls = advance(&mut machine, 0.1).balls;
            let furthest =
                balls.iter().map(|it| (it.x - 8.0).hypot(it.y - 12.0)).fold(0.0, f64::max);
            assert!(balls.len() == 20 && furthest < 4.82, "{points} points: {furthest}");
        }
    }
}
