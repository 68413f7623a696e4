//! Pictures and music through reloads and recordings, and clicks on parts.

use super::*;
use crate::frame::Press;

fn drawing(width: u32) -> String {
    format!("<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='1'/>")
}

/// A second of silence.
fn wav() -> Vec<u8> {
    let header = b"RIFF\x64\x1f\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\x40\x1f\0\0";
    [&header[..], &[128; 8000]].concat()
}

#[cfg(feature = "gui")]
#[test]
fn a_saved_picture_shows_on_balls_in_flight_and_a_broken_one_changes_nothing() {
    let level = "kugi.emitter { x = 8, y = 20, count = 1,\nball = { image = 'a.svg' } }";
    let mut bench = Bench::with_files(&[("level.lua", level), ("a.svg", &drawing(2))]);
    let width = |bench: &mut Bench| {
        let style = bench.look().reel.newest().balls[0].style.clone().unwrap();
        style.image.as_ref().unwrap().pixels().unwrap().x
    };
    bench.step(10);
    assert_eq!(width(&mut bench), 2.0);
    for (saved, right, fault) in
        [(drawing(3), 3.0, false), (drawing(4)[..30].into(), 3.0, true), (drawing(5), 5.0, false)]
    {
        std::fs::write(bench.path("a.svg"), saved).unwrap();
        bench.edit(level);
        assert_eq!(
            (width(&mut bench), bench.faults().contains(":1: cannot use \"a.svg\"")),
            (right, fault)
        );
    }
}

#[cfg(feature = "gui")]
#[test]
fn a_broken_save_of_a_file_that_a_callback_named_is_refused_too() {
    let level = "kugi.peg {}\nkugi.after(0, function() kugi.picture { image = 'a.svg' } end)";
    let mut bench = Bench::with_files(&[("level.lua", level), ("a.svg", &drawing(2))]);
    bench.step(5);
    std::fs::write(bench.path("a.svg"), &drawing(3)[..30]).unwrap();
    bench.edit(level);
    assert!(bench.faults().contains(":2: cannot use \"a.svg\""), "{}", bench.faults());
    assert_eq!(bench.look().reel.newest().lively.len(), 1);
    bench.edit("kugi.peg {}");
    assert_eq!(bench.faults(), "");
}

#[test]
fn music_plays_on_through_a_reload_until_its_line_is_gone() {
    let mut bench = Bench::new("kugi.peg {}");
    std::fs::write(bench.path("a.wav"), wav()).unwrap();
    let position_after = |bench: &mut Bench, level: &str| {
        bench.edit(level);
        bench.step(60);
        assert_eq!(bench.faults(), "");
        bench.look().reel.newest().music.as_ref().map(|music| (music.position * 10.0).round())
    };
    assert_eq!(position_after(&mut bench, "kugi.peg {} kugi.music { file = 'a.wav' }"), Some(5.0));
    assert_eq!(
        position_after(&mut bench, "kugi.box {} kugi.music { file = 'a.wav', volume = 1 }"),
        Some(10.0)
    );
    assert_eq!(position_after(&mut bench, "kugi.peg {}"), None);
    assert!(
        position_after(
            &mut bench,
            "kugi.box {} kugi.after(0, function() kugi.music { file = 'a.wav' } end)"
        )
        .is_some()
    );
    assert_eq!(position_after(&mut bench, "kugi.peg {}"), Some(10.0));
}

const BUTTONS: &str = "kugi.state.log = ''
    local function note(self, x, y) kugi.state.log = kugi.state.log .. ('%s %g %g; '):format(self.name, x, y) end
    kugi.on('click', function(x, y) note({ name = 'board' }, x, y) end)
    kugi.box { name = 'top', x = 4, y = 4, layer = 1, on_click = note, image = 'a.svg' }
    kugi.box { name = 'wide', x = 4, y = 4, width = 4, on_click = note }
    local panel = kugi.box { screen = true, solid = false, x = 0.5, y = 0.9 }
    kugi.box { name = 'button', parent = panel, solid = false, x = 2, on_click = note }
    kugi.define { kind = 'old', base = 'box', fields = { on_click = false } } { x = 9, y = 9, on_click = error }";

#[test]
fn a_click_goes_to_the_topmost_part_and_is_recorded_with_the_files() {
    let padded = format!("{}<!--{}-->", drawing(1), " ".repeat(50_000));
    let mut bench = Bench::with_files(&[("level.lua", BUTTONS), ("a.svg", &padded)]);
    let path = bench.path("run.kugi");
    for spaces in 1..4 {
        bench.edit(&format!("{BUTTONS}{}", " ".repeat(spaces)));
    }
    for (at, in_view) in [
        ([4.0, 4.0], [0.0; 2]),
        ([5.5, 4.0], [0.0; 2]),
        ([5.5, 4.0], [0.6, 0.9]),
        ([9.0, 9.0], [0.5, 0.9]),
    ] {
        let (at, in_view) = (at.into(), in_view.into());
        bench.ask(Request::Click(Press {
            at,
            reach: 0.1,
            in_view,
            view_size: DVec2::new(20.0, 24.0),
        }));
    }
    bench.step(1);
    let report = bench.session.run.finish().report.unwrap();
    assert_eq!(report.state["log"], "top 4 4; wide 5.5 4; button 0.6 0.9; board 9 9; ");
    let bytes = std::fs::read(path).unwrap();
    let copies = str::from_utf8(&bytes).unwrap().matches(&" ".repeat(50_000)).count();
    assert_eq!(copies, 1, "the picture is there once");
    assert_eq!(super::recording::replay(&bytes).unwrap(), report);
}
