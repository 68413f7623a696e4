//! Writes edits into a level's text: in the call that made a part where it can, or else by `kugi.adjust`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::DVec2;

use super::Plan;
use super::edit::{Edit, field};
use crate::edit::{Block, Call, Document, Statement, Table, table};
use crate::machine::{Fields, Property};
use crate::world::Thing;
use crate::world::schema::spelling::Lua;
use crate::world::schema::value::Value;

/// One point of a longer outline gets a `kugi.adjust` of its own, in place of one with them all.
const SHORT_OUTLINE: usize = 8;

/// From the plainest to the surest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    InPlace,
    /// In the part's `kugi.adjust`, which is added if there is none.
    Adjust,
    /// In a new one, after all others.
    NewLine,
}

pub(super) struct Writer<'a> {
    pub plan: &'a Plan,
    pub document: Document<'a>,
    /// The variables that have been declared for things, by index, and for modules.
    pub variables: BTreeMap<usize, String>,
    pub modules: BTreeMap<Arc<str>, String>,
}

pub(super) fn spelt(value: &Value) -> String {
    Lua(value).to_string()
}

fn number(value: f64) -> String {
    spelt(&Value::Number(value))
}

impl<'a> Writer<'a> {
    pub fn new(plan: &'a Plan, text: &'a str) -> Self {
        Self {
            plan,
            document: Document::new(text),
            variables: BTreeMap::new(),
            modules: BTreeMap::new(),
        }
    }

    pub fn finish(self) -> Vec<u8> {
        self.document.finish(&self.plan.text)
    }

    /// Returns the fields that each edit's target should then have.
    pub fn write(
        &mut self,
        edits: &[Edit<usize>],
        manners: &[Manner],
    ) -> Result<Vec<Fields>, String> {
        let removals = edits.iter().zip(manners).filter_map(|(edit, &manner)| match edit {
            Edit::Remove(index) => Some((*index, manner)),
            _ => None,
        });
        self.remove(&removals.collect());
        let mut expected = Vec::new();
        for (edit, &manner) in edits.iter().zip(manners) {
            expected.push(match edit {
                Edit::Set(index, fields) => self.set(*index, fields, manner)?,
                Edit::Wear(index, module) => self.wear(*index, module, manner),
                Edit::Board(fields) => self.set_board(fields)?,
                other => self.write_other(other, manner).map(|()| Vec::new())?,
            });
        }
        Ok(expected)
    }

    fn write_other(&mut self, edit: &Edit<usize>, manner: Manner) -> Result<(), String> {
        match edit {
            Edit::Add { kind, fields, hosts, is_mirrored } => {
                self.add(kind, fields, hosts, *is_mirrored, manner)
            }
            Edit::Copy(index, fields) => self.copy(*index, fields, manner),
            Edit::Mirror(index) => self.mirror(*index, manner),
            Edit::Restyle(index, place, code) => self.restyle(*index, *place, code.as_deref()),
            Edit::Param(name, value) => self.set_default(name, *value),
            _ => Ok(()),
        }
    }

    /// The call to edit in place. Once a part has a `kugi.adjust`, that finds it by this call, and has the last word.
    pub fn own_call(&self, index: usize, manner: Manner) -> Option<Call> {
        let is_adjusted = |index| self.plan.machine.world().adjusts_of(index).next().is_some();
        let is_free = manner == Manner::InPlace
            && !is_adjusted(index)
            && !self.plan.twin(index).is_some_and(|it| is_adjusted(it.0));
        self.plan.call_of(&self.document, index).filter(|_| is_free)
    }

    fn set(&mut self, index: usize, fields: &Fields, manner: Manner) -> Result<Fields, String> {
        let plan = self.plan;
        if let Some(call) = self.own_call(index, manner) {
            let forms = [self.folded(index, call, fields), Some(fields.clone())];
            let mut forms = forms.into_iter().flatten();
            let fits = |form: &Fields| {
                set_in(&mut self.document, call.table, form, plan.properties(index)).is_some()
            };
            if let Some(written) = forms.find(fits) {
                return Ok(written);
            }
        }
        self.adjust(index, fields, manner);
        if let Some((twin, theirs)) = plan.across(index, fields)? {
            self.adjust(twin, &theirs, manner);
        }
        Ok(fields.clone())
    }

