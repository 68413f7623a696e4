//! The board: its size, edges and gravity, the defaults for balls, and when a ball is lost.

use std::sync::Arc;

use glam::DVec2;

use super::style::{material_named, name_of_material};
use crate::fault::Origin;
use crate::frame::{Edges, Material};
use crate::physics::{BallState, BallTraits, Host, Outline, SolidState};
use crate::world::backend::Backend;
use crate::world::schema::field::{HUGE, Key, REFERENCE_RADIUS};
use crate::world::schema::kinds::Native;
use crate::world::schema::value::{Paint, Value};
use crate::world::{Identity, Thing, World};

#[derive(Default)]
pub(crate) struct Board {
    pub identity: Identity,
    /// The level has called `kugi.board`.
    pub declared: bool,
    pub title: Option<Arc<str>>,
    pub size: DVec2,
    /// Gravity as the script wrote it, to be read back in the same form.
    gravity: Value,
    pub edges: Edges,
    pub background: Paint,
    pub material: Material,
    pub bleed: bool,
    pub locked: bool,
    pub max_speed: f64,
    pub ball_radius: f64,
    pub restitution: f64,
    pub friction: f64,
    pub drag: f64,
    pub rolling: f64,
    edge_solids: Vec<usize>,
}

const EDGES: [(&str, Edges); 3] =
    [("sides", Edges::Sides), ("box", Edges::Box), ("none", Edges::None)];

impl Board {
    pub(in crate::world) fn new(origin: Origin) -> Self {
        let mut board =
            Self { identity: Identity { origin, ..Identity::default() }, ..Self::default() };
        board.set_defaults(REFERENCE_RADIUS);
        board
    }

    fn set_defaults(&mut self, ball_radius: f64) {
        for field in Native::Board.own_fields() {
            if let Some(value) = field.initial_value(ball_radius) {
                self.set(field.key, value);
            }
        }
    }

    pub fn gravity(&self) -> DVec2 {
        match self.gravity {
            Value::Vector(gravity) => gravity,
            ref downwards => DVec2::new(0.0, 0.0 - downwards.to_f64()),
        }
    }

    pub(in crate::world) fn get(&self, key: Key) -> Value {
        Value::Number(match key {
            Key::Width => self.size.x,
            Key::Height => self.size.y,
            Key::MaxSpeed => self.max_speed,
            Key::BallRadius => self.ball_radius,
            Key::Restitution => self.restitution,
            Key::Friction => self.friction,
            Key::Drag => self.drag,
            Key::Rolling => self.rolling,
            Key::Material => return name_of_material(self.material),
            Key::Bleed => return Value::Bool(self.bleed),
            Key::Locked => return Value::Bool(self.locked),
            Key::Title => return (&self.title).into(),
            Key::Gravity => return self.gravity.clone(),
            Key::Color => return Value::Paint(self.background.clone()),
            Key::Edges => return Value::text(EDGES[self.edges as usize].0),
            _ => return Value::Nil,
        })
    }

    fn set(&mut self, key: Key, value: Value) {
        let number = value.to_f64();
        match (key, value) {
            (Key::Width, _) => self.size.x = number,
            (Key::Height, _) => self.size.y = number,
            (Key::MaxSpeed, _) => self.max_speed = number,
            (Key::BallRadius, _) => self.ball_radius = number,
            (Key::Restitution, _) => self.restitution = number,
            (Key::Friction, _) => self.friction = number,
            (Key::Drag, _) => self.drag = number,
            (Key::Rolling, _) => self.rolling = number,
            (Key::Material, name) => self.material = material_named(&name).unwrap_or_default(),
            (Key::Bleed, bleed) => self.bleed = bleed.is_true(),
            (Key::Locked, locked) => self.locked = locked.is_true(),
            (Key::Title, title) => self.title = title.to_text(),
            (Key::Gravity, gravity) => self.gravity = gravity,
            (Key::Color, Value::Paint(paint)) => self.background = paint,
            (Key::Edges, Value::Text(name)) => {
                self.edges = EDGES
                    .iter()
                    .find(|(known, _)| **known == *name)
                    .map_or(Edges::Sides, |edges| edges.1);
            }
            _ => {}
        }
    }

    fn edge_lines(&self) -> Vec<[DVec2; 2]> {
        let DVec2 { x: width, y: height } = self.size;
        let upright = |x, bottom, top| [DVec2::new(x, bottom), DVec2::new(x, top)];
        let level = |y| [DVec2::new(0.0, y), DVec2::new(width, y)];
        // Higher than the speed limit lets a ball fly, and lower than it can be without being lost.
        let (bottom, top) = (-2.0 * width.max(height), height + HUGE * self.ball_radius);
        match self.edges {
            Edges::None => Vec::new(),
            Edges::Sides => vec![upright(0.0, bottom, top), upright(width, bottom, top)],
            Edges::Box => vec![
                upright(0.0, 0.0, height),
                upright(width, 0.0, height),
                level(0.0),
                level(height),
            ],
        }
    }

