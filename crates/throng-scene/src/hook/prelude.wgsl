// What every hook is given.

struct Instance {
    // Its row of `Instances::data`, or zeros.
    data: vec4f,
    // Its origin in the world.
    position: vec3f,
    row: u32,
    // Its set's, from `SetMut::uniforms`.
    uniforms: array<vec4f, 8>,
}

// In the model's space. Changes to `position` and `normal` count.
struct Vertex {
    position: vec3f,
    // Zero if the mesh has none.
    normal: vec3f,
    uv: vec2f,
    color: vec4f,
}

// Changes to all but the first three count.
struct Surface {
    // In the world.
    position: vec3f,
    // In the model's space.
    local: vec3f,
    uv: vec2f,
    // In the world.
    normal: vec3f,
    color: vec3f,
    // It means what the material's alpha mode says.
    alpha: f32,
    emissive: vec3f,
    metallic: f32,
    roughness: f32,
}
