//! Keeps each ball's Verlet lists: what it could reach before its lists are made again.
//!
//! A ball's proxy is centred on an *anchor*, set ahead along its velocity. Its centre may go as far
//! from there as its *leash*. Leaving the leash is an event, so no speed is too high for the lists.

use glam::DVec2;

use super::links::{Link, Surroundings};
use super::{Broadphase, search};
use crate::physics::bodies::{Balls, Purpose, Scene};
use crate::physics::budget::{Budget, cost};
use crate::physics::geometry::shape::{Bound, Shape};
use crate::physics::{Host, Limit, SPEED_LIMIT};

/// The longest leash, in radii. Any longer, and a lone ball pays for its lists what it saves on anchors.
const LEASH: f64 = 2.2;
/// The longest among other balls, whose lists would grow with its square.
const GAS_LEASH: f64 = 1.3;
/// The longest in a crowd, where a new anchor costs more against a longer list.
const CROWD_LEASH: f64 = 1.7;
/// The longest on a crowd's pile, or beside a curve of many points.
const HEAP_LEASH: f64 = 1.0;
/// The longest in a pile, where each step goes through every neighbour.
const PILE_LEASH: f64 = 0.8;
/// A longer list than this costs more to go through than to make again.
const LONG_LIST: usize = 13;
/// A ball's reach beyond its leash, in radii: itself and the widest contact margin.
const BODY: f64 = 1.04;
/// The radius of a ball's largest proxy, in radii.
pub(super) const LONGEST_REACH: f64 = BODY + LEASH;

/// The links that any scene may hold, and how many more for each ball.
const MOST_LINKS: (usize, usize) = (20_000_000, 32);
const LINKS_BETWEEN_COUNTS: usize = 4_000_000;

/// Whether a collider can come within a ball's proxy, given that their proxies overlap.
#[inline]
fn reaches(scene: &Scene, ball: usize, bound: &Bound, collider: usize) -> bool {
    let collider = scene.solids.collider(collider);
    if scene.pass_through(Host::Ball(ball), Host::Solid(collider.solid as usize)) {
        return false;
    }
    if !collider.mobile {
        let fills_its_bound = matches!(collider.shape, Shape::Disc { .. });
        return fills_its_bound || collider.shape.nearest(bound.center).distance <= bound.reach;
    }
    let Some(track) = &scene.solids[collider.solid as usize].track else { return false };
    let travel = track.filing.travel(&collider.shape.bound());
    let distance = collider.shape.nearest(track.filing.placement.to_local(bound.center)).distance;
    distance <= bound.reach + travel && scene.solids.meets(ball, collider.solid as usize)
}

impl Broadphase {
    /// The disc that the ball's centre must stay within.
    #[inline]
    pub fn leash(&self, balls: &Balls, ball: usize) -> Bound {
        let bound = self.balls.bound(ball);
        Bound { center: bound.center, reach: bound.reach - BODY * balls.radius(ball) }
    }

    /// Anchors a ball that is new, or has a new place or size, and makes its lists.
    pub fn place_ball(&mut self, scene: &Scene, ball: usize) {
        let size = LONGEST_REACH * scene.balls.radius(ball) * (1.0 + 1e-9);
        let bound = self.next_bound(scene, ball);
        self.balls.place(ball, bound, size);
        self.relink(scene, ball);
    }

    /// Gives a ball a new anchor and new lists.
    pub fn reanchor(&mut self, scene: &Scene, ball: usize) {
        self.move_anchor(scene, ball);
        self.relink(scene, ball);
    }

    /// Gives a ball a new anchor, and leaves its lists out of date.
    #[inline]
    pub fn move_anchor(&mut self, scene: &Scene, ball: usize) {
        let bound = self.next_bound(scene, ball);
        self.balls.shift(ball, bound);
    }

    /// A slow ball gets a short leash, and so few neighbours.
    fn next_bound(&self, scene: &Scene, ball: usize) -> Bound {
        let (path, scale) = (scene.balls.path(ball), scene.clock.scale());
        let (state, radius) = (path.at(scene.now()), path.radius);
        let speed = state.velocity.length();
        if speed > SPEED_LIMIT * radius || !speed.is_finite() {
            scene.budget.fail(Limit::Speed { ball });
        }
        let status = scene.balls.status(ball);
        let (steps, longest) = match self.links[ball].len() {
            _ if status.packed => (5.0, PILE_LEASH),
            _ if self.barriers_near(ball).len() > LONG_LIST => (8.0, HEAP_LEASH),
            0..3 => (24.0, LEASH),
            _ if status.supported && scene.is_crowd() => (5.0, HEAP_LEASH),
            ..=LONG_LIST if scene.is_crowd() => (14.0, CROWD_LEASH),
            _ => (8.0, GAS_LEASH),
        };
        let stride = steps * scale.dt;
        let shortest = (0.25 * radius).min(scene.clock.smallest_radius());
        let leash = (speed * stride).max(shortest).min(longest * radius);
        let lead = (0.9 * leash / speed).min(stride);
        Bound { center: state.position + state.velocity * lead, reach: leash + BODY * radius }
    }

