mod edit;
mod shared;

use std::{collections::BTreeSet, ops::Deref, sync::OnceLock};

pub use edit::SetMut;
use glam::{DAffine3, DMat3, Vec3, Vec4};
use rayon::prelude::*;
use shared::SharedArrangement;

use crate::{
    Bounds, Dissolve, Edges, Facing, Hook, InstanceId, Instances, Material, Model, ModelId, Revision,
    SceneError, Shape, Texture,
    detail::kept,
    field::Field,
    table::{Arrangement, CHUNK_ROWS, ColumnKind, Kinds, Looks, Spread},
};

/// The ways in which a set can get its instances. Sets differ in nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FeedKind {
    /// A table that is replaced whole, or column by column.
    List,
    /// Instances that are inserted, edited and removed by id.
    Field,
    /// A buffer that the program's own kernel writes.
    Gpu,
}

#[derive(Debug)]
pub(crate) enum Feed {
    List { capacity: usize },
    Field(Box<Field>),
    Gpu { extent: Option<Bounds> },
}

/// A model, the instances that show it, and what they have in common.
#[derive(Debug)]
pub struct Set {
    model: ModelId,
    instances: Instances,
    feed: Feed,
    parent: DAffine3,
    tint: Vec3,
    opacity: f32,
    dissolve: Dissolve,
    highlights: BTreeSet<u32>,
    material: Option<Box<Material>>,
    draw_order: i32,
    facing: Facing,
    edges: Option<Edges>,
    hook: Option<Hook>,
    uniforms: Vec<Vec4>,
    layers: u32,
    casts_shadows: bool,
    receives_shadows: bool,
    trace_budget: Option<usize>,
    rank: u32,
    revision: Revision,
    /// Where the shown rows are, until the set is next edited.
    exact_spread: OnceLock<Spread>,
    arrangement: SharedArrangement,
}

impl Set {
    /// `instances` must have been checked.
    pub(crate) fn new(model: ModelId, instances: Instances, feed: Feed, rank: u32) -> Self {
        Self {
            model,
            instances,
            feed,
            parent: DAffine3::IDENTITY,
            tint: Vec3::ONE,
            opacity: 1.0,
            dissolve: Dissolve::default(),
            highlights: BTreeSet::new(),
            material: None,
            draw_order: 0,
            facing: Facing::Fixed,
            edges: None,
            hook: None,
            uniforms: Vec::new(),
            layers: 1,
            casts_shadows: true,
            receives_shadows: true,
            trace_budget: None,
            rank,
            revision: Revision::next(),
            exact_spread: OnceLock::new(),
            arrangement: SharedArrangement::default(),
        }
    }

    /// What each instance shows.
    pub fn model(&self) -> ModelId {
        self.model
    }

    /// How the set gets its instances.
    pub fn feed(&self) -> FeedKind {
        match self.feed {
            Feed::List { .. } => FeedKind::List,
            Feed::Field(_) => FeedKind::Field,
            Feed::Gpu { .. } => FeedKind::Gpu,
        }
    }

    /// The number of instances, hidden ones too. The scene does not know a GPU feed's, and says 0.
    #[inline]
    pub fn len(&self) -> usize {
        self.field().map_or_else(|| self.instances.len(), Field::len)
    }

    /// Whether [`len`](Self::len) is 0.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The rows for which a list has [reserved](SetMut::reserve) room.
    pub fn capacity(&self) -> usize {
        if let Feed::List { capacity } = self.feed { capacity } else { 0 }
    }

    /// The table. A field's also has rows that are free, for which [`Scene::id_at`](crate::Scene::id_at) has no id.
    pub fn instances(&self) -> &Instances {
        &self.instances
    }

    /// Whether a row of the table holds an instance that is not hidden.
    #[inline]
    pub fn is_shown(&self, row: usize) -> bool {
        self.field().is_none_or(|field| row < field.rows() && field.is_shown(row))
    }

