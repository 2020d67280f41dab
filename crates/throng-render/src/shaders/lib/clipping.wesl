// Cuts triangles to what the compute rasteriser's fixed-point coordinates can hold.

/// How far from the middle of the picture a vertex may lie, in pixels.
const GUARD_BAND: f32 = 16384.0;
/// The near plane and four sides.
const CLIP_PLANES: u32 = 5u;

var<private> polygon: array<vec4f, 3u + CLIP_PLANES>;

fn needs_clipping(clip: vec4f, size: vec2f) -> bool {
    return !(all(abs(clip.xy) * size <= vec2f(2.0 * GUARD_BAND * clip.w)) && clip.z <= clip.w && clip.w > 0.0);
}

/// Positive inside.
fn plane_distance(plane: u32, clip: vec4f, size: vec2f) -> f32 {
    if plane == 0u {
        return clip.w - clip.z;
    }
    let side = select(clip.x * size.x, clip.y * size.y, plane > 2u);
    return fma(2.0 * GUARD_BAND, clip.w, select(side, -side, (plane & 1u) == 0u));
}

/// Fills `polygon` and returns its number of corners (Sutherland and Hodgman, 1974).
fn clip_triangle(corners: mat3x4f, size: vec2f) -> u32 {
    polygon[0] = corners[0];
    polygon[1] = corners[1];
    polygon[2] = corners[2];
    var count = 3u;
    for (var plane = 0u; plane < CLIP_PLANES && count > 0u; plane++) {
        var before = polygon;
        var previous = before[count - 1u];
        var kept = 0u;
        for (var i = 0u; i < count && kept < 3u + CLIP_PLANES; i++) {
            let distances = vec2f(plane_distance(plane, previous, size), plane_distance(plane, before[i], size));
            let enters = distances.y >= 0.0;
            if (distances.x >= 0.0) != enters {
                polygon[kept] = crossing(previous, before[i], distances, plane);
                kept++;
            }
            if enters && kept < 3u + CLIP_PLANES {
                polygon[kept] = before[i];
                kept++;
            }
            previous = before[i];
        }
        count = kept;
    }
    return count;
}

/// Starts from the end nearer the plane, so that both triangles on an edge find the same point.
fn crossing(a: vec4f, b: vec4f, distances: vec2f, plane: u32) -> vec4f {
    let swap = abs(distances.y) < abs(distances.x) || (distances.y == -distances.x && distances.y > 0.0);
    let start = select(a, b, swap);
    let d = select(distances, distances.yx, swap);
    var point = fma(select(b, a, swap) - start, vec4f(d.x / (d.x - d.y)), start);
    // Along a long edge w loses all its digits, while z stays close to the near distance.
    if plane == 0u && a.w != b.w {
        point.w = point.z;
    }
    return point;
}
