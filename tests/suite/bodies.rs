//! Bodies with known answers: impacts, friction, stacks, and bad starts.

use std::f64::consts::PI;

use kugi::{PartReport, Report};

use crate::scales::{Scale, energy, scales};
use crate::support::{advance, assert_near, load, part};

/// The mass of every [`Shape`].
pub const MASS: f64 = 2.0;

/// A body whose mass properties are worked out by hand.
pub struct Shape {
    kind: &'static str,
    fields: &'static str,
    children: &'static str,
    /// Its centre of mass, from its origin.
    pub center: (f64, f64),
    /// Its moment of inertia about that, for each unit of mass.
    pub gyration: f64,
}

impl Shape {
    /// Each piece is a weight, a centre and a gyration. They add up by the parallel axis theorem.
    fn new(kind: &'static str, fields: &'static str, pieces: &[[f64; 4]]) -> Self {
        let total: f64 = pieces.iter().map(|piece| piece[0]).sum();
        let mean = |of: fn(&[f64; 4]) -> f64| -> f64 {
            pieces.iter().map(|piece| piece[0] * of(piece) / total).sum()
        };
        let (x, y) = (mean(|piece| piece[1]), mean(|piece| piece[2]));
        let gyration = mean(|&[_, x, y, own]| own + x * x + y * y) - x * x - y * y;
        Self { kind, fields, children: "", center: (x, y), gyration }
    }

    pub fn plank() -> Self {
        Self::new("box", "mass = 2, width = 4 * L, height = 0.2 * L", &[rect(0.0, 0.0, 4.0, 0.2)])
    }

    /// Lua that declares it as `body`, with its centre of mass at `x, y`.
    pub fn at(&self, x: f64, y: f64, more: &str) -> String {
        let Self { kind, fields, children, center, .. } = self;
        let (x, y) = (x - center.0, y - center.1);
        println!("{kind} {fields} {more}");
        format!(
            "local body = kugi.{kind} {{ name = 'body', x = {x:?} * L, y = {y:?} * L, {fields}, {more} }} {children} "
        )
    }

    /// Where its centre of mass is, given its origin and angle.
    fn center_at(&self, x: f64, y: f64, degrees: f64) -> (f64, f64) {
        let ((sin, cos), (cx, cy)) = (degrees.to_radians().sin_cos(), self.center);
        (x + cx * cos - cy * sin, y + cx * sin + cy * cos)
    }
}

fn rect(x: f64, y: f64, width: f64, height: f64) -> [f64; 4] {
    [width * height, x, y, (width * width + height * height) / 12.0]
}

