// Copies four faces of lights' shadows, from whichever rasterisers drew them, to their tiles.

import package::bindings::{frame, stage};
import package::shadows::{drawn_depth, tile_corner};

var light_shadows_out: texture_storage_2d<r32float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let quarter = id.xy / frame.tile_side;
    let tile = stage.tiles.x + quarter.x + 2u * quarter.y;
    if all(quarter < vec2u(2u)) && tile < stage.tiles.y {
        textureStore(light_shadows_out, tile_corner(tile) + id.xy % frame.tile_side, vec4f(drawn_depth(id.xy)));
    }
}
