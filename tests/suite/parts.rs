//! Movers, bumpers, boosters, spinners, shields, cars, flippers and sensors.

use crate::scales::{energy, scales, speed};
use crate::support::{advance, assert_near, ball, part, sim};

#[test]
fn a_moving_peg_sends_a_resting_ball_off_at_twice_its_speed() {
    for scale in scales() {
        for pace in [0.05, 3.0, 2000.0] {
            let scene = format!(
                "kugi.peg {{ x = 5 * L, y = 5 * L, restitution = 1, path = function(t) return {pace} * V * t end,
                  on_hit = function(_, _, hit) kugi.state.time = hit.time / T end }}
                kugi.ball {{ x = (5.35 + 0.123 * {pace}) * L, y = 5 * L }}"
            );
            let report = scale.sim("", &scene, 0.3);
            assert_near(report.balls[0].vx / pace, 2.0, 1e-9);
            assert_near(report.state["time"].as_f64().unwrap(), 0.123, 1e-9);
        }
    }
}

#[test]
fn placing_a_part_strikes_nothing() {
    let level = "kugi.board { gravity = 0 } kugi.ball { x = 8, y = 5 }
    local wall = kugi.wall { x = 2, points = { { 0, 0 }, { 0, 9 } } }
    kugi.after(0.1, function() wall.x = 12 end)";
    let report = sim(level, 1.0);
    assert_eq!((report.balls[0].x, report.counts.impacts), (8.0, 0));
}

#[test]
fn a_part_turns_and_goes_with_its_parent() {
    let level = "local arm = kugi.spinner { x = 8, y = 8, motor = 90 }
    kugi.peg { name = 'tip', parent = arm, x = 2 }
    kugi.after(2, function() arm:remove() end)";
    let report = sim(level, 1.0);
    let tip = part(&report, "tip");
    assert_eq!((tip.x, tip.y, tip.angle), (8.0, 10.0, 90.0));
    assert_near(tip.vx, -std::f64::consts::PI, 1e-12);
    assert!(sim(level, 2.1).parts.is_empty());
}

#[test]
fn a_bumper_adds_its_kick_to_the_bounce() {
    for scale in scales() {
        for (approach, leaving) in [(4.0, 0.5 * 4.0 + 6.0), (0.002, 6.0)] {
            let scene = format!(
                "kugi.bumper {{ name = 'bumper', x = 50 * L, y = 5 * L, kick = 6 * V }}
                kugi.ball {{ x = (49.2 - 0.4 * {approach}) * L, y = 5 * L, vx = {approach} * V }}"
            );
            let report = scale.sim("", &scene, 1.0);
            assert_near(report.balls[0].vx, -leaving, 1e-9);
            assert_eq!((report.score, part(&report, "bumper").hits), (10.0, 1));
        }
    }
}

#[test]
fn a_ball_rolled_gently_onto_a_bumper_gets_the_kick_alone() {
    for scale in scales() {
        let scene = "kugi.wall { points = points { { 0, 1 }, { 100, 1 } } }
        kugi.bumper { x = 50 * L, y = 1.2 * L, kick = 6 * V }
        kugi.ball { x = 49.15 * L, y = 1.2 * L, vx = 0.05 * V }";
        let report = scale.sim("gravity = G", scene, 2.0);
        assert_near(report.balls[0].vx, -6.0, 1e-4);
        assert_eq!(report.score, 10.0);
    }
}

#[test]
fn bumpers_never_pump_a_ball_past_max_speed() {
    for scale in scales() {
        for room in [2.0, 0.01, 1e-7, 0.0] {
            let scene = format!(
                "for side = -1, 1, 2 do kugi.bumper {{ x = (50 + side * (0.8 + {room})) * L, y = 0, kick = 50 * V }} end
                local ball = kugi.ball {{ x = 50 * L, y = 0, vx = 3 * V }}
                kugi.state.fastest = 0
                kugi.on('tick', function() kugi.state.fastest = math.max(kugi.state.fastest, ball.speed / board.max_speed) end)"
            );
            let report = scale.sim("restitution = 1", &scene, 10.0);
            let fastest = report.state["fastest"].as_f64().unwrap();
            assert!(
                fastest <= 1.0 && (room < 1.0 || fastest > 0.999),
                "{fastest} with room {room}"
            );
            assert_near(report.balls[0].x, 50.0, room + 0.02);
        }
    }
}

