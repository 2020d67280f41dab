//! Keeps the GPU's copy of one scene up to date, as far as its sets are drawn.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use glam::DAffine3;
use throng_scene::{
    Bounds, FeedKind, Material, Model, ModelId, Revision, Scene, SceneToken, Set, SetId,
    table::{self, Spread},
};

use super::{
    models::{StoredModel, materials},
    store::{Pending, Store},
    table::StoredTable,
};
use crate::{
    Feed, RenderError,
    feed::Feeds,
    gpu::{
        pool::{Block, padded},
        wgsl::quads,
    },
    layout::{CHUNK_ROWS, RECEIVES_SHADOWS, Segment},
};

pub const GROUP: usize = 16;

#[derive(Debug)]
pub struct StoredSet {
    pub model: Arc<StoredModel>,
    pub table: StoredTable,
    pub parent: DAffine3,
    pub casts_shadows: bool,
    pub id: SetId,
    pub feed: FeedKind,
    /// Holds every instance, in the world. `None` for a GPU feed with no extent.
    pub bounds: Option<Bounds>,
    /// The bounds of each [`GROUP`] segments of a sorted table, which after a sort of all rows lie together.
    pub groups: Vec<Spread>,
    /// For a GPU feed, its capacity.
    pub instances: usize,
    layers: u32,
    last_drawn: u64,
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
        (set, model): (&'a Set, &Model),
        feed: Option<&Feed>,
        store: &mut Store,
        pending: &mut Pending<'a>,
    ) -> Result<(), RenderError> {
        let has_new_segments = self.table.update(set, feed, store, pending)?;
        (self.parent, self.casts_shadows) = (set.parent(), set.casts_shadows());
        self.instances = feed.map_or(set.len(), |feed| feed.capacity as usize);
        if has_new_segments || self.segments.is_none() {
            let union = |trees: &[Option<table::Segment>]| {
                trees
                    .iter()
                    .flatten()
                    .map(|tree| tree.spread(tree.root()))
                    .fold(Spread::default(), Spread::union)
            };
            self.groups = self.table.trees().chunks(GROUP).map(union).collect();
        }
        // The exact answer would cost a visit to every row after each edit.
        let spread = match set.feed() {
            FeedKind::List if set.len() > CHUNK_ROWS as usize => Some(set.list_spread()),
            FeedKind::Field if set.instances().len() > CHUNK_ROWS as usize => {
                Some(self.groups.iter().copied().fold(Spread::default(), Spread::union))
            }
            _ => None,
        };
        let quick = spread.map(|spread| spread.bounds(self.model.reach).transformed(&self.parent));
        self.bounds = quick.or_else(|| set.loose_bounds(model));
        if std::mem::replace(&mut self.revision, set.revision()) != set.revision() || has_new_segments {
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
                    ..segment.as_ref().map_or_else(Segment::without_columns, |segment| segment.layout)
                }])
            });
            pending.tables.push(&block, 0, segments.collect::<Vec<_>>());
            self.segments = Some(block);
        }
        Ok(())
    }
}

#[derive(Debug)]
pub struct StoredScene {
    pub token: SceneToken,
    sets: BTreeMap<SetId, StoredSet>,
    /// The sets on these layers are as they were at this revision.
    fresh: (Revision, u32),
}

impl StoredScene {
    pub fn new(token: SceneToken) -> Self {
        Self { token, sets: BTreeMap::new(), fresh: Default::default() }
    }

    pub fn sets_on(&self, layers: u32) -> impl Iterator<Item = &StoredSet> + Clone {
        self.sets.values().filter(move |set| set.layers & layers != 0)
    }

    pub fn is_empty(&self) -> bool {
        self.sets.is_empty()
    }

    /// Makes the next update look at every set.
    pub fn touch(&mut self) {
        self.fresh.1 = 0;
    }

    /// Notes that the sets on some layers are drawn in frame `now`.
    pub fn keep(&mut self, layers: u32, now: u64) {
        self.sets.values_mut().filter(|set| set.layers & layers != 0).for_each(|set| set.last_drawn = now);
    }

    /// Frees the sets that were last drawn before a frame.
    pub fn reclaim(&mut self, before: u64) {
        let count = self.sets.len();
        self.sets.retain(|_, set| set.last_drawn >= before);
        if self.sets.len() < count {
            self.touch();
        }
    }

    /// Brings the sets on some layers up to date.
    pub fn update<'a>(
        &mut self,
        scene: &'a Scene,
        layers: u32,
        feeds: &Feeds,
        store: &mut Store,
        pending: &mut Pending<'a>,
    ) -> Result<(), RenderError> {
        let fresh_layers = if self.fresh.0 == scene.revision() { self.fresh.1 } else { 0 };
        if self.fresh.0 == scene.revision() && layers & !fresh_layers == 0 {
            return Ok(());
        }
        self.update_models(scene, layers, store, pending)?;
        self.sets.retain(|&id, stored| scene.set(id).map(|set| stored.layers = set.layers()).is_ok());
        let mut is_settling = false;
        for (&id, stored) in self.sets.iter_mut().filter(|(_, set)| set.layers & layers != 0) {
            let set = scene.set(id)?;
            stored.update((set, scene.model(set.model())?), feeds.get(id), store, pending)?;
            is_settling |= stored.table.is_settling(set);
        }
        self.fresh = (scene.revision(), if is_settling { 0 } else { fresh_layers | layers });
        Ok(())
    }

    /// Gives every set on some layers an entry with its present model.
    fn update_models(
        &mut self,
        scene: &Scene,
        layers: u32,
        store: &mut Store,
        pending: &mut Pending,
    ) -> Result<(), RenderError> {
        let fresh = |id: SetId, set: &Set| {
            self.sets.get(&id).filter(|stored| {
                Ok(stored.model_revision) == scene.model_revision(set.model())
                    && stored.material.as_ref() == set.material()
            })
        };
        let stale: Vec<_> = scene
            .sets()
            .filter(|&(id, set, _)| set.layers() & layers != 0 && fresh(id, set).is_none())
            .collect();
        if stale.is_empty() {
            return Ok(());
        }
        // Sets that keep their model's own materials share its tables.
        let plain = scene.sets().filter(|(_, set, _)| set.material().is_none());
        let mut plain: HashMap<ModelId, Arc<StoredModel>> =
            plain.filter_map(|(id, set, _)| Some((set.model(), fresh(id, set)?.model.clone()))).collect();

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
            let stored = StoredSet {
                model,
                table: self.sets.remove(&id).map(|old| old.table).unwrap_or_default(),
                parent: set.parent(),
                casts_shadows: set.casts_shadows(),
                id,
                feed: set.feed(),
                bounds: None,
                groups: Vec::new(),
                instances: 0,
                layers: set.layers(),
                last_drawn: 0,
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