    /// The acceleration of a ball in flight.
    pub fn gravity_on(&self, traits: &BallTraits) -> DVec2 {
        self.gravity() * traits.gravity_scale + traits.acceleration
    }

    /// Wholly past the edge that its gravity points at, or far past one that it does not pull back from.
    pub fn loses_under(&self, ball: &BallState, gravity: DVec2) -> bool {
        let sides = [
            (DVec2::NEG_X, 0.0),
            (DVec2::NEG_Y, 0.0),
            (DVec2::X, self.size.x),
            (DVec2::Y, self.size.y),
        ];
        sides.into_iter().any(|(outwards, edge)| {
            let (beyond, pull) = (ball.position.dot(outwards) - edge, gravity.dot(outwards));
            let downhill = pull > 0.0 && pull >= gravity.abs().max_element();
            if downhill {
                beyond > ball.radius
            } else {
                pull >= 0.0 && beyond > self.size.max_element()
            }
        })
    }
}

impl World {
    /// Serves `kugi.board`.
    pub fn declare_board(
        &mut self,
        values: Vec<(Key, Value)>,
        origin: Origin,
    ) -> Result<(), String> {
        if self.board.declared {
            return Err(
                "kugi.board can be called only once; write to the handle that it returned".into()
            );
        }
        if self.counts.spawned > 0 || !self.parts.is_empty() || !self.loading {
            return Err("kugi.board must come before any part or ball".into());
        }
        let radius = values.iter().find(|(key, _)| *key == Key::BallRadius);
        self.board.set_defaults(radius.map_or(REFERENCE_RADIUS, |(_, radius)| radius.to_f64()));
        (self.board.declared, self.board.identity.origin) = (true, origin);
        for (key, value) in values {
            match key {
                Key::Name | Key::Tag => self.set(Thing::Board, key, value)?,
                _ => self.board.set(key, value),
            }
        }
        self.restart_physics();
        Ok(())
    }

    /// Makes the physics anew for a board that is still empty.
    pub(in crate::world) fn restart_physics(&mut self) {
        let mut physics =
            Backend::new(self.rules, self.board.size, self.board.ball_radius, self.board.max_speed);
        physics.set_seed(self.random.physics_seed);
        physics.set_usual_material(self.board.restitution, self.board.friction);
        physics.start_at(self.physics.tick());
        // With no ball yet, no gravity is too strong.
        physics.set_gravity(self.board.gravity()).ok();
        self.physics = physics;
        self.board.edge_solids.clear();
        self.build_edges();
    }

    fn build_edges(&mut self) {
        for solid in std::mem::take(&mut self.board.edge_solids) {
            self.physics.remove_solid(solid);
        }
        for line in self.board.edge_lines() {
            let outline = Outline::Line {
                points: line.into(),
                closed: false,
                thickness: 0.0,
                one_way: false,
            };
            self.board
                .edge_solids
                .push(self.physics.add_solid(SolidState { outline, ..SolidState::default() }));
        }
    }

    pub(in crate::world) fn set_of_board(&mut self, key: Key, value: Value) -> Result<(), String> {
        let old = self.board.get(key);
        if old == value {
            return Ok(());
        }
        self.board.set(key, value);
        match key {
            Key::Gravity => {
                if let Err(limit) = self.physics.set_gravity(self.board.gravity()) {
                    self.board.set(key, old);
                    return Err(limit.to_string());
                }
            }
            Key::Width | Key::Height | Key::Edges => {
                self.physics.set_extent(self.board.size);
                self.build_edges();
            }
            Key::Restitution | Key::Friction => {
                self.physics.set_usual_material(self.board.restitution, self.board.friction)
            }
            Key::Material => self.effects.scenery = None,
            Key::MaxSpeed => self.physics.set_max_speed(self.board.max_speed),
            _ => {}
        }
        Ok(())
    }

    pub fn is_off_board(&self, ball: usize) -> bool {
        let traits = self.physics.ball_traits(ball);
        !traits.parked
            && self.board.loses_under(&self.physics.ball(ball), self.board.gravity_on(&traits))
    }

    /// The slots of the balls that are lost, by rising id.
    #[inline]
    pub fn lost_balls(&mut self) -> Vec<usize> {
        self.physics.find_strays(&mut self.strays);
        if self.strays.is_empty() {
            return Vec::new();
        }
        let strays = self.strays.iter().map(|&slot| slot as usize);
        let mut lost: Vec<_> = strays.filter(|&slot| self.is_off_board(slot)).collect();
        self.physics.drop_tethered(&mut lost, Host::Ball);
        lost.sort_by_key(|&slot| self.ball(slot).map(|ball| ball.identity.id));
        lost
    }
}
