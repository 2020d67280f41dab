// Resolves a pixel's triangle into everything that lighting needs.

import package::bindings::{frame, lists, records};
import package::host;
import package::host::{CAMERA, Cluster, Entry, Part, Record, load_cluster, load_impostor, load_part};
import package::hooks::run_hook;
import package::impostors;
import package::maths::{cofactors, has, normalize_or, sum};
import package::poses::skinning;
import package::records::more_of;
import package::textures::{Uvs, has_map, map_of, map_uv, sample_map};
import package::vertices;
import package::vertices::{in_cell, placed, vertex_extras, vertex_uvs};
import package::visible::{slot_of, triangle_of};

struct Surface {
    position: vec3f,
    to_eye: vec3f,
    /// The triangle's own normal, on the side that is seen.
    face: vec3f,
    /// The vertices' normal, before the normal map.
    rounded: vec3f,
    normal: vec3f,
    color: vec3f,
    /// For a blended part, with its instance's opacity.
    alpha: f32,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    translucency: f32,
    coat: f32,
    coat_roughness: f32,
    subsurface: vec3f,
    /// From its lightmap.
    baked: vec3f,
    /// Metres by which it may lie within the surface that casts its instance's shadow.
    slack: f32,
    /// Rays that leave it do not meet its instance within so many metres of its plane.
    clearance: f32,
    part: u32,
    is_baked: bool,
    is_unlit: bool,
    is_dithered: bool,
    is_highlighted: bool,
    receives_shadows: bool,
}

/// Turns three vertices' directions, so that they blend as if the mesh itself had been transformed.
fn turned(turn: mat3x3f, a: vec3f, b: vec3f, c: vec3f) -> mat3x3f {
    let none = vec3f();
    return mat3x3f(normalize_or(turn * a, none), normalize_or(turn * b, none), normalize_or(turn * c, none));
}

/// For meshes without tangents: the direction in which the map's u grows, and the handedness.
fn derived_tangent(part: Part, uvs: mat3x4f, edges: mat2x3f, normal: vec3f) -> vec4f {
    let map = map_of(part, host::NORMAL_MAP);
    let first = map_uv(map, uvs[1] - uvs[0], 0.0);
    let second = map_uv(map, uvs[2] - uvs[0], 0.0);
    let winding = sign(first.x * second.y - first.y * second.x);
    let along_u = edges * vec2f(second.y, -first.y) * winding;
    let along_v = edges * vec2f(-second.x, first.x) * winding;
    // The map's +Y is up, where v runs down.
    return vec4f(along_u, select(-1.0, 1.0, dot(cross(normal, along_u), along_v) < 0.0));
}

fn bump(part: Part, uvs: Uvs, normal: vec3f, tangent: vec4f) -> vec3f {
    let across = normalize_or(tangent.xyz - normal * dot(normal, tangent.xyz), vec3f());
    let slope = (sample_map(part, host::NORMAL_MAP, uvs).xyz * 2.0 - 1.0) * vec3f(vec2f(part.normal_scale), 1.0);
    return normalize_or(mat3x3f(across, cross(normal, across) * sign(tangent.w), normal) * slope, normal);
}

