//! All that differs between operating systems. The rest of the library has no `cfg` for one.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use libloading::os::unix::Library;
#[cfg(windows)]
pub use libloading::os::windows::Library;

/// A call from a DLL's detach holds the loader's lock, without which no thread starts or ends.
pub const CALLER_MAY_BLOCK_THREADS: bool = cfg!(windows);

/// Runs once, at the first call of the C interface.
#[cfg_attr(test, allow(dead_code))]
pub fn prepare_process() {
    #[cfg(target_os = "linux")]
    linux::tell_watchers();
    #[cfg(windows)]
    windows::stay_loaded();
}

/// Whether the system has ended the other threads, with the locks that they held, and may have shut the driver down.
/// Windows does that before it runs the destructors of DLLs.
pub fn is_process_ending() -> bool {
    #[cfg(windows)]
    return windows::is_shutting_down();
    #[cfg(not(windows))]
    false
}

/// False in a library's constructor, whose caller holds the loader's lock: a new thread would wait for it for ever.
pub fn can_wait_for_threads() -> bool {
    const PATIENCE: std::time::Duration = std::time::Duration::from_secs(1);
    let (sender, receiver) = std::sync::mpsc::channel();
    // Opening the program itself takes that lock, as a driver's compiler may.
    let probe = move || {
        let _program = Library::this();
        sender.send(())
    };
    let Ok(thread) = std::thread::Builder::new().spawn(probe) else { return false };
    receiver.recv_timeout(PATIENCE).is_ok() && thread.join().is_ok()
}

/// Asks for large pages where they can be had: the faults of small ones take longer than filling them.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn prefer_large_pages(memory: &memmap2::MmapMut) {
    #[cfg(target_os = "linux")]
    drop(memory.advise(memmap2::Advice::HugePage));
}

/// The path that a C string names. Where a path is not just bytes, they are UTF-8.
pub fn path_of(bytes: &[u8]) -> std::path::PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// The low half of `debugFlags`, from the two words that follow the version in a setup struct.
pub fn debug_flags(words: [u32; 2]) -> u32 {
    if cfg!(all(target_arch = "x86", not(windows))) {
        flags_in_either_layout(words)
    } else {
        words[1]
    }
}

/// On 32-bit x86 Linux the words are padding and the flags if the program's OpenCL headers aligned `cl_ulong`, and
/// else the flags and their upper half, which is 0. Padding may hold anything, so the first counts only if it is
/// exactly the one flag there is.
fn flags_in_either_layout(words: [u32; 2]) -> u32 {
    match words {
        [1, 0] => 1,
        [_, flags] => flags,
    }
}
