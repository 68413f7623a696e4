//! Saves of every kind, made while `kugi run --headless` watches.

use std::fs;
use std::io::Write;
use std::path::Path;

use crate::running::Running;
use crate::support::Folder;

/// Has one ball that was made while running, and says so with each version.
const BASE: &str = r#"
kugi.board { gravity = 0 }
kugi.peg { x = 1, y = 1 }
kugi.on("start", function(reloaded)
  if not reloaded then kugi.ball { x = 8, y = 8 } end
  print(("version %s, balls %d"):format(VERSION, #kugi.balls()))
end)
"#;

const WAYS_TO_SAVE: [fn(&Path, &str); 3] = [
    |path, text| {
        fs::write(path.with_extension("tmp"), text).unwrap();
        fs::rename(path.with_extension("tmp"), path).unwrap();
    },
    |path, text| {
        fs::remove_file(path).ok();
        fs::write(path, text).unwrap();
    },
    |path, text| {
        let mut file = fs::File::create(path).unwrap();
        text.as_bytes().chunks(40).for_each(|chunk| file.write_all(chunk).unwrap());
    },
];

/// Saves a file three times in each way, and waits for each version to run.
fn save_in_every_way(kugi: &mut Running, path: &Path, text: impl Fn(usize) -> String) {
    for version in 1..=9 {
        WAYS_TO_SAVE[version % 3](path, &text(version));
        kugi.expect(&format!("version {version}, balls 1"));
    }
}

fn level(version: usize) -> String {
    format!("VERSION = {version}{BASE}")
}

fn module(version: usize) -> String {
    format!("return {version}")
}

fn start(folder: &Folder, level: &str) -> Running {
    let mut kugi = Running::start(folder, &["run", level]);
    kugi.expect("version 0, balls 1");
    kugi
}

#[test]
fn the_level_reloads_however_it_is_saved() {
    let folder = Folder::new();
    let path = folder.write("my lével.lua", level(0));
    let mut kugi = start(&folder, "my lével.lua");
    save_in_every_way(&mut kugi, &path, level);
    kugi.expect("reloaded my lével.lua");
    for (bad, fault) in
        [("", ":1: the level declares nothing"), ("\nkugi.peg {", "my lével.lua:2: ")]
    {
        fs::write(&path, bad).unwrap();
        kugi.expect(fault);
    }
    fs::remove_file(&path).unwrap();
    kugi.expect("no such file");
    fs::write(&path, level(10)).unwrap();
    kugi.expect("version 10, balls 1");
}

#[test]
fn a_module_reloads_even_if_its_folder_is_replaced() {
    let folder = Folder::new();
    folder.write("levels/a.lua", format!("VERSION = require 'mods.v'{BASE}"));
    let path = folder.write("scripts/mods/v.lua", module(0));
    let mut kugi = start(&folder, "a");
    save_in_every_way(&mut kugi, &path, module);
    for version in 10..13 {
        fs::remove_dir_all(folder.path().join("scripts")).unwrap();
        folder.write("scripts/mods/v.lua", module(version));
        kugi.expect(&format!("version {version},"));
    }
    folder.write("levels/mods/v/init.lua", module(20));
    kugi.expect("version 20,");
}

#[test]
fn a_module_that_was_missing_is_picked_up_in_a_folder_that_was_missing() {
    let folder = Folder::new();
    folder.write("a.lua", level(0));
    let mut kugi = start(&folder, "a.lua");
    for version in 1..=3 {
        folder.write("a.lua", format!("VERSION = require 'new{version}.deep.v'{BASE}"));
        kugi.expect(&format!("a.lua:1: module 'new{version}.deep.v' not found"));
        folder.write(&format!("new{version}/deep/v.lua"), module(version));
        kugi.expect(&format!("version {version}, balls 1"));
    }
}

#[test]
fn a_module_first_required_while_running_is_watched() {
    let folder = Folder::new();
    let late = "kugi.after(0.05, function() print('late ' .. require 'sub.v') end)";
    folder.write("a.lua", level(0) + late);
    folder.write("sub/v.lua", module(1));
    let mut kugi = start(&folder, "a.lua");
    for version in 1..=3 {
        kugi.expect(&format!("late {version}"));
        folder.write("sub/v.lua", module(version + 1));
    }
}

#[cfg(unix)]
#[test]
fn a_link_reloads_when_its_target_is_saved_or_it_is_pointed_elsewhere() {
    use std::os::unix::fs::symlink;
    let folder = Folder::new();
    let target = folder.write("far/real.lua", level(0));
    fs::create_dir(folder.path().join("between")).unwrap();
    let middle = folder.path().join("between/b.lua");
    symlink("../far/real.lua", &middle).unwrap();
    symlink("between/b.lua", folder.path().join("a.lua")).unwrap();
    let mut kugi = start(&folder, "a.lua");
    save_in_every_way(&mut kugi, &target, level);
    let other = folder.write("other/real.lua", level(50));
    fs::remove_file(&middle).unwrap();
    symlink(&other, &middle).unwrap();
    kugi.expect("version 50, balls 1");
    save_in_every_way(&mut kugi, &other, level);
}

#[cfg(target_os = "linux")]
#[test]
fn memory_is_flat_over_a_hundred_reloads() {
    let folder = Folder::new();
    let heavy = |version| {
        level(version)
            + "BALLAST = ('x'):rep(1 << 20)
            for i = 1, 300 do kugi.peg { x = i / 20, y = 3, on_hit = function() return BALLAST end } end"
    };
    let path = folder.write("a.lua", heavy(0));
    let mut kugi = start(&folder, "a.lua");
    let mut early = 0;
    for version in 1..=110 {
        fs::write(&path, heavy(version)).unwrap();
        kugi.expect(&format!("version {version}, balls 1"));
        if version == 10 {
            early = kugi.resident_kilobytes();
        }
    }
    // Versions that were kept would take over 100 MB.
    let late = kugi.resident_kilobytes();
    assert!(late < early + 10_000, "{early} kB became {late} kB");
}
