//! Follows one ball through a still copy of the solids.

use glam::DVec2;

use crate::physics::budget::EVENT_LIMIT;
use crate::physics::{BallState, BallTraits, Event, Host, Limit, Physics, Role, SolidState};

/// A copy of the barriers, and of the sensors for which `takes` holds, in which nothing moves.
pub(super) fn frozen(physics: &Physics, takes: impl Fn(usize) -> bool) -> Physics {
    let scene = &physics.scene;
    let mut copy = Physics::with(physics.broadphase.emptied(), scene.max_speed);
    copy.scene.set_gravity(scene.gravity);
    copy.set_seed(scene.seed);
    copy.report(true, false);
    for (solid, body) in scene.solids.all().iter().enumerate() {
        let matters = body.state.role == Role::Barrier || takes(solid);
        if matters && !body.colliders.is_empty() {
            let placement = scene.placement(solid);
            let SolidState { kick, surface_speed, role, .. } = body.state;
            let (restitution, friction) = scene.surface_of(solid);
            let groups = scene.groups(Host::Solid(solid)).cloned().map(Into::into);
            let (position, angle, outline) =
                (placement.position, placement.angle, body.state.outline.clone());
            let frozen =
                SolidState { position, angle, outline, role, groups, ..SolidState::default() };
            copy.add_solid(SolidState { restitution, friction, kick, surface_speed, ..frozen });
        }
    }
    copy
}

pub(super) fn follow(
    copy: &mut Physics,
    (ball, traits): (&BallState, BallTraits),
    ticks: u64,
    mut bounces: u64,
    ends: impl Fn(&BallState) -> bool,
) -> Result<Vec<DVec2>, Limit> {
    let ball = copy.add_ball(ball)?;
    copy.set_ball_traits(ball, BallTraits { parked: false, ..traits })?;
    let mut points = vec![copy.ball(ball).position];
    while copy.tick() < ticks && copy.scene.budget.all_events() < EVENT_LIMIT / 10 {
        let event = copy.advance()?;
        let state = copy.ball(ball);
        if points.last() != Some(&state.position) {
            points.push(state.position);
        }
        match event {
            Some(Event::Hit { .. }) if bounces > 0 => bounces -= 1,
            Some(Event::Hit { .. } | Event::Cross { entered: true, .. }) => break,
            _ if ends(&state) || copy.is_asleep(ball) => break,
            _ => {}
        }
    }
    Ok(points)
}
