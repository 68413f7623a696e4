//! Contact that goes on for long: it keeps energy, scores nothing, and sleeps only in equilibrium.

use crate::scales::{energy, scales, speed};
use crate::support::assert_near;

/// A row of touching balls in a bowl of radius 5, the highest of them so many degrees from the bottom.
fn bowl(count: u32, degrees: f64) -> String {
    format!(
        "kugi.arc {{ x = 8 * L, y = 4.8 * L, radius = 5 * L, from = 180, to = 360 }}
        for i = 0, {count} - 1 do
          local a = math.rad({degrees}) + (i - ({degrees} > 30 and {count} - 1 or 0)) * 2 * math.asin(0.2 / 4.8)
          kugi.ball {{ x = (8 + 4.8 * math.sin(a)) * L, y = (4.8 - 4.8 * math.cos(a)) * L }}
        end"
    )
}

#[test]
fn balls_that_swing_in_a_bowl_keep_their_energy() {
    let rows = [(1, 0.0), (1, 2.0), (2, 0.0), (3, 0.0), (6, 0.0)];
    for (index, scale) in scales().into_iter().enumerate() {
        for ((count, friction), degrees) in
            rows.into_iter().flat_map(|row| [1.0, 12.0, 45.0, 80.0].map(|it| (row, it)))
        {
            let restitution = [0.5, 0.0, 1.0][(index + count as usize + degrees as usize) % 3];
            println!("{count} from {degrees}: friction {friction}, restitution {restitution}");
            let board = format!("gravity = G, friction = {friction}, restitution = {restitution}");
            let mut machine = scale.load(&board, &bowl(count, degrees));
            let first = energy(&scale.advance(&mut machine, 0.0), 10.0);
            for _ in 0..100 {
                let ratio = energy(&scale.advance(&mut machine, 3.0), 10.0) / first;
                assert!((0.95..1.005).contains(&ratio), "{ratio} at {}", machine.time());
            }
        }
    }
}

#[test]
fn a_ball_that_is_held_to_a_part_stops_hitting_it() {
    let parts = [
        "kugi.peg { x = 8 * L, y = 12 * L, radius = 0.5 * L }",
        "kugi.box { x = 8 * L, y = 12 * L, width = 3 * L, height = L }",
        "kugi.wall { x = 8 * L, y = 11.5 * L, points = points { { -3, 0 }, { 3, 0 } } }",
    ];
    let holds = [
        "part.behaviours = { require('behaviours.magnet') { strength = FORCE * G, radius = 3 * L } }",
        "kugi.on('tick', function(dt) ball:push(0, FORCE * G * dt * ball.mass) end)",
        "kugi.on('tick', function(dt) ball.vy = ball.vy + FORCE * G * dt end)",
    ];
    for scale in scales() {
        for (part, hold) in parts.into_iter().flat_map(|part| holds.map(|hold| (part, hold))) {
            for (force, restitution, gravity) in
                [(0.1, 0.5, 0.0), (0.8, 0.8, 0.0), (20.0, 0.3, 1.0)]
            {
                println!("{part}\n{hold}\nforce {force}, restitution {restitution}");
                let scene = format!(
                    "local FORCE, part, ball = {force}, {part}, kugi.ball {{ x = 8 * L, y = 11 * L }} {hold}"
                );
                let board = format!("gravity = {gravity} * G, restitution = {restitution}");
                let mut machine = scale.load(&board, &scene);
                let early = scale.advance(&mut machine, 10.0);
                let late = scale.advance(&mut machine, 5.0);
                assert_near(late.balls[0].y, 11.3, 0.005);
                assert_eq!(late.counts.impacts, early.counts.impacts);
            }
        }
    }
}

#[test]
fn a_magnet_of_any_strength_holds_a_ball_still_against_gravity() {
    let parts = ["box { height = L,", "peg { radius = 0.5 * L,"];
    for scale in scales() {
        for (part, strength) in parts.into_iter().flat_map(|it| (6..24).map(move |n| (it, n))) {
            let scene = format!(
                "local magnet = require('behaviours.magnet') {{ strength = {strength} / 4 * G, radius = 4 * L }}
                kugi.{part} x = 8 * L, y = 12 * L, behaviours = {{ magnet }} }}
                kugi.ball {{ x = 8.2 * L, y = 11 * L, drag = 0.5 / T }}"
            );
            let mut machine = scale.load("gravity = G, friction = 0.1", &scene);
            let (early, late) =
                (scale.advance(&mut machine, 40.0), scale.advance(&mut machine, 5.0));
            assert_eq!(late.counts.impacts, early.counts.impacts, "{part} {strength}");
            assert!(late.balls[0].y > 11.29 && speed(&late.balls[0]) < 0.01, "{part} {strength}");
        }
    }
}

