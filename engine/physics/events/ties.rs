//! Impacts at one instant, among balls that touch. They are solved together, so symmetry survives.
//!
//! Only the pairs that are closing take part. A blow therefore still passes along a row of balls one
//! pair at a time, each as an event of its own.

use glam::DVec2;

use super::Events;
use super::collision::Collision;
use super::impact::Hit;
use crate::physics::bodies::{Response, Vicinity};
use crate::physics::budget::cost;
use crate::physics::geometry::sweep::Relative;
use crate::physics::thresholds::{COLLAPSING, OVERLAP};

/// Events less than so many seconds apart may be at one instant.
pub(super) const TIE: f64 = 1e-10;
/// A gap under this, in radii, is none.
const TOUCH: f64 = 1e-7;
/// The most balls to look through, and rounds to solve for. What is left becomes further events.
const MOST_BALLS: usize = 256;
const ROUNDS: usize = 100;

/// One of the two things that an impulse acts on. `lever` is the impulse's moment about its centre.
#[derive(Clone, Copy, Default)]
struct Side {
    body: usize,
    direction: DVec2,
    lever: f64,
    inverse_mass: f64,
    inverse_inertia: f64,
}

/// One impulse to be found, between the least and the most that it may be.
struct Row {
    sides: [Side; 2],
    /// The speed that it is to cancel.
    speed: f64,
    range: (f64, f64),
    impulse: f64,
}

impl Row {
    /// The speed that a unit impulse gives it.
    fn ease(&self) -> f64 {
        self.sides.iter().map(|it| it.inverse_mass + it.inverse_inertia * it.lever * it.lever).sum()
    }
}

/// The speed that some impulses, one for each row, give to each row.
fn effects(rows: &[Row], impulses: &[f64]) -> Vec<f64> {
    let bodies = rows.iter().flat_map(|row| row.sides.map(|side| side.body + 1)).max().unwrap_or(0);
    let mut changes = vec![(DVec2::ZERO, 0.0); bodies];
    for (row, impulse) in rows.iter().zip(impulses) {
        for side in row.sides {
            changes[side.body].0 += side.direction * (impulse * side.inverse_mass);
            changes[side.body].1 += side.lever * impulse * side.inverse_inertia;
        }
    }
    let effect =
        |side: &Side| side.direction.dot(changes[side.body].0) + side.lever * changes[side.body].1;
    rows.iter().map(|row| row.sides.iter().map(effect).sum()).collect()
}

fn dot(a: &[f64], b: impl IntoIterator<Item = f64>) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Projected Jacobi with an exact line search. Unlike Gauss-Seidel, it favours no row.
fn solve(rows: &mut [Row]) {
    let mut speeds: Vec<_> = rows.iter().map(|row| row.speed).collect();
    let mut first_gain = None;
    for _ in 0..ROUNDS {
        let wish = |(row, speed): (&Row, &f64)| {
            (row.impulse + speed / row.ease()).max(row.range.0).min(row.range.1) - row.impulse
        };
        let steps: Vec<_> = rows.iter().zip(&speeds).map(wish).collect();
        let (effects, gain) = (effects(rows, &steps), dot(&steps, speeds.iter().copied()));
        if gain <= 1e-28 * *first_gain.get_or_insert(gain) {
            return;
        }
        let share = (gain / dot(&steps, effects.iter().copied()).abs()).min(1.0);
        for (index, row) in rows.iter_mut().enumerate() {
            row.impulse += share * steps[index];
            speeds[index] -= share * effects[index];
        }
    }
}

enum Strike {
    Hit(Hit),
    Collision(Collision),
}

/// The pairs that are closing at this instant: of two balls, and of a ball and a collider.
#[derive(Default)]
struct Closing {
    collisions: Vec<[usize; 2]>,
    hits: Vec<[usize; 2]>,
}

