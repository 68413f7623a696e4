//! What a shell script relies on: the report, the streams, exit statuses, and files as people save them.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Folder, Ran, fault, sim};

const FIRST: &str = r#"local patterns = require "patterns"
local breakable = require "behaviours.breakable"

kugi.board { title = "First drop", width = 16, height = 24 }
for _, p in ipairs(patterns.staggered { x = 2, y = 8, columns = 11, rows = 9, spacing = 1.2 }) do
  kugi.peg { x = p.x, y = p.y }
end
kugi.peg { x = 4, y = 5, radius = 0.5, behaviours = { breakable { hits = 3 } } }
kugi.bumper { x = 8, y = 5, radius = 0.8, kick = 6,
  on_hit = function(self, ball, hit) ball.color = "gold" end }
kugi.pocket { name = "jackpot", x = 8, y = 1, width = 2, height = 1, score = 100 }
kugi.emitter { x = 8, y = 23, rate = 4, spread = 1 }
"#;

fn run(level: impl AsRef<[u8]>, args: &[&str]) -> Ran {
    let folder = Folder::new();
    folder.write("a.lua", level);
    folder.kugi(&[&["sim", "a.lua"], args].concat())
}

fn keys(object: &Value) -> String {
    let mut keys: Vec<_> = object.as_object().unwrap().keys().cloned().collect();
    keys.sort();
    keys.join(" ")
}

#[test]
fn the_report_has_its_shape_and_reads_back_exactly() {
    let report = run(FIRST, &["--json"]).json();
    assert_eq!(keys(&report), "balls counts format hash level parts pockets score seed state time");
    assert_eq!(keys(&report["counts"]), "impacts live lost pocketed removed spawned");
    assert_eq!(keys(&report["balls"][0]), "asleep id mass name radius spin vx vy x y");
    assert_eq!(keys(&report["parts"][0]), "angle hits kind name spin vx vy x y");
    let heading = ["format", "level", "seed", "time", "state"].map(|key| &report[key]);
    assert_eq!(json!(heading), json!([1, "a.lua", 1, 30.0, {}]));

    let here = sim(FIRST, 30.0);
    let counts = here.counts;
    assert_eq!((counts.spawned, counts.live + counts.pocketed + counts.lost), (120, 120));
    assert!(counts.pocketed > 0 && here.balls.is_sorted_by_key(|ball| ball.id));
    assert_eq!([here.pockets["jackpot"], here.parts[0].hits], [counts.pocketed; 2]);
    assert_eq!(report["balls"], json!(here.balls));
    assert_eq!(report["hash"], here.hash);
    assert_ne!(run(FIRST, &["--json", "--seed=2"]).json()["hash"], here.hash);
}

#[test]
fn two_processes_agree_on_what_could_follow_addresses() {
    let level = "local set = {}
        for i = 1, 30 do set[kugi.ball { x = i / 2, y = 9 }], set[{}], set['k' .. i] = i, i, i end
        for key, i in pairs(set) do print(key, i, math.random(9), kugi.after(1, kugi.time)) end
        print(pcall(kugi.peg, { aa = 1, bb = 1, cc = 1, x = 'x' }))
        print(pcall(kugi.peg, { x = 'x', y = 'y', radius = {} }))";
    assert_eq!(run(level, &[]).ok().out, run(level, &[]).ok().out);
}

#[test]
fn state_is_its_plain_data() {
    let level = "local s = kugi.state
        s.n, s.x, s.list, s.map, s.nan = 3, 3.0, { 'a', true }, { [2] = 1 }, 0 / 0
        s.me, s.ball, s.call = s, kugi.ball {}, print";
    let plain = json!({ "n": 3, "x": 3.0, "list": ["a", true], "map": { "2": 1 }, "nan": null });
    assert_eq!(sim(level, 0.0).state, plain);
}

#[test]
fn stop_ends_the_run() {
    assert_eq!(run("kugi.after(1.5, kugi.stop)", &["--json"]).json()["time"], 1.5);
    assert_eq!(run("kugi.stop()", &["--json"]).json()["time"], 0.0);
}

#[test]
fn params_are_set_and_wrong_usage_is_status_2() {
    let level = "kugi.state.n = kugi.param { name = 'rows', default = 3, min = 1, max = 9 }";
    assert_eq!(run(level, &["--json"]).json()["state"]["n"], 3);
    assert_eq!(run(level, &["--json", "--set", "rows=4.5"]).json()["state"]["n"], 4.5);
    for (wrong, message) in [
        ("--set=rows=10", "at most 9"),
        ("--set=rwos=2", "only rows"),
        ("--set=rows=nan", "not a number"),
        ("--set=rows", "name=value"),
        ("--seconds=-1", "0 or more"),
        ("--seed=x", "--seed"),
        ("--jsno", "--json"),
    ] {
        let ran = run(level, &[wrong]);
        assert!(ran.status == Some(2) && ran.err.contains(message), "{ran:?}");
    }
}

