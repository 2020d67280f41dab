//! A set's instances on the GPU. Whatever feeds them, the rest of the renderer sees segments.

mod moving;
mod sorted;

use std::borrow::Cow;

use bytemuck::Zeroable;
use moving::Moving;
use sorted::Sorted;
use throng_scene::{
    FeedKind, Set,
    table::{self, ColumnKind, Kinds, Placement},
};

use super::store::{Pending, Store};
use crate::{
    Feed, RenderError,
    gpu::pool::Block,
    layout::{CHUNK_ROWS, NONE, Segment},
};

const MOST_SEGMENT_ROWS: usize = 1 << 20;
/// Every column, the order, the turn, and more than a row's share of its chunk.
const MOST_ROW_WORDS: usize = 57;
/// Frames for which a list must stand still before it is sorted again. It doubles each time the list moves on.
const FIRST_PATIENCE: u32 = 30;

/// The buffer that holds a segment's columns.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Page(usize),
    Feed(wgpu::Buffer),
}

#[derive(Debug)]
pub struct StoredSegment {
    pub source: Source,
    /// With everything filled in but what comes from the set.
    pub layout: Segment,
    /// The places that may hold a row.
    pub rows: usize,
    block: Option<Block>,
}

impl StoredSegment {
    /// Makes room for `capacity` rows of some columns, and for further runs of words, whose addresses it returns.
    fn allocate<const N: usize>(
        store: &mut Store,
        kinds: Kinds,
        capacity: usize,
        more: [usize; N],
    ) -> Result<(Self, [u32; N]), RenderError> {
        let column_words = ColumnKind::ALL.map(|kind| usize::from(kinds.has(kind)) * kind.width() * capacity);
        let block = store
            .columns
            .allocate(column_words.iter().chain(&more).map(|words| words.div_ceil(4) as u32).sum())?;
        let mut next = block.address() * 4;
        let mut take = |words: usize| {
            next += words.next_multiple_of(4) as u32;
            if words == 0 { NONE } else { next - words.next_multiple_of(4) as u32 }
        };
        let mut layout = Segment::without_columns();
        for (kind, words) in ColumnKind::ALL.into_iter().zip(column_words) {
            layout.set_column(kind, take(words), kind.width() as u32);
        }
        let addresses = more.map(take);
        Ok((Self { source: Source::Page(block.page), layout, rows: 0, block: Some(block) }, addresses))
    }

    /// `word` is an address in the segment's page.
    fn write<'a>(&self, pending: &mut Pending<'a>, word: u32, words: impl Into<Cow<'a, [u32]>>) {
        if let Some(block) = &self.block {
            pending.columns.push(block, word - block.address() * 4, words);
        }
    }
}

impl Segment {
    pub fn without_columns() -> Self {
        let mut layout =
            Self { order: NONE, turns: NONE, chunks: NONE, count: NONE, axis_stride: 3, ..Self::zeroed() };
        ColumnKind::ALL.into_iter().for_each(|kind| layout.set_column(kind, NONE, 0));
        layout
    }

    pub fn set_column(&mut self, kind: ColumnKind, address: u32, stride: u32) {
        *self.column_mut(kind) = [address, stride].into();
    }

    fn address(&self, kind: ColumnKind) -> u32 {
        { *self }.column_mut(kind).x
    }

    fn column_mut(&mut self, kind: ColumnKind) -> &mut glam::UVec2 {
        match kind {
            ColumnKind::Position => &mut self.positions,
            ColumnKind::Rotation => &mut self.rotations,
            ColumnKind::Size => &mut self.sizes,
            ColumnKind::Scale => &mut self.scales,
            ColumnKind::Matrix => &mut self.matrices,
            ColumnKind::Tint => &mut self.tints,
            ColumnKind::Opacity => &mut self.opacities,
            ColumnKind::Wind => &mut self.winds,
            ColumnKind::Variant => &mut self.variants,
            ColumnKind::State => &mut self.states,
            ColumnKind::Cell => &mut self.cells,
            ColumnKind::Region => &mut self.regions,
            ColumnKind::Data => &mut self.data,
            ColumnKind::Animation => &mut self.animations,
            ColumnKind::Phase => &mut self.phases,
            ColumnKind::Rate => &mut self.rates,
            ColumnKind::Blend => &mut self.blends,
            ColumnKind::Morphs => &mut self.morphs,
            ColumnKind::Id => &mut self.ids,
        }
    }
}

