//! What is known of a plan's kernels.

/// What [verification](crate::Options::verify) has found of a plan. A plan that was found wrong is never made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Verdict {
    /// Its kernels have not been run: that was not asked for, they hold a user's code, or there was no room for the
    /// private data. The plan's [description](crate::Plan::describe) says which.
    Unchecked,
    /// On random data, they agreed with other kernels for the same transform. This is for transforms that the host
    /// does not compute, such as very long ones.
    MatchesOtherKernels,
    /// On random data, they gave the values that the host computed.
    MatchesHost,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub verdict: Verdict,
    pub words: String,
    /// That of the trial, whatever came of it; 0 before any. A larger batch may take other paths through a kernel.
    pub batch: u64,
}

impl Finding {
    pub fn none() -> Self {
        Self::unchecked("that was not asked for", 0)
    }

    pub fn is_none(&self) -> bool {
        self.batch == 0
    }

    pub fn unchecked(reason: &str, batch: u64) -> Self {
        Self { verdict: Verdict::Unchecked, words: format!("no, {reason}"), batch }
    }
}
