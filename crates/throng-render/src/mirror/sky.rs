//! A scene's sky on the GPU: its panorama with mip levels, and the copies that are blurred for rough surfaces.

use std::borrow::Cow;

use glam::{UVec2, Vec3, Vec4};
use half::f16;
use rayon::prelude::*;
use throng_scene::{ContentId, Panorama, Scene, SceneToken, SkySource};
use wgpu::{TextureFormat::Rgba16Float, TextureUsages};

use super::mipmaps::footprint;
use crate::{
    gpu::{self, bindings::Resource, script::Script, upload::Uploader},
    layout::{Frame, SKY_LAYERS},
};

pub const BLURRED_SIZE: UVec2 = UVec2::new(128, 64);
/// Brighter panoramas are scaled down to fit half precision.
const BRIGHTEST: f32 = 60_000.0;
const MOST_SIDE: u32 = 8192;
/// Rows that go up in one copy.
const BAND: usize = 256;

#[derive(Debug)]
struct StoredSky {
    scene: SceneToken,
    /// With the factor by which it was scaled down.
    panorama: Option<(ContentId, wgpu::TextureView, f32)>,
    blurred: wgpu::TextureView,
    /// All that the blurred copies of an atmosphere depend on.
    atmosphere: Option<([Vec4; 2], [Vec3; 3])>,
    sampler: wgpu::Sampler,
}

#[derive(Debug, Default)]
pub struct Skies(Vec<StoredSky>);

impl Skies {
    /// Binds a scene's sky, if it has one, and says whether it must be blurred anew.
    pub fn bind(
        &mut self,
        (device, encoder, uploader): (&wgpu::Device, &mut wgpu::CommandEncoder, &mut Uploader),
        script: &mut Script,
        scene: &Scene,
        frame: &mut Frame,
    ) -> bool {
        let token = scene.token();
        let old = self.0.extract_if(.., |sky| sky.scene == token).next();
        self.0.retain(|sky| sky.scene.is_alive());
        let Some(source) = scene.environment.sky.as_ref().map(|sky| &sky.source) else { return false };
        let mut sky = old.unwrap_or_else(|| StoredSky::new(device, token));
        let is_new = if let SkySource::Panorama(panorama) = source {
            sky.atmosphere = None;
            sky.panorama.take_if(|(id, ..)| *id != panorama.id());
            let is_new = sky.panorama.is_none();
            let (_, view, scale) =
                sky.panorama.get_or_insert_with(|| upload(device, encoder, uploader, panorama));
            frame.sky_scale *= *scale;
            script.bind_texture("panorama", view);
            is_new
        } else {
            let now = ([frame.air_depths, frame.outer_sun], [frame.to_sun, frame.sun, frame.land]);
            sky.panorama = None;
            sky.atmosphere.replace(now) != Some(now)
        };
        script.bind_texture("blurred_sky", &sky.blurred);
        script.bind("round_sampler", Resource::Sampler(sky.sampler.clone()));
        self.0.push(sky);
        is_new
    }

    pub fn bytes(&self) -> u64 {
        let views =
            self.0.iter().flat_map(|sky| sky.panorama.iter().map(|(_, view, _)| view).chain([&sky.blurred]));
        gpu::bytes_of([], views)
    }
}

impl StoredSky {
    fn new(device: &wgpu::Device, scene: SceneToken) -> Self {
        Self {
            scene,
            panorama: None,
            blurred: gpu::image(
                device,
                "sky",
                BLURRED_SIZE,
                SKY_LAYERS,
                Rgba16Float,
                TextureUsages::STORAGE_BINDING,
            ),
            atmosphere: None,
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: wgpu::AddressMode::Repeat,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            }),
        }
    }
}

type Level<'a> = ([usize; 2], Cow<'a, [Vec3]>);

/// Each texel is the mean over its solid angle.
fn shrink<'a>((from, pixels): &Level) -> Level<'a> {
    let to = from.map(|side| (side / 2).max(1));
    let mean = |at: usize| {
        let rows = footprint(at / to[0], from[1], to[1]).map(|(y, down)| {
            let row =
                footprint(at % to[0], from[0], to[0]).map(|(x, across)| pixels[y * from[0] + x] * across);
            row.sum::<Vec3>().extend(1.0)
                * down
                * ((y as f32 + 0.5) / from[1] as f32 * std::f32::consts::PI).sin()
        });
        let sum: Vec4 = rows.sum();
        sum.truncate() / sum.w
    };
    (to, (0..to[0] * to[1]).into_par_iter().with_min_len(1 << 12).map(mean).collect::<Vec<_>>().into())
}

fn upload(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    uploader: &mut Uploader,
    panorama: &Panorama,
) -> (ContentId, wgpu::TextureView, f32) {
    let finest: Level = (panorama.size().map(|side| side as usize), panorama.pixels().into());
    let most = MOST_SIDE.min(device.limits().max_texture_dimension_2d) as usize;
    let levels = std::iter::successors(Some(finest), |last| (last.0 != [1, 1]).then(|| shrink(last)));
    let levels: Vec<Level> = levels.filter(|(size, _)| size[0].max(size[1]) <= most).collect();
    let scale = (levels[0].1.iter().copied().fold(Vec3::ZERO, Vec3::max).max_element() / BRIGHTEST).max(1.0);
    let [width, height] = levels[0].0.map(|side| side as u32);
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        mip_level_count: levels.len() as u32,
        ..gpu::texture_descriptor(
            "panorama",
            [width, height, 1],
            Rgba16Float,
            TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        )
    });
    for (([width, _], pixels), mip_level) in levels.iter().zip(0..) {
        let stride = width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / 8);
        for (band, y) in pixels.chunks(BAND * width).zip((0..).step_by(BAND)) {
            let mut halves = vec![[0u16; 4]; band.len() / width * stride];
            halves.par_chunks_mut(stride).zip(band.par_chunks(*width)).for_each(|(to, from)| {
                for (to, from) in to.iter_mut().zip(from) {
                    *to = (from / scale).extend(1.0).to_array().map(|value| f16::from_f32(value).to_bits());
                }
            });
            let target = wgpu::TexelCopyTextureInfo {
                mip_level,
                origin: wgpu::Origin3d { x: 0, y, z: 0 },
                ..texture.as_image_copy()
            };
            let size = [*width as u32, (band.len() / width) as u32];
            uploader.write_texture(encoder, target, size, 8 * stride as u32, bytemuck::cast_slice(&halves));
        }
    }
    (panorama.id(), gpu::array_view(&texture), scale)
}
