//! Tests of write-back and saving.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::sources::decode::Encoding;

fn moved(line: u32, from: [f64; 2], to: [f64; 2]) -> Move {
    Move { line: (line > 0).then_some(line), from, to, ..Move::default() }
}

fn bent(line: u32, index: usize, from: [f64; 2], to: [f64; 2]) -> Move {
    Move { points: vec![PointMove { index, from, to }], ..moved(line, [0.0; 2], [0.0; 2]) }
}

fn written(source: &str, moves: &[Move]) -> String {
    String::from_utf8(write_back(source.as_bytes(), moves).unwrap()).unwrap()
}

#[test]
fn literals_change_in_place() {
    for (source, line, expected) in [
        ("kugi.peg { x = 1, y = 2 } -- é", 1, "kugi.peg { x = -3.5, y = 0.1 } -- é"),
        ("kugi.peg({y=2.0;x=1e0})", 1, "kugi.peg({y=0.1;x=-3.5})"),
        (
            "--é\npeg {\n  x = 1, -- x = 1\n  y = 2,\n}",
            2,
            "--é\npeg {\n  x = -3.5, -- x = 1\n  y = 0.1,\n}",
        ),
        ("peg{x=1,y=3} peg{x=1,y=2}", 1, "peg{x=1,y=3} peg{x=-3.5,y=0.1}"),
        ("peg{x=a,y=b} kugi.peg{x=1,y=2}", 1, "peg{x=a,y=b} kugi.peg{x=-3.5,y=0.1}"),
        (
            "peg{data={x=1,y=2},f=function() a,x=1,2 end,s='x=1,',x=1,y=2}",
            1,
            "peg{data={x=1,y=2},f=function() a,x=1,2 end,s='x=1,',x=-3.5,y=0.1}",
        ),
    ] {
        assert_eq!(written(source, &[moved(line, [1.0, 2.0], [-3.5, 0.1])]), expected);
    }
    let only_x = [moved(1, [-1.0, 2.0], [4.0, 2.0])];
    assert_eq!(written("peg{x=-1,y=top}", &only_x), "peg{x=4,y=top}");
    assert_eq!(written("peg{x=-1,y=2.00}", &only_x), "peg{x=4,y=2.00}");
}

#[test]
fn absent_coordinates_are_added() {
    for (source, expected) in [
        ("kugi.peg {}", "kugi.peg { x = 1, y = 2 }"),
        ("kugi.peg { x = 0 }", "kugi.peg { x = 1, y = 2 }"),
        ("kugi.peg { y = 0 }", "kugi.peg { x = 1, y = 2 }"),
        (
            "wall { points = p, b = { mod { n = 1 } } }",
            "wall { x = 1, y = 2, points = p, b = { mod { n = 1 } } }",
        ),
        (
            "kugi.wall {\r\n\tpoints = p,\r\n}",
            "kugi.wall {\r\n\tx = 1,\r\n\ty = 2,\r\n\tpoints = p,\r\n}",
        ),
    ] {
        assert_eq!(written(source, &[moved(1, [0.0; 2], [1.0, 2.0])]), expected);
    }
}

#[test]
fn points_change_in_place() {
    let source = "wall{points={{0,0},{1,1}}} wall{points={{0,0},{x=3,y=-4}}}";
    let expected = "wall{points={{0,0},{1,1}}} wall{points={{0,0},{x=5,y=6}}}";
    assert_eq!(written(source, &[bent(1, 1, [3.0, -4.0], [5.0, 6.0])]), expected);
}

#[test]
fn anything_else_gets_an_adjust() {
    let line = "kugi.adjust { from = { 1, 2 }, to = { 3, 4 } }\n";
    for (before, after) in [
        ("peg{x=0+1,y=2}\n", ""),
        ("peg{x=1,y=2} peg{x=1,y=2}\n", ""),
        ("peg{x=1,y=2,[k]=1}\n", ""),
        ("for _, p in ipairs(row{x=1,y=2}) do kugi.peg{x=p.x,y=p.y} end\n", ""),
        ("function f() return 1 end\n", "  return f() -- done"),
    ] {
        let result = written(&format!("{before}{after}"), &[moved(1, [1.0, 2.0], [3.0, 4.0])]);
        assert_eq!(result, format!("{before}{line}{after}"));
    }
    let by_loop = [moved(0, [1.0, 2.0], [3.0, 4.0])];
    assert_eq!(written("f() -- end", &by_loop), format!("f() -- end\n{line}"));
    assert_eq!(written("--[[\n]] return", &by_loop), format!("--[[\n]] \n{line}return"));
    let point = Move { nth: Some(2), ..bent(0, 2, [0.0; 2], [0.1 + 0.2, 1e-7]) };
    let line =
        "kugi.adjust { from = { 0, 0 }, nth = 2, point = 3, to = { 0.30000000000000004, 1e-7 } }";
    assert_eq!(written("f()\n", &[point]), format!("f()\n{line}\n"));
}

