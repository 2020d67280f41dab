//! The textures and buffers of one view's size.

mod optional;

use std::collections::HashMap;

use glam::{DVec3, Mat4, UVec2};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::{
    RenderError,
    gpu::{self, pipelines::DEPTH_FORMAT, script::Script, shaders::Flags},
    layout::{CAMERA, FROZEN, Frame, HISTORY, Lens},
    passes::pyramid,
};

/// Tells renderers apart, and says which rasterisers one uses.
pub type Identity = (u64, Flags);

#[derive(Debug)]
pub struct Surfaces {
    pub identity: Identity,
    pub size: UVec2,
    /// The compute rasteriser's ids and depths.
    pub visibility: Option<wgpu::Buffer>,
    /// The hardware rasteriser's ids and depths.
    pub attachments: Option<[wgpu::TextureView; 2]>,
    radiance: wgpu::TextureView,
    /// Two pyramids, which frames use in turn.
    pyramids: wgpu::Buffer,
    /// The camera's lens and position when the newer pyramid was built, and where that starts.
    history: Option<(Lens, DVec3, u32)>,
    winners: Option<wgpu::Buffer>,
    pub claims: Option<wgpu::Buffer>,

    /// Sums of samples, which are read and written in turn.
    sums: Option<[wgpu::TextureView; 2]>,
    /// Those that only some frames need, by name.
    optional: HashMap<&'static str, wgpu::TextureView>,
    /// Each layer of the one called `layers`.
    pub layers: Vec<wgpu::TextureView>,
}

const STORAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_DST);

fn per_pixel(
    device: &wgpu::Device,
    label: &'static str,
    size: UVec2,
    bytes: u64,
) -> Result<wgpu::Buffer, RenderError> {
    let (pixels, most) = (size.as_u64vec2().element_product(), gpu::binding_limit(device) / bytes);
    if pixels > most {
        return Err(RenderError::TooManyPixels { size: size.into(), most });
    }
    gpu::buffer(device, label, pixels * bytes, STORAGE)
}

impl Surfaces {
    pub fn new(device: &wgpu::Device, identity: Identity, size: UVec2) -> Result<Self, RenderError> {
        let attachment =
            |label, format| gpu::image(device, label, size, 1, format, TextureUsages::RENDER_ATTACHMENT);
        let attachments = || {
            Ok::<_, RenderError>([
                attachment("ids", TextureFormat::R32Uint)?,
                attachment("depths", DEPTH_FORMAT)?,
            ])
        };
        Ok(Self {
            identity,
            size,
            visibility: identity
                .1
                .contains(Flags::COMPUTE)
                .then(|| per_pixel(device, "visibility", size, 8))
                .transpose()?,
            pyramids: per_pixel(device, "pyramids", UVec2::new(pyramid::levels(size).1, 2), 4)?,
            attachments: identity.1.contains(Flags::HARDWARE).then(attachments).transpose()?,
            radiance: gpu::image(
                device,
                "radiance",
                size,
                1,
                TextureFormat::Rgba16Float,
                TextureUsages::STORAGE_BINDING,
            )?,
            history: None,
            winners: None,
            claims: None,
            optional: HashMap::new(),
            layers: Vec::new(),
            sums: None,
        })
    }

    /// Tells a frame where its pyramids are, and takes note that it will build one. A frame whose culling `is_frozen` draws
    /// only what the last one that was not could see.
    pub fn advance_history(&mut self, frame: &mut Frame, eye: DVec3, is_frozen: bool) {
        let (levels, cells) = pyramid::levels(self.size);
        frame.pyramid_levels = levels;
        if let Some((lens, old_eye, start)) = self.history {
            let clip_from_world = lens.clip_from_world * Mat4::from_translation((eye - old_eye).as_vec3());
            frame.lenses[HISTORY as usize] = Lens { clip_from_world, ..lens };
            (frame.has_history, frame.pyramid_before, frame.pyramid_now) = (1, start, cells - start);
            if is_frozen {
                let own = &mut frame.lenses[CAMERA as usize];
                let moved =
                    lens.planes.map(|plane| plane.with_w(plane.dot((eye - old_eye).as_vec3().extend(1.0))));
                own.planes[own.plane_count as usize..][..lens.plane_count as usize]
                    .copy_from_slice(&moved[..lens.plane_count as usize]);
                (own.plane_count, frame.has_history) = (own.plane_count + lens.plane_count, FROZEN);
                return;
            }
        }
        self.history = Some((frame.lenses[CAMERA as usize], eye, frame.pyramid_now));
    }

