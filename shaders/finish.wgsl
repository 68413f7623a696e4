// How the surfaces of parts look. Each is a trim along the edge, over a face, over a shadow or halo.

const WHITE = vec3f(1.0);

// Coverage of a band between two signed distances.
fn band(gap: f32, inner: f32, outer: f32) -> f32 {
    return coverage(gap - outer) - coverage(gap - inner);
}

// A round bar, at `q` half-widths from its axis. `side` is a unit vector across it.
fn rod(tint: vec3f, q: vec2f, side: vec2f, width: f32) -> vec3f {
    let facing = dot(side, LIGHT);
    let blur = 0.3 + 0.7 / width;
    let streak = hump(length(q - side * 0.42 * facing) / blur);
    let horizon = hump((dot(q, side) + 0.4 * facing) / (blur + 0.1)) * square(facing);
    let brightness = 0.88 - 0.34 * dot(q, q) + 0.16 * dot(q, LIGHT) + 0.8 * streak - 0.4 * horizon;
    return tone(tint, mix(0.92, brightness, saturate(width * 0.6 - 0.3)));
}

// A bumper seen from above: a steel collar, a ring of light, and a glossy cap.
fn lamp(tint: vec3f, surface: Surface, radius: f32) -> vec3f {
    let r = 1.0 + surface.gap / radius;
    let q = surface.normal * r;
    let ring = tone(tint, 0.62 + 0.95 * hump((r - 0.745) / 0.15));
    let gloss = 0.55 * hump(length(q - LIGHT * 0.29) / 0.24);
    let cap = tone(tint, 0.62 + 0.55 * hump(r / 0.62) + 0.3 * dot(q, LIGHT)) + gloss;
    let collar = rod(vec3f(0.8, 0.83, 0.88), surface.normal * max((r - 0.94) / 0.06, -1.0), surface.normal, radius * 0.06);
    var color = mix(mix(collar, tint, 0.2), ring, coverage((r - 0.88) * radius));
    color = mix(color, tone(tint, 0.24), coverage((r - 0.61) * radius));
    color = mix(color, cap, coverage((r - 0.53) * radius));
    return mix(tone(tint, 0.9 + 0.75 * hump(r * 1.15)), color, saturate(radius * 0.25 - 1.25));
}

// A bumper car: a rubber skirt, a glossy shell, a cockpit, a bonnet arrow and headlamps.
fn car(tint: vec3f, surface: Surface, half_size: vec2f, axis: vec2f) -> vec3f {
    let narrow = min(half_size.x, half_size.y);
    let p = vec2f(surface.local.x, abs(surface.local.y));
    let skirt = 0.1 * narrow;
    let across = surface.gap / skirt + 1.0;
    var color = rod(vec3f(0.24, 0.25, 0.29), surface.normal * max(across, -1.0), surface.normal, skirt);

    let shell = box_surface(surface.local, half_size - 2.0 * skirt, 0.55 * narrow, axis);
    let slope = square(saturate(1.0 + shell.gap / (0.45 * narrow)));
    let paint = tone(tint, 0.97 + slope * (0.6 * dot(shell.normal, LIGHT) - 0.15));
    color = mix(color, paint, coverage(shell.gap));

    let cabin = box_surface(p + vec2f(0.2 * half_size.x, 0.0), half_size * vec2f(0.36, 0.52), 0.3 * narrow, axis);
    let screen = coverage(0.02 * half_size.x - 0.12 * p.y * p.y / half_size.y - p.x);
    color = mix(color, mix(vec3f(0.07, 0.08, 0.11), vec3f(0.55, 0.8, 0.95), screen), coverage(cabin.gap));
    let helmet = (p.x + 0.28 * half_size.x) * axis + surface.local.y * left_of(axis);
    let head = 0.27 * narrow;
    color = mix(color, tone(mix(tint, WHITE, 0.75), mirror_ball(helmet / head, head)), coverage(length(helmet) - head));

    let arrow = max(abs(p.x + 0.7 * p.y - 0.55 * half_size.x) * 0.8 - 0.07 * narrow, p.y - 0.3 * half_size.y);
    color = mix(color, WHITE, 0.9 * coverage(arrow));
    let from_lamp = length(p - half_size + narrow * vec2f(0.4, 0.52));
    color += vec3f(0.5, 0.45, 0.2) * hump(from_lamp / (0.36 * narrow));
    return mix(color, vec3f(1.0, 0.98, 0.85), coverage(from_lamp - 0.14 * narrow));
}

