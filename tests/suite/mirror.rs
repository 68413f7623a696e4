//! `kugi.mirror`: a ball on one side does what its image does on the other.

use crate::support::{assert_near, ball, fault, sim};

/// Each is hit by a ball that falls from 4.2, 9.
const PARTS: [&str; 16] = [
    "kugi.box { x = 4, y = 6, width = 3, angle = 20, surface_speed = 2, friction = 1 }",
    "kugi.wall { points = { { 2, 7 }, { 6, 5 } }, one_way = true }",
    "kugi.polygon { x = 4, y = 5, angle = 10, points = { { -1, 0 }, { 2, 0 }, { 0, 2 } } }",
    "kugi.arc { x = 4.6, y = 7, radius = 1.5, from = 170, to = 300 }",
    "kugi.spinner { x = 3.6, y = 6, arms = 3, spin = 20, angle = 10, min = -40, max = 60 }",
    "kugi.spinner { x = 4, y = 6, arms = 3, motor = 200 }",
    "kugi.flipper { x = 3, y = 6, angle = -20, swing = 40, speed = 30, pressed = true }",
    "kugi.booster { x = 4, y = 6, radius = 0.5, vx = -2, vy = 5 }",
    "kugi.box { x = 4, y = 6, width = 3, path = paths.circle { radius = 0.3, period = 1, phase = 30 } }",
    "kugi.box { x = 4, y = 6, width = 3, path = function(t) return t / 2, 0, 20 * t end }",
    "kugi.box { parent = kugi.flipper { x = 2, y = 3 }, x = 2, y = 3, width = 2, angle = 15, path = paths.sway { dx = 0.2, dy = 0.3 } }",
    "kugi.shield { around = kugi.peg { x = 4, y = 4 }, radius = 1, distance = 2, phase = 80, speed = 30 }",
    "kugi.hinge { part = kugi.box { x = 4, y = 6, width = 3, mass = 1 }, x = 3.9, y = 6, min = -10, max = 30 }",
    "kugi.slider { part = kugi.box { x = 4, y = 6, width = 3, mass = 1 }, angle = 60, spring = 2 }",
    "kugi.link { from = { 3, 8 }, to = kugi.box { x = 4, y = 6, width = 3, mass = 9, vx = 1 }, to_at = { 0.2, 0.5 } }",
    "kugi.car { x = 4, y = 6, thrust = 0.5, vx = 0.2, friction = 1 }",
];

#[test]
fn every_kind_of_part_has_a_true_image() {
    for part in PARTS {
        let level = format!(
            "local paths = require 'paths'
            kugi.mirror({{ x = 8 }}, function() {part} end)
            kugi.ball {{ name = 'left', x = 4.2, y = 9 }} kugi.ball {{ name = 'right', x = 11.8, y = 9 }}"
        );
        let report = sim(&level, 1.1);
        let (left, right) = (ball(&report, "left"), ball(&report, "right"));
        let error = (left.x + right.x - 16.0).abs() + (left.y - right.y).abs();
        assert!(left.vx != 0.0 && error < 1e-3, "{part}: {left:?} {right:?}");
    }
}

#[test]
fn a_twin_has_no_name_the_other_key_and_what_its_kind_says() {
    let level = "local calls, shielded = 0, require 'behaviours.shielded'
        local fan = kugi.define { kind = 'fan', base = 'sensor', fields = { wind = 3, spin = 1 },
          mirror = function(fields) fields.wind = -fields.wind end }
        kugi.mirror({ x = 8 }, function()
          calls = calls + 1
          local flipper = kugi.flipper { name = 'left', x = 5, y = 2, key = 'left', data = { n = 1 } }
          local twin = flipper.twin
          assert(twin.twin == flipper and twin.name == nil and twin.key == 'right' and twin.swing == -50)
          assert(twin.data ~= flipper.data and twin.data.n == 1)
          local other = fan { x = 1, y = 1 }.twin
          assert(other.x == 15 and other.wind == -3 and other.spin == 1)
          kugi.emitter { x = 2, y = 20, vx = 1, count = 1 }
          kugi.mirror({ y = 12 }, function() kugi.peg { x = 3, y = 9, behaviours = { shielded {} } } end)
        end)
        assert(calls == 1 and #kugi.parts() == 6 + 4 * 4 and kugi.peg {}.twin == nil)";
    let report = sim(level, 0.5);
    assert_near(report.balls[0].x + report.balls[1].x, 16.0, 1e-9);
    assert!(fault("kugi.mirror({}, print)", 0.0).contains("either 'x' or 'y'"));
}
