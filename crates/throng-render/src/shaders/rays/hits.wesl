// Whether a ray stops at a triangle that it crosses, and the surface there. The rules are those of the rasterisers.

import package::bindings::{frame, records};
import package::chances::{any_bits, fraction, mixed};
import package::clips;
import package::cutouts::{alpha_in, mask_of, masking_of};
import package::dither::undissolved;
import package::host;
import package::host::{Entry, Facet, FigurePart, Leaf, Record};
import package::host::{load_cluster, load_facet, load_figure, load_figurepart, load_leaf, load_part, load_segment};
import package::maths::{axes_around, has, sum};
import package::surface::{Surface, surface_at, triangle_at};
import package::vertices;
import package::vertices::Weights;
import package::visible::{key_of, precedes};

/// A ray's purpose is some of these.
const FROM_CAMERA: u32 = 1u;
/// It meets what casts shadows, as seen from its far end.
const TO_LIGHT: u32 = 2u;
/// It asks only whether anything is in the way.
const TAKES_ANY: u32 = 4u;
/// It stops at layers that add or multiply.
const MEETS_LAYERS: u32 = 8u;

const ENDLESS: f32 = 1e18;

/// In the world, with the camera at the origin.
struct Ray {
    origin: vec3f,
    direction: vec3f,
    start: f32,
    end: f32,
    purpose: u32,
    /// The segment and the row of the instance that it leaves, and the distance within which it does not meet that.
    own: vec2u,
    clearance: f32,
    /// Decides where it passes through what is partly clear.
    seed: u32,
}

struct Hit {
    distance: f32,
    /// The addresses of its `Leaf`, or `NONE`, and of its `Facet`.
    leaf: u32,
    facet: u32,
    /// Of the facet's second and third corners.
    weights: vec2f,
}

/// A hit with what has been loaded for it.
struct Meeting {
    hit: Hit,
    leaf: Leaf,
    record: Record,
    facet: Facet,
    is_front: bool,
}

/// A surface, and the segment and the row of its instance.
struct Point {
    surface: Surface,
    own: vec2u,
}

fn ray_from(point: Point, direction: vec3f, end: f32, purpose: u32) -> Ray {
    let cosine = dot(point.surface.face, direction);
    let fuzz = 1e-6 * sum(abs(point.surface.position) + abs(frame.tree_origin));
    let origin = point.surface.position + point.surface.face * select(fuzz, -fuzz, cosine < 0.0);
    return Ray(origin, direction, 0.0, end, purpose, point.own, point.surface.clearance / max(abs(cosine), 1e-6), any_bits());
}

fn record_of(leaf: Leaf) -> Record {
    var record = records[leaf.record];
    record.x.w += frame.tree_origin.x;
    record.y.w += frame.tree_origin.y;
    record.z.w += frame.tree_origin.z;
    return record;
}

fn part_of(leaf: Leaf, facet: Facet) -> FigurePart {
    return load_figurepart(load_figure(leaf.figure).parts + facet.part);
}

fn entry_of(leaf: Leaf, facet: Facet) -> Entry {
    let part = part_of(leaf, facet);
    var entry = Entry(leaf.record, facet.cluster, part.part, part.info);
    @if(CLIPS) {
        entry.info |= host::CLIPPED;
    }
    return entry;
}

/// The addresses of a facet's vertices, in its own order.
fn facet_vertices(entry: Entry, facet: Facet) -> vec3u {
    return vertices::vertices_of(entry, Record(), load_cluster(facet.cluster), facet.triangle);
}

/// In the model's space, at this moment.
fn facet_corners(leaf: Leaf, record: Record, facet: Facet) -> mat3x3f {
    @if(POSES || HOOKS || WIND) {
        if has(record.tint_b_flags, host::HAS_POSE | host::HAS_HOOK) || record.sway.x != 0u {
            let entry = entry_of(leaf, facet);
            return vertices::model_triangle(entry, record, facet_vertices(entry, facet)).corners;
        }
    }
    return mat3x3f(facet.a, facet.b, facet.c);
}

fn hit_key(hit: Hit) -> vec3u {
    let leaf = load_leaf(hit.leaf);
    let facet = load_facet(hit.facet);
    return key_of(entry_of(leaf, facet), records[leaf.record], facet.triangle);
}

fn is_placed_before(a: Hit, b: Hit) -> bool {
    return precedes(hit_key(a), hit_key(b));
}

fn may_meet(ray: Ray, leaf: Leaf, record: Record) -> bool {
    if has(ray.purpose, FROM_CAMERA) {
        return load_figure(leaf.figure).is_drawn == 0u;
    }
    return !has(ray.purpose, TO_LIGHT) || has(record.tint_b_flags, host::CASTS_SHADOWS);
}

/// One of `host::BLEND_OVER` and the rest, or 0.
fn blend_of(flags: u32) -> u32 {
    return (flags >> host::BLEND_SHIFT) & 7u;
}

