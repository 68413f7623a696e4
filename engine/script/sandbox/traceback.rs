//! The author's calls that led to an error.

use std::ffi::CStr;

use mlua::ffi;

use super::chunks::{Chunks, depth};
use super::shared::{Shared, State};
use crate::fault::Origin;

/// Of a deeper stack, only so many frames at each end are looked at.
const FRAMES_AT_EACH_END: i32 = 40;

/// A line for each frame outside the bundled scripts, innermost first, in `l` and then in the
/// threads that resumed it. It cannot raise.
pub(super) unsafe fn calls(l: State, shared: &Shared) -> Vec<String> {
    let (Ok(chunks), Ok(running)) = (shared.chunks.try_borrow(), shared.running.try_borrow())
    else {
        return Vec::new();
    };
    let resumers = running.iter().rev().copied().filter(|&thread| thread != l);
    let mut lines = Vec::new();
    for thread in [l].into_iter().chain(resumers).take(FRAMES_AT_EACH_END as usize) {
        let depth = depth(thread);
        let skipped = FRAMES_AT_EACH_END..(depth - FRAMES_AT_EACH_END).max(FRAMES_AT_EACH_END);
        lines.extend((0..skipped.start.min(depth)).filter_map(|it| call(thread, it, &chunks)));
        lines.extend((!skipped.is_empty()).then(|| format!("and {} more calls", skipped.len())));
        lines.extend((skipped.end..depth).filter_map(|it| call(thread, it, &chunks)));
    }
    let repeats = lines.chunk_by(|a, b| a == b).map(|same| match same.len() {
        1 => same[0].clone(),
        count => format!("{}, {count} times", same[0]),
    });
    repeats.collect()
}

unsafe fn call(l: State, level: i32, chunks: &Chunks) -> Option<String> {
    let mut frame = std::mem::zeroed();
    ffi::lua_getstack(l, level, &mut frame);
    ffi::lua_getinfo(l, c"Sln".as_ptr(), &mut frame);
    let file = chunks.of_frame(&frame).filter(|file| !file.bundled)?;
    let origin = Origin::new(file.name.clone(), frame.currentline.max(0) as u32);
    let name = (!frame.name.is_null()).then(|| CStr::from_ptr(frame.name).to_string_lossy());
    Some(match name.filter(|name| name.len() <= 80 && name != "?") {
        Some(name) => format!("at {origin}, in '{name}'"),
        None => format!("at {origin}"),
    })
}

/// The line that the main thread's outermost function has got to.
pub(super) unsafe fn outermost_line(shared: &Shared) -> u32 {
    let Some(l) = shared.running.borrow().first().copied() else { return 0 };
    let mut frame = std::mem::zeroed();
    if ffi::lua_getstack(l, depth(l) - 1, &mut frame) == 0 {
        return 0;
    }
    ffi::lua_getinfo(l, c"l".as_ptr(), &mut frame);
    frame.currentline.max(0) as u32
}