/// What a point has from its part and its instance alone.
fn plain_surface(entry: Entry, record: Record, part: Part, position: vec3f) -> Surface {
    var surface = Surface();
    surface.position = position;
    surface.to_eye = normalize_or(-position * frame.lenses[CAMERA].perspective, -frame.forward);
    let tint = vec3f(unpack2x16float(record.tint_rg), unpack2x16float(record.tint_b_flags & 0xffffu).x);
    surface.color = part.base_color.rgb * tint;
    surface.alpha = part.base_color.a * select(1.0, unpack2x16unorm(record.veil).x, has(entry.info, host::IS_BLENDED));
    surface.emissive = part.emissive;
    surface.coat = part.coat;
    surface.coat_roughness = part.coat_roughness;
    surface.subsurface = part.subsurface;
    surface.metallic = part.metallic;
    surface.roughness = part.roughness;
    surface.occlusion = 1.0;
    surface.translucency = part.translucency;
    @if(LEVELS) {
        // In a cross-fade, the finer level casts the shadow.
        let gap = part.gap * f32(has(entry.info, host::FADES_APART));
        surface.slack = (gap + part.error * select(1.25, 0.25, has(entry.info, host::IS_IMPOSTOR))) * vertices::scale_of(record);
    }
    @if(RAYS) {
        surface.clearance = (part.gap + 1.25 * part.error) * vertices::scale_of(record);
    }
    surface.part = part.number;
    surface.is_dithered = has(entry.info, host::DISSOLVES);
    surface.is_unlit = has(part.flags, host::UNLIT);
    surface.is_highlighted = has(record.tint_b_flags, host::HIGHLIGHTED);
    surface.receives_shadows = has(record.tint_b_flags, host::RECEIVES_SHADOWS);
    return surface;
}

fn resolve_impostor(entry: Entry, record: Record, pixel: vec2u) -> Surface {
    let impostor = load_impostor(entry.cluster);
    let card = impostors::card_of(entry, record);
    let strike = impostors::strike(card, pixel, CAMERA);
    let part = load_part(entry.part + (max(u32(strike.surface.w * 255.0 + 0.5), 1u) - 1u) * host::PART_QUADS);
    var surface = plain_surface(entry, record, part, placed(record, impostor.center + strike.at * impostor.radius));
    let turn = cofactors(vertices::axes_of(record)) * select(1.0, -1.0, vertices::is_mirrored(record));
    surface.normal = normalize_or(turn * vertices::unfold_direction(strike.surface.xy * 2.0 - 1.0), surface.to_eye);
    surface.rounded = surface.normal;
    surface.face = surface.normal;
    surface.color *= impostors::color_at(card, strike.texel);
    return surface;
}

/// A triangle as one pixel sees it.
struct Patch {
    entry: Entry,
    record: Record,
    part: Part,
    weights: vertices::Weights,
    /// Each corner's, as the mesh has them.
    uvs: mat3x4f,
    /// In the world, from the first corner to the others.
    edges: mat2x3f,
    /// The mesh's, in the world, or zero.
    tangent: vec4f,
}

fn uvs_of(corners: mat3x4f, weights: vertices::Weights) -> Uvs {
    let blur = frame.texture_blur;
    return Uvs(corners * weights.at, corners * weights.across * blur, corners * weights.down * blur);
}

fn textured(plain: Surface, seen: Patch) -> Surface {
    var surface = plain;
    let part = seen.part;
    let corners = mat3x4f(
        in_cell(seen.entry, seen.record, seen.uvs[0]),
        in_cell(seen.entry, seen.record, seen.uvs[1]),
        in_cell(seen.entry, seen.record, seen.uvs[2]),
    );
    let uvs = uvs_of(corners, seen.weights);
    let color = sample_map(part, host::BASE_COLOR_MAP, uvs);
    surface.color *= color.rgb;
    surface.alpha *= color.a;
    let finish = sample_map(part, host::METALLIC_ROUGHNESS_MAP, uvs);
    surface.roughness *= finish.g;
    surface.metallic *= finish.b;
    surface.occlusion = mix(1.0, sample_map(part, host::OCCLUSION_MAP, uvs).r, part.occlusion_strength);
    surface.emissive *= sample_map(part, host::EMISSIVE_MAP, uvs).rgb;
    if has_map(part, host::NORMAL_MAP) {
        var tangent = seen.tangent;
        if all(tangent.xyz == vec3f()) {
            tangent = derived_tangent(part, corners, seen.edges, surface.normal);
        }
        surface.normal = bump(part, uvs, surface.normal, tangent);
    }
    @if(FINISHES) {
        if has_map(part, host::LIGHTMAP) {
            let region = more_of(seen.entry, seen.record).region;
            let own = uvs_of(seen.uvs, seen.weights);
            let within = Uvs(fma(own.at, region.xyxy, region.zwzw), own.across * region.xyxy, own.down * region.xyxy);
            surface.baked = sample_map(part, host::LIGHTMAP, within).rgb * part.lightmap_strength;
            surface.is_baked = true;
        }
    }
    return surface;
}

