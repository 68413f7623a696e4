//! Cars: boxes that slide without turning, and their crashes into each other and other solids.
//!
//! A car's velocity is constant between crashes within a step. Thrust and tyre friction act in two
//! halves, before and after, which gives the exact distance at a steady acceleration.

use glam::DVec2;

use super::Events;
use super::schedule::{Plan, Target};
use crate::physics::bodies::{Purpose, Trajectory};
use crate::physics::budget::cost;
use crate::physics::clock::Phase;
use crate::physics::geometry::hull::{Feeler, Hull};
use crate::physics::geometry::placement::rotation;
use crate::physics::geometry::shape::{Bound, Feature, Nearest, Shape, unrotate};
use crate::physics::geometry::sweep::{Meeting, Relative, Touching};
use crate::physics::thresholds::{Level, PUMPED, Tally};
use crate::physics::{Event, Freedom, Impact, Outline};

/// Against other solids a car's corners are rounded by this share of its width, so that a corner
/// always lies clearly on one side of a wall.
const ROUNDING: f64 = 1e-4;
/// Crashes in one step after which a car is stuck: it stops, and a mover passes through it.
const JAMMED: u32 = 128;

/// Inelastic crashes in one step after which cars that only lean on each other may sink in a little.
const QUEUED: u32 = 24;

/// What events keep for one car.
#[derive(Default)]
pub(super) struct CarProgress {
    plan: Plan,
    /// The part of the car or the collider that the planned crash is at.
    feeler: Feeler,
    tally: Tally,
    /// The solids that it has met in this step and the last, with the step.
    touching: Vec<(u32, u32)>,
    /// It leant on something, so the second half of its thrust waits for the next step.
    leaning: bool,
}

