//! Composes the WESL modules into one naga module for each variant.

use std::sync::LazyLock;

use wesl::{
    CompileOptions, Feature, Features, ManglerKind,
    resolver::VirtualResolver,
    syntax::{ModulePath, PathOrigin},
};

use super::hooks::Hooks;
use crate::layout::{CONSTANTS, declarations};

bitflags::bitflags! {
    /// What a variant of a shader includes. Shaders test these with `@if`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u64 {
        /// The hardware rasteriser is in use.
        const HARDWARE = 1;
        /// The compute rasteriser is in use.
        const COMPUTE = 1 << 1;
        const CUTOUTS = 1 << 2;
        const TEXTURES = 1 << 3;
        const SHADOWS = 1 << 4;
        /// Placement order decides between equal depths.
        const EXPORT = 1 << 5;
        /// An export of several rounds.
        const KEYS = 1 << 6;
        /// An export of several samples.
        const SAMPLES = 1 << 7;
        /// The pass that settles equal depths.
        const TIES = 1 << 8;
        /// The host may have drawn into the shadow map's texture.
        const SHARED = 1 << 9;
        /// The target has a depth texture.
        const DEPTH = 1 << 10;
        /// The target's contents are kept.
        const OVER = 1 << 11;
        /// Some model has several levels of detail, which cross-fade.
        const LEVELS = 1 << 12;
        const IMPOSTORS = 1 << 13;
        /// Some set has opacities or dissolves, or the scene has clips.
        const DISSOLVE = 1 << 14;
        const WIND = 1 << 15;
        const OUTLINE = 1 << 16;
        /// The driver runs on the CPU.
        const SOFTWARE = 1 << 17;
        const CLIPS = 1 << 18;
        /// Some set has cells, regions or data.
        const MORE = 1 << 19;
        const FACING = 1 << 20;
        /// Some model has lines or points.
        const STROKES = 1 << 21;
        const HOOKS = 1 << 22;
        /// Some hook has a say in alpha.
        const CARVING = 1 << 23;
        /// Some material has a clear coat, a lightmap or a matcap.
        const FINISHES = 1 << 24;
        /// Some material blends.
        const BLENDS = 1 << 25;
        /// The round is of what blends. In its draws, the triangles of one pixel have been worked out beforehand.
        const SORTING = 1 << 26;
        const LIGHTS = 1 << 27;
        const LIGHT_SHADOWS = 1 << 28;
        const PANORAMA = 1 << 29;
        const ATMOSPHERE = 1 << 30;
        /// There is height fog or aerial perspective.
        const AIR = 1 << 31;
        /// There is ambient occlusion, or there are contact shadows.
        const OCCLUSION = 1 << 32;
        const SUBSURFACE = 1 << 33;
        const EDGES = 1 << 34;
        /// The host's depth has several samples.
        const MULTISAMPLED = 1 << 35;
        /// Something reads what each pixel shows.
        const GUIDE = 1 << 36;

        /// Some model has a rig, and some rig morph weights.
        const POSES = 1 << 37;
        const MORPHS = 1 << 38;
        /// The view wants motion vectors.
        const MOTION = 1 << 39;
        /// The pass reads the last frame's records.
        const PAST = 1 << 40;
        const TEMPORAL = 1 << 41;
        const SPATIAL = 1 << 42;
        const BLUR = 1 << 43;
        /// The picture is developed before any of those three, and presented from their result.
        const SMOOTHED = 1 << 44;

        /// An export by path tracing.
        const TRACED = 1 << 45;
        const DENOISED = 1 << 46;
        /// A live view's traced reflections, bounce light and lights' shadows.
        const REFLECTIONS = 1 << 47;
        const BOUNCE = 1 << 48;
        const SOFT_SHADOWS = 1 << 49;
        /// Rays are aimed at instances that glow.
        const GLOWS = 1 << 50;
        /// The pass casts rays, prepares for them, or leaves the surfaces from which they start.
        const RAYS = 1 << 51;
        const LEVEL_COLORS = 1 << 52;

        const EFFECTS = Self::REFLECTIONS.bits() | Self::BOUNCE.bits() | Self::SOFT_SHADOWS.bits();
        /// What has a say in what a ray meets.
        const MEETING = Self::SURFACING.bits() | Self::CUTOUTS.bits() | Self::CARVING.bits() | Self::BLENDS.bits() | Self::DISSOLVE.bits() | Self::RAYS.bits();
        /// What has a say in where vertices are.
        const PLACING = Self::WIND.bits() | Self::STROKES.bits() | Self::HOOKS.bits() | Self::POSES.bits() | Self::MORPHS.bits();
        /// What has a say in a point's surface.
        const SURFACING = Self::PLACING.bits() | Self::TEXTURES.bits() | Self::MORE.bits() | Self::FINISHES.bits() | Self::CLIPS.bits()
            | Self::LEVEL_COLORS.bits();
        const SKIES = Self::PANORAMA.bits() | Self::ATMOSPHERE.bits();
        /// What has a say in the light that comes from it.
        const LIGHTING = Self::SKIES.bits() | Self::SHADOWS.bits() | Self::SHARED.bits() | Self::LIGHTS.bits()
            | Self::LIGHT_SHADOWS.bits() | Self::AIR.bits() | Self::LEVELS.bits() | Self::RASTERISERS.bits();
        /// What drops pixels by a pattern or by their place.
        const VEILING = Self::LEVELS.bits() | Self::DISSOLVE.bits() | Self::CLIPS.bits();
        /// What changes which pixels an instance covers.
        const SHAPING = Self::VEILING.bits() | Self::IMPOSTORS.bits() | Self::PLACING.bits();
        /// What [`Settings::precompile`](crate::Settings::precompile) includes.
        const PRECOMPILED = Self::CUTOUTS.bits() | Self::TEXTURES.bits() | Self::LEVELS.bits()
            | Self::IMPOSTORS.bits() | Self::DISSOLVE.bits() | Self::WIND.bits();
        const RASTERISERS = Self::HARDWARE.bits() | Self::COMPUTE.bits();
    }
}

