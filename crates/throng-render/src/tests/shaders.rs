//! Needs no adapter.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::{BindingType, BufferBindingType};

use crate::{
    gpu::{
        pipelines::{DEPTH_ONLY, Drawing, Program},
        shaders::Flags,
    },
    layout::declarations,
};

#[test]
fn host_and_shader_layouts_agree() {
    let declarations = declarations();
    let structs: String = declarations.iter().map(|declaration| declaration.to_wgsl()).collect();
    let source = format!("var<storage> tables: array<vec4u>; var<storage> geometry: array<vec4u>; {structs}");
    let module = naga::front::wgsl::parse_str(&source).unwrap();
    for declaration in declarations {
        let (_, parsed) =
            module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(declaration.name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &parsed.inner else { panic!("{}", declaration.name) };
        let in_shader: Vec<_> =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        let on_host: Vec<_> = declaration.fields.iter().map(|field| (field.name, field.offset)).collect();
        assert_eq!(in_shader, on_host, "{}", declaration.name);
        // Structs in a heap are addressed by quad, so their trailing padding does not matter.
        let size: usize = declaration.fields.iter().map(|field| field.size).sum();
        assert!(declaration.heap.is_some() || *span as usize == size, "{}", declaration.name);
    }
}

/// Each entry point, with none of the flags that it reads, each one, each pair, all but one, and all.
fn variants() -> Vec<Program> {
    let (both, cutouts) = (Flags::RASTERISERS, Flags::CUTOUTS);
    let shaping = Flags::SHAPING;
    let drawing = Some(Drawing::default());
    let entries = [
        ("cull_instances", "main", None, shaping - Flags::IMPOSTORS),
        ("cull_clusters", "main", None, Flags::WIND),
        ("scatter", "main", None, Flags::empty()),
        (
            "identify",
            "main",
            None,
            both | Flags::TEXTURES | Flags::EXPORT | Flags::KEYS | Flags::IMPOSTORS | Flags::WIND,
        ),
        ("prepare", "main", None, Flags::empty()),
        ("raster", "main", None, both | cutouts | Flags::SHADOWS | Flags::TIES | shaping),
        ("draw", "camera", drawing, cutouts | Flags::EXPORT | shaping),
        ("draw", "shadow", drawing, cutouts | shaping),
        ("draw", DEPTH_ONLY, drawing, Flags::WIND),
        ("draw", "ties", drawing, both | cutouts | shaping),
        ("pyramid", "base", None, both),
        ("pyramid", "top", None, Flags::empty()),
        (
            "shade",
            "main",
            None,
            both | Flags::TEXTURES
                | Flags::SHADOWS
                | Flags::SHARED
                | Flags::EXPORT
                | Flags::KEYS
                | Flags::SOFTWARE
                | (shaping - Flags::DISSOLVE),
        ),
        ("shade", "sift", None, both | Flags::EXPORT | Flags::KEYS),
        ("present", "accumulate", None, Flags::SAMPLES),
        ("present", "store", None, Flags::SAMPLES | Flags::OUTLINE),
        ("present", "blit", drawing, both | Flags::SAMPLES | Flags::DEPTH | Flags::OVER | Flags::OUTLINE),
    ];
    let subsets = |of: Flags| {
        (0..=of.bits()).map(Flags::from_bits_retain).filter(move |&flags| {
            of.contains(flags) && (flags.bits().count_ones() <= 2 || (of - flags).bits().count_ones() <= 1)
        })
    };
    let programs = entries.map(|(shader, entry, drawing, flags)| {
        subsets(flags).map(move |flags| Program { shader, entry, flags, drawing })
    });
    programs.into_iter().flatten().collect()
}

#[test]
fn every_variant_is_valid_and_within_the_default_limits() {
    let limits = wgpu::Limits::default();
    for program in variants() {
        let (module, slots) = program.module().unwrap();
        // Everything but the compute rasteriser must run in a browser.
        let mut capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        capabilities.set(
            Capabilities::SHADER_INT64 | Capabilities::SHADER_INT64_ATOMIC_MIN_MAX,
            program.shader == "raster",
        );
        Validator::new(ValidationFlags::all(), capabilities)
            .validate(&module)
            .unwrap_or_else(|error| panic!("{program:?}: {error:?}"));

        let count = |is_kind: fn(&BindingType) -> bool| {
            slots.iter().filter(|slot| is_kind(&slot.entry.ty)).count() as u32
        };
        let buffers =
            count(|ty| matches!(ty, BindingType::Buffer { ty: BufferBindingType::Storage { .. }, .. }));
        let textures = count(|ty| matches!(ty, BindingType::Texture { .. }));
        let images = count(|ty| matches!(ty, BindingType::StorageTexture { .. }));
        assert!(buffers <= limits.max_storage_buffers_per_shader_stage, "{program:?}");
        assert!(textures <= limits.max_sampled_textures_per_shader_stage, "{program:?}");
        assert!(images <= limits.max_storage_textures_per_shader_stage, "{program:?}");
    }
}
