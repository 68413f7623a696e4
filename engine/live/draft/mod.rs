//! The level's text with the user's edits in it, until they are saved, and the steps that undo them.
//!
//! An edit is written into the text at once, and that is loaded to see that it holds. So the board that
//! is shown is always the one that the saved file would give.

mod add;
mod check;
mod edit;
mod plan;
mod write;

use std::rc::Rc;

use glam::DVec2;

use super::run_log::Load;
use crate::edit::patch;
use crate::machine::{Kept, Rejected};
use crate::sources::decode::decode;
use crate::world::Command;
pub(super) use check::Outcome;
pub(super) use edit::{Edit, position};
pub(super) use plan::Plan;
use plan::Text;

const MOST_STEPS: usize = 1000;
/// Each step holds the whole text.
const MOST_BYTES: usize = 256 << 20;

/// What puts a dragged part back with no reload, while the same version of the same run goes on.
#[derive(Clone)]
pub(super) struct DragBack {
    pub version: (u64, u64),
    pub command: Command,
}

#[derive(Clone, Default)]
struct Step {
    edits: Vec<Edit>,
    /// The two are the same while the edits find no part.
    before: Text,
    after: Text,
    is_saved: bool,
    drag_back: Option<DragBack>,
}

/// A thing that is not where the file has it.
#[derive(Clone, Copy)]
pub(super) struct Moved {
    pub index: usize,
    pub saved: DVec2,
    pub now: DVec2,
}

#[derive(Clone, Default)]
pub(super) struct Draft {
    /// `None` while it is the file's.
    text: Option<Text>,
    undos: Vec<Step>,
    redos: Vec<Step>,
    /// Steps that were saved and then undone. They come before any unsaved one.
    reverted: Vec<Step>,
    /// That of the text, and the one before the last step. They are loaded when they are wanted.
    plan: Option<Rc<Plan>>,
    previous: Option<Rc<Plan>>,
    kept: Rc<Kept>,
    moved: Option<Rc<[Moved]>>,
    /// Rises with each change of the text.
    version: u64,
}

impl Draft {
    pub fn text(&self) -> Option<&[u8]> {
        self.text.as_deref()
    }

    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn unsaved(&self) -> usize {
        let steps = self.undos.iter().filter(|step| !step.is_saved && step.before != step.after);
        self.text.as_ref().map_or(0, |_| (steps.count() + self.reverted.len()).max(1))
    }

    pub fn can_undo(&self) -> bool {
        self.undos.iter().any(|step| step.before != step.after || step.drag_back.is_some())
    }

    pub fn can_redo(&self) -> bool {
        !self.redos.is_empty()
    }

    /// `load` gives any version of the level.
    pub fn plan(&mut self, load: impl FnOnce() -> Load) -> Result<Rc<Plan>, String> {
        let with_text =
            |Load { sources, setup }| Load { sources: sources.with_draft(self.text()), setup };
        let plan = self
            .plan
            .clone()
            .map_or_else(|| Plan::load(with_text(load()), Rc::clone(&self.kept)), Ok);
        let plan = plan.map_err(|rejected| rejected.fault.to_string())?;
        Ok(Rc::clone(self.plan.insert(plan)))
    }

    /// For a level that lays itself out by `kugi.state`: plans are loaded with that from now on, if `is_right` of one.
    pub fn plan_with(
        &mut self,
        load: Load,
        kept: Kept,
        is_right: impl Fn(&Plan) -> bool,
    ) -> Option<Rc<Plan>> {
        let kept = Rc::new(kept);
        let plan = Plan::load(load, Rc::clone(&kept)).ok().filter(|plan| is_right(plan))?;
        (self.kept, self.plan) = (kept, Some(Rc::clone(&plan)));
        Some(plan)
    }

    /// Something other than the text has changed, such as a module or a parameter.
    pub fn forget_plan(&mut self) {
        (self.plan, self.previous, self.moved) = (None, None, None);
    }

    fn take_up(&mut self, plan: Rc<Plan>) {
        let sources = plan.machine.sources().clone();
        self.text =
            (sources.bytes_of(sources.name()) != Some(&plan.text)).then(|| plan.text.clone());
        (self.plan, self.previous, self.moved) = (Some(plan), None, None);
        self.version += 1;
    }

    /// Makes edits to the present plan as a new step, or to the one before the last step in place of that.
    pub fn apply(&mut self, base: &Rc<Plan>, edits: &[Edit<usize>]) -> Result<Outcome, String> {
        let is = |plan: &Option<Rc<Plan>>| plan.as_ref().is_some_and(|it| Rc::ptr_eq(it, base));
        if !is(&self.plan) && !is(&self.previous) {
            return Err("the level has changed meanwhile".into());
        }
        let outcome = check::apply(base, edits)?;
        if is(&self.previous) {
            self.undos.pop();
        }
        let world = base.machine.world();
        let edits =
            edits.iter().filter_map(|it| it.renamed(|&index| Some(world.selector_of(index))));
        let (before, after) = (base.text.clone(), outcome.plan.text.clone());
        self.push(Step { edits: edits.collect(), before, after, ..Step::default() });
        self.take_up(Rc::clone(&outcome.plan));
        self.previous = Some(Rc::clone(base));
        Ok(outcome)
    }

    /// Drops the last step, which was made to `base`, and returns that.
    pub fn take_back(&mut self, base: &Rc<Plan>) -> Rc<Plan> {
        self.undos.pop();
        self.take_up(Rc::clone(base));
        Rc::clone(base)
    }

