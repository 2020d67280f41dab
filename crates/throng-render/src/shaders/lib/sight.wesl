// Decides which views can see a box. Every test errs towards "seen", so culling changes no pixel.

import package::bindings::{frame, pyramid, stage};
import package::host::{CAMERA, FROZEN, HAS_HOOK, HISTORY, PYRAMID_CELL_LOG2, PYRAMID_LEVELS, Record};
import package::hooks::hook_reach;
import package::maths::{ceil_log2, has, pixel_from_ndc, sum};
import package::vertices::{axes_of, to_clip};
import package::wind::swayed_box;

struct Box {
    center: vec3f,
    /// From the centre to three faces.
    axes: mat3x3f,
    radius: f32,
    /// How far rounding may move a vertex out of the box.
    fuzz: f32,
}

/// A box of the model's space, in the world, however hooks and wind move it.
fn box_of(record: Record, center_at_rest: vec3f, half_at_rest: vec3f) -> Box {
    var swayed = mat2x3f(center_at_rest, half_at_rest);
    @if(HOOKS) {
        if has(record.tint_b_flags, HAS_HOOK) {
            swayed[1] += 1.0001 * hook_reach(record);
        }
    }
    @if(WIND) { swayed = swayed_box(record, swayed[0], swayed[1]); }
    let center = swayed[0];
    let half = swayed[1];
    let m = axes_of(record);
    let origin = vec3f(record.x.w, record.y.w, record.z.w);
    let a = mat3x3f(m[0] * half.x, m[1] * half.y, m[2] * half.z);
    let skew = abs(dot(a[0], a[1])) + abs(dot(a[1], a[2])) + abs(dot(a[2], a[0]));
    let radius = sqrt(dot(a[0], a[0]) + dot(a[1], a[1]) + dot(a[2], a[2]) + 2.0 * skew);
    let reach = sum(mat3x3f(abs(m[0]), abs(m[1]), abs(m[2])) * abs(center));
    let fuzz = (sum(abs(origin)) + reach + radius) * 5e-7;
    return Box(m * center + origin, a, radius + fuzz, fuzz);
}

fn is_within_planes(view: u32, box: Box) -> bool {
    var within = true;
    for (var i = 0u; within && i < frame.lenses[view].plane_count; i++) {
        within = !(dot(frame.lenses[view].planes[i], vec4f(box.center, 1.0)) < -box.radius);
    }
    return within;
}

/// The least clip-space w in a box: for a perspective view, its distance along the view direction.
fn nearest_w(view: u32, box: Box) -> f32 {
    let m = frame.lenses[view].clip_from_world;
    let forward = vec3f(m[0].w, m[1].w, m[2].w);
    return dot(forward, box.center) + m[3].w - sum(abs(forward * box.axes)) - box.fuzz * frame.lenses[view].perspective;
}

/// The rectangle that a box covers, in pixels, and its nearest depth.
struct Footprint {
    low: vec2f,
    high: vec2f,
    depth: f32,
}

fn footprint(view: u32, box: Box) -> Footprint {
    let size = frame.lenses[view].size;
    let w = nearest_w(view, box);
    if !(w > 1e-20 && box.radius < 1e18) {
        return Footprint(vec2f(), size, 2.0);
    }
    let m = frame.lenses[view].clip_from_world;
    let axes = mat3x4f(m[0], m[1], m[2]) * box.axes;
    let center = to_clip(view, box.center);
    var low = vec2f(3e38);
    var high = vec3f(-3e38);
    for (var i = 0u; i < 8u; i++) {
        let corner = center + axes * select(vec3f(-1.0), vec3f(1.0), (vec3u(i) & vec3u(1u, 2u, 4u)) != vec3u());
        let ndc = corner.xyz * (1.0 / corner.w);
        low = min(low, ndc.xy);
        high = max(high, ndc);
    }
    var blur = box.fuzz / w;
    @if(STROKES) { blur += 2.0 * frame.stroke_reach / frame.lenses[view].pixels_per_metre; }
    let perspective = frame.lenses[view].perspective;
    let margin = 0.02 + blur * (frame.lenses[view].pixels_per_metre + size * perspective);
    let depth = high.z + abs(high.z) * (3e-5 + blur * perspective) + blur * frame.lenses[view].depth_per_metre;
    return Footprint(
        pixel_from_ndc(vec2f(low.x, high.y), size) - margin,
        pixel_from_ndc(vec2f(high.x, low.y), size) + margin,
        depth,
    );
}

