//! Which balls are stepped, and how finely.
//!
//! An island's level rises as soon as the load on one of its balls calls for it, and falls slowly.

use super::Contacts;
use super::sleep::Rest;
use super::store::Store;
use crate::physics::Host;
use crate::physics::bodies::{Mode, Scene};
use crate::physics::thresholds::{Level, Load, Scale};

/// Islands are judged, for sleep and for a coarser level, once in so many ticks.
pub(super) const JUDGING_TICKS: u64 = 12;
/// The share of a past load that is remembered each time. A swing then keeps one level throughout.
const FADING: f64 = 0.97;

/// Whether a stepped ball in the list of a level still has that level. Its node is seldom in the cache.
#[inline]
fn is_of(level: Level, listed: &[u16], store: &Store, ball: usize) -> bool {
    listed[ball] == 1 << level.index() || store[ball].level == level
}

impl Contacts {
    /// Has the solver look at a ball, and at its island if that sleeps. Paths are left as they are.
    #[inline]
    pub fn enlist(&mut self, scene: &mut Scene, ball: usize) {
        match scene.balls.mode(ball) {
            Mode::Flying => {
                self.store.add_node(ball).level =
                    Level::for_load(scene.weight, scene.balls.radius(ball));
                self.rescale(scene, ball);
                self.start_stepping(scene, ball);
                if scene.balls.traits(ball).is_some() {
                    self.note_load(scene, ball, scene.weight_on(ball));
                }
            }
            Mode::Asleep if self.wake_assembly(scene, Host::Ball(ball)) => {}
            Mode::Asleep => self.for_island(scene, ball, |this, scene, member| {
                scene.balls.catch_up(member, scene.now());
                scene.balls.hold_still(member);
                this.start_stepping(scene, member);
            }),
            Mode::Stepped | Mode::Gone | Mode::Parked => {}
        }
    }

    /// The same, and keeps it awake for a while.
    #[inline]
    pub fn wake(&mut self, scene: &mut Scene, ball: usize) {
        self.enlist(scene, ball);
        self.store[ball].rest.disturb(scene.now());
    }

    fn start_stepping(&mut self, scene: &mut Scene, ball: usize) {
        scene.balls.set_mode(ball, Mode::Stepped);
        (self.store[ball].rest, self.store[ball].gain) =
            (Rest::new(scene, ball), Default::default());
        self.list(ball);
    }

    fn list(&mut self, ball: usize) {
        let level = self.store[ball].level.index();
        if self.listed[ball] >> level & 1 == 0 {
            self.listed[ball] |= 1 << level;
            self.levels_in_use |= 1 << level;
            self.stepped[level].push(ball as u32);
        }
    }

    pub(super) fn for_island(
        &mut self,
        scene: &mut Scene,
        ball: usize,
        mut visit: impl FnMut(&mut Self, &mut Scene, usize),
    ) {
        let mut island = std::mem::take(&mut self.island);
        self.store.forget_floods();
        self.store.flood(&scene.budget, ball, &mut island);
        island.iter().for_each(|&member| visit(self, scene, member as usize));
        self.island = island;
    }

    /// Works out a ball's thresholds from its level and its own load.
    #[inline]
    pub(super) fn rescale(&mut self, scene: &Scene, ball: usize) {
        let (node, radius) = (&mut self.store[ball], scene.balls.radius(ball));
        let mut load = Load { acceleration: scene.weight_on(ball), jolt: node.push.jolt() };
        if node.level.steps() > Level::for_load(scene.weight, radius).steps() {
            // What presses on the edge of an island presses on its middle too.
            load.acceleration = load.acceleration.max(node.level.least_load(radius));
        }
        node.scale = Scale::new(node.level, load, radius);
    }

    /// Notes a load on a ball, and asks for a finer level if it calls for one.
    #[inline]
    pub(super) fn note_load(&mut self, scene: &Scene, ball: usize, load: f64) {
        let (node, radius) = (&mut self.store[ball], scene.balls.radius(ball));
        let (level, plain) = (Level::for_load(load, radius), Level::for_load(scene.weight, radius));
        // More substeps are for a sagging pile, and a little more load at its edge does not sag it.
        if level > plain && level.steps() == plain.steps() && load < 2.0 * scene.weight {
            return;
        }
        node.load = node.load.max(load);
        if level > node.level {
            self.raises.push((ball as u32, level));
        }
    }

    /// Gives some balls a level. They must include the other ball of each of their seated contacts.
    pub(super) fn set_level(&mut self, scene: &Scene, balls: &[u32], level: Level) {
        for ball in balls.iter().map(|&ball| ball as usize) {
            self.store[ball].level = level;
            self.rescale(scene, ball);
            self.list(ball);
        }
        for ball in balls.iter().map(|&ball| ball as usize) {
            self.store.reseat_all(ball);
        }
    }

    /// Brings a ball up to a level, with the coarser balls that are joined to it. It leaves them in `self.island`.
    pub(super) fn raise(&mut self, scene: &Scene, ball: usize, level: Level) {
        let mut island = std::mem::take(&mut self.island);
        self.store.forget_floods();
        self.store.flood_through(&scene.budget, ball, &mut island, |node| node.level < level);
        self.set_level(scene, &island, level);
        self.island = island;
    }

