//! Finding a program.

use std::env;
use std::path::{Path, PathBuf};

/// The program of this name beside the executable, as in a virtual environment that is not active. If there
/// is none, the bare name is left for the PATH.
pub fn locate(name: &str) -> PathBuf {
    match env::current_exe().map(|executable| executable.with_file_name(name)) {
        Ok(beside) if beside.is_file() => beside,
        _ => name.into(),
    }
}

/// Whether there is a program at this path, or on the PATH if it is a bare name.
pub fn is_installed(program: &Path) -> bool {
    if program.components().count() > 1 {
        return program.is_file();
    }
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program).is_file())
}
