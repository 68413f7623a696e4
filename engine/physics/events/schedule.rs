//! What is planned for each ball and car, and the counts that events keep.
//!
//! Of any pair, the one whose path changed last has looked ahead for both. A plan carries its
//! partner's version. If that has changed when the time comes, the ball only looks ahead again.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::blows::Gathering;
use super::bodies::Progress;
use super::cars::CarProgress;
use super::queue::Queue;
use super::renewal::Renewal;
use super::writes::Writes;
use crate::memory::{self, fetch_item};
use crate::physics::Event;
use crate::physics::bodies::Scene;
use crate::physics::geometry::sweep::Meeting;
use crate::physics::thresholds::Tally;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// Nothing happens, but it is time to look ahead again.
    Look,
    /// The ball needs new neighbour lists.
    Leash,
    Ball,
    Collider,
    /// A joint reaches a stop.
    Stop,
}

/// The next event of a ball, car, body or joint.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub time: f64,
    pub target: Target,
    /// The ball was seen to meet something else at the same instant.
    pub tied: bool,
    /// The slot of the ball or collider, and its version when the plan was made.
    pub other: u32,
    version: u32,
}

impl Default for Plan {
    fn default() -> Self {
        Self::at(f64::INFINITY, Target::Look)
    }
}

impl Plan {
    pub fn at(time: f64, target: Target) -> Self {
        Self { time, target, tied: false, other: 0, version: 0 }
    }

    /// To meet a ball or collider.
    #[inline]
    pub fn of(scene: &Scene, meeting: Meeting, target: Target, other: usize) -> Self {
        let time = scene.now() + meeting.after;
        if meeting.certain {
            Self {
                time,
                target,
                tied: false,
                other: other as u32,
                version: version(scene, target, other),
            }
        } else {
            Self::at(time.max(scene.now().next_up()), Target::Look)
        }
    }

    /// Whether it is to meet something that is still on the path that it was on.
    #[inline]
    pub fn holds(&self, scene: &Scene) -> bool {
        matches!(self.target, Target::Ball | Target::Collider)
            && version(scene, self.target, self.other as usize) == self.version
    }
}

#[inline]
fn version(scene: &Scene, target: Target, other: usize) -> u32 {
    if target == Target::Ball {
        scene.balls.status(other).version
    } else {
        scene.solids.collider(other).version
    }
}

/// What each event of a ball reads here, in one cache line.
#[derive(Clone)]
#[repr(align(64))]
struct Agenda {
    plan: Plan,
    /// When it next crosses a sensor.
    crossing_time: f64,
    tally: Tally,
}

#[derive(Default)]
pub(crate) struct Schedule {
    pub(super) queue: Queue,
    pub(super) renewal: Renewal,
    pub(super) writes: Writes,
    /// Balls that were changed between two steps, and may not be due in the next.
    pub(super) unplanned: Vec<u32>,
    /// Events of this instant that are still to be reported.
    held: VecDeque<Event>,
    /// A buffer for searches.
    pub(super) found: Vec<u32>,
    /// Buffers for the solids whose proxies expire, and for the balls near one of those.
    pub(super) expiring: Vec<u32>,
    pub(super) told: Vec<u32>,
    /// By solid, for those that are cars.
    pub(super) cars: FxHashMap<usize, CarProgress>,
    /// By solid, up to the last body or joint.
    pub(super) progress: Vec<Progress>,
    /// The bodies and joints that must look ahead again, and the joints whose ends a script has jolted.
    pub(super) outdated: Vec<u32>,
    pub(super) jolted: Vec<u32>,
    pub(super) gathering: Gathering,
    pub(super) part_pairs: Vec<[u32; 2]>,
    /// By ball.
    agendas: Vec<Agenda>,
    /// By ball. Crossings are planned apart from impacts, so that sensors cannot alter the run.
    crossings: Vec<Plan>,
    /// Balls that may lie inside a polygon, as a list and as a flag for each ball.
    buried: Vec<u32>,
    is_buried: Vec<bool>,
    /// Pairs of a ball or car and a solid that have had this tick's kick.
    kicked: FxHashSet<(u32, u32)>,
    impacts: u64,
    /// Hits on solids that are not watched are reported too.
    pub(super) reports_all_hits: bool,
    pub(super) reports_collisions: bool,
}

impl Schedule {
    pub fn add_ball(&mut self, ball: usize) {
        let (plan, tally) = Default::default();
        let agenda = Agenda { plan, crossing_time: f64::INFINITY, tally };
        if let Some(old) = self.agendas.get_mut(ball) {
            *old = agenda;
        } else {
            memory::push(&mut self.agendas, agenda);
            self.is_buried.push(false);
        }
        self.queue.set_ball(ball, f64::INFINITY);
    }

    pub fn remove_ball(&mut self, ball: usize) {
        self.queue.set_ball(ball, f64::INFINITY);
    }

    pub fn set_reporting(&mut self, all_hits: bool, collisions: bool) {
        (self.reports_all_hits, self.reports_collisions) = (all_hits, collisions);
    }

    pub fn impacts(&self) -> u64 {
        self.impacts
    }

