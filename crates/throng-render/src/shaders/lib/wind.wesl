// Wind works in the model's space, so that every box around a model still holds it once it has been widened here.
// `Record::sway` holds the lean along the model's x and z as two fractions of `MOST_LEAN`; then the upper half of the
// height at which the shape leans that far, and the phase of its leaves. No lean is no wind.

import package::bindings::frame;
import package::host::Record;
import package::maths::normalize_or;

/// Shares of the shape's height. Together they stay within `Wind::MOST_SWAY`.
const MOST_LEAN: f32 = 0.25;
const MOST_FLUTTER: f32 = 0.01;
/// The mean lean at a strength of 1.
const BREEZE: f32 = 0.03;
const TURN: f32 = 6.2831853;

/// `at` is the instance's place in its set. Gusts run downwind, and each instance sways a little in its own time.
fn sway_of(axes: mat3x3f, at: vec3f, top: f32, response: f32, rank: u32) -> vec2u {
    let strength = length(frame.wind);
    if !(top > 1e-30 && strength > 0.0 && abs(response) < 1e9) {
        return vec2u();
    }
    let downwind = frame.wind / strength;
    let across = vec2f(-downwind.y, downwind.x);
    let own = dot(at, vec3f(1.7, 0.9, 2.3)) + f32(rank % 64u);
    let lags = vec4f(0.035 * dot(at.xz, downwind), dot(at.xz, 0.11 * downwind + 0.05 * across), own, 1.618 * own);
    let waves = sin(frame.wind_phases.xyzz - TURN * fract(lags / TURN));
    let push = (downwind * (1.0 + dot(waves.xyz, vec3f(0.4, 0.25, 0.3))) + across * 0.25 * waves.w) * strength;
    let lean = vec3f(push.x, 0.0, push.y) * mat2x3f(normalize_or(axes[0], vec3f()), normalize_or(axes[2], vec3f()))
        * (response * BREEZE / MOST_LEAN);
    let phase = u32(fract((frame.wind_phases.w + own) / TURN) * 65535.0);
    return vec2u(pack2x16snorm(lean * inverseSqrt(1.0 + dot(lean, lean))), (bitcast<u32>(top) & 0xffff0000u) | phase);
}

fn top_of(record: Record) -> f32 {
    return bitcast<f32>(record.sway.y & 0xffff0000u);
}

/// How far the shape's top has moved.
fn lean_of(record: Record) -> vec2f {
    return unpack2x16snorm(record.sway.x) * (MOST_LEAN * top_of(record));
}

/// The share of the lean at a share of the height.
fn bend(height: f32) -> f32 {
    return saturate(height) * saturate(height);
}

fn flutter_of(record: Record) -> f32 {
    let lean = abs(lean_of(record));
    return min(0.15 * (lean.x + lean.y), MOST_FLUTTER * top_of(record));
}

fn swayed(record: Record, at: vec3f, flutters: bool) -> vec3f {
    if record.sway.x == 0u {
        return at;
    }
    let relative = at * (1.0 / top_of(record));
    let lean = lean_of(record);
    var moved = fma(vec3f(lean.x, 0.0, lean.y), vec3f(bend(relative.y)), at);
    if flutters {
        let phases = f32(record.sway.y & 0xffffu) * vec3f(TURN, 2.0 * TURN, TURN) / 65536.0;
        let waves = sin(fma(relative.yzx, vec3f(23.0), fma(relative.zxy, vec3f(17.0), phases)));
        moved = fma(waves, vec3f(flutter_of(record) * saturate(3.0 * relative.y)), moved);
    }
    return moved;
}

/// The centre and the half of a box that holds another however its points sway.
fn swayed_box(record: Record, center: vec3f, half: vec3f) -> mat2x3f {
    if record.sway.x == 0u {
        return mat2x3f(center, half);
    }
    let low = bend((center.y - half.y) / top_of(record));
    let high = bend((center.y + half.y) / top_of(record));
    let lean = vec3f(lean_of(record), 0.0).xzy;
    return mat2x3f(center + lean * (0.5 * (low + high)), half + abs(lean) * (0.5 * (high - low)) + 1.01 * flutter_of(record));
}