fn hooked(plain: Surface, seen: Patch, local: vec3f) -> Surface {
    var surface = plain;
    let uv = (seen.uvs * seen.weights.at).xy;
    let given = mat4x4f(
        vec4f(surface.normal, 0.0), vec4f(surface.color, surface.alpha), vec4f(surface.emissive, 0.0),
        vec4f(surface.metallic, surface.roughness, 0.0, 0.0),
    );
    let out = run_hook(false, seen.entry, seen.record, given, mat2x4f(vec4f(surface.position + frame.eye, uv.x), vec4f(local, uv.y)));
    surface.normal = normalize_or(out[0].xyz, surface.normal);
    surface.color = max(out[1].rgb, vec3f());
    surface.alpha = out[1].a;
    surface.emissive = max(out[2].rgb, vec3f());
    surface.metallic = saturate(out[3].x);
    surface.roughness = saturate(out[3].y);
    return surface;
}

/// The colour of the ball in a matcap where that faces the eye as the surface does.
fn matcap_color(surface: Surface, part: Part) -> vec3f {
    let right = normalize_or(cross(frame.up, surface.to_eye), frame.right);
    let uv = surface.normal * mat2x3f(right, cross(right, surface.to_eye)) * 0.495 + 0.5;
    return sample_map(part, host::MATCAP, Uvs(uv.xyxy, vec4f(), vec4f())).rgb;
}

/// What all points of one instance's triangle share. An impostor has only an entry and a record.
struct Triangle {
    entry: Entry,
    record: Record,
    cluster: Cluster,
    part: Part,
    /// Its vertices' addresses.
    at: vec3u,
    model: vertices::ModelTriangle,
}

fn triangle_at(entry: Entry, record: Record, at: vec3u) -> Triangle {
    return Triangle(entry, record, load_cluster(entry.cluster), load_part(entry.part), at, vertices::model_triangle(entry, record, at));
}

fn triangle_with(id: u32) -> Triangle {
    let entry = lists[slot_of(id)];
    let record = records[entry.record];
    @if(IMPOSTORS) {
        if has(entry.info, host::IS_IMPOSTOR) {
            return Triangle(entry, record, Cluster(), Part(), vec3u(), vertices::ModelTriangle());
        }
    }
    return triangle_at(entry, record, vertices::vertices_of(entry, record, load_cluster(entry.cluster), triangle_of(id)));
}