// An emitter: a turned barrel with a lip, and a lit mouth at its +x end.
fn nozzle(tint: vec3f, surface: Surface, half_size: vec2f, axis: vec2f) -> vec3f {
    let x = surface.local.x / half_size.x;
    let curve = min(half_size.y, 2.0 * half_size.x);
    let across = saturate((abs(surface.local.y) - half_size.y) / curve + 1.0);
    let normal = left_of(axis) * sign(surface.local.y);
    let groove = hump((x - 0.15) * 7.0) + 0.6 * hump((x + 0.45) * 10.0);
    let barrel = rod(tint, normal * across, normal, curve) * (0.78 + 0.22 * step(0.15, x)) * (1.0 - 0.65 * groove);
    let mouth = box_surface(surface.local - vec2f(half_size.x, 0.0), half_size - half_size.x * vec2f(0.55, 0.35), 0.3 * half_size.x, axis);
    return mix(barrel, mix(vec3f(0.03), vec3f(0.55, 0.85, 1.0), square(saturate(x * 2.2 - 1.2))), coverage(mouth.gap));
}

// The flat inside of a slab or region.
fn face(look: u32, tint: vec3f, pixel: vec2f, grain: vec2f) -> vec4f {
    let place = (pixel - to_pixel(globals.board_size * 0.5)) / (globals.board_size * globals.scale);
    switch look {
        case METAL: { return solid(tone(tint, 0.86 + 0.16 * clamp(dot(place, LIGHT), -0.8, 0.8))); }
        case LIT: { return solid(tone(tint, 0.5)); }
        case WOOD: { return solid(wood(tint, grain, globals.unit)); }
        case GLASS: {
            let sheen = hump(fract((grain.x + grain.y) * 0.045) * 7.0 - 1.5) + 0.6 * hump(fract((grain.x + grain.y) * 0.045) * 18.0 - 8.0);
            return over(vec4f(0.13 * sheen), solid(tint) * 0.3);
        }
        case NEON: { return solid(tint * 0.16) * 0.8; }
        case PICTURE: { return vec4f(0.0); }
        case SENSOR: { return solid(tint) * 0.09; }
        case POCKET: { return solid(tint * 0.05 + 0.008); }
        default: { return solid(tint); }
    }
}

// What lies over a face within `depth` pixels of its edge.
fn trim(look: u32, tint: vec3f, surface: Surface, depth: f32) -> vec4f {
    let near = saturate(1.0 + surface.gap / depth);
    let facing = dot(surface.normal, LIGHT);
    switch look {
        case METAL: {
            let bevel = solid(tone(tint, 0.82 + near * 0.62 * facing + 0.3 * hump(near * 3.0 - 1.2) * abs(facing)));
            return bevel * smoothstep(0.0, 0.45, near);
        }
        case LIT: { return solid(tone(tint, 0.9 + 0.75 * hump(near * 4.0 - 3.3))) * saturate(near * near * 1.8); }
        case WOOD: {
            let slope = near * near;
            return vec4f(vec3f(1.0, 0.93, 0.8) * 0.4, 0.4) * slope * saturate(facing) + vec4f(0.06, 0.02, 0.0, 0.45) * slope * saturate(0.3 - facing);
        }
        case GLASS: { return solid(tone(tint, 1.15 + 0.6 * abs(facing) + 0.2 * facing)) * (0.25 * near + 0.55 * square(square(near))); }
        case NEON: {
            let half_width = max(min(0.2 * globals.unit, 0.4 * depth), 1.0);
            let tube = solid(tone(tint, 1.0 + 0.8 * hump(surface.gap / half_width + 1.0)));
            return mix(solid(tint) * 0.5 * near * near, tube, coverage(-surface.gap - 2.0 * half_width));
        }
        case SENSOR: { return solid(tint) * 0.5 * coverage(-surface.gap - max(1.0, 0.07 * globals.unit)); }
        case POCKET: {
            let rim = max(min(0.26 * globals.unit, 0.3 * depth), 1.2);
            // The far wall of the hole catches the light.
            let wall = vec4f(tint * near * near * (0.3 - 0.2 * facing), 0.0);
            let tube = solid(tone(tint, 0.95 + 0.45 * hump(2.0 * surface.gap / rim + 1.0)));
            return mix(wall, tube, coverage(-surface.gap - rim));
        }
        default: { return vec4f(0.0); }
    }
}

