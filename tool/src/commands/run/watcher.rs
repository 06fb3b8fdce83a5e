//! Says when a program ends without having called clfftx. The tool becomes the program, so another process has
//! to watch. The library sends it a datagram at its first call, from the program or from any descendant.

use std::ffi::OsStr;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

use rustix::event::{poll, PollFd, PollFlags};
use rustix::process::{getpid, pidfd_open, setsid, waitpid, Pid, PidfdFlags, WaitOptions};

/// The names of the sockets that the library reports to.
pub const VARIABLE: &str = "CLFFTX_RUN_WATCHERS";

pub struct Watcher {
    /// Of an abstract socket, which leaves no file behind.
    pub name: String,
}

impl Watcher {
    pub fn start(program: &OsStr) -> io::Result<Self> {
        if getpid().is_init() {
            return Err(io::Error::other("as process 1, it would inherit the watcher as a child"));
        }
        let name = format!("clfftx-run-{:x}", RandomState::new().hash_one(()));
        let reports = UnixDatagram::bind_addr(&SocketAddr::from_abstract_name(&name)?)?;
        let process = pidfd_open(getpid(), PidfdFlags::empty())?;
        // A grandchild in a session of its own: the program neither waits for it nor shares signals with it.
        let Some(child) = fork()? else {
            if setsid().is_ok() && matches!(fork(), Ok(None)) {
                watch(&reports, &process, program);
            }
            // SAFETY: ending the process has no preconditions.
            unsafe { libc::_exit(0) }
        };
        // This fails, after waiting, if SIGCHLD is ignored.
        let _ = waitpid(Some(child), WaitOptions::empty());
        Ok(Self { name })
    }

    pub fn dismiss(self) -> io::Result<usize> {
        UnixDatagram::unbound()?.send_to_addr(&[], &SocketAddr::from_abstract_name(self.name)?)
    }
}

/// `None` in the child.
fn fork() -> io::Result<Option<Pid>> {
    // SAFETY: `clfftx run` has one thread, so the child inherits no lock that is held.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        id => Ok(Pid::from_raw(id)),
    }
}

fn watch(reports: &UnixDatagram, process: &OwnedFd, program: &OsStr) {
    close_all_but([libc::STDERR_FILENO, reports.as_raw_fd(), process.as_raw_fd()]);
    let mut either = [PollFd::new(reports, PollFlags::IN), PollFd::new(process, PollFlags::IN)];
    if rustix::io::retry_on_intr(|| poll(&mut either, None)).is_err() {
        return;
    }
    // Asked again, since a report may have come between the looks at the two.
    if reports.set_nonblocking(true).and_then(|()| reports.recv(&mut [0])).is_err() {
        let message = format!(
            "clfftx: {} ended without calling clfftx. If it used clFFT, that copy is out of reach: linked into the \
             executable, hidden in a library, or bound with -Bsymbolic.\n",
            program.to_string_lossy()
        );
        let _ = io::stderr().write_all(message.as_bytes());
    }
}

/// Whoever is at the other end of a pipe must see the program close it.
fn close_all_but(kept: [i32; 3]) {
    let entries = std::fs::read_dir("/proc/self/fd").into_iter().flatten().flatten();
    let open: Vec<i32> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for descriptor in open.into_iter().filter(|descriptor| !kept.contains(descriptor)) {
        // SAFETY: this process opens nothing more, and ends without running the owners' destructors.
        unsafe { libc::close(descriptor) };
    }
}
