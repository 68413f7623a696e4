//! Images, layers and sound, in what `kugi render` writes.

use std::process::Command;

use super::pictures::read_png;
use crate::art::SVG;
use crate::support::{Folder, Ran};

const BOARD: &str = "kugi.board { width = 16, height = 12, gravity = 0, bleed = true, background = 'black', material = 'flat' }\n";
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const GREY: [u8; 3] = [128; 3];

fn folder(level: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.lua", level);
    folder.write("quarters.svg", SVG);
    folder.write("quarters.png", include_bytes!("../../fixtures/art/palette.png"));
    folder
}

/// Checks the colours at some pixels from the bottom left, on Vulkan and on GL.
#[track_caller]
fn expect(folder: &Folder, size: &str, pixels: &[([u32; 2], [u8; 3])]) {
    for backend in ["vulkan", "gl"] {
        let mut command = folder.command(&[
            "render",
            "a.lua",
            "--out",
            "a.png",
            "--seconds",
            "0",
            "--size",
            size,
        ]);
        Ran::from(command.env("WGPU_BACKEND", backend).output().unwrap()).ok();
        let ([width, height], levels) = read_png(&folder.path().join("a.png"));
        for &([x, y], right) in pixels {
            let found = levels.as_chunks::<3>().0[((height - 1 - y) * width + x) as usize];
            assert!(
                found.iter().zip(right).all(|(a, b)| a.abs_diff(b) <= 3),
                "{backend} {x} {y}: {found:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn an_image_fills_its_shape_and_turns_with_it() {
    let level = "kugi.ball { x = 2, y = 10, radius = 2, image = 'quarters.png', outline = 'white' }
        kugi.ball { x = 6, y = 10, radius = 2, image = 'quarters.svg', rotation = 90 }
        kugi.peg { x = 10, y = 10, radius = 2, image = 'quarters.png', crop = { 16, 0, 16, 8 } }
        kugi.polygon { points = { { 0, 4 }, { 8, 4 }, { 8, 8 }, { 0, 8 } }, image = 'quarters.svg' }
        kugi.picture { x = 12, y = 2, width = 8, image = 'quarters.png' }";
    let pixels = [
        ([12, 108], RED),
        ([28, 92], GREY),
        ([1, 100], [255; 3]),
        ([52, 108], GREEN),
        ([68, 92], BLUE),
        ([82, 100], GREEN),
        ([100, 82], GREEN),
        ([1, 78], RED),
        ([78, 41], GREY),
        ([81, 38], RED),
        ([158, 1], GREY),
        ([120, 42], [0; 3]),
    ];
    expect(&folder(&format!("{BOARD}{level}")), "160x120", &pixels);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn an_image_is_smooth_when_small_and_sharp_when_zoomed() {
    let folder = folder(&format!(
        "{BOARD}kugi.picture {{ x = 2, y = 2, width = 2, image = 'stripes.png' }}
        kugi.picture {{ x = 8, y = 6, width = 20000, image = 'quarters.svg', layer = -1 }}"
    ));
    // Stripes of black and white in the top half, and of clear green and red below.
    let pixel = |at: u32| match (at < 256 * 128, at.is_multiple_of(2)) {
        (true, is_even) => [[0, 0, 0, 255], [255; 4]][usize::from(is_even)],
        (false, is_even) => [[0, 255, 0, 0], [255, 0, 0, 255]][usize::from(is_even)],
    };
    let mut encoder = png::Encoder::new(
        std::fs::File::create(folder.path().join("stripes.png")).unwrap(),
        256,
        256,
    );
    encoder.set_color(png::ColorType::Rgba);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(&(0..256 * 256).flat_map(pixel).collect::<Vec<_>>())
        .unwrap();
    let corners = [([78, 61], RED), ([81, 61], GREEN), ([78, 58], BLUE), ([81, 58], GREY)];
    expect(
        &folder,
        "128x96",
        &[([16, 20], [188; 3]), ([17, 20], [188; 3]), ([16, 12], [128, 0, 127])],
    );
    expect(&folder, "160x120", &corners);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_higher_layer_covers_a_lower_whatever_their_kinds() {
    let level = "kugi.label { x = 2, y = 6, text = '■', size = 9, color = 'blue', layer = -1 }
        kugi.box { x = 2, y = 6, solid = false, color = 'red' }
        kugi.box { x = 8, y = 6, solid = false, color = 'lime', layer = 1 }
        kugi.ball { x = 8, y = 6, radius = 2, color = 'red' }
        kugi.ball { x = 13, y = 6, radius = 2, color = 'blue', layer = -1 }
        kugi.box { x = 13, y = 6, solid = false, color = 'red' }";
    let pixels = [
        ([20, 60], RED),
        ([30, 60], BLUE),
        ([80, 60], GREEN),
        ([90, 60], RED),
        ([130, 60], RED),
        ([140, 60], BLUE),
    ];
    expect(&folder(&format!("{BOARD}{level}")), "160x120", &pixels);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn any_shape_of_picture_keeps_the_cameras_width_and_what_is_fixed_to_the_view() {
    for camera in [
        "width = 16, height = 8",
        "follow = kugi.peg { y = 6, visible = false }, x = 8, height = 8",
    ] {
        let level = format!(
            "{BOARD}kugi.camera {{ {camera} }}
            kugi.box {{ x = 15.5, y = 6, color = 'red' }}
            local panel = kugi.box {{ screen = true, solid = false, x = 0, y = 1, width = 4, height = 4, color = 'blue' }}
            kugi.box {{ parent = panel, solid = false, x = 3, color = 'lime' }}"
        );
        let folder = folder(&level);
        expect(
            &folder,
            "160x320",
            &[([157, 160], RED), ([17, 303], BLUE), ([30, 317], GREEN), ([0, 0], [0; 3])],
        );
        expect(&folder, "320x80", &[([237, 40], RED), ([17, 63], BLUE), ([30, 77], GREEN)]);
    }
}

#[test]
fn check_and_render_name_the_line_of_a_broken_file() {
    let lines = [
        "kugi.ball { image = 'broken.png' }",
        "kugi.peg { sound = 'broken.wav' }",
        "kugi.label { font = 'broken.ttf' }",
        "kugi.after(1, function() kugi.sound { file = 'broken.wav' } end)",
    ];
    for line in lines {
        let folder = folder(&format!("kugi.peg {{}}\n{line}"));
        ["png", "wav", "ttf"]
            .iter()
            .for_each(|it| drop(folder.write(&format!("broken.{it}"), "half")));
        let is_late = line.starts_with("kugi.after");
        for words in [&["check", "a.lua"][..], &["render", "a.lua", "--out", "a.png"]]
            .iter()
            .take(2 - usize::from(is_late))
        {
            let ran = folder.kugi(words);
            assert!(
                ran.status == Some(1) && ran.err.starts_with("a.lua:2: cannot use \"broken."),
                "{ran:?}"
            );
        }
    }
}

#[test]
fn a_character_that_no_font_has_gives_one_warning() {
    let level = "local label = kugi.label { text = 'é\\u{10fffd}' }
        kugi.label { text = '\\u{10fffd}' }
        kugi.every(0.5, function() label.text = label.text .. '\\u{10fffd}' end)";
    let ran = folder(level).kugi(&["check", "a.lua"]).ok();
    assert!(
        ran.err.lines().count() == 1 && ran.err.starts_with("a.lua:1: warning: no font has"),
        "{ran:?}"
    );
}

fn ffmpeg(folder: &Folder, words: &str) -> std::process::Output {
    Command::new("ffmpeg").current_dir(folder.path()).args(words.split(' ')).output().unwrap()
}

/// Renders a film, and returns its left channel at 8 kHz.
fn film(folder: &Folder, level: &str, seconds: &str) -> Vec<f32> {
    folder
        .kugi(&[
            "render",
            level,
            "--out",
            "a.mp4",
            "--size",
            "32x32",
            "--fps",
            "10",
            "--seconds",
            seconds,
        ])
        .ok();
    let raw = ffmpeg(folder, "-i a.mp4 -af pan=mono|c0=c0 -ar 8000 -f f32le -").stdout;
    raw.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

#[test]
#[ignore = "needs a graphics adapter and ffmpeg"]
fn a_film_is_as_loud_as_sites_play_it_and_does_not_clip() {
    let folder = folder("");
    film(&folder, "classic", "15");
    let said =
        String::from_utf8(ffmpeg(&folder, "-i a.mp4 -af ebur128=peak=true -f null -").stderr)
            .unwrap();
    let last = |name: &str| {
        said.rsplit_once(name).unwrap().1.split_whitespace().next().unwrap().parse::<f64>().unwrap()
    };
    assert!(
        (last("I:") + 14.0).abs() < 1.0 && last("Peak:") < -0.5,
        "{} {}",
        last("I:"),
        last("Peak:")
    );
}

#[test]
#[ignore = "needs a graphics adapter and ffmpeg"]
fn samples_and_music_are_in_step_and_the_last_note_rings_out() {
    let folder = folder(
        "kugi.after(0.25, function() kugi.music { file = 'blip.wav' } end)
        kugi.after(1.05, function() kugi.music {} end)
        kugi.after(1.45, function() kugi.sound { file = 'blip.wav', note = 72 } end)
        kugi.after(2, function() kugi.sound { voice = 'piano', seconds = 1 } kugi.stop() end)",
    );
    ffmpeg(&folder, "-f lavfi -i sine=440:duration=0.2 -af apad=whole_dur=0.5 blip.wav");
    let levels = film(&folder, "a.lua", "10");
    let is_loud: Vec<_> =
        levels.chunks(40).map(|it| it.iter().any(|level| level.abs() > 0.02)).collect();
    let changes =
        (1..is_loud.len()).filter(|&at| is_loud[at] != is_loud[at - 1]).map(|at| at as f64 / 200.0);
    let (changes, seconds) = (changes.collect::<Vec<_>>(), levels.len() as f64 / 8000.0);
    let right = [0.25, 0.45, 0.75, 0.95, 1.45, 1.55, 2.0];
    assert!(
        right.iter().zip(&changes).all(|(a, b)| (a - b).abs() < 0.02) && changes.len() >= 8,
        "{changes:?}"
    );
    assert!(changes[7] > 3.0 && (3.1..3.6).contains(&seconds), "{changes:?} in {seconds} s");
}