    /// Finds the balls whose proxies overlap that of `ball`, and `ball` itself.
    #[inline]
    pub fn find_neighbours(&self, budget: &Budget, ball: usize, found: &mut Vec<u32>) {
        search(budget, &self.balls, &self.balls.bound(ball), found);
    }

    fn relink(&mut self, scene: &Scene, ball: usize) {
        if !scene.budget.has_work_left() {
            return;
        }
        let mut found = std::mem::take(&mut self.found);
        self.find_neighbours(&scene.budget, ball, &mut found);
        self.relink_among(scene, ball, &mut found);
        self.found = found;
    }

    /// Makes a ball's lists again, given the balls that it can reach. It overwrites `found`.
    pub fn relink_among(&mut self, scene: &Scene, ball: usize, found: &mut Vec<u32>) {
        if found.len() > 1 || !self.links[ball].is_empty() {
            self.relink_balls(scene, ball, found);
        }
        scene.budget.charge(cost::TURN);
        self.relink_solids(scene, ball, &self.balls.bound(ball), found);
        self.note_if_stray(&scene.balls, ball);
    }

    #[inline]
    fn relink_balls(&mut self, scene: &Scene, ball: usize, found: &mut Vec<u32>) {
        if scene.has_groups || scene.is_linked(ball) {
            found.retain(|&it| !scene.pass_through(Host::Ball(ball), Host::Ball(it as usize)));
        }
        let (dropped, added) = self.merger.merge(&mut self.links[ball], found, scene.balls.slots());
        let (made, mut passed) = (2 * added.len(), 0);
        for &other in dropped {
            passed += self.links[other as usize].len();
            self.links[other as usize].unlink(ball);
        }
        for &other in added.iter().filter(|&&other| other as usize != ball) {
            self.links[other as usize].push(Link::to(ball));
            self.links[ball].push(Link::to(other as usize));
        }
        scene.budget.charge(passed * cost::GLANCE + made * cost::PROBE);
        self.note_new_links(&scene.budget, made);
        scene.budget.add_effort(self.links[ball].len());
    }

    #[inline]
    fn relink_solids(&mut self, scene: &Scene, ball: usize, bound: &Bound, found: &mut Vec<u32>) {
        search(&scene.budget, &self.barriers, bound, found);
        found.retain(|&collider| reaches(scene, ball, bound, collider as usize));
        let is_near = self.marks[ball].near_solids || !found.is_empty();
        if is_near {
            let barriers = &mut self.surroundings[ball].barriers;
            for &collider in self.merger.merge(barriers, found, scene.solids.colliders().len()).1 {
                barriers.push(Link::to(collider as usize));
            }
        }
        search(&scene.budget, &self.regions, bound, found);
        if is_near || !found.is_empty() {
            if !(found.is_empty() && self.surroundings[ball].sensors.is_empty()) {
                self.relink_sensors(scene, ball, bound, found);
            }
            let Surroundings { barriers, sensors } = &self.surroundings[ball];
            let count = barriers.len() + sensors.len();
            scene.budget.add_effort(count);
            scene.budget.charge(count * cost::PROBE);
            self.note_new_links(&scene.budget, count);
            self.marks[ball].near_solids = count > 0;
        }
    }

    fn relink_sensors(&mut self, scene: &Scene, ball: usize, bound: &Bound, found: &mut Vec<u32>) {
        found.retain(|&collider| {
            let is_sensor = scene.solids.collider(collider as usize).purpose == Purpose::Sensor;
            is_sensor && reaches(scene, ball, bound, collider as usize)
        });
        let sensors = &mut self.surroundings[ball].sensors;
        for &sensor in self.merger.merge(sensors, found, scene.solids.colliders().len()).1 {
            let inside = scene.is_within(ball, sensor as usize);
            sensors.push(Link::to_sensor(sensor as usize, inside));
        }
    }

    /// Links a ball to a collider whose proxy has changed. Returns false if they cannot meet.
    pub fn link_collider(&mut self, scene: &Scene, ball: usize, collider: usize) -> bool {
        let budget = &scene.budget;
        if !budget.try_charge(cost::SWEEP)
            || !reaches(scene, ball, &self.balls.bound(ball), collider)
        {
            return false;
        }
        self.note_new_links(budget, 1);
        self.marks[ball].near_solids = true;
        let is_sensor = scene.solids.collider(collider).purpose == Purpose::Sensor;
        let Surroundings { barriers, sensors } = &mut self.surroundings[ball];
        let links = if is_sensor { sensors } else { barriers };
        if !links.has(collider) {
            let inside = is_sensor && scene.is_within(ball, collider);
            links.push(Link::to_sensor(collider, inside));
        }
        budget.charge(cost::SWEEP + links.len() * cost::GLANCE);
        true
    }

