//! Pictures, videos and the window, from the film of a recording that was made under other rules.

use std::fs;
use std::path::Path;
use std::process::Command;

use super::desktop::{Desktop, Window};
use super::pictures::{probe, read_png};
use crate::support::{Folder, under_other_rules};

fn fixture(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/films").join(name)
}

fn kugi(folder: &Folder, line: &str) {
    folder.kugi(&line.split(' ').collect::<Vec<_>>()).ok();
}

/// The mean difference in levels of 255 is under a half, and under one level in 1,000 is off by 32.
#[track_caller]
fn assert_alike(name: &str, levels: &[u8], right: &[u8]) {
    assert_eq!(levels.len(), right.len());
    let off = || levels.iter().zip(right).map(|(a, b)| usize::from(a.abs_diff(*b)));
    let (mean, far) =
        (off().sum::<usize>() as f64 / right.len() as f64, off().filter(|&it| it > 32).count());
    println!("{name}: mean {mean:.3}, and {far} far");
    assert!(mean < 0.5 && 1000 * far < right.len(), "{name}: mean {mean}, and {far} far");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_machine_looks_the_same_from_its_film() {
    let folder = Folder::new();
    for line in folder.kugi(&["list"]).ok().out.lines() {
        let name = line.split(' ').next().unwrap();
        let seconds = if name == "avalanche" { 2 } else { 7 };
        kugi(&folder, &format!("run {name} --seed 1 --seconds {seconds} --record a.kugi"));
        under_other_rules(&folder, &folder.path().join("a.kugi"));
        kugi(&folder, "replay a.kugi --out a.png --size 480x480");
        kugi(&folder, "replay film.kugi --out b.png --size 480x480");
        let [right, seen] = ["a.png", "b.png"].map(|it| read_png(&folder.path().join(it)).1);
        assert_alike(name, &seen, &right);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_stored_film_looks_as_it_did() {
    let folder = Folder::new();
    under_other_rules(&folder, &fixture("show.kugi"));
    kugi(&folder, "replay film.kugi --out a.png --size 360x240");
    assert_alike(
        "show",
        &read_png(&folder.path().join("a.png")).1,
        &read_png(&fixture("show.png")).1,
    );
}

#[test]
#[ignore = "needs a graphics adapter and ffmpeg"]
fn a_video_from_a_film_looks_and_sounds_the_same() {
    let folder = Folder::new();
    let mut run = folder.command(&["run", "--seconds", "2", "--record", "a.kugi"]);
    assert!(run.arg(fixture("show.lua")).output().unwrap().status.success());
    under_other_rules(&folder, &folder.path().join("a.kugi"));
    let decoded = |ending: &str, format: &str| {
        ["a", "film"].map(|name| {
            let out = format!("{name}.{ending}");
            kugi(&folder, &format!("replay {name}.kugi --out {out} --size 180x120 --fps 25"));
            let mut ffmpeg = Command::new("ffmpeg");
            ffmpeg.args(["-v", "error", "-i", &out]).args(format.split(' '));
            ffmpeg.current_dir(folder.path()).output().unwrap().stdout
        })
    };
    let [right, seen] = decoded("gif", "-f rawvideo -pix_fmt rgb24 -");
    assert!(right.len() >= 49 * 180 * 120 * 3);
    assert_alike("gif", &seen, &right);

    // Loudness in each twentieth of a second, since the least change of pitch shifts every wave.
    let [right, heard] = decoded("mp4", "-f s16le -ac 1 -ar 48000 -").map(|bytes| {
        let power = |it: &[[u8; 2]]| {
            it.iter().map(|&it| f64::from(i16::from_le_bytes(it)).powi(2)).sum::<f64>()
        };
        bytes.as_chunks().0.chunks(2400).map(|it| power(it).sqrt()).collect::<Vec<_>>()
    });
    let off: f64 = heard.iter().zip(&right).map(|(a, b)| (a - b).abs()).sum();
    assert!(
        heard.len() == right.len() && off < 0.05 * right.iter().sum::<f64>(),
        "{heard:?} {right:?}"
    );
}

#[test]
#[ignore = "needs a graphics adapter and ffmpeg"]
fn the_last_note_of_a_recording_rings_out() {
    let folder = Folder::new();
    folder.write("a.lua", "kugi.peg {} kugi.after(0.5, function() kugi.sound {} kugi.stop() end)");
    kugi(&folder, "run a.lua --record a.kugi");
    under_other_rules(&folder, &folder.path().join("a.kugi"));
    let frames = ["render a.lua", "replay a.kugi", "replay film.kugi"].map(|command| {
        kugi(&folder, &format!("{command} --out a.mp4 --size 32x32 --fps 10"));
        probe(&folder, "a.mp4", "stream=nb_read_frames")
            .lines()
            .next()
            .unwrap()
            .parse::<u32>()
            .unwrap()
    });
    assert!(frames.iter().all(|it| *it > 10 && it.abs_diff(frames[0]) <= 1), "{frames:?}");
}

#[test]
#[ignore = "needs Xvfb and xdotool"]
fn a_film_plays_in_a_window_and_its_timeline_reaches_all_of_it() {
    let (desktop, folder) = (Desktop::new(520, 440), Folder::new());
    folder.write(
        "a.lua",
        "local lamp = kugi.peg { x = 8, y = 12, radius = 6, color = 'red', solid = false }
        kugi.after(400, function() lamp.color = 'blue' end)",
    );
    kugi(&folder, "run a.lua --seconds 600 --record a.kugi");
    under_other_rules(&folder, &folder.path().join("a.kugi"));
    fs::remove_file(folder.path().join("a.lua")).unwrap();
    let command = desktop.command(&folder, &["film.kugi"]);
    let mut window = Window::open(desktop, folder, command);
    window.hear("its film plays");
    window.x("windowsize --sync ID 520 440");
    let shows = |color| move |window: &Window| window.pixels().count(color, 12) > 2000;
    window.until("red", shows([255, 0, 0]));
    window.click([330.0, 423.0]);
    window.until("blue", shows([0, 0, 255]));
    window.keys("r");
    window.until("red again", shows([255, 0, 0]));
}
