//! Writes a model's materials, tasks and batches into the tables.

use std::sync::Arc;

use bytemuck::Zeroable;
use glam::Vec3;
use throng_scene::{AlphaMode, ColorSpace, Material, Model, TextureMap, Wrap};

use super::clusters::Hull;
use super::store::{Loaded, MOST_CLUSTERS, Pending, Piece, Store, StoredMesh, StoredTexture};
use crate::{
    RenderError,
    gpu::{
        pool::{Block, padded},
        shaders::Flags,
    },
    layout::*,
};

/// How many clusters there are of each kind and size.
pub type Census = [[u32; SIZES as usize]; KINDS as usize];

/// What the planner needs to know of a [`Batch`].
#[derive(Debug, Default)]
pub struct StoredBatch {
    pub address: u32,
    pub page: usize,
    pub clusters: u32,
    /// The tasks that each instance appends.
    pub tasks: u32,
    pub for_camera: Census,
    pub for_shadows: Census,
}

/// A model as one set shows it. It keeps its meshes and textures in the store.
#[derive(Debug)]
pub struct StoredModel {
    pub batches: Vec<StoredBatch>,
    pub reach: f32,
    /// `CUTOUTS` and `TEXTURES`, if a part needs them.
    pub flags: Flags,
    _held: (Block, Vec<Arc<StoredMesh>>, Vec<Arc<StoredTexture>>),
}

/// Each part's material, or the one that stands in for all.
pub fn materials<'a>(model: &'a Model, instead: Option<&'a Material>) -> impl Iterator<Item = &'a Material> {
    model.parts().iter().map(move |part| instead.unwrap_or(&part.material))
}

impl StoredModel {
    /// `loaded` must hold the meshes and textures.
    pub fn new(
        model: &Model,
        instead: Option<&Material>,
        loaded: &Loaded,
        store: &mut Store,
        pending: &mut Pending,
    ) -> Result<Self, RenderError> {
        let meshes: Vec<_> =
            model.parts().iter().map(|part| loaded.meshes[&part.mesh.id()].clone()).collect();
        let maps = || materials(model, instead).flat_map(|material| material.maps().into_iter().flatten());
        let textures: Vec<_> = maps().map(|map| loaded.textures[&map.texture.id()].clone()).collect();
        // Addresses depend on the block, and the block's size on what is written: so write twice.
        let write = |base| Writer { base, words: Vec::new(), loaded }.model(model, instead, &meshes);
        let block = store.tables.allocate((write(0).0.len() / 4) as u32)?;
        let (words, batches) = write(block.address());
        pending.tables.push(&block, 0, words);
        let has_cutouts = materials(model, instead).any(|material| material.alpha_mode != AlphaMode::Opaque);
        let flags = Flags::CUTOUTS.when(has_cutouts) | Flags::TEXTURES.when(!textures.is_empty());
        Ok(Self { batches, reach: model.reach(), flags, _held: (block, meshes, textures) })
    }
}

struct Writer<'a> {
    base: u32,
    words: Vec<u32>,
    loaded: &'a Loaded,
}

/// A piece, with the address and the flags of its part.
type Use<'a> = (&'a Piece, u32, u32);

