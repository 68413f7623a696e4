//! A joint in the solver: equations for what it forbids and for its stops, and a row along its one
//! freedom for its spring and motor.

use std::f64::consts::TAU;

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::Timing;
use super::linkage::Equation;
use super::members::{Constraint, GROUND, Members};
use crate::physics::bodies::Scene;
use crate::physics::budget::cost;
use crate::physics::{Host, JointKind, JointState};

/// How much a joint gives in the longest substep, against how easily its ends move. Without any, a
/// taut chain would have no bound on its tension.
const GIVE: f64 = 1e-3;
/// The most of a joint's error that is mended in such a substep, as a share of its size.
const MENDING: f64 = 0.025;
/// A motor with no limit of its own stalls under a force that would move it so many sizes in a
/// substep. A greater one would push through walls.
const STALL: f64 = 0.5;

/// The forces of a joint's two equations, its stop and its motor.
pub(crate) type JointForces = [f64; 4];

/// An equation's row, its error, and what its bend depends on.
#[derive(Clone, Copy, Default)]
pub(super) struct Gauge {
    pub row: Constraint,
    pub error: f64,
    /// The point that it measures and the curvature there, unless it is an angle.
    point: Option<(DVec2, f64)>,
}

impl Gauge {
    /// The speed that the error gains, on average over a substep, from turning alone.
    fn opening(&self, members: &Members, timing: &Timing, most: f64) -> f64 {
        let bend = self.point.map_or(0.0, |(point, curve)| self.row.bend(members, point, curve));
        (0.5 * timing.substep * bend).clamp(-most, most)
    }
}

/// One joint, for one step or one impact. Its value is in radians or lengths.
pub(super) struct JointRows {
    pub slot: usize,
    state: JointState,
    pub ends: [usize; 2],
    /// From each pivot to its anchor, with the axis and the angle, as the members began.
    arms: [DVec2; 2],
    axis: DVec2,
    turn: f64,
    /// Its first equation in the linkage, and how many it has. If it has stops, one more follows.
    first: usize,
    count: usize,
    has_stops: bool,
    pub gauges: [Gauge; 2],
    pub free: Gauge,
    pub stops: [f64; 2],
    pub motor: Option<f64>,
    size: f64,
    /// The length that a unit of its value moves a point by.
    lever: f64,
    /// The most joints on either end.
    degree: f64,
    /// The force times a substep squared, past which its tension would shake its ends apart.
    capacity: f64,
    /// [`GIVE`] and [`MENDING`] for the substeps of this step.
    give: f64,
    mending: f64,
    /// The motor's impulse in a substep.
    drive: f64,
    /// The value of the stop that it rests on in this step.
    held_at: Option<f64>,
}

/// Joints in the order of a flood, which keeps the band of their matrix narrow.
#[derive(Default)]
pub(super) struct JointSet {
    pub all: Vec<JointRows>,
    seen: FxHashSet<usize>,
    reached: FxHashSet<usize>,
}

impl JointSet {
    pub fn clear(&mut self) {
        for joint in self.all.drain(..) {
            self.seen.remove(&joint.slot);
            for end in joint.ends {
                self.reached.remove(&end);
            }
        }
    }

    /// Adds a joint and all that are joined to it, with their equations.
    pub fn flood(&mut self, scene: &Scene, slot: usize, into: (&mut Members, &mut Vec<Equation>)) {
        let ((members, equations), mut next) = (into, self.all.len());
        self.add(scene, slot, members, equations);
        while let Some(ends) = self.all.get(next).map(|joint| joint.ends) {
            for end in ends {
                let Some(unit) = members[end].host.filter(|_| members[end].yields()) else {
                    continue;
                };
                if self.reached.insert(end) {
                    for &slot in scene.budget.metered(scene.joints_on(unit), cost::TURN) {
                        self.add(scene, slot as usize, members, equations);
                    }
                }
            }
            next += 1;
        }
    }

