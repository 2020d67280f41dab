// Says what each pixel of the probed rectangle shows. It runs before `shade` retires the round's ids.

import package::bindings::{frame, lists, records, stage};
import package::host::load_segment;
import package::surface::resolve;
import package::visible::{beats_earlier_rounds, id_at, slot_of};

/// The set's rank, the row, the instance's turn and the part's number; or zeros.
var identities_out: texture_storage_2d<rgba32uint, write>;
/// The normal, and the distance along the view direction.
var facings_out: texture_storage_2d<rgba32float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let texel = invocation.xy;
    if any(texel >= frame.probe_size) {
        return;
    }
    let pixel = frame.probe_corner + texel;
    let id = id_at(pixel);
    if id != 0u && beats_earlier_rounds(pixel, id) {
        let entry = lists[slot_of(id)];
        let record = records[entry.record];
        let surface = resolve(id, pixel);
        let rank = load_segment(record.segment).rank;
        textureStore(identities_out, texel, vec4u(rank, record.row, record.turn, surface.part));
        textureStore(facings_out, texel, vec4f(surface.normal, dot(surface.position, frame.forward)));
    } else if stage.is_first != 0u {
        textureStore(identities_out, texel, vec4u());
        textureStore(facings_out, texel, vec4f());
    }
}
