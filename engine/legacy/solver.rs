//! Resting contact: a warm-started soft step with Coulomb friction, after Erin Catto's Solver2D.
//!
//! Each substep solves with a spring that pushes overlap out, moves the bodies, and solves again
//! without the spring, so that pushing out leaves no velocity behind. Contacts are solved colour by
//! colour, and those of one colour share no body.

use std::array::from_fn;

use glam::DVec2;

use super::motion::Give;
use super::thresholds::Scale;

/// The body that stands for everything that does not give way.
pub(super) const GROUND: u32 = 0;

/// Velocity or displacement: x, y and a turn. A ball's turn is measured along its rim.
type Motion = [f64; 4];

/// One contact between ball `a` and whatever `b` is. The normal points at `a`.
#[derive(Clone, Copy, Default)]
pub(super) struct Contact {
    pub a: u32,
    pub b: u32,
    pub normal: DVec2,
    pub gap: f64,
    pub friction: f64,
    /// The fastest that overlap is pushed out.
    pub push_speed: f64,
    /// Of the surface, along and across the normal, apart from what the solver does to `b`.
    pub surface: DVec2,
    /// Normal and tangential, over one substep.
    pub impulse: DVec2,
}

/// Where a contact is kept.
#[derive(Clone, Copy)]
pub(super) enum Seat {
    Pair { color: u8, index: u32 },
    Lever(u32),
}

#[derive(Clone, Copy, Default)]
struct Rows {
    normal: DVec2,
    first_gap: f64,
    normal_mass: f64,
    gap: f64,
    push: f64,
    rub: f64,
    tangent_mass: f64,
    friction: f64,
    push_speed: f64,
    surface: DVec2,
}

/// Unlike `f64::max`, it gives `b` for equal zeros and for NaN, as the vector instruction did.
fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

fn min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The constants of one pass over the contacts.
#[derive(Clone, Copy)]
struct Pass {
    substep_rate: f64,
    /// Time since the step began, if the bodies have moved since the last pass.
    moved_for: Option<f64>,
    bias_rate: f64,
    mass_scale: f64,
}

impl Rows {
    fn new(contact: &Contact, normal_mass: f64, tangent_mass: f64) -> Self {
        let Contact { normal, gap, friction, push_speed, surface, impulse, .. } = *contact;
        let (first_gap, push, rub) = (gap, impulse.x, impulse.y);
        Self {
            normal,
            first_gap,
            normal_mass,
            gap,
            push,
            rub,
            tangent_mass,
            friction,
            push_speed,
            surface,
        }
    }

    /// Leaves only the rule that no gap may close past 0.
    fn unload(&mut self) {
        let gap = max(self.gap, 0.0);
        let Self { normal, normal_mass, push_speed, .. } = *self;
        *self = Self { normal, normal_mass, push_speed, gap, first_gap: gap, ..Self::default() };
    }

    fn update_gap(&mut self, parted: f64, elapsed: f64) {
        self.gap = self.first_gap + parted - self.surface.x * elapsed;
    }

    /// The extra normal impulse, given the bodies' speed of parting. An open gap may just close.
    fn solve_push(&mut self, parting: f64, pass: &Pass) -> f64 {
        let (gap, push) = (self.gap, self.push);
        let (bias, scale) = if gap > 0.0 {
            (gap * pass.substep_rate, 1.0)
        } else {
            (max(gap * pass.bias_rate, -self.push_speed), pass.mass_scale)
        };
        let excess = parting - self.surface.x + bias;
        self.push = max((push - self.normal_mass * excess) * scale, 0.0);
        self.push - push
    }

    /// The extra tangential impulse, given the speed at which the bodies' surfaces slip.
    fn solve_rub(&mut self, slip: f64) -> f64 {
        let (grip, rub) = (self.friction * self.push, self.rub);
        self.rub = min(max(rub - self.tangent_mass * (slip - self.surface.y), -grip), grip);
        self.rub - rub
    }
}

/// A contact between balls, or of a ball with the ground.
struct Pair {
    rows: Rows,
    inverse_masses: [f64; 2],
    a: usize,
    b: usize,
}

impl Pair {
    fn solve(&mut self, velocities: &mut [Motion], shifts: &[Motion], pass: &Pass) {
        let (rows, a, b) = (&mut self.rows, self.a, self.b);
        let DVec2 { x: nx, y: ny } = rows.normal;
        if let Some(elapsed) = pass.moved_for {
            let ([ax, ay, ..], [bx, by, ..]) = (shifts[a], shifts[b]);
            rows.update_gap((ax - bx) * nx + (ay - by) * ny, elapsed);
        }
        let ([ax, ay, a_rim, _], [bx, by, b_rim, _]) = (velocities[a], velocities[b]);
        let (x, y) = (ax - bx, ay - by);
        // Between discs, a push does not change the slip, so both come from the same velocities.
        let push = rows.solve_push(x * nx + y * ny, pass);
        let rub = rows.solve_rub(y * nx - x * ny - a_rim - b_rim);
        let (ix, iy, twist) = (nx * push - ny * rub, ny * push + nx * rub, rub + rub);
        let [ma, mb] = self.inverse_masses;
        velocities[a] = [ax + ix * ma, ay + iy * ma, a_rim - twist * ma, 0.0];
        velocities[b] = [bx - ix * mb, by - iy * mb, b_rim - twist * mb, 0.0];
    }
}

