// Balls and their shadows, both drawn from one list of instances.

struct Ball {
    @location(0) pose: vec3f,
    @location(1) previous: vec3f,
    @location(2) radius: f32,
    @location(3) color: vec4f,
}

// What each instance has besides, in a frame that has more than plain steel balls.
struct Style {
    // The scale and offset that take its own frame, in radii, to the atlas.
    @location(4) image: vec4f,
    @location(5) rim: vec4f,
    // Its look, whether it has an image or a rim, and where in the timber it was cut.
    @location(6) look_extras_seed: vec4u,
}

struct Disc {
    @builtin(position) position: vec4f,
    // From the centre, in radii.
    @location(0) q: vec2f,
    // The spin mark's direction, and the radius in pixels.
    @location(1) @interpolate(flat, either) axis_radius: vec3f,
    @location(2) @interpolate(flat, either) color: vec4f,
    @location(3) texel: vec2f,
    @location(4) @interpolate(flat, either) rim: vec4f,
    @location(5) @interpolate(flat, either) look_extras_seed: vec4u,
}

// A bit for each look in the frame, and for images and rims, so that the code for the others is dropped.
override looks: u32 = 1u;
override extras: u32 = 0u;

// A smaller ball would flicker as it crossed pixels, so it is drawn at this size, and fainter.
const LEAST_RADIUS = 0.8;
const SHADOW_RADII = 1.4;
const HALO_RADII = 2.2;

fn unrotate(v: vec2f, axis: vec2f) -> vec2f {
    return vec2f(dot(v, axis), dot(v, left_of(axis)));
}

fn place_ball(index: u32, ball: Ball, style: Style) -> Disc {
    let true_radius = ball.radius * globals.scale;
    let radius = max(true_radius, LEAST_RADIUS);
    let offset = corner(index) * (radius + 0.5);
    let axis = blended_axis(ball.previous.z, ball.pose.z);
    let color = vec4f(ball.color.rgb, ball.color.a * max(true_radius / radius, 0.55));
    let pixel = blended_pixel(ball.previous.xy, ball.pose.xy) + offset;
    let texel = unrotate(offset / radius, axis) * style.image.xy + style.image.zw;
    return Disc(to_clip(pixel), offset / radius, vec3f(axis, radius), color, texel, style.rim, style.look_extras_seed);
}

@vertex
fn ball_vertex(@builtin(vertex_index) index: u32, ball: Ball) -> Disc {
    return place_ball(index, ball, Style());
}

@vertex
fn styled_ball_vertex(@builtin(vertex_index) index: u32, ball: Ball, style: Style) -> Disc {
    return place_ball(index, ball, style);
}

fn steel_ball(tint: vec3f, q: vec2f, turned: vec2f, radius: f32) -> vec4f {
    // An engraved dot, foreshortened as if it lay on the sphere.
    let from_mark = vec2f((turned.x - 0.62) * 1.3, turned.y);
    let mark = coverage((length(from_mark) - 0.16) * radius) * saturate(radius * 0.4 - 1.0);
    let brightness = mirror_ball(q, radius) * (1.0 - 0.7 * mark);
    let reflected = min(globals.background.rgb, vec3f(0.25)) * tint * 0.45 * saturate(0.9 - brightness);
    return solid(tone(tint, brightness) + reflected);
}

fn has_look(disc: Disc, look: u32) -> bool {
    return ((looks >> look) & 1u) == 1u && (looks == (1u << look) || disc.look_extras_seed.x == look);
}

@fragment
fn ball_fragment(disc: Disc) -> @location(0) vec4f {
    let radius = disc.axis_radius.z;
    let tint = disc.color.rgb;
    let turned = unrotate(disc.q, disc.axis_radius.xy);
    var color = solid(tint);
    if has_look(disc, METAL) {
        color = steel_ball(tint, disc.q, turned, radius);
    } else if has_look(disc, WOOD) {
        color = wooden_ball(tint, disc.q, turned, radius, f32(disc.look_extras_seed.z) * 7.3);
    } else if has_look(disc, GLASS) {
        color = glass_ball(tint, disc.q, turned, radius);
    } else if has_look(disc, NEON) {
        color = neon_ball(tint, disc.q, radius);
    }
    color *= disc.color.a;
    let gap = (length(disc.q) - 1.0) * radius;
    if (extras & HAS_IMAGE) != 0u && (disc.look_extras_seed.y & HAS_IMAGE) != 0u {
        color = over(glossed(texel_at(disc.texel), disc.look_extras_seed.x, disc.q, radius), color);
    }
    if (extras & HAS_RIM) != 0u {
        color = mix(color, solid(disc.rim.rgb), disc.rim.a * coverage(-gap - max(0.13 * radius, 1.0)));
    }
    return finish_color(color * coverage(gap));
}

// A neon ball has a halo in place of a shadow, and a flat one has neither.
fn place_shadow(index: u32, ball: Ball, look: u32) -> Disc {
    let radius = ball.radius * globals.scale;
    let depth = saturate(radius * 0.5 - 1.0) * ball.color.a * f32(look != PAINT);
    // A shadow too faint to see collapses to a point.
    let q = corner(index) * sign(depth);
    let offset = select(q * SHADOW_RADII - LIGHT * 0.42, q * HALO_RADII, look == NEON);
    var color = select(vec4f(0.0, 0.0, 0.0, 0.45), vec4f(ball.color.rgb * 0.1, 0.3), look == GLASS);
    color = select(color, vec4f(ball.color.rgb, 0.4) * 0.55, look == NEON);
    let pixel = blended_pixel(ball.previous.xy, ball.pose.xy) + offset * radius;
    return Disc(to_clip(pixel), q, vec3f(f32(look == NEON)), color * depth, vec2f(), vec4f(), vec4u());
}

@vertex
fn shadow_vertex(@builtin(vertex_index) index: u32, ball: Ball) -> Disc {
    return place_shadow(index, ball, METAL);
}

@vertex
fn styled_shadow_vertex(@builtin(vertex_index) index: u32, ball: Ball, style: Style) -> Disc {
    return place_shadow(index, ball, style.look_extras_seed.x);
}

@fragment
fn shadow_fragment(disc: Disc) -> @location(0) vec4f {
    let within = saturate(1.0 - dot(disc.q, disc.q));
    return finish_color(disc.color * mix(smoothstep(0.0, 0.8, within), square(within * within) * 1.6, disc.axis_radius.x));
}
