//! What is under the pointer.

use glam::DVec2;

use crate::frame::layer_of;
use crate::physics::{Host, Role, unrotate};
use crate::world::schema::kinds::Native;
use crate::world::things::form::Form;
use crate::world::{Part, Thing, World};

/// What dragging a thing does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Drag {
    /// It is an edit.
    Move,
    /// It is play, as with a ball or a body that has joints.
    Hold,
    /// It is an edit of a body, which would fall unless it were held too.
    Carry,
    Nothing,
}

/// A thing, or one point of it, taken hold of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grab {
    pub id: u64,
    pub native: Native,
    pub drag: Drag,
    /// Which point of a wall or polygon is held, counted from 1.
    pub point: Option<u32>,
    /// A ball's place, a part's home or the point, as a command gives them.
    pub start: DVec2,
    /// The rotation of the frame that `start` is measured in.
    rotation: DVec2,
}

impl Grab {
    /// Where `start` goes when the pointer has moved by `shift` on the board.
    pub fn moved_by(&self, shift: DVec2) -> DVec2 {
        self.start + unrotate(self.rotation, shift)
    }
}

impl World {
    /// The ball, point or part within `reach` of a place. Small and solid things go before those
    /// that they lie on.
    pub fn pick(&self, at: DVec2, reach: f64) -> Option<Grab> {
        let gap = |slot: usize| {
            let (center, _, radius) = self.physics.ball_pose(slot);
            center.distance(at) - radius
        };
        let near = self.physics.balls_overlapping(at, reach).into_iter().map(|slot| slot as usize);
        let balls = near.filter_map(|slot| {
            let ball = self.ball(slot).filter(|ball| ball.visible)?;
            let (id, start) = (ball.identity.id, self.position(Thing::Ball(slot)));
            let grab = Grab {
                id,
                native: Native::Ball,
                drag: Drag::Hold,
                point: None,
                start,
                rotation: DVec2::X,
            };
            Some((if gap(slot) <= 0.0 { 0 } else { 2 }, gap(slot).max(0.0), grab))
        });
        let parts = self.parts().rev().filter(|&(slot, part)| self.is_within_reach(slot, part));
        let parts = parts.filter_map(|(slot, part)| self.pick_part(slot, part, at, reach));
        balls
            .chain(parts)
            .min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map(|(_, _, grab)| grab)
    }

    /// Whether the pointer can take hold of a part.
    pub fn is_within_reach(&self, slot: usize, part: &Part) -> bool {
        // A backdrop would be under the pointer wherever nothing else was.
        let is_backdrop = part.native == Native::Picture && layer_of(&part.style) < 0;
        let is_locked =
            part.locked.unwrap_or(is_backdrop || self.board.locked && part.is_scenery());
        part.visible && part.enabled && !is_locked && self.anchor_of(slot).is_none()
    }

    /// The slot of the part within `reach` of a place, among some, in the same order. It ignores balls.
    pub fn pick_among(
        &self,
        at: DVec2,
        reach: f64,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let parts = self.parts().rev().filter(|&(slot, _)| wanted(slot));
        let near =
            parts.filter_map(|(slot, it)| Some((self.pick_part(slot, it, at, reach)?, slot)));
        near.min_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(_, slot)| slot)
    }

    /// The rotation of the frame that a part's `x` and `y` are measured in.
    pub fn rotation_of_home(&self, slot: usize) -> DVec2 {
        match self.physics.solid_traits(slot).host {
            Some(Host::Solid(parent)) => self.physics.placement(parent).rotation,
            _ => DVec2::X,
        }
    }

    /// The centre and half the size of a part that has no outline. A label's is only a guess.
    pub fn box_of(&self, part: &Part) -> Option<(DVec2, DVec2)> {
        Some(match &part.form {
            Form::Label { text, size, align } => {
                let wrap = part.style.as_ref().and_then(|style| style.wrap).unwrap_or(f64::MAX);
                let widths = || text.lines().map(|line| 0.6 * size * line.chars().count() as f64);
                let rows: f64 = widths().map(|width| (width / wrap).ceil().max(1.0)).sum();
                let half =
                    DVec2::new(widths().fold(0.0, f64::max).min(wrap) / 2.0, 0.6 * rows * size);
                (DVec2::X * half.x * (1.0 - f64::from(*align as u8)), half)
            }
            Form::Picture { .. } => (DVec2::ZERO, self.picture_size(part).as_dvec2() / 2.0),
            Form::Emitter(emitter) => {
                (DVec2::ZERO, 1.5 * self.board.ball_radius + DVec2::Y * emitter.spread / 2.0)
            }
            _ => return None,
        })
    }

    /// How far a point in a part's own frame is outside it.
    pub(super) fn distance_from(&self, slot: usize, part: &Part, local: DVec2) -> f64 {
        match self.box_of(part) {
            Some((center, half)) => ((local - center).abs() - half).max_element(),
            None => self.physics.solid_traits(slot).outline.distance(local),
        }
    }

    /// The lowest rank wins, and then the least distance.
    fn pick_part(
        &self,
        slot: usize,
        part: &Part,
        at: DVec2,
        reach: f64,
    ) -> Option<(u8, f64, Grab)> {
        let (placement, state) = (self.physics.placement(slot), self.physics.solid_traits(slot));
        let (local, id, native) = (placement.to_local(at), part.identity.id, part.native);
        if native.is_joint() {
            let (distance, is_mount) = (self.joint_distance(slot, part, at), self.is_mount(part));
            let drag = if is_mount { Drag::Move } else { Drag::Nothing };
            let grab =
                Grab { id, native, drag, point: None, start: part.home.0, rotation: DVec2::X };
            let rank = if is_mount && native == Native::Hinge { 0 } else { 4 };
            return (distance <= reach).then_some((rank, distance.max(0.0), grab));
        }
        let body = self.physics.body_of(slot);
        let is_pulled = body.is_some() && self.physics.is_jointed(Host::Solid(slot));
        let behind = if state.role == Role::Ghost && native != Native::Emitter { 4 } else { 0 };
        let points = part.form.points().into_iter().flat_map(|points| points.iter().zip(1..));
        let nearest = points.min_by(|a, b| a.0.distance(local).total_cmp(&b.0.distance(local)));
        if let Some((&start, point)) =
            nearest.filter(|(point, _)| point.distance(local) <= reach && !is_pulled)
        {
            let grab = Grab {
                id,
                native,
                drag: Drag::Move,
                point: Some(point),
                start,
                rotation: placement.rotation,
            };
            return Some((1 + behind, start.distance(local), grab));
        }
        let distance = self.distance_from(slot, part, local);
        let is_area = matches!(
            part.form,
            Form::Polygon { .. } | Form::Box { .. } | Form::Region { .. } | Form::Picture { .. }
        );
        let rank = if is_area { 3 } else { 1 + u8::from(distance > 0.0) };
        let (id, drag, start, rotation) = match body {
            _ if is_pulled => (id, Drag::Hold, at, DVec2::X),
            // A body is taken as a whole.
            Some(body) => (
                self.part(body)?.identity.id,
                Drag::Carry,
                self.position(Thing::Part(body)),
                DVec2::X,
            ),
            None if native == Native::Car => (id, Drag::Move, placement.position, DVec2::X),
            None => (id, Drag::Move, part.home.0, self.rotation_of_home(slot)),
        };
        let grab = Grab { id, native, drag, point: None, start, rotation };
        (distance <= reach).then_some((rank + behind, distance.max(0.0), grab))
    }
}
