//! Connecting to the desktop, or saying why that cannot be done.

use winit::event_loop::EventLoop;

use super::window::App;
use super::{Mode, system};
use crate::live::Live;

pub(crate) struct Display(EventLoop<()>);

pub(crate) enum Unavailable {
    /// There is no desktop to connect to.
    NoDisplay,
    /// There is one, but something must be installed first. The message says what.
    #[cfg_attr(
        not(target_os = "linux"),
        expect(dead_code, reason = "only Linux loads libraries late")
    )]
    Missing(String),
}

impl Display {
    /// Works once in a process, on its main thread.
    pub fn connect() -> Result<Self, Unavailable> {
        #[cfg(target_os = "linux")]
        libraries::check().map_err(Unavailable::Missing)?;
        system::event_loop().map(Self).map_err(|_| Unavailable::NoDisplay)
    }

    /// Shows the machine in a window until its run ends.
    pub fn show(self, live: &Live, mode: Mode) -> Result<(), String> {
        let proxy = self.0.create_proxy();
        live.on_snapshot(move || {
            // It fails only once the window has closed.
            proxy.send_event(()).ok();
        });
        let mut app = App::new(live, mode);
        system::with_fine_timer(|| self.0.run_app(&mut app))
            .map_err(|why| format!("the window failed: {why}"))?;
        app.outcome()
    }
}

/// winit loads these while running, and panics if some of them are missing.
#[cfg(target_os = "linux")]
mod libraries {
    /// A file, and its package on Debian.
    type Library = (&'static str, &'static str);

    const WAYLAND: &[Library] =
        &[("libwayland-client.so.0", "libwayland-client0"), ("libxkbcommon.so.0", "libxkbcommon0")];
    const X11: &[Library] = &[
        ("libX11.so.6", "libx11-6"),
        ("libX11-xcb.so.1", "libx11-xcb1"),
        ("libXcursor.so.1", "libxcursor1"),
        ("libXi.so.6", "libxi6"),
        ("libxkbcommon.so.0", "libxkbcommon0"),
        ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
    ];

    pub fn check() -> Result<(), String> {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        if is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET") {
            require(WAYLAND)
        } else if is_set("DISPLAY") {
            require(X11)
        } else {
            Ok(())
        }
    }

    fn require(libraries: &[Library]) -> Result<(), String> {
        // SAFETY: these are the system's own libraries, which winit is about to load in any case.
        // They stay loaded, so no code of theirs is unmapped.
        let loads = |file: &str| unsafe { libloading::Library::new(file) }.map(std::mem::forget);
        let (files, packages): (Vec<_>, Vec<_>) =
            libraries.iter().copied().filter(|(file, _)| loads(file).is_err()).unzip();
        if files.is_empty() {
            return Ok(());
        }
        Err(format!(
            "a window needs {}, which could not be loaded.\n  \
             Debian, Ubuntu:  sudo apt install {}\n\
             `kugi run --headless` and `kugi render` need no window.",
            files.join(", "),
            packages.join(" ")
        ))
    }
}
