//! `kugi completions`: prints a script that teaches a shell the commands and options.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Cli, Outcome, output};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
kugi completions bash > ~/.local/share/bash-completion/completions/kugi\n  \
kugi completions zsh > ~/.zfunc/_kugi\n  \
kugi completions fish > ~/.config/fish/completions/kugi.fish")]
pub(super) struct Args {
    /// The shell that will read it
    shell: Shell,
}

pub(super) fn run(args: &Args) -> Outcome {
    // The generator panics at a closed pipe, so it does not get standard output itself.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "kugi", &mut script);
    output::line(String::from_utf8_lossy(&script).trim_end());
    Ok(())
}
