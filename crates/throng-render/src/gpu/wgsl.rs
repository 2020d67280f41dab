//! Declares a struct or a constant once, for both Rust and WGSL.

use glam::{Mat4, UVec2, UVec4, Vec2, Vec3, Vec4};

/// A type that shaders can hold.
pub trait Wgsl {
    fn name() -> String;
}

macro_rules! wgsl_names {
    ($($rust:ty => $wgsl:literal),*) => {$(
        impl Wgsl for $rust {
            fn name() -> String {
                $wgsl.into()
            }
        }
    )*};
}

wgsl_names!(
    u32 => "u32", f32 => "f32", UVec2 => "vec2u", UVec4 => "vec4u",
    Vec2 => "vec2f", Vec3 => "vec3f", Vec4 => "vec4f", Mat4 => "mat4x4f"
);

impl<T: Wgsl, const N: usize> Wgsl for [T; N] {
    fn name() -> String {
        format!("array<{}, {N}>", T::name())
    }
}

/// Bytes in the unit by which tables and geometry are addressed: one `vec4u`.
pub const QUAD: usize = 16;

/// The quads that a `T` takes.
pub const fn quads<T>() -> u32 {
    size_of::<T>().div_ceil(QUAD) as u32
}

pub struct Field {
    pub name: &'static str,
    pub kind: String,
    pub offset: usize,
    pub size: usize,
}

/// A struct as Rust lays it out.
pub struct Declaration {
    pub name: &'static str,
    pub fields: Vec<Field>,
    /// The `array<vec4u>` in which such structs lie at any address, if they do.
    pub heap: Option<&'static str>,
}

impl Declaration {
    /// The struct, and `load_<name>(address)` for one that lies in a heap.
    pub fn to_wgsl(&self) -> String {
        let list =
            |each: &dyn Fn(&Field) -> String| self.fields.iter().map(each).collect::<Vec<_>>().join(", ");
        let name = self.name;
        let declaration =
            format!("struct {name} {{ {} }}\n", list(&|field| format!("{}: {}", field.name, field.kind)));
        let Some(heap) = self.heap else { return declaration };
        let values = list(&|Field { kind, offset, size, .. }| {
            let swizzle = &"xyzw"[offset % QUAD / 4..][..size / 4];
            format!("bitcast<{kind}>({heap}[at + {}u].{swizzle})", offset / QUAD)
        });
        format!(
            "{declaration}fn load_{}(at: u32) -> {name} {{ return {name}({values}); }}\n",
            name.to_lowercase()
        )
    }
}

/// Declares plain-data structs, and `declarations()`, which describes them.
macro_rules! shared_structs {
    ($($(#[$doc:meta])* struct $name:ident $(in $heap:ident)? {
        $($(#[$field_doc:meta])* $field:ident: $kind:ty,)*
    })*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            pub struct $name { $($(#[$field_doc])* pub $field: $kind,)* }

            impl $crate::gpu::wgsl::Wgsl for $name {
                fn name() -> String {
                    stringify!($name).into()
                }
            }
        )*

        pub(super) fn declarations() -> Vec<$crate::gpu::wgsl::Declaration> {
            vec![$($crate::gpu::wgsl::Declaration {
                name: stringify!($name),
                heap: None$(.or(Some(stringify!($heap))))?,
                fields: vec![$($crate::gpu::wgsl::Field {
                    name: stringify!($field),
                    kind: <$kind as $crate::gpu::wgsl::Wgsl>::name(),
                    offset: std::mem::offset_of!($name, $field),
                    size: size_of::<$kind>(),
                },)*],
            },)*]
        }
    };
}

/// Declares `u32` constants, and `CONSTANTS`, which lists them.
macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: u32 = $value;)*
        pub const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name),)*];
    };
}

pub(crate) use {shared_constants, shared_structs};
