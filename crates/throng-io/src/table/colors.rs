//! Colours that stand for numbers and categories.

use glam::Vec3;
use rayon::prelude::*;

use super::{
    Colormap,
    source::{Categories, shortened},
};
use crate::{color::linear, error::printable};

/// For rows with no value, and for the categories that the palette has no room for.
const GREY: [u8; 3] = [110; 3];
const STEPS: usize = 256;

/// What a table's colours stand for. Colours are sRGB.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Legend {
    /// The column's name.
    pub title: String,
    /// For numbers: those at the ends, and colours in even steps from the first to the second.
    pub scale: Option<([f64; 2], Vec<[u8; 3]>)>,
    /// Each category, or what is not on the scale.
    pub entries: Vec<(String, [u8; 3])>,
}

impl Colormap {
    fn steps(self) -> Vec<[u8; 3]> {
        let gradient = match self {
            Self::Viridis => colorous::VIRIDIS,
            Self::Plasma => colorous::PLASMA,
            Self::Inferno => colorous::INFERNO,
            Self::Magma => colorous::MAGMA,
            Self::Cividis => colorous::CIVIDIS,
            Self::Turbo => colorous::TURBO,
            Self::Coolwarm => colorous::RED_BLUE,
            Self::Greys => colorous::GREYS,
        };
        let at = |step: usize| if self == Self::Coolwarm { STEPS - 1 - step } else { step };
        (0..STEPS).map(|step| gradient.eval_rational(at(step), STEPS).into_array()).collect()
    }
}

/// NaN is a missing value.
pub fn by_number(title: &str, values: &[f64], map: Colormap, range: Option<[f64; 2]>) -> (Vec<Vec3>, Legend) {
    let [least, greatest] = [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick));
    let ([first, last], steps) = (range.unwrap_or([least, greatest]), map.steps());
    let tints: Vec<Vec3> = steps.iter().copied().map(linear).collect();
    let tint = |value: &f64| match (value - first) / (last - first) {
        _ if value.is_nan() => linear(GREY),
        share if share.is_finite() => tints[((share * STEPS as f64) as usize).min(STEPS - 1)],
        _ => tints[STEPS / 2],
    };
    let entries =
        values.iter().any(|value| value.is_nan()).then(|| ("no value".into(), GREY)).into_iter().collect();
    let scale = (!first.is_nan()).then_some(([first, last], steps));
    (values.par_iter().map(tint).collect(), Legend { title: printable(&shortened(title)), scale, entries })
}

/// The commonest twenty have colours of their own.
pub fn by_category(title: &str, column: &Categories) -> (Vec<Vec3>, Legend) {
    let strong = colorous::TABLEAU10.map(|color| color.into_array());
    let palette: Vec<[u8; 3]> =
        strong.into_iter().chain(strong.map(|color| color.map(|value| value / 2 + 128))).collect();
    let mut counts = vec![0usize; column.names.len()];
    column.rows.iter().for_each(|&name| counts[name as usize] += 1);
    let mut order = column.sorted();
    let has_gaps = order.extract_if(.., |&mut name| column.names[name].is_empty()).count() > 0;
    if order.len() > palette.len() {
        order.sort_by_key(|&name| std::cmp::Reverse(counts[name]));
    }
    let (mut tints, mut entries) = (vec![linear(GREY); counts.len()], Vec::new());
    for (&name, &color) in order.iter().zip(&palette) {
        tints[name] = linear(color);
        entries.push((printable(&shortened(&column.names[name])), color));
    }
    entries.extend(match (order.len() - entries.len(), has_gaps) {
        (0, false) => None,
        (0, true) => Some(("no value".into(), GREY)),
        (others, _) => Some((format!("{others} more"), GREY)),
    });
    let legend = Legend { title: printable(&shortened(title)), scale: None, entries };
    (column.rows.par_iter().map(|&name| tints[name as usize]).collect(), legend)
}
