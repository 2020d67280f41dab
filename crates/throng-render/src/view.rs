use std::sync::{Arc, Mutex, PoisonError};

use crate::{
    Outputs, Pick, Region, RenderError, Sample, Stats, Target,
    pick::probe::Probe,
    plan::anchors::Anchors,
    surfaces::{Identity, Surfaces},
    target::Canvas,
};

/// One picture that is drawn again and again, such as a window or a mirror.
///
/// A view remembers what hid what in its last frame, which makes the next one faster and never changes how
/// it looks, and where its camera has been, which keeps levels of detail from switching back and forth. It follows
/// its target's size by itself, and its camera may jump at any time.
#[derive(Debug, Default)]
pub struct View {
    pub(crate) surfaces: Option<Surfaces>,
    canvas: Option<Canvas>,
    pub(crate) probe: Probe,
    pub(crate) anchors: Anchors,
    /// The renderer's frame in which the view was last drawn.
    pub(crate) drawn_in: Option<u64>,
    /// The sample that may follow the last one.
    next_sample: Option<Sample>,
    pub(crate) frames: u64,
    pub(crate) stats: Arc<Mutex<Option<Stats>>>,
}

impl View {
    /// A view that holds no GPU memory until it is drawn.
    pub fn new() -> Self {
        Self::default()
    }

    /// The figures of the latest frame that the GPU has finished. They arrive when the device is polled or
    /// more work is submitted.
    pub fn stats(&self) -> Option<Stats> {
        self.stats.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Asks what the next frame shows in a region. Nothing waits for the answer.
    pub fn pick(&mut self, region: Region) -> Pick {
        self.probe.ask(region)
    }

    /// Sets whether frames write [`outputs`](Self::outputs), which take 32 bytes a pixel.
    pub fn keep_outputs(&mut self, keeps: bool) {
        self.probe.keeps_outputs = keeps;
    }

    /// The ids, normals and depths of the frame last recorded, if they are [kept](Self::keep_outputs). The
    /// textures are replaced when the view's size changes.
    pub fn outputs(&self) -> Option<Outputs> {
        self.probe.outputs()
    }

    /// Gets ready to draw a frame, or one sample of an export, with a renderer's `identity`.
    pub(crate) fn begin(
        &mut self,
        device: &wgpu::Device,
        identity: Identity,
        target: &Target,
        sample: Option<Sample>,
    ) -> Result<Canvas, RenderError> {
        // Textures of different wgpu instances can compare as equal.
        let is_same_renderer = self.surfaces.as_ref().is_some_and(|surfaces| surfaces.identity == identity);
        let canvas = Canvas::new(target, self.canvas.take().filter(|_| is_same_renderer))?;
        self.canvas = Some(canvas.clone());
        self.surfaces.take_if(|surfaces| (surfaces.identity, surfaces.size) != (identity, canvas.size()));
        let follows = self.surfaces.is_some() && sample == self.next_sample;
        if self.surfaces.is_none() {
            (self.surfaces, self.drawn_in) = (Some(Surfaces::new(device, identity, canvas.size())?), None);
            self.probe.textures = None;
        }
        if !follows && sample.is_some_and(|sample| sample.index > 0) {
            return Err(RenderError::SampleOrder);
        }
        self.next_sample = sample.and_then(Sample::next);
        Ok(canvas)
    }
}
