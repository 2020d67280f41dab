use bytemuck::Pod;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::{Error, Feed, Instances, Model, Picture, RenderError};

/// A device and its queue, for programs that have none of their own.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
}

impl Gpu {
    /// Opens the fastest adapter, or the one that wgpu's `WGPU_ADAPTER_NAME`, `WGPU_BACKEND` and `WGPU_POWER_PREF` choose.
    pub fn open() -> Result<Self, Error> {
        Self::named(None)
    }

    /// Opens the first adapter whose name contains `adapter`, in any letter case. `None` is [`open`](Self::open).
    pub fn named(adapter: Option<&str>) -> Result<Self, Error> {
        can_wait()?;
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        // Throng's indirect commands are within limits by construction. Direct3D needs the checking pass anyway,
        // because it also supplies the first vertex.
        descriptor.flags.set(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL, cfg!(windows));
        let instance = wgpu::Instance::new(descriptor.with_env());
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = match Self::wanted(adapter) {
            Some(name) => {
                Self::choose(&pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all())), &name)?
            }
            None => pollster::block_on(instance.request_adapter(&options)).map_err(|_| Error::NoAdapter)?,
        };
        let opened = pollster::block_on(adapter.request_device(&crate::device_descriptor(&adapter)));
        let (device, queue) = opened.map_err(Error::device)?;
        Ok(Self { device, queue })
    }

    /// The name that is given, or else the environment's.
    #[doc(hidden)]
    pub fn wanted(adapter: Option<&str>) -> Option<String> {
        adapter.map(str::to_owned).or_else(|| std::env::var("WGPU_ADAPTER_NAME").ok())
    }

    #[doc(hidden)]
    pub fn choose(adapters: &[wgpu::Adapter], wanted: &str) -> Result<wgpu::Adapter, Error> {
        let known: Vec<String> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        match known.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
            Some(at) => Ok(adapters[at].clone()),
            None if known.is_empty() => Err(Error::NoAdapter),
            None => Err(Error::NoSuchAdapter { wanted: wanted.into(), known }),
        }
    }

    /// A texture that a renderer can fill, a shader can sample, and [`read`](Self::read) can fetch.
    pub fn target(&self, size: [u32; 2]) -> Result<wgpu::Texture, Error> {
        self.texture(
            size,
            TextureFormat::Rgba8Unorm,
            TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING,
        )
    }

    /// The format must allow this usage and `COPY_SRC`.
    #[doc(hidden)]
    pub fn texture(
        &self,
        size: [u32; 2],
        format: TextureFormat,
        usage: TextureUsages,
    ) -> Result<wgpu::Texture, Error> {
        let most = self.device.limits().max_texture_dimension_2d;
        if !size.iter().all(|side| (1..=most).contains(side)) {
            return Err(Error::Size { size, most });
        }
        let descriptor = wgpu::TextureDescriptor {
            label: Some("picture"),
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::COPY_SRC,
            view_formats: &[],
        };
        Ok(throng_render::allocate(&self.device, "the picture", || self.device.create_texture(&descriptor))?)
    }

    /// Waits for all submitted work, and fetches an 8-bit RGBA or BGRA texture.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Picture, Error> {
        let format = texture.format().remove_srgb_suffix();
        if !matches!(format, TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm)
            || texture.sample_count() != 1
            || !texture.usage().contains(TextureUsages::COPY_SRC)
        {
            return Err(RenderError::Target(
                "must be 8-bit RGBA or BGRA of one sample, with the usage COPY_SRC, to be read",
            )
            .into());
        }
        let mut pixels: Vec<[u8; 4]> = self.texels(texture)?;
        if format == TextureFormat::Bgra8Unorm {
            pixels.iter_mut().for_each(|pixel| pixel.swap(0, 2));
        }
        Ok(Picture { size: [texture.width(), texture.height()], pixels })
    }

    /// Waits for all submitted work, and fetches the rows that a feed of a model shows, for an
    /// [`Export`](crate::Export::feeds). Its buffer needs the usage `COPY_SRC`.
    pub fn read_feed(&self, feed: &Feed, model: &Model) -> Result<Instances, Error> {
        let (source, size) = (&feed.buffer, feed.buffer.size() / 4 * 4);
        if !source.usage().contains(BufferUsages::COPY_SRC) || size == 0 {
            return Err(RenderError::Feed(
                "its buffer needs the usage COPY_SRC, and some bytes, to be read".into(),
            )
            .into());
        }
        let copy = |encoder: &mut wgpu::CommandEncoder, to: &wgpu::Buffer| {
            encoder.copy_buffer_to_buffer(source, 0, to, 0, size)
        };
        Ok(self.fetch(size, copy, |bytes| feed.rows(bytes, model))??)
    }

    /// `T` is as large as a texel.
    pub(crate) fn texels<T: Pod>(&self, texture: &wgpu::Texture) -> Result<Vec<T>, Error> {
        let (size, texel) = ([texture.width(), texture.height()], size_of::<T>() as u32);
        let row_bytes = (size[0] * texel).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let (bytes, most) = (u64::from(row_bytes) * u64::from(size[1]), self.device.limits().max_buffer_size);
        if bytes > most {
            return Err(RenderError::TooManyPixels { size, most: most / u64::from(texel) }.into());
        }
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
        let extent = wgpu::Extent3d { depth_or_array_layers: 1, ..texture.size() };
        let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &wgpu::Buffer| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                extent,
            );
        };
        self.fetch(bytes, copy, |mapped| {
            let rows =
                mapped.chunks(row_bytes as usize).map(|row| &bytemuck::cast_slice(row)[..size[0] as usize]);
            rows.collect::<Vec<_>>().concat()
        })
    }

    fn fetch<T>(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Error> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let descriptor =
            wgpu::BufferDescriptor { label: Some("read back"), size, usage, mapped_at_creation: false };
        let buffer =
            throng_render::allocate(&self.device, "reading back", || self.device.create_buffer(&descriptor))?;
        let mut encoder = self.device.create_command_encoder(&Default::default());
        copy(&mut encoder, &buffer);
        let (sender, receiver) = std::sync::mpsc::channel();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |outcome| {
            drop(sender.send(outcome))
        });
        self.wait_for(self.queue.submit([encoder.finish()]))?;
        // Another thread's poll may be the one that runs the callback.
        receiver.recv().map_err(Error::device)?.map_err(Error::device)?;
        Ok(read(&buffer.get_mapped_range(..).map_err(Error::device)?))
    }

    /// Turns what wgpu finds wrong in `work` into an error, where its default is to panic.
    pub(crate) fn catching<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let scope = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let (done, invalid) = (work(), pollster::block_on(scope.pop()));
        done.and_then(|done| invalid.map_or(Ok(done), |error| Err(Error::device(error))))
    }

    /// Blocks until the GPU has finished a submission.
    pub fn wait_for(&self, submission: wgpu::SubmissionIndex) -> Result<(), Error> {
        can_wait()?;
        let wait = wgpu::PollType::Wait { submission_index: Some(submission), timeout: None };
        self.device.poll(wait).map(drop).map_err(Error::device)
    }
}

pub(crate) fn can_wait() -> Result<(), Error> {
    if cfg!(target_family = "wasm") { Err(Error::WouldWait) } else { Ok(()) }
}
