//! Throws seeded call sequences with extreme values at the C API.
//!
//! Buffers are too short for a transform and bakes have no queue, so that next to nothing is compiled; the
//! planner is given the valid problems directly.

use std::ffi::CStr;
use std::ptr::{from_ref, null, null_mut};

use fastrand::Rng;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::memory::{Buffer, ClMem, CL_MEM_READ_WRITE};
use opencl3::types::{cl_command_queue, cl_context, cl_mem};

use super::exports::{clamdfft, clfft, clfftx, error_message};
use super::registry;
use super::settings::Settings;
use super::types::*;
use crate::device::Facts;
use crate::error::Status;
use crate::problem::{Aliasing, Problem, Usage};
use crate::runtime::cl::{device_facts, Handle};
use crate::schedule::Schedule;

const SEQUENCES: u64 = 3000;
/// Planning takes a hundred times as long as a call, so only the first sequences get that far.
const PLANNED_SEQUENCES: u64 = 300;
const CALLS: usize = 40;

struct Caller {
    random: Rng,
    context: cl_context,
    queue: cl_command_queue,
    tiny: cl_mem,
    spectra: cl_mem,
}

impl Caller {
    /// Mostly small, so that sequences reach valid plans.
    fn size(&mut self) -> usize {
        match self.random.u8(..16) {
            0 => usize::MAX - self.random.usize(..2),
            1 => (1 << self.random.u32(..usize::BITS)) - self.random.usize(..2),
            2 => self.random.usize(..) >> self.random.u32(..usize::BITS),
            3..=5 => self.random.usize(..5000),
            _ => self.random.usize(..9),
        }
    }

    fn sizes<const COUNT: usize>(&mut self) -> [usize; COUNT] {
        std::array::from_fn(|_| self.size())
    }

    fn code(&mut self, first: i32, last: i32) -> i32 {
        match self.random.u8(..12) {
            0 => [i32::MIN, i32::MAX, first - 1, last + 1][self.random.usize(..4)],
            _ => self.random.i32(first..=last),
        }
    }

    /// Lists hold 8 entries, and any larger count is refused unread.
    fn count(&mut self) -> usize {
        if self.random.bool() {
            self.random.usize(1..3)
        } else {
            self.size()
        }
    }

    fn pointer<T>(&mut self, to: *mut T) -> *mut T {
        if self.random.u8(..20) == 0 {
            null_mut()
        } else {
            to
        }
    }

    fn size_field<T>(&mut self) -> usize {
        size_of::<T>() - usize::from(self.random.u8(..50) == 0)
    }

    unsafe fn legacy_call(&mut self, plan: usize) -> i32 {
        let (mut sizes, dim) = (self.sizes::<3>(), self.code(1, 3));
        let list = self.pointer(sizes.as_mut_ptr());
        let source = c"float2 pre(__global void *in, uint at, __global void *user) { return 0; }".as_ptr();
        match self.random.u8(..17) {
            0 => clfft::SetPlanLength(plan, dim, list),
            1 => clamdfft::SetPlanInStride(plan, dim, list),
            2 => clfft::SetPlanOutStride(plan, dim, list),
            3 => clfft::SetPlanDim(plan, dim),
            4 => clfft::SetPlanBatchSize(plan, self.size()),
            5 => clamdfft::SetPlanDistance(plan, self.size(), self.size()),
            6 => clfft::SetLayout(plan, self.code(1, 5), self.code(1, 5)),
            7 => clfft::SetResultLocation(plan, self.code(1, 2)),
            8 => clfft::SetPlanTransposeResult(plan, self.code(1, 2)),
            9 => clfft::SetPlanPrecision(plan, self.code(1, 4)),
            10 => clfft::SetPlanScale(plan, self.code(-1, 1), self.random.f32() * f32::MAX),
            11 => clfft::GetPlanLength(plan, dim, list),
            12 => clamdfft::GetPlanOutStride(plan, dim, list),
            13 => clfft::GetPlanDistance(plan, list, self.pointer(list)),
            14 => clfft::GetPlanDim(plan, list.cast(), self.pointer(list).cast()),
            15 => {
                let name = [c"pre".as_ptr(), c"no name".as_ptr(), null()][self.random.usize(..3)];
                clfft::SetPlanCallback(
                    plan,
                    name,
                    source,
                    self.code(0, 64),
                    self.code(0, 0),
                    null_mut(),
                    self.code(0, 1),
                )
            }
            _ => clfft::Teardown(),
        }
    }

