//! Rolling, resting, piles and pinches.

use crate::scales::{energy, scales, speed, worst_overlap};
use crate::support::{assert_near, ball, sim};

#[test]
fn a_disc_rolls_and_slides_down_a_slope() {
    for scale in scales() {
        for degrees in [2.0f64, 20.0, 50.0] {
            for (friction, share) in [(0.0, 1.0), (0.6, 2.0 / 3.0)] {
                let (sin, cos) = degrees.to_radians().sin_cos();
                let scene = format!(
                    "kugi.wall {{ x = 10 * L, y = 100 * L, angle = -{degrees}, points = points {{ {{ -1, 0 }}, {{ 100, 0 }} }} }}
                    kugi.ball {{ x = (10 + 0.2 * {sin}) * L, y = (100 + 0.2 * {cos}) * L }}"
                );
                let report = scale.sim(&format!("gravity = G, friction = {friction}"), &scene, 2.0);
                let (ball, pull) = (&report.balls[0], share * 10.0 * sin);
                let travelled = (ball.x - 10.0) * cos - (ball.y - 100.0) * sin;
                assert_near(speed(ball) / (pull * report.time), 1.0, 0.002);
                assert_near(travelled / (0.5 * pull * report.time.powi(2)), 1.0, 0.002);
                assert_eq!(report.counts.impacts, 1);
            }
        }
    }
}

#[test]
fn a_ball_rolls_over_joints_without_a_hop() {
    let boards = [
        "kugi.wall { points = points { { i, 1 }, { i + 1, 1 } } }",
        "kugi.wall { points = points { { i, 0.9 }, { i + 1, 0.9 } }, thickness = 0.2 * L }",
        "kugi.box { x = (i + 0.5) * L, y = 0.5 * L, width = L, height = L }",
        "kugi.polygon { points = points { { i, 0 }, { i + 1, 0 }, { i + 1, 1 }, { i, 1 } } }",
    ];
    for scale in scales() {
        for (board, pace) in
            boards.into_iter().flat_map(|board| [0.7, 5.0, 43.0].map(|pace| (board, pace)))
        {
            let scene = format!(
                "for i = 0, 49 do {board} end
                kugi.ball {{ x = 0.5 * L, y = 1.2 * L, vx = {pace} * V, spin = -math.deg({pace} / 0.2) / T }}"
            );
            println!("{board} at {pace}");
            let mut machine = scale.load("gravity = G, friction = 0.3", &scene);
            while machine.time() < scale.time * 46.0 / pace {
                machine.tick().unwrap();
                let ball = &scale.in_units(machine.report().unwrap()).balls[0];
                assert_near(ball.y, 1.2, 2e-4);
                assert_near(ball.vx / pace, 1.0, 1e-4);
            }
        }
    }
}

#[test]
fn a_ball_rides_the_inside_of_an_arc_without_losing_energy() {
    for scale in scales() {
        for (bend, pace) in [(3.0, 13.0), (3.0, 4.0), (1.0, 40.0), (10.0, 150.0), (0.5, 6.0)] {
            let scene = format!(
                "kugi.arc {{ x = 20 * L, y = ({bend} + 1) * L, radius = {bend} * L }}
                kugi.ball {{ x = 20 * L, y = 1.2 * L, vx = {pace} * V }}"
            );
            println!("bend {bend} at {pace}");
            let report = scale.sim("gravity = G, restitution = 0.3", &scene, 10.0 * bend / pace);
            assert_near((energy(&report, 10.0) - 12.0) / (0.5 * pace * pace), 1.0, 0.01);
            assert_near(
                (report.balls[0].x - 20.0).hypot(report.balls[0].y - bend - 1.0),
                bend - 0.2,
                0.002,
            );
            assert_eq!(report.counts.impacts, 1);
        }
    }
}

