//! Needs no adapter.

use naga::valid::{Capabilities, ValidationFlags, Validator};
use rayon::prelude::*;
use throng_scene::Hook;
use wgpu::{BindingType, BufferBindingType};

use crate::{
    gpu::{
        hooks::Hooks,
        pipelines::{DEPTH_ONLY, Drawing, Program},
        shaders::Flags,
    },
    layout::declarations,
};

#[test]
fn host_and_shader_layouts_agree() {
    let declarations = declarations();
    let structs: String = declarations.iter().map(|declaration| declaration.to_wgsl()).collect();
    let heaps =
        ["tables", "geometry", "trees", "tops"].map(|name| format!("var<storage> {name}: array<vec4u>;"));
    let source = heaps.concat() + &structs;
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

/// Each entry point, with none of the flags that it reads, each one, all but each one, and all.
fn variants() -> Vec<Program> {
    let (both, shaping, surfacing) = (Flags::RASTERISERS, Flags::SHAPING, Flags::SURFACING);
    let holes = Flags::all().for_holes();
    let pixels = both | Flags::EXPORT | Flags::KEYS | Flags::GUIDE;
    let screen = Flags::OCCLUSION | Flags::SUBSURFACE;
    let layer =
        surfacing | Flags::VEILING | both | Flags::OVER | Flags::DEPTH | Flags::MULTISAMPLED | Flags::TRACED;
    let ink = Flags::OUTLINE | Flags::EDGES;
    let paths = Flags::MEETING | Flags::LIGHTING | Flags::GLOWS;
    let developing = ink | Flags::TRACED | Flags::SAMPLES | Flags::SKIES | Flags::AIR | Flags::BLENDS;
    let computed: [(&str, &[&str], Flags); _] = [
        (
            "cull_instances",
            &["main"],
            Flags::PLACING | Flags::VEILING | Flags::SORTING | Flags::MORE | Flags::FACING | Flags::MOTION,
        ),
        ("cull_clusters", &["main"], Flags::PLACING | Flags::SORTING),
        ("scatter", &["main"], Flags::empty()),
        ("prepare", &["main"], Flags::empty()),
        ("identify", &["main"], pixels | surfacing | Flags::IMPOSTORS),
        ("raster", &["main"], both | holes | Flags::SHADOWS | Flags::TIES | shaping),
        ("pyramid", &["base", "top"], both),
        (
            "shade",
            &["by_pixel", "by_strip"],
            pixels | surfacing | Flags::IMPOSTORS | Flags::LIGHTING | screen,
        ),
        ("blur_sky", &["main"], Flags::SKIES),
        ("keep_shadows", &["main"], both | Flags::SHADOWS),
        ("screen", &["occlude", "finish"], screen),
        ("sort", &["sift", "emit"], Flags::PLACING),
        ("sort", &["tally", "add_up"], Flags::empty()),
        ("merge", &["start", "merge"], Flags::RAYS),
        ("shade", &["by_pixel"], pixels | Flags::RAYS | Flags::TRACED),
        ("shade", &["by_pixel"], both | Flags::GUIDE | Flags::RAYS | Flags::EFFECTS | Flags::LIGHTS | screen),
        ("build_tree", &["fill"], Flags::PLACING | Flags::MORE | Flags::FACING),
        ("build_tree", &["key", "join", "link"], Flags::empty()),
        ("scattering", &["tabulate"], Flags::empty()),
        ("trace", &["look", "identify"], Flags::MEETING | both | Flags::GUIDE | Flags::SUBSURFACE),
        ("trace", &["main"], paths | Flags::TRACED | Flags::SUBSURFACE),
        ("effects", &["gather_light", "gather_shadows"], paths | Flags::BOUNCE),
        ("effects", &["take_bearings", "compose"], Flags::EFFECTS | Flags::AIR | Flags::FINISHES),
        ("gather", &["main", "take_apart", "put_together"], ink | Flags::BLENDS | Flags::DENOISED),
        ("denoise", &["main"], Flags::empty()),
        ("blend", &["dots"], layer | Flags::LIGHTING),
        ("blend", &["dots"], layer | Flags::PAST),
        ("motion", &["keep"], Flags::empty()),
        ("motion", &["main"], pixels | Flags::PAST | Flags::PLACING | Flags::IMPOSTORS),
        ("smooth", &["claim", "temporal", "spatial", "longest", "blur"], both),
        ("ink", &["main"], Flags::empty()),
        ("present", &["accumulate", "develop", "store"], developing | Flags::SMOOTHED),
    ];
    let drawn: [(&str, &[&str], Flags); _] = [
        ("draw", &["camera", "shadow", "ties"], both | holes | Flags::EXPORT | (shaping - Flags::IMPOSTORS)),
        ("draw", &["camera", "shadow", "ties"], both | Flags::EXPORT | shaping),
        ("draw", &[DEPTH_ONLY], Flags::PLACING),
        ("blend", &["color"], Flags::SORTING | layer | Flags::LIGHTING),
        ("blend", &["mark", "identify"], layer),
        ("blend", &["moved"], layer | Flags::PAST | Flags::SORTING),
        (
            "present",
            &["blit"],
            developing | both | Flags::SMOOTHED | Flags::TEMPORAL | Flags::DEPTH | Flags::OVER,
        ),
        ("present", &["hide", "add"], ink),
    ];
    let mut programs = Vec::new();
    for (list, drawing) in [(&computed[..], None), (&drawn, Some(Drawing::default()))] {
        for &(shader, entries, all) in list {
            let each =
                (0..64).map(|bit| Flags::from_bits_retain(1 << bit)).filter(|&flag| all.contains(flag));
            for flags in each.flat_map(|flag| [flag, all - flag]).chain([Flags::empty(), all]) {
                programs.extend(entries.iter().map(|&entry| Program { shader, entry, flags, drawing }));
            }
        }
    }
    programs
}

/// To Metal's language and to Direct3D's, in the oldest versions that have what the module uses.
fn translate(
    module: &naga::Module,
    info: &naga::valid::ModuleInfo,
) -> Result<(), Box<dyn std::error::Error>> {
    use naga::back::{hlsl, msl};
    let is_fast = module.types.iter().any(|(_, ty)| ty.inner == naga::TypeInner::Atomic(naga::Scalar::U64));
    let options = msl::Options { lang_version: if is_fast { (2, 4) } else { (2, 1) }, ..Default::default() };
    let (_, metal) = msl::write_string(module, info, &options, &Default::default())?;
    metal.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?;
    let shader_model = if is_fast { hlsl::ShaderModel::V6_6 } else { hlsl::ShaderModel::V5_1 };
    let (options, pipeline) = (hlsl::Options { shader_model, ..Default::default() }, Default::default());
    let direct = hlsl::Writer::new(&mut String::new(), &options, &pipeline).write(module, info, None)?;
    Ok(direct.entry_point_names.into_iter().try_for_each(|name| name.map(drop))?)
}

#[test]
fn every_variant_is_valid_translates_and_is_within_the_default_limits() {
    let limits = wgpu::Limits::default();
    let mut hooks = Hooks::default();
    let source = "const A = 2.0; struct Own { a: f32 } fn twice(own: Own) -> f32 { return A * modf(own.a).fract; }
        fn vertex(v: Vertex, i: Instance) -> Vertex { return Vertex(v.position * twice(Own(i.data.x)), v.normal, v.uv, v.color); }
        fn surface(s: Surface, i: Instance) -> Surface { return s; }";
    [source, &source.replace("2.0", "3.0")]
        .into_iter()
        .for_each(|source| hooks.add(&Hook::new(source, 1.0).unwrap()));
    variants().into_par_iter().for_each(|program| {
        let (module, slots) = program.module(&hooks).unwrap_or_else(|error| panic!("{error}"));
        // Everything but the compute rasteriser must run in a browser.
        let mut capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        capabilities.set(
            Capabilities::SHADER_INT64 | Capabilities::SHADER_INT64_ATOMIC_MIN_MAX,
            program.shader == "raster",
        );
        let info = Validator::new(ValidationFlags::all(), capabilities)
            .validate(&module)
            .unwrap_or_else(|error| panic!("{program:?}: {error:?}"));
        translate(&module, &info).unwrap_or_else(|error| panic!("{program:?}: {error}"));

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
    });
}
