//! Hinges, sliders, links and chains with known answers.

use std::f64::consts::TAU;

use crate::bodies::{MASS, Shape, assert_asleep, noting, rows, shapes, track};
use crate::scales::{Scale, scales};
use crate::support::{assert_near, part};

/// The times at which a value falls through 0, from rows that begin with a time and that value.
fn falls<const N: usize>(rows: &[[f64; N]]) -> Vec<f64> {
    let pairs = rows.windows(2).filter(|pair| pair[0][1] > 0.0 && pair[1][1] <= 0.0);
    pairs.map(|it| it[0][0] + (it[1][0] - it[0][0]) * it[0][1] / (it[0][1] - it[1][1])).collect()
}

fn highest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NEG_INFINITY, f64::max)
}

/// The elliptic integral for a simple pendulum, by Gauss's arithmetic-geometric mean.
fn period(length: f64, degrees: f64) -> f64 {
    let start = (1.0, (degrees.to_radians() / 2.0).cos());
    let (mean, _) = (0..12).fold(start, |(a, b): (f64, f64), _| ((a + b) / 2.0, (a * b).sqrt()));
    TAU * (length / 10.0).sqrt() / mean
}

/// A scene that is let go at `degrees`, and swings as a simple pendulum of this `length` would.
struct Pendulum {
    scene: String,
    /// Lua for its turning speed and its angle from straight down, in radians.
    values: String,
    length: f64,
    degrees: f64,
}

impl Pendulum {
    fn ball(degrees: f64) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let scene = format!(
            "local ball = kugi.ball {{ x = (50 + 2 * {sin}) * L, y = (50 - 2 * {cos}) * L }}
            kugi.link {{ from = {{ 50 * L, 50 * L }}, to = ball }}"
        );
        let values = "((ball.x / L - 50) * ball.vy - (ball.y / L - 50) * ball.vx) / (4 * V),
            math.atan(ball.x - 50 * L, 50 * L - ball.y)";
        Self { scene, values: values.into(), length: 2.0, degrees }
    }

    /// Hinged at a distance of `arm` from its centre of mass.
    fn body(shape: &Shape, arm: f64, degrees: f64) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let scene = shape.at(50.0 + arm * sin, 50.0 - arm * cos, "")
            + "local hinge = kugi.hinge { part = body, x = 50 * L, y = 50 * L }";
        let values = format!("math.rad(hinge.spin) * T, math.rad(hinge.angle + {degrees})");
        Self { scene, values, length: arm + shape.gyration / arm, degrees }
    }

    #[track_caller]
    fn assert_period(&self, scale: Scale) {
        println!("from {} degrees", self.degrees);
        let expected = period(self.length, self.degrees);
        let rows = track::<3>(scale, "gravity = G", &self.scene, &self.values, 1.2 * expected);
        let back = falls(&rows).into_iter().find(|&time| time > 0.1 * expected);
        assert_near(back.expect("a swing back") / expected, 1.0, 0.002);
    }

    #[track_caller]
    fn assert_energy(&self, scale: Scale) {
        let scene = self.scene.clone() + &noting(&self.values, 0.2);
        let report = scale.sim("gravity = G", &scene, 100.0 * period(self.length, self.degrees));
        let given = 1.0 - self.degrees.to_radians().cos();
        for [time, spin, angle] in rows(&report) {
            // This is the height that it could climb to, in lengths, so the top is at 2.
            let height = self.length * spin * spin / 20.0 + 1.0 - angle.cos();
            assert!((height / given - 1.0).abs() < 0.01, "at {time}: {given} became {height}");
            assert!(height < 2.0 && angle.to_degrees().abs() < 179.0, "over the top at {time}");
        }
    }
}

const AMPLITUDES: [f64; 4] = [5.0, 45.0, 120.0, 170.0];

#[test]
fn a_ball_on_a_link_keeps_its_period_and_its_energy() {
    for scale in scales() {
        for pendulum in AMPLITUDES.map(Pendulum::ball) {
            pendulum.assert_period(scale);
            pendulum.assert_energy(scale);
        }
    }
}

