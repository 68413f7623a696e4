//! Mathematics with one answer on every platform, seeded randomness and simulated time.

use std::ffi::c_int;

use mlua::ffi;

use crate::script::sandbox::budget::spend;
use crate::script::sandbox::shared::{Shared, State, fail};

/// Replaces the first argument by a function of it.
unsafe fn apply(l: State, function: impl FnOnce(f64) -> f64) -> c_int {
    spend(l, 4);
    ffi::lua_pushnumber(l, function(ffi::luaL_checknumber(l, 1)));
    1
}

macro_rules! from_libm {
    ($($name:ident),*) => {$(
        pub(super) unsafe extern "C-unwind" fn $name(l: State) -> c_int {
            apply(l, libm::$name)
        }
    )*};
}
from_libm!(acos, asin, cos, exp, sin, tan);

pub(super) unsafe extern "C-unwind" fn atan(l: State) -> c_int {
    apply(l, |y| libm::atan2(y, ffi::luaL_optnumber(l, 2, 1.0)))
}

pub(super) unsafe extern "C-unwind" fn pow(l: State) -> c_int {
    apply(l, |x| libm::pow(x, ffi::luaL_checknumber(l, 2)))
}

pub(super) unsafe extern "C-unwind" fn log(l: State) -> c_int {
    apply(l, |x| match (ffi::lua_isnoneornil(l, 2) == 0).then(|| ffi::luaL_checknumber(l, 2)) {
        None => libm::log(x),
        Some(2.0) => libm::log2(x),
        Some(10.0) => libm::log10(x),
        Some(base) => libm::log(x) / libm::log(base),
    })
}

pub(super) unsafe extern "C-unwind" fn random(l: State) -> c_int {
    let draw = &Shared::of(l).host.random;
    let (low, high) = match ffi::lua_gettop(l) {
        0 => {
            ffi::lua_pushnumber(l, (draw() >> 11) as f64 / (1u64 << 53) as f64);
            return 1;
        }
        1 => match ffi::luaL_checkinteger(l, 1) {
            0 => (i64::MIN, i64::MAX),
            high => (1, high),
        },
        2 => (ffi::luaL_checkinteger(l, 1), ffi::luaL_checkinteger(l, 2)),
        _ => fail(l, c"wrong number of arguments"),
    };
    ffi::luaL_argcheck(l, (low <= high).into(), ffi::lua_gettop(l), c"interval is empty".as_ptr());
    // One draw a call, scaled: the bias is under 2⁻⁶⁴ for each value in the range.
    let values = u128::from(high.abs_diff(low)) + 1;
    let offset = ((u128::from(draw()) * values) >> 64) as u64;
    ffi::lua_pushinteger(l, low.wrapping_add_unsigned(offset));
    1
}

pub(super) unsafe extern "C-unwind" fn random_seed(l: State) -> c_int {
    if ffi::lua_isnone(l, 1) == 0 {
        let mut is_whole = 0;
        let whole = ffi::lua_tointegerx(l, 1, &mut is_whole) as u64;
        let seed = if is_whole != 0 { whole } else { ffi::luaL_checknumber(l, 1).to_bits() };
        let second = ffi::luaL_optinteger(l, 2, 0) as u64;
        (Shared::of(l).host.reseed)(seed ^ second.rotate_left(32));
    }
    0
}

pub(super) unsafe extern "C-unwind" fn clock(l: State) -> c_int {
    ffi::lua_pushnumber(l, (Shared::of(l).host.clock)());
    1
}

pub(super) unsafe extern "C-unwind" fn time(l: State) -> c_int {
    ffi::lua_pushinteger(l, (Shared::of(l).host.clock)() as i64);
    1
}
