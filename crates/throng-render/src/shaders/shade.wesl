// Lights each pixel that this round has won, once.

import package::bindings::{frame, stage};
import package::lighting::radiance_of;
import package::surface::resolve;
import package::visible::{beats_earlier_rounds, id_at, remember, retire};

/// Exposed radiance, and in alpha how much of it shows through the fog, negated for a highlighted instance.
var radiance_out: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) invocation: vec3u) {
    let pixel = invocation.xy;
    if any(pixel >= frame.size) {
        return;
    }
    let id = id_at(pixel);
    if id == 0u {
        if stage.is_first != 0u {
            textureStore(radiance_out, pixel, vec4f());
            remember(pixel, 0u);
        }
        return;
    }
    if stage.is_last == 0u {
        retire(pixel);
    }
    if !beats_earlier_rounds(pixel, id) {
        return;
    }
    remember(pixel, id);
    let surface = resolve(id, pixel);
    let radiance = radiance_of(surface) * frame.exposure;
    let clearness = 1.0 - saturate((min(length(surface.position), 1e18) - frame.fog_start) * frame.fog_per_metre);
    let bounded = select(vec3f(), min(radiance, vec3f(65000.0)), radiance > vec3f());
    textureStore(radiance_out, pixel, vec4f(bounded, select(clearness, -clearness, surface.is_highlighted)));
}
