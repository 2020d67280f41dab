use std::sync::{
    Arc,
    atomic::{AtomicBool, AtomicU64, Ordering},
};

use glam::DVec2;
use throng_scene::{Camera, Scene};

use crate::{
    RenderError, Sample, Settings, Stats, Tier, View,
    gpu::{
        script::{Player, Script},
        shaders::Flags,
        upload::Uploader,
    },
    layout::{CASCADES, Frame, Lens, VIEWS},
    mirror::Mirror,
    passes::{self, Job, Target},
    plan::{cascades::Cascades, lens, rounds::Plan, runs},
    report::Reporter,
    scratch::{Scratch, ShadowMaps},
};

/// Two units in the last place of a depth.
const NUDGE: f32 = 2.0 * f32::EPSILON;

/// Draws scenes on a device that the host owns.
///
/// It keeps a copy of each scene that it has drawn, uploads only what changes, and frees the copy once the
/// scene is dropped. It records into the host's encoder and never submits or waits. Submit encoders in the
/// order in which they were recorded.
#[derive(Debug)]
pub struct Renderer {
    device: wgpu::Device,
    settings: Settings,
    number: u64,
    mirror: Mirror,
    pub(crate) scratch: Scratch,
    shadow_maps: Option<ShadowMaps>,
    uploader: Uploader,
    player: Player,
    reporter: Reporter,
    /// Set when recorded uploads will never happen, so that the mirror cannot be trusted.
    is_stale: Arc<AtomicBool>,
}

/// Raises a flag if it is dropped before it has been cleared.
struct Alarm(Option<Arc<AtomicBool>>);

impl Alarm {
    fn clear(mut self) {
        self.0 = None;
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        self.0.iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
    }
}

/// The arguments of one frame.
#[derive(Clone, Copy)]
struct Shot<'a> {
    scene: &'a Scene,
    camera: &'a Camera,
    texture: &'a wgpu::Texture,
    /// `None` for a live frame.
    sample: Option<Sample>,
}

