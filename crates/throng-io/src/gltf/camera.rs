use glam::{DAffine3, DMat3, DQuat, DVec3};
use throng_scene::{
    Camera, Projection,
    rig::{Local, Track},
};

use super::{
    animation::tracks,
    container::File,
    hierarchy::{Hierarchy, local_of},
    schema::{item, label},
};
use crate::error::{Result, Within, fail};

/// A camera in a file, with its animation.
#[derive(Clone, Debug)]
pub struct FileCamera {
    /// Its node's name and its own, where it has them.
    pub names: Vec<String>,
    /// The width / height that the file asks for, if it does.
    pub aspect: Option<f32>,
    projection: Projection,
    /// The camera's node and its ancestors, each with what moves it.
    chain: Vec<(Local, Vec<Track>)>,
}

impl FileCamera {
    /// Follows the first animation that moves the node or one of its ancestors.
    pub(super) fn read(file: &File, hierarchy: &Hierarchy, node: usize, index: usize) -> Result<Self> {
        let source = item(&file.root.cameras, index, "camera")?;
        let name = label("camera", index, &source.name);
        let (projection, aspect) = match (&source.perspective, &source.orthographic) {
            (Some(lens), _) => {
                let far = lens.zfar.unwrap_or(f32::INFINITY);
                (Projection::Perspective { fov_y: lens.yfov, near: lens.znear, far }, lens.aspect_ratio)
            }
            (None, Some(lens)) => {
                let height = 2.0 * lens.ymag.abs();
                (
                    Projection::Orthographic { height, near: lens.znear, far: lens.zfar },
                    Some(lens.xmag / lens.ymag),
                )
            }
            (None, None) => fail!("{name} is neither perspective nor orthographic"),
        };
        Camera::default().with_projection(projection).validate().within(name)?;

        let nodes: Vec<usize> = hierarchy.ancestry(node).collect();
        let mut chain: Vec<_> =
            nodes.iter().map(|&node| (local_of(&file.root.nodes[node]), Vec::new())).collect();
        for (number, animation) in file.root.animations.iter().enumerate() {
            for channel in &animation.channels {
                if let Some(link) = nodes.iter().position(|&node| Some(node) == channel.target.node) {
                    chain[link].1.extend(
                        tracks(file, animation, channel, 0).within(format_args!("animation {number}"))?,
                    );
                }
            }
            if chain.iter().any(|(_, tracks)| !tracks.is_empty()) {
                break;
            }
        }
        let mut names: Vec<String> = file.root.nodes[node].name.iter().chain(&source.name).cloned().collect();
        names.dedup();
        Ok(Self {
            names,
            aspect: aspect.map(f32::abs).filter(|aspect| aspect.is_normal()),
            projection,
            chain,
        })
    }

    /// The camera at a time in seconds.
    pub fn at(&self, time: f64) -> Camera {
        let world_from_camera = self.chain.iter().fold(DAffine3::IDENTITY, |below, (local, tracks)| {
            let mut local = *local;
            tracks.iter().for_each(|track| track.apply(time, &mut local));
            local.transform() * below
        });
        // glTF ignores the scale of a camera.
        let back = world_from_camera.matrix3.z_axis.normalize_or(DVec3::Z);
        let right = world_from_camera.matrix3.y_axis.cross(back).normalize_or(back.any_orthonormal_vector());
        Camera {
            position: world_from_camera.translation,
            rotation: DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)),
            projection: self.projection,
            ..Camera::default()
        }
    }
}
