//! Bodies as a level sees them: a part's mass and motion, pushing one, and when one is lost.

use glam::DVec2;

use super::form::Form;
use super::parts::Part;
use crate::physics::{BallState, Body, Freedom, Host, Outline, SolidState, crosses_itself};
use crate::world::World;
use crate::world::schema::field::Key;
use crate::world::schema::value::Value;

/// Each edge is checked against every other.
const MOST_CORNERS: usize = 500;

/// The fields that make a part a body. The others are kept while it has no mass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Weight {
    mass: Option<f64>,
    inertia: Option<f64>,
    drag: f64,
    gravity_scale: f64,
}

const WEIGHTLESS: Weight = Weight { mass: None, inertia: None, drag: 0.0, gravity_scale: 1.0 };

impl Part {
    fn weight(&self) -> Weight {
        self.weight.as_deref().copied().unwrap_or(WEIGHTLESS)
    }

    pub fn has_mass(&self) -> bool {
        self.weight().mass.is_some()
    }

    pub(super) fn get_weight(&self, key: Key) -> Value {
        let Weight { mass, inertia, drag, gravity_scale } = self.weight();
        match key {
            Key::Mass => mass.into(),
            Key::Inertia => inertia.into(),
            Key::Drag => Value::Number(drag),
            _ => Value::Number(gravity_scale),
        }
    }

    pub(super) fn set_weight(&mut self, key: Key, value: &Value) {
        let mut weight = self.weight();
        match key {
            Key::Mass => weight.mass = value.number(),
            Key::Inertia => weight.inertia = value.number(),
            Key::Drag => weight.drag = value.to_f64(),
            _ => weight.gravity_scale = value.to_f64(),
        }
        self.weight = (weight != WEIGHTLESS).then(|| Box::new(weight));
    }

    pub(super) fn freedom(&self) -> Freedom {
        let Weight { mass, inertia, drag, gravity_scale } = self.weight();
        mass.map_or(Freedom::Fixed, |mass| {
            Freedom::Body(Body { mass, inertia, drag, gravity_scale })
        })
    }
}

impl World {
    /// Checks a part that may be a body, after `key` has been written or with `None` when it is new.
    pub(super) fn check_body(
        &self,
        part: &Part,
        state: &mut SolidState,
        key: Option<Key>,
    ) -> Result<(), String> {
        let is_in_body = |host: Host| matches!(host, Host::Solid(it) if self.physics.body_of(it).is_some() || self.part(it).is_some_and(Part::has_mass));
        let is_joining = matches!(key, None | Some(Key::Mass | Key::Parent));
        if is_joining && part.has_mass() && !state.host.is_none_or(is_in_body) {
            return Err("a part with a 'mass' moves freely, so its 'parent' can only be a body; to hang it on something, use a hinge".into());
        }
        if let (Outline::Polygon { points }, None | Some(Key::Mass | Key::Points)) =
            (&state.outline, key)
        {
            if part.has_mass() && points.len() > MOST_CORNERS {
                return Err(
                    "point limit: a polygon with a 'mass' may have at most 500 'points'".into()
                );
            } else if part.has_mass() && crosses_itself(points) {
                return Err(
                    "the 'points' of a polygon with a 'mass' must not make edges that cross".into(),
                );
            }
        }
        if !part.has_mass() || state.host.is_some() {
            let moves = (state.velocity, state.spin) != (DVec2::ZERO, 0.0);
            if moves && matches!(key, None | Some(Key::Vx | Key::Vy | Key::Spin)) {
                return Err(
                    "only a part with a 'mass' and no 'parent' has its own 'vx', 'vy' and 'spin'"
                        .into(),
                );
            }
            (state.velocity, state.spin) = (DVec2::ZERO, 0.0);
        }
        Ok(())
    }

    /// Bills the search for edges that cross, and the measuring of the part that a joint holds.
    pub(super) fn bill_checks(&mut self, part: &Part) {
        if let Some(Host::Solid(held)) = part.joint().and_then(|joint| joint.anchors[0].host) {
            self.physics.add_effort(self.physics.solid_traits(held).outline.complexity() as u64);
        }
        if let (Form::Polygon { points }, true) = (&part.form, part.has_mass()) {
            self.physics.add_effort(points.len().min(MOST_CORNERS).pow(2) as u64 / 8);
        }
    }

    /// Serves a part's `push`.
    pub fn push_part(
        &mut self,
        slot: usize,
        impulse: DVec2,
        point: Option<DVec2>,
    ) -> Result<(), String> {
        if self.physics.body_of(slot).is_some() {
            self.physics.push_body(slot, impulse, point);
        } else if self.part(slot).is_some_and(|part| part.enabled) {
            return Err("push: only a part with a 'mass' can be pushed".into());
        }
        Ok(())
    }

    /// Removes the bodies that have left the board as a lost ball would. Returns whether there were any.
    #[inline]
    pub fn remove_lost_bodies(&mut self) -> bool {
        if self.physics.awake_bodies().is_empty() {
            return false;
        }
        let is_lost = |&body: &usize| {
            let bound = self.physics.body_bound(body);
            let gravity =
                self.board.gravity() * self.part(body).map_or(1.0, |it| it.weight().gravity_scale);
            bound.is_some_and(|(position, radius)| {
                self.board
                    .loses_under(&BallState { position, radius, ..BallState::default() }, gravity)
            })
        };
        let mut lost: Vec<_> =
            self.physics.awake_bodies().iter().map(|&it| it as usize).filter(is_lost).collect();
        if !lost.is_empty() {
            self.physics.drop_tethered(&mut lost, Host::Solid);
            lost.iter().for_each(|&slot| self.remove_part(slot));
        }
        !lost.is_empty()
    }
}
