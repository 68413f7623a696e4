//! The names that Kugi 0.1.0 gave to Lua. These lists are closed.
//!
//! Any other name of the engine's is new, and a level from that time may use it for something of its
//! own. So an author's definition wins over a new name, and old recordings see none of them.

use crate::world::schema::kinds::Native;

/// How many of the keys it knew.
pub(super) const KEY_COUNT: usize = 19;
/// In the `kugi` table, beside the kinds.
const FUNCTIONS: &str = "bumper booster flipper after every task wait mode state define on time score stop find \
     parts balls balls_near predict key_down pointer param camera sound burst adjust";
const OF_HANDLES: &str = "id kind name tag data alive remove";
const OF_PARTS: &str = "x y angle parent color visible glow solid enabled restitution friction kick \
     surface_speed score hits sound path behaviours on_hit on_tick";
/// Each kind, with its other fields and methods.
const KINDS: &[(&str, &str)] = &[
    (
        "board",
        "ball_radius title width height gravity edges background max_speed restitution friction \
         drag",
    ),
    ("ball", "x y vx vy speed spin radius mass restitution friction drag color trail push clone"),
    ("peg", "radius"),
    ("wall", "points closed thickness one_way"),
    ("polygon", "points"),
    ("box", "width height"),
    ("arc", "radius from to thickness"),
    ("spinner", "arms length thickness inertia damping spin motor"),
    ("shield", "around distance speed phase radius"),
    ("car", "length width heading mass vx vy thrust rolling skid"),
    ("sensor", "width height radius on_enter on_leave"),
    ("pocket", "width height radius on_enter on_leave"),
    ("emitter", "rate count spread vx vy ball on_emit emit"),
    ("label", "text size align screen"),
];

#[cfg(test)]
thread_local! {
    /// Names that a test treats as new.
    pub(super) static TAKEN_AS_NEW: std::cell::Cell<&'static str> = const { std::cell::Cell::new("") };
}

fn lists(names: &str, name: &str) -> bool {
    #[cfg(test)]
    if TAKEN_AS_NEW.get().split(' ').any(|new| new == name) {
        return false;
    }
    names.split(' ').any(|listed| listed == name)
}

pub(super) fn is_kind(name: &str) -> bool {
    KINDS.iter().any(|(kind, _)| lists(kind, name))
}

/// Whether `kugi.name` was there.
pub(super) fn is_in_kugi(name: &str) -> bool {
    is_kind(name) || lists(FUNCTIONS, name)
}

/// Whether a kind had this field or method.
pub(super) fn is_member(native: Native, name: &str) -> bool {
    KINDS.iter().find(|(kind, _)| *kind == native.name()).is_some_and(|(_, own)| {
        lists(own, name) || lists(OF_HANDLES, name) || native.is_part() && lists(OF_PARTS, name)
    })
}

#[cfg(test)]
mod tests;