    /// A change of a shape that is placed by its points, and that nothing refers to, as one of those.
    pub fn folded(&self, index: usize, call: Call, fields: &Fields) -> Option<Fields> {
        let is_placed =
            ["x", "y", "angle"].iter().any(|it| self.document.field(call.table, it).is_some());
        let is_named =
            self.document.statement_of(call).is_none_or(|it| self.document.variable(it).is_some());
        (!is_placed && !is_named).then(|| self.plan.folded(index, fields))
    }

    /// The fields of `kugi.adjust` that name a part.
    pub fn selector(&self, index: usize) -> Vec<(&'static str, Option<String>)> {
        let fields = self.plan.machine.world().selector_of(index).fields();
        fields.into_iter().map(|(name, value)| (name, Some(spelt(&value)))).collect()
    }

    /// The part's last `kugi.adjust` for the whole of it, or for one of its points.
    fn line_of(&self, index: usize, point: Option<usize>, manner: Manner) -> Option<Call> {
        let lines = self
            .plan
            .adjusts_of(&self.document, index)
            .into_iter()
            .filter(|_| manner != Manner::NewLine);
        lines.rev().find(|it| self.document.number(it.table, "point") == point.map(|it| it as f64))
    }

    /// Changes fields of a `kugi.adjust`, or adds one that has them.
    fn amend(&mut self, index: usize, line: Option<Call>, mut fields: Vec<(&str, Option<String>)>) {
        let Some(line) = line else {
            let all = self.selector(index).into_iter().chain(fields);
            let all = all.filter_map(|(name, text)| Some(format!("{name} = {}", text?)));
            return self.document.add(Block::Foot, format!("kugi.adjust {}", table(all)));
        };
        // One that names only a place could lose its part.
        if ["name", "kind"].iter().all(|it| self.document.field(line.table, it).is_none()) {
            let own = self.selector(index);
            fields.extend(
                ["from", "nth"]
                    .into_iter()
                    .filter(|it| own.iter().all(|own| own.0 != *it))
                    .map(|it| (it, None)),
            );
            fields.extend(own);
        }
        self.document.set_fields(line.table, &fields);
        self.document.allow_break(line.table);
    }

    fn adjust(&mut self, index: usize, fields: &Fields, manner: Manner) {
        let (plan, mut rest) = (self.plan, fields.clone());
        if let (Some(Value::Points(new)), Some(old)) = (field(fields, "points"), plan.points(index))
            && let [moved] =
                (0..old.len()).filter(|&it| new.get(it) != Some(&old[it])).collect::<Vec<_>>()[..]
            && new.len() == old.len()
            && old.len() > SHORT_OUTLINE
        {
            rest.retain(|(name, _)| &**name != "points");
            let fields = vec![
                ("point", Some(number(moved as f64 + 1.0))),
                ("to", Some(spelt(&Value::Vector(new[moved])))),
            ];
            self.amend(index, self.line_of(index, Some(moved + 1), manner), fields);
        }
        if rest.is_empty() {
            return;
        }
        let line = self.line_of(index, None, manner);
        let has = |name| line.is_some_and(|it| self.document.field(it.table, name).is_some());
        let mut own = Vec::new();
        // Beside the points that name a shape, `to` would read as another of them.
        if (has("to") || plan.points(index).is_none())
            && rest.extract_if(.., |it| ["x", "y"].contains(&&*it.0)).count() > 0
        {
            let home = plan.pose(index).0;
            let [x, y] = [("x", home.x), ("y", home.y)]
                .map(|(name, old)| field(fields, name).and_then(Value::number).unwrap_or(old));
            own.push(("to", Some(spelt(&Value::Vector(DVec2::new(x, y))))));
        }
        let properties = plan.properties(index);
        let text = |name: &str, value: &Value| {
            let default =
                properties.iter().find(|it| *it.name == *name).and_then(|it| it.default.as_ref());
            let value = if *value == Value::Nil { default.unwrap_or(value) } else { value };
            Some(if *value == Value::Nil { "false".into() } else { spelt(value) })
        };
        let set: Vec<_> = rest.iter().map(|(name, value)| (&**name, text(name, value))).collect();
        match line.and_then(|it| self.document.table_in(it.table, "set")) {
            Some(old) => self.document.set_fields(old, &set),
            None if set.is_empty() => {}
            None => own.push((
                "set",
                Some(table(
                    set.into_iter()
                        .map(|(name, it)| format!("{name} = {}", it.unwrap_or_default())),
                )),
            )),
        }
        self.amend(index, line, own);
    }

