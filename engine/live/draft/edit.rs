//! What the user can do to a level, in words that still hold when its text has changed.

use std::sync::Arc;

use glam::DVec2;

use super::Plan;
use crate::machine::Fields;
use crate::physics::{rotation, unrotate};
use crate::world::schema::field::Key;
use crate::world::schema::value::Value;
use crate::world::{Axis, Selector};

/// `T` names a ball, part or joint: by a selector in an edit that is kept, and by its index in a plan.
#[derive(Clone, Debug)]
pub(in crate::live) enum Edit<T = Selector> {
    /// Nil takes a field out.
    Set(T, Fields),
    Remove(T),
    /// `hosts` are the fields that hold other things.
    Add {
        kind: Arc<str>,
        fields: Fields,
        hosts: Vec<(&'static str, T)>,
        is_mirrored: bool,
    },
    /// Adds one like it, but for these fields.
    Copy(T, Fields),
    /// Adds its image about the board's middle.
    Mirror(T),
    /// Adds the behaviour from `behaviours.NAME`.
    Wear(T, Arc<str>),
    /// Gives one of the behaviours in its source new text, or takes it off.
    Restyle(T, usize, Option<String>),
    Board(Fields),
    /// Makes a value the default of a parameter.
    Param(Arc<str>, f64),
}

impl<T> Edit<T> {
    pub fn target(&self) -> Option<&T> {
        match self {
            Self::Set(it, _) | Self::Copy(it, _) | Self::Wear(it, _) | Self::Restyle(it, ..) => {
                Some(it)
            }
            Self::Remove(it) | Self::Mirror(it) => Some(it),
            Self::Add { .. } | Self::Board(_) | Self::Param(..) => None,
        }
    }

    pub fn renamed<U>(&self, name: impl Fn(&T) -> Option<U>) -> Option<Edit<U>> {
        Some(match self {
            Self::Set(it, fields) => Edit::Set(name(it)?, fields.clone()),
            Self::Remove(it) => Edit::Remove(name(it)?),
            Self::Add { kind, fields, hosts, is_mirrored } => Edit::Add {
                kind: kind.clone(),
                fields: fields.clone(),
                hosts: hosts
                    .iter()
                    .map(|(field, it)| Some((*field, name(it)?)))
                    .collect::<Option<_>>()?,
                is_mirrored: *is_mirrored,
            },
            Self::Copy(it, fields) => Edit::Copy(name(it)?, fields.clone()),
            Self::Mirror(it) => Edit::Mirror(name(it)?),
            Self::Wear(it, module) => Edit::Wear(name(it)?, module.clone()),
            Self::Restyle(it, place, code) => Edit::Restyle(name(it)?, *place, code.clone()),
            Self::Board(fields) => Edit::Board(fields.clone()),
            Self::Param(param, value) => Edit::Param(param.clone(), *value),
        })
    }
}

pub(super) fn field<'a>(fields: &'a Fields, name: &str) -> Option<&'a Value> {
    fields.iter().find(|(known, _)| **known == *name).map(|(_, value)| value)
}

pub(in crate::live) fn position(place: DVec2) -> Fields {
    vec![("x".into(), Value::Number(place.x)), ("y".into(), Value::Number(place.y))]
}

pub(super) fn overlaid(mut fields: Fields, changes: &Fields) -> Fields {
    for (name, value) in changes {
        match fields.iter_mut().find(|(known, _)| known == name) {
            Some(known) => known.1 = value.clone(),
            None => fields.push((name.clone(), value.clone())),
        }
    }
    fields.retain(|(_, value)| *value != Value::Nil);
    fields
}

fn is_of_outline(name: &str) -> bool {
    ["x", "y", "angle", "points"].contains(&name)
}

