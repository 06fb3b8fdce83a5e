//! The functions of clfftx_mpi.h. Each relies on its caller for what that header says of the arguments.

mod arguments;

use std::cell::RefCell;
use std::ffi::{c_char, c_int, c_void, CString};
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::ptr::null_mut;

use clfftx::transport::{refusal, Arrays, Handle, Part, Place, RankPlan};
use clfftx::{Direction, Result, Role};

use crate::Communicator;
use arguments::{direction, invalid, null, read, CBox, CSettings};

const INVALID_MEM_OBJECT: i32 = -38;
const BUGCHECK: i32 = 4096;
const INVALID_PLAN: i32 = 4102;

thread_local! {
    static LAST_FAILURE: RefCell<CString> = RefCell::default();
}

fn guard(body: impl FnOnce() -> Result<()>) -> i32 {
    let bug = |_| Err(refusal(BUGCHECK, "a bug in clfftx, please report it"));
    let Err(error) = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(bug) else { return 0 };
    let message = CString::new(error.to_string().replace('\0', " ")).unwrap_or_default();
    // In a static destructor the thread's storage may be gone already.
    let _ = LAST_FAILURE.try_with(|last| last.replace(message));
    error.status()
}

fn with_plan(plan: Option<&mut RankPlan>, body: impl FnOnce(&mut RankPlan) -> Result<()>) -> i32 {
    guard(|| body(plan.ok_or_else(|| refusal(INVALID_PLAN, "the plan is NULL"))?))
}

/// A rank with a bad direction must still meet the others.
fn run<'a>(
    plan: &mut RankPlan,
    sign: c_int,
    arrays: impl FnOnce(&RankPlan, Direction) -> Result<Arrays<'a>>,
) -> Result<()> {
    let arrays = direction(sign).and_then(|direction| arrays(plan, direction));
    plan.run(direction(sign).unwrap_or(Direction::Forward), arrays)
}

#[export_name = "clfftxMpiGetErrorMessage"]
extern "C" fn error_message() -> *const c_char {
    LAST_FAILURE.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[export_name = "clfftxMpiGetBoxes"]
unsafe extern "C" fn boxes(
    settings: *const CSettings,
    ranks: c_int,
    rank: c_int,
    input: *mut CBox,
    output: *mut CBox,
) -> i32 {
    guard(|| {
        if !(0..ranks).contains(&rank) {
            return Err(invalid(format!("{ranks} ranks have no rank {rank}")));
        }
        // SAFETY: by the header's contract; the boxes are written once their sizes are known to be ours.
        unsafe {
            let transform = read(settings, "the settings")?.transform()?;
            read(input, "the input box").and(read(output, "the output box"))?;
            let boxes = &transform.boxes(&vec![1.0; ranks as usize])?[rank as usize];
            (*input, *output) = (CBox::of(&boxes.0), CBox::of(&boxes.1));
        }
        Ok(())
    })
}

#[export_name = "clfftxMpiCreatePlanFortran"]
unsafe extern "C" fn create(
    mut plan: Option<&mut *mut RankPlan>,
    communicator: c_int,
    queue: *mut c_void,
    settings: *const CSettings,
    input: *const CBox,
    output: *const CBox,
) -> i32 {
    let has_place = plan.as_mut().map(|plan| **plan = null_mut()).is_some();
    let part = || {
        has_place.then_some(()).ok_or_else(|| null("the place for the plan"))?;
        // SAFETY: by the header's contract.
        let (settings, input, output, queue) = unsafe {
            (
                read(settings, "the settings")?,
                read(input, "the input box")?,
                read(output, "the output box")?,
                Handle::new(queue),
            )
        };
        Ok(Part {
            transform: settings.transform()?,
            input: settings.array_box(&input),
            output: settings.array_box(&output),
            place: queue.non_null().map_or(Place::Anywhere, Place::Queue),
            settings: settings.settings(),
        })
    };
    guard(|| {
        // SAFETY: by the header's contract.
        let made = RankPlan::new(unsafe { Communicator::from_fortran(communicator) }?.duplicate(), part)?;
        if let Some(plan) = plan {
            *plan = Box::into_raw(Box::new(made));
        }
        Ok(())
    })
}

#[export_name = "clfftxMpiDestroyPlan"]
extern "C" fn destroy(plan: Option<&mut Option<Box<RankPlan>>>) -> i32 {
    guard(|| {
        plan.ok_or_else(|| null("the plan"))?
            .take()
            .map(drop)
            .ok_or_else(|| refusal(INVALID_PLAN, "the plan is NULL"))
    })
}

#[export_name = "clfftxMpiTransform"]
unsafe extern "C" fn transform(
    plan: Option<&mut RankPlan>,
    sign: c_int,
    queue: *mut c_void,
    input: *mut c_void,
    output: *mut c_void,
) -> i32 {
    // SAFETY: each is null or alive, by the header's contract.
    let [queue, input, output] = [queue, input, output].map(|object| unsafe { Handle::new(object) });
    with_plan(plan, |plan| run(plan, sign, |_, _| Ok(Arrays::Device { queue, input, output })))
}

#[export_name = "clfftxMpiTransformHost"]
unsafe extern "C" fn transform_host(
    plan: Option<&mut RankPlan>,
    sign: c_int,
    input: *const u8,
    output: *mut u8,
) -> i32 {
    let arrays = |plan: &RankPlan, direction| {
        let [read, written] = [Role::Input, Role::Output].map(|role| plan.bytes(direction, role) as usize);
        for (start, bytes, name) in [(input, read, "the input"), (output.cast_const(), written, "the output")]
        {
            if start.is_null() && bytes > 0 {
                return Err(null(name));
            }
        }
        let overlaps = input.addr().max(output.addr()) < (input.addr() + read).min(output.addr() + written);
        // SAFETY: the memory holds the boxes by the header's contract, and no two slices overlap.
        unsafe {
            match overlaps {
                false => Ok(Arrays::Host(
                    if read == 0 { &[] } else { std::slice::from_raw_parts(input, read) },
                    if written == 0 { &mut [] } else { std::slice::from_raw_parts_mut(output, written) },
                )),
                true if input == output => {
                    Ok(Arrays::HostInPlace(std::slice::from_raw_parts_mut(output, read.max(written))))
                }
                true => {
                    Err(refusal(INVALID_MEM_OBJECT, "the input overlaps the output, but starts elsewhere"))
                }
            }
        }
    };
    with_plan(plan, |plan| run(plan, sign, arrays))
}

#[export_name = "clfftxMpiGetExchangeCount"]
extern "C" fn exchange_count(plan: Option<&mut RankPlan>, count: Option<&mut usize>) -> i32 {
    with_plan(plan, |plan| count.map(|count| *count = plan.exchanges()).ok_or_else(|| null("the count")))
}

#[export_name = "clfftxMpiDescribePlan"]
unsafe extern "C" fn describe(
    plan: Option<&mut RankPlan>,
    capacity: usize,
    text: *mut u8,
    needed: Option<&mut usize>,
) -> i32 {
    with_plan(plan, |plan| {
        let words = plan.describe();
        if capacity > 0 {
            let (text, length) = (
                std::ptr::NonNull::new(text).ok_or_else(|| null("the text"))?,
                words.len().min(capacity - 1),
            );
            // SAFETY: the caller's memory has `capacity` bytes.
            unsafe {
                text.as_ptr().copy_from(words.as_ptr(), length);
                text.add(length).write(0);
            }
        }
        if let Some(needed) = needed {
            *needed = words.len() + 1;
        }
        Ok(())
    })
}