#[derive(Debug, Default)]
enum Form {
    #[default]
    Fed,
    Moving(Box<Moving>),
    Sorted(Box<Sorted>),
}

#[derive(Debug, Default)]
pub struct StoredTable {
    pub segments: Vec<Option<StoredSegment>>,
    form: Form,
    /// A list's placement when it was last seen, for how many frames it has stayed so, and how many it must.
    placement: Option<Placement>,
    still_frames: u32,
    patience: u32,
}

impl StoredTable {
    /// The rows and bounds of each segment. Empty unless the table is sorted.
    pub fn trees(&self) -> &[Option<table::Segment>] {
        if let Form::Sorted(sorted) = &self.form { sorted.arrangement.segments() } else { &[] }
    }

    /// Whether [`update`](Self::update) has work ahead even if the set stays as it is.
    pub fn is_settling(&self, set: &Set) -> bool {
        matches!(self.form, Form::Moving(_)) && may_be_sorted(set)
    }

    /// Returns whether any segment's layout has changed.
    pub fn update<'a>(
        &mut self,
        set: &'a Set,
        feed: Option<&Feed>,
        store: &mut Store,
        pending: &mut Pending<'a>,
    ) -> Result<bool, RenderError> {
        if let Some(feed) = feed {
            let layout = feed.layout();
            let fed = StoredSegment {
                source: Source::Feed(feed.buffer.clone()),
                layout,
                rows: feed.capacity as usize,
                block: None,
            };
            let old = std::mem::replace(&mut self.segments, vec![Some(fed)]);
            return Ok(old.iter().flatten().all(|old| old.layout != layout));
        }
        let most_rows =
            MOST_SEGMENT_ROWS.min(1 << (store.columns.block_limit() as usize * 4 / MOST_ROW_WORDS).ilog2());
        let sorts = set.feed() == FeedKind::Field || self.has_settled(set);
        let has_new_form = !matches!((&self.form, sorts), (Form::Sorted(_), true) | (Form::Moving(_), false));
        if has_new_form {
            self.segments.clear();
            self.form = if sorts {
                Form::Sorted(Box::new(Sorted::new(set, most_rows)))
            } else {
                Form::Moving(Box::new(Moving::new(most_rows)))
            };
        }
        let has_new_segments = match &mut self.form {
            Form::Sorted(sorted) => sorted.update(set, &mut self.segments, store, pending)?,
            Form::Moving(moving) => moving.update(set, &mut self.segments, store, pending)?,
            Form::Fed => false,
        };
        Ok(has_new_form || has_new_segments)
    }

    /// Counts a frame of a list. A list that has never moved is sorted at once.
    fn has_settled(&mut self, set: &Set) -> bool {
        let placement = set.instances().placement();
        let has_moved = self.placement.replace(placement).is_some_and(|old| old != placement && old.rows > 0);
        if has_moved && (self.patience == 0 || matches!(self.form, Form::Sorted(_))) {
            self.patience = self.patience.saturating_mul(2).max(FIRST_PATIENCE);
        }
        self.still_frames = if has_moved { 0 } else { self.still_frames.saturating_add(1) };
        may_be_sorted(set) && self.still_frames >= self.patience
    }
}

/// A list with reserved room has been promised that its rows are not sent again.
fn may_be_sorted(set: &Set) -> bool {
    set.len() > CHUNK_ROWS as usize && set.capacity() == 0
}