    pub fn set_impacts(&mut self, count: u64) {
        self.impacts = count;
    }

    #[inline]
    pub(super) fn count_impact(&mut self) {
        self.impacts += 1;
    }

    /// Whether only queued events are left to do.
    pub fn is_idle(&self) -> bool {
        self.buried.is_empty() && self.held.is_empty() && !self.has_writes()
    }

    /// Whether solids have been written since the physics last ran.
    #[inline]
    pub fn has_writes(&self) -> bool {
        !self.writes.is_settled()
    }

    pub(super) fn hold(&mut self, event: Option<Event>) {
        self.held.extend(event);
    }

    /// The next held event, leaving out those of things that a callback has since removed.
    #[inline]
    pub(super) fn next_held(&mut self, scene: &Scene) -> Option<Event> {
        let is_there = |solid: usize| !scene.solids[solid].colliders.is_empty();
        std::iter::from_fn(|| self.held.pop_front()).find(|event| match *event {
            Event::Hit { solid, ball, .. } | Event::Cross { sensor: solid, ball, .. } => {
                is_there(solid) && scene.balls.is_live(ball)
            }
            Event::Collide { a, b, .. } => scene.balls.is_live(a) && scene.balls.is_live(b),
            Event::Crash { solid, car, .. } => is_there(solid) && is_there(car),
        })
    }

    /// The time of the first event of any ball.
    pub fn earliest(&self) -> f64 {
        self.queue.earliest()
    }

    /// Stops queueing events, as the step is over.
    pub fn close(&mut self) {
        self.queue.close();
    }

    pub fn finish_tick(&mut self) {
        self.writes.finish_tick();
        if !self.kicked.is_empty() {
            self.kicked.clear();
        }
    }

    /// Whether a solid may still kick a ball in this tick. For a car or body, pass `!slot`.
    pub(super) fn claim_kick(&mut self, ball: u32, solid: usize) -> bool {
        self.kicked.insert((ball, solid as u32))
    }

    #[inline]
    pub(super) fn plan(&self, ball: usize) -> Plan {
        self.agendas[ball].plan
    }

    /// Whether the ball's next event is the crossing of a sensor.
    #[inline]
    pub(super) fn crosses_first(&self, ball: usize) -> bool {
        let agenda = &self.agendas[ball];
        agenda.crossing_time <= agenda.plan.time && agenda.crossing_time.is_finite()
    }

    pub(super) fn crossing(&self, ball: usize) -> Plan {
        self.crossings[ball]
    }

    /// Sets the plan of a ball that is near no sensor.
    #[inline]
    pub(super) fn set_plan(&mut self, ball: usize, plan: Plan) {
        self.agendas[ball].crossing_time = f64::INFINITY;
        self.bring_forward(ball, plan);
    }

    /// Leaves a ball with no event to come.
    #[inline]
    pub(super) fn clear_plan(&mut self, ball: usize) {
        if self.queue.has_ball(ball) {
            self.set_plan(ball, Plan::default());
        }
    }

    pub(super) fn set_plans(&mut self, ball: usize, plan: Plan, crossing: Plan) {
        if self.crossings.len() <= ball {
            self.crossings.resize(ball + 1, Plan::default());
        }
        (self.crossings[ball], self.agendas[ball].crossing_time) = (crossing, crossing.time);
        self.bring_forward(ball, plan);
    }

    /// Replaces a plan with one on the same path, so that the next crossing still holds.
    #[inline]
    pub(super) fn bring_forward(&mut self, ball: usize, plan: Plan) {
        self.agendas[ball].plan = plan;
        self.queue.set_ball(ball, plan.time.min(self.agendas[ball].crossing_time));
    }

    /// A ball's hits within `step`.
    #[inline]
    pub(super) fn tally(&self, ball: usize, step: u32) -> Tally {
        self.agendas[ball].tally.during(step)
    }

    #[inline]
    pub(super) fn tally_mut(&mut self, ball: usize, step: u32) -> &mut Tally {
        let tally = &mut self.agendas[ball].tally;
        *tally = tally.during(step);
        tally
    }

    pub(super) fn suspect_buried(&mut self, ball: usize) {
        if !std::mem::replace(&mut self.is_buried[ball], true) {
            self.buried.push(ball as u32);
        }
    }

    #[inline]
    pub(super) fn has_buried(&self) -> bool {
        !self.buried.is_empty()
    }

    pub(super) fn take_buried(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.buried)
    }

    /// Lets a ball from [`Self::take_buried`] be suspected again.
    pub(super) fn clear_suspicion(&mut self, ball: usize) {
        self.is_buried[ball] = false;
    }

    #[inline]
    pub(super) fn fetch(&self, ball: usize) {
        fetch_item(&self.agendas, ball);
        self.queue.fetch(ball);
    }

    pub fn validate(&self, scene: &Scene) {
        assert_eq!(self.buried.len(), self.is_buried.iter().filter(|&&it| it).count());
        assert_eq!(self.cars.len(), scene.solids.cars().len());
        assert!(self.cars.keys().all(|&car| scene.solids[car].is_car));
    }
}
