//! `kugi run` with no window, and `kugi replay`. Only on Linux can a test take the display away.

use std::fs;

use crate::running::Running;
use crate::support::{Folder, under_other_rules};

const LEVEL: &str = r#"
local rate = kugi.param { name = "rate", default = 10, min = 1, max = 50 }
kugi.peg { x = 8, y = 19, radius = 1, score = 1 }
kugi.emitter { x = 8, y = 21, vy = -4, rate = rate, spread = 2 }
kugi.every(0.1, function() print(("at %.1f"):format(kugi.time())) end)
"#;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("a.lua", LEVEL);
    folder
}

fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "would open a window")]
fn a_run_ends_on_the_tick_asked_for_with_the_report_of_sim() {
    let folder = folder();
    let report = |command: &str| {
        folder
            .kugi(&words(&format!("{command} --seconds 0.7 --seed 5 --set rate=20 --json")))
            .json()
    };
    let expected = report("sim a.lua");
    assert!(expected["score"].as_u64() > Some(0));
    for command in ["run a.lua --headless", "a.lua --headless", "a.lua"] {
        assert_eq!(report(command), expected, "{command}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "would open a window")]
fn with_no_display_it_says_so_and_simulates_thirty_seconds_of_a_seed_that_it_shows() {
    let ran = folder().kugi(&["--json"]).ok();
    let err = ran.err.clone();
    let report = ran.json();
    assert!(
        err.contains(&format!("seed {}\n", report["seed"])) && err.contains("--headless"),
        "{err}"
    );
    assert_eq!((&report["level"], &report["time"]), (&"pachinko.lua".into(), &30.0.into()));
}

#[test]
fn a_level_can_stop_its_run_and_its_replay() {
    let folder = folder();
    folder.write(
        "a.lua",
        format!("{LEVEL} kugi.after(0.25, function() kugi.score(99) kugi.stop() end)"),
    );
    let report = folder.kugi(&words("a.lua --headless --json --record r")).json();
    assert!(report["time"] == 0.25 && report["score"].as_u64() >= Some(99), "{report}");
    assert_eq!(folder.kugi(&words("replay r --headless --json")).json(), report);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "would open a window")]
fn a_bad_start_fails_and_spares_an_old_recording() {
    let folder = folder();
    let old = folder.write("old.kugi", "precious");
    folder.write("bad.lua", "\nkugi.peg { radios = 1 }");
    let cases = [
        ("bad.lua", 1, "bad.lua:2: "),
        ("gone.lua", 1, "gone.lua: "),
        ("a.lua --set rat=1", 2, "error: --set"),
    ];
    for (level, status, message) in cases {
        for mode in [" --headless", ""] {
            let ran = folder.kugi(&words(&format!("run {level} --record old.kugi{mode}")));
            assert!(ran.status == Some(status) && ran.err.starts_with(message), "{ran:?}");
            assert_eq!(fs::read_to_string(&old).unwrap(), "precious");
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "would open a window")]
fn a_recording_never_takes_the_place_of_a_source() {
    let folder = folder();
    let (plain, module) = (folder.write("plain", LEVEL), folder.write("later.lua", "return 1"));
    fs::hard_link(&plain, folder.path().join("twin")).unwrap();
    for target in ["plain", "./plain", "twin", "later.lua", "no/such/folder"] {
        let ran = folder.kugi(&["run", "plain", "--seconds", "0", "--record", target]);
        assert!(ran.status == Some(1) && ran.err.starts_with(target), "{ran:?}");
    }
    assert_eq!(fs::read_to_string(plain).unwrap(), LEVEL);
    assert_eq!(fs::read_to_string(module).unwrap(), "return 1");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "would open a window")]
fn a_failing_callback_is_told_once_and_ends_only_a_batch_run() {
    let folder = folder();
    folder.write("a.lua", "kugi.peg {}\nkugi.on('tick', function() error('oops') end)");
    for (command, status) in [("a.lua --seconds 0.1 --headless", 0), ("a.lua --seconds 0.1", 1)] {
        let ran = folder.kugi(&words(command));
        assert_eq!(
            (ran.status, ran.err.matches("a.lua:2: oops").count()),
            (Some(status), 1),
            "{ran:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_with_a_report_and_a_recording_that_holds_the_reloads() {
    let folder = folder();
    let mut kugi = Running::start(&folder, &words("a.lua --record r.kugi"));
    kugi.expect("at 0.3");
    folder.write("a.lua", LEVEL.replace("score = 1", "score = 50"));
    kugi.expect("reloaded");
    (0..4).for_each(|_| drop(kugi.expect("at ")));
    kugi.interrupt();
    let report = kugi.finish().json();
    fs::remove_file(folder.path().join("a.lua")).unwrap();
    let replayed = folder.kugi(&words("replay r.kugi --headless --json"));
    assert!(!replayed.err.contains("cut short"));
    assert_eq!(replayed.json(), report);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "would open a window")]
fn a_killed_run_keeps_all_but_its_last_moment() {
    let folder = folder();
    Running::start(&folder, &words("a.lua --seed 3 --record r.kugi")).expect("at 0.6");
    let replayed = folder.kugi(&words("replay r.kugi --json"));
    assert!(replayed.err.contains("cut short"));
    let report = replayed.json();
    assert!(report["time"].as_f64() >= Some(0.5));
    let sim = format!("sim a.lua --seed 3 --json --seconds {}", report["time"]);
    assert_eq!(folder.kugi(&words(&sim)).json(), report);

    under_other_rules(&folder, &folder.path().join("r.kugi"));
    assert!(folder.kugi(&words("replay film.kugi --headless")).ok().err.contains("cut short"));
    let film = folder.kugi(&words("replay film.kugi --json"));
    assert!(
        film.status == Some(1) && film.err.contains("no report") && film.out.is_empty(),
        "{film:?}"
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "would open a window")]
fn under_other_rules_a_replay_says_so_once_and_gives_the_stored_report() {
    let folder = folder();
    let run = folder.kugi(&words("a.lua --seconds 2 --json --record r.kugi")).ok();
    let text = folder.kugi(&words("replay r.kugi --headless")).ok().out;
    under_other_rules(&folder, &folder.path().join("r.kugi"));
    let film = folder.kugi(&words("replay film.kugi --headless --json")).ok();
    assert_eq!((&film.out, film.err.lines().count()), (&run.out, 1));
    assert!(film.err.contains("other rules"), "{film:?}");
    let headline = folder.kugi(&words("film.kugi --headless")).ok().out;
    assert!(headline.contains("hash") && text.ends_with(&headline), "{headline}");

    let file = fs::read_to_string(folder.path().join("film.kugi")).unwrap();
    let start: serde_json::Value = serde_json::from_str(file.lines().nth(1).unwrap()).unwrap();
    assert_eq!(start["start"]["sources"]["files"]["a.lua"]["text"], LEVEL);

    let whole = fs::read_to_string(folder.path().join("r.kugi")).unwrap();
    folder.write("r.kugi", whole.replacen(r#"{"film":""#, r#"{"film":"AAAA"#, 1));
    let damaged = folder.kugi(&words("replay r.kugi --headless")).ok();
    assert!(damaged.err.starts_with("r.kugi:3: warning: the recording is damaged"), "{damaged:?}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "would open a window")]
fn a_board_that_is_too_full_for_a_film_is_still_recorded() {
    let folder = folder();
    let text = "for i = 1, 3300 do kugi.label { text = ('x'):rep(10000), x = 1e6 } end";
    folder.write("a.lua", text);
    let run = folder.kugi(&words("a.lua --seconds 0.5 --json --record r.kugi")).ok();
    assert_eq!(run.err.matches("too much on the board for the film").count(), 1, "{run:?}");
    under_other_rules(&folder, &folder.path().join("r.kugi"));
    for file in ["r.kugi", "film.kugi"] {
        assert_eq!(folder.kugi(&["replay", file, "--json"]).ok().out, run.out);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "would open a window")]
fn a_replay_that_diverges_or_cannot_be_read_fails() {
    let folder = folder();
    folder.kugi(&words("a.lua --seed 1 --seconds 2 --record r")).ok();
    let text = fs::read_to_string(folder.path().join("r")).unwrap();
    folder.write(
        "changed",
        text.replace(
            "kugi.every(0.1,",
            "kugi.after(1.1, function() kugi.score(1) end) kugi.every(9,",
        ),
    );
    let cases = [
        ("changed", "changed: the replay diverges between 1.00 s and 1.25 s"),
        ("a.lua", "a.lua: this is not a recording"),
        ("gone", "gone: no such file"),
    ];
    for (file, message) in cases {
        let ran = folder.kugi(&["replay", file, "--headless"]);
        assert!(ran.status == Some(1) && ran.err.starts_with(message), "{ran:?}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "would open a window")]
fn play_needs_a_window() {
    let ran = folder().kugi(&["play", "a.lua"]);
    assert!(ran.status == Some(1) && ran.err.contains("needs a window"), "{ran:?}");
}

#[test]
fn a_level_with_the_name_of_a_newer_command_still_runs_by_it() {
    let folder = Folder::new();
    for (name, file) in [("tune", "tune"), ("play", "levels/play.lua"), ("pack", "pack")] {
        folder.write(file, "kugi.score(7) kugi.peg {}");
        let report = folder.kugi(&[name, "--headless", "--seconds", "0", "--json"]).json();
        assert_eq!(report["score"], 7);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn lua_never_runs_on_the_stack_of_the_main_thread() {
    let folder = Folder::new();
    folder
        .write("a.lua", "local function f() return (('x'):gsub('.', f)) end pcall(f) kugi.peg {}");
    for command in ["sim a.lua", "check a.lua", "a.lua --seconds 0 --record r", "replay r"] {
        let mut shell = std::process::Command::new("sh");
        let line = format!("unset DISPLAY WAYLAND_DISPLAY; ulimit -s 256; exec \"$0\" {command}");
        shell.args(["-c", &line, env!("CARGO_BIN_EXE_kugi")]).current_dir(folder.path());
        crate::support::Ran::from(shell.output().unwrap()).ok();
    }
}
