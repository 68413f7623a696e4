//! Resting contact: a warm-started soft step with Coulomb friction, after Erin Catto's Solver2D.
//!
//! Each substep solves with a spring that pushes overlap out, moves the bodies, and solves again
//! without the spring, so that pushing out leaves no velocity behind. Contacts are coloured so that
//! those of one colour share no body, and solved four at a time.

use std::array::from_fn;

use glam::DVec2;

use super::lanes::Lanes;
use super::motion::Give;
use super::thresholds::Scale;

const WIDTH: usize = 4;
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
    Batch { color: u8, lane: u8, batch: u32 },
    Lever(u32),
}

#[derive(Clone, Copy, Default)]
struct Rows<const N: usize> {
    normal_x: Lanes<N>,
    normal_y: Lanes<N>,
    first_gap: Lanes<N>,
    gap: Lanes<N>,
    normal_mass: Lanes<N>,
    tangent_mass: Lanes<N>,
    friction: Lanes<N>,
    push_speed: Lanes<N>,
    surface_along: Lanes<N>,
    surface_across: Lanes<N>,
    push: Lanes<N>,
    rub: Lanes<N>,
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

impl<const N: usize> Rows<N> {
    #[inline(always)]
    fn seat(&mut self, lane: usize, contact: &Contact, normal_mass: f64, tangent_mass: f64) {
        (self.normal_x.0[lane], self.normal_y.0[lane]) = contact.normal.into();
        self.set_gap(lane, contact.gap);
        (self.normal_mass.0[lane], self.tangent_mass.0[lane]) = (normal_mass, tangent_mass);
        (self.friction.0[lane], self.push_speed.0[lane]) = (contact.friction, contact.push_speed);
        (self.surface_along.0[lane], self.surface_across.0[lane]) = contact.surface.into();
        (self.push.0[lane], self.rub.0[lane]) = contact.impulse.into();
    }

    #[inline(always)]
    fn set_gap(&mut self, lane: usize, gap: f64) {
        (self.first_gap.0[lane], self.gap.0[lane]) = (gap, gap);
    }

    /// Leaves only the rule that no gap may close past 0.
    fn unload(&mut self) {
        let gap = self.gap.max(Lanes::default());
        let Self { normal_x, normal_y, normal_mass, push_speed, .. } = *self;
        *self = Self {
            normal_x,
            normal_y,
            normal_mass,
            push_speed,
            gap,
            first_gap: gap,
            ..Self::default()
        };
    }

    #[inline(always)]
    fn update_gap(&mut self, parted: Lanes<N>, elapsed: f64) {
        self.gap = self.first_gap + parted - self.surface_along * Lanes::splat(elapsed);
    }

    /// The extra normal impulse, given the bodies' speed of parting. An open gap may just close.
    #[inline(always)]
    fn solve_push(&mut self, parting: Lanes<N>, pass: &Pass) -> Lanes<N> {
        let [zero, one] = [0.0, 1.0].map(Lanes::splat);
        let spring = (self.gap * Lanes::splat(pass.bias_rate)).max(-self.push_speed);
        let bias = self.gap.if_positive(self.gap * Lanes::splat(pass.substep_rate), spring);
        let scale = self.gap.if_positive(one, Lanes::splat(pass.mass_scale));
        let rigid = self.push - self.normal_mass * (parting - self.surface_along + bias);
        let total = (rigid * scale).max(zero);
        total - std::mem::replace(&mut self.push, total)
    }

    /// The extra tangential impulse, given the speed at which the bodies' surfaces slip.
    #[inline(always)]
    fn solve_rub(&mut self, slip: Lanes<N>) -> Lanes<N> {
        let grip = self.friction * self.push;
        let total =
            (self.rub - self.tangent_mass * (slip - self.surface_across)).max(-grip).min(grip);
        total - std::mem::replace(&mut self.rub, total)
    }
}

/// Contacts between balls, or of a ball with the ground. Empty lanes join the ground to itself.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Batch {
    rows: Rows<WIDTH>,
    inverse_mass_a: Lanes<WIDTH>,
    inverse_mass_b: Lanes<WIDTH>,
    a: [u32; WIDTH],
    b: [u32; WIDTH],
}