    fn add(&mut self, scene: &Scene, slot: usize, members: &mut Members, to: &mut Vec<Equation>) {
        if !self.seen.contains(&slot)
            && let Some(joint) = JointRows::new(scene, slot, members, to.len())
        {
            let gauges = joint.gauges[..joint.count].iter();
            to.extend(gauges.map(|gauge| Equation { row: gauge.row, ..Equation::default() }));
            to.extend(joint.has_stops.then(|| Equation {
                row: joint.free.row,
                idle: true,
                ..Equation::default()
            }));
            self.seen.insert(slot);
            self.all.push(joint);
        }
    }
}

impl JointRows {
    fn new(scene: &Scene, slot: usize, members: &mut Members, first: usize) -> Option<Self> {
        let (state, units) = (*scene.joints.get(slot)?, scene.joined(slot)?);
        let (reading, ends) = (scene.reading(slot), units.map(|unit| members.add(scene, unit)));
        let (size, reach) = scene.joint_size(units);
        let count = match state.kind {
            _ if scene.is_lock(slot) => 0,
            JointKind::Link { rope, .. } => usize::from(!rope && state.spring.is_none()),
            _ => 2,
        };
        let is_hinge = state.kind == JointKind::Hinge;
        let unit = if is_hinge { 1f64.to_radians() } else { 1.0 };
        let degrees = units.into_iter().flatten().map(|unit| scene.joints_on(unit).len());
        let mut this = Self {
            slot,
            state,
            ends,
            arms: [0, 1].map(|end| reading.anchors[end] - members[ends[end]].start),
            axis: reading.axis,
            turn: reading.turn.to_radians(),
            first,
            count,
            has_stops: state.bounds().iter().any(|stop| stop.is_finite()),
            capacity: 0.0,
            give: 0.0,
            mending: 0.0,
            gauges: Default::default(),
            free: Gauge::default(),
            stops: state.bounds().map(|stop| stop * unit),
            motor: state.motor.map(|rate| rate * unit),
            size,
            lever: if is_hinge { reach } else { 1.0 },
            degree: degrees.fold(1, usize::max) as f64,
            drive: 0.0,
            held_at: None,
        };
        this.measure(members);
        this.capacity = this.find_capacity(members);
        Some(this)
    }

    /// Whether it drives at its rate, whatever a ball does.
    pub fn is_unyielding(&self) -> bool {
        self.motor.is_some() && self.state.strength.is_none()
    }

    /// Whether it has a spring or a motor.
    pub fn is_driven(&self) -> bool {
        self.motor.is_some() || self.state.spring.is_some()
    }

    /// Takes its rows and errors from where its members are now.
    pub fn measure(&mut self, members: &Members) {
        let [a, b] = self.ends.map(|end| &members[end]);
        let point = a.position() + a.rotation.rotate(self.arms[0]);
        let offset = point - b.position() - b.rotation.rotate(self.arms[1]);
        let along = |way: DVec2, error: f64, curvature: f64| {
            let row = Constraint::along(members, self.ends, point, way);
            Gauge { row, error, point: Some((point, curvature)) }
        };
        let turning = || {
            let turns = |end: usize| !matches!(members[end].host, Some(Host::Ball(_)));
            let ends = self.ends.map(|end| if turns(end) { end } else { GROUND });
            let error = self.turn + members[ends[0]].shift.z - members[ends[1]].shift.z;
            Gauge { row: Constraint::turning(members, ends), error, point: None }
        };
        match self.state.kind {
            JointKind::Hinge => {
                if self.has_stops || self.is_driven() {
                    self.free = turning();
                }
                if self.count > 0 {
                    self.gauges = [along(DVec2::X, offset.x, 0.0), along(DVec2::Y, offset.y, 0.0)];
                }
            }
            JointKind::Slider { .. } => {
                let axis = b.rotation.rotate(self.axis);
                self.free = along(axis, axis.dot(offset), 0.0);
                if self.count > 0 {
                    self.gauges = [along(axis.perp(), axis.perp_dot(offset), 0.0), turning()];
                }
            }
            JointKind::Link { length, .. } => {
                let (way, distance) = (offset.normalize_or(self.axis), offset.length());
                self.free = along(way, distance - length, distance.max(0.01 * self.size).recip());
                self.gauges[0] = self.free;
            }
        }
    }

