//! Hysteresis for levels of detail, with no memory for each instance.
//!
//! A live view measures an instance's distance not from the camera but from an anchor that the camera drags behind
//! it on a slack line. The line is a twentieth of the distance at which the level starts, and the level changes at
//! 0.95 of that distance from the anchor. So it changes at the full distance on the way out and at 0.9 of it on the
//! way back, and a camera that wobbles within the slack changes nothing. There are a few anchors for each doubling of
//! distance, and shaders interpolate between them.

use glam::DVec3;

use crate::layout::{ANCHORS, ANCHORS_A_DOUBLING, ANCHORS_BELOW_ONE, Frame};

const SLACK: f64 = 0.05;

#[derive(Debug, Default)]
pub struct Anchors(Option<[DVec3; ANCHORS as usize]>);

impl Anchors {
    /// Drags the anchors after the camera, and tells a live frame where they are.
    pub fn advance(&mut self, frame: &mut Frame, eye: DVec3) {
        let anchors = self.0.get_or_insert([eye; _]);
        for ((anchor, offset), number) in anchors.iter_mut().zip(&mut frame.anchors).zip(0..) {
            let slack =
                SLACK * (f64::from(number - ANCHORS_BELOW_ONE as i32) / f64::from(ANCHORS_A_DOUBLING)).exp2();
            if anchor.distance(eye) > slack {
                *anchor = eye + (*anchor - eye).normalize_or_zero() * slack;
            }
            *offset = (*anchor - eye).as_vec3().extend(0.0);
        }
        frame.switch_at = (1.0 - SLACK) as f32;
    }
}