#[test]
fn a_booster_gives_its_velocity_but_none_into_itself() {
    for (fields, expected) in [
        ("vx = -1, vy = 7", (-1.0, 7.0)),
        ("vx = 9, vy = 7", (0.0, 7.0)),
        ("vy = 7, add = true", (-2.0, 7.0)),
        ("vy = 5000", (0.0, 1000.0)),
    ] {
        let level = format!(
            "kugi.board {{ gravity = 0, height = 1e4 }} kugi.booster {{ x = 8, y = 5, {fields} }} kugi.ball {{ x = 7, y = 5, vx = 4 }}"
        );
        let report = sim(&level, 0.5);
        assert_near(report.balls[0].vx, expected.0, 1e-6);
        assert_near(report.balls[0].vy, expected.1, 1e-6);
        assert_eq!(report.counts.impacts, 1);
    }
}

#[test]
fn a_free_spinner_keeps_angular_momentum_and_energy() {
    for scale in scales() {
        for (restitution, friction, pace) in
            [(1.0, 0.0, 5.0), (0.3, 0.0, 5.0), (0.6, 0.4, 300.0), (1.0, 0.0, 0.01)]
        {
            let scene = format!(
                "kugi.spinner {{ name = 'mill', x = 50 * L, y = 50 * L, angle = 10, damping = 0, inertia = 0.7 * L * L }}
                kugi.ball {{ x = 50.7 * L, y = 49.85 * L, vy = {pace} * V }}"
            );
            let report = scale.sim(
                &format!("restitution = {restitution}, friction = {friction}"),
                &scene,
                3.0 / pace + 0.1,
            );
            let (ball, spin) = (&report.balls[0], part(&report, "mill").spin.to_radians());
            let orbital = (ball.x - 50.0) * ball.vy - (ball.y - 50.0) * ball.vx;
            assert!(report.counts.impacts > 0);
            assert_near(
                (orbital + 0.02 * ball.spin.to_radians() + 0.7 * spin) / (0.7 * pace),
                1.0,
                1e-9,
            );
            if restitution == 1.0 {
                assert_near(
                    (energy(&report, 0.0) + 0.35 * spin * spin) / (0.5 * pace * pace),
                    1.0,
                    1e-9,
                );
            }
        }
    }
}

#[test]
fn a_creeping_ball_turns_a_spinner_and_never_clips_through() {
    for scale in scales() {
        let scene = "kugi.spinner { name = 'mill', x = 50 * L, y = 50 * L, arms = 1, damping = 0 }
        kugi.ball { x = 50.7 * L, y = 49.7 * L, vy = 0.01 * V }";
        let mut machine = scale.load("", scene);
        for _ in 0..30 {
            let report = scale.advance(&mut machine, 1.0);
            let (sin, cos) = part(&report, "mill").angle.to_radians().sin_cos();
            assert!((report.balls[0].x - 50.0) * sin - (report.balls[0].y - 50.0) * cos > 0.249);
        }
        assert!(part(&machine.report().unwrap(), "mill").angle > 2.0);
    }
}

#[test]
fn a_ball_s_weight_turns_a_spinner_and_a_motor_ignores_it() {
    for scale in scales() {
        let scene = |motor| {
            format!(
            "kugi.spinner {{ name = 'mill', x = 50 * L, y = 50 * L, arms = 2, damping = 0, inertia = 100 * L * L, {motor} }}
            kugi.ball {{ x = 50.8 * L, y = 50.25 * L }}"
        )
        };
        let report = scale.sim("gravity = G, friction = 1", &scene(""), 0.5);
        assert_near(part(&report, "mill").spin.to_radians() / report.time, -8.0 / 100.64, 1e-3);
        let report = scale.sim("gravity = G, friction = 1", &scene("motor = 5 / T"), 0.5);
        assert_near(part(&report, "mill").angle, 5.0 * report.time, 1e-9);
        assert!(report.balls[0].y > 50.27);
    }
}

#[test]
fn shields_keep_their_distance_and_phase_for_an_hour() {
    for scale in scales() {
        let scene = "local hosts = {
          kugi.peg { x = 4 * L, y = 4 * L },
          kugi.peg { x = 12 * L, y = 4 * L, path = function(t) return L * math.sin(t / T), L * math.cos(2 * t / T) end },
          kugi.ball { x = 8 * L, y = 20 * L, vx = 3 * V },
        }
        local shields = {}
        for i = 1, 4 do
          shields[i] = kugi.shield { around = hosts[i], distance = (1.5 - 0.2 * i) * L, speed = 70 * i - 100, phase = 25 * i }
          hosts[4] = shields[3]
        end
        kugi.on('tick', function() for i, shield in ipairs(shields) do
          local angle, distance = math.rad((25 * i + (70 * i - 100) * kugi.time()) % 360), (1.5 - 0.2 * i) * L
          assert(math.abs(shield.x - hosts[i].x - distance * math.cos(angle)) < 1e-9 * L)
          assert(math.abs(shield.y - hosts[i].y - distance * math.sin(angle)) < 1e-9 * L)
        end end)";
        let mut machine = scale.load(
            "gravity = G, restitution = 1, edges = 'box', width = 16 * L, height = 24 * L",
            scene,
        );
        let report = advance(&mut machine, if scale.length == 1.0 { 3600.0 } else { 200.0 });
        assert!(report.counts.live == 1 && report.counts.impacts > 50);
    }
}

