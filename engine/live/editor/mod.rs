//! Edit mode: turns the pointer and the keys into edits of the draft, on the board as its file declares it.

mod gestures;
mod handles;
mod motion;
mod request;
mod snap;
mod tools;
mod view;

use std::rc::Rc;
use std::sync::Arc;

use glam::{BVec2, DVec2};

use super::draft::{Draft, Edit, Outcome, Plan};
use crate::machine::Fields;
use crate::world::schema::value::Value;
use gestures::{Gesture, Hold};
pub(crate) use handles::Handle;
use motion::Motion;
pub(crate) use request::{Aid, Editing, Pointer};
pub(super) use snap::grain;
use snap::{Snap, grid};
pub(crate) use view::{EditorView, Sheet};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aids {
    pub snap: bool,
    /// New parts get a twin.
    pub symmetry: bool,
    /// Locked and hidden parts can be selected.
    pub reach: bool,
}

impl Default for Aids {
    fn default() -> Self {
        Self { snap: true, symmetry: false, reach: false }
    }
}

pub(super) struct Editor {
    pub aids: Aids,
    /// The draft's, which every index here is of.
    plan: Rc<Plan>,
    behaviours: Vec<String>,
    tool: Option<Arc<str>>,
    selected: Vec<usize>,
    /// The picked point of the selected wall or polygon.
    point: Option<usize>,
    pointer: Pointer,
    hover: Option<usize>,
    gesture: Option<Gesture>,
    /// Where the tool would place, and the lines that show why there.
    cursor: Option<DVec2>,
    guides: Vec<[DVec2; 2]>,
    /// The places that the tool has been given so far, each with the thing there.
    sketch: Vec<(DVec2, Option<usize>)>,
    /// The field that was last set, with the plan and selection before that. A slider makes one step of many values.
    setting: Option<(Arc<str>, Rc<Plan>, Vec<usize>)>,
    cached: Option<view::Cached>,
}

fn setting(changes: Vec<(usize, Fields)>) -> Vec<Edit<usize>> {
    changes.into_iter().map(|(index, fields)| Edit::Set(index, fields)).collect()
}

impl Editor {
    pub fn new(plan: Rc<Plan>, aids: Aids) -> Self {
        let behaviours = plan.machine.sources().behaviours().into_iter().collect();
        let reach = plan.machine.world().board.ball_radius;
        let pointer = Pointer { at: DVec2::MAX, reach, ..Pointer::default() };
        let (tool, selected, point, hover, gesture, cursor) = Default::default();
        let (guides, sketch, setting, cached) = Default::default();
        Self {
            aids,
            plan,
            behaviours,
            tool,
            selected,
            point,
            pointer,
            hover,
            gesture,
            cursor,
            guides,
            sketch,
            setting,
            cached,
        }
    }

    /// Takes up a plan that an undo or a change to the file has brought.
    pub fn follow(&mut self, plan: Rc<Plan>) {
        if !Rc::ptr_eq(&plan, &self.plan) {
            let places = self.plan.align(&plan);
            self.selected = self
                .selected
                .iter()
                .filter_map(|&it| places[it])
                .filter(|&it| plan.thing(it).is_some())
                .collect();
            self.sketch.retain(|it| it.1.is_none());
            (self.plan, self.point, self.hover, self.gesture, self.setting) =
                (plan, None, None, None, None);
        }
    }

    /// Whether [`Editing::Cancel`] has something to give up.
    pub fn is_busy(&self) -> bool {
        self.gesture.is_some() || self.tool.is_some() || !self.selected.is_empty()
    }

    fn snap(&self) -> Snap {
        let ball_radius = self.plan.machine.world().board.ball_radius;
        Snap {
            is_on: self.aids.snap && !self.pointer.is_free,
            ball_radius,
            reach: self.pointer.reach,
        }
    }

