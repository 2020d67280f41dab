//! Memory that lasts one frame, which all views of a renderer share.

use glam::DVec3;
use throng_scene::Revision;
use wgpu::{BufferUsages, TextureUsages};

use crate::{
    RenderError,
    gpu::{
        self,
        elastic::{Elastic, PATIENCE},
        pipelines::DEPTH_FORMAT,
        script::Script,
        shaders::Flags,
    },
    layout::{Commands, Entry, MARKS_AT, Record},
    plan::{
        cascades::Cascades,
        rounds::{Plan, Round},
    },
};

/// The buffers that passes name directly. The rest are only bound.
#[derive(Debug)]
pub struct Lists {
    pub counters: wgpu::Buffer,
    pub commands: wgpu::Buffer,
}

#[derive(Debug)]
pub struct Scratch {
    pub records: Elastic,
    lists: Elastic,
    counters: Elastic,
    commands: Elastic,
    pub spans: Elastic,
    pub frame: Elastic,
    pub stages: Elastic,
}

impl Default for Scratch {
    fn default() -> Self {
        let storage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        Self {
            records: Elastic::new("records", storage),
            lists: Elastic::new("lists", storage),
            counters: Elastic::new("counters", storage),
            commands: Elastic::new("commands", storage | BufferUsages::UNIFORM | BufferUsages::INDIRECT),
            spans: Elastic::new("spans", storage),
            frame: Elastic::new("frame", BufferUsages::UNIFORM),
            stages: Elastic::new("stages", BufferUsages::UNIFORM),
        }
    }
}

impl Scratch {
    /// Makes room for the largest round, and binds it.
    pub fn bind(
        &mut self,
        device: &wgpu::Device,
        script: &mut Script,
        plan: &Plan,
    ) -> Result<Lists, RenderError> {
        let most = |count: fn(&Round) -> u32, size: usize| {
            u64::from(plan.rounds.iter().map(count).max().unwrap_or(0)) * size as u64
        };
        let mut bind = |elastic: &mut Elastic, bytes| {
            let buffer = elastic.fit(device, bytes)?;
            script.bind_buffer(elastic.label(), &buffer);
            Ok::<_, RenderError>(buffer)
        };
        bind(&mut self.records, most(|round| round.records, size_of::<Record>()))?;
        bind(&mut self.lists, most(Round::list_end, size_of::<Entry>()))?;
        let counters = most(|round| MARKS_AT + 2 * (round.instance_groups() + round.cluster_groups()), 4);
        Ok(Lists {
            counters: bind(&mut self.counters, counters)?,
            commands: bind(&mut self.commands, size_of::<Commands>() as u64)?,
        })
    }

    pub fn bytes(&self) -> u64 {
        let Self { records, lists, counters, commands, spans, frame, stages } = self;
        [records, lists, counters, commands, spans, frame, stages].map(Elastic::bytes).iter().sum()
    }
}

/// Everything that decides what the shadow maps show.
pub type Shadowing = (Revision, DVec3, Cascades);

/// The four cascades side by side, once for each rasteriser in use.
#[derive(Debug)]
pub struct ShadowMaps {
    pub buffer: Option<wgpu::Buffer>,
    pub texture: Option<wgpu::TextureView>,
    /// What they hold, so that a frame in which nothing moves need not draw them.
    pub showing: Option<Shadowing>,
    idle_frames: u32,
}

impl ShadowMaps {
    pub fn new(device: &wgpu::Device, rasterisers: Flags, side: u32) -> Self {
        let (label, storage) = ("shadow maps", BufferUsages::STORAGE | BufferUsages::COPY_DST);
        let attachment = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        Self {
            buffer: rasterisers
                .contains(Flags::COMPUTE)
                .then(|| gpu::buffer(device, label, 4 * u64::from(side).pow(2), storage)),
            texture: rasterisers.contains(Flags::HARDWARE).then(|| {
                gpu::texture(device, label, [side, side, 1], DEPTH_FORMAT, attachment)
                    .create_view(&Default::default())
            }),
            showing: None,
            idle_frames: 0,
        }
    }

    /// Counts a frame, and says whether the maps have gone unused for long enough to be freed.
    pub fn is_forgotten(&mut self) -> bool {
        self.idle_frames += 1;
        self.idle_frames > PATIENCE
    }

    pub fn bind(&mut self, script: &mut Script) {
        self.idle_frames = 0;
        self.buffer.iter().for_each(|buffer| script.bind_buffer("shadow_depths", buffer));
        self.texture.iter().for_each(|texture| script.bind_texture("shadow_map", texture));
    }

    pub fn bytes(&self) -> u64 {
        gpu::bytes_of(&self.buffer, &self.texture)
    }
}
