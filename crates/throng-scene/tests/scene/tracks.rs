//! What lies between a track's keys.

use glam::{DVec3, DVec4};
use throng_scene::rig::{Interpolation, Local, Property, Track};

fn translation(interpolation: Interpolation, times: Vec<f32>, keys: Vec<DVec4>) -> impl Fn(f64) -> DVec3 {
    let track = Track { target: 0, property: Property::Translation, interpolation, times, keys };
    move |time| {
        let mut local = Local::default();
        track.apply(time, &mut local);
        local.translation
    }
}

#[test]
fn a_step_that_is_keyed_on_a_frame_shows_in_that_frame() {
    for rate in [24.0, 30.0, 60.0] {
        let frames = || (0..200).map(f64::from);
        let times = frames().map(|frame| (frame / rate) as f32).collect();
        let at = translation(Interpolation::Step, times, frames().map(DVec4::splat).collect());
        frames().for_each(|frame| assert_eq!(at(frame / rate).x, frame));
    }
}

/// Each key is a slope in, a value and a slope out, with slopes for each second (glTF 2.0, appendix C).
#[test]
fn a_cubic_track_follows_a_cubic_exactly_and_holds_its_ends() {
    let curve = |t: f64| DVec4::new(t * t * t, 2.0 - t * t, 3.0 * t, 0.0);
    let slope = |t: f64| DVec4::new(3.0 * t * t, -2.0 * t, 3.0, 0.0);
    let unused = DVec4::splat(99.0);
    let keys = vec![unused, curve(0.5), slope(0.5), slope(3.0), curve(3.0), unused];
    let at = translation(Interpolation::Cubic, vec![0.5, 3.0], keys);
    for time in [0.0, 0.5, 0.7, 1.75, 2.9, 3.0, 8.0] {
        assert!(at(time).abs_diff_eq(curve(time.clamp(0.5, 3.0)).truncate(), 1e-12), "at {time}");
    }
}
