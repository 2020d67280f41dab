use crate::{SceneError, error::require};

/// Where a set's instances give way, pixel by pixel, in a dither. The default is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dissolve {
    /// Whole up to the first distance from the camera, and gone, with their shadows, from the second.
    pub far: Option<[f32; 2]>,
    /// Gone up to the first distance from the camera, and whole from the second. Shadows stay.
    pub near: Option<[f32; 2]>,
    /// Opens a window onto the camera's [focus](crate::Camera::focus), of this radius in metres there, through
    /// whatever stands before it. Shadows stay.
    pub around_focus: Option<f32>,
    /// Whatever lies below this height in the world is hidden, and casts no shadow.
    pub water_level: Option<f32>,
}

impl Dissolve {
    pub(crate) fn validate(&self) -> Result<(), SceneError> {
        for [first, second] in [self.far, self.near].into_iter().flatten() {
            let rises = first >= 0.0 && second > first && second.is_finite();
            require(rises, "a fade's two distances", "finite and not negative, and the first the lesser")?;
        }
        let has_size = self.around_focus.is_none_or(|radius| radius.is_finite() && radius > 0.0);
        require(has_size, "the radius around the focus", "positive and finite")?;
        require(self.water_level.is_none_or(f32::is_finite), "the water level", "finite")
    }
}