    fn push(&mut self, step: Step) {
        let most = MOST_STEPS.min(MOST_BYTES / step.after.len().max(1));
        self.undos.push(step);
        self.redos.clear();
        let old = self.undos.iter().take(self.undos.len().saturating_sub(most));
        self.undos.drain(..old.take_while(|step| step.is_saved).count());
    }

    /// Adds to the last step, or with `is_written` false, is a step that leaves the text alone.
    pub fn note_drag(&mut self, drag_back: DragBack, is_written: bool) {
        if !is_written {
            self.push(Step::default());
            self.previous = None;
        }
        self.undos.last_mut().into_iter().for_each(|step| step.drag_back = Some(drag_back.clone()));
    }

    /// Returns the command that does the same to the running machine, if one does.
    pub fn undo(&mut self, plan: &Plan, version: (u64, u64)) -> Result<Option<Command>, String> {
        while let Some(step) = self.undos.last().cloned() {
            let command =
                step.drag_back.clone().filter(|it| it.version == version).map(|it| it.command);
            if step.before != step.after {
                let text = match step.is_saved {
                    true => patch(&plan.text, &step.after, &step.before),
                    false => Some(step.before.to_vec()),
                };
                let text =
                    text.ok_or("that cannot be undone, as the file has changed there since")?;
                self.take_up(plan.with_text(&text)?);
                self.reverted.extend(step.is_saved.then(|| step.clone()));
                self.redos.push(step.clone());
            }
            self.undos.pop();
            if step.before != step.after || command.is_some() {
                return Ok(command);
            }
        }
        Err("there is nothing to undo".into())
    }

    pub fn redo(&mut self, plan: &Plan) -> Result<(), String> {
        let step = self.redos.pop().ok_or("there is nothing to redo")?;
        let after = if plan.text == step.before {
            plan.with_text(&step.after)
        } else {
            replay(plan, &step.edits)
        }?;
        self.undos.push(Step {
            edits: step.edits,
            before: plan.text.clone(),
            after: after.text.clone(),
            ..Step::default()
        });
        self.take_up(after);
        Ok(())
    }

    /// The file now holds the text.
    pub fn note_saved(&mut self) {
        self.undos.iter_mut().for_each(|step| step.is_saved = true);
        (self.text, self.reverted) = (None, Vec::new());
        self.forget_plan();
    }

    pub fn has_steps_to_save(&self) -> bool {
        !self.reverted.is_empty()
            || self.undos.iter().any(|step| !step.is_saved && !step.edits.is_empty())
    }

    /// The same edits, made to a new version of the file, and how many of them no longer find their parts.
    /// Those are kept, as the next version may bring the parts back.
    pub fn rebased(&self, file: Load) -> Result<(Self, usize), Rejected> {
        let (mut draft, mut lost) = (self.clone(), 0);
        let mut plan = Plan::load(file, Rc::clone(&self.kept))?;
        for step in &self.reverted {
            let text = patch(&plan.text, &step.after, &step.before);
            match text.and_then(|text| plan.with_text(&text).ok()) {
                Some(next) => plan = next,
                None => lost += 1,
            }
        }
        for step in draft.undos.iter_mut().filter(|step| !step.is_saved && !step.edits.is_empty()) {
            let (had_effect, before) = (step.before != step.after, plan.text.clone());
            match replay(&plan, &step.edits) {
                Ok(next) => plan = next,
                Err(_) => lost += usize::from(had_effect),
            }
            (step.before, step.after) = (before, plan.text.clone());
        }
        draft.take_up(plan);
        Ok((draft, lost))
    }

    /// The things that the file has elsewhere, each by its middle, or by the one point that differs.
    pub fn moved(&mut self, load: impl FnOnce() -> Load) -> Rc<[Moved]> {
        let compare = |now: Rc<Plan>| {
            let sources = now.machine.sources().clone();
            let file = now.with_text(sources.bytes_of(sources.name())?).ok()?;
            let in_step = now.is_in_step_with(&file.declared);
            let places = if in_step {
                (0..now.declared.len()).map(Some).collect()
            } else {
                now.align(&file)
            };
            let moved = places.into_iter().enumerate().filter_map(|(index, old)| {
                let (old, new) = (file.landmarks(old?), now.landmarks(index));
                let mut pairs: Vec<_> =
                    old.iter().zip(&new).filter(|_| old.len() == new.len()).collect();
                pairs.retain(|(old, new)| old != new);
                let (saved, now): (Vec<DVec2>, Vec<DVec2>) = pairs.into_iter().unzip();
                let mean = |points: Vec<DVec2>| points.iter().sum::<DVec2>() / points.len() as f64;
                (!saved.is_empty()).then(|| Moved { index, saved: mean(saved), now: mean(now) })
            });
            Some(moved.collect())
        };
        if self.moved.is_none() && self.text.is_some() {
            self.moved = Some(self.plan(load).ok().and_then(compare).unwrap_or_default());
        }
        self.moved.clone().unwrap_or_default()
    }
}

/// The source of each behaviour that the level's file gives a part.
pub(super) fn behaviours(plan: &Plan, index: usize) -> Vec<String> {
    let text = decode(&plan.text).unwrap_or_default();
    write::Writer::new(plan, &text).behaviours(plan.original(index))
}

fn replay(plan: &Plan, edits: &[Edit]) -> Result<Rc<Plan>, String> {
    let find = |selector: &_| {
        let index = plan.machine.world().select(selector)?;
        plan.thing(index).map(|_| index)
    };
    let edits: Option<Vec<_>> = edits.iter().map(|edit| edit.renamed(find)).collect();
    Ok(check::apply(plan, &edits.ok_or("its part is gone")?)?.plan)
}
