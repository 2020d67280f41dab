//! The frame loop and its clocks.

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use throng::{Error, Gpu, Renderer, Settings, Stats, View, wgpu};

use throng_bench::Stage;

const FRAMES_IN_FLIGHT: usize = 2;

pub struct Bench<'a> {
    gpu: &'a Gpu,
    view: View,
    pub renderer: Renderer,
    pub target: wgpu::Texture,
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
    pub fn new(gpu: &'a Gpu, settings: Settings, size: [u32; 2]) -> Result<Self, Error> {
        let renderer = Renderer::new(&gpu.device, &gpu.queue, settings)?;
        Ok(Self { gpu, view: View::new(), renderer, target: gpu.target(size)? })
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
            let called = Instant::now();
            for wave in &stage.waves {
                stage.scene.edit(wave.set)?.positions(&wave.positions)?;
            }
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            self.renderer.render(&mut encoder, &stage.scene, &camera, &mut self.view, &self.target)?;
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
