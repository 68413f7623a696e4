//! Finds the pairs of balls that have no contact yet, but may need one in this step.

use std::array::from_fn;
use std::ops::Range;

use super::narrow::AHEAD;
use super::store::{Edge, Store};
use crate::physics::bodies::Trajectory;
use crate::physics::broadphase::Broadphase;
use crate::physics::broadphase::filter::PairFilter;
use crate::physics::broadphase::links::Link;
use crate::physics::geometry::simd::{self, Kernel, Lanes, WIDTH, group};

/// So many pairs are listed before they are filtered, and stay in the nearest cache meanwhile.
const BATCH: usize = 256;

/// What a search reads. It changes nothing, so threads can share one.
pub(super) struct Search<'a> {
    pub paths: &'a [Trajectory],
    pub broadphase: &'a Broadphase,
    pub store: &'a Store,
    pub due: &'a [u32],
    pub is_due: &'a [bool],
    pub now: f64,
    /// The longest step of any ball that is due.
    pub dt: f64,
}

/// The pairs of some balls that are due, in the order of those and their links.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Candidates {
    /// Their places among all that are due.
    pub balls: Range<usize>,
    /// These touch, or nearly do.
    pub near: Vec<[u32; 2]>,
    /// These are apart, but may strike each other.
    pub doubtful: Vec<[u32; 2]>,
    /// How many links it went through.
    pub links: usize,
    listed: Vec<[u32; 2]>,
}

/// Lists the links of a ball that it has to look at, and counts them. It may write past those, to a
/// whole number of groups.
#[inline(always)]
fn list<L: Lanes>(
    (ball, links, edges): (u32, &[Link], &[Edge]),
    is_due: &[bool],
    listed: &mut [[u32; 2]],
) -> usize {
    // Lengths are anyone's guess, so loops go a fixed way. A seventh partner is only looked at in vain.
    const NOBODY: Edge = Edge { other: u32::MAX, contact: 0 };
    let partners: [u32; 6] = from_fn(|index| edges.get(index).unwrap_or(&NOBODY).other);
    let mut count = 0;
    for start in (0..links.len()).step_by(WIDTH) {
        let others = group(links, start).map(|link| link.other() as u32);
        let are_due =
            (0..WIDTH).fold(0, |bits, it| bits | u32::from(is_due[others[it] as usize]) << it);
        // Of two that are due, the lower looks at the pair.
        let skipped = (L::under(others, ball) & are_due) | L::among(others, partners);
        let in_use = (1 << (links.len() - start).min(WIDTH)) - 1;
        let (kept, added) = L::pack(others, in_use & !skipped);
        listed[count..count + WIDTH].copy_from_slice(&kept.map(|other| [ball, other]));
        count += added;
    }
    count
}

impl Kernel for (&Search<'_>, &mut Candidates) {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        self.0.run_on::<L>(self.1);
    }
}

impl Search<'_> {
    pub fn run(&self, found: &mut Candidates) {
        simd::run((self, found));
    }

    #[inline(always)]
    fn run_on<L: Lanes>(&self, found: &mut Candidates) {
        let Candidates { balls, near, doubtful, links: all_links, listed } = found;
        near.clear();
        doubtful.clear();
        *all_links = 0;
        let (balls, mut count) = (&self.due[balls.clone()], 0);
        for (index, &ball) in balls.iter().enumerate() {
            if let Some(&later) = balls.get(index + AHEAD) {
                self.broadphase.fetch_links(later as usize);
                self.store.fetch_edges(later as usize);
            }
            let (links, edges) =
                (self.broadphase.balls_near(ball as usize), &self.store[ball as usize].edges);
            if listed.len() < count + links.len() + WIDTH {
                listed.resize(count + links.len() + WIDTH, [0; 2]);
            }
            count += list::<L>((ball, links, edges), self.is_due, &mut listed[count..]);
            *all_links += links.len();
            if count >= BATCH || (count > 0 && index + 1 == balls.len()) {
                let (paths, pairs) = (self.paths, &listed[..std::mem::take(&mut count)]);
                PairFilter { paths, pairs, now: self.now, dt: self.dt }.may_touch(near, doubtful);
            }
        }
    }
}