/// Every kind of body: thin and thick, convex, concave and compound.
pub fn shapes() -> Vec<Shape> {
    let (cap, out) = (PI * 0.02, 0.8 / (3.0 * PI));
    let end = |side: f64| [cap, side * (1.0 + out), 0.0, 0.02 - out * out];
    let hammer = Shape::new(
        "box",
        "mass = 0.5, width = 2 * L, height = 0.2 * L",
        &[[0.5, 0.0, 0.0, 4.04 / 12.0], [1.5, 1.0, 0.2, 0.08]],
    );
    let children = "kugi.peg { parent = body, x = L, y = 0.2 * L, radius = 0.4 * L, mass = 1.5 }
        kugi.box { parent = body, x = -L, angle = 30, width = 0.3 * L, height = 0.6 * L }";
    vec![
        Shape::plank(),
        Shape::new("box", "mass = 2, inertia = 1.4 * L * L", &[[1.0, 0.0, 0.0, 0.7]]),
        Shape::new("peg", "mass = 2, radius = 0.5 * L", &[[1.0, 0.0, 0.0, 0.125]]),
        Shape::new(
            "wall",
            "mass = 2, points = points { { -1, 0 }, { 1, 0 } }, thickness = 0.4 * L",
            &[rect(0.0, 0.0, 2.0, 0.4), end(-1.0), end(1.0)],
        ),
        Shape::new(
            "wall",
            "mass = 2, points = points { { 0, 1 }, { 0, 0 }, { 2, 0 } }",
            &[[1.0, 0.0, 0.5, 1.0 / 12.0], [2.0, 1.0, 0.0, 4.0 / 12.0]],
        ),
        Shape::new(
            "polygon",
            "mass = 2, points = points { { 0, 0 }, { 2, 0 }, { 0, 1 } }",
            &[[1.0, 2.0 / 3.0, 1.0 / 3.0, (4.0 + 1.0 + 5.0) / 36.0]],
        ),
        Shape::new(
            "polygon",
            "mass = 2, points = points { { 0, 0 }, { 0, 2 }, { 0.4, 2 }, { 0.4, 0.4 }, { 2, 0.4 }, { 2, 0 } }",
            &[rect(0.2, 1.2, 0.4, 1.6), rect(1.0, 0.2, 2.0, 0.4)],
        ),
        Shape::new(
            "arc",
            "mass = 2, from = 0, to = 180",
            &[[1.0, 0.0, 2.0 / PI, 1.0 - 4.0 / (PI * PI)]],
        ),
        Shape::new("arc", "mass = 2, thickness = 0.4 * L", &[[1.0, 0.0, 0.0, (0.64 + 1.44) / 2.0]]),
        Shape { children, ..hammer },
    ]
}

