//! Impacts with known answers.

use proptest::prelude::*;

use crate::scales::{energy, scales, speed, worst_overlap};
use crate::support::{assert_near, ball, seeded, sim};

#[test]
fn agrees_with_an_independent_billiards_simulator() {
    let cases: serde_json::Value =
        serde_json::from_str(include_str!("../fixtures/billiards.json")).unwrap();
    for scene in cases["scenes"].as_array().unwrap() {
        let list = |key: &str| scene[key].as_array().unwrap().iter();
        // Sizes alone are scaled, so that each scene still ends on a tick.
        for size in [1.0, 0.0275, 250.0] {
            let mut level = format!(
                "local L = {size:?} kugi.board {{ width = 100 * L, height = 100 * L, gravity = 0, edges = 'none', restitution = 1, friction = 0 }}"
            );
            for w in list("walls") {
                level += &format!(
                    "kugi.wall {{ points = {{ {{ {} * L, {} * L }}, {{ {} * L, {} * L }} }} }}",
                    w[0], w[1], w[2], w[3]
                );
            }
            for p in list("pegs") {
                level += &format!(
                    "kugi.peg {{ x = {} * L, y = {} * L, radius = {} * L }}",
                    p[0], p[1], p[2]
                );
            }
            for b in list("balls") {
                let scaled =
                    ["x", "y", "vx", "vy", "radius"].map(|key| format!("{key} = {} * L", b[key]));
                level += &format!("kugi.ball {{ {}, mass = {} }}", scaled.join(", "), b["mass"]);
            }
            println!("{} at size {size}", scene["name"]);
            let report = sim(&level, scene["seconds"].as_f64().unwrap());
            assert_eq!(
                (report.counts.impacts, report.balls.len()),
                (scene["collisions"].as_u64().unwrap(), list("expect").len())
            );
            for (ball, expected) in report.balls.iter().zip(list("expect")) {
                for (key, actual) in
                    [("x", ball.x), ("y", ball.y), ("vx", ball.vx), ("vy", ball.vy)]
                {
                    assert_near(actual / size, expected[key].as_f64().unwrap(), 1e-6);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn two_balls_obey_the_law_of_restitution(
        which in 0..3usize, ratio in -3.0..3.0f64, e in 0.0..=1.0f64, angle in 0.0..360.0f64,
        approach in 1.0..200.0f64, across in -1.0..1.0f64, drift in -5.0..5.0f64, when in 0.05..0.2f64,
    ) {
        let (mass, (ny, nx)) = (10f64.powf(ratio), angle.to_radians().sin_cos());
        let along = |normal: f64, across: f64| (normal * nx - across * ny, normal * ny + across * nx);
        let (first, second) = (along(drift + approach, across * approach), along(drift, 0.0));
        let place = |name, (vx, vy): (f64, f64), out: f64, mass| format!(
            "kugi.ball {{ name = '{name}', x = {:?} * L, y = {:?} * L, vx = {vx:?} * V, vy = {vy:?} * V, mass = {mass:?} }}",
            100.0 + out * nx - vx * when, 100.0 + out * ny - vy * when,
        );
        let scene = place("a", first, 0.0, mass) + &place("b", second, 0.4, 1.0);
        let report = scales()[which].sim(&format!("restitution = {e:?}"), &scene, 0.3);
        let a = along(drift + approach - (1.0 + e) * approach / (1.0 + mass), across * approach);
        let b = along(drift + (1.0 + e) * approach / (1.0 + 1.0 / mass), 0.0);
        for (ball, (vx, vy)) in report.balls.iter().zip([a, b]) {
            assert_near(ball.vx, vx, 1e-9);
            assert_near(ball.vy, vy, 1e-9);
        }
        prop_assert_eq!(report.counts.impacts, 1);
    }
}

#[test]
fn an_offset_of_one_radius_sends_the_target_off_at_30_degrees() {
    for scale in scales() {
        let scene = "for i = 0, 99 do
            kugi.ball { x = (1 + i * 0.00137) * L, y = (10 + 20 * i) * L, vx = 7 * V }
            kugi.ball { x = 3 * L, y = (10.2 + 20 * i) * L }
        end";
        let report = scale.sim("restitution = 1", scene, 0.5);
        assert_eq!(report.counts.impacts, 100);
        for target in report.balls.iter().skip(1).step_by(2) {
            assert_near(target.vy.atan2(target.vx).to_degrees(), 30.0, 1e-9);
        }
    }
}

#[test]
fn only_the_last_ball_of_a_cradle_leaves() {
    for scale in scales() {
        for (push, board) in
            [0.05, 5.0].into_iter().flat_map(|push| [(push, ""), (push, "gravity = G")])
        {
            // The slow one arrives after the row has gone to sleep on its floor.
            let scene = format!(
                "kugi.wall {{ points = points {{ {{ 0, 1 }}, {{ 100, 1 }} }} }}
                kugi.ball {{ x = (9.6 - 0.9 * {push}) * L, y = 1.2 * L, vx = {push} * V }}
                for i = 0, 4 do kugi.ball {{ x = (10 + 0.4 * i) * L, y = 1.2 * L }} end"
            );
            println!("{push} {board}");
            let report = scale.sim(&format!("restitution = 1, {board}"), &scene, 1.3);
            for (index, ball) in report.balls.iter().enumerate() {
                assert_near(ball.vx, if index == 5 { push } else { 0.0 }, 1e-6 * push);
                assert_near(ball.y, 1.2, 1e-3);
            }
        }
    }
}

#[test]
fn an_elastic_ball_among_pegs_keeps_its_energy() {
    for scale in scales() {
        let scene = "for row = 0, 9 do for column = 0, 12 do
            kugi.peg { x = (1 + 1.1 * column + 0.55 * (row % 2)) * L, y = (2 + row) * L }
        end end
        kugi.ball { x = 7.3 * L, y = 15 * L, vx = V }";
        let mut machine = scale.load(
            "restitution = 1, gravity = G, edges = 'box', width = 16 * L, height = 24 * L",
            scene,
        );
        let before = energy(&scale.advance(&mut machine, 0.0), 10.0);
        let report = scale.advance(&mut machine, 100.0 / scale.time.min(1.0));
        assert!(report.counts.impacts > 300);
        assert_near(energy(&report, 10.0) / before, 1.0, 1e-9);
    }
}

#[test]
fn an_elastic_gas_keeps_its_energy() {
    for scale in scales() {
        let scene = "for i = 0, 9999 do
            local angle = math.random() * 2 * math.pi
            kugi.ball { x = (0.5 + i % 100) * L, y = (0.5 + i // 100) * L, radius = 0.25 * L,
              vx = 5 * V * math.cos(angle), vy = 5 * V * math.sin(angle) }
        end";
        let report = scale.sim(
            "restitution = 1, edges = 'box', width = 100 * L, height = 100 * L",
            scene,
            3.0,
        );
        assert!(report.counts.impacts > 100_000 && report.counts.live == 10_000);
        assert_near(energy(&report, 0.0) / 125_000.0, 1.0, 1e-9);
        assert!(worst_overlap(&report) < 1e-8);
    }
}

/// After G. Galperin, "Playing pool with π" (2003).
#[test]
fn two_balls_and_a_wall_count_the_digits_of_pi() {
    for scale in scales() {
        for (power, impacts) in [3, 31, 314, 3141, 31415].into_iter().enumerate() {
            let scene = format!(
                "kugi.wall {{ points = points {{ {{ 1, 0 }}, {{ 1, 10 }} }} }}
                kugi.ball {{ x = 2 * L, y = 5 * L }}
                kugi.ball {{ x = 3 * L, y = 5 * L, vx = -V, mass = 100 ^ {power} }}"
            );
            assert_eq!(scale.sim("restitution = 1", &scene, 60.0).counts.impacts, impacts);
        }
    }
}

#[test]
fn no_shot_misses_at_any_speed() {
    let targets = [
        "kugi.wall { x = x, y = y, points = points { { 0, -1 }, { 0, 1 } } }",
        "kugi.wall { x = x, y = y, points = points { { -1, -1 }, { 0, 0 }, { -1, 1 } } }",
        "kugi.polygon { x = x, y = y, points = points { { 1, -1 }, { 0, 0 }, { 1, 1 } } }",
        "kugi.peg { x = x, y = y, radius = 0.01 * L }",
        "kugi.arc { x = x, y = y, radius = L, from = 300, to = 60 }",
        "kugi.ball { x = x, y = y, radius = 0.02 * L, mass = 1e9 }",
        "kugi.wall { x = x, y = y, points = points { { 0, -1 }, { 0, 1 } }, path = function(t) return -0.5 * V * t, 0, 20 * t / T end }",
    ];
    for scale in scales() {
        for target in targets {
            // Each shot is put away as soon as it is turned, so that it meets no other target.
            let scene = format!(
                "kugi.state.turned = 0
                local shots = {{}}
                for i = 1, 1000 do
                  local x, y, speed = 100 * L, 1000 * i * L, 10 ^ (1 + 3 * i / 1000) * V
                  {target}
                  shots[i] = kugi.ball {{ x = x - (1.5 + math.random()) * L, y = y + (math.random() - 0.5) * 0.3 * L, vx = speed }}
                  shots[i].data.speed = speed
                end
                kugi.on('tick', function() for _, shot in ipairs(shots) do
                  if shot.alive and shot.vx < 0.999 * shot.data.speed then
                    kugi.state.turned = kugi.state.turned + 1
                    shot:remove()
                  end
                end end)"
            );
            println!("{target}");
            let report = scale.sim("restitution = 1, height = 2e6 * L", &scene, 0.6);
            assert_eq!(report.state["turned"], 1000);
        }
    }
}

#[test]
fn no_ball_leaves_a_closed_box_at_any_speed() {
    for scale in scales() {
        for restitution in [0.0, 0.5, 1.0] {
            let scene = "kugi.wall { closed = true, points = points { { 10, 10 }, { 18, 11 }, { 14, 14 }, { 17, 19 }, { 10, 17 } } }
            for i = 1, 10 do
              local angle = math.random() * 7
              kugi.ball { x = 12 * L, y = (11 + 0.5 * i) * L, vx = 1e4 * V * math.cos(angle), vy = 1e4 * V * math.sin(angle) }
            end";
            let report = scale.sim(
                &format!("restitution = {restitution}, gravity = G, friction = 0.1"),
                scene,
                1.0,
            );
            assert_eq!(report.counts.live, 10);
            assert!(
                report
                    .balls
                    .iter()
                    .all(|ball| (10.0..18.0).contains(&ball.x) && (10.0..19.0).contains(&ball.y))
            );
        }
    }
}

#[test]
fn balls_that_start_overlapping_part_gently() {
    for scale in scales() {
        for (count, step, restitution) in
            [(2, 0.0, 1.0), (2, 0.1, 0.5), (30, 0.0, 0.5), (30, 0.01, 1.0)]
        {
            let scene = format!(
                "for i = 1, {count} do kugi.ball {{ x = (50 + {step} * i) * L, y = 50 * L }} end"
            );
            let report = scale.sim(&format!("restitution = {restitution}"), &scene, 12.0);
            assert!(
                worst_overlap(&report) < 0.01,
                "{count} balls overlap by {}",
                worst_overlap(&report)
            );
            assert!(
                report
                    .balls
                    .iter()
                    .all(|ball| speed(ball) < 0.05 && (ball.x - 50.0).hypot(ball.y - 50.0) < 6.0)
            );
        }
    }
}

#[test]
fn a_ball_that_is_put_inside_a_solid_comes_out() {
    let solids = [
        "kugi.peg { x = 5 * L, y = 5 * L, radius = L }",
        "kugi.box { x = 5 * L, y = 5 * L, width = 2 * L, height = 2 * L }",
        "kugi.polygon { points = points { { 4, 4 }, { 6, 4 }, { 6, 6 }, { 4, 6 } } }",
    ];
    for scale in scales() {
        for solid in solids {
            let report = scale.sim(
                "",
                &format!("{solid} kugi.ball {{ name = 'in', x = 5.3 * L, y = 5 * L }}"),
                5.0,
            );
            assert_near(ball(&report, "in").x, 6.2, 0.01);
            assert!(speed(ball(&report, "in")) < 1e-6 && report.counts.impacts == 0);
        }
    }
}

#[test]
fn friction_trades_speed_for_spin() {
    // A disc that grips leaves rolling, at two thirds of its speed along the wall.
    let scene = "kugi.wall { points = points { { 0, 1 }, { 100, 1 } } } kugi.ball { x = 5 * L, y = 2 * L, vx = 3 * V, vy = -4 * V }";
    for scale in scales() {
        for (friction, vx) in [(1.0, 2.0), (0.1, 3.0 - 0.1 * 6.0)] {
            let report = scale.sim(&format!("friction = {friction}"), scene, 0.5);
            assert_near(report.balls[0].vx, vx, 1e-9);
            assert_near(report.balls[0].spin.to_radians() * 0.2, -2.0 * (3.0 - vx), 1e-9);
            assert_near(report.balls[0].vy, 2.0, 1e-9);
        }
    }
}

#[test]
fn drag_decays_speed_exponentially() {
    let report =
        sim("kugi.board { gravity = 0, drag = 0.7 } kugi.ball { x = 5, y = 5, vx = 2 }", 3.0);
    assert_near(report.balls[0].vx, 2.0 * (-2.1f64).exp(), 1e-12);
}

#[test]
fn clones_made_at_one_point_keep_their_own_velocities() {
    let level = "kugi.board { gravity = 0, edges = 'none' }
    kugi.peg { x = 8, y = 10, on_hit = function(_, ball)
      for vx = -1, 1, 2 do ball:clone { vx = vx, vy = 3 } end
    end }
    kugi.ball { x = 8, y = 12, vy = -6 }";
    let report = sim(level, 1.0);
    assert_eq!(report.counts.impacts, 1);
    for (ball, vx) in report.balls.iter().zip([0.0, -1.0, 1.0]) {
        assert_near(ball.vx, vx, 0.05);
        assert_near(ball.vy, 3.0, 0.05);
    }
}
