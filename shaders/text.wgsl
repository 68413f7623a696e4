// Glyphs from the atlas.

struct Glyph {
    // The pixel of the cell's top left, and the step in pixels for one texel along the text.
    @location(0) origin_step: vec4f,
    // The cell's top left and size, in texels.
    @location(1) cell: vec4f,
    @location(2) color: vec4f,
}

struct Ink {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
    @location(1) @interpolate(flat, either) color: vec4f,
}

@vertex
fn glyph_vertex(@builtin(vertex_index) index: u32, glyph: Glyph) -> Ink {
    let texel = (corner(index) * 0.5 + 0.5) * glyph.cell.zw;
    let pixel = glyph.origin_step.xy + rotate(texel * vec2f(1.0, -1.0), glyph.origin_step.zw);
    return Ink(to_clip(pixel), glyph.cell.xy + texel, glyph.color);
}

@fragment
fn glyph_fragment(ink: Ink) -> @location(0) vec4f {
    return finish_color(texel_at(ink.texel) * solid(ink.color.rgb) * ink.color.a);
}
