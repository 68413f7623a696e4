//! Finds the pairs of balls that have no contact yet, but may need one in this step.

use std::ops::Range;

use super::narrow::AHEAD;
use super::store::{Edge, Store};
use crate::physics::bodies::Trajectory;
use crate::physics::broadphase::Broadphase;
use crate::physics::broadphase::filter::PairFilter;
use crate::physics::broadphase::links::Link;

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

/// The pairs of the last few contacts, by the lowest bits of the second ball.
struct Partners([u64; 64]);

impl Partners {
    /// Lists the links of a ball that it has to look at, and counts them.
    #[inline(never)]
    fn list(
        &mut self,
        (ball, links, edges): (u32, &[Link], &[Edge]),
        is_due: &[bool],
        listed: &mut [[u32; 2]],
    ) -> usize {
        let key = |other: usize| (other as u64) << 32 | u64::from(ball);
        // One that another overwrites is only looked at in vain.
        edges.iter().for_each(|edge| self.0[edge.other as usize % 64] = key(edge.other as usize));
        let mut count = 0;
        for other in links.iter().map(|link| link.other()) {
            // Of two that are due, the lower looks at the pair.
            let is_theirs = (other < ball as usize) & is_due[other];
            let is_known = self.0[other % 64] == key(other);
            listed[count] = [ball, other as u32];
            count += usize::from(!(is_theirs | is_known));
        }
        count
    }
}

impl Search<'_> {
    pub fn run(&self, found: &mut Candidates) {
        let Candidates { balls, near, doubtful, links: all_links, listed } = found;
        near.clear();
        doubtful.clear();
        *all_links = 0;
        let (balls, mut partners, mut count) = (&self.due[balls.clone()], Partners([0; 64]), 0);
        for (index, &ball) in balls.iter().enumerate() {
            if let Some(&later) = balls.get(index + AHEAD) {
                self.broadphase.fetch_links(later as usize);
                self.store.fetch_edges(later as usize);
            }
            let (links, edges) =
                (self.broadphase.balls_near(ball as usize), &self.store[ball as usize].edges);
            if listed.len() < count + links.len() {
                listed.resize(count + links.len(), [0; 2]);
            }
            count += partners.list((ball, links, edges), self.is_due, &mut listed[count..]);
            *all_links += links.len();
            if count >= BATCH || (count > 0 && index + 1 == balls.len()) {
                let (paths, pairs) = (self.paths, &listed[..std::mem::take(&mut count)]);
                PairFilter { paths, pairs, now: self.now, dt: self.dt }.may_touch(near, doubtful);
            }
        }
    }
}