    /// In a field, a number that is higher for instances inserted later; otherwise 0. `None` if the row is empty.
    #[inline]
    pub fn serial(&self, row: usize) -> Option<u64> {
        match &self.feed {
            Feed::List { .. } => (row < self.instances.len()).then_some(0),
            Feed::Field(field) => field.serial(row),
            Feed::Gpu { .. } => Some(0),
        }
    }

    /// A box in the world that holds every instance that is shown, and depends on nothing else. It is close
    /// around a few instances, which may be large. The first call after an edit visits every row. `None` for a
    /// GPU feed that has no extent.
    #[doc(hidden)]
    pub fn loose_bounds(&self, model: &Model) -> Option<Bounds> {
        let rows = 0..self.instances.len();
        if rows.clone().filter(|&row| self.is_shown(row)).nth(CHUNK_ROWS).is_none() {
            return self.bounds_showing(model.outer_bounds().widened(self.hook_reach().into()));
        }
        let spread = kept(&self.exact_spread, || {
            let shown = rows.into_par_iter().with_min_len(1 << 15).filter(|&row| self.is_shown(row));
            shown.map(|row| self.instances.spread_of(row)).reduce(Spread::default, Spread::union)
        });
        Some(spread.bounds(model.reach() + self.hook_reach()).transformed(&self.parent))
    }

    /// A box in the world around a box of the model's space in every row that is shown, or a GPU feed's extent.
    #[doc(hidden)]
    pub fn bounds_showing(&self, bounds: Bounds) -> Option<Bounds> {
        if let Feed::Gpu { extent } = self.feed {
            return extent.map(|extent| extent.transformed(&self.parent));
        }
        let reach = bounds.reach() as f32;
        let around = |row| match self.facing {
            Facing::Fixed => Some(bounds.transformed(&self.world_transform(row)?)),
            _ if bounds.is_empty() || !self.is_shown(row) => None,
            _ => Some(self.instances.spread_of(row).bounds(reach).transformed(&self.parent)),
        };
        let each = (0..self.instances.len()).filter_map(around);
        Some(each.collect::<Bounds>())
    }

    /// Where a list's rows are, as was found when they were checked.
    #[doc(hidden)]
    pub fn list_spread(&self) -> Spread {
        self.instances.spread()
    }

    /// The layers that the set is on, a bit for each.
    pub fn layers(&self) -> u32 {
        self.layers
    }

    /// The transform from the set's space to the world's.
    pub fn parent(&self) -> DAffine3 {
        self.parent
    }

    /// The colour that multiplies every instance's.
    pub fn tint(&self) -> Vec3 {
        self.tint
    }

    /// The opacity that multiplies every instance's.
    pub fn opacity(&self) -> f32 {
        self.opacity
    }

    /// Where the instances dissolve.
    pub fn dissolve(&self) -> Dissolve {
        self.dissolve
    }

    /// The rows that are highlighted.
    pub fn highlights(&self) -> &BTreeSet<u32> {
        &self.highlights
    }

    /// The material that stands in for all of the model's, if any.
    pub fn material(&self) -> Option<&Material> {
        self.material.as_deref()
    }

    /// Higher for sets that are blended over others.
    pub fn draw_order(&self) -> i32 {
        self.draw_order
    }

    /// How the instances turn to the camera.
    pub fn facing(&self) -> Facing {
        self.facing
    }

    /// The lines along its silhouettes and creases, if any.
    pub fn edges(&self) -> Option<Edges> {
        self.edges
    }

    /// Its hook, if any.
    pub fn hook(&self) -> Option<&Hook> {
        self.hook.as_ref()
    }

    /// How far its hook moves a vertex at most.
    #[doc(hidden)]
    pub fn hook_reach(&self) -> f32 {
        self.hook.as_ref().map_or_default(Hook::reach)
    }

    /// What its hook reads.
    pub fn uniforms(&self) -> &[Vec4] {
        &self.uniforms
    }

    /// Whether the instances cast shadows.
    pub fn casts_shadows(&self) -> bool {
        self.casts_shadows
    }

