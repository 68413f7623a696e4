//! Solves the equations of joints all at once, so that a chain holds any weight.
//!
//! It is an LDLᵀ factorisation of a skyline matrix, which takes linear time for a chain. A web that
//! would need a wider band is cut into blocks, and those are solved in turn.

use super::members::{Constraint, Members};

/// The most rows back that a row may be coupled to within a block.
const BAND: usize = 24;
/// A row only repeats earlier ones if its pivot is under this share of its diagonal.
const REDUNDANT: f64 = 1e-9;

/// A speed that is to be 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Equation {
    pub row: Constraint,
    /// Added to its speed.
    pub bias: f64,
    /// The speed that it gives way by, for each unit of impulse.
    pub softness: f64,
    pub impulse: f64,
}

#[derive(Default)]
pub(super) struct Linkage {
    pub equations: Vec<Equation>,
    /// For each row: its first column, and where its entries begin in `lower`.
    spans: Vec<(usize, usize)>,
    /// The row after the last of each block.
    blocks: Vec<usize>,
    lower: Vec<f64>,
    inverse_pivots: Vec<f64>,
    work: Vec<f64>,
    /// By member: the first row of this block that moves it.
    first_rows: Vec<usize>,
}

impl Linkage {
    /// Finds the skyline, once the equations have their ends. Returns how many entries it has.
    pub fn arrange(&mut self, members: &Members) -> usize {
        self.spans.clear();
        self.blocks.clear();
        self.first_rows.clear();
        self.first_rows.resize(members.all.len(), usize::MAX);
        let (mut block, mut entries) = (0, 0);
        for (index, equation) in self.equations.iter().enumerate() {
            let ends = || equation.row.ends.into_iter().filter(|&end| members[end].yields());
            let firsts = ends().map(|end| self.first_rows[end]).filter(|&it| it >= block);
            let mut first = firsts.fold(index, usize::min);
            if index - first > BAND {
                self.blocks.push(index);
                (block, first) = (index, index);
            }
            for end in ends() {
                if !(block..index).contains(&self.first_rows[end]) {
                    self.first_rows[end] = index;
                }
            }
            self.spans.push((first, entries));
            entries += index - first;
        }
        self.blocks.push(self.equations.len());
        self.lower.resize(entries, 0.0);
        self.inverse_pivots.resize(self.equations.len(), 0.0);
        self.work.resize(self.equations.len(), 0.0);
        entries
    }

    pub fn factor(&mut self) {
        let Self { equations, spans, lower, inverse_pivots, work, .. } = self;
        for (index, &(first, start)) in spans.iter().enumerate() {
            let Equation { ref row, softness, .. } = equations[index];
            let mut pivot = row.ease + softness;
            for column in first..index {
                let (other, (their_first, their_start)) = (&equations[column].row, spans[column]);
                let mut entry = 0.0;
                for (own, theirs) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                    if row.ends[own] == other.ends[theirs] {
                        entry += row.jacobians[own].dot(other.responses[theirs]);
                    }
                }
                for earlier in first.max(their_first)..column {
                    entry -= work[earlier] * lower[their_start + earlier - their_first];
                }
                let factor = entry * inverse_pivots[column];
                (work[column], lower[start + column - first]) = (entry, factor);
                pivot -= entry * factor;
            }
            let counts = row.ease > 0.0 && pivot > REDUNDANT * row.ease;
            inverse_pivots[index] = if counts { pivot.recip() } else { 0.0 };
        }
    }

    /// Applies the impulses that meet the equations. Without `biased`, they are met as if rigid and true.
    pub fn solve(&mut self, members: &mut Members, biased: bool) {
        let Self { equations, spans, blocks, lower, inverse_pivots, work, .. } = self;
        let mut block = 0;
        for &end in blocks.iter() {
            for index in block..end {
                let (Equation { row, bias, softness, impulse }, (first, start)) =
                    (&equations[index], spans[index]);
                let error = row.speed(members) + if biased { bias + softness * impulse } else { 0.0 };
                let terms = lower[start..].iter().zip(&work[first..index]);
                work[index] = terms.fold(-error, |sum, (factor, earlier)| sum - factor * earlier);
            }
            for index in block..end {
                work[index] *= inverse_pivots[index];
            }
            for index in (block..end).rev() {
                let (change, (first, start)) = (work[index], spans[index]);
                for (earlier, factor) in work[first..index].iter_mut().zip(&lower[start..]) {
                    *earlier -= factor * change;
                }
                equations[index].row.apply(members, change);
                equations[index].impulse += change;
            }
            block = end;
        }
    }
}
