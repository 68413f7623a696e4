//! Delta coding of a list of things, from one picture to the next. It knows no kind of drawing.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A track holds up to 500,000 rows, or fewer with their points and text.
const MOST_WEIGHT: usize = 4_000_000;
const ROW_WEIGHT: usize = 8;

/// What seldom changes about a thing.
pub(super) trait Look: Clone + Default + PartialEq {
    /// How many points, arms or the like it takes to hold and draw.
    fn weight(&self) -> usize {
        0
    }
}

/// One thing. Its first two numbers are its place, if it has one.
#[derive(Clone)]
pub(super) struct Row<L, const N: usize> {
    pub id: u64,
    pub look: L,
    pub now: [i32; N],
    /// In the picture before. It equals `now` if the thing is new, or has jumped.
    pub before: [i32; N],
    /// Known to a writer alone: how far it moved in the last tick.
    speed: f32,
}

impl<L, const N: usize> Row<L, N> {
    pub fn new(id: u64, look: L, numbers: [f32; N], speed: f32) -> Self {
        let now = numbers.map(|number| (number + 0.5_f32.copysign(number)) as i32);
        Self { id, look, now, before: [0; N], speed }
    }

    /// With `order` 2, a number is expected to change as it last did, and otherwise to stay.
    fn predicted(&self, column: usize, order: i32) -> i32 {
        let step = self.now[column].wrapping_sub(self.before[column]);
        self.now[column].wrapping_add(if order == 2 { step } else { 0 })
    }
}

/// How a track differs from the picture before. `gone` has indices in the old list, and the rest in the new.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Changes<L: Default> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gone: Vec<u32>,
    /// With their ids.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    new: Vec<(u32, u64)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    looks: Vec<(u32, L)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    jumps: Vec<u32>,
    /// Each is the order of its prediction, and then every row's difference from that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    columns: Vec<Vec<i32>>,
}

/// What tells a jump from a move, between two pictures.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub ticks: f32,
    /// A thing may go this much further than its speeds at the two ends explain.
    pub slack: f32,
}

pub(super) const TOO_LARGE: &str = "a picture has more in it than a film may hold";

#[derive(Clone, Default)]
pub(super) struct Track<L, const N: usize> {
    pub rows: Vec<Row<L, N>>,
    /// In every row, `before` equals `now`.
    is_still: bool,
}

impl<L: Look, const N: usize> Track<L, N> {
    /// Takes the rows of the next picture, and returns any changes.
    pub fn encode(
        &mut self,
        rows: impl IntoIterator<Item = Row<L, N>>,
        gap: Gap,
    ) -> Result<Option<Changes<L>>, &'static str> {
        let mut rows = within_limit(rows.into_iter())?;
        let (old, mut changes, mut next) = (&self.rows, Changes::default(), 0);
        let places: LazyCell<FxHashMap<_, _>, _> =
            LazyCell::new(|| old.iter().zip(0..).map(|(row, place)| (row.id, place)).collect());
        let blank = Row::new(0, L::default(), [0.0; N], 0.0);
        let mut bases = Vec::with_capacity(rows.len());
        for (row, index) in rows.iter_mut().zip(0..) {
            // Rows keep their order. One that has not is taken for a new one.
            let place = match old.get(next) {
                Some(it) if it.id == row.id => Some(next),
                _ => places.get(&row.id).copied().filter(|&place| place >= next),
            };
            let base = place.map_or(&blank, |place| &old[place]);
            row.before = row.now;
            if let Some(place) = place {
                changes.gone.extend(next as u32..place as u32);
                next = place + 1;
                let moved = (0..N.min(2)).map(|it| row.now[it].abs_diff(base.now[it])).max();
                let reach = 2.0 * gap.ticks * row.speed.max(base.speed) + gap.slack;
                if moved.unwrap_or(0) as f32 > reach {
                    changes.jumps.push(index);
                } else {
                    row.before = base.now;
                }
            } else {
                changes.new.push((index, row.id));
            }
            changes.looks.extend((row.look != base.look).then(|| (index, row.look.clone())));
            bases.push(base);
        }
        changes.gone.extend(next as u32..old.len() as u32);
        changes.columns = (0..N).map(|column| residuals(&rows, &bases, column)).collect();
        while changes.columns.pop_if(|column| *column == [1]).is_some() {}
        (self.rows, self.is_still) = (rows, false);
        Ok((changes != Changes::default()).then_some(changes))
    }

    /// Goes on to a picture in which nothing has changed.
    pub fn rest(&mut self) {
        if !std::mem::replace(&mut self.is_still, true) {
            self.rows.iter_mut().for_each(|row| row.before = row.now);
        }
    }

    /// Keeps its rows and looks, but takes on the moves that they make in the next picture.
    pub fn head_for(&mut self, next: &Self) {
        let later: FxHashMap<_, _> = next.rows.iter().map(|row| (row.id, row)).collect();
        for row in &mut self.rows {
            row.before = row.now;
            row.now =
                later.get(&row.id).filter(|it| it.before == row.now).map_or(row.now, |it| it.now);
        }
    }

    /// Goes on to the next picture. After an error the track is of no use.
    pub fn decode(&mut self, changes: Option<Changes<L>>) -> Result<(), &'static str> {
        const STRAY: &str = "a change is to a thing that is not there";
        let Some(Changes { gone, new, looks, jumps, columns }) = changes else {
            self.rest();
            return Ok(());
        };
        if !(gone.is_empty() && new.is_empty()) {
            let (mut gone, mut new) = (gone.iter().peekable(), new.iter().peekable());
            let old = std::mem::take(&mut self.rows).into_iter().zip(0..);
            let mut kept = old.filter(|(_, index)| gone.next_if_eq(&index).is_none());
            let rows = (0..).map_while(|index| match new.next_if(|(at, _)| *at == index) {
                Some(&(_, id)) => Some(Row::new(id, L::default(), [0.0; N], 0.0)),
                None => kept.next().map(|(row, _)| row),
            });
            self.rows = within_limit(rows)?;
            if gone.peek().is_some() || new.peek().is_some() {
                return Err(STRAY);
            }
        }
        for (index, look) in looks {
            self.rows.get_mut(index as usize).ok_or(STRAY)?.look = look;
        }
        if self.rows.iter().map(weight).sum::<usize>() > MOST_WEIGHT {
            return Err(TOO_LARGE);
        }
        for column in 0..N {
            let given = columns.get(column).and_then(|it| it.split_first());
            let (&order, residuals) = given.unwrap_or((&1, &[]));
            if residuals.len() > self.rows.len() {
                return Err(STRAY);
            }
            let residuals = residuals.iter().copied().chain(std::iter::repeat(0));
            for (row, residual) in self.rows.iter_mut().zip(residuals) {
                let next = row.predicted(column, order).wrapping_add(residual);
                row.before[column] = std::mem::replace(&mut row.now[column], next);
            }
        }
        for index in new.into_iter().map(|(index, _)| index).chain(jumps) {
            let row = self.rows.get_mut(index as usize).ok_or(STRAY)?;
            row.before = row.now;
        }
        self.is_still = false;
        Ok(())
    }
}

