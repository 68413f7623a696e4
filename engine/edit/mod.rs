//! Writing dragged positions back into Lua source, as a pure function of its bytes and the moves.

mod adjust;
mod calls;
mod save;
mod splice;
#[cfg(test)]
mod tests;
mod tokens;

use rustc_hash::FxHashSet;

use crate::sources::decode::decode;
use adjust::{Adjusts, Place, Target};
use calls::Calls;
pub(crate) use save::save;
use splice::Splice;
use tokens::Tokens;

/// Where one part should end up. Give each part at most one.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Move {
    /// The line that Lua reported for the constructor call, if it is in this file and made exactly
    /// one thing.
    pub line: Option<u32>,
    /// The position that the part was declared at, before any `kugi.adjust`.
    pub from: [f64; 2],
    /// Which of the parts declared at `from` it is, counted from 1, if there are several.
    pub nth: Option<u32>,
    /// Its position now, even if only its points were dragged.
    pub to: [f64; 2],
    pub points: Vec<PointMove>,
}

/// Where one point of a wall or polygon should end up, relative to its part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PointMove {
    /// Counted from 0. `kugi.adjust` counts from 1.
    pub index: usize,
    /// The point as declared, before any `kugi.adjust`.
    pub from: [f64; 2],
    pub to: [f64; 2],
}

/// The source with these moves made: in place where the numbers are literal, else by a line of
/// `kugi.adjust`. Every other byte stays.
///
/// Source alone cannot show what a call does with its table, so load the result before saving it.
/// If a part is not where it should be, try again with its `line` set to `None`.
pub(crate) fn write_back(source: &[u8], moves: &[Move]) -> Result<Vec<u8>, String> {
    let numbers = moves.iter().flat_map(|part| {
        part.points.iter().map(|point| point.to).chain([part.from, part.to]).flatten()
    });
    if let Some(number) = numbers.into_iter().find(|number| !number.is_finite()) {
        return Err(format!("a position of {number} cannot be written"));
    }
    let text = decode(source)?;
    let tokens = Tokens::of(&text);
    let calls = Calls::of(&tokens);
    let mut adjusts = Adjusts::of(&tokens, &calls);
    let mut splices = Vec::new();
    let mut movable = Vec::new();
    let mut edited = FxHashSet::default();
    for part in moves {
        let call = calls.that_made(part).filter(|call| edited.insert(call.table));
        for point in &part.points {
            let target = Target::new(part, Some(point.index + 1));
            let in_place = call.filter(|_| !adjusts.has(target));
            match in_place.and_then(|call| calls.move_point(call, point)) {
                Some(edits) => splices.extend(edits),
                None => adjusts.set(target, point.from, point.to),
            }
        }
        match call.filter(|_| part.to != part.from).and_then(|call| calls.move_part(call, part)) {
            Some(edits) => movable.push((part, edits)),
            None => adjusts.set(Target::new(part, None), part.from, part.to),
        }
    }
    // An adjust finds its part by declared position, so no declaration may leave or join a place
    // that one names. The part gets an adjust instead, which may in turn hold back another.
    while let Some(held) = movable.iter().position(|(part, _)| {
        adjusts.names(Place::of(part.from)) || adjusts.names(Place::of(part.to))
    }) {
        let (part, _) = movable.remove(held);
        adjusts.set(Target::new(part, None), part.from, part.to);
    }
    splices.extend(movable.into_iter().flat_map(|(_, edits)| edits));
    splices.extend(adjusts.splices());
    Ok(Splice::apply_all(source, splices))
}
