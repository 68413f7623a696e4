//! `kugi new`: starts a level, and sets up lua-language-server beside it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::{Failure, Outcome, output};
use crate::fault::{Origin, printable};
use crate::machine::{Machine, Setup};
use crate::sources::{Sources, bundled_scripts, editor_types};

const TRIAL_SECONDS: f64 = 2.0;

const STARTER: &str = include_str!("starter.lua");

const EMPTY: &str = r#"-- Run it with `kugi run`, and press E to build on it.

kugi.board { title = "My machine", width = 16, height = 24 }
"#;

/// No module name can spell this folder, so its copies never stand in for the bundled scripts.
const LIBRARY: &str = ".kugi";

const SETTINGS: &str = r#"{
  "runtime.version": "Lua 5.4",
  "runtime.builtin": { "io": "disable" },
  "workspace.library": [".kugi"],
  "workspace.checkThirdParty": false
}
"#;

#[derive(clap::Args)]
#[command(after_help = "It never overwrites a file.\n\n\
Examples:\n  kugi new my.lua\n  kugi new parlour/tulips --from pachinko")]
pub(super) struct Args {
    /// The file to make; `.lua` is added if it is missing
    path: PathBuf,
    /// Start from a copy of a bundled machine, or of any level
    #[arg(long, value_name = "NAME")]
    from: Option<PathBuf>,
    /// Start from a bare board, to build on in the window
    #[arg(long, conflicts_with = "from")]
    empty: bool,
}

pub(super) fn run(args: &Args) -> Outcome {
    let path = level_path(&args.path)?;
    let text = match &args.from {
        Some(level) => Sources::open(level).level()?.text,
        None if args.empty => EMPTY.into(),
        None => STARTER.into(),
    };
    if !create(&path, text.as_bytes())? {
        return Err(fault(&path, "it already exists, and is left as it is"));
    }
    let shown = printable(&path.to_string_lossy());
    output::line(&format!("Made {shown}"));
    let folder = path.parent().unwrap_or(Path::new(""));
    if let Some(level) = &args.from {
        copy_assets(level, folder)?;
    }
    set_up_editor(folder)?;
    let is_plain = shown.chars().all(|c| c.is_alphanumeric() || "/\\._-:".contains(c));
    let quoted = if is_plain { shown } else { format!("\"{shown}\"") };
    output::line(&format!("Run it with `kugi run {quoted}`. Each save changes the board."));
    Ok(())
}

fn level_path(given: &Path) -> Result<PathBuf, Failure> {
    let typed = given.to_string_lossy();
    if !given.file_name().is_some_and(|name| typed.ends_with(&*name.to_string_lossy())) {
        let example = given.join("my.lua");
        let message = format!("'{typed}' is a folder; name a file, such as {}", example.display());
        return Err(Failure::Usage(printable(&message)));
    }
    let is_lua = given.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua"));
    Ok(if is_lua { given.into() } else { given.with_added_extension("lua") })
}

/// Copies the files that a level names in its text, as it loads, or in its first seconds.
fn copy_assets(level: &Path, folder: &Path) -> Outcome {
    let mut sources = match Machine::build(Sources::open(level), Setup::default(), Rc::new(|_| {}))
    {
        Ok(mut machine) => {
            // A level with a fault may be copied to be mended.
            machine.run(TRIAL_SECONDS).ok();
            machine.sources().clone()
        }
        Err(rejected) => *rejected.sources,
    };
    sources.find_quoted_assets();
    for (name, bytes) in sources.assets() {
        let path = folder.join(name);
        let shown = printable(&path.to_string_lossy());
        if create(&path, bytes)? {
            output::line(&format!("Made {shown}"));
        } else if fs::read(&path).is_ok_and(|old| old != bytes) {
            output::line(&format!("Kept {shown}, which differs from the machine's own"));
        }
    }
    Ok(())
}

fn set_up_editor(folder: &Path) -> Outcome {
    // Kugi's own checkout has the types already, and a second copy would define each twice.
    let (types, text) = editor_types();
    if ["scripts", "../scripts"].iter().any(|scripts| folder.join(scripts).join(types).exists()) {
        return Ok(());
    }
    let (library, mut stale) = (folder.join(LIBRARY), false);
    for (name, text) in bundled_scripts().chain([(types, text)]) {
        let path = library.join(name);
        stale |= !create(&path, text.as_bytes())?
            && fs::read(&path).is_ok_and(|old| old != text.as_bytes());
    }
    if stale {
        let note =
            "it differs from this version's scripts; remove it, and `kugi new` writes it afresh";
        output::warning(&Origin::new(library.to_string_lossy(), 0).fault(note));
    }
    let settings = [".luarc.jsonc", ".luarc.json"].map(|name| folder.join(name));
    let path = settings.iter().find(|path| path.exists()).unwrap_or(&settings[1]);
    let shown = printable(&path.to_string_lossy());
    if create(path, SETTINGS.as_bytes())? {
        output::line(&format!(
            "Made {shown} and {LIBRARY}, for completion with lua-language-server"
        ));
    } else if !fs::read_to_string(path).is_ok_and(|text| text.contains(LIBRARY)) {
        output::line(&format!(
            "Kept {shown}. For completion, add \"{LIBRARY}\" to its \"workspace.library\""
        ));
    }
    Ok(())
}

/// Writes a file and the folders above it. Returns false, having done nothing, if it exists.
fn create(path: &Path, bytes: &[u8]) -> Result<bool, Failure> {
    let cannot = |error: io::Error| fault(path, &format!("cannot write it: {error}"));
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(cannot)?;
    let written = match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
        opened => opened.map_err(cannot)?.write_all(bytes),
    };
    // Half a file would block the next try.
    written.inspect_err(|_| drop(fs::remove_file(path))).map(|()| true).map_err(cannot)
}

fn fault(path: &Path, message: &str) -> Failure {
    Origin::new(path.to_string_lossy(), 0).fault(message).into()
}