#[test]
fn a_plank_on_a_hinge_keeps_its_period_and_its_energy() {
    for scale in scales() {
        for degrees in AMPLITUDES {
            let pendulum = Pendulum::body(&Shape::plank(), 1.2, degrees);
            pendulum.assert_period(scale);
            pendulum.assert_energy(scale);
        }
    }
}

#[test]
fn each_shape_swings_as_its_mass_is_spread() {
    for scale in scales() {
        for shape in shapes() {
            // A short arm makes the period depend on the centre of mass and on the inertia.
            for degrees in [20.0, 100.0] {
                Pendulum::body(&shape, 0.4, degrees).assert_period(scale);
            }
        }
    }
}

#[test]
fn a_cradle_on_links_sends_one_ball_out_for_one_in() {
    for scale in scales() {
        let (sin, cos) = 30f64.to_radians().sin_cos();
        let scene = format!(
            "local balls = {{}}
            for i = 1, 5 do
              local x, sin, cos = 50 + 0.4 * i, i == 1 and {sin} or 0, i == 1 and {cos} or 1
              balls[i] = kugi.ball {{ x = (x - 2 * sin) * L, y = (50 - 2 * cos) * L }}
              kugi.link {{ from = {{ x * L, 50 * L }}, to = balls[i] }}
            end
            local function out(i) return math.abs(balls[i].x / L - 50 - 0.4 * i) end"
        ) + &noting("out(1), out(2), out(3), out(4), out(5)", 0.1);
        let report = scale.sim("gravity = G, restitution = 1", &scene, 100.1 * period(2.0, 30.0));
        // The first ball starts 1 out. Each entry is a ball that left, and how far it got.
        let mut trips: Vec<(usize, f64)> = Vec::new();
        for [time, out @ ..] in rows::<6>(&report) {
            let away: Vec<_> = (0..5).filter(|&index| out[index] > 0.02).collect();
            assert!(matches!(away[..], [] | [0] | [4]), "at {time}: {out:?}");
            match (away.first(), trips.last_mut()) {
                (Some(&ball), Some((last, far))) if ball == *last => *far = far.max(out[ball]),
                (Some(&ball), _) => trips.push((ball, out[ball])),
                (None, _) => {}
            }
        }
        assert_eq!(trips.len(), 201);
        trips.iter().for_each(|&(_, far)| assert_near(far, 1.0, 0.03));
    }
}

#[test]
fn no_blow_turns_a_seesaw_or_spinner_past_its_stop() {
    let seesaws = [
        "local arm = kugi.box { x = 5000 * L, y = 5000 * L, width = 5 * L, height = 0.2 * L, mass = 2 }
        kugi.hinge { part = arm, min = -20, max = 20 }",
        "local arm = kugi.spinner { x = 5000 * L, y = 5000 * L, arms = 2, length = 2.5 * L,
          inertia = 4 * L * L, damping = 0, min = -20, max = 20 }",
    ];
    let blows = [(1.0, 1.0, 0.0), (1.0, -1.0, 0.5), (50.0, 1.0, 1.0), (50.0, -1.0, 0.0)];
    for scale in scales() {
        for (seesaw, pace) in seesaws.iter().flat_map(|it| [1.0, 30.0, 1e3, 1e4].map(|v| (it, v))) {
            for (mass, side, restitution) in blows {
                // Hits are noted too, as a fast blow is over within a tick.
                let scene = format!(
                    "{seesaw} kugi.ball {{ x = (5000 + 2 * {side}) * L, y = 5000.6 * L, vy = -{pace} * V, mass = {mass} }}
                    {} arm.on_hit = note",
                    noting("arm.angle", 0.0)
                );
                println!("{seesaw}: {mass} at {pace}, restitution {restitution}");
                let board = format!("gravity = G, friction = 0.2, restitution = {restitution}");
                let rows = rows(&scale.sim(&board, &scene, 2.0));
                assert_near(highest(rows.iter().map(|[_, angle]| -side * angle)), 20.0, 0.5);
                assert!(rows.iter().all(|[_, angle]| angle.abs() < 20.5));
            }
        }
    }
}

