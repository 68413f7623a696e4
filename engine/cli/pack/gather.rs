//! Reads the files that a level's callbacks may ask for later, as far as its Lua shows them.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::cli::{Failure, output};
use crate::edit::{Mention, mentions};
use crate::fault::Origin;
use crate::media::{Media, Role};
use crate::sources::Sources;

/// `extras` are the starts of more names. It warns of what it cannot find.
pub(super) fn gather(sources: &mut Sources, extras: &[String]) -> Result<(), Failure> {
    for extra in extras {
        let start = extra.replace('\\', "/");
        let start = start.trim_start_matches("./");
        if start.is_empty() || !take_all(sources, start, |_| true) {
            return Err(Failure::Usage(format!(
                "--with {extra}: the level's folder has no file that it could use under such a name"
            )));
        }
    }
    let mut seen = BTreeSet::new();
    loop {
        let unseen = sources.own_files().filter(|name| seen.insert(Arc::clone(name)));
        let scripts: Vec<_> = unseen
            .filter_map(|name| Some((Arc::clone(name), sources.script_text(name)?)))
            .collect();
        if scripts.is_empty() {
            return Ok(());
        }
        for (name, text) in scripts {
            for mention in mentions(&text) {
                // What the user has named may be just what is missed here.
                if let Err(why) = take_mentioned(sources, &mention)
                    && (mention.ends.is_none() || extras.is_empty())
                {
                    output::warning(&Origin::new(Arc::clone(&name), mention.line).fault(why));
                }
            }
        }
    }
}

fn take_mentioned(
    sources: &mut Sources,
    &Mention { text, is_module, ends, .. }: &Mention,
) -> Result<(), String> {
    let role = Role::of(text);
    let found = match ends {
        _ if !is_module && role.is_none() => return Ok(()),
        None if is_module => return take_module(sources, text),
        // With a space in it, it may well be a sentence.
        None => {
            return take_file(sources, text)
                .or_else(|why| if text.contains(' ') { Ok(()) } else { Err(why) });
        }
        Some([start, _]) if is_module => {
            !start.is_empty()
                && take_all(sources, &start.replace('.', "/"), |name| name.ends_with(".lua"))
        }
        // With no start to go by, documents stay private.
        Some(["", _]) if role == Some(Role::Data) => false,
        Some([start, end]) => take_all(sources, start, |name| name.ends_with(end)),
    };
    if found {
        Ok(())
    } else {
        Err(format!("no file was found for a name made from {text:?}; add any with --with"))
    }
}

/// Returns whether there were any.
fn take_all(sources: &mut Sources, start: &str, suits: impl Fn(&str) -> bool) -> bool {
    let names = sources.names_starting(start).into_iter().filter(|name| suits(name));
    let taken = names.filter(|name| match name.strip_suffix(".lua") {
        Some(module) => take_module(sources, module).is_ok(),
        None => take_file(sources, name).is_ok(),
    });
    taken.count() > 0
}

/// The level and each mod look in folders of their own.
fn take_module(sources: &mut Sources, name: &str) -> Result<(), String> {
    let of_mods = (0..sources.mods().count())
        .filter(|&index| sources.module_of_mod(index, name).is_ok())
        .count();
    sources
        .module(name)
        .map(drop)
        .or_else(|why| if of_mods > 0 { Ok(()) } else { Err(why.to_string()) })
}

fn take_file(sources: &mut Sources, name: &str) -> Result<(), String> {
    let role = Role::of(name).ok_or("it is of no kind that a level can use")?;
    let check = |bytes| {
        if role == Role::Data { Ok(0) } else { Media::new(name.into(), role, bytes).decode() }
    };
    sources
        .asset(name, role)
        .and_then(check)
        .map(drop)
        .map_err(|why| format!("the page cannot use {name:?}: {why}"))
}
