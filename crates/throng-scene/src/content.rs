//! How a renderer tells that it has seen something before, or finds work done for it.

use std::{
    any::Any,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
};

use twox_hash::XxHash3_128;

/// Equal for things of equal content, in every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ContentId(u128);

impl ContentId {
    pub(crate) fn of(pieces: &[&[u8]]) -> Self {
        let hashes: Vec<u128> = pieces.iter().map(|piece| XxHash3_128::oneshot(piece)).collect();
        Self(XxHash3_128::oneshot(bytemuck::cast_slice(&hashes)))
    }
}

/// A stamp that is replaced when its owner changes. No two changes in a process share one, and the
/// default stands for "never".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Revision(u64);

impl Revision {
    pub(crate) fn next() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(1);
        Self(LAST.fetch_add(1, Ordering::Relaxed))
    }
}

/// Where one thread leaves a mesh's or a texture's GPU form for the renderer that will upload it.
#[derive(Debug, Default)]
pub struct Stash(Mutex<Option<Box<dyn Any + Send>>>);

impl Stash {
    /// Replaces whatever was there.
    pub fn put(&self, value: impl Any + Send) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Box::new(value));
    }

    /// Empties the stash.
    pub fn take<T: Any>(&self) -> Option<T> {
        Some(*self.0.lock().unwrap_or_else(PoisonError::into_inner).take()?.downcast().ok()?)
    }
}
