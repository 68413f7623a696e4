//! The odds are those of one very long run, on boards that change in cycles.

use serde_json::Value;

use crate::odds::{odds, run, share};
use crate::support::assert_near;

const POCKETS: &str = "
kugi.board { width = 16, height = 6 }
local win = kugi.pocket { name = 'win', x = 4, y = 1, width = 8 }
kugi.pocket { name = 'rest', x = 12, y = 1, width = 8 }
local function door(period, open)
  kugi.pocket { name = 'rest', x = 4, y = -0.5, width = 8, height = 0.5 }
  kugi.task(function()
    while true do
      win.enabled = false
      kugi.wait(period - open)
      win.enabled = true
      kugi.wait(open)
    end
  end)
end
local function drop(x, rate, spread)
  return kugi.emitter { x = x, y = 2, vy = -30, rate = rate, spread = spread }
end
";

/// A name, the Lua that follows `POCKETS`, options, and the share of "win" if it can be worked out.
const BOARDS: [(&str, &str, &str, Option<f64>); 10] = [
    ("a door, open 15 s in 60", "door(60, 15) drop(4, 10, 6)", "", Some(0.25)),
    ("a door, open 42 s in 84", "door(84, 42) drop(4, 10, 6)", "", Some(0.5)),
    ("a door, open 5 s in 110", "door(110, 5) drop(4, 10, 6)", "", Some(5.0 / 110.0)),
    ("a door, open 60 s in 120, and no chance", "door(120, 60) drop(4, 10, 0)", "", Some(0.5)),
    (
        "an emitter that sways in 100 s",
        "drop(10, 5, 1).path = require('paths').sway { dx = 4, period = 100 }",
        "",
        None,
    ),
    (
        "pegs under a swaying emitter, and no chance",
        "for i = 0, 14 do kugi.peg { x = 1 + i, y = 3 + i % 2 } end
        kugi.emitter { x = 7, y = 5.5, rate = 3, path = require('paths').sway { dx = 2, period = 7 * math.pi } }",
        "",
        None,
    ),
    (
        "modes that change at random",
        "local emitter = drop(12, 5, 1)
        kugi.every(1, function()
          if math.random() < (emitter.x < 8 and 1 / 20 or 1 / 40) then emitter.x = 16 - emitter.x end
        end)",
        "",
        Some(1.0 / 3.0),
    ),
    (
        "100 balls in a burst every 100 s",
        "kugi.task(function()
          while true do
            for i = 1, 100 do
              kugi.ball { x = (i <= 20 and 2 or 10) + 4 * math.random(), y = 2, vy = -30 }
              kugi.wait(0.1)
            end
            kugi.wait(90)
          end
        end)",
        "",
        Some(0.2),
    ),
    ("a rare emitter", "drop(4, 0.1, 1) drop(12, 3, 1)", "--solo", Some(0.1 / 3.1)),
    (
        "streaks of ten balls",
        "local wins
        kugi.every(0.2, function()
          if wins == nil or math.random() < 0.1 then wins = math.random() < 0.3 end
          kugi.ball { x = wins and 4 or 12, y = 2, vy = -30 }
        end)",
        "",
        Some(0.3),
    ),
];

fn share_in_play(level: &str, seconds: u32) -> f64 {
    let pockets = &run("sim", level, &format!("--json --seconds {seconds}")).json()["pockets"];
    let [win, rest] = ["win", "rest"].map(|name| pockets[name].as_f64().unwrap());
    win / (win + rest)
}

/// For each board: how many seeds' intervals held the truth, the widest, and how many warned.
fn coverage(seeds: u32, balls: u32, seconds: u32) -> [(u32, f64, u32); BOARDS.len()] {
    BOARDS.map(|(name, board, options, truth)| {
        let level = format!("{POCKETS}{board}");
        let truth = truth.unwrap_or_else(|| share_in_play(&level, seconds));
        let (mut held, mut widest, mut warned) = (0, 0.0f64, 0);
        for seed in 1..=seeds {
            let odds = odds(&level, &format!("--balls {balls} --seed {seed} {options}"));
            let [low, high] =
                ["low", "high"].map(|end| odds["pockets"]["win"][end].as_f64().unwrap());
            held += u32::from((low..=high).contains(&truth));
            widest = widest.max(high - low);
            warned += u32::from(odds["warnings"] != Value::Array(Vec::new()));
        }
        println!("{name}: {held} of {seeds} held {truth:.4}; widest {widest:.3}; {warned} warned");
        (held, widest, warned)
    })
}

