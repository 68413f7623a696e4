//! What a level can declare: the kinds, their fields, and the values that those hold.

pub(crate) mod field;
pub(crate) mod kinds;
pub(crate) mod spelling;
pub(crate) mod value;
