//! `kugi odds` and `kugi seek`.

use serde_json::{Value, json};

use crate::support::{Folder, Ran, assert_near};

/// A quarter of the emitter's mouth is over the pocket.
const QUARTER: &str = "
kugi.board { width = 8, height = 3 }
kugi.emitter { x = 4, y = 2, vy = -10, rate = 20, spread = 4, count = 5 }
kugi.pocket { name = 'jackpot', x = 2.5, y = 1, width = 1, score = 100 }
kugi.pocket { name = 'never', x = 7.5, y = 1, width = 0.5 }";

const PEGS: &str = "
kugi.board { width = 6, height = 6 }
for _, p in ipairs(require('patterns').scatter { x = 1, y = 2, width = 4, height = 2 }) do
  kugi.peg { x = p.x, y = p.y, score = 1 }
end
kugi.emitter { x = 3, y = 5.5, rate = 6, spread = 4 }
for i = 1, 6 do kugi.pocket { name = 'bin' .. i, x = i - 0.5, y = 0.5, score = i } end";

pub fn run(command: &str, level: &str, options: &str) -> Ran {
    let folder = Folder::new();
    folder.write("a.lua", level);
    folder
        .kugi(&[command, "a.lua"].into_iter().chain(options.split_whitespace()).collect::<Vec<_>>())
}

/// Also checks that every ball is accounted for.
#[track_caller]
pub fn odds(level: &str, options: &str) -> Value {
    let odds = run("odds", level, &format!("--json {options}")).json();
    let pockets = odds["pockets"].as_object().unwrap().values().map(|pocket| &pocket["count"]);
    let ends = pockets.chain(["lost", "removed", "stuck"].map(|end| &odds[end]));
    assert_eq!(odds["balls"], ends.map(|count| count.as_u64().unwrap()).sum::<u64>(), "{odds}");
    odds
}

pub fn share(odds: &Value, pocket: &str) -> f64 {
    odds["pockets"][pocket]["share"].as_f64().unwrap()
}

#[test]
fn finds_a_known_share_and_ignores_count() {
    let odds = odds(QUARTER, "--balls 5003");
    assert_eq!(
        (&odds["format"], &odds["balls"], &odds["traps"]),
        (&json!(1), &json!(5003), &json!([]))
    );
    assert_near(share(&odds, "jackpot"), 0.25, 0.02);
    assert_near(
        odds["score_per_ball"]["mean"].as_f64().unwrap(),
        100.0 * share(&odds, "jackpot"),
        1e-9,
    );
    assert_eq!(odds["pockets"]["never"]["count"], 0);
    assert!(odds["pockets"]["never"]["high"].as_f64().unwrap() > 0.0);
}

#[test]
fn follows_exactly_as_many_balls_as_asked() {
    for balls in [1, 2, 7, 33, 257] {
        assert_eq!(odds(PEGS, &format!("--balls {balls}"))["balls"], balls);
    }
}

#[test]
fn the_answer_follows_the_seed_and_not_the_threads() {
    let with = |options: &str| odds(PEGS, &format!("--balls 400 {options}"));
    let first = with("--threads 1");
    assert_eq!(first, with("--threads 2"));
    assert_eq!(first, with("--threads 7"));
    assert_ne!(first, with("--seed 2"));
}

#[test]
fn every_batch_has_the_same_layout() {
    let level = "local x = math.random(2, 14)
        kugi.emitter { x = x, y = 2, rate = 9, vy = -9 }
        for i = 2, 14 do kugi.pocket { name = 'p' .. i, x = i, y = 1 } end";
    let odds = odds(level, "--balls 300");
    assert!((2..=14).any(|i| share(&odds, &format!("p{i}")) == 1.0), "{odds}");
}

#[test]
fn slow_balls_count_as_much_as_quick_ones() {
    let level = "kugi.board { gravity = 0 }
        kugi.pocket { name = 'quick', x = 2, y = 1 }
        kugi.pocket { name = 'slow', x = 9, y = 1 }
        kugi.emitter { x = 2, y = 2, vy = -20, rate = 2 }
        kugi.emitter { x = 9, y = 20, vy = -1, rate = 2 }";
    assert_near(share(&odds(level, "--balls 400"), "slow"), 0.5, 0.01);
}

#[test]
fn the_first_balls_on_an_empty_board_do_not_count() {
    let level = "kugi.pocket { name = 'crowded', x = 8, y = 1 }
        kugi.emitter { x = 8, y = 20, vy = -5, rate = 10, on_emit = function(_, ball)
          if #kugi.balls() < 10 then ball.x = 2 end
        end }";
    assert_eq!(share(&odds(level, "--balls 500"), "crowded"), 1.0);
}

