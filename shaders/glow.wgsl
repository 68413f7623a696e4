// Pieces made of light: flares on parts that were hit, glints, trails and sparks.

@fragment
fn glow_fragment(piece: Placed) -> @location(0) vec4f {
    let surface = surface_at(piece);
    let look = piece.style.y;
    let tint = piece.color.rgb;
    let width = piece.axis_width_reach.z;
    let across = 1.0 + surface.gap / width;
    var color: vec4f;
    if look == FLARE {
        let fade = saturate(1.0 - surface.gap / piece.axis_width_reach.w);
        let halo = vec4f(tint, 0.3) * 0.85 * fade * fade * fade;
        let depth = select(1.0, saturate(across), piece.style.x == EDGE);
        let core = vec4f(tint * 0.55 + 0.3, 0.15) * depth;
        color = mix(halo, core, coverage(surface.gap)) * piece.values.y;
    } else if look == GLINT {
        let fade = saturate(1.0 - across);
        color = vec4f(tone(tint, 1.0 + fade * fade * saturate(piece.values.y)), 0.45) * fade * fade * piece.values.y;
    } else {
        // A streak narrows and fades from its head to its tail.
        let span = max(distance(piece.ends.xy, piece.ends.zw), 1e-3);
        let life = mix(piece.values.y, piece.values.z, saturate(surface.local.x / span));
        let narrowed = max(width * (0.3 + 0.7 * life), HAIRLINE);
        let profile = hump(across * width / (narrowed + 0.5));
        let trail = vec4f(tint, 0.6) * 0.6 * life * life;
        let spark = vec4f(tone(tint, 1.0 + 0.5 * life * profile), 0.6) * life * 1.4;
        color = select(trail, spark, look == SPARK) * profile;
    }
    return finish_color(color * select(0.0, piece.color.a, surface.owned));
}
