//! The pieces of pinned memory that no transfer is using. Pinning takes longer than a transfer, so the plans of a
//! context share them.

use std::sync::Mutex;

use super::cl::{Handle, Pinned};
use super::lock::lock;

const MOST_KEPT: usize = 16;

/// Each with its device.
#[derive(Default)]
pub struct Spares(Mutex<Vec<(Handle, Pinned)>>);

impl Spares {
    pub fn take(&self, device: Handle) -> Option<Pinned> {
        let mut kept = lock(&self.0);
        kept.iter().rposition(|entry| entry.0 == device).map(|at| kept.swap_remove(at).1)
    }

    pub fn keep(&self, device: Handle, pinned: Pinned) {
        let mut kept = lock(&self.0);
        if kept.iter().filter(|entry| entry.0 == device).count() < MOST_KEPT {
            kept.push((device, pinned));
        }
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}
