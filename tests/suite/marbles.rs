//! The marble machine keeps every mechanism working, and every marble going round.

use kugi::{Machine, Report};

use crate::support::{advance, assert_near, options};

/// Fails when a marble stays away from the top for three minutes, or the rocker misses a turn.
const CIRCULATING: &str = r#"
local seen, last_side = {}, nil
kugi.find("lifted").on_leave = function(_, ball)
  seen[ball.name] = kugi.time()
end
for _, side in ipairs { "left", "right" } do
  kugi.find(side).on_leave = function()
    assert(side ~= last_side, ("two marbles went %s at %.1f s"):format(side, kugi.time()))
    last_side = side
  end
end
kugi.every(1, function()
  for _, ball in ipairs(kugi.balls()) do
    local place = ("%s is stuck at %.2f, %.2f"):format(ball.name, ball.x, ball.y)
    assert(kugi.time() - (seen[ball.name] or 0) < 180, place)
  end
end)
"#;

fn counts(report: &Report) -> [f64; 6] {
    ["lifted", "left", "right", "tips", "turns", "rocks"]
        .map(|name| report.state[name].as_f64().unwrap())
}

fn run(seed: u64, minutes: u32) {
    let level = include_str!("../../levels/marbles.lua");
    let source = [level, include_str!("../watch.lua"), CIRCULATING].concat();
    let mut machine = Machine::from_source("marbles.lua", &source, &options(seed))
        .unwrap_or_else(|fault| panic!("{fault}"));
    let mut before = [0.0; 6];
    for minute in 1..=minutes {
        let report = advance(&mut machine, 60.0);
        let when = format!("seed {seed}, minute {minute}: {}", report.state);
        assert_eq!((report.counts.spawned, report.counts.live), (33, 33), "{when}");

        // The lift brings up 50 pockets a minute, and the bucket holds about four marbles.
        let now = counts(&report);
        let [lifted, left, right, tips, turns, rocks] = std::array::from_fn(|i| now[i] - before[i]);
        assert!((42.0..=51.0).contains(&lifted), "{when}");
        assert_near(left + right, lifted, 3.0);
        assert!((4.0..=9.0).contains(&tips), "{when}");
        assert!(turns >= 5.0 && rocks >= 2.0, "{when}");
        before = now;
    }
}

#[test]
fn every_mechanism_works_and_every_marble_goes_round() {
    run(1, 5);
}

#[test]
#[ignore = "runs for many minutes"]
fn nothing_jams_in_half_an_hour_on_five_seeds() {
    for seed in 1..=5 {
        run(seed, 30);
    }
}