    /// Finds the balls that are due in the coming step, and returns the finest level in use. Balls
    /// that have stopped being stepped are added to `dropped`.
    pub fn find_due(&mut self, scene: &Scene, dropped: &mut Vec<u32>) -> Level {
        for ball in self.due.drain(..) {
            self.is_due[ball as usize] = false;
        }
        if self.is_idle() {
            self.raises.clear();
            return Level::default();
        }
        // The finest first, so that an island is flooded once.
        self.raises.sort_by_key(|&(_, level)| level);
        while let Some((ball, level)) = self.raises.pop() {
            let ball = ball as usize;
            if scene.balls.mode(ball) == Mode::Stepped && self.store[ball].level < level {
                self.raise(scene, ball, level);
            }
        }
        self.coarsest_due = scene.clock.coarsest_at_boundary();
        for level in self.due_levels() {
            let balls = &mut self.stepped[level.index()];
            balls.retain(|&ball| {
                let is_stepped = scene.balls.mode(ball as usize) == Mode::Stepped;
                let stays = is_stepped && is_of(level, &self.listed, &self.store, ball as usize);
                if stays {
                    self.is_due[ball as usize] = true;
                } else {
                    self.listed[ball as usize] &= !(1 << level.index());
                    dropped.extend((!is_stepped).then_some(ball));
                }
                stays
            });
            balls.sort();
            self.due.extend_from_slice(balls);
            self.levels_in_use &= !(u16::from(balls.is_empty()) << level.index());
        }
        self.levels().last().unwrap_or_default()
    }

    /// The levels that any ball may have, from the coarsest.
    #[inline]
    pub(super) fn levels(&self) -> impl Iterator<Item = Level> + use<> {
        Level::among(self.levels_in_use)
    }

    /// Those of them that have a step beginning now.
    #[inline]
    pub(super) fn due_levels(&self) -> impl Iterator<Item = Level> + use<> {
        Level::among(self.levels_in_use & u16::MAX << self.coarsest_due.index())
    }

    /// The longest step that begins now.
    pub fn longest_due_step(&self) -> f64 {
        self.due_levels().next().unwrap_or_default().dt()
    }

    /// Ends the step of each ball whose step ends now.
    pub fn finish_step(&mut self, scene: &mut Scene) {
        for level in self.levels() {
            if !scene.clock.is_boundary_of(level) {
                continue;
            }
            for ball in self.stepped[level.index()].iter().map(|&ball| ball as usize) {
                if scene.balls.mode(ball) == Mode::Stepped
                    && is_of(level, &self.listed, &self.store, ball)
                {
                    scene.balls.finish_step(ball, scene.now(), level.dt());
                }
            }
        }
    }

    /// Now and then, puts to sleep each island that can, and gives the others the level they need.
    pub fn finish_tick(&mut self, scene: &mut Scene) {
        if self.is_at_rest() || !scene.clock.tick().is_multiple_of(JUDGING_TICKS) {
            return;
        }
        let (mut seeds, mut island) = (Vec::new(), Vec::new());
        for level in self.levels() {
            for ball in self.stepped[level.index()].iter().map(|&ball| ball as usize) {
                if scene.balls.mode(ball) != Mode::Stepped || self.store[ball].level != level {
                    continue;
                }
                let node = &mut self.store[ball];
                let load = std::mem::take(&mut node.load).max(scene.weight_on(ball));
                node.past_load = (FADING * node.past_load).clamp(load, 4.0 * load);
                let is_too_fine = Level::for_load(node.past_load, scene.balls.radius(ball)) < level;
                let (gain, is_in_pile) = (std::mem::take(&mut node.gain), !node.edges.is_empty());
                if node.rest.update(scene, ball, gain, is_in_pile) || is_too_fine {
                    seeds.push(ball);
                }
            }
        }
        self.store.forget_floods();
        for seed in seeds {
            self.store.flood(&scene.budget, seed, &mut island);
            if !island.is_empty() {
                self.judge(scene, &island);
            }
        }
        if scene.solids.has_bodies() || !scene.joints.is_empty() {
            self.judge_assemblies(scene);
        }
        self.cut_blocks(scene);
    }

    fn judge(&mut self, scene: &mut Scene, island: &[u32]) {
        let balls = || island.iter().map(|&ball| ball as usize);
        let sleeps = self.may_sleep(scene, island) && !balls().any(|it| self.is_coupled(scene, it));
        let needed = |ball: usize| {
            let load = if sleeps { scene.weight } else { self.store[ball].past_load };
            Level::for_load(load, scene.balls.radius(ball))
        };
        let level = balls().map(needed).max().unwrap_or_default();
        if balls().any(|ball| self.store[ball].level != level) {
            self.set_level(scene, island, level);
        }
        if sleeps {
            balls().for_each(|ball| self.fall_asleep(scene, ball));
        }
    }
}
