//! Keeps the GPU's copy of one scene up to date, as far as its sets are drawn.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use glam::{DAffine3, UVec2, Vec2};
use rayon::prelude::*;
use throng_scene::{
    Bounds, FeedKind, Material, ModelId, Revision, Scene, SceneToken, Set, SetId,
    table::{self, ColumnKind, Spread, stretch_of},
};

use super::{
    blueprint::Blueprint,
    models::StoredModel,
    store::{Pending, Store},
    table::StoredTable,
};
use crate::{
    Feed, RenderError,
    feed::Feeds,
    gpu::{
        pool::{Block, padded},
        shaders::Flags,
        wgsl::quads,
    },
    layout::{CHUNK_ROWS, Dissolve, NONE, RECEIVES_SHADOWS, Segment},
};

pub const GROUP: usize = 16;

#[derive(Debug)]
pub struct StoredSet {
    pub model: Arc<StoredModel>,
    pub table: StoredTable,
    pub parent: DAffine3,
    pub parent_stretch: f32,
    pub casts_shadows: bool,
    pub dissolve: throng_scene::Dissolve,
    /// What of the shaders it needs.
    pub flags: Flags,
    /// Where the rows are, unless they are a GPU feed's.
    pub spread: Spread,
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
    /// A [`Segment`] for each of the table's, then the [`Dissolve`] and the highlighted rows.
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
        feed: Option<&Feed>,
        store: &mut Store,
        pending: &mut Pending<'a>,
    ) -> Result<(), RenderError> {
        let has_new_segments = self.table.update(set, feed, store, pending)?;
        (self.parent, self.casts_shadows) = (set.parent(), set.casts_shadows());
        (self.parent_stretch, self.dissolve) =
            (stretch_of(self.parent.matrix3.as_mat3().into()), set.dissolve());
        let has_opacities =
            feed.map_or(set.instances().kinds().has(ColumnKind::Opacity), |feed| feed.opacities.is_some());
        self.flags = self.model.flags
            | Flags::DISSOLVE
                .when(has_opacities || set.opacity() < 1.0 || self.dissolve != Default::default())
            | Flags::OUTLINE.when(!set.highlights().is_empty());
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
        self.spread = match set.feed() {
            FeedKind::Field => self.groups.iter().copied().fold(Spread::default(), Spread::union),
            _ => set.list_spread(),
        };
        // The exact answer would cost a visit to every row after each edit.
        self.bounds = match set.instances().len() > CHUNK_ROWS as usize {
            true => Some(self.spread.bounds(self.model.reach).transformed(&self.parent)),
            false => set.bounds_showing(self.model.bounds),
        };
        if std::mem::replace(&mut self.revision, set.revision()) != set.revision() || has_new_segments {
            self.segments = None;
            self.segments = Some(self.write_segments(set, store, pending)?);
        }
        Ok(())
    }

    fn write_segments(
        &self,
        set: &Set,
        store: &mut Store,
        pending: &mut Pending,
    ) -> Result<Block, RenderError> {
        const OUT_OF_REACH: f32 = 1e30;
        let (axes, dissolve) = (set.parent().matrix3.as_mat3(), set.dissolve());
        let mut rest = padded(&[Dissolve {
            far: dissolve.far.map_or(Vec2::new(1.0, 2.0) * OUT_OF_REACH, Vec2::from),
            near: dissolve.near.map_or(Vec2::new(-2.0, -1.0) * OUT_OF_REACH, Vec2::from),
            focus_radius: dissolve.around_focus.unwrap_or(0.0),
            water_level: dissolve.water_level.unwrap_or(-OUT_OF_REACH),
        }]);
        rest.extend(set.highlights());
        let quads_before = self.table.segments.len() as u32 * quads::<Segment>();
        let block = store.tables.allocate(quads_before + rest.len().div_ceil(4) as u32)?;
        let address = block.address() + quads_before;
        let segments = self.table.segments.iter().map(|segment| Segment {
            axis_x: axes.x_axis,
            axis_y: axes.y_axis,
            axis_z: axes.z_axis,
            tint: set.tint(),
            opacity: set.opacity(),
            rank: set.rank(),
            flags: u32::from(set.receives_shadows()) * RECEIVES_SHADOWS,
            dissolve: if dissolve == Default::default() { NONE } else { address },
            highlights: UVec2::new(address + quads::<Dissolve>(), set.highlights().len() as u32),
            ..segment.as_ref().map_or_else(Segment::without_columns, |segment| segment.layout)
        });
        pending.tables.push(&block, 0, [padded(&segments.collect::<Vec<_>>()), rest].concat());
        Ok(block)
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
            stored.update(set, feeds.get(id), store, pending)?;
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

        let (mut seen, lod) = (HashSet::new(), store.lod);
        let wanted = stale.iter().filter(|(_, set, _)| {
            set.material().is_some() || (!plain.contains_key(&set.model()) && seen.insert(set.model()))
        });
        let blueprints: BTreeMap<SetId, Blueprint> = (wanted.collect::<Vec<_>>().into_par_iter())
            .map(|&(id, set, model)| (id, Blueprint::new(model, set.material(), lod)))
            .collect();
        let all = || blueprints.values();
        let loaded =
            store.load(all().flat_map(Blueprint::meshes), all().flat_map(Blueprint::textures), pending)?;
        for (id, set, _) in stale {
            let model = match blueprints.get(&id) {
                Some(blueprint) => Arc::new(StoredModel::new(blueprint, &loaded, store, pending)?),
                None => plain[&set.model()].clone(),
            };
            if set.material().is_none() {
                plain.insert(set.model(), model.clone());
            }
            let stored = StoredSet {
                model,
                table: self.sets.remove(&id).map(|old| old.table).unwrap_or_default(),
                parent: set.parent(),
                parent_stretch: 1.0,
                casts_shadows: set.casts_shadows(),
                dissolve: set.dissolve(),
                flags: Flags::empty(),
                spread: Spread::default(),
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
