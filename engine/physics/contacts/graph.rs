//! The constraint graph: the seated contacts of one level, coloured and packed for SIMD.
//!
//! Contacts of one colour share no ball, so they can be solved together, in any order.

use glam::DVec2;

use super::store::Touch;
use crate::physics::geometry::simd::WIDTH;
use crate::physics::thresholds::Level;

/// The colour for the contacts of a ball that has used every other. Each has a batch to itself.
const OVERFLOW: u8 = u32::BITS as u8;

/// The block of a contact between two blocks, and of all in a small pile.
pub(super) const SHARED: u16 = 0;

/// Where the solver keeps a contact.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub level: Level,
    pub block: u16,
    pub color: u8,
    index: u32,
}

/// What stays the same while a contact is seated.
#[derive(Clone, Copy, Default)]
pub(super) struct Lane {
    /// The reduced mass of the pair.
    pub mass: f64,
    pub friction: f64,
    /// The distance of the centres at which the spring is slack.
    pub reach: f64,
    /// The smaller radius.
    pub radius: f64,
    /// With no load, it stays seated while it closes or parts more slowly than this.
    pub slow: f64,
    /// A smaller force is rounding error, and no load.
    pub least_force: f64,
}

/// One number for each contact of a batch.
pub(super) type Column = [f64; WIDTH];

/// Contacts that are solved together. A lane that is not in use is all zero, and so does nothing.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Batch {
    /// The normal points at `a`.
    pub normal: [Column; 2],
    pub gap: Column,
    pub inverse_distance: Column,
    /// The normal and tangential impulses of one substep.
    pub push: Column,
    pub friction_impulse: Column,
    /// What the warm start lacks because the normal has turned since those were applied.
    pub turned: [Column; 2],
    pub mass: Column,
    pub friction: Column,
    pub reach: Column,
    pub radius: Column,
    /// The two nodes of each contact.
    pub a: [u32; WIDTH],
    pub b: [u32; WIDTH],
    pub first_gap: Column,
    pub slow: Column,
    pub least_force: Column,
    pub contacts: [u32; WIDTH],
    /// A bit for each lane: it is in use, and copies of its contact's flags.
    pub used: u8,
    pub touching: u8,
    pub loaded: u8,
    pub tangled: u8,
}

fn set_bit(bits: &mut u8, lane: usize, on: bool) {
    *bits = *bits & !(1 << lane) | u8::from(on) << lane;
}

impl Batch {
    /// Sets all of a lane that outlasts a step.
    fn set(&mut self, at: usize, (contact, [a, b]): (u32, [u32; 2]), lane: &Lane, state: [f64; 3]) {
        (self.contacts[at], self.a[at], self.b[at]) = (contact, a, b);
        (self.mass[at], self.friction[at], self.reach[at]) = (lane.mass, lane.friction, lane.reach);
        (self.radius[at], self.slow[at]) = (lane.radius, lane.slow);
        self.least_force[at] = lane.least_force;
        [self.push[at], self.friction_impulse[at], self.gap[at]] = state;
    }

    /// Empties a lane, and returns what [`Self::set`] takes, with its flags.
    fn take(&mut self, at: usize) -> ((u32, [u32; 2]), Lane, [f64; 3], [bool; 4]) {
        let lane = Lane {
            mass: self.mass[at],
            friction: self.friction[at],
            reach: self.reach[at],
            radius: self.radius[at],
            slow: self.slow[at],
            least_force: self.least_force[at],
        };
        let ids = (self.contacts[at], [self.a[at], self.b[at]]);
        let state = [self.push[at], self.friction_impulse[at], self.gap[at]];
        let flags =
            [self.used, self.touching, self.loaded, self.tangled].map(|it| it >> at & 1 == 1);
        self.set(at, Default::default(), &Lane::default(), [0.0; 3]);
        self.set_flags(at, [false; 4]);
        (ids, lane, state, flags)
    }

    fn set_flags(&mut self, at: usize, [used, touching, loaded, tangled]: [bool; 4]) {
        set_bit(&mut self.used, at, used);
        set_bit(&mut self.touching, at, touching);
        set_bit(&mut self.loaded, at, loaded);
        set_bit(&mut self.tangled, at, tangled);
    }
}

#[derive(Default)]
struct Color {
    batches: Vec<Batch>,
    len: u32,
}

/// The contacts of a block, with what the solver needs of it in one step.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Block {
    colors: Vec<Color>,
    /// The nodes of the block that the solver moves.
    pub moving: Vec<u32>,
    /// Two lists of contacts, that a pass has picked out.
    pub picked: [Vec<u32>; 2],
}

impl Block {
    #[inline]
    pub fn is_in_use(&self) -> bool {
        !self.moving.is_empty() || self.colors.iter().any(|color| color.len > 0)
    }

