//! Resting contact: a warm-started soft step with Coulomb friction, after Erin Catto's Solver2D.
//!
//! Each substep solves with a spring that pushes overlap out, moves the bodies, and solves again
//! without the spring, so that pushing out leaves no velocity behind. Contacts are coloured so that
//! those of one colour share no body, and solved four at a time.

use std::array::from_fn;

use glam::DVec2;

use crate::physics::bodies::Response;
use crate::physics::geometry::simd::{self, Kernel, Lanes, Plain, WIDTH};
use crate::physics::thresholds::Scale;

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
    BodyContact(u32),
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Rows<const N: usize> {
    normal_x: [f64; N],
    normal_y: [f64; N],
    first_gap: [f64; N],
    normal_mass: [f64; N],
    gap: [f64; N],
    push: [f64; N],
    friction_impulse: [f64; N],
    tangent_mass: [f64; N],
    friction: [f64; N],
    push_speed: [f64; N],
    surface_along: [f64; N],
    surface_across: [f64; N],
}

impl<const N: usize> Default for Rows<N> {
    fn default() -> Self {
        let zero = [0.0; N];
        Self {
            normal_x: zero,
            normal_y: zero,
            first_gap: zero,
            normal_mass: zero,
            gap: zero,
            push: zero,
            friction_impulse: zero,
            tangent_mass: zero,
            friction: zero,
            push_speed: zero,
            surface_along: zero,
            surface_across: zero,
        }
    }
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
        (self.normal_x[lane], self.normal_y[lane]) = contact.normal.into();
        self.set_gap(lane, contact.gap);
        (self.normal_mass[lane], self.tangent_mass[lane]) = (normal_mass, tangent_mass);
        (self.friction[lane], self.push_speed[lane]) = (contact.friction, contact.push_speed);
        (self.surface_along[lane], self.surface_across[lane]) = contact.surface.into();
        (self.push[lane], self.friction_impulse[lane]) = contact.impulse.into();
    }

    #[inline(always)]
    fn set_gap(&mut self, lane: usize, gap: f64) {
        (self.first_gap[lane], self.gap[lane]) = (gap, gap);
    }

    /// Leaves only the rule that no gap may close past 0.
    fn unload(&mut self) {
        let gap = Plain(self.gap).max(Plain::splat(0.0)).0;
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
    fn update_gap<L: Lanes<N>>(&mut self, parted: L, elapsed: f64) {
        let carried = L::load(self.surface_along) * L::splat(elapsed);
        self.gap = (L::load(self.first_gap) + parted - carried).store();
    }

    /// The extra normal impulse, given the bodies' speed of parting. An open gap may just close.
    #[inline(always)]
    fn solve_push<L: Lanes<N>>(&mut self, parting: L, pass: &Pass) -> L {
        let (gap, push) = (L::load(self.gap), L::load(self.push));
        let spring = (gap * L::splat(pass.bias_rate)).max(-L::load(self.push_speed));
        let bias = gap.if_positive(gap * L::splat(pass.substep_rate), spring);
        let scale = gap.if_positive(L::splat(1.0), L::splat(pass.mass_scale));
        let excess = parting - L::load(self.surface_along) + bias;
        let total = ((push - L::load(self.normal_mass) * excess) * scale).max(L::splat(0.0));
        self.push = total.store();
        total - push
    }

    /// The extra tangential impulse, given the speed at which the bodies' surfaces slip.
    #[inline(always)]
    fn solve_friction<L: Lanes<N>>(&mut self, slip: L) -> L {
        let (grip, friction_impulse) =
            (L::load(self.friction) * L::load(self.push), L::load(self.friction_impulse));
        let excess = slip - L::load(self.surface_across);
        let total = (friction_impulse - L::load(self.tangent_mass) * excess).max(-grip).min(grip);
        self.friction_impulse = total.store();
        total - friction_impulse
    }
}

