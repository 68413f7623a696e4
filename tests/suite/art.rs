//! The files that a level names, and the fields that are only for show. None of it needs graphics.

use serde_json::{Value, json};

use crate::support::{Folder, Ran, fault, sim};

pub const SVG: &str = include_str!("../fixtures/art/styled.svg");

fn run(folder: &Folder, level: &str) -> Ran {
    folder.write("levels/a.lua", level);
    folder.kugi(&["sim", "levels/a.lua", "--seconds", "2", "--json"])
}

fn value(folder: &Folder, expression: &str) -> Value {
    run(folder, &format!("kugi.state.value = {{ {expression} }}")).json()["state"]["value"].take()
}

#[test]
fn a_file_is_found_as_a_module_is_and_under_assets() {
    let folder = Folder::new();
    let places = [
        "levels/a b.SVG",
        "levels/assets/été.svg",
        "levels/scripts/c.svg",
        "scripts/assets/art/d.svg",
    ];
    places.iter().for_each(|place| drop(folder.write(place, place)));
    let found = value(
        &folder,
        "kugi.read 'a b.SVG', kugi.read 'été.svg', kugi.read 'c.svg', (kugi.read 'art/d.svg')",
    );
    assert_eq!(found, json!(places));
}

#[test]
fn a_name_that_is_missing_or_out_of_bounds_is_an_error_at_its_line() {
    let folder = Folder::new();
    for name in ["up.png", "levels/.hidden/a.png", "levels/notes.txt", "levels/key.pem"] {
        folder.write(name, "secret");
    }
    let cases = [
        (
            "kugi.ball { image = 'gone.png' }",
            "there is no levels/gone.png or levels/assets/gone.png",
        ),
        ("kugi.peg {}.sound = 'gone.wav'", "gone.wav"),
        ("kugi.emitter { rate = 0, ball = { image = 'gone.png' } }", "gone.png"),
        ("kugi.label { font = 'gone.ttf' }", "gone.ttf"),
        ("kugi.music { file = 'gone.mp3' }", "gone.mp3"),
        ("require('midi').notes 'gone.mid'", "gone.mid"),
        ("kugi.picture { image = '../up.png' }", "within the level's folder"),
        ("kugi.picture { image = '/up.png' }", "within the level's folder"),
        ("kugi.picture { image = '.hidden/a.png' }", "starts with a dot"),
        ("kugi.read 'notes.txt'", "there is no levels/assets/notes.txt"),
        ("kugi.read 'assets/../notes.txt'", "within the level's folder"),
        ("kugi.read 'key.pem'", "must end in"),
        ("kugi.read 'a.png'", "must end in"),
        ("kugi.sound { file = 'a.png' }", "must end in .wav"),
    ];
    for (line, message) in cases {
        let ran = run(&folder, &format!("\n{line}"));
        assert!(
            ran.err.starts_with("levels/a.lua:2: ") && ran.err.contains(message),
            "{line}: {ran:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_link_leads_only_to_a_file_that_could_have_been_named() {
    let folder = Folder::new();
    folder.write("levels/assets/own.txt", "own");
    for (target, link) in [("notes.txt", "a.txt"), ("key", "b.svg")] {
        let target = folder.write(target, "secret");
        std::os::unix::fs::symlink(target, folder.path().join("levels/assets").join(link)).unwrap();
        assert!(run(&folder, &format!("kugi.read '{link}'")).err.contains("it links to"));
    }
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let (folder, text) = (Folder::new(), "Zoë,1\r\nAna,2\r\n");
    folder.write("levels/assets/a.csv", format!("\u{feff}{text}"));
    let wide = "\u{feff}".encode_utf16().chain(text.encode_utf16());
    folder.write("levels/assets/b.CSV", wide.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    folder.write("levels/assets/c.txt", b"Zo\xeb,1\nAna,2\n");
    let found = value(&folder, "kugi.read 'a.csv', kugi.read 'b.CSV', kugi.read 'assets/c.txt'");
    assert_eq!(found, json!(vec!["Zoë,1\nAna,2\n"; 3]));
}

#[test]
fn an_outline_is_in_the_drawings_own_units_with_y_up() {
    let folder = Folder::new();
    folder.write("levels/a.svg", SVG);
    folder.write("levels/b.svg", "<svg viewBox='0 0 100 100' width='1in' height='2in'><circle cx='50' cy='40' r='30'/></svg>");
    let level = "local function listed(points, closed)
          local list = {}
          for i, p in ipairs(points) do list[i] = ('%g %g'):format(p.x, p.y) end
          return table.concat(list, ', ') .. ' ' .. tostring(closed)
        end
        kugi.state.first, kugi.state.second = listed(kugi.outline 'a.svg'), listed(kugi.outline('a.svg', 'second'))
        local circle = kugi.outline 'b.svg'
        for i, p in ipairs(circle) do
          local q = circle[i % #circle + 1]
          assert(math.abs(((p.x + q.x - 100) ^ 2 + (p.y + q.y - 120) ^ 2) ^ 0.5 / 2 - 30) < 0.025)
        end
        kugi.polygon { points = circle }
        kugi.state.hint = select(2, pcall(kugi.outline, 'a.svg', 'secnd'))";
    let state = run(&folder, level).json()["state"].take();
    assert_eq!(state["first"], "0 2, 2 2, 2 1, 0 1 true");
    assert_eq!(state["second"], "4 2, 4 1, 2 1, 2 2 true");
    assert!(state["hint"].as_str().unwrap().contains("did you mean 'second'?"), "{state}");
}

#[test]
fn sim_and_odds_give_the_same_for_any_content_of_a_picture_or_sound() {
    let level = "kugi.emitter { x = 8, y = 3, spread = 1, rate = 9, ball = { image = 'a.png' } }
        kugi.peg { x = 8, y = 2, sound = 'a.wav', on_hit = function() kugi.sound { file = 'a.wav' } end }
        kugi.music { file = 'a.wav' } kugi.label { font = 'a.ttf' }
        kugi.state.height = kugi.picture { image = 'a.png', width = 2 }.height";
    let results = [&include_bytes!("../fixtures/art/palette.png")[..], b"broken"].map(|bytes| {
        let folder = Folder::new();
        ["png", "wav", "ttf"]
            .iter()
            .for_each(|it| drop(folder.write(&format!("levels/a.{it}"), bytes)));
        (
            run(&folder, level).json(),
            folder.kugi(&["odds", "levels/a.lua", "--balls", "50", "--json"]).json(),
        )
    });
    assert!(results[0] == results[1] && results[0].0["state"]["height"].is_null());
}

#[test]
fn looks_read_back_and_pass_to_clones() {
    let level = "local ball = kugi.ball { image = 'a.svg', crop = { 1, 2, 3, 4 }, material = 'glass', outline = '#ff0000', layer = 2 }:clone()
        local plain, label = kugi.peg {}, kugi.label { wrap = 3 }
        local sound = kugi.peg { sound = { voice = 'piano', note = 64, seconds = 0.5 } }.sound
        plain.material = 'wood' plain.material = nil
        kugi.state.value = { ball.image, ball.crop.width, ball.material, ball.outline, ball.layer,
          plain.layer, plain.material == nil, label.wrap, sound.voice, sound.note, kugi.board().material }";
    let folder = Folder::new();
    folder.write("levels/a.svg", SVG);
    let right = json!(["a.svg", 3.0, "glass", "#ff0000", 2, 0, true, 3.0, "piano", 64, "metal"]);
    assert_eq!(run(&folder, level).json()["state"]["value"], right);
}

#[test]
fn only_scenery_can_be_fixed_to_the_view() {
    let lines = ["peg {", "sensor {", "pocket {", "emitter {"]
        .map(|it| format!("kugi.{it} screen = true }}"));
    for line in lines
        .iter()
        .map(String::as_str)
        .chain(["kugi.box { solid = false, screen = true }.solid = true"])
    {
        assert!(fault(line, 0.0).contains("only scenery"), "{line}");
    }
}

#[test]
fn a_shattered_part_is_gone_with_what_rides_on_it() {
    let level = "local floor = kugi.box { x = 8, y = 5 }
        local rider = kugi.peg { parent = floor }
        kugi.ball { x = 8, y = 5.7 }
        kugi.after(1, function() floor:shatter() floor:shatter() kugi.state.left = floor.alive or rider.alive end)";
    let report = sim(level, 3.0);
    assert!(report.counts.lost == 1 && report.state["left"] == false);
}

#[test]
fn a_copy_of_a_machine_brings_its_files() {
    let folder = Folder::new();
    folder.kugi(&["new", "mine/a.lua", "--from", "race"]).ok();
    folder.kugi(&["new", "second/b.lua", "--from", "mine/a.lua"]).ok();
    let flag = |under: &str| {
        std::fs::read(folder.path().join(under).join("assets/race/sweden.svg")).unwrap()
    };
    assert!(flag("mine") == flag("second") && !flag("mine").is_empty());

    let late = "kugi.after(25, function() kugi.picture { image = 'race/sweden.svg' } end)";
    std::fs::write(folder.path().join("mine/late.lua"), late).unwrap();
    folder.kugi(&["new", "third/c.lua", "--from", "mine/late.lua"]).ok();
    assert!(flag("third") == flag("mine"));
}
