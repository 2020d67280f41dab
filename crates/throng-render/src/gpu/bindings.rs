//! Binds resources to shaders by name.

use std::collections::HashMap;

use naga::{AddressSpace, ImageClass, StorageAccess, StorageFormat, TypeInner};
use wgpu::{
    BindingType, BufferBindingType, ShaderStages, TextureFormat, TextureSampleType, TextureViewDimension,
};

use crate::layout::Stage;

/// The one uniform that is bound at a dynamic offset.
pub const STAGE: &str = "stage";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Buffer(wgpu::Buffer),
    /// A buffer, an offset and a size.
    Window(wgpu::Buffer, u64, u64),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

/// A resource that a shader declares.
#[derive(Debug)]
pub struct Slot {
    pub name: String,
    pub entry: wgpu::BindGroupLayoutEntry,
}

/// The slots of a module from [`compose`](super::shaders::compose), in the order of their numbers.
pub fn slots_of(module: &naga::Module, stages: ShaderStages) -> Vec<Slot> {
    let slot = |global: &naga::GlobalVariable| {
        let binding = global.binding?.binding;
        let name = global.name.as_deref()?.trim_end_matches("_out");
        let ty = binding_type(name, global.space, &module.types[global.ty].inner);
        let writes =
            matches!(global.space, AddressSpace::Storage { access } if access.contains(StorageAccess::STORE));
        let visibility = if writes { stages - ShaderStages::VERTEX } else { stages };
        Some(Slot {
            name: name.into(),
            entry: wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None },
        })
    };
    module.global_variables.iter().filter_map(|(_, global)| slot(global)).collect()
}

fn binding_type(name: &str, space: AddressSpace, inner: &TypeInner) -> BindingType {
    let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: name == STAGE, min_binding_size: None };
    let (arrayed, class) = match (space, inner) {
        (_, &TypeInner::Image { arrayed, class, .. }) => (arrayed, class),
        (_, TypeInner::Sampler { .. }) => return BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
        (AddressSpace::Storage { access }, _) => {
            return buffer(BufferBindingType::Storage { read_only: !access.contains(StorageAccess::STORE) });
        }
        _ => return buffer(BufferBindingType::Uniform),
    };
    let view_dimension = if arrayed { TextureViewDimension::D2Array } else { TextureViewDimension::D2 };
    let multisampled = class.is_multisampled();
    let sampled = |sample_type| BindingType::Texture { sample_type, view_dimension, multisampled };
    match class {
        ImageClass::Storage { format, access } => BindingType::StorageTexture {
            access: if access.contains(StorageAccess::LOAD) {
                wgpu::StorageTextureAccess::ReadWrite
            } else {
                wgpu::StorageTextureAccess::WriteOnly
            },
            format: match format {
                StorageFormat::R32Uint => TextureFormat::R32Uint,
                StorageFormat::R32Float => TextureFormat::R32Float,
                StorageFormat::Rg32Float => TextureFormat::Rg32Float,
                StorageFormat::Rgba32Uint => TextureFormat::Rgba32Uint,
                StorageFormat::Rgba16Float => TextureFormat::Rgba16Float,
                StorageFormat::Rgba32Float => TextureFormat::Rgba32Float,
                _ => TextureFormat::Rgba8Unorm,
            },
            view_dimension,
        },
        ImageClass::Depth { .. } => sampled(TextureSampleType::Depth),
        ImageClass::Sampled { kind: naga::ScalarKind::Uint, .. } => sampled(TextureSampleType::Uint),
        // Of what is filtered, only the history is no array.
        _ => sampled(TextureSampleType::Float { filterable: arrayed || name == "past_resolved" }),
    }
}

/// Frames for which an unused bind group, and with it its resources, are kept.
const KEPT_FRAMES: u64 = 16;

/// Bind groups, found again by what they hold.
#[derive(Debug, Default)]
pub struct BindGroups {
    groups: HashMap<(wgpu::BindGroupLayout, Vec<Resource>), (wgpu::BindGroup, u64)>,
    frame: u64,
}

impl BindGroups {
    /// `resources` has one resource for each of `slots`.
    pub fn get(
        &mut self,
        device: &wgpu::Device,
        layout: &wgpu::BindGroupLayout,
        slots: &[Slot],
        resources: Vec<Resource>,
    ) -> &wgpu::BindGroup {
        let (group, used) =
            self.groups.entry((layout.clone(), resources)).or_insert_with_key(|(_, resources)| {
                let entries: Vec<_> =
                    slots.iter().zip(resources).map(|(slot, resource)| entry(slot, resource)).collect();
                (
                    device.create_bind_group(&wgpu::BindGroupDescriptor {
                        label: None,
                        layout,
                        entries: &entries,
                    }),
                    0,
                )
            });
        *used = self.frame;
        group
    }

    pub fn end_frame(&mut self) {
        self.frame += 1;
        self.groups.retain(|_, (_, used)| *used + KEPT_FRAMES > self.frame);
    }
}

fn entry<'a>(slot: &Slot, resource: &'a Resource) -> wgpu::BindGroupEntry<'a> {
    let resource = match resource {
        Resource::Buffer(buffer) => {
            let size = wgpu::BufferSize::new(size_of::<Stage>() as u64).filter(|_| slot.name == STAGE);
            wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: 0, size })
        }
        Resource::Window(buffer, offset, size) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer,
            offset: *offset,
            size: wgpu::BufferSize::new(*size),
        }),
        Resource::Texture(view) => wgpu::BindingResource::TextureView(view),
        Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
    };
    wgpu::BindGroupEntry { binding: slot.entry.binding, resource }
}
