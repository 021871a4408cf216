//! Locking a mutex.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A panic elsewhere must not cost the relay its way to a stop, so a poisoned lock is taken as it is.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
