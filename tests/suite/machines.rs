//! The bundled machines: each runs soundly, and the games keep their rules.

use std::collections::BTreeSet;
use std::path::Path;

use kugi::{Machine, Report};

use crate::support::{Folder, advance, assert_near, ball, options, part};

/// A bundled machine, with `tests/watch.lua` and then `probe` appended to its source.
fn machine(name: &str, seed: u64, params: &[(&str, f64)], probe: &str) -> Machine {
    let file = format!("{name}.lua");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("levels").join(&file);
    let source = std::fs::read_to_string(path).unwrap() + include_str!("../watch.lua") + probe;
    let mut options = options(seed);
    options.params.extend(params.iter().map(|&(name, value)| (name.to_owned(), value)));
    Machine::from_source(&file, &source, &options)
        .unwrap_or_else(|fault| panic!("seed {seed}: {fault}"))
}

#[track_caller]
fn state(report: &Report, key: &str) -> u64 {
    report.state[key].as_u64().unwrap_or_else(|| panic!("no count '{key}' in {}", report.state))
}

/// Each machine's name and summary.
fn listed() -> Vec<(String, String)> {
    let list = Folder::new().kugi(&["list"]).ok().out;
    let split = |line: &str| line.split_once(' ').map(|(a, b)| (a.into(), b.trim().into()));
    list.lines().map(|line| split(line).unwrap()).collect()
}

#[test]
fn every_machine_runs_on_several_seeds_and_keeps_its_balls() {
    for (name, _) in listed() {
        let (params, seconds): (&[_], _) = match &*name {
            "avalanche" => (&[("balls", 1000.0)], 6.0),
            "gas" => (&[], 4.0),
            _ => (&[], 20.0),
        };
        for seed in 1..=3 {
            let mut machine = machine(&name, seed, params, "");
            let result = machine.run(seconds).and_then(|()| machine.report());
            let report = result.unwrap_or_else(|fault| panic!("seed {seed}: {fault}"));
            let counts = report.counts;
            assert!(!machine.stopped(), "{name} stopped itself");
            assert!(counts.impacts > 0, "nothing happens in {name}");
            assert_eq!(counts.live, report.balls.len() as u64, "{name}");
            assert_eq!(counts.spawned, counts.live + counts.pocketed + counts.removed, "{name}");
        }
    }
}

#[test]
fn every_machine_has_a_short_summary_and_a_place_in_the_gallery() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let gallery = std::fs::read_to_string(docs.join("gallery.md")).unwrap();
    for (name, summary) in listed() {
        assert!((10..70).contains(&summary.chars().count()), "{name}: {summary}");
        let picture = format!("images/{name}.png");
        assert!(gallery.contains(&picture) && docs.join(&picture).exists(), "{picture}");
    }
}

#[test]
fn plinko_pays_96_in_100_and_keeps_its_books() {
    let odds = Folder::new().kugi(&["odds", "plinko", "--balls", "40000", "--json"]).json();
    let [low, high] = ["low", "high"].map(|end| odds["score_per_ball"][end].as_f64().unwrap());
    assert!(low < 0.96 && 0.96 < high && high - low < 0.07, "{odds}");
    assert!(["lost", "stuck", "removed"].iter().all(|end| odds[end] == 0), "{odds}");
    let report = advance(&mut machine("plinko", 1, &[], ""), 60.0);
    assert_eq!(state(&report, "balls"), report.counts.pocketed);
    assert_near(report.state["paid"].as_f64().unwrap(), report.score, 1e-9);
}

/// Fails when a ball has left the rails, or has been on the field for longer than any fall takes.
const NONE_STUCK: &str = r#"
kugi.on("spawn", function(ball)
  assert(ball.radius == 0.0055 and ball.mass == 0.0055)
  ball.data.born = kugi.time()
end)
kugi.every(1, function()
  for _, ball in ipairs(kugi.balls()) do
    local place = ("%.4f, %.4f"):format(ball.x, ball.y)
    assert(kugi.time() - ball.data.born < 12, "a ball is stuck at " .. place)
    assert((ball.x - MIDDLE_X) ^ 2 + (ball.y - MIDDLE_Y) ^ 2 < (OUTER * MM) ^ 2, "out at " .. place)
  end
end)
"#;

