// Impostors, as `Impostor` in throng-scene bakes them. Each pixel's ray takes one of the views nearest to it,
// steps once by that view's smoothed depth, and ends at the depth of the texel that it finds.

import package::bindings::frame;
import package::dither::{in_picture, noise_at};
import package::host::{Entry, IMPOSTOR_SIDE, IMPOSTOR_VIEWS, Record, load_impostor};
import package::maths::{greatest, ndc_from_pixel, normalize_or, pixel_from_ndc, screen_axes, sum};
import package::textures::{color_atlas, data_atlas};
import package::vertices;
import package::vertices::{fold_direction, unfold_direction};
import package::wind;

/// The share of the way from one view to the next over which the two are dithered into each other.
const VIEW_BLEND: f32 = 0.4;

/// One instance's impostor in one view. Vectors are in the model's space, from its middle, in units of its radius.
struct Card {
    /// The middle's place on the screen, and the direction to the eye among the views.
    place: vec4f,
    /// From one pixel to the next, level with the middle; then the middle's clip-space w, and its z.
    across: vec4f,
    down: vec4f,
    /// The ray through the middle, for each metre of depth; then the metres by which a hit may be nearer.
    ray: vec4f,
    /// The lean, and what turns y into a share of the height.
    sway: vec4f,
    /// The box's half size; then 1, or 0 for a parallel projection.
    limits: vec4f,
    plots: vec4u,
}

/// A flattened instance is given a little thickness, so that its matrix has an inverse.
fn thickened(axes: mat3x3f, scale: f32) -> mat3x3f {
    var thick = axes * (1.0 / scale);
    for (var i = 0u; i < 3u; i++) {
        if length(thick[i]) < 1e-3 {
            thick[i] = normalize_or(cross(thick[(i + 1u) % 3u], thick[(i + 2u) % 3u]), vec3f()) * 1e-3;
        }
    }
    return thick;
}

fn card_of(entry: Entry, record: Record) -> Card {
    let view = vertices::view_of(entry);
    let impostor = load_impostor(entry.cluster);
    let center = vertices::placed(record, impostor.center);
    let clip = vertices::nudged(entry, vertices::to_clip(view, center));
    let perspective = frame.lenses[view].perspective;
    let axes = screen_axes(frame.lenses[view].clip_from_world);
    let right = axes[0];
    let up = axes[1];

    let scale = vertices::scale_of(record);
    let m = thickened(vertices::axes_of(record), scale);
    let inverse = transpose(mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])))
        * (1.0 / (determinant(m) * scale * impostor.radius));
    let ray = inverse * select(cross(up, right), (center - frame.lenses[view].eye) / clip.w, perspective != 0.0);
    let pixel = clip.w / frame.lenses[view].pixels_per_metre;
    var sway = vec4f();
    @if(WIND) {
        if record.sway.x != 0u {
            sway = vec4f(wind::lean_of(record) / impostor.radius, vec2f(impostor.radius, impostor.center.y) / wind::top_of(record));
        }
    }
    return Card(
        vec4f(
            pixel_from_ndc(clip.xy / clip.w, frame.lenses[view].size),
            (fold_direction(-ray.xzy) * 0.5 + 0.5) * f32(IMPOSTOR_VIEWS),
        ),
        vec4f(inverse * right * pixel, clip.w),
        vec4f(inverse * up * -pixel, clip.z),
        vec4f(ray, 1.25 * scale * impostor.radius),
        sway,
        vec4f(impostor.half / impostor.radius, perspective),
        vec4u(impostor.colors, impostor.surfaces),
    );
}