fn covers_a_pixel_center(print: Footprint, size: vec2f) -> bool {
    return !any(max(ceil(print.low - 0.5), vec2f()) > min(floor(print.high - 0.5), size - 1.0));
}

/// A quicker and looser test than that of a box, for a sphere.
fn may_cover_a_pixel_center(view: u32, center: vec3f, radius: f32) -> bool {
    let m = frame.lenses[view].clip_from_world;
    let rows = transpose(mat3x3f(m[0].xyw, m[1].xyw, m[2].xyw));
    let clip = to_clip(view, center);
    let ndc = clip.xy / clip.w;
    let w = clip.w - radius * frame.lenses[view].perspective;
    let reach = vec2f(length(rows[0] - ndc.x * rows[2]), length(rows[1] - ndc.y * rows[2])) * (radius / w);
    let size = frame.lenses[view].size;
    let middle = pixel_from_ndc(ndc, size);
    let half = 0.5 * reach * size + 0.02;
    return !(w > 1e-20) || covers_a_pixel_center(Footprint(middle - half, middle + half, 0.0), size);
}

/// Whether the pyramid that starts at `base` is nearer all over a footprint. Equal depths are not hidden.
fn is_hidden(base: u32, print: Footprint) -> bool {
    let last = frame.lenses[CAMERA].size - 1.0;
    let low = vec2u(clamp(print.low, vec2f(), last)) >> vec2u(PYRAMID_CELL_LOG2);
    let high = vec2u(clamp(print.high, vec2f(), last)) >> vec2u(PYRAMID_CELL_LOG2);
    // The finest level at which three cells each way are sure to cover the footprint.
    let level = max(ceil_log2(max(high.x - low.x, high.y - low.y)), 1u) - 1u;
    if level >= PYRAMID_LEVELS {
        return false;
    }
    let grid = frame.pyramid_levels[level];
    var farthest = 1.0;
    for (var y = low.y >> level; y <= high.y >> level; y++) {
        for (var x = low.x >> level; x <= high.x >> level; x++) {
            farthest = min(farthest, pyramid[base + grid.z + y * grid.x + x]);
        }
    }
    return print.depth < farthest;
}

struct Sight {
    /// A bit for each view that may see the box.
    views: u32,
    /// The last frame hid the box from the camera, so the late phase must look again.
    deferred: bool,
}

fn look(box: Box, views: u32) -> Sight {
    if frame.culling == 0u {
        return Sight(views, false);
    }
    var sight = Sight();
    for (var left = views; left != 0u; left &= left - 1u) {
        let view = firstTrailingBit(left);
        if !is_within_planes(view, box) {
            continue;
        }
        var print = footprint(view, box);
        if !covers_a_pixel_center(print, frame.lenses[view].size) {
            continue;
        }
        // What blends comes after all that can hide it.
        @if(SORTING) {
            if is_hidden(frame.pyramid_now, print) {
                continue;
            }
        }
        @if(!SORTING)
        if view == CAMERA && frame.has_history != 0u {
            let early = stage.late == 0u;
            if early {
                print = footprint(HISTORY, box);
            }
            if is_hidden(select(frame.pyramid_now, frame.pyramid_before, early), print) {
                sight.deferred = early && frame.has_history != FROZEN;
                continue;
            }
        }
        sight.views |= 1u << view;
    }
    return sight;
}