/// A contact with a hinge or car, whose motion here is the change from what it had.
struct Lever {
    rows: Rows,
    a: usize,
    b: usize,
    inverse_mass: f64,
    give: Give,
}

impl Lever {
    fn normal(&self) -> DVec2 {
        self.rows.normal
    }

    fn relative(&self, bodies: &[Motion]) -> DVec2 {
        let (a, b) = (bodies[self.a], bodies[self.b]);
        DVec2::new(a[0] - b[0], a[1] - b[1]) - self.give.arm.perp() * b[2]
    }

    fn apply(&self, velocities: &mut [Motion], push: f64, rub: f64) {
        let impulse = self.normal().rotate(DVec2::new(push, rub));
        add(&mut velocities[self.a], impulse * self.inverse_mass, -2.0 * rub * self.inverse_mass);
        let (velocity, spin) = self.give.response(-impulse);
        add(&mut velocities[self.b], velocity, spin);
    }

    fn solve(&mut self, velocities: &mut [Motion], shifts: &[Motion], pass: &Pass) {
        let normal = self.normal();
        if let Some(elapsed) = pass.moved_for {
            self.rows.update_gap(self.relative(shifts).dot(normal), elapsed);
        }
        let push = self.rows.solve_push(self.relative(velocities).dot(normal), pass);
        self.apply(velocities, push, 0.0);
        let slip = normal.perp_dot(self.relative(velocities)) - velocities[self.a][2];
        let rub = self.rows.solve_rub(slip);
        self.apply(velocities, 0.0, rub);
    }
}

#[inline(always)]
fn add(motion: &mut Motion, linear: DVec2, turn: f64) {
    *motion = [motion[0] + linear.x, motion[1] + linear.y, motion[2] + turn, 0.0];
}

#[derive(Default)]
pub(super) struct Solver {
    velocities: Vec<Motion>,
    /// What gravity and the contacts' present impulses add in one substep.
    gains: Vec<Motion>,
    shifts: Vec<Motion>,
    inverse_masses: Vec<f64>,
    colors_taken: Vec<u32>,
    /// The last is for bodies that have used every other.
    colors: Vec<Vec<Pair>>,
    levers: Vec<Lever>,
}

impl Solver {
    pub fn clear(&mut self) {
        self.velocities.clear();
        self.gains.clear();
        self.inverse_masses.clear();
        self.colors_taken.clear();
        self.levers.clear();
        self.colors.iter_mut().for_each(Vec::clear);
        self.add_body(DVec2::ZERO, 0.0, 0.0, DVec2::ZERO);
    }

    /// `fall` is what gravity adds in one substep.
    #[inline]
    pub fn add_body(
        &mut self,
        velocity: DVec2,
        rim_speed: f64,
        inverse_mass: f64,
        fall: DVec2,
    ) -> u32 {
        self.velocities.push([velocity.x, velocity.y, rim_speed, 0.0]);
        self.gains.push([fall.x, fall.y, 0.0, 0.0]);
        self.inverse_masses.push(inverse_mass);
        self.colors_taken.push(0);
        self.velocities.len() as u32 - 1
    }

    /// `mass` is the pair's reduced mass, which sets the spring's stiffness. A sleeper must count in it
    /// although it is held fixed, or a pile would shift each time one of its balls fell asleep.
    #[inline]
    pub fn add_contact(&mut self, contact: &Contact, mass: f64) -> Seat {
        let (a, b) = (contact.a as usize, contact.b as usize);
        let index = (self.colors_taken[a] | self.colors_taken[b]).trailing_ones();
        let bit = 1u32.checked_shl(index).unwrap_or(0);
        self.colors_taken[a] |= bit;
        self.colors_taken[b] |= if contact.b == GROUND { 0 } else { bit };
        if self.colors.len() <= index as usize {
            self.colors.resize_with(index as usize + 1, Vec::new);
        }
        let color = &mut self.colors[index as usize];
        let (ma, mb) = (self.inverse_masses[a], self.inverse_masses[b]);
        let rows = Rows::new(contact, mass, mass * (1.0 / 3.0));
        color.push(Pair { rows, inverse_masses: [ma, mb], a, b });

        let (impulse, twist) = (contact.normal.rotate(contact.impulse), -2.0 * contact.impulse.y);
        add(&mut self.gains[a], impulse * ma, twist * ma);
        add(&mut self.gains[b], -impulse * mb, twist * mb);
        Seat::Pair { color: index as u8, index: color.len() as u32 - 1 }
    }