/// Where `to_eye` is zero, the camera sees the point.
fn surface_at(triangle: Triangle, weights: vertices::Weights, to_eye: vec3f) -> Surface {
    let entry = triangle.entry;
    let record = triangle.record;
    let cluster = triangle.cluster;
    let part = triangle.part;
    let at = triangle.at;
    let model = triangle.model.corners;
    let corners = mat3x3f(placed(record, model[0]), placed(record, model[1]), placed(record, model[2]));
    var surface = plain_surface(entry, record, part, corners * weights.at);
    @if(RAYS) {
        surface.to_eye = normalize_or(to_eye, surface.to_eye);
    }

    let axes = vertices::axes_of(record);
    let handedness = select(1.0, -1.0, vertices::is_mirrored(record));
    let edges = axes * mat2x3f(model[1] - model[0], model[2] - model[0]);
    surface.face = normalize_or(cross(edges[0], edges[1]), surface.to_eye);
    let normals = turned(cofactors(axes) * handedness, triangle.model.normals[0], triangle.model.normals[1], triangle.model.normals[2]);
    surface.rounded = normalize_or(normals * weights.at, surface.face);
    @if(RAYS) {
        // The round surface that the normals stand for bulges beyond the triangle, and no facet should shade it.
        let within = edges * weights.at.yz;
        let bulges = vec3f(dot(-within, normals[0]), dot(edges[0] - within, normals[1]), dot(edges[1] - within, normals[2]));
        surface.clearance += dot(max(bulges, vec3f()), weights.at) + 1e-6 * sum(abs(edges[0]) + abs(edges[1]));
    }
    surface.normal = surface.rounded;

    let a = vertex_extras(cluster, at.x);
    let b = vertex_extras(cluster, at.y);
    let c = vertex_extras(cluster, at.z);
    // Blending differences keeps an even colour exactly even.
    let painted = a.color + (b.color - a.color) * weights.at.y + (c.color - a.color) * weights.at.z;
    surface.color *= painted.rgb;
    surface.alpha *= painted.a;

    var seen = Patch(entry, record, part, weights, mat3x4f(), edges, vec4f());
    @if(TEXTURES || HOOKS) {
        if (part.flags >> host::MAPS_SHIFT) != 0u || has(record.tint_b_flags, host::HAS_HOOK) {
            seen.uvs = mat3x4f(vertex_uvs(cluster, at.x), vertex_uvs(cluster, at.y), vertex_uvs(cluster, at.z));
            var tangents = mat3x3f(a.tangent.xyz, b.tangent.xyz, c.tangent.xyz);
            @if(POSES) {
                for (var i = 0; i < 3 && has(record.tint_b_flags, host::HAS_POSE) && has_map(part, host::NORMAL_MAP); i++) {
                    tangents[i] = vec4f(tangents[i], 0.0) * skinning(entry, record, cluster, at[i]);
                }
            }
            seen.tangent = vec4f(turned(axes, tangents[0], tangents[1], tangents[2]) * weights.at, a.tangent.w * handedness);
            @if(TEXTURES) { surface = textured(surface, seen); }
        }
    }
    var has_back = has(part.flags, host::DOUBLE_SIDED);
    @if(CLIPS) { has_back = vertices::is_two_sided(entry, part.flags); }
    if has_back && dot(surface.face, surface.to_eye) < 0.0 {
        surface.face = -surface.face;
        surface.rounded = -surface.rounded;
        surface.normal = -surface.normal;
    }
    @if(HOOKS) {
        if has(record.tint_b_flags, host::HAS_HOOK) {
            surface = hooked(surface, seen, model * weights.at);
        }
    }
    @if(FINISHES && TEXTURES) {
        if has_map(part, host::MATCAP) {
            surface.color *= matcap_color(surface, part);
        }
    }
    return surface;
}

/// In the colour of its level, if the view asks for that.
fn marked(own: Surface, entry: Entry) -> Surface {
    var surface = own;
    @if(LEVEL_COLORS) {
        var colors = array(vec3f(0.8), vec3f(0.05, 0.2, 0.9), vec3f(0.05, 0.7, 0.05), vec3f(0.8, 0.8, 0.02), vec3f(0.9, 0.3, 0.02), vec3f(0.8, 0.02, 0.02));
        surface.color = select(colors[min(load_part(entry.part).level, 5u)], vec3f(0.8, 0.02, 0.8), has(entry.info, host::IS_IMPOSTOR));
        surface.metallic = 0.0;
    }
    return surface;
}

/// `pixel` is of the entry's view, which only a hook's holes need to be other than the camera.
fn surface_on(triangle: Triangle, pixel: vec2u) -> Surface {
    let entry = triangle.entry;
    @if(IMPOSTORS) {
        if has(entry.info, host::IS_IMPOSTOR) {
            return marked(resolve_impostor(entry, triangle.record, pixel), entry);
        }
    }
    var view = CAMERA;
    @if(CARVING) { view = vertices::view_of(entry); }
    let weights = vertices::weights_on(entry, triangle.record, triangle.at, triangle.model.corners, view, pixel);
    return marked(surface_at(triangle, weights, vec3f()), entry);
}

fn resolve(id: u32, pixel: vec2u) -> Surface {
    return surface_on(triangle_with(id), pixel);
}
