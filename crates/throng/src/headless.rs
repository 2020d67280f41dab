use crate::{Camera, Error, Gpu, Picture, Renderer, Sample, Scene, Settings, Stats, View};

/// Turns scenes into pictures, with no window. Later pictures of a scene upload only what has changed.
#[derive(Debug)]
pub struct Headless {
    /// Samples for each pixel. More give smoother edges; 1 gives none.
    pub samples: u32,
    gpu: Gpu,
    renderer: Renderer,
    view: View,
}

impl Headless {
    /// The default of [`samples`](Self::samples).
    pub const SAMPLES: u32 = 8;

    /// Opens the fastest adapter.
    pub fn new(settings: Settings) -> Result<Self, Error> {
        Self::on(Gpu::open()?, settings)
    }

    /// Uses a device that is open already.
    pub fn on(gpu: Gpu, settings: Settings) -> Result<Self, Error> {
        let renderer = Renderer::new(&gpu.device, &gpu.queue, settings)?;
        Ok(Self { samples: Self::SAMPLES, gpu, renderer, view: View::new() })
    }

    /// Draws a picture of `[width, height]` and waits for it. The same input gives the same bytes.
    pub fn render(&mut self, scene: &Scene, camera: &Camera, size: [u32; 2]) -> Result<Picture, Error> {
        // Running out of memory makes every later use of the resource invalid, so both kinds are caught.
        let invalid = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let memory = self.gpu.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let picture = self.draw(scene, camera, size);
        match [memory.pop(), invalid.pop()].map(pollster::block_on) {
            [Some(error), _] | [_, Some(error)] => Err(Error::device(error)),
            _ => picture,
        }
    }

    /// The figures of the last picture's last sample.
    pub fn stats(&self) -> Option<Stats> {
        self.view.stats()
    }

    fn draw(&mut self, scene: &Scene, camera: &Camera, size: [u32; 2]) -> Result<Picture, Error> {
        let target = self.gpu.target(size)?;
        let mut previous = None;
        for sample in Sample::all(self.samples) {
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            self.renderer.export(&mut encoder, scene, camera, &mut self.view, &target, sample)?;
            if let Some(submission) = previous.replace(self.gpu.queue.submit([encoder.finish()])) {
                self.gpu.wait_for(submission)?;
            }
        }
        self.gpu.read(&target)
    }
}

/// Draws one anti-aliased picture of `[width, height]` at default settings. For several, keep a [`Headless`].
pub fn render(scene: &Scene, camera: &Camera, size: [u32; 2]) -> Result<Picture, Error> {
    Headless::new(Settings::default())?.render(scene, camera, size)
}