/// Lua that calls `note()` at the start, and then `every` so often, or each tick if that is 0.
/// It notes the time and the `values`, which are expressions.
pub fn noting(values: &str, every: f64) -> String {
    format!(
        " local rows = {{}}
        kugi.state.rows = rows
        local function note() rows[#rows + 1] = {{ kugi.time() / T, {values} }} end
        kugi.on('start', note)
        kugi.every(math.max({every:?} * T, 1 / 120), note) "
    )
}

/// What [`noting`] noted. It fails on a number that is not finite.
#[track_caller]
pub fn rows<const N: usize>(report: &Report) -> Vec<[f64; N]> {
    let rows = report.state["rows"].as_array().unwrap();
    let number = |it: &serde_json::Value| it.as_f64().filter(|it| it.is_finite());
    rows.iter().map(|row| std::array::from_fn(|at| number(&row[at]).expect("a number"))).collect()
}

/// Runs a scene, and returns the time and the `values` at each tick.
#[track_caller]
pub fn track<const N: usize>(
    scale: Scale,
    board: &str,
    scene: &str,
    values: &str,
    duration: f64,
) -> Vec<[f64; N]> {
    rows(&scale.sim(board, &(scene.to_owned() + &noting(values, 0.0)), duration))
}

/// Sleep stops a body dead, which nothing else does.
#[track_caller]
pub fn assert_asleep(body: &PartReport) {
    assert_eq!([body.vx, body.vy, body.spin], [0.0; 3], "{body:?}");
}

#[test]
fn a_ball_that_strikes_a_free_body_keeps_momentum_and_energy() {
    // The fastest ball is light, so that no body nears the limit on turning.
    let shots = [(5.0, 1.0, 1.0, 0.0), (300.0, 0.7, 0.6, 0.4), (1e4, 0.05, 1.0, 0.0)];
    for scale in scales() {
        for shape in shapes() {
            for (pace, mass, restitution, friction) in shots {
                let scene = shape.at(5000.0, 5000.0, "")
                    + &format!(
                        "kugi.ball {{ x = 5000.3 * L, y = 4997 * L, vy = {pace} * V, mass = {mass} }}"
                    );
                let board = format!("restitution = {restitution}, friction = {friction}");
                let report = scale.sim(&board, &scene, 5.0 / pace + 0.05);
                let (ball, body) = (&report.balls[0], part(&report, "body"));
                let (x, y) = shape.center_at(body.x - 5000.0, body.y - 5000.0, body.angle);
                let (spin, given) = (body.spin.to_radians(), mass * pace);
                assert!(MASS * body.vy > 0.1 * given, "a miss at {pace}: {body:?}");
                assert_near((mass * ball.vx + MASS * body.vx) / given, 0.0, 1e-9);
                assert_near((mass * ball.vy + MASS * body.vy) / given, 1.0, 1e-9);
                let orbit = (ball.x - 5000.0) * ball.vy - (ball.y - 5000.0) * ball.vx;
                let of_ball = mass * (orbit + 0.02 * ball.spin.to_radians());
                let of_body = MASS * (x * body.vy - y * body.vx + shape.gyration * spin);
                assert_near((of_ball + of_body) / (0.3 * given), 1.0, 1e-9);
                let squares = body.vx.powi(2) + body.vy.powi(2) + shape.gyration * spin * spin;
                let kept = (energy(&report, 0.0) + 0.5 * MASS * squares) / (0.5 * given * pace);
                assert!(kept < 1.0 + 1e-9 && (restitution < 1.0 || kept > 1.0 - 1e-9), "{kept}");
            }
        }
    }
}

#[test]
fn a_ball_strikes_a_free_or_hinged_plank_by_the_law_of_restitution() {
    let (plank, mass) = (Shape::plank(), 0.1);
    for scale in scales() {
        for hinge in [None, Some(0.0), Some(-2.0), Some(0.4)] {
            for (pace, restitution) in [(0.01, 1.0), (5.0, 1.0), (5.0, 0.5), (1e4, 1.0)] {
                let pin = hinge.map_or(String::new(), |at: f64| {
                    format!("kugi.hinge {{ part = body, x = (5000 + {at}) * L, y = 5000 * L }}")
                });
                let scene = plank.at(5000.0, 5000.0, "")
                    + &format!(
                        "{pin} kugi.ball {{ x = 5001.5 * L, y = 4999.69 * L, vy = {pace} * V, mass = {mass} }}"
                    );
                println!("{pin} at {pace}, restitution {restitution}");
                let board = format!("restitution = {restitution}");
                let report = scale.sim(&board, &scene, 0.02 / pace + 0.1);
                let (ball, body) = (&report.balls[0], part(&report, "body"));
                let pivot = hinge.unwrap_or(0.0);
                let (arm, inertia) = (1.5 - pivot, MASS * (plank.gyration + pivot * pivot));
                let recoil = if hinge.is_some() { 0.0 } else { 1.0 / MASS };
                let impulse = (1.0 + restitution) / (1.0 / mass + recoil + arm * arm / inertia);
                assert_eq!(report.counts.impacts, 1);
                assert_near(ball.vx / pace, 0.0, 1e-9);
                assert_near(ball.vy / pace, 1.0 - impulse / mass, 1e-9);
                assert_near(body.spin.to_radians() / pace / (impulse * arm / inertia), 1.0, 1e-9);
            }
        }
    }
}

#[test]
fn a_flat_body_stands_or_slides_on_a_slope_by_coulombs_law() {
    // The top of each slope is its own x axis, and the bottom of each body is 0.2 below its origin.
    let pairs = [
        (
            "wall { points = points { { -5, 0 }, { 50, 0 } }",
            "box { width = 2 * L, height = 0.4 * L",
        ),
        (
            "polygon { points = points { { -5, 0 }, { 50, 0 }, { 50, -3 } }",
            "wall { points = points { { -1, 0 }, { 1, 0 } }, thickness = 0.4 * L",
        ),
        (
            "wall { points = points { { -5, -0.1 }, { 50, -0.1 } }, thickness = 0.2 * L",
            "polygon { points = points { { -1, -0.2 }, { -0.6, -0.2 }, { 0, 0 }, { 0.6, -0.2 }, { 1, -0.2 }, { 0, 0.3 } }",
        ),
    ];
    let slopes = [
        (0.0, 2.0f64),
        (0.5, 5.0),
        (0.5, 26.0),
        (0.5, 27.5),
        (0.5, 60.0),
        (1.0, 44.0),
        (1.0, 50.0),
    ];
    for scale in scales() {
        for (slope, body) in pairs {
            for (friction, degrees) in slopes {
                let (sin, cos) = degrees.to_radians().sin_cos();
                let scene = format!(
                    "kugi.{slope}, x = 10 * L, y = 100 * L, angle = -{degrees} }}
                    kugi.{body}, name = 'body', mass = 3, angle = -{degrees},
                      x = (10 + 0.2 * {sin}) * L, y = (100 + 0.2 * {cos}) * L }}"
                );
                println!("{body} at {degrees} degrees, friction {friction}");
                let report = scale.sim(&format!("gravity = G, friction = {friction}"), &scene, 3.0);
                let (body, pull) = (part(&report, "body"), 10.0 * (sin - friction * cos));
                let travelled = (body.x - 10.0) * cos - (body.y - 100.0) * sin;
                assert_near(body.angle, -degrees, 0.1);
                if pull < 0.0 {
                    assert_near(travelled, 0.0, 0.002);
                    assert_near(body.vx.hypot(body.vy), 0.0, 1e-6);
                } else {
                    assert_near(body.vx.hypot(body.vy) / (pull * report.time), 1.0, 0.01);
                    assert_near(travelled / (0.5 * pull * report.time.powi(2)), 1.0, 0.01);
                }
            }
        }
    }
}

