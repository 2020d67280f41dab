//! A benchmark file: its scene, its settings and what moves in it.

use std::path::Path;

use serde::Deserialize;
use throng::prelude::*;

use crate::stage::{Motion, Stage, Wave};

#[derive(Deserialize)]
struct SceneExtras {
    size: [u32; 2],
    background: [f32; 3],
    ambient: f32,
    shadow_distance: Option<f32>,
    fog: Option<[f32; 2]>,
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
            waves.push(Wave::new(&scene, set.id, motion).map_err(|error| unfit(&error))?);
        }
        Ok(Self { size: extras.size, waves, ..Self::new(scene, move |time| camera.at(time)) })
    }
}
