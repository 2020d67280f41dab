//! Fits the sun's cascades to the camera. Nothing here depends on what is visible, and a cascade moves only
//! by whole texels, so shadows are the same with and without culling and do not shimmer.

use glam::{DMat3, DVec2, DVec3, DVec4, UVec2, UVec4, Vec4};
use throng_scene::{Bounds, Camera, Projection, Shadows, Sun};

use super::lens::{self, basis, half_extent};
use crate::layout::{CASCADES, Lens};

const COUNT: usize = CASCADES as usize;
/// The share of each cascade's stretch over which it fades into the next.
const FADE: f64 = 0.1;
/// Texels around a receiver that filtering and bias may read, across the light and along it.
const REACH_ACROSS: f64 = 5.0;
const REACH_ALONG: f64 = 40.0;

/// Depth runs from 0 to 1 over this many radii, so no caster is too near the sun. Floats lose nothing by it.
const DEPTH_RADII: f64 = (1 << 24) as f64;

#[derive(Clone, Debug, PartialEq)]
pub struct Cascades {
    pub lenses: [Lens; COUNT],
    /// Along the camera's view direction.
    pub fades: Vec4,
    pub ends: Vec4,
}

impl Cascades {
    /// `None` if no shadow can be seen. `Everywhere` needs `scene`, which must hold every caster and receiver.
    pub fn fit(
        sun: &Sun,
        camera: &Camera,
        size: UVec2,
        scene: Option<&Bounds>,
        resolution: u32,
    ) -> Option<Self> {
        let [near, far] = shadowed_range(sun.shadows, camera, size, scene)?;
        let ends = splits(camera, near, far);
        let start_of =
            |of: &[f64; COUNT], cascade: usize| cascade.checked_sub(1).map_or(near, |before| of[before]);
        let mut fades: [f64; COUNT] =
            std::array::from_fn(|at| ends[at] - FADE * (ends[at] - start_of(&ends, at)));
        fades[COUNT - 1] = far - (far - near) * LAST_FADE;
        let to_sun = -sun.direction.as_dvec3().normalize();
        let (right, up) = to_sun.any_orthonormal_pair();
        let light = DMat3::from_cols(right, up * right.cross(up).dot(to_sun).signum(), to_sun);
        let lenses = std::array::from_fn(|at| {
            let slice = Slice::new(camera, size, [start_of(&fades, at), ends[at]]);
            let corner = UVec2::new(at as u32 % 2, at as u32 / 2) * resolution;
            Lens { corner, ..slice.lens(light, camera.position, scene, resolution) }
        });
        Some(Self { lenses, fades: DVec4::from(fades).as_vec4(), ends: DVec4::from(ends).as_vec4() })
    }

    /// A distance from the camera within which all of a box lies. It changes only in steps.
    pub fn farthest(bounds: &Bounds, camera: &Camera) -> f64 {
        stepped(((bounds.center() - camera.position).abs() + bounds.half()).length(), f64::ceil).min(1e30)
    }
}

/// The share of the range that is added beyond what was asked for, where shadows fade out.
const LAST_FADE: f64 = 0.04;

/// Rounds a positive length up or down to one of four steps in each doubling.
fn stepped(length: f64, round: fn(f64) -> f64) -> f64 {
    (round(length.log2() * 4.0) / 4.0).exp2()
}

/// Turning a perspective camera does not change the range.
fn shadowed_range(
    shadows: Shadows,
    camera: &Camera,
    size: UVec2,
    scene: Option<&Bounds>,
) -> Option<[f64; 2]> {
    let [near, far] = camera.projection.depth_range().map(f64::from);

    let [first, last] = match (shadows, camera.projection) {
        (Shadows::Off, _) => return None,
        (Shadows::Within(distance), _) => [near, f64::from(distance)],
        (Shadows::Everywhere, Projection::Perspective { .. }) => {
            let nearest = scene?.distance_to(camera.position);
            let widest = half_extent(camera, size, 1.0).extend(1.0).length();
            [stepped(nearest / widest, f64::floor) * 0.99, Cascades::farthest(scene?, camera)]
        }
        (Shadows::Everywhere, Projection::Orthographic { .. }) => {
            let step = stepped(scene?.half().length(), f64::ceil) / 4.0;
            let middle = (-basis(camera).z_axis.dot(scene?.center() - camera.position) / step).round();
            [(middle - 5.0) * step, (middle + 5.0) * step]
        }
    };
    let (first, last) = (first.max(near), last.min(far));
    ((first as f32) < last as f32).then_some([first, first + (last - first) / (1.0 - LAST_FADE)])
}