    /// Visits every batch, a colour at a time, with the lists.
    #[inline(always)]
    pub fn for_batches(&mut self, mut visit: impl FnMut(&mut Batch, &mut [Vec<u32>; 2])) {
        for color in &mut self.colors {
            for batch in &mut color.batches {
                visit(batch, &mut self.picked);
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Graph {
    blocks: Vec<Block>,
    overflow: usize,
    len: usize,
    highest_node: u32,
}

impl Seat {
    /// Its batch and lane.
    fn place(self) -> (usize, usize) {
        let index = self.index as usize;
        if self.color == OVERFLOW { (index, 0) } else { (index / WIDTH, index % WIDTH) }
    }
}

impl Graph {
    pub fn len(&self) -> usize {
        self.len
    }

    /// How many contacts have a whole batch each.
    pub fn overflow(&self) -> usize {
        self.overflow
    }

    /// No lane or block has a higher one.
    pub fn highest_node(&self) -> usize {
        self.highest_node as usize
    }

    /// From the [`SHARED`] one.
    #[inline]
    pub fn blocks(&mut self) -> &mut [Block] {
        &mut self.blocks
    }

    /// Has the solver move a node in this step.
    #[inline]
    pub fn include(&mut self, node: u32, block: u16) {
        self.highest_node = self.highest_node.max(node);
        self.block_mut(block).moving.push(node);
    }

    #[inline]
    fn block_mut(&mut self, block: u16) -> &mut Block {
        if self.blocks.len() <= block as usize {
            self.blocks.resize_with(block as usize + 1, Block::default);
        }
        &mut self.blocks[block as usize]
    }

    fn color_mut(&mut self, seat: Seat) -> &mut Color {
        &mut self.blocks[seat.block as usize].colors[seat.color as usize]
    }

    fn at(&self, seat: Seat) -> (&Batch, usize) {
        let (batch, lane) = seat.place();
        (&self.blocks[seat.block as usize].colors[seat.color as usize].batches[batch], lane)
    }

    fn at_mut(&mut self, seat: Seat) -> (&mut Batch, usize) {
        let (batch, lane) = seat.place();
        (&mut self.color_mut(seat).batches[batch], lane)
    }

    /// `ids` are those of the contact and of its two nodes.
    pub fn insert(
        &mut self,
        (level, block, color): (Level, u16, u8),
        ids: (u32, [u32; 2]),
        lane: &Lane,
        touch: &Touch,
    ) -> Seat {
        self.highest_node = self.highest_node.max(ids.1[0]).max(ids.1[1]);
        (self.len, self.overflow) = (self.len + 1, self.overflow + usize::from(color == OVERFLOW));
        let colors = &mut self.block_mut(block).colors;
        if colors.len() <= color as usize {
            colors.resize_with(color as usize + 1, Color::default);
        }
        let Color { batches, len } = &mut colors[color as usize];
        let seat = Seat { level, block, color, index: *len };
        *len += 1;
        if seat.place().0 == batches.len() {
            batches.push(Batch::default());
        }
        let ((batch, at), impulse) = (self.at_mut(seat), touch.force * level.substep());
        batch.set(at, ids, lane, [impulse.x, impulse.y, -touch.depth]);
        self.set_flags(seat, touch);
        seat
    }

    /// Saves a lane's force and depth in `touch`. The last contact of the colour takes the seat, and
    /// is returned.
    pub fn remove(&mut self, seat: Seat, touch: &mut Touch) -> (Lane, Option<u32>) {
        let (batch, at) = self.at_mut(seat);
        let (_, lane, [push, friction_impulse, gap], _) = batch.take(at);
        touch.force = DVec2::new(push, friction_impulse) / seat.level.substep();
        touch.depth = (-gap).max(0.0);

        self.len -= 1;
        self.overflow -= usize::from(seat.color == OVERFLOW);
        self.color_mut(seat).len -= 1;
        let last = Seat { index: self.color_mut(seat).len, ..seat };
        let moved = (last.index != seat.index).then(|| {
            let (batch, at) = self.at_mut(last);
            let (ids, lane, state, flags) = batch.take(at);
            let (batch, at) = self.at_mut(seat);
            batch.set(at, ids, &lane, state);
            batch.set_flags(at, flags);
            ids.0
        });
        if last.place().1 == 0 {
            self.color_mut(seat).batches.pop();
        }
        (lane, moved)
    }

    pub fn set_flags(&mut self, seat: Seat, touch: &Touch) {
        let (batch, at) = self.at_mut(seat);
        batch.set_flags(at, [true, touch.touching, touch.loaded, touch.excess > 0.0]);
    }

    pub fn set_slow(&mut self, seat: Seat, slow: f64) {
        let (batch, at) = self.at_mut(seat);
        batch.slow[at] = slow;
    }

    pub fn depth(&self, seat: Seat) -> f64 {
        let (batch, at) = self.at(seat);
        (-batch.gap[at]).max(0.0)
    }

    pub fn contact_at(&self, seat: Seat) -> u32 {
        let (batch, at) = self.at(seat);
        batch.contacts[at]
    }
}