#[test]
fn a_car_that_holds_a_ball_against_a_wall_stops_hitting_it() {
    for scale in scales() {
        for (mass, thrust) in
            [0.5, 1.0, 5.0, 50.0].into_iter().flat_map(|it| [(it, 0.1), (it, 2.0)])
        {
            let scene = format!(
                "kugi.wall {{ points = points {{ {{ 16, 0 }}, {{ 16, 9 }} }} }}
                local ball = kugi.ball {{ x = 12 * L, y = 5 * L }}
                kugi.car {{ x = 10 * L, y = 5 * L, thrust = {thrust} * G, mass = {mass} * ball.mass }}"
            );
            let mut machine = scale.load("", &scene);
            let (early, late) =
                (scale.advance(&mut machine, 20.0), scale.advance(&mut machine, 5.0));
            assert_eq!(late.counts.impacts, early.counts.impacts, "mass {mass}, thrust {thrust}");
            assert_near(late.balls[0].x, 15.8, 0.02);
        }
    }
}

#[test]
fn a_heavy_ball_settles_on_a_light_one_at_any_height() {
    for scale in scales() {
        for (floor, mass) in [1.0, 2.0, 2.3, 7.7].into_iter().flat_map(|it| [(it, 300), (it, 1000)])
        {
            let scene = format!(
                "kugi.wall {{ points = points {{ {{ 0, {floor} }}, {{ 16, {floor} }} }} }}
                local light = kugi.ball {{ x = 8 * L, y = ({floor} + 0.2) * L }}
                kugi.ball {{ x = 8 * L, y = ({floor} + 0.6) * L, mass = {mass} * light.mass }}"
            );
            let heavy = &scale.sim("gravity = G", &scene, 30.0).balls[1];
            assert!(heavy.asleep, "{mass} over {floor}: {heavy:?}");
            assert_near(heavy.y, floor + 0.58, 0.02);
        }
    }
}

#[test]
fn a_ball_that_turning_holds_in_a_corner_stops_hitting_it() {
    for scale in scales() {
        for (sides, turning) in [(3, 180), (4, -720), (6, 180), (6, 1440), (12, 360)] {
            for gravity in [0, 1] {
                println!("{sides} sides at {turning}, gravity {gravity}");
                let scene = format!(
                    "local rim = {{}}
                    for i = 1, {sides} do rim[i] = {{ 6 * math.cos(2 * i * math.pi / {sides}), 6 * math.sin(2 * i * math.pi / {sides}) }} end
                    kugi.wall {{ x = 8 * L, y = 12 * L, points = points(rim), closed = true, path = function(t) return 0, 0, {turning} * t / T end }}
                    kugi.ball {{ x = 8 * L, y = 10 * L, vx = 3 * V }}"
                );
                let board = format!("gravity = {gravity} * G, friction = 0.1, restitution = 0.5");
                let mut machine = scale.load(&board, &scene);
                let early = scale.advance(&mut machine, 25.0);
                let late = scale.advance(&mut machine, 5.0);
                let corner = 6.0 - 0.2 / (std::f64::consts::PI / f64::from(sides)).cos();
                assert_near((late.balls[0].x - 8.0).hypot(late.balls[0].y - 12.0), corner, 0.02);
                assert_eq!(late.counts.impacts, early.counts.impacts);
            }
        }
    }
}

#[test]
fn no_ball_sleeps_on_a_running_belt() {
    for scale in scales() {
        for (belt, count) in [(0.2, 5), (-0.01, 5), (1e-4, 1), (1e-4, 12), (3.0, 2)] {
            let scene = format!(
                "kugi.wall {{ points = points {{ {{ 0, 1 }}, {{ 100, 1 }} }}, surface_speed = {belt} * V }}
                for i = 1, {count} do kugi.ball {{ x = (5 + 0.5 * i) * L, y = 1.2 * L }} end"
            );
            for ball in scale.sim("gravity = G, friction = 0.1", &scene, 20.0).balls {
                assert!(!ball.asleep);
                assert_near(3.0 * ball.vx / belt, 1.0, 1e-3);
            }
        }
    }
}

