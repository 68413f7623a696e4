//! The sandbox's own state, as its C functions reach it, and their common helpers.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_int};
use std::rc::Rc;
use std::sync::Arc;
use std::{ptr, slice};

use mlua::ffi;

use super::Host;
use super::budget::Meter;
use super::chunks::Chunks;
use super::memory::Heap;
use super::names::Names;
use crate::fault::{Fault, Origin};
use crate::sources::Sources;

/// A Lua thread.
pub(super) type State = *mut ffi::lua_State;

pub(super) struct Shared {
    pub meter: Meter,
    pub heap: Heap,
    pub host: Host,
    pub sources: Rc<RefCell<Sources>>,
    pub chunks: RefCell<Chunks>,
    pub names: RefCell<Names>,
    /// The main thread, then each coroutine that the one before it has resumed.
    pub running: RefCell<Vec<State>>,
    /// The error on its way out of a call from Rust, as the message handler saw it.
    pub failure: Cell<Option<Fault>>,
    /// An error message that may come, and a hint to follow it.
    pub hint: RefCell<Option<(String, String)>>,
    level: Arc<str>,
}

impl Shared {
    pub fn new(sources: Rc<RefCell<Sources>>, host: Host, main: State) -> Self {
        let level = sources.borrow().name().into();
        Self {
            meter: Meter::default(),
            heap: Heap::default(),
            host,
            sources,
            chunks: RefCell::default(),
            names: RefCell::default(),
            running: RefCell::new(vec![main]),
            failure: Cell::new(None),
            hint: RefCell::default(),
            level,
        }
    }

    /// The allocator's context, which lives until the state has closed.
    #[inline]
    pub unsafe fn of<'a>(l: State) -> &'a Self {
        let mut context = ptr::null_mut();
        ffi::lua_getallocf(l, &mut context);
        &*context.cast()
    }

    /// The thread that is running now.
    pub fn current(&self) -> Option<State> {
        self.running.try_borrow().ok()?.last().copied()
    }

    /// The origin of what has no line of its own.
    pub fn nowhere(&self) -> Origin {
        Origin::new(self.level.clone(), 0)
    }
}

/// The bytes of the string or number at `index`, valid while it stays reachable from Lua.
#[inline]
pub(crate) unsafe fn bytes_at<'a>(l: State, index: c_int) -> &'a [u8] {
    let mut length = 0;
    let start = ffi::luaL_checklstring(l, index, &mut length);
    slice::from_raw_parts(start.cast(), length)
}

/// The length of the value at `index` if it is a string, else 0.
#[inline]
pub(super) unsafe fn string_length(l: State, index: c_int) -> u64 {
    if ffi::lua_type(l, index) == ffi::LUA_TSTRING { ffi::lua_rawlen(l, index) as u64 } else { 0 }
}

#[inline]
pub(super) unsafe fn push_bytes(l: State, bytes: &[u8]) {
    ffi::lua_pushlstring(l, bytes.as_ptr().cast(), bytes.len());
}

/// Pushes text built in Rust. Should Lua run out of memory here, the text leaks.
pub(super) unsafe fn push_text(l: State, text: String) {
    let text = std::mem::ManuallyDrop::new(text);
    push_bytes(l, text.as_bytes());
    drop(std::mem::ManuallyDrop::into_inner(text));
}

/// Raises `message` at the caller's line, as the standard library does.
pub(super) unsafe fn fail(l: State, message: &CStr) -> ! {
    ffi::luaL_where(l, 1);
    ffi::lua_pushstring(l, message.as_ptr());
    ffi::lua_concat(l, 2);
    ffi::lua_error(l)
}

/// Pushes a block of `count` values of `T`, uninitialised, that Lua counts and frees.
pub(super) unsafe fn push_scratch<T: Copy>(l: State, count: usize) -> *mut T {
    const { assert!(align_of::<T>() <= 8) };
    ffi::lua_newuserdatauv(l, count * size_of::<T>(), 0).cast()
}
