//! The frame loop and its clocks.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use throng::{
    DepthOrder, Error, Gpu, Renderer, Settings, Stats, Target, View,
    glam::Quat,
    wgpu::{
        self,
        TextureFormat::{Depth32Float, Rgba8UnormSrgb},
    },
};

use throng_bench::Stage;
use throng_demos::Kernel;

const FRAMES_IN_FLIGHT: usize = 2;

pub struct Bench<'a> {
    gpu: &'a Gpu,
    view: View,
    pub renderer: Renderer,
    pub target: wgpu::Texture,
    depth: Option<wgpu::Texture>,
    kernel: Option<Kernel>,
}

/// Means over the frames of one run.
pub struct Timings {
    /// Wall time, with the wave and the last wait for the GPU.
    pub frame_ms: f64,
    /// The library's calls, and finishing and submitting the encoder.
    pub cpu_ms: f64,
    pub passes: BTreeMap<&'static str, f64>,
    pub last: Stats,
}

impl<'a> Bench<'a> {
    pub fn new(gpu: &'a Gpu, settings: Settings, stage: &Stage) -> Result<Self, Error> {
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, settings)?;
        let kernel =
            stage.swarm.as_ref().map(|swarm| swarm.kernel(gpu, &mut renderer, &stage.scene)).transpose()?;
        let attachment = |format| gpu.texture(stage.size, format, wgpu::TextureUsages::RENDER_ATTACHMENT);
        let (target, depth) = match stage.is_hosted {
            true => (attachment(Rgba8UnormSrgb)?, Some(attachment(Depth32Float)?)),
            false => (gpu.target(stage.size)?, None),
        };
        let mut view = View::with(stage.anti_aliasing);
        view.rays = stage.rays;
        Ok(Self { gpu, view, renderer, target, depth, kernel })
    }

    /// Draws a frame for each time, and waits for the last.
    pub fn play(
        &mut self,
        stage: &mut Stage,
        times: impl IntoIterator<Item = f64>,
    ) -> Result<Timings, Error> {
        let mut in_flight = VecDeque::new();
        let mut reports: Vec<Stats> = Vec::new();
        let (mut frames, mut cpu) = (0u32, Duration::ZERO);
        let start = Instant::now();
        for time in times {
            stage.waves.iter_mut().for_each(|wave| wave.advance(time));
            if in_flight.len() == FRAMES_IN_FLIGHT {
                self.finish(in_flight.pop_front(), &mut reports)?;
            }
            let camera = stage.camera(time);
            let turn = Quat::from_rotation_y(stage.sun_speed / 60.0);
            stage.scene.environment.sun.iter_mut().for_each(|sun| sun.direction = turn * sun.direction);
            let called = Instant::now();
            for wave in &stage.waves {
                stage.scene.edit(wave.set)?.positions(&wave.positions)?;
            }
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            self.kernel.iter().for_each(|kernel| kernel.record(&self.gpu.queue, &mut encoder, time));
            let target = self
                .depth
                .iter()
                .fold(Target::new(&self.target), |target, depth| target.depth(depth, DepthOrder::Reversed));
            self.renderer.render(&mut encoder, &stage.scene, &camera, &mut self.view, target)?;
            in_flight.push_back(self.gpu.queue.submit([encoder.finish()]));
            (frames, cpu) = (frames + 1, cpu + called.elapsed());
        }
        self.finish(in_flight.pop_back(), &mut reports)?;
        let wall = start.elapsed();

        reports.dedup_by_key(|stats| stats.frame);
        let mut passes = BTreeMap::new();
        for (name, time) in reports.iter().flat_map(|stats| &stats.passes) {
            *passes.entry(*name).or_default() += time.as_secs_f64() * 1000.0 / reports.len() as f64;
        }
        let mean_ms = |total: Duration| total.as_secs_f64() * 1000.0 / f64::from(frames);
        Ok(Timings {
            frame_ms: mean_ms(wall),
            cpu_ms: mean_ms(cpu),
            passes,
            last: reports.pop().unwrap_or_default(),
        })
    }

    fn finish(&self, frame: Option<wgpu::SubmissionIndex>, reports: &mut Vec<Stats>) -> Result<(), Error> {
        frame.into_iter().try_for_each(|frame| self.gpu.wait_for(frame))?;
        reports.extend(self.view.stats());
        Ok(())
    }
}
