// Resolves a pixel's triangle into everything that lighting needs.

import package::bindings::{frame, lists, records};
import package::host;
import package::host::{CAMERA, Entry, Part, Record, load_cluster, load_impostor, load_part};
import package::impostors;
import package::maths::{cofactors, has, normalize_or};
import package::textures::{Uvs, has_map, map_of, map_uv, sample_map};
import package::vertices;
import package::vertices::{model_position, placed, to_clip, vertex_extras, vertex_normal, vertex_uvs};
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
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
    occlusion: f32,
    translucency: f32,
    /// Metres by which it may lie within the surface that casts its instance's shadow.
    slack: f32,
    part: u32,
    is_unlit: bool,
    is_highlighted: bool,
    receives_shadows: bool,
}

/// Turns three vertices' directions and blends them as if the mesh itself had been transformed.
fn blend_directions(turn: mat3x3f, a: vec3f, b: vec3f, c: vec3f, weights: vec3f) -> vec3f {
    let none = vec3f();
    return mat3x3f(normalize_or(turn * a, none), normalize_or(turn * b, none), normalize_or(turn * c, none)) * weights;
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
    surface.emissive = part.emissive;
    surface.metallic = part.metallic;
    surface.roughness = part.roughness;
    surface.occlusion = 1.0;
    surface.translucency = part.translucency;
    @if(LEVELS) {
        // In a cross-fade, the finer level casts the shadow.
        let gap = part.gap * f32(has(entry.info, host::FADES_APART));
        surface.slack = (gap + part.error * select(1.25, 0.25, has(entry.info, host::IS_IMPOSTOR))) * vertices::scale_of(record);
    }
    surface.part = part.number;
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

fn resolve(id: u32, pixel: vec2u) -> Surface {
    let entry = lists[slot_of(id)];
    let record = records[entry.record];
    @if(IMPOSTORS) {
        if has(entry.info, host::IS_IMPOSTOR) {
            return resolve_impostor(entry, record, pixel);
        }
    }
    let cluster = load_cluster(entry.cluster);
    let part = load_part(entry.part);
    let at = vertices::vertices_of(entry, record, cluster, triangle_of(id));
    let model = mat3x3f(
        model_position(entry, record, at.x), model_position(entry, record, at.y), model_position(entry, record, at.z),
    );
    let corners = mat3x3f(placed(record, model[0]), placed(record, model[1]), placed(record, model[2]));
    let clip = mat3x4f(to_clip(CAMERA, corners[0]), to_clip(CAMERA, corners[1]), to_clip(CAMERA, corners[2]));
    let weights = vertices::weights_at(clip, pixel, frame.lenses[CAMERA].size);

    var surface = plain_surface(entry, record, part, corners * weights.at);
    let axes = vertices::axes_of(record);
    let handedness = select(1.0, -1.0, vertices::is_mirrored(record));
    let edges = axes * mat2x3f(model[1] - model[0], model[2] - model[0]);
    surface.face = normalize_or(cross(edges[0], edges[1]), surface.to_eye);
    let turn = cofactors(axes) * handedness;
    let blended = blend_directions(turn, vertex_normal(at.x), vertex_normal(at.y), vertex_normal(at.z), weights.at);
    surface.rounded = normalize_or(blended, surface.face);
    surface.normal = surface.rounded;

    let a = vertex_extras(cluster, at.x);
    let b = vertex_extras(cluster, at.y);
    let c = vertex_extras(cluster, at.z);
    // Blending differences keeps an even colour exactly even.
    let painted = a.color.rgb + (b.color.rgb - a.color.rgb) * weights.at.y + (c.color.rgb - a.color.rgb) * weights.at.z;
    surface.color *= painted;

    @if(TEXTURES) {
        if (part.flags >> host::MAPS_SHIFT) != 0u {
            let corner_uvs = mat3x4f(vertex_uvs(cluster, at.x), vertex_uvs(cluster, at.y), vertex_uvs(cluster, at.z));
            let blur = frame.texture_blur;
            let uvs =
                Uvs(corner_uvs * weights.at, corner_uvs * weights.across * blur, corner_uvs * weights.down * blur);
            surface.color *= sample_map(part, host::BASE_COLOR_MAP, uvs).rgb;
            let finish = sample_map(part, host::METALLIC_ROUGHNESS_MAP, uvs);
            surface.roughness *= finish.g;
            surface.metallic *= finish.b;
            surface.occlusion = mix(1.0, sample_map(part, host::OCCLUSION_MAP, uvs).r, part.occlusion_strength);
            surface.emissive *= sample_map(part, host::EMISSIVE_MAP, uvs).rgb;
            if has_map(part, host::NORMAL_MAP) {
                let given = blend_directions(axes, a.tangent.xyz, b.tangent.xyz, c.tangent.xyz, weights.at);
                var tangent = vec4f(given, a.tangent.w * handedness);
                if all(given == vec3f()) {
                    tangent = derived_tangent(part, corner_uvs, edges, surface.normal);
                }
                surface.normal = bump(part, uvs, surface.normal, tangent);
            }
        }
    }

    if has(part.flags, host::DOUBLE_SIDED) && dot(surface.face, surface.to_eye) < 0.0 {
        surface.face = -surface.face;
        surface.rounded = -surface.rounded;
        surface.normal = -surface.normal;
    }
    return surface;
}
