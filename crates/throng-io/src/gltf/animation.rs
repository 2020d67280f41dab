//! Keyframed node transforms.

use glam::{DQuat, DVec4};

use super::{
    container::File,
    hierarchy::Local,
    schema::{Animation, Channel, Interpolation, item},
};
use crate::error::{Result, fail};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Property {
    Translation,
    Rotation,
    Scale,
}

/// One property of one node over time.
#[derive(Clone, Debug)]
pub struct Track {
    property: Property,
    interpolation: Interpolation,
    times: Vec<f32>,
    /// One for each time, or for cubic splines three: in-tangent, value, out-tangent.
    keys: Vec<DVec4>,
}

impl Track {
    /// `None` for a channel that does not move its node.
    pub fn read(file: &File, animation: &Animation, channel: &Channel) -> Result<Option<Self>> {
        let (property, width) = match channel.target.path.as_str() {
            "translation" => (Property::Translation, 3),
            "rotation" => (Property::Rotation, 4),
            "scale" => (Property::Scale, 3),
            _ => return Ok(None),
        };
        let sampler = item(&animation.samplers, channel.sampler, "sampler")?;
        let times = file.floats(sampler.input, &[1])?.0;
        let values = file.floats(sampler.output, &[width])?.0;
        let per_time = if sampler.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        if times.is_empty() || values.len() != times.len() * per_time * width {
            fail!(
                "sampler {} has {} times and {} values",
                channel.sampler,
                times.len(),
                values.len() / width
            );
        } else if !times.is_sorted() || !times.iter().chain(&values).all(|number| number.is_finite()) {
            fail!("sampler {} must have finite values and rising times", channel.sampler);
        }
        let key = |v: &[f32]| glam::vec4(v[0], v[1], v[2], v.get(3).copied().unwrap_or(0.0)).as_dvec4();
        let keys = values.chunks_exact(width).map(key).collect();
        Ok(Some(Self { property, interpolation: sampler.interpolation, times, keys }))
    }

    /// Sets the property to its value at a time in seconds. The first and last values hold beyond the ends.
    pub fn apply(&self, time: f64, local: &mut Local) {
        let value = self.sample(time);
        match self.property {
            Property::Translation => local.translation = value.truncate(),
            Property::Rotation => local.rotation = DQuat::from_vec4(value),
            Property::Scale => local.scale = value.truncate(),
        }
    }

    fn sample(&self, time: f64) -> DVec4 {
        let passed = self.times.partition_point(|&key| f64::from(key) <= time);
        let (from, to) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let span = f64::from(self.times[to]) - f64::from(self.times[from]);
        let t = if span > 0.0 { (time - f64::from(self.times[from])) / span } else { 0.0 };
        let keys = &self.keys;
        match self.interpolation {
            Interpolation::Step => keys[from],
            Interpolation::Linear if self.property == Property::Rotation => {
                let [from, to] = [from, to].map(|key| DQuat::from_vec4(keys[key]).normalize());
                from.slerp(to, t).into()
            }
            Interpolation::Linear => keys[from].lerp(keys[to], t),
            Interpolation::CubicSpline => {
                let (start, leaving, arriving, end) =
                    (keys[from * 3 + 1], keys[from * 3 + 2], keys[to * 3], keys[to * 3 + 1]);
                let bend = leaving * (1.0 - t) - arriving * t;
                start.lerp(end, t * t * (3.0 - 2.0 * t)) + bend * (span * t * (1.0 - t))
            }
        }
    }
}
