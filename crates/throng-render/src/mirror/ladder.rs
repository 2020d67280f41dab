//! What the CPU knows of a model's levels: enough to bound what a distant row can cost.
//!
//! The starts of all levels of all shapes are put in order and grouped into rungs. A row that is surely past a rung
//! is past every level on it and below it.

use throng_scene::detail::Detail;

use super::blueprint::Blueprint;
use crate::layout::{KINDS, SIZES};

/// Starts within this factor share a rung.
const RUNG_FACTOR: f32 = 1.3;
/// Pixels for each metre at a distance of one, by which starts of different kinds are put in order.
const USUAL_PIXELS: f32 = 1000.0;

/// The three conditions of a [`Detail`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Rung {
    pub distance: f32,
    pub span: f32,
    pub error: f32,
}

#[derive(Debug)]
pub struct Ladder {
    /// Each asks at least as much as the one before. The first asks nothing.
    pub rungs: Vec<Rung>,
    /// The greatest usual distance on each rung but the first.
    ends: Vec<f32>,
}

fn usual_distance(detail: &Detail) -> f32 {
    detail.distance.max(detail.span).max(detail.error * USUAL_PIXELS)
}

impl Ladder {
    pub fn new(blueprint: &Blueprint) -> Self {
        let mut details: Vec<_> = blueprint.shapes.iter().flat_map(|shape| &shape.details[1..]).collect();
        details.sort_by(|a, b| usual_distance(a).total_cmp(&usual_distance(b)));
        let (mut rungs, mut ends, mut rung) = (vec![Rung::default()], Vec::new(), Rung::default());
        for detail in details {
            rung = Rung {
                distance: rung.distance.max(detail.distance),
                span: rung.span.max(detail.span),
                error: rung.error.max(detail.error),
            };
            if ends.last().is_none_or(|&end| usual_distance(detail) > end) {
                ends.push(usual_distance(detail) * RUNG_FACTOR);
            }
            rungs.truncate(ends.len());
            rungs.push(rung);
        }
        Self { rungs, ends }
    }

    /// For any level but a shape's finest.
    pub fn rung_of(&self, detail: &Detail) -> u32 {
        1 + self.ends.partition_point(|&end| end < usual_distance(detail)) as u32
    }
}

/// How many clusters there are of each kind and size.
pub type Census = [[u32; SIZES as usize]; KINDS as usize];

/// The list entries that one instance adds for one view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    pub tasks: u32,
    pub clusters: Census,
}

impl Cost {
    #[inline]
    pub fn combine(mut self, other: Self, how: impl Fn(u32, u32) -> u32) -> Self {
        let pairs = self.clusters.as_flattened_mut().iter_mut().zip(other.clusters.as_flattened());
        pairs.for_each(|(own, &other)| *own = how(*own, other));
        Self { tasks: how(self.tasks, other.tasks), ..self }
    }

    pub fn total(&self) -> u32 {
        self.clusters.as_flattened().iter().sum()
    }
}