impl Plan {
    /// The points of a wall or polygon in its parent's frame, once it has these fields.
    fn outline(&self, index: usize, fields: &Fields) -> Option<Vec<DVec2>> {
        let (home, angle) = self.pose(index);
        let number = |name, old: f64| field(fields, name).and_then(Value::number).unwrap_or(old);
        let (home, turn) = (
            DVec2::new(number("x", home.x), number("y", home.y)),
            rotation(number("angle", angle)),
        );
        let points = if let Some(Value::Points(new)) = field(fields, "points") {
            new.clone()
        } else {
            self.points(index)?
        };
        Some(points.iter().map(|&point| home + turn.rotate(point)).collect())
    }

    /// The same change of a loose shape, made to its points alone.
    pub(super) fn folded(&self, index: usize, changes: &Fields) -> Fields {
        let mut folded = changes.clone();
        if let Some(outline) = self.outline(index, changes).filter(|_| self.is_loose(index))
            && folded.extract_if(.., |(name, _)| is_of_outline(name)).count() > 0
        {
            folded.push(("points".into(), Value::Points(outline.into())));
        }
        folded
    }

    /// The plainest change that gives a wall or polygon this outline.
    fn fitted_to(&self, index: usize, outline: &[DVec2]) -> Fields {
        let ((home, angle), old) =
            (self.pose(index), self.outline(index, &Vec::new()).unwrap_or_default());
        let shift = outline.first().zip(old.first()).map_or(DVec2::ZERO, |(new, old)| new - old);
        let shifted = Value::Points(old.iter().map(|point| point + shift).collect());
        if shifted.means(&Value::Points(outline.into())) {
            return position(home + shift);
        }
        let points = outline.iter().map(|point| unrotate(rotation(angle), point - home));
        vec![("points".into(), Value::Points(points.collect()))]
    }

    /// Leaves out what would change nothing. A shape that only moves keeps its points.
    pub(super) fn needed(&self, index: usize, changes: &Fields) -> Fields {
        let mut needed = changes.clone();
        if let Some(outline) = self.outline(index, changes).filter(|_| self.is_loose(index))
            && field(changes, "points").is_some()
        {
            needed.retain(|(name, _)| !is_of_outline(name));
            needed.extend(self.fitted_to(index, &outline));
        }
        let properties = self.properties(index);
        needed.retain(|(name, value)| {
            !properties.iter().any(|it| it.name == *name && it.value.means(value))
        });
        needed
    }

    pub(super) fn image(
        &self,
        index: usize,
        changes: &Fields,
        axis: Axis,
    ) -> Result<Fields, String> {
        let thing = self.thing(index).ok_or("that part is gone")?;
        self.machine.script().mirrored(thing, &overlaid(self.given(index), changes), axis)
    }

    /// A part's twin, and the changes that keep that its image when the part gets `changes`.
    pub(super) fn across(
        &self,
        index: usize,
        changes: &Fields,
    ) -> Result<Option<(usize, Fields)>, String> {
        let Some((twin, axis)) = self.twin(index) else { return Ok(None) };
        let (before, after) =
            (self.image(index, &Vec::new(), axis)?, self.image(index, changes, axis)?);
        let mut theirs = after.clone();
        theirs.retain(|(name, value)| !field(&before, name).is_some_and(|it| it.means(value)));
        let cleared = before.iter().filter(|(name, _)| field(&after, name).is_none());
        theirs.extend(cleared.map(|(name, _)| (name.clone(), Value::Nil)));
        // The twin of a loose shape has its origin elsewhere than the image of that one's.
        let is_alike =
            field(&before, "points").is_none_or(|it| it.means(&self.get(twin, Key::Points)));
        if !is_alike
            && self.points(twin).is_some()
            && theirs.extract_if(.., |(name, _)| is_of_outline(name)).count() > 0
        {
            theirs.extend(self.fitted_to(twin, &self.outline(twin, &after).unwrap_or_default()));
        }
        Ok(Some((twin, self.needed(twin, &theirs))))
    }
}