#[test]
fn a_later_drag_updates_the_adjust_or_removes_it() {
    let level = "peg{x=1,y=2}\n";
    let source = format!("{level}kugi.adjust {{ from = {{ 1, 2 }}, to = {{ 3, 4 }} }}\n");
    let again = written(&source, &[moved(1, [1.0, 2.0], [7.0, 4.0])]);
    assert_eq!(again, source.replace('3', "7"));
    assert_eq!(written(&source, &[moved(1, [1.0, 2.0], [1.0, 2.0])]), level);
}

#[test]
fn every_other_byte_stays() {
    let text = |x| format!("#!/bin/kugi\r\n-- “é” 𝄞\r\npeg {{ x = {x}, y = 2 }}\r\n");
    let adjust = "kugi.adjust { from = { 5, 5 }, to = { 6, 6 } }\r\n";
    let moves = [moved(3, [1.0, 2.0], [10.0, 2.0]), moved(0, [5.0; 2], [6.0; 2])];
    for encoding in [Encoding::Bytes, Encoding::Utf16Little, Encoding::Utf16Big] {
        for mark in ["", "\u{feff}"] {
            let source = encoding.encode(&format!("{mark}{}", text(1)));
            let expected = encoding.encode(&format!("{mark}{}{adjust}", text(10)));
            assert_eq!(write_back(&source, &moves).unwrap(), expected);
        }
    }
    let latin = write_back(b"--\xe9\xe9\r\rpeg{x=1,y=2}\r", &moves[..1]).unwrap();
    assert_eq!(latin, b"--\xe9\xe9\r\rpeg{x=10,y=2}\r");
}

#[test]
fn deep_nesting_and_bad_numbers_do_no_harm() {
    let deep = format!("t = {}{}\npeg{{x=1,y=2}}", "f{(".repeat(100_000), ")}".repeat(100_000));
    assert!(written(&deep, &[moved(2, [1.0, 2.0], [3.0, 4.0])]).ends_with("peg{x=3,y=4}"));
    assert!(write_back(b"", &[moved(0, [0.0; 2], [f64::NAN, 0.0])]).unwrap_err().contains("NaN"));
}

#[test]
fn saving_replaces_only_what_was_loaded() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("level.lua");
    assert!(save(&path, b"old", b"new").unwrap_err().contains("no longer there"));
    fs::write(&path, "old").unwrap();
    assert!(save(&path, b"odd", b"new").unwrap_err().contains("has changed"));
    save(&path, b"old", b"new").unwrap();
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    assert!(save(&path, b"new", b"newer").unwrap_err().contains("read-only"));
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn saving_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (path, link) = (folder.path().join("level.lua"), folder.path().join("link.lua"));
    fs::write(&path, "old").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o754)).unwrap();
    symlink(&path, &link).unwrap();
    save(&link, b"old", b"new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o754);
}

