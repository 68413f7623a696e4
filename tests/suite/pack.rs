//! `kugi pack`, into a bare page in place of the player. web/tests plays real ones.

use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Folder, Ran, seeded};

const PICTURE: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="2" height="2"/>"#;

fn folder() -> Folder {
    let folder = Folder::new();
    let rules = include_str!("../../engine/rules.rs").matches("0x").count();
    let stamp = format!(r#"<meta content="Kugi {}, rules {rules}">"#, env!("CARGO_PKG_VERSION"));
    folder.write(
        "data/kugi/kugi-player.html",
        stamp + "<title>@KUGI_TITLE@</title><script>@KUGI_LEVEL@</script>",
    );
    folder
}

fn pack(folder: &Folder, args: &[&str]) -> Ran {
    let mut command = folder.command(&["pack"]);
    command.args(args).env_remove("KUGI_PLAYER").env("XDG_DATA_HOME", folder.path().join("data"));
    command.output().unwrap().into()
}

/// The title's markup, and the level.
fn packed(folder: &Folder, args: &[&str]) -> (String, Value) {
    pack(folder, &[args, &["--out", "a.html"]].concat()).ok();
    let page = std::fs::read_to_string(folder.path().join("a.html")).unwrap();
    // Any other `<` would be the level's.
    let [_, _, title, _, level, _] = page.split('<').collect::<Vec<_>>()[..] else {
        panic!("{page}")
    };
    (title["title>".len()..].into(), serde_json::from_str(&level["script>".len()..]).unwrap())
}

fn own_files(level: &Value) -> Vec<&str> {
    level["files"]
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .filter(|it| !it.starts_with('('))
        .collect()
}

#[test]
fn a_page_holds_what_callbacks_may_ask_for_and_nothing_private() {
    let folder = folder();
    let level = r#"kugi.param { name = "rate", default = 1 }
        kugi.peg { image = "now.svg" }
        kugi.on("key", function(key)
          kugi.peg { image = ("keys/%s.svg"):format(key) }
          require("late")
          require("stages.s" .. key)
          print(kugi.read("map" .. key:upper() .. ".txt"), "art/" .. key .. ".svg", [[long.svg]])
          -- require "private", "private.svg", "private.txt"
        end)"#;
    let level = folder.write("home/me/game/a.lua", level);
    folder.write("home/me/game/late.lua", "require 'later' return 'quoted.svg'");
    folder.write("home/me/game/scripts/later.lua", "");
    for name in [
        "now.svg",
        "quoted.svg",
        "assets/keys/a.svg",
        "private.svg",
        "assets/private.txt",
        "private.lua",
        "assets/mapA.txt",
        "art/b.svg",
        "long.svg",
        "stages/s1.lua",
        "stages/private.lua",
        "assets/private.svg",
        "extra/c.svg",
    ] {
        folder.write(&format!("home/me/game/{name}"), PICTURE);
    }
    folder.write("home/me/game/mods/m.lua", "require 'own'");
    folder.write("home/me/game/mods/own.lua", "");
    let args = [
        level.to_str().unwrap(),
        "--mod",
        "home/me/game/mods/m.lua",
        "--set",
        "rate=2",
        "--with",
        "extra",
    ];
    let (_, level) = packed(&folder, &args);
    let expected = "a.lua art/b.svg assets/keys/a.svg assets/mapA.txt extra/c.svg late.lua long.svg mods/m.lua \
        mods/own.lua now.svg quoted.svg scripts/later.lua stages/s1.lua";
    assert_eq!(own_files(&level).join(" "), expected);
    assert_eq!((&level["name"], &level["folders"]), (&json!("a.lua"), &json!(["", "scripts/"])));
    assert_eq!(
        level["mods"],
        json!([{ "name": "mods/m.lua", "folders": ["mods/", "mods/scripts/", "scripts/"] }])
    );
    assert_eq!((&level["params"], &level["seed"]), (&json!({ "rate": 2.0 }), &Value::Null));

    let (_, bundled) = packed(&folder, &["classic", "--seed", &u64::MAX.to_string()]);
    assert_eq!(
        (own_files(&bundled), &bundled["seed"]),
        (vec!["classic.lua"], &json!(u64::MAX.to_string()))
    );
}

#[test]
fn folders_apart_get_names_of_their_own() {
    let folder = folder();
    folder.write("me/game/a.lua", "require 'shared'");
    folder.write("me/scripts/shared.lua", "");
    let far = folder.write("far/plinko.lua", "");
    let (title, level) = packed(&folder, &["far/../me/game/a.lua", "--mod", far.to_str().unwrap()]);
    assert_eq!(
        (&*title, own_files(&level)),
        ("a.lua", vec!["../mod2/plinko.lua", "../scripts/shared.lua", "a.lua"])
    );
    let (_, level) = packed(&folder, &["plinko", "--mod", "far/plinko.lua"]);
    assert_eq!(own_files(&level), ["../mod1/plinko.lua", "plinko.lua"]);
}

#[test]
fn what_a_page_will_lack_is_a_warning_and_no_bundled_machine_has_one() {
    let folder = folder();
    let level = "kugi.on('click', function(x)\nkugi.sound { file = 'bnag.wav' }\nrequire(('s%d'):format(x))\nend)";
    folder.write("a.lua", level);
    let warnings = pack(&folder, &["a.lua", "--out", "a.html"]).ok().err;
    assert!(
        warnings.starts_with("a.lua:2: warning: the page cannot use \"bnag.wav\""),
        "{warnings}"
    );
    assert!(warnings.contains("a.lua:3: warning: no file was found"), "{warnings}");
    for machine in ["race", "rings", "pachinko", "popper", "mods"] {
        assert_eq!(pack(&folder, &[machine, "--out", "a.html"]).ok().err, "", "{machine}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn markup_stays_text(title in "(</script>|</title>|<!--|&lt;|@KUGI_LEVEL@|@KUGI_TITLE@|é|'){1,6}") {
        let (folder, source) = (folder(), format!("kugi.board {{ title = [[{title}]] }} kugi.param {{ name = '<b>', default = 1 }}"));
        folder.write("a.lua", &source);
        let (shown, level) = packed(&folder, &["a.lua", "--set", "<b>=2"]);
        prop_assert_eq!(shown.replace("&lt;", "<").replace("&amp;", "&"), title);
        prop_assert_eq!(&level["files"]["a.lua"], &json!(BASE64_STANDARD.encode(source)));
        prop_assert_eq!(&level["params"], &json!({ "<b>": 2.0 }));
    }
}

#[test]
fn a_failure_says_why_and_spares_the_old_page() {
    let folder = folder();
    let old = folder.write("a.html", "precious");
    folder.write("late.lua", "kugi.peg {}\nkugi.after(1, function() error 'oops' end)");
    let fails = |args: &str, status, message| {
        let ran = pack(&folder, &args.split(' ').collect::<Vec<_>>());
        assert!(ran.status == Some(status) && ran.err.contains(message), "{ran:?}");
        assert_eq!(std::fs::read_to_string(&old).unwrap(), "precious");
    };
    fails("late.lua --out a.html", 1, "late.lua:2: oops");
    fails("late.lua --out late.lua", 2, "must end in .html");
    fails("classic --out a.html --with nothing", 2, "--with nothing");
    fails("classic --out no/a.html", 1, "its folder does not exist");
    let player = folder.write(
        "data/kugi/kugi-player.html",
        r#"content="Kugi 0.0.1, rules 1" @KUGI_TITLE@ @KUGI_LEVEL@"#,
    );
    fails("classic --out a.html", 1, "not that of this version");
    std::fs::remove_file(player).unwrap();
    fails("classic --out a.html", 1, "run web/build");
}
