//! `kugi render`: pictures against references, films, and failures that harm no file.
//!
//! After a change to the look, `KUGI_UPDATE_REFERENCES=1 cargo test reference -- --ignored` redraws
//! the references.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{Folder, Ran};

const DROP: &str = "kugi.board { width = 4, height = 8 }
    kugi.peg { x = 2, y = 6, radius = 0.4 } kugi.ball { x = 2.1, y = 7 }";

/// A PNG's size and its red, green and blue levels.
pub fn read_png(path: &Path) -> ([u32; 2], Vec<u8>) {
    let file = BufReader::new(File::open(path).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut levels = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut levels).unwrap();
    ([info.width, info.height], levels)
}

fn with_level(level: &str) -> Folder {
    let folder = Folder::new();
    folder.write("level.lua", level);
    folder
}

fn render(folder: &Folder, words: &str) -> Command {
    let mut command = folder.command(&["render", "level.lua"]);
    command.args(words.split(' '));
    command
}

fn ran(command: &mut Command) -> Ran {
    command.output().unwrap().into()
}

fn names(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path()).unwrap();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn matches_references(backend: &str, updates: bool) {
    for name in ["parts", "balls"] {
        let reference = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/references").join(name);
        let folder = with_level(&fs::read_to_string(reference.with_extension("lua")).unwrap());
        ran(render(&folder, "--out out.png --seconds 0.5 --size 360x240")
            .env("WGPU_BACKEND", backend))
        .ok();
        let (drawn, reference) = (folder.path().join("out.png"), reference.with_extension("png"));
        if std::env::var_os("KUGI_UPDATE_REFERENCES").is_some() {
            if updates {
                fs::copy(&drawn, &reference).unwrap();
            }
            continue;
        }
        let ((size, levels), (right_size, right)) = (read_png(&drawn), read_png(&reference));
        assert_eq!(size, right_size);
        // Drivers round differently, above all on edges. The smallest ball covers 12 pixels.
        let wrong = levels.iter().zip(&right).filter(|(a, b)| a.abs_diff(**b) > 6).count();
        if wrong > 24 {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}-{backend}.png"));
            fs::copy(&drawn, &kept).unwrap();
            panic!(
                "{wrong} levels differ: compare {} with {}",
                kept.display(),
                reference.display()
            );
        }
    }
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_draws_the_references() {
    matches_references("vulkan", true);
}

#[test]
#[ignore = "needs OpenGL"]
fn gl_draws_the_references() {
    matches_references("gl", false);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_picture_takes_the_boards_shape() {
    let folder = with_level(DROP);
    ran(&mut render(&folder, "--out out.png --seconds 0")).ok();
    assert_eq!(read_png(&folder.path().join("out.png")).0, [540, 1080]);
}

/// The values of some of ffprobe's entries, for each stream.
pub fn probe(folder: &Folder, file: &str, entries: &str) -> String {
    let mut command = Command::new("ffprobe");
    command.args([
        "-v",
        "error",
        "-count_frames",
        "-of",
        "csv=p=0",
        "-show_entries",
        entries,
        file,
    ]);
    ran(command.current_dir(folder.path())).ok().out
}

#[test]
#[ignore = "needs a graphics adapter and ffmpeg"]
fn a_gif_needs_no_other_program_and_ends_with_the_level() {
    let folder = with_level(&format!("{DROP} kugi.after(0.45, kugi.stop)"));
    ran(render(&folder, "--out out.gif --size 45x81 --fps 10").env("PATH", "")).ok();
    assert_eq!(probe(&folder, "out.gif", "stream=width,height,nb_read_frames"), "45,81,6\n");
}

#[test]
#[ignore = "needs a graphics adapter and ffmpeg"]
fn an_mp4_names_its_colours() {
    let folder = with_level(DROP);
    ran(&mut render(&folder, "--out out.mp4 --size 48x48 --seconds 0.1")).ok();
    let tags =
        probe(&folder, "out.mp4", "stream=pix_fmt,color_space,color_transfer,color_primaries");
    assert!(tags.starts_with("yuv420p,bt709,iec61966-2-1,bt709"), "{tags}");
}

#[test]
#[ignore = "needs a graphics adapter and ffmpeg"]
fn an_mp4_sounds_when_the_ball_strikes() {
    let folder = with_level(DROP);
    let name = "$(touch${IFS}x);'a'.mp4";
    ran(&mut render(&folder, &format!("--out {name} --seconds 1 --size 48x96 --fps 10"))).ok();
    assert_eq!(names(&folder), [name, "level.lua"]);
    let streams = probe(&folder, name, "stream=codec_name,width,height,nb_read_frames");
    assert!(streams.starts_with("h264,48,96,10\naac,"), "{streams}");

    let mut decode = Command::new("ffmpeg");
    decode.args(["-v", "error", "-i", name, "-f", "s16le", "-ac", "1", "-ar", "48000", "-"]);
    let sound = decode.current_dir(folder.path()).output().unwrap().stdout;
    let loud = sound.as_chunks().0.iter().position(|&bytes| i16::from_le_bytes(bytes).abs() > 300);
    // The ball falls until its centre is 0.6 from the peg's.
    let strike = (2.0 * (1.0 - 0.35_f64.sqrt()) / 10.0).sqrt();
    crate::support::assert_near(loud.unwrap() as f64 / 48_000.0, strike, 0.02);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_failed_export_leaves_the_old_file() {
    let folder = with_level(&format!("{DROP}\nkugi.after(0.3, function() error('boom') end)"));
    for (name, message) in [
        ("old.png", "level.lua:3: boom"),
        ("old.gif", "level.lua:3: boom"),
        ("old.mp4", "needs the ffmpeg program"),
    ] {
        let old = folder.write(name, "precious");
        let ran = ran(render(&folder, &format!("--out {name} --size 32x32")).env("PATH", ""));
        assert!(ran.status == Some(1) && ran.err.contains(message), "{ran:?}");
        assert_eq!(fs::read_to_string(old).unwrap(), "precious");
    }
    assert_eq!(names(&folder), ["level.lua", "old.gif", "old.mp4", "old.png"]);
}

#[cfg(unix)]
#[test]
#[ignore = "needs a graphics adapter and ffmpeg"]
fn ctrl_c_leaves_no_litter() {
    let folder = with_level(DROP);
    let mut command = render(&folder, "--out out.mp4 --seconds 1e6 --size 32x32");
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    let deadline = Instant::now() + Duration::from_secs(120);
    while names(&folder).len() == 1 && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap();
    let ran = Ran::from(child.wait_with_output().unwrap());
    assert!(ran.status == Some(1) && ran.err.contains("interrupted"), "{ran:?}");
    assert_eq!(names(&folder), ["level.lua"]);
}

#[test]
fn with_no_adapter_it_says_what_to_install() {
    let folder = with_level(DROP);
    let ran = ran(render(&folder, "--out out.png").env("WGPU_BACKEND", "noop"));
    assert!(ran.status == Some(1) && ran.err.contains("apt install mesa"), "{ran:?}");
    assert_eq!(names(&folder), ["level.lua"]);
}

#[test]
fn wrong_options_are_wrong_usage() {
    let folder = with_level(DROP);
    for (words, message) in [
        ("--out a.jpg", ".png, .gif or .mp4"),
        ("--out a.png --size 0x10", "1280x720"),
        ("--out a.png --size big", "1280x720"),
        ("--out a.gif --fps 0", "from 0.01 to 1000"),
    ] {
        let ran = ran(&mut render(&folder, words));
        assert!(ran.status == Some(2) && ran.err.contains(message), "{ran:?}");
    }
}
