//! `find`, `match`, `gmatch` and `gsub`, on the matcher that keeps to the budget.

use std::ffi::{CStr, c_int};
use std::mem::MaybeUninit;

use mlua::ffi;

use super::pattern::{Capture, Halt, Matcher};
use crate::script::sandbox::budget::{keep_watch, raise_stop, spend};
use crate::script::sandbox::shared::{Shared, State, bytes_at, fail, push_bytes};

const NO_CAPTURE: &CStr = c"invalid capture index %%%d";

/// Where a match starts and ends.
type Span = (usize, usize);

/// Runs a search on what is left of the budget, and raises if it halts.
unsafe fn run<'a>(
    l: State,
    matcher: &mut Matcher<'a>,
    search: impl FnOnce(&mut Matcher<'a>) -> Result<Option<Span>, Halt>,
) -> Option<Span> {
    spend(l, 10);
    let left = &Shared::of(l).meter.left;
    matcher.steps = left.get();
    let outcome = search(matcher);
    left.set(matcher.steps);
    match outcome {
        Ok(found) => found,
        Err(Halt::OutOfSteps) => raise_stop(l),
        Err(Halt::Malformed(message)) => fail(l, message),
        Err(Halt::NoCapture(number)) => {
            ffi::luaL_error(l, NO_CAPTURE.as_ptr(), c_int::from(number));
            None
        }
    }
}

/// The offset that the optional argument at `index` names in a text of this length.
unsafe fn start_offset(l: State, index: c_int, length: usize) -> usize {
    match ffi::luaL_optinteger(l, index, 1) {
        from_start @ 0.. => usize::try_from(from_start).unwrap_or(usize::MAX).saturating_sub(1),
        from_end => {
            length.saturating_sub(usize::try_from(from_end.unsigned_abs()).unwrap_or(usize::MAX))
        }
    }
}

fn without_anchor(pattern: &[u8]) -> (&[u8], bool) {
    pattern.strip_prefix(b"^").map_or((pattern, false), |rest| (rest, true))
}

/// Pushes the capture in `slot`. With no captures, the whole match stands for the first.
unsafe fn push_capture(l: State, matcher: &Matcher, slot: usize, (start, end): Span) {
    match matcher.captures().get(slot) {
        Some(&Capture::Text(start, end)) => push_bytes(l, &matcher.text[start..end]),
        Some(&Capture::Position(at)) => ffi::lua_pushinteger(l, at as i64 + 1),
        Some(Capture::Open(_)) => fail(l, c"unfinished capture"),
        None if slot == 0 => push_bytes(l, &matcher.text[start..end]),
        None => {
            ffi::luaL_error(l, NO_CAPTURE.as_ptr(), slot as c_int + 1);
        }
    }
}

unsafe fn push_captures(l: State, matcher: &Matcher, at_least: usize, span: Span) -> c_int {
    let count = matcher.captures().len().max(at_least);
    ffi::luaL_checkstack(l, count as c_int + 3, c"too many captures".as_ptr());
    (0..count).for_each(|slot| push_capture(l, matcher, slot, span));
    count as c_int
}

unsafe fn no_match(l: State) -> c_int {
    ffi::lua_pushnil(l);
    1
}

pub(super) unsafe extern "C-unwind" fn find(l: State) -> c_int {
    let (text, pattern) = (bytes_at(l, 1), bytes_at(l, 2));
    let from = start_offset(l, 3, text.len());
    if from > text.len() {
        return no_match(l);
    }
    let plain =
        ffi::lua_toboolean(l, 4) != 0 || !pattern.iter().any(|byte| b"^$*+?.([%-".contains(byte));
    let (pattern, anchored) = if plain { (pattern, false) } else { without_anchor(pattern) };
    let mut matcher = Matcher::new(text, pattern);
    let found = run(l, &mut matcher, |matcher| {
        if plain { matcher.search_plain(from) } else { matcher.search(from, anchored, None) }
    });
    let Some(span) = found else { return no_match(l) };
    ffi::lua_pushinteger(l, span.0 as i64 + 1);
    ffi::lua_pushinteger(l, span.1 as i64);
    2 + push_captures(l, &matcher, 0, span)
}

pub(super) unsafe extern "C-unwind" fn first_match(l: State) -> c_int {
    let text = bytes_at(l, 1);
    let (pattern, anchored) = without_anchor(bytes_at(l, 2));
    let from = start_offset(l, 3, text.len());
    let mut matcher = Matcher::new(text, pattern);
    match run(l, &mut matcher, |matcher| matcher.search(from, anchored, None)) {
        Some(span) => push_captures(l, &matcher, 1, span),
        None => no_match(l),
    }
}