#[test]
fn a_level_with_a_few_balls_is_run_again_and_again() {
    let level = "kugi.pocket { name = 'last', x = 4, y = 1, score = 8 }
        for x = 1, 4 do kugi.ball { x = x, y = 3 } end";
    let odds = odds(level, "--balls 100");
    assert_eq!((share(&odds, "last"), &odds["score_per_ball"]["mean"]), (0.25, &json!(2.0)));
}

#[test]
fn a_crowd_that_is_made_at_once_is_sampled_fairly() {
    let level = "kugi.board { width = 500, height = 3 }
        kugi.pocket { name = 'late', x = 375, y = 1, width = 250 }
        for x = 0.5, 500 do kugi.ball { x = x, y = 2 } end";
    assert_near(share(&odds(level, "--balls 300"), "late"), 0.5, 0.1);
}

#[test]
fn a_stop_removes_the_balls_that_are_left() {
    let level = "kugi.pocket { name = 'goal', x = 2, y = 1, on_enter = kugi.stop }
        kugi.ball { x = 2, y = 2 } kugi.ball { x = 5, y = 20 }";
    let odds = odds(level, "--balls 40");
    assert_eq!((share(&odds, "goal"), &odds["removed"]), (0.5, &json!(20)));
}

#[test]
fn points_from_timers_and_lost_balls_count() {
    let level = "kugi.emitter { x = 8, y = 3, vy = -2, rate = 4 }
        kugi.on('lost', function() kugi.score(5) end)
        kugi.every(0.25, function() kugi.score(2) end)";
    assert_near(odds(level, "--balls 400")["score_per_ball"]["mean"].as_f64().unwrap(), 7.0, 0.05);
}

