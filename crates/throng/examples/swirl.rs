//! 100,000 cubes that a compute kernel places. The CPU never sees a row.
//!
//! `cargo run --release --example swirl -- OUT.png`

use throng::{Feed, Gpu, prelude::*, wgpu};

const COUNT: u32 = 100_000;

const KERNEL: &str = "
@group(0) @binding(0) var<storage, read_write> rows: array<ThrongInstance>;
@group(0) @binding(1) var<uniform> time: f32;

@compute @workgroup_size(100)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let chance = vec3f((vec3u(id.x) * vec3u(0xd1b54a33u, 0xabc98389u, 0x8cb92ba7u)) >> vec3u(8u)) / 16777216.0;
    let radius = 1.0 + 19.0 * chance.x;
    let angle = f32(id.x % 3u) * 2.094 + radius * 0.3 + chance.y * chance.y + time * 4.0 / radius;
    let out = vec3f(cos(angle), 0.0, sin(angle));
    let at = out * radius + vec3f(0.0, (chance.z - 0.5) * 8.0 / (1.0 + radius * 0.4), 0.0);
    let transform = mat4x4f(vec4f(out * 0.08, 0.0), vec4f(0.0, 0.08, 0.0, 0.0), vec4f(-out.z, 0.0, out.x, 0.0) * 0.2, vec4f(at, 1.0));
    rows[id.x] = ThrongInstance(transform, mix(vec3f(1.0, 0.55, 0.1), vec3f(0.1, 0.35, 1.0), chance.x));
}";

fn main() -> Result<(), throng::Error> {
    let gpu @ Gpu { device, queue } = &Gpu::open()?;
    let buffer = |size, usage| {
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    };
    let rows = buffer(u64::from(COUNT) * Feed::INSTANCE_BYTES, wgpu::BufferUsages::STORAGE);
    let time = buffer(4, wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
    let source = wgpu::ShaderSource::Wgsl([Feed::WGSL, KERNEL].concat().into());
    let kernel = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let entries = [(0, &rows), (1, &time)]
        .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
    let layout = &kernel.get_bind_group_layout(0);
    let bindings =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });

    let mut scene = Scene::new();
    scene.environment.background = Vec4::new(0.005, 0.005, 0.015, 1.0);
    let cube = scene.add_model(Mesh::cube());
    let swirl = scene.add_feed(cube)?;
    let mut renderer = Renderer::new(device, queue, Settings::default())?;
    renderer.feed(&scene, swirl, Feed::of_instances(&rows, COUNT))?;

    let (mut view, target) = (View::new(), gpu.target([640, 360])?);
    let camera = Camera::looking_at([0.0, 22.0, 32.0], [0.0, -2.0, 0.0]);
    for frame in 0..3u8 {
        queue.write_buffer(&time, 0, &(f32::from(frame) / 60.0).to_le_bytes());
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&kernel);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(COUNT / 100, 1, 1);
        drop(pass);
        renderer.render(&mut encoder, &scene, &camera, &mut view, &target)?;
        queue.submit([encoder.finish()]);
    }
    Ok(gpu.read(&target)?.save(std::env::args().nth(1).unwrap_or("swirl.png".into()))?)
}
