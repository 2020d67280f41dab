//! What needs a process of its own, because it measures or uses up all its memory. The parts run one after another.
//!
//! Not part of the usual run. `THRONG_FRAMES` sets the length of the long run.

mod churn;
mod exhaustion;
#[expect(dead_code, reason = "the picture tests use the rest")]
#[path = "../pictures/scenes.rs"]
mod scenes;

use throng::{Gpu, RenderError, prelude::*, wgpu};

#[global_allocator]
static MEMORY: cap::Cap<std::alloc::System> = cap::Cap::new(std::alloc::System, usize::MAX);

/// GPU memory comes in blocks of this size.
const BLOCK: u64 = 256 << 20;

#[test]
fn a_long_run_leaks_nothing_and_a_renderer_outlasts_running_out_of_memory() {
    let frames = std::env::var("THRONG_FRAMES").map_or(1200, |text| text.parse().unwrap());
    churn::memory_stays_flat(&open(), frames);
    churn::a_growing_list_leaves_nothing_behind(&open());
    churn::staging_memory_goes_right_after_a_load_and_stays_if_loads_recur(&open());
    churn::a_removed_feed_leaves_nothing_behind(&open());
    exhaustion::every_allocation_may_fail(&open());
}

fn open() -> Gpu {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let memory_hints = wgpu::MemoryHints::Manual { suballocated_device_memory_block_size: BLOCK..BLOCK };
    let descriptor = wgpu::DeviceDescriptor { memory_hints, ..throng::device_descriptor(&adapter) };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Gpu { device, queue }
}

/// Submits the encoder even if the frame has failed, as a host does that has passes of its own in it.
fn draw(
    gpu: &Gpu,
    (renderer, view): (&mut Renderer, &mut View),
    (scene, camera): (&Scene, &Camera),
    target: &wgpu::Texture,
) -> Result<(), RenderError> {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let drawn = renderer.render(&mut encoder, scene, camera, view, target);
    gpu.wait_for(gpu.queue.submit([encoder.finish()])).unwrap();
    drawn
}