const FLOOR: &str = "kugi.wall { points = points { { 0, 1 }, { 200, 1 } } } ";

#[track_caller]
fn assert_stands_and_sleeps(scene: &str, count: usize) {
    for scale in scales() {
        let mut machine = scale.load("gravity = G, friction = 0.5", &format!("{FLOOR} {scene}"));
        let [built, settled, later] = [0.0, 10.0, 5.0].map(|it| scale.advance(&mut machine, it));
        assert_eq!(settled.parts.len(), count);
        for (was, is) in built.parts.iter().zip(&settled.parts) {
            assert!((is.x - was.x).hypot(is.y - was.y) < 0.1 && is.angle.abs() < 0.5, "{is:?}");
            assert_asleep(is);
        }
        assert_eq!(later.parts, settled.parts);
    }
}

#[test]
fn a_stack_of_20_boxes_stands_and_sleeps() {
    // A stack that is a little untidy cannot stand by symmetry alone.
    for untidy in [0.0, 0.05] {
        let scene = format!(
            "for i = 1, 20 do
              kugi.box {{ name = 'box' .. i, x = (50 + {untidy} * math.sin(2 * i)) * L, y = (0.5 + i) * L, mass = 1 }}
            end"
        );
        assert_stands_and_sleeps(&scene, 20);
    }
}

#[test]
fn a_pyramid_of_210_boxes_stands_and_sleeps() {
    let scene = "for row = 1, 20 do for i = 1, 21 - row do
      kugi.box { name = row .. ' ' .. i, x = (50 + 1.05 * (i + row / 2)) * L, y = (0.5 + row) * L, mass = 1 }
    end end";
    assert_stands_and_sleeps(scene, 210);
}

#[test]
fn a_hundred_dominoes_fall_in_order() {
    let scene = "local row, fallen = {}, {}
    for i = 1, 100 do
      row[i] = kugi.box { name = 'domino' .. i, x = (5 + i) * L, y = 1.8 * L, width = 0.2 * L, height = 1.6 * L, mass = 1 }
    end
    kugi.after(T, function() row[1]:push(0.5 * V, 0, 6 * L, 2.5 * L) end)
    kugi.every(0.05 * T, function() for i, domino in ipairs(row) do
      if not fallen[i] and domino.angle < -20 then fallen[i] = kugi.time() end
    end end)
    kugi.state.fallen = fallen";
    for scale in scales() {
        let report = scale.sim("gravity = G, friction = 0.5", &format!("{FLOOR} {scene}"), 60.0);
        assert_eq!(report.parts.len(), 100);
        for domino in &report.parts {
            assert!((-91.0..-60.0).contains(&domino.angle), "{domino:?}");
        }
        let times: Vec<f64> = serde_json::from_value(report.state["fallen"].clone()).unwrap();
        assert!(times.len() == 100 && times.is_sorted_by(|a, b| a < b), "{times:?}");
    }
}

