//! Programs and kernels.

use std::ffi::CString;
use std::ptr::{from_ref, null_mut};

use opencl3::kernel::{CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_PRIVATE_MEM_SIZE, CL_KERNEL_WORK_GROUP_SIZE};
use opencl3::program::{CL_PROGRAM_BINARIES, CL_PROGRAM_BINARY_SIZES, CL_PROGRAM_BUILD_LOG};

use super::objects::{Context, Handle, Kernel, Program};
use crate::error::{failure, Result};

impl Program {
    pub fn with_source(context: &Context, source: &str) -> Result<Self> {
        // Some drivers look for the terminator even when given a length.
        let source = terminated(source)?;
        created!(clCreateProgramWithSource(context.0 .0, 1, &source.as_ptr(), &source.count_bytes()))
            .map(Self)
    }

    pub fn with_binary(context: &Context, device: Handle, binary: &[u8]) -> Result<Self> {
        let (length, bytes) = (binary.len(), binary.as_ptr());
        created!(clCreateProgramWithBinary(context.0 .0, 1, &device.0, &length, &bytes, null_mut())).map(Self)
    }

    pub fn build(&self, device: Handle, options: &str) -> Result<()> {
        let options = terminated(options)?;
        checked!(clBuildProgram(self.0 .0, 1, &device.0, options.as_ptr(), None, null_mut()))
    }

    pub fn build_log(&self, device: Handle) -> Result<String> {
        query!(clGetProgramBuildInfo(self.0 .0, device.0, CL_PROGRAM_BUILD_LOG)).text()
    }

    /// The binary for the one device that the program was built for, if the driver singles it out.
    pub fn binary(&self) -> Result<Option<Vec<u8>>> {
        let sizes: Vec<usize> = query!(clGetProgramInfo(self.0 .0, CL_PROGRAM_BINARY_SIZES)).list()?;
        if sizes.iter().filter(|&&size| size > 0).count() != 1 {
            return Ok(None);
        }
        let mut binaries: Vec<Vec<u8>> = sizes.iter().map(|&size| vec![0; size]).collect();
        let address = |binary: &mut Vec<u8>| if binary.is_empty() { null_mut() } else { binary.as_mut_ptr() };
        let mut targets: Vec<*mut u8> = binaries.iter_mut().map(address).collect();
        let (size, value) = (size_of_val(&targets[..]), targets.as_mut_ptr().cast());
        checked!(clGetProgramInfo(self.0 .0, CL_PROGRAM_BINARIES, size, value, null_mut()))?;
        Ok(binaries.into_iter().find(|binary| !binary.is_empty()))
    }

    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let name = terminated(name)?;
        created!(clCreateKernel(self.0 .0, name.as_ptr())).map(Kernel)
    }
}

impl Kernel {
    pub fn largest_group(&self, device: Handle) -> Result<u64> {
        let size: usize =
            query!(clGetKernelWorkGroupInfo(self.0 .0, device.0, CL_KERNEL_WORK_GROUP_SIZE)).value()?;
        Ok(size as u64)
    }

    pub fn local_bytes(&self, device: Handle) -> Result<u64> {
        query!(clGetKernelWorkGroupInfo(self.0 .0, device.0, CL_KERNEL_LOCAL_MEM_SIZE)).value()
    }

    pub fn private_bytes(&self, device: Handle) -> Result<u64> {
        query!(clGetKernelWorkGroupInfo(self.0 .0, device.0, CL_KERNEL_PRIVATE_MEM_SIZE)).value()
    }

    #[inline(always)]
    pub fn set_argument<T: Copy>(&mut self, index: usize, value: T) -> Result<()> {
        checked!(clSetKernelArg(self.0 .0, index as u32, size_of::<T>(), from_ref(&value).cast()))
    }
}

fn terminated(text: &str) -> Result<CString> {
    CString::new(text).map_err(|_| failure!(BUGCHECK, "generated code holds a NUL"))
}
