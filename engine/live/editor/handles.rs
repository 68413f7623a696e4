//! The handles of a selection, and what dragging each one changes.

use glam::{BVec2, DVec2};

use super::motion::Motion;
use super::snap::{Snap, grain};
use crate::live::draft::{Plan, position};
use crate::machine::Fields;
use crate::physics::{Outline, rotation};
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;
use crate::world::schema::value::Value;

/// A curve of more points is only moved as a whole.
const MOST_POINTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Handle {
    Point(usize),
    Radius,
    /// Of a rectangle, by the signs of its coordinates.
    Corner(DVec2),
    /// The end of an arm, which sets its length and its angle.
    Tip,
    /// The field `from` or `to`, of an arc or a link.
    End(&'static str),
    Turn,
    Scale,
}

fn degrees(way: DVec2) -> f64 {
    libm::atan2(way.y, way.x).to_degrees()
}

fn number(name: &str, value: f64) -> (std::sync::Arc<str>, Value) {
    (name.into(), Value::Number(value))
}

impl Plan {
    fn length(&self, index: usize) -> Option<f64> {
        let has_arm = matches!(self.native(index), Some(Native::Spinner | Native::Wall));
        self.properties(index).iter().find(|it| has_arm && &*it.name == "length")?.value.number()
    }

    fn outline_of(&self, index: usize) -> Outline {
        let slot = self.declared[index].slot();
        slot.map(|it| self.machine.world().physics.solid_traits(it).outline.clone())
            .unwrap_or_default()
    }

    /// Each with the place that it stands for, and the place where it is shown.
    pub(super) fn handles(&self, selection: &[usize], reach: f64) -> Vec<(Handle, [DVec2; 2])> {
        let Some([least, most]) = self.bounds(selection) else { return Vec::new() };
        let turn = (Handle::Turn, [DVec2::new(least.midpoint(most).x, most.y + 4.0 * reach); 2]);
        let scale = (Handle::Scale, [DVec2::new(most.x + 2.5 * reach, least.y - 2.5 * reach); 2]);
        let (&[index], Some(placement)) = (selection, self.placement(selection[0])) else {
            return if selection.len() > 1 { vec![turn, scale] } else { vec![scale] };
        };
        // On a small part it stands off, so that the part itself can still be taken hold of.
        let at = |handle, local: DVec2| {
            (handle, [local, local.clamp_length_min(2.2 * reach)].map(|it| placement.to_world(it)))
        };
        let end = |(name, key)| {
            if let Value::Place(it) = self.get(index, key) {
                Some((Handle::End(name), [it; 2]))
            } else {
                None
            }
        };
        match (self.native(index), self.outline_of(index), self.length(index)) {
            (Some(Native::Link), ..) => {
                [("from", Key::From), ("to", Key::To)].into_iter().filter_map(end).collect()
            }
            (Some(Native::Hinge), ..) => Vec::new(),
            (Some(Native::Slider), ..) => vec![turn],
            (.., Some(length)) => vec![at(Handle::Tip, DVec2::X * length)],
            (_, Outline::Disc { radius }, _) => vec![at(Handle::Radius, DVec2::X * radius)],
            (_, Outline::Arc { radius, from, sweep, .. }, _) => vec![
                at(Handle::Radius, radius * rotation(from + sweep / 2.0)),
                at(Handle::End("to"), radius * rotation(from + sweep)),
                at(Handle::End("from"), radius * rotation(from)),
            ],
            (Some(native), Outline::Rect { size }, _) if native != Native::Car => {
                let signs =
                    [DVec2::ONE, DVec2::new(-1.0, 1.0), DVec2::NEG_ONE, DVec2::new(1.0, -1.0)];
                signs
                    .map(|sign| at(Handle::Corner(sign), sign * size / 2.0))
                    .into_iter()
                    .chain([turn])
                    .collect()
            }
            _ => {
                let points =
                    self.points(index).filter(|it| it.len() <= MOST_POINTS).unwrap_or_default();
                let points = points
                    .iter()
                    .enumerate()
                    .map(|(at, &it)| (Handle::Point(at), [placement.to_world(it); 2]));
                points.chain([turn, scale]).collect()
            }
        }
    }

    /// The changes that take a handle from one place to another. A point or an end has been snapped already.
    /// A rectangle keeps its opposite corner, or along the axes that are `centred`, its centre.
    pub(super) fn dragged(
        &self,
        selection: &[usize],
        handle: Handle,
        [from, to]: [DVec2; 2],
        centred: BVec2,
        snap: Snap,
    ) -> Vec<(usize, Fields)> {
        let (index, pivot) = (selection[0], self.pivot(selection));
        let ((home, angle), placement) = (self.pose(index), self.placement(index));
        let local = |at: DVec2| placement.map_or(at, |it| it.to_local(at));
        let swept = (degrees(to - pivot) - degrees(from - pivot) + 180.0).rem_euclid(360.0) - 180.0;
        let moved = |motion| self.moved(selection, motion, grain(snap.ball_radius, snap.reach));
        let turned = || {
            let own = if selection.len() == 1 { angle } else { 0.0 };
            moved(Motion { pivot, degrees: snap.angle(own + swept) - own, ..Motion::NONE })
        };
        let fields = match (handle, self.outline_of(index)) {
            (Handle::Turn, _) => return turned(),
            (Handle::Scale, _) => {
                let scale =
                    ((to - pivot).dot(from - pivot) / (from - pivot).length_squared()).max(0.05);
                let scale = if snap.is_on { (scale * 20.0).round() / 20.0 } else { scale };
                return moved(Motion { pivot, scale, ..Motion::NONE });
            }
            (Handle::Tip, _) => {
                let turned = turned().into_iter().find(|it| it.0 == index).map(|it| it.1);
                [
                    turned.unwrap_or_default(),
                    vec![number("length", snap.length(local(to).length()))],
                ]
                .concat()
            }
            (Handle::Radius, _) => vec![number("radius", snap.length(local(to).length()))],
            (Handle::Corner(sign), Outline::Rect { size }) => {
                let out = sign * local(to);
                let new = DVec2::select(centred, 2.0 * out, out + size / 2.0)
                    .map(|side| snap.length(side));
                let shift = DVec2::select(centred, DVec2::ZERO, sign * (new - size) / 2.0);
                let center = home + rotation(angle).rotate(shift);
                let center = center.map(|it| {
                    Snap { reach: snap.reach / 10.0, ball_radius: snap.ball_radius / 10.0, ..snap }
                        .tidy(it)
                });
                [position(center), vec![number("width", new.x), number("height", new.y)]].concat()
            }
            (Handle::End(name), Outline::Arc { .. }) => {
                vec![number(name, snap.angle(degrees(local(to))).rem_euclid(360.0))]
            }
            (Handle::End(name), _) => vec![(name.into(), Value::Vector(to))],
            (Handle::Point(place), _) => {
                let mut points = self.points(index).unwrap_or_default().to_vec();
                points[place] = self.own_point(index, to, snap);
                vec![("points".into(), Value::Points(points.into()))]
            }
            (Handle::Corner(_), _) => Vec::new(),
        };
        vec![(index, fields)]
    }

    /// A place on the board, as a point of a part.
    fn own_point(&self, index: usize, at: DVec2, snap: Snap) -> DVec2 {
        match self.placement(index) {
            Some(placement) if placement.angle != 0.0 => {
                placement.to_local(at).map(|it| snap.tidy(it))
            }
            placement => at - placement.map_or(DVec2::ZERO, |it| it.position),
        }
    }

    /// A wall's or polygon's points, with one more on the side that is nearest to a place, and which that is.
    pub(super) fn with_point(
        &self,
        index: usize,
        at: DVec2,
        snap: Snap,
    ) -> Option<(Vec<DVec2>, usize)> {
        let (mut points, corners) = (self.points(index)?.to_vec(), self.landmarks(index));
        let is_open = self.get(index, Key::Closed) == Value::Bool(false);
        let nearest = |side: usize| {
            let (start, along) =
                (corners[side], corners[(side + 1) % corners.len()] - corners[side]);
            start
                + along
                    * ((at - start).dot(along) / along.length_squared().max(f64::MIN_POSITIVE))
                        .clamp(0.0, 1.0)
        };
        let sides = 0..corners.len() - usize::from(is_open);
        let side =
            sides.min_by(|&a, &b| nearest(a).distance(at).total_cmp(&nearest(b).distance(at)))?;
        points.insert(side + 1, self.own_point(index, nearest(side), snap).map(|it| snap.tidy(it)));
        Some((points, side + 1))
    }
}
