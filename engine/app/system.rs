//! What one desktop needs of a window and the others do not.

use winit::error::EventLoopError;
use winit::event_loop::EventLoop;

/// Windows sends one release for two held Shift keys, when the second goes up.
pub(super) const RELEASES_SHIFTS_TOGETHER: bool = cfg!(windows);

pub(super) fn event_loop() -> Result<EventLoop<()>, EventLoopError> {
    let mut builder = EventLoop::builder();
    // winit's menu would take Cmd+Q, and end the process before it could ask about unsaved edits.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    builder.build()
}

/// Runs `work` with waits that are good to a millisecond. Windows' own step of 15.6 ms is nearly two ticks.
pub(super) fn with_fine_timer<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(windows)]
    #[link(name = "winmm")]
    unsafe extern "system" {
        safe fn timeBeginPeriod(milliseconds: u32) -> u32;
        safe fn timeEndPeriod(milliseconds: u32) -> u32;
    }
    #[cfg(windows)]
    timeBeginPeriod(1);
    let outcome = work();
    #[cfg(windows)]
    timeEndPeriod(1);
    outcome
}
