// The compute rasteriser. Each triangle has one thread, or several lanes that share its pixels. Coverage
// comes from exact integer edge functions with the top-left rule, as in hardware.

import package::bindings::{commands, frame, lists, records};
import package::buckets::size_class;
import package::clipping::{clip_triangle, needs_clipping, polygon};
import package::cutouts;
import package::dither;
import package::host;
import package::host::{CAMERA, Entry, RASTER_THREADS, SUBPIXELS, load_cluster, load_part};
import package::impostors;
import package::maths::{ceil_log2, group_number, has, least};
import package::vertices;
import package::vertices::{snap, snapped};
import package::visible::{contest, depth_at, pixel_index, triangle_id, visibility};

var<storage, read_write> visibility_out: array<atomic<u64>>;
var<storage, read_write> shadow_depths_out: array<atomic<u32>>;

const PIXEL: i32 = i32(SUBPIXELS);
/// Below this extent, in subpixels, edge functions fit in 32 bits and the whole rectangle is worth scanning.
const SMALL: i32 = 24 * PIXEL;

/// This thread's triangle.
struct Job {
    id: u32,
    view: u32,
    two_sided: bool,
    lane: u32,
    lanes_log2: u32,
    corners: mat3x4f,
    is_dithered: bool,
    veil: vec4u,
    is_cutout: bool,
    mask: vec4u,
    /// The masking at each corner.
    maskings: mat3x3f,
    /// The masking and 1, all over w: at the pixel `origin`, and their changes across and down.
    planes: mat3x4f,
    origin: vec2f,
    /// How much of the mask a pixel covers where the fourth of those is 1.
    area: f32,
}

var<private> job: Job;

fn lay_mask(origin: vec2u) {
    let size = frame.lenses[job.view].size;
    let corners = mat3x4f(snapped(job.corners[0], size), snapped(job.corners[1], size), snapped(job.corners[2], size));
    let m = job.maskings;
    let planes =
        mat3x4f(vec4f(m[0], 1.0), vec4f(m[1], 1.0), vec4f(m[2], 1.0)) * vertices::homogeneous_weights(corners, origin, size);
    job.planes = planes * (1.0 / (abs(planes[0].w) + abs(planes[1].w) + abs(planes[2].w)));
    job.origin = vec2f(origin);
    job.area = determinant(mat3x3f(job.planes[0].xyw, job.planes[1].xyw, job.planes[2].xyw));
}

fn is_cut_away(pixel: vec2u) -> bool {
    let offset = vec2f(pixel) - job.origin;
    let at = fma(job.planes[1], vec4f(offset.x), fma(job.planes[2], vec4f(offset.y), job.planes[0]));
    let w = 1.0 / at.w;
    return cutouts::is_hole(job.mask, at.xyz * w, abs(job.area * w * w * w), job.id, pixel);
}

fn shadow_index(pixel: vec2u) -> u32 {
    let texel = frame.lenses[job.view].corner + pixel;
    return texel.y * frame.shadow_side + texel.x;
}

/// Whether something nearer has been drawn already. It spares the reading of a texture, and may be out of date.
fn is_covered(pixel: vec2u, depth: f32) -> bool {
    @if(!TIES && SHADOWS) {
        if job.view != CAMERA {
            return atomicLoad(&shadow_depths_out[shadow_index(pixel)]) > bitcast<u32>(depth);
        }
    }
    return visibility[pixel_index(pixel)].y > bitcast<u32>(depth);
}

fn plot(pixel: vec2u, depth: f32) {
    if !(depth > 0.0) {
        return;
    }
    @if(TIES) {
        if depth != depth_at(pixel) {
            return;
        }
    }
    @if(LEVELS || DISSOLVE) {
        if job.is_dithered && dither::is_dithered_away(job.veil, pixel, depth) {
            return;
        }
    }
    @if(CUTOUTS) {
        if job.is_cutout && (is_covered(pixel, depth) || is_cut_away(pixel)) {
            return;
        }
    }
    @if(TIES) { contest(pixel, job.id); }
    @if(!TIES && SHADOWS) {
        if job.view != CAMERA {
            atomicMax(&shadow_depths_out[shadow_index(pixel)], bitcast<u32>(depth));
            return;
        }
    }
    @if(!TIES) { atomicMax(&visibility_out[pixel_index(pixel)], (u64(bitcast<u32>(depth)) << 32u) | u64(job.id)); }
}

