//! Every struct and constant that the host and the shaders share. Shaders import them from `package::host`.

mod frame;
mod stored;
mod traced;

pub use frame::*;
pub use stored::*;
pub use traced::*;

use crate::gpu::wgsl::{Declaration, quads, shared_constants};

shared_constants! {
    /// An address at which there is nothing.
    NONE = u32::MAX;
    /// The width of a dispatch that is folded into rows.
    GROUPS_ACROSS = 2048;
    HOOK_UNIFORMS = throng_scene::Hook::UNIFORMS as u32;

    /// Rows that share a box, and the threads of a culling workgroup.
    CHUNK_ROWS = throng_scene::table::CHUNK_ROWS as u32;
    /// A chunk's least corner, greatest corner and stretch.
    CHUNK_WORDS = 7;
    /// A cluster has at most 2^this triangles.
    CLUSTER_LOG2 = 6;
    /// A cluster is padded to at least 2^this triangles.
    LEAST_CLUSTER_LOG2 = 4;
    /// The sizes to which clusters are padded.
    SIZES = CLUSTER_LOG2 - LEAST_CLUSTER_LOG2 + 1;
    TASK_CLUSTERS = 8;
    CLUSTER_QUADS = quads::<Cluster>();
    MAP_QUADS = quads::<Map>();
    PART_QUADS = quads::<Part>();
    LIGHT_QUADS = quads::<Light>();
    CLIP_QUADS = quads::<Clip>();
    STYLE_QUADS = quads::<Style>();
    REEL_QUADS = quads::<Reel>();
    SHAPE_QUADS = quads::<Shape>();
    LEVEL_QUADS = quads::<Level>();
    IMPOSTOR_VIEWS = throng_scene::detail::Impostor::VIEWS;
    IMPOSTOR_SIDE = throng_scene::detail::Impostor::SIDE;
    /// Anchor `n` is for levels that start at `2^((n − ANCHORS_BELOW_ONE) / ANCHORS_A_DOUBLING)` metres.
    ANCHORS = 96;
    ANCHORS_BELOW_ONE = 24;
    ANCHORS_A_DOUBLING = 4;

    /// Views are the camera, then the sun's cascades or, in a frame for lights' shadows, four faces of those.
    CAMERA = 0;
    CASCADES = 4;
    VIEWS = 1 + CASCADES;
    /// The lens that the camera had when the older pyramid was built.
    HISTORY = VIEWS;
    /// In `Frame::has_history`: what the old pyramid hides is not looked at again.
    FROZEN = 2;
    LENS_PLANES = 12;
    SUBPIXELS_LOG2 = 8;
    SUBPIXELS = 1 << SUBPIXELS_LOG2;
    /// The side of a cell of the pyramid's finest level is 2^this pixels.
    PYRAMID_CELL_LOG2 = 2;
    PYRAMID_LEVELS = 8;
    /// The pixels that each thread lights on a driver that runs on the CPU.
    STRIP_PIXELS = 16;

    /// The hardware pipelines: back faces culled, both sides drawn, cut-out or dithered, impostor.
    ONE_SIDED_KIND = 0;
    TWO_SIDED_KIND = 1;
    CUTOUT_KIND = 2;
    IMPOSTOR_KIND = 3;
    KINDS = 4;
    /// The first compute buckets are by size, and give each triangle one thread. The next gives each of its entries
    /// 32 threads, and each further one twice as many. Hardware buckets follow, by view, then kind, then size. Each
    /// bucket has the counter of the same number.
    COMPUTE_BUCKETS = 16;
    TASKS = COMPUTE_BUCKETS + VIEWS * KINDS * SIZES;
    RECORDS = TASKS + 1;
    INSTANCES = RECORDS + 1;
    TRIANGLES = INSTANCES + 1;
    SHADOW_TRIANGLES = TRIANGLES + 1;
    IMPOSTORS_DRAWN = SHADOW_TRIANGLES + 1;
    /// The blended entries that have a triangle to draw.
    SORTED = IMPOSTORS_DRAWN + 1;
    COUNTERS = (SORTED + 1).next_multiple_of(4);
    /// In the counters' buffer: each counter's value when the last commands were prepared,
    DRAWN_AT = COUNTERS;
    /// the frame's 64-bit totals of `INSTANCES` and the counters after it,
    TOTALS_AT = DRAWN_AT + COUNTERS;
    /// and for each culling workgroup, a bit for each thread whose work waits for the late phase.
    MARKS_AT = TOTALS_AT + 2 * (IMPOSTORS_DRAWN + 1 - INSTANCES);
    RASTER_THREADS = 64;
    SORT_THREADS = 128;

    /// Triangles in each instance of a hardware draw.
    DRAW_TRIANGLES = 1024;

    /// In `Record::tint_b_flags`.
    MIRRORED = 1 << 16;
    RECEIVES_SHADOWS = 1 << 17;
    HIGHLIGHTED = 1 << 18;
    CASTS_SHADOWS = 1 << 19;
    /// Each of these announces a further record. See `records.wesl`.
    HAS_MORE = 1 << 20;
    HAS_POSE = 1 << 25;
    HAS_WEIGHTS = 1 << 26;
    HAS_HOOK = 1 << 21;
    HAS_EDGES = 1 << 22;
    FACES_CAMERA = 1 << 23;
    STAYS_UPRIGHT = 1 << 24;
    /// It is not known by its turn alone, so it takes `HAS_MORE` where motion is wanted.
    IS_KEYED = 1 << 27;
    /// The record is for the camera.
    IS_SEEN = 1 << 28;
    /// `Entry::info` holds the view, a task's number of clusters, these flags, and from bit 16 the depth nudge.
    COUNT_SHIFT = 4;
    IS_BLENDED = 1 << 3;
    IS_IMPOSTOR = 1 << 8;
    FLUTTERS = 1 << 9;
    /// The finer and the coarser level of a cross-fade.
    FADES_OUT = 1 << 10;
    FADES_IN = 1 << 11;
    /// Its opacity is below 1, or it reaches into a zone of its set's dissolve.
    DISSOLVES = 1 << 12;
    /// The finer level of its cross-fade is, or was built from, another authored level.
    FADES_APART = 1 << 13;
    /// Its triangles are halves of lines or points.
    IS_STROKE = 1 << 14;
    /// A clip may cut it open.
    CLIPPED = 1 << 15;
    DITHERED = FADES_OUT | FADES_IN | DISSOLVES;
    /// In `Cluster::streams`.
    HAS_UVS = 1;
    HAS_EXTRAS = 2;
    HAS_JOINTS = 4;
    /// Twelve bits each: the number of its morph targets, and that of the first one's weight.
    MORPHS_SHIFT = 8;
    FIRST_MORPH_SHIFT = 20;
    /// A packed normal or tangent that the mesh does not have.
    NO_DIRECTION = 0x8000_8000;
    /// `Part::flags` holds the kind for the camera, the kind for shadows, flags, a bit for each map, and how it blends.
    SHADOW_KIND_SHIFT = 2;
    DOUBLE_SIDED = 1 << 4;
    UNLIT = 1 << 5;
    LEAVES = 1 << 6;
    /// Its mesh is closed, with its fronts outside.
    SOLID = 1 << 7;
    /// A hook has a say in its alpha.
    CARVED = 1 << 8;
    BLEND_SHIFT = 9;
    BLEND_OVER = 1;
    BLEND_ADD = 2;
    BLEND_MULTIPLY = 3;
    BLEND_SCREEN = 4;
    MAPS_SHIFT = 16;
    BASE_COLOR_MAP = 0;
    METALLIC_ROUGHNESS_MAP = 1;
    NORMAL_MAP = 2;
    OCCLUSION_MAP = 3;
    EMISSIVE_MAP = 4;
    LIGHTMAP = 5;
    MATCAP = 6;
    /// `Map::flags` holds two bits for each axis's wrap mode, three flags, and the numbers of the last mip level that
    /// serves as a mask and of the last of all.
    WRAP_REPEAT = 0;
    WRAP_CLAMP = 1;
    WRAP_MIRROR = 2;
    SECOND_UVS = 1 << 4;
    PIXELATED = 1 << 5;
    SRGB = 1 << 6;
    LAST_MASK_SHIFT = 8;
    LAST_MIP_SHIFT = 16;

    LIGHT_POINT = 0;
    LIGHT_RECTANGLE = 1;
    LIGHT_DISTANT = 2;
    /// Columns of the picture, rows of it, and slices of depth: each has a bit for every light that reaches into it.
    LIGHT_BINS = 128;
    /// The near plane of lights' shadows is at 2^−this metres.
    LIGHT_NEAR_LOG2 = 10;

    /// The sky is blurred for so many steps of roughness above 0. The last also serves diffuse light.
    SKY_LAYERS = 5;
    /// The layers of `shares`: light from all around, the sun's, all that is diffuse, and how far that spreads.
    AMBIENT_SHARE = 0;
    SUN_SHARE = 1;
    DIFFUSE_SHARE = 2;
    SPREAD_SHARE = 3;

    /// The side of the tiles of motion blur, and half of its longest streak.
    BLUR_TILE = 32;

    /// In a `Child`'s link. A mesh's leaf also holds how many triangles follow its first.
    IS_LEAF = 1 << 31;
    LEAF_COUNT_SHIFT = 28;
    /// No mesh's tree is deeper.
    MESH_TREE_DEPTH = 48;
    CHILD_QUADS = quads::<Child>();
    FACET_QUADS = quads::<Facet>();
    FIGURE_QUADS = quads::<Figure>();
    /// Boxes that one of the next level holds, while a tree over instances is built.
    BOX_FAN = 8;
    /// In a tiled picture, effects between pixels reach no farther than in one of this height.
    TILED_HEIGHT = 1024;
    /// The side of the table of how much light glossy surfaces mirror.
    GLOSS_TABLE_SIDE = 32;

    /// What a live view's rays gather.
    BOUNCE_SIGNAL = 0;
    REFLECTION_SIGNAL = 1;
    SHADOW_SIGNAL = 2;

    TONEMAP_NONE = 0;
    TONEMAP_NEUTRAL = 1;
    TONEMAP_ACES = 2;
    TONEMAP_REINHARD = 3;
}

pub fn declarations() -> Vec<Declaration> {
    [stored::declarations(), frame::declarations(), traced::declarations()].into_iter().flatten().collect()
}

/// The number of a hardware bucket.
pub const fn hardware_bucket(view: u32, kind: u32, size: u32) -> u32 {
    COMPUTE_BUCKETS + (view * KINDS + kind) * SIZES + size
}
