//! Tests of changing source, and of saving it.

use std::fs;

use proptest::prelude::*;

use super::*;
use crate::sources::decode::{Encoding, decode};

/// `change` gets the first call on a line.
fn changed(source: &[u8], line: u32, change: impl FnOnce(&mut Document, Call)) -> Vec<u8> {
    let text = decode(source).unwrap();
    let mut document = Document::new(&text);
    let call = document.calls_on(line)[0];
    change(&mut document, call);
    document.finish(source)
}

fn with_fields(source: &str, fields: &[(&str, Option<&str>)]) -> String {
    let fields: Vec<_> = fields.iter().map(|&(name, it)| (name, it.map(String::from))).collect();
    let bytes = changed(source.as_bytes(), 1, |document, call| {
        document.set_fields(call.table, &fields);
        document.allow_break(call.table);
    });
    String::from_utf8(bytes).unwrap()
}

#[test]
fn fields_change_in_place_or_are_added_as_the_rest_are_laid_out() {
    for (source, expected) in [
        ("kugi.peg { x = 1, y = 2 } -- é", "kugi.peg { x = -3.5, y = 0.1 } -- é"),
        ("kugi.peg({y=2.0;x=1e0})", "kugi.peg({y=0.1;x=-3.5})"),
        (
            "peg {\n  x = 1, -- x = 1\n  r = 2,\n}",
            "peg {\n  x = -3.5, -- x = 1\n  y = 0.1,\n  r = 2,\n}",
        ),
        (
            "peg{d={x=1},f=function() a,x=1,2 end,x=1,y=2}",
            "peg{d={x=1},f=function() a,x=1,2 end,x=-3.5,y=0.1}",
        ),
        ("kugi.peg {}", "kugi.peg { x = -3.5, y = 0.1 }"),
        ("peg { name = 'a', r = 1 }", "peg { name = 'a', x = -3.5, y = 0.1, r = 1 }"),
        (
            "wall {\r\n\tpoints = p,\r\n}",
            "wall {\r\n\tx = -3.5,\r\n\ty = 0.1,\r\n\tpoints = p,\r\n}",
        ),
    ] {
        assert_eq!(with_fields(source, &[("x", Some("-3.5")), ("y", Some("0.1"))]), expected);
    }
}

#[test]
fn fields_are_taken_out_with_their_commas() {
    for (source, expected) in [
        ("f { a = 1, b = 2, c = 3 }", "f { c = 3 }"),
        ("f { c = 3, a = 1, b = 2 }", "f { c = 3 }"),
        ("f {\n  a = 1,\n  c = 3,\n  b = 2,\n}", "f {\n  c = 3,\n}"),
        ("f { a = 1 }", "f {}"),
    ] {
        assert_eq!(with_fields(source, &[("a", None), ("b", None)]), expected);
    }
}

#[test]
fn a_call_that_outgrows_its_line_gets_one_for_each_field() {
    let long = format!("\"{}\"", "x".repeat(80));
    assert_eq!(
        with_fields("  f { x = 1, on_hit = g } -- mine", &[("text", Some(&long))]),
        format!("  f {{\n    x = 1,\n    text = {long},\n    on_hit = g,\n  }} -- mine")
    );
}

#[test]
fn only_a_call_with_lines_of_its_own_is_a_statement() {
    for (source, line, is_statement) in [
        ("f {}", 1, true),
        ("a = 1\nlocal b = kugi.f({\n});\nreturn", 2, true),
        ("for i = 1, 2 do\n  f {}\nend", 2, true),
        ("g(function()\n  f {}\nend)", 2, true),
        ("f {} f {}", 1, false),
        ("a =\n  f {}", 2, false),
        ("t = {\n  1,\n  f {}\n}", 3, false),
        ("f {}\n  :push(1, 2)", 1, false),
    ] {
        let document = Document::new(source);
        let found = document.statement_of(document.calls_on(line)[0]);
        assert_eq!(found.is_some(), is_statement, "{source}");
    }
}

