//! Maps handles to plans. Each plan has its own lock; the map's is held only for a look-up.
#![forbid(unsafe_code)]

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};

use once_cell::sync::Lazy;

use super::guard::blame;
use super::plan::CPlan;
use crate::error::{failure, Error, Result};
use crate::runtime::lock;

struct Registry {
    plans: BTreeMap<usize, Arc<Mutex<CPlan>>>,
    last_handle: usize,
}

static REGISTRY: Lazy<Mutex<Registry>> = Lazy::new(|| {
    let last_handle = handles_start(std::ptr::from_ref(&REGISTRY).addr());
    Mutex::new(Registry { plans: BTreeMap::new(), last_handle })
});

/// A process may hold the library under two names. Each copy counts from a number that follows from its own address,
/// so that it does not take the other's plans for its own. The number fits an `int`, for programs that keep it in one.
fn handles_start(address: usize) -> usize {
    const MIB: usize = 1 << 20;
    address / MIB % 1021 * MIB
}

pub fn insert(plan: CPlan) -> Result<usize> {
    let mut registry = lock(&REGISTRY);
    let next = registry.last_handle.checked_add(1);
    let handle = next.ok_or_else(|| failure!(OUT_OF_RESOURCES, "every plan handle has been used"))?;
    registry.last_handle = handle;
    registry.plans.insert(handle, Arc::new(Mutex::new(plan)));
    Ok(handle)
}

/// A call that is using the plan finishes first and then frees it.
pub fn remove(handle: usize) -> Result<()> {
    if crate::platform::is_process_ending() {
        return Ok(());
    }
    let removed = lock(&REGISTRY).plans.remove(&handle);
    removed.map(drop).ok_or_else(|| unknown(handle))
}

pub fn with<T>(handle: usize, action: impl FnOnce(&mut CPlan) -> Result<T>) -> Result<T> {
    let plan = lock(&REGISTRY).plans.get(&handle).cloned().ok_or_else(|| unknown(handle))?;
    let mut plan = lock_plan(&plan);
    action(&mut plan).inspect_err(|_| blame(|| plan.subject()))
}

/// Where waiting could be for ever, it passes over a plan that is in use.
pub fn for_each(mut action: impl FnMut(&mut CPlan)) {
    let plans: Vec<_> = lock(&REGISTRY).plans.values().cloned().collect();
    for plan in plans {
        if crate::platform::CALLER_MAY_BLOCK_THREADS
            && matches!(plan.try_lock(), Err(TryLockError::WouldBlock))
        {
            continue;
        }
        action(&mut lock_plan(&plan));
    }
}

/// A panic may have left the baked state half made, so it is made again.
fn lock_plan(plan: &Mutex<CPlan>) -> MutexGuard<'_, CPlan> {
    plan.lock().unwrap_or_else(|poisoned| {
        plan.clear_poison();
        let mut guard = poisoned.into_inner();
        guard.release_resources();
        guard
    })
}

fn unknown(handle: usize) -> Error {
    failure!(INVALID_PLAN, "no plan has the handle {handle}: it was never created, or has been destroyed")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_copies_count_apart() {
        let starts: std::collections::BTreeSet<_> =
            (0..1000).map(|copy| handles_start(0x1000_1234 + copy * (3 << 20))).collect();
        assert_eq!(starts.len(), 1000);
        assert!(starts.iter().all(|start| start % (1 << 20) == 0 && *start < 1 << 30));
    }
}