/// A triangle on the subpixel grid, clockwise on the screen. Component `i` is for the edge facing corner `i`.
struct Edges {
    /// From each edge's start to the centre of the first pixel.
    x: vec3i,
    y: vec3i,
    dx: vec3i,
    dy: vec3i,
    /// 0 for top and left edges, which own the pixel centres that lie on them; otherwise 1.
    bias: vec3i,
    /// The rectangle of pixels.
    first: vec2u,
    count: vec2u,
    /// Depth is a sum of positive terms on the farthest corner's, which keeps it precise.
    farthest: f32,
    rise: vec3f,
    /// Twice the area, in square subpixels.
    area: f32,
}

fn depth_from(edges: Edges, values: vec3f) -> f32 {
    return fma(values.x, edges.rise.x, fma(values.y, edges.rise.y, fma(values.z, edges.rise.z, edges.farthest)));
}

fn fill_small(edges: Edges) {
    let origin = edges.dx * edges.y - edges.dy * edges.x;
    let stride = 1u << job.lanes_log2;
    var x = 0u;
    var y = job.lane;
    // One flat loop keeps neighbouring threads together, whatever the shapes of their rectangles.
    while y < edges.count.y {
        let values = origin + (edges.dx * i32(y) - edges.dy * i32(x)) * PIXEL;
        if all(values >= edges.bias) {
            plot(edges.first + vec2u(x, y), depth_from(edges, vec3f(values)));
        }
        x++;
        if x == edges.count.x {
            x = 0u;
            y += stride;
        }
    }
}

fn fill_large(edges: Edges) {
    // Lanes form a tile, as wide as suits the mean length of a row. The area counts what is off the screen too.
    let mean_row = u32(min(edges.area / (f32(2 * PIXEL * PIXEL) * f32(edges.count.y)), f32(edges.count.x)));
    let rows_log2 = min(job.lanes_log2 - min(ceil_log2(mean_row / 8u), job.lanes_log2), ceil_log2(edges.count.y));
    let columns_log2 = job.lanes_log2 - rows_log2;
    let column = job.lane & ((1u << columns_log2) - 1u);
    let per_column = vec3<i64>(edges.dy) * i64(PIXEL);
    let slope = (1.0 / f32(PIXEL)) / vec3f(select(edges.dy, vec3i(1), edges.dy == vec3i()));
    let width = f32(edges.count.x);
    for (var y = job.lane >> columns_log2; y < edges.count.y; y += 1u << rows_log2) {
        let row = vec3<i64>(edges.dx) * vec3<i64>(edges.y + i32(y) * PIXEL) - vec3<i64>(edges.dy) * vec3<i64>(edges.x);
        // Where the edges cross the row only narrows the search: the exact test decides.
        let crossings = vec3f(row) * slope;
        let starts = select(vec3f(), crossings, edges.dy < vec3i());
        let ends = select(vec3f(width), crossings, edges.dy > vec3i());
        let end = u32(clamp(least(ends) + 1.02, 0.0, width));
        for (var x = u32(clamp(0.98 - least(-starts), 0.0, width)) + column; x < end; x += 1u << columns_log2) {
            let values = row - per_column * i64(x);
            if all(values >= vec3<i64>(edges.bias)) {
                plot(edges.first + vec2u(x, y), depth_from(edges, vec3f(values)));
            }
        }
    }
}

fn fill(corners: mat3x4f) {
    let size = frame.lenses[job.view].size;
    let a = vec2i(snap(corners[0], size));
    let b = vec2i(snap(corners[1], size));
    let c = vec2i(snap(corners[2], size));
    let scissor = vec4i(frame.lenses[job.view].scissor);
    let low = min(a, min(b, c));
    let high = max(a, max(b, c));
    let first = max((low + (PIXEL / 2 - 1)) >> vec2u(host::SUBPIXELS_LOG2), scissor.xy);
    let last = min((high - PIXEL / 2) >> vec2u(host::SUBPIXELS_LOG2), scissor.zw - 1);
    let area = f32(i64(b.x - a.x) * i64(c.y - a.y) - i64(b.y - a.y) * i64(c.x - a.x));
    let is_front = area < 0.0;
    if any(first > last) || area == 0.0 || !(is_front || job.two_sided) {
        return;
    }

    var x = vec3i(a.x, b.x, c.x);
    var y = vec3i(a.y, b.y, c.y);
    var z = vec3f(corners[0].z, corners[1].z, corners[2].z) * (1.0 / vec3f(corners[0].w, corners[1].w, corners[2].w));
    if is_front {
        x = x.xzy;
        y = y.xzy;
        z = z.xzy;
    }
    let dx = x.zxy - x.yzx;
    let dy = y.zxy - y.yzx;
    let bias = select(vec3i(1), vec3i(), (dy < vec3i()) | ((dy == vec3i()) & (dx > vec3i())));
    let center = first * PIXEL + PIXEL / 2;
    let edges = Edges(
        center.x - x.yzx, center.y - y.yzx, dx, dy, bias, vec2u(first), vec2u(last - first + 1),
        least(z), (z - least(z)) * (1.0 / abs(area)), abs(area),
    );
    @if(CUTOUTS) {
        if job.is_cutout {
            lay_mask(edges.first);
        }
    }
    if all(high - low < vec2i(SMALL)) {
        fill_small(edges);
    } else {
        fill_large(edges);
    }
}

