//! Turns a table's columns into those of instances.

use std::{collections::BTreeMap, f64::consts::TAU};

use bytemuck::{Pod, cast_vec};
use glam::{DQuat, DVec3, Quat, Vec3};
use rayon::prelude::*;
use throng_scene::{Instances, Model, table::ColumnKind};

use super::{
    Angles, Legend, Lookup, Mapping, Table, Up, colors,
    columns::{self, Columns, PROJECT_THEM, plain},
    glyphs::{self, Variants},
    places::Vectors,
    source::{Source, UNREADABLE, shortened},
};
use crate::{
    color,
    error::{Fault, Result, fail, printable},
    limits::check_rows,
};

/// No number is greater, so that its square is still an `f32`.
const GREATEST: f64 = 1e18;
/// A sphere's diameter, and the length of a long arrow, as shares of the distance between rows.
const SPHERE: f64 = 0.45;
const ARROW: f64 = 1.2;
/// So many arrows in a volume hide each other.
const CROWDED: usize = 20_000;

struct Plot<'a> {
    source: &'a dyn Source,
    mapping: &'a Mapping,
    columns: Columns,
    numbers: BTreeMap<usize, Vec<f64>>,
    up: Up,
}

/// `whole` is for a table of one tile.
pub fn plot(
    source: &dyn Source,
    mapping: &Mapping,
    models: &[(Option<String>, Model)],
    whole: Lookup,
) -> Result<Table> {
    let (plot, mut notes) = Plot::read(source, mapping)?;
    let (columns, places) = (&plot.columns, plot.vectors(&plot.columns.position));
    let (count, bounds) = (check_rows(places.len() as u64)?, places.bounds());
    if mapping.x.is_none() && places.look_like_degrees(&bounds) {
        fail!(
            "x and y look like degrees; {PROJECT_THEM}. If they are metres, name their columns with `x` and `y`"
        );
    }

    plot.refuse_totals(places)?;

    if columns.arrows.len() == 3 && count > CROWDED {
        notes.push("so many arrows may hide each other; `sample` shows fewer, and `keep` a slice".into());
    } else if let Some(names) = columns::likely_vector(source).filter(|_| mapping.arrows.is_empty()) {
        notes.push(format!("{names} look like a vector, which `arrows` can show"));
    }

    let mut rows = Instances::new();
    let (tints, legend) = plot.tints()?;
    let model = match models {
        [] if mapping.model_by.is_some() => fail!("`model_by` needs models to choose from"),
        [] if columns.arrows.is_empty() => glyphs::sphere(tints.is_some())?,
        [] => glyphs::arrow(tints.is_some())?,
        _ => {
            let variants = Variants::of(models)?;
            if variants.model.variant_count() > 1 || models[0].0.is_some() {
                let categories = columns.model_by.map(|column| source.categories(column)).transpose()?;
                let place = |row| source.place(row, columns.model_by.unwrap_or_default());
                rows = rows.with(
                    ColumnKind::Variant,
                    variants.choose(count, categories.as_ref(), place, &mut notes)?,
                );
            }
            variants.model
        }
    };
    let found = [
        plot.sizes(models.is_empty().then(|| glyphs::spacing(&bounds, count)), &mut notes),
        plot.rotations(&mut notes)?.map(|rotations| (ColumnKind::Rotation, rotations)),
        tints.map(|tints| (ColumnKind::Tint, cast_vec(tints))),
        plot.opacities()?.map(|opacities| (ColumnKind::Opacity, opacities)),
        plot.ids(&mut notes).map(|ids| (ColumnKind::Id, ids)),
    ];
    let rows = found.into_iter().flatten().fold(rows, |rows, (kind, values)| rows.with(kind, values));
    let (tiles, members) = places.tiles(&bounds, rows);
    let lookup = |tile: usize| Lookup {
        rows: members
            .get(tile)
            .map(|rows| rows.iter().map(|&row| whole.row_of(row) as u32).collect())
            .or(whole.rows.clone()),
        ..whole.clone()
    };
    Ok(Table {
        model,
        lookups: (0..tiles.len()).map(lookup).collect(),
        tiles,
        legend,
        notes: notes.iter().map(|note| printable(note)).collect(),
    })
}

