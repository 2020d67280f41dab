// Builds the pyramid of farthest depths, four levels in each of two dispatches.

import package::bindings::{frame, pyramid};
import package::host::PYRAMID_CELL_LOG2;
import package::visible::depth_at;

var<workgroup> tile: array<f32, 64>;

fn store_cell(level: u32, cell: vec2u, depth: f32) {
    let grid = frame.pyramid_levels[level];
    if all(cell < grid.xy) {
        pyramid[frame.pyramid_now + grid.z + cell.y * grid.x + cell.x] = depth;
    }
}

/// Stores an 8×8 tile of one level, and what it makes of the next three.
fn store_tile(level: u32, cell: vec2u, thread: u32, depth: f32) {
    store_cell(level, cell, depth);
    tile[thread] = depth;
    for (var up = 1u; up < 4u; up++) {
        workgroupBarrier();
        let apart = 1u << (up - 1u);
        if ((cell.x | cell.y) & (2u * apart - 1u)) == 0u {
            let below = thread + 8u * apart;
            tile[thread] = min(min(tile[thread], tile[thread + apart]), min(tile[below], tile[below + apart]));
            store_cell(level + up, cell >> vec2u(up), tile[thread]);
        }
    }
}

@compute @workgroup_size(8, 8)
fn base(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    const SIDE = 1u << PYRAMID_CELL_LOG2;
    var farthest = 1.0;
    for (var i = 0u; i < SIDE * SIDE; i++) {
        farthest = min(farthest, depth_at(min(id.xy * SIDE + vec2u(i % SIDE, i / SIDE), frame.size - 1u)));
    }
    store_tile(0u, id.xy, thread, farthest);
}

@compute @workgroup_size(8, 8)
fn top(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let grid = frame.pyramid_levels[3];
    var farthest = 1.0;
    for (var i = 0u; i < 4u; i++) {
        let cell = min(id.xy * 2u + vec2u(i & 1u, i >> 1u), grid.xy - 1u);
        farthest = min(farthest, pyramid[frame.pyramid_now + grid.z + cell.y * grid.x + cell.x]);
    }
    store_tile(4u, id.xy, thread, farthest);
}