#[test]
fn pachinko_plays_for_half_an_hour_with_no_ball_stuck() {
    let report = advance(&mut machine("pachinko", 1, &[], NONE_STUCK), 1800.0);
    let pocket = |name: &str| report.pockets[name];
    assert_eq!((report.counts.removed, report.counts.spawned), (0, state(&report, "shots")));
    assert!((2990..=3000).contains(&state(&report, "shots")), "{}", report.state);

    // 1 in 18 of 3,000 is 167, with a standard deviation of 12.5.
    assert_eq!(state(&report, "starts"), pocket("start"));
    assert_near(pocket("start") as f64, 167.0, 40.0);

    let tulips = pocket("left tulip") + pocket("right tulip");
    assert!(pocket("left tulip") > 0 && pocket("right tulip") > 0, "{:?}", report.pockets);
    let paid = 3 * pocket("start") + 2 * tulips + 5 * pocket("attacker");
    assert_eq!(report.score, paid as f64);
    assert_eq!(
        state(&report, "bank") + state(&report, "shots"),
        250 + 125 * state(&report, "loans") + paid + pocket("foul")
    );
}

#[test]
fn pachinko_pays_three_for_a_start_and_queues_four_spins() {
    let seven_starts = r#"
        set_firing(false)
        for i = 1, 7 do
          kugi.after(0.2 * i, function()
            local start = kugi.find("start")
            kugi.ball { x = start.x, y = start.y + 0.015 }
          end)
        end"#;
    let mut machine = machine("pachinko", 1, &[("odds", 400.0)], seven_starts);
    let report = advance(&mut machine, 2.0);
    let counts = ["starts", "spins", "queue", "bank"].map(|key| state(&report, key));
    assert_eq!(counts, [7, 1, 4, 250 + 7 * 3]);
    let report = advance(&mut machine, 45.0);
    assert_eq!(["spins", "queue"].map(|key| state(&report, key)), [5, 0]);
}

#[test]
fn a_pachinko_jackpot_opens_the_attacker_for_rounds_of_ten() {
    let note_rounds = r#"
        state.queue, state.rounds = 1, {}
        local attacker, was_open, before = kugi.find("attacker"), false, 0
        kugi.on("tick", function()
          if was_open and not attacker.enabled then
            table.insert(state.rounds, attacker.hits - before)
            before = attacker.hits
          end
          was_open = attacker.enabled
          assert(state.jackpots > 0 or not was_open, "open before a jackpot")
        end)"#;
    let report = advance(&mut machine("pachinko", 2, &[("odds", 1.0)], note_rounds), 80.0);
    assert_eq!(report.state["rounds"].as_array().unwrap()[..4], [10, 10, 10, 10]);
    let reels = report.state["reels"].as_array().unwrap();
    assert!(reels.iter().all(|reel| *reel == reels[0]), "{reels:?}");
}

#[test]
fn pachinko_plays_on_with_an_empty_bank_and_at_either_end_of_the_handle() {
    for handle in [0.0, 100.0] {
        let probe = format!("state.bank = 0 {NONE_STUCK}");
        let report = advance(&mut machine("pachinko", 3, &[("handle", handle)], &probe), 60.0);
        assert_eq!(state(&report, "loans"), 1);
        assert!((95..=100).contains(&state(&report, "shots")), "{}", report.state);
    }
}

#[test]
fn pinball_plays_whole_games_by_itself() {
    let count_saves = r#"
        state.saves = 0
        for side = -1, 1, 2 do
          flippers[side].on_hit = function(_, ball)
            state.saves = state.saves + (ball.vy > 10 and 1 or 0)
          end
        end"#;
    let report = advance(&mut machine("pinball", 1, &[("balls", 1.0)], count_saves), 900.0);
    assert!(state(&report, "games") >= 3 && state(&report, "saves") >= 10, "{}", report.state);
    assert!(state(&report, "best") > 1000, "{}", report.state);
}