#[test]
fn a_shield_on_a_ball_deflects_others_with_its_own_speed() {
    for scale in scales() {
        let scene = "local host = kugi.ball { name = 'host', x = 10 * L, y = 10 * L, vx = 2 * V }
        kugi.shield { around = host, distance = 0.3 * L, speed = 0, restitution = 1 }
        kugi.ball { name = 'other', x = 12 * L, y = 10 * L }";
        let report = scale.sim("", scene, 2.0);
        assert_near(ball(&report, "host").vx, 2.0, 1e-12);
        assert_near(ball(&report, "other").vx, 4.0, 1e-9);
    }
}

#[test]
fn cars_exchange_velocity_along_the_axis_of_the_hit() {
    for scale in scales() {
        let scene = "local function tell(self, other, hit) kugi.state[self.name] = hit.side .. ' by ' .. other.name end
        kugi.car { name = 'west', x = 14 * L, y = 11 * L, heading = 'west', vx = -5 * V, on_hit = tell }
        kugi.car { name = 'north', x = 10 * L, y = 10 * L, heading = 'north', vy = 2 * V, on_hit = tell }";
        let report = scale.sim("restitution = 1, gravity = G", scene, 1.0);
        let (west, north) = (part(&report, "west"), part(&report, "north"));
        for (actual, expected) in
            [(west.vx, 0.0), (west.vy, 0.0), (west.x, 11.5), (north.vx, -5.0), (north.vy, 2.0)]
        {
            assert_near(actual, expected, 1e-9);
        }
        assert_eq!(
            report.state,
            serde_json::json!({ "west": "front by north", "north": "right by west" })
        );
    }
}

#[test]
fn a_car_skids_twenty_times_harder_than_it_rolls() {
    for scale in scales() {
        let scene = "kugi.car { name = 'car', x = 10 * L, y = 10 * L, vx = V, vy = -3 * V, rolling = 0.1 * V / T }";
        let mut machine = scale.load("", scene);
        let report = scale.advance(&mut machine, 1.0);
        assert_near(report.parts[0].vx, 1.0 - 0.1 * report.time, 1e-9);
        assert_near(report.parts[0].vy, -3.0 + 2.0 * report.time, 1e-9);
        let car = &scale.advance(&mut machine, 15.0).parts[0];
        assert_eq!((car.vx, car.vy), (0.0, 0.0));
        assert_near(car.x, 15.0, 1e-3);
        assert_near(car.y, 10.0 - 2.25, 1e-3);
    }
}

#[test]
fn solids_reflect_a_car_by_its_restitution() {
    let obstacles = [
        "kugi.wall { points = points { { 14, 0 }, { 14, 20 } } }",
        "kugi.wall { points = points { { 14, 10 }, { 20, 10 } } }",
        "kugi.peg { x = 15 * L, y = 10.2 * L, radius = L }",
        "kugi.box { x = 15 * L, y = 10 * L, width = 2 * L, height = 0.4 * L }",
        "kugi.polygon { points = points { { 14, 10 }, { 16, 9 }, { 16, 11 } } }",
        "kugi.arc { x = 16 * L, y = 10 * L, radius = 2 * L, from = 90, to = 270 }",
        "kugi.ball { x = 14.2 * L, y = 10 * L, mass = 1e12, restitution = 1 }",
    ];
    for scale in scales() {
        for (obstacle, pace) in
            obstacles.into_iter().flat_map(|obstacle| [(obstacle, 4.0), (obstacle, 900.0)])
        {
            let scene = format!(
                "{obstacle} kugi.car {{ name = 'car', x = 10 * L, y = 10 * L, vx = {pace} * V }}"
            );
            println!("{obstacle} at {pace}");
            let report = scale.sim("restitution = 0.25", &scene, 1.0);
            let car = part(&report, "car");
            assert_near(car.vx / pace, -0.25, 1e-9);
            assert_near(car.x, 13.0 - 0.25 * (pace * report.time - 3.0), 1e-6);
            assert_eq!((car.hits, car.angle), (1, 0.0));
        }
    }
}

