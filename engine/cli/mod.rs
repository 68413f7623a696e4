//! The command line. Each command has its own file.

#[cfg(feature = "gui")]
mod film;
mod interrupt;
mod level;
mod list;
mod output;
mod render;
mod sim;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::fault::Fault;

/// An engine for 2D ball machines: exact physics, levels in Lua, hot reload.
#[derive(Parser)]
#[command(name = "kugi", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a level at full speed, with no graphics, and report
    Sim(sim::Args),
    /// Run a level into a picture or a film
    Render(render::Args),
    /// List the bundled machines
    List,
}

/// Why a command did not succeed.
enum Failure {
    /// In a level or a file.
    Fault(String),
    Usage(String),
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault.to_string())
    }
}

type Outcome = Result<(), Failure>;

/// Runs the `kugi` command with the process's arguments.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Sim(args) => sim::run(&args),
        Command::Render(args) => render::run(&args),
        Command::List => list::run(),
    };
    let (message, status) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Fault(message)) => (message, 1),
        Err(Failure::Usage(message)) => (format!("error: {message}"), 2),
    };
    output::note(&message);
    ExitCode::from(status)
}