    fn remove(&mut self, removals: &BTreeMap<usize, Manner>) {
        let (plan, document) = (self.plan, &self.document);
        let is_going = |index| removals.get(&plan.original(index)) == Some(&Manner::InPlace);
        // A statement of the file, such as a loop, goes as a whole if all that it made does, and it did no more.
        let top = |index: usize| document.top_statement(plan.declared[index].statement);
        let stays = |&index: &usize| plan.thing(index).is_some() && !is_going(index);
        let staying: BTreeSet<_> = (0..plan.declared.len()).filter(stays).filter_map(top).collect();
        let statement = |index: usize| {
            let own = || document.statement_of(plan.call_of(document, index)?);
            let is_kind = |name: &str| plan.kinds.iter().any(|kind| *kind.name == *name);
            let is_spent =
                |it: &Statement| !staying.contains(it) && document.only_makes_parts(*it, is_kind);
            top(index).filter(is_spent).or_else(own).filter(|_| is_going(index))
        };
        let lines = |index: usize| {
            let pair = [Some(index), plan.twin(index).map(|it| it.0)].into_iter().flatten();
            pair.flat_map(|it| plan.adjusts_of(document, it))
                .filter_map(|it| document.statement_of(it))
        };
        let mut going: BTreeMap<usize, Statement> =
            removals.keys().filter_map(|&it| Some((it, statement(it)?))).collect();
        let all = loop {
            let was_removed = (0..plan.declared.len()).filter(|&it| {
                plan.thing(it).is_none()
                    && top(it).is_some_and(|top| going.values().any(|it| *it == top))
            });
            let all: BTreeSet<_> = going
                .values()
                .copied()
                .chain(going.keys().copied().chain(was_removed).flat_map(lines))
                .collect();
            let (all, count): (Vec<_>, _) = (all.into_iter().collect(), going.len());
            going.retain(|_, it| !document.is_needed(*it, &all));
            if going.len() == count {
                break all;
            }
        };
        all.into_iter().for_each(|statement| self.document.delete(statement));
        let follows: BTreeSet<_> = removals.keys().flat_map(|&it| plan.dependants(it)).collect();
        for (&index, &manner) in
            removals.iter().filter(|(it, _)| !going.contains_key(it) && !follows.contains(it))
        {
            for index in [Some(index), plan.twin(index).map(|it| it.0)].into_iter().flatten() {
                let fields = vec![
                    ("to", None),
                    ("set", None),
                    ("wear", None),
                    ("remove", Some("true".into())),
                ];
                self.amend(index, self.line_of(index, None, manner), fields);
            }
        }
    }

