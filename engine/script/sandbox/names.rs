//! `tostring` and `print`, which show a repeatable number where Lua shows an address.

use std::ffi::{CStr, c_int};
use std::mem::MaybeUninit;

use mlua::ffi;
use rustc_hash::FxHashMap;

use super::budget::{BYTES_PER_INSTRUCTION, raise_stop, spend};
use super::shared::{Shared, State, bytes_at, push_text};
use super::{chunks, memory};
use crate::fault::{Origin, printable};

/// The numbers given to objects. Each line of source counts the objects that it is first to show,
/// in a series picked by the line's text, so that a `print` added elsewhere changes none of them.
#[derive(Default)]
pub(super) struct Names {
    by_serial: FxHashMap<u64, u64>,
    series_of_line: FxHashMap<Origin, u16>,
    counts: FxHashMap<u16, u64>,
}

impl Names {
    pub fn forget(&mut self, serial: u64) {
        self.by_serial.remove(&serial);
    }

    fn assign(&mut self, shared: &Shared, serial: u64, origin: Origin) -> u64 {
        let series = *self.series_of_line.entry(origin).or_insert_with_key(|origin| {
            let chunks = shared.chunks.borrow();
            let text = chunks.named(&origin.file).map_or("", |file| &file.text);
            shared.meter.bill(text.len() as u64 / BYTES_PER_INSTRUCTION);
            let line = text.lines().nth(origin.line.saturating_sub(1) as usize).unwrap_or("");
            line.trim().bytes().fold(0u16, |hash, b| hash.wrapping_mul(257).wrapping_add(b.into()))
        });
        let count = self.counts.entry(series).or_default();
        *count += 1;
        let number = *count << 16 | u64::from(series);
        self.by_serial.insert(serial, number);
        number
    }
}

/// Pushes what stands for the address of the value at `index`.
pub(super) unsafe fn push_address(l: State, index: c_int) {
    let shared = Shared::of(l);
    spend(l, 40);
    let number = match memory::serial_for_name(l, index) {
        Some(serial) => {
            let mut names = shared.names.borrow_mut();
            let known = names.by_serial.get(&serial).copied();
            known.unwrap_or_else(|| names.assign(shared, serial, chunks::origin(l, shared)))
        }
        None => ffi::lua_type(l, index) as u64,
    };
    push_text(l, format!("0x{number:08x}"));
}

/// Pushes `tostring` of the value at `index`, which is counted from the bottom.
pub(super) unsafe fn push_shown(l: State, index: c_int) {
    let kind = ffi::lua_type(l, index);
    if kind == ffi::LUA_TNUMBER {
        spend(l, 40);
    }
    let is_plain =
        matches!(kind, ffi::LUA_TNIL | ffi::LUA_TBOOLEAN | ffi::LUA_TNUMBER | ffi::LUA_TSTRING);
    if is_plain || has_metafield(l, index, c"__tostring") {
        ffi::luaL_tolstring(l, index, std::ptr::null_mut());
        return;
    }
    let top = ffi::lua_gettop(l);
    if ffi::luaL_getmetafield(l, index, c"__name".as_ptr()) != ffi::LUA_TSTRING {
        ffi::lua_settop(l, top);
        ffi::lua_pushstring(l, ffi::luaL_typename(l, index));
    }
    ffi::lua_pushliteral(l, c": ");
    push_address(l, index);
    ffi::lua_concat(l, 3);
}

unsafe fn has_metafield(l: State, index: c_int, name: &CStr) -> bool {
    let found = ffi::luaL_getmetafield(l, index, name.as_ptr()) != ffi::LUA_TNIL;
    ffi::lua_pop(l, found.into());
    found
}

pub(super) unsafe extern "C-unwind" fn tostring(l: State) -> c_int {
    ffi::luaL_checkany(l, 1);
    push_shown(l, 1);
    1
}

pub(super) unsafe extern "C-unwind" fn print(l: State) -> c_int {
    // Priced for a terminal, which is far slower than Lua.
    const PER_LINE: u64 = 2000;
    const PER_BYTE: u64 = 20;
    let count = ffi::lua_gettop(l);
    let mut buffer = MaybeUninit::uninit();
    ffi::luaL_buffinit(l, buffer.as_mut_ptr());
    for index in 1..=count {
        if index > 1 {
            ffi::luaL_addstring(buffer.as_mut_ptr(), c"\t".as_ptr());
        }
        push_shown(l, index);
        ffi::luaL_addvalue(buffer.as_mut_ptr());
    }
    ffi::luaL_pushresult(buffer.as_mut_ptr());
    let shared = Shared::of(l);
    for line in bytes_at(l, -1).split(|&byte| byte == b'\n') {
        if !shared.meter.bill(PER_LINE + PER_BYTE * line.len() as u64) {
            raise_stop(l);
        }
        (shared.host.print)(&printable(&String::from_utf8_lossy(line)));
    }
    0
}
