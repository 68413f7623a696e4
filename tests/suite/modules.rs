//! The bundled `curves`, `tween` and `midi`.

use proptest::prelude::*;

use crate::support::{Folder, Ran, fault, load, seeded, sim};

const PRELUDE: &str = "local curves, tween = require 'curves', require 'tween' \
    local function near(a, b) assert(math.abs(a - b) < 1e-9, a .. ' is not ' .. b) end \
    local function at(p, x, y) near(p.x, x) near(p.y, y) near(p[1], x) near(p[2], y) end";

/// A level whose `body` starts on line 2.
fn level(body: &str) -> String {
    format!("{PRELUDE}\n{body}")
}

/// Runs a level that must have set `kugi.state.done` within three seconds.
#[track_caller]
fn finishes(body: &str) {
    assert_eq!(sim(&level(body), 3.0).state["done"], true);
}

#[test]
fn curves_give_their_points() {
    load(&level(
        "local arch = curves.bezier { { 0, 0 }, { 1, 2 }, { x = 2, y = 0 }, count = 3 }
        at(arch[1], 0, 0) at(arch[2], 1, 1) at(arch[3], 2, 0)
        assert(#curves.bezier { { 0, 0 }, { 1, 1 }, { 5, 5 } } == 2)
        assert(#curves.spline { { 0, 0 }, { 1, 1 }, { 1, 1 }, { 5, 5 } } == 3)
        local square = { { 0, 0 }, { 2, 0 }, { 2, 0 }, { 2, 2 }, { 0, 2 } }
        local posts = curves.along { points = square, closed = true }
        assert(#posts == 8 and #curves.along(square) == 7)
        at(posts[3], 2, 0) near(posts[3].angle, 90) at(posts[8], 0, 1) near(posts[8].angle, -90)
        at(curves.fit { points = square, x = 1, y = 2, width = 6 }[4], 7, 8)
        at(curves.fit { points = square, width = 6, height = 1 }[4], 6, 1)
        at(curves.fit { { 3, 3 }, { 5, 3 }, width = 4, height = 2 }[2], 4, 1)
        kugi.wall { points = arch }
        kugi.polygon { points = curves.spline { points = square, closed = true } }
        kugi.box(posts[3])",
    ));
}

#[test]
fn curves_turn_three_degrees_a_point_at_most() {
    load(&level(
        "local knots = { { 0, 0 }, { 0, 0 }, { 9, 1 }, { 9.2, 1.5 }, { 3, 4 }, { 5, 9 } }
        local loop = curves.spline { points = knots, closed = true }
        for _, line in ipairs { curves.bezier(knots), curves.spline(knots), loop } do
          assert(#line > 20 and #line < 600)
          for i = 3, #line do
            local a, b, c = line[i - 2], line[i - 1], line[i]
            local turn = math.atan(c.y - b.y, c.x - b.x) - math.atan(b.y - a.y, b.x - a.x)
            assert(math.abs((math.deg(turn) + 180) % 360 - 180) <= 3.001)
          end
        end",
    ));
}

#[test]
fn a_tween_ends_exactly_on_its_target() {
    finishes(
        "for ease in ('linear in out in_out back bounce elastic'):gmatch '%S+' do
          local peg = kugi.peg { y = 0.1, radius = 1 }
          tween(peg, { y = 9.3, radius = 0.01, color = '#f80' }, { ease = ease })
          kugi.after(1.1, function()
            assert(peg.y == 9.3 and peg.radius == 0.01 and peg.color == '#f80', ease)
          end)
        end
        local plain = { n = 0 }
        local function on_done(thing)
          near(kugi.time(), 2.5)
          kugi.state.done = thing.n == 8
        end
        tween(plain, { n = 8 }, { seconds = 2, delay = 0.5, ease = 'linear', on_done = on_done })
        kugi.after(0.25, function() assert(plain.n == 0) end)
        kugi.after(1, function() near(plain.n, 2) end)",
    );
}

#[test]
fn a_tween_stops_when_it_is_replaced_cancelled_or_removed() {
    finishes(
        "local a, b, c = kugi.peg {}, kugi.peg {}, kugi.peg {}
        local never = { ease = 'linear', on_done = function() error 'done' end }
        tween(a, { x = 1 }, never)
        tween(a, { x = 4, y = 4 }, { seconds = 2 })
        tween(c, { x = 4 }, never)
        local timer = tween(b, { x = 4 }, never)
        kugi.after(0.5, function()
          tween(a, { x = 7 }, { seconds = 0 })
          timer:cancel() timer:cancel() c:remove()
        end)
        kugi.after(2.5, function()
          near(a.x, 7) near(a.y, 4) near(b.x, 2)
          kugi.state.done = true
        end)",
    );
}

#[test]
fn mistakes_are_errors_at_the_line_that_made_them() {
    for (call, words) in [
        ("curves.spline { { 1, 1 }, { 1, 1 } }", "two different points"),
        ("curves.bezier { { 0, 0 }, { 1, 1 }, cuont = 3 }", "did you mean 'count'"),
        ("curves.along { { 0, 0 }, { 1, 1 }, count = 2, spacing = 1 }", "not both"),
        ("curves.fit { width = 2 }", "'points' is missing"),
        ("tween(kugi.peg {}, { raduis = 1 })", "did you mean 'radius'"),
        ("tween(kugi.peg {}, { radius = -1 })", "more than 0"),
        ("tween(kugi.peg {}, { hits = 1 })", "read-only"),
        ("tween(kugi.peg {}, { color = 'gold' })", "neither may be a CSS name"),
        ("tween({ n = 1 }, { m = 1 })", "'m' has no value"),
        ("tween({ n = 1 }, { n = 2 }, { ease = 'bonce' })", "'bounce'"),
    ] {
        let message = fault(&level(call), 0.0);
        assert!(message.starts_with("test.lua:2:") && message.contains(words), "{message}");
    }
}

fn chunk(name: &str, content: &[u8]) -> Vec<u8> {
    let mut bytes = name.as_bytes().to_vec();
    bytes.extend(u32::try_from(content.len()).unwrap().to_be_bytes());
    bytes.extend(content);
    bytes
}

/// Two tracks. The second doubles the tempo after one beat.
fn song(division: [u8; 2]) -> Vec<u8> {
    let tune = b"\x00\x90\x3c\x7f\x00\x40\x7f\x00\xff\x01\x01a\x32\x3c\x7f\x00\xf0\x01\xf7\
        \x32\x3c\x00\x64\x80\x3c\x00\x64\xff\x2f\x00";
    let drums = b"\x00\xc9\x00\x00\x99\x24\x7f\x64\xff\x51\x03\x03\xd0\x90\x00\xff\x2f\x00";
    let header = chunk("MThd", &[0, 1, 0, 2, division[0], division[1]]);
    [header, chunk("MTrk", tune), chunk("XFIH", b"odd"), chunk("MTrk", drums)].concat()
}

/// Runs a level, whose `body` starts on line 3, beside a `song.mid`.
fn with_song(bytes: &[u8], body: &str) -> Ran {
    let folder = Folder::new();
    folder.write("song.mid", bytes);
    folder.write("level.lua", level(&format!("local midi = require 'midi'\n{body}")));
    folder.kugi(&["sim", "level.lua", "--seconds", "0", "--json"])
}

#[test]
fn midi_gives_its_notes_in_order() {
    let body = "local notes = midi.notes 'song.mid'
        assert(#notes == 3)
        for i, n in ipairs { { 0, 64, 1 }, { 0, 60, 0.5 }, { 0.25, 60, 0.5 } } do
          near(notes[i].time, n[1]) near(notes[i].note, n[2]) near(notes[i].seconds, n[3])
          near(notes[i].volume, 1)
        end
        assert(#midi.notes('song.mid', { track = 2 }) == 0)
        assert(midi.notes('song.mid', { channel = 10 })[1].note == 36)";
    let plain = song([0, 100]);
    let size = u32::try_from(plain.len()).unwrap().to_le_bytes();
    let padded = [plain.clone(), vec![0x1a; 21]].concat();
    let wrapped = [b"RIFF\0\0\0\0RMIDdata".to_vec(), size.to_vec(), plain.clone()].concat();
    for bytes in [plain, padded, wrapped] {
        with_song(&bytes, body).ok();
    }
}

#[test]
fn smpte_time_ignores_the_tempo() {
    // 25 frames a second, of 40 ticks each.
    with_song(&song([0xe7, 40]), "near(midi.notes('song.mid')[1].seconds, 0.3)").ok();
}

#[test]
fn a_bad_midi_file_is_an_error_that_names_it() {
    let cut = song([0, 100])[..30].to_vec();
    for (bytes, words) in [(cut, "is cut short"), (b"a tune".to_vec(), "is not a MIDI file")] {
        let ran = with_song(&bytes, "midi.notes 'song.mid'");
        let expected = format!("level.lua:3: notes: 'song.mid' {words}");
        assert!(ran.err.contains(&expected), "{ran:?}");
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn points_along_a_corner_keep_their_spacing(
        across in 0.1..9.0f64, up in 0.1..9.0f64, spacing in 0.05..3.0f64,
    ) {
        load(&level(&format!(
            "local across, up, spacing = {across}, {up}, {spacing}
            local corner = {{ {{ 0, 0 }}, {{ across, 0 }}, {{ across, 0 }}, {{ across, up }} }}
            local points = curves.along {{ points = corner, spacing = spacing }}
            assert(#points == (across + up) // spacing + 1)
            for i, p in ipairs(points) do
              near(p.x + p.y, (i - 1) * spacing)
              near(p.angle, p.x < across and 0 or 90)
            end"
        )));
    }

    #[test]
    fn damaged_midi_gives_sound_notes_or_a_clear_error(
        changes in proptest::collection::vec((0..1000usize, any::<u8>()), 1..4),
    ) {
        let mut bytes = song([0, 100]);
        for (place, byte) in changes {
            let index = place % bytes.len();
            bytes[index] = byte;
        }
        let body = "for _, n in ipairs(midi.notes 'song.mid') do
              assert(n.time >= 0 and n.seconds > 0 and n.note <= 127 and n.volume <= 1)
            end";
        let ran = with_song(&bytes, body);
        let is_clear = ["is damaged", "is cut short", "is not a MIDI", "is of type"]
            .iter()
            .any(|words| ran.err.contains(&format!("level.lua:3: notes: 'song.mid' {words}")));
        prop_assert!(ran.status == Some(0) || is_clear, "{:?}", ran);
    }
}
