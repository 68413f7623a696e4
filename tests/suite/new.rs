//! `kugi new`, `kugi completions` and `--help`.

use std::fs;

use crate::support::Folder;

#[test]
fn the_starter_is_clean_and_scores_in_every_pocket() {
    let folder = Folder::new();
    folder.kugi(&["new", "my games/v1.2"]).ok();
    let checked = folder.kugi(&["check", "my games/v1.2.lua"]).ok();
    assert_eq!((&*checked.out, &*checked.err), ("my games/v1.2.lua: ok\n", ""));
    let odds = folder.kugi(&["odds", "my games/v1.2.lua", "--balls", "500", "--json"]).json();
    assert_eq!(odds["stuck"], 0);
    assert!(odds["pockets"].as_object().unwrap().values().all(|pocket| pocket["count"] != 0));
}

#[test]
fn nothing_is_overwritten() {
    let folder = Folder::new();
    let mine =
        ["a.lua", ".luarc.json", ".kugi/patterns.lua"].map(|name| folder.write(name, "mine"));
    let refused = folder.kugi(&["new", "a"]);
    assert!(refused.status == Some(1) && refused.err.starts_with("a.lua: it already exists"));
    let made = folder.kugi(&["new", "b.lua"]).ok();
    assert!(made.out.contains("add \".kugi\"") && made.err.contains("differs"), "{made:?}");
    assert!(mine.iter().all(|path| fs::read(path).unwrap() == b"mine"));
    // The editor's copy of `patterns` is not Lua now, and the level does not notice.
    folder.kugi(&["sim", "b.lua", "--seconds", "0"]).ok();
}

#[test]
fn a_copy_of_a_machine_runs_as_the_machine_does() {
    let folder = Folder::new();
    folder.kugi(&["new", "copy", "--from", "pachinko"]).ok();
    let hash =
        |level| folder.kugi(&["sim", level, "--seconds", "2", "--json"]).json()["hash"].clone();
    assert_eq!(hash("copy.lua"), hash("pachinko"));
}

#[test]
fn a_bad_request_makes_no_file() {
    let folder = Folder::new();
    let unknown = folder.kugi(&["new", "a/b", "--from", "pachinco"]);
    assert!(unknown.status == Some(1) && unknown.err.contains("did you mean 'pachinko'?"));
    for path in ["a/", ".", "a/.", "a/.."] {
        assert_eq!(folder.kugi(&["new", path]).status, Some(2), "{path}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
#[ignore = "needs lua-language-server"]
fn the_editor_knows_the_types() {
    let folder = Folder::new();
    folder.kugi(&["new", "starter"]).ok();
    let right = "
        kugi.wall { points = require('patterns').ring { count = 5 }, path = require('paths').turn() }
        kugi.spinner { on_tick = function(self, dt) self.spin = self.arms * dt end }
        kugi.emitter { on_emit = function(_, ball) ball:push(1, 2) end }:emit { radius = 1 }
        kugi.on('collide', function(a, b, hit) a.mass = b.mass + hit.nx end)
        kugi.peg(kugi.predict {}[1]).parent = kugi.ball(require('patterns').ring { count = 1 }[1])
        kugi.after(1, kugi.stop):cancel()";
    folder.write("right.lua", right);
    let wrong = [
        "kugi.peg { radius = 'big' }",
        "kugi.wall { thickness = 1 }",
        "kugi.car { heading = 'up' }",
        "print(kugi.ball {}.raduis)",
        "kugi.peg { on_hit = function(self) print(self.arms) end }",
        "kugi.peg { on_hit = function(_, _, hit) print(hit.normal) end }",
        "kugi.on('lost', function(ball) print(ball.hits) end)",
        "kugi.on('tock', print)",
        "kugi.pegg {}",
        "require 'behaviours.breakable' { hits = 'many' }",
    ];
    folder.write("wrong.lua", wrong.join(";\n"));
    let mut server = std::process::Command::new("lua-language-server");
    server.args([
        "--check=.",
        "--check_format=json",
        "--check_out_path=found.json",
        "--logpath=log",
    ]);
    server.current_dir(folder.path()).output().unwrap();
    let found = fs::read(folder.path().join("found.json")).unwrap();
    let found: serde_json::Map<_, _> = serde_json::from_slice(&found).unwrap();
    assert!(found.keys().all(|file| file.ends_with("wrong.lua")), "{found:#?}");
    let problems = || found.values().flat_map(|problems| problems.as_array().unwrap());
    for (line, text) in wrong.iter().enumerate() {
        assert!(problems().any(|problem| problem["range"]["start"]["line"] == line), "{text}");
    }
}

#[test]
fn every_command_has_an_example_and_is_completed() {
    let folder = Folder::new();
    let help = folder.kugi(&["--help"]).ok().out;
    assert!(help.contains("Examples:"));
    let scripts =
        ["bash", "zsh", "fish"].map(|shell| folder.kugi(&["completions", shell]).ok().out);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.len() > 7);
    for command in commands.into_iter().filter(|&command| command != "help") {
        let help = folder.kugi(&[command, "--help"]).ok().out;
        assert!(
            help.contains("Example") && scripts.iter().all(|it| it.contains(command)),
            "{command}"
        );
    }
}