impl Events<'_> {
    /// Plays the impacts of a ball and of those that it touches, if there is more than one.
    #[inline(never)]
    pub(super) fn strike_together(&mut self, ball: usize) -> bool {
        let tally = self.predictor().tally(ball);
        let status = self.scene.balls.status(ball);
        if status.packed
            || (status.supported && self.scene.is_crowd())
            || tally.inelastic >= COLLAPSING
            || !tally.stays_elastic()
        {
            return false;
        }
        let Closing { collisions, hits } = self.find_closing(ball);
        // Blows gather their own ties.
        if collisions.len() + hits.len() < 2
            || collisions.iter().flatten().any(|&ball| self.scene.is_linked(ball))
            || hits.iter().any(|&[ball, collider]| self.is_blow(ball, collider))
        {
            return false;
        }
        let mut balls: Vec<_> =
            collisions.iter().flatten().chain(hits.iter().map(|[ball, _]| ball)).copied().collect();
        balls.push(ball);
        balls.sort_unstable();
        balls.dedup();
        balls.iter().for_each(|&ball| self.interrupt(ball));
        let collisions = collisions.iter().filter_map(|&[a, b]| self.decide_collision(a, b));
        let mut strikes: Vec<_> = collisions.map(Strike::Collision).collect();
        strikes.extend(
            hits.iter().filter_map(|&[ball, it]| self.decide_hit(ball, it, true)).map(Strike::Hit),
        );
        self.scene.budget.add_events(strikes.len());
        self.scene.budget.charge(strikes.len() * ROUNDS * cost::VISIT);

        self.exchange_all(&strikes, &balls);
        for strike in &strikes {
            let event = match strike {
                Strike::Collision(collision) => self.conclude_collision(collision),
                Strike::Hit(hit) => (self.conclude_hit(hit)).and_then(|it| {
                    self.report_hit(hit.ball, self.scene.solids.owner(hit.collider), it)
                }),
            };
            self.schedule.hold(event);
        }
        balls.iter().for_each(|&ball| self.void_plans_against(ball));
        for strike in &strikes {
            if let Strike::Hit(Hit { response: Response { body: Some(body), .. }, .. }) = *strike {
                self.redirect(body);
            }
        }
        balls.iter().for_each(|&ball| self.plan(ball));
        !strikes.is_empty()
    }

    /// Goes through the balls that touch this one, directly or through others, but not into a pile.
    fn find_closing(&self, ball: usize) -> Closing {
        let (scene, predictor) = (&*self.scene, self.predictor());
        let (pairs, balls) = (predictor.pairs(), &scene.balls);
        let motion = |ball: usize| {
            let motion = balls.path(ball).at(scene.now());
            Relative { velocity: motion.velocity + balls[ball].owed, ..motion }
        };
        let (mut closing, mut group, mut next) = (Closing::default(), vec![ball], 0);
        while let Some(&a) = group.get(next) {
            let (own, radius) = (motion(a), balls.radius(a));
            let noise = scene.clock.scale().noise_speed(radius);
            let links = self.broadphase.balls_near(a);
            if !scene.budget.try_charge(links.len() * cost::PROBE) {
                break;
            }
            for b in links.iter().map(|it| it.other()) {
                let reach = (1.0 + TOUCH) * (radius + balls.radius(b));
                if scene.center(b).distance_squared(own.position) > reach * reach {
                    continue;
                }
                let relative = own.minus(&motion(b));
                let (normal, gap) = balls.between(a, b, relative.position);
                if gap > TOUCH * radius || gap < -OVERLAP * radius || group[..next].contains(&b) {
                    continue;
                }
                let pair =
                    pairs.ball_pair(a, b, gap, normal, [predictor.tally(a), predictor.tally(b)]);
                let slow = if pairs.balls_touch(a, b) { pair.quiet_speed() } else { noise };
                if -relative.velocity.dot(normal) > slow {
                    closing.collisions.push([a, b]);
                }
                if group.len() < MOST_BALLS && !balls.status(b).packed && !group.contains(&b) {
                    group.push(b);
                }
            }
            self.find_closing_colliders(a, &mut closing.hits);
            next += 1;
        }
        closing
    }

    pub(super) fn find_closing_colliders(&self, ball: usize, hits: &mut Vec<[usize; 2]>) {
        let (scene, predictor) = (&*self.scene, self.predictor());
        let (pairs, radius, mut found) = (predictor.pairs(), scene.balls.radius(ball), Vec::new());
        let mut hidden = Vec::new();
        let mut vicinity = Vicinity::new(scene.center(ball), (1.0 + TOUCH) * radius);
        let links = scene.budget.metered(self.broadphase.barriers_near(ball), cost::PROBE);
        for collider in links.map(|it| it.other()).filter(|&it| vicinity.may_hold(scene, it)) {
            let (point, solid) =
                (scene.contact_point(ball, collider), scene.solids.owner(collider));
            let (normal, gap) = (point.nearest.normal, point.gap);
            if gap > TOUCH * radius
                || gap < -OVERLAP * radius
                || !scene.solids.blocks(ball, collider)
                || pairs.passes(ball, collider)
                || pairs.goes_one_way(ball, collider, normal, gap)
            {
                continue;
            }
            let load = scene.load(ball, collider, &point);
            let pair = pairs.collider_pair(ball, collider, &point, load, predictor.tally(ball));
            let slow = if pairs.touches(ball, collider) {
                pair.handover_speed()
            } else {
                scene.clock.scale().noise_speed(radius)
            };
            if point.approach() - scene.balls[ball].owed.dot(normal) > slow {
                let list =
                    if pairs.slips_by(ball, collider, &point) { &mut hidden } else { &mut found };
                list.push((collider, solid, normal));
            }
            if found.len() + hidden.len() >= MOST_BALLS {
                break;
            }
        }
        // A hidden tip is hit only together with what it is flush with, as at the seam of two bricks.
        hidden.retain(|tip| found.iter().any(|face| face.2.dot(tip.2) > 1.0 - TOUCH));
        found.append(&mut hidden);
        for (index, &(collider, solid, normal)) in found.iter().enumerate() {
            // Two pieces of one solid that meet flush are one hit.
            if !found[..index].iter().any(|other| other.1 == solid && other.2.dot(normal) > 0.999) {
                hits.push([ball, collider]);
            }
        }
    }

    /// Applies restitution by Poisson's rule, and then friction.
    fn exchange_all(&mut self, strikes: &[Strike], balls: &[usize]) {
        let mut rows = self.rows(strikes, balls, None);
        solve(&mut rows);
        let bounciness = |strike: &Strike| match strike {
            Strike::Hit(hit) => hit.rebound / hit.point.approach(),
            Strike::Collision(collision) => collision.rebound / collision.speed,
        };
        let mut pushes: Vec<_> = rows
            .iter()
            .zip(strikes)
            .map(|(row, it)| row.impulse * (1.0 + bounciness(it)))
            .collect();
        // At this share of the pushes, no energy is gained or lost. Unequal restitutions can pass it.
        let even = 2.0 * dot(&pushes, rows.iter().map(|row| row.speed))
            / dot(&pushes, effects(&rows, &pushes));
        let is_lively = strikes.iter().any(|it| bounciness(it) > 1.0);
        if (even < 1.0 && !is_lively)
            || (even < 2.0 && strikes.iter().all(|it| bounciness(it) == 1.0))
        {
            pushes.iter_mut().for_each(|push| *push *= even);
        }
        strikes.iter().zip(&pushes).for_each(|(strike, &push)| self.apply(strike, (push, 0.0)));

        let mut rows = self.rows(strikes, balls, Some(&pushes));
        solve(&mut rows);
        strikes.iter().zip(rows).for_each(|(strike, row)| self.apply(strike, (0.0, row.impulse)));
    }

    fn apply(&mut self, strike: &Strike, (push, friction): (f64, f64)) {
        match *strike {
            Strike::Hit(ref hit) => {
                self.apply_impulses(
                    hit.ball,
                    &hit.response,
                    hit.point.nearest.normal,
                    (push, friction),
                );
            }
            Strike::Collision(Collision { balls: [a, b], normal, .. }) => {
                self.scene.balls.strike(a, normal, push, friction);
                self.scene.balls.strike(b, -normal, push, friction);
            }
        }
    }

    /// The rows along the normals, or those across them once the `pushes` are known.
    fn rows(&self, strikes: &[Strike], balls: &[usize], pushes: Option<&[f64]>) -> Vec<Row> {
        let (scene, mut yielding) = (&*self.scene, Vec::new());
        let way = |normal: DVec2| if pushes.is_some() { normal.perp() } else { normal };
        let of_ball = |ball: usize, normal: DVec2| {
            let (inverse_mass, radius) = (scene.balls[ball].inverse_mass, scene.balls.radius(ball));
            let lever = if pushes.is_some() { -radius } else { 0.0 };
            let (body, direction) = (balls.partition_point(|&it| it < ball), way(normal));
            let speed = scene.balls.path(ball).velocity.dot(direction)
                + lever * scene.balls[ball].spin.to_radians();
            let inverse_inertia = 2.0 * inverse_mass / (radius * radius);
            (Side { body, direction, lever, inverse_mass, inverse_inertia }, speed)
        };
        let row = |(index, strike): (usize, &Strike)| {
            let ([first, second], friction) = match *strike {
                Strike::Collision(Collision { balls: [a, b], normal, friction, .. }) => {
                    ([of_ball(a, normal), of_ball(b, -normal)], friction)
                }
                Strike::Hit(Hit { ball, collider, ref point, response, friction, .. }) => {
                    let Response { body, mobility, arm } = response;
                    let (inverse_mass, inverse_inertia) =
                        (mobility.inverse_mass(), mobility.angular);
                    let place =
                        yielding.iter().position(|&it| it == body).unwrap_or(yielding.len());
                    yielding.push(body);
                    let (solid, direction) =
                        (scene.solids.owner(collider), -way(point.nearest.normal));
                    let belt = pushes.map_or(0.0, |_| scene.solids[solid].state.surface_speed);
                    let speed =
                        scene.placement(solid).velocity_at(point.point).dot(direction) + belt;
                    let (body, lever) = (balls.len() + place, arm.perp_dot(direction));
                    let side = Side { body, direction, lever, inverse_mass, inverse_inertia };
                    ([of_ball(ball, point.nearest.normal), (side, speed)], friction)
                }
            };
            let range = pushes
                .map_or((0.0, f64::INFINITY), |it| (-friction * it[index], friction * it[index]));
            Row { sides: [first.0, second.0], speed: -first.1 - second.1, range, impulse: 0.0 }
        };
        strikes.iter().enumerate().map(row).collect()
    }
}
