//! Files as people export them, and as they break.

use std::path::Path;
use std::process::Command;

use glam::{UVec2, Vec2};
use proptest::prelude::*;

use super::*;

/// Each is 32 by 16, in quarters of red, green, blue and grey.
const PICTURES: [&str; 7] = [
    "palette.png",
    "deep.png",
    "interlaced.png",
    "progressive.jpg",
    "cmyk.jpg",
    "turned.jpg",
    "styled.svg",
];

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/art").join(name))
        .unwrap()
}

fn file(name: &str, role: Role, bytes: &[u8]) -> Media {
    Media::new(name.into(), role, bytes.into())
}

fn quarters(file: &Media) -> Vec<[u8; 4]> {
    let (_, picture) = file.picture().unwrap_or_else(|| panic!("{file:?}: {:?}", file.decode()));
    picture.paint(Area { corner: Vec2::ZERO, size: picture.size }, UVec2::splat(2)).pixels
}

#[test]
fn every_form_of_a_picture_gives_the_same_pixels() {
    let right = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [128, 128, 128, 255]];
    for name in PICTURES {
        let file = file(&name.to_uppercase(), Role::Picture, &fixture(name));
        let found = quarters(&file);
        assert_eq!(file.pixels(), Some(Vec2::new(32.0, 16.0)), "{name}");
        let mut levels = found.as_flattened().iter().zip(right.as_flattened());
        assert!(levels.all(|(found, right)| found.abs_diff(*right) <= 3), "{name}: {found:?}");
    }
}

#[test]
fn a_half_written_picture_or_font_is_refused() {
    let files = PICTURES.map(|name| (name, Role::Picture, fixture(name)));
    for (name, role, bytes) in files.into_iter().chain([("a.otf", Role::Font, LABEL_FONT.to_vec())])
    {
        assert!(file(name, role, &bytes).decode().is_ok());
        for tenths in 0..8 {
            assert!(
                file(name, role, &bytes[..bytes.len() * tenths / 10]).decode().is_err(),
                "{name}"
            );
        }
    }
}

#[test]
fn a_picture_past_the_limit_is_refused_by_its_header() {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 30_000, 20_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0]).unwrap();
    drop(writer);
    let refusal = file("a.png", Role::Picture, &bytes).decode().unwrap_err();
    assert_eq!(refusal, "it is 30000x20000, over the limit of 100 million pixels");
}

#[test]
fn a_drawing_reads_no_other_file() {
    for name in ["palette.png", "styled.svg"] {
        let path = format!("{}/tests/fixtures/art/{name}", env!("CARGO_MANIFEST_DIR"));
        let svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='32' height='16'>
              <image href='{path}' width='32' height='16'/><use href='{path}#third'/>
              <filter id='f'><feImage href='{path}'/></filter><rect width='32' height='16' filter='url(#f)'/>
            </svg>"
        );
        assert_eq!(quarters(&file("a.svg", Role::Picture, svg.as_bytes())), [[0; 4]; 4]);
    }
}

#[test]
fn a_drawing_that_is_nested_without_end_is_refused() {
    let svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg'>{}{}</svg>",
        "<g>".repeat(100_000),
        "</g>".repeat(100_000)
    );
    assert!(drawing::outline(svg.as_bytes(), None).is_err());
}

/// A second of 440 Hz, made with these options.
fn tone(options: &str, ending: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a").with_extension(ending);
    let words = format!("-loglevel error -f lavfi -i sine=440:duration=1 {options}");
    assert!(Command::new("ffmpeg").args(words.split(' ')).arg(&path).status().unwrap().success());
    std::fs::read(path).unwrap()
}

#[test]
#[ignore = "needs ffmpeg"]
fn every_form_of_a_sound_has_its_pitch_and_length() {
    let forms = [
        ("-c:a pcm_u8 -ar 8000", "wav"),
        ("-c:a pcm_s16le -ar 22050 -ac 2", "wav"),
        ("-c:a pcm_s24le -ar 96000 -ac 6", "wav"),
        ("-c:a pcm_s32le -metadata title=Été", "wav"),
        ("-c:a pcm_f32le -ac 2", "wav"),
        ("-c:a pcm_f64le", "wav"),
        ("-c:a pcm_mulaw", "wav"),
        ("-c:a adpcm_ima_wav", "wav"),
        ("-seekable 0", "wav"),
        ("-metadata title=Été -write_id3v1 1 -q:a 4", "mp3"),
        ("-ac 2 -id3v2_version 3 -metadata artist=x", "mp3"),
        ("-c:a libvorbis -ac 2", "ogg"),
        ("-ar 48000 -sample_fmt s32", "flac"),
    ];
    for (options, ending) in forms {
        let bytes = tone(options, ending);
        let whole = file("a", Role::Sound, &bytes);
        let sample = whole.sample().unwrap_or_else(|| panic!("{options}: {:?}", whole.decode()));
        let seconds = sample.frames.len() as f64 / f64::from(sample.rate);
        assert!((0.999..1.03).contains(&seconds), "{options}: {seconds} s");
        for side in 0..2 {
            let middle = &sample.frames[sample.rate as usize / 4..][..sample.rate as usize / 2];
            let rises = middle.windows(2).filter(|it| it[0][side] < 0 && it[1][side] >= 0).count();
            assert!((219..=221).contains(&rises), "{options}: {rises}");
            assert!(middle.iter().any(|frame| frame[side] > 1400), "{options}");
        }
        let half = file("a", Role::Sound, &bytes[..bytes.len() / 2]).decode();
        assert!(half.is_err() || options == "-seekable 0", "half of {options}");
        let nearly = file("a", Role::Sound, &bytes[..bytes.len() - 9]).decode();
        assert!(ending != "ogg" || nearly == Err("it is cut short".into()), "{nearly:?}");
    }
}

#[test]
fn a_sound_past_the_limit_is_refused_by_its_header() {
    let header = [
        &b"RIFF\x24\0\0\x01WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0"[..],
        b"data\0\0\0\x01",
    ];
    let refusal = file("a.wav", Role::Sound, &header.concat()).decode().unwrap_err();
    assert!(refusal.contains("30 minutes"), "{refusal}");
}

proptest! {
    #![proptest_config(crate::seeded(400))]

    #[test]
    fn a_damaged_picture_is_refused_or_can_be_painted(
        which in 0..PICTURES.len(), changes in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 1..4),
    ) {
        let mut bytes = fixture(PICTURES[which]);
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        let file = file(PICTURES[which], Role::Picture, &bytes);
        prop_assert!(file.decode().is_err() || quarters(&file).len() == 4);
    }
}
