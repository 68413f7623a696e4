//! Exports, read back.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use super::mp4::Mp4;
use super::*;
use crate::frame::{Sound, Voice};

const WIDTH: usize = 65;
const HEIGHT: usize = 47;

/// A gradient of about 3,000 colours, crossed by a white square.
fn picture(step: usize) -> Vec<u8> {
    let pixel = |(x, y): (usize, usize)| match x.abs_diff(step % WIDTH) < 3 && y.abs_diff(20) < 3 {
        true => [255; 4],
        false => [x as u8 * 3, y as u8 * 5, 40, 255],
    };
    (0..WIDTH * HEIGHT).map(|i| (i % WIDTH, i / WIDTH)).flat_map(pixel).collect()
}

fn movie(path: &Path, fps: f64) -> Result<Movie, String> {
    Movie::create(path, WIDTH as u32, HEIGHT as u32, fps)
}

fn gif_of(steps: impl Iterator<Item = usize>, fps: f64) -> Vec<::gif::Frame<'static>> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("film.GIF");
    let mut movie = movie(&path, fps).unwrap();
    steps.for_each(|step| movie.push(&picture(step), &[], None).unwrap());
    movie.finish().unwrap();
    let mut options = ::gif::DecodeOptions::new();
    options.set_color_output(::gif::ColorOutput::RGBA);
    options.read_info(File::open(path).unwrap()).unwrap().into_iter().map(Result::unwrap).collect()
}

fn count(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn a_png_reads_back_exactly_and_is_an_ordinary_file() {
    let folder = tempfile::tempdir().unwrap();
    let (path, other) = (folder.path().join("a.png"), folder.path().join("other"));
    save_png(&path, WIDTH as u32, HEIGHT as u32, &picture(9)).unwrap();
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(fs::read(&path).unwrap())).read_info().unwrap();
    let mut rgb = vec![0; WIDTH * HEIGHT * 3];
    reader.next_frame(&mut rgb).unwrap();
    assert!(rgb.chunks(3).eq(picture(9).chunks(4).map(|pixel| &pixel[..3])));
    fs::write(&other, "").unwrap();
    assert_eq!(path.metadata().unwrap().permissions(), other.metadata().unwrap().permissions());
    assert_eq!(count(folder.path()), 2);
}

#[test]
fn a_gif_stays_true_to_its_frames_and_stores_only_changes() {
    let frames = gif_of(0..40, 25.0);
    assert_eq!(frames.len(), 40);
    let mut shown = vec![0; WIDTH * HEIGHT * 4];
    for (step, frame) in frames.iter().enumerate() {
        let width = usize::from(frame.width);
        for (i, pixel) in frame.buffer.chunks(4).enumerate().filter(|(_, pixel)| pixel[3] > 0) {
            let place =
                (usize::from(frame.top) + i / width) * WIDTH + usize::from(frame.left) + i % width;
            shown[4 * place..][..4].copy_from_slice(pixel);
        }
        let worst = shown.iter().zip(picture(step)).map(|(a, b)| a.abs_diff(b)).max().unwrap();
        assert!(worst <= if step < 5 { 12 } else { 7 }, "frame {step} is off by {worst}");
        assert!(step < 5 || (frame.width, frame.height) == (6, 5), "frame {step}");
    }
}

#[test]
fn a_gif_keeps_time_at_any_rate() {
    for fps in [0.5, 7.0, 24.0, 30.0, 50.0, 60.0, 144.0] {
        let delays: Vec<_> =
            gif_of(0..(4.0 * fps) as usize, fps).iter().map(|frame| frame.delay).collect();
        assert!((400..=402).contains(&delays.iter().sum::<u16>()), "{fps}: {delays:?}");
        assert!(delays.iter().all(|&delay| delay >= 2), "{fps}: {delays:?}");
    }
    let still = gif_of(std::iter::repeat_n(0, 100), 0.01);
    assert_eq!(still.iter().map(|frame| u32::from(frame.delay)).sum::<u32>(), 1_000_000);
    assert!(still.len() < 30);
}

