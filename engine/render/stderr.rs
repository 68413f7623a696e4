//! Keeps the chatter of drivers that probe the system off standard error.

/// Until the result is dropped, what C libraries print is discarded. Rust threads that print wait instead.
#[cfg(target_os = "linux")]
pub(super) fn silence_stderr() -> Option<impl Sized> {
    use std::ffi::c_int;
    use std::io::{StderrLock, stderr};
    use std::os::fd::{AsFd, AsRawFd, OwnedFd};

    unsafe extern "C" {
        fn dup2(from: c_int, to: c_int) -> c_int;
    }

    fn redirect(stderr: &StderrLock, to: &impl AsRawFd) {
        // SAFETY: both descriptors are open, and `dup2` swaps standard error atomically, so it never stops being open.
        unsafe { dup2(to.as_raw_fd(), stderr.as_raw_fd()) };
    }

    struct Restore(StderrLock<'static>, OwnedFd);

    impl Drop for Restore {
        fn drop(&mut self) {
            redirect(&self.0, &self.1);
        }
    }

    if ["VK_LOADER_DEBUG", "EGL_LOG_LEVEL"].iter().any(|asked| std::env::var_os(asked).is_some()) {
        return None;
    }
    let lock = stderr().lock();
    let original = lock.as_fd().try_clone_to_owned().ok()?;
    redirect(&lock, &std::fs::File::options().write(true).open("/dev/null").ok()?);
    Some(Restore(lock, original))
}

#[cfg(not(target_os = "linux"))]
pub(super) fn silence_stderr() -> Option<impl Sized> {
    None::<()>
}
