//! Finding a desktop's graphics adapter.

use std::fmt::Debug;
use std::sync::Arc;

use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};

use super::Gpu;
use super::stderr::silence_stderr;

const NO_ADAPTER: &str = "\
no graphics adapter was found. Install or update your graphics driver.
On Linux, Mesa also draws without a graphics card:
  Debian, Ubuntu:  sudo apt install mesa-vulkan-drivers libvulkan1
  Fedora:          sudo dnf install mesa-vulkan-drivers vulkan-loader
  Arch:            sudo pacman -S vulkan-swrast vulkan-icd-loader
`kugi sim` and `kugi check` need no graphics.";

impl Gpu {
    /// Opens a device for drawing to files.
    pub fn headless() -> Result<Self, String> {
        let _quiet = silence_stderr();
        let among = |backends| open(&instance(backends, None), None);
        match wgpu::Backends::from_env() {
            Some(chosen) => among(chosen),
            // Starting GL is slow, so it is tried only when needed.
            None => among(wgpu::Backends::PRIMARY).or_else(|_| among(wgpu::Backends::GL)),
        }
    }

    /// Opens a device that can draw to `window`, and returns the window's surface, not yet configured.
    pub fn for_window<W>(window: Arc<W>) -> Result<(Self, wgpu::Surface<'static>), String>
    where
        W: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static,
    {
        let _quiet = silence_stderr();
        // All back ends compete, since a card that has only GL beats Vulkan in software.
        let backends = wgpu::Backends::from_env().unwrap_or_default();
        let instance = instance(backends, Some(Box::new(window.clone())));
        let surface = instance.create_surface(window).map_err(|_| no_adapter())?;
        Ok((open(&instance, Some(&surface))?, surface))
    }
}

fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Gpu, String> {
    pollster::block_on(Gpu::open(instance, surface))?.ok_or_else(no_adapter)
}

fn instance(
    backends: wgpu::Backends,
    display: Option<Box<dyn wgpu::wgt::WgpuHasDisplayHandle>>,
) -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends,
        flags: wgpu::InstanceFlags::empty().with_env(),
        display,
        ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
    })
}

fn no_adapter() -> String {
    match std::env::var("WGPU_BACKEND") {
        Ok(chosen) => {
            format!("{NO_ADAPTER}\nWGPU_BACKEND limits the search to {chosen:?}; try without it.")
        }
        Err(_) => NO_ADAPTER.to_owned(),
    }
}
