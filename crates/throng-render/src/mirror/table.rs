//! A set's instances on the GPU. Rows that stand still are sorted into chunks; rows that move are not.

use std::{borrow::Cow, ops::Range};

use bytemuck::{Zeroable, cast_slice};
use rayon::prelude::*;
use throng_scene::{
    Instances, Revision,
    table::{ColumnKind, Spread},
};

use super::{
    spatial::kd_order,
    store::{Pending, Store},
};
use crate::{
    RenderError,
    gpu::{pool::Block, wgsl::QUAD},
    layout::{CHUNK_ROWS, CHUNK_WORDS, NONE, Segment},
};

const CHUNK: usize = CHUNK_ROWS as usize;
const MOST_SEGMENT_ROWS: usize = 1 << 20;
/// Frames for which rows must stand still before they are sorted again. It doubles each time they move on.
const FIRST_PATIENCE: u32 = 30;

type Revisions = [Option<Revision>; ColumnKind::ALL.len()];

/// The order of a sorted table's rows, and their bounds.
#[derive(Debug)]
struct Sorting {
    order: Vec<u32>,
    /// Level `n` has a node for each `CHUNK << n` rows. The last level has one.
    tree: Vec<Vec<Spread>>,
}

impl Sorting {
    fn new(instances: &Instances) -> Self {
        let order = kd_order((0..instances.len()).map(|row| instances.spread_of(row).min), CHUNK);
        let spread = |rows: &[u32]| {
            rows.iter().map(|&row| instances.spread_of(row as usize)).fold(Spread::default(), Spread::union)
        };
        let chunks: Vec<Spread> = order.par_chunks(CHUNK).with_min_len(64).map(spread).collect();
        let halve = |level: &Vec<Spread>| {
            (level.len() > 1)
                .then(|| level.chunks(2).map(|pair| pair[0].union(pair[pair.len() - 1])).collect())
        };
        Self { tree: std::iter::successors(Some(chunks), halve).collect(), order }
    }
}

/// Rows that lie in one block.
#[derive(Debug)]
pub struct StoredSegment {
    pub block: Block,
    /// With the columns' addresses and the first row filled in.
    pub layout: Segment,
}

#[derive(Debug)]
pub struct StoredTable {
    pub rows: usize,
    /// Rows in every segment but the last: a power of two.
    pub segment_rows: usize,
    pub segments: Vec<StoredSegment>,
    sorting: Option<Sorting>,
    revisions: Revisions,
    still_frames: u32,
    patience: u32,
}

/// What [`StoredTable::update`] found.
#[derive(Clone, Copy, Debug, Default)]
pub struct Change {
    pub has_moved: bool,
    pub has_new_segments: bool,
}

impl Default for StoredTable {
    fn default() -> Self {
        Self {
            rows: 0,
            segment_rows: MOST_SEGMENT_ROWS,
            segments: Vec::new(),
            sorting: None,
            revisions: Revisions::default(),
            still_frames: u32::MAX,
            patience: FIRST_PATIENCE / 2,
        }
    }
}

impl StoredTable {
    /// Empty unless the rows are sorted.
    pub fn tree(&self) -> &[Vec<Spread>] {
        self.sorting.as_ref().map_or(&[], |sorting| &sorting.tree)
    }

    /// Whether [`update`](Self::update) has work ahead even if the instances stay as they are.
    pub fn is_settling(&self) -> bool {
        self.sorting.is_none() && self.rows > CHUNK
    }

