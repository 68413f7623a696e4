//! Naming a declared part in a way that outlasts changes to the rest of the level.

use std::fmt;
use std::sync::Arc;

use glam::DVec2;

use super::declared::Declared;
use crate::world::schema::spelling::{Lua, tidy};
use crate::world::schema::value::Value;
use crate::world::{Thing, World};

/// The most points of an outline that are given to tell it from others.
const MOST_POINTS: usize = 4;

/// Which part `kugi.adjust` means.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Selector {
    pub name: Option<Arc<str>>,
    pub kind: Option<Arc<str>>,
    /// Its declared position, or the points that its declared outline begins with.
    pub from: Value,
    /// Which of those that fit, from 1.
    pub nth: Option<u32>,
}

impl Selector {
    /// As fields of `kugi.adjust`.
    pub fn fields(&self) -> Vec<(&'static str, Value)> {
        let nth = self.nth.map(f64::from).into();
        let all = [("name", (&self.name).into()), ("kind", (&self.kind).into())];
        let all = all.into_iter().chain([("from", self.from.clone()), ("nth", nth)]);
        all.filter(|(_, value)| *value != Value::Nil).collect()
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fields = self.fields().into_iter().map(|(name, it)| format!("{name} = {}", Lua(&it)));
        f.write_str(&fields.collect::<Vec<_>>().join(", "))
    }
}

impl World {
    /// The places in the list of declarations of the parts that fit all but `nth`.
    /// A figure typed with a few decimals is near enough.
    pub fn candidates(&self, selector: &Selector) -> Vec<usize> {
        let is_near = |a: &DVec2, b: &DVec2| a.abs_diff_eq(*b, 0.005 * self.board.ball_radius);
        let fits = |declared: &Declared| {
            let source = &declared.source;
            let is_there = match (&selector.from, &source.points) {
                (Value::Vector(place), _) => is_near(place, &declared.position),
                (Value::Points(start), Some(points)) => {
                    start.len() <= points.len()
                        && start.iter().zip(&**points).all(|(a, b)| is_near(a, b))
                }
                (from, _) => *from == Value::Nil,
            };
            let later =
                || self.identity(declared.thing).filter(|_| declared.is_live())?.name.as_ref();
            // Only the editor asks for a ball.
            let is_of_kind = match (declared.thing, selector.kind.as_deref()) {
                (Thing::Ball(_), kind) => kind == Some("ball"),
                (_, kind) => kind.is_none_or(|kind| *kind == *source.kind),
            };
            is_of_kind
                && is_there
                && (selector.name.as_ref())
                    .is_none_or(|name| source.name.as_ref().or_else(later) == Some(name))
        };
        let list = self.declarations();
        let mut found: Vec<_> = (0..list.len()).filter(|&index| fits(&list[index])).collect();
        let is_exact = |&index: &usize| selector.from == Value::Vector(list[index].position);
        if found.iter().any(is_exact) {
            found.retain(is_exact);
        }
        found
    }

    pub fn select(&self, selector: &Selector) -> Option<usize> {
        let place = selector.nth.unwrap_or(1).checked_sub(1)?;
        self.candidates(selector).get(place as usize).copied()
    }

    /// The plainest selector that fits only this declared part.
    pub fn selector_of(&self, index: usize) -> Selector {
        let Declared { source, position, thing, .. } = &self.declarations()[index];
        let rounded = |place: &DVec2| place.map(|it| tidy(it, 0.005 * self.board.ball_radius));
        let name = source.name.clone();
        let is_ball = matches!(thing, Thing::Ball(_));
        let kind =
            if is_ball { Some("ball".into()) } else { name.is_none().then(|| source.kind.clone()) };
        let mut places: Vec<_> = name.iter().map(|_| Value::Nil).collect();
        match source.points.as_ref().filter(|_| *position == DVec2::ZERO) {
            Some(points) => places.extend(
                (2..=points.len().min(MOST_POINTS))
                    .map(|count| Value::Points(points[..count].iter().map(rounded).collect())),
            ),
            None => places.extend([rounded(position), *position].map(Value::Vector)),
        }
        let mut last = Selector::default();
        for from in places {
            last = Selector { name: name.clone(), kind: kind.clone(), from, nth: None };
            match self.candidates(&last)[..] {
                [only] if only == index => break,
                ref found => {
                    last.nth = found.iter().position(|&it| it == index).map(|it| it as u32 + 1)
                }
            }
        }
        last
    }
}
