// The geometry of pieces: a tight quad for each, and the distance from a pixel to its surface.
// The numbers below match `Form` in engine/render/piece.rs, which describes the fields.

const DISC = 0u;
const BOX = 1u;
const CAR = 2u;
const NOZZLE = 3u;
const STROKE = 4u;
const BEND = 5u;
const EDGE = 6u;
const TRIANGLE = 7u;

struct Piece {
    @location(0) pose: vec3f,
    @location(1) previous: vec3f,
    @location(2) ends: vec4f,
    @location(3) neighbours: vec4f,
    // Width, distance along the line, and two numbers that depend on the look.
    @location(4) values: vec4f,
    @location(5) color: vec4f,
    // Form, look, whether it is one-way, and whether it has an image or a rim.
    @location(6) style: vec4u,
    // The scale and offset that take the part's own frame to the atlas.
    @location(7) image: vec4f,
    @location(8) rim: vec4f,
    // Where in the timber it was cut, and 1 if the grain runs along y.
    @location(9) timber: vec2f,
}

// A piece in pixels.
struct Placed {
    @builtin(position) position: vec4f,
    // For discs and boxes: the centre and half the size.
    @location(0) @interpolate(flat, either) ends: vec4f,
    // The directions in which the line arrives at its start and leaves its end; 0 where it stops.
    @location(1) @interpolate(flat, either) joints: vec4f,
    // The lengths of those two neighbours, and the part's origin.
    @location(2) @interpolate(flat, either) spans_origin: vec4f,
    // The direction along the piece, its width, and how far its shadow or halo reaches.
    @location(3) @interpolate(flat, either) axis_width_reach: vec4f,
    @location(4) @interpolate(flat, either) values: vec3f,
    @location(5) @interpolate(flat, either) color: vec4f,
    @location(6) @interpolate(flat, either) style: vec4u,
    // The pixel's place in the atlas, and in the grain.
    @location(7) texel_grain: vec4f,
    @location(8) @interpolate(flat, either) rim: vec4f,
    @location(9) @interpolate(flat, either) seed: f32,
}

// Half the width of the thinnest line, in pixels.
const HAIRLINE = 0.65;

fn reach_of(form: u32, look: u32, width: f32) -> f32 {
    let unit = globals.unit;
    let size = select(unit, clamp(width, 0.6 * unit, 4.0 * unit), form == DISC);
    switch look {
        case METAL, WOOD, GLASS: { return select(unit, min(size, 1.3 * unit), form == DISC) * 0.95; }
        case LIT, NEON: { return size * 0.7 + unit * 0.7; }
        case POCKET: { return unit * 1.3; }
        case FLARE: { return size * 1.1 + unit * 1.5; }
        default: { return 0.0; }
    }
}

// A polygon's corners go on a grid that the rasteriser holds exactly, and that misses the pixel
// centres, so that its triangles and its edges agree on which pixels are inside.
fn place(point: vec2f, origin: vec2f, turn: vec2f, form: u32) -> vec2f {
    let pixel = origin + rotate(point, turn);
    return select(pixel, (round(pixel * 64.0) + vec2f(0.25, 0.5)) / 64.0, form >= EDGE);
}

@vertex
fn piece_vertex(@builtin(vertex_index) index: u32, piece: Piece) -> Placed {
    let form = piece.style.x;
    let origin = blended_pixel(piece.previous.xy, piece.pose.xy);
    var axis = blended_axis(piece.previous.z, piece.pose.z);
    let turn = axis * globals.scale;
    let a = place(piece.ends.xy, origin, turn, form);
    var b = place(piece.ends.zw, origin, turn, form);
    let c = place(piece.neighbours.xy, origin, turn, form);
    let d = place(piece.neighbours.zw, origin, turn, form);
    let before = select(a - c, vec2f(0.0), all(piece.neighbours.xy == piece.ends.xy));
    let after = select(d - b, vec2f(0.0), all(piece.neighbours.zw == piece.ends.zw));
    let width = max(piece.values.x * globals.scale, select(HAIRLINE, 0.8, form == DISC));
    let reach = reach_of(form, piece.style.y, width);
    let marked = piece.style.z != 0u || (piece.style.y < FLARE && piece.values.z != 0.0);
    let margin = max(reach, select(0.0, globals.unit * 0.8, marked)) + 1.0;

    var pixel: vec2f;
    if form == TRIANGLE {
        pixel = select(select(c, b, index == 1u), a, index == 0u);
    } else if form < STROKE {
        b = select(max(piece.ends.zw * globals.scale, vec2f(HAIRLINE)), vec2f(width), form == DISC);
        pixel = a + rotate(corner(index) * (b + margin), axis);
    } else {
        let chord = b - a;
        let span = length(chord);
        axis = select(axis, direction(chord), span > 1e-6);
        // A bend turns by at most 15 degrees, so it bulges by under a thirtieth of its chord.
        let bulge = select(0.0, span / 30.0, form == BEND);
        let half_size = vec2f(span * 0.5, bulge) + width + margin;
        pixel = (a + b) * 0.5 + rotate(corner(index) * half_size, axis);
    }
    let own = rotate(pixel - origin, turn * vec2f(1.0, -1.0)) / square(globals.scale);
    let grain = select(own, own.yx, piece.timber.y != 0.0) * globals.scale / globals.unit;
    return Placed(
        to_clip(pixel),
        vec4f(a, b),
        vec4f(direction(before), direction(after)),
        vec4f(length(before), length(after), origin),
        vec4f(axis, width, reach),
        piece.values.yzw,
        piece.color,
        piece.style,
        vec4f(own * piece.image.xy + piece.image.zw, grain + piece.timber.x),
        piece.rim,
        piece.timber.x,
    );
}