pub(super) unsafe extern "C-unwind" fn gmatch(l: State) -> c_int {
    let (text, _) = (bytes_at(l, 1), bytes_at(l, 2));
    let from = start_offset(l, 3, text.len());
    ffi::lua_settop(l, 2);
    ffi::lua_pushinteger(l, from as i64);
    ffi::lua_pushboolean(l, 0);
    ffi::lua_pushcclosure(l, next_match, 4);
    1
}

/// Its upvalues are the text, the pattern, where to go on, and whether a match ended there.
unsafe extern "C-unwind" fn next_match(l: State) -> c_int {
    let [text, pattern, offset, has_matched] = [1, 2, 3, 4].map(ffi::lua_upvalueindex);
    let from = ffi::lua_tointeger(l, offset) as usize;
    let taken = (ffi::lua_toboolean(l, has_matched) != 0).then_some(from);
    let mut matcher = Matcher::new(bytes_at(l, text), bytes_at(l, pattern));
    let Some(span) = run(l, &mut matcher, |m| m.search(from, false, taken)) else { return 0 };
    ffi::lua_pushinteger(l, span.1 as i64);
    ffi::lua_replace(l, offset);
    ffi::lua_pushboolean(l, 1);
    ffi::lua_replace(l, has_matched);
    push_captures(l, &matcher, 1, span)
}

pub(super) unsafe extern "C-unwind" fn gsub(l: State) -> c_int {
    let text = bytes_at(l, 1);
    let (pattern, anchored) = without_anchor(bytes_at(l, 2));
    let most = ffi::luaL_optinteger(l, 4, i64::MAX);
    let kind = ffi::lua_type(l, 3);
    if !matches!(kind, ffi::LUA_TSTRING | ffi::LUA_TNUMBER | ffi::LUA_TTABLE | ffi::LUA_TFUNCTION) {
        let message = c"string/function/table expected, got %s";
        let message = ffi::lua_pushfstring(l, message.as_ptr(), ffi::luaL_typename(l, 3));
        return ffi::luaL_argerror(l, 3, message);
    }
    let mut buffer = MaybeUninit::uninit();
    let buffer = buffer.as_mut_ptr();
    ffi::luaL_buffinit(l, buffer);
    let mut matcher = Matcher::new(text, pattern);
    let (mut copied, mut count) = (0, 0);
    while count < most && !(anchored && count > 0) {
        let taken = (count > 0).then_some(copied);
        let Some(span) = run(l, &mut matcher, |m| m.search(copied, anchored, taken)) else { break };
        add(buffer, &text[copied..span.0]);
        keep_watch(l, count);
        match kind {
            ffi::LUA_TTABLE | ffi::LUA_TFUNCTION => add_looked_up(l, buffer, &matcher, span),
            _ => add_template(l, buffer, &matcher, span),
        }
        (copied, count) = (span.1, count + 1);
    }
    add(buffer, &text[copied..]);
    ffi::luaL_pushresult(buffer);
    ffi::lua_pushinteger(l, count);
    2
}

unsafe fn add(buffer: *mut ffi::luaL_Buffer, bytes: &[u8]) {
    ffi::luaL_addlstring(buffer, bytes.as_ptr().cast(), bytes.len());
}

/// Adds what the table or function at 3 makes of a match.
unsafe fn add_looked_up(l: State, buffer: *mut ffi::luaL_Buffer, matcher: &Matcher, span: Span) {
    if ffi::lua_type(l, 3) == ffi::LUA_TTABLE {
        push_capture(l, matcher, 0, span);
        ffi::lua_gettable(l, 3);
    } else {
        ffi::lua_pushvalue(l, 3);
        ffi::lua_call(l, push_captures(l, matcher, 1, span), 1);
    }
    if ffi::lua_toboolean(l, -1) == 0 {
        ffi::lua_pop(l, 1);
        add(buffer, &matcher.text[span.0..span.1]);
    } else if ffi::lua_isstring(l, -1) != 0 {
        ffi::luaL_addvalue(buffer);
    } else {
        ffi::luaL_error(l, c"invalid replacement value (a %s)".as_ptr(), ffi::luaL_typename(l, -1));
    }
}

/// Adds the string at 3, with captures in place of `%1` and the like.
unsafe fn add_template(l: State, buffer: *mut ffi::luaL_Buffer, matcher: &Matcher, span: Span) {
    let mut rest = bytes_at(l, 3);
    spend(l, 2 * rest.len() as u64);
    while let Some(at) = rest.iter().position(|&byte| byte == b'%') {
        add(buffer, &rest[..at]);
        match rest.get(at + 1) {
            Some(b'%') => add(buffer, b"%"),
            Some(b'0') => add(buffer, &matcher.text[span.0..span.1]),
            Some(digit @ b'1'..=b'9') => {
                push_capture(l, matcher, usize::from(digit - b'1'), span);
                ffi::luaL_addvalue(buffer);
            }
            _ => fail(l, c"invalid use of '%' in replacement string"),
        }
        rest = &rest[at + 2..];
    }
    add(buffer, rest);
}
