//! The machines and scripts embedded in the binary.

include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// Each bundled machine's name (`classic`) and text, in order of name.
pub(crate) fn bundled_levels() -> impl Iterator<Item = (&'static str, &'static str)> {
    LEVELS.iter().filter_map(|&(file, bytes)| {
        Some((file.strip_suffix(".lua")?, str::from_utf8(bytes).ok()?))
    })
}

/// Each bundled machine's name, and the comment on its first line.
pub(crate) fn machine_summaries() -> impl Iterator<Item = (&'static str, &'static str)> {
    bundled_levels().map(|(name, text)| {
        (name, text.lines().next().unwrap_or_default().trim_start_matches(['-', ' ']))
    })
}

/// Each bundled script's path within `scripts/` (`behaviours/magnet.lua`) and text.
pub(crate) fn bundled_scripts() -> impl Iterator<Item = (&'static str, &'static str)> {
    modules().filter_map(|&(file, bytes)| Some((file, str::from_utf8(bytes).ok()?)))
}

/// The path and text of the LuaCATS file. It is for editors, and no level can require it.
pub(crate) fn editor_types() -> (&'static str, &'static str) {
    ("types/kugi.lua", include_str!("../../scripts/types/kugi.lua"))
}

fn modules() -> impl Iterator<Item = &'static (&'static str, &'static [u8])> {
    SCRIPTS.iter().filter(|(file, _)| *file != editor_types().0)
}

/// The bytes of the bundled script at this path within `scripts/`.
pub(super) fn script(path: &str) -> Option<&'static [u8]> {
    modules().find(|(file, _)| *file == path).map(|&(_, bytes)| bytes)
}

/// The path of each file of the bundled machines, within `levels/assets/`.
pub(super) fn asset_names() -> impl Iterator<Item = &'static str> {
    LEVELS.iter().filter_map(|(file, _)| file.strip_prefix("assets/"))
}

/// The bytes of a bundled machine's file, at this path within `levels/`.
pub(super) fn asset(path: &str) -> Option<&'static [u8]> {
    LEVELS.iter().find(|(file, _)| *file == path).map(|&(_, bytes)| bytes)
}