#[test]
fn a_ball_that_stops_on_a_gentle_slope_rolls_back() {
    for scale in scales() {
        for (degrees, count) in [(1.0f64, 1), (0.05, 1), (0.02, 3), (0.001, 1), (0.001, 4)] {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let pull = 2.0 / 3.0 * 10.0 * sin;
            // It is at the top after 10 units of time, and back again after 20.
            let scene = format!(
                "kugi.wall {{ x = 100 * L, y = 10 * L, angle = {degrees}, points = points {{ {{ -90, 0 }}, {{ 90, 0 }} }} }}
                for i = 0, {count} - 1 do
                  local along, pace = 0.41 * i, 10 * {pull}
                  kugi.ball {{ x = (100 + along * {cos} - 0.2 * {sin}) * L, y = (10 + along * {sin} + 0.2 * {cos}) * L,
                    vx = pace * {cos} * V, vy = pace * {sin} * V, spin = -math.deg(pace / 0.2) / T }}
                end"
            );
            println!("{count} on {degrees} degrees");
            let report = scale.sim("gravity = G, friction = 0.5", &scene, 30.0);
            for ball in &report.balls {
                assert_near(ball.vx / (pull * cos * (10.0 - report.time)), 1.0, 0.002);
            }
        }
    }
}

/// Each has its top at (500, 950), and comes with the radius of that top.
const TOPS: [(&str, f64); 6] = [
    ("kugi.peg { x = 500 * L, y = 949.85 * L, radius = 0.15 * L }", 0.15),
    ("kugi.peg { x = 500 * L, y = 947 * L, radius = 3 * L }", 3.0),
    ("kugi.arc { x = 500 * L, y = 949 * L, radius = L, from = 20, to = 160 }", 1.0),
    ("kugi.wall { points = points { { 500, 940 }, { 500, 950 } } }", 0.0),
    ("kugi.wall { points = points { { 500, 940 }, { 500, 949.95 } }, thickness = 0.1 * L }", 0.05),
    ("kugi.polygon { points = points { { 500, 950 }, { 499, 948 }, { 501, 948 } } }", 0.0),
];

#[test]
fn a_ball_that_lands_dead_centre_falls_to_the_side_that_the_seed_picks() {
    for scale in scales() {
        for ((top, radius), friction) in TOPS.into_iter().flat_map(|it| [(it, 0.0), (it, 0.6)]) {
            let scene = format!("{top} kugi.ball {{ x = 500 * L, y = 950.7 * L }}");
            let board = format!("gravity = G, restitution = 0, friction = {friction}");
            let time = 0.1f64.sqrt() + 10.0 * ((radius + 0.2) / 10.0).sqrt();
            let side = |seed| {
                let report = scale.advance(&mut scale.load_seed(&board, &scene, seed), time);
                let ball = &report.balls[0];
                assert!(ball.y < 949.8 - radius && (ball.x - 500.0).abs() > 0.2, "{top}: {ball:?}");
                ball.x > 500.0
            };
            let sides: Vec<_> = (1..=12).map(side).collect();
            assert!(sides.contains(&true) && sides.contains(&false));
            assert_eq!(side(1), sides[0]);
        }
    }
}

#[test]
fn so_does_one_that_bounces_there_first() {
    for scale in scales() {
        for ((top, _), restitution) in TOPS.into_iter().flat_map(|it| [(it, 0.3), (it, 0.8)]) {
            let scene = format!("{top} kugi.ball {{ x = 500 * L, y = 952 * L }}");
            let board = format!("gravity = G, friction = 0.1, restitution = {restitution}");
            assert!(scale.sim(&board, &scene, 12.0).balls[0].y < 945.0, "{top}");
        }
    }
}

#[test]
fn a_ball_that_is_placed_on_a_tee_stays_and_so_does_a_stack() {
    for scale in scales() {
        for (top, _) in TOPS {
            let scene = format!("{top} kugi.ball {{ x = 500 * L, y = 950.2 * L }}");
            let ball = &scale.sim("gravity = G, friction = 0.1", &scene, 20.0).balls[0];
            assert!(ball.asleep && (ball.x - 500.0).abs() < 1e-9, "{top}: {ball:?}");
        }
        for spacing in [0.4, 0.6] {
            let scene = format!(
                "kugi.wall {{ points = points {{ {{ 490, 1 }}, {{ 510, 1 }} }} }}
                for i = 0, 7 do kugi.ball {{ x = 500 * L, y = (1.2 + {spacing} * i) * L }} end"
            );
            for ball in scale.sim("gravity = G, friction = 0.1", &scene, 20.0).balls {
                assert!(ball.asleep && speed(&ball) == 0.0, "{ball:?}");
                assert_near(ball.x, 500.0, 1e-9);
            }
        }
    }
}
