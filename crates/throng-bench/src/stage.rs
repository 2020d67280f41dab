//! A benchmark file: its scene, its settings and what moves in it.

use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;
use throng::{FileCamera, SetId, prelude::*};

#[derive(Deserialize)]
struct SceneExtras {
    size: [u32; 2],
    background: [f32; 3],
    ambient: f32,
    shadow_distance: Option<f32>,
    fog: Option<[f32; 2]>,
}

#[derive(Deserialize)]
struct Motion {
    amplitude: f32,
    wavenumber: f32,
    speed: f32,
}

/// A set whose instances ride a circular wave.
pub struct Wave {
    /// The set.
    pub set: SetId,
    /// Where its instances are now.
    pub positions: Vec<Vec3>,
    rest: Vec<f32>,
    motion: Motion,
}

impl Wave {
    /// Moves the positions to a time in seconds.
    pub fn advance(&mut self, time: f64) {
        let Motion { amplitude, wavenumber, speed } = self.motion;
        let step = |(at, rest): (&mut Vec3, &f32)| {
            at.y = rest + amplitude * (wavenumber * at.x.hypot(at.z) - speed * time as f32).sin();
        };
        self.positions.par_iter_mut().zip(&self.rest).with_min_len(1 << 13).for_each(step);
    }
}

/// A benchmark scene.
pub struct Stage {
    /// What is drawn.
    pub scene: Scene,
    /// The picture's width and height.
    pub size: [u32; 2],
    /// The sets that move.
    pub waves: Vec<Wave>,
    camera: FileCamera,
}

impl Stage {
    /// Reads a GLB file whose extras hold the settings.
    pub fn load(path: &Path) -> Result<Self, String> {
        let document = throng::load(path).map_err(|error| error.to_string())?;
        let unfit =
            |cause: &dyn std::fmt::Display| format!("{} is no benchmark scene: {cause}", path.display());
        let extras = SceneExtras::deserialize(&document.extras).map_err(|error| unfit(&error))?;
        let camera = document.cameras.first().ok_or_else(|| unfit(&"it has no camera"))?.clone();
        let mut scene = document.scene;
        let shadows = extras.shadow_distance.map_or(Shadows::Off, Shadows::Within);
        scene.environment = throng::Environment {
            background: Vec3::from(extras.background).extend(1.0),
            ambient: Ambient::uniform([extras.ambient; 3]),
            sun: document.sun.map(|sun| Sun { shadows, ..sun }),
            fog: extras.fog.map(|[start, end]| Fog { start, end }),
            ..Default::default()
        };
        let mut waves = Vec::new();
        for set in &document.sets {
            let Some(motion) = set.extras.get("wave") else { continue };
            let motion = Motion::deserialize(motion).map_err(|error| unfit(&error))?;
            let rows = scene.set(set.id).map_err(|error| unfit(&error))?.instances().iter();
            let positions: Vec<Vec3> = rows.map(|row| row.transform().translation.into()).collect();
            waves.push(Wave {
                set: set.id,
                rest: positions.iter().map(|at| at.y).collect(),
                positions,
                motion,
            });
        }
        Ok(Self { scene, size: extras.size, waves, camera })
    }

    /// The camera at a time in seconds.
    pub fn camera(&self, time: f64) -> Camera {
        self.camera.at(time).with_tonemap(Tonemap::None)
    }
}
