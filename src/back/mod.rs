//! The back ends, which print a program as OpenCL C or as PTX.
#![forbid(unsafe_code)]

mod opencl;
mod ptx;

use crate::device::Device;
use crate::ir::Program;
use crate::kernel::{Argument, Assumptions, Kernel};
use crate::plan::algorithm::table::Table;
use crate::problem::Problem;

/// Always with OpenCL C, which callers can ask to see, and with PTX too where that can take its place.
pub fn kernel(
    program: &Program,
    problem: &Problem,
    device: &Device,
    tables: &[Table],
    assumptions: Assumptions,
) -> Kernel {
    let kernel = opencl::kernel(program, problem, device, tables, assumptions);
    let has_segments = kernel.arguments.iter().any(|argument| matches!(argument, Argument::Segment(..)));
    if !device.means.assembly || has_segments || !assumptions.aligned || !ptx::can_assemble(problem) {
        return kernel;
    }
    let (assembly, arguments) = ptx::assemble(program, problem, tables, assumptions);
    // On 145 such kernels it saves a seventh of the build, and costs 0.2% of the speed.
    let options =
        if program.is_undemanding && device.means.quick_assembly { "-cl-nv-opt-level=1" } else { "" };
    Kernel { assembly: Some(assembly), options: options.into(), arguments, ..kernel }
}
