//! Tells `clfftx run` that its program has reached the library.
#![forbid(unsafe_code)]

use std::io;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram};

/// Abstract socket names, separated by colons: one for each `clfftx run` around this process.
const WATCHERS: &str = "CLFFTX_RUN_WATCHERS";

pub fn tell_watchers() {
    for name in std::env::var(WATCHERS).unwrap_or_default().split_terminator(':') {
        // A watcher leaves at the first report, so later processes find nobody.
        let _ = send(name);
    }
}

fn send(name: &str) -> io::Result<usize> {
    let socket = UnixDatagram::unbound()?;
    socket.set_nonblocking(true)?;
    socket.send_to_addr(&[], &SocketAddr::from_abstract_name(name)?)
}
