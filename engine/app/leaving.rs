//! Leaving a level, which first asks about its unsaved edits.

use std::path::PathBuf;

use crate::live::Request;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Destination {
    Quit,
    /// By path or name.
    Level(PathBuf),
}

impl Destination {
    /// The level in a file that was dropped on the window.
    pub fn dropped(path: PathBuf) -> Result<Self, String> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua")) {
            return Ok(Self::Level(path));
        }
        let name = path.file_name().unwrap_or(path.as_os_str());
        Err(format!("{} is not a .lua file", name.display()))
    }

    pub fn request(self) -> Request {
        match self {
            Self::Quit => Request::Quit,
            Self::Level(level) => Request::Open(level),
        }
    }
}

/// A wish to leave. Whether edits are unsaved is known only once earlier requests are carried out.
pub(super) struct Leaving {
    pub to: Destination,
    /// The ticket of the last such request.
    pub after: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Answer {
    Yes,
    /// Discards the edits, or opens a dropped file as a level.
    No,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lua_file_can_be_dropped() {
        let level = PathBuf::from("my levels/Tall.LUA");
        assert_eq!(Destination::dropped(level.clone()), Ok(Destination::Level(level)));
        let refusal = Destination::dropped("pictures/cat.png".into());
        assert_eq!(refusal, Err("cat.png is not a .lua file".into()));
    }
}