#[test]
fn solo_keeps_one_ball_whatever_makes_them() {
    let watch = "kugi.pocket { name = 'right', x = 9, y = 1 }
        kugi.on('tick', function() assert(#kugi.balls() <= 1) end)";
    for (makers, expected, tolerance) in [
        ("kugi.emitter { x = 2, y = 3, rate = 3 } kugi.emitter { x = 9, y = 3 }", 0.25, 0.03),
        (
            "kugi.emitter { x = 2, y = 3, rate = 500 } kugi.emitter { x = 9, y = 3, rate = 500 }",
            0.5,
            0.03,
        ),
        (
            "kugi.every(0.1, function() kugi.ball { x = 2, y = 3 } kugi.ball { x = 9, y = 3 } end)",
            0.5,
            0.1,
        ),
        ("kugi.ball { x = 2, y = 3 } kugi.ball { x = 9, y = 3 }", 0.5, 0.1),
        (
            "kugi.emitter { x = 9, y = 5 }
            kugi.sensor { x = 9, y = 3, on_enter = function(_, ball) ball:clone { x = 2 } end }",
            1.0,
            0.0,
        ),
    ] {
        let odds = odds(&format!("{watch}\n{makers}"), "--solo --balls 256");
        assert_near(share(&odds, "right"), expected, tolerance);
        assert_eq!(odds["removed"], 0);
    }
}

#[test]
fn tethered_balls_are_not_counted() {
    let level = "kugi.link { from = { 3, 9 }, to = kugi.ball { x = 4, y = 9 } }
        kugi.chain { from = { 13, 9 }, to = kugi.ball { x = 13, y = 7 } }
        kugi.emitter { x = 9, y = 3 }
        kugi.pocket { name = 'only', x = 9, y = 1 }";
    for options in ["--balls 20", "--balls 20 --solo"] {
        assert_eq!(share(&odds(level, options), "only"), 1.0, "{options}");
    }
}

#[test]
fn traps_are_named_by_the_lines_of_their_parts() {
    let level = "kugi.emitter { x = 8, y = 6, rate = 0.1 }\nkugi.peg { x = 7.75, y = 5 }\nkugi.peg { x = 8.25, y = 5 }";
    let odds = odds(level, "--balls 12");
    let trap = &odds["traps"][0];
    assert_eq!((&odds["stuck"], &trap["count"]), (&json!(12), &json!(12)));
    assert_eq!(trap["parts"], json!(["a.lua:2", "a.lua:3"]));
    assert_near(trap["y"].as_f64().unwrap(), 5.245, 0.01);
    assert!(run("odds", level, "--balls 3").ok().out.contains("held by a.lua:2, a.lua:3"));
}

#[test]
fn a_ball_is_stuck_at_the_timeout() {
    let level = "kugi.board { gravity = 0 } kugi.pocket { x = 8, y = 1 } kugi.emitter { x = 8, y = 3.5, vy = -1 }";
    assert_eq!(odds(level, "--balls 9 --timeout 1.95")["stuck"], 9);
    assert_eq!(odds(level, "--balls 9 --timeout 2.05")["stuck"], 0);
}

#[test]
fn faults_end_the_run() {
    for (level, message) in [
        ("kugi.peg {}", "a.lua:1: the level makes no ball in 120 s"),
        ("kugi.every(1, function() end)", "makes no ball"),
        ("kugi.stop()", "stops before it makes a ball"),
        (
            "kugi.emitter { x = 8, y = 2 }\nkugi.after(3, function() error('oops') end)",
            "a.lua:2: oops",
        ),
    ] {
        let ran = run("odds", level, "--json");
        assert!(
            ran.status == Some(1) && ran.err.contains(message) && ran.out.is_empty(),
            "{ran:?}"
        );
    }
    for options in ["--balls 0", "--threads 0", "--timeout 0", "--set x=1"] {
        assert_eq!(run("odds", QUARTER, options).status, Some(2), "{options}");
    }
}

#[test]
fn the_table_has_bars_and_few_prints() {
    let ran =
        run("odds", &format!("{QUARTER} kugi.on('tick', function() print(kugi.mode) end)"), "")
            .ok();
    assert_eq!(ran.out.lines().filter(|line| *line == "odds").count(), 20);
    assert!(
        ran.out
            .lines()
            .any(|line| line.contains("jackpot") && line.contains("% to") && line.contains('█'))
    );
}

#[cfg(unix)]
#[test]
fn an_interrupt_prints_what_there_is() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let folder = Folder::new();
    folder.write("a.lua", format!("{QUARTER} print('running')"));
    let mut command = folder.command(&["odds", "a.lua", "--json", "--balls", "1000000000000"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_eq!(notes.next().unwrap().unwrap(), "running");
    Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    let odds = Ran::from(child.wait_with_output().unwrap()).json();
    assert!(odds["balls"].as_u64().unwrap() < 1_000_000_000_000);
    assert!(notes.next().unwrap().unwrap().starts_with("interrupted after"));
}

#[cfg(feature = "gui")]
#[test]
#[ignore = "needs a graphics adapter"]
fn the_plot_is_hot_where_balls_pass() {
    let folder = Folder::new();
    folder.write("a.lua", "kugi.emitter { x = 4, y = 23, spread = 4, rate = 20 }");
    folder.kugi(&["odds", "a.lua", "--balls", "500", "--plot", "odds.png"]).ok();
    let file =
        std::io::BufReader::new(std::fs::File::open(folder.path().join("odds.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut pixels).unwrap().width as usize;
    let red = |x: usize| pixels[3 * (600 * width + x)];
    assert!(red(210) > 150 && red(600) < 60, "{} {}", red(210), red(600));
}

#[test]
fn skipping_quiet_ticks_changes_no_answer() {
    let level = format!("{PEGS}\nkugi.peg {{ x = 3, y = 1.5, path = require('paths').sway() }}");
    let listening = format!("{level}\nkugi.on('tick', function() end)");
    for options in ["--balls 300", "--balls 300 --solo"] {
        assert_eq!(odds(&level, options), odds(&listening, options));
    }
}

#[test]
fn seek_finds_the_lowest_seed_that_sim_bears_out() {
    let level = format!(
        "{PEGS}\nfor _, part in ipairs(kugi.parts()) do
          if part.kind == 'pocket' then
            part.on_enter = function() kugi.state.first = kugi.state.first or part.name end
          end
        end"
    );
    let first = |seed| {
        run("sim", &level, &format!("--json --seconds 4 --seed {seed}")).json()["state"]["first"]
            .clone()
    };
    for (from, threads) in [(1, 1), (1, 5), (40, 2)] {
        let found =
            run("seek", &level, &format!("--pocket bin2 --seed {from} --threads {threads}")).ok();
        assert_eq!(found.out.trim().parse().ok(), (from..).find(|&seed| first(seed) == "bin2"));
        assert!(!found.err.contains("warning"));
    }
}

#[test]
fn seek_says_why_it_finds_nothing() {
    for (level, options, message) in [
        (QUARTER, "--pocket never --tries 30", "none of 30 seeds"),
        (QUARTER, "--pocket never --seed 18446744073709551615", "none of 1 seeds"),
        (QUARTER, "--pocket jakpot", "did you mean 'jackpot'?"),
        ("kugi.pocket { name = 'a' }", "--pocket a", "makes no ball"),
    ] {
        let ran = run("seek", level, options);
        assert!(
            ran.status == Some(1) && ran.err.contains(message) && ran.out.is_empty(),
            "{ran:?}"
        );
    }
}

#[test]
fn seek_warns_if_play_differs() {
    let level = "kugi.pocket { name = 'a', x = 8, y = 1 } kugi.ball { x = kugi.mode == 'odds' and 8 or 2, y = 3 }";
    assert!(run("seek", level, "--pocket a").ok().err.contains("acts on kugi.mode"));
}