fn all_weights(hit: Hit) -> vec3f {
    return vec3f(1.0 - hit.weights.x - hit.weights.y, hit.weights);
}

/// `width` is that of the beam, over which textures are blurred.
fn surface_of(ray: Ray, hit: Hit, width: f32) -> Surface {
    let leaf = load_leaf(hit.leaf);
    let record = record_of(leaf);
    let facet = load_facet(hit.facet);
    let entry = entry_of(leaf, facet);
    var weights = Weights(all_weights(hit), vec3f(), vec3f());
    @if(TEXTURES) {
        let edges = transpose(axes_around(ray.direction)) * (vertices::axes_of(record) * mat2x3f(facet.b - facet.a, facet.c - facet.a));
        let area = edges[0].x * edges[1].y - edges[0].y * edges[1].x;
        let steps = select(vec4f(), vec4f(edges[1].y, -edges[0].y, -edges[1].x, edges[0].x) * (width / area), abs(area) > 1e-30);
        weights.across = vec3f(-steps.x - steps.y, steps.xy);
        weights.down = vec3f(-steps.z - steps.w, steps.zw);
    }
    var at = facet_vertices(entry, facet);
    if vertices::is_mirrored(record) {
        at = at.xzy;
        weights = Weights(weights.at.xzy, weights.across.xzy, weights.down.xzy);
    }
    return surface_at(triangle_at(entry, record, at), weights, -ray.direction);
}

/// The share of the rays that a cut-out or blended part stops at a point.
fn facet_cover(ray: Ray, meeting: Meeting, entry: Entry) -> f32 {
    let part = load_part(entry.part);
    var alpha = 1.0;
    @if(CARVING) {
        if has(part.flags, host::CARVED) {
            alpha = surface_of(ray, meeting.hit, 0.0).alpha;
            return select(f32(alpha >= part.cutoff), alpha, has(entry.info, host::IS_BLENDED));
        }
    }
    let cluster = load_cluster(entry.cluster);
    let at = facet_vertices(entry, meeting.facet);
    let maskings = mat3x3f(
        masking_of(entry, meeting.record, part, cluster, at.x),
        masking_of(entry, meeting.record, part, cluster, at.y),
        masking_of(entry, meeting.record, part, cluster, at.z),
    );
    alpha = alpha_in(mask_of(entry, meeting.record, part), maskings * all_weights(meeting.hit), 0.0);
    return select(f32(alpha >= part.cutoff), alpha * part.base_color.a * unpack2x16unorm(meeting.record.veil).x, has(entry.info, host::IS_BLENDED));
}

fn counts(ray: Ray, meeting: Meeting) -> bool {
    let record = meeting.record;
    if all(ray.own == vec2u(record.segment, record.row)) && meeting.hit.distance < ray.clearance {
        return false;
    }
    let entry = entry_of(meeting.leaf, meeting.facet);
    let flags = part_of(meeting.leaf, meeting.facet).flags;
    let is_to_light = has(ray.purpose, TO_LIGHT);
    // Light that has bounced is stopped by every side that the camera sees or that casts shadows.
    let shows_back = vertices::is_two_sided(entry, flags) && !is_to_light;
    let shades_with_back = vertices::is_two_sided(Entry(0u, 0u, 0u, entry.info | 1u), flags) && !has(ray.purpose, FROM_CAMERA);
    if meeting.is_front == is_to_light && !shows_back && !shades_with_back {
        return false;
    }

    var cover = 1.0;
    @if(BLENDS) {
        let casts = blend_of(flags) == host::BLEND_MULTIPLY && is_to_light;
        if blend_of(flags) > host::BLEND_OVER && !casts && !has(ray.purpose, MEETS_LAYERS) {
            return false;
        }
    }
    @if(CUTOUTS) {
        if (flags & 3u) == host::CUTOUT_KIND {
            cover = facet_cover(ray, meeting, entry);
        }
    }
    @if(DISSOLVE) {
        let segment = load_segment(record.segment);
        let at = ray.origin + ray.direction * meeting.hit.distance;
        cover *= undissolved(segment, has(ray.purpose, FROM_CAMERA), at);
        cover *= select(unpack2x16unorm(record.veil).x, 1.0, has(entry.info, host::IS_BLENDED));
        @if(CLIPS) {
            cover *= f32(clips::clipping_of(segment.layers, at, 1e-5 * length(at)) != clips::GONE);
        }
    }
    @if(BLENDS || DISSOLVE) {
        if cover > 0.0 && cover < 1.0 {
            // An instance that fades does so as a whole, so that its inside does not show.
            let key = hit_key(meeting.hit);
            let own = select(0u, key.z, has(entry.info, host::IS_BLENDED));
            return fraction(mixed(mixed(mixed(ray.seed + key.x) + key.y) + own)) < cover;
        }
    }
    return cover > 0.0;
}
