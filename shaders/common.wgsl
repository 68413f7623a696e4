// What every shader shares: the view, the light and the look of metal.
//
// Shading is done in pixels with y up, so it is the same at any board scale. Colours are sRGB
// with premultiplied alpha, in which light that only adds has an alpha of 0.

struct Globals {
    background: vec4f,
    target_size: vec2f,
    // The board point `center` is drawn at the pixel `focus`.
    center: vec2f,
    focus: vec2f,
    board_size: vec2f,
    // Pixels per board unit.
    scale: f32,
    // The default ball's radius in pixels.
    unit: f32,
    blend: f32,
    time: f32,
    // 1 if the target expects linear light.
    linear_target: f32,
    // 1 if the background is to fill the picture as it is.
    bleed: f32,
}

@group(0) @binding(0) var<uniform> globals: Globals;

const TAU = 6.2831853;
// Towards the lamp, which hangs above and to the left.
const LIGHT = vec2f(-0.55, 0.835);

fn to_pixel(point: vec2f) -> vec2f {
    return (point - globals.center) * globals.scale + globals.focus;
}

fn to_clip(pixel: vec2f) -> vec4f {
    return vec4f(pixel / globals.target_size * 2.0 - 1.0, 0.0, 1.0);
}

fn fragment_pixel(position: vec4f) -> vec2f {
    return vec2f(position.x, globals.target_size.y - position.y);
}

// The corners of a triangle strip, from -1 to 1.
fn corner(index: u32) -> vec2f {
    return vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
}

// The unit vector along the blended angle, turning the short way round.
fn blended_axis(previous: f32, now: f32) -> vec2f {
    let turn = now - previous;
    let angle = now - (turn - TAU * round(turn / TAU)) * (1.0 - globals.blend);
    let wrapped = angle - TAU * round(angle / TAU);
    return vec2f(cos(wrapped), sin(wrapped));
}

fn blended_pixel(previous: vec2f, now: vec2f) -> vec2f {
    return to_pixel(now + (previous - now) * (1.0 - globals.blend));
}

fn left_of(v: vec2f) -> vec2f {
    return vec2f(-v.y, v.x);
}

fn rotate(v: vec2f, axis: vec2f) -> vec2f {
    return axis * v.x + left_of(axis) * v.y;
}

// Like `normalize`, but 0 for 0.
fn direction(v: vec2f) -> vec2f {
    return v * inverseSqrt(max(dot(v, v), 1e-20));
}

fn square(x: f32) -> f32 {
    return x * x;
}

// The share of a pixel inside an edge at this signed distance.
fn coverage(gap: f32) -> f32 {
    return saturate(0.5 - gap);
}

// A smooth hump: 1 at 0, and 0 beyond -1 and 1.
fn hump(x: f32) -> f32 {
    return square(saturate(1.0 - x * x));
}

fn over(top: vec4f, bottom: vec4f) -> vec4f {
    return top + bottom * (1.0 - top.a);
}

fn finish_color(color: vec4f) -> vec4f {
    let c = color.rgb;
    let decoded = c * (c * (c * 0.3053 + 0.6822) + 0.0125);
    return vec4f(mix(c, decoded, globals.linear_target), color.a);
}

// A metal's colour at a brightness: richer in the dark, itself at 1, and white at 2.
fn tone(tint: vec3f, brightness: f32) -> vec3f {
    let hue = tint / max(max(tint.r, tint.g), max(tint.b, 0.01));
    let lit = saturate(brightness);
    return mix(tint * lit * mix(hue, vec3f(1.0), 0.25 + 0.75 * lit), vec3f(1.0), saturate(brightness - 1.0));
}

// The brightness of a mirror ball at `q`, from -1 to 1 across it. It reflects a bright ceiling,
// a dark horizon, a floor and the lamp. Detail fades out as the ball shrinks to a few pixels.
fn mirror_ball(q: vec2f, radius: f32) -> f32 {
    let z = sqrt(saturate(1.0 - dot(q, q)));
    let ray = vec3f(2.0 * z * q, 2.0 * z * z - 1.0);
    let up = dot(ray, vec3f(-0.27, 0.8, 0.535));
    let blur = 0.07 + 1.2 / radius;
    let ground = 0.16 + 0.56 * hump((up + 1.0) * 1.15) * smoothstep(-0.1, 0.7, -q.y);
    let ceiling = 0.6 + 0.48 * up;
    let room = mix(ground, ceiling, smoothstep(-blur, blur, up + 0.08));
    let from_lamp = length(q - LIGHT * 0.5);
    let lamp = 0.9 * saturate((0.17 - from_lamp) / (0.07 + 1.0 / radius) + 0.5) + 0.3 * hump(from_lamp * 2.1);
    let rim = 0.3 * square(1.0 - z);
    let plain = 0.92 + 0.22 * dot(q, LIGHT);
    return mix(plain, room + lamp + rim, saturate(radius * 0.3 - 0.4));
}