// What lies at one pixel of a piece.
struct Surface {
    // Pixels outside the surface; negative inside.
    gap: f32,
    normal: vec2f,
    // The same, but at the free end of a line it keeps pointing across the line.
    side: vec2f,
    // The pixel in the piece's own axes, from its centre or start.
    local: vec2f,
    // False where a neighbouring piece of the same line paints this pixel instead.
    owned: bool,
}

fn box_surface(local: vec2f, half_size: vec2f, rounding: f32, axis: vec2f) -> Surface {
    let beyond = abs(local) - half_size + rounding;
    let outside = max(beyond, vec2f(0.0));
    let deepest = max(beyond.x, beyond.y);
    let side = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), beyond.x > beyond.y);
    let normal = select(side, direction(outside), deepest > 0.0) * sign(local);
    let turned = rotate(normal, axis);
    return Surface(length(outside) + min(deepest, 0.0) - rounding, turned, turned, local, true);
}

fn from_segment(p: vec2f, along: vec2f, span: f32) -> vec2f {
    return p - along * clamp(dot(p, along), 0.0, span);
}

// Each pixel near a joint belongs to just one of the two pieces, split along the bisector, so
// that translucent lines, shadows and halos have no seams.
fn line_surface(piece: Placed, p: vec2f) -> Surface {
    let form = piece.style.x;
    let axis = piece.axis_width_reach.xy;
    let from_a = p - piece.ends.xy;
    let from_b = p - piece.ends.zw;
    let spans = piece.spans_origin.xy;
    let local = vec2f(dot(from_a, axis), dot(from_a, left_of(axis)));
    var away = from_segment(from_a, axis, dot(piece.ends.zw - piece.ends.xy, axis));
    var cede_start = spans.x > 0.0 && dot(from_a, piece.joints.xy + axis) < 0.0;
    var cede_end = spans.y > 0.0 && dot(from_b, piece.joints.zw + axis) > 0.0;

    var across = left_of(axis);
    if form == BEND {
        let origin = piece.spans_origin.zw;
        let start = piece.ends.xy - origin;
        across = direction(p - origin);
        away = p - origin - across * length(start);
        away = select(away, from_a, dot(from_a, left_of(start)) < 0.0 && spans.x == 0.0);
        away = select(away, from_b, dot(from_b, left_of(piece.ends.zw - origin)) > 0.0 && spans.y == 0.0);
    } else {
        // A short neighbour may not reach as far as the bisector gives it.
        let limit = length(away) + 0.02;
        cede_start = cede_start && length(from_segment(from_a, -piece.joints.xy, spans.x)) < limit;
        cede_end = cede_end && length(from_segment(from_b, piece.joints.zw, spans.y)) < limit;
    }
    let normal = direction(away);
    let owned = !(cede_start || cede_end);
    if form == EDGE {
        // The inside is on the left. Past an end, the side is judged by both edges that meet there.
        let tangent = axis + select(vec2f(0.0), piece.joints.xy, local.x < 0.0)
            + select(vec2f(0.0), piece.joints.zw, dot(from_b, axis) > 0.0);
        let side = select(1.0, -1.0, dot(away, left_of(tangent)) > 0.0);
        return Surface(length(away) * side, normal * side, normal * side, local, owned);
    }
    let at_joint = (local.x < 0.0 && spans.x > 0.0) || (dot(from_b, axis) > 0.0 && spans.y > 0.0);
    let gap = length(away) - piece.axis_width_reach.z;
    return Surface(gap, normal, select(across, normal, at_joint && form == STROKE), local, owned);
}

fn surface_at(piece: Placed) -> Surface {
    let form = piece.style.x;
    // The nudge keeps pixel centres off the bisectors of symmetric lines.
    let p = fragment_pixel(piece.position) + select(vec2f(0.0031, 0.0013), vec2f(0.0), form == EDGE);
    if form == TRIANGLE {
        return Surface(-1e6, vec2f(0.0), vec2f(0.0), vec2f(0.0), true);
    }
    if form >= STROKE {
        return line_surface(piece, p);
    }
    let axis = piece.axis_width_reach.xy;
    let offset = p - piece.ends.xy;
    let local = vec2f(dot(offset, axis), dot(offset, left_of(axis)));
    let narrow = min(piece.ends.z, piece.ends.w);
    var rounding = select(0.0, 0.15 * globals.unit, piece.style.y != PAINT && piece.style.y != PICTURE && piece.values.y == 0.0);
    rounding = select(rounding, 0.7 * globals.unit, piece.style.y == POCKET);
    rounding = select(rounding, 0.45 * narrow, form == CAR || form == NOZZLE);
    rounding = select(rounding, narrow, form == DISC);
    return box_surface(local, piece.ends.zw, min(rounding, narrow), axis);
}