#[test]
fn statements_come_and_go_by_paragraphs() {
    let source = "-- Mine.\n\nf { 1 }\n\ng { 2 } -- goes\n\nh { 3 }\nkugi.adjust {}\nreturn 1";
    let bytes = changed(source.as_bytes(), 5, |document, call| {
        document.delete(document.statement_of(call).unwrap());
        document.add(Block::File, "f { 4 }".into());
        document.add(Block::File, "i { 5 }".into());
        document.add(Block::Foot, "kugi.adjust { 6 }".into());
        document.add(Block::Head, "local m = require \"m\"".into());
    });
    let expected = "-- Mine.\n\nlocal m = require \"m\"\n\nf { 1 }\nf { 4 }\n\nh { 3 }\n\ni { 5 }\n\
        kugi.adjust {}\nkugi.adjust { 6 }\nreturn 1";
    assert_eq!(String::from_utf8(bytes).unwrap(), expected);
}

#[test]
fn every_other_byte_stays() {
    let text = |x| format!("#!/bin/kugi\r\n-- “é” 𝄞\r\npeg {{ x = {x}, y = 2 }}\r\n");
    let change = |document: &mut Document, call: Call| {
        document.set_fields(call.table, &[("x", Some("10".into()))]);
        document.add(Block::Foot, "f {}".into());
    };
    for encoding in [Encoding::Bytes, Encoding::Utf16Little, Encoding::Utf16Big] {
        for mark in ["", "\u{feff}"] {
            let source = encoding.encode(&format!("{mark}{}", text(1)));
            let expected = encoding.encode(&format!("{mark}{}f {{}}\r\n", text(10)));
            assert_eq!(changed(&source, 3, change), expected);
        }
    }
    let latin = changed(b"--\xe9\xe9\r\rpeg{x=1,s='\xe9'}", 3, change);
    assert_eq!(latin, b"--\xe9\xe9\r\rpeg{x=10,s='\xe9'}\rf {}\r");
}

#[test]
fn deep_nesting_does_no_harm() {
    let deep = format!("peg{{x=1}}\nt = {}{}", "f{(".repeat(100_000), ")}".repeat(100_000));
    assert!(with_fields(&deep, &[("x", Some("3"))]).starts_with("peg{x=3}"));
}

#[test]
fn a_change_is_made_again_where_its_lines_have_gone() {
    let (old, new) = (b"a\nb = 1\nc\n", b"a\nb = 2\nc\n");
    assert_eq!(patch(b"z\na\nb = 1\nc\nz", old, new).unwrap(), b"z\na\nb = 2\nc\nz");
    assert_eq!(patch(b"a\nb = 3\nc\n", old, new), None);
    assert_eq!(patch(b"z\nb = 1\nb = 1\nz", old, new), None);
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

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn broken_source_never_panics(
        pieces in prop::collection::vec(prop::sample::select(vec![
            &b"kugi.peg"[..], b"kugi.adjust", b"{", b"}", b"(", b")", b"[", b"]]", b"x=", b"y=", b"0",
            b"-", b",", b"\r", b"\n", b"'", b"\\", b"\xe9", b"\0", b"end", b" return ", b"points=",
            b"{from={0,0},to={1,1}}", b"function ", b"#", b"0x", b"local a = ", b"\npeg{x=1}\n",
        ]), 0..25),
    ) {
        let source = pieces.concat();
        let Ok(text) = decode(&source) else { return Ok(()) };
        let mut document = Document::new(&text);
        for call in document.calls.clone() {
            document.set_fields(call.table, &[("x", None), ("y", Some("1".into()))]);
            document.allow_break(call.table);
            document.statement_of(call).inspect(|&it| document.delete(it));
        }
        document.add(Block::File, "new {}".into());
        let is_added = decode(&document.finish(&source)).unwrap().contains("new {}");
        // Where a NUL stands decides whether a file is taken for UTF-16.
        prop_assert!(is_added || source.contains(&0) || !text.contains('\n'));
    }

    #[test]
    fn a_patch_turns_its_own_old_text_into_the_new(old in "[ab\n]{0,12}", new in "[ab\n]{0,12}") {
        let [old, new] = [old, new].map(String::into_bytes);
        prop_assert_eq!(patch(&old, &old, &new), Some(new));
    }
}
