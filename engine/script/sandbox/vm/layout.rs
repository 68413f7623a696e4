//! Lua's private structures. The sandbox's tests check each fact by its effect.

use std::ffi::{c_int, c_void};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use mlua::ffi;

use super::super::shared::State;

/// The start of `Table` in lobject.h.
#[repr(C)]
struct Table {
    next: *const c_void,
    kind: u8,
    marked: u8,
    /// A bit for each metamethod that the table is known to lack. Adding any key clears them all.
    lacks: u8,
    log2_of_nodes: u8,
    array_limit: u32,
}

const LACKS_GC: u8 = 1 << 2;

unsafe fn table(l: State, index: c_int) -> *mut Table {
    ffi::lua_topointer(l, index).cast_mut().cast()
}

/// About how many slots `lua_next` passes in the table at `index`, empty ones too.
pub(in super::super) unsafe fn capacity(l: State, index: c_int) -> u64 {
    capacity_at(ffi::lua_topointer(l, index))
}

/// [`capacity`] of a live table, by its address.
pub(in super::super) unsafe fn capacity_at(table: *const c_void) -> u64 {
    let table = table.cast::<Table>();
    (1 << (*table).log2_of_nodes) + u64::from((*table).array_limit)
}

/// Whether the table at `index` has gained no key since it was marked.
///
/// The mark is Lua's note that the table lacks `__gc`, so as a metatable it gives no finaliser.
pub(in super::super) unsafe fn is_marked(l: State, index: c_int) -> bool {
    (*table(l, index)).lacks & LACKS_GC != 0
}

pub(in super::super) unsafe fn set_mark(l: State, index: c_int, marked: bool) {
    let table = table(l, index);
    (*table).lacks = (*table).lacks & !LACKS_GC | if marked { LACKS_GC } else { 0 };
}

/// The allocation of a thread, which begins with its extra space: `LX` in lstate.c.
pub(in super::super) unsafe fn block_of_thread(thread: State) -> *mut c_void {
    ffi::lua_getextraspace(thread)
}

/// The allocation of the table, function, coroutine or userdata at `index`. Light C functions and
/// light userdata have none.
pub(in super::super) unsafe fn block_of(l: State, index: c_int) -> Option<*mut c_void> {
    let index = ffi::lua_absindex(l, index);
    let pointer = ffi::lua_topointer(l, index).cast_mut();
    match ffi::lua_type(l, index) {
        ffi::LUA_TTABLE => Some(pointer),
        ffi::LUA_TTHREAD => Some(block_of_thread(pointer.cast())),
        ffi::LUA_TFUNCTION => {
            if ffi::lua_iscfunction(l, index) != 0 {
                if ffi::lua_getupvalue(l, index, 1).is_null() {
                    return None;
                }
                ffi::lua_pop(l, 1);
            }
            Some(pointer)
        }
        ffi::LUA_TUSERDATA => {
            let mut values = 0;
            while ffi::lua_getiuservalue(l, index, values as c_int + 1) != ffi::LUA_TNONE {
                ffi::lua_pop(l, 1);
                values += 1;
            }
            ffi::lua_pop(l, 1);
            // This is `udatamemoffset` in lobject.h.
            let (bare, first) = if size_of::<usize>() == 8 { (32, 40) } else { (16, 24) };
            Some(pointer.byte_sub(if values == 0 { bare } else { first + 16 * values }))
        }
        _ => None,
    }
}

/// Pushes one or two values, and returns whether the top one is the table that mlua's
/// `set_user_value` gave the userdata at `index`. mlua keeps user values in a table of its own.
///
/// # Safety
///
/// `l` is a live thread with room for two values, and has a full userdata at `index`.
#[inline]
pub(crate) unsafe fn push_user_value(l: State, index: c_int) -> bool {
    ffi::lua_getiuservalue(l, index, 1) == ffi::LUA_TTABLE
        && ffi::lua_rawgeti(l, -1, 1) == ffi::LUA_TTABLE
}

/// A long name as `luaO_chunkid` puts it in messages.
pub(in super::super) fn shortened(name: &str) -> Option<String> {
    const ROOM: usize = 59;
    let tail = (name.len() > ROOM).then(|| &name.as_bytes()[name.len() - (ROOM - 3)..])?;
    Some(format!("...{}", String::from_utf8_lossy(tail)))
}

/// A metamethod that Lua finds under a key that no level can spell.
#[derive(Clone, Copy)]
pub(in super::super) enum Secret {
    /// Weak tables would show when the collector ran.
    Mode,
    Call,
}

impl Secret {
    /// It is random, since a string of the same bytes can be taken for the key by chance.
    pub fn spelling(self) -> [u8; 6] {
        static BITS: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0));
        let [spelling @ .., _, _] = (*BITS ^ self as u64).to_le_bytes();
        spelling
    }
}

/// Takes a metamethod from levels, and pushes the key that now does what its name did. Call it once.
///
/// A name can be put in a metatable at any time, so `setmetatable` cannot screen it. But Lua looks
/// it up by the identity of one string, which the state made first and never frees. Once that
/// string is respelt, a level's `"__mode"` is another string and means nothing.
pub(in super::super) unsafe fn push_secret_key(l: State, secret: Secret) {
    let name: &[u8; 6] = match secret {
        Secret::Mode => b"__mode",
        Secret::Call => b"__call",
    };
    let text = ffi::lua_pushlstring(l, name.as_ptr().cast(), name.len());
    text.cast_mut().cast::<[u8; 6]>().write(secret.spelling());
}

/// An instruction that can take longer than most, with the registers that hold its operands.
pub(in super::super) enum Work {
    Call,
    Iterate,
    Concatenate,
    Equal(c_int, c_int),
    EqualToConstant(c_int),
    Order(c_int, c_int),
    Key(c_int),
    /// The start, limit and step of a `for`, in three registers from this one.
    Count(c_int),
}

/// The start of `CallInfo` in lstate.h, for a Lua function.
#[repr(C)]
struct CallInfo {
    links: [*const c_void; 4],
    after_instruction: *const u32,
}

/// What the instruction that a count hook has interrupted is about to do, if that can be slow.
pub(in super::super) unsafe fn work(frame: *mut ffi::lua_Debug) -> Option<Work> {
    // The private last field of `lua_Debug`.
    let call = frame.add(1).cast::<*const CallInfo>().sub(1).read();
    let instruction = (*call).after_instruction.sub(1).read();
    let [a, b, c] = [7, 16, 24].map(|shift| (instruction >> shift & 0xff) as c_int);
    // The order of lopcodes.h.
    match instruction & 0x7f {
        12 => Some(Work::Key(c)),             // OP_GETTABLE
        16 => Some(Work::Key(b)),             // OP_SETTABLE
        53 => Some(Work::Concatenate),        // OP_CONCAT
        57 => Some(Work::Equal(a, b)),        // OP_EQ
        58 | 59 => Some(Work::Order(a, b)),   // OP_LT, OP_LE
        60 => Some(Work::EqualToConstant(a)), // OP_EQK
        68 | 69 => Some(Work::Call),          // OP_CALL, OP_TAILCALL
        74 => Some(Work::Count(a)),           // OP_FORPREP
        76 => Some(Work::Iterate),            // OP_TFORCALL
        _ => None,
    }
}
