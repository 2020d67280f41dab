//! The GPU's copies of scenes.

mod atlas;
mod clusters;
mod mipmaps;
pub mod models;
pub mod sets;
mod spatial;
pub mod store;
mod table;

use sets::StoredScene;
use store::{Pending, Store};
use throng_scene::Scene;

use crate::{RenderError, gpu::upload::Uploader};

#[derive(Debug)]
pub struct Mirror {
    pub store: Store,
    scenes: Vec<StoredScene>,
}

impl Mirror {
    pub fn new(device: &wgpu::Device, page_bytes: u64) -> Self {
        Self { store: Store::new(device, page_bytes), scenes: Vec::new() }
    }

    /// Uploads what has changed in a scene, and frees what only dropped scenes held. After an error the
    /// mirror must be replaced.
    pub fn update(
        &mut self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        uploader: &mut Uploader,
        scene: &Scene,
    ) -> Result<(&Store, &StoredScene), RenderError> {
        self.scenes.retain(|stored| stored.token.is_alive());
        let token = scene.token();
        let at = self.scenes.iter().position(|stored| stored.token == token).unwrap_or(self.scenes.len());
        if at == self.scenes.len() {
            self.scenes.push(StoredScene::new(token));
        }
        let mut pending = Pending::default();
        self.scenes[at].update(scene, &mut self.store, &mut pending)?;
        self.store.commit(device, encoder, uploader, pending);
        Ok((&self.store, &self.scenes[at]))
    }
}
