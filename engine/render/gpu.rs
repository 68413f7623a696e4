//! An open graphics device.

use std::sync::{Arc, OnceLock};

/// Clones share it.
#[derive(Clone)]
pub(crate) struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    failure: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Settings for a window's surface: vsync, the format that suits the renderer, and a size that the device allows.
    pub fn surface_config(
        &self,
        surface: &wgpu::Surface,
        width: u32,
        height: u32,
    ) -> Result<wgpu::SurfaceConfiguration, String> {
        let [width, height] = [width, height].map(|side| side.clamp(1, self.max_side()));
        let config = surface.get_default_config(&self.adapter, width, height);
        let mut config = config.ok_or("the graphics adapter cannot draw to the window")?;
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

    /// Fails once the device has been lost, or has reported an error such as running out of memory.
    pub fn check(&self) -> Result<(), String> {
        self.failure.get().map_or(Ok(()), |why| Err(format!("the graphics device failed: {why}")))
    }

    /// Gives `None` if there is no adapter.
    pub async fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Option<Self>, String> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::LowPower),
            compatible_surface: surface,
            ..Default::default()
        };
        let Ok(adapter) = instance.request_adapter(&options).await else { return Ok(None) };
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: wgpu::Limits::downlevel_webgl2_defaults()
                .using_resolution(adapter.limits()),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).await.map_err(|error| {
            format!("cannot open the graphics adapter {}: {error}", adapter.get_info().name)
        })?;

        // Without a handler, wgpu panics.
        let failure = Arc::new(OnceLock::new());
        let first = Arc::clone(&failure);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            first.get_or_init(|| error.to_string());
        }));
        // That handler never hears of a lost device.
        let first = Arc::clone(&failure);
        device.set_device_lost_callback(move |_, why| {
            first.get_or_init(|| format!("it was lost ({why})"));
        });
        Ok(Some(Self { adapter, device, queue, failure }))
    }
}
