//! Moving, turning and scaling a selection, as changes to its fields.

use std::collections::BTreeSet;

use glam::DVec2;

use crate::live::draft::{Plan, position};
use crate::machine::Fields;
use crate::physics::{Outline, Placement, rotation, unrotate};
use crate::world::Thing;
use crate::world::schema::field::Key;
use crate::world::schema::kinds::{HEADINGS, Native};
use crate::world::schema::spelling::tidy;
use crate::world::schema::value::Value;

/// The fields that scaling changes.
const SIZES: [&str; 7] = ["radius", "width", "height", "length", "size", "spread", "distance"];

#[derive(Clone, Copy)]
pub(super) struct Motion {
    pub shift: DVec2,
    /// What it turns and scales about.
    pub pivot: DVec2,
    pub degrees: f64,
    pub scale: f64,
}

impl Motion {
    pub const NONE: Self =
        Self { shift: DVec2::ZERO, pivot: DVec2::ZERO, degrees: 0.0, scale: 1.0 };

    fn of(self, point: DVec2) -> DVec2 {
        self.shift + self.pivot + self.scale * rotation(self.degrees).rotate(point - self.pivot)
    }
}

impl Plan {
    /// Where a part's own frame is on the board.
    pub(super) fn placement(&self, index: usize) -> Option<Placement> {
        Some(self.machine.world().physics.placement(self.declared[index].slot()?))
    }

    /// What a field of a thing holds, if that is another thing.
    pub(super) fn host(&self, index: usize, key: Key) -> Option<usize> {
        if let Value::Thing(thing) = self.get(index, key) { self.index_of(thing) } else { None }
    }

    /// The corners of the smallest upright box round some things.
    pub(super) fn bounds(&self, indices: &[usize]) -> Option<[DVec2; 2]> {
        let world = self.machine.world();
        let square =
            |half: DVec2| [half, -half, half.with_x(-half.x), half.with_y(-half.y)].to_vec();
        let round = |radius: f64, from: f64, sweep: f64| {
            (0..=24).map(|step| radius * rotation(from + sweep * f64::from(step) / 24.0)).collect()
        };
        let rim = |&index: &usize| -> Vec<DVec2> {
            let (Some(slot), Some(placement)) =
                (self.declared[index].slot(), self.placement(index))
            else {
                let radius = self.get(index, Key::Radius).number().unwrap_or(0.0);
                return square(DVec2::splat(radius))
                    .iter()
                    .map(|it| self.pose(index).0 + it)
                    .collect();
            };
            let points = match world.physics.solid_traits(slot).outline {
                Outline::Disc { radius } | Outline::Star { length: radius, .. } => {
                    round(radius, 0.0, 360.0)
                }
                Outline::Arc { radius, from, sweep, .. } => round(radius, from, sweep),
                Outline::Line { ref points, .. } | Outline::Polygon { ref points } => {
                    points.to_vec()
                }
                Outline::Rect { size } => square(size / 2.0),
                Outline::Nothing => {
                    let (center, half) =
                        world.part(slot).and_then(|it| world.box_of(it)).unwrap_or_default();
                    square(half).iter().map(|it| center + it).collect()
                }
            };
            points.into_iter().map(|point| placement.to_world(point)).collect()
        };
        let corners = indices.iter().flat_map(rim).map(|it| [it, it]);
        corners.reduce(|[least, most], [it, _]| [least.min(it), most.max(it)])
    }

    /// What a selection turns about: a part's own origin, if that means anything, or else the middle.
    pub(super) fn pivot(&self, selection: &[usize]) -> DVec2 {
        match (selection, self.bounds(selection)) {
            (&[only], _) if !self.is_loose(only) => {
                self.machine.world().position(self.declared[only].thing)
            }
            (_, bounds) => bounds.map_or(DVec2::ZERO, |[least, most]| least.midpoint(most)),
        }
    }

    /// A selection with the bodies of its sliders, and the hinges of its bodies.
    fn with_mounts(&self, selection: &[usize]) -> Vec<usize> {
        let is = |index: usize, native| self.native(index) == Some(native);
        let slid = selection
            .iter()
            .filter(|&&it| is(it, Native::Slider))
            .filter_map(|&it| self.host(it, Key::Part));
        let bodies: Vec<_> = selection.iter().copied().chain(slid).collect();
        let hinges = bodies.iter().flat_map(|&body| {
            let holds =
                move |&it: &usize| is(it, Native::Hinge) && self.host(it, Key::Part) == Some(body);
            self.dependants(body).into_iter().filter(holds)
        });
        let mut seen = BTreeSet::new();
        bodies.iter().copied().chain(hinges).filter(|&it| seen.insert(it)).collect()
    }