/// Contacts between balls, or of a ball with the ground. Empty lanes join the ground to itself.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Batch {
    rows: Rows<WIDTH>,
    inverse_mass_a: [f64; WIDTH],
    inverse_mass_b: [f64; WIDTH],
    a: [u32; WIDTH],
    b: [u32; WIDTH],
}

#[inline(always)]
fn gather<L: Lanes>(bodies: &[Motion], ids: [u32; WIDTH]) -> [L; 4] {
    let [a, b, c, d] = ids;
    L::columns([bodies[a as usize], bodies[b as usize], bodies[c as usize], bodies[d as usize]])
}

#[inline(always)]
fn scatter<L: Lanes>(bodies: &mut [Motion], ids: [u32; WIDTH], [x, y, turn]: [L; 3]) {
    let motions = L::transpose([x, y, turn, L::splat(0.0)]);
    for lane in 0..WIDTH {
        bodies[ids[lane] as usize] = motions[lane].store();
    }
}

impl Batch {
    #[inline(always)]
    fn solve<L: Lanes>(&mut self, velocities: &mut [Motion], shifts: &[Motion], pass: &Pass) {
        let (rows, a, b) = (&mut self.rows, self.a, self.b);
        let (nx, ny) = (L::load(rows.normal_x), L::load(rows.normal_y));
        if let Some(elapsed) = pass.moved_for {
            let ([ax, ay, ..], [bx, by, ..]) = (gather::<L>(shifts, a), gather::<L>(shifts, b));
            rows.update_gap((ax - bx) * nx + (ay - by) * ny, elapsed);
        }
        let ([ax, ay, a_rim, _], [bx, by, b_rim, _]) =
            (gather::<L>(velocities, a), gather::<L>(velocities, b));
        let (x, y) = (ax - bx, ay - by);
        // Between discs, a push does not change the slip, so both come from the same velocities.
        let push = rows.solve_push(x * nx + y * ny, pass);
        let friction_impulse = rows.solve_friction(y * nx - x * ny - a_rim - b_rim);
        let (ix, iy, twist) = (
            nx * push - ny * friction_impulse,
            ny * push + nx * friction_impulse,
            friction_impulse + friction_impulse,
        );
        let (ma, mb) = (L::load(self.inverse_mass_a), L::load(self.inverse_mass_b));
        scatter(velocities, a, [ax + ix * ma, ay + iy * ma, a_rim - twist * ma]);
        scatter(velocities, b, [bx - ix * mb, by - iy * mb, b_rim - twist * mb]);
    }
}

/// A contact with a hinge or car, whose motion here is the change from what it had.
struct BodyContact {
    rows: Rows<1>,
    a: usize,
    b: usize,
    inverse_mass: f64,
    response: Response,
}

impl BodyContact {
    fn normal(&self) -> DVec2 {
        DVec2::new(self.rows.normal_x[0], self.rows.normal_y[0])
    }

    fn relative(&self, bodies: &[Motion]) -> DVec2 {
        let (a, b) = (bodies[self.a], bodies[self.b]);
        DVec2::new(a[0] - b[0], a[1] - b[1]) - self.response.arm.perp() * b[2]
    }

    fn apply(&self, velocities: &mut [Motion], push: f64, friction_impulse: f64) {
        let impulse = self.normal().rotate(DVec2::new(push, friction_impulse));
        add(
            &mut velocities[self.a],
            impulse * self.inverse_mass,
            -2.0 * friction_impulse * self.inverse_mass,
        );
        let (velocity, spin) = self.response.to(-impulse);
        add(&mut velocities[self.b], velocity, spin);
    }

