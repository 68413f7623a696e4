//! The command line. Each command has its own file.

mod check;
mod completions;
mod interrupt;
mod level;
mod list;
mod new;
mod odds;
mod output;
mod pack;
mod play;
#[cfg_attr(not(feature = "gui"), path = "no_plot.rs")]
mod plot;
mod render;
mod replay;
mod run;
mod seek;
#[cfg(feature = "gui")]
mod shoot;
mod sim;
mod spreadsheet;
mod study;
mod tables;
mod trace;
mod tune;
#[cfg_attr(not(feature = "gui"), path = "no_window.rs")]
mod window;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser, Subcommand};

use crate::fault::Fault;
use crate::machine::STACK_BYTES;
use crate::sources::Sources;

const EXAMPLES: &str = "\
Examples:
  kugi                               Watch the pachinko machine
  kugi pinball                       Play another; `kugi list` names them all
  kugi new my.lua                    Start a level of your own
  kugi my.lua                        Run it, and see each save at once
  kugi odds my.lua                   Find out where its balls end
  kugi render my.lua --out my.gif    Film it
  kugi pack my.lua --out my.html     Make a page that plays it in any browser

`kugi COMMAND --help` has more examples.";

/// An engine for 2D ball machines: exact physics, levels in Lua, hot reload.
#[derive(Parser)]
#[command(name = "kugi", version, args_conflicts_with_subcommands = true)]
#[command(after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Run a level in a window, and reload it when it is saved (the default)
    Run(run::Args),
    /// Play a level, with no bars or editing, and every key for the level
    Play(play::Args),
    /// Write a level as one web page that plays offline
    Pack(pack::Args),
    /// Run a level at full speed, with no graphics, and report
    Sim(sim::Args),
    /// Run a level into a picture or a video
    Render(render::Args),
    /// Tell where balls end: each pocket's share, and any traps
    Odds(odds::Args),
    /// Find the value of a parameter that gives a score per ball, or a pocket's share
    Tune(tune::Args),
    /// Find a seed whose run ends as you wish
    Seek(seek::Args),
    /// Load levels, run them briefly, and warn of traps and blocked emitters
    Check(check::Args),
    /// Play a recording, or render it
    Replay(replay::Args),
    /// List the bundled machines
    #[command(after_help = "Example:\n  kugi list")]
    List,
    /// Start a level, with editor completion set up beside it
    New(new::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// Why a command did not succeed.
enum Failure {
    /// In a level or a file.
    Fault(String),
    Usage(String),
    /// A fault that was reported when it happened.
    Told,
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Fault(format!("{fault:#}"))
    }
}

type Outcome = Result<(), Failure>;

/// Runs work that calls Lua. The main thread has 1 MB of stack on Windows, and a window must stay on it.
fn on_large_stack(work: impl FnOnce() -> Outcome + Send) -> Outcome {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let thread =
            thread.map_err(|why| Failure::Fault(format!("cannot start a thread: {why}")))?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Reads the arguments. Options may also come before a command, as in `kugi --seed 3 sim a.lua`.
fn parse() -> Cli {
    let mut args: Vec<OsString> = std::env::args_os().collect();
    Cli::try_parse_from(&args).unwrap_or_else(|error| {
        // A level with the name of a newer command ran by that name before there was one.
        let is_level = |word: &&OsString| {
            ["tune", "play", "pack"].iter().any(|new| word == new)
                && Sources::open(Path::new(word)).level().is_ok()
        };
        if args.iter().any(|word| is_level(&word))
            && let Ok(cli) = Cli::try_parse_from([&args[..1], &["run".into()], &args[1..]].concat())
        {
            return cli;
        }
        let commands = Cli::command();
        let is_command = |arg: &OsString| commands.find_subcommand(arg).is_some();
        let starts_with_option =
            args.get(1).is_some_and(|arg| arg.as_encoded_bytes().starts_with(b"-"));
        match args.iter().skip(1).position(is_command) {
            Some(before) if starts_with_option && error.use_stderr() => {
                args[1..=before + 1].rotate_right(1);
                Cli::parse_from(args)
            }
            _ if error.kind() == ErrorKind::ArgumentConflict => {
                // A mistyped command is taken for a level, and clap then blames the word after it.
                let meant = args.iter().skip(1).filter_map(|arg| arg.to_str()).find_map(|arg| {
                    let mut names = commands.get_subcommands().map(clap::Command::get_name);
                    Some((arg, names.find(|name| strsim::damerau_levenshtein(arg, name) == 1)?))
                });
                let Some((typed, name)) = meant else { error.exit() };
                let why = format!("there is no command '{typed}'; did you mean '{name}'?");
                Cli::command().error(ErrorKind::InvalidSubcommand, why).exit()
            }
            _ => error.exit(),
        }
    })
}

/// Runs the `kugi` command with the process's arguments.
pub fn main() -> ExitCode {
    let cli = parse();
    let outcome = match cli.command.unwrap_or(Command::Run(cli.run)) {
        Command::Run(args) => run::run(&args),
        Command::Replay(args) => replay::run(&args),
        Command::Play(args) => play::run(args),
        Command::Pack(args) => on_large_stack(|| pack::run(&args)),
        Command::Sim(args) => on_large_stack(|| sim::run(&args)),
        Command::Render(args) => on_large_stack(|| render::run(&args)),
        Command::Odds(args) => on_large_stack(|| odds::run(&args)),
        Command::Tune(args) => on_large_stack(|| tune::run(&args)),
        Command::Seek(args) => on_large_stack(|| seek::run(&args)),
        Command::Check(args) => on_large_stack(|| check::run(&args)),
        Command::List => list::run(),
        Command::New(args) => on_large_stack(|| new::run(&args)),
        Command::Completions(args) => completions::run(&args),
    };
    let (message, status) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Told) => return ExitCode::FAILURE,
        Err(Failure::Fault(message)) => (message, 1),
        Err(Failure::Usage(message)) => (format!("error: {message}"), 2),
    };
    output::note(&message);
    ExitCode::from(status)
}
