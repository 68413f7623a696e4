//! A scene in Box2D, through its C interface.
//!
//! Every call is safe for the same reason: the ids are of this world, which lives until the drop,
//! and each pointer is to a local that outlives the call.

use boxdd_sys::ffi::*;

use crate::Peer;
use crate::mechanisms::{Mechanisms, Pose};
use crate::movers::{ARM_RADIUS, ARM_TIPS, SPINNER_SPIN};
use crate::scene::{Ball, DRUM_SPIN, PEG_RADIUS, Point, Scene};

/// The collision category that balls pass through.
const FENCE: u64 = 2;

pub struct Box2d {
    world: b2WorldId,
    balls: Vec<b2BodyId>,
    blocks: Vec<b2BodyId>,
    sways: Vec<b2BodyId>,
}

fn vector([x, y]: Point) -> b2Vec2 {
    b2Vec2 { x: x as f32, y: y as f32 }
}

fn rotation(angle: f64) -> b2Rot {
    b2Rot { c: angle.cos() as f32, s: angle.sin() as f32 }
}

fn circle(center: Point, radius: f64) -> b2Circle {
    b2Circle { center: vector(center), radius: radius as f32 }
}

fn add_kinematic(world: b2WorldId, at: Point, spin: f64) -> b2BodyId {
    // SAFETY: see the top of the file.
    unsafe {
        let mut body = b2DefaultBodyDef();
        body.type_ = b2BodyType_b2_kinematicBody;
        (body.position, body.angularVelocity) = (vector(at), spin as f32);
        b2CreateBody(world, &body)
    }
}

/// Returns the bodies of the swaying pegs.
fn add_movers(world: b2WorldId, shape: b2ShapeDef, scene: &Scene) -> Vec<b2BodyId> {
    for &hinge in &scene.spinners {
        let body = add_kinematic(world, hinge, SPINNER_SPIN);
        for tip in ARM_TIPS {
            let [center1, center2] = [[0.0; 2], tip].map(vector);
            let arm = b2Capsule { center1, center2, radius: ARM_RADIUS as f32 };
            // SAFETY: see the top of the file.
            unsafe { b2CreateCapsuleShape(body, &shape, &arm) };
        }
    }
    let sways = scene.sways.iter().map(|sway| {
        let body = add_kinematic(world, sway.at(0.0), 0.0);
        // SAFETY: see the top of the file.
        unsafe { b2CreateCircleShape(body, &shape, &circle([0.0; 2], sway.radius)) };
        body
    });
    sways.collect()
}

/// Returns the bodies of the blocks.
fn add_mechanisms(world: b2WorldId, shape: b2ShapeDef, mechanisms: &Mechanisms) -> Vec<b2BodyId> {
    // SAFETY: see the top of the file.
    unsafe {
        let add_box = |body: b2BodyDef, shape: b2ShapeDef, [width, height]: Point| {
            let body = b2CreateBody(world, &body);
            b2CreatePolygonShape(body, &shape, &b2MakeBox(width as f32 / 2.0, height as f32 / 2.0));
            body
        };
        let mut fence = shape;
        fence.filter.categoryBits = FENCE;
        for &[at, size] in &mechanisms.fences {
            add_box(b2BodyDef { position: vector(at), ..b2DefaultBodyDef() }, fence, size);
        }
        let blocks = mechanisms.blocks.iter().map(|block| {
            let mut body = b2DefaultBodyDef();
            body.type_ = b2BodyType_b2_dynamicBody;
            (body.position, body.rotation) = (vector(block.pose.at), rotation(block.pose.angle));
            add_box(body, b2ShapeDef { density: block.density() as f32, ..shape }, block.size)
        });
        let blocks: Vec<_> = blocks.collect();

        // Not the body with the sides, or what is hinged to it would pass through them.
        let board = b2CreateBody(world, &b2DefaultBodyDef());
        for hinge in &mechanisms.hinges {
            let end = |block: usize| (blocks[block], mechanisms.blocks[block].pose.local(hinge.at));
            let ((a, on_a), (b, on_b)) =
                (hinge.to.map_or((board, hinge.at), end), end(hinge.block));
            let mut joint = b2DefaultRevoluteJointDef();
            (joint.base.bodyIdA, joint.base.localFrameA.p) = (a, vector(on_a));
            (joint.base.bodyIdB, joint.base.localFrameB.p) = (b, vector(on_b));
            if let Some(stop) = hinge.stop {
                let stop = stop.to_radians() as f32;
                (joint.enableLimit, joint.lowerAngle, joint.upperAngle) = (true, -stop, stop);
            }
            b2CreateRevoluteJoint(world, &joint);
        }
        blocks
    }
}