    /// The changes that move a selection, rounded to `grain`.
    pub(super) fn moved(
        &self,
        selection: &[usize],
        motion: Motion,
        grain: f64,
    ) -> Vec<(usize, Fields)> {
        let all = self.with_mounts(selection);
        let group: BTreeSet<_> = all.iter().copied().collect();
        let changes = all.into_iter().map(|it| (it, self.changes(it, &group, motion, grain)));
        changes.filter(|(_, fields)| !fields.is_empty()).collect()
    }

    fn changes(&self, index: usize, group: &BTreeSet<usize>, motion: Motion, grain: f64) -> Fields {
        let is_rigid = motion.degrees == 0.0 && motion.scale == 1.0;
        // A plain shift is round already, and must keep parts as far apart as they were.
        let round =
            |point: DVec2| point.map(|it| tidy(it, if is_rigid { grain / 10.0 } else { grain }));
        let points = |map: &dyn Fn(DVec2) -> DVec2| {
            let points = self.points(index)?.iter().map(|&point| round(map(point))).collect();
            Some(("points".into(), Value::Points(points)))
        };
        let (world, native) = (self.machine.world(), self.native(index));
        let ((home, angle), mut fields) = (self.pose(index), Fields::new());
        let turned = |angle: f64| match tidy(angle + motion.degrees, 0.01) {
            sum if sum >= 360.0 => sum - 360.0,
            sum if sum <= -180.0 => sum + 360.0,
            sum => sum,
        };
        let mut hosts =
            std::iter::successors(Some(index), |&it| self.host(it, Key::Parent)).skip(1);
        let slot = self.declared[index].slot();
        match native {
            Some(Native::Shield) => {}
            Some(Native::Link) => {
                for (name, key) in [("from", Key::From), ("to", Key::To)] {
                    if let Value::Place(end) = self.get(index, key) {
                        fields.push((name.into(), Value::Vector(round(motion.of(end)))));
                    }
                }
                return fields;
            }
            Some(Native::Slider) => return vec![("angle".into(), Value::Number(turned(angle)))],
            Some(Native::Hinge) => {
                let follows = !slot.is_some_and(|it| world.is_placed_hinge(it))
                    && self.host(index, Key::Part).is_some_and(|it| group.contains(&it));
                return if follows { fields } else { position(round(motion.of(home))) };
            }
            _ if hosts.any(|it| group.contains(&it)) => {
                fields = position(round(home * motion.scale))
            }
            _ if self.is_loose(index) && !is_rigid => {
                return Vec::from_iter(points(&|it| motion.of(it)));
            }
            _ => {
                // By how far it goes, as a path may have it away from its home.
                let now = world.position(self.declared[index].thing);
                let frame = slot.map_or(DVec2::X, |it| world.rotation_of_home(it));
                let shift = unrotate(frame, motion.of(now) - now);
                fields = position(if shift.length() < 1e-3 * grain {
                    home
                } else {
                    round(home + shift)
                });
                let is_round = matches!(native, Some(Native::Peg | Native::Ball))
                    && self.dependants(index).is_empty();
                if native == Some(Native::Car) {
                    let quarters = ((angle + motion.degrees) / 90.0).round().rem_euclid(4.0);
                    fields.push(("heading".into(), Value::text(HEADINGS[quarters as usize])));
                } else if motion.degrees != 0.0
                    && !is_round
                    && !matches!(self.declared[index].thing, Thing::Ball(_))
                {
                    fields.push(("angle".into(), Value::Number(turned(angle))));
                }
            }
        }
        if motion.scale != 1.0 {
            let is_disc = self.get(index, Key::Radius) != Value::Nil;
            let sizes = self.properties(index).into_iter().filter(|it| SIZES.contains(&&*it.name));
            let sizes = sizes.filter(|it| !(is_disc && ["width", "height"].contains(&&*it.name)));
            let scaled =
                |size: f64| Value::Number(tidy((size * motion.scale).max(size.min(grain)), grain));
            fields.extend(sizes.filter_map(|it| Some((it.name, scaled(it.value.number()?)))));
            fields.extend(points(&|it| it * motion.scale));
        }
        fields
    }
}
