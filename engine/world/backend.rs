//! The one seam between the world and its physics: today's, or the frozen one for old recordings.

use glam::DVec2;

use crate::legacy;
use crate::physics::{
    BallState, BallTraits, Event, Groups, Host, JointReading, JointState, Limit, Path, Physics,
    Placement, SolidState,
};
use crate::rules::Rules;

#[expect(clippy::large_enum_variant, reason = "there is one, and the usual kind is read often")]
pub(crate) enum Backend {
    Current(Physics),
    Legacy(Box<legacy::Physics>),
}

macro_rules! either {
    ($backend:expr, $physics:ident => $call:expr) => {
        match $backend {
            Backend::Current($physics) => $call,
            Backend::Legacy($physics) => $call,
        }
    };
}

/// Methods that both have. [`Physics`] documents them.
macro_rules! forward {
    ($receiver:ty: $(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[inline]
        pub fn $name(self: $receiver, $($argument: $type),*) $(-> $result)? {
            either!(self, physics => physics.$name($($argument),*))
        }
    )*};
}

/// Methods that only today's has. Old recordings see none of the names that lead to them, so the
/// frozen physics does nothing, and answers with the default.
macro_rules! current {
    ($receiver:ty: $(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[inline]
        pub fn $name(self: $receiver, $($argument: $type),*) $(-> $result)? {
            match self {
                Self::Current(physics) => physics.$name($($argument),*),
                Self::Legacy(_) => Default::default(),
            }
        }
    )*};
}

impl Backend {
    pub fn new(rules: Rules, extent: DVec2, usual_radius: f64, max_speed: f64) -> Self {
        if rules.is_legacy() {
            Self::Legacy(Box::new(legacy::Physics::new(rules, extent, usual_radius, max_speed)))
        } else {
            Self::Current(Physics::new(extent, usual_radius, max_speed))
        }
    }

    /// The present physics, for the searches of `odds` and `check`, which never run by old rules.
    pub fn current(&self) -> &Physics {
        match self {
            Self::Current(physics) => physics,
            Self::Legacy(_) => unreachable!("only a replay has the frozen physics"),
        }
    }

    forward! { &Self:
        fn now() -> f64;
        fn tick() -> u64;
        fn may_be_quiet() -> bool;
        fn overload() -> Option<Limit>;
        fn thickest_throng() -> Option<Host>;
        fn impacts() -> u64;

        fn ball(ball: usize) -> BallState;
        fn ball_pose(ball: usize) -> (DVec2, f64, f64);
        fn is_asleep(ball: usize) -> bool;
        fn balls_overlapping(center: DVec2, radius: f64) -> Vec<u32>;

        fn solid(solid: usize) -> SolidState;
        fn solid_traits(solid: usize) -> &SolidState;
        fn local_pose(solid: usize) -> (DVec2, f64);
        fn placement(solid: usize) -> Placement;
        fn hits(solid: usize) -> u64;
        fn is_mobile(solid: usize) -> bool;
        fn riders(host: Host) -> &[u32];
    }

    forward! { &mut Self:
        fn start_at(tick: u64);
        fn advance() -> Result<Option<Event>, Limit>;
        fn skip_quiet_ticks(last: u64);
        fn report(all_hits: bool, collisions: bool);
        fn set_impacts(count: u64);
        fn allow_work();
        fn add_effort(effort: u64);
        fn take_effort() -> u64;

        fn set_gravity(gravity: DVec2) -> Result<(), Limit>;
        fn set_extent(extent: DVec2);
        fn set_max_speed(speed: f64);
        fn stop_everything();

        fn add_ball(state: &BallState) -> Result<usize, Limit>;
        fn set_ball(ball: usize, state: &BallState) -> Result<(), Limit>;
        fn remove_ball(ball: usize);
        fn assume_touches(ball: usize);
        fn find_strays(strays: &mut Vec<u32>);

        fn add_solid(state: SolidState) -> usize;
        fn set_solid(solid: usize, state: SolidState);
        fn remove_solid(solid: usize);
        fn set_hits(solid: usize, hits: u64);
        fn set_watched(solid: usize, watched: bool);
        fn drive(solid: usize, start: (DVec2, Option<f64>), shift: DVec2, turn: f64);
        fn stop_driving(solid: usize);
    }

    current! { &Self:
        fn fetch_pose(ball: usize);
        fn ball_traits(ball: usize) -> BallTraits;
        fn sweep(solid: usize) -> Option<(DVec2, f64)>;
        fn surroundings(ball: usize) -> Option<u64>;
        fn balls_inside(sensor: usize) -> Vec<u32>;
        fn body_of(solid: usize) -> Option<usize>;
        fn body_bound(body: usize) -> Option<(DVec2, f64)>;
        fn awake_bodies() -> &[u32];
        fn joint(slot: usize) -> JointReading;
        fn joints_of(host: Host) -> &[u32];
        fn is_jointed(host: Host) -> bool;
        fn drop_tethered(slots: &mut Vec<usize>, host: fn(usize) -> Host);
    }

    current! { &mut Self:
        fn set_seed(seed: u64);
        fn set_threads(threads: usize);
        fn set_path(solid: usize, path: Path, home: (DVec2, Option<f64>));
        fn set_usual_material(restitution: f64, friction: f64);
        fn set_joint(slot: usize, state: Option<JointState>);
        fn push_body(solid: usize, impulse: DVec2, point: Option<DVec2>);
        fn pull_body(solid: usize, velocity: DVec2, point: DVec2);
        fn assume_part_touches(solid: usize);
        fn sleep_on(sleepers: &[(usize, u64)]);
    }

    pub fn spin(&self, solid: usize) -> f64 {
        match self {
            Self::Current(physics) => physics.spin(solid),
            Self::Legacy(physics) => physics.solid_traits(solid).spin,
        }
    }

    pub fn set_ball_traits(&mut self, ball: usize, traits: BallTraits) -> Result<(), Limit> {
        match self {
            Self::Current(physics) => physics.set_ball_traits(ball, traits),
            Self::Legacy(_) => Ok(()),
        }
    }

    pub fn has_room(&self, center: DVec2, radius: f64, groups: Option<&Groups>) -> bool {
        match self {
            Self::Current(physics) => physics.has_room(center, radius, groups),
            Self::Legacy(physics) => physics.has_room(center, radius),
        }
    }

    pub fn forecast(
        &self,
        ball: (&BallState, BallTraits),
        span: (u64, u64),
        takes: impl Fn(usize) -> bool,
        ends: impl Fn(&BallState) -> bool,
    ) -> Result<(Vec<DVec2>, u64), Limit> {
        match self {
            Self::Current(physics) => physics.forecast(ball, span, takes, ends),
            Self::Legacy(physics) => physics.forecast(ball.0, span, takes, ends),
        }
    }
}