    unsafe fn extension_call(&mut self, plan: usize) -> i32 {
        let mut axes: [_; 8] = std::array::from_fn(|_| {
            let [length, input, output] = self.sizes();
            clfftxAxis { size: self.size_field::<clfftxAxis>(), length, inStride: input, outStride: output }
        });
        let mut windows: [_; 8] = std::array::from_fn(|_| {
            let [start, count, tail] = self.sizes().map(|size| size / 3);
            clfftxWindow { size: self.size_field::<clfftxWindow>(), start, count, tail }
        });
        let mut kinds: [_; 8] = std::array::from_fn(|_| self.code(0, 8));
        let mut convolution = clfftxConvolution {
            size: self.size_field::<clfftxConvolution>(),
            spectra: self.pointer(self.spectra),
            flags: self.random.usize(..34),
            spectrumStrides: self.sizes(),
            spectrumDistance: self.size(),
            filterCount: self.size() / 3,
            filterOutStride: self.size(),
            channelCount: self.size() / 3,
            channelInStride: self.size(),
            channelOutStride: self.size(),
        };
        let mut function = clfftxSpectrumFunction {
            size: self.size_field::<clfftxSpectrumFunction>(),
            name: self.pointer(c"shape".as_ptr().cast_mut()),
            source: c"".as_ptr(),
            bufferCount: self.size(),
            buffers: [self.spectra; 8],
        };
        let (mut count, side) = (self.count(), self.code(0, 1));
        match self.random.u8(..14) {
            0 => clfftx::SetPlanAxes(plan, count, self.pointer(axes.as_mut_ptr())),
            1 => clfftx::SetPlanLoops(plan, count, self.pointer(axes.as_mut_ptr())),
            2 => clfftx::SetPlanKinds(plan, count, self.pointer(kinds.as_mut_ptr())),
            3 => clfftx::SetPlanWindows(plan, side, count, self.pointer(windows.as_mut_ptr())),
            4 => clfftx::SetPlanStorage(plan, side, self.code(0, 5)),
            5 => clfftx::SetPlanConvolution(plan, self.pointer(&mut convolution)),
            6 => clfftx::SetPlanSpectrumFunction(plan, self.pointer(&mut function)),
            7 => clfftx::SetPlanScale(plan, self.code(-1, 1), self.random.f64()),
            8 => clfftx::GetPlanAxes(plan, self.pointer(&mut count), self.pointer(axes.as_mut_ptr())),
            9 => clfftx::GetPlanLoops(plan, self.pointer(&mut count), self.pointer(axes.as_mut_ptr())),
            10 => clfftx::GetPlanKinds(plan, self.pointer(&mut count), self.pointer(kinds.as_mut_ptr())),
            11 => clfftx::GetPlanWindows(plan, side, self.pointer(&mut count), windows.as_mut_ptr()),
            12 => clfftx::GetPlanConvolution(plan, self.pointer(&mut convolution)),
            _ => clfftx::GetPlanSpectrumFunction(plan, self.pointer(&mut function)),
        }
    }

    unsafe fn enqueue(&mut self, plan: usize) -> i32 {
        let (mut queue, mut buffers, mut event) = (self.pointer(self.queue), [self.tiny; 2], null_mut());
        let (direction, queues, waits) = (self.code(-1, 1), self.random.u32(..2), self.random.u32(..20) / 19);
        let (inputs, outputs) = (self.pointer(buffers.as_mut_ptr()), self.pointer(buffers.as_mut_ptr()));
        // Even one byte at offset 1 is beyond the buffer.
        let (from, to) = (self.size(), self.size().max(1));
        let status = clfftx::EnqueueTransform(
            plan,
            direction,
            queues,
            &mut queue,
            waits,
            null(),
            &mut event,
            inputs,
            from,
            outputs,
            to,
            self.tiny,
        );
        assert!(status != 0 && event.is_null(), "a transform was enqueued into one byte");
        status
    }
}

