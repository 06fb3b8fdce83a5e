//! A buffer that a plan holds on to.

use std::sync::Arc;

use super::cl::{self, Buffer, Context, Handle};
use crate::error::Result;
use crate::problem::buffers::Region;

#[derive(Clone)]
pub struct Attachment {
    buffer: Arc<Buffer>,
    region: Region,
    /// A copy of a C plan may have another one.
    pub context: Handle,
}

impl Attachment {
    pub fn retain(buffer: Handle, context: &Context, name: &str) -> Result<Self> {
        let region = cl::buffer_region(buffer, context, name)?;
        Ok(Self { buffer: Arc::new(Buffer::retain(buffer)?), region, context: context.handle() })
    }

    /// Null where there is none.
    pub fn handle_of(attachment: Option<&Self>) -> Handle {
        attachment.map_or(Handle::NULL, |attachment| attachment.buffer.handle())
    }
}

impl AsRef<Region> for Attachment {
    fn as_ref(&self) -> &Region {
        &self.region
    }
}
