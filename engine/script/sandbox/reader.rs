//! Feeds the compiler piece by piece, as it calls no hook and some texts take it quadratic time.

use std::ffi::{CStr, c_char, c_int, c_void};

use mlua::ffi;

use super::budget::PER_COMPILED_BYTE;
use super::shared::{Shared, State};

const PIECE: usize = 1024;

pub(super) struct Reader<'a> {
    shared: &'a Shared,
    text: &'a [u8],
    read: usize,
    /// The watchdog ended the text early, so whatever the compiler made of it is void.
    pub was_cut_short: bool,
}

impl<'a> Reader<'a> {
    pub fn new(shared: &'a Shared, text: &'a [u8]) -> Self {
        Self { shared, text, read: 0, was_cut_short: false }
    }

    /// As `luaL_loadbufferx`.
    pub unsafe fn load(&mut self, l: State, name: *const c_char, mode: &CStr) -> c_int {
        // What came before is not the compiler's time, and may not be Lua's.
        if ffi::lua_getstack(l, 1, &mut std::mem::zeroed()) == 0 {
            self.shared.meter.watchdog.look_away();
        }
        ffi::lua_load(l, next_piece, std::ptr::from_mut(self).cast(), name, mode.as_ptr())
    }

    /// The line that the compiler had reached.
    pub fn line(&self) -> u32 {
        1 + self.text[..self.read].iter().filter(|&&byte| byte == b'\n').count() as u32
    }
}

unsafe extern "C-unwind" fn next_piece(
    _: State,
    reader: *mut c_void,
    size: *mut usize,
) -> *const c_char {
    let reader = &mut *reader.cast::<Reader>();
    let (meter, rest) = (&reader.shared.meter, &reader.text[reader.read..]);
    reader.was_cut_short |=
        meter.watchdog.bites(meter.left.get(), PER_COMPILED_BYTE * PIECE as u64);
    *size = if reader.was_cut_short { 0 } else { rest.len().min(PIECE) };
    reader.read += *size;
    rest.as_ptr().cast()
}
