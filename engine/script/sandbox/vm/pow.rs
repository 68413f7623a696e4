//! Lua's `^`, with the same bits on every processor.
//!
//! The operator is a C macro that calls `pow`, when running and when folding constants, and it has no
//! hook. So the program defines `pow` itself, and the linker prefers that to the system's. For any
//! caller but a machine under the present rules, it is still the system's function.

use std::cell::Cell;

use crate::rules::Rules;

thread_local! {
    static IS_PORTABLE: Cell<bool> = const { Cell::new(false) };
}

/// While it lives, `^` on this thread follows a machine's rules.
pub(crate) struct PowScope {
    was_portable: bool,
}

impl PowScope {
    #[inline]
    pub fn enter(rules: Rules) -> Self {
        Self { was_portable: IS_PORTABLE.replace(!rules.is_legacy()) }
    }
}

impl Drop for PowScope {
    #[inline]
    fn drop(&mut self) {
        IS_PORTABLE.set(self.was_portable);
    }
}

// SAFETY: it has the signature and the meaning of the C function whose place it takes.
#[unsafe(no_mangle)]
extern "C" fn pow(base: f64, exponent: f64) -> f64 {
    match if IS_PORTABLE.get() { None } else { system_pow() } {
        Some(system) => system(base, exponent),
        None => libm::pow(base, exponent),
    }
}

type Pow = extern "C" fn(f64, f64) -> f64;

/// A static build has none, as this `pow` is then the only one linked.
#[cfg(unix)]
fn system_pow() -> Option<Pow> {
    use std::ffi::c_void;
    use std::sync::LazyLock;

    // SAFETY: the next definition of the symbol is null or C's `pow`.
    static NEXT: LazyLock<Option<Pow>> = LazyLock::new(|| unsafe {
        std::mem::transmute::<*mut c_void, Option<Pow>>(libc::dlsym(
            libc::RTLD_NEXT,
            c"pow".as_ptr(),
        ))
    });
    *NEXT
}

#[cfg(not(unix))]
fn system_pow() -> Option<Pow> {
    None
}
