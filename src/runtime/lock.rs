//! Locking that outlives a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// For data that is consistent between any two statements, so that a panic elsewhere cannot spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
