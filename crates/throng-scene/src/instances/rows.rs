//! Reading and writing single rows of a checked table.

use std::borrow::Cow;

use glam::{Mat3A, Vec3};
use rayon::prelude::*;

use super::Instances;
use crate::{
    Instance, InstanceId, Revision,
    spatial::kd_order,
    table::{CHUNK_ROWS, Column, ColumnKind, Kinds, Spread, stretch_of},
};

impl Instances {
    #[inline]
    fn cell(&self, kind: ColumnKind, row: usize) -> Option<&[f32]> {
        self.column(kind).map(|column| &column.values[row * kind.width()..])
    }

    #[inline]
    pub(crate) fn origin_of(&self, row: usize) -> Vec3 {
        let translation = || self.cell(ColumnKind::Matrix, row).map(|matrix| &matrix[9..]);
        self.cell(ColumnKind::Position, row).or_else(translation).map_or(Vec3::ZERO, Vec3::from_slice)
    }

    #[inline]
    fn stretch_of(&self, row: usize) -> f32 {
        (self.cell(ColumnKind::Size, row).map(|size| size[0].abs()))
            .or_else(|| {
                self.cell(ColumnKind::Scale, row).map(|scale| Vec3::from_slice(scale).abs().max_element())
            })
            .or_else(|| {
                self.cell(ColumnKind::Matrix, row).map(|matrix| stretch_of(Mat3A::from_cols_slice(matrix)))
            })
            .unwrap_or(1.0)
    }

    /// Where one row is.
    #[inline]
    pub(crate) fn spread_of(&self, row: usize) -> Spread {
        let origin = self.origin_of(row);
        Spread { min: origin, max: origin, stretch: self.stretch_of(row) }
    }

    /// Whether a row that was within `home` still is, after some of its columns were written.
    #[inline]
    pub(crate) fn fits(&self, row: usize, written: Kinds, home: &Spread) -> bool {
        use ColumnKind::{Matrix, Position, Scale, Size};
        let is_inside = |at: Vec3| at.cmpge(home.min).all() && at.cmple(home.max).all();
        (!written.has_any([Position, Matrix]) || is_inside(self.origin_of(row)))
            && (!written.has_any([Size, Scale, Matrix]) || self.stretch_of(row) <= home.stretch)
    }

    /// The rows in spatial order.
    pub(crate) fn kd_order(&self) -> Cow<'_, [u32]> {
        let points = || {
            (0..self.len() as u32)
                .into_par_iter()
                .with_min_len(1 << 12)
                .map(|row| (self.origin_of(row as usize), row))
        };
        match &self.order {
            Some(order) if order.len() == self.len() => order.into(),
            _ => kd_order(points(), CHUNK_ROWS).into(),
        }
    }

    /// Makes a field's table able to hold rows that have these columns.
    #[inline]
    pub(crate) fn widen(&mut self, needs: Kinds) {
        let kinds = (self.kinds() | needs).as_table();
        if kinds != self.kinds() {
            let column = |kind| Column {
                values: self.values_as(kind, 0..self.len()).into(),
                revision: Revision::next(),
                ..Column::default()
            };
            self.columns = ColumnKind::ALL.map(|kind| kinds.has(kind).then(|| column(kind)));
        }
    }

    /// Some rows' numbers for a column, whether or not the table has it.
    fn values_as(&self, kind: ColumnKind, rows: std::ops::Range<usize>) -> Cow<'_, [f32]> {
        match self.column(kind) {
            Some(column) => column.values[rows.start * kind.width()..rows.end * kind.width()].into(),
            None => {
                let mut values = vec![0.0; rows.len() * kind.width()];
                let instances = rows.filter_map(|row| self.get(row));
                values
                    .chunks_exact_mut(kind.width())
                    .zip(instances)
                    .for_each(|(cell, instance)| instance.write(kind, cell));
                values.into()
            }
        }
    }

    pub(crate) fn resize(&mut self, rows: usize) {
        for (kind, column) in ColumnKind::ALL.into_iter().zip(&mut self.columns) {
            let Some(Column { values, .. }) = column else { continue };
            values.resize(rows * kind.width(), 0.0);
            if rows == 0 {
                values.shrink_to_fit();
            }
        }
    }

    /// The row may be the one after the last.
    #[inline]
    pub(crate) fn write_row(&mut self, row: usize, instance: &Instance) {
        for (kind, column) in ColumnKind::ALL.into_iter().zip(&mut self.columns) {
            let Some(Column { values, .. }) = column else { continue };
            let cell = row * kind.width()..(row + 1) * kind.width();
            values.resize(values.len().max(cell.end), 0.0);
            instance.write(kind, &mut values[cell]);
        }
    }

    /// Copies some columns from the rows of `source` that start at `first`. In a table of matrices,
    /// `Position` stands for their translations.
    pub(crate) fn write_rows(&mut self, kinds: Kinds, ids: &[InstanceId], source: &Self, first: usize) {
        for kind in ColumnKind::ALL.into_iter().filter(|&kind| kinds.has(kind)) {
            let (stored, offset) =
                if self.column(kind).is_some() { (kind, 0) } else { (ColumnKind::Matrix, 9) };
            let Some(column) = &mut self.columns[stored as usize] else { continue };
            let (to, from) = (&mut column.values[offset..], source.values_as(kind, first..first + ids.len()));
            match kind.width() {
                1 => scatter::<1>(to, stored.width(), ids, &from),
                3 => scatter::<3>(to, stored.width(), ids, &from),
                4 => scatter::<4>(to, stored.width(), ids, &from),
                _ => scatter::<12>(to, stored.width(), ids, &from),
            }
        }
    }
}

/// A width that is known when compiling makes each copy a few instructions.
fn scatter<const WIDTH: usize>(to: &mut [f32], stride: usize, ids: &[InstanceId], from: &[f32]) {
    for (id, cell) in ids.iter().zip(from.as_chunks::<WIDTH>().0) {
        to[id.row() * stride..][..WIDTH].copy_from_slice(cell);
    }
}
