//! The colours that a script has written lately, so that it can write them again with no parsing.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::world::schema::value::Paint;

/// A script that fades a colour never writes it twice, so all are forgotten past this many.
const MOST: usize = 1024;

#[derive(Default)]
pub(super) struct Palette {
    by_text: RefCell<FxHashMap<Box<[u8]>, Paint>>,
    by_channels: RefCell<FxHashMap<[u64; 4], Paint>>,
}

impl Palette {
    /// [`Paint::parse`], for a text that is a colour.
    #[inline]
    pub fn of_text(&self, text: &[u8]) -> Option<Paint> {
        let known = &mut *self.by_text.borrow_mut();
        known.get(text).cloned().or_else(|| {
            let paint = Paint::parse(str::from_utf8(text).ok()?).ok()?;
            Some(remember(known, text.into(), paint))
        })
    }

    /// [`Paint::from_channels`], where a missing alpha is NaN.
    #[inline]
    pub fn of_channels(&self, channels: [f64; 4]) -> Option<Paint> {
        let (known, key) = (&mut *self.by_channels.borrow_mut(), channels.map(f64::to_bits));
        known.get(&key).cloned().or_else(|| {
            let given = &channels[..if channels[3].is_nan() { 3 } else { 4 }];
            Some(remember(known, key, Paint::from_channels(given)?))
        })
    }
}

fn remember<K: std::hash::Hash + Eq>(
    known: &mut FxHashMap<K, Paint>,
    key: K,
    paint: Paint,
) -> Paint {
    if known.len() == MOST {
        known.clear();
    }
    known.insert(key, paint.clone());
    paint
}
