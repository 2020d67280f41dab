// The holes of cut-out materials, for both rasterisers. `mirror/mipmaps.rs` explains why coarser levels, read texel
// by texel, keep the coverage.

import package::bindings::frame;
import package::host;
import package::host::{CAMERA, Cluster, Map, NONE, Part, load_mip};
import package::maths::has;
import package::textures::{has_map, map_of, map_uv, sample_mip};
import package::vertices::{vertex_extras, vertex_uvs};

/// What is the same all over a part: the address of the mask's mips or `NONE`, its flags, the cut-off, and the mip
/// level at which one pixel would cover the whole mask.
fn mask_of(part: Part, view: u32) -> vec4u {
    if (part.flags & 3u) != host::CUTOUT_KIND || !has_map(part, host::BASE_COLOR_MAP) {
        return vec4u(NONE, 0u, bitcast<u32>(part.cutoff), 0u);
    }
    let map = map_of(part, host::BASE_COLOR_MAP);
    let finest = load_mip(map.mips);
    let blur = select(1.0, frame.texture_blur, view == CAMERA);
    let whole = 0.5 * log2(f32(finest.width * finest.height) * blur * blur);
    return vec4u(map.mips, map.flags, bitcast<u32>(part.cutoff), bitcast<u32>(whole));
}

/// A vertex's coordinates in the mask, and its own alpha.
fn masking_of(part: Part, cluster: Cluster, vertex: u32) -> vec3f {
    var uv = vec2f();
    if has_map(part, host::BASE_COLOR_MAP) {
        uv = map_uv(map_of(part, host::BASE_COLOR_MAP), vertex_uvs(cluster, vertex), 1.0);
    }
    return vec3f(uv, vertex_extras(cluster, vertex).color.a);
}

/// `area` is how much of the mask the pixel covers.
fn is_hole(mask: vec4u, masking: vec3f, area: f32) -> bool {
    var alpha = masking.z;
    if mask.x != NONE {
        let last = f32((mask.y >> host::LAST_MASK_SHIFT) & 0xffu);
        let number = u32(clamp(0.5 * log2(max(area, 1e-30)) + bitcast<f32>(mask.w), 0.0, last));
        alpha *= sample_mip(mask.x + number, mask.y, masking.xy, number > 0u || has(mask.y, host::PIXELATED)).a;
    }
    return alpha < bitcast<f32>(mask.z);
}
