//! Where pockets are, and where their tags can go without hiding them or each other.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;

use super::Odds;
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;
use crate::world::{Thing, World};

/// A tag that finds no room in so many rows is left out.
const ROWS: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Place {
    id: u64,
    name: Arc<str>,
    /// Another pocket has the same name.
    has_namesake: bool,
    pub center: Vec2,
    /// Half its width and height.
    pub half: Vec2,
}

impl Place {
    pub fn all(world: &World) -> Vec<Self> {
        let pockets = || world.parts().filter(|(_, part)| part.native == Native::Pocket);
        let mut uses = BTreeMap::new();
        pockets().for_each(|(_, pocket)| *uses.entry(pocket.pocket_name()).or_insert(0) += 1);
        let place = |(slot, pocket): (usize, &crate::world::Part)| {
            let number = |key| world.get(Thing::Part(slot), key).number().map(|it| it as f32);
            let size = Vec2::from([Key::Width, Key::Height].map(|key| number(key).unwrap_or(0.0)));
            let half = number(Key::Radius).map_or(size / 2.0, Vec2::splat);
            let center = world.position(Thing::Part(slot)).as_vec2();
            let name = pocket.pocket_name();
            Self { id: pocket.identity.id, has_namesake: uses[&name] > 1, name, center, half }
        };
        pockets().map(place).collect()
    }

    /// Its own share. One that is alone in its name also has the balls of any that replaced it in a run.
    pub fn share(&self, odds: &Odds) -> Option<f64> {
        let own = odds.taken.get(&self.id).map_or(0.0, |&count| count as f64 / odds.balls as f64);
        odds.pockets.get(&self.name).map(|all| if self.has_namesake { own } else { all.share })
    }
}

/// A rectangle in pixels, with y down.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub center: Vec2,
    pub half: Vec2,
}

impl Patch {
    /// Round a tag of this text, at this size.
    pub fn half_of_tag(text: &str, size: f32) -> Vec2 {
        Vec2::new(0.3 * text.chars().count() as f32 + 0.5, 0.85) * size
    }

    /// From its edge to that of a tag over or under it.
    pub fn line_to(&self, tag: &Self) -> [Vec2; 2] {
        let way = Vec2::Y * (tag.center.y - self.center.y).signum();
        [self.center + way * self.half.y, tag.center - way * 0.9 * tag.half.y]
    }

    fn meets(&self, other: &Self) -> bool {
        (self.center - other.center).abs().cmplt(self.half + other.half).all()
    }
}

/// Puts a tag of each half size in the nearest free row over its owner. Where its line would have to cross
/// another owner, it goes under its own. No tag covers what is `taken`.
pub(crate) fn lay_out_tags(owners: &[(Patch, Vec2)], mut taken: Vec<Patch>) -> Vec<Option<Patch>> {
    taken.extend(owners.iter().map(|&(owner, _)| owner));
    let place = |&(owner, half): &(Patch, Vec2)| {
        let row = |side: f32, row| {
            let away = owner.half.y + half.y * (2.1 * row as f32 + 1.8);
            Patch { center: owner.center + Vec2::Y * side * away, half }
        };
        let is_clear = |tag: &Patch| {
            let [from, to] = owner.line_to(tag);
            let line = Patch { center: from.midpoint(to), half: (to - from).abs() / 2.0 };
            !owners.iter().any(|(other, _)| other.center != owner.center && other.meets(&line))
        };
        let rows = [-1.0, 1.0].into_iter().flat_map(|side| (0..ROWS).map(move |it| row(side, it)));
        let mut free = rows.filter(|tag| !taken.iter().any(|other| other.meets(tag)));
        let tag = free.clone().find(is_clear).or_else(|| free.next())?;
        taken.push(tag);
        Some(tag)
    };
    owners.iter().map(place).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pocket_under_another_has_its_tag_below() {
        let pocket = |y| (Patch { center: Vec2::Y * y, half: Vec2::splat(10.0) }, Vec2::splat(9.0));
        let tags = lay_out_tags(&[pocket(100.0), pocket(125.0)], Vec::new());
        assert!(tags[0].unwrap().center.y < 90.0 && tags[1].unwrap().center.y > 135.0, "{tags:?}");
    }

    #[test]
    fn tags_on_a_row_of_narrow_bins_all_show_and_hide_nothing() {
        let bin =
            |at| Patch { center: Vec2::new(20.0 * at as f32, 500.0), half: Vec2::new(10.0, 8.0) };
        let owners: Vec<_> =
            (0..21).map(|at| (bin(at), Patch::half_of_tag("12.5%", 11.0))).collect();
        let tags: Vec<_> =
            lay_out_tags(&owners, Vec::new()).into_iter().map(Option::unwrap).collect();
        for (index, tag) in tags.iter().enumerate() {
            assert!(!tags[..index].iter().any(|other| other.meets(tag)));
            assert!(!owners.iter().any(|(owner, _)| owner.meets(tag)));
        }
    }
}