#[inline(always)]
fn gather(bodies: &[Motion], ids: &[u32; WIDTH]) -> [Lanes<WIDTH>; 3] {
    let picked: [Motion; WIDTH] = from_fn(|lane| bodies[ids[lane] as usize]);
    from_fn(|axis| Lanes(from_fn(|lane| picked[lane][axis])))
}

#[inline(always)]
fn scatter(bodies: &mut [Motion], ids: &[u32; WIDTH], [x, y, turn]: [Lanes<WIDTH>; 3]) {
    for lane in 0..WIDTH {
        bodies[ids[lane] as usize] = [x.0[lane], y.0[lane], turn.0[lane], 0.0];
    }
}

impl Batch {
    #[inline(always)]
    fn solve(&mut self, velocities: &mut [Motion], shifts: &[Motion], pass: &Pass) {
        let rows = &mut self.rows;
        let (nx, ny) = (rows.normal_x, rows.normal_y);
        if let Some(elapsed) = pass.moved_for {
            let ([ax, ay, _], [bx, by, _]) = (gather(shifts, &self.a), gather(shifts, &self.b));
            rows.update_gap((ax - bx) * nx + (ay - by) * ny, elapsed);
        }
        let ([ax, ay, a_rim], [bx, by, b_rim]) =
            (gather(velocities, &self.a), gather(velocities, &self.b));
        let (x, y) = (ax - bx, ay - by);
        // Between discs, a push does not change the slip, so both come from the same velocities.
        let push = rows.solve_push(x * nx + y * ny, pass);
        let rub = rows.solve_rub(y * nx - x * ny - a_rim - b_rim);
        let (ix, iy, twist) = (nx * push - ny * rub, ny * push + nx * rub, rub + rub);
        let (ma, mb) = (self.inverse_mass_a, self.inverse_mass_b);
        scatter(velocities, &self.a, [ax + ix * ma, ay + iy * ma, a_rim - twist * ma]);
        scatter(velocities, &self.b, [bx - ix * mb, by - iy * mb, b_rim - twist * mb]);
    }
}

/// A contact with a hinge or car, whose motion here is the change from what it had.
struct Lever {
    rows: Rows<1>,
    a: usize,
    b: usize,
    inverse_mass: f64,
    give: Give,
}

impl Lever {
    fn normal(&self) -> DVec2 {
        DVec2::new(self.rows.normal_x.0[0], self.rows.normal_y.0[0])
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
            self.rows.update_gap(Lanes([self.relative(shifts).dot(normal)]), elapsed);
        }
        let push = self.rows.solve_push(Lanes([self.relative(velocities).dot(normal)]), pass);
        self.apply(velocities, push.0[0], 0.0);
        let slip = normal.perp_dot(self.relative(velocities)) - velocities[self.a][2];
        let rub = self.rows.solve_rub(Lanes([slip]));
        self.apply(velocities, 0.0, rub.0[0]);
    }
}

#[inline(always)]
fn add(motion: &mut Motion, linear: DVec2, turn: f64) {
    *motion = [motion[0] + linear.x, motion[1] + linear.y, motion[2] + turn, 0.0];
}

#[derive(Default)]
struct Color {
    batches: Vec<Batch>,
    contacts: usize,
}

#[derive(Default)]
pub(super) struct Solver {
    velocities: Vec<Motion>,
    /// What gravity and the contacts' present impulses add in one substep.
    gains: Vec<Motion>,
    shifts: Vec<Motion>,
    inverse_masses: Vec<f64>,
    colors_taken: Vec<u32>,
    /// The last is for bodies that have used every other; its batches hold one contact each.
    colors: Vec<Color>,
    levers: Vec<Lever>,
}

