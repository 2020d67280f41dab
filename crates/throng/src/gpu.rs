use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::{Error, Picture, RenderError};

/// A device and its queue, for programs that have none of their own.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the fastest adapter, or the one that wgpu's `WGPU_BACKEND` and `WGPU_POWER_PREF` choose.
    pub fn open() -> Result<Self, Error> {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // Throng's indirect commands are within limits by construction. Direct3D needs the checking pass anyway,
        // because it also supplies the first vertex.
        descriptor.flags.set(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL, cfg!(windows));
        let instance = wgpu::Instance::new(descriptor.with_env());
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| Error::NoAdapter)?;
        let opened = pollster::block_on(adapter.request_device(&crate::device_descriptor(&adapter)));
        let (device, queue) = opened.map_err(Error::device)?;
        Ok(Self { device, queue })
    }

    /// A texture that a renderer can fill and [`read`](Self::read) can fetch.
    pub fn target(&self, size: [u32; 2]) -> Result<wgpu::Texture, Error> {
        let most = self.device.limits().max_texture_dimension_2d;
        if !size.iter().all(|side| (1..=most).contains(side)) {
            return Err(Error::Size { size, most });
        }
        Ok(self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: TextureFormat::Rgba8Unorm,
            usage: TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC,
            view_formats: &[],
        }))
    }

    /// Waits for all submitted work, and fetches an `Rgba8Unorm` or `Rgba8UnormSrgb` texture.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Picture, Error> {
        let is_rgba = texture.format().remove_srgb_suffix() == TextureFormat::Rgba8Unorm;
        if !is_rgba || texture.sample_count() != 1 || !texture.usage().contains(TextureUsages::COPY_SRC) {
            return Err(RenderError::Target(
                "must be 8-bit RGBA of one sample, with the usage COPY_SRC, to be read",
            )
            .into());
        }
        let size = [texture.width(), texture.height()];
        let row_bytes = (size[0] * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let (bytes, most) = (u64::from(row_bytes) * u64::from(size[1]), self.device.limits().max_buffer_size);
        if bytes > most {
            return Err(RenderError::TooManyPixels { size, most: most / 4 }.into());
        }
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("picture"),
            size: bytes,
            usage: BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let extent = wgpu::Extent3d { depth_or_array_layers: 1, ..texture.size() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            extent,
        );
        let (sender, receiver) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |outcome| {
            drop(sender.send(outcome))
        });
        self.wait_for(self.queue.submit([encoder.finish()]))?;
        // Another thread's poll may be the one that runs the callback.
        receiver.recv().map_err(Error::device)?.map_err(Error::device)?;
        let mapped = buffer.get_mapped_range(..).map_err(Error::device)?;
        let rows = mapped.chunks(row_bytes as usize).map(|row| &row.as_chunks().0[..size[0] as usize]);
        Ok(Picture { size, pixels: rows.collect::<Vec<_>>().concat() })
    }

    /// Blocks until the GPU has finished a submission.
    pub fn wait_for(&self, submission: wgpu::SubmissionIndex) -> Result<(), Error> {
        let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        self.device.poll(wait).map(drop).map_err(Error::device)
    }
}