    pub fn update<'a>(
        &mut self,
        instances: &'a Instances,
        store: &mut Store,
        pending: &mut Pending<'a>,
    ) -> Result<Change, RenderError> {
        let revisions = ColumnKind::ALL.map(|kind| Some(instances.column(kind)?.revision));
        let before = std::mem::replace(&mut self.revisions, revisions);
        let differs = |kind: ColumnKind| revisions[kind as usize] != before[kind as usize];
        let has_moved = instances.len() != self.rows
            || ColumnKind::ALL.into_iter().any(|kind| kind.places() && differs(kind));
        self.still_frames = if has_moved && self.rows > 0 { 0 } else { self.still_frames.saturating_add(1) };

        let sorts = instances.len() > CHUNK && self.still_frames >= self.patience;
        let has_new_segments = instances.len() != self.rows
            || sorts != self.sorting.is_some()
            || revisions.map(|column| column.is_some()) != before.map(|column| column.is_some());
        if has_new_segments {
            if sorts && self.sorting.is_none() {
                self.patience = self.patience.saturating_mul(2);
            }
            self.sorting = sorts.then(|| self.sorting.take().unwrap_or_else(|| Sorting::new(instances)));
            self.lay_out(instances, store, pending)?;
        }
        for (kind, column) in instances.columns().filter(|&(kind, _)| has_new_segments || differs(kind)) {
            for segment in &self.segments {
                let bytes = self.gather(&column.values, kind.width(), self.rows_of(&segment.layout));
                write(pending, &segment.block, *address_of(&mut { segment.layout }, kind), bytes);
            }
        }
        Ok(Change { has_moved, has_new_segments })
    }

    fn rows_of(&self, layout: &Segment) -> Range<usize> {
        layout.first_row as usize..self.rows.min(layout.first_row as usize + self.segment_rows)
    }

    /// Makes room for every column, and writes the order and the chunks.
    fn lay_out(
        &mut self,
        instances: &Instances,
        store: &mut Store,
        pending: &mut Pending,
    ) -> Result<(), RenderError> {
        self.segments.clear();
        self.rows = instances.len();
        // Two words a row are more than the order and the chunks take.
        let row_words = instances.columns().map(|(kind, _)| kind.width()).sum::<usize>() + 2;
        let fitting = store.columns.block_limit() as usize * 4 / row_words;
        self.segment_rows = MOST_SEGMENT_ROWS.min(1 << fitting.ilog2());
        for first in (0..self.rows).step_by(self.segment_rows) {
            let rows = first..self.rows.min(first + self.segment_rows);
            let chunks = first / CHUNK..rows.end.div_ceil(CHUNK);
            let mut words: Vec<usize> =
                instances.columns().map(|(kind, _)| kind.width() * rows.len()).collect();
            if self.sorting.is_some() {
                words.extend([rows.len(), chunks.len() * CHUNK_WORDS as usize]);
            }
            let block = store.columns.allocate(words.iter().map(|words| words.div_ceil(4) as u32).sum())?;
            let mut addresses = words.iter().scan(block.address() * 4, |next, words| {
                Some(std::mem::replace(next, *next + words.next_multiple_of(4) as u32))
            });

            let mut layout = Segment { first_row: first as u32, ..Segment::zeroed() };
            for kind in ColumnKind::ALL {
                *address_of(&mut layout, kind) =
                    instances.column(kind).and_then(|_| addresses.next()).unwrap_or(NONE);
            }
            [layout.order, layout.chunks] = [(); 2].map(|()| addresses.next().unwrap_or(NONE));
            if let Some(Sorting { order, tree }) = &self.sorting {
                let words = |spread: &Spread| {
                    [spread.min.to_array(), spread.max.to_array()]
                        .into_iter()
                        .flatten()
                        .chain([spread.stretch])
                };
                let bounds: Vec<f32> = tree[0][chunks].iter().flat_map(words).collect();
                write(pending, &block, layout.order, cast_slice(&order[rows]).to_vec().into());
                write(pending, &block, layout.chunks, cast_slice(&bounds).to_vec().into());
            }
            self.segments.push(StoredSegment { block, layout });
        }
        Ok(())
    }

    /// The bytes of some rows of a column, in the stored order.
    fn gather<'a>(&self, values: &'a [f32], width: usize, rows: Range<usize>) -> Cow<'a, [u8]> {
        let (bytes, size): (&[u8], _) = (cast_slice(values), width * 4);
        let Some(Sorting { order, .. }) = &self.sorting else {
            return bytes[rows.start * size..rows.end * size].into();
        };
        let mut gathered = vec![0; rows.len() * size];
        let cells = gathered.par_chunks_exact_mut(size).zip(&order[rows]).with_min_len(1 << 14);
        cells.for_each(|(cell, &row)| cell.copy_from_slice(&bytes[row as usize * size..][..size]));
        gathered.into()
    }
}

/// `word` is an address in the block's page, at the start of a quad.
fn write<'a>(pending: &mut Pending<'a>, block: &Block, word: u32, bytes: Cow<'a, [u8]>) {
    pending.columns.push(block, word / (QUAD as u32 / 4) - block.address(), bytes);
}

fn address_of(layout: &mut Segment, kind: ColumnKind) -> &mut u32 {
    match kind {
        ColumnKind::Position => &mut layout.positions,
        ColumnKind::Rotation => &mut layout.rotations,
        ColumnKind::Size => &mut layout.sizes,
        ColumnKind::Scale => &mut layout.scales,
        ColumnKind::Matrix => &mut layout.matrices,
        ColumnKind::Tint => &mut layout.tints,
    }
}
