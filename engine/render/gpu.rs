//! Finding a graphics adapter and opening it.

use std::fmt::Debug;
use std::sync::{Arc, OnceLock};

use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};

use super::stderr::silence_stderr;

const NO_ADAPTER: &str = "\
no graphics adapter was found. Install or update your graphics driver.
On Linux, Mesa also draws without a graphics card:
  Debian, Ubuntu:  sudo apt install mesa-vulkan-drivers libvulkan1
  Fedora:          sudo dnf install mesa-vulkan-drivers vulkan-loader
  Arch:            sudo pacman -S vulkan-swrast vulkan-icd-loader
`kugi sim` and `kugi check` need no graphics.";

/// An open graphics device. Clones share it.
#[derive(Clone)]
pub(crate) struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens a device for drawing to files.
    pub fn headless() -> Result<Self, String> {
        let _quiet = silence_stderr();
        let open = |backends| Self::open(&instance(backends, None), None);
        match wgpu::Backends::from_env() {
            Some(chosen) => open(chosen),
            // Starting GL is slow, so it is tried only when needed.
            None => open(wgpu::Backends::PRIMARY).or_else(|_| open(wgpu::Backends::GL)),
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
        Ok((Self::open(&instance, Some(&surface))?, surface))
    }

    /// Settings for a window's surface: vsync, the format that suits the renderer, and a size that the device allows.
    pub fn surface_config(
        &self,
        surface: &wgpu::Surface,
        width: u32,
        height: u32,
    ) -> Result<wgpu::SurfaceConfiguration, String> {
        let [width, height] = [width, height].map(|side| side.clamp(1, self.max_side()));
        let mut config =
            surface.get_default_config(&self.adapter, width, height).ok_or_else(no_adapter)?;
        // Colours are blended as sRGB numbers, as in files.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let offered = surface.get_capabilities(&self.adapter).formats;
        config.format =
            offered.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;
        Ok(config)
    }

    /// The longest side of a picture, in pixels.
    pub fn max_side(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// Fails once the device has reported an error, such as running out of memory.
    pub fn check(&self) -> Result<(), String> {
        self.failure.get().map_or(Ok(()), |why| Err(format!("the graphics device failed: {why}")))
    }

    fn open(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, String> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::LowPower),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter =
            pollster::block_on(instance.request_adapter(&options)).map_err(|_| no_adapter())?;
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_webgl2_defaults()
                .using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(|error| {
                format!("cannot open the graphics adapter {}: {error}", adapter.get_info().name)
            })?;

        // Without a handler, wgpu panics.
        let failure = Arc::new(OnceLock::new());
        let first = Arc::clone(&failure);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            first.get_or_init(|| error.to_string());
        }));
        Ok(Self { adapter, device, queue, failure })
    }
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