#[test]
fn a_seesaw_comes_to_rest_on_a_peg() {
    // The peg's centre ends 0.25 from the plank's middle line.
    let rest = (0.25 / 2f64.hypot(1.0)).asin().to_degrees() - 0.5f64.atan().to_degrees();
    for scale in scales() {
        for spin in [0.0, -1000.0] {
            let scene = Shape::plank().at(51.0, 50.0, &format!("spin = {spin} / T"))
                + "kugi.hinge { part = body, x = 50 * L, y = 50 * L }
                kugi.peg { x = 52 * L, y = 49 * L }"
                + &noting("body.angle", 0.0);
            let report = scale.sim("gravity = G, friction = 0.3, restitution = 0.1", &scene, 10.0);
            assert_near(-highest(rows(&report).iter().map(|[_, angle]| -angle)), rest, 0.5);
            assert_near(part(&report, "body").angle, rest, 0.1);
            assert_asleep(part(&report, "body"));
        }
    }
}

#[test]
fn a_spring_swings_at_its_frequency() {
    // `W` is in radians a second. Each has its joint, a push, and the rate to watch.
    let springs = [
        ("kugi.slider { part = body, spring = F }", "vx = 0.3 * L * W", "body.vx"),
        ("kugi.slider { part = body, angle = 60, spring = F }", "vy = 0.3 * L * W", "body.vy"),
        (
            "kugi.hinge { part = body, x = 500 * L, y = 500 * L, spring = F }",
            "spin = 20 * W",
            "body.spin",
        ),
        (
            "local other = kugi.peg { x = 500 * L, y = 500 * L, radius = L, mass = 5 }
            kugi.hinge { part = body, to = other, x = 500 * L, y = 500 * L, spring = F }",
            "spin = 20 * W",
            "body.spin - other.spin",
        ),
        (
            "local ball = kugi.ball { x = 600 * L, y = 500 * L, vy = 0.3 * L * W, mass = 7 }
            kugi.link { from = { 600 * L, 505 * L }, to = ball, spring = F }",
            "",
            "ball.vy",
        ),
    ];
    let shapes = shapes();
    let mut shapes = shapes.iter().cycle();
    for scale in scales() {
        for (joint, push, rate) in springs {
            // These are true hertz at each scale, as the tick does not scale.
            for hertz in [0.5, 3.0, 10.0] {
                let body = shapes.next().unwrap().at(500.0, 500.0, push);
                let scene = format!("local F, W = {hertz}, {TAU} * {hertz} {body} {joint}");
                println!("{joint} at {hertz}");
                // Two free bodies would fall off the board.
                let board = if joint.contains("other") { "" } else { "gravity = G" };
                let rows = track::<2>(scale, board, &scene, rate, 6.0 / hertz / scale.time);
                let times = falls(&rows);
                assert_near(5.0 / ((times[5] - times[0]) * scale.time) / hertz, 1.0, 0.01);
                let [first, last] = [0, 4].map(|at| {
                    let cycle =
                        rows.iter().filter(|it| (times[at]..times[at + 1]).contains(&it[0]));
                    highest(cycle.map(|it| it[1]))
                });
                assert_near(last / first, 1.0, 0.05);
            }
        }
    }
}

#[test]
fn a_cup_on_a_spring_weighs_the_ball_that_it_catches() {
    let cups = [
        "wall { points = points { { -1, 1 }, { 0, 0 }, { 1, 1 } }",
        "arc { from = 180, to = 360, thickness = 0.1 * L",
        "polygon { points = points { { -1, 1 }, { 0, 0 }, { 1, 1 }, { 1, -1 }, { -1, -1 } }",
    ];
    for scale in scales() {
        for cup in cups {
            let scene = format!(
                "local cup = kugi.{cup}, name = 'cup', x = 50 * L, y = 50 * L, mass = 2 }}
                kugi.slider {{ part = cup, angle = 90, spring = 1 / T, damping = 0.7 }}
                kugi.ball {{ x = 50.3 * L, y = 52 * L, mass = 3, drag = 1 / T }}"
            );
            println!("{cup}");
            let report = scale.sim("gravity = G, friction = 0.3, restitution = 0.2", &scene, 15.0);
            assert_near((50.0 - part(&report, "cup").y) * 2.0 * TAU * TAU / 50.0, 1.0, 0.01);
            assert_near(report.balls[0].x, 50.0, 0.01);
        }
    }
}

