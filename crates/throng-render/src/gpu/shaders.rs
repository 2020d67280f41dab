//! Composes the WESL modules into one naga module for each variant.

use std::sync::LazyLock;

use wesl::{CompileOptions, Feature, Features, VirtualResolver};

use crate::layout::{CONSTANTS, declarations};

bitflags::bitflags! {
    /// What a variant of a shader includes. Shaders test these with `@if`.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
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
        /// Some set has opacities or dissolves.
        const DISSOLVE = 1 << 14;
        const WIND = 1 << 15;
        const OUTLINE = 1 << 16;
/// The driver runs on the CPU.
const SOFTWARE = 1 << 17;

        /// What changes which pixels an instance covers.
        const SHAPING = Self::LEVELS.bits() | Self::IMPOSTORS.bits() | Self::DISSOLVE.bits() | Self::WIND.bits();
        const RASTERISERS = Self::HARDWARE.bits() | Self::COMPUTE.bits();
    }
}

impl Flags {
    /// These flags if a condition holds, or else none.
    pub fn when(self, holds: bool) -> Self {
        if holds { self } else { Self::empty() }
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
        "lib/": bindings, buckets, clipping, cutouts, dither, impostors, levels, lighting, maths, rows, shadows, sight;
        "lib/": surface, textures, vertices, visible, wind;
    } {
        modules.add_module(path_of(name), source.into());
    }
    modules.add_module(path_of("host"), host_module().into());
    modules
});

fn path_of(name: &str) -> wesl::ModulePath {
    wesl::ModulePath::new(wesl::syntax::PathOrigin::Absolute, vec![name.into()])
}

/// The WESL form of [`crate::layout`].
pub fn host_module() -> String {
    let constants = CONSTANTS.iter().map(|(name, value)| format!("const {name}: u32 = {value}u;\n"));
    let structs = declarations().into_iter().map(|declaration| declaration.to_wgsl());
    ["import package::bindings::{geometry, tables};\n".to_owned()]
        .into_iter()
        .chain(constants)
        .chain(structs)
        .collect()
}

/// Puts a prefix on every name that comes from another module.
struct Prefix<'a>(&'a str);

impl wesl::Mangler for Prefix<'_> {
    fn mangle(&self, _: &wesl::ModulePath, item: &str) -> String {
        format!("{}{item}", self.0)
    }
}

/// WGSL that holds only what some functions use. Its resources have no numbers.
pub fn link(shader: &str, entries: &[&str], flags: Flags, prefix: &str) -> Result<String, String> {
    let enabled = flags.iter_names().map(|(name, _)| (name.to_owned(), Feature::Enable));
    let options = CompileOptions {
        validate: false,
        keep: Some(entries.iter().map(|&entry| entry.to_owned()).collect()),
        features: Features { default: Feature::Disable, flags: enabled.collect() },
        ..CompileOptions::default()
    };
    let linked = wesl::compile(&path_of(shader), &*MODULES, &Prefix(prefix), &options);
    Ok(linked.map_err(|error| error.to_string())?.syntax.to_string())
}

/// A module that holds only what the entry points use, with its resources numbered in group 0.
pub fn compose(shader: &str, entries: &[&str], flags: Flags) -> Result<naga::Module, String> {
    let source = link(shader, entries, flags, "")?;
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