impl Peer for Box2d {
    fn new(scene: &Scene, continuous: bool) -> Self {
        // SAFETY: see the top of the file.
        unsafe {
            let mut settings = b2DefaultWorldDef();
            (settings.gravity, settings.enableContinuous) =
                (vector([0.0, -scene.gravity]), continuous);
            settings.enableSleep = scene.comes_to_rest();
            // With more than one, it starts its own scheduler.
            settings.workerCount = scene.threads() as i32;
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
                b2CreateCircleShape(ground, &shape, &circle(peg, PEG_RADIUS));
            }
            if !scene.drum.is_empty() {
                let middle = [scene.width / 2.0, scene.height / 2.0];
                add_segments(add_kinematic(world, middle, DRUM_SPIN), &scene.drum);
            }
            let sways = add_movers(world, shape, scene);
            let blocks = scene
                .mechanisms
                .as_ref()
                .map_or(Vec::new(), |mechanisms| add_mechanisms(world, shape, mechanisms));
            shape.filter.maskBits &= !FENCE;
            let balls = scene.balls.iter().enumerate().map(|(index, ball)| {
                let mut body = b2DefaultBodyDef();
                // Counted from 1, since every other body has 0.
                (body.type_, body.userData) = (b2BodyType_b2_dynamicBody, (index + 1) as *mut _);
                (body.position, body.linearVelocity) =
                    (vector([ball.x, ball.y]), vector([ball.vx, ball.vy]));
                let body = b2CreateBody(world, &body);
                b2CreateCircleShape(body, &shape, &circle([0.0; 2], scene.radius));
                body
            });
            let balls = balls.collect();
            b2World_RebuildStaticTree(world);
            Self { world, balls, blocks, sways }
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

    fn blocks(&self) -> Vec<Pose> {
        let pose = |&body: &b2BodyId| {
            // SAFETY: see the top of the file.
            let place = unsafe { b2Body_GetTransform(body) };
            Pose {
                at: [place.p.x.into(), place.p.y.into()],
                angle: place.q.s.atan2(place.q.c).into(),
            }
        };
        self.blocks.iter().map(pose).collect()
    }

    fn put(&mut self, index: usize, x: f64, y: f64) {
        // SAFETY: see the top of the file.
        unsafe {
            b2Body_SetTransform(self.balls[index], vector([x, y]), b2Rot { c: 1.0, s: 0.0 });
            b2Body_SetLinearVelocity(self.balls[index], vector([0.0; 2]));
            b2Body_SetAngularVelocity(self.balls[index], 0.0);
        }
    }

    fn drive(&mut self, index: usize, vx: f64) {
        // SAFETY: see the top of the file.
        unsafe { b2Body_SetLinearVelocity(self.sways[index], vector([vx, 0.0])) }
    }

    fn find_below(&self, y: f64, found: &mut Vec<usize>) {
        // SAFETY: the events stay valid until the next step.
        unsafe {
            let events = b2World_GetBodyEvents(self.world);
            let moves = (0..events.moveCount as usize).map(|index| &*events.moveEvents.add(index));
            found.extend(
                moves
                    .filter(|event| event.transform.p.y < y as f32)
                    .filter_map(|event| (event.userData as usize).checked_sub(1)),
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
