// Writes single words into a page of columns. Patches for one address all hold the same value.

import package::bindings::stage;
import package::host::CHUNK_ROWS;
import package::maths::group_number;

var<storage> patches: array<vec2u>;
var<storage, read_write> columns_out: array<u32>;

@compute @workgroup_size(CHUNK_ROWS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = stage.first_item + group_number(id) * CHUNK_ROWS + thread;
    if index < stage.end_item {
        columns_out[patches[index].x] = patches[index].y;
    }
}
