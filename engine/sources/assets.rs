//! From the name of a picture, sound, font or data file to its bytes.

use std::path::Path;
use std::sync::Arc;

use super::decode::decode;
use super::disk::{Content, LARGEST_ASSET};
use super::search::{BUNDLED, LONGEST_NAME, MOST_FILES};
use super::{Entry, Sources, bundled};
use crate::media::{Role, has_ending};

pub(super) const FOLDER: &str = "assets";
/// A recording holds them all in one line.
const MOST_BYTES: usize = 256 << 20;

/// Whether a file is of a kind that may be a private document, and so is read only under `assets/`.
pub(super) fn is_document(name: &str) -> bool {
    ["csv", "txt", "json"].iter().any(|ending| has_ending(name, ending))
}

/// A name as it is under `assets/`.
fn under_assets(name: &str) -> String {
    if Path::new(name).starts_with(FOLDER) { name.into() } else { format!("{FOLDER}/{name}") }
}

fn check_name(name: &str, role: Role) -> Result<(), String> {
    let is_plain = |part: &str| {
        let is_odd = |c: char| c.is_control() || "\\:".contains(c);
        !(part.trim().is_empty() || part.starts_with('.') || part.contains(is_odd))
    };
    if name.len() > LONGEST_NAME || !name.split('/').all(is_plain) {
        return Err("it is not a name within the level's folder: write \"art/flag.png\", with no \
            part that starts with a dot"
            .into());
    }
    let ending = || format!("its name must end in .{}", role.endings().join(" or ."));
    if role.takes(name) { Ok(()) } else { Err(ending()) }
}

impl Sources {
    /// The bytes of a file that a level names. The error says what is wrong with "it".
    pub fn asset(&mut self, name: &str, role: Role) -> Result<Arc<[u8]>, String> {
        check_name(name, role)?;
        let mut candidates = vec![name.to_owned(), under_assets(name)];
        candidates.drain(..usize::from(is_document(name) || candidates[0] == candidates[1]));
        let mut tried = Vec::new();
        // A mod's files come first, so it can replace a level's.
        let homes =
            self.mods.iter().rev().map(|it| it.folders.clone()).chain([self.folders.clone()]);
        let folders: Vec<_> = homes.flat_map(|it| it.into_iter().enumerate()).collect();
        for (rank, folder) in folders {
            for relative in &candidates {
                let shown: Arc<str> = format!("{}{relative}", folder.prefix).into();
                if !self.files.contains_key(&shown) && self.files.len() >= MOST_FILES {
                    return Err(format!("the level has tried its limit of {MOST_FILES} files"));
                }
                match self.look_up_asset(&shown, folder.path().map(|it| it.join(relative))) {
                    // The folders of scripts are seldom what was meant.
                    Content::Missing if rank > 0 || tried.contains(&shown) => {}
                    Content::Missing => tried.push(shown),
                    content => return bytes_of(content),
                }
            }
        }
        let relative = under_assets(name);
        let shown: Arc<str> = format!("{BUNDLED}{relative}").into();
        if let Some(bytes) = bundled::asset(&relative).filter(|_| !self.files.contains_key(&shown))
        {
            self.remember(&shown, Entry { content: Content::of(bytes), path: None });
        }
        match self.look_up(&shown, None) {
            Content::Missing if tried.is_empty() => Err("no bundled machine has it".into()),
            Content::Missing => Err(format!("there is no {}", tried.join(" or "))),
            content => bytes_of(content),
        }
    }

    /// Looks for every file whose name stands in quotes in the Lua, as a callback may want it at any time.
    pub fn find_quoted_assets(&mut self) {
        let texts: Vec<_> = self.files.keys().filter_map(|name| self.script_text(name)).collect();
        for name in texts.iter().flat_map(|text| text.split(['"', '\''])) {
            if let Some(role) = Role::of(name) {
                self.asset(name, role).ok();
            }
        }
    }

    /// The text of a file that was read, if it is Lua.
    pub fn script_text(&self, name: &str) -> Option<String> {
        decode(self.bytes_of(name).filter(|_| self.is_script(name))?).ok()
    }

    fn is_script(&self, name: &str) -> bool {
        self.is_given(name) || has_ending(name, "lua")
    }

    /// Whether every Lua file that both have read is the same in each.
    pub fn has_scripts_of(&self, other: &Self) -> bool {
        let mut scripts = self.files.iter().filter(|(name, _)| self.is_script(name));
        scripts.all(|(name, it)| {
            other.files.get(name).is_none_or(|theirs| theirs.content == it.content)
        })
    }

    /// Each picture, sound, font and data file that was found, by the name that it has under `assets/`.
    pub fn assets(&self) -> impl Iterator<Item = (String, &[u8])> {
        let others = self.files.iter().filter(|(name, _)| !self.is_script(name));
        others.filter_map(|(name, entry)| {
            let prefixes = self.folders().chain([BUNDLED]);
            let relative =
                prefixes.filter_map(|it| name.strip_prefix(it)).min_by_key(|it| it.len())?;
            Some((under_assets(relative), entry.content.bytes()?))
        })
    }

    fn look_up_asset(&mut self, shown: &Arc<str>, path: Option<std::path::PathBuf>) -> Content {
        let is_new = !self.files.contains_key(shown);
        let content = self.look_up(shown, path.clone());
        let size = |content: &Content| content.bytes().map_or(0, <[u8]>::len);
        if is_new
            && size(&content) > 0
            && self.files.values().map(|it| size(&it.content)).sum::<usize>() > MOST_BYTES
        {
            let content = Content::Unreadable(TOO_MUCH.into());
            self.remember(shown, Entry { content: content.clone(), path });
            return content;
        }
        content
    }
}

pub(super) const TOO_MUCH: &str =
    "cannot be read: the level's files are over the limit of 256 MB in all";

fn bytes_of(content: Content) -> Result<Arc<[u8]>, String> {
    const _: () = assert!(LARGEST_ASSET <= MOST_BYTES);
    match content {
        Content::Unreadable(why) => Err(format!("it {why}")),
        content => content.shared_bytes().ok_or("it is missing".into()),
    }
}
