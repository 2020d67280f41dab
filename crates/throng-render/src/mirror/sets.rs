//! Keeps the GPU's copy of one scene up to date.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use glam::DAffine3;
use throng_scene::{Bounds, Material, Model, ModelId, Revision, Scene, SceneToken, Set, SetId};

use super::{
    models::{StoredModel, materials},
    store::{Pending, Store},
    table::StoredTable,
};
use crate::{
    RenderError,
    gpu::{
        pool::{Block, padded},
        shaders::Flags,
        wgsl::quads,
    },
    layout::{CHUNK_ROWS, RECEIVES_SHADOWS, Segment},
};

#[derive(Debug)]
pub struct StoredSet {
    pub model: Arc<StoredModel>,
    pub table: StoredTable,
    pub parent: DAffine3,
    pub casts_shadows: bool,
    /// Holds every instance, in the world.
    pub bounds: Bounds,
    /// A [`Segment`] for each of the table's.
    segments: Option<Block>,
    revision: Revision,
    model_revision: Revision,
    material: Option<Material>,
}

impl StoredSet {
    pub fn segment_address(&self, segment: usize) -> u32 {
        self.segments.as_ref().map_or(0, Block::address) + segment as u32 * quads::<Segment>()
    }

    fn update<'a>(
        &mut self,
        set: &'a Set,
        model: &Model,
        store: &mut Store,
        pending: &mut Pending<'a>,
    ) -> Result<(), RenderError> {
        let change = self.table.update(set.instances(), store, pending)?;
        let is_edited = std::mem::replace(&mut self.revision, set.revision()) != set.revision();
        if is_edited || change.has_moved {
            (self.parent, self.casts_shadows) = (set.parent(), set.casts_shadows());
            self.bounds = loose_bounds(set, model);
        }
        if is_edited || change.has_new_segments {
            self.segments = None;
            let block = store.tables.allocate(self.table.segments.len() as u32 * quads::<Segment>())?;
            let axes = set.parent().matrix3.as_mat3();
            let segments = self.table.segments.iter().flat_map(|segment| {
                padded(&[Segment {
                    axis_x: axes.x_axis,
                    axis_y: axes.y_axis,
                    axis_z: axes.z_axis,
                    tint: set.tint(),
                    rank: set.rank(),
                    flags: u32::from(set.receives_shadows()) * RECEIVES_SHADOWS,
                    ..segment.layout
                }])
            });
            pending.tables.push(&block, 0, segments.collect::<Vec<u8>>());
            self.segments = Some(block);
        }
        Ok(())
    }
}

/// Close around a few instances, which may be large, and quick to find for many.
fn loose_bounds(set: &Set, model: &Model) -> Bounds {
    if set.instances().len() > CHUNK_ROWS as usize {
        return set.spread().bounds(model.reach()).transformed(&set.parent());
    }
    let bounds = model.bounds();
    let each =
        set.instances().iter().map(|row| bounds.transformed(&(set.parent() * row.transform().as_daffine3())));
    each.fold(Bounds::EMPTY, Bounds::union)
}

#[derive(Debug)]
pub struct StoredScene {
    pub token: SceneToken,
    pub sets: BTreeMap<SetId, StoredSet>,
    /// Holds every instance.
    pub bounds: Bounds,
    /// What the materials need of the shaders.
    pub flags: Flags,
    pub instances: u64,
    revision: Revision,
    is_settling: bool,
}

impl StoredScene {
    pub fn new(token: SceneToken) -> Self {
        Self {
            token,
            sets: BTreeMap::new(),
            bounds: Bounds::EMPTY,
            flags: Flags::empty(),
            instances: 0,
            revision: Revision::default(),
            is_settling: false,
        }
    }

    pub fn update<'a>(
        &mut self,
        scene: &'a Scene,
        store: &mut Store,
        pending: &mut Pending<'a>,
    ) -> Result<(), RenderError> {
        if self.revision == scene.revision() && !self.is_settling {
            return Ok(());
        }
        self.update_models(scene, store, pending)?;
        self.sets.retain(|&id, _| scene.set(id).is_ok());
        (self.bounds, self.flags, self.is_settling) = (Bounds::EMPTY, Flags::empty(), false);
        for (&id, stored) in &mut self.sets {
            let set = scene.set(id)?;
            stored.update(set, scene.model(set.model())?, store, pending)?;
            self.bounds = self.bounds.union(stored.bounds);
            self.flags |= stored.model.flags;
            self.is_settling |= stored.table.is_settling();
        }
        (self.revision, self.instances) = (scene.revision(), scene.instance_count());
        Ok(())
    }

    /// Gives every set of the scene an entry with its present model.
    fn update_models(
        &mut self,
        scene: &Scene,
        store: &mut Store,
        pending: &mut Pending,
    ) -> Result<(), RenderError> {
        let is_fresh = |stored: &StoredSet, set: &Set| {
            Ok(stored.model_revision) == scene.model_revision(set.model())
                && stored.material.as_ref() == set.material()
        };
        let stale: Vec<_> = scene
            .sets()
            .filter(|(id, set, _)| !self.sets.get(id).is_some_and(|stored| is_fresh(stored, set)))
            .collect();
        if stale.is_empty() {
            return Ok(());
        }
        // Sets that keep their model's own materials share its tables.
        let mut plain: HashMap<ModelId, Arc<StoredModel>> = HashMap::new();
        for (id, set, _) in scene.sets().filter(|(_, set, _)| set.material().is_none()) {
            plain.extend(
                self.sets
                    .get(&id)
                    .filter(|stored| is_fresh(stored, set))
                    .map(|stored| (set.model(), stored.model.clone())),
            );
        }

        let meshes = stale.iter().flat_map(|(_, _, model)| model.parts()).map(|part| &part.mesh);
        let looks = stale.iter().flat_map(|(_, set, model)| materials(model, set.material()));
        let textures =
            looks.flat_map(|material| material.maps().into_iter().flatten()).map(|map| &map.texture);
        let loaded = store.load(meshes, textures, pending)?;
        for (id, set, source) in stale {
            let model = match plain.get(&set.model()).filter(|_| set.material().is_none()) {
                Some(model) => model.clone(),
                None => Arc::new(StoredModel::new(source, set.material(), &loaded, store, pending)?),
            };
            if set.material().is_none() {
                plain.insert(set.model(), model.clone());
            }
            let table = self.sets.remove(&id).map(|old| old.table).unwrap_or_default();
            let stored = StoredSet {
                model,
                table,
                parent: set.parent(),
                casts_shadows: set.casts_shadows(),
                bounds: Bounds::EMPTY,
                segments: None,
                revision: Revision::default(),
                model_revision: scene.model_revision(set.model())?,
                material: set.material().cloned(),
            };
            self.sets.insert(id, stored);
        }
        Ok(())
    }
}