    /// Returns what the user should know of the result, if anything.
    pub fn serve(&mut self, draft: &mut Draft, request: Editing) -> Result<Option<String>, String> {
        let last_set = self.setting.take();
        if let Editing::Hover(pointer) | Editing::Press(pointer) | Editing::Drag(pointer) = request
        {
            self.pointer = pointer;
        } else if !matches!(request, Editing::Release | Editing::Cancel) {
            self.gesture = None;
        }
        let each = |edit: &dyn Fn(usize) -> Edit<usize>| {
            self.selected.iter().map(|&it| edit(it)).collect::<Vec<_>>()
        };
        match request {
            Editing::Tool(tool) => {
                (self.tool, self.sketch, self.cursor, self.point) = (tool, Vec::new(), None, None)
            }
            Editing::Toggle(Aid::Snap) => self.aids.snap ^= true,
            Editing::Toggle(Aid::Symmetry) => self.aids.symmetry ^= true,
            Editing::Toggle(Aid::Reach) => self.aids.reach ^= true,
            Editing::Hover(_) => {
                self.setting = last_set;
                self.hover();
            }
            Editing::Press(_) => self.press(draft)?,
            Editing::Drag(_) => self.drag(draft)?,
            Editing::Release => self.release(),
            Editing::Finish => {
                let edits = self
                    .tool_kind()
                    .filter(|it| it.needs_points)
                    .map(|kind| self.finish(&kind, false));
                self.add(draft, &edits.transpose()?.unwrap_or_default())?;
            }
            Editing::Cancel => self.cancel(draft),
            Editing::SelectAll => {
                self.selected =
                    (0..self.plan.declared.len()).filter(|&it| self.can_select(it)).collect();
                (self.tool, self.point) = (None, None);
            }
            Editing::Delete => self.delete(draft)?,
            Editing::Duplicate => return self.duplicate(draft),
            Editing::Mirror => return self.mirror(draft),
            Editing::Nudge(steps) => self.nudge(draft, steps)?,
            Editing::Turn(degrees) => self.shift(
                draft,
                Motion { pivot: self.plan.pivot(&self.selected), degrees, ..Motion::NONE },
            )?,
            Editing::Set(name, value) => self.set(draft, name, value, last_set)?,
            Editing::Wear(module) => {
                drop(self.edit(draft, &each(&|it| Edit::Wear(it, module.clone())))?)
            }
            Editing::Restyle(place, code) => {
                drop(self.edit(draft, &each(&|it| Edit::Restyle(it, place, code.clone())))?)
            }
        }
        Ok(None)
    }

    /// Makes edits to `base`, of which `selected` is the selection. Returns the things that are new.
    fn change(
        &mut self,
        draft: &mut Draft,
        base: &Rc<Plan>,
        selected: &[usize],
        edits: &[Edit<usize>],
    ) -> Result<Vec<usize>, String> {
        if edits.is_empty() {
            return Ok(Vec::new());
        }
        let Outcome { plan, places, added, .. } = draft.apply(base, edits)?;
        self.selected = selected
            .iter()
            .filter_map(|&it| places[it])
            .filter(|&it| plan.thing(it).is_some())
            .collect();
        (self.plan, self.hover) = (plan, None);
        Ok(added)
    }

    fn edit(&mut self, draft: &mut Draft, edits: &[Edit<usize>]) -> Result<Vec<usize>, String> {
        self.change(draft, &Rc::clone(&self.plan), &self.selected.clone(), edits)
    }

    /// Makes edits, and selects what they add.
    fn add(&mut self, draft: &mut Draft, edits: &[Edit<usize>]) -> Result<(), String> {
        let added = self.edit(draft, edits)?;
        if !added.is_empty() {
            self.selected =
                added.into_iter().filter(|&it| !self.plan.declared[it].is_aside).collect();
            self.point = None;
        }
        Ok(())
    }

    fn cancel(&mut self, draft: &mut Draft) {
        match self.gesture.take() {
            Some(gesture) if gesture.has_moved && !Rc::ptr_eq(&gesture.base, &self.plan) => {
                self.follow(draft.take_back(&gesture.base))
            }
            Some(_) => {}
            None if !self.sketch.is_empty() => self.sketch.clear(),
            None if self.tool.is_some() => self.tool = None,
            None => (self.selected, self.point) = (Vec::new(), None),
        }
        self.guides.clear();
    }

    fn set_points(
        &mut self,
        draft: &mut Draft,
        index: usize,
        points: Vec<DVec2>,
    ) -> Result<(), String> {
        self.edit(draft, &[Edit::Set(index, vec![("points".into(), Value::Points(points.into()))])])
            .map(drop)
    }

    /// The selected wall or polygon, its points, and which of them is picked.
    fn picked_point(&self) -> Option<(usize, Vec<DVec2>, usize)> {
        let (&[index], Some(place)) = (&self.selected[..], self.point) else { return None };
        Some((index, self.plan.points(index).filter(|it| place < it.len())?.to_vec(), place))
    }

    fn delete(&mut self, draft: &mut Draft) -> Result<(), String> {
        if self.sketch.pop().is_some() {
            return Ok(());
        }
        let picked = self.picked_point();
        self.point = None;
        let Some((index, mut points, place)) = picked else {
            return self
                .edit(draft, &self.selected.iter().map(|&it| Edit::Remove(it)).collect::<Vec<_>>())
                .map(drop);
        };
        points.remove(place);
        self.set_points(draft, index, points)
    }

