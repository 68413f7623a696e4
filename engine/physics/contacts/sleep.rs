//! Puts to sleep the islands that are in equilibrium.
//!
//! Keeping still is not enough, as a ball at the top of its swing does that. Nothing may be about to
//! move the island either: no net force, and no surface that runs beneath it.

use glam::{DVec2, DVec3};

use super::Contacts;
use super::islands::JUDGING_TICKS;
use crate::physics::TICKS_PER_SECOND;
use crate::physics::bodies::{Mode, Scene};

/// Seconds of stillness before a ball may sleep.
const DOZE: f64 = 0.5;
/// The time between two judgements.
const WINDOW: f64 = JUDGING_TICKS as f64 / TICKS_PER_SECOND;
/// A net force under this share of the weight is none.
const BALANCED: f64 = 1e-6;
/// The same for one ball of a deep pile, which shakes it by so much as it settles.
const RINGING: f64 = 0.02;
/// An island of fewer balls is no deep pile.
const SHALLOW: usize = 32;

/// Where and since when a ball has kept still, and the forces on it.
#[derive(Clone, Copy, Default)]
pub(super) struct Rest {
    place: DVec2,
    spin: f64,
    since: f64,
    /// The velocity that gravity and contacts added in each of the last two windows, the later first.
    gains: [DVec2; 2],
}

/// How far a ball may stray and still count as keeping still.
fn tolerance(scene: &Scene, ball: usize) -> f64 {
    leeway(scene.balls.radius(ball), scene.weight_on(ball))
}

fn leeway(size: f64, weight: f64) -> f64 {
    // Without gravity nothing supports it, but drag can leave it nowhere to go.
    if weight > 0.0 { (0.02 * size).min(0.0004 * weight) } else { 1e-6 * size }
}

/// Whether a spin matters: it does not if it is tiny, or is the solver's noise within a pile.
fn spin_counts(scene: &Scene, ball: usize, spin: f64) -> bool {
    let is_gripped = scene.balls.status(ball).packed && scene.balls[ball].friction > 0.0;
    let rim_travel = spin.abs().to_radians() * scene.balls.radius(ball) * DOZE;
    !is_gripped && rim_travel > tolerance(scene, ball)
}

/// Whether the force in two windows, the later first, keeps its direction and is not dying away.
fn persists([last, before]: [DVec2; 2]) -> bool {
    last.dot(before) > 0.8 * last.length() * before.length()
        && last.length() > 0.8 * before.length()
}

impl Rest {
    pub fn new(scene: &Scene, ball: usize) -> Self {
        let (place, spin) = (scene.center(ball), scene.balls[ball].spin);
        Self { place, spin, since: scene.now(), ..Self::default() }
    }

    #[inline]
    pub fn disturb(&mut self, now: f64) {
        self.since = now;
    }

    /// Ends a window. Returns whether the ball has kept still for long enough.
    pub fn update(&mut self, scene: &Scene, ball: usize, gain: DVec2, is_in_pile: bool) -> bool {
        // The top of a deep pile rings and creeps by the give of every contact beneath it.
        let is_in_heap = is_in_pile && scene.is_crowd();
        let tolerance = tolerance(scene, ball) * if is_in_heap { 10.0 } else { 1.0 };
        let path = scene.balls.path(ball);
        self.gains = [gain, self.gains[0]];
        if is_in_heap && self.is_drowsy(scene) && path.velocity.length() * DOZE < tolerance {
            self.place = path.position;
        }
        let strays =
            path.position.distance(self.place).max(path.velocity.length() * WINDOW) > tolerance;
        if strays || spin_counts(scene, ball, scene.balls[ball].spin - self.spin) {
            *self = Self { gains: self.gains, ..Self::new(scene, ball) };
        }
        self.is_drowsy(scene)
    }

    fn is_drowsy(&self, scene: &Scene) -> bool {
        scene.now() - self.since >= DOZE - 0.5 / TICKS_PER_SECOND
    }
}

/// The same for a body. Its angle and spin are taken times its reach, so that they are lengths too.
#[derive(Clone, Copy, Default)]
pub(super) struct BodyRest {
    pose: DVec3,
    twist: DVec3,
    since: f64,
    pub gains: [DVec3; 2],
}

impl BodyRest {
    pub fn new(scene: &Scene, body: usize) -> Self {
        let ((position, angle), since) = (scene.solids[body].pose_at(scene.now()), scene.now());
        let lever = DVec2::ONE.extend(scene.rigid(body).map_or(0.0, |rigid| rigid.reach));
        let (pose, twist) =
            (position.extend(angle.to_radians()) * lever, scene.pivot(body).1 * lever);
        Self { pose, twist, since, gains: Default::default() }
    }