    fn solve(&mut self, velocities: &mut [Motion], shifts: &[Motion], pass: &Pass) {
        let normal = self.normal();
        if let Some(elapsed) = pass.moved_for {
            self.rows.update_gap(Plain([self.relative(shifts).dot(normal)]), elapsed);
        }
        let push = self.rows.solve_push(Plain([self.relative(velocities).dot(normal)]), pass);
        self.apply(velocities, push.0[0], 0.0);
        let slip = normal.perp_dot(self.relative(velocities)) - velocities[self.a][2];
        let friction_impulse = self.rows.solve_friction(Plain([slip]));
        self.apply(velocities, 0.0, friction_impulse.0[0]);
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
    levers: Vec<BodyContact>,
}

struct Solve<'a>(&'a mut Solver, &'a Scale);
impl Kernel for Solve<'_> {
    type Output = ();
    #[inline(always)]
    fn run<L: Lanes>(self) {
        self.0.solve_substeps::<L>(self.1)
    }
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
        (batch.inverse_mass_a[lane], batch.inverse_mass_b[lane]) = (ma, mb);
        (batch.a[lane], batch.b[lane]) = (contact.a, contact.b);

        let (impulse, twist) = (contact.normal.rotate(contact.impulse), -2.0 * contact.impulse.y);
        add(&mut self.gains[a], impulse * ma, twist * ma);
        add(&mut self.gains[b], -impulse * mb, twist * mb);
        Seat::Batch { color: index as u8, lane: lane as u8, batch: last as u32 }
    }

    /// How many contacts have a whole batch each.
    #[inline]
    pub fn lone_contacts(&self) -> usize {
        self.colors.get(u32::BITS as usize).map_or(0, |color| color.contacts)
    }

    pub fn add_lever(&mut self, contact: &Contact, response: Response) -> Seat {
        let (a, b) = (contact.a as usize, contact.b as usize);
        let inverse_mass = self.inverse_masses[a];
        let mut lever = BodyContact { rows: Rows::default(), a, b, inverse_mass, response };
        let normal_mass = (inverse_mass + response.along(contact.normal)).recip();
        let tangent_mass = (3.0 * inverse_mass + response.along(contact.normal.perp())).recip();
        lever.rows.seat(0, contact, normal_mass, tangent_mass);
        lever.apply(&mut self.gains, contact.impulse.x, contact.impulse.y);
        self.levers.push(lever);
        Seat::BodyContact(self.levers.len() as u32 - 1)
    }

    pub fn solve(&mut self, scale: &Scale) {
        simd::run(Solve(self, scale));
    }

    #[inline(always)]
    fn solve_substeps<L: Lanes>(&mut self, scale: &Scale) {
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
            self.pass::<L>(&soft);
            for (shift, velocity) in self.shifts.iter_mut().zip(&self.velocities) {
                *shift = from_fn(|axis| shift[axis] + velocity[axis] * substep);
            }
            let moved_for = Some(substep * f64::from(round));
            self.pass::<L>(&Pass { moved_for, bias_rate: 0.0, mass_scale: 1.0, ..soft });
            for (gain, velocity) in self.gains.iter_mut().zip(&self.velocities) {
                *gain = from_fn(|axis| velocity[axis] - gain[axis]);
            }
        }
    }

    #[inline(always)]
    fn pass<L: Lanes>(&mut self, pass: &Pass) {
        for lever in &mut self.levers {
            lever.solve(&mut self.velocities, &self.shifts, pass);
        }
        for color in &mut self.colors {
            for batch in &mut color.batches {
                batch.solve::<L>(&mut self.velocities, &self.shifts, pass);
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
                Seat::BodyContact(index) => self.levers[index as usize].rows.set_gap(0, gap),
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
                DVec2::new(rows.push[lane], rows.friction_impulse[lane]),
                rows.gap[lane],
                rows.normal_mass[lane],
            )
        }
        match seat {
            Seat::Batch { color, lane, batch } => {
                read(&self.colors[color as usize].batches[batch as usize].rows, lane as usize)
            }
            Seat::BodyContact(index) => read(&self.levers[index as usize].rows, 0),
        }
    }
}