    /// How far it is from a stop, and the sign of the way out of that.
    pub fn room(&self, stop: usize) -> (f64, f64) {
        let sign = [1.0, -1.0][stop];
        (sign * (self.free.error - self.stops[stop]), sign)
    }

    /// A stop that is nearer than this is reached.
    pub fn slop(&self) -> f64 {
        let slop = self.state.slop(self.size);
        if self.state.kind == JointKind::Hinge { slop.to_radians() } else { slop }
    }

    /// Takes up the forces of the last step, and the stops that it rests on. Others are left to events.
    pub fn begin(
        &mut self,
        members: &Members,
        forces: JointForces,
        all: &mut [Equation],
        [h, longest]: [f64; 2],
    ) {
        // It is alike at every level, or a change of level would feed it energy.
        (self.give, self.mending) = (GIVE * (longest / h).powi(2), MENDING * h / longest);
        for (equation, force) in all[self.first..][..self.count].iter_mut().zip(forces) {
            equation.impulse = force * h;
        }
        self.drive = if self.motor.is_some() { forces[3] * h } else { 0.0 };
        if !self.has_stops {
            return;
        }
        let holds = [0, 1].map(|stop| {
            let (room, sign) = self.room(stop);
            let reach = if sign * forces[2] > 0.0 { 8.0 } else { 2.0 } * self.slop();
            room < reach && -sign * self.free.row.speed(members) * h < reach
        });
        let (held_at, side) = match holds {
            [true, true] => (self.stops[0].midpoint(self.stops[1]), 0.0),
            [true, false] => (self.stops[0], 1.0),
            [false, true] => (self.stops[1], -1.0),
            [false, false] => return,
        };
        let (stop, impulse) = (&mut all[self.first + self.count], forces[2] * h);
        (stop.side, stop.idle, self.held_at) =
            (side, side != 0.0 && side * impulse <= 0.0, Some(held_at));
        stop.impulse = if stop.idle { 0.0 } else { impulse };
    }

    pub fn forces(&self, all: &[Equation], rate: f64) -> JointForces {
        let of = |index: usize, is_there: bool| {
            if is_there { all[self.first + index].impulse } else { 0.0 }
        };
        [of(0, self.count > 0), of(1, self.count > 1), of(self.count, self.has_stops), self.drive]
            .map(|it| it * rate)
    }

    /// The rate, in radians a second, at which these forces would shake its ends.
    pub fn shaking(&self, [first, second, stop, _]: JointForces) -> f64 {
        let tension =
            first.abs().max(second.abs()).max(if self.is_link() { stop.abs() } else { 0.0 });
        (tension / self.capacity).sqrt()
    }

    fn is_link(&self) -> bool {
        matches!(self.state.kind, JointKind::Link { .. })
    }

    /// A force F at an arm r turns a body back with the stiffness F·r, which a substep must resolve.
    fn find_capacity(&self, members: &Members) -> f64 {
        let turning =
            |end: usize| members[self.ends[end]].mobility.angular * self.arms[end].length();
        let mut ease = 2.0 * turning(0).max(turning(1));
        if let Some((_, curvature)) = self.free.point {
            ease = ease.max(4.0 * curvature * self.free.row.ease);
        }
        2.0 / (ease * self.degree.max(2.0))
    }

