//! What a live view remembers of its last frame, for motion vectors and temporal anti-aliasing.

use glam::{DVec2, DVec3, Mat4, Vec4};
use throng_scene::{Camera, Environment, Hook, Moment, SceneToken};
use wgpu::BufferUsages;

use crate::{
    RenderError,
    gpu::{self, elastic::Elastic, script::Script},
    layout::{Frame, Record},
    mirror::scenes::Summary,
    plan::{lens, shot::Shot},
};

/// The most records that are kept. A picture has pixels for few more instances than that.
const MOST_RECORDS: u64 = 3 << 20;

/// A hooked set's rank and uniforms.
pub type Uniforms = (u32, [Vec4; Hook::UNIFORMS]);

#[derive(Debug)]
struct Last {
    scene: SceneToken,
    moment: (Moment, f64),
    camera: Camera,
    environment: Environment,
    uniforms: Vec<Uniforms>,
    capacity: u32,
    has_casters: bool,
    rested: u32,
}

#[derive(Debug)]
pub struct Past {
    last: Option<Last>,
    /// Frames since the history began.
    pub frames: u32,
    /// The records and the slots of the hash table that this frame fills, and those of the last.
    tables: [[Elastic; 2]; 2],
}

impl Default for Past {
    fn default() -> Self {
        let table = || {
            ["last frame's records", "last frame's slots"]
                .map(|label| Elastic::new(label, BufferUsages::STORAGE))
        };
        Self { last: None, frames: 0, tables: [table(), table()] }
    }
}

impl Past {
    pub fn forget(&mut self) {
        (self.last, self.frames) = (None, 0);
    }

    /// The offset of this frame's samples from the pixels' centres: Roberts's R₂ sequence, from the middle.
    pub fn jitter(&self) -> DVec2 {
        (DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2) * f64::from(self.frames) + 0.5).fract()
            - 0.5
    }

    /// Tells a frame how the last one looked, and adds that one's uniforms to the frame's own tables. What the host
    /// draws or feeds may change unseen, so with either a view never rests.
    pub fn recall(
        &mut self,
        frame: &mut Frame,
        shot: Shot,
        summary: &Summary,
        has_casters: bool,
        words: &mut Vec<u32>,
    ) {
        let (scene, eye) = (shot.scene, shot.camera.position);
        let last = self.last.take().filter(|last| last.scene == scene.token());
        let camera = last.as_ref().map_or(shot.camera, |last| &last.camera);
        let offset: DVec3 = camera.position - eye;
        frame.past_eye = offset.as_vec3();
        frame.past_from_world = lens::of_camera(camera, frame.size, DVec2::ZERO, 0.0).clip_from_world
            * Mat4::from_translation(-frame.past_eye);
        frame.past_uniforms.x = words.len() as u32 / 4;
        if let Some(last) = &last {
            let time =
                if summary.flags.contains(gpu::shaders::Flags::POSES) { scene.time } else { last.moment.1 };
            let is_same = (last.moment, &last.camera, &last.environment)
                == ((scene.moment(), time), shot.camera, &scene.environment);
            (frame.has_past, frame.past_capacity) = (1, last.capacity);
            frame.rested = if is_same && !summary.has_feeds && !has_casters && !last.has_casters {
                last.rested.saturating_add(1)
            } else {
                0
            };
            for (rank, uniforms) in last.uniforms.iter().filter(|old| {
                summary
                    .uniforms
                    .binary_search_by_key(&old.0, |now| now.0)
                    .is_ok_and(|at| summary.uniforms[at] != **old)
            }) {
                words.extend([*rank; 4].iter().chain(bytemuck::cast_slice(uniforms)));
                frame.past_uniforms.y += 1;
            }
        }
        self.last = Some(Last {
            scene: scene.token(),
            moment: (scene.moment(), scene.time),
            camera: *shot.camera,
            environment: scene.environment.clone(),
            uniforms: summary.uniforms.clone(),
            capacity: 0,
            has_casters,
            rested: frame.rested,
        });
    }

    /// Binds the last frame's table, and an empty one for up to so many records.
    pub fn bind(
        &mut self,
        device: &wgpu::Device,
        script: &mut Script,
        frame: &mut Frame,
        records: u64,
    ) -> Result<(), RenderError> {
        let most = MOST_RECORDS.min(gpu::binding_limit(device) / size_of::<Record>() as u64);
        let capacity = records.clamp(32, most);
        self.tables.swap(0, 1);
        let [[records, slots], [past_records, past_slots]] = &mut self.tables;
        script.bind_buffer("kept_records", &records.fit(device, capacity * size_of::<Record>() as u64)?);
        script.bind_buffer("past_records", &past_records.held(device)?);
        let slot_bytes = 8 * capacity.next_power_of_two();
        let slots = slots.fit(device, slot_bytes)?;
        script.bind_buffer("kept_slots", &slots);
        script.bind_buffer("past_slots", &past_slots.held(device)?);
        script.clear(&slots, 0..slot_bytes);
        frame.kept_capacity = capacity as u32;
        self.last.iter_mut().for_each(|last| last.capacity = capacity as u32);
        self.frames = self.frames.wrapping_add(1);
        Ok(())
    }

    pub fn bytes(&self) -> u64 {
        self.tables.iter().flatten().map(Elastic::bytes).sum()
    }
}
