// Steel balls and their shadows, both drawn from one list of instances.

struct Ball {
    @location(0) pose: vec3f,
    @location(1) previous: vec3f,
    @location(2) radius: f32,
    @location(3) color: vec4f,
}

struct Disc {
    @builtin(position) position: vec4f,
    // From the centre, in radii.
    @location(0) q: vec2f,
    // The spin mark's direction, and the radius in pixels.
    @location(1) @interpolate(flat, either) axis_radius: vec3f,
    @location(2) @interpolate(flat, either) color: vec4f,
}

// A smaller ball would flicker as it crossed pixels, so it is drawn at this size, and fainter.
const LEAST_RADIUS = 0.8;
const SHADOW_RADII = 1.4;

@vertex
fn ball_vertex(@builtin(vertex_index) index: u32, ball: Ball) -> Disc {
    let true_radius = ball.radius * globals.scale;
    let radius = max(true_radius, LEAST_RADIUS);
    let offset = corner(index) * (radius + 0.5);
    let axis = blended_axis(ball.previous.z, ball.pose.z);
    let alpha = ball.color.a * max(true_radius / radius, 0.55);
    let pixel = blended_pixel(ball.previous.xy, ball.pose.xy) + offset;
    return Disc(to_clip(pixel), offset / radius, vec3f(axis, radius), vec4f(ball.color.rgb, alpha));
}

@fragment
fn ball_fragment(disc: Disc) -> @location(0) vec4f {
    let radius = disc.axis_radius.z;
    var brightness = mirror_ball(disc.q, radius);

    // An engraved dot, foreshortened as if it lay on the sphere.
    let axis = disc.axis_radius.xy;
    let from_mark = vec2f((dot(disc.q, axis) - 0.62) * 1.3, dot(disc.q, left_of(axis)));
    let mark = coverage((length(from_mark) - 0.16) * radius) * saturate(radius * 0.4 - 1.0);
    brightness = mix(brightness, 0.3 * brightness, mark);

    let alpha = coverage((length(disc.q) - 1.0) * radius) * disc.color.a;
    let reflected = min(globals.background.rgb, vec3f(0.25)) * disc.color.rgb * 0.45 * saturate(0.9 - brightness);
    return finish_color(vec4f(tone(disc.color.rgb, brightness) + reflected, 1.0) * alpha);
}

@vertex
fn shadow_vertex(@builtin(vertex_index) index: u32, ball: Ball) -> Disc {
    let radius = ball.radius * globals.scale;
    let depth = saturate(radius * 0.5 - 1.0) * ball.color.a;
    // A shadow too faint to see collapses to a point.
    let q = corner(index) * sign(depth);
    let pixel = blended_pixel(ball.previous.xy, ball.pose.xy) + (q * SHADOW_RADII - LIGHT * 0.42) * radius;
    return Disc(to_clip(pixel), q, vec3f(0.0), vec4f(depth));
}

@fragment
fn shadow_fragment(disc: Disc) -> @location(0) vec4f {
    return vec4f(0.0, 0.0, 0.0, 0.45 * disc.color.a * smoothstep(0.0, 0.8, 1.0 - dot(disc.q, disc.q)));
}
