//! Small pictures of parts, taken on the CPU.

use glam::{Mat3, Vec2, Vec3, Vec3Swizzles, Vec4, vec2};

use super::scan::spans;
use crate::{Part, mesh::area_of};

/// The texels on a side of a picture.
pub const SIDE: usize = 64;
/// The points at which a part's holes are measured.
const PROBES: usize = 256;

/// What shows at a texel.
#[derive(Clone, Copy)]
pub struct Sample {
    /// From −1 to 1, towards the viewer.
    pub depth: f32,
    pub part: u32,
    triangle: u32,
    weights: Vec3,
}

/// From the model's space to that of an upright view from a unit direction, which is not straight up or down.
pub fn view_from(back: Vec3) -> Mat3 {
    let right = Vec3::Y.cross(back).normalize();
    Mat3::from_cols(right, back.cross(right), back).transpose()
}

/// One of some directions that are spread evenly above a height on the unit sphere.
pub fn direction(number: usize, count: usize, lowest: f32) -> Vec3 {
    let height = lowest + (1.0 - lowest) * (number as f32 + 0.5) / count as f32;
    let (sin, cos) = (number as f32 * 2.399_963 + 0.3).sin_cos();
    (Vec3::new(cos, 0.0, sin) * (1.0 - height * height).sqrt()).with_y(height)
}

/// The share of a part's area that is cut away.
pub fn share_of_holes(part: &Part) -> f32 {
    let (mesh, rng) = (part.mesh.data(), &mut fastrand::Rng::with_seed(0));
    let Some(cutoff) = part.cutoff().filter(|_| !mesh.triangles.is_empty()) else { return 0.0 };
    let probe = |_| {
        let (triangle, [a, b]) = (rng.usize(..mesh.triangles.len()), [rng.f32().sqrt(), rng.f32()]);
        let sample = Sample {
            depth: 0.0,
            part: 0,
            triangle: triangle as u32,
            weights: Vec3::new(1.0 - a, a * b, a - a * b),
        };
        vec2(f32::from(base_color(part, &sample).w < cutoff), 1.0)
            * area_of(mesh.triangles[triangle].map(|at| mesh.positions[at as usize]))
    };
    let sums: Vec2 = (0..PROBES).map(probe).sum();
    sums.x / sums.y
}

/// The nearest sample at each texel. `to_view` brings the shape within −1..1.
pub fn photograph(parts: &[Part], to_view: impl Fn(Vec3) -> Vec3) -> Vec<Option<Sample>> {
    let mut samples: Vec<Option<Sample>> = vec![None; SIDE * SIDE];
    for (source, part) in parts.iter().zip(0..) {
        let (mesh, cutoff) = (source.mesh.data(), source.cutoff());
        let half = Vec3::new(SIDE as f32 / 2.0, SIDE as f32 / 2.0, 0.0);
        let points: Vec<Vec3> =
            mesh.positions.iter().map(|&at| to_view(at) * half.with_z(1.0) + half).collect();
        for (indices, triangle) in mesh.triangles.iter().zip(0..) {
            let [a, b, c] = indices.map(|at| points[at as usize]);
            let (first, second) = ((b - a).xy(), (c - a).xy());
            let area = first.perp_dot(second);
            if area == 0.0 || (area < 0.0 && !source.material.double_sided) {
                continue;
            }
            spans([a, b, c].map(Vec3::xy), SIDE as u32, |y, columns| {
                for x in columns {
                    let offset = vec2(x as f32, y as f32) + 0.5 - a.xy();
                    let along = (vec2(offset.perp_dot(second), first.perp_dot(offset)) / area)
                        .clamp(Vec2::ZERO, Vec2::ONE);
                    let weights = Vec3::new(1.0 - along.x - along.y, along.x, along.y);
                    let sample =
                        Sample { depth: weights.dot(Vec3::new(a.z, b.z, c.z)), part, triangle, weights };
                    let held = &mut samples[y as usize * SIDE + x as usize];
                    if held.is_none_or(|held| sample.depth > held.depth)
                        && cutoff.is_none_or(|cutoff| base_color(source, &sample).w >= cutoff)
                    {
                        *held = Some(sample);
                    }
                }
            });
        }
    }
    samples
}

/// An attribute at a sample, if the mesh has it.
fn blend<T: Copy, V>(part: &Part, sample: &Sample, values: &[T]) -> Option<V>
where
    V: From<T> + std::ops::Mul<f32, Output = V> + std::iter::Sum,
{
    let corners =
        part.mesh.data().triangles[sample.triangle as usize].into_iter().zip(sample.weights.to_array());
    (!values.is_empty()).then(|| corners.map(|(at, weight)| V::from(values[at as usize]) * weight).sum())
}

pub fn base_color(part: &Part, sample: &Sample) -> Vec4 {
    let mesh = part.mesh.data();
    let mapped = part.material.base_color_map.as_ref().map_or(Vec4::ONE, |map| {
        map.sample(blend(part, sample, &mesh.uvs[usize::from(map.uv_set)]).unwrap_or_default())
    });
    part.material.base_color * mapped * blend(part, sample, &mesh.colors).unwrap_or(Vec4::ONE)
}

/// The normal on the side that is seen from `back`.
pub fn normal(part: &Part, sample: &Sample, back: Vec3) -> Vec3 {
    let mesh = part.mesh.data();
    let [a, b, c] = mesh.triangles[sample.triangle as usize].map(|at| mesh.positions[at as usize]);
    let face = (b - a).cross(c - a).normalize_or(back);
    blend(part, sample, &mesh.normals).and_then(Vec3::try_normalize).unwrap_or(face) * face.dot(back).signum()
}
