// Glyphs from an atlas of signed distances.

@group(1) @binding(0) var atlas: texture_2d<f32>;
@group(1) @binding(1) var atlas_sampler: sampler;

struct Glyph {
    // The pixel of the cell's first corner, and the step in pixels for one texel along the text.
    @location(0) origin_step: vec4f,
    // The cell's first corner and size, in texels.
    @location(1) cell: vec4f,
    // How much the atlas's value changes across the edge's width.
    @location(2) softness: f32,
    @location(3) color: vec4f,
}

struct Ink {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) softness: f32,
    @location(2) @interpolate(flat, either) color: vec4f,
}

@vertex
fn glyph_vertex(@builtin(vertex_index) index: u32, glyph: Glyph) -> Ink {
    // From texel centre to texel centre, so that filtering never reads the next cell.
    let texel = (corner(index) * 0.5 + 0.5) * (glyph.cell.zw - 1.0) + 0.5;
    let pixel = glyph.origin_step.xy + rotate(texel, glyph.origin_step.zw);
    let uv = (glyph.cell.xy + texel) / vec2f(textureDimensions(atlas));
    return Ink(to_clip(pixel), uv, glyph.softness, glyph.color);
}

@fragment
fn glyph_fragment(ink: Ink) -> @location(0) vec4f {
    let depth = textureSampleLevel(atlas, atlas_sampler, ink.uv, 0.0).r - 0.5;
    let alpha = smoothstep(-0.5, 0.5, depth / ink.softness) * ink.color.a;
    return finish_color(vec4f(ink.color.rgb, 1.0) * alpha);
}
