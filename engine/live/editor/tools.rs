//! The palette's tools: what a click, or a few, adds to the level.

use std::sync::Arc;

use glam::DVec2;

use super::snap::grid;
use super::{Editor, Pointer};
use crate::live::draft::{Edit, position};
use crate::machine::{Fields, KindInfo};
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;
use crate::world::schema::spelling::tidy;
use crate::world::schema::value::Value;

/// It is no kind, but is placed as a link is.
pub(super) const CHAIN: &str = "chain";

fn named<const N: usize>(fields: [(&str, Value); N]) -> Fields {
    fields.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

impl Editor {
    pub(super) fn tool_kind(&self) -> Option<KindInfo> {
        let name = self.tool.clone()?;
        let chain = || KindInfo {
            name: name.clone(),
            native: Native::Link,
            defined_at: None,
            needs_points: false,
        };
        self.plan
            .kinds
            .iter()
            .find(|it| it.name == name)
            .cloned()
            .or_else(|| (&*name == CHAIN).then(chain))
    }

    fn middle(&self) -> f64 {
        self.plan.machine.world().board.size.x / 2.0
    }

    /// Whether something through these places is to get a twin. One that is its own image does not.
    fn is_mirrored(&self, places: &[DVec2]) -> bool {
        let image = |it: &DVec2| it.with_x(2.0 * self.middle() - it.x);
        let has_image = |it: &DVec2| {
            places.iter().any(|other| other.distance(image(it)) < self.pointer.reach / 100.0)
        };
        self.aids.symmetry && !places.iter().all(has_image)
    }

    fn adding(
        &self,
        kind: &KindInfo,
        fields: Fields,
        hosts: Vec<(&'static str, usize)>,
        places: &[DVec2],
    ) -> Edit<usize> {
        Edit::Add { kind: kind.name.clone(), fields, hosts, is_mirrored: self.is_mirrored(places) }
    }

    /// The edits for a click at `at`, which has been snapped. There are none while more clicks are needed.
    pub(super) fn place(
        &mut self,
        kind: &KindInfo,
        pointer: Pointer,
        at: DVec2,
    ) -> Result<Vec<Edit<usize>>, String> {
        let plan = self.plan.clone();
        let is_no_joint = |index| !plan.native(index).is_some_and(Native::is_joint);
        let is_same =
            |it| plan.thing(it).is_some() && plan.kind(it) == kind.name && plan.pose(it).0 == at;
        match kind.native {
            _ if kind.needs_points => {
                let is_at = |point: Option<&(DVec2, _)>| {
                    point.is_some_and(|it| it.0.distance(at) < pointer.reach)
                };
                let closes = self.sketch.len() > 2 && is_at(self.sketch.first());
                if closes || is_at(self.sketch.last()) {
                    return self.finish(kind, closes);
                }
                self.sketch.push((at, None));
                Ok(Vec::new())
            }
            _ if pointer.is_double => Ok(Vec::new()),
            Native::Link => {
                self.sketch.push((at, self.pick(pointer, is_no_joint)));
                Ok(self
                    .sketch
                    .as_slice()
                    .try_into()
                    .ok()
                    .map(|ends| self.tie(kind, ends))
                    .unwrap_or_default())
            }
            Native::Hinge | Native::Slider => self.mount(kind, pointer, at),
            Native::Shield => {
                let host = self
                    .pick(pointer, is_no_joint)
                    .ok_or("click the part or ball that the shield is to circle")?;
                Ok(vec![self.adding(kind, Vec::new(), vec![("around", host)], &[at])])
            }
            // `kugi.mirror` leaves balls alone.
            Native::Ball => {
                let image = self.is_mirrored(&[at]).then(|| at.with_x(2.0 * self.middle() - at.x));
                Ok([at]
                    .into_iter()
                    .chain(image)
                    .map(|it| self.adding(kind, position(it), Vec::new(), &[]))
                    .collect())
            }
            Native::Peg if (0..plan.declared.len()).any(is_same) => {
                Err(format!("there is a {} there already", kind.name))
            }
            _ => Ok(vec![self.adding(
                kind,
                [position(at), self.first_fields(kind, at)?].concat(),
                Vec::new(),
                &[at],
            )]),
        }
    }

    /// How thick a new wall or arc is. By default it would be a hairline.
    fn thickness(&self) -> Value {
        let radius = self.plan.machine.world().board.ball_radius;
        Value::Number(tidy(0.8 * grid(radius), radius / 10.0))
    }

    /// What a part needs, beside its place, to be of use at once.
    fn first_fields(&self, kind: &KindInfo, at: DVec2) -> Result<Fields, String> {
        let number = Value::Number;
        Ok(match &*kind.name {
            "flipper" if at.x > self.middle() => named([
                ("angle", number(210.0)),
                ("swing", number(-50.0)),
                ("key", Value::text("right")),
            ]),
            "flipper" => named([("angle", number(-30.0)), ("key", Value::text("left"))]),
            "booster" => {
                named([("vy", number(40.0 * grid(self.plan.machine.world().board.ball_radius)))])
            }
            "arc" => named([("to", number(180.0)), ("thickness", self.thickness())]),
            "label" => named([("text", Value::text("Text"))]),
            "picture" => {
                let first = self.plan.machine.sources().pictures().pop_first();
                named([(
                    "image",
                    Value::text(&first.ok_or("put a PNG, JPEG or SVG beside the level first")?),
                )])
            }
            _ => Vec::new(),
        })
    }

    /// Ends a wall or polygon.
    pub(super) fn finish(
        &mut self,
        kind: &KindInfo,
        closes: bool,
    ) -> Result<Vec<Edit<usize>>, String> {
        let (points, is_wall): (Arc<[DVec2]>, _) =
            (self.sketch.iter().map(|it| it.0).collect(), kind.native == Native::Wall);
        if points.len() < if is_wall { 2 } else { 3 } {
            return Ok(Vec::new());
        }
        self.sketch.clear();
        let mut fields = named([("points", Value::Points(points.clone()))]);
        fields.extend((is_wall && closes).then(|| ("closed".into(), Value::Bool(true))));
        fields.extend((&*kind.name == "wall").then(|| ("thickness".into(), self.thickness())));
        Ok(vec![self.adding(kind, fields, Vec::new(), &points)])
    }

    /// Only a body can be held by a joint.
    fn as_body(&self, index: usize) -> Option<Edit<usize>> {
        let (slot, native) = (self.plan.declared[index].slot()?, self.plan.native(index)?);
        let is_fixed =
            native.can_be_body() && self.plan.machine.world().physics.body_of(slot).is_none();
        is_fixed.then(|| Edit::Set(index, named([("mass", Value::Number(1.0))])))
    }

    fn mount(
        &self,
        kind: &KindInfo,
        pointer: Pointer,
        at: DVec2,
    ) -> Result<Vec<Edit<usize>>, String> {
        let plan = &self.plan;
        let part = self.pick(pointer, |it| plan.native(it).is_some_and(Native::can_be_body));
        let part = part.ok_or(format!(
            "click the peg, wall, polygon, box or arc that the {} is to hold",
            kind.name
        ))?;
        let mut hosts = vec![("part", part)];
        let is_body = |it: usize| {
            it != part
                && plan.get(it, Key::Mass) != Value::Nil
                && plan.native(it).is_some_and(Native::can_be_body)
        };
        hosts.extend(self.pick(pointer, is_body).map(|other| ("to", other)));
        let is_at_origin =
            plan.placement(part).is_some_and(|it| it.position.distance(at) < pointer.reach / 100.0);
        let fields = match kind.native {
            Native::Slider => {
                named([("angle", Value::Number(90.0)), ("spring", Value::Number(1.0))])
            }
            _ if is_at_origin => Vec::new(),
            _ => position(at),
        };
        Ok(self
            .as_body(part)
            .into_iter()
            .chain([self.adding(kind, fields, hosts, &[at])])
            .collect())
    }

    fn tie(&mut self, kind: &KindInfo, ends: [(DVec2, Option<usize>); 2]) -> Vec<Edit<usize>> {
        self.sketch.clear();
        let (mut fields, mut hosts) = (Fields::new(), Vec::new());
        for (name, (at, host)) in ["from", "to"].into_iter().zip(ends) {
            let Some(host) = host else {
                fields.push((name.into(), Value::Vector(at)));
                continue;
            };
            hosts.push((name, host));
            let offset =
                self.plan.placement(host).map(|it| it.to_local(at).map(|it| self.snap().tidy(it)));
            fields.extend(
                offset
                    .filter(|it| *it != DVec2::ZERO)
                    .map(|it| (format!("{name}_at").into(), Value::Vector(it))),
            );
        }
        // A link between two things that cannot move would do nothing.
        let is_free = |it: &(_, usize)| self.plan.get(it.1, Key::Mass) != Value::Nil;
        let hung = hosts
            .last()
            .filter(|_| &*kind.name != CHAIN && !hosts.iter().any(is_free))
            .and_then(|it| self.as_body(it.1));
        hung.into_iter().chain([self.adding(kind, fields, hosts, &ends.map(|it| it.0))]).collect()
    }
}
