//! Every struct and constant that the host and the shaders share. Shaders import them from `package::host`.

use glam::{Mat4, UVec2, UVec4, Vec2, Vec3, Vec4};

use crate::gpu::wgsl::{quads, shared_constants, shared_structs};

shared_constants! {
    /// An address at which there is nothing.
    NONE = u32::MAX;
    /// The width of a dispatch that is folded into rows.
    GROUPS_ACROSS = 2048;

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
    LENS_PLANES = 12;
    SUBPIXELS_LOG2 = 8;
    SUBPIXELS = 1 << SUBPIXELS_LOG2;
    /// The side of a cell of the pyramid's finest level is 2^this pixels.
    PYRAMID_CELL_LOG2 = 2;
    PYRAMID_LEVELS = 8;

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

    TONEMAP_NONE = 0;
    TONEMAP_NEUTRAL = 1;
    TONEMAP_ACES = 2;
    TONEMAP_REINHARD = 3;
}

shared_structs! {
    /// Rows of one set that lie in one buffer. What is absent has the address `NONE`.
    struct Segment in tables {
        /// The axes of the set's parent transform.
        axis_x: Vec3,
        rank: u32,
        axis_y: Vec3,
        /// Flags for each record.
        flags: u32,
        axis_z: Vec3,
        /// Where there is no order, the set's row at place 0.
        first_row: u32,
        tint: Vec3,
        /// The words from one axis of a matrix to the next.
        axis_stride: u32,
        /// Each column's first word, and its words from one place to the next.
        positions: UVec2,
        rotations: UVec2,
        sizes: UVec2,
        scales: UVec2,
        matrices: UVec2,
        tints: UVec2,
        opacities: UVec2,
        winds: UVec2,
        variants: UVec2,
        states: UVec2,
        cells: UVec2,
        regions: UVec2,
        data: UVec2,
        animations: UVec2,
        phases: UVec2,
        rates: UVec2,
        blends: UVec2,
        morphs: UVec2,
        ids: UVec2,
        /// In a sorted set, the row at each place; `NONE` where nothing is shown.
        order: u32,
        /// In a field whose rows have been used again, the low bits of each instance's serial number.
        turns: u32,
        /// In a sorted segment, each chunk's bounds.
        chunks: u32,
        /// In a GPU feed, the number of rows.
        count: u32,
        /// The address in the tables of the set's highlighted rows, in order, and their number.
        highlights: UVec2,
        opacity: f32,
        /// The address of the set's `Dissolve`.
        dissolve: u32,
        /// Where there are no turns, that of row 0.
        first_turn: u32,
        layers: u32,
        /// The address of the set's `Style`.
        style: u32,
        /// Differs from the last frame's if its instances cannot be matched with those.
        era: u32,
    }

    /// A set's edges and its hook, whose uniforms follow.
    struct Style in tables {
        edge_color: Vec3,
        edge_width: u32,
        /// The cosine of the crease angle.
        crease: f32,
        hook: u32,
        hook_reach: f32,
        spare: u32,
    }

    /// A box, or a plane as the face x = 1 of one that has no other.
    struct Clip in tables {
        /// The rows of the transform from the world to the cube from −1 to 1.
        x: Vec4,
        y: Vec4,
        z: Vec4,
        layers: u32,
        is_plane: u32,
        keeps_inside: u32,
        spare: u32,
    }

    struct Light in tables {
        position: Vec3,
        inverse_range: f32,
        intensity: Vec3,
        shape: u32,
        forward: Vec3,
        /// A bit for each face of its cube that has a tile of shadows.
        faces: u32,
        right: Vec3,
        first_tile: u32,
        /// A scale and an offset for the cosine of the angle from its axis.
        cone: Vec2,
        half_size: Vec2,
        /// The tangent of half of each face's field of view.
        spread: f32,
        /// Whether the face ahead holds all of its light.
        has_one_face: u32,
        spare_b: UVec2,
    }

    /// Where a set dissolves. What is not in use lies out of all reach.
    struct Dissolve in tables {
        /// Distances from the camera.
        far: Vec2,
        near: Vec2,
        focus_radius: f32,
        water_level: f32,
    }

    /// Clusters of one model that lie in one page. Most models are one batch.
    struct Batch in tables {
        /// Each variant in its usual state, then each in the next state, and so on.
        shapes: u32,
        variants: u32,
        states: u32,
        reach: f32,
    }

    /// One variant in one state.
    struct Shape in tables {
        /// The box around all its levels.
        center: Vec3,
        levels: u32,
        half: Vec3,
        level_count: u32,
        /// The height at which it sways most, or 0.
        top: f32,
        pliancy: f32,
        /// An address, or `NONE`.
        rig: u32,
        spare: u32,
    }

    struct Rig in tables {
        reels: u32,
        reel_count: u32,
        joints: u32,
        frame_quads: u32,
    }

    /// One animation: the addresses of its times and of its frames, and their number.
    struct Reel in tables {
        times: u32,
        frames: u32,
        count: u32,
        is_clamped: u32,
    }

    /// What one batch holds of a level of detail.
    struct Level in tables {
        /// The conditions of a `Detail`, and its rung on the model's ladder.
        distance: f32,
        span: f32,
        error: f32,
        rung: u32,
        tasks: u32,
        task_count: u32,
        /// 1 in the batch by which instances at this level are counted.
        is_first: u32,
        spare: u32,
        /// For one cluster, what its header and its part say; otherwise no triangles.
        only_edge: f32,
        only_area: f32,
        only_triangles: u32,
        only_flags: u32,
    }

    /// An impostor stands in the lists in the place of a cluster. Its parts follow each other.
    struct Impostor in tables {
        center: Vec3,
        radius: f32,
        half: Vec3,
        spare: u32,
        /// Each texture's corner and layer, as in a `Mip`.
        colors: UVec2,
        surfaces: UVec2,
    }

    /// Up to `TASK_CLUSTERS` consecutive clusters of one part.
    struct Task in tables {
        cluster: u32,
        /// Its share of `Entry::info`.
        info: u32,
        part: u32,
        /// The clusters of the level that come before.
        ordinal: u32,
    }

    /// A part's material.
    struct Part in tables {
        base_color: Vec4,
        emissive: Vec3,
        flags: u32,
        metallic: f32,
        roughness: f32,
        normal_scale: f32,
        occlusion_strength: f32,
        /// Divided by the base colour's alpha, unless the part is `CARVED`.
        cutoff: f32,
        /// The address of seven `Map`s, if the part has any.
        maps: u32,
        /// The triangles of the level that come before.
        first_triangle: u32,
        /// Its place among the level's parts.
        number: u32,
        translucency: f32,
        /// The `error` and the `gap` of its level.
        error: f32,
        gap: f32,
        lightmap_strength: f32,
        /// The middle of its level, by which blended instances are sorted; if it has a rig, that of all its poses.
        center: Vec3,
        line_width: f32,
        subsurface: Vec3,
        point_size: f32,
        /// If it has a rig, half of the box around all its poses.
        half: Vec3,
        coat: f32,
        coat_roughness: f32,
        spare_a: u32,
        spare_b: UVec2,
    }

    /// How a texture is laid on a surface.
    struct Map in tables {
        /// The rows of the transform of texture coordinates.
        u: Vec3,
        /// The address of the texture's finest `Mip`. The coarser ones follow.
        mips: u32,
        v: Vec3,
        flags: u32,
    }

    /// Where one mip level lies in its atlas.
    struct Mip in tables {
        /// x, and y in the upper half.
        corner: u32,
        layer: u32,
        width: u32,
        height: u32,
    }

    /// A cluster's header. Its data is a word of vertex indices for each triangle, a word for each
    /// triangle's original number, and then a quad for each vertex in each stream.
    struct Cluster in geometry {
        center: Vec3,
        longest_edge: f32,
        half: Vec3,
        largest_area: f32,
        /// Quads from this header to its data.
        data: u32,
        triangles: u32,
        vertices: u32,
        streams: u32,
    }

    /// Rows of a segment that some views may see, with one batch of their model.
    struct Span {
        /// The set's origin minus the camera's position, as the sum of two numbers.
        offset: Vec3,
        segment: u32,
        offset_low: Vec3,
        batch: u32,
        first_row: u32,
        end_row: u32,
        /// The first of the round's workgroups that works on this span.
        first_group: u32,
        /// A bit for each view: the camera alone, or any cascades.
        views: u32,
        /// No row takes a level finer than this rung allows.
        rung: u32,
        spare_a: u32,
        spare_b: UVec2,
    }

    /// An instance that survived culling.
    struct Record {
        /// The rows of its transform to the world, with the camera at the origin.
        x: Vec4,
        y: Vec4,
        z: Vec4,
        segment: u32,
        /// Its row in the user's table.
        row: u32,
        /// Half-precision numbers.
        tint_rg: u32,
        tint_b_flags: u32,
        /// Lower for instances that were placed earlier.
        turn: u32,
        /// Its opacity, and how far its cross-fade has come, as 16-bit fractions.
        veil: u32,
        /// See `wind.wesl`.
        sway: UVec2,
    }

    /// One instance's cluster in one view, or one instance's task.
    struct Entry {
        record: u32,
        cluster: u32,
        part: u32,
        info: u32,
    }

    /// How one view sees the world, with the camera at the origin.
    struct Lens {
        clip_from_world: Mat4,
        world_from_clip: Mat4,
        /// Nothing matters that is wholly on the negative side of one of these.
        planes: [Vec4; LENS_PLANES as usize],
        /// The first pixel that matters, and the one past the last.
        scissor: UVec4,
        size: Vec2,
        /// A cascade's place in the shadow map.
        corner: UVec2,
        plane_count: u32,
        /// 1, or 0 for a parallel projection.
        perspective: f32,
        /// Where w is 1.
        pixels_per_metre: f32,
        /// The change of clip-space z along the view direction, without its sign.
        depth_per_metre: f32,
        /// The share of depth by which each step of an entry's nudge pushes it back.
        nudge: f32,
        spare_a: u32,
        spare_b: UVec2,
        /// For a perspective view.
        eye: Vec3,
        spare_c: u32,
    }

    /// What is constant over a frame.
    struct Frame {
        lenses: [Lens; HISTORY as usize + 1],
        /// Each level's width, height and first cell.
        pyramid_levels: [UVec4; PYRAMID_LEVELS as usize],
        /// Along the camera's view direction: where each cascade starts to fade, and where it ends.
        cascade_fades: Vec4,
        cascade_ends: Vec4,
        background: Vec4,
        forward: Vec3,
        exposure: f32,
        to_sun: Vec3,
        fog_start: f32,
        sun: Vec3,
        fog_per_metre: f32,
        sky: Vec3,
        /// Clusters whose edges may be longer, in pixels, go to the hardware rasteriser.
        compute_limit: f32,
        ground: Vec3,
        /// Scales texture footprints.
        texture_blur: f32,
        size: UVec2,
        /// Where this frame's pyramid starts, and the last frame's.
        pyramid_now: u32,
        pyramid_before: u32,
        culling: u32,
        has_history: u32,
        shadow_side: u32,
        tonemap: u32,
        /// The number of an export's sample.
        sample: u32,
        encodes_srgb: u32,
        /// The greatest value that the target holds.
        white: f32,
        /// Whether the host's depth runs from 0 at the near plane.
        flips_depth: u32,
        /// The rectangle whose pixels are identified.
        probe_corner: UVec2,
        probe_size: UVec2,
        /// The camera's position, for hosts.
        eye: Vec3,
        /// The share of its start at which a level takes over, measured from its anchor.
        switch_at: f32,
        /// From the camera.
        anchors: [Vec4; ANCHORS as usize],
        /// From the camera, or zero.
        focus: Vec3,
        /// Shifts every dither's pattern.
        dither: u32,
        /// The wind's x and z, times its strength.
        wind: Vec2,
        /// How far automatic levels may stray, in pixels and in a cascade's texels.
        pixel_error: f32,
        shadow_error: f32,
        /// Radians of two gusts, of swaying and of fluttering.
        wind_phases: Vec4,
        highlight_tint: Vec3,
        outline_width: u32,
        highlight_rim: Vec3,
        /// The width of the widest edges.
        edge_width: u32,
        outline_color: Vec3,
        /// The pixels by which lines and points may lie beside or before their vertices.
        stroke_reach: f32,
        /// The camera's.
        right: Vec3,
        occlusion_reach: f32,
        up: Vec3,
        contact_reach: f32,
        /// The pixels by which an export's sample moves the picture right and up.
        shift: Vec2,
        /// The address and the number of the `Clip`s.
        clips: UVec2,
        /// The address of the `Light`s, that of their bins, and the quads of a bin.
        lights: u32,
        light_bins: u32,
        light_quads: u32,
        /// The side of a tile of lights' shadows, and the tiles in a row.
        tile_side: u32,
        tiles_across: u32,
        shows_sky: u32,
        /// Where the slices start, and the inverse of how far they go on.
        light_slices: Vec2,
        /// The cosine and the sine of the sky's yaw.
        sky_turn: Vec2,
        sky_scale: f32,
        /// Of aerial perspective, for each metre.
        air_density: f32,
        /// The optical depths of the air and of its haze, straight up.
        air_depths: Vec4,
        /// The sun's irradiance on the upper air, and the air mass that it crosses from there.
        outer_sun: Vec4,
        land: Vec3,
        mist_density: f32,
        mist_color: Vec3,
        /// The inverse of the height fog's thickness, and its height above the camera.
        mist_thinning: f32,
        mist_height: f32,
        shutter: f32,
        /// The scene's, as whole multiples of 64 seconds and the rest.
        time: Vec2,
        /// The last frame's lens, without its shift, and its camera from this one.
        past_from_world: Mat4,
        past_eye: Vec3,
        has_past: u32,
        /// The address and the number of the hooks' uniforms that have changed: each set's rank, and then the old.
        past_uniforms: UVec2,
        /// The records that the last frame's table and this one's have room for.
        past_capacity: u32,
        kept_capacity: u32,
        /// The frames for which nothing has changed.
        rested: u32,
        spare_a: u32,
        spare_b: UVec2,
    }

    /// What changes from one pass to the next.
    struct Stage {
        /// Where each bucket starts in the lists, four to a quad. The tasks are the last bucket.
        list_starts: [UVec4; COUNTERS as usize / 4],
        /// The spans, or the patches, that a dispatch works on.
        first_item: u32,
        end_item: u32,
        first_group: u32,
        end_group: u32,
        /// The number of the first mask that belongs to the cluster pass.
        cluster_marks: u32,
        late: u32,
        ties: u32,
        /// Whether this is the first round that the camera sees, and whether the last.
        is_first: u32,
        is_last: u32,
        /// The workgroups of a culling dispatch, which share its groups of work between them.
        workgroups: u32,
        /// The length of the runs that a pass of the sort merges, where it reads and where it writes.
        run: u32,
        run_from: u32,
        run_to: u32,
        /// The length of each part of `order`.
        order_length: u32,
        triangles_at: u32,
        spare_a: u32,
        spare_b: UVec2,
        /// The first of the four tiles that lights' shadows are kept in, and the tile past the last.
        tiles: UVec2,
    }

    /// The rasterisers' work.
    struct Commands {
        dispatch: UVec4,
        draws: [UVec4; COUNTERS as usize],
        /// For each bucket: its first entry, its entries, its first workgroup, log2 of its slots per entry.
        ranges: [UVec4; COUNTERS as usize],
    }
}

/// The number of a hardware bucket.
pub const fn hardware_bucket(view: u32, kind: u32, size: u32) -> u32 {
    COMPUTE_BUCKETS + (view * KINDS + kind) * SIZES + size
}
