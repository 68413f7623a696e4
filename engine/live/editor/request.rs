//! What a window can ask of the editor.

use std::sync::Arc;

use glam::DVec2;

use crate::world::schema::value::Value;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Editing {
    /// The kind that a click places, or `None` to select.
    Tool(Option<Arc<str>>),
    Toggle(Aid),
    Hover(Pointer),
    Press(Pointer),
    Drag(Pointer),
    Release,
    /// Ends the wall or polygon that is being drawn.
    Finish,
    /// Gives up a drag, a drawing, the tool or the selection: the first of those that there is.
    Cancel,

    SelectAll,
    /// Removes the last point drawn, the picked point, or the selection.
    Delete,
    Duplicate,
    Mirror,
    /// In steps of the grid.
    Nudge(DVec2),
    /// In degrees.
    Turn(f64),
    /// A field of the selection, or with none, of the board. Nil takes it out.
    Set(Arc<str>, Value),
    /// Adds the behaviour of this name.
    Wear(Arc<str>),
    /// Gives one of the selection's behaviours new source, or takes it off.
    Restyle(usize, Option<String>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aid {
    Snap,
    Symmetry,
    /// Locked and hidden parts can be selected.
    Reach,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pointer {
    /// On the board, and how far from there still counts.
    pub at: DVec2,
    pub reach: f64,
    /// It adds to the selection.
    pub adds: bool,
    /// It does not snap.
    pub is_free: bool,
    /// It is the second press of a double click.
    pub is_double: bool,
}