impl<'a> Plot<'a> {
    fn read(source: &'a dyn Source, mapping: &'a Mapping) -> Result<(Self, Vec<String>)> {
        if mapping.scale_factor.is_some_and(|factor| !(1e-12..1e12).contains(&factor)) {
            fail!("`scale_factor` must be a positive number");
        } else if mapping.range.is_some_and(|[first, last]| !(last - first).is_normal()) {
            fail!("`range` must be two different numbers");
        }
        let columns = Columns::find(source, mapping)?;
        let mut wanted: Vec<usize> = columns
            .required()
            .chain(columns.id)
            .chain(columns.color_by.filter(|_| !mapping.categories))
            .collect();
        wanted.sort_unstable();
        wanted.dedup();
        let numbers = wanted.iter().copied().zip(source.numbers(&wanted)?).collect();
        let (up, note) = match (columns.position, mapping.up) {
            ([_, Some(_), Some(_)], None) => (Up::Z, Some("z is taken to be up; if y is, set `up` to y")),
            (_, Some(up)) if columns.position[2].is_some() => (up, None),
            ([_, None, _], _) => (Up::Y, Some("with only x and z, y is taken to be up")),
            _ => (Up::Z, Some("with only x and y, this is a map: x is east and y is north")),
        };
        let plot = Self { source, mapping, columns, numbers, up };
        let is_bad = |value: &f64| value.is_nan() || value.abs() > GREATEST;
        let faults = plot
            .columns
            .required()
            .filter_map(|column| Some((plot.numbers[&column].iter().position(is_bad)?, column)));
        match faults.min() {
            Some((row, column)) => Err(plot.no_number(row, column)),
            None => {
                let notes = source
                    .notes()
                    .into_iter()
                    .chain(note.map(str::to_owned))
                    .chain(plot.foreign_units())
                    .collect();
                Ok((plot, notes))
            }
        }
    }

    /// A note for each axis whose name has a unit other than metres in brackets.
    fn foreign_units(&self) -> impl Iterator<Item = String> {
        let is_foreign = |&column: &usize| {
            let unit = self.source.names()[column].split_once(['(', '[']).map(|(_, unit)| plain(unit));
            unit.is_some_and(|unit| unit != "m" && !unit.starts_with("met"))
        };
        let foreign = self.columns.position.into_iter().flatten().filter(is_foreign);
        foreign.map(|column| {
            format!("{} is not converted, and is taken to hold metres", self.source.label(column))
        })
    }

    fn no_number(&self, row: usize, column: usize) -> Fault {
        let cause = |text: &str| match text {
            "" => "the cell is empty or NaN, and must hold a number; `keep` can leave such rows out".into(),
            _ if self.numbers[&column][row].is_finite() => {
                format!("{} is beyond ±{GREATEST:e}", shortened(text))
            }
            _ => format!("{:?} cannot be read as a number{}", shortened(text), self.source.advice(text)),
        };
        let texts = self.source.categories(column);
        texts.map_or_else(
            |fault| fault,
            |texts| {
                Fault(format!(
                    "{}: {}",
                    self.source.place(row, column),
                    cause(&texts.names[texts.rows[row] as usize])
                ))
            },
        )
    }

    /// Spreadsheets often end with a row of sums, which would be one more instance, far away.
    fn refuse_totals(&self, places: Vectors) -> Result<()> {
        let (Some(last @ 2..), Some(column)) = (places.len().checked_sub(1), self.columns.position[0]) else {
            return Ok(());
        };
        let sum: f64 = self.numbers[&column][..last].iter().sum();
        let is_label = |cell: &String| {
            const LABELS: [&str; 9] =
                ["total", "totals", "totale", "totaal", "sum", "summe", "suma", "gesamt", "gesamtergebnis"];
            cell.split(|letter: char| !letter.is_alphabetic())
                .any(|word| LABELS.contains(&&*word.to_lowercase()))
        };
        if (self.numbers[&column][last] - sum).abs() <= 1e-4 * sum.abs()
            && self.source.row(last)?.iter().any(is_label)
        {
            fail!("{}: this row holds the totals of the others; delete it", self.source.place(last, column));
        }
        Ok(())
    }

    /// Fails at the first number of some columns that is not as `rule` says.
    fn require(&self, columns: &[usize], holds: impl Fn(f64) -> bool, rule: &str) -> Result<()> {
        for column in columns {
            if let Some(row) = self.numbers[column].iter().position(|&value| !holds(value)) {
                fail!("{}: {} is not {rule}", self.source.place(row, *column), self.numbers[column][row]);
            }
        }
        Ok(())
    }

