//! Turns a camera into a [`Lens`]. Depth is reversed, and the camera is at the origin.

use bytemuck::Zeroable;
use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, UVec2, UVec4};
use throng_scene::{Camera, DepthOrder, Projection};

use crate::layout::Lens;

/// The camera's right, up and back.
pub fn basis(camera: &Camera) -> DMat3 {
    DMat3::from_quat(camera.rotation.normalize())
}

/// Half the picture's width and height, in metres, at a distance.
pub fn half_extent(camera: &Camera, size: UVec2, distance: f64) -> DVec2 {
    size.as_dvec2() * (camera.projection.half_height_at(distance) / f64::from(size.y))
}

/// `shift` moves the picture by a fraction of a pixel. The planes lie `margin` pixels beyond what is drawn.
pub fn of_camera(camera: &Camera, size: UVec2, shift: DVec2, margin: f64) -> Lens {
    let at_origin = Camera { position: DVec3::ZERO, ..*camera };
    let rows =
        at_origin.clip_from_world(f64::from(size.x) / f64::from(size.y), DepthOrder::Reversed).transpose();
    let DMat4 { x_axis: x, y_axis: y, z_axis: z, w_axis: w } = rows;
    let (shift, far) = (2.0 * shift / size.as_dvec2(), camera.projection.depth_range()[1]);
    let (x, y) = (x + w * shift.x, y + w * shift.y);
    let is_perspective = matches!(camera.projection, Projection::Perspective { .. });
    let [left, top, width, height] = camera.scissor.unwrap_or([0, 0, size.x, size.y]);
    let first = UVec2::new(left, top).min(size);
    let end = first.saturating_add(UVec2::new(width, height)).min(size);
    let [low, high] =
        [first.as_dvec2() - margin, end.as_dvec2() + margin].map(|at| 2.0 * at / size.as_dvec2() - 1.0);
    let sides = [x - w * low.x, w * high.x - x, y + w * high.y, -w * low.y - y, w - z];
    let planes = sides.into_iter().chain(far.is_finite().then_some(z));
    Lens {
        perspective: f32::from(is_perspective),
        scissor: UVec4::new(first.x, first.y, end.x, end.y),
        ..from_rows([x, y, z, w], size, camera.projection.half_height_at(1.0), planes)
    }
}

/// A lens from the rows of its matrix. Planes beyond those that it has room for are left out.
pub fn from_rows(
    [x, y, z, w]: [DVec4; 4],
    size: UVec2,
    half_height: f64,
    planes: impl Iterator<Item = DVec4>,
) -> Lens {
    let clip_from_world = DMat4::from_cols(x, y, z, w).transpose();
    let mut lens = Lens {
        clip_from_world: clip_from_world.as_mat4(),
        world_from_clip: clip_from_world.inverse().as_mat4(),
        size: size.as_vec2(),
        scissor: UVec4::new(0, 0, size.x, size.y),
        pixels_per_metre: (f64::from(size.y) / (2.0 * half_height)) as f32,
        depth_per_metre: z.truncate().length() as f32,

        ..Lens::zeroed()
    };
    for (slot, plane) in lens.planes.iter_mut().zip(planes) {
        let plane = plane / plane.truncate().length();
        // Rounding must not move a plane inwards.
        *slot = plane.with_w(plane.w + plane.w.abs() * 1e-6).as_vec4();
        lens.plane_count += 1;
    }
    lens
}
