// The board's panel with its surround, and the heat map that may lie on it.

@group(1) @binding(0) var heat: texture_2d<f32>;
@group(1) @binding(1) var heat_sampler: sampler;

@vertex
fn screen_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(corner(index), 0.0, 1.0);
}

@fragment
fn panel_fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let half_size = globals.board_size * globals.scale * 0.5;
    let p = fragment_pixel(position) - to_pixel(globals.board_size * 0.5);
    let beyond = abs(p) - half_size;
    let gap = max(beyond.x, beyond.y);

    let q = p / half_size - vec2f(0.0, 0.2);
    let pool = 1.0 - 0.45 * dot(q, q);
    let panel = globals.background.rgb * (0.88 + 0.12 * pool) + 0.028 * pool;

    let spread = min(half_size.x, half_size.y) * 0.6;
    let spill = square(saturate(1.0 - length(max(beyond, vec2f(0.0))) / spread));
    let surround = min(globals.background.rgb, vec3f(0.4)) * (0.26 + 0.16 * spill) + 0.008;

    // A fine ordered pattern hides the steps in these slow, dark gradients.
    let dither = (fract(dot(floor(position.xy), vec2f(0.5, 0.25))) - 0.375) / 255.0;
    let framed = mix(surround, panel, coverage(gap)) + dither;
    return finish_color(vec4f(mix(framed, globals.background.rgb, globals.bleed), 1.0));
}

@fragment
fn heat_fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let uv = (fragment_pixel(position) - to_pixel(vec2f(0.0))) / (globals.board_size * globals.scale);
    let on_board = all(uv == saturate(uv));
    let level = select(0.0, textureSampleLevel(heat, heat_sampler, uv, 0.0).r, on_board);
    var color = mix(vec3f(0.2, 0.15, 0.65), vec3f(0.8, 0.2, 0.55), saturate(level * 2.5));
    color = mix(color, vec3f(1.0, 0.6, 0.15), saturate(level * 2.9 - 1.15));
    color = mix(color, vec3f(1.0, 0.97, 0.75), saturate(level * 4.0 - 3.0));
    return finish_color(vec4f(color, 1.0) * 0.85 * saturate(level * 3.0));
}