#[test]
fn a_motor_stalls_when_the_moment_of_its_load_passes_its_torque() {
    // Each is a mass of 3 at the far end of a level plank, which is hinged at its near end.
    let loads = [
        "kugi.peg { parent = body, x = 2 * L, radius = 0.01 * L, mass = 3 }",
        "kugi.hinge { part = body, to = kugi.ball { x = 54 * L, y = 50 * L, mass = 3 }, x = 54 * L, y = 50 * L }",
        "kugi.link { from = body, from_at = { 2 * L, 0 }, to = kugi.ball { x = 54 * L, y = 48 * L, mass = 3 }, rope = true }",
    ];
    let plank = Shape::plank();
    let (moment, inertia) = (10.0 * (MASS * 2.0 + 3.0 * 4.0), MASS * (plank.gyration + 4.0) + 48.0);
    for scale in scales() {
        for (load, share) in loads.iter().flat_map(|it| [0.99, 1.01, 2.0].map(|share| (it, share)))
        {
            let scene = plank.at(52.0, 50.0, "")
                + &format!(
                    "kugi.hinge {{ part = body, x = 50 * L, y = 50 * L, motor = 10 / T, torque = {share} * {moment} * V * V }}
                    {load}"
                );
            println!("{load} with {share} of the torque");
            let report = scale.sim("gravity = G", &scene, 1.0);
            // What torque is left over speeds it up, as far as the motor's own speed.
            let expected = ((share - 1.0) * moment / inertia * report.time).to_degrees().min(10.0);
            assert_near(part(&report, "body").spin / expected, 1.0, 0.05);
        }
    }
}

#[test]
fn a_lift_stalls_when_the_weight_of_its_load_passes_its_force() {
    for scale in scales() {
        for share in [0.99f64, 1.01, 2.0] {
            let scene = Shape::plank().at(50.0, 50.0, "")
                + &format!(
                    "kugi.slider {{ part = body, angle = 90, motor = V, force = {share} * 5 * G }}
                    kugi.ball {{ x = 51 * L, y = 50.3 * L, mass = 3 }}"
                );
            let report = scale.sim("gravity = G, restitution = 0", &scene, 3.0);
            let expected = ((share - 1.0) * 10.0 * report.time).min(1.0);
            assert_near(part(&report, "body").vy / expected, 1.0, 0.05);
            assert_near(report.balls[0].y - part(&report, "body").y, 0.3, 0.002);
        }
    }
}

#[test]
fn a_chain_holds_a_heavy_ball_with_little_stretch() {
    for scale in scales() {
        for degrees in [0.0f64, 60.0] {
            let (sin, cos) = degrees.to_radians().sin_cos();
            let scene = format!(
                "local ball = kugi.ball {{ x = (50 + 12 * {sin}) * L, y = (50 - 12 * {cos}) * L, mass = 20 }}
                local chain = kugi.chain {{ from = {{ 50 * L, 50 * L }}, to = ball, links = 30, mass = 30 }}
                local function along()
                  local x, y, sum = 50 * L, 50 * L, 0
                  for i = 1, 31 do
                    local to = chain.links[i] or ball
                    x, y, sum = to.x, to.y, sum + math.sqrt((to.x - x) ^ 2 + (to.y - y) ^ 2)
                  end
                  return sum / L
                end"
            );
            println!("from {degrees} degrees");
            let rows = track(scale, "gravity = G", &scene, "along(), 50 - ball.y / L", 8.0);
            assert_near(highest(rows.iter().map(|&[_, length, _]| length)) / 12.0, 1.0, 0.01);
            assert!(highest(rows.iter().map(|&[_, _, depth]| depth)) > 11.0);
        }
    }
}