    /// Binds every surface, after making those that only some frames need, or freeing them.
    pub fn bind(
        &mut self,
        device: &wgpu::Device,
        script: &mut Script,
        flags: Flags,
        sample: u32,
    ) -> Result<(), RenderError> {
        if !flags.contains(Flags::EXPORT) {
            (self.winners, self.sums) = (None, None);
        } else if self.winners.is_none() {
            self.winners = Some(per_pixel(device, "winners", self.size, 4)?);
        }
        self.claims.take_if(|_| !flags.contains(Flags::TEMPORAL));
        if flags.contains(Flags::TEMPORAL) {
            script.bind_buffer(
                "claims",
                gpu::or_make(&mut self.claims, || per_pixel(device, "claims", self.size, 4))?,
            );
        }
        if flags.contains(Flags::SAMPLES) {
            let sum = || {
                gpu::image(
                    device,
                    "sums",
                    self.size,
                    1,
                    TextureFormat::Rgba32Float,
                    TextureUsages::STORAGE_BINDING,
                )
            };
            let sums = gpu::or_make(&mut self.sums, || Ok([sum()?, sum()?]))?;
            script.bind_texture("earlier_samples", &sums[sample as usize % 2]);
            script.bind_texture("samples", &sums[1 - sample as usize % 2]);
        }
        self.bind_optional(device, script, flags)?;
        self.winners.iter().for_each(|buffer| script.bind_buffer("winners", buffer));
        self.visibility.iter().for_each(|buffer| script.bind_buffer("visibility", buffer));
        for (name, view) in ["ids", "depths"].into_iter().zip(self.attachments.iter().flatten()) {
            script.bind_texture(name, view);
        }
        script.bind_texture("radiance", &self.radiance);
        script.bind_buffer("pyramid", &self.pyramids);
        Ok(())
    }

    fn bind_optional(
        &mut self,
        device: &wgpu::Device,
        script: &mut Script,
        flags: Flags,
    ) -> Result<(), RenderError> {
        for optional in optional::all(flags) {
            if let Some(past) = optional.past
                && let [Some(now), Some(past)] = self.optional.get_disjoint_mut([optional.name, past])
            {
                std::mem::swap(now, past);
            }
            for name in optional.past.into_iter().chain([optional.name]) {
                let old = self
                    .optional
                    .remove(name)
                    .filter(|view| view.texture().depth_or_array_layers() == optional.layers);
                if flags.intersects(optional.needs) {
                    let view = old.map_or_else(|| optional.create(device, self.size), Ok)?;
                    script.bind_texture(name, self.optional.entry(name).or_insert(view));
                }
            }
        }
        match self.optional.get("layers").map(wgpu::TextureView::texture) {
            Some(texture) if self.layers.is_empty() => {
                self.layers = (0..3).map(|layer| texture.create_view(&gpu::layer_descriptor(layer))).collect()
            }
            Some(_) => {}
            None => self.layers.clear(),
        }
        Ok(())
    }

    /// A texture that this frame has, though others may not.
    pub fn optional(&self, name: &str) -> Option<&wgpu::TextureView> {
        self.optional.get(name)
    }

    pub fn clear_winners(&self, script: &mut Script) {
        self.winners.iter().for_each(|buffer| script.clear(buffer, 0..buffer.size()));
    }

    pub fn bytes(&self) -> u64 {
        let buffers = self.visibility.iter().chain(&self.winners).chain(&self.claims).chain([&self.pyramids]);
        gpu::bytes_of(
            buffers,
            self.attachments
                .iter()
                .chain(&self.sums)
                .flatten()
                .chain(self.optional.values())
                .chain([&self.radiance]),
        )
    }
}
