//! The CPU's side of one frame.

use bytemuck::{bytes_of, cast_slice};
use glam::Vec2;

use super::Renderer;
use crate::{
    RenderError, Stats, View,
    gpu::{script::Script, shaders::Flags},
    layout::CASCADES,
    passes::{self, Job},
    plan::{rounds::Plan, runs, shot::Shot},
    shadows::ShadowMaps,
    target::{Canvas, Casters},
};

const ALL_CASCADES: u32 = ((1 << CASCADES) - 1) << 1;

impl Renderer {
    /// The view must have begun a frame on `canvas`.
    pub(super) fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut View,
        shot: Shot,
        canvas: &Canvas,
        casters: Option<Casters>,
    ) -> Result<(), RenderError> {
        let Self { device, settings, scratch, uploader, shadow_maps, .. } = self;
        let (eye, layers, rasterisers) = (shot.camera.position, shot.camera.layers, settings.rasterisers());
        let surfaces =
            view.surfaces.as_mut().ok_or(RenderError::Internal("the view has not begun".into()))?;
        let mut script = Script::default();

        // Bring the mirror up to date.
        let (store, stored, pending) = self.mirror.update(shot.scene, layers, &self.feeds, self.frame)?;
        let patches = store.commit(device, encoder, uploader, pending);
        let patch_bytes: Vec<&[u8]> = patches.iter().map(|patches| cast_slice(patches)).collect();
        scratch.patches.fill(device, encoder, uploader, &mut script, &patch_bytes)?;
        let uploaded_bytes = uploader.sent();

        // Set up the views.
        let mut frame = shot.frame(settings, canvas);
        if settings.culling {
            surfaces.advance_history(&mut frame, eye);
        }
        if shot.sample.is_none() {
            view.anchors.advance(&mut frame, eye);
        }
        view.probe.begin(device, &mut script, &mut frame);
        shadow_maps.take_if(ShadowMaps::is_forgotten);
        let is_shared = shadow_maps.as_ref().is_some_and(|maps| maps.is_shared);
        let mut flags = rasterisers | stored.summary.flags;
        flags |= Flags::SOFTWARE.when(self.is_software);
        flags -= Flags::WIND.when(frame.wind == Vec2::ZERO) | Flags::OUTLINE.when(frame.outline_width == 0);
        let (mut draws_shadows, has_casters) = (false, casters.is_some());
        if let Some(cascades) = shot.cascades(stored, frame.size, settings.shadow_resolution, is_shared) {
            frame.set_cascades(&cascades);
            flags |= Flags::SHADOWS | Flags::SHARED.when(is_shared);
            let maps = shadow_maps.get_or_insert_with(|| {
                ShadowMaps::new(device, rasterisers, settings.shadow_resolution, false)
            });
            maps.bind(&mut script);
            casters.into_iter().for_each(|draw| maps.draw_casters(encoder, &cascades, eye, draw));
            let showing = shot.sample.map(|_| {
                (shot.scene.token(), shot.scene.moment(), *shot.camera, shot.scene.environment.wind, cascades)
            });
            draws_shadows = !shot.is_later_sample() || maps.showing != showing;
            maps.showing = showing;
        }

        // Find the rows that they may see.
        let runs = runs::find(stored, eye, &frame, if draws_shadows { ALL_CASCADES } else { 0 });
        let plan = Plan::new(&runs, rasterisers, settings.scratch_bytes);
        flags |=
            shot.flags(&plan) | (Flags::CUTOUTS | Flags::TEXTURES | Flags::SHAPING).when(settings.precompile);

        // Write the passes down, then encode them.
        store.bind(&mut script);
        surfaces.bind(device, &mut script, flags, frame.sample)?;
        let lists = scratch.bind(device, &mut script, &plan)?;
        scratch.frame.fill(device, encoder, uploader, &mut script, &[bytes_of(&frame)])?;
        scratch.spans.fill(device, encoder, uploader, &mut script, &[cast_slice(&plan.spans)])?;
        let shadows = shadow_maps.as_ref().filter(|_| draws_shadows);
        let job = Job {
            frame: &frame,
            flags,
            store,
            lists: &lists,
            surfaces,
            shadows,
            has_casters,
            precompiles: settings.precompile,
        };
        passes::frame(&mut script, job, &patches, &plan.rounds, canvas);
        let stages = scratch.stages.fit(device, script.stages.len() as u64)?;
        uploader.write(encoder, &stages, 0, &[&script.stages]);

        let held_by_view = surfaces.bytes() + crate::gpu::bytes_of([], view.probe.textures.iter().flatten());
        let stats = Stats {
            frame: view.frames,
            models: shot.scene.models().len() as u64,
            instances: stored.summary.instances,
            draw_calls: script.draw_calls(),
            rounds: plan.rounds.len() as u32,
            uploaded_bytes,
            held_bytes: store.bytes()
                + scratch.bytes()
                + held_by_view
                + shadow_maps.as_ref().map_or(0, ShadowMaps::bytes),
            ..Stats::default()
        };
        view.frames += 1;
        self.player.play(device, encoder, script, stages, self.reporter.timer.as_mut())?;
        view.probe.finish(device, encoder, &frame, shot);
        self.reporter.send(device, encoder, &lists.counters, stats, view.stats.clone());
        Ok(())
    }
}
