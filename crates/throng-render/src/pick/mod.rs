//! Picking: what a view shows at some pixels, fetched without anything waiting for it.

pub(crate) mod probe;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use glam::{DVec2, DVec3, UVec2, Vec3, Vec4};
use throng_scene::{Camera, InstanceId, Scene, SceneToken};

use crate::plan::lens;

/// Pixels of a view, counted from its top left corner. Those outside the picture are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Region {
    /// One pixel.
    Pixel([u32; 2]),
    /// The pixels within a radius of one.
    Circle([u32; 2], f32),
    /// The pixels between two opposite corners, both included.
    Rectangle([u32; 2], [u32; 2]),
}

impl Region {
    /// The first pixel and the size of the part of a picture that holds the region.
    fn within(self, picture: UVec2) -> [UVec2; 2] {
        let [a, b] = match self {
            Self::Pixel(pixel) => [pixel.into(); 2],
            Self::Circle(center, radius) => {
                let (center, reach) = (UVec2::from(center), UVec2::splat(radius as u32));
                [center.saturating_sub(reach), center.saturating_add(reach)]
            }
            Self::Rectangle(a, b) => [a.into(), b.into()],
        };
        let corner = a.min(b).min(picture);
        [corner, a.max(b).saturating_add(UVec2::ONE).min(picture) - corner]
    }

    /// How far a pixel of the region's rectangle is from its middle; `None` outside a circle.
    fn offset_of(self, pixel: UVec2) -> Option<f64> {
        let from = |point: DVec2| pixel.as_dvec2().distance(point);
        match self {
            Self::Pixel(_) => Some(0.0),
            Self::Circle(center, radius) => {
                Some(from(UVec2::from(center).as_dvec2())).filter(|&offset| offset <= radius.into())
            }
            Self::Rectangle(a, b) => {
                Some(from(UVec2::from(a).as_dvec2().midpoint(UVec2::from(b).as_dvec2())))
            }
        }
    }
}

/// An instance that shows in a picked region, at its pixel nearest to the region's middle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The instance.
    pub id: InstanceId,
    /// The number of the model's part.
    pub part: usize,
    /// The pixel.
    pub pixel: [u32; 2],
    /// The point of the surface, in the world.
    pub position: DVec3,
    /// The unit normal with which that point is lit.
    pub normal: Vec3,
    /// Metres along the camera's view direction.
    pub depth: f32,
}

#[derive(Debug)]
enum Progress {
    Waiting,
    Recorded,
    Done(Box<Picked>),
}

#[derive(Debug)]
pub(crate) struct Request {
    region: Region,
    progress: Mutex<Progress>,
}

impl Request {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A question that the next frame of a [`View`](crate::View) answers. Dropping it withdraws it.
#[derive(Debug)]
pub struct Pick(pub(crate) Arc<Request>);

impl Pick {
    pub(crate) fn new(region: Region) -> Self {
        Self(Arc::new(Request { region, progress: Mutex::new(Progress::Waiting) }))
    }

    /// The answer, once the GPU has finished that frame and the device has been polled or given more work.
    pub fn ready(&self) -> Option<Picked> {
        if let Progress::Done(picked) = &*self.0.progress() { Some(Picked::clone(picked)) } else { None }
    }
}

/// What a region showed. Holes in cut-outs show what is behind them.
#[derive(Clone, Debug)]
pub struct Picked {
    region: Region,
    scene: SceneToken,
    camera: Camera,
    picture: UVec2,
    /// How far the frame's samples were from the pixels' centres.
    shift: DVec2,
    /// Buffers that stay mapped, each for some rows of the region.
    bands: Arc<Vec<probe::Band>>,
}

impl Picked {
    /// One hit for each instance in the region, from its middle outwards. Instances that have since been
    /// removed from the scene are left out, and a scene other than the one drawn has none.
    pub fn hits(&self, scene: &Scene) -> Vec<Hit> {
        let mut nearest: HashMap<[u32; 2], (f64, UVec2, [u32; 4], Vec4)> = HashMap::new();
        self.visit(|pixel, identity, facing| {
            if let Some(offset) = self.region.offset_of(pixel) {
                let held =
                    nearest.entry([identity[0], identity[1]]).or_insert((offset, pixel, identity, facing));
                if offset < held.0 {
                    *held = (offset, pixel, identity, facing);
                }
            }
        });
        let mut nearest: Vec<_> = nearest.into_values().collect();
        nearest.sort_by(|a, b| a.0.total_cmp(&b.0).then((a.1.y, a.1.x).cmp(&(b.1.y, b.1.x))));
        let hit = |(_, pixel, identity, facing): (f64, UVec2, [u32; 4], Vec4)| {
            let (id, position) = (
                scene.identify(identity).filter(|_| scene.token() == self.scene)?,
                self.position(pixel, facing.w.into()),
            );
            Some(Hit {
                id,
                part: identity[3] as usize,
                pixel: pixel.into(),
                position,
                normal: facing.truncate(),
                depth: facing.w,
            })
        };
        nearest.into_iter().filter_map(hit).collect()
    }

    /// Metres along the view direction to what a pixel of the region showed; `None` for the background.
    pub fn depth_at(&self, pixel: [u32; 2]) -> Option<f32> {
        self.bands
            .iter()
            .find_map(|band| band.texel(pixel.into()))
            .filter(|(identity, _)| identity[0] != 0)
            .map(|(_, facing)| facing.w)
    }

    /// Calls `each` for the pixels that show something.
    fn visit(&self, mut each: impl FnMut(UVec2, [u32; 4], Vec4)) {
        for band in self.bands.iter() {
            band.texels()
                .filter(|(_, identity, _)| identity[0] != 0)
                .for_each(|(pixel, identity, facing)| each(pixel, identity, facing));
        }
    }

    fn position(&self, pixel: UVec2, depth: f64) -> DVec3 {
        let centered =
            (pixel.as_dvec2() + 0.5 - self.picture.as_dvec2() / 2.0) * DVec2::new(1.0, -1.0) - self.shift;
        let across =
            centered * 2.0 / self.picture.as_dvec2() * lens::half_extent(&self.camera, self.picture, depth);
        self.camera.position + lens::basis(&self.camera) * across.extend(-depth)
    }
}
