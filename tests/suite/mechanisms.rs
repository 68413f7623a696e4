//! Bodies, joints and chains, as an author meets them.

use crate::support::{Folder, assert_near, fault, part, sim};

/// `later` runs the rest of a level as a task, and notes that it came to its end.
const HELPERS: &str = r#"
local wait = kugi.wait
local function space() kugi.board { gravity = 0, friction = 0, restitution = 1, edges = "none" } end
local function near(actual, expected, tolerance)
  if not (math.abs(actual - expected) <= (tolerance or 1e-9)) then error(actual .. " is not " .. expected, 2) end
end
local function later(rest) kugi.task(function() rest() kugi.state.passed = true kugi.stop() end) end
"#;

#[track_caller]
fn passes(level: &str) {
    assert_eq!(sim(&(HELPERS.replace('\n', " ") + level), 30.0).state["passed"], true);
}

#[test]
fn bad_input_is_an_error_at_its_line() {
    let things = "local body, fixed = kugi.box { x = 4, y = 9, mass = 1 }, kugi.box { x = 9, y = 9 } \
        local ball, a, b = kugi.ball { x = 2, y = 2 }, { 1, 20 }, { 9, 20 }";
    for (call, field) in [
        ("kugi.hinge { part = fixed }", "mass"),
        ("kugi.slider { part = fixed }", "mass"),
        ("kugi.hinge {}", "part"),
        ("kugi.hinge { part = body, to = body }", "to"),
        ("kugi.hinge { part = body, min = 10, max = -10 }", "min"),
        ("kugi.slider { part = body, min = 1, max = -1 }", "min"),
        ("kugi.spinner { min = 10, max = -10 }", "min"),
        ("kugi.hinge { part = body, max = 10 }.min = 20", "min"),
        ("kugi.hinge { part = body, damping = 1 }", "damping"),
        ("kugi.hinge { part = body, spring = -1 }", "spring"),
        ("kugi.hinge { part = body }.angle = 0 / 0", "angle"),
        ("kugi.link { from = ball, to = ball }", "to"),
        ("kugi.link { from = body, to = body, to_at = { 1, 0 } }", "to"),
        ("kugi.link { from = a, to = ball, length = -1 }", "length"),
        ("kugi.box { mass = 0 }", "mass"),
        ("kugi.peg { mass = 0 / 0 }", "mass"),
        ("body.mass = 0", "mass"),
        ("kugi.box { mass = 1, inertia = 0 }", "inertia"),
        ("kugi.box { mass = 1, path = math.sin }", "path"),
        ("body.path = math.sin", "path"),
        ("kugi.peg { mass = 1, parent = fixed }", "parent"),
        ("kugi.polygon { mass = 1, points = { a, { 2, 21 }, { 2, 20 }, { 1, 22 } } }", "points"),
        ("body:push(0 / 0, 0)", "push"),
        ("kugi.ball { ignores = { 1 } }", "ignores"),
        ("kugi.ball { rolling = -1 }", "rolling"),
        ("kugi.ball { restitution = 2 }", "restitution"),
        ("kugi.chain { from = a, to = b, links = 1000000 }", "links"),
        ("kugi.chain { from = a, to = b, links = 1, length = 9 }", "links"),
        ("kugi.chain { from = a, to = b, length = 7 }", "length"),
        ("kugi.chain { from = a, to = b, mass = 0 }", "mass"),
        ("kugi.chain { from = a, to = b, color = 'rusty' }", "color"),
        ("kugi.chain { from = a, to = b, to_at = a }", "to_at"),
        ("kugi.chain { from = ball, to = ball }", "to"),
        ("ball:remove() kugi.chain { from = ball, to = b }", "from"),
    ] {
        let fault = fault(&format!("{things}\n{call}"), 0.0);
        assert!(fault.starts_with("test.lua:2: ") && fault.contains(field), "{call}: {fault}");
    }
}

#[test]
fn a_ball_turns_by_its_spin_and_its_riders_do_not() {
    passes(
        r#"space()
        local ball = kugi.ball { x = 8, y = 8, rotation = 10, spin = 60 }
        local rider = kugi.peg { parent = ball, x = 1 }
        later(function()
          wait(1)
          near(ball.rotation, 10 + 60 * kugi.time())
          near(require "locate"(rider), 9)
          ball.rotation, ball.spin = -5, 0
          wait(0.5)
          near(ball.rotation, -5)
        end)"#,
    );
}

