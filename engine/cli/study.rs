//! What `odds` and `seek` share: their options, the level's prints, and the progress bar.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::level::{Settings, Threads};
use super::{Failure, interrupt, output};
use crate::machine::{Machine, Setup};
use crate::odds::{Study, USUAL_TIMEOUT};

const MOST_PRINTS: usize = 20;

#[derive(clap::Args)]
pub(super) struct Effort {
    /// Simulated seconds to wait for a ball to end
    #[arg(long, value_name = "S", default_value_t = USUAL_TIMEOUT, value_parser = timeout)]
    timeout: f64,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    settings: Settings,
}

fn timeout(text: &str) -> Result<f64, String> {
    let seconds = super::level::seconds(text).ok().filter(|&seconds| seconds > 0.0);
    seconds.ok_or("it must be a number of seconds, more than 0".into())
}

impl Effort {
    /// Loads the level once, for its faults and warnings and so that every run has the same files.
    ///
    /// The first lines that the first run prints go to `print`.
    pub fn study(
        &self,
        level: &Path,
        bar: &ProgressBar,
        print: fn(&str),
    ) -> Result<(Study<'static>, Machine), Failure> {
        let setup = Setup { trial: Some(0), ..self.settings.setup() };
        let machine = self.settings.load(level, setup.clone(), Rc::new(|_| {}))?;
        let (bar, printed) = (bar.clone(), AtomicUsize::new(0));
        let print = move |line: &str| match printed.fetch_add(1, Ordering::Relaxed) {
            ..MOST_PRINTS => bar.suspend(|| print(line)),
            MOST_PRINTS => {
                bar.suspend(|| output::note("(the level's further prints are left out)"))
            }
            _ => {}
        };
        let study = Study {
            sources: machine.sources().clone(),
            setup,
            timeout: self.timeout,
            threads: self.threads.most(),
            print: Some(Arc::new(print)),
            cancelled: &interrupt::requested,
        };
        Ok((study, machine))
    }
}

/// Shows only on a terminal, from [`start`] on, and clears itself when dropped.
pub(super) fn progress(length: u64, unit: &str) -> ProgressBar {
    let template =
        format!("{{spinner}} {{wide_bar}} {{human_pos}} of {{human_len}} {unit}, {{elapsed}}");
    let style = ProgressStyle::with_template(&template);
    ProgressBar::new(length)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

/// From here on, Ctrl+C cancels the study.
pub(super) fn start(bar: &ProgressBar) {
    interrupt::catch();
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
}