fn weight<L: Look, const N: usize>(row: &Row<L, N>) -> usize {
    ROW_WEIGHT + row.look.weight()
}

fn within_limit<L: Look, const N: usize>(
    rows: impl Iterator<Item = Row<L, N>>,
) -> Result<Vec<Row<L, N>>, &'static str> {
    let mut sum = 0;
    let checked = |row| {
        sum += weight(&row);
        if sum > MOST_WEIGHT { Err(TOO_LARGE) } else { Ok(row) }
    };
    rows.map(checked).collect()
}

/// One column, by the order of prediction that leaves fewer bits, without its last zeros.
fn residuals<L, const N: usize>(
    rows: &[Row<L, N>],
    bases: &[&Row<L, N>],
    column: usize,
) -> Vec<i32> {
    let by = |order| {
        let pairs = rows.iter().zip(bases);
        pairs.map(move |(row, base)| row.now[column].wrapping_sub(base.predicted(column, order)))
    };
    let bits = |order| by(order).map(|it| 32 - it.unsigned_abs().leading_zeros()).sum::<u32>();
    let order = match bits(1) {
        0 => return vec![1],
        first if first <= bits(2) => 1,
        _ => 2,
    };
    let mut column: Vec<_> = [order].into_iter().chain(by(order)).collect();
    while column.pop_if(|last| *last == 0).is_some() {}
    column
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    impl Look for u8 {}

    proptest! {
        #![proptest_config(crate::seeded(300))]

        #[test]
        fn a_reader_ends_with_the_rows_of_the_writer(pictures in prop::collection::vec(
            prop::option::of(prop::collection::vec(
                (0..9u64, 0..2u8, prop::array::uniform3(prop_oneof![-3f32..3.0, -3e9f32..3e9]), 0f32..2.0),
                0..7,
            )),
            1..12,
        )) {
            let [mut writer, mut reader] = [Track::<u8, 3>::default(), Track::default()];
            for picture in pictures {
                let changes = picture.map(|rows| {
                    let rows = rows.into_iter().map(|(id, look, at, speed)| Row::new(id, look, at, speed));
                    writer.encode(rows, Gap { ticks: 1.0, slack: 1.0 }).unwrap()
                });
                changes.is_none().then(|| writer.rest());
                let text = serde_json::to_string(&changes.flatten()).unwrap();
                reader.decode(serde_json::from_str(&text).unwrap()).unwrap();
                let plain = |it: &Track<u8, 3>| Vec::from_iter(it.rows.iter().map(|it| (it.id, it.look, it.now, it.before)));
                prop_assert_eq!(plain(&reader), plain(&writer));
            }
        }
    }
}