    /// Brings its equations up to date. One that cannot be met softens, and so stays within capacity.
    pub fn state_equations(&self, all: &mut [Equation], substep_rate: f64) {
        let (gauges, capacity) = (&self.gauges[..self.count], self.capacity * substep_rate);
        let strain = |error: f64| error.min(self.mending * self.size) / self.capacity;
        let error = gauges
            .iter()
            .filter(|it| it.point.is_some())
            .fold(0.0, |most, it| it.error.abs().max(most));
        for (equation, Gauge { row, point, .. }) in all[self.first..].iter_mut().zip(gauges) {
            (equation.row, equation.softness) = (*row, self.give * row.ease);
            if point.is_some() {
                (equation.softness, equation.capacity) =
                    (equation.softness.max(strain(error)), capacity);
            }
        }
        if let Some(held_at) = self.held_at {
            let (stop, error) = (&mut all[self.first + self.count], self.free.error - held_at);
            let (room, is_loaded) = (stop.side * error, !stop.idle);
            let is_open = room > if is_loaded { self.slop() } else { 0.0 };
            (stop.row, stop.leeway) =
                (self.free.row, if is_open { error * substep_rate } else { 0.0 });
            // A lock is alone in its row, and so needs no give.
            stop.softness =
                if self.count == 0 && !self.is_link() { 1e-8 } else { self.give } * stop.row.ease;
            if self.is_link() {
                (stop.softness, stop.capacity) = (stop.softness.max(strain(error)), capacity);
            }
        }
    }

    /// Has its equations aim at no error after the coming move.
    pub fn aim(&self, members: &Members, all: &mut [Equation], timing: &Timing) {
        let gauges = &self.gauges[..self.count];
        let share =
            |it: &Gauge| it.error.abs() / (self.mending * it.point.map_or(1.0, |_| self.size));
        let rate = timing.substep_rate / gauges.iter().map(share).fold(1.0, f64::max);
        let most = self.size * timing.substep_rate;
        for (equation, gauge) in all[self.first..].iter_mut().zip(gauges) {
            equation.bias = gauge.error * rate + gauge.opening(members, timing, most);
        }
        if let Some(held_at) = self.held_at {
            let (stop, error) = (&mut all[self.first + self.count], self.free.error - held_at);
            let mending = if stop.side * error > 0.0 {
                f64::INFINITY
            } else {
                self.mending * self.size / self.lever
            };
            stop.bias = error.clamp(-mending, mending) * timing.substep_rate
                + self.free.opening(members, timing, most);
        }
    }

    /// The impulse of its spring in a substep. It is explicit, and so keeps its energy.
    pub fn spring(&self, members: &Members, timing: &Timing) -> f64 {
        let Some(hertz) = self.state.spring else { return 0.0 };
        let (Gauge { row, error, .. }, h) = (&self.free, timing.substep);
        let mass = match self.state.kind {
            JointKind::Link { rope: true, .. } if *error < 0.0 => return 0.0,
            // A mass that changed with the pose would feed the swing.
            JointKind::Link { .. } => {
                let ease = |end: usize| match members[self.ends[end]].mobility {
                    it if it.inverse_mass() > 0.0 => it.inverse_mass(),
                    it => it.angular * self.arms[end].length_squared(),
                };
                Some(ease(0) + ease(1)).filter(|&ease| ease > 0.0).map_or(0.0, f64::recip)
            }
            _ => row.mass,
        };
        let stable = timing.substep_rate / (self.degree * mass * row.ease).max(1.0).sqrt();
        let rate = (TAU * hertz).min(stable);
        let damper = 2.0 * self.state.damping * rate * mass * h;
        let damper = damper / (1.0 + damper * row.ease);
        let impulse = -(mass * rate * rate * h * error + damper * row.speed(members));
        let is_rope = matches!(self.state.kind, JointKind::Link { rope: true, .. });
        if is_rope { impulse.min(0.0) } else { impulse }
    }

    pub fn warm_start(&self, members: &mut Members) {
        self.free.row.apply(members, self.drive);
    }

    pub fn solve_motor(&mut self, members: &mut Members, timing: &Timing) {
        let Some(mut rate) = self.motor else { return };
        // It does not lean on a stop, or it would have to unwind before it could turn back.
        let stop = usize::from(rate > 0.0);
        let reach = self.room(stop).0.max(0.0) * timing.substep_rate;
        rate = rate.clamp(-reach, reach);
        let row = &self.free.row;
        let stall = row.mass * STALL * self.size / self.lever * timing.substep_rate;
        let most = self.state.strength.map_or(stall, |force| force * timing.substep);
        let new = (self.drive + row.mass * (rate - row.speed(members))).max(-most).min(most);
        row.set(members, &mut self.drive, new);
    }
}