    /// Whether shadows fall on the instances.
    pub fn receives_shadows(&self) -> bool {
        self.receives_shadows
    }

    /// The most instances with which rays still meet the set, if there is a limit.
    pub fn trace_budget(&self) -> Option<usize> {
        self.trace_budget
    }

    /// Lower for sets placed earlier, which win where depths are exactly equal.
    pub fn rank(&self) -> u32 {
        self.rank
    }

    /// Changes with everything but the table, whose columns have their own revisions.
    #[doc(hidden)]
    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// What a row shows of the set's model.
    pub(crate) fn shape<'a>(&self, model: &'a Model, row: usize) -> &'a Shape {
        let number = |kind| {
            self.instances
                .column(kind)
                .and_then(|column| column.values.get(row))
                .map_or_default(|&value| value as u32)
        };
        model.shape(number(ColumnKind::Variant), number(ColumnKind::State))
    }

    /// Takes note that the model has been replaced.
    pub(crate) fn choose_from(&mut self, looks: Looks) {
        self.instances.looks = looks;
    }

    /// Sets the state of some instances of a list or a field.
    pub(crate) fn switch(&mut self, ids: &[InstanceId], state: u32) {
        let (kind, written) = (ColumnKind::State, Kinds::from_iter([ColumnKind::State]));
        match self.field_mut() {
            Ok((table, field)) => {
                table.widen(written);
                table.write_cells(kind, ids, &vec![state as f32; ids.len()]);
                field.note(ids.iter().map(|id| id.row), written, false);
            }
            Err(_) => self.instances.overwrite(kind, ids, state as f32),
        }
    }

    pub(crate) fn highlight(&mut self, ids: &[InstanceId], is_on: bool) {
        let mut turn = |id: &InstanceId| {
            if is_on { self.highlights.insert(id.row) } else { self.highlights.remove(&id.row) }
        };
        if ids.iter().fold(false, |has_changed, id| turn(id) | has_changed) {
            self.revision = Revision::next();
        }
    }

    pub(crate) fn clear_highlights(&mut self) {
        (self.highlights, self.revision) = (BTreeSet::new(), Revision::next());
    }

    /// From the model's space to the world's. `None` for a row that shows nothing.
    pub(crate) fn world_transform(&self, row: usize) -> Option<DAffine3> {
        let instance = self.instances.get(row).filter(|_| self.is_shown(row))?;
        Some(self.parent * instance.transform().as_daffine3())
            .filter(|transform| transform.matrix3 != DMat3::ZERO)
    }

    #[inline]
    pub(crate) fn field(&self) -> Option<&Field> {
        if let Feed::Field(field) = &self.feed { Some(field) } else { None }
    }

    #[inline]
    pub(crate) fn field_mut(&mut self) -> Result<(&mut Instances, &mut Field), SceneError> {
        let refusal = self.wrong_feed("inserted or edited by id");
        let Feed::Field(field) = &mut self.feed else { return Err(refusal) };
        self.exact_spread.take();
        Ok((&mut self.instances, field))
    }

    #[inline]
    pub(crate) fn wrong_feed(&self, wanted: &'static str) -> SceneError {
        let feed = match self.feed() {
            FeedKind::List => "a list",
            FeedKind::Field => "a field",
            FeedKind::Gpu => "a GPU feed",
        };
        SceneError::WrongFeed { feed, wanted }
    }

    /// The rows in spatial order, up to date. It is always `Some`.
    pub(crate) fn arranged(&self) -> impl Deref<Target = Option<Box<Arrangement>>> {
        self.arrangement.of(self)
    }

    pub(crate) fn edit(&mut self) -> SetMut<'_> {
        if self.field().is_none() {
            self.exact_spread.take();
        }
        SetMut(self)
    }

    pub(crate) fn drop_texture(&mut self, texture: &Texture) {
        if self.material.as_mut().is_some_and(|material| material.unmap(texture)) {
            self.revision = Revision::next();
        }
    }
}
