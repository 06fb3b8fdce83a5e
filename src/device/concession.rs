//! What a plan can give up when a driver refuses its kernels.

use super::means::Means;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concession {
    UnreportedMemory,
    Assembly,
    Trailing,
    InlineAssembly,
    RegisterLimit,
    /// At most this much for a group.
    Size {
        group_size: u64,
        local_bytes: u64,
    },
}

impl Concession {
    /// The likeliest to be refused comes first.
    pub const MEANS: [Self; 5] =
        [Self::UnreportedMemory, Self::Assembly, Self::Trailing, Self::InlineAssembly, Self::RegisterLimit];

    pub fn remaining(self, means: Means) -> Means {
        match self {
            Self::Assembly => Means { assembly: false, ..means },
            Self::Trailing => Means { device_fence: false, tuned_for_latency: false, ..means },
            Self::InlineAssembly => {
                Means { register_limit: means.register_limit, sub_group: means.sub_group, ..Means::NONE }
            }
            Self::RegisterLimit => Means { register_limit: false, sub_group: None, ..means },
            Self::UnreportedMemory | Self::Size { .. } => means,
        }
    }

    /// How the kernels that make it differ.
    pub fn describe(self) -> String {
        match self {
            Self::UnreportedMemory => "within the reported local memory".into(),
            Self::Assembly => "from OpenCL C".into(),
            Self::Trailing => "with a launch for each pass".into(),
            Self::InlineAssembly => "without PTX".into(),
            Self::RegisterLimit => "without a register limit".into(),
            Self::Size { group_size, local_bytes: u64::MAX } => {
                format!("with at most {group_size} work-items")
            }
            Self::Size { group_size, local_bytes } => {
                format!("with at most {group_size} work-items and {local_bytes} bytes of local memory")
            }
        }
    }
}
