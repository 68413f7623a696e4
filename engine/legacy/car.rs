//! Cars: boxes that slide without turning, and their crashes into each other and other solids.
//!
//! A car's velocity is constant between crashes within a step. Thrust and tyre friction act in two
//! halves, before and after, which gives the exact distance at a steady acceleration.

use glam::DVec2;

use super::ball::Path;
use super::geometry::placement::rotation;
use super::hull::{Feeler, Hull};
use super::labour::cost;
use super::schedule::{Plan, Target};
use super::shape::Bound;
use super::shape::{Feature, Nearest, Shape, unrotate};
use super::solid::Purpose;
use super::sweep::{Meeting, Relative, Touching};
use super::thresholds::{PUMPED, Tally};
use super::{Event, Freedom, Impact, Outline, Physics};

/// Against other solids a car's corners are rounded by this share of its width, so that a corner
/// always lies clearly on one side of a wall.
const ROUNDING: f64 = 1e-4;
/// Crashes in one step after which a car is stuck: it stops, and a mover passes through it.
const JAMMED: u32 = 128;

/// Inelastic crashes in one step after which cars that only lean on each other may sink in a little.
const QUEUED: u32 = 24;

#[derive(Default)]
pub(super) struct CarProgress {
    plan: Plan,
    feeler: Feeler,
    tally: Tally,
    /// The solids that it has met in this step and the last, with the step.
    touching: Vec<(u32, u32)>,
    /// It leant on something, so the second half of its thrust waits for the next step.
    leaning: bool,
}

impl Physics {
    pub(super) fn start_cars(&mut self) {
        for index in 0..self.cars.len() {
            let solid = self.cars[index] as usize;
            let Some(progress) = &mut self.solids[solid].car else { continue };
            progress.touching.retain(|&(_, step)| step == self.clock.step);
            let share = if std::mem::take(&mut progress.leaning) { 1.0 } else { 0.5 };
            self.propel(solid, share * self.scale.dt);
        }
    }