impl Renderer {
    /// Fails if the device lacks what the settings need. Shaders are compiled when frames first need them.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, settings: Settings) -> Result<Self, RenderError> {
        static RENDERERS: AtomicU64 = AtomicU64::new(0);
        let settings = settings.on(device)?;
        Ok(Self {
            device: device.clone(),
            settings,
            number: RENDERERS.fetch_add(1, Ordering::Relaxed),
            mirror: Mirror::new(device, settings.page_bytes),
            scratch: Scratch::default(),
            shadow_maps: None,
            uploader: Uploader::new(device),
            player: Player::default(),
            reporter: Reporter::new(device, queue, settings.timing),
            is_stale: Arc::default(),
        })
    }

    /// The tier in use.
    pub fn tier(&self) -> Tier {
        self.settings.tier.unwrap_or(Tier::Portable)
    }

    /// Records a live frame, of one sample a pixel, that fills the first level of `target`.
    ///
    /// The target needs the usage `RENDER_ATTACHMENT`, or `STORAGE_BINDING` if it is `Rgba8Unorm`, which is
    /// faster. Float formats receive linear colour, and all others sRGB. Alpha is straight.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        camera: &Camera,
        view: &mut View,
        target: &wgpu::Texture,
    ) -> Result<(), RenderError> {
        self.guarded(encoder, view, Shot { scene, camera, texture: target, sample: None })
    }

    /// Records one of [`Sample::all`], and fills `target` with the mean of the samples so far.
    ///
    /// An export depends on no earlier frame and is the same every time. Where depths are exactly equal, the
    /// earlier set wins, then the earlier row, then the earlier triangle.
    pub fn export(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        camera: &Camera,
        view: &mut View,
        target: &wgpu::Texture,
        sample: Sample,
    ) -> Result<(), RenderError> {
        self.guarded(encoder, view, Shot { scene, camera, texture: target, sample: Some(sample) })
    }

    /// Starts the mirror afresh after a frame that failed half way, or whose encoder was dropped.
    fn guarded(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        shot: Shot,
    ) -> Result<(), RenderError> {
        shot.camera.validate()?;
        shot.scene.environment.validate()?;
        if self.is_stale.swap(false, Ordering::Relaxed) {
            (self.mirror, self.shadow_maps) = (Mirror::new(&self.device, self.settings.page_bytes), None);
        }
        let alarm = Alarm(Some(self.is_stale.clone()));
        let recorded = self.record(encoder, view, shot);
        self.uploader.finish(encoder);
        recorded?;
        encoder.on_submitted_work_done(move || alarm.clear());
        Ok(())
    }

    fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        shot: Shot,
    ) -> Result<(), RenderError> {
        let Self { device, settings, scratch, uploader, .. } = self;
        let (eye, rasterisers) = (shot.camera.position, settings.rasterisers());
        let (surfaces, target) = view.begin(device, (self.number, rasterisers), shot.texture, shot.sample)?;
        let (store, stored) = self.mirror.update(device, encoder, uploader, shot.scene)?;
        let uploaded_bytes = uploader.sent();

        let mut script = Script::default();
        let mut frame = shot.uniform(settings, &target);
        if settings.culling {
            surfaces.advance_history(&mut frame, eye);
        }
        let sun = shot.scene.environment.sun;
        let cascades = sun.and_then(|sun| {
            Cascades::fit(&sun, shot.camera, frame.size, &stored.bounds, settings.shadow_resolution)
        });
        let has_shadows = cascades.is_some();
        self.shadow_maps.take_if(|maps| maps.is_forgotten());
        let shadows = cascades.and_then(|cascades| {
            frame.set_cascades(&cascades);
            let maps = self
                .shadow_maps
                .get_or_insert_with(|| ShadowMaps::new(device, rasterisers, frame.shadow_side));
            maps.bind(&mut script);
            let showing = Some((shot.scene.revision(), eye, cascades));
            (std::mem::replace(&mut maps.showing, showing.clone()) != showing).then_some(&*maps)
        });

        let lenses = settings.culling.then_some(&frame.lenses[..VIEWS as usize]);
        let runs =
            runs::find(stored, eye, lenses, if shadows.is_some() { ((1 << CASCADES) - 1) << 1 } else { 0 });
        let plan = Plan::new(&runs, eye, rasterisers, settings.scratch_bytes);
        let flags = rasterisers | stored.flags | Flags::SHADOWS.when(has_shadows) | shot.flags(&plan);

        store.bind(&mut script);
        surfaces.bind(device, &mut script, flags, frame.sample)?;
        let lists = scratch.bind(device, &mut script, &plan)?;
        script.bind_buffer(
            "frame",
            &scratch.frame.fill(device, encoder, uploader, bytemuck::bytes_of(&frame))?,
        );
        script.bind_buffer(
            "spans",
            &scratch.spans.fill(device, encoder, uploader, bytemuck::cast_slice(&plan.spans))?,
        );
        passes::frame(
            &mut script,
            Job { frame: &frame, flags, store, lists: &lists, surfaces, shadows },
            &plan.rounds,
            &target,
        );
        let stages = scratch.stages.fill(device, encoder, uploader, &script.stages)?;

        let stats = Stats {
            models: shot.scene.models().len() as u64,
            instances: stored.instances,
            draw_calls: script
                .programs()
                .filter(|program| ["raster", "draw"].contains(&program.shader))
                .count() as u32,
            rounds: plan.rounds.len() as u32,
            uploaded_bytes,
            held_bytes: store.bytes()
                + scratch.bytes()
                + surfaces.bytes()
                + self.shadow_maps.as_ref().map_or(0, ShadowMaps::bytes),
            frame: view.frames,
            ..Stats::default()
        };
        view.frames += 1;
        self.player.play(device, encoder, script, stages, self.reporter.timer.as_mut())?;
        self.reporter.send(device, encoder, &lists.counters, stats, view.stats.clone());
        Ok(())
    }
}

impl Shot<'_> {
    fn uniform(&self, settings: &Settings, target: &Target) -> Frame {
        let lens =
            lens::of_camera(self.camera, target.size(), self.sample.map_or(DVec2::ZERO, Sample::offset));
        let lens = Lens { nudge: if self.sample.is_some() { 0.0 } else { NUDGE }, ..lens };
        Frame {
            culling: settings.culling.into(),
            compute_limit: settings.compute_limit.map_or(-1.0, |limit| limit.min(f32::MAX)),
            texture_blur: self.sample.map_or(1.0, Sample::texture_blur),
            sample: self.sample.map_or(0, |sample| sample.index),
            encodes_srgb: target.needs_encoding().into(),
            white: if target.is_float() { f32::MAX } else { 1.0 },
            ..Frame::new(self.camera, lens, target.size(), &self.scene.environment)
        }
    }

    fn flags(&self, plan: &Plan) -> Flags {
        let Some(sample) = self.sample else { return Flags::empty() };
        let seen_rounds = plan.rounds.iter().filter(|round| round.has_camera).count();
        Flags::EXPORT | Flags::KEYS.when(seen_rounds > 1) | Flags::SAMPLES.when(sample.count > 1)
    }
}
