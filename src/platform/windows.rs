//! The life of a DLL.

use std::ffi::c_void;

#[link(name = "kernel32")]
extern "system" {
    fn GetModuleHandleExW(flags: u32, address: *const c_void, module: *mut *mut c_void) -> i32;
}

#[link(name = "ntdll")]
extern "system" {
    fn RtlDllShutdownInProgress() -> u8;
}

/// `FreeLibrary` must not reset the registry, or handles would be reused. Linux gets this from the linker.
pub fn stay_loaded() {
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    let mut module = std::ptr::null_mut();
    // SAFETY: the address lies in this module, and `module` outlives the call.
    unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, stay_loaded as *const c_void, &mut module) };
}

pub fn is_shutting_down() -> bool {
    // SAFETY: it reads a flag of the loader's, and has no preconditions.
    unsafe { RtlDllShutdownInProgress() != 0 }
}
