//! The layering of the engine, checked in its source text.

use std::fs;
use std::path::Path;

/// Each top-level module, with those that it may import.
const LAYERS: &[(&str, &str)] = &[
    ("fault", ""),
    ("draft", ""),
    ("media", "fault"),
    ("frame", "media"),
    ("memory", ""),
    ("rules", ""),
    ("physics", "memory"),
    ("legacy", "memory physics rules"),
    ("render", "frame media"),
    ("sound", "frame media"),
    ("export", "draft frame sound"),
    ("sources", "fault media rules"),
    ("edit", "sources"),
    ("world", "fault frame legacy media memory physics rules"),
    ("script", "fault frame media physics rules sources world"),
    ("machine", "fault frame media physics rules sources world script"),
    ("reference", "sources world script machine"),
    ("odds", "fault frame physics rules sources world machine"),
    ("live", "fault frame media physics rules sources world machine edit"),
    ("web", "fault frame sources world machine live render sound"),
    ("app", "fault frame media physics sources world machine odds live render sound export"),
    (
        "cli",
        "draft fault frame media physics rules sources edit world machine odds live render sound export app",
    ),
];

struct Source {
    name: String,
    module: String,
    /// Without comments and unit tests.
    code: String,
}

impl Source {
    /// The words that follow `prefix`.
    fn after<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.code.split(prefix).skip(1).map(|rest| rest.split(is_gap).next().unwrap())
    }

    fn names(&self, word: &str) -> bool {
        self.code.split(is_gap).any(|it| it == word)
    }
}

fn is_gap(c: char) -> bool {
    !c.is_alphanumeric() && c != '_'
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("engine");
    let (mut paths, mut found) = (vec![root.clone()], Vec::new());
    while let Some(path) = paths.pop() {
        if path.file_stem().is_some_and(|stem| stem.to_string_lossy().ends_with("tests")) {
            continue;
        } else if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") {
            let text = fs::read_to_string(&path).unwrap().replace('\r', "");
            let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let code: Vec<_> = text.lines().filter(|it| !it.trim().starts_with("//")).collect();
            let name = path.strip_prefix(&root).unwrap().to_string_lossy().into_owned();
            let module = name.split(is_gap).next().unwrap().to_owned();
            found.push(Source { name, module, code: code.join("\n") });
        }
    }
    assert!(found.len() > LAYERS.len());
    found
}

#[test]
fn imports_point_one_way() {
    for source in sources().iter().filter(|it| !["lib", "main"].contains(&&*it.module)) {
        let layer = LAYERS.iter().find(|(module, _)| *module == source.module);
        let (_, allowed) = layer.unwrap_or_else(|| panic!("{} has no layer", source.name));
        for import in source.after("crate::") {
            let import = if import == "Machine" { "machine" } else { import };
            let is_allowed = allowed.split_whitespace().any(|it| it == import);
            assert!(is_allowed || import == source.module, "{} imports '{import}'", source.name);
        }
    }
}

#[test]
fn the_physics_has_layers_too() {
    let layers = ["geometry", "bodies", "broadphase", "contacts", "events", "query"];
    let sources: Vec<_> = sources().into_iter().filter(|it| it.module == "physics").collect();
    assert!(sources.iter().filter(|it| it.code.contains("impl Physics")).count() <= 5);
    for source in sources {
        let folder = source.name.split(is_gap).nth(1).unwrap();
        let Some(place) = layers.iter().position(|&layer| layer == folder) else { continue };
        for later in &layers[place + 1..] {
            assert!(!source.code.contains(&format!("{later}::")), "{} uses {later}", source.name);
        }
    }
}

#[test]
fn each_large_library_stays_in_its_place() {
    let homes = [("mlua", "script"), ("wgpu", "render app web"), ("winit", "app"), ("egui", "app")];
    for source in sources() {
        for (library, modules) in homes {
            let at_home = modules.split(' ').any(|it| it == source.module);
            assert!(at_home || !source.names(library), "{} names {library}", source.name);
        }
    }
}

#[test]
fn physics_needs_only_maths_containers_and_threads() {
    let manifest = include_str!("../../Cargo.toml");
    let (_, listed) = manifest.split_once("[dependencies]").unwrap();
    let libraries = listed.lines().filter_map(|line| Some(line.split_once(" = ")?.0));
    let libraries: Vec<_> = libraries.map(|name| name.replace('-', "_")).collect();
    for source in sources().iter().filter(|it| it.module == "physics") {
        for library in libraries.iter().filter(|it| source.code.contains(&format!("{it}::"))) {
            let allowed =
                ["glam", "libm", "rayon_core", "rustc_hash", "smallvec"].contains(&&**library);
            assert!(allowed || !source.names(library), "{} names {library}", source.name);
        }
    }
}

#[test]
fn only_what_is_seen_and_heard_uses_the_systems_maths() {
    let inexact = "sin cos tan sin_cos asin acos atan atan2 sinh cosh tanh exp exp2 exp_m1 ln ln_1p \
                   log log2 log10 powf cbrt hypot angle_to to_angle rotate_towards";
    let presents = ["app", "render", "sound", "export"];
    for source in sources().iter().filter(|it| !presents.contains(&&*it.module)) {
        let uses = |name| [".", "f64::", "f32::"].map(|before| format!("{before}{name}("));
        for call in inexact.split(' ').flat_map(uses).chain(["from_angle(".into()]) {
            let is_lua = source.code.contains(&format!("math{call}"));
            assert!(
                is_lua || !source.code.contains(&call),
                "{} calls {call}; use libm",
                source.name
            );
        }
    }
}

#[test]
fn features_only_declare_modules_and_pick_commands() {
    for source in sources().iter().filter(|it| it.module != "cli") {
        let lines: Vec<_> = source.code.lines().collect();
        for pair in lines.windows(2).filter(|pair| pair[0].contains("feature = ")) {
            let is_lint = source.module == "lib" && pair[1].trim().starts_with("allow(");
            let is_module = pair[1].split(' ').any(|it| it == "mod");
            assert!(is_module || is_lint, "{}: {}", source.name, pair[1]);
        }
    }
}

#[test]
fn what_runs_in_a_browser_keeps_its_differences_in_a_few_files() {
    let on_desktops = ["app", "cli", "export", "odds"];
    let mut differing = Vec::new();
    for source in sources().iter().filter(|it| !on_desktops.contains(&&*it.module)) {
        // The standard clock panics there.
        let mut clocks = source.code.lines().filter(|line| line.contains("std::time"));
        assert!(!clocks.any(|line| line.contains("Instant")), "{}: use web_time", source.name);
        differing.extend(source.names("wasm").then(|| source.name.replace('\\', "/")));
    }
    differing.sort();
    assert_eq!(differing, ["lib.rs", "media/decoded/mod.rs", "script/sandbox/memory.rs"]);
}

/// `cargo install --git` refuses a repository in which two packages have one.
#[test]
fn no_other_package_has_a_binary() {
    for package in ["tests/peers", "web/bindgen"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(package);
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        let has_file = ["src/main.rs", "src/bin"].iter().any(|it| folder.join(it).exists());
        assert!(!has_file && !manifest.contains("[[bin]]"), "{package}");
    }
}