impl Writer<'_> {
    /// Returns the first value's address.
    fn push<T: bytemuck::Pod>(&mut self, values: &[T]) -> u32 {
        let address = self.base + (self.words.len() / 4) as u32;
        self.words.extend(padded(values));
        address
    }

    fn model(
        mut self,
        model: &Model,
        instead: Option<&Material>,
        meshes: &[Arc<StoredMesh>],
    ) -> (Vec<u32>, Vec<StoredBatch>) {
        let mut uses: Vec<Use> = Vec::new();
        let mut first_triangle = 0u32;
        for (((source, material), mesh), number) in
            model.parts().iter().zip(materials(model, instead)).zip(meshes).zip(0..)
        {
            let part = Part { first_triangle, number, ..self.part(material, mesh.hull) };
            let address = self.push(&[part]);
            uses.extend(mesh.pieces.iter().map(|piece| (piece, address, part.flags)));
            first_triangle = first_triangle.wrapping_add(source.mesh.data().triangles.len() as u32);
        }
        uses.sort_by_key(|(piece, ..)| piece.block.page);

        let mut batches: Vec<StoredBatch> = Vec::new();
        let (mut rest, mut ordinal) = (&uses[..], 0);
        while let Some((first, ..)) = rest.first() {
            let mut clusters = 0;
            let fits = |(piece, ..): &&Use| {
                clusters += piece.clusters;
                piece.block.page == first.block.page && clusters <= MOST_CLUSTERS
            };
            let (taken, left) = rest.split_at(rest.iter().take_while(fits).count());
            let batch = self.batch(model, taken, ordinal);
            (rest, ordinal) = (left, ordinal + batch.clusters);
            batches.push(batch);
        }
        (self.words, batches)
    }

    fn batch(&mut self, model: &Model, uses: &[Use], ordinal: u32) -> StoredBatch {
        let mut stored = StoredBatch { page: uses[0].0.block.page, ..StoredBatch::default() };
        let mut tasks = Vec::new();
        for &(piece, part, flags) in uses {
            tasks.extend((0..piece.clusters).step_by(TASK_CLUSTERS as usize).map(|first| Task {
                cluster: piece.block.address() + first * CLUSTER_QUADS,
                count: TASK_CLUSTERS.min(piece.clusters - first),
                part,
                ordinal: ordinal + stored.clusters + first,
            }));
            stored.clusters += piece.clusters;
            let last_size =
                piece.last.triangles.next_power_of_two().ilog2().saturating_sub(LEAST_CLUSTER_LOG2);
            for (census, shift) in [(&mut stored.for_camera, 0), (&mut stored.for_shadows, SHADOW_KIND_SHIFT)]
            {
                let sizes = &mut census[(flags >> shift & 3) as usize];
                sizes[SIZES as usize - 1] += piece.clusters - 1;
                sizes[last_size as usize] += 1;
            }
        }
        let only = if stored.clusters == 1 { uses[0].0.last } else { Cluster::zeroed() };
        stored.tasks = if stored.clusters == 1 { 0 } else { tasks.len() as u32 };
        let bounds = model.bounds();
        let batch = Batch {
            center: bounds.center().as_vec3(),
            half: bounds.half().as_vec3(),
            reach: model.reach(),
            is_first: u32::from(ordinal == 0),
            tasks: self.push(&tasks),
            task_count: tasks.len() as u32,
            only_edge: only.longest_edge,
            only_area: only.largest_area,
            only_triangles: only.triangles,
        };
        StoredBatch { address: self.push(&[batch]), ..stored }
    }

    fn part(&mut self, material: &Material, hull: Hull) -> Part {
        // An unlit room is a sky, which must let the sun in.
        let shades_with_backs = hull == Hull::Open || (hull == Hull::Room && !material.unlit);
        let cutoff = if let AlphaMode::Cutout(cutoff) = material.alpha_mode { Some(cutoff) } else { None };
        let kind = |is_two_sided| match (cutoff, is_two_sided) {
            (Some(_), _) => CUTOUT_KIND,
            (None, true) => TWO_SIDED_KIND,
            (None, false) => ONE_SIDED_KIND,
        };
        let maps = material.maps();
        let present = maps.iter().rev().fold(0, |bits, map| bits << 1 | u32::from(map.is_some()));
        let maps = maps.map(|map| map.map_or(Map::zeroed(), |map| self.map(map)));
        Part {
            base_color: material.base_color,
            emissive: material.emissive,
            flags: kind(material.double_sided)
                | kind(shades_with_backs) << SHADOW_KIND_SHIFT
                | (u32::from(material.double_sided) * DOUBLE_SIDED)
                | (u32::from(material.unlit) * UNLIT)
                | present << MAPS_SHIFT,
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            cutoff: cutoff.unwrap_or(0.0),
            maps: if present == 0 { NONE } else { self.push(&maps) },
            ..Part::zeroed()
        }
    }

    fn map(&self, map: &TextureMap) -> Map {
        let texture = &self.loaded.textures[&map.texture.id()];
        let [across, down] = map.wrap.map(|wrap| match wrap {
            Wrap::Repeat => WRAP_REPEAT,
            Wrap::Clamp => WRAP_CLAMP,
            Wrap::Mirror => WRAP_MIRROR,
        });
        let [x, y, offset] = map.transform.to_cols_array_2d();
        Map {
            u: Vec3::new(x[0], y[0], offset[0]),
            v: Vec3::new(x[1], y[1], offset[1]),
            levels: texture.levels.address(),
            flags: across
                | down << 2
                | (u32::from(map.uv_set) * SECOND_UVS)
                | (u32::from(map.pixelated) * PIXELATED)
                | (u32::from(map.texture.color_space() == ColorSpace::Srgb) * SRGB)
                | (texture.plots.len() as u32 - 1) << LAST_LEVEL_SHIFT,
        }
    }
}