#[test]
fn a_ball_leaves_a_launch_rail_along_its_tangent() {
    for scale in scales() {
        let scene = "kugi.wall { points = points { { 0, 1 }, { 10, 1 } } }
        kugi.arc { x = 10 * L, y = 5 * L, radius = 4 * L, from = 270, to = 315 }
        kugi.arc { x = 10 * L, y = 5 * L, radius = 4 * L, from = 315, to = 0 }
        kugi.ball { x = 7 * L, y = 1.2 * L, vx = 20 * V }";
        let report = scale.sim("gravity = G, restitution = 0.3", scene, 0.8);
        assert_near(energy(&report, 10.0) / 212.0, 1.0, 0.002);
        assert!(report.balls[0].y > 8.0 && report.balls[0].vx.abs() < 0.01 * report.balls[0].vy);
    }
}

const HEAP: &str = "for i = 0, COUNT - 1 do
  kugi.ball { x = (LEFT + 0.5 * (i % COLUMNS) + 0.05 * math.random()) * L, y = (BOTTOM + 0.5 * (i // COLUMNS)) * L }
end";

fn heap(count: u32, columns: u32, left: f64, bottom: f64) -> String {
    format!("local COUNT, COLUMNS, LEFT, BOTTOM = {count}, {columns}, {left}, {bottom} {HEAP} ")
}

#[track_caller]
fn assert_settled(report: &kugi::Report, count: usize) {
    assert_eq!(report.balls.iter().filter(|ball| ball.asleep).count(), count);
    assert!(worst_overlap(report) < 0.1, "overlap of {}", worst_overlap(report));
}

#[test]
fn bouncy_balls_fall_asleep_in_a_cup() {
    let cups = [
        "kugi.wall { points = points { { 0, 60 }, { 0, 6 }, { 4, 1 }, { 8, 1 }, { 12, 6 }, { 12, 60 } } }",
        "kugi.arc { x = 6 * L, y = 7 * L, radius = 6 * L, from = 180, to = 360 }
        for x = 0, 12, 12 do kugi.wall { points = points { { x, 7 }, { x, 60 } } } end",
    ];
    for scale in scales() {
        for cup in cups {
            let report = scale.sim(
                "gravity = G, friction = 0.3, restitution = 0.9",
                &(heap(500, 20, 1.0, 7.0) + cup),
                60.0,
            );
            assert_settled(&report, 500);
        }
    }
}

#[test]
fn ten_thousand_balls_fall_asleep_in_a_box() {
    for scale in scales() {
        let board = "gravity = G, friction = 0.3, restitution = 0.3, edges = 'box', width = 50.5 * L, height = 60 * L";
        let mut machine = scale.load(board, &heap(10_000, 100, 0.4, 0.3));
        // A ball under an arch of others is free to roll on, until it meets them.
        for ball in scale.advance(&mut machine, 40.0).balls.iter().filter(|ball| !ball.asleep) {
            assert_near(ball.y, 0.2, 1e-3);
            assert_near(ball.vx / (ball.spin.to_radians() * 0.2), -1.0, 1e-6);
        }
        let report = scale.advance(&mut machine, 200.0);
        assert_settled(&report, 10_000);
        assert!(report.balls.iter().all(|ball| ball.y > 0.18 && ball.x > 0.18 && ball.x < 50.32));
    }
}

#[test]
fn a_sleeping_pile_wakes_when_its_support_changes() {
    let changes = [
        "floor:remove()",
        "floor.enabled = false",
        "floor.solid = false",
        "floor.y = -50 * L",
        "board.gravity = -G",
    ];
    for scale in scales() {
        for change in changes {
            let scene = heap(200, 10, 0.4, 100.3)
                + &format!(
                    "local floor = kugi.wall {{ points = points {{ {{ 0, 100 }}, {{ 6, 100 }} }} }}
                    kugi.after(20 * T, function() {change} end)"
                );
            let mut machine =
                scale.load("gravity = G, friction = 0.3, edges = 'sides', width = 5.6 * L", &scene);
            let before = scale.advance(&mut machine, 19.9);
            assert_settled(&before, 200);
            let after = scale.advance(&mut machine, 1.6);
            for (was, is) in before.balls.iter().zip(&after.balls) {
                assert!(!is.asleep && (is.y - was.y).abs() > 3.0, "{change} left {is:?}");
            }
        }
    }
}

#[test]
fn a_sleeper_falls_when_the_ball_beneath_goes() {
    for scale in scales() {
        for change in ["under:remove()", "under.x = 50 * L", "under.vx = 3 * V"] {
            let scene = format!(
                "kugi.wall {{ points = points {{ {{ 0, 1 }}, {{ 100, 1 }} }} }}
                kugi.ball {{ x = 5 * L, y = 1.6 * L }}
                local under = kugi.ball {{ x = 5 * L, y = 1.2 * L }}
                kugi.after(5 * T, function() {change} end)"
            );
            let mut machine = scale.load("gravity = G", &scene);
            assert_settled(&scale.advance(&mut machine, 4.9), 2);
            assert_near(scale.advance(&mut machine, 3.0).balls[0].y, 1.2, 0.001);
        }
    }
}

#[test]
fn mixed_balls_stay_in_a_drum_and_gain_no_energy() {
    for scale in scales() {
        for turning in [0.0, 40.0] {
            let scene = format!(
                "local rim = {{}}
                for i = 1, 12 do rim[i] = {{ 16 * math.cos(i * math.pi / 6), 16 * math.sin(i * math.pi / 6) }} end
                kugi.wall {{ x = 20 * L, y = 20 * L, points = points(rim), closed = true, path = function(t) return 0, 0, {turning} * t / T end }}
                for i = 0, 119 do
                  local big = i % 20 == 0
                  local x, y = 12 + i % 20 * 0.8, 20 + i // 20 * 0.8
                  if big then x, y = 12 + i // 20 % 3 * 8, i < 60 and 14.5 or 28 end
                  kugi.ball {{ x = x * L, y = y * L, radius = (big and 2 or 0.1 + 0.25 * math.random() ^ 2) * L,
                    mass = 1 + 9 * math.random(), restitution = i % 5 / 4 }}
                end"
            );
            let mut machine = scale.load("gravity = G, friction = 0.2", &scene);
            let mut least = energy(&scale.advance(&mut machine, 0.0), 10.0);
            for _ in 0..30 {
                let report = scale.advance(&mut machine, 0.5);
                assert_eq!(
                    report
                        .balls
                        .iter()
                        .filter(|ball| (ball.x - 20.0).hypot(ball.y - 20.0) < 16.0)
                        .count(),
                    120
                );
                let now = energy(&report, 10.0);
                assert!(turning > 0.0 || now < least * 1.0001, "energy rose from {least} to {now}");
                least = least.min(now);
            }
        }
    }
}

#[test]
fn a_pinched_ball_never_crosses_the_fixed_wall() {
    let movers = [
        "kugi.wall { points = points { { 0, -3 }, { 0, 3 } }, x = 7 * L, y = 5 * L, path = push }",
        "kugi.box { width = 2 * L, height = 6 * L, x = 8 * L, y = 5 * L, path = push }",
        "kugi.polygon { points = points { { 0, -3 }, { 2, -3 }, { 2, 3 }, { 0, 3 } }, x = 7 * L, y = 5 * L, path = push }",
        "kugi.peg { radius = L, x = 8 * L, y = 5 * L, path = push }",
        "kugi.spinner { arms = 1, length = 4 * L, x = 5.1 * L, y = 2 * L, angle = 50, motor = 20 * PACE / T }",
    ];
    for scale in scales() {
        for mover in movers {
            for (pace, restitution, count) in
                [(0.5, 0.0, 1), (0.5, 1.0, 1), (3.0, 0.5, 3), (40.0, 1.0, 1), (40.0, 0.3, 3)]
            {
                let scene = format!(
                    "local PACE = {pace}
                    local function push(t) return -math.min(PACE * V * t, 6 * L) end
                    kugi.wall {{ closed = true, points = points {{ {{ 5, 1 }}, {{ 15, 1 }}, {{ 15, 9 }}, {{ 5, 9 }} }} }}
                    {mover}
                    for i = 1, {count} do kugi.ball {{ x = (4.9 + 0.45 * i) * L, y = 5 * L }} end"
                );
                println!("{mover}: {pace} {restitution} {count}");
                let mut machine =
                    scale.load(&format!("restitution = {restitution}, friction = 0.1"), &scene);
                while machine.time() < scale.time * 7.0 / pace {
                    machine.tick().unwrap();
                    for ball in scale.in_units(machine.report().unwrap()).balls {
                        assert!(
                            ball.x > 5.05 && ball.x < 15.0 && (1.0..9.0).contains(&ball.y),
                            "{ball:?}"
                        );
                        assert!(speed(&ball) / scale.time < 1000.0, "{ball:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn a_ball_wedges_in_a_narrowing_gap() {
    for scale in scales() {
        for (pace, restitution, friction) in
            [(0.0, 0.5, 0.0), (50.0, 0.0, 0.0), (500.0, 0.9, 0.1), (500.0, 0.2, 0.0)]
        {
            for opening in [0.25, 2.0] {
                let scene = format!(
                    "kugi.wall {{ points = points {{ {{ 5 - {opening}, 21 }}, {{ 5, 1 }}, {{ 5 + {opening}, 21 }} }} }}
                    kugi.wall {{ points = points {{ {{ 0, 21 }}, {{ 10, 21 }} }} }}
                    kugi.ball {{ x = 5.01 * L, y = 20 * L, vy = -{pace} * V }}"
                );
                println!("{pace} {restitution} {friction} {opening}");
                let report = scale.sim(
                    &format!("gravity = G, restitution = {restitution}, friction = {friction}"),
                    &scene,
                    40.0,
                );
                let ball = &report.balls[0];
                assert!(
                    ball.asleep
                        && (ball.y - 1.0) * opening / 20.0 > 0.17
                        && (ball.x - 5.0).abs() < 0.02,
                    "{ball:?}"
                );
            }
        }
    }
}

#[test]
fn a_conveyor_carries_a_ball_to_the_right() {
    for scale in scales() {
        let scene = "kugi.wall { points = points { { 0, 1 }, { 100, 1 } }, surface_speed = 3 * V } kugi.ball { x = 5 * L, y = 1.2 * L }";
        let ball = &scale.sim("gravity = G, friction = 0.5", scene, 2.0).balls[0];
        // A disc takes up a third of the belt's speed, and rolls back by the rest.
        assert_near(ball.vx, 1.0, 1e-6);
        assert_near(ball.spin.to_radians() * 0.2, 2.0, 1e-6);
    }
}

#[test]
fn a_lift_carries_a_sleeping_ball() {
    for scale in scales() {
        let scene = "kugi.box { x = 5 * L, y = 5 * L, width = 2 * L, height = L, name = 'lift',
          path = function(t) return 0, 2 * L * (1 - math.cos(math.max(0, t / T - 4))) end }
        kugi.ball { x = 5 * L, y = 5.7 * L }";
        let mut machine = scale.load("gravity = G", scene);
        assert!(scale.advance(&mut machine, 3.9).balls[0].asleep);
        for _ in 0..20 {
            let report = scale.advance(&mut machine, 0.4);
            assert_near(report.balls[0].y - report.parts[0].y, 0.7, 0.004);
        }
    }
}

#[test]
fn a_ball_that_is_almost_balanced_on_a_peg_rolls_off() {
    for scale in scales() {
        let scene =
            "kugi.peg { x = 5 * L, y = 50 * L } kugi.ball { x = 5.00001 * L, y = 50.35 * L }";
        assert!(scale.sim("gravity = G, friction = 0.3", scene, 4.0).balls[0].y < 49.0);
    }
}

#[test]
fn two_balls_that_touch_roll_on_slowly_in_a_crowd() {
    let level = "for i = 1, 1001 do kugi.ball { x = i % 16 + 0.5, y = 100 + i // 16, gravity_scale = 0 } end
        kugi.wall { points = { { 0, 2 }, { 16, 2 } } }
        for i = 0, 1 do kugi.ball { name = 'ball' .. i, x = 2 + i * 0.4, y = 2.2, vx = 0.07, spin = -math.deg(0.35) } end";
    assert_near(ball(&sim(level, 3.0), "ball0").x, 2.21, 1e-3);
}
