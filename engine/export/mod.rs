//! Pictures and films as files. A failed or abandoned export leaves an existing file untouched.

mod gif;
mod loudness;
mod movie;
mod mp4;
mod palette;
mod picture;
#[cfg(test)]
mod tests;

pub(crate) use movie::{Format, Movie};
pub(crate) use picture::{Picture, save_png};
