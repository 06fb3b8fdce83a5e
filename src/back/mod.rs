//! The back ends, which print a program as OpenCL C or as PTX.
#![forbid(unsafe_code)]

mod opencl;
mod ptx;

use crate::device::Device;
use crate::ir::Program;
use crate::kernel::Kernel;
use crate::plan::algorithm::table::Table;
use crate::problem::Problem;

const KERNEL_NAME: &str = "clfftx_transform";

/// What a kernel may assume of every enqueue.
#[derive(Clone, Copy)]
pub struct Form {
    /// Indices that grow with the batch need 64 bits.
    pub wide: bool,
    /// The output's buffers are the input's, so one argument can serve both.
    pub shares_buffers: bool,
}

pub fn kernel(program: &Program, problem: &Problem, device: &Device, tables: &[Table], form: Form) -> Kernel {
    let kernel = opencl::kernel(program, problem, device, tables, form.wide);
    if !device.takes_assembly || !ptx::can_assemble(problem) {
        return kernel;
    }
    let (assembly, arguments) = ptx::assemble(program, problem, tables, form);
    Kernel { assembly: Some(assembly), options: String::new(), arguments, ..kernel }
}