// The shadow and halo outside a part. Moving a shape by a small offset changes the distance to it
// by the offset's share along the normal, so the shadow needs no second distance.
fn surroundings(look: u32, tint: vec3f, surface: Surface, reach: f32) -> vec4f {
    let out = max(surface.gap, 0.0) / max(reach, 1e-3);
    let away = 0.5 - 0.5 * dot(surface.normal, LIGHT);
    let shadow = (0.2 + 0.3 * away) * hump(out / (0.3 + 0.7 * away * away));
    let halo = square(saturate(1.0 - out)) * (0.16 + 0.26 * saturate(1.0 - out));
    switch look {
        case METAL, WOOD: { return vec4f(0.0, 0.0, 0.0, shadow); }
        case GLASS: { return vec4f(tint * 0.15, 0.5) * shadow; }
        case LIT, NEON: { return vec4f(tint, 0.5) * halo; }
        case POCKET: { return vec4f(tint, 0.5) * halo * 0.7; }
        default: { return vec4f(0.0); }
    }
}

// Treads that run round a conveyor, and arrows that show the way through a one-way wall.
fn hints(piece: Placed, surface: Surface) -> vec4f {
    let form = piece.style.x;
    let axis = piece.axis_width_reach.xy;
    let unit = globals.unit;
    let along = piece.values.x * globals.scale + surface.local.x;
    var color = vec4f(0.0);
    if piece.values.y != 0.0 {
        let clockwise = -left_of(surface.normal);
        var period = max(1.6 * unit, 7.0);
        var around = dot(rotate(surface.local, axis), clockwise);
        if form >= STROKE {
            around = along * sign(dot(axis, clockwise));
        } else if form == DISC {
            let girth = TAU * piece.ends.z;
            period = girth / max(round(girth / period), 3.0);
            around = -atan2(surface.local.y, surface.local.x) * piece.ends.z;
        }
        let phase = fract((around - piece.values.y * globals.scale * globals.time) / period);
        let tread = coverage((abs(phase - 0.5) - 0.25) * period);
        let belt = mix(vec3f(0.08, 0.08, 0.1), vec3f(1.0, 0.8, 0.25), tread);
        color = solid(belt) * band(surface.gap, -max(min(0.26 * unit, 0.5 * piece.axis_width_reach.z), 0.5), 0.06 * unit + 0.5);
    }
    if piece.style.z != 0u {
        let period = max(2.4 * unit, 8.0);
        let aside = abs(fract(along / period) - 0.5) * period;
        let ahead = surface.local.y - piece.axis_width_reach.z;
        let arrow = max((ahead + aside - 0.7 * unit) * 0.7, 0.18 * unit - ahead);
        let beside_line = surface.local.x > 0.0 && surface.local.x < distance(piece.ends.xy, piece.ends.zw);
        color = over(solid(piece.color.rgb) * select(0.0, 0.8 * coverage(arrow), beside_line), color);
    }
    return color;
}

// A rail, at `q` half-widths from its axis.
fn bar(piece: Placed, surface: Surface, q: vec2f, width: f32) -> vec4f {
    let tint = piece.color.rgb;
    switch piece.style.y {
        case METAL: { return solid(rod(tint, q, surface.side, width)); }
        case WOOD: {
            let along = vec2f(piece.values.x * globals.scale + surface.local.x, dot(q, surface.side) * width);
            let timber = solid(wood(tint, along / globals.unit + piece.seed, globals.unit));
            return over(trim(WOOD, tint, surface, max(min(width, 0.5 * globals.unit), 1.0)), timber);
        }
        case GLASS: {
            let streak = hump(length(q - surface.side * 0.45 * dot(surface.side, LIGHT)) / (0.22 + 0.7 / width));
            return over(vec4f(0.6 * streak), solid(tone(tint, 1.1)) * (0.3 + 0.5 * square(dot(q, q))));
        }
        default: { return solid(tone(tint, 0.9 + 0.75 * hump(length(q) * 1.25))); }
    }
}

