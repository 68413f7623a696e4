//! Recordings on the command line, and results that must not depend on the processor.

use crate::support::{Folder, sim};

const LEVEL: &str = "kugi.emitter { x = 8, y = 20, spread = 4, rate = 9 }";

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "would open a window")]
fn a_recording_plays_when_it_is_named_as_a_level() {
    let folder = Folder::new();
    folder.write("a.lua", LEVEL);
    let run = folder.kugi(&["a.lua", "--seconds", "2", "--json", "--record", "a.kugi"]).json();
    assert_eq!(folder.kugi(&["a.kugi", "--json"]).json(), run);
    let reseeded = folder.kugi(&["a.kugi", "--seed", "2"]);
    assert!(reseeded.status == Some(2) && reseeded.err.contains("--seed cannot"), "{reseeded:?}");
    for command in ["sim", "check", "odds"] {
        let refused = folder.kugi(&[command, "a.kugi"]);
        assert!(refused.err.starts_with("a.kugi: this is a recording"), "{refused:?}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_costs_the_recording_but_not_the_report() {
    let folder = Folder::new();
    folder.write("a.lua", LEVEL);
    let ran = folder.kugi(&[
        "run",
        "a.lua",
        "--headless",
        "--seconds",
        "0.1",
        "--json",
        "--record",
        "/dev/full",
    ]);
    assert!(ran.status == Some(1) && ran.err.contains("cannot be written"), "{ran:?}");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&ran.out).unwrap()["time"], 0.1);
}

#[test]
fn options_may_come_before_the_command() {
    let folder = Folder::new();
    folder.write("a.lua", LEVEL);
    let after = folder.kugi(&["sim", "a.lua", "--seed", "3", "--json"]).json();
    assert_eq!(folder.kugi(&["--seed", "3", "sim", "a.lua", "--json"]).json(), after);
    assert_eq!(folder.kugi(&["--json", "--seed=3", "sim", "a.lua"]).json(), after);
    assert_eq!(folder.kugi(&["--seed", "3", "new", "b.lua"]).status, Some(2));
    assert!(folder.kugi(&["--seed", "3", "smi", "a.lua"]).err.contains("did you mean 'sim'?"));
    folder.write("bad.kugi", "{}");
    assert!(folder.kugi(&["bad.kugi"]).err.contains("this is not a recording"));
}

const POWERS: &str = r#"
local function compare()
  for i = 1, 3000 do
    local x = i / 41
    assert(x ^ 1.7 == math.pow(x, 1.7) and x ^ 2 == math.pow(x, 2), x)
    assert(load(("return %.17g ^ 1.7"):format(x))() == math.pow(x, 1.7), "folded")
    kugi.score(x ^ -0.3)
  end
end
compare()
kugi.after(0.1, compare)
kugi.task(function() kugi.wait(0.2) compare() end)"#;

#[test]
fn the_power_operator_agrees_with_math_pow_on_any_processor() {
    let hash = sim(POWERS, 1.0).hash;
    let folder = Folder::new();
    folder.write("a.lua", POWERS);
    let mut command = folder.command(&["sim", "a.lua", "--seconds", "1", "--json"]);
    command.env("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4");
    assert_eq!(crate::support::Ran::from(command.output().unwrap()).json()["hash"], hash);
}