#[test]
fn a_car_that_leans_on_a_wall_stays_there_and_hits_it_once() {
    for scale in scales() {
        let scene =
            "kugi.car { name = 'car', x = 14 * L, y = 5 * L, thrust = 5 * V / T, restitution = 0 }
        kugi.car { name = 'behind', x = 10 * L, y = 5.3 * L, thrust = 5 * V / T, restitution = 0 }";
        let report = scale.sim("edges = 'box', width = 16 * L", scene, 10.0);
        for (name, x) in [("car", 15.0), ("behind", 13.0)] {
            assert_near(part(&report, name).x, x, 1e-3);
            assert_near(part(&report, name).vx, 0.0, 1e-3);
        }
        assert_eq!(part(&report, "behind").hits, 1);
    }
}

#[test]
fn a_flipper_swings_at_its_speed_and_throws_a_ball() {
    for scale in scales() {
        let scene = "local flipper = kugi.flipper { name = 'flipper', x = 5 * L, y = 5 * L, swing = 60, speed = 600 / T }
        kugi.ball { x = 6.5 * L, y = 5.35 * L }
        kugi.after(4 * T, function() flipper.pressed = true end)
        kugi.after(5 * T, function() flipper.pressed = false end)";
        let mut machine = scale.load("gravity = G", scene);
        assert!(scale.advance(&mut machine, 3.9).balls[0].asleep);
        let report = scale.advance(&mut machine, 0.4);
        assert_near(part(&report, "flipper").angle, 60.0, 1e-9);
        assert!(speed(&report.balls[0]) > 12.0 && report.balls[0].y > 7.0, "{:?}", report.balls[0]);
        assert_near(part(&scale.advance(&mut machine, 1.0), "flipper").angle, 0.0, 1e-9);
    }
}

#[test]
fn overlapping_thin_sensors_see_every_fast_ball() {
    for scale in scales() {
        let scene = "kugi.state.seen = { 0, 0, 0, 0, 0, 0 }
        for i = 1, 3 do
          local function count(slot) return function() kugi.state.seen[slot] = kugi.state.seen[slot] + 1 end end
          kugi.sensor { x = 500 * L, y = (100 + 0.0003 * (i - 1) * (i - 2)) * L, width = 1100 * L, height = 0.001 * L,
            on_enter = count(i), on_leave = count(i + 3) }
        end
        kugi.wall { one_way = true, points = points { { 1100, 100 }, { -100, 100 } } }
        for i = 1, 1000 do kugi.ball { x = i * L, y = (101 + math.random()) * L, vy = -10 ^ (1 + i / 400) * V } end";
        let report = scale.sim("gravity = G", scene, 0.3);
        assert_eq!(report.state["seen"], serde_json::json!(vec![1000; 6]));
        assert_eq!(report.counts.impacts, 0);
    }
}

#[test]
fn a_one_way_wall_blocks_a_ball_that_falls_back() {
    for scale in scales() {
        for pace in [6.0, 9.0, 20.0] {
            let scene = format!(
                "kugi.wall {{ one_way = true, points = points {{ {{ 0, 5 }}, {{ 10, 5 }} }} }} kugi.ball {{ x = 5 * L, y = 4 * L, vy = {pace} * V }}"
            );
            assert_near(scale.sim("gravity = G", &scene, 15.0).balls[0].y, 5.2, 1e-3);
        }
    }
}

#[test]
fn sensors_report_the_instant_of_crossing() {
    let shapes = ["radius = 1", "width = 2, height = 5", "width = 5, height = 2, angle = 90"];
    for (shape, drift) in shapes.into_iter().flat_map(|shape| [(shape, 0.0), (shape, -1.0)]) {
        let level = format!(
            "kugi.board {{ gravity = 0 }}
            local function note(key) return function() kugi.state[key] = kugi.time() end end
            kugi.sensor {{ x = 8, y = 5, {shape}, on_enter = note 'enter', on_leave = note 'leave', path = function(t) return {drift} * t end }}
            kugi.ball {{ x = 1.1, y = 5, vx = 7 + {drift} }}"
        );
        let report = sim(&level, 1.5);
        assert_near(report.state["enter"].as_f64().unwrap(), 5.9 / 7.0, 1e-9);
        assert_near(report.state["leave"].as_f64().unwrap(), 7.9 / 7.0, 1e-9);
    }
}

#[test]
fn a_car_that_turns_beside_a_wall_never_crosses_it() {
    let level = "kugi.board { edges = 'box', width = 6, height = 6, restitution = 0 }
    local headings = { 'east', 'north', 'west', 'south' }
    for i = 1, 4 do
      local car = kugi.car { name = 'car' .. i, x = 3, y = 1.2 * i, thrust = 12, rolling = 0.2 }
      kugi.every(0.3 + 0.11 * i, function() car.heading = headings[math.random(4)] end)
    end";
    let mut machine = crate::support::load(level);
    for _ in 0..600 {
        for car in advance(&mut machine, 0.1).parts {
            assert!(car.x.min(car.y) > 0.49 && car.x.max(car.y) < 5.51, "{car:?}");
        }
    }
}