    /// Ends a window. Returns whether the body has kept still for long enough.
    pub fn update(&mut self, scene: &Scene, body: usize) -> bool {
        let Some(rigid) = scene.rigid(body) else { return false };
        let tolerance = leeway(rigid.size, scene.weight_of_body(body).length() / rigid.mass.total);
        let now = Self::new(scene, body);
        let strays =
            now.pose.distance(self.pose).max(now.twist.length() * 2.0 * WINDOW) > tolerance;
        let (gains, twist) = ([now.twist - self.twist, self.gains[0]], now.twist);
        *self = Self { gains, twist, ..if strays { now } else { *self } };
        scene.now() - self.since >= DOZE - 0.5 / TICKS_PER_SECOND
    }

    /// Whether no force persists on some bodies, given the mass and the gains of each.
    pub fn are_balanced(scene: &Scene, bodies: &[(f64, [DVec3; 2])]) -> bool {
        let product = |a: usize, b: usize| {
            bodies.iter().map(|(mass, it)| mass * it[a].dot(it[b])).sum::<f64>()
        };
        let (last, before) = (product(0, 0).sqrt(), product(1, 1).sqrt());
        let mass: f64 = bodies.iter().map(|(mass, _)| mass).sum();
        let persists = product(0, 1) > 0.8 * last * before && last > 0.8 * before;
        !persists || last <= BALANCED * scene.weight * WINDOW * mass.sqrt()
    }
}

impl Contacts {
    pub(super) fn may_sleep(&self, scene: &Scene, island: &[u32]) -> bool {
        let balls = || island.iter().map(|&ball| ball as usize);
        if !balls()
            .all(|ball| self.store[ball].rest.is_drowsy(scene) && self.is_settled(scene, ball))
        {
            return false;
        }
        // The leeway of a crowd is for deep piles. A few balls that creep are rolling.
        let creeps =
            |ball: usize| scene.balls.path(ball).velocity.length() * DOZE > tolerance(scene, ball);
        if scene.is_crowd() && island.len() < SHALLOW && balls().any(creeps) {
            return false;
        }
        // A pile never quite stops ringing, so only a force on the whole that persists keeps it awake.
        let (mut mass, mut last, mut before) = (0.0, DVec2::ZERO, DVec2::ZERO);
        for ball in balls() {
            let ([own_last, own_before], own) =
                (self.store[ball].rest.gains, scene.balls.mass(ball));
            (mass, last, before) = (mass + own, last + own_last * own, before + own_before * own);
        }
        let weight = balls().map(|ball| scene.weight_on(ball)).fold(0.0, f64::max);
        weight == 0.0
            || !persists([last, before])
            || last.length() <= BALANCED * weight * WINDOW * mass
    }

    /// Whether nothing is about to move this one ball.
    fn is_settled(&self, scene: &Scene, ball: usize) -> bool {
        let (node, weight) = (&self.store[ball], scene.weight_on(ball));
        let is_driven = node.supports.iter().filter(|it| it.touch.touching).any(|support| {
            let solid = scene.solids.owner(support.collider as usize);
            let is_belt = scene.solids[solid].state.surface_speed != 0.0
                && scene.material(ball, solid).1 > 0.0;
            // A body is judged with the ball.
            let is_mover = scene.solids[solid].mobile && !scene.solids[solid].in_body;
            (is_belt && support.touch.loaded) || (is_mover && !scene.placement(solid).is_still())
        });
        if is_driven {
            return false;
        }
        if weight == 0.0 {
            return scene.balls[ball].drag > 0.0 || scene.balls.path(ball).velocity == DVec2::ZERO;
        }
        // One that has a single hold is loose, and rolls wherever the least force takes it.
        let is_balanced = node.rest.gains[0].length() <= BALANCED * weight * WINDOW;
        // In a deep pile it may lean on a second thing too lightly for that to count as a hold.
        let leans = scene.is_crowd()
            && node.edges.len() + node.supports.len() >= 2
            && node.rest.gains[0].length() <= RINGING * weight * WINDOW;
        is_balanced || leans || self.store.holds(ball) >= 2
    }

    pub(super) fn fall_asleep(&mut self, scene: &mut Scene, ball: usize) {
        if !spin_counts(scene, ball, scene.balls[ball].spin) {
            scene.balls.set_spin(ball, 0.0);
        }
        scene.balls.set_velocity(ball, DVec2::ZERO);
        scene.balls.set_acceleration(ball, DVec2::ZERO);
        scene.balls.set_mode(ball, Mode::Asleep);
        self.store.unseat_all(ball);
    }
}