#[test]
fn a_fast_body_never_crosses_a_thin_wall() {
    let wall =
        "kugi.wall { x = 5000 * L, y = 5000 * L, points = points { { 0, -4000 }, { 0, 4000 } } }";
    for scale in scales() {
        for shape in shapes() {
            for (pace, spin, restitution) in
                [(30.0, 0.0, 0.0), (300.0, 2000.0, 0.5), (1e4, 0.0, 0.0), (1e4, -500.0, 1.0)]
            {
                let motion = format!("vx = {pace} * V, spin = {spin} / T");
                let scene = shape.at(4995.3, 5000.0, &motion) + wall;
                let board = format!("restitution = {restitution}, friction = 0.2");
                let values = "body.x / L, body.y / L, body.angle, body.vx / V";
                let rows = track(scale, &board, &scene, values, 0.35);
                for &[time, x, y, angle, vx] in &rows {
                    let (x, _) = shape.center_at(x, y, angle);
                    assert!(x < 5000.0 && vx.abs() < 1.01 * pace, "at {time}: {x}, going {vx}");
                }
                assert!(rows.last().unwrap()[4] < 0.9 * pace);
            }
        }
    }
}

#[test]
fn bodies_that_start_overlapping_part_gently() {
    // Each holds a disc of radius 0.5 about its origin.
    let kinds = [
        "box {",
        "peg { radius = 0.5 * L,",
        "polygon { points = points { { -0.9, -0.5 }, { 0.9, -0.5 }, { 0, 1.1 } },",
        "wall { points = points { { -0.3, 0 }, { 0.3, 0 } }, thickness = L,",
    ];
    for scale in scales() {
        for kind in kinds {
            for (count, step, first) in
                [(2, 0.0, "1"), (2, 0.6, "1"), (2, 0.2, "nil"), (6, 0.1, "1")]
            {
                let scene = format!(
                    "for i = 1, {count} do
                      kugi.{kind} name = 'body' .. i, x = (50 + {step} * i) * L, y = 50 * L,
                        angle = 40 * {step} * i, mass = i > 1 and i or {first} }}
                    end"
                );
                println!("{count} of {kind} {step} apart, the first of mass {first}");
                let report = scale.sim("restitution = 1", &scene, 12.0);
                assert_eq!(report.parts.len(), count);
                for (index, a) in report.parts.iter().enumerate() {
                    assert!(a.vx.hypot(a.vy) < 0.05 && a.spin.abs() < 5.0, "{a:?}");
                    assert!((a.x - 50.0).hypot(a.y - 50.0) < 6.0, "{a:?}");
                    for b in &report.parts[..index] {
                        assert!((a.x - b.x).hypot(a.y - b.y) > 0.99, "{a:?} is in {b:?}");
                    }
                }
            }
        }
    }
}

#[test]
fn a_box_lands_however_short_the_steps_are() {
    // The stiff spring makes the steps short, so the box moves very little in each.
    for (height, restitution) in [(2.67, 0.2), (1.3, 0.5), (0.6, 0.3)] {
        let level = format!(
            "kugi.board {{ edges = 'box', friction = 0.5, restitution = {restitution} }}
            kugi.box {{ name = 'crate', x = 9, y = {height}, mass = 1 }}
            kugi.slider {{ part = kugi.box {{ x = 3, y = 6, vx = 1, mass = 1 }}, spring = 100 }}"
        );
        assert_near(part(&advance(&mut load(&level), 3.0), "crate").y, 0.5, 0.01);
    }
}