impl Solver {
    pub fn clear(&mut self) {
        self.velocities.clear();
        self.gains.clear();
        self.inverse_masses.clear();
        self.colors_taken.clear();
        self.levers.clear();
        for color in &mut self.colors {
            color.batches.clear();
            color.contacts = 0;
        }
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
            self.colors.resize_with(index as usize + 1, Color::default);
        }
        let color = &mut self.colors[index as usize];
        let lane = if bit == 0 { 0 } else { color.contacts % WIDTH };
        color.contacts += 1;
        if lane == 0 {
            color.batches.push(Batch::default());
        }
        let last = color.batches.len() - 1;
        let (batch, ma, mb) =
            (&mut color.batches[last], self.inverse_masses[a], self.inverse_masses[b]);

        batch.rows.seat(lane, contact, mass, mass * (1.0 / 3.0));
        (batch.inverse_mass_a.0[lane], batch.inverse_mass_b.0[lane]) = (ma, mb);
        (batch.a[lane], batch.b[lane]) = (contact.a, contact.b);

        let (impulse, twist) = (contact.normal.rotate(contact.impulse), -2.0 * contact.impulse.y);
        add(&mut self.gains[a], impulse * ma, twist * ma);
        add(&mut self.gains[b], -impulse * mb, twist * mb);
        Seat::Batch { color: index as u8, lane: lane as u8, batch: last as u32 }
    }

    pub fn add_lever(&mut self, contact: &Contact, give: Give) -> Seat {
        let (a, b) = (contact.a as usize, contact.b as usize);
        let inverse_mass = self.inverse_masses[a];
        let mut lever = Lever { rows: Rows::default(), a, b, inverse_mass, give };
        let normal_mass = (inverse_mass + give.along(contact.normal)).recip();
        let tangent_mass = (3.0 * inverse_mass + give.along(contact.normal.perp())).recip();
        lever.rows.seat(0, contact, normal_mass, tangent_mass);
        lever.apply(&mut self.gains, contact.impulse.x, contact.impulse.y);
        self.levers.push(lever);
        Seat::Lever(self.levers.len() as u32 - 1)
    }

    pub fn solve(&mut self, scale: &Scale) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has just been found to have AVX2.
            return unsafe { self.solve_with_avx2(scale) };
        }
        self.solve_anywhere(scale);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn solve_with_avx2(&mut self, scale: &Scale) {
        self.solve_anywhere(scale);
    }

    #[inline(always)]
    fn solve_anywhere(&mut self, scale: &Scale) {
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

    #[inline(always)]
    fn pass(&mut self, pass: &Pass) {
        for lever in &mut self.levers {
            lever.solve(&mut self.velocities, &self.shifts, pass);
        }
        for color in &mut self.colors {
            for batch in &mut color.batches {
                batch.solve(&mut self.velocities, &self.shifts, pass);
            }
        }
    }

    /// Solves again from rest, with no forces, for only the overlaps given. The bodies' shifts then
    /// ease those apart, while their velocities, which would be an explosion, can be dropped.
    pub fn untangle(&mut self, overlaps: &[(Seat, f64)], scale: &Scale) {
        self.velocities.fill([0.0; 4]);
        self.gains.fill([0.0; 4]);
        self.colors
            .iter_mut()
            .flat_map(|color| &mut color.batches)
            .for_each(|batch| batch.rows.unload());
        self.levers.iter_mut().for_each(|lever| lever.rows.unload());
        for &(seat, gap) in overlaps {
            match seat {
                Seat::Batch { color, lane, batch } => self.colors[color as usize].batches
                    [batch as usize]
                    .rows
                    .set_gap(lane as usize, gap),
                Seat::Lever(index) => self.levers[index as usize].rows.set_gap(0, gap),
            }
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
        fn read<const N: usize>(rows: &Rows<N>, lane: usize) -> (DVec2, f64, f64) {
            (
                DVec2::new(rows.push.0[lane], rows.rub.0[lane]),
                rows.gap.0[lane],
                rows.normal_mass.0[lane],
            )
        }
        match seat {
            Seat::Batch { color, lane, batch } => {
                read(&self.colors[color as usize].batches[batch as usize].rows, lane as usize)
            }
            Seat::Lever(index) => read(&self.levers[index as usize].rows, 0),
        }
    }
}