/// Just enough of `kugi` to tell where each part is declared and where it ends up.
const MODEL: &str = r#"
    local parts, adjusts, made = {}, {}, {}
    local function part(t)
      local caller = debug.getinfo(2, "l").currentline
      local p = (t.points or { { 0, 0 } })[1]
      local x, y, px, py = t.x or 0, t.y or 0, p.x or p[1], p.y or p[2]
      parts[#parts + 1] = { x, y, px, py, x, y, px, py, t.looped and 0 or caller, 0 }
    end
    local function at(x, y)
      local found = {}
      for _, p in ipairs(parts) do
        if p[1] == x and p[2] == y then found[#found + 1] = p end
      end
      return found
    end
    kugi = { wall = part, adjust = function(t) adjusts[#adjusts + 1] = t end }
    assert(load(...))()
    for _, a in ipairs(adjusts) do
      local p, slot = at(a.from[1], a.from[2])[a.nth or 1], a.point and 7 or 5
      p[slot], p[slot + 1] = a.to[1], a.to[2]
    end
    for _, p in ipairs(parts) do
      local together = at(p[1], p[2])
      for nth, other in ipairs(#together > 1 and together or {}) do other[10] = nth end
    end
    return parts
"#;

/// For each part: its declared position and first point, the same once adjusted, line and nth.
fn model(source: &[u8]) -> Vec<[f64; 10]> {
    // SAFETY: the model needs the debug library, and runs only this file's own Lua.
    let lua = unsafe { mlua::Lua::unsafe_new() };
    lua.load(MODEL).call(decode(source).unwrap()).unwrap()
}

fn coordinate() -> impl Strategy<Value = f64> {
    prop_oneof![4 => (-1..2).prop_map(f64::from), 1 => -50.0..50.0, 1 => prop::num::f64::NORMAL]
}

fn statement() -> impl Strategy<Value = String> {
    let forms = vec![
        "kugi.wall { x = X, y = Y, points = { { Y, X }, { 1, 1 } } }",
        "kugi.wall({y=Y,points={{x=X,y=1}},x=X})",
        "kugi\n.wall\n{\n  -- x = X, é\n  points = { { X, Y } },\n}",
        "kugi.wall { x = 0 + X, y = Y, points = { { X, 0 + Y } } }",
        "local wall = kugi.wall wall { y = Y, points = { { 0, 0 } }, name = [[\nx = X]] }",
        "for i = 0, 1 do kugi.wall { x = X + i, y = Y, looped = true } end",
    ];
    let ends = prop::sample::select(vec!["\n", " ", ";", " -- note\n"]);
    (prop::sample::select(forms), -1..2i32, -1..2i32, ends).prop_map(|(form, x, y, end)| {
        form.replace('X', &x.to_string()).replace('Y', &y.to_string()) + end
    })
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::with_cases(400)
    })]

    #[test]
    fn after_any_drags_every_part_is_where_it_was_left(
        statements in prop::collection::vec(statement(), 1..6),
        ending in prop::sample::select(vec!["", "-- end", "return 1", "\nreturn\n"]),
        encoding in prop::sample::select(vec![Encoding::Bytes, Encoding::Utf16Big]),
        line_end in prop::sample::select(vec!["\n", "\r\n", "\r"]),
        saves in prop::collection::vec(
            prop::collection::vec((0..12usize, 0..2usize, [coordinate(), coordinate()]), 1..5),
            1..4,
        ),
    ) {
        let mut source = encoding.encode(&(statements.concat() + ending).replace('\n', line_end));
        for drags in saves {
            let before = model(&source);
            let mut wanted = before.clone();
            for (part, what, to) in drags {
                wanted[part % before.len()][4 + 2 * what..][..2].copy_from_slice(&to);
            }
            let dragged = wanted.iter().zip(&before).filter(|(now, was)| now != was);
            let moves: Vec<Move> = dragged.map(|(p, was)| {
                let point = PointMove { index: 0, from: [p[2], p[3]], to: [p[6], p[7]] };
                Move {
                    nth: (p[9] > 0.0).then_some(p[9] as u32),
                    points: if p[6..8] == was[6..8] { Vec::new() } else { vec![point] },
                    ..moved(p[8] as u32, [p[0], p[1]], [p[4], p[5]])
                }
            }).collect();
            source = write_back(&source, &moves).unwrap();
            let ends = |parts: &[[f64; 10]]| parts.iter().map(|p| p[4..8].to_vec()).collect::<Vec<_>>();
            prop_assert_eq!(ends(&model(&source)), ends(&wanted), "{}", decode(&source).unwrap());
        }
    }

    #[test]
    fn broken_source_never_panics(
        pieces in prop::collection::vec(prop::sample::select(vec![
            &b"kugi.peg"[..], b"kugi.adjust", b"{", b"}", b"(", b")", b"[", b"]]", b"x=", b"y=", b"0",
            b"-", b",", b"\r", b"\n", b"'", b"\\", b"\xe9", b"\0", b"end", b" return ", b"points=",
            b"{from={0,0},to={1,1}}", b"function ", b"#", b"0x",
        ]), 0..25),
    ) {
        let part = Move { to: [1.0, 2.0], ..bent(1, 0, [0.0; 2], [3.0, 4.0]) };
        let source = pieces.concat();
        prop_assert_eq!(write_back(&source, &[part]).is_ok(), decode(&source).is_ok());
    }
}
