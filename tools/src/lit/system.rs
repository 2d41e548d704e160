//! What running commands needs of the operating system.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
#[cfg(unix)]
use std::os::fd::OwnedFd as Handle;
#[cfg(windows)]
use std::os::windows::io::OwnedHandle as Handle;
use std::process::{Child, Command, ExitStatus, Stdio};

/// The end to read, and the end to write.
pub(super) fn pipe() -> io::Result<(File, File)> {
    io::pipe().map(|(reader, writer)| (Handle::from(reader).into(), Handle::from(writer).into()))
}

pub(super) fn os_string(bytes: Vec<u8>) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes);
    #[cfg(windows)]
    return String::from_utf8_lossy(&bytes).into_owned().into();
}

/// Whether the program ended because nothing reads its output any more.
pub(super) fn lost_its_reader(status: ExitStatus) -> bool {
    #[cfg(unix)]
    const SIGPIPE: i32 = 13;
    #[cfg(unix)]
    return std::os::unix::process::ExitStatusExt::signal(&status) == Some(SIGPIPE);
    #[cfg(windows)]
    return false;
}

/// Ends `child` and, where `/proc` lists them, the processes that it started.
///
/// A process group would do that too, but would also shield the tests from Ctrl-C.
pub(super) fn end_with_descendants(child: &mut Child) {
    let (mut family, mut next) = (vec![child.id().to_string()], 0);
    while let Some(parent) = family.get(next) {
        let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
        for children in threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))) {
            family.extend(children.split_whitespace().map(str::to_owned));
        }
        next += 1;
    }
    _ = child.kill();
    if family.len() > 1 {
        _ = Command::new("sh")
            .args(["-c", r#"kill -KILL "$@""#, "sh"])
            .args(&family[1..])
            .stderr(Stdio::null())
            .status();
    }
    _ = child.wait();
}
