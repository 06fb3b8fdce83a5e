//! What the plans of one context share. It lives as long as they do, so the last one lets the context go.

use std::collections::{BTreeMap, HashMap};
use std::ops::Deref;
use std::sync::{Arc, Mutex, Weak};

use once_cell::sync::Lazy;

use super::cache::Cache;
use super::cl::{self, Buffer, Handle, Program};
use super::host_memory;
use super::lock::lock;
use super::options::Options;
use super::programs::Build;
use super::spares::Spares;
use super::target::Target;
use crate::error::{ensure, Result};
use crate::schedule::{Kernel, Table};

const MIB: u64 = 1 << 20;

static CONTEXTS: Mutex<BTreeMap<usize, Weak<SharedContext>>> = Mutex::new(BTreeMap::new());
/// Outlives contexts, for programs that create and destroy their only plan for each transform.
static TABLE_CONTENTS: Lazy<Cache<Table, Vec<u64>>> = Lazy::new(|| Cache::new(256, 16 * MIB));

/// With the size of its segments.
type TableInSegments = (Table, u64);

pub struct SharedContext {
    targets: Cache<Handle, Target>,
    programs: Cache<(Handle, String), Program>,
    tables: Cache<TableInSegments, Vec<Buffer>>,
    /// Finds the tables that plans hold but that are too large or too old for the cache.
    tables_in_use: Mutex<HashMap<TableInSegments, Weak<Vec<Buffer>>>>,
    pub spares: Spares,
    /// Held across a build on drivers that are not known to take two at once.
    one_build: Mutex<()>,
    /// Last, so that it is released after the objects in it.
    pub context: cl::Context,
}

/// One owner's share in a context. A clone is the same share.
#[derive(Clone)]
#[allow(clippy::redundant_allocation, reason = "the inner count is that of the shares")]
pub struct Share(Arc<Arc<SharedContext>>);

impl Share {
    pub fn of(context: Handle) -> Result<Self> {
        SharedContext::of(context).map(|shared| Self(Arc::new(shared)))
    }

    pub fn program(&self, target: &Target, kernel: &Kernel, options: &Options) -> Result<Arc<Program>> {
        let build = || {
            let _alone = (!target.quirks().builds_may_overlap).then(|| lock(&self.one_build));
            Build { context: &self.context, target, kernel, options }.run(Arc::strong_count(&*self.0) > 1)
        };
        if kernel.includes_files {
            return build().map(Arc::new);
        }
        self.programs.get_or_make(&(target.device, kernel.key()), kernel.text().len() as u64, build)
    }
}

impl Deref for Share {
    type Target = SharedContext;

    fn deref(&self) -> &SharedContext {
        &self.0
    }
}

impl SharedContext {
    fn of(context: Handle) -> Result<Arc<Self>> {
        ensure!(context != Handle::NULL, INVALID_CONTEXT, "the context is NULL");
        let retained = cl::Context::retain(context)?;
        let key = context.raw() as usize;
        let mut contexts = lock(&CONTEXTS);
        if let Some(shared) = contexts.get(&key).and_then(Weak::upgrade) {
            return Ok(shared);
        }
        let shared = Arc::new(Self {
            targets: Cache::new(64, 0),
            programs: Cache::new(256, 64 * MIB),
            tables: Cache::new(256, 64 * MIB),
            tables_in_use: Mutex::default(),
            spares: Spares::default(),
            one_build: Mutex::default(),
            context: retained,
        });
        contexts.retain(|_, other| other.strong_count() > 0);
        contexts.insert(key, Arc::downgrade(&shared));
        Ok(shared)
    }

    pub fn target(&self, device: Handle) -> Result<Arc<Target>> {
        self.targets.get_or_make(&device, 0, || Target::new(device))
    }

    pub fn built_program(&self, target: &Target, kernel: &Kernel) -> Option<Arc<Program>> {
        self.programs.get(&(target.device, kernel.key()))
    }

    pub fn table(&self, table: &Table, segment_bytes: u64) -> Result<Arc<Vec<Buffer>>> {
        let bytes = table.bytes();
        let key = (table.clone(), segment_bytes.min(bytes));
        let in_use = lock(&self.tables_in_use).get(&key).and_then(Weak::upgrade);
        if let Some(buffer) = self.tables.get(&key).or(in_use) {
            return Ok(buffer);
        }
        let buffer = self.tables.get_or_make(&key, bytes, || {
            let contents = TABLE_CONTENTS.get_or_make(table, bytes, || host_memory::fill(table))?;
            let segments = bytemuck::cast_slice(&contents).chunks(cl::host_size(key.1)?);
            let buffers = segments.map(|segment| Buffer::constant(&self.context, segment));
            buffers.collect::<Result<_>>().map_err(|error| error.about("a table"))
        })?;
        let mut in_use = lock(&self.tables_in_use);
        in_use.retain(|_, other| other.strong_count() > 0);
        in_use.insert(key, Arc::downgrade(&buffer));
        Ok(buffer)
    }

    pub fn release_resources(&self) {
        self.programs.clear();
        self.tables.clear();
        self.spares.clear();
    }
}
