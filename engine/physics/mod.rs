//! Balls and solids in motion: exact events for impacts, and a solver for resting contact.
//!
//! A ball in free flight costs nothing until its next event. One that touches something, or has
//! drag, is *stepped*: the solver gives it a new path every step. Physics knows nothing of scripts:
//! [`Physics::advance`] stops at each event worth reporting, and the caller may change anything
//! before it goes on. Angles are degrees throughout, so that a caller reads back what it wrote.
//!
//! The state has four owners, and each may use only those before it: `bodies`, `broadphase`,
//! `contacts` and `events`. Start reading at `step.rs`.

mod bodies;
mod broadphase;
mod budget;
mod changes;
mod clock;
mod contacts;
mod events;
pub(crate) mod geometry;
mod query;
mod state;
mod step;
mod threads;
mod thresholds;

use glam::DVec2;

use bodies::Scene;
use broadphase::Broadphase;
use contacts::Contacts;
pub(crate) use events::queue;
use events::{Events, Schedule};
pub(crate) use geometry::mass::Mass;
pub(crate) use geometry::outline::{Outline, crosses_itself};
pub(crate) use geometry::path::Path;
pub(crate) use geometry::placement::{Placement, rotation};
pub(crate) use geometry::shape::unrotate;
pub(crate) use query::Wedge;
pub(crate) use state::{
    Anchor, BallState, BallTraits, Body, Car, Event, Freedom, Groups, Host, Impact, JointKind,
    JointReading, JointState, Limit, Orbit, Role, SolidState,
};
use threads::Threads;

pub(crate) const TICKS_PER_SECOND: f64 = 120.0;
/// The fastest a ball may go, in its own radii per second.
pub(crate) const SPEED_LIMIT: f64 = 1e7;
/// The fastest a part may turn, in degrees a second. Finding a hit takes time for every turn.
pub(crate) const TURNING_LIMIT: f64 = 1e6;
/// The most steps in a tick.
const STEP_LIMIT: u32 = 64;

pub(crate) struct Physics {
    scene: Scene,
    broadphase: Broadphase,
    contacts: Contacts,
    schedule: Schedule,
    threads: Threads,
}

impl Physics {
    /// An empty space. `usual_radius` sizes the grids, and the tolerances of thin bodies.
    pub fn new(extent: DVec2, usual_radius: f64, max_speed: f64) -> Self {
        let mut this = Self::with(Broadphase::new(extent, usual_radius), max_speed);
        this.scene.usual.radius = usual_radius;
        this
    }

    fn with(broadphase: Broadphase, max_speed: f64) -> Self {
        let mut scene = Scene { max_speed, ..Scene::default() };
        scene.update_scale();
        let (contacts, schedule, threads) = Default::default();
        Self { scene, broadphase, contacts, schedule, threads }
    }

    /// Sets the most threads that a step may use.
    pub fn set_threads(&mut self, threads: usize) {
        self.threads.set_most(threads);
    }

    #[inline]
    fn events(&mut self) -> Events<'_> {
        Events::new(&mut self.scene, &mut self.broadphase, &mut self.contacts, &mut self.schedule)
    }

    /// Starts a new allowance of work, as for a tick or a command.
    #[inline]
    pub fn allow_work(&mut self) {
        self.scene.budget.renew();
    }

    /// Adds to the work that is billed to the script.
    pub fn add_effort(&mut self, effort: u64) {
        self.scene.budget.add_effort(effort as usize);
    }

    /// The work to bill to the script since the last call.
    #[inline]
    pub fn take_effort(&mut self) -> u64 {
        self.scene.budget.take_effort()
    }

    /// The limit on work or crowding, if one has been passed and so changes no longer take effect.
    #[inline]
    pub fn overload(&self) -> Option<Limit> {
        self.scene.budget.has_work_left();
        self.scene.budget.broken().filter(|limit| matches!(limit, Limit::Work | Limit::Crowding))
    }

    /// All the work since the allowance began.
    pub fn work_done(&self) -> u64 {
        self.scene.budget.work()
    }

    #[cfg(test)]
    pub fn use_up_work(&self) {
        self.scene.budget.charge(u32::MAX as usize * 4);
    }

    /// Panics unless the owners agree with each other. It holds between steps, while no limit has
    /// been passed.
    fn validate(&self) {
        self.scene.balls.validate();
        self.scene.solids.validate();
        self.broadphase.validate(&self.scene);
        self.contacts.validate(&self.scene);
        self.schedule.validate(&self.scene);
    }
}
