//! Which sets have changed, so that a renderer need not look at the others.

use crate::SetId;

/// Entries that are kept however few sets there are.
const LEAST_KEPT: usize = 1024;

/// A place in a scene's history of changes. The default is before all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    entries: u64,
    /// Another change to the set of the last entry adds none.
    changes: u64,
}

#[derive(Debug)]
pub(super) struct Journal {
    sets: Vec<SetId>,
    /// The entries that came before those.
    forgotten: u64,
    changes: u64,
}

impl Journal {
    pub fn new() -> Self {
        Self { sets: Vec::new(), forgotten: 1, changes: 1 }
    }

    pub fn now(&self) -> Moment {
        Moment { entries: self.forgotten + self.sets.len() as u64, changes: self.changes }
    }

    /// Notes that a set may have been added, changed or removed, in a scene of so many.
    #[inline]
    pub fn note(&mut self, set: SetId, sets: usize) {
        self.changes += 1;
        if self.sets.last() != Some(&set) {
            let kept = sets.max(LEAST_KEPT);
            if self.sets.len() > 2 * kept {
                self.forgotten += self.sets.drain(..self.sets.len() - kept).len() as u64;
            }
            self.sets.push(set);
        }
    }

    /// Notes that any set may have changed.
    pub fn note_all(&mut self) {
        *self = Self { sets: Vec::new(), forgotten: self.now().entries + 1, changes: self.changes + 1 };
    }

    pub fn since(&self, moment: Moment) -> Option<&[SetId]> {
        let seen = moment.entries.checked_sub(self.forgotten)? as usize;
        // The set of the last entry seen may have changed again. If that entry is forgotten, nothing can be said.
        if moment == self.now() { Some(&[]) } else { self.sets.get(seen.checked_sub(1)?..) }
    }
}
