//! Simplifying shrinks what is round and drops what is thin, so that a crowd would fade with distance. Each level
//! is therefore inflated until it covers as much of the screen as the original.

use glam::{Affine3A, Mat3, Vec3, Vec3Swizzles};

use super::{
    photograph::{direction, view_from},
    scan::spans,
    soup::Soup,
};

const VIEWS: usize = 12;
const SIDE: u32 = u64::BITS - 1;
/// A level's mean coverage is good enough within the first share, and unfit beyond the second.
const CLOSE: f32 = 0.004;
const UNFIT: f32 = 0.02;
/// The root of the mean square of the shares by which single views may differ.
const MISSHAPEN: f32 = 0.1;

/// A mesh's areas from evenly spread directions.
pub struct Silhouettes {
    /// To the pixels of a picture that holds the mesh with room to spare, and the area of one pixel.
    views: [(Affine3A, f32); VIEWS],
    areas: [f32; VIEWS],
}

impl Silhouettes {
    pub fn of(soup: &Soup) -> Self {
        let positions = soup.positions();
        let views = std::array::from_fn(|number| {
            // Rolled, so that upright edges do not run along the pixels.
            let turn = Mat3::from_rotation_z(0.17) * view_from(direction(number, VIEWS, 0.0));
            let seen = positions.iter().map(|&at| turn * at);
            let (min, max) = seen.fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
            let scale = (SIDE as f32 / 1.2 / (max - min).xy()).min(glam::Vec2::splat(1e15)).extend(0.0);
            let offset = SIDE as f32 / 2.0 - min.midpoint(max) * scale;
            (
                Affine3A::from_mat3_translation(Mat3::from_diagonal(scale) * turn, offset),
                (scale.x * scale.y).recip(),
            )
        });
        let mut silhouettes = Self { views, areas: [0.0; VIEWS] };
        silhouettes.areas = silhouettes.measure(&positions, &soup.triangles);
        silhouettes
    }

    fn measure(&self, positions: &[Vec3], triangles: &[[u32; 3]]) -> [f32; VIEWS] {
        self.views.map(|(pixel_from_model, pixel_area)| {
            let points: Vec<_> =
                positions.iter().map(|&at| pixel_from_model.transform_point3(at).xy()).collect();
            let mut rows = [0u64; SIDE as usize + 1];
            let below = |column: u32| (1u64 << (column & SIDE)) - 1;
            for triangle in triangles {
                spans(triangle.map(|at| points[at as usize]), SIDE, |row, columns| {
                    rows[(row & SIDE) as usize] |= below(columns.end) & !below(columns.start);
                });
            }
            rows.iter().map(|row| row.count_ones()).sum::<u32>() as f32 * pixel_area
        })
    }

    /// The level, with its vertices moved by at most `error` along their normals so that its mean silhouette is the
    /// original's. `None` if no such move makes it fit. Those on borders stay, unless it `moves_borders`.
    pub fn restored(&self, level: &Soup, error: f32, moves_borders: bool) -> Option<Soup> {
        let total: f32 = self.areas.iter().sum();
        let (positions, normals) = (level.positions(), normals(level, moves_borders));
        let inflated = |by: f32| positions.iter().zip(&normals).map(move |(&at, &normal)| at + normal * by);
        let trial = |by: f32| {
            let areas = self.measure(&inflated(by).collect::<Vec<_>>(), &level.triangles);
            (by, areas.iter().sum::<f32>() / total - 1.0, areas)
        };
        // The secant method.
        let mut best = trial(0.0);
        let mut next = error / 4.0;
        for _ in 0..4 {
            if best.1.abs() < CLOSE || !next.is_finite() {
                break;
            }
            let other = trial(next);
            next = (best.0 - best.1 * (other.0 - best.0) / (other.1 - best.1)).max(-error).min(error);
            best = if other.1.abs() < best.1.abs() { other } else { best };
        }
        let (by, excess, areas) = best;
        let squares: f32 = areas.iter().zip(self.areas).map(|(area, own)| (area - own).powi(2)).sum();
        (excess.abs() < UNFIT && (squares * VIEWS as f32).sqrt() < MISSHAPEN * total).then(|| {
            let mut level = level.clone();
            level.vertices.iter_mut().zip(inflated(by)).for_each(|(vertex, at)| vertex.position = at);
            level
        })
    }
}

/// The way in which each vertex moves.
fn normals(soup: &Soup, moves_borders: bool) -> Vec<Vec3> {
    let welds = soup.welds();
    let moves = soup
        .borders(&welds)
        .into_iter()
        .map(|is_border| f32::from(moves_borders || !is_border))
        .collect::<Vec<_>>();
    soup.rounded_normals(&welds)
        .into_iter()
        .zip(&welds)
        .map(|(normal, &weld)| normal * moves[weld as usize])
        .collect()
}
