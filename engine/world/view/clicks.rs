//! Which part a click is for.

use crate::frame::{Press, layer_of};
use crate::world::{Command, World};

impl World {
    pub fn set_clickable(&mut self, slot: usize, clickable: bool) {
        if let Some(part) = self.part_mut(slot) {
            let was = std::mem::replace(&mut part.clickable, clickable);
            self.clickable = self.clickable + usize::from(clickable) - usize::from(was);
        }
    }

    pub fn has_clickable(&self) -> bool {
        self.clickable > 0
    }

    /// A click on the topmost part there that has an `on_click`, or else on the board.
    pub fn click(&self, press: &Press) -> Command {
        let shown = self.parts().filter(|(_, part)| part.clickable && part.visible && part.enabled);
        let under = shown.filter_map(|(slot, part)| {
            let anchor = self.anchor_of(slot).map(|root| self.physics.placement(root).position);
            let (place, at, reach) = match anchor {
                Some(anchor) => {
                    (anchor + (press.in_view - anchor) * press.view_size, press.in_view, 0.0)
                }
                None => (press.at, press.at, press.reach),
            };
            let distance =
                self.distance_from(slot, part, self.physics.placement(slot).to_local(place));
            let rank = (distance <= 0.0, layer_of(&part.style), anchor.is_some(), part.identity.id);
            (distance <= reach).then_some((rank, at))
        });
        let top = under.max_by_key(|&(rank, _)| rank);
        top.map_or(Command::Click(press.at), |((.., id), at)| Command::ClickPart { id, at })
    }
}
