//! Copies data to the GPU through the host's encoder, so that uploads and passes run in the order recorded.

use rayon::prelude::*;
use wgpu::{BufferSize, util::StagingBelt};

const CHUNK: u64 = 1 << 18;
/// Bytes that one thread copies at a time.
const SLAB: usize = 1 << 19;

#[derive(Debug)]
pub struct Uploader {
    device: wgpu::Device,
    belt: StagingBelt,
    /// Bytes sent in this frame, and a slowly fading memory of the frames before.
    sent: u64,
    usual: u64,
}

impl Uploader {
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), belt: StagingBelt::new(device.clone(), CHUNK), sent: 0, usual: 0 }
    }

    /// Writes `pieces` one after another, from `offset`.
    pub fn write(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Buffer,
        offset: u64,
        pieces: &[&[u8]],
    ) {
        let Some(size) = BufferSize::new(pieces.iter().map(|piece| piece.len() as u64).sum()) else { return };
        self.sent += size.get();
        let mut staging = self.belt.write_buffer(encoder, target, offset, size);
        let mut rest = staging.slice(..);
        for piece in pieces {
            let (to, after) = rest.split_at(piece.len());
            copy(to, piece);
            rest = after;
        }
    }

    /// Writes RGBA pixels, whose rows are padded to `row_bytes`, into a texture.
    pub fn write_texture(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: wgpu::TexelCopyTextureInfo,
        [width, height]: [u32; 2],
        row_bytes: u32,
        pixels: &[u8],
    ) {
        let Some(size) = BufferSize::new(pixels.len() as u64) else { return };
        self.sent += size.get();
        // The alignment that Direct3D asks of a texture's source.
        let staging = self.belt.allocate(size, const { BufferSize::new(512).unwrap() });
        if let Ok(mut mapped) = staging.get_mapped_range_mut() {
            copy(mapped.slice(..), pixels);
        }
        let layout = wgpu::TexelCopyBufferLayout {
            offset: staging.offset(),
            bytes_per_row: Some(row_bytes),
            rows_per_image: None,
        };
        let source = wgpu::TexelCopyBufferInfo { buffer: staging.buffer(), layout };
        encoder.copy_buffer_to_texture(
            source,
            target,
            wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        );
    }

    /// The bytes written in this frame.
    pub fn sent(&self) -> u64 {
        self.sent
    }

    /// Ends the frame.
    pub fn finish(&mut self, encoder: &wgpu::CommandEncoder) {
        self.belt.finish_and_recall_on_submit(encoder);
        // A belt never frees its chunks, so it is replaced when traffic has fallen far below what grew it.
        self.usual = self.sent.max(self.usual - self.usual / 8);
        if self.usual > 16 * (self.sent + CHUNK) {
            (self.belt, self.usual) = (StagingBelt::new(self.device.clone(), CHUNK), 0);
        }
        self.sent = 0;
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
