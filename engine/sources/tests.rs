//! Tests of finding, decoding and remembering files.

use std::fs;

use super::decode::{Encoding, decode};
use super::search::ModuleError;
use super::*;

/// A folder that holds these files, and the sources of `levels/level.lua` in it.
fn folder_with(files: &[(&str, &[u8])]) -> (tempfile::TempDir, Sources) {
    let folder = tempfile::Builder::new().prefix("kugi é ").tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    let sources = Sources::open(&folder.path().join("levels").join("level.lua"));
    (folder, sources)
}

#[test]
fn files_as_people_save_them_decode_alike() {
    let clean = "\n-- café “x”\nprint 'é'\n";
    for encoding in [Encoding::Bytes, Encoding::Utf16Little, Encoding::Utf16Big] {
        for start in ["", "\u{feff}", "#!/usr/bin/env kugi", "\u{feff}#!kugi"] {
            for line_end in ["\n", "\r\n", "\r"] {
                let saved = encoding.encode(&format!("{start}{}", clean.replace('\n', line_end)));
                assert_eq!(decode(&saved).unwrap(), clean, "{encoding:?} {start:?} {line_end:?}");
            }
        }
    }
    assert_eq!(decode(b"\n-- caf\xe9 \x93x\x94\nprint '\xc3\xa9'\n").unwrap(), clean);
}

#[test]
fn what_is_not_source_is_refused() {
    assert!(decode(b"\x1bLuaT\0").unwrap_err().contains("bytecode"));
    assert!(decode(b"\x1b[31mred").unwrap_err().contains("not text"));
    assert!(decode(b"#!lua\n\x1bLuaT\0").unwrap_err().contains("bytecode"));
    assert!(decode(b"\xff\xfe\0\0x\0\0\0").unwrap_err().contains("not text"));
    let (folder, mut sources) = folder_with(&[("levels/level.lua", b"")]);
    let file = fs::File::create(folder.path().join("levels/level.lua")).unwrap();
    file.set_len(1 << 33).unwrap();
    assert!(sources.level().unwrap_err().message().contains("32 MB"));
    assert!(Sources::open(folder.path()).level().unwrap_err().message().contains("folder"));
}

#[test]
fn a_name_is_a_bundled_machine() {
    let (name, text) = bundled_levels().next().unwrap();
    let mut sources = Sources::open(Path::new(name));
    assert_eq!(&*sources.level().unwrap().text, text);
    let misspelt = Sources::open(Path::new(&format!("{name}x"))).level().unwrap_err();
    assert!(misspelt.message().ends_with(&format!("did you mean '{name}'?")), "{misspelt}");
}

#[test]
fn modules_are_searched_in_order() {
    let places = [
        "levels/a/b.lua",
        "levels/a/b/init.lua",
        "levels/scripts/a/b.lua",
        "levels/scripts/a/b/init.lua",
        "scripts/a/b.lua",
        "scripts/a/b/init.lua",
    ];
    let (folder, sources) = folder_with(&places.map(|place| (place, place.as_bytes())));
    for place in places {
        let file = sources.reopened().module("a.b").unwrap();
        assert_eq!((&*file.text, file.bundled), (place, false));
        fs::remove_file(folder.path().join(place)).unwrap();
    }
    let missing = sources.reopened().module("a.b").unwrap_err();
    assert!(matches!(missing, ModuleError::NotFound { tried, .. } if tried.len() == 6));
    assert!(sources.reopened().module("paths").unwrap().bundled);
    assert!(sources.reopened().module("path").unwrap_err().to_string().ends_with("'paths'?"));
}

#[test]
fn names_cannot_leave_the_folders() {
    let (_folder, mut sources) = folder_with(&[("outside.lua", b"")]);
    for name in ["../outside", "..outside", "/outside", "a\\b", "C:a", "a\0", "", "a//b", "a. .b"] {
        assert!(matches!(sources.module(name), Err(ModuleError::BadName(_))), "{name:?}");
    }
    assert_eq!(sources.tried().count(), 0);
}

#[cfg(unix)]
#[test]
fn a_module_is_a_regular_lua_file() {
    use std::os::unix::fs::symlink;
    let (folder, mut sources) = folder_with(&[("levels/real.lua", b"1"), ("notes.txt", b"2")]);
    let levels = folder.path().join("levels");
    symlink(levels.join("real.lua"), levels.join("linked.lua")).unwrap();
    symlink(folder.path().join("notes.txt"), levels.join("notes.lua")).unwrap();
    let made = std::process::Command::new("mkfifo").arg(levels.join("pipe.lua")).status();
    assert!(made.unwrap().success());
    assert_eq!(&*sources.module("linked").unwrap().text, "1");
    assert!(sources.module("notes").unwrap_err().to_string().contains("other than Lua"));
    assert!(sources.module("pipe").unwrap_err().to_string().contains("not a regular file"));
}

#[test]
fn a_second_look_gives_the_same_answer() {
    let (folder, mut sources) = folder_with(&[("levels/level.lua", b"old")]);
    sources.level().unwrap();
    sources.module("late").unwrap_err();
    assert_eq!((sources.tried().count(), sources.changed()), (7, false));
    fs::write(folder.path().join("levels/late.lua"), "").unwrap();
    assert!(sources.changed());
    fs::write(folder.path().join("levels/level.lua"), "new").unwrap();
    assert!(sources.module("late").is_err() && sources.reopened().module("late").is_ok());
    assert_eq!(&*sources.level().unwrap().text, "old");
    assert_eq!(&*sources.reopened().level().unwrap().text, "new");

    let mut edited = sources.with_bytes(sources.name(), b"edited");
    assert_eq!(&*edited.level().unwrap().text, "edited");
    assert_eq!(edited.path_of(sources.name()), sources.path());
    assert_eq!(sources.bytes_of(sources.name()), Some(&b"old"[..]));
}

#[test]
fn sealed_sources_outlive_their_files() {
    let files =
        [("levels/level.lua", &b"--\xe9"[..]), ("scripts/m.lua", b"m"), ("levels/n.lua", b"")];
    let (_folder, mut sources) = folder_with(&files);
    sources.level().unwrap();
    sources.module("m").unwrap();
    let without_paths = sources.clone();
    let paths = sources.module("paths").unwrap().name;
    let stored = sources.with_bytes(&paths, b"older").sealed();
    let files = stored.files().map(|(name, content)| (name.clone(), content.clone()));
    let mut replayed =
        Sources::restored(stored.name().into(), stored.folders().map(Into::into).collect(), files);
    assert_eq!(&*replayed.level().unwrap().text, "--é");
    assert_eq!(&*replayed.module("m").unwrap().text, "m");
    assert_eq!(&*replayed.module("paths").unwrap().text, "older");
    assert!(replayed.module("n").is_err());
    assert_eq!((replayed.tried().count(), replayed.path()), (0, None));
    let mut sealed = without_paths.sealed();
    assert!(sealed.clone().module("paths").unwrap().bundled);
    sealed.follow(Rules::Format2);
    assert!(sealed.module("paths").is_err());
}
