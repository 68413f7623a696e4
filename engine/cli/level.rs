//! The options that every command which runs a level shares.

use std::path::{Path, PathBuf};

use super::{Failure, output};
use crate::fault::{Origin, did_you_mean, printable};
use crate::live::Recording;
use crate::machine::{Machine, Options, Param, Printer, Setup};
use crate::odds::cores;
use crate::sources::Sources;
use crate::world::schema::field::HUGE;

#[derive(clap::Args, Clone, Default)]
pub(super) struct Settings {
    /// Decides every random number [default: 1; `run` picks one]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Give a value to one of the level's `kugi.param`s; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    pub params: Vec<(String, f64)>,
    /// A Lua file to run after the level's own; may be repeated
    #[arg(long = "mod", value_name = "FILE")]
    pub mods: Vec<PathBuf>,
}

#[derive(clap::Args, Clone)]
pub(super) struct Threads {
    /// The most threads to run on; the result is the same for any number [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub fn most(&self) -> usize {
        self.threads.map_or_else(cores, usize::from)
    }
}

fn setting(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.rsplit_once('=').ok_or("write it as name=value")?;
    Ok((name.trim().to_owned(), number(value)?))
}

pub(super) fn number(text: &str) -> Result<f64, String> {
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    number.ok_or(format!("'{text}' is not a number"))
}

/// Reads a length of time.
pub(super) fn seconds(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|seconds| (0.0..=1e12).contains(seconds))
        .ok_or("it must be a number of seconds, 0 or more".into())
}

impl Settings {
    pub fn setup(&self) -> Setup {
        let options =
            Options { seed: self.seed.unwrap_or(1), params: self.params.iter().cloned().collect() };
        Setup { options, ..Setup::default() }
    }

    pub fn sources(&self, level: &Path) -> Sources {
        self.mods.iter().fold(Sources::open(level), |sources, path| sources.with_mod(path))
    }

    /// Loads a level for a batch command, and shows its warnings.
    pub fn load(&self, level: &Path, setup: Setup, print: Printer) -> Result<Machine, Failure> {
        let mut machine = self.load_quietly(level, setup, print)?;
        output::warnings(&mut machine);
        Ok(machine)
    }

    /// The same, with the warnings left in the machine.
    pub fn load_quietly(
        &self,
        level: &Path,
        setup: Setup,
        print: Printer,
    ) -> Result<Machine, Failure> {
        refuse_recording(level)?;
        let machine = Machine::build(self.sources(level), setup, print)
            .map_err(|rejected| rejected.fault)?
            .checked()?;
        self.check_params(&machine)?;
        Ok(machine)
    }

    /// Each `--set` must name a parameter of the level, and be within its range.
    pub fn check_params(&self, machine: &Machine) -> Result<(), Failure> {
        machine.setup().options.params.iter().try_for_each(|(name, &value)| {
            let checked = find_param(machine, name).and_then(|param| check_range(&param, value));
            checked
                .map_err(|why| Failure::Usage(printable(&format!("--set {name}={value}: {why}"))))
        })
    }
}

pub(super) fn refuse_recording(level: &Path) -> Result<(), Failure> {
    if Recording::is_at(level) {
        let why = "this is a recording, not a level; `kugi replay` plays it";
        return Err(Origin::new(level.to_string_lossy(), 0).fault(why).into());
    }
    Ok(())
}

/// The error lists the parameters that there are.
pub(super) fn find_param(machine: &Machine, name: &str) -> Result<Param, String> {
    let (params, sources) = (machine.script().params(), machine.sources());
    let names: Vec<_> = params.iter().map(|param| &*param.name).collect();
    match params.iter().find(|param| *param.name == *name) {
        Some(param) => Ok(param.clone()),
        None if params.is_empty() => Err(format!("{} has no parameters", sources.name())),
        None => {
            let hint = did_you_mean(name, names.iter().copied());
            Err(format!(
                "{} has no such parameter, only {}{hint}",
                sources.name(),
                names.join(", ")
            ))
        }
    }
}

pub(super) fn check_range(param: &Param, value: f64) -> Result<(), String> {
    let (least, most) = (param.min.unwrap_or(-HUGE), param.max.unwrap_or(HUGE));
    match value {
        _ if value < least => Err(format!("it must be at least {least}")),
        _ if value > most => Err(format!("it must be at most {most}")),
        _ => Ok(()),
    }
}
