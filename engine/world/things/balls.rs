//! Balls as a level sees them: making them, their fields, and their ends.

use std::sync::Arc;

use glam::DVec2;

use super::groups::{get_groups, set_groups};
use super::style::{get_style, is_of_style, set_style};
use crate::fault::Origin;
use crate::frame::Style;
use crate::physics::{BallState, BallTraits, Limit};
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;
use crate::world::schema::value::{Paint, Value};
use crate::world::{Identity, Thing, World, store};

const BALL_LIMIT: u64 = 2_000_000;

/// A ball. The order of the fields puts all that a frame reads in one cache line.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub(crate) struct Ball {
    pub trail: Trail,
    pub paint: Paint,
    pub style: Option<Arc<Style>>,
    /// A pocket has counted it, and takes it once its callbacks have run.
    pub pocketed: bool,
    pub visible: bool,
    /// A copy of what the physics knows, for drawing.
    pub parked: bool,
    pub identity: Identity,
}

const _: () = assert!(size_of::<Option<Ball>>() <= 128);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Trail {
    #[default]
    Off,
    On,
    Seconds(f64),
}

impl Trail {
    pub fn seconds(self) -> f64 {
        match self {
            Self::Off => 0.0,
            Self::On => 0.3,
            Self::Seconds(seconds) => seconds,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Pocketed,
    Lost,
    Removed,
}

/// A ball that is yet to be added.
#[derive(Clone, Debug, Default)]
pub(crate) struct BallDraft {
    pub ball: Ball,
    pub state: BallState,
    pub traits: BallTraits,
}

impl BallDraft {
    pub fn set(&mut self, key: Key, value: Value) {
        match (key, state_field(&mut self.state, key)) {
            (_, Some(field)) => *field = value.to_f64(),
            (Key::Name, _) => self.ball.identity.name = value.to_text(),
            (Key::Tag, _) => self.ball.identity.tag = value.to_text(),
            _ if is_trait(key) => set_trait(&mut self.traits, key, value),
            _ => self.ball.set_look(key, value),
        }
    }
}

impl Ball {
    fn set_look(&mut self, key: Key, value: Value) {
        match value {
            _ if is_of_style(key) => set_style(&mut self.style, key, value),
            Value::Bool(visible) if key == Key::Visible => self.visible = visible,
            Value::Paint(paint) => self.paint = paint,
            Value::Bool(on) => self.trail = if on { Trail::On } else { Trail::Off },
            Value::Number(seconds) => self.trail = Trail::Seconds(seconds),
            _ => {}
        }
    }
}

#[inline]
fn state_field(state: &mut BallState, key: Key) -> Option<&mut f64> {
    Some(match key {
        Key::X => &mut state.position.x,
        Key::Y => &mut state.position.y,
        Key::Vx => &mut state.velocity.x,
        Key::Vy => &mut state.velocity.y,
        Key::Spin => &mut state.spin,
        Key::Rotation => &mut state.angle,
        Key::Radius => &mut state.radius,
        Key::Mass => &mut state.mass,
        Key::Restitution => &mut state.restitution,
        Key::Friction => &mut state.friction,
        Key::Drag => &mut state.drag,
        _ => return None,
    })
}

fn is_trait(key: Key) -> bool {
    matches!(
        key,
        Key::GravityScale
            | Key::Ax
            | Key::Ay
            | Key::Rolling
            | Key::Group
            | Key::Ignores
            | Key::Enabled
    )
}

fn trait_field(traits: &mut BallTraits, key: Key) -> Option<&mut f64> {
    Some(match key {
        Key::GravityScale => &mut traits.gravity_scale,
        Key::Ax => &mut traits.acceleration.x,
        Key::Ay => &mut traits.acceleration.y,
        Key::Rolling => &mut traits.rolling,
        _ => return None,
    })
}

fn get_trait(mut traits: BallTraits, key: Key) -> Value {
    match trait_field(&mut traits, key) {
        Some(number) => Value::Number(*number),
        None if key == Key::Enabled => Value::Bool(!traits.parked),
        None => get_groups(traits.groups.as_deref(), key),
    }
}

fn set_trait(traits: &mut BallTraits, key: Key, value: Value) {
    match trait_field(traits, key) {
        Some(number) => *number = value.to_f64(),
        None if key == Key::Enabled => traits.parked = !value.is_true(),
        None => set_groups(&mut traits.groups, key, value),
    }
}

impl World {
    /// A ball with the board's defaults.
    pub fn draft_ball(&self, origin: Origin) -> BallDraft {
        let mut draft = BallDraft::default();
        for field in Native::Ball.own_fields() {
            if let Some(value) = field.initial_value(self.board.ball_radius) {
                draft.set(field.key, value);
            }
        }
        let (state, board) = (&mut draft.state, &self.board);
        (state.radius, state.restitution) = (board.ball_radius, board.restitution);
        (state.friction, state.drag) = (board.friction, board.drag);
        (draft.traits.rolling, draft.ball.identity.origin) = (board.rolling, origin);
        draft
    }

    pub fn add_ball(&mut self, mut draft: BallDraft) -> Result<usize, String> {
        draft.ball.parked = draft.traits.parked;
        let slot = self.admit_ball(&draft.state, draft.traits)?;
        let BallState { position, velocity, spin, .. } = draft.state;
        let motion = [velocity.x, velocity.y, spin, draft.ball.parked.into()];
        let shape = (&Arc::default(), None);
        self.enrol(Thing::Ball(slot), &mut draft.ball.identity, shape, position, motion);
        self.counts.spawned += 1;
        self.seat_ball(slot, draft.ball);
        self.enter_birth(slot);
        Ok(slot)
    }

    pub(in crate::world) fn admit_ball(
        &mut self,
        state: &BallState,
        traits: BallTraits,
    ) -> Result<usize, String> {
        if self.counts.live >= BALL_LIMIT {
            return Err("ball limit: a board may hold at most 2,000,000 balls".into());
        }
        self.least_radius = self.least_radius.min(state.radius);
        let slot = self.physics.add_ball(state).map_err(|limit| self.refusal(limit))?;
        if let Err(limit) = self.physics.set_ball_traits(slot, traits) {
            self.physics.remove_ball(slot);
            return Err(self.refusal(limit));
        }
        Ok(slot)
    }

    /// Words a limit, and bills the search that found it.
    fn refusal(&mut self, limit: Limit) -> String {
        if limit == Limit::Overlap {
            self.physics.add_effort(self.counts.live);
        }
        limit.to_string()
    }

    pub(in crate::world) fn seat_ball(&mut self, slot: usize, mut ball: Ball) {
        let name = ball.identity.name.take();
        self.effects.set_trail(slot, ball.trail.seconds());
        self.effects.forget_pose(Thing::Ball(slot));
        store(&mut self.balls, slot, ball);
        self.rename(Thing::Ball(slot), name);
        self.counts.live += 1;
    }

    pub fn remove_ball(&mut self, slot: usize, fate: Fate) {
        self.see_off(Thing::Ball(slot));
        let Some(ball) = self.balls.get_mut(slot).and_then(Option::take) else { return };
        self.enter_end(slot, fate);
        self.physics.remove_ball(slot);
        self.counts.live -= 1;
        *match if ball.pocketed { Fate::Pocketed } else { fate } {
            Fate::Pocketed => &mut self.counts.pocketed,
            Fate::Lost => &mut self.counts.lost,
            Fate::Removed => &mut self.counts.removed,
        } += 1;
    }

    /// Counts a ball under its pocket's name. However it is then removed, it was pocketed.
    pub fn claim_ball(&mut self, ball: usize, pocket: usize) {
        let Some(pocket) = self.part(pocket) else { return };
        let (name, id) = (pocket.pocket_name(), pocket.identity.id);
        self.enter_pocket(ball, &name, id);
        *self.pockets.entry(name).or_default() += 1;
        if let Some(ball) = &mut self.balls[ball] {
            ball.pocketed = true;
        }
    }

    #[inline]
    pub(in crate::world) fn get_of_ball(&self, slot: usize, key: Key) -> Value {
        let mut state = self.physics.ball(slot);
        match (key, self.ball(slot)) {
            (Key::Speed, _) => Value::Number(state.velocity.length()),
            (Key::Color, Some(ball)) => Value::Paint(ball.paint.clone()),
            (Key::Trail, Some(Ball { trail: Trail::Seconds(seconds), .. })) => {
                Value::Number(*seconds)
            }
            (Key::Trail, Some(ball)) => Value::Bool(ball.trail == Trail::On),
            (Key::Visible, Some(ball)) => Value::Bool(ball.visible),
            (_, Some(ball)) if is_of_style(key) => get_style(ball.style.as_deref(), key),
            _ if is_trait(key) => get_trait(self.physics.ball_traits(slot), key),
            _ => state_field(&mut state, key).copied().into(),
        }
    }

    #[inline]
    pub(in crate::world) fn set_of_ball(
        &mut self,
        slot: usize,
        key: Key,
        value: Value,
    ) -> Result<(), String> {
        if state_field(&mut BallState::default(), key).is_some() {
            let mut state = self.physics.ball(slot);
            state_field(&mut state, key).into_iter().for_each(|field| *field = value.to_f64());
            return self.change_ball(slot, &state);
        }
        if is_trait(key) {
            let mut traits = self.physics.ball_traits(slot);
            set_trait(&mut traits, key, value);
            let parked = traits.parked;
            self.physics.set_ball_traits(slot, traits).map_err(|limit| self.refusal(limit))?;
            if let Some(ball) = self.balls[slot].as_mut().filter(|ball| ball.parked != parked) {
                ball.parked = parked;
                self.effects.forget_pose(Thing::Ball(slot));
            }
        } else if let Some(ball) = &mut self.balls[slot] {
            ball.set_look(key, value);
            if key == Key::Trail {
                self.effects.set_trail(slot, ball.trail.seconds());
            }
        }
        Ok(())
    }

    pub(in crate::world) fn change_ball(
        &mut self,
        slot: usize,
        state: &BallState,
    ) -> Result<(), String> {
        if self.effects.shown
            && self.physics.ball_pose(slot).0.distance(state.position) > 4.0 * state.radius
        {
            self.effects.forget_pose(Thing::Ball(slot));
        }
        self.least_radius = self.least_radius.min(state.radius);
        self.physics.set_ball(slot, state).map_err(|limit| self.refusal(limit))
    }

    /// The balls that are now inside a sensor or pocket, by rising id.
    pub fn balls_inside(&self, sensor: usize) -> Vec<usize> {
        let mut inside: Vec<_> =
            self.physics.balls_inside(sensor).into_iter().map(|it| it as usize).collect();
        inside.sort_by_key(|&slot| self.ball(slot).map(|ball| ball.identity.id));
        inside
    }

    pub fn push_ball(&mut self, slot: usize, impulse: DVec2) -> Result<(), String> {
        let mut state = self.physics.ball(slot);
        state.velocity += impulse / state.mass;
        self.change_ball(slot, &state)
    }

    /// The balls whose centres are within `radius` of a point, by rising id.
    pub fn balls_near(&mut self, center: DVec2, radius: f64) -> Vec<usize> {
        let overlapping = self.physics.balls_overlapping(center, radius);
        // A search goes through the cells that it covers, or all the balls if those are fewer.
        let cells = (radius / self.least_radius).powi(2).min(self.balls.len() as f64);
        self.physics.add_effort(cells as u64 / 8 + overlapping.len() as u64);
        let mut near: Vec<_> = overlapping
            .into_iter()
            .map(|slot| slot as usize)
            .filter(|&slot| self.physics.ball_pose(slot).0.distance(center) <= radius)
            .collect();
        near.sort_by_key(|&slot| self.ball(slot).map(|ball| ball.identity.id));
        near
    }

    /// Serves `kugi.predict`.
    pub fn forecast(
        &mut self,
        ball: BallDraft,
        ticks: u64,
        bounces: u64,
    ) -> Result<Vec<DVec2>, String> {
        let gravity = self.board.gravity_on(&ball.traits);
        let is_pocket = |solid| self.part(solid).is_some_and(|part| part.native == Native::Pocket);
        let (points, work) = (self.physics)
            .forecast((&ball.state, ball.traits), (ticks, bounces), is_pocket, |it| {
                self.board.loses_under(it, gravity)
            })
            .map_err(|limit| limit.to_string())?;
        self.physics.add_effort(4 * work);
        Ok(points)
    }
}
