// What balls and parts share: the materials, and the images that are printed on them.
// The numbers below match `Look` in engine/render/piece.rs.

const METAL = 0u;
const LIT = 1u;
const PAINT = 2u;
const SENSOR = 3u;
const POCKET = 4u;
const WOOD = 5u;
const GLASS = 6u;
const NEON = 7u;
const PICTURE = 8u;
const FLARE = 9u;
const TRAIL = 10u;
const SPARK = 11u;
const GLINT = 12u;

// Bits for what an instance has beside its material.
const HAS_IMAGE = 1u;
const HAS_RIM = 2u;

@group(1) @binding(0) var atlas: texture_2d<f32>;
@group(1) @binding(1) var atlas_sampler: sampler;

// The atlas holds each image at about the size that it is drawn, so it needs no mipmaps.
fn texel_at(place: vec2f) -> vec4f {
    return textureSampleLevel(atlas, atlas_sampler, place / vec2f(textureDimensions(atlas)), 0.0);
}

fn solid(color: vec3f) -> vec4f {
    return vec4f(color, 1.0);
}

fn hash(cell: vec2i) -> f32 {
    var bits = (bitcast<u32>(cell.x) * 0x9e3779b9u) ^ (bitcast<u32>(cell.y) * 0x85ebca6bu);
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    return f32(bits >> 8u) / 16777216.0;
}

// Value noise, from -0.5 to 0.5.
fn noise(p: vec2f) -> f32 {
    let cell = vec2i(floor(p));
    let t = smoothstep(vec2f(0.0), vec2f(1.0), fract(p));
    let low = mix(hash(cell), hash(cell + vec2i(1, 0)), t.x);
    return mix(low, mix(hash(cell + vec2i(0, 1)), hash(cell + vec2i(1, 1)), t.x), t.y) - 0.5;
}

// Growth rings and fibres that run along x. Each fades before it is too fine for `unit` pixels.
fn wood(tint: vec3f, p: vec2f, unit: f32) -> vec3f {
    let figure = noise(p * vec2f(0.035, 0.22));
    let ring = fract(p.y * 0.8 + 3.6 * figure + 0.5 * noise(p * vec2f(0.16, 0.9)));
    let late = smoothstep(0.35, 0.85, ring) * (1.0 - smoothstep(0.85, 1.0, ring)) - 0.3;
    let fibre = noise(p * vec2f(0.3, 5.0));
    let dark = 0.26 + 0.3 * figure + 0.36 * late * saturate(unit * 0.3 - 0.5) + 0.34 * fibre * saturate(unit * 0.14 - 0.3);
    return tint * mix(vec3f(1.08, 1.09, 1.1), vec3f(0.7, 0.58, 0.46), dark);
}

// The lamp's reflection in a varnished ball.
fn glint(q: vec2f, radius: f32) -> f32 {
    let from_lamp = length(q - LIGHT * 0.56);
    return (0.6 * saturate((0.13 - from_lamp) / (0.07 + 1.0 / radius) + 0.5) + 0.2 * hump(from_lamp * 2.2)) * saturate(radius * 0.3 - 0.4);
}

// How much light falls on a matt ball.
fn roundness(q: vec2f) -> f32 {
    return 1.0 + 0.13 * dot(q, LIGHT) - 0.3 * square(dot(q, q));
}

fn wooden_ball(tint: vec3f, q: vec2f, turned: vec2f, radius: f32, seed: f32) -> vec4f {
    let wrapped = turned * (1.6 + 0.7 * dot(q, q));
    return solid(wood(tint, wrapped + seed, radius * 0.5) * roundness(q) + 0.25 * glint(q, radius));
}

// A marble: light gathers on the side away from the lamp, and a twist of colour turns within it.
fn glass_ball(tint: vec3f, q: vec2f, turned: vec2f, radius: f32) -> vec4f {
    let edge = square(dot(q, q));
    let pool = hump(length(q + LIGHT * 0.5) * 1.5);
    let body = solid(tone(tint, 0.72 - 0.3 * edge + 0.8 * pool)) * (0.62 + 0.36 * edge + 0.2 * pool * (1.0 - edge));
    let wave = turned.y - 0.75 * turned.x * (1.0 - 2.2 * turned.x * turned.x);
    let twist = coverage((abs(wave) - 0.3 * (0.72 - turned.x * turned.x * 1.1)) * radius * 0.6);
    let filled = over(solid(tone(tint, 1.2 + 1.2 * wave)) * twist * 0.85, body);
    return over(vec4f(saturate(1.25 * glint(q, radius))), filled);
}

fn neon_ball(tint: vec3f, q: vec2f, radius: f32) -> vec4f {
    let tube = hump((length(q) - 0.8) / (0.2 + 0.8 / radius));
    return solid(tone(tint, mix(1.15, 0.42 + 0.6 * dot(q, q) + 0.85 * tube, saturate(radius * 0.3 - 0.6))));
}

// An image on a ball takes its light, unless that is flat or gives its own.
fn glossed(texel: vec4f, look: u32, q: vec2f, radius: f32) -> vec4f {
    let lit = mix(texel.rgb * roundness(q), texel.aaa, glint(q, radius) * select(0.8, 0.25, look == WOOD));
    return select(texel, vec4f(min(lit, texel.aaa), texel.a), look == METAL || look == WOOD || look == GLASS);
}
