//! `kugi pack`: writes a level into the page of the browser's player.

mod gather;
mod player;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use indicatif::DecimalBytes;
use serde_json::json;

use super::level::Settings;
use super::{Failure, Outcome, output};
use crate::draft::Draft;
use crate::fault::printable;
use crate::machine::{Machine, Setup};
use crate::media::has_ending;
use crate::sources::Sources;

/// The level runs for this many simulated seconds, to show its faults and the files that it asks for.
const TRIAL_SECONDS: f64 = 10.0;

#[derive(clap::Args)]
#[command(
    after_help = "Without --seed, each visit has a new one.\n\nExamples:\n  kugi pack my.lua --out game.html\n  \
kugi pack race --seed 7 --mod storm.lua --out race.html"
)]
pub(super) struct Args {
    /// A Lua file, or the name of a bundled machine
    level: PathBuf,
    /// The .html file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Also pack the files whose names start so, such as a folder of the level's; may be repeated
    #[arg(long, value_name = "NAME")]
    with: Vec<String>,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(Args { level, out, with, settings }: &Args) -> Outcome {
    if !["html", "htm"].iter().any(|ending| has_ending(&out.to_string_lossy(), ending)) {
        return Err(Failure::Usage("--out must end in .html".into()));
    }
    let setup = Setup { is_checked: true, ..settings.setup() };
    let mut machine = settings.load(level, setup, Rc::new(|_| {}))?;
    let [before, between, after] = player::find().map_err(Failure::Fault)?;
    machine.run(TRIAL_SECONDS)?;
    output::warnings(&mut machine);
    let mut sources = machine.sources().clone();
    gather::gather(&mut sources, with)?;
    let sources = sources.portable();
    // This is the level as the page will have it. An untitled one is called by its file's name.
    let packed = Machine::build(sources.clone(), settings.setup(), Rc::new(|_| {}));
    let title = packed.map_err(|rejected| rejected.fault)?.world_mut().frame().board.title;

    let title = title.replace('&', "&amp;").replace('<', "&lt;");
    // In JSON, a `<` can only be within a string.
    let level = as_json(&sources, settings).to_string().replace('<', r"\u003c");
    let page = [before, title, between, level, after].concat();
    let write = || {
        let draft = Draft::beside(out)?;
        draft.file()?.write_all(page.as_bytes()).map_err(|why| draft.error(why))?;
        draft.commit()
    };
    write().map_err(Failure::Fault)?;
    let own: Vec<_> = sources.own_files().map(|name| &**name).collect();
    let size = DecimalBytes(page.len() as u64);
    output::line(&printable(&format!("{}: {size}, with {}", out.display(), own.join(", "))));
    Ok(())
}

/// `Packed` in web/source/common/page.ts.
fn as_json(sources: &Sources, settings: &Settings) -> serde_json::Value {
    let files =
        sources.files().filter_map(|(name, it)| Some((name, BASE64_STANDARD.encode(it.bytes()?))));
    let mods = sources.mods().map(|(name, folders)| json!({ "name": name, "folders": folders }));
    json!({
        "name": sources.name(),
        "folders": sources.folders().collect::<Vec<_>>(),
        "mods": mods.collect::<Vec<_>>(),
        "files": files.collect::<BTreeMap<_, _>>(),
        "params": settings.setup().options.params,
        "seed": settings.seed.map(|seed| seed.to_string()),
    })
}
