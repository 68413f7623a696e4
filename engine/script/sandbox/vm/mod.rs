//! All that Kugi knows of Lua and mlua beyond their documented interfaces.
//!
//! It holds for one release of Lua. Cargo.toml pins the crates that bring it.

mod layout;
mod pow;

use std::ffi::{CStr, c_char};

pub(crate) use layout::*;
pub(crate) use pow::PowScope;

const RELEASE: &str = "Lua 5.4.9";

/// Fails if the Lua that was linked is not the release that this module describes.
pub(super) fn check_release() -> mlua::Result<()> {
    unsafe extern "C" {
        static lua_ident: c_char;
    }
    // SAFETY: lua.h declares `lua_ident` as a string constant.
    let ident = unsafe { CStr::from_ptr(&raw const lua_ident) };
    check_ident(&ident.to_string_lossy()).map_err(mlua::Error::external)
}

/// `ident` begins as in "$LuaVersion: Lua 5.4.9  Copyright".
fn check_ident(ident: &str) -> Result<(), String> {
    let found = ident.split(' ').skip(1).take(2).collect::<Vec<_>>().join(" ");
    if found == RELEASE {
        return Ok(());
    }
    Err(format!(
        "this kugi was built with {found}, and its sandbox is safe only with {RELEASE}. \
         Build it again with `cargo install --locked`"
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_other_release_of_lua_is_refused() {
        super::check_release().unwrap();
        for other in ["5.4.8", "5.4.90", "5.5.0"] {
            let why = super::check_ident(&format!("$LuaVersion: Lua {other}  Copyright"));
            assert!(why.unwrap_err().contains(&format!("built with Lua {other}, and")));
        }
    }
}
