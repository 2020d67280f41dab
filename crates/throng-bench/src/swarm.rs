//! Cubes that a kernel moves on a circular wave.

use fastrand::Rng;
use throng::{
    Error, Feed, Gpu, SetId, Strided,
    prelude::*,
    wgpu::{self, util::DeviceExt},
};

const SOURCE: &str = "
@group(0) @binding(0) var<storage, read_write> columns: array<f32>;
@group(0) @binding(1) var<uniform> time: f32;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let count = arrayLength(&columns) / 8u;
    if id.x < count {
        let distance = length(vec2f(columns[3u * id.x], columns[3u * id.x + 2u]));
        columns[3u * id.x + 1u] = columns[7u * count + id.x] + 8.0 * sin(0.07 * distance - 2.0 * time);
    }
}";

/// A GPU feed's rows at rest.
pub struct Swarm {
    set: SetId,
    /// All positions, then all rotations, then all heights at rest.
    columns: Vec<f32>,
}

impl Swarm {
    /// Tumbled at random over a square, with heights that spread by two metres.
    pub(crate) fn new(set: SetId, count: usize, half: f32, rng: &mut Rng) -> Self {
        let mut normal =
            || (-2.0 * (1.0 - rng.f32()).ln()).sqrt() * (std::f32::consts::TAU * rng.f32()).cos();
        let heights: Vec<f32> = (0..count).map(|_| 2.0 * normal()).collect();
        let rotations: Vec<f32> = (0..4 * count).map(|_| normal()).collect();
        let mut across = || (2.0 * rng.f32() - 1.0) * half;
        let positions = heights.iter().flat_map(|&y| [across(), y, across()]).collect();
        Self { set, columns: [positions, rotations, heights].concat() }
    }
}

/// A swarm on a device.
pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    time: wgpu::Buffer,
    count: u32,
}

impl Kernel {
    /// Gives the renderer the swarm's buffer.
    pub fn new(
        swarm: &Swarm,
        Gpu { device, .. }: &Gpu,
        renderer: &mut Renderer,
        scene: &Scene,
    ) -> Result<Self, Error> {
        let buffer = |values: &[f32], usage| {
            device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
                label: None,
                contents: bytemuck::cast_slice(values),
                usage,
            })
        };
        let columns = buffer(&swarm.columns, wgpu::BufferUsages::STORAGE);
        let time = buffer(&[0.0], wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST);
        let count = (swarm.columns.len() / 8) as u32;
        let [positions, rotations] =
            [(0, 12), (12 * u64::from(count), 16)].map(|(offset, stride)| Some(Strided { offset, stride }));
        renderer.feed(scene, swarm.set, Feed { positions, rotations, ..Feed::new(&columns, count) })?;

        let source = wgpu::ShaderSource::Wgsl(SOURCE.into());
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let entries = [(0, &columns), (1, &time)]
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let layout = &pipeline.get_bind_group_layout(0);
        let bindings =
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        Ok(Self { pipeline, bindings, time, count })
    }

    /// Moves the swarm to a time in seconds.
    pub fn record(&self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, time: f64) {
        queue.write_buffer(&self.time, 0, &(time as f32).to_le_bytes());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(self.count.div_ceil(256), 1, 1);
    }
}