    /// How many contacts have the last colour.
    #[inline]
    pub fn lone_contacts(&self) -> usize {
        self.colors.get(u32::BITS as usize).map_or(0, Vec::len)
    }

    pub fn add_lever(&mut self, contact: &Contact, give: Give) -> Seat {
        let (a, b) = (contact.a as usize, contact.b as usize);
        let inverse_mass = self.inverse_masses[a];
        let normal_mass = (inverse_mass + give.along(contact.normal)).recip();
        let tangent_mass = (3.0 * inverse_mass + give.along(contact.normal.perp())).recip();
        let rows = Rows::new(contact, normal_mass, tangent_mass);
        let lever = Lever { rows, a, b, inverse_mass, give };
        lever.apply(&mut self.gains, contact.impulse.x, contact.impulse.y);
        self.levers.push(lever);
        Seat::Lever(self.levers.len() as u32 - 1)
    }

    pub fn solve(&mut self, scale: &Scale) {
        let substep = scale.substep;
        // A spring at a quarter of the substep rate, with a damping ratio of 10, taken implicitly.
        let phase = std::f64::consts::TAU / 4.0;
        let damped = 2.0 * 10.0 + phase;
        let soft = Pass {
            substep_rate: substep.recip(),
            moved_for: None,
            bias_rate: phase / substep / damped,
            mass_scale: phase * damped / (1.0 + phase * damped),
        };
        self.shifts.clear();
        self.shifts.resize(self.velocities.len(), [0.0; 4]);
        for round in 1..=scale.substeps {
            // Warm starting applies all impulses so far again. Their sum, with gravity, is just
            // what the last substep added, so `gains` holds the old velocity in the meantime.
            for (velocity, gain) in self.velocities.iter_mut().zip(&mut self.gains) {
                (*velocity, *gain) = (from_fn(|axis| velocity[axis] + gain[axis]), *velocity);
            }
            self.pass(&soft);
            for (shift, velocity) in self.shifts.iter_mut().zip(&self.velocities) {
                *shift = from_fn(|axis| shift[axis] + velocity[axis] * substep);
            }
            let moved_for = Some(substep * f64::from(round));
            self.pass(&Pass { moved_for, bias_rate: 0.0, mass_scale: 1.0, ..soft });
            for (gain, velocity) in self.gains.iter_mut().zip(&self.velocities) {
                *gain = from_fn(|axis| velocity[axis] - gain[axis]);
            }
        }
    }

    fn pass(&mut self, pass: &Pass) {
        for lever in &mut self.levers {
            lever.solve(&mut self.velocities, &self.shifts, pass);
        }
        for pair in self.colors.iter_mut().flatten() {
            pair.solve(&mut self.velocities, &self.shifts, pass);
        }
    }

    /// Solves again from rest, with no forces, for only the overlaps given. The bodies' shifts then
    /// ease those apart, while their velocities, which would be an explosion, can be dropped.
    pub fn untangle(&mut self, overlaps: &[(Seat, f64)], scale: &Scale) {
        self.velocities.fill([0.0; 4]);
        self.gains.fill([0.0; 4]);
        self.colors.iter_mut().flatten().for_each(|pair| pair.rows.unload());
        self.levers.iter_mut().for_each(|lever| lever.rows.unload());
        for &(seat, gap) in overlaps {
            let rows = match seat {
                Seat::Pair { color, index } => {
                    &mut self.colors[color as usize][index as usize].rows
                }
                Seat::Lever(index) => &mut self.levers[index as usize].rows,
            };
            (rows.first_gap, rows.gap) = (gap, gap);
        }
        self.solve(scale);
    }

    /// A body's final velocity and turning speed, and how far it went.
    #[inline]
    pub fn motion(&self, body: u32) -> (DVec2, f64, DVec2) {
        let (velocity, shift) = (self.velocities[body as usize], self.shifts[body as usize]);
        (DVec2::new(velocity[0], velocity[1]), velocity[2], DVec2::new(shift[0], shift[1]))
    }

    /// A contact's final impulses and gap, and the mass that its normal impulse acts on.
    #[inline]
    pub fn outcome(&self, seat: Seat) -> (DVec2, f64, f64) {
        let rows = match seat {
            Seat::Pair { color, index } => &self.colors[color as usize][index as usize].rows,
            Seat::Lever(index) => &self.levers[index as usize].rows,
        };
        (DVec2::new(rows.push, rows.rub), rows.gap, rows.normal_mass)
    }
}
