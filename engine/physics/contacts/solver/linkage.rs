//! Solves the equations of joints all at once, so that a chain holds any weight.
//!
//! It is an LDLᵀ factorisation of a skyline matrix, which takes linear time for a chain. A web that
//! would need a wider band is cut into blocks, and those are solved in turn.

use super::members::{Constraint, Members};

/// The most rows back that a row may be coupled to within a block.
const BAND: usize = 24;
/// A row only repeats earlier ones if its pivot is under this share of its diagonal.
const REDUNDANT: f64 = 1e-9;

/// The most times to solve in one pass, as stops take hold and let go.
const ROUNDS: usize = 4;

/// A speed that is to be 0.
#[derive(Clone, Copy, Default)]
pub(super) struct Equation {
    pub row: Constraint,
    /// Added to its speed, in the pass before the move and in the one after.
    pub bias: f64,
    pub leeway: f64,
    /// The speed that it gives way by, for each unit of impulse.
    pub softness: f64,
    pub impulse: f64,
    /// For a stop, the sign that its impulse must have. It is 0 otherwise.
    pub side: f64,
    /// It is a stop that does not hold, and so is left out.
    pub idle: bool,
    /// An impulse past which it must soften, or 0 for none.
    pub capacity: f64,
}

impl Equation {
    #[inline(always)]
    fn error(&self, members: &Members, biased: bool) -> f64 {
        self.row.speed(members)
            + if biased { self.bias + self.softness * self.impulse } else { self.leeway }
    }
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
            let Equation { ref row, softness, idle, .. } = equations[index];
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
            let counts = !idle && row.ease > 0.0 && pivot > REDUNDANT * row.ease;
            inverse_pivots[index] = if counts { pivot.recip() } else { 0.0 };
        }
    }

    /// Solves by the active set method: again, for as long as a stop pulls or is passed, or a joint is
    /// over its capacity.
    pub fn solve_within_bounds(&mut self, members: &mut Members, biased: bool) {
        for round in 1..=ROUNDS {
            self.solve(members, biased);
            let mut has_changed = false;
            for it in &mut self.equations {
                if it.side * it.impulse < 0.0 {
                    it.row.set(members, &mut it.impulse, 0.0);
                    (it.idle, has_changed) = (true, true);
                } else if it.idle && it.side != 0.0 && it.side * it.error(members, biased) < 0.0 {
                    (it.idle, has_changed) = (false, true);
                } else if biased && it.capacity > 0.0 && it.impulse.abs() > 1.5 * it.capacity {
                    (it.softness, has_changed) =
                        (it.softness * it.impulse.abs() / it.capacity, true);
                }
            }
            if !has_changed || round == ROUNDS {
                return;
            }
            self.factor();
        }
    }

    /// Applies the impulses that meet the equations. Without `biased`, they are met as if rigid and true.
    pub fn solve(&mut self, members: &mut Members, biased: bool) {
        let Self { equations, spans, blocks, lower, inverse_pivots, work, .. } = self;
        let mut block = 0;
        for &end in blocks.iter() {
            for index in block..end {
                let (error, (first, start)) =
                    (equations[index].error(members, biased), spans[index]);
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
