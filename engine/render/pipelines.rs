//! The shaders, their pipelines and their bindings.

use super::Gpu;
use super::balls::{Plain, Styled};
use super::piece::Piece;
use super::renderer::Globals;
use super::text::Glyph;

/// A shader module made of common.wgsl and the named files.
macro_rules! shader {
    ($gpu:expr, $($name:literal),+) => {
        $gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(concat!($($name, " "),+)),
            source: wgpu::ShaderSource::Wgsl(
                concat!(include_str!("../../shaders/common.wgsl"), $(include_str!(concat!("../../shaders/", $name))),+).into(),
            ),
        })
    };
}

pub(super) struct Pipelines {
    pub panel: wgpu::RenderPipeline,
    pub heat: wgpu::RenderPipeline,
    pub part: wgpu::RenderPipeline,
    pub glow: wgpu::RenderPipeline,
    /// For the shadows of plain balls, and for the balls.
    pub balls: [wgpu::RenderPipeline; 2],
    pub glyph: wgpu::RenderPipeline,
    pub globals: wgpu::Buffer,
    pub globals_group: wgpu::BindGroup,
    pub in_software: bool,
    pub sheets: SheetMaker,
    mould: Mould,
    piece_shader: wgpu::ShaderModule,
    ball_shader: wgpu::ShaderModule,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let uniform = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let globals_layout = group_layout(gpu, &[uniform]);
        let sheet_layout = group_layout(
            gpu,
            &[texture, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)],
        );
        let globals = gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("globals"),
            size: size_of::<Globals>() as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let globals_group = group(gpu, &globals_layout, [globals.as_entire_binding()]);

        let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&globals_layout), Some(&sheet_layout)],
            immediate_size: 0,
        });
        let mould = Mould { layout, format };
        let pipeline = |module, entries, buffers| mould.cast(gpu, module, entries, buffers, &[]);
        let backdrop = shader!(gpu, "backdrop.wgsl");
        let piece = shader!(gpu, "materials.wgsl", "piece.wgsl", "finish.wgsl", "glow.wgsl");
        let ball = shader!(gpu, "materials.wgsl", "ball.wgsl");
        let text = shader!(gpu, "materials.wgsl", "text.wgsl");
        let pieces = instances::<Piece>(&Piece::ATTRIBUTES);
        let balls = instances::<Plain>(&Styled::ATTRIBUTES[..4]);
        let glyphs = instances::<Glyph>(&Glyph::ATTRIBUTES);
        Self {
            panel: pipeline(&backdrop, ["screen_vertex", "panel_fragment"], &[]),
            heat: pipeline(&backdrop, ["screen_vertex", "heat_fragment"], &[]),
            part: pipeline(&piece, ["piece_vertex", "part_fragment"], &pieces),
            glow: pipeline(&piece, ["piece_vertex", "glow_fragment"], &pieces),
            balls: [["shadow_vertex", "shadow_fragment"], ["ball_vertex", "ball_fragment"]]
                .map(|entries| pipeline(&ball, entries, &balls)),
            glyph: pipeline(&text, ["glyph_vertex", "glyph_fragment"], &glyphs),
            globals,
            globals_group,
            in_software: gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu,
            sheets: SheetMaker(sheet_layout),
            mould,
            piece_shader: piece,
            ball_shader: ball,
        }
    }

    /// Like `part`, but for pieces of one form and look.
    pub fn part_variant(&self, gpu: &Gpu, [form, look, extras]: [u8; 3]) -> wgpu::RenderPipeline {
        let constants = [
            ("only_form", form.into()),
            ("only_look", look.into()),
            ("only_extras", extras.into()),
        ];
        let pieces = instances::<Piece>(&Piece::ATTRIBUTES);
        self.mould.cast(
            gpu,
            &self.piece_shader,
            ["piece_vertex", "part_fragment"],
            &pieces,
            &constants,
        )
    }

    /// Like `balls`, but for styled ones with a bit set for each of their looks, and for their extras.
    pub fn styled_balls(&self, gpu: &Gpu, [looks, extras]: [u32; 2]) -> [wgpu::RenderPipeline; 2] {
        let constants = [("looks", looks.into()), ("extras", extras.into())];
        let balls = instances::<Styled>(&Styled::ATTRIBUTES);
        [["styled_shadow_vertex", "shadow_fragment"], ["styled_ball_vertex", "ball_fragment"]]
            .map(|entries| self.mould.cast(gpu, &self.ball_shader, entries, &balls, &constants))
    }
}

#[derive(Clone)]
pub(super) struct SheetMaker(wgpu::BindGroupLayout);

impl SheetMaker {
    pub fn sheet(&self, gpu: &Gpu, size: [u32; 2], format: wgpu::TextureFormat) -> Sheet {
        let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
        let texture = texture(gpu, size, format, usage);
        let view = texture.create_view(&Default::default());
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        let resources =
            [wgpu::BindingResource::TextureView(&view), wgpu::BindingResource::Sampler(&sampler)];
        Sheet { texture, group: group(gpu, &self.0, resources) }
    }
}

/// What all the pipelines have in common.
struct Mould {
    layout: wgpu::PipelineLayout,
    format: wgpu::TextureFormat,
}

impl Mould {
    fn cast(
        &self,
        gpu: &Gpu,
        module: &wgpu::ShaderModule,
        [vertex, fragment]: [&str; 2],
        buffers: &[Option<wgpu::VertexBufferLayout>],
        constants: &[(&str, f64)],
    ) -> wgpu::RenderPipeline {
        // The panel is opaque and covers every pixel, so blending it would only cost time.
        let blend = (fragment != "panel_fragment")
            .then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: Some(&self.layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers,
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(fragment),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants,
                    ..Default::default()
                },
                targets: &[Some(wgpu::ColorTargetState {
                    format: self.format,
                    blend,
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            primitive: wgpu::PrimitiveState {
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                ..Default::default()
            },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// A texture, ready to bind.
pub(super) struct Sheet {
    texture: wgpu::Texture,
    pub group: wgpu::BindGroup,
}

impl Sheet {
    pub fn write(&self, gpu: &Gpu, [x, y]: [u32; 2], [width, height]: [u32; 2], values: &[u8]) {
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo {
                origin: wgpu::Origin3d { x, y, z: 0 },
                ..self.texture.as_image_copy()
            },
            values,
            wgpu::TexelCopyBufferLayout {
                offset: 0,
                bytes_per_row: Some(values.len() as u32 / height),
                rows_per_image: None,
            },
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }
}

pub(super) fn texture(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: wgpu::TextureFormat,
    usage: wgpu::TextureUsages,
) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
    })
}

fn instances<T>(attributes: &[wgpu::VertexAttribute]) -> [Option<wgpu::VertexBufferLayout<'_>>; 1] {
    let array_stride = size_of::<T>() as u64;
    [Some(wgpu::VertexBufferLayout {
        array_stride,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes,
    })]
}

fn group_layout(gpu: &Gpu, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry =
        |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

fn group<const N: usize>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: [wgpu::BindingResource; N],
) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
        .collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    })
}
