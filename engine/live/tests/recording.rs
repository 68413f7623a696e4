//! Recording a session, replaying it, and reading what is left of a damaged recording.

use proptest::prelude::*;

use super::*;
use crate::fault::{Fault, Origin};
use crate::live::Recording;

const FIXTURE: &[u8] = include_bytes!("../../../tests/fixtures/format1.kugi");

/// Nothing in it moves by itself, so no change to the physics can change its hashes.
pub(super) const STILL: &str = r#"
kugi.board { gravity = 0 }
local step = kugi.param { name = "step", default = 1, min = 1, max = 9 }
local ball = kugi.ball { x = 2, y = 9 }
kugi.peg { name = "peg", x = 4, y = 5 }
kugi.on("key", function(_, down)
  if down then
    ball.x = ball.x + step
    kugi.score(require("late").points)
  end
end)
kugi.on("click", function(x, y) kugi.state.clicked = { x, y } end)
"#;

pub(super) fn read(bytes: &[u8]) -> Result<Recording, Fault> {
    Recording::read(Origin::new("run.kugi", 0), bytes)
}

pub(super) fn replay(bytes: &[u8]) -> Result<Report, Fault> {
    let mut run = Run::replay(read(bytes)?, quiet())?;
    while run.goes_on() && run.trouble.is_none() {
        run.step();
    }
    run.trouble.take().map_or_else(|| run.finish().report, Err)
}

/// Does one of everything that a recording can hold, and returns its bytes and its last report.
pub(super) fn record(level: &str) -> (Vec<u8>, Report) {
    let mut bench =
        Bench::with_files(&[("level.lua", level), ("late.lua", "return { points = 7 }")]);
    let tap = |bench: &mut Bench| {
        bench.key("z", true);
        bench.step(20);
        bench.key("z", false);
    };
    bench.step(45);
    tap(&mut bench);
    bench.drag([4.0, 5.0], [5.5, 3.0]);
    bench.ask(Request::Restart);
    bench.step(30);
    tap(&mut bench);
    std::fs::write(bench.path("late.lua"), "return { points = 100 }").unwrap();
    bench.touch();
    bench.step(50);
    tap(&mut bench);
    bench.ask(Request::Scrub(40));
    bench.ask(Request::Command(Command::Pointer(Some(DVec2::new(1.0, 2.0)))));
    bench.ask(Request::ToggleFreeze);
    bench.step(10);
    bench.ask(Request::SetParam("step".into(), Some(3.0)));
    tap(&mut bench);
    bench.ask(Request::Command(Command::Click(DVec2::new(0.1, 0.7))));
    bench.step(100);
    assert_eq!(bench.faults(), "");
    let (path, report) = (bench.path("run.kugi"), bench.session.run.finish().report.unwrap());
    (std::fs::read(path).unwrap(), report)
}