    fn vectors(&self, columns: &[impl Copy + Into<Option<usize>>]) -> Vectors<'_> {
        Vectors {
            columns: [0, 1, 2].map(|axis| Some(&self.numbers[&(*columns.get(axis)?).into()?][..])),
            up: self.up,
        }
    }

    /// Two columns lie in the plane of the positions.
    fn arrows(&self) -> Option<Vectors<'_>> {
        match self.columns.arrows[..] {
            [] => None,
            [x, z] if self.columns.position[1].is_none() => Some(self.vectors(&[Some(x), None, Some(z)])),
            ref all => Some(self.vectors(all)),
        }
    }

    fn each<T: Pod + Send>(&self, row: impl Fn(usize) -> T + Send + Sync) -> Vec<f32> {
        cast_vec(
            (0..self.vectors(&self.columns.position).len())
                .into_par_iter()
                .with_min_len(1 << 14)
                .map(row)
                .collect(),
        )
    }

    /// `spacing` is for spheres and arrows, which have no size of their own.
    fn sizes(&self, spacing: Option<f64>, notes: &mut Vec<String>) -> Option<(ColumnKind, Vec<f32>)> {
        let factor = f64::from(self.mapping.scale_factor.unwrap_or(1.0));
        match (&self.columns.scale[..], self.arrows()) {
            ([column], _) => {
                let (values, is_radius) =
                    (&self.numbers[column], plain(&self.source.names()[*column]) == "radius");
                let factor = if is_radius && spacing.is_some() { 2.0 * factor } else { factor };
                Some((ColumnKind::Size, self.each(|row| (values[row] * factor) as f32)))
            }
            (three @ [_, ..], _) => {
                let (scales, signs) = (self.vectors(three), self.up.to_world(DVec3::ONE));
                Some((ColumnKind::Scale, self.each(|row| (scales.at(row) * signs * factor).as_vec3())))
            }
            ([], Some(arrows)) => {
                let mut lengths: Vec<f64> = (0..arrows.len())
                    .step_by(arrows.len() / 4096 + 1)
                    .map(|row| arrows.at(row).length())
                    .collect();
                lengths.retain(|&length| length > 1e-18);
                lengths.sort_by(f64::total_cmp);
                let long = lengths.get(lengths.len() * 19 / 20).unwrap_or(&1.0);
                let factor = factor * spacing.map_or(1.0, |spacing| ARROW * spacing) / long;
                notes.push(format!(
                    "a vector of length 1 has the size {factor:.3e}; `scale_factor` changes that"
                ));
                Some((
                    ColumnKind::Size,
                    self.each(|row| (arrows.at(row).length() * factor).min(GREATEST) as f32),
                ))
            }
            ([], None) => {
                let size = (factor * spacing.map_or(1.0, |spacing| SPHERE * spacing)) as f32;
                (size != 1.0).then(|| (ColumnKind::Size, self.each(|_| size)))
            }
        }
    }

    fn rotations(&self, notes: &mut Vec<String>) -> Result<Option<Vec<f32>>> {
        let plain_floats = |rotation: DQuat| rotation.as_quat().to_array();
        if let Some(arrows) = self.arrows() {
            return Ok(Some(self.each(|row| {
                plain_floats(DQuat::from_rotation_arc(DVec3::Y, arrows.at(row).normalize_or(DVec3::Y)))
            })));
        } else if let [x, y, z, w] = self.columns.quaternion[..] {
            let (axes, cosines) = (self.vectors(&[x, y, z]), &self.numbers[&w]);
            let at = |row: usize| axes.at(row).extend(cosines[row]).try_normalize();
            if let Some(row) = (0..cosines.len()).into_par_iter().find_first(|&row| at(row).is_none()) {
                fail!("{}: a quaternion of length zero is no rotation", self.source.place(row, w));
            }
            return Ok(Some(self.each(|row| plain_floats(DQuat::from_vec4(at(row).unwrap_or_default())))));
        }
        let Some(column) = self.columns.yaw else { return Ok(None) };
        let (yaws, name) = (&self.numbers[&column], self.source.names()[column].to_lowercase());
        let named = [("deg", Angles::Degrees), ("°", Angles::Degrees), ("rad", Angles::Radians)]
            .into_iter()
            .find(|(word, _)| name.contains(word));
        let unit = self.mapping.angles.or(named.map(|(_, unit)| unit)).unwrap_or_else(|| {
            let are_small =
                yaws.iter().all(|yaw| yaw.abs() < TAU + 0.01) && yaws.iter().any(|yaw| yaw.fract() != 0.0);
            let [taken, other] = if are_small { ["radians", "degrees"] } else { ["degrees", "radians"] };
            notes.push(format!(
                "{} is taken to hold {taken}; if it holds {other}, set `angles`",
                self.source.label(column)
            ));
            if are_small { Angles::Radians } else { Angles::Degrees }
        });
        let turn = if unit == Angles::Degrees { 360.0 } else { TAU };
        Ok(Some(self.each(|row| Quat::from_rotation_y(((yaws[row] / turn).fract() * TAU) as f32).to_array())))
    }

    fn tints(&self) -> Result<(Option<Vec<Vec3>>, Option<Legend>)> {
        let Mapping { colormap, range, .. } = *self.mapping;
        let with_legend = |(tints, legend)| Ok((Some(tints), Some(legend)));
        match (&self.columns.color[..], self.columns.color_by, self.arrows()) {
            (&[column], ..) => Ok((Some(self.css_colors(column)?), None)),
            (three @ [_, ..], ..) => {
                self.require(
                    three,
                    |value| (0.0..=255.0).contains(&value),
                    "a colour's share, from 0 to 1 or to 255",
                )?;
                let greatest =
                    three.iter().flat_map(|column| &self.numbers[column]).copied().fold(0.0, f64::max);
                let channels = Vectors { up: Up::Y, ..self.vectors(three) };
                Ok((Some(channels.iter().map(color::decoder(greatest)).collect()), None))
            }
            ([], Some(column), _) => {
                let title = &self.source.title(column);
                let values = self.numbers.get(&column).map_or(&[][..], |values| values);
                let (numbers, others) = (
                    values.iter().filter(|value| value.is_finite()),
                    values.iter().filter(|value| value.is_infinite()),
                );
                if self.mapping.categories || others.count() > numbers.count() {
                    return with_legend(colors::by_category(title, &self.source.categories(column)?));
                } else if let Some(row) = values.iter().position(|value| value.abs() == UNREADABLE) {
                    fail!(
                        "{}; if the column holds categories, set `categories`",
                        self.no_number(row, column).0
                    );
                }
                with_legend(colors::by_number(title, values, colormap, range))
            }
            ([], None, Some(arrows)) if self.mapping.color_by.is_none() => with_legend(colors::by_number(
                "length",
                &arrows.iter().map(DVec3::length).collect::<Vec<_>>(),
                colormap,
                range,
            )),
            _ => Ok((None, None)),
        }
    }

    fn css_colors(&self, column: usize) -> Result<Vec<Vec3>> {
        let texts = self.source.categories(column)?;
        // The parser would take 100 for #100.
        let parse = |text: &String| {
            csscolorparser::parse(text).ok().filter(|_| text.len() >= 6 || text.parse::<f64>().is_err())
        };
        let tint = |(name, text): (usize, &String)| match parse(text).map(|color| color.clamp().to_rgba8()) {
            Some([r, g, b, _]) => Ok(color::linear([r, g, b])),
            None => fail!(
                "{}: {:?} is not a colour such as #ff8000 or teal; to colour by these values, set `color_by`",
                self.source.place(texts.first_row_of(name), column),
                shortened(text)
            ),
        };
        let tints = texts.names.iter().enumerate().map(tint).collect::<Result<Vec<_>>>()?;
        Ok(texts.rows.iter().map(|&name| tints[name as usize]).collect())
    }

    fn opacities(&self) -> Result<Option<Vec<f32>>> {
        let Some(column) = self.columns.opacity else { return Ok(None) };
        self.require(&[column], |value| (0.0..=1.0).contains(&value), "an opacity, from 0 to 1")?;
        Ok(Some(self.numbers[&column].iter().map(|&value| value as f32).collect()))
    }

    fn ids(&self, notes: &mut Vec<String>) -> Option<Vec<f32>> {
        let (column, ids) = self.columns.id.map(|column| (column, &self.numbers[&column]))?;
        if ids.iter().any(|&id| f64::from(id as u32) != id) {
            notes.push(format!(
                "not all of {} are whole numbers below 2³², so rows are known by their places",
                self.source.label(column)
            ));
            return None;
        }
        Some(self.each(|row| ids[row] as u32))
    }
}
