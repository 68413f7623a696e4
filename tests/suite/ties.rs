//! Impacts at one instant.

use crate::scales::{energy, scales};
use crate::support::assert_near;

#[test]
fn a_ball_that_strikes_two_midway_comes_back_at_a_fifth_of_its_speed() {
    for scale in scales() {
        for (degrees, pace) in [(0.0f64, 5.0), (90.0, 0.3), (37.0, 400.0), (-112.5, 11.0)] {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let scene = format!(
                "local function ball(along, across, pace)
                  kugi.ball {{ x = (500 + along * {cos} - across * {sin}) * L, y = (500 + along * {sin} + across * {cos}) * L,
                    vx = pace * {cos} * V, vy = pace * {sin} * V }}
                end
                ball(-1, 0, {pace}) ball(0, 0.2, 0) ball(0, -0.2, 0)"
            );
            let report = scale.sim("restitution = 1", &scene, 0.1 + 1.0 / pace);
            assert_near(report.balls[0].vx / pace, -0.2 * cos, 1e-6);
            assert_near(report.balls[0].vy / pace, -0.2 * sin, 1e-6);
            assert_near(
                energy(&report, 0.0) / (0.5 * report.balls[0].mass * pace * pace),
                1.0,
                1e-9,
            );
        }
    }
}

#[test]
fn a_centred_shot_at_two_parts_hits_both_and_comes_straight_back() {
    let parts = [
        "kugi.box { x = (10 + side * 0.5) * L, y = 10 * L, width = L, height = 0.5 * L }",
        "kugi.box { x = (10 + side * 0.5625) * L, y = 10 * L, width = L, height = 0.5 * L }",
        "kugi.peg { x = (10 + side * 0.25) * L, y = 10 * L, radius = 0.25 * L }",
        "kugi.wall { points = points { { 10, 10 }, { 10 + side * 3, 8 } } }",
        "kugi.wall { points = points { { 10 + side * 0.1, 10 }, { 10 + side * 0.1, 12 } } }",
        "kugi.spinner { x = (10 + side * 1.1) * L, y = 10 * L, arms = 2, length = L, inertia = 50 * L * L }",
    ];
    for scale in scales() {
        for part in parts {
            for (pace, restitution, friction) in
                [(5.0, 0.5, 0.0), (0.7, 1.0, 0.0), (90.0, 0.8, 0.3)]
            {
                println!("{part} at {pace}");
                let scene = format!(
                    "for side = -1, 1, 2 do {part}.name = 'side' .. side end kugi.ball {{ x = 10 * L, y = 8 * L, vy = {pace} * V }}"
                );
                let board = format!("restitution = {restitution}, friction = {friction}");
                let report = scale.sim(&board, &scene, 0.05 + 2.5 / pace);
                assert_near(report.balls[0].vx / pace, 0.0, 1e-6);
                assert!(report.balls[0].vy < 0.0);
                assert_eq!([report.parts[0].hits, report.parts[1].hits], [1, 1]);
            }
        }
    }
}