/// The first pixel that a card may cover and the one past the last, within the picture.
fn rectangle_of(entry: Entry, record: Record, card: Card) -> vec4u {
    let view = vertices::view_of(entry);
    let size = frame.lenses[view].size;
    let rows = transpose(frame.lenses[view].clip_from_world);
    let ndc = ndc_from_pixel(card.place.xy, size);
    let radius = load_impostor(entry.cluster).radius;
    let x = (rows[0].xyz - ndc.x * rows[3].xyz) * vertices::axes_of(record);
    let y = (rows[1].xyz - ndc.y * rows[3].xyz) * vertices::axes_of(record);
    let at_rest = min(vec2f(dot(abs(x), card.limits.xyz), dot(abs(y), card.limits.xyz)), vec2f(length(x), length(y)));
    let lean = vec2f(dot(x.xz, card.sway.xy), -dot(y.xz, card.sway.xy));
    let nearest = card.across.w - card.limits.w * radius * vertices::scale_of(record);
    let pixels = size * (0.5 * radius / nearest);
    let low = card.place.xy + (min(lean, vec2f()) - at_rest) * pixels;
    let high = card.place.xy + (max(lean, vec2f()) + at_rest) * pixels;
    if !(nearest > 0.0 && all(high - low < vec2f(1e6)) && sum(abs(card.ray.xyz)) < 1e30) {
        return vec4u();
    }
    let scissor = vec4f(frame.lenses[view].scissor);
    return vec4u(clamp(round(vec4f(low, high)), scissor.xyxy, scissor.zwzw));
}

/// The depth of a point that lies some metres behind the card's middle, or 2 for one behind the eye.
fn depth_behind(card: Card, metres: f32, view: u32) -> f32 {
    let w = fma(metres, card.limits.w, card.across.w);
    return select(2.0, fma(metres, -frame.lenses[view].depth_per_metre, card.down.w) / w, w > 0.0);
}

/// Where a pixel's ray ends.
struct Strike {
    is_hit: bool,
    depth: f32,
    /// In the card's units.
    at: vec3f,
    texel: vec2u,
    surface: vec4f,
}

fn in_plot(plot: vec2u, texel: vec2u) -> vec2u {
    return vec2u(plot.x & 0xffffu, plot.x >> 16u) + texel;
}

fn texel_of(cell: vec2f, at: vec2f) -> vec2u {
    const SIDE = f32(IMPOSTOR_SIDE);
    return vec2u(cell * SIDE + clamp((at * 0.5 + 0.5) * SIDE, vec2f(), vec2f(SIDE - 0.5)));
}

fn strike(card: Card, pixel: vec2u, view: u32) -> Strike {
    let offset = vec2f(pixel) + 0.5 - card.place.xy;
    let start = fma(card.across.xyz, vec3f(offset.x), card.down.xyz * offset.y);
    let ray = fma(start, vec3f(card.limits.w / card.across.w), card.ray.xyz);
    let lean = vec3f(card.sway.x, 0.0, card.sway.y) * wind::bend(fma(start.y, card.sway.z, card.sway.w));

    let place = in_picture(pixel, view);
    let chances = vec2f(noise_at(place.yx + place.xx, view) >> vec2u(16u)) / 65536.0 - 0.5;
    let cell = clamp(floor(fma(chances, vec2f(VIEW_BLEND), card.place.zw)), vec2f(), vec2f(f32(IMPOSTOR_VIEWS - 1u)));
    let back = normalize(unfold_direction((cell + 0.5) * (2.0 / f32(IMPOSTOR_VIEWS)) - 1.0).xzy);
    let right = normalize(vec3f(back.z, 0.0, -back.x));
    let turn = mat3x3f(right, cross(back, right), back);
    let from_start = (start - lean) * turn;
    let along = ray * turn;
    let slope = along.xy / along.z;
    let level = from_start.xy - slope * from_start.z;

    let smoothed = textureLoad(color_atlas, in_plot(card.plots.xy, texel_of(cell, level)), card.plots.y, 0).a;
    let texel = texel_of(cell, level + slope * (smoothed * 2.0 - 1.0));
    let surface = textureLoad(data_atlas, in_plot(card.plots.zw, texel), card.plots.w, 0);
    let metres = (surface.z * 2.0 - 1.0 - from_start.z) / along.z;
    let at = fma(ray, vec3f(metres), start);
    let depth = depth_behind(card, metres, view);
    let is_inside = greatest(abs(at - lean) - card.limits.xyz) < 0.008 && metres > -0.99 * card.ray.w;
    return Strike(surface.w > 0.0 && is_inside && depth > 0.0 && depth <= 1.0, depth, at, texel, surface);
}

fn color_at(card: Card, texel: vec2u) -> vec3f {
    return textureLoad(color_atlas, in_plot(card.plots.xy, texel), card.plots.y, 0).rgb;
}