#[test]
fn a_ball_with_its_own_acceleration_flies_an_exact_parabola() {
    passes(
        r#"local fields = { x = 2, y = 9, vx = 1, vy = 2, gravity_scale = 0.25, ax = 3, ay = -1 }
        local ball, path = kugi.ball(fields), kugi.predict(fields)
        local balloon = kugi.ball { x = 15, y = 1, gravity_scale = -0.5 }
        later(function()
          wait(1)
          local t = kugi.time()
          near(ball.x, 2 + t + 1.5 * t * t)
          near(ball.y, 9 + 2 * t - 1.75 * t * t)
          near(balloon.y, 1 + 2.5 * t * t)
          near(path[#path].x, 10)
          near(path[#path].y, 6)
        end)"#,
    );
}

#[test]
fn rolling_resistance_slows_a_rolling_ball_to_rest() {
    passes(
        r#"kugi.board { edges = "box", friction = 1, rolling = 0.05 }
        local spin = -math.deg(2 / 0.2)
        local ball = kugi.ball { x = 1, y = 0.2, vx = 2, spin = spin }
        local free = kugi.ball { x = 8, y = 0.2, vx = 2, spin = spin, rolling = 0 }
        later(function()
          wait(2)
          near(ball.vx, 2 - 0.5 * kugi.time(), 0.02)
          near(free.vx, 2, 1e-3)
          wait(3)
          near(ball.speed, 0, 1e-3)
          near(ball.x, 5, 0.05)
        end)"#,
    );
}

#[test]
fn either_side_may_ignore_the_group_of_the_other() {
    passes(
        r#"space()
        local function at(x, y, vx, fields)
          fields.x, fields.y = x, y
          fields.vx = vx
          return fields
        end
        local cases = {}
        for _, mover in ipairs { "ball", "peg" } do
          for _, target in ipairs { { "ball" }, { "box" }, { "box", 1 } } do
            for wish = 1, 3 do
              local y = 1 + 1.2 * #cases
              kugi[target[1]](at(4, y, nil, { mass = target[2], group = "b", ignores = { wish == 1 and "a" or "b" } }))
              local own = { mass = 1, group = "a", ignores = { "c", wish == 2 and "b" or "a" } }
              cases[#cases + 1] = { kugi[mover](at(2, y, 4, own)), wish < 3 }
            end
          end
        end
        later(function()
          wait(1)
          for index, case in ipairs(cases) do assert((case[1].x > 5) == case[2], "case " .. index) end
        end)"#,
    );
}

#[test]
fn a_parked_ball_is_still_and_untouched_and_an_unseen_one_is_neither() {
    passes(
        r#"space()
        local parked = kugi.ball { x = 4, y = 4, vy = 3, enabled = false }
        local passer = kugi.ball { x = 2, y = 4, vx = 4 }
        local unseen = kugi.ball { x = 4, y = 14, visible = false }
        kugi.ball { x = 2, y = 14, vx = 4 }
        local far = kugi.ball { x = 999, y = -999, enabled = false }
        later(function()
          wait(1)
          assert(parked.alive and far.alive and parked.x == 4 and parked.y == 4 and passer.vx == 4)
          near(unseen.vx, 4)
          parked.enabled = true
          wait(1)
          near(parked.y, 7)
        end)"#,
    );
}

#[test]
fn restitution_over_one_is_held_by_max_speed() {
    passes(
        r#"kugi.board { gravity = 0, max_speed = 20 }
        local speeds = {}
        local function note(_, ball) speeds[#speeds + 1] = ball.speed end
        for x = 4, 8, 4 do kugi.box { x = x, y = 5, restitution = 2, on_hit = note } end
        kugi.ball { x = 6, y = 5, vx = 3 }
        later(function()
          wait(3)
          for index, speed in ipairs { 6, 12, 20, 20, 20 } do near(speeds[index], speed) end
        end)"#,
    );
}

#[test]
fn a_sensor_lists_the_balls_inside_it_and_sees_no_body() {
    passes(
        r#"space()
        local sensor = kugi.sensor { x = 8, y = 8, width = 2, height = 6 }
        local placed, passer = kugi.ball { x = 8, y = 6 }, kugi.ball { x = 4, y = 8, vx = 4 }
        kugi.peg { x = 4, y = 10, vx = 4, mass = 1 }
        later(function()
          wait(1)
          local inside = sensor:balls()
          assert(#inside == 2 and inside[1] == placed and inside[2] == passer and sensor.hits == 1)
          placed:remove()
          wait(1)
          assert(#sensor:balls() == 0)
        end)"#,
    );
}

#[test]
fn a_body_is_told_what_it_meets_and_so_is_the_part() {
    passes(
        r#"local board = kugi.board { gravity = 0, restitution = 1, friction = 0 }
        local met, time = {}, nil
        local function note(self, other, hit)
          met[#met + 1], time = self.kind .. ">" .. (other == board and "edge" or other.kind), time or hit.time
        end
        kugi.ball { x = 1.3, y = 5, vx = 7 }
        kugi.box { x = 4, y = 5, mass = 1, on_hit = note }
        kugi.peg { x = 4, y = 15, vx = 4, mass = 1, on_hit = note }
        kugi.wall { points = { { 14, 14 }, { 14, 16 } }, on_hit = note }
        later(function()
          wait(2.6)
          near(time, 2 / 7)
          table.sort(met)
          assert(table.concat(met, " ") == "box>ball box>edge peg>wall wall>peg", table.concat(met, " "))
        end)"#,
    );
}

#[test]
fn a_push_moves_a_body_and_turns_it_if_off_centre() {
    passes(
        r#"space()
        local box = kugi.box { x = 4, y = 4, mass = 2, inertia = 4 }
        box:push(1, 0)
        assert(box.vx == 0.5 and box.spin == 0)
        box:push(0, 2, 5, 4)
        near(box.spin, math.deg(0.5))
        later(function()
          wait(1)
          near(box.y, 4 + kugi.time())
          near(box.angle, math.deg(0.5) * kugi.time(), 1e-6)
        end)"#,
    );
}

#[test]
fn writing_to_a_joint_wakes_what_it_holds() {
    passes(
        r#"local hinge = kugi.hinge { part = kugi.box { x = 3, y = 12, mass = 1 } }
        local slider = kugi.slider { part = kugi.box { x = 8, y = 12, mass = 1 }, angle = 90, min = 0 }
        local ball = kugi.ball { x = 13, y = 10 }
        local link = kugi.link { from = { 13, 12 }, to = ball, rope = true }
        later(function()
          wait(3)
          hinge.motor, slider.min, link.length = 30, -2, 3
          assert(hinge.motor == 30 and slider.min == -2 and link.length == 3)
          wait(2)
          near(hinge.angle, 60, 0.5)
          near(hinge.spin, 30, 1e-3)
          near(slider.offset, -2, 0.01)
          near(ball.y, 9, 0.01)
          hinge.max, slider.motor = 75, 1
          wait(1)
          near(hinge.angle, 75, 0.5)
          near(slider.speed, 1, 1e-3)
        end)"#,
    );
}

#[test]
fn a_joint_lets_go_when_removed_or_disabled_and_goes_with_either_end() {
    passes(
        r#"local balls, links = {}, {}
        for i = 1, 5 do
          balls[i] = kugi.ball { x = 2 * i, y = 20 }
          links[i] = kugi.link { from = kugi.peg { x = 2 * i, y = 22 }, to = balls[i], tag = "rod" }
        end
        assert(#kugi.parts() == 5 and #kugi.parts "rod" == 5)
        later(function()
          wait(3)
          links[1]:remove()
          links[2].enabled = false
          links[3].from:remove()
          balls[4]:remove()
          wait(1)
          for i = 1, 3 do near(balls[i].y, 15, 0.01) end
          near(balls[5].y, 20, 0.01)
          for i = 1, 5 do assert(links[i].alive == (i == 2 or i == 5), "link " .. i) end
        end)"#,
    );
}

#[test]
fn joined_things_pass_through_each_other() {
    passes(
        r#"space()
        local post = kugi.box { x = 4, y = 8, width = 3 }
        local blade = kugi.box { x = 4, y = 8, width = 3, mass = 1, spin = 90 }
        kugi.hinge { part = blade, to = post }
        local ball, box = kugi.ball { x = 10, y = 8, vx = 2 }, kugi.box { x = 12, y = 8, mass = 1 }
        kugi.link { from = ball, to = box, rope = true, length = 9 }
        later(function()
          wait(2)
          near(blade.spin, 90, 1e-6)
          assert(ball.x > 13.9 and box.x == 12 and blade.hits + post.hits + box.hits == 0)
        end)"#,
    );
}

#[test]
fn a_body_that_falls_off_is_removed_unless_it_is_tied() {
    passes(
        r#"local body = kugi.box { x = 4, y = 2, mass = 1 }
        local child, ball = kugi.peg { parent = body, x = 1 }, kugi.ball { x = 4, y = 4 }
        local link = kugi.link { from = body, to = ball }
        local tied = kugi.box { x = 12, y = 2, mass = 1 }
        kugi.link { from = { 12, 4 }, to = tied, rope = true, length = 9 }
        later(function()
          wait(3)
          assert(not (body.alive or child.alive or ball.alive or link.alive) and tied.alive)
          near(tied.y, -5, 0.05)
        end)"#,
    );
}

#[test]
fn a_chain_has_the_links_that_it_was_asked_for() {
    passes(
        r#"kugi.wall, kugi.hinge = nil, nil
        local ball = kugi.ball { x = 2, y = 15.5, radius = 0.5 }
        local hanging = kugi.chain { from = { 2, 20 }, to = ball, mass = 5 }
        assert(#hanging.links == 10 and #hanging.hinges == 11 and hanging.links[1].mass == 0.5)
        near(hanging.links[10].y, 16.2)
        near(hanging.hinges[11].y, 15.5)
        local post = kugi.box { x = 14, y = 19, angle = 90, width = 2, height = 0.2 }
        local slack = kugi.chain { from = post, from_at = { 1, 0 }, to = { 10, 20 }, length = 6, links = 9 }
        assert(slack.links[5].y < 18.5)
        near(slack.links[5].x, 12, 1e-6)
        local loose = kugi.chain { from = { 6, 10 }, to = { 8, 10 }, loose = true, color = { 1, 0, 0 } }
        assert(#loose.hinges == #loose.links)
        later(function()
          wait(0.6)
          near(ball.y, 15.5, 0.045)
          assert(loose.links[5].y < 9 and slack.links[5].y > 17)
          hanging:remove()
          assert(ball.alive and not (hanging.links[1].alive or hanging.hinges[11].alive))
        end)"#,
    );
}

#[test]
fn a_ball_on_a_chain_swings_without_touching_the_link_that_holds_it() {
    passes(
        r#"local ball = kugi.ball { x = 11.5, y = 13, radius = 0.4, mass = 3 }
        kugi.chain { from = { 10, 15 }, to = ball }
        later(function()
          for _ = 1, 360 do
            wait()
            near(math.sqrt((ball.x - 10) ^ 2 + (ball.y - 15) ^ 2), 2.5, 0.02)
          end
        end)"#,
    );
}

#[test]
fn a_prediction_bounces_off_a_body_and_leaves_it_alone() {
    passes(
        r#"space()
        local box = kugi.box { x = 8, y = 8, mass = 100 }
        kugi.hinge { part = box }
        local path = kugi.predict { x = 4, y = 8.2, vx = 4 }
        assert(path[#path].x < 4)
        later(function()
          wait(1)
          assert(box.angle == 0 and box.hits == 0)
        end)"#,
    );
}

#[test]
fn the_report_and_the_hash_cover_bodies_and_joints() {
    let level = |spin: u32, max: u32| {
        let wheel = format!("kugi.peg {{ name = 'wheel', x = 4, y = 9, mass = 1, spin = {spin} }}");
        sim(&format!("kugi.hinge {{ name = 'axle', part = {wheel}, max = {max} }}"), 1.0)
    };
    let report = level(20, 90);
    for name in ["wheel", "axle"] {
        let it = part(&report, name);
        for (actual, expected) in [(it.x, 4.0), (it.y, 9.0), (it.angle, 20.0), (it.spin, 20.0)] {
            assert_near(actual, expected, 1e-3);
        }
    }
    assert_eq!(level(20, 90).hash, report.hash);
    assert_ne!(level(21, 90).hash, report.hash);
    assert_ne!(level(20, 10).hash, report.hash);
}

/// The trapdoor is in the way of every ball, and the pendulum of none.
const TRAPDOOR: &str = r#"
kugi.board { width = 8, height = 6, restitution = 0.1 }
local door = kugi.box { x = 4, y = 3, width = 2, height = 0.1, mass = 0.2 }
kugi.hinge { part = door, x = 3, y = 3, min = -70, max = 0, spring = 1.5, damping = 1 }
kugi.link { from = { 1, 5 }, to = kugi.peg { x = 1.5, y = 4, mass = 1 } }
kugi.emitter { x = 4, y = 5, rate = 1, spread = 0.5 }
kugi.pocket { name = "under", x = 5.5, y = 0.5, width = 5 }"#;

#[test]
fn odds_and_check_run_a_mechanism() {
    let folder = Folder::new();
    folder.write("a.lua", TRAPDOOR);
    let odds = |threads| folder.kugi(&["odds", "a.lua", "--balls=200", "--json", threads]).json();
    let alone = odds("--threads=1");
    assert_eq!(alone["pockets"]["under"]["count"], 200);
    assert_eq!(alone["pockets"], odds("--threads=2")["pockets"]);
    assert_eq!(folder.kugi(&["check", "a.lua"]).ok().out, "a.lua: ok\n");
}

#[test]
fn check_takes_no_gap_beside_a_body_for_a_trap() {
    let folder = Folder::new();
    let gap = "kugi.emitter { x = 12, y = 23 } kugi.peg { x = 4, y = 5 }";
    let gate = "kugi.hinge { part = kugi.peg { x = 4.6, y = 5, mass = 1 }, x = 4.6, y = 7 }";
    folder.write("a.lua", format!("{gap} {gate}"));
    assert_eq!(folder.kugi(&["check", "a.lua"]).ok().out, "a.lua: ok\n");
}