    fn wear(&mut self, index: usize, module: &Arc<str>, manner: Manner) -> Fields {
        let middle = self.plan.machine.world().board.size * DVec2::new(0.5, 0.9);
        let options =
            (&**module == "portal").then(|| format!("to = {}", spelt(&Value::Vector(middle))));
        let code = format!("{} {}", self.module(&format!("behaviours.{module}")), table(options));
        let append = |document: &mut Document, call: Call, name: &str| match document
            .table_in(call.table, name)
        {
            Some(list) => {
                let count = document.items(list).len();
                document.set_items(list, count..count, std::slice::from_ref(&code));
                document.allow_break(call.table);
                Some(None)
            }
            None => document.field(call.table, name).is_none().then(|| Some(table([code.clone()]))),
        };
        let call = self.plan.call_of(&self.document, index).filter(|_| manner == Manner::InPlace);
        if let Some((call, list)) =
            call.and_then(|it| Some((it, append(&mut self.document, it, "behaviours")?)))
        {
            self.document
                .set_fields(call.table, &Vec::from_iter(list.map(|it| ("behaviours", Some(it)))));
            self.document.allow_break(call.table);
        } else {
            for index in [Some(index), self.plan.twin(index).map(|it| it.0)].into_iter().flatten() {
                let line = self.line_of(index, None, manner);
                let (line, list) = match line.and_then(|it| append(&mut self.document, it, "wear"))
                {
                    Some(list) => (line, list),
                    None => (None, Some(table([code.clone()]))),
                };
                self.amend(index, line, Vec::from_iter(list.map(|it| ("wear", Some(it)))));
            }
        }
        let worn = self.plan.properties(index).into_iter().find(|it| &*it.name == "behaviours");
        vec![(
            "behaviours".into(),
            Value::Count(worn.and_then(|it| it.value.number()).unwrap_or(0.0) + 1.0),
        )]
    }

    /// The lists of behaviours in a part's source, each with its call and the name of its field there.
    fn lists(&self, index: usize) -> Vec<(Call, &'static str, Table)> {
        let own = self.plan.call_of(&self.document, index).map(|call| (call, "behaviours"));
        let adjusts =
            self.plan.adjusts_of(&self.document, index).into_iter().map(|call| (call, "wear"));
        let list =
            |(call, name): (Call, _)| Some((call, name, self.document.table_in(call.table, name)?));
        own.into_iter().chain(adjusts).filter_map(list).collect()
    }

    /// The source of each of those behaviours.
    pub fn behaviours(&self, index: usize) -> Vec<String> {
        let items = self.lists(index).into_iter().flat_map(|(.., list)| self.document.items(list));
        items.map(String::from).collect()
    }

    fn restyle(&mut self, index: usize, place: usize, code: Option<&str>) -> Result<(), String> {
        let old = self.behaviours(index).get(place).cloned().ok_or("that behaviour is gone")?;
        let twin = self.plan.twin(index).and_then(|(twin, _)| {
            Some((twin, self.behaviours(twin).iter().position(|it| *it == old)?))
        });
        for (index, mut place) in [(index, place)].into_iter().chain(twin) {
            for (call, name, list) in self.lists(index) {
                let count = self.document.items(list).len();
                if let Some(later) = place.checked_sub(count) {
                    place = later;
                    continue;
                }
                match code {
                    None if count == 1 => self.document.set_fields(call.table, &[(name, None)]),
                    _ => self.document.set_items(
                        list,
                        place..place + 1,
                        &Vec::from_iter(code.map(String::from)),
                    ),
                }
                break;
            }
        }
        Ok(())
    }

    fn set_board(&mut self, fields: &Fields) -> Result<Fields, String> {
        let (plan, world) = (self.plan, self.plan.machine.world());
        if !world.board.declared {
            let all = fields.iter().map(|(name, value)| format!("{name} = {}", spelt(value)));
            self.document.add(Block::Head, format!("kugi.board {}", table(all)));
            return Ok(fields.clone());
        }
        let origin = world.board.identity.origin.clone();
        drop(world);
        let calls =
            self.document.calls_on(origin.line).iter().filter(|_| plan.is_in_level(&origin));
        let call = calls.copied().find(|&it| self.document.callee(it) == "kugi.board");
        let properties = plan.machine.script().properties(Thing::Board);
        let written = call.and_then(|it| set_in(&mut self.document, it.table, fields, properties));
        written
            .map(|()| fields.clone())
            .ok_or(format!("that is worked out at {origin}, so change it there"))
    }