#[test]
fn a_pinball_leaves_the_lane_only_after_a_long_pull() {
    for (pull, leaves) in [("0.4 * PULL", false), ("LEAST_PULL", true), ("0.95 * PULL", true)] {
        let probe = format!(
            r#"
            state.last_key, state.top, state.opened = 1000, 0, 0
            kugi.after(1.5, function() own_pull = {pull} end)
            kugi.on("tick", function()
              state.opened = math.max(state.opened, gate.angle)
              for _, ball in ipairs(kugi.balls()) do state.top = math.max(state.top, ball.y) end
            end)"#
        );
        let report = advance(&mut machine("pinball", 1, &[], &probe), 7.0);
        let [top, opened] = ["top", "opened"].map(|key| report.state[key].as_f64().unwrap());
        assert!(top > 4.0, "{}", report.state);
        assert_eq!((top > 19.0, opened > 20.0), (leaves, leaves), "{}", report.state);
        assert_near(part(&report, "gate").angle, 0.0, 1.0);
    }
}

#[test]
fn the_cradle_swings_out_as_many_balls_as_swung_in() {
    // The side that each ball is on, half a swing after the hand lets go in each round.
    let rounds = [[0, 0, 0, 0, 1], [0, 0, 0, 1, 1], [0, 0, 1, 1, 1], [-1, 0, 0, 1, 1]];
    let mut machine = machine("cradle", 1, &[], "");
    for sides in rounds {
        let report = advance(&mut machine, 3.68);
        for (index, side) in (1..).zip(sides) {
            let ball = ball(&report, &format!("ball {index}"));
            let (across, down) = (ball.x - 12.0 - f64::from(index - 3) * 2.001, 13.4 - ball.y);
            assert_near(across.hypot(down), 8.0, 0.01);
            assert_near(across.atan2(down).to_degrees(), 42.0 * f64::from(side), 1.0);
        }
        advance(&mut machine, 12.0 - 3.68);
    }
}

const STAGES: [&str; 12] = [
    "ramp", "dominoes", "pendulum", "cart", "spring", "seesaw", "chain", "marbles", "wheel",
    "crank", "bridge", "balloons",
];

#[test]
fn goldberg_goes_through_its_stages_in_order_on_twenty_seeds() {
    let mut hashes = BTreeSet::new();
    for seed in 1..=20 {
        let report = advance(&mut machine("goldberg", seed, &[], ""), 32.0);
        let began = STAGES.map(|stage| report.state["began"][stage].as_f64());
        let is_in_order = began[0].is_some() && began.is_sorted();
        assert!(is_in_order && report.state["ended"].is_number(), "seed {seed}: {}", report.state);
        hashes.insert(report.hash);
    }
    assert_eq!(hashes.len(), 20);
}

#[test]
fn goldberg_goes_no_further_than_a_missing_piece() {
    for (piece, stages) in [("marble", 0), ("pendulum", 2), ("shot", 5), ("roller", 10)] {
        let probe = format!("kugi.find('{piece}'):remove()");
        let report = advance(&mut machine("goldberg", 1, &[], &probe), 40.0);
        let began: Vec<_> =
            STAGES.into_iter().filter(|stage| report.state["began"][stage].is_number()).collect();
        assert_eq!(began, STAGES[..stages], "with no {piece}");
        assert!(report.state["ended"].is_null(), "with no {piece}");
    }
}

#[test]
fn popper_clears_a_board_and_deals_the_next() {
    let report = advance(&mut machine("popper", 1, &[("oranges", 3.0)], ""), 120.0);
    assert!(state(&report, "cleared") >= 1 && state(&report, "boards") >= 2, "{}", report.state);
}

#[test]
fn a_centred_shot_does_not_lock_popper() {
    for (layout, seed) in (0..3).flat_map(|layout| (1..=3).map(move |seed| (layout, seed))) {
        let probe =
            format!("state.boards, state.last_input = {layout}, 1000 deal() show_pegs() fire()");
        let report = advance(&mut machine("popper", seed, &[], &probe), 60.0);
        assert_eq!((report.counts.spawned, report.counts.live), (1, 0), "layout {layout}");
        assert_eq!(report.state["phase"], "aiming");
    }
}

