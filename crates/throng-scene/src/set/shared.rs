//! The spatial order that queries on any thread share.

use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard};

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Set;
use crate::table::Arrangement;

/// Made by the first query, and updated by the first after each edit.
#[derive(Debug, Default)]
pub struct SharedArrangement(RwLock<Option<Box<Arrangement>>>);

impl SharedArrangement {
    /// `set` is its owner.
    pub fn of(&self, set: &Set) -> RwLockReadGuard<'_, Option<Box<Arrangement>>> {
        let read = || self.0.read().unwrap_or_else(PoisonError::into_inner);
        let is_current =
            |held: &Option<Box<Arrangement>>| held.as_ref().is_some_and(|held| held.is_current(set));
        if !is_current(&read()) {
            let mut held = self.0.write().unwrap_or_else(PoisonError::into_inner);
            if !is_current(&held) {
                let arrangement = held.get_or_insert_with(|| Box::new(Arrangement::new(set, 1 << 30)));
                apart(|| drop(arrangement.update(set)));
            }
        }
        read()
    }
}

/// Runs parallel work while a lock is held. The caller's own pool will not do: its threads may all be waiting
/// for that lock, and one that waits for parallel work picks up other tasks, which may want the lock too.
fn apart(work: impl FnOnce() + Send) {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().build().ok());
    match &*POOL {
        Some(pool) if rayon::current_thread_index().is_some() => {
            std::thread::scope(|scope| drop(scope.spawn(|| pool.install(work))))
        }
        Some(pool) => pool.install(work),
        None => work(),
    }
}
