//! All that a window shows of the editor.

use std::rc::Rc;
use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::snap::grid;
use super::tools::CHAIN;
use super::{Aids, Editor, Handle, Hold};
use crate::fault::Origin;
use crate::frame::Frame;
use crate::live::draft::{Plan, behaviours};
use crate::machine::Property;
use crate::world::Thing;
use crate::world::schema::kinds::Native;

/// Places are on the board, and ids are as in the frame.
#[derive(Clone)]
pub(crate) struct EditorView {
    pub sheet: Arc<Sheet>,
    pub tool: Option<Arc<str>>,
    pub aids: Aids,
    /// Each with its centre, for one that is not drawn.
    pub selected: Vec<(u64, Vec2)>,
    pub hover: Option<u64>,
    /// Each with whether it is picked or pointed at.
    pub handles: Vec<(Handle, Vec2, bool)>,
    /// The corners of the box round a selection, or of the one that is being dragged out.
    pub bounds: Option<[Vec2; 2]>,
    pub guides: Vec<[Vec2; 2]>,
    /// The points that have been clicked, and then where the next would go.
    pub sketch: Vec<Vec2>,
    /// What can be done now, in a line.
    pub hint: &'static str,
}

/// What changes only with the text or the selection.
pub(crate) struct Sheet {
    pub frame: Arc<Frame>,
    pub grid: f64,
    /// The palette, with what each kind is built on.
    pub kinds: Vec<(Arc<str>, Native)>,
    pub title: String,
    pub origin: Option<Origin>,
    /// Those that all of the selection has, with the values of its first. With none, the board's.
    pub properties: Vec<Property>,
    /// The source of the first one's behaviours, and the names of those that can be added.
    pub worn: Vec<String>,
    pub behaviours: Vec<String>,
}

/// A sheet, with the plan and the selection that it is of.
pub(super) type Cached = (Rc<Plan>, Vec<usize>, Arc<Sheet>);

impl Editor {
    pub fn view(&mut self) -> EditorView {
        let sheet = self.sheet();
        let (plan, pointer) = (&self.plan, self.pointer);
        let world = plan.machine.world();
        let thing = |&index: &usize| {
            (plan.declared[index].id, world.position(plan.declared[index].thing).as_vec2())
        };
        let is_lit = |handle, at: DVec2| {
            Some(handle) == self.point.map(Handle::Point)
                || at.distance(pointer.at) <= pointer.reach
        };
        let handles =
            self.handles().into_iter().map(|(it, [_, at])| (it, at.as_vec2(), is_lit(it, at)));
        let bounds = match &self.gesture {
            Some(gesture) if matches!(gesture.hold, Hold::Box) => Some([gesture.from, pointer.at]),
            _ => plan.bounds(&self.selected).filter(|_| self.selected.len() > 1),
        };
        let next = self.cursor.filter(|_| self.tool.is_some());
        EditorView {
            sheet,
            tool: self.tool.clone(),
            aids: self.aids,
            selected: self.selected.iter().map(thing).collect(),
            hover: self.hover.map(|index| plan.declared[index].id),
            handles: handles.collect(),
            bounds: bounds.map(|corners| corners.map(|it| it.as_vec2())),
            guides: self.guides.iter().map(|ends| ends.map(|it| it.as_vec2())).collect(),
            sketch: self.sketch.iter().map(|it| it.0).chain(next).map(|it| it.as_vec2()).collect(),
            hint: self.hint(),
        }
    }

    fn hint(&self) -> &'static str {
        let has_points = matches!(self.selected[..], [only] if self.plan.points(only).is_some());
        match self.tool_kind().map(|kind| (kind.native, kind.needs_points)) {
            Some((_, true)) => "Click each point. Enter or a double click ends it.",
            Some((Native::Link, _)) => "Click each end: a ball, a part or a place.",
            Some((Native::Hinge | Native::Slider, _)) => "Click the part that it is to hold.",
            Some((Native::Shield, _)) => "Click the part that it is to circle.",
            Some(_) => "Click to place one. Esc goes back to selecting.",
            None if has_points => "Drag it or its points. A double click adds or removes a point.",
            None if self.selected.is_empty() => {
                "Choose a part on the left, or click one or drag a box to select."
            }
            None => "Drag to move, with Ctrl for no snapping. Arrows nudge, and R turns.",
        }
    }

    fn sheet(&mut self) -> Arc<Sheet> {
        let (plan, selected) = (&self.plan, &self.selected);
        let of_plan = self.cached.take().filter(|it| Rc::ptr_eq(&it.0, plan));
        let sheet = match of_plan {
            Some((_, known, sheet)) if known == *selected => sheet,
            other => Arc::new(self.new_sheet(other.map(|it| Arc::clone(&it.2.frame)))),
        };
        self.cached = Some((Rc::clone(plan), selected.clone(), Arc::clone(&sheet)));
        sheet
    }

    fn new_sheet(&self, frame: Option<Arc<Frame>>) -> Sheet {
        let (plan, first) = (&self.plan, self.selected.first().copied());
        let whole = || Frame { camera: None, music: None, ..plan.machine.world_mut().frame() };
        let frame = frame.unwrap_or_else(|| Arc::new(whole()));
        let mut properties = first.map_or_else(
            || plan.machine.script().properties(Thing::Board),
            |it| plan.properties(it),
        );
        let mut kinds = self.selected.clone();
        kinds.sort_by_key(|&index| plan.kind(index));
        kinds.dedup_by_key(|index| plan.kind(*index));
        for theirs in kinds.iter().map(|&index| plan.properties(index)) {
            properties.retain(|own| theirs.iter().any(|it| it.name == own.name && it.ty == own.ty));
        }
        properties.retain(|it| self.selected.len() < 2 || !["name", "x", "y"].contains(&&*it.name));
        let is_loose = first.is_some_and(|it| plan.is_loose(it));
        properties.retain(|it| !is_loose || !["x", "y"].contains(&&*it.name));
        let title = match (self.selected.len(), &kinds[..]) {
            (0, _) => "board".into(),
            (1, &[only]) if plan.twin(only).is_some() => format!("{} and twin", plan.kind(only)),
            (1, &[only]) => plan.kind(only).to_string(),
            (count, &[only]) => format!("{count} × {}", plan.kind(only)),
            (count, _) => format!("{count} parts"),
        };
        let palette = plan.kinds.iter().map(|it| (it.name.clone(), it.native));
        let has_chain = plan.kinds.iter().any(|it| &*it.name == CHAIN);
        let only = first.filter(|_| self.selected.len() == 1);
        Sheet {
            frame,
            grid: grid(plan.machine.world().board.ball_radius),
            kinds: palette.chain((!has_chain).then(|| (CHAIN.into(), Native::Link))).collect(),
            title,
            origin: only.map(|it| plan.declared[it].source.origin.clone()),
            properties,
            worn: only.map(|it| behaviours(plan, it)).unwrap_or_default(),
            behaviours: self.behaviours.clone(),
        }
    }
}