#[test]
fn a_bad_target_is_named_at_once() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("folder.gif")).unwrap();
    for (name, fps, reason) in [
        ("missing/a.gif", 30.0, "its folder does not exist"),
        ("folder.gif", 30.0, "it is a folder"),
        ("a.avi", 30.0, ".png, .gif or .mp4"),
        ("a.gif", f64::NAN, "frames a second"),
    ] {
        let message = movie(&folder.path().join(name), fps).err().unwrap();
        assert!(message.contains(name) && message.contains(reason), "{message}");
    }
    assert_eq!(count(folder.path()), 1);
}

#[test]
fn a_failed_or_abandoned_export_leaves_the_old_file_and_no_litter() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.gif");
    fs::write(&path, "old").unwrap();
    movie(&path, 30.0).unwrap().push(&picture(0), &[], None).unwrap();
    assert!(movie(&path, 30.0).unwrap().finish().unwrap_err().contains("no frames"));
    assert!(save_png(&path, 10, 10, &[0; 4]).is_err());
    assert!(
        Mp4::create("no-such-ffmpeg", &path, [8, 8], 30.0)
            .err()
            .unwrap()
            .contains("needs the ffmpeg program")
    );
    assert_eq!((fs::read(&path).unwrap(), count(folder.path())), (b"old".to_vec(), 1));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_failure_of_ffmpeg_is_quoted_and_loses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.mp4");
    fs::write(&path, "old").unwrap();
    movie(&path, 30.0).unwrap().push(&picture(0), &[], None).unwrap();
    // Wider than H.264 allows.
    let mut wide = Movie::create(&path, 60_000, 2, 30.0).unwrap();
    let message =
        wide.push(&vec![0; 60_000 * 2 * 4], &[], None).and_then(|()| wide.finish()).unwrap_err();
    assert!(message.contains("ffmpeg failed") && message.contains("60000"), "{message}");
    assert_eq!((fs::read(&path).unwrap(), count(folder.path())), (b"old".to_vec(), 1));
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_mp4_has_every_frame_and_its_sound_in_time() {
    let odd_name = if cfg!(windows) { "-é %d $x" } else { "-é:%d $x" };
    let folder = tempfile::Builder::new().prefix(odd_name).tempdir().unwrap();
    let path = folder.path().join(format!("{odd_name}.mp4"));
    let mut movie = movie(&path, 10.0).unwrap();
    let bell = [Sound {
        time: 0.55,
        voice: Voice::Bell,
        pitch: 880.0,
        volume: 1.0,
        pan: 0.0,
        seconds: None,
    }];
    (0..10).for_each(|step| {
        movie.push(&picture(step), if step == 6 { &bell } else { &[] }, None).unwrap()
    });
    movie.finish().unwrap();
    assert_eq!(count(folder.path()), 1);

    let decode = |options: &str| {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg
            .args(["-i", "-"])
            .args(options.split(' '))
            .stdin(File::open(&path).unwrap())
            .output()
            .unwrap()
            .stdout
    };
    let pictures = decode("-f rawvideo -pix_fmt rgba -");
    assert_eq!(pictures.len(), 10 * (WIDTH + 1) * (HEIGHT + 1) * 4);
    let pixel = &pictures[4 * (36 * (WIDTH + 1) + 10)..][..3];
    assert!(pixel.iter().zip([30, 180, 40]).all(|(a, b)| a.abs_diff(b) <= 8), "{pixel:?}");
    let samples = decode("-f f32le -ac 1 -");
    let onset = samples
        .as_chunks()
        .0
        .iter()
        .position(|&level| f32::from_le_bytes(level).abs() > 0.05)
        .unwrap();
    assert!((onset as f64 / 48_000.0 - 0.55).abs() < 0.003, "{onset}");
}