    /// Whether a ball is known to be inside a sensor's collider. `None` if it is not near it.
    pub fn is_inside(&self, ball: usize, sensor: usize) -> Option<bool> {
        let sensors = &self.surroundings[ball].sensors;
        sensors.position(sensor).map(|index| sensors[index].is_inside())
    }

    pub fn set_inside(&mut self, ball: usize, sensor: usize, inside: bool) {
        let sensors = &mut self.surroundings[ball].sensors;
        if let Some(index) = sensors.position(sensor) {
            sensors[index] = Link::to_sensor(sensor, inside);
        }
    }

    /// Notes afresh which sensors a ball is in, as one that is placed has neither entered nor left.
    pub fn reset_sensors(&mut self, scene: &Scene, ball: usize) {
        for link in self.surroundings[ball].sensors.iter_mut() {
            *link = Link::to_sensor(link.other(), scene.is_within(ball, link.other()));
        }
    }

    #[inline]
    pub(super) fn note_new_links(&mut self, budget: &Budget, count: usize) {
        self.links_made += count;
        if self.links_made > LINKS_BETWEEN_COUNTS {
            self.count_links(budget);
        }
    }

    /// Holds the links to their limit, and frees the room of lists that were once long.
    #[cold]
    fn count_links(&mut self, budget: &Budget) {
        self.links_made = 0;
        let lists = self.links.iter_mut().zip(&mut self.surroundings);
        let count: usize = lists
            .map(|(balls, around)| balls.trim() + around.barriers.trim() + around.sensors.trim())
            .sum();
        if count + self.part_links() > MOST_LINKS.0 + MOST_LINKS.1 * self.links.len() {
            budget.give_up(Limit::Crowding);
        }
    }

    /// One of the things in the longest list of any ball, if that list is very long.
    pub fn thickest_throng(&self, scene: &Scene) -> Option<Host> {
        const THRONG: usize = 100;
        let lists = self.links.iter().zip(&self.surroundings).flat_map(|(balls, around)| {
            [(true, &balls[..]), (false, &around.barriers[..]), (false, &around.sensors[..])]
        });
        let (of_balls, links) = lists.max_by_key(|(_, links)| links.len())?;
        let other = links.get(links.len() / 2).filter(|_| links.len() >= THRONG)?.other();
        Some(if of_balls { Host::Ball(other) } else { Host::Solid(scene.solids.owner(other)) })
    }

    fn may_stray(&self, balls: &Balls, ball: usize) -> bool {
        let Bound { center, reach } = self.leash(balls, ball);
        let room = center.min(self.extent - center) + DVec2::splat(balls.radius(ball));
        room.min_element() < reach
    }

    fn note_if_stray(&mut self, balls: &Balls, ball: usize) {
        if self.may_stray(balls, ball) && !std::mem::replace(&mut self.marks[ball].stray, true) {
            self.strays.push(ball as u32);
        }
    }

    /// Sets the board's size, and looks again at which balls may be outside it.
    pub fn set_extent(&mut self, balls: &Balls, extent: DVec2) {
        self.extent = extent;
        for ball in (0..balls.slots()).filter(|&ball| balls.is_live(ball)) {
            self.note_if_stray(balls, ball);
        }
    }

    #[inline]
    pub fn has_strays(&self) -> bool {
        !self.strays.is_empty()
    }

    /// Some balls that include every one that is wholly off the board.
    #[inline]
    pub fn find_strays(&mut self, balls: &Balls) -> &[u32] {
        if self.strays.is_empty() {
            return &[];
        }
        let mut strays = std::mem::take(&mut self.strays);
        strays.retain(|&ball| {
            let ball = ball as usize;
            self.marks[ball].stray = balls.is_live(ball) && self.may_stray(balls, ball);
            self.marks[ball].stray
        });
        self.strays = strays;
        &self.strays
    }

    pub fn validate(&self, scene: &Scene) {
        let (mut forwards, mut backwards) = (Vec::new(), Vec::new());
        for (ball, Surroundings { barriers, sensors }) in self.surroundings.iter().enumerate() {
            let is_live = scene.balls.is_live(ball);
            assert!(is_live || self.links[ball].is_empty(), "ball {ball} is gone but linked");
            assert!(self.marks[ball].near_solids || barriers.len() + sensors.len() == 0);
            assert!(self.marks[ball].stray || !is_live || !self.may_stray(&scene.balls, ball));
            for other in self.links[ball].others() {
                let pairs = if ball < other { &mut forwards } else { &mut backwards };
                pairs.push((ball.min(other), ball.max(other)));
            }
        }
        forwards.sort_unstable();
        backwards.sort_unstable();
        assert!(forwards == backwards, "a link between balls goes one way");
        assert!(forwards.windows(2).all(|pair| pair[0] != pair[1]), "a link is there twice");
        assert_eq!(self.strays.len(), self.marks.iter().filter(|marks| marks.stray).count());
    }
}
