//! A list in the user's order, whose columns go to the GPU as they are.

use bytemuck::cast_slice;
use throng_scene::{
    Revision, Set,
    table::{ColumnKind, Kinds},
};

use super::StoredSegment;
use crate::{
    RenderError,
    mirror::store::{Pending, Store},
};

#[derive(Debug)]
pub struct Moving {
    most_rows: usize,
    capacity: usize,
    kinds: Kinds,
    /// For each column, the revision on the GPU and how many of its rows are there.
    sent: [(Revision, usize); ColumnKind::ALL.len()],
}

impl Moving {
    pub fn new(most_rows: usize) -> Self {
        Self { most_rows, capacity: 0, kinds: Kinds::default(), sent: Default::default() }
    }

    /// Returns whether the segments are new.
    pub fn update<'a>(
        &mut self,
        set: &'a Set,
        segments: &mut Vec<Option<StoredSegment>>,
        store: &mut Store,
        pending: &mut Pending<'a>,
    ) -> Result<bool, RenderError> {
        let (table, rows) = (set.instances(), set.len());
        let needed = rows.max(set.capacity());
        let is_new = table.kinds() != self.kinds || !(self.capacity / 4..=self.capacity).contains(&needed);
        if is_new {
            // A list that has outgrown its room is likely to do so again.
            let spare = if (1..rows).contains(&self.capacity) { rows / 2 } else { 0 };
            *self = Self {
                capacity: needed.max(rows + spare),
                kinds: table.kinds(),
                ..Self::new(self.most_rows)
            };
            segments.clear();
            for first in (0..self.capacity).step_by(self.most_rows) {
                let (mut segment, []) = StoredSegment::allocate(
                    store,
                    self.kinds,
                    self.most_rows.min(self.capacity - first),
                    [],
                )?;
                segment.layout.first_row = first as u32;
                segments.push(Some(segment));
            }
        }
        for (kind, column) in table.columns() {
            let (revision, sent) = &mut self.sent[kind as usize];
            if *revision != column.revision {
                *sent = if *revision == column.unchanged.0 { column.unchanged.1.min(*sent) } else { 0 };
                *revision = column.revision;
            }
        }
        for segment in segments.iter_mut().flatten() {
            let first = segment.layout.first_row as usize;
            segment.rows = rows.saturating_sub(first).min(self.most_rows);
            for (kind, column) in table.columns() {
                let [start, end] = [first.max(self.sent[kind as usize].1), first + segment.rows];
                if start < end {
                    let word = segment.layout.address(kind) + ((start - first) * kind.width()) as u32;
                    segment.write(
                        pending,
                        word,
                        cast_slice::<_, u32>(&column.values[start * kind.width()..end * kind.width()]),
                    );
                }
            }
        }
        self.sent.iter_mut().for_each(|(_, sent)| *sent = rows.max(*sent));
        Ok(is_new)
    }
}
