//! `kugi pack`: writes a level into the page of the browser's player.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};
use indicatif::DecimalBytes;
use serde_json::json;

use super::level::Settings;
use super::{Failure, Outcome, output};
use crate::draft::Draft;
use crate::fault::printable;
use crate::machine::Setup;
use crate::media::has_ending;
use crate::sources::Sources;

/// The level runs for this many simulated seconds, to show its faults and the files that it asks for.
const TRIAL_SECONDS: f64 = 10.0;
const PLAYER: &str = "kugi-player.html";
/// The two places in the player that are filled, in their order. See web/source/shared/page.ts.
const TITLE: &str = "@KUGI_TITLE@";
const LEVEL: &str = "@KUGI_LEVEL@";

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
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(Args { level, out, settings }: &Args) -> Outcome {
    if !["html", "htm"].iter().any(|ending| has_ending(&out.to_string_lossy(), ending)) {
        return Err(Failure::Usage("--out must end in .html".into()));
    }
    let setup = Setup { is_checked: true, ..settings.setup() };
    let mut machine = settings.load(level, setup, Rc::new(|_| {}))?;
    let [before, between, after] = player().map_err(Failure::Fault)?;
    let title = machine.world_mut().frame().board.title;
    machine.run(TRIAL_SECONDS)?;
    output::warnings(&mut machine);
    let mut sources = machine.sources().clone();
    sources.read_ahead();
    let sources = sources.portable();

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
    let own: Vec<_> =
        sources.files().map(|(name, _)| &**name).filter(|name| !name.starts_with('(')).collect();
    let size = DecimalBytes(page.len() as u64);
    output::line(&printable(&format!("{}: {size}, with {}", out.display(), own.join(", "))));
    Ok(())
}

/// `Packed` in web/source/shared/page.ts.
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

/// The player's page, cut at its two places. Another version's would play by other rules.
fn player() -> Result<[String; 3], String> {
    let stamp =
        format!(r#"content="Kugi {}, rules {}""#, env!("CARGO_PKG_VERSION"), crate::rules::VERSION);
    let places = places();
    let mut problem = "which is not there".to_owned();
    for place in &places {
        let Ok(page) = std::fs::read_to_string(place) else { continue };
        let cut = page
            .split_once(TITLE)
            .and_then(|(before, rest)| Some((before, rest.split_once(LEVEL)?)));
        match cut {
            Some((before, (between, after))) if before.contains(&stamp) => {
                return Ok([before, between, after].map(String::from));
            }
            _ => problem = format!("and {} is not that of this version", place.display()),
        }
    }
    let places: Vec<_> = places.iter().map(|it| format!("\n  {}", it.display())).collect();
    Err(format!(
        "`kugi pack` needs the browser's player, {problem}.\n\
         To make it, run web/build in the source of Kugi {}, on Debian or Ubuntu.\n\
         On another system, copy {PLAYER} from the web/site that this makes, or from any playground of that version.\n\
         It is looked for at:{}",
        env!("CARGO_PKG_VERSION"),
        places.concat()
    ))
}

fn places() -> Vec<PathBuf> {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(chosen) = variable("KUGI_PLAYER") {
        return vec![chosen];
    }
    let beside = std::env::current_exe().ok().map(|program| program.with_file_name(PLAYER));
    let data = variable("XDG_DATA_HOME")
        .or_else(|| Some(std::env::home_dir()?.join(".local").join("share")));
    beside.into_iter().chain(data.map(|data| data.join(Path::new("kugi").join(PLAYER)))).collect()
}