#[test]
fn only_a_moving_mouse_takes_and_keeps_the_gun_of_popper() {
    let cases = [
        ("return 3, 5", false),
        ("if t > 1 and t < 2 then return 3, 5 end return 8, 11", false),
        ("return 3 + math.floor(t / 20 + 0.99), 5", true),
    ];
    for (mouse, takes) in cases {
        let probe = format!("kugi.pointer = function() local t = kugi.time() {mouse} end");
        let report = advance(&mut machine("popper", 1, &[], &probe), 45.0);
        assert_eq!(report.state["last_input"].is_number(), takes, "{mouse}");
        assert_eq!(report.counts.spawned == 0, takes, "{mouse}");
    }
}

#[test]
fn every_machine_locks_its_scenery() {
    for (name, _) in listed() {
        machine(&name, 1, &[], "assert(kugi.board().locked, kugi.board().title)");
    }
}

#[test]
fn a_race_ends_with_twenty_finishers_and_the_next_begins() {
    for seed in 1..=2 {
        let mut machine = machine("race", seed, &[], "");
        let report = (0..60)
            .map(|_| advance(&mut machine, 2.0))
            .find(|report| report.counts.live == 0)
            .expect("the race should end within two minutes");
        let results = report.state["results"].as_array().unwrap();
        let names: BTreeSet<_> = results.iter().map(|result| result["name"].as_str()).collect();
        assert_eq!((results.len(), names.len()), (20, 20));
        assert!(results.is_sorted_by_key(|result| result["seconds"].as_f64().unwrap()));
        assert_eq!(report.state["wins"][results[0]["name"].as_str().unwrap()], 1);

        let report = advance(&mut machine, 8.0);
        assert_eq!((state(&report, "races"), report.counts.live), (2, 20));
    }
}

#[test]
fn the_ball_escapes_every_ring_to_a_tune_and_starts_again() {
    for seed in 1..=3 {
        let report = advance(&mut machine("rings", seed, &[], ""), 120.0);
        assert!(
            state(&report, "escapes") >= 1 && state(&report, "rounds") >= 2,
            "{:?}",
            report.state
        );
        assert_eq!((report.counts.lost, report.counts.spawned), (0, state(&report, "rounds")));
    }
}

#[test]
fn cars_play_whole_matches_by_themselves() {
    let report = advance(&mut machine("cars", 1, &[], ""), 200.0);
    let wins = ["yellow", "blue"].map(|team| report.state["wins"][team].as_u64().unwrap());
    assert!(report.score >= 8.0 && wins[0] + wins[1] >= 1, "{:?}", report.state);
    assert_eq!((report.counts.live, report.counts.lost), (1, 0));
}

#[test]
fn galton_makes_a_bell() {
    let report = advance(&mut machine("galton", 1, &[], ""), 180.0);
    let bins: Vec<_> = report.pockets.values().map(|&count| count as f64).collect();
    assert_eq!(serde_json::from_value::<Vec<f64>>(report.state["bins"].clone()).unwrap(), bins);

    let total: f64 = bins.iter().sum();
    let moment = |about: f64, power| {
        let terms = bins.iter().enumerate().map(|(bin, n)| n * (bin as f64 - about).powi(power));
        terms.sum::<f64>() / total
    };
    let mean = moment(0.0, 1);
    assert!(total > 1900.0, "{bins:?}");
    assert_near(mean, 10.0, 0.3);
    // Skew is 0 and kurtosis 3 for a normal curve. A flat top has 1.8, and two humps less.
    let variance = moment(mean, 2);
    assert_near(moment(mean, 3) / variance.powf(1.5), 0.0, 0.2);
    assert_near(moment(mean, 4) / variance.powi(2), 3.0, 0.7);
    let fifths: Vec<f64> = [3..6, 6..9, 9..12, 12..15, 15..18].map(|r| bins[r].iter().sum()).into();
    assert!(fifths[..3].is_sorted() && fifths[2..].iter().rev().is_sorted(), "{bins:?}");
}

#[test]
fn avalanche_lays_its_balls_and_snows_back_what_the_valley_takes() {
    assert_eq!(advance(&mut machine("avalanche", 1, &[], ""), 0.0).counts.live, 20_000);

    let report = advance(&mut machine("avalanche", 1, &[("balls", 1000.0)], ""), 48.0);
    assert!(report.pockets["valley"] >= 150, "{:?}", report.counts);
    assert_near(report.counts.live as f64, 1000.0, 10.0);
}
