//! Lua's allocator: it enforces the memory limit, bills the budget and numbers each object.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr;
use std::rc::Rc;

use mlua::{Lua, ffi};

use super::shared::{Shared, State};
use super::{budget, chunks, vm};
use crate::fault::Origin;

pub(super) const LIMIT: usize = 1 << 30;
pub(super) const COMPLAINT: &str = "over the limit of 1 GB of Lua memory";
/// Lua's stack holds at most a million values of 16 bytes, and a few to spare.
const LARGEST_STACK: usize = 17 << 20;
/// The watchdog looks whenever a block of this size grows.
const WATCHED_BLOCK: usize = 4096;

/// Each block starts with a word for its serial number. mlua made the state with its own
/// allocator, whose blocks are aligned to 16 bytes: the header tells ours apart by address.
const HEADER: usize = 8;
const ALIGN: usize = 16;
// In a browser mlua asks for less, but `web/allocator.rs` gives that much in any case.
const _: () = assert!(
    ffi::SYS_MIN_ALIGN == ALIGN || cfg!(target_family = "wasm"),
    "the sandbox needs a 64-bit target"
);
/// Set in the header of an object that `tostring` has named.
const NAMED: u64 = 1 << 63;

#[derive(Default)]
pub(super) struct Heap {
    used: Cell<usize>,
    serial: Cell<u64>,
    /// Where the last allocation was refused. Lua calls no message handler for that error.
    pub refused: Cell<Option<Origin>>,
    /// The state's own block, which is the last that it frees.
    last_block: Cell<*mut c_void>,
}

pub(super) fn install(lua: &Lua, shared: &Rc<Shared>) -> mlua::Result<()> {
    // With a limit set, mlua guards its own calls against failed allocations.
    lua.set_memory_limit(LIMIT)?;
    let l = lua.state();
    // SAFETY: `allocate` handles the blocks made so far, and releases this `Rc` with the last.
    unsafe {
        shared.heap.last_block.set(vm::block_of_thread(l));
        ffi::lua_setallocf(l, allocate, Rc::into_raw(shared.clone()).cast_mut().cast());
    }
    Ok(())
}

/// What [`install`] gave this state's allocator, if it did.
#[inline]
pub(super) fn context(lua: &Lua) -> Option<&Shared> {
    let mut context = ptr::null_mut();
    // SAFETY: `lua` keeps the state open. Only `install` sets this allocator, which has one address
    // as it is never inlined, and its context is a `Shared` that lives as long as the state.
    unsafe {
        let allocator = ffi::lua_getallocf(lua.state(), &mut context);
        ptr::fn_addr_eq(allocator, allocate as ffi::lua_Alloc).then(|| &*context.cast())
    }
}

/// Runs `load` with an eager collector. Otherwise the tables that a level passes to constructors pile
/// up until they take as much room as all the handles that they made.
pub(super) fn thriftily<R>(lua: &Lua, load: impl FnOnce() -> R) -> R {
    // SAFETY: this only stores the growth, in percent, at which a collection starts.
    let set_pause = |pause: c_int| unsafe { ffi::lua_gc(lua.state(), ffi::LUA_GCSETPAUSE, pause) };
    let usual = set_pause(120);
    let loaded = load();
    set_pause(usual);
    loaded
}

fn is_ours(block: *const c_void) -> bool {
    block.addr() % ALIGN == HEADER
}

/// # Safety
/// Only Lua calls this, by the rules of `lua_Alloc`. For a new block, `old` is the type of object.
#[inline(never)]
unsafe extern "C" fn allocate(
    context: *mut c_void,
    block: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    let shared = &*context.cast::<Shared>();
    let heap = &shared.heap;
    if new == 0 {
        if !block.is_null() {
            release(shared, block, old);
            if block == heap.last_block.get() {
                drop(Rc::from_raw(context.cast::<Shared>()));
            }
        }
        return ptr::null_mut();
    }
    let held = if is_ours(block) { old } else { 0 };
    let used = (heap.used.get() - held).saturating_add(new);
    if used > LIMIT && new > held && refuses(shared, block, new, used) {
        return ptr::null_mut();
    }
    if held >= WATCHED_BLOCK && new > held && budget::is_overdue(shared) {
        return ptr::null_mut();
    }
    let layout = Layout::from_size_align_unchecked(new + HEADER, ALIGN);
    let start = if is_ours(block) {
        let was = Layout::from_size_align_unchecked(old + HEADER, ALIGN);
        alloc::realloc(block.byte_sub(HEADER).cast(), was, layout.size())
    } else {
        alloc::alloc(layout)
    };
    if start.is_null() {
        return ptr::null_mut();
    }
    heap.used.set(used);
    heap.serial.set(heap.serial.get() + 1);
    start.cast::<u64>().write(heap.serial.get());
    let fresh = start.add(HEADER).cast::<c_void>();
    if !block.is_null() && !is_ours(block) {
        ptr::copy_nonoverlapping(block.cast::<u8>(), fresh.cast(), old.min(new));
        release(shared, block, old);
    }
    let is_string = block.is_null() && old == ffi::LUA_TSTRING as usize;
    budget::allocated(shared, new.saturating_sub(held), is_string);
    fresh
}

unsafe fn release(shared: &Shared, block: *mut c_void, size: usize) {
    if !is_ours(block) {
        return alloc::dealloc(
            block.cast(),
            Layout::from_size_align_unchecked(size, ffi::SYS_MIN_ALIGN),
        );
    }
    let start = block.byte_sub(HEADER);
    let header = start.cast::<u64>().read();
    if header & NAMED != 0
        && let Ok(mut names) = shared.names.try_borrow_mut()
    {
        names.forget(header & !NAMED);
    }
    shared.heap.used.set(shared.heap.used.get() - size);
    alloc::dealloc(start.cast(), Layout::from_size_align_unchecked(size + HEADER, ALIGN));
}

/// Decides on an allocation that passes the limit, and notes where a refusal happened.
#[cold]
unsafe fn refuses(shared: &Shared, block: *mut c_void, new: usize, used: usize) -> bool {
    // Frames cannot be read while their stack moves. What might be a stack gets some slack, so
    // that the refusal falls on an allocation whose line can be told.
    let may_be_stack = !block.is_null() && new <= LARGEST_STACK;
    if may_be_stack && used <= LIMIT + 2 * LARGEST_STACK {
        return false;
    }
    let origin = match shared.current() {
        Some(l) if !may_be_stack => chunks::origin(l, shared),
        _ => shared.nowhere(),
    };
    shared.heap.refused.set(Some(origin));
    shared.meter.starved.set(true);
    // Lua answers with a full collection and tries again, which takes time.
    shared.meter.bill(shared.heap.used.get() as u64 / 32);
    true
}

/// The header of the table, function, coroutine or userdata at `index`. Light C functions, light
/// userdata, the globals and the main thread have none.
unsafe fn header(l: State, index: c_int) -> Option<*mut u64> {
    let block = vm::block_of(l, index)?;
    is_ours(block).then(|| block.byte_sub(HEADER).cast())
}

/// A number that rises with the time at which the object at `index` was made.
pub(super) unsafe fn serial(l: State, index: c_int) -> Option<u64> {
    header(l, index).map(|header| header.read() & !NAMED)
}

/// As [`serial`], and has the object's name forgotten when it is freed.
pub(super) unsafe fn serial_for_name(l: State, index: c_int) -> Option<u64> {
    header(l, index).map(|header| header.replace(header.read() | NAMED) & !NAMED)
}
