//! A model with all its levels of detail, as one set shows it.

use rayon::prelude::*;
use throng_scene::{
    Bounds, Lod, Material, Mesh, Model, Part, Shape, Texture, Wind,
    detail::{self, Detail},
};

use super::mipmaps::Usage;

/// A swaying shape needs vertices to bend at, even where it is straight. So its automatic levels stray by at least
/// this share of its height.
const LEAST_SWAYING_ERROR: f32 = 0.004;

#[derive(Clone, Debug)]
pub struct Figure {
    pub details: Vec<Detail>,
    /// Holds every level, at rest.
    pub bounds: Bounds,
    pub top: f32,
    pub pliancy: f32,
}

#[derive(Debug)]
pub struct Blueprint {
    /// In the order of [`Model::shapes`].
    pub shapes: Vec<Figure>,
    pub variants: u32,
}

impl Blueprint {
    /// Builds the levels that have not been built before. A material `instead` stands in for all.
    pub fn new(model: &Model, instead: Option<&Material>, lod: Lod) -> Self {
        let runs: Vec<_> = model.shapes().chunk_by(|a, b| a == b).collect();
        let figure = |run: &&[Shape]| {
            let shape = instead.map_or_else(|| run[0].clone(), |material| run[0].all_in(material));
            let (mut details, top) = (detail::of(&shape, lod).into_owned(), Wind::top_of(&run[0]));
            for detail in details.iter_mut().skip(shape.levels().len()) {
                detail.error = detail.error.max(LEAST_SWAYING_ERROR * top);
            }
            let bounds = details.iter().map(Detail::bounds).fold(Bounds::EMPTY, Bounds::union);
            let bounds = if bounds.is_empty() { Bounds::of([glam::DVec3::ZERO]) } else { bounds };
            vec![Figure { details, bounds, top, pliancy: run[0].pliancy() }; run.len()]
        };
        Self {
            shapes: runs.par_iter().flat_map_iter(figure).collect(),
            variants: model.variant_count() as u32,
        }
    }

    pub fn details(&self) -> impl Iterator<Item = &Detail> {
        self.shapes.iter().flat_map(|shape| &shape.details)
    }

    pub fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.details().flat_map(|detail| &detail.parts).map(|part| &part.mesh)
    }

    pub fn textures(&self) -> impl Iterator<Item = (&Texture, Usage)> {
        let maps = self.details().flat_map(|detail| &detail.parts).flat_map(|part| {
            (0..)
                .zip(part.material.maps())
                .filter_map(|(which, map)| Some((&map?.texture, usage_of(part, which))))
        });
        let impostors = self.details().flat_map(|detail| &detail.impostor);
        maps.chain(
            impostors
                .flat_map(|impostor| [&impostor.colors, &impostor.surfaces])
                .map(|texture| (texture, Usage::Exact)),
        )
    }
}

/// How a part uses one of its maps.
pub fn usage_of(part: &Part, which: u32) -> Usage {
    if which == crate::layout::BASE_COLOR_MAP && part.cutoff().is_some() {
        Usage::Cutout
    } else {
        Usage::Filtered
    }
}