#[test]
fn a_ball_on_a_slack_rope_falls_freely_and_gains_no_energy() {
    for scale in scales() {
        for (x, vx, vy) in [(0.0, 0.0, 0.0), (2.0, 0.0, 0.0), (-1.0, 3.0, 5.0), (1.0, -12.0, -3.0)]
        {
            let scene = format!(
                "local ball = kugi.ball {{ x = (50 + {x}) * L, y = 50 * L, vx = {vx} * V, vy = {vy} * V }}
                kugi.link {{ from = {{ 50 * L, 50 * L }}, to = ball, length = 3 * L, rope = true }}"
            );
            println!("from {x} at {vx}, {vy}");
            let values = "ball.x / L - 50, ball.y / L - 50, ball.speed / V";
            let (mut is_slack, mut least) = (true, f64::INFINITY);
            for [time, now_x, y, speed] in track(scale, "gravity = G", &scene, values, 15.0) {
                let free = (x + vx * time, vy * time - 5.0 * time * time);
                is_slack &= free.0.hypot(free.1) < 3.0;
                if is_slack {
                    assert_near((now_x - free.0).hypot(y - free.1), 0.0, 1e-6);
                }
                assert!(now_x.hypot(y) < 3.03, "at {time}: {now_x}, {y}");
                // As with a resting contact, it may be lifted by 1% of its radius.
                let energy = 0.5 * speed * speed + 10.0 * y;
                assert!(energy < least + 0.02, "at {time}: {least} became {energy}");
                least = least.min(energy);
            }
            assert!(!is_slack);
        }
    }
}

#[test]
fn a_rocker_sends_balls_left_and_right_by_turns() {
    // The fin leans away from each ball, which lands on the raised arm and tips it over.
    let scene = "local rocker = kugi.wall { x = 50 * L, y = 50 * L, angle = 30, mass = 0.1,
      points = points { { -0.6, 0 }, { 0.6, 0 } }, thickness = 0.1 * L }
    kugi.wall { parent = rocker, points = points { { 0, 0 }, { 0, 0.8 } }, thickness = 0.1 * L, mass = 0.1 }
    kugi.hinge { part = rocker, min = -60, max = 0 }
    kugi.emitter { x = 50 * L, y = 51.2 * L, rate = 0.8 / T, count = 1000, spread = 0.1 * L }
    kugi.state.sides = ''
    for side, x in pairs { L = 47, R = 53 } do
      kugi.pocket { x = x * L, y = 48.5 * L, width = 6 * L, height = L,
        on_enter = function() kugi.state.sides = kugi.state.sides .. side end }
    end";
    for scale in scales() {
        let report = scale.sim("gravity = G, friction = 0.2, restitution = 0.2", scene, 1255.0);
        assert_eq!(report.state["sides"], "RL".repeat(500));
    }
}

#[test]
fn joints_that_contradict_each_other_stay_bounded() {
    let knots = [
        "kugi.link { from = { 45 * L, 50 * L }, to = ball, length = L }
        kugi.link { from = { 55 * L, 50 * L }, to = ball, length = L }
        kugi.link { from = ball, to = body }",
        "kugi.hinge { part = body, motor = 200 / T } kugi.hinge { part = body, motor = -200 / T }",
        "kugi.hinge { part = body, motor = 200 / T } kugi.hinge { part = body, x = 51 * L, y = 50 * L }",
        "kugi.hinge { part = body, motor = 200 / T, min = -10, max = 10 }",
        "kugi.slider { part = body, motor = 5 * V } kugi.slider { part = body, angle = 90, motor = 5 * V }",
        "kugi.slider { part = body, min = L, max = 2 * L } kugi.hinge { part = body, min = 30, max = 40 }",
        "kugi.link { from = { 50 * L, 55 * L }, to = body }
        for length = 1, 4 do kugi.link { from = ball, to = body, to_at = { L, 0 }, length = length * L } end",
        "kugi.chain { from = { 45 * L, 50 * L }, to = body, links = 8 }
        kugi.link { from = { 60 * L, 50 * L }, to = body, length = L }",
    ];
    for scale in scales() {
        for knot in knots {
            let scene = Shape::plank().at(50.0, 50.0, "")
                + "local ball = kugi.ball { x = 50 * L, y = 47 * L }
                kugi.link { from = { 50 * L, 44 * L }, to = ball, length = 5 * L, rope = true } "
                + knot;
            println!("{knot}");
            let values = "body.x / L - 50, body.y / L - 50, ball.x / L - 50, ball.y / L - 50,
                body.vx / V, body.vy / V, math.rad(body.spin) * T, ball.speed / V";
            for row in track::<9>(scale, "gravity = G", &scene, values, 10.0) {
                assert!(row[1..5].iter().all(|place| place.abs() < 15.0), "{row:?}");
                assert!(row[5..].iter().all(|speed| speed.abs() < 100.0), "{row:?}");
            }
        }
    }
}
