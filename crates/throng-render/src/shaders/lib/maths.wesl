import package::host::GROUPS_ACROSS;

const PI: f32 = 3.14159265;
const GOLDEN_ANGLE: f32 = 2.39996323;
/// A little less than half precision holds.
const MOST_HALF: f32 = 65000.0;

/// A workgroup's number in a dispatch that was folded into rows, to stay within the limit on one side.
fn group_number(group: vec3u) -> u32 {
    return group.y * GROUPS_ACROSS + group.x;
}

/// The arguments of such a dispatch.
fn folded(groups: u32) -> vec4u {
    return vec4u(min(groups, GROUPS_ACROSS), (groups + GROUPS_ACROSS - 1u) / GROUPS_ACROSS, 1u, 0u);
}

fn has(flags: u32, flag: u32) -> bool {
    return (flags & flag) != 0u;
}

fn greatest(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn least(v: vec3f) -> f32 {
    return min(v.x, min(v.y, v.z));
}

fn sum(v: vec3f) -> f32 {
    return v.x + v.y + v.z;
}

fn brightness_of(color: vec3f) -> f32 {
    return dot(color, vec3f(0.3, 0.55, 0.15));
}

/// Two axes across a direction, and the direction: a rotation (Duff and others, 2017).
fn axes_around(n: vec3f) -> mat3x3f {
    let side = select(1.0, -1.0, n.z < 0.0);
    let a = -1.0 / (side + n.z);
    let b = n.x * n.y * a;
    return mat3x3f(vec3f(1.0 + side * n.x * n.x * a, side * b, -side * n.x), vec3f(b, side + n.y * n.y * a, -n.y), n);
}

/// Rounds what is not negative to half precision by chance, since the hardware's rounding would add up over frames.
fn halved_by_chance(value: vec4f, chance: u32) -> vec4f {
    return bitcast<vec4f>((bitcast<vec4u>(max(value, vec4f())) + (chance >> 19u)) & vec4u(0xffffe000u));
}

/// Safe for vectors whose squares would overflow or vanish.
fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let size = greatest(abs(v));
    return select(fallback, normalize(v / size), size > 1e-30 && size < 1e37);
}

/// Compares bits, which no compiler may assume to be a number's.
fn is_moderate(values: vec4f) -> bool {
    return all((bitcast<vec4u>(values) & vec4u(0x7fffffffu)) < vec4u(bitcast<u32>(1e30f)));
}

/// The least `n` for which `2^n >= value`.
fn ceil_log2(value: u32) -> u32 {
    return select(firstLeadingBit(value - 1u) + 1u, 0u, value <= 1u);
}

/// The matrix that turns normals, up to a factor. Unlike the inverse, it exists for flattening matrices too.
fn cofactors(axes: mat3x3f) -> mat3x3f {
    let m = axes * (1.0 / max(greatest(abs(axes[0]) + abs(axes[1]) + abs(axes[2])), 1e-30));
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

/// A view's unit vectors to the right and up. A shifted lens, as a tile has, adds a share of the last row to the first two.
fn screen_axes(clip_from_world: mat4x4f) -> mat2x3f {
    let rows = transpose(clip_from_world);
    let forward = rows[3].xyz;
    let right = rows[0].xyz - forward * dot(rows[0].xyz, forward);
    let up = rows[1].xyz - forward * dot(rows[1].xyz, forward);
    return mat2x3f(normalize(right), normalize(up));
}

/// From normalised device coordinates to pixels right and down.
fn pixel_from_ndc(ndc: vec2f, size: vec2f) -> vec2f {
    return (ndc * vec2f(0.5, -0.5) + 0.5) * size;
}

fn ndc_from_pixel(pixel: vec2f, size: vec2f) -> vec2f {
    return pixel / size * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0);
}
