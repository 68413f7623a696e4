//! A scene in Rapier.

use rapier2d::prelude::*;

use crate::Peer;
use crate::mechanisms::{self, Mechanisms};
use crate::movers::{ARM_RADIUS, ARM_TIPS, SPINNER_SPIN};
use crate::scene::{self, Ball, DRUM_SPIN, PEG_RADIUS, Scene};

/// The collision group that balls pass through.
const FENCE: Group = Group::GROUP_2;

pub struct Rapier {
    world: PhysicsWorld,
    balls: Vec<RigidBodyHandle>,
    blocks: Vec<RigidBodyHandle>,
    sways: Vec<RigidBodyHandle>,
}

fn vector([x, y]: scene::Point) -> Vector {
    Vector::new(x as f32, y as f32)
}

fn kinematic(at: scene::Point, spin: f64) -> RigidBodyBuilder {
    RigidBodyBuilder::kinematic_velocity_based().translation(vector(at)).angvel(spin as f32)
}

/// Returns the bodies of the swaying pegs.
fn add_movers(
    world: &mut PhysicsWorld,
    made_of: impl Fn(ColliderBuilder) -> ColliderBuilder,
    scene: &Scene,
) -> Vec<RigidBodyHandle> {
    for &hinge in &scene.spinners {
        let body = world.insert_body(kinematic(hinge, SPINNER_SPIN));
        for tip in ARM_TIPS.map(vector) {
            let arm = ColliderBuilder::capsule_from_endpoints(Vector::ZERO, tip, ARM_RADIUS as f32);
            world.insert_collider(made_of(arm), Some(body));
        }
    }
    let sways = scene.sways.iter().map(|sway| {
        let peg = made_of(ColliderBuilder::ball(sway.radius as f32));
        world.insert(kinematic(sway.at(0.0), 0.0), peg).0
    });
    sways.collect()
}

/// Returns the bodies of the blocks.
fn add_mechanisms(
    world: &mut PhysicsWorld,
    made_of: impl Fn(ColliderBuilder) -> ColliderBuilder,
    mechanisms: &Mechanisms,
) -> Vec<RigidBodyHandle> {
    let rectangle = |[width, height]: scene::Point| {
        made_of(ColliderBuilder::cuboid(width as f32 / 2.0, height as f32 / 2.0))
    };
    for &[at, size] in &mechanisms.fences {
        let groups = InteractionGroups::all().with_memberships(FENCE);
        world.insert_collider(
            rectangle(size).translation(vector(at)).collision_groups(groups),
            None,
        );
    }
    let blocks = mechanisms.blocks.iter().map(|block| {
        let body = RigidBodyBuilder::dynamic()
            .translation(vector(block.pose.at))
            .rotation(block.pose.angle as f32)
            .can_sleep(false);
        world.insert(body, rectangle(block.size).density(block.density() as f32)).0
    });
    let blocks: Vec<_> = blocks.collect();

    let board = world.insert_body(RigidBodyBuilder::fixed());
    for hinge in &mechanisms.hinges {
        let end = |block: usize| (blocks[block], mechanisms.blocks[block].pose.local(hinge.at));
        let ((a, on_a), (b, on_b)) = (hinge.to.map_or((board, hinge.at), end), end(hinge.block));
        let mut joint = RevoluteJointBuilder::new()
            .local_anchor1(vector(on_a))
            .local_anchor2(vector(on_b))
            .contacts_enabled(false);
        if let Some(stop) = hinge.stop {
            joint = joint.limits([-stop, stop].map(|stop| stop.to_radians() as f32));
        }
        world.insert_impulse_joint(a, b, joint);
    }
    blocks
}

impl Peer for Rapier {
    fn new(scene: &Scene, continuous: bool) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = vector([0.0, -scene.gravity]);
        world.integration_parameters.num_solver_iterations = 4;
        world.integration_parameters.max_ccd_substeps = continuous.into();
        let made_of = |shape: ColliderBuilder| {
            shape.restitution(scene.restitution as f32).friction(scene.friction as f32)
        };
        let segment =
            |&[a, b]: &[scene::Point; 2]| made_of(ColliderBuilder::segment(vector(a), vector(b)));
        for wall in &scene.walls() {
            world.insert_collider(segment(wall), None);
        }
        for &peg in &scene.pegs {
            world.insert_collider(
                made_of(ColliderBuilder::ball(PEG_RADIUS as f32)).translation(vector(peg)),
                None,
            );
        }
        if !scene.drum.is_empty() {
            let middle = [scene.width / 2.0, scene.height / 2.0];
            let drum = world.insert_body(kinematic(middle, DRUM_SPIN));
            for side in &scene.drum {
                world.insert_collider(segment(side), Some(drum));
            }
        }
        let sways = add_movers(&mut world, made_of, scene);
        let blocks = scene
            .mechanisms
            .as_ref()
            .map_or(Vec::new(), |mechanisms| add_mechanisms(&mut world, made_of, mechanisms));
        let groups = InteractionGroups::all().with_filter(!FENCE);
        let add = |ball: &Ball| {
            let body = RigidBodyBuilder::dynamic()
                .translation(vector([ball.x, ball.y]))
                .linvel(vector([ball.vx, ball.vy]));
            world
                .insert(
                    body.can_sleep(scene.comes_to_rest()),
                    made_of(ColliderBuilder::ball(scene.radius as f32)).collision_groups(groups),
                )
                .0
        };
        let balls = scene.balls.iter().map(add).collect();
        Self { world, balls, blocks, sways }
    }

    fn step(&mut self, dt: f32) {
        self.world.integration_parameters.dt = dt;
        self.world.step();
    }

    fn ball(&self, index: usize) -> Ball {
        let body = &self.world.bodies[self.balls[index]];
        let (at, velocity) = (body.translation(), body.linvel());
        Ball { x: at.x.into(), y: at.y.into(), vx: velocity.x.into(), vy: velocity.y.into() }
    }

    fn blocks(&self) -> Vec<mechanisms::Pose> {
        let pose = |&block: &RigidBodyHandle| {
            let body = &self.world.bodies[block];
            let (at, angle) = (body.translation(), body.rotation().angle());
            mechanisms::Pose { at: [at.x.into(), at.y.into()], angle: angle.into() }
        };
        self.blocks.iter().map(pose).collect()
    }

    fn put(&mut self, index: usize, x: f64, y: f64) {
        let body = &mut self.world.bodies[self.balls[index]];
        body.set_translation(vector([x, y]), true);
        body.set_linvel(Vector::ZERO, true);
        body.set_angvel(0.0, true);
    }

    fn drive(&mut self, index: usize, vx: f64) {
        self.world.bodies[self.sways[index]].set_linvel(vector([vx, 0.0]), true);
    }

    fn find_below(&self, y: f64, found: &mut Vec<usize>) {
        found.extend(
            (0..self.balls.len())
                .filter(|&index| self.world.bodies[self.balls[index]].translation().y < y as f32),
        );
    }
}