#[test]
fn a_replay_reaches_the_same_report_with_the_files_gone() {
    let (bytes, report) = record(&format!("{}{BUSY}", STILL.replace("gravity = 0", "")));
    assert!(report.counts.impacts > 0);
    assert_eq!(replay(&bytes).unwrap(), report);
    let (engine, rules) = (env!("CARGO_PKG_VERSION"), crate::rules::VERSION);
    let header =
        format!(r#"{{"kugi":"recording","format":3,"engine":"{engine}","rules":{rules}}}"#);
    assert_eq!(bytes.split(|&byte| byte == b'\n').next(), Some(header.as_bytes()));
}

#[test]
fn the_first_format_still_plays() {
    let (_, report) = record(STILL);
    let old = replay(FIXTURE).unwrap();
    assert_eq!((old.score, old.balls[0].x, old.parts[0].x), (107.0, 6.0, 5.5));
    assert_eq!(old, Report { level: old.level.clone(), ..report });
}

#[test]
fn a_crowd_plays_by_the_rules_of_its_format() {
    let recorded = include_str!("../../../tests/fixtures/format1-crowd.kugi");
    assert_eq!(replay(recorded.as_bytes()).unwrap().counts.live, 1200);
    let relabelled = recorded.replacen(r#""format":1"#, r#""format":2"#, 1);
    assert!(replay(relabelled.as_bytes()).unwrap_err().message.contains("diverges"));
    let newer = include_bytes!("../../../tests/fixtures/format2-crowd.kugi");
    assert_eq!(replay(newer).unwrap().counts.live, 1200);
}

#[test]
fn a_recording_cut_off_anywhere_after_its_level_plays_as_far_as_it_goes() {
    let level_ends = FIXTURE.split_inclusive(|&byte| byte == b'\n').take(2).map(<[u8]>::len).sum();
    for length in 0..FIXTURE.len() - 1 {
        let is_near_a_break = FIXTURE[length.saturating_sub(60)..length].contains(&b'\n');
        if is_near_a_break || length % 97 == 0 {
            match read(&FIXTURE[..length]) {
                Ok(recording) => assert!(!recording.finished),
                Err(fault) => assert!(length < level_ends, "{length}: {fault}"),
            }
        }
        if length >= level_ends && FIXTURE[length] == b'\n' {
            replay(&FIXTURE[..length + 1]).unwrap();
        }
    }
}

#[test]
fn each_kind_of_damage_has_its_message() {
    let text = std::str::from_utf8(FIXTURE).unwrap();
    let cases = [
        (r#"{"kugi""#, "-- lua", "run.kugi: this is not a recording"),
        (r#""format":1"#, r#""format":4"#, "It needs a newer kugi"),
        (r#""format":1"#, r#""format":3"#, "its first line names no rules"),
        (r#"{"check""#, r#"{"chock""#, "run.kugi:3: the recording is damaged: unknown variant"),
        (r#""tick":30"#, r#""tick":3000000000"#, "run.kugi:3: the recording is damaged: it jumps"),
        (r#""tick":60"#, r#""tick":6"#, "it goes back from tick 45 to 6"),
        ("points = 7", "points = 8", "the replay diverges between 0.25 s and 0.50 s: the hash is"),
        (
            "kugi.board { gravity = 0 }",
            "io.open('x')",
            "the recorded level does not load: level.lua:2: ",
        ),
    ];
    for (from, to, expected) in cases {
        let fault = replay(text.replacen(from, to, 1).as_bytes()).unwrap_err().to_string();
        assert!(fault.contains(expected), "{to}: {fault}");
    }
}

#[test]
fn a_replay_in_a_window_ignores_input_and_can_be_scrubbed() {
    let mut recording = read(FIXTURE).unwrap();
    recording.show();
    let mut bench = Bench::of(Run::replay(recording, quiet()).unwrap(), TempDir::new().unwrap());
    for _ in 0..2 {
        bench.step(140);
        bench.key("z", true);
        bench.drag([5.5, 3.0], [1.0, 1.0]);
        bench.ask(Request::Command(Command::AddBall(None)));
        bench.step(-50);
        bench.ask(Request::TogglePause);
        (0..40).for_each(|_| bench.wait(0.1));
        assert_eq!((bench.report(), bench.faults()), (replay(FIXTURE).unwrap(), String::new()));
        assert!(bench.look().paused && !bench.look().ended);
        bench.ask(Request::Restart);
    }
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn no_damage_makes_a_replay_panic(
        edits in prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>(), 0..16usize), 1..4)
    ) {
        const NUMBERS: [&str; 8] = ["0", "1", "-1", "1e308", "-1e15", "1e-320", "18446744073709551615", "null"];
        let mut lines: Vec<Vec<u8>> = FIXTURE.split_inclusive(|&byte| byte == b'\n').map(Vec::from).collect();
        for (line, place, kind) in edits {
            let (line, other) = (line.index(lines.len()), place.index(lines.len()));
            // The setup and the commands come first on their lines.
            let at = place.index(lines[line].len().min(200));
            let is_figure = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
            match kind {
                0..8 => {
                    let Some(skipped) = lines[line][at..].iter().position(is_figure) else { continue };
                    let length = lines[line][at + skipped..].iter().take_while(|byte| is_figure(byte)).count();
                    lines[line].splice(at + skipped..at + skipped + length, NUMBERS[kind].bytes());
                }
                8 | 9 => drop(lines.remove(line)),
                10 | 11 => lines.swap(line, other),
                12 | 13 => lines.insert(other, lines[line].clone()),
                _ => lines[line][at] ^= 1 << (other % 8),
            }
        }
        // A window plays on past a divergence.
        match read(&lines.concat()).and_then(|recording| Run::replay(recording, quiet())) {
            Ok(mut run) => while run.goes_on() { run.step() },
            Err(fault) => prop_assert!(fault.to_string().starts_with("run.kugi")),
        }
    }
}
