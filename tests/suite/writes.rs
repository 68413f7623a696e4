//! Parts and balls that a script changes a little at a time.

use crate::scales::{energy, scales, speed};
use crate::support::{assert_near, fault, sim};

#[test]
fn an_elastic_ball_that_grows_at_each_hit_goes_on_bouncing() {
    let rooms = [
        "kugi.arc { x = 8 * L, y = 12 * L, radius = 6 * L }",
        "kugi.wall { closed = true, points = points { { 2, 6 }, { 14, 6 }, { 14, 18 }, { 2, 18 } } }",
    ];
    for scale in scales() {
        for (room, growth) in rooms.into_iter().flat_map(|it| [(it, 0.05), (it, 0.15)]) {
            let scene = format!(
                "local room = {room}
                function room.on_hit(_, ball, hit)
                  ball.radius = math.min(ball.radius + {growth} * L, 5 * L)
                  local load = G + ball.speed ^ 2 / (6 * L - ball.radius)
                  kugi.state.bounce = hit.speed ^ 2 / (2 * load) / ball.radius
                end
                kugi.ball {{ x = 9 * L, y = 14 * L, vx = 3 * V }}"
            );
            let mut machine = scale.load("gravity = G, restitution = 1", &scene);
            let (first, early) =
                (scale.advance(&mut machine, 0.0), scale.advance(&mut machine, 190.0));
            let late = scale.advance(&mut machine, 10.0);
            if late.counts.impacts > early.counts.impacts + 3 {
                assert_near(late.balls[0].radius, 5.0, 1e-9);
            } else {
                // In a ring, the hits may get ever flatter, until they no longer lift it off the wall.
                assert!(room.contains("arc") && speed(&late.balls[0]) > 3.0);
                assert!(late.state["bounce"].as_f64().unwrap() < 0.005);
            }
            assert!(energy(&late, 10.0) >= 0.999 * energy(&first, 10.0));
        }
    }
}

#[test]
fn a_sensor_that_is_moved_by_small_writes_counts_every_ball() {
    let writes = [
        "pocket.y = (3 + 0.5 * math.sin(3 * t)) * L",
        "pocket.y = (3 + 0.5 * math.sin(7 * t)) * L pocket.height = 0.01 * L",
        "pocket.height = (1 + 0.9 * math.sin(9 * t)) * L",
        "pocket.angle = 3 * math.sin(5 * t)",
    ];
    for scale in scales() {
        for write in writes {
            let scene = format!(
                "local pocket = kugi.pocket {{ x = 20 * L, y = 3 * L, width = 30 * L, height = L }}
                kugi.on('tick', function() local t = kugi.time() / T {write} end)
                kugi.emitter {{ x = 20 * L, y = 6 * L, rate = 30 / T, spread = 14 * L, count = 300 }}"
            );
            assert_eq!(scale.sim("gravity = G", &scene, 14.0).counts.pocketed, 300, "{write}");
        }
    }
}

#[test]
fn a_small_write_moves_a_ball_along_and_gives_it_no_speed() {
    let parts = [
        "kugi.wall { x = 4 * L, y = 5 * L, points = points { { 0, -2 }, { 0, 2 } } }",
        "kugi.box { x = 3.95 * L, y = 5 * L, width = 0.1 * L, height = 4 * L }",
        "kugi.arc { x = 7 * L, y = 5 * L, radius = 3 * L }",
    ];
    for scale in scales() {
        for (part, stride) in parts.into_iter().flat_map(|it| [(it, 0.01), (it, 0.19)]) {
            let scene = format!(
                "local part, left = {part}, 4
                kugi.ball {{ x = 5 * L, y = 5 * L }}
                kugi.on('tick', function()
                  local stride = math.min({stride}, left)
                  part.x, left = part.x + stride * L, left - stride
                end)"
            );
            let mut machine = scale.load("", &scene);
            let report = scale.advance(&mut machine, 4.0 / scale.time);
            assert_near(report.balls[0].x, 8.2, 0.002);
            assert_eq!((speed(&report.balls[0]), report.counts.impacts), (0.0, 0), "{part}");
        }
    }
}

#[test]
fn a_large_write_only_places_a_part() {
    for scale in scales() {
        let scene = "local wall = kugi.wall { name = 'wall', x = 4 * L, y = 5 * L, points = points { { 0, -2 }, { 0, 2 } } }
        local sensor = kugi.sensor { name = 'sensor', x = 4 * L, y = 5 * L, width = 0.1 * L, height = L }
        kugi.ball { x = 5 * L, y = 5 * L }
        kugi.after(0.5 * T, function() wall.x, sensor.x = 6 * L, 6 * L end)";
        let report = scale.sim("", scene, 1.0);
        assert_near(report.balls[0].x, 5.0, 1e-12);
        assert_eq!([report.parts[0].hits, report.parts[1].hits], [0, 0]);
    }
}

#[test]
fn a_written_colour_or_text_reads_back_as_a_declared_one_does() {
    let level = "local label = kugi.label { x = 1, y = 1 }
        local function shown(value) return type(value) == 'table' and table.concat(value, ' ') or value end
        local values = {
          color = { 'gold', '#12345678', '#abc', { 1, 0, 0.5 }, { 1, 0, 0.5, 0.25 } },
          text = { '', 'é\\n', ('long '):rep(30), 7, -7, 7.5, 7.0 },
          enabled = { false, true },
        }
        for _ = 1, 2 do
          for field, list in pairs(values) do
            for _, value in ipairs(list) do
              label[field] = value
              assert(shown(label[field]) == shown(kugi.label { x = 1, y = 1, [field] = value }[field]))
              kugi.state.count = (kugi.state.count or 0) + 1
            end
          end
        end";
    assert_eq!(sim(level, 0.0).state["count"], 28);
}

#[test]
fn a_wrong_colour_is_an_error_at_the_line_of_the_write() {
    for value in
        ["'glod'", "{ 1, 0 }", "{ 1, 0, 0, 1, 1 }", "{ 1, 0, 0 / 0 }", "{ 1, 0, 'a' }", "true"]
    {
        let message = fault(&format!("local peg = kugi.peg {{}}\npeg.color = {value}"), 0.0);
        assert!(message.contains(":2: ") && message.contains("color"), "{message}");
    }
}
