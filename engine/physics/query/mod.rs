//! What a caller can read. Reading never changes a run.

mod forecast;
mod overlaps;
mod wedges;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::bodies::{Mode, Scene};
use super::broadphase::Broadphase;
use super::{
    BallState, BallTraits, Groups, Host, JointReading, Limit, Physics, Placement, SolidState,
};
pub(crate) use wedges::Wedge;

/// Searches of the scene as it stands.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    scene: &'a Scene,
    broadphase: &'a Broadphase,
}

impl Physics {
    pub fn query(&self) -> Query<'_> {
        Query { scene: &self.scene, broadphase: &self.broadphase }
    }

    pub fn now(&self) -> f64 {
        self.scene.now()
    }

    /// Whole ticks done.
    pub fn tick(&self) -> u64 {
        self.scene.clock.tick()
    }

    /// Impacts and beginnings of slow touches, ever.
    pub fn impacts(&self) -> u64 {
        self.schedule.impacts()
    }

    pub fn ball(&self, ball: usize) -> BallState {
        self.scene.balls.state(ball, self.now())
    }

    /// A ball's position, angle and radius: all that drawing needs.
    #[inline]
    pub fn ball_pose(&self, ball: usize) -> (DVec2, f64, f64) {
        let balls = &self.scene.balls;
        (self.scene.center(ball), balls.angle(ball, self.now()), balls.radius(ball))
    }

    /// Prefetches what [`Self::ball_pose`] reads, of a ball that need not exist.
    #[inline]
    pub fn fetch_pose(&self, ball: usize) {
        self.scene.balls.fetch_path(ball);
        self.scene.balls.fetch_body(ball);
    }

    pub fn ball_traits(&self, ball: usize) -> BallTraits {
        self.scene.balls.traits(ball).cloned().unwrap_or_default()
    }

    pub fn is_asleep(&self, ball: usize) -> bool {
        self.scene.balls.mode(ball) == Mode::Asleep
    }

    /// A digest of all that could set a ball moving, unless a body or a joint could.
    pub fn surroundings(&self, ball: usize) -> Option<u64> {
        let is_in_play = self.scene.balls.is_live(ball);
        is_in_play
            .then(|| crate::physics::contacts::surroundings(&self.scene, &self.broadphase, ball))?
    }

    pub fn solid(&self, solid: usize) -> SolidState {
        self.scene.solids[solid].state_at(self.now())
    }

    /// All of a solid's state but its position, angle and spin, which may be out of date.
    pub fn solid_traits(&self, solid: usize) -> &SolidState {
        &self.scene.solids[solid].state
    }

    /// Position and angle relative to the host.
    pub fn local_pose(&self, solid: usize) -> (DVec2, f64) {
        self.scene.solids[solid].origin_at(self.now())
    }

    /// Its own spin, without that of a path.
    pub fn spin(&self, solid: usize) -> f64 {
        self.scene.solids[solid].spin_at(self.now())
    }

    pub fn placement(&self, solid: usize) -> Placement {
        self.scene.placement(solid)
    }

    /// The shift and turn of its last [`Self::drive`].
    pub fn sweep(&self, solid: usize) -> Option<(DVec2, f64)> {
        self.scene.solids.sweep(solid)
    }

    /// Hits on a barrier, or entries into a sensor.
    pub fn hits(&self, solid: usize) -> u64 {
        self.scene.solids[solid].hits
    }

    /// Whether it can move without being placed.
    pub fn is_mobile(&self, solid: usize) -> bool {
        self.scene.solids[solid].mobile
    }

    /// The solids that ride directly on `host`.
    pub fn riders(&self, host: Host) -> &[u32] {
        self.scene.solids.riders(host)
    }

    /// The body that a solid is, or is part of.
    pub fn body_of(&self, solid: usize) -> Option<usize> {
        self.scene.solids.body_of(solid)
    }

    pub fn awake_bodies(&self) -> &[u32] {
        self.contacts.awake_bodies()
    }

    /// The centre of a disc that holds a body, and its radius.
    pub fn body_bound(&self, body: usize) -> Option<(DVec2, f64)> {
        self.scene.rigid(body).map(|rigid| (self.scene.pivot(body).0, rigid.reach))
    }

    /// The joints that are anchored on a ball or solid.
    pub fn joints_of(&self, host: Host) -> &[u32] {
        self.scene.joints.of(host)
    }

    /// Whether a ball or body has any joint.
    pub fn is_jointed(&self, host: Host) -> bool {
        self.scene.unit(host).is_some_and(|unit| !self.scene.find_joints(unit).is_empty())
    }

    /// Leaves out the balls or bodies that joints tie, however indirectly, to something that is neither.
    pub fn drop_tethered(&self, slots: &mut Vec<usize>, host: fn(usize) -> Host) {
        if !self.scene.joints.is_empty() {
            let mut known = FxHashMap::default();
            slots.retain(|&slot| !self.query().is_tethered(host(slot), &mut known));
        }
    }

    pub fn joint(&self, slot: usize) -> JointReading {
        self.scene.reading(slot)
    }

    /// The balls whose centres are inside a sensor, in no order.
    pub fn balls_inside(&self, sensor: usize) -> Vec<u32> {
        self.query().balls_inside(sensor)
    }

    /// The balls whose discs overlap a disc, in no order.
    pub fn balls_overlapping(&self, center: DVec2, radius: f64) -> Vec<u32> {
        self.query().balls_overlapping(center, radius)
    }

    /// Whether a ball put here would overlap no ball and no barrier that it meets.
    pub fn has_room(&self, center: DVec2, radius: f64, groups: Option<&Groups>) -> bool {
        self.query().has_room(center, radius, groups)
    }

    /// One of the things that crowd a ball, to blame for a passed limit.
    pub fn thickest_throng(&self) -> Option<Host> {
        self.broadphase.thickest_throng(&self.scene)
    }

    /// The points that a lone ball passes among the solids as they stand: one a tick, and one at
    /// each bounce. Also returns a measure of the work done.
    ///
    /// It ends after `ticks`, at the bounce after the last of `bounces`, in a sensor for which
    /// `takes` holds, or where `ends` says so.
    pub fn forecast(
        &self,
        ball: (&BallState, BallTraits),
        (ticks, bounces): (u64, u64),
        takes: impl Fn(usize) -> bool,
        ends: impl Fn(&BallState) -> bool,
    ) -> Result<(Vec<DVec2>, u64), Limit> {
        let mut copy = forecast::frozen(self, takes);
        let points = forecast::follow(&mut copy, ball, ticks, bounces, ends);
        self.scene.budget.charge(copy.work_done() as usize);
        let points = points?;
        let sizes = self.scene.solids.all().len() + copy.scene.solids.colliders().len();
        let work = copy.scene.budget.all_events() + (sizes + points.len()) as u64;
        Ok((points, work))
    }
}
