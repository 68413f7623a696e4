//! The odds at several values of a parameter.

use serde::Serialize;

use super::{OTHER_ENDS, Odds, natural_order};

/// It serialises to what `kugi tune --json` prints, and to an item of `kugi odds --sweep --json`.
#[derive(Clone, Serialize)]
pub(crate) struct Step {
    pub value: f64,
    pub odds: Odds,
}

pub(crate) struct Sweep {
    pub name: String,
    pub steps: Vec<Step>,
}

impl Sweep {
    pub fn is_scored(&self) -> bool {
        self.steps.iter().any(|step| step.odds.is_scored)
    }

    /// Those of any step, in the order of [`Odds::ends`].
    pub fn ends(&self) -> Vec<&str> {
        let ends = self.steps.iter().flat_map(|step| step.odds.ends());
        let mut names: Vec<_> = ends.map(|(name, _)| name).collect();
        let is_other = |name| OTHER_ENDS.contains(&name);
        names.sort_by(|&a, &b| is_other(a).cmp(&is_other(b)).then(natural_order(a, b)));
        names.dedup();
        names
    }
}