    fn set_default(&mut self, name: &str, value: f64) -> Result<(), String> {
        let params = self.plan.machine.script().params();
        let origin =
            &params.iter().find(|it| *it.name == *name).ok_or("that parameter is gone")?.origin;
        let document = &mut self.document;
        let is_it = |call: &Call| {
            let given = document.field(call.table, "name").map(|it| it.trim_matches(['"', '\'']));
            given == Some(name) && document.number(call.table, "default").is_some()
        };
        let call = document
            .calls_on(origin.line)
            .iter()
            .copied()
            .find(is_it)
            .filter(|_| self.plan.is_in_level(origin));
        let call = call.ok_or(format!(
            "the default of '{name}' is not a plain number in the level's file, at {origin}"
        ))?;
        // A default with a decimal point makes it a float, and its slider smooth.
        let was_float = document.field(call.table, "default").is_some_and(|it| it.contains('.'));
        let point = if was_float && !number(value).contains(['.', 'e']) { ".0" } else { "" };
        document.set_fields(call.table, &[("default", Some(number(value) + point))]);
        Ok(())
    }
}

/// Writes fields into a constructor's table, unless an expression gives one of them.
pub(super) fn set_in(
    document: &mut Document,
    table: Table,
    fields: &Fields,
    properties: Vec<Property>,
) -> Option<()> {
    document.attempt(|document| {
        let mut changes = Vec::new();
        for (name, value) in fields {
            let property = properties.iter().find(|it| it.name == *name);
            if let (Value::Points(new), Some(Value::Points(old))) =
                (value, property.map(|it| &it.value))
            {
                set_points(document, document.table_in(table, name)?, old, new)?;
                continue;
            }
            // A number in a variable is most likely part of the layout, unlike a colour.
            let is_look = value.number().is_none() && document.is_variable(table, name);
            (is_look || document.is_literal(table, name)).then_some(())?;
            let is_usual =
                property.and_then(|it| it.default.as_ref()).is_some_and(|it| it.means(value));
            let is_dropped = *value == Value::Nil || (is_usual && !["x", "y"].contains(&&**name));
            changes.push((&**name, (!is_dropped).then(|| spelt(value))));
        }
        // A sensor is a disc or a rectangle, and cannot be given the sizes of both.
        let has_both =
            ["radius", "width"].iter().all(|name| properties.iter().any(|it| *it.name == **name));
        if has_both && field(fields, "radius").is_some_and(|it| *it != Value::Nil) {
            changes.extend([("width", None), ("height", None)]);
        } else if has_both && ["width", "height"].iter().any(|it| field(fields, it).is_some()) {
            changes.push(("radius", None));
        }
        document.set_fields(table, &changes);
        document.allow_break(table);
        Some(())
    })
}

fn set_points(document: &mut Document, list: Table, old: &[DVec2], new: &[DVec2]) -> Option<()> {
    (document.items(list).len() == old.len()).then_some(())?;
    let differs = |a: f64, b: f64| !Value::Number(a).means(&Value::Number(b));
    if old.len() == new.len() {
        let all = (0..old.len()).flat_map(|index| [(index, 0), (index, 1)]);
        let mut changed = all.filter(|&(index, axis)| differs(old[index][axis], new[index][axis]));
        return changed.try_for_each(|(index, axis)| {
            document.set_coordinate(list, index, axis, number(new[index][axis]))
        });
    }
    let is_same = |(a, b): &(&DVec2, &DVec2)| !differs(a.x, b.x) && !differs(a.y, b.y);
    let head = old.iter().zip(new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let points: Vec<_> =
        new[head..new.len() - tail].iter().map(|&it| spelt(&Value::Vector(it))).collect();
    document.set_items(list, head..old.len() - tail, &points);
    Some(())
}
