//! Copies data to the GPU through the host's encoder, so that uploads and passes run in the order recorded.

use rayon::prelude::*;
use wgpu::{BufferSize, util::StagingBelt};

use super::memory;
use crate::RenderError;

const CHUNK: u64 = 1 << 18;
/// Large uploads recur if they come within so many frames. Each view counts as one.
const PATIENCE: u32 = 32;
/// Bytes that one thread copies at a time.
const SLAB: usize = 1 << 19;

#[derive(Debug)]
pub struct Uploader {
    belt: StagingBelt,
    /// All that the belt has made, which it never frees.
    chunks: Vec<wgpu::Buffer>,
    /// Bytes sent in this frame.
    sent: u64,
    /// Frames for which the belt has been far too large.
    roomy_frames: u32,
    /// Frames in which a large upload would show that the last belt was dropped too soon.
    probation: u32,
    is_patient: bool,
}

impl Uploader {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            belt: StagingBelt::new(device.clone(), CHUNK),
            chunks: Vec::new(),
            sent: 0,
            roomy_frames: 0,
            probation: 0,
            is_patient: false,
        }
    }

    /// Starts a frame.
    pub fn begin<'a>(
        &'a mut self,
        device: &'a wgpu::Device,
        encoder: &'a mut wgpu::CommandEncoder,
    ) -> Upload<'a> {
        self.sent = 0;
        Upload { device, encoder, uploader: self }
    }

    /// Ends a frame. Freeing a load's staging memory stalls a frame too, so that follows the load at once, unless
    /// large uploads recur.
    pub fn finish(&mut self, device: &wgpu::Device, encoder: &wgpu::CommandEncoder) {
        self.belt.finish_and_recall_on_submit(encoder);
        let is_roomy = memory::bytes_of(&self.chunks, []) > 8 * (self.sent + CHUNK);
        self.roomy_frames = if is_roomy { self.roomy_frames + 1 } else { 0 };
        self.is_patient |= is_roomy && self.probation > 0;
        self.probation = self.probation.saturating_sub(1);
        if self.roomy_frames > if self.is_patient { PATIENCE } else { 0 } {
            *self = Self { probation: PATIENCE, ..Self::new(device) };
        }
    }

    /// Ends a frame that has failed. The copies so far stay valid, and a chunk that could not be made is dropped.
    pub fn abandon(&mut self, device: &wgpu::Device) {
        memory::catching(device, wgpu::ErrorFilter::Validation, || self.belt.finish());
        *self = Self::new(device);
    }
}

/// The uploads of one frame.
pub struct Upload<'a> {
    pub device: &'a wgpu::Device,
    pub encoder: &'a mut wgpu::CommandEncoder,
    uploader: &'a mut Uploader,
}

impl Upload<'_> {
    /// Writes `pieces` one after another, from `offset`.
    pub fn write(&mut self, target: &wgpu::Buffer, offset: u64, pieces: &[&[u8]]) -> Result<(), RenderError> {
        self.stage(
            pieces,
            const { BufferSize::new(wgpu::COPY_BUFFER_ALIGNMENT).unwrap() },
            |encoder, staged| {
                encoder.copy_buffer_to_buffer(staged.buffer(), staged.offset(), target, offset, staged.size())
            },
        )
    }

    /// Writes pixels, whose rows are padded to `row_bytes`, into a texture.
    pub fn write_texture(
        &mut self,
        target: wgpu::TexelCopyTextureInfo,
        [width, height]: [u32; 2],
        row_bytes: u32,
        pixels: &[u8],
    ) -> Result<(), RenderError> {
        let most_rows = (memory::binding_limit(self.device) / u64::from(row_bytes)).min(height.into()) as u32;
        let bands =
            pixels.chunks((most_rows * row_bytes) as usize).zip((0..height).step_by(most_rows as usize));
        for (band, top) in bands {
            let origin = wgpu::Origin3d { y: target.origin.y + top, ..target.origin };
            let extent =
                wgpu::Extent3d { width, height: most_rows.min(height - top), depth_or_array_layers: 1 };
            // The alignment that Direct3D asks of a texture's source.
            self.stage(&[band], const { BufferSize::new(512).unwrap() }, |encoder, staged| {
                let layout = wgpu::TexelCopyBufferLayout {
                    offset: staged.offset(),
                    bytes_per_row: Some(row_bytes),
                    rows_per_image: None,
                };
                let source = wgpu::TexelCopyBufferInfo { buffer: staged.buffer(), layout };
                encoder.copy_buffer_to_texture(
                    source,
                    wgpu::TexelCopyTextureInfo { origin, ..target },
                    extent,
                );
            })?;
        }
        Ok(())
    }

    /// The bytes written so far.
    pub fn sent(&self) -> u64 {
        self.uploader.sent
    }

    fn stage(
        &mut self,
        pieces: &[&[u8]],
        alignment: BufferSize,
        send: impl FnOnce(&mut wgpu::CommandEncoder, wgpu::BufferSlice),
    ) -> Result<(), RenderError> {
        let Some(size) = BufferSize::new(pieces.iter().map(|piece| piece.len() as u64).sum()) else {
            return Ok(());
        };
        let Uploader { belt, chunks, sent, .. } = &mut *self.uploader;
        // With room to spare, a list that grows does not need a new chunk in every frame.
        let spare = match size.get() {
            ..=CHUNK => 0,
            bytes => bytes
                .next_multiple_of(bytes.next_power_of_two() / 16)
                .min(memory::binding_limit(self.device))
                .saturating_sub(bytes),
        };
        let room = memory::allocate(self.device, "uploads", || {
            belt.allocate(size.saturating_add(spare), alignment)
        })?;
        let staged = room.slice(..size.get());
        if !chunks.iter().rev().any(|chunk| chunk == staged.buffer()) {
            chunks.push(staged.buffer().clone());
        }
        // Where a device is lost, chunks are no longer mapped.
        let mut mapped =
            staged.get_mapped_range_mut().map_err(|error| RenderError::Internal(error.to_string()))?;
        let mut rest = mapped.slice(..);
        for piece in pieces {
            let (to, after) = rest.split_at(piece.len());
            copy(to, piece);
            rest = after;
        }
        *sent += size.get();
        send(self.encoder, staged);
        Ok(())
    }
}

fn copy(mut to: wgpu::WriteOnly<[u8]>, from: &[u8]) {
    if from.len() < 4 * SLAB {
        return to.copy_from_slice(from);
    }
    let ((slabs, mut tail), (sources, rest)) = (to.into_chunks::<SLAB>(), from.as_chunks::<SLAB>());
    tail.copy_from_slice(rest);
    let pairs: Vec<_> = slabs.into_iter().zip(sources).collect();
    pairs
        .into_par_iter()
        .for_each(|(slab, source)| wgpu::WriteOnly::<[u8]>::from(slab).copy_from_slice(source));
}
