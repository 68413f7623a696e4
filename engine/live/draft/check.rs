//! From edits to a new plan: it tries the plainest ways to write them, until a load shows that they hold.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Plan;
use super::edit::Edit;
use super::write::{Manner, Writer};
use crate::machine::{Fields, Property};
use crate::sources::decode::decode;
use crate::world::Thing;
use crate::world::schema::value::Value;

/// Each costs a load of the level.
const MOST_RETRIES: usize = 16;

/// A version of the level with some edits made.
pub(in crate::live) struct Outcome {
    pub plan: Rc<Plan>,
    /// Where each thing of the old plan is in it.
    pub places: Vec<Option<usize>>,
    /// The things that are new.
    pub added: Vec<usize>,
    /// Those of the edits that did not take.
    failed: Vec<usize>,
    /// How many other things have moved or gone, and how many warnings are new.
    harm: usize,
}

pub(super) fn apply(plan: &Plan, edits: &[Edit<usize>]) -> Result<Outcome, String> {
    let edits = &settled(plan, edits)?;
    let mut manners = vec![Manner::InPlace; edits.len()];
    let mut outcome = attempt(plan, edits, &manners);
    for next in [Manner::Adjust, Manner::NewLine] {
        let failed =
            outcome.as_ref().map_or_else(|_| (0..edits.len()).collect(), |it| it.failed.clone());
        if failed.is_empty() {
            break;
        }
        failed.iter().for_each(|&index| manners[index] = next);
        // The first error is about what the user asked for, and not about a way round it.
        outcome = attempt(plan, edits, &manners).map_err(|why| outcome.err().unwrap_or(why));
    }
    let mut best = outcome?;
    if !best.failed.is_empty() {
        return Err("the level's own code decides that, so change it there".into());
    }
    // Some literal does more than place its part. Fall back on adjusts, then find which it is.
    let literals: Vec<_> =
        (0..edits.len()).filter(|&it| manners[it] == Manner::InPlace && best.harm > 0).collect();
    literals.iter().for_each(|&index| manners[index] = Manner::Adjust);
    let tried =
        |manners: &[Manner]| attempt(plan, edits, manners).ok().filter(|it| it.failed.is_empty());
    let Some(safer) =
        (best.harm > 0).then(|| tried(&manners)).flatten().filter(|it| it.harm < best.harm)
    else {
        return Ok(best);
    };
    best = safer;
    for &index in literals.iter().take(if literals.len() > 1 { MOST_RETRIES } else { 0 }) {
        manners[index] = Manner::InPlace;
        match tried(&manners).filter(|it| it.harm <= best.harm) {
            Some(plainer) => best = plainer,
            None => manners[index] = Manner::Adjust,
        }
    }
    Ok(best)
}

/// One edit for each pair of twins, which names the original, and one for all that a removal takes along.
fn settled(plan: &Plan, edits: &[Edit<usize>]) -> Result<Vec<Edit<usize>>, String> {
    let (mut settled, mut seen, mut waiting) = (Vec::new(), BTreeSet::new(), edits.to_vec());
    waiting.reverse();
    while let Some(edit) = waiting.pop() {
        let Some(&index) = edit.target() else {
            settled.push(edit);
            continue;
        };
        let original = plan.original(index);
        if !seen.insert(original) {
            continue;
        }
        let own = |fields: &Fields| match plan.across(index, fields) {
            Ok(Some((_, theirs))) if original != index => {
                let name = fields.iter().filter(|(name, _)| &**name == "name");
                Ok(theirs.into_iter().chain(name.cloned()).collect())
            }
            other => other.map(|_| plan.needed(index, fields)),
        };
        settled.push(match edit {
            Edit::Set(_, fields) => Edit::Set(original, own(&fields)?),
            Edit::Copy(_, fields) => Edit::Copy(original, own(&fields)?),
            Edit::Remove(_) => {
                waiting.extend(plan.dependants(original).into_iter().map(Edit::Remove));
                Edit::Remove(original)
            }
            other => other.renamed(|_| Some(original)).unwrap_or(other),
        });
    }
    Ok(settled)
}

fn attempt(old: &Plan, edits: &[Edit<usize>], manners: &[Manner]) -> Result<Outcome, String> {
    let text = decode(&old.text)?;
    let mut writer = Writer::new(old, &text);
    let expected = writer.write(edits, manners)?;
    let plan = old.with_text(&writer.finish())?;
    let keeps_order = old.is_in_step_with(&plan.declared)
        && edits.iter().all(|it| matches!(it, Edit::Set(..) | Edit::Board(_) | Edit::Param(..)));
    let places =
        if keeps_order { (0..old.declared.len()).map(Some).collect() } else { old.align(&plan) };
    let known: BTreeSet<_> = places.iter().flatten().collect();
    let added: Vec<_> = (0..plan.declared.len())
        .filter(|it| !known.contains(it) && plan.thing(*it).is_some())
        .collect();

    let has = |properties: Vec<Property>, fields: &Fields| {
        let holds = |it: &Property, value: &Value| match value {
            Value::Nil => it.default.as_ref().is_none_or(|default| default.means(&it.value)),
            _ => it.value.means(value),
        };
        fields
            .iter()
            .all(|(name, value)| properties.iter().any(|it| it.name == *name && holds(it, value)))
    };
    let holds = |edit: &Edit<usize>, expected: &Fields| {
        let now =
            edit.target().and_then(|&index| places[index]).filter(|&it| plan.thing(it).is_some());
        match edit {
            Edit::Set(..) | Edit::Wear(..) => now.is_some_and(|it| {
                has(plan.machine.script().properties(plan.declared[it].thing), expected)
            }),
            Edit::Remove(_) => now.is_none(),
            Edit::Add { kind, .. } => {
                added.iter().any(|&it| plan.kind(it) == *kind || &**kind == "chain")
            }
            Edit::Copy(index, _) | Edit::Mirror(index) => {
                added.iter().any(|&it| plan.kind(it) == old.kind(*index))
            }
            Edit::Board(_) => has(plan.machine.script().properties(Thing::Board), expected),
            Edit::Param(name, value) => plan.machine.script().params().iter().any(|it| {
                it.name == *name && Value::Number(it.default).means(&Value::Number(*value))
            }),
            Edit::Restyle(..) => true,
        }
    };
    let failed = (0..edits.len()).filter(|&it| !holds(&edits[it], &expected[it])).collect();

    let targets = edits.iter().filter_map(Edit::target);
    let pairs = targets.flat_map(|&it| [Some(it), old.twin(it).map(|(twin, _)| twin)]).flatten();
    let touched: BTreeSet<_> =
        pairs.flat_map(|it| old.dependants(it).into_iter().chain([it])).collect();
    let is_harmed = |&index: &usize| {
        let outline = |plan: &Plan, index| {
            (plan.thing(index).is_some(), plan.pose(index), plan.points(index))
        };
        !touched.contains(&index)
            && places[index]
                .map_or(old.thing(index).is_some(), |it| outline(old, index) != outline(&plan, it))
    };
    let warnings = |plan: &Plan| plan.machine.world().warnings.len();
    let harm =
        (0..places.len()).filter(is_harmed).count() + warnings(&plan).saturating_sub(warnings(old));
    Ok(Outcome { plan, places, added, failed, harm })
}
