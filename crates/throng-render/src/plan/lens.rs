//! Turns a camera into a [`Lens`]. Depth is reversed, and the camera is at the origin.

use bytemuck::Zeroable;
use glam::{DMat3, DMat4, DVec2, DVec4, UVec2};
use throng_scene::{Camera, Projection};

use crate::layout::Lens;

/// The camera's right, up and back.
pub fn basis(camera: &Camera) -> DMat3 {
    DMat3::from_quat(camera.rotation.normalize())
}

/// Half the picture's width and height, in metres, at a distance.
pub fn half_extent(camera: &Camera, size: UVec2, distance: f64) -> DVec2 {
    size.as_dvec2() * (camera.projection.half_height_at(distance) / f64::from(size.y))
}

/// `shift` moves the picture by a fraction of a pixel.
pub fn of_camera(camera: &Camera, size: UVec2, shift: DVec2) -> Lens {
    let DMat3 { x_axis: right, y_axis: up, z_axis: back } = basis(camera);
    let [near, far] = camera.projection.depth_range().map(f64::from);
    let is_perspective = matches!(camera.projection, Projection::Perspective { .. });
    let before_far = back.extend(far) / (far - near);
    let (z, w) = match is_perspective {
        true if far.is_finite() => (before_far * near, -back.extend(0.0)),
        true => (DVec4::W * near, -back.extend(0.0)),
        false => (before_far, DVec4::W),
    };
    let half = half_extent(camera, size, 1.0);
    let shift = 2.0 * shift / size.as_dvec2();
    let (x, y) = (right.extend(0.0) / half.x + w * shift.x, up.extend(0.0) / half.y + w * shift.y);
    let planes = [w + x, w - x, w + y, w - y, w - z].into_iter().chain(far.is_finite().then_some(z));
    Lens { perspective: f32::from(is_perspective), ..from_rows([x, y, z, w], size, half.y, planes) }
}

/// A lens from the rows of its matrix. Planes beyond those that it has room for are left out.
pub fn from_rows(
    [x, y, z, w]: [DVec4; 4],
    size: UVec2,
    half_height: f64,
    planes: impl Iterator<Item = DVec4>,
) -> Lens {
    let mut lens = Lens {
        clip_from_world: DMat4::from_cols(x, y, z, w).transpose().as_mat4(),
        size: size.as_vec2(),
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
