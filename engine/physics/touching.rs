//! What holds a ball where it is.

use glam::DVec2;

use super::Physics;
use super::labour::cost;
use super::shape::Bound;

/// A gap of this share of a ball's radius counts as a touch.
const NEAR: f64 = 0.05;
/// How many balls of a pile are looked at.
const PILE: usize = 200;

impl Physics {
    /// The barriers that a disc overlaps, in order.
    pub fn barriers_at(&self, center: DVec2, reach: f64) -> Vec<usize> {
        let mut near = Vec::new();
        self.find_pieces(&Bound { center, reach }, &mut near, cost::PROBE);
        near.retain(|&piece| self.probe(piece as usize, center).0.distance < reach);
        let mut solids: Vec<_> =
            near.iter().map(|&piece| self.pieces[piece as usize].solid as usize).collect();
        solids.sort_unstable();
        solids.dedup();
        solids
    }

    /// The solids that a ball or its pile touches, or else the one that it last hit.
    pub fn holders(&self, ball: usize) -> Vec<usize> {
        let (mut pile, mut solids, mut next) = (vec![ball], Vec::new(), 0);
        while let Some(&member) = pile.get(next).filter(|_| next < PILE || solids.is_empty()) {
            if self.is_spent() {
                break;
            }
            let (center, _, radius) = self.ball_pose(member);
            let reach = radius * (1.0 + NEAR);
            let touched = self.barriers_at(center, reach).into_iter();
            solids.extend(touched.filter(|&solid| self.meets(member, solid)));
            for other in self.balls_overlapping(center, reach) {
                self.toil(pile.len() * cost::GLANCE / 4);
                if pile.len() < 10 * PILE && !pile.contains(&(other as usize)) {
                    pile.push(other as usize);
                }
            }
            next += 1;
        }
        if solids.is_empty() {
            let last = self.balls[ball].last_hit.map(|(solid, _)| solid as usize);
            solids.extend(last.filter(|&solid| !self.solids[solid].pieces.is_empty()));
        }
        solids.sort_unstable();
        solids.dedup();
        solids
    }
}