impl Flags {
    /// These flags if a condition holds, or else none.
    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::empty() }
    }

    /// Those of these that the holes of cut-outs depend on.
    pub fn for_holes(self) -> Self {
        let own = Self::CUTOUTS
            | Self::MORE
            | Self::BLENDS
            | (Self::CARVING | Self::TEXTURES).when(self.contains(Self::CARVING));
        (self & own).when(self.contains(Self::CUTOUTS))
    }
}

macro_rules! sources {
    ($($folder:literal: $($name:ident),*;)*) => {
        [$($((stringify!($name), include_str!(concat!("../shaders/", $folder, stringify!($name), ".wesl"))),)*)*]
    };
}

static MODULES: LazyLock<VirtualResolver<'static>> = LazyLock::new(|| {
    let mut modules = VirtualResolver::new();
    for (name, source) in sources! {
        "": scatter, cull_instances, cull_clusters, prepare, raster, draw, pyramid, identify, shade, present, share;
        "": sort, blend, screen, ink, blur_sky, keep_shadows, motion, smooth, merge;
        "rays/": build_tree, trace, gather, effects, denoise;
        "rays/": chances, hits, paths, scattering, sources, surfels, traversal;
        "lib/": spans, bindings, buckets, clipping, cutouts, dither, impostors, levels, lighting, maths, rows, shadows, sight;
        "lib/": marks, surface, textures, vertices, visible, wind;
        "lib/": air, clips, cover, guide, hooks, lights, poses, records, reflection, sky, strokes;
    } {
        modules.add_module(path_of(name), source.into());
    }
    modules.add_module(path_of("host"), host_module().into());
    modules
});

fn path_of(name: &str) -> ModulePath {
    ModulePath::new(PathOrigin::Absolute, vec![name.into()])
}

/// The WESL form of [`crate::layout`].
pub fn host_module() -> String {
    let constants = CONSTANTS.iter().map(|(name, value)| format!("const {name}: u32 = {value}u;\n"));
    let structs = declarations().into_iter().map(|declaration| declaration.to_wgsl());
    ["import package::bindings::{geometry, tables, tops, trees};\n".to_owned()]
        .into_iter()
        .chain(constants)
        .chain(structs)
        .collect()
}

/// Puts a prefix on every name but the entries'.
struct Prefix<'a> {
    prefix: &'a str,
    entries: &'a [&'a str],
}

impl wesl::Mangler for Prefix<'_> {
    fn mangle(&self, _: &ModulePath, item: &str) -> String {
        [if self.entries.contains(&item) { "" } else { self.prefix }, item].concat()
    }
}

/// WGSL that holds only what some functions use. Its resources have no numbers, and all its other names a prefix.
pub fn link(shader: &str, entries: &[&str], flags: Flags, prefix: &str) -> Result<String, String> {
    let enabled = flags.iter_names().map(|(name, _)| (name.to_owned(), Feature::Enable));
    let options = CompileOptions {
        validate: false,
        visibility: false,
        sourcemap: false,
        mangler: ManglerKind::None,
        keep: Some(entries.iter().map(|&entry| entry.to_owned()).collect()),
        features: Features { default: Feature::Disable, flags: enabled.collect() },
        ..CompileOptions::default()
    };
    let mut linked =
        wesl::compile(&path_of(shader), &options, &*MODULES).map_err(|error| error.to_string())?.syntax;
    wesl::pass::mangle(&mut linked, &path_of(shader), &Prefix { prefix, entries });
    Ok(linked.to_string())
}

/// A module that holds only what the entry points use, with its resources numbered in group 0.
pub fn compose(shader: &str, entries: &[&str], flags: Flags, hooks: &Hooks) -> Result<naga::Module, String> {
    let mut source = link(shader, entries, flags, "")?;
    if flags.contains(Flags::HOOKS) {
        source += &hooks.wgsl();
    }
    let mut module = naga::front::wgsl::parse_str(&source).map_err(|error| error.emit_to_string(&source))?;
    let resources = module.global_variables.iter_mut().map(|(_, global)| global).filter(|global| {
        use naga::AddressSpace::{Handle, Storage, Uniform};
        matches!(global.space, Handle | Storage { .. } | Uniform)
    });
    for (binding, global) in (0..).zip(resources) {
        global.binding = Some(naga::ResourceBinding { group: 0, binding });
    }
    Ok(module)
}