fn body(piece: Placed, surface: Surface) -> vec4f {
    let form = piece.style.x;
    let look = piece.style.y;
    let tint = piece.color.rgb;
    let axis = piece.axis_width_reach.xy;
    let width = piece.axis_width_reach.z;
    let across = saturate(1.0 + surface.gap / width);
    let cover = coverage(surface.gap);
    if form == CAR {
        return solid(car(tint, surface, piece.ends.zw, axis)) * cover;
    }
    if form == NOZZLE {
        return solid(nozzle(tint, surface, piece.ends.zw, axis)) * cover;
    }
    let wide = width > 3.01 * globals.unit;
    if form == DISC && look == METAL && wide {
        // A dome this large would pass for a ball, so it is a turned plate.
        let sheen = square(square(dot(surface.normal, LIGHT))) - 0.35;
        let plate = solid(tone(tint, 0.85 + 0.42 * sheen * saturate(across * width * 0.2)));
        return over(trim(METAL, tint, surface, max(0.6 * globals.unit, 1.0)), plate) * cover;
    }
    if form == DISC && look == METAL {
        return solid(tone(tint, 0.16 + 0.5 / max(width, 2.0) + 0.95 * mirror_ball(surface.normal * across, min(width, 14.0)))) * cover;
    }
    if form == DISC && look == LIT {
        return solid(lamp(tint, surface, width)) * cover;
    }
    let q = surface.normal * across;
    if form == DISC && look == WOOD {
        // A dowel shows its end, with rings round a heart that is off centre.
        let rings = vec2f(surface.local.x, 1.6 * length(surface.local - 0.3 * width)) / globals.unit;
        let end = solid(wood(tint, rings + piece.seed, globals.unit * 0.6));
        return over(trim(WOOD, tint, surface, max(0.6 * min(width, globals.unit), 1.0)), end) * cover;
    }
    if form == DISC && look == GLASS && !wide {
        return glass_ball(tint, q, vec2f(2.0), width) * cover;
    }
    if (form == STROKE || form == BEND) && (look <= LIT || (look >= WOOD && look <= NEON)) {
        return bar(piece, surface, q, width) * cover;
    }
    let ground = face(look, tint, fragment_pixel(piece.position), piece.texel_grain.zw);
    let depth = select(width, min(width, 1.6 * globals.unit), form == DISC);
    let edge = trim(look, tint, surface, max(depth, 1.0));
    if form == EDGE {
        // Triangles fill every pixel whose centre is inside, so the smoothing lies just outside.
        return select(edge, over(edge, ground) * saturate(1.0 - surface.gap), surface.gap > 0.0);
    }
    return over(edge, ground) * cover;
}

// Lays a part's image and rim over its colour.
fn decorated(piece: Placed, surface: Surface, under: vec4f) -> vec4f {
    let width = piece.axis_width_reach.z;
    let is_edge = piece.style.x == EDGE;
    let cover = select(coverage(surface.gap), saturate(1.0 - surface.gap), is_edge);
    var color = under;
    if (piece.style.w & HAS_IMAGE) != 0u {
        var texel = texel_at(piece.texel_grain.xy);
        if piece.style.y == PICTURE {
            texel *= solid(piece.color.rgb) * piece.color.a;
        } else if piece.style.x == DISC && width <= 3.01 * globals.unit {
            texel = glossed(texel, piece.style.y, surface.normal * saturate(1.0 + surface.gap / width), width);
        }
        // Within a polygon, its triangles have printed the image already.
        color = color * (1.0 - texel.a) + texel * select(cover, 0.0, is_edge && surface.gap <= 0.0);
    }
    if (piece.style.w & HAS_RIM) != 0u {
        let rim = piece.rim.a * coverage(-surface.gap - max(min(0.2 * globals.unit, 0.45 * width), 1.0));
        color = mix(color, solid(piece.rim.rgb) * cover, rim);
    }
    return color;
}

// Set by a pipeline that draws just one kind of piece, so that the code for the others is dropped.
override only_form: u32 = 255u;
override only_look: u32 = 255u;
override only_extras: u32 = 0u;

@fragment
fn part_fragment(placed: Placed) -> @location(0) vec4f {
    var piece = placed;
    if only_form != 255u {
        piece.style = vec4u(only_form, only_look, 0u, only_extras);
        piece.values.y = 0.0;
    }
    let surface = surface_at(piece);
    var color = decorated(piece, surface, body(piece, surface) * piece.color.a);
    let outside = 1.0 - coverage(surface.gap - select(0.0, 0.5, piece.style.x == EDGE));
    color += surroundings(piece.style.y, piece.color.rgb, surface, piece.axis_width_reach.w) * outside * piece.color.a;
    color = over(hints(piece, surface) * piece.color.a, color);
    return finish_color(color * select(0.0, 1.0 - piece.values.z, surface.owned));
}