    fn moved(&self, motion: Motion) -> Vec<(usize, Fields)> {
        let snap = self.snap();
        self.plan.moved(&self.leading(DVec2::ZERO), motion, grain(snap.ball_radius, snap.reach))
    }

    fn shift(&mut self, draft: &mut Draft, motion: Motion) -> Result<(), String> {
        self.edit(draft, &setting(self.moved(motion))).map(drop)
    }

    fn nudge(&mut self, draft: &mut Draft, steps: DVec2) -> Result<(), String> {
        let shift = steps * grid(self.snap().ball_radius);
        let Some((index, _, place)) = self.picked_point() else {
            return self.shift(draft, Motion { shift, ..Motion::NONE });
        };
        let from = self.plan.landmarks(index)[place];
        let changes = self.plan.dragged(
            &[index],
            Handle::Point(place),
            [from, from + shift],
            BVec2::FALSE,
            self.snap(),
        );
        self.edit(draft, &setting(changes)).map(drop)
    }

    fn duplicate(&mut self, draft: &mut Draft) -> Result<Option<String>, String> {
        let shift = DVec2::new(2.0, -2.0) * grid(self.snap().ball_radius);
        let (plan, mut changes) =
            (Rc::clone(&self.plan), self.moved(Motion { shift, ..Motion::NONE }));
        // A copy of a joint would hold the same parts.
        let is_copied = |it: usize| {
            self.selected.contains(&it) && !plan.native(it).is_some_and(|it| it.is_joint())
        };
        changes.retain(|(index, _)| is_copied(*index));
        let sources: Vec<_> = changes.iter().map(|it| it.0).collect();
        self.add(
            draft,
            &changes.into_iter().map(|(it, fields)| Edit::Copy(it, fields)).collect::<Vec<_>>(),
        )?;
        Ok(self.loss(&plan, &sources))
    }

    fn mirror(&mut self, draft: &mut Draft) -> Result<Option<String>, String> {
        let (plan, mut sources) = (Rc::clone(&self.plan), self.selected.clone());
        let middle = plan.machine.world().board.size.x / 2.0;
        let is_central = |it: usize| {
            plan.points(it).is_none() && plan.landmarks(it).iter().all(|it| it.x == middle)
        };
        sources.retain(|&it| {
            plan.twin(it).is_none()
                && !is_central(it)
                && !plan.native(it).is_some_and(|it| it.is_joint())
        });
        if sources.is_empty() && !self.selected.is_empty() {
            return Err("that has a twin already, is on the middle line, or is a joint".into());
        }
        let added =
            self.edit(draft, &sources.iter().map(|&it| Edit::Mirror(it)).collect::<Vec<_>>())?;
        (self.selected, self.point) = (added, None);
        Ok(self.loss(&plan, &sources))
    }

    /// A copy that is made from a part's values lacks its functions.
    fn loss(&self, old: &Plan, sources: &[usize]) -> Option<String> {
        let code = |plan: &Plan, all: &[usize]| {
            let properties = all.iter().flat_map(|&it| plan.properties(it));
            properties
                .filter(|it| it.is_code && it.value.number() != Some(0.0) && &*it.name != "data")
                .count()
        };
        let is_lost = code(&self.plan, &self.selected) < code(old, sources);
        is_lost.then(|| {
            "the copy lacks the callbacks and behaviours that code gave the original".into()
        })
    }

    fn set(
        &mut self,
        draft: &mut Draft,
        name: Arc<str>,
        value: Value,
        last: Option<(Arc<str>, Rc<Plan>, Vec<usize>)>,
    ) -> Result<(), String> {
        let fresh = || (name.clone(), Rc::clone(&self.plan), self.selected.clone());
        let (name, base, selected) = last.filter(|it| it.0 == name).unwrap_or_else(fresh);
        if &*name == "name" && selected.iter().any(|&it| base.original(it) != it) {
            return Err("a twin has no name of its own, so select its original to name that".into());
        }
        let (snap, degrees) = (self.snap(), value.number().filter(|_| &*name == "angle"));
        let fields = vec![(name.clone(), value)];
        // A shape that only its points place would otherwise swing about the board's corner.
        let edit = |&it: &usize| match degrees.filter(|_| base.is_loose(it)) {
            Some(degrees) => {
                let motion = Motion { pivot: base.pivot(&[it]), degrees, ..Motion::NONE };
                setting(base.moved(&[it], motion, grain(snap.ball_radius, snap.reach)))
            }
            None => vec![Edit::Set(it, fields.clone())],
        };
        let mut edits: Vec<_> = selected.iter().flat_map(edit).collect();
        edits.extend(selected.is_empty().then_some(Edit::Board(fields)));
        let changed = self.change(draft, &base, &selected, &edits);
        self.setting = Some((name, base, selected));
        changed.map(drop)
    }
}
