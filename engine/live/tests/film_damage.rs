//! Films that are cut short, damaged, oversized, or from a later kugi.

use std::io::{Read, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::prelude::*;
use proptest::sample::Index;

use super::film::{FIXTURE, film};
use crate::fault::Fault;
use crate::frame::{Frame, Sound};

const OPENING: &str = r#"{"film":""#;

fn lines() -> Vec<String> {
    str::from_utf8(FIXTURE).unwrap().split_inclusive('\n').map(Into::into).collect()
}

fn unpacked(line: &str) -> Option<String> {
    let packed = BASE64_STANDARD.decode(line.strip_prefix(OPENING)?.split('"').next()?).unwrap();
    let mut json = String::new();
    flate2::read::ZlibDecoder::new(&packed[..]).read_to_string(&mut json).unwrap();
    Some(json)
}

fn packed(json: &str) -> String {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(json.as_bytes()).unwrap();
    format!("{OPENING}{}\"}}\n", BASE64_STANDARD.encode(encoder.finish().unwrap()))
}

/// The fixture, with a change to the JSON in each line of its film.
fn rewritten(mut change: impl FnMut(String) -> String) -> String {
    lines().into_iter().map(|line| unpacked(&line).map_or(line, |it| packed(&change(it)))).collect()
}

/// Returns the last frame.
fn play(text: &str, mut see: impl FnMut(u64, &Frame, &[Sound])) -> Result<Frame, Fault> {
    let mut film = film(text.as_bytes())?;
    while film.goes_on() {
        film.step()?;
        see(film.elapsed(), &film.frame(), &film.sounds());
    }
    Ok(film.frame())
}

#[test]
fn a_film_that_is_cut_off_plays_to_its_last_check() {
    let lines = lines();
    for count in 3..lines.len() {
        let half = &lines[count][..lines[count].floor_char_boundary(lines[count].len() / 2)];
        let mut film = film((lines[..count].concat() + half).as_bytes()).unwrap();
        while film.goes_on() {
            film.step().unwrap();
        }
        assert_eq!(film.elapsed(), film.recording().length());
        assert!(film.recording().report().unwrap_err().message.contains("no report"));
    }
    let fault = film(lines[..2].concat().as_bytes()).err().unwrap();
    assert!(fault.message.contains("before the first picture"), "{fault}");
}

#[test]
fn what_a_later_kugi_adds_is_passed_over() {
    let later = rewritten(|json| {
        json.replace(r#""picture":{"#, r#""smells":[1],"picture":{"lasers":{"new":[[0,1]]},"#)
            .replace(r#""shape":"spinner""#, r#""teeth":9,"shape":"gear""#)
            .replace(r#""material":"wood""#, r#""material":"fur""#)
            .replace(r#""voice":"piano""#, r#""voice":"harp""#)
    });
    let unknown = "{\"weather\":{}}\n{\"input\":{\"tick\":0,\"command\":\"shake\"}}\n{\"check\"";
    let frame = play(&later.replacen("{\"check\"", unknown, 1), |_, _, _| {}).unwrap();
    let known = play(&lines().concat(), |_, _, _| {}).unwrap();
    assert_eq!(
        (frame.balls.len(), frame.lively.len() + 1),
        (known.balls.len(), known.lively.len())
    );
}

#[test]
fn each_kind_of_damage_has_its_message() {
    let at = 3 + lines()[3..].iter().position(|line| line.starts_with(OPENING)).unwrap();
    let (whole, unpackable) =
        (&lines()[at], format!("run.kugi:{}: the recording is damaged: this", at + 1));
    let with_line = |line: &str| {
        let mut lines = lines();
        lines[at] = line.into();
        lines.concat()
    };
    let picture =
        |changes: &str| packed(&format!(r#"{{"tick":1,"picture":{{"number":1,{changes}}}}}"#));
    let crowd: Vec<_> = (0..500_001).map(|index| format!("[{index},1]")).collect();
    for (line, message) in [
        ("\n".into(), "a part of its film is missing"),
        (whole.replacen(&whole[400..408], "AAAAAAAA", 1), &unpackable),
        (packed(&" ".repeat((64 << 20) + 1)), "over the limit of 64 MB"),
        (
            picture(&format!(r#""balls":{{"new":[{}]}}"#, crowd.join(","))),
            "more in it than a film may hold",
        ),
        (picture(r#""balls":{"gone":[999]}"#), "a thing that is not there"),
        (packed("{\"tick\":9}\n{\"tick\":3}"), "goes back in time"),
    ] {
        let fault = play(&with_line(&line), |_, _, _| {}).unwrap_err().to_string();
        assert!(fault.contains(message), "{message}: {fault}");
    }
    let mut lines = lines();
    let mut altered = film(lines.concat().replace("#246", "#247").as_bytes()).unwrap();
    altered.frame();
    assert!(altered.warning().unwrap().message.contains("is left out"));
    lines.remove(lines.len() - 2);
    assert!(play(&lines.concat(), |_, _, _| {}).unwrap_err().message.contains("lacks its end"));
}

/// Changes numbers in the film's JSON, where its checksums would hide that from plain damage. Half are in
/// the first picture, which has the looks.
fn with_numbers(edits: &[(Index, Index, usize)]) -> String {
    const NUMBERS: [&str; 10] =
        ["0", "1", "-1", "2", "65535", "2147483647", "-2147483648", "1e300", "-1e38", "1e-44"];
    let (count, mut line) = (lines().iter().filter(|it| it.starts_with(OPENING)).count(), 0);
    rewritten(|mut json| {
        for (_, place, kind) in
            edits.iter().filter(|it| it.0.index(2 * count).saturating_sub(count) == line)
        {
            let is_figure = |c: char| c.is_ascii_digit() || c == '.' || c == '-';
            let from = json.floor_char_boundary(place.index(json.len()));
            if let Some(start) = json[from..].find(is_figure).map(|it| it + from) {
                let start = json[..start].trim_end_matches(is_figure).len();
                let end = json.len() - json[start..].trim_start_matches(is_figure).len();
                json.replace_range(start..end, NUMBERS[*kind]);
            }
        }
        line += 1;
        json
    })
}

fn edits() -> impl Strategy<Value = Vec<(Index, Index, usize)>> {
    prop::collection::vec((any::<Index>(), any::<Index>(), 0..10usize), 1..4)
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn no_damage_makes_a_film_panic_or_swell(edits in edits(), is_deep: bool) {
        let mut lines: Vec<_> = lines().into_iter().map(String::into_bytes).collect();
        for (line, place, kind) in &edits {
            let (line, other) = (line.index(lines.len()), place.index(lines.len()));
            let at = place.index(lines[line].len());
            match kind {
                0 => drop(lines.remove(line)),
                1 => lines.swap(line, other),
                2 => lines.insert(other, lines[line].clone()),
                3 => lines[line].truncate(at + 1),
                _ => lines[line][at] ^= 1 << (other % 8),
            }
        }
        let text = if is_deep { with_numbers(&edits) } else { String::from_utf8_lossy(&lines.concat()).into() };
        let played = play(&text, |tick, frame, _| assert!(tick < 2000 && frame.balls.len() < 200));
        prop_assert!(played.err().is_none_or(|fault| fault.to_string().starts_with("run.kugi")));
    }
}

#[cfg(feature = "gui")]
#[test]
#[ignore = "needs a graphics adapter"]
fn any_numbers_in_a_film_can_be_drawn_and_heard() {
    use crate::render::{Gpu, Offscreen, Overlay, View};

    let canvas =
        std::cell::RefCell::new(Offscreen::new(&Gpu::headless().unwrap(), 48, 48).unwrap());
    let check = |edits: Vec<_>| {
        let (mut canvas, mut mixer) = (canvas.borrow_mut(), crate::sound::Mixer::new(4800));
        let see = |tick, frame: &Frame, sounds: &[Sound]| {
            sounds.iter().for_each(|sound| mixer.play(sound, 0.0));
            mixer.follow(frame.music.as_ref());
            mixer.fill(&mut [[0.0; 2]; 40]);
            if tick % 150 == 1 {
                let view = View::of(frame, canvas.viewport(), 0.5);
                canvas.draw(frame, &view, 0.5, &Overlay::default()).unwrap();
            }
        };
        play(&with_numbers(&edits), see).ok();
        Ok(())
    };
    proptest::test_runner::TestRunner::new(crate::seeded(150)).run(&edits(), check).unwrap();
}
