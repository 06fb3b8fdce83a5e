//! Reads what each compiler says of a kernel's resources.

pub struct Report {
    /// Of one work-item. What it spills includes any array that stays in memory.
    pub registers: u64,
    pub spilled_bytes: u64,
    /// How many fit, if the compiler counts them.
    pub waves_of_scheduler: Option<u64>,
}

fn number_after(text: &str, label: &str) -> Option<u64> {
    let digits = text.split_once(label)?.1.trim_start().split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok()
}

impl Report {
    /// From the comments of the kernel's assembly.
    pub fn of_amd(assembly: &str) -> Option<Self> {
        let (_, text) = assembly.split_once("; Kernel info:")?;
        // CDNA spills to its matrix registers first.
        let moved = number_after(text, "; NumAgprs:").unwrap_or(0);
        Some(Self {
            registers: number_after(text, "; NumVgprs:")? + moved,
            spilled_bytes: number_after(text, "; ScratchSize:")?,
            waves_of_scheduler: Some(number_after(text, "; Occupancy:")?),
        })
    }

    /// From the description within the binary. `lanes` is the number of words in a register.
    pub fn of_intel(binary: &str, lanes: u64) -> Option<Self> {
        let width = number_after(binary, "simd_size:")?;
        let buffers = binary.split_once("per_thread_memory_buffers:");
        Some(Self {
            registers: number_after(binary, "grf_count:")? * lanes / width,
            spilled_bytes: buffers.map_or(Some(0), |(_, text)| number_after(text, "size:"))?.div_ceil(width),
            waves_of_scheduler: None,
        })
    }

    pub fn of_radeonsi(messages: &str) -> Option<Self> {
        let (_, text) = messages.rsplit_once("SHADER STATS")?;
        Some(Self {
            registers: number_after(text, "\nVGPRS:")?,
            spilled_bytes: number_after(text, "Scratch:")?.div_ceil(64),
            waves_of_scheduler: None,
        })
    }

    pub fn of_ptxas(messages: &str) -> Option<Self> {
        Some(Self {
            registers: number_after(messages, "Used ")?,
            spilled_bytes: number_after(messages, "Function properties for clfftx_transform")?,
            waves_of_scheduler: None,
        })
    }
}