impl Events<'_> {
    /// Starts or drops what is kept of a car, if a solid has become one or ceased to be.
    pub(super) fn update_car_progress(&mut self, solid: usize) {
        if self.scene.solids[solid].is_car {
            self.schedule.cars.entry(solid).or_default();
        } else if !self.schedule.cars.is_empty() {
            self.schedule.cars.remove(&solid);
        }
    }

    /// Thrust comes in kicks, which must be small enough not to keep any ball bouncing.
    #[inline]
    pub fn level_for_cars(&self) -> Level {
        let (solids, radius) = (&self.scene.solids, self.scene.clock.smallest_radius());
        let levels =
            solids.cars().iter().map(|&car| Level::for_load(solids[car as usize].thrust(), radius));
        levels.max().unwrap_or_default()
    }

    /// Applies the first half of each car's thrust and tyre friction.
    pub fn start_cars(&mut self) {
        for index in 0..self.scene.solids.cars().len() {
            let solid = self.scene.solids.cars()[index] as usize;
            let Some(progress) = self.schedule.cars.get_mut(&solid) else { continue };
            progress.touching.retain(|&(_, step)| step.wrapping_add(1) == self.scene.clock.step());
            let share = if std::mem::take(&mut progress.leaning) { 1.0 } else { 0.5 };
            self.propel(solid, share * self.scene.clock.dt());
        }
    }

    /// Shifts cars out of what they were placed, turned or pressed into. Fixed solids have the last word.
    pub fn free_cars(&mut self) {
        let mut near = Vec::new();
        for index in 0..self.scene.solids.cars().len() {
            let car = self.scene.solids.cars()[index] as usize;
            let mut hull = self.hull(car);
            let start = hull.center;
            let reach = 2.0 * hull.half.length();
            self.broadphase.find_barriers(
                &self.scene.budget,
                &Bound { center: start, reach },
                &mut near,
                cost::TURN,
            );
            for among_movers in [true, false] {
                let (mut least, mut most) = (DVec2::ZERO, DVec2::ZERO);
                for collider in near.iter().map(|&collider| collider as usize) {
                    let other = &self.scene.solids[self.scene.solids.owner(collider)];
                    let counts = self.scene.solids.collider(collider).purpose == Purpose::Barrier
                        && self.car_meets(car, self.scene.solids.owner(collider));
                    if counts
                        && other.mobile == among_movers
                        && let Some(way) = hull.way_out_of(&self.scene.shape_now(collider))
                    {
                        // What moves might push it through a wall, so that gets a little at a time.
                        let way = if other.mobile {
                            (0.5 * way).clamp_length_max(0.1 * hull.half.min_element())
                        } else {
                            way
                        };
                        (least, most) = (least.min(way), most.max(way));
                    }
                }
                // Between two things it takes the middle.
                let squeezed = (least * most).cmplt(DVec2::ZERO);
                hull.center += DVec2::select(squeezed, least.midpoint(most), least + most);
            }
            if hull.center != start && !self.scene.solids[car].colliders.is_empty() {
                self.scene.solids.set_position(car, hull.center, self.scene.now());
                self.redirect(car);
            }
        }
    }

    /// Applies the second half of each car's thrust and tyre friction.
    pub fn finish_cars(&mut self) {
        for index in 0..self.scene.solids.cars().len() {
            let solid = self.scene.solids.cars()[index] as usize;
            if self.schedule.cars.get(&solid).is_some_and(|progress| !progress.leaning) {
                self.propel(solid, 0.5 * self.scene.clock.dt());
            }
        }
    }

    fn propel(&mut self, solid: usize, time: f64) {
        let (body, now) = (&self.scene.solids[solid], self.scene.now());
        let Freedom::Car(car) = body.state.freedom else { return };
        let heading = rotation(body.pose_at(now).1);
        let local = unrotate(heading, body.state.velocity) + DVec2::X * (car.thrust * time);
        let braking = DVec2::new(car.rolling, car.skid) * time;
        let velocity = heading.rotate(local - local.clamp(-braking, braking));
        self.scene.solids.set_velocity(solid, velocity, now);
    }

    fn hull(&self, solid: usize) -> Hull {
        let state = &self.scene.solids[solid].state;
        let size = if let Outline::Rect { size } = state.outline { size } else { DVec2::ZERO };
        let half = rotation(state.angle).rotate(size / 2.0).abs();
        let rounding = ROUNDING * size.min_element();
        Hull {
            center: self.scene.solids[solid].pose_at(self.scene.now()).0,
            velocity: state.velocity,
            half,
            rounding,
        }
    }

    /// Has the cars that a new proxy may reach look ahead again.
    pub(super) fn replan_cars_near(&mut self, bound: &Bound) {
        if self.scene.clock.phase() != Phase::Playing || self.scene.solids.cars().is_empty() {
            return;
        }
        let mut near = Vec::new();
        self.broadphase.find_barriers(&self.scene.budget, bound, &mut near, cost::VISIT);
        for collider in near {
            let solid = self.scene.solids.owner(collider as usize);
            if self.scene.solids[solid].is_car {
                self.plan_car(solid);
            }
        }
    }

    pub(super) fn plan_car(&mut self, car: usize) {
        if !self.scene.budget.try_charge(cost::TURN) {
            return;
        }
        let (hull, mut horizon) = (self.hull(car), self.scene.clock.step_end() - self.scene.now());
        let (mut near, mut first) = (Vec::new(), (Plan::default(), Feeler::Flanks));
        if !self.scene.solids[car].colliders.is_empty() {
            let reach = hull.half.length() + hull.velocity.length() * horizon;
            self.broadphase.find_barriers(
                &self.scene.budget,
                &Bound { center: hull.center, reach },
                &mut near,
                cost::PROBE,
            );
        }
        self.scene.budget.add_events(near.len() / 4);
        let crashes = self.car_tally(car).inelastic;
        let jammed = crashes >= JAMMED;
        for collider in near.into_iter().map(|collider| collider as usize) {
            let other = &self.scene.solids[self.scene.solids.owner(collider)];
            if !self.car_meets(car, self.scene.solids.owner(collider))
                || (jammed && other.mobile && (!other.is_car || crashes >= 2 * JAMMED))
            {
                continue;
            }
            if let Some(look) = self.look_at_corner(collider, horizon) {
                (first.0, horizon) = look;
            }
            let feelers = if other.is_car {
                vec![Feeler::Flanks]
            } else {
                hull.feelers(&self.scene.solids.collider(collider).shape)
            };
            for feeler in feelers.into_iter().chain((!other.mobile).then_some(Feeler::Heart)) {
                if let Some(meeting) = self
                    .feel(&hull, feeler, collider, horizon, crashes >= QUEUED)
                    .filter(|m| m.after <= horizon)
                {
                    first = (Plan::of(self.scene, meeting, Target::Collider, collider), feeler);
                    horizon = meeting.after;
                }
            }
        }
        if let Some(progress) = self.schedule.cars.get_mut(&car) {
            (progress.plan, progress.feeler) = first;
            self.schedule.queue.add_solid(car, progress.plan.time);
        }
    }

    /// A body looks out for cars itself.
    fn car_meets(&self, car: usize, solid: usize) -> bool {
        !self.scene.solids[solid].in_body && self.scene.parts_meet(car, solid)
    }

    fn car_tally(&self, car: usize) -> Tally {
        self.schedule
            .cars
            .get(&car)
            .map_or_else(Tally::default, |car| car.tally.during(self.scene.clock.step()))
    }

    /// Finds the time of impact of one feeler with a collider.
    fn feel(
        &self,
        hull: &Hull,
        feeler: Feeler,
        collider: usize,
        horizon: f64,
        queued: bool,
    ) -> Option<Meeting> {
        if !self.scene.budget.try_charge(cost::SWEEP) {
            return None;
        }
        let (size, solid) = (hull.half.min_element(), self.scene.solids.owner(collider));
        let mut sweep = self.predictor().sweep_for(size, horizon);
        let noise_speed = sweep.noise_speed;
        let rule = |_: &Nearest| match self.car_contact(hull, feeler, collider) {
            Some(_) => Touching {
                part_speed: 1e3 * noise_speed,
                slack: 0.01 * hull.rounding,
                hit_speed: noise_speed,
            },
            None => Touching::ignored(0.05 * size),
        };
        match feeler {
            Feeler::Flanks => {
                let slowest = if queued {
                    self.scene.clock.scale().crowd_speed(size)
                } else {
                    100.0 * noise_speed
                };
                let (after, _) = hull.meet(&self.hull(solid), slowest)?;
                Some(Meeting { after, certain: true })
            }
            Feeler::Corner(offset) => {
                let (position, velocity) = (hull.center + offset, hull.velocity);
                sweep.radius = hull.rounding;
                self.predictor().sweep_collider(
                    sweep,
                    &Trajectory {
                        position,
                        velocity,
                        since: self.scene.now(),
                        ..Trajectory::default()
                    },
                    collider,
                    rule,
                )
            }
            Feeler::Heart => {
                let (position, velocity) = (hull.center, hull.velocity);
                sweep.radius = 0.5 * size;
                self.predictor().sweep_collider(
                    sweep,
                    &Trajectory {
                        position,
                        velocity,
                        since: self.scene.now(),
                        ..Trajectory::default()
                    },
                    collider,
                    rule,
                )
            }
            Feeler::Tip { center, radius } => {
                let motion = |after: f64| {
                    let mut tip = self.tip_motion(collider, center, self.scene.now() + after);
                    tip.position -= hull.center + hull.velocity * after;
                    tip.velocity -= hull.velocity;
                    tip
                };
                sweep.radius = radius + hull.rounding;
                sweep.run(&hull.core(), motion, rule)
            }
        }
    }

    fn tip_motion(&self, collider: usize, center: DVec2, time: f64) -> Relative {
        if self.scene.solids.collider(collider).mobile {
            self.scene.tracked_placement(self.scene.solids.owner(collider), time).carry(center)
        } else {
            Relative::parabola(center, DVec2::ZERO, DVec2::ZERO)
        }
    }

    /// The point of touch and the normal, towards the car; `None` if the feeler slips through.
    fn car_contact(&self, hull: &Hull, feeler: Feeler, collider: usize) -> Option<(DVec2, DVec2)> {
        let (point, normal, gap) = match feeler {
            Feeler::Flanks => {
                let other = self.hull(self.scene.solids.owner(collider));
                let low = (hull.center - hull.half).max(other.center - other.half);
                let high = (hull.center + hull.half).min(other.center + other.half);
                return Some((low.midpoint(high), hull.meet(&other, 0.0)?.1));
            }
            Feeler::Heart => {
                let nearest = self.scene.probe(collider, hull.center);
                let blocks = self.scene.solids.collider(collider).purpose == Purpose::Barrier
                    && !self.scene.solids.collider(collider).mobile;
                return blocks
                    .then_some((hull.center - nearest.normal * nearest.distance, nearest.normal));
            }
            Feeler::Corner(offset) => {
                let nearest = self.scene.probe(collider, hull.center + offset);
                // A tip has its own feeler, and a corner meets a face only when it leads.
                if nearest.feature == Feature::Tip
                    || (nearest.normal * offset.signum()).max_element() > 1e-9
                {
                    return None;
                }
                (
                    hull.center + offset - nearest.normal * nearest.distance,
                    nearest.normal,
                    nearest.distance,
                )
            }
            Feeler::Tip { center, radius } => {
                let tip = self.tip_motion(collider, center, self.scene.now()).position;
                let nearest = hull.core().nearest(tip - hull.center);
                (tip - nearest.normal * radius, -nearest.normal, nearest.distance - radius)
            }
        };
        let shallow = gap > -0.01 * hull.half.min_element();
        let blocks = match self.scene.shape_now(collider) {
            Shape::Capsule { direction, .. }
                if self.scene.solids.collider(collider).purpose == Purpose::OneWay =>
            {
                shallow && direction.perp_dot(normal) > 0.0
            }
            Shape::Arc(arc) if matches!(feeler, Feeler::Tip { radius, .. } if radius > arc.radius) => {
                shallow && arc.spans(normal)
            }
            _ => true,
        };
        blocks.then_some((point, normal))
    }

    pub(super) fn play_car_event(&mut self, car: usize, time: f64) -> Option<Event> {
        let progress =
            self.schedule.cars.get(&car).filter(|progress| progress.plan.time == time)?;
        let (plan, feeler) = (progress.plan, progress.feeler);
        let collider = plan.other as usize;
        let valid = plan.holds(self.scene);
        let contact =
            if valid { self.car_contact(&self.hull(car), feeler, collider) } else { None };
        let event = contact.and_then(|(point, normal)| {
            self.crash(car, self.scene.solids.owner(collider), point, normal)
        });
        self.redirect(car);
        event
    }

    fn crash(&mut self, car: usize, solid: usize, point: DVec2, normal: DVec2) -> Option<Event> {
        let (hull, own, theirs) =
            (self.hull(car), self.scene.response(car, point), self.scene.response(solid, point));
        let velocity = hull.velocity - self.scene.placement(solid).velocity_at(point);
        let (speed, size) = (-velocity.dot(normal), hull.half.min_element());
        if speed <= 0.0 {
            return None;
        }
        let (state, other) = (&self.scene.solids[car].state, &self.scene.solids[solid]);
        let combine = |own: Option<f64>, theirs: Option<f64>| match (own.unwrap_or(0.0), theirs) {
            (own, Some(theirs)) if other.is_car => own.min(theirs),
            (own, theirs) => theirs.unwrap_or(own),
        };
        let restitution = combine(state.restitution, other.state.restitution);
        let friction = combine(state.friction, other.state.friction);
        // What thrust alone builds up in two steps is leaning, not crashing.
        let slow =
            2.0 * self.scene.clock.scale().dt * (self.scene.solids[car].thrust() + other.thrust());
        let fast = speed > slow.max(0.001 * size * self.scene.clock.scale().rate);
        let mut tally = self.car_tally(car);
        let driven = theirs.body.is_none() && (velocity != hull.velocity || other.state.kick > 0.0)
            || restitution > 1.0;
        tally.driven += u32::from(driven);
        let worn = !tally.stays_elastic()
            || tally.inelastic >= PUMPED
            || (driven && tally.driven > PUMPED);
        let bounces = !worn && (fast || (restitution >= 1.0 && slow == 0.0));
        let rebound = if bounces { restitution * speed } else { 0.0 };

        let push = (speed + rebound) / (own.mobility.inverse_mass() + theirs.along(normal));
        let slip =
            normal.perp_dot(velocity + theirs.of_point(normal * push)) + other.state.surface_speed;
        let friction_impulse = (-slip
            / (own.mobility.inverse_mass() + theirs.along(normal.perp())))
        .clamp(-friction * push, friction * push);
        let impulse = normal.rotate(DVec2::new(push, friction_impulse));
        let is_news = self.note_crash(car, solid, !bounces) & self.note_crash(solid, car, !bounces)
            || rebound > 0.0;

        let mut after = hull.velocity + impulse * own.mobility.inverse_mass();
        let kick = self.scene.solids[solid].state.kick;
        if is_news && kick > 0.0 && self.schedule.claim_kick(!(car as u32), solid) {
            after += normal * self.allowed_kick(after, normal, kick);
        }
        if driven {
            after = after.clamp_length_max(self.scene.max_speed.max(hull.velocity.length()));
        }
        tally.count(self.scene.now(), speed, size, bounces && restitution >= 1.0);
        let jammed = tally.inelastic >= JAMMED;
        let change = if jammed { -hull.velocity } else { after - hull.velocity };
        self.scene.solids.accelerate(car, (change, 0.0), self.scene.now());
        if let Some(progress) = self.schedule.cars.get_mut(&car) {
            progress.tally = tally;
        }
        if let Some(body) = theirs.body {
            let (velocity, spin) = theirs.to(-impulse);
            self.scene.accelerate(body, (velocity, spin));
            self.redirect(body);
        }
        if !is_news || jammed {
            return None;
        }
        self.schedule.count_impact();
        self.scene.solids.count_hit(car);
        self.scene.solids.count_hit(solid);
        Some(Event::Crash { solid, car, impact: Impact { point, normal, speed } })
    }

    /// Remembers that a car has met `other`, and returns whether they had been apart.
    fn note_crash(&mut self, car: usize, other: usize, leaning: bool) -> bool {
        let Some(progress) = self.schedule.cars.get_mut(&car) else { return true };
        let count = progress.touching.len();
        progress.touching.retain(|&(solid, _)| solid != other as u32);
        let were_apart = progress.touching.len() == count;
        progress.touching.push((other as u32, self.scene.clock.step()));
        progress.leaning |= leaning;
        were_apart
    }
}