    /// Shifts cars out of what they were placed, turned or pressed into. Fixed solids have the last word.
    pub(super) fn free_cars(&mut self) {
        let mut near = Vec::new();
        for index in 0..self.cars.len() {
            let car = self.cars[index] as usize;
            let mut hull = self.hull(car);
            let start = hull.center;
            let reach = 2.0 * hull.half.length();
            self.find_pieces(&Bound { center: start, reach }, &mut near, cost::TURN);
            for among_movers in [true, false] {
                let (mut least, mut most) = (DVec2::ZERO, DVec2::ZERO);
                for piece in near.iter().map(|&piece| piece as usize) {
                    let other = &self.solids[self.pieces[piece].solid as usize];
                    let counts = self.pieces[piece].purpose == Purpose::Barrier
                        && other.carrier != self.solids[car].carrier;
                    if counts
                        && other.mobile == among_movers
                        && let Some(way) = hull.way_out_of(&self.shape_now(piece))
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
            if hull.center != start && !self.solids[car].pieces.is_empty() {
                self.solids[car].catch_up(self.now);
                self.solids[car].state.position = hull.center;
                self.relay_solid(car);
            }
        }
    }

    pub(super) fn finish_cars(&mut self) {
        for index in 0..self.cars.len() {
            let solid = self.cars[index] as usize;
            if self.solids[solid].car.as_ref().is_some_and(|progress| !progress.leaning) {
                self.propel(solid, 0.5 * self.scale.dt);
            }
        }
    }

    fn propel(&mut self, solid: usize, time: f64) {
        let body = &mut self.solids[solid];
        let Freedom::Car(car) = body.state.freedom else { return };
        body.catch_up(self.now);
        let heading = rotation(body.state.angle);
        let local = unrotate(heading, body.state.velocity) + DVec2::X * (car.thrust * time);
        let braking = DVec2::new(car.rolling, car.skid) * time;
        body.state.velocity = heading.rotate(local - local.clamp(-braking, braking));
    }

    fn hull(&self, solid: usize) -> Hull {
        let state = &self.solids[solid].state;
        let size = if let Outline::Rect { size } = state.outline { size } else { DVec2::ZERO };
        let half = rotation(state.angle).rotate(size / 2.0).abs();
        let rounding = ROUNDING * size.min_element();
        Hull { center: self.local_pose(solid).0, velocity: state.velocity, half, rounding }
    }

    /// Has the cars that a newly laid piece may reach look ahead again.
    pub(super) fn replan_cars_near(&mut self, bound: &Bound) {
        if !self.clock.planning || self.cars.is_empty() {
            return;
        }
        let mut near = Vec::new();
        self.find_pieces(bound, &mut near, cost::VISIT);
        for piece in near {
            let solid = self.pieces[piece as usize].solid as usize;
            if self.solids[solid].car.is_some() {
                self.plan_car(solid);
            }
        }
    }

    pub(super) fn plan_car(&mut self, car: usize) {
        if !self.affords(cost::TURN) {
            return;
        }
        let (hull, mut horizon) = (self.hull(car), self.clock.step_end - self.now);
        let (mut near, mut first) = (Vec::new(), (Plan::default(), Feeler::Flanks));
        if !self.solids[car].pieces.is_empty() {
            let reach = hull.half.length() + hull.velocity.length() * horizon;
            self.find_pieces(&Bound { center: hull.center, reach }, &mut near, cost::PROBE);
        }
        self.clock.work += near.len() as u64 / 4;
        let crashes = self.car_tally(car).inelastic;
        let jammed = crashes >= JAMMED;
        for piece in near.into_iter().map(|piece| piece as usize) {
            let other = &self.solids[self.pieces[piece].solid as usize];
            if other.carrier == self.solids[car].carrier
                || (jammed && other.mobile && (other.car.is_none() || crashes >= 2 * JAMMED))
            {
                continue;
            }
            let feelers = if other.car.is_some() {
                vec![Feeler::Flanks]
            } else {
                hull.feelers(&self.pieces[piece].shape)
            };
            for feeler in feelers.into_iter().chain((!other.mobile).then_some(Feeler::Heart)) {
                if let Some(meeting) = self
                    .feel(&hull, feeler, piece, horizon, crashes >= QUEUED)
                    .filter(|m| m.after <= horizon)
                {
                    first = (
                        Plan::of(
                            self.now,
                            meeting,
                            Target::Piece,
                            piece,
                            self.pieces[piece].version,
                        ),
                        feeler,
                    );
                    horizon = meeting.after;
                }
            }
        }
        if let Some(progress) = &mut self.solids[car].car {
            (progress.plan, progress.feeler) = first;
            self.queue.add_solid(car, progress.plan.time);
        }
    }

    fn car_tally(&self, car: usize) -> Tally {
        self.solids[car]
            .car
            .as_ref()
            .map_or_else(Tally::default, |car| car.tally.during(self.clock.step))
    }

    fn feel(
        &self,
        hull: &Hull,
        feeler: Feeler,
        piece: usize,
        horizon: f64,
        queued: bool,
    ) -> Option<Meeting> {
        if !self.affords(cost::SWEEP) {
            return None;
        }
        let (size, solid) = (hull.half.min_element(), self.pieces[piece].solid as usize);
        let mut sweep = self.sweep_for(size, horizon);
        let noise_speed = sweep.noise_speed;
        let rule = |_: &Nearest| match self.car_contact(hull, feeler, piece) {
            Some(_) => Touching {
                part_speed: 1e3 * noise_speed,
                slack: 0.01 * hull.rounding,
                hit_speed: noise_speed,
            },
            None => Touching::ignored(0.05 * size),
        };
        match feeler {
            Feeler::Flanks => {
                let slowest =
                    if queued { self.scale.crowd_speed(size) } else { 100.0 * noise_speed };
                let (after, _) = hull.meet(&self.hull(solid), slowest)?;
                Some(Meeting { after, certain: true })
            }
            Feeler::Corner(offset) => {
                let (position, velocity) = (hull.center + offset, hull.velocity);
                sweep.radius = hull.rounding;
                self.sweep_piece(
                    sweep,
                    &Path { position, velocity, since: self.now, ..Path::default() },
                    piece,
                    rule,
                )
            }
            Feeler::Heart => {
                let (position, velocity) = (hull.center, hull.velocity);
                sweep.radius = 0.5 * size;
                self.sweep_piece(
                    sweep,
                    &Path { position, velocity, since: self.now, ..Path::default() },
                    piece,
                    rule,
                )
            }
            Feeler::Tip { center, radius } => {
                let motion = |after: f64| {
                    let mut tip = self.tip_motion(piece, center, self.now + after);
                    tip.position -= hull.center + hull.velocity * after;
                    tip.velocity -= hull.velocity;
                    tip
                };
                sweep.radius = radius + hull.rounding;
                sweep.run(&hull.core(), motion, rule)
            }
        }
    }

    fn tip_motion(&self, piece: usize, center: DVec2, time: f64) -> Relative {
        if self.pieces[piece].mobile {
            self.tracked_placement(self.pieces[piece].solid as usize, time).carry(center)
        } else {
            Relative::parabola(center, DVec2::ZERO, DVec2::ZERO)
        }
    }

    /// The point of touch and the normal, towards the car; `None` if the feeler slips through.
    fn car_contact(&self, hull: &Hull, feeler: Feeler, piece: usize) -> Option<(DVec2, DVec2)> {
        let (point, normal, gap) = match feeler {
            Feeler::Flanks => {
                let other = self.hull(self.pieces[piece].solid as usize);
                let low = (hull.center - hull.half).max(other.center - other.half);
                let high = (hull.center + hull.half).min(other.center + other.half);
                return Some((low.midpoint(high), hull.meet(&other, 0.0)?.1));
            }
            Feeler::Heart => {
                let (nearest, _) = self.probe(piece, hull.center);
                let blocks =
                    self.pieces[piece].purpose == Purpose::Barrier && !self.pieces[piece].mobile;
                return blocks
                    .then_some((hull.center - nearest.normal * nearest.distance, nearest.normal));
            }
            Feeler::Corner(offset) => {
                let (nearest, _) = self.probe(piece, hull.center + offset);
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
                let tip = self.tip_motion(piece, center, self.now).position;
                let nearest = hull.core().nearest(tip - hull.center);
                (tip - nearest.normal * radius, -nearest.normal, nearest.distance - radius)
            }
        };
        let shallow = gap > -0.01 * hull.half.min_element();
        let blocks = match self.shape_now(piece) {
            Shape::Capsule { direction, .. } if self.pieces[piece].purpose == Purpose::OneWay => {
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
            self.solids[car].car.as_ref().filter(|progress| progress.plan.time == time)?;
        let (plan, feeler) = (progress.plan, progress.feeler);
        let piece = plan.other as usize;
        let valid = plan.target == Target::Piece && self.pieces[piece].version == plan.version;
        let contact = if valid { self.car_contact(&self.hull(car), feeler, piece) } else { None };
        let event = contact.and_then(|(point, normal)| {
            self.crash(car, self.pieces[piece].solid as usize, point, normal)
        });
        self.relay_solid(car);
        event
    }

    fn crash(&mut self, car: usize, solid: usize, point: DVec2, normal: DVec2) -> Option<Event> {
        let (hull, own, theirs) = (self.hull(car), self.give(car, point), self.give(solid, point));
        let velocity = hull.velocity - self.placement(solid).velocity_at(point);
        let (speed, size) = (-velocity.dot(normal), hull.half.min_element());
        if speed <= 0.0 {
            return None;
        }
        let (state, other) = (&self.solids[car].state, &self.solids[solid]);
        let combine = |own: Option<f64>, theirs: Option<f64>| match (own.unwrap_or(0.0), theirs) {
            (own, Some(theirs)) if other.car.is_some() => own.min(theirs),
            (own, theirs) => theirs.unwrap_or(own),
        };
        let restitution = combine(state.restitution, other.state.restitution);
        let friction = combine(state.friction, other.state.friction);
        let thrust = |freedom| if let Freedom::Car(car) = freedom { car.thrust.abs() } else { 0.0 };
        // What thrust alone builds up in two steps is leaning, not crashing.
        let slow = 2.0 * self.scale.dt * (thrust(state.freedom) + thrust(other.state.freedom));
        let fast = speed > slow.max(0.001 * size * self.scale.rate);
        let mut tally = self.car_tally(car);
        let driven = theirs.body.is_none() && (velocity != hull.velocity || other.state.kick > 0.0);
        tally.driven += u32::from(driven);
        let worn = !tally.stays_elastic()
            || tally.inelastic >= PUMPED
            || (driven && tally.driven > PUMPED);
        let bounces = !worn && (fast || (restitution >= 1.0 && slow == 0.0));
        let rebound = if bounces { restitution * speed } else { 0.0 };

        let push = (speed + rebound) / (own.inverse_mass + theirs.along(normal));
        let slip = normal.perp_dot(velocity + theirs.point_response(normal * push))
            + other.state.surface_speed;
        let rub = (-slip / (own.inverse_mass + theirs.along(normal.perp())))
            .clamp(-friction * push, friction * push);
        let impulse = normal.rotate(DVec2::new(push, rub));
        let is_news = self.note_crash(car, solid, !bounces) & self.note_crash(solid, car, !bounces)
            || rebound > 0.0;

        let mut after = hull.velocity + impulse * own.inverse_mass;
        let kick = self.solids[solid].state.kick;
        if is_news && kick > 0.0 && self.kicked.insert((!(car as u32), solid as u32)) {
            after += normal * self.allowed_kick(after, normal, kick);
        }
        if driven {
            after = after.clamp_length_max(self.max_speed.max(hull.velocity.length()));
        }
        tally.count(self.now, speed, size, bounces && restitution >= 1.0);
        let jammed = tally.inelastic >= JAMMED;
        self.nudge(car, if jammed { -hull.velocity } else { after - hull.velocity }, 0.0);
        if let Some(progress) = &mut self.solids[car].car {
            progress.tally = tally;
        }
        if let Some(body) = theirs.body {
            let (velocity, spin) = theirs.response(-impulse);
            self.nudge(body, velocity, spin);
            self.relay_solid(body);
        }
        if !is_news || jammed {
            return None;
        }
        self.impacts += 1;
        self.solids[car].hits += 1;
        self.solids[solid].hits += 1;
        Some(Event::Crash { solid, car, impact: Impact { point, normal, speed } })
    }

    /// Remembers that a car has met `other`, and returns whether they had been apart.
    fn note_crash(&mut self, car: usize, other: usize, leaning: bool) -> bool {
        let Some(progress) = &mut self.solids[car].car else { return true };
        let count = progress.touching.len();
        progress.touching.retain(|&(solid, _)| solid != other as u32);
        let were_apart = progress.touching.len() == count;
        progress.touching.push((other as u32, self.clock.step));
        progress.leaning |= leaning;
        were_apart
    }
}