fn settings_of(plan: usize) -> Option<Settings> {
    registry::with(plan, |plan| Ok(plan.settings().clone())).ok()
}

#[test]
fn no_sequence_of_calls_breaks_the_library() {
    let device = crate::Device::find(&std::env::var("CLFFTX_TEST_DEVICE").unwrap_or_default()).unwrap();
    let context = Context::from_device(&device.id().into()).unwrap();
    let queue = CommandQueue::create_default(&context, 0).unwrap();
    // SAFETY, for the whole test: each pointer is null or valid for what the call may touch.
    let buffer =
        |bytes| unsafe { Buffer::<u8>::create(&context, CL_MEM_READ_WRITE, bytes, null_mut()) }.unwrap();
    let (tiny, spectra) = (buffer(1), buffer(1 << 20));
    let facts = device_facts(unsafe { Handle::new(device.id()) }).unwrap();
    let references = || (context.reference_count().unwrap(), spectra.reference_count().unwrap());
    let (references_before, mut last_handle, mut planned) = (references(), 0, 0);

    for seed in 0..SEQUENCES {
        let random = Rng::with_seed(seed);
        let mut caller = Caller {
            random,
            context: context.get(),
            queue: queue.get(),
            tiny: tiny.get(),
            spectra: spectra.get(),
        };
        let (mut plan, mut last_planned) = (0, None);
        for _ in 0..CALLS {
            let (before, mut created) = (settings_of(plan), 0);
            let status = unsafe {
                let context = caller.pointer(caller.context);
                match caller.random.u8(..20) {
                    choice if choice == 0 || (before.is_none() && choice < 15) => {
                        let lengths = caller.sizes::<3>();
                        clfft::CreateDefaultPlan(
                            &mut created,
                            context,
                            caller.code(1, 3),
                            from_ref(&lengths).cast(),
                        )
                    }
                    1 => clamdfft::CopyPlan(&mut created, context, plan),
                    2 => clfft::DestroyPlan(&mut { plan }),
                    3..=4 => caller.enqueue(plan),
                    5..=10 => caller.legacy_call(plan),
                    11..=16 => caller.extension_call(plan),
                    _ => clfft::BakePlan(plan, 0, null_mut(), None, null_mut()),
                }
            };
            if status != 0 {
                let message = unsafe { CStr::from_ptr(error_message()) }.to_string_lossy();
                assert!(status != Status::BUGCHECK.0 && message.contains(": "), "seed {seed}: {message}");
                assert_eq!((settings_of(plan), created), (before, 0), "seed {seed}: {message}");
            } else if created != 0 {
                assert!(created > last_handle, "seed {seed}: a handle was reused");
                unsafe { clfft::DestroyPlan(&mut plan) };
                (plan, last_handle) = (created, created);
            }
            let problem = settings_of(plan)
                .filter(|_| seed < PLANNED_SEQUENCES)
                .and_then(|settings| Problem::new(&settings.transform().ok()?).ok());
            if let Some(problem) = problem.filter(|problem| last_planned.as_ref() != Some(problem)) {
                planned += usize::from(plan_without_panic(&problem, &facts, &mut caller.random));
                last_planned = Some(problem);
            }
        }
        unsafe { clfft::DestroyPlan(&mut plan) };
    }
    assert!(planned > PLANNED_SEQUENCES as usize, "only {planned} valid problems came up");
    assert_eq!(references(), references_before);
}

fn plan_without_panic(problem: &Problem, facts: &Facts, random: &mut Rng) -> bool {
    let device = crate::device::Device::new(facts, false, if random.bool() { "gpu" } else { "cpu" }).unwrap();
    let aliasing = if random.bool() { Aliasing::Separate } else { Aliasing::Overlapping };
    let usage = Usage { aliasing, output_readable: random.bool(), ..Usage::APART };
    let schedule = std::panic::catch_unwind(|| Schedule::new(problem, usage, &device));
    schedule.unwrap_or_else(|_| panic!("the planner panicked on {problem:?}, {usage:?}, {device:?}")).is_ok()
}
