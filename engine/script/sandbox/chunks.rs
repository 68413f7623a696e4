//! Which file and line a running function, or the start of a message, belongs to.

use std::ffi::{CStr, c_int};
use std::{mem, slice};

use mlua::{Function, Lua, Table, ffi};
use rustc_hash::FxHashMap;

use super::shared::{Shared, State};
use super::vm::shortened;
use crate::fault::Origin;
use crate::sources::{File, bundled_scripts};

/// The files that have been compiled, by chunk name: `@` and the file's name.
#[derive(Default)]
pub(super) struct Chunks(FxHashMap<Box<[u8]>, File>);

impl Chunks {
    /// Registers a file and returns its chunk name.
    pub fn add(&mut self, file: &File) -> String {
        let name = format!("@{}", file.name.replace('\0', "?"));
        self.0.insert(name.as_bytes().into(), file.clone());
        name
    }

    pub fn named(&self, name: &str) -> Option<&File> {
        self.0.get(format!("@{name}").as_bytes())
    }

    /// Splits `file:line: rest`, where the file is one of these, in full or as Lua shortens it.
    /// Of two files that shorten alike, `likely` is chosen.
    pub fn split<'m>(&self, message: &'m str, likely: &str) -> Option<(&File, u32, &'m str)> {
        let fits = self.0.values().filter_map(|file| {
            let rest = message.strip_prefix(&*file.name);
            let rest = rest.or_else(|| message.strip_prefix(&shortened(&file.name)?))?;
            let (line, rest) = rest.strip_prefix(':')?.split_once(':')?;
            Some((file, line.parse().ok()?, rest.strip_prefix(' ').unwrap_or(rest)))
        });
        fits.min_by_key(|(file, ..)| (&*file.name != likely, &file.name))
    }

    /// The file of a frame for which `lua_getinfo` has filled in `S`.
    pub unsafe fn of_frame(&self, frame: &ffi::lua_Debug) -> Option<&File> {
        let source = slice::from_raw_parts(frame.source.cast::<u8>(), frame.srclen);
        // The chunk name of a `load` is its whole text, and never starts with `@`.
        if source.first() == Some(&b'@') { self.0.get(source) } else { None }
    }
}

/// The first answer of `look` for the frames of a thread, innermost first. It cannot raise.
///
/// Reaching a frame takes time in step with its depth, so the middle of a deep stack is skipped.
pub(super) unsafe fn find_frame<T>(
    l: State,
    mut look: impl FnMut(&mut ffi::lua_Debug) -> Option<T>,
) -> Option<T> {
    const INNERMOST: c_int = 200;
    const OUTERMOST: c_int = 20;
    let mut frame = mem::zeroed();
    for level in 0..INNERMOST {
        if ffi::lua_getstack(l, level, &mut frame) == 0 {
            return None;
        }
        if let Some(found) = look(&mut frame) {
            return Some(found);
        }
        Shared::of(l).meter.bill(4 + level as u64 / 2);
    }
    let depth = depth(l);
    Shared::of(l).meter.bill(depth as u64 * OUTERMOST as u64);
    (INNERMOST.max(depth - OUTERMOST)..depth).find_map(|level| {
        ffi::lua_getstack(l, level, &mut frame);
        look(&mut frame)
    })
}

/// The number of frames on a thread's stack.
pub(super) unsafe fn depth(l: State) -> c_int {
    let mut frame = mem::zeroed();
    let mut exists = |level| ffi::lua_getstack(l, level, &mut frame) != 0;
    let (mut low, mut high) = (0, 1);
    while exists(high - 1) {
        (low, high) = (high, 2 * high);
    }
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if exists(middle - 1) { &mut low } else { &mut high }) = middle;
    }
    low
}

/// The innermost line outside the bundled scripts, in `l` or else in the threads that resumed it.
pub(super) unsafe fn origin(l: State, shared: &Shared) -> Origin {
    let (Ok(chunks), Ok(running)) = (shared.chunks.try_borrow(), shared.running.try_borrow())
    else {
        return shared.nowhere();
    };
    let user_line = |thread: State| {
        find_frame(thread, |frame| {
            ffi::lua_getinfo(thread, c"Sl".as_ptr(), frame);
            let file = chunks.of_frame(frame).filter(|file| !file.bundled)?;
            Some(Origin::new(file.name.clone(), frame.currentline.max(0) as u32))
        })
    };
    let mut resumers = running.iter().rev().copied().filter(|&thread| thread != l);
    user_line(l).or_else(|| resumers.find_map(user_line)).unwrap_or_else(|| shared.nowhere())
}

/// Whether the innermost function that came from a file came from a bundled script.
pub(super) unsafe fn called_from_bundled(l: State, shared: &Shared) -> bool {
    let chunks = shared.chunks.borrow();
    let bundled = find_frame(l, |frame| {
        ffi::lua_getinfo(l, c"S".as_ptr(), frame);
        chunks.of_frame(frame).map(|file| file.bundled)
    });
    bundled == Some(true)
}

/// The table that a function has as its upvalue `name`, if it comes from a bundled script or from a
/// true copy of one, as in a checkout of Kugi.
pub(crate) fn bundled_upvalue(
    lua: &Lua,
    function: &Function,
    name: &CStr,
) -> mlua::Result<Option<Table>> {
    let is_copy =
        |file: &File| bundled_scripts().any(|(_, text)| text.lines().eq(file.text.lines()));
    let chunks = super::shared(lua).chunks.borrow();
    let file = function.info().source.and_then(|source| chunks.named(source.strip_prefix('@')?));
    if !file.is_some_and(|file| file.bundled || is_copy(file)) {
        return Ok(None);
    }
    // SAFETY: the function is the only value on the stack, and nothing here can raise.
    unsafe {
        lua.exec_raw(function, |l| {
            for index in 1.. {
                let found = ffi::lua_getupvalue(l, 1, index);
                if found.is_null() || CStr::from_ptr(found) == name {
                    break;
                }
                ffi::lua_pop(l, 1);
            }
            ffi::lua_remove(l, 1);
        })
    }
}
