//! A scene in Box2D, through its C interface.
//!
//! Every call is safe for the same reason: the ids are of this world, which lives until the drop,
//! and each pointer is to a local that outlives the call.

use boxdd_sys::ffi::*;

use crate::Peer;
use crate::scene::{Ball, DRUM_SPIN, PEG_RADIUS, Point, Scene};

pub struct Box2d {
    world: b2WorldId,
    balls: Vec<b2BodyId>,
}

fn vector([x, y]: Point) -> b2Vec2 {
    b2Vec2 { x: x as f32, y: y as f32 }
}

impl Peer for Box2d {
    fn new(scene: &Scene, continuous: bool) -> Self {
        // SAFETY: see the top of the file.
        unsafe {
            let mut settings = b2DefaultWorldDef();
            (settings.gravity, settings.enableContinuous) =
                (vector([0.0, -scene.gravity]), continuous);
            settings.enableSleep = scene.comes_to_rest();
            if scene.restitution == 1.0 {
                settings.restitutionThreshold = 0.0;
            }
            let world = b2CreateWorld(&settings);
            let mut shape = b2DefaultShapeDef();
            (shape.material.restitution, shape.material.friction) =
                (scene.restitution as f32, scene.friction as f32);
            let add_segments = |body, segments: &[[Point; 2]]| {
                for &[a, b] in segments {
                    b2CreateSegmentShape(
                        body,
                        &shape,
                        &b2Segment { point1: vector(a), point2: vector(b) },
                    );
                }
            };

            let ground = b2CreateBody(world, &b2DefaultBodyDef());
            add_segments(ground, &scene.walls());
            for &peg in &scene.pegs {
                b2CreateCircleShape(
                    ground,
                    &shape,
                    &b2Circle { center: vector(peg), radius: PEG_RADIUS as f32 },
                );
            }
            if !scene.drum.is_empty() {
                let mut drum = b2DefaultBodyDef();
                (drum.type_, drum.angularVelocity) =
                    (b2BodyType_b2_kinematicBody, DRUM_SPIN as f32);
                drum.position = vector([scene.width / 2.0, scene.height / 2.0]);
                add_segments(b2CreateBody(world, &drum), &scene.drum);
            }
            let balls = scene.balls.iter().enumerate().map(|(index, ball)| {
                let mut body = b2DefaultBodyDef();
                (body.type_, body.userData) = (b2BodyType_b2_dynamicBody, index as *mut _);
                (body.position, body.linearVelocity) =
                    (vector([ball.x, ball.y]), vector([ball.vx, ball.vy]));
                let body = b2CreateBody(world, &body);
                b2CreateCircleShape(
                    body,
                    &shape,
                    &b2Circle { center: vector([0.0; 2]), radius: scene.radius as f32 },
                );
                body
            });
            let balls = balls.collect();
            b2World_RebuildStaticTree(world);
            Self { world, balls }
        }
    }

    fn step(&mut self, dt: f32) {
        // SAFETY: see the top of the file.
        unsafe { b2World_Step(self.world, dt, 4) }
    }

    fn ball(&self, index: usize) -> Ball {
        // SAFETY: see the top of the file.
        let (at, velocity) = unsafe {
            (b2Body_GetPosition(self.balls[index]), b2Body_GetLinearVelocity(self.balls[index]))
        };
        Ball { x: at.x.into(), y: at.y.into(), vx: velocity.x.into(), vy: velocity.y.into() }
    }

    fn put(&mut self, index: usize, x: f64, y: f64) {
        // SAFETY: see the top of the file.
        unsafe {
            b2Body_SetTransform(self.balls[index], vector([x, y]), b2Rot { c: 1.0, s: 0.0 });
            b2Body_SetLinearVelocity(self.balls[index], vector([0.0; 2]));
            b2Body_SetAngularVelocity(self.balls[index], 0.0);
        }
    }

    fn find_below(&self, y: f64, found: &mut Vec<usize>) {
        // SAFETY: the events stay valid until the next step.
        unsafe {
            let events = b2World_GetBodyEvents(self.world);
            let moves = (0..events.moveCount as usize).map(|index| &*events.moveEvents.add(index));
            found.extend(
                moves
                    .filter(|event| event.transform.p.y < y as f32)
                    .map(|event| event.userData as usize),
            );
        }
    }
}

impl Drop for Box2d {
    fn drop(&mut self) {
        // SAFETY: see the top of the file.
        unsafe { b2DestroyWorld(self.world) }
    }
}
