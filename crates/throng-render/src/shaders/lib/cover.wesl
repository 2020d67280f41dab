// Which pixels a blended triangle covers. Most small ones cover none, or one.

import package::bindings::frame;
import package::host::{CAMERA, Entry, Record, SUBPIXELS, load_cluster};
import package::vertices;

const MANY: u32 = 2u;

struct Cover {
    /// 0, 1 or `MANY`, which also stands for any doubt.
    count: u32,
    /// For 1.
    pixel: vec2u,
    depth: f32,
}

fn corners_of(entry: Entry, record: Record, triangle: u32) -> mat3x4f {
    return vertices::raster_corners(entry, record, vertices::vertices_of(entry, record, load_cluster(entry.cluster), triangle));
}

fn is_front(corners: mat3x4f) -> bool {
    return determinant(mat3x3f(corners[0].xyw, corners[1].xyw - corners[0].xyw, corners[2].xyw - corners[0].xyw)) > 0.0;
}

fn cover_of(corners: mat3x4f, is_two_sided: bool) -> Cover {
    const PIXEL = f32(SUBPIXELS);
    let rows = transpose(corners);
    if any(rows[3] <= vec3f()) {
        return Cover(MANY * u32(is_two_sided || is_front(corners)), vec2u(), 0.0);
    }
    let size = frame.lenses[CAMERA].size;
    let a = vertices::snap(corners[0], size);
    let b = vertices::snap(corners[1], size);
    let c = vertices::snap(corners[2], size);
    let low = min(a, min(b, c));
    let high = max(a, max(b, c));
    let area = determinant(mat2x2f(b - a, c - a));
    let scissor = vec4f(frame.lenses[CAMERA].scissor);
    let first = max(ceil(low / PIXEL - 0.5), scissor.xy);
    let last = min(floor(high / PIXEL - 0.5), scissor.zw - 1.0);
    if any(first > last) || !(area < 0.0 || (is_two_sided && area > 0.0)) {
        return Cover();
    }
    // Within this size, the products below are exact.
    var cover = Cover(MANY * u32(any(high - low > vec2f(4.0 * PIXEL))), vec2u(), 0.0);
    for (var y = first.y; cover.count < MANY && y <= last.y; y += 1.0) {
        for (var x = first.x; x <= last.x; x += 1.0) {
            let weights = cross(vec3f(a.x, b.x, c.x) - (x + 0.5) * PIXEL, vec3f(a.y, b.y, c.y) - (y + 0.5) * PIXEL) / area;
            if all(weights >= vec3f()) {
                // A centre on an edge is left to the hardware's rule.
                cover = Cover(cover.count + select(MANY, 1u, all(weights > vec3f())), vec2u(vec2f(x, y)), dot(weights, rows[2] / rows[3]));
            }
        }
    }
    return cover;
}