/// All of an entry's `lanes` threads share its pixels.
fn fill_impostor(entry: Entry, lane: u32, lanes: u32) {
    let record = records[entry.record];
    let card = impostors::card_of(entry, record);
    let rectangle = impostors::rectangle_of(entry, record, card);
    let count = rectangle.zw - rectangle.xy;
    let nearest = impostors::depth_behind(card, -card.ray.w, job.view);
    for (var i = lane; i < count.x * count.y; i += lanes) {
        let row = u32((f32(i) + 0.5) / f32(count.x));
        let pixel = rectangle.xy + vec2u(i - row * count.x, row);
        if !is_covered(pixel, nearest) {
            let strike = impostors::strike(card, pixel, job.view);
            plot(pixel, select(0.0, strike.depth, strike.is_hit));
        }
    }
}

/// Completes `job` for one of the `2^lanes_log2` threads of a cluster, or returns false if it has no triangle.
fn find_triangle(entry: Entry, slot: u32, lane: u32, lanes_log2: u32) -> bool {
    let cluster = load_cluster(entry.cluster);
    job.lanes_log2 = lanes_log2 - host::LEAST_CLUSTER_LOG2 - size_class(cluster.triangles);
    job.lane = lane & ((1u << job.lanes_log2) - 1u);
    let triangle = lane >> job.lanes_log2;
    if triangle >= cluster.triangles {
        return false;
    }
    let record = records[entry.record];
    let at = vertices::vertices_of(entry, record, cluster, triangle);
    let part = load_part(entry.part);
    job.id = triangle_id(slot, triangle);
    job.two_sided = vertices::is_two_sided(entry, part.flags);
    job.corners = vertices::raster_corners(entry, record, at);
    @if(CUTOUTS) {
        job.is_cutout = (part.flags & 3u) == host::CUTOUT_KIND;
        if job.is_cutout {
            job.mask = cutouts::mask_of(entry, record, part);
            job.maskings = mat3x3f(
                cutouts::masking_of(entry, record, part, cluster, at.x),
                cutouts::masking_of(entry, record, part, cluster, at.y),
                cutouts::masking_of(entry, record, part, cluster, at.z),
            );
        }
    }
    return true;
}

@compute @workgroup_size(RASTER_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    var bucket = 0u;
    while group_number(id) < commands.ranges[bucket].z {
        bucket++;
    }
    let range = commands.ranges[bucket];
    let number = (group_number(id) - range.z) * RASTER_THREADS + thread;
    if (number >> range.w) >= range.y {
        return;
    }
    let slot = range.x + (number >> range.w);
    let lane = number & ((1u << range.w) - 1u);
    let entry = lists[slot];
    job.view = vertices::view_of(entry);
    job.is_cutout = false;
    @if(TIES) {
        if job.view != CAMERA {
            return;
        }
    }
    @if(LEVELS || DISSOLVE) {
        job.is_dithered = has(entry.info, host::DITHERED);
        if job.is_dithered {
            job.veil = dither::veil_of(entry, records[entry.record]);
        }
    }
    @if(IMPOSTORS) {
        if has(entry.info, host::IS_IMPOSTOR) {
            job.id = triangle_id(slot, 0u);
            fill_impostor(entry, lane, 1u << range.w);
            return;
        }
    }
    if !find_triangle(entry, slot, lane, range.w) {
        return;
    }
    let size = frame.lenses[job.view].size;
    var corners = job.corners;
    let is_clipped =
        needs_clipping(corners[0], size) || needs_clipping(corners[1], size) || needs_clipping(corners[2], size);
    var count = 3u;
    if is_clipped {
        count = clip_triangle(corners, size);
    }
    for (var i = 2u; i < count; i++) {
        if is_clipped {
            corners = mat3x4f(polygon[0], polygon[i - 1u], polygon[i]);
        }
        fill(corners);
    }
}
