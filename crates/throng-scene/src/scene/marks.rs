//! Switching states and highlights by id.

use super::{Scene, fields::by_set};
use crate::{InstanceId, SceneError};

impl Scene {
    /// Switches one instance or many to a named [state](crate::Model::with_state) of their models, or with `None`
    /// back. If a model lacks the state, none is switched. In a GPU feed, the kernel writes the states.
    pub fn set_state<'a>(
        &mut self,
        ids: impl AsRef<[InstanceId]>,
        state: impl Into<Option<&'a str>>,
    ) -> Result<(), SceneError> {
        let (ids, name) = (ids.as_ref(), state.into());
        ids.iter().try_for_each(|&id| self.instance(id).map(drop))?;
        let number = |run: &[InstanceId]| {
            let model = self.model(self.set(run[0].set)?.model())?;
            name.map_or(Ok(0), |name| model.state(name))
        };
        let numbers = by_set(ids).map(number).collect::<Result<Vec<_>, _>>()?;
        by_set(ids).zip(numbers).for_each(|(run, number)| self.changed(run[0].set).switch(run, number));
        Ok(())
    }

    /// The name of an instance's state, or `None` for the usual one.
    pub fn state_of(&self, id: InstanceId) -> Result<Option<&str>, SceneError> {
        let (number, model) = (self.instance(id)?.state as usize, self.model(self.set(id.set)?.model())?);
        Ok(number.checked_sub(1).and_then(|at| model.states().get(at)).map(String::as_str))
    }

    /// Turns the [highlight](crate::Highlight) of one instance or many on or off, in any kind of set. If any id is
    /// stale, nothing changes.
    pub fn highlight(&mut self, ids: impl AsRef<[InstanceId]>, is_on: bool) -> Result<(), SceneError> {
        ids.as_ref().iter().try_for_each(|&id| self.set_of(id).map(drop))?;
        by_set(ids.as_ref()).for_each(|run| self.changed(run[0].set).highlight(run, is_on));
        Ok(())
    }

    /// Whether an instance is highlighted.
    pub fn is_highlighted(&self, id: InstanceId) -> Result<bool, SceneError> {
        Ok(self.set_of(id)?.highlights().contains(&id.row))
    }

    /// Turns every highlight off.
    pub fn clear_highlights(&mut self) {
        let marked: Vec<_> =
            self.sets().filter(|(_, set, _)| !set.highlights().is_empty()).map(|(id, ..)| id).collect();
        marked.into_iter().for_each(|id| self.changed(id).clear_highlights());
    }
}