#[test]
fn bad_input_is_status_1_with_file_and_line() {
    for (line, message) in [
        ("kugi.peg { x = }", "unexpected symbol"),
        ("kugi.peg { raduis = 1 }", "did you mean 'radius'?"),
        ("kugi.pge {}", "did you mean 'peg'?"),
        ("kugi.ball { x = 0 / 0 }", "'x' must be a finite number, not NaN"),
        ("kugi.bumper { kick = -1 }", "bumper: 'kick'"),
        ("require 'nowhere'", "nowhere"),
        ("require 'behaviours.breakable' { hist = 1 }", "did you mean 'hits'?"),
        ("kugi.after(1, function() error 'late' end)", "late"),
        ("kugi.after(1, math.abs)", "bad argument"),
        ("kugi.on('start', math.abs)", "bad argument"),
        ("kugi.task(function() kugi.wait(1) error {} end)", "table value"),
        ("kugi.peg { path = function() return 0 / 0 end }", "'path' returns"),
        ("kugi.emitter {}.ball.mass = 0", "'mass' must be more than 0"),
        ("kugi.label { text = \u{201c}hi\u{201d} }", "curly"),
    ] {
        let ran = run(format!("-- a level\n\n{line}\n"), &["--json"]);
        let is_told = ran.err.starts_with("a.lua:3: ") && ran.err.contains(message);
        assert!(ran.status == Some(1) && ran.out.is_empty() && is_told, "{line}: {ran:?}");
    }
    let missing = Folder::new().kugi(&["sim", "none.lua"]);
    assert!(missing.status == Some(1) && missing.err.starts_with("none.lua: "), "{missing:?}");
    let large = run(vec![b' '; (32 << 20) + 1], &[]);
    assert!(large.status == Some(1) && large.err.contains("32 MB"), "{large:?}");
}

#[test]
fn calls_that_nest_without_end_fit_the_stack_of_a_thread() {
    for level in [
        "local b = {} function b.on_create() kugi.peg { behaviours = { b } } end b.on_create()",
        "kugi.emitter { x = 8, on_emit = function(self, ball) ball:remove() self:emit() end }",
        "local p = {} setmetatable(p, { __index = function() kugi.wall { points = { p, p } } end })
         error(p.x)",
    ] {
        let fault = fault(level, 1.0);
        assert!(fault.starts_with("test.lua:1: "), "{fault}");
    }
}

#[test]
fn files_as_people_save_them_give_the_same_run() {
    let clean = format!("{FIRST}-- caf\u{e9}\nkugi.state.word = 'caf\u{e9}'\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect()
    };
    let files: [(&str, Vec<u8>); 7] = [
        ("bom.lua", format!("\u{feff}{clean}").into()),
        ("crlf.lua", clean.replace('\n', "\r\n").into()),
        ("script", format!("#!/usr/bin/env kugi\n{clean}").into()),
        ("latin1.lua", clean.chars().map(|c| c as u8).collect()),
        ("little.lua", utf16(u16::to_le_bytes)),
        ("big.lua", utf16(u16::to_be_bytes)),
        ("mes cr\u{e9}ations/100% n\u{b0} 1.LUA", clean.clone().into()),
    ];
    let (folder, expected) = (Folder::new(), sim(&clean, 3.0));
    for (name, bytes) in files {
        folder.write(name, bytes);
        let report = folder.kugi(&["sim", name, "--seconds=3", "--json"]).json();
        let seen = [&report["hash"], &report["state"]["word"], &report["level"]];
        assert_eq!(json!(seen), json!([expected.hash, "caf\u{e9}", name]));
    }
}

#[test]
fn a_module_is_found_beside_the_level_and_blamed_for_its_own_faults() {
    let folder = Folder::new();
    folder.write("levels/a.lua", "kugi.state = { a = require 'a.b', c = require 'c' }");
    folder.write("levels/a/b/init.lua", "return 1");
    folder.write("scripts/c.lua", "return 2");
    let state = &folder.kugi(&["sim", "a", "--json"]).json()["state"];
    assert_eq!(*state, json!({ "a": 1, "c": 2 }));
    folder.write("scripts/c.lua", "\nkugi.peg { radius = 0 }");
    assert!(folder.kugi(&["sim", "a"]).err.contains("c.lua:2: peg: 'radius'"));
}

#[test]
fn print_keeps_out_of_json_and_level_text_stays_text() {
    let level = r#"local sly = "\27[2J\7\r\u{9b}\u{202e}\"" print("said", sly)
        kugi.pocket { name = sly } kugi.state[sly] = sly .. "\255""#;
    let (plain, as_json) = (run(level, &[]).ok(), run(level, &["--json"]).ok());
    let failed = run(format!("{level} error(sly)"), &[]);
    assert!(plain.out.starts_with("said\t") && plain.err.is_empty());
    assert!(as_json.err.starts_with("said\t") && failed.status == Some(1));
    for text in [&plain.out, &as_json.out, &as_json.err, &failed.err] {
        assert!(text.chars().all(|c| matches!(c, ' '..='~' | '\n' | '\t' | '\u{fffd}')), "{text}");
    }
    assert_eq!(as_json.json()["parts"][0]["name"], "\x1b[2J\x07\r\u{9b}\u{202e}\"");
}

/// Starts an endless run, and ends it once it has printed.
fn interrupted(end: impl FnOnce(&mut std::process::Child)) -> Ran {
    let folder = Folder::new();
    folder.write("a.lua", "kugi.every(0, function() print 'tick' end)");
    let mut command = folder.command(&["sim", "a.lua", "--seconds=1e9"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "tick\n");
    end(&mut child);
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    assert_eq!(interrupted(|child| child.stdout = None).ok().err, "");
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_it_quietly() {
    let ran = interrupted(|child| {
        let signal = format!("kill -INT {}", child.id());
        std::process::Command::new("sh").args(["-c", &signal]).status().unwrap();
        // Started by a shell's background job, it inherits deafness to the signal: the pipe ends it.
        child.stdout = None;
    });
    assert!(ran.err.is_empty() && matches!(ran.status, None | Some(0)), "{ran:?}");
}