#[test]
fn intervals_hold_the_long_run_share() {
    let boards = coverage(12, 2000, 20_000);
    let (held, warned) = boards.iter().fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.2));
    assert!(held >= 112 && warned <= 1, "{boards:?}");
    for ((name, ..), (held, widest, _)) in BOARDS.iter().zip(boards) {
        // Random modes have no cycle, and so no bound on their swing.
        assert!(held >= 10 && (widest < 0.2 || name.contains("random")), "{name}: {held} {widest}");
    }
}

#[test]
#[ignore = "the measurement in docs/odds.md"]
fn coverage_over_400_seeds() {
    for balls in [2000, 100] {
        let boards = coverage(400, balls, 400_000);
        assert!(boards.iter().all(|board| board.0 >= 364), "{boards:?}");
        assert!(boards.iter().map(|board| board.0).sum::<u32>() >= 372 * BOARDS.len() as u32);
    }
}

#[test]
fn a_small_sample_sees_the_whole_cycle_too() {
    let level = format!("{POCKETS}door(120, 30) drop(4, 50, 6)");
    assert_near(share(&odds(&level, "--balls 200"), "win"), 0.25, 0.08);
}

#[test]
fn a_slow_emitter_keeps_its_turn_among_slow_balls() {
    let level = format!(
        "{POCKETS}for x, rate in pairs {{ [4] = 0.02, [12] = 4 }} do
        kugi.emitter {{ x = x, y = 5.5, vy = 15, rate = rate, spread = 1 }} end"
    );
    assert_near(share(&odds(&level, "--balls 4000 --solo"), "win"), 0.02 / 4.02, 0.001);
}

#[test]
fn a_level_with_no_chance_is_one_run_for_any_threads() {
    let level = format!("{POCKETS}door(50, 20) drop(4, 10, 0)");
    let first = odds(&level, "--balls 900 --threads 1");
    assert!(first["span"]["to"].as_f64().unwrap() > 2000.0, "{first}");
    assert_eq!(first, odds(&level, "--balls 900 --threads 5"));
}

#[test]
fn odds_that_drift_are_warned_of() {
    let creeping = "kugi.every(1, function() emitter.x = math.max(4, emitter.x - 0.006) end)";
    let breaking = "for i = 0, 15 do
        local slat = { x = 0.25 + i / 2, y = 1.6, width = 0.5, height = 0.1 }
        slat.on_hit = function(self, ball)
          ball.x = 12
          if self.hits >= 15 * i then self:remove() end
        end
        kugi.box(slat)
      end";
    for board in [
        format!("local emitter = drop(10, 5, 4) {creeping}"),
        format!("local emitter = drop(12, 5, 0) {creeping}"),
        "local emitter = drop(12, 5, 1) kugi.after(150, function() emitter.x = 4 end)".into(),
        format!("drop(4, 5, 7).y = 2.5 {breaking}"),
    ] {
        let level = format!("{POCKETS}{board}");
        for balls in [500, 10_000] {
            let odds = odds(&level, &format!("--balls {balls}"));
            let warning = odds["warnings"][0].as_str().unwrap_or_default();
            assert!(warning.contains("drift") && warning.contains(" s of play"), "{board}\n{odds}");
        }
        assert!(run("odds", &level, "").ok().out.contains("warning: the odds still drift"));
    }
}

#[test]
fn a_long_game_counts_whole() {
    let level = format!(
        "{POCKETS}local emitter = drop(4, 1, 1)
        kugi.after(19.5, function() emitter.x = 12 end) kugi.after(99.5, kugi.stop)"
    );
    let odds = odds(&level, "--balls 1000");
    assert_eq!((share(&odds, "win"), &odds["span"]), (0.2, &Value::Null));
}