/// Where each cascade ends. In perspective, the first serves the nearest ten metres or so.
fn splits(camera: &Camera, near: f64, far: f64) -> [f64; COUNT] {
    let count = COUNT as f64;
    let first = 10f64.clamp(far.abs() / 100.0, far.abs() / 4.0).max(near * (far / near).powf(1.0 / count));
    std::array::from_fn(|at| match camera.projection {
        Projection::Perspective { .. } => first * (far / first).powf(at as f64 / (count - 1.0)),
        Projection::Orthographic { .. } => near + (far - near) * (at + 1) as f64 / count,
    })
}

/// The part of the camera's frustum that one cascade serves, with the camera at the origin.
struct Slice {
    /// The near face, then the far one, each in order round the face.
    corners: [DVec3; 8],
    center: DVec3,
    radius: f64,
}

impl Slice {
    fn new(camera: &Camera, size: UVec2, distances: [f64; 2]) -> Self {
        // An export's samples look a little beyond the picture.
        let halves =
            distances.map(|distance| half_extent(camera, size, distance) * (1.0 + 3.0 / size.as_dvec2()));
        let basis = basis(camera);
        let corners = std::array::from_fn(|at| {
            let side = DVec2::from([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]][at % 4]);
            basis * (halves[at / 4] * side).extend(-distances[at / 4])
        });
        let ([near, far], [inner, outer]) = (distances, halves.map(DVec2::length_squared));
        let middle = ((near + far) / 2.0 + (outer - inner) / (2.0 * (far - near))).min(far);
        Self { corners, center: -basis.z_axis * middle, radius: (outer + (far - middle).powi(2)).sqrt() }
    }

    /// `light` has the way to the sun as its z axis.
    fn lens(&self, light: DMat3, eye: DVec3, scene: Option<&Bounds>, resolution: u32) -> Lens {
        let whole = scene.map(|scene| {
            (scene.center() - eye, stepped(scene.half().length().max(self.radius * 1e-6), f64::ceil))
        });
        let (center, radius) =
            whole.filter(|&(_, radius)| radius < self.radius).unwrap_or((self.center, self.radius));
        let texel = 2.0 * radius / (f64::from(resolution) - 2.0 * (REACH_ACROSS + 1.0));
        let half = texel * f64::from(resolution) / 2.0;
        let (center, eye) = (light.transpose() * center, light.transpose() * eye);
        let center = ((center + eye) / texel).round() * texel - eye;
        let rows = [
            light.x_axis.extend(-center.x) / half,
            light.y_axis.extend(-center.y) / half,
            light.z_axis.extend(half + REACH_ALONG * texel - center.z) / (half * DEPTH_RADII),
            DVec4::W,
        ];
        // Only the texels over the slice are ever read.
        let side = f64::from(resolution);
        let texels = Bounds::of(self.corners.map(|at| {
            DVec3::new(rows[0].dot(at.extend(1.0)), -rows[1].dot(at.extend(1.0)), 0.0) * side / 2.0
                + side / 2.0
        }));
        let [first, end] = [texels.min - REACH_ACROSS, texels.max + REACH_ACROSS + 1.0]
            .map(|at| at.truncate().as_uvec2().min(UVec2::splat(resolution)));
        let planes = self.caster_planes(light.z_axis, texel).into_iter();
        Lens {
            scissor: UVec4::new(first.x, first.y, end.x, end.y),
            ..lens::from_rows(rows, UVec2::splat(resolution), half, planes)
        }
    }

    /// Planes around the slice swept towards the sun. Nothing outside them can shade it.
    fn caster_planes(&self, to_sun: DVec3, texel: f64) -> Vec<DVec4> {
        let at = &self.corners;
        let mut planes = Vec::new();
        // Keeps whichever side of a plane through `point` holds the whole slice, if one does.
        let mut add = |normal: DVec3, point: DVec3, margin: f64, is_allowed: &dyn Fn(DVec3) -> bool| {
            for normal in normal.try_normalize().into_iter().flat_map(|normal| [normal, -normal]) {
                let least = at.iter().map(|corner| corner.dot(normal)).fold(f64::INFINITY, f64::min);
                if point.dot(normal) - least < texel && is_allowed(normal) {
                    planes.push(normal.extend(margin * texel - least));
                }
            }
        };
        for side in 0..4 {
            let next = (side + 1) % 4;
            for [from, to] in [[side, side + 4], [side + 4, next + 4], [side, next]] {
                add((at[to] - at[from]).cross(to_sun), at[from], REACH_ACROSS, &|_| true);
            }
        }
        for [a, b, c] in [[4, 5, 6], [4, 5, 0], [5, 6, 1], [6, 7, 2], [7, 4, 3], [0, 1, 2]] {
            add((at[b] - at[a]).cross(at[c] - at[a]), at[a], REACH_ALONG, &|normal| normal.dot(to_sun) > 0.0);
        }
        planes
    }
}
