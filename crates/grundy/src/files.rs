//! Writing files: whole or not at all, and never over a user's file without `--force`.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempDir};

use crate::failure::Failure;

const PREFIX: &str = ".grundy-";

/// Fails if `path` has no folder, or may not be replaced. Call it before long work, too.
pub fn check_file(path: &Path, force: bool) -> Result<(), Failure> {
    let folder = Path::new(".").join(path.parent().unwrap_or(path));
    folder.metadata().map_err(|error| Failure::file("write", path, &error))?;
    check(path, force)
}

/// Fails if something is in the way of `path`, whose folder need not exist yet.
pub fn check(path: &Path, force: bool) -> Result<(), Failure> {
    if path.is_dir() {
        return Err(Failure::bad(format!("cannot write {}: it is a folder", path.display())));
    }
    if !force && path.symlink_metadata().is_ok() && !is_device(path) {
        return Err(
            Failure::bad(format!("{} already exists", path.display())).help("pass --force to replace it")
        );
    }
    Ok(())
}

/// Whether `path` is something like `/dev/stdout`, which is written to and never replaced.
fn is_device(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// Writes one file, in a folder that exists.
pub fn write(path: &Path, contents: impl AsRef<[u8]>, force: bool) -> Result<(), Failure> {
    check_file(path, force)?;
    let attempt = || {
        if is_device(path) {
            return fs::write(path, contents);
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let permissions = target.metadata().map_or(Permissions::from_mode(0o666), |old| old.permissions());
        let folder = Path::new(".").join(target.parent().unwrap_or(&target));
        let mut file = Builder::new().prefix(PREFIX).permissions(permissions).tempfile_in(folder)?;
        file.write_all(contents.as_ref())?;
        if force { file.persist(target) } else { file.persist_noclobber(target) }?;
        Ok(())
    };
    attempt().map_err(|error| Failure::file("write", path, &error))
}

/// Files for one folder, which appear together on [`Folder::commit`] or not at all.
pub struct Folder {
    path: PathBuf,
    force: bool,
    /// Holds `new/`, and `old/` for what is replaced. Made with the first file, so that work that is cut
    /// short before then leaves nothing.
    staging: Option<TempDir>,
    names: Vec<PathBuf>,
}

impl Folder {
    pub fn new(path: &Path, force: bool) -> Result<Self, Failure> {
        let folder = Self { path: path.to_owned(), force, staging: None, names: Vec::new() };
        let nearest = folder.nearest();
        if !nearest.is_dir() {
            return Err(Failure::bad(format!("cannot write in {}: it is not a folder", nearest.display())));
        }
        Ok(folder)
    }

    /// The folder, or its nearest ancestor that exists: files move in one step only within a file system.
    fn nearest(&self) -> &Path {
        self.path.ancestors().find(|path| path.exists()).unwrap_or(Path::new("."))
    }

    /// Adds a file. Its name may start with folders.
    pub fn add(&mut self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<(), Failure> {
        let (name, target) = (name.as_ref(), self.path.join(&name));
        check(&target, self.force)?;
        let fail = |error| Failure::file("write", &target, &error);
        let staging = match self.staging.take() {
            Some(staging) => staging,
            None => Builder::new().prefix(PREFIX).tempdir_in(self.nearest()).map_err(fail)?,
        };
        let staged = self.staging.insert(staging).path().join("new").join(name);
        make_parent(&staged).and_then(|()| fs::write(&staged, contents)).map_err(fail)?;
        self.names.push(name.to_owned());
        Ok(())
    }

    /// Moves every file into place, or puts everything back.
    pub fn commit(self) -> Result<(), Failure> {
        let Some(staging) = &self.staging else { return Ok(()) };
        let mut moved = Vec::new();
        let result = self.names.iter().try_for_each(|name| {
            let target = self.path.join(name);
            check(&target, self.force)?;
            let aside = target
                .symlink_metadata()
                .is_ok()
                .then(|| (target.clone(), staging.path().join("old").join(name)));
            for (from, to) in
                aside.into_iter().chain([(staging.path().join("new").join(name), target.clone())])
            {
                (make_parent(&to).and_then(|()| fs::rename(&from, &to)))
                    .map_err(|error| Failure::file("write", &target, &error))?;
                moved.push((from, to));
            }
            Ok(())
        });
        if result.is_err() {
            for (from, to) in moved.into_iter().rev() {
                let _ = fs::rename(to, from);
            }
        }
        result
    }
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_only_by_force() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("plot.svg");
        write(&path, "mine", false).unwrap();
        assert!(write(&path, "other", false).unwrap_err().message().ends_with("already exists"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "mine");
        write(&path, "other", true).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "other");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_folder_that_cannot_be_finished_is_put_back() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("a"), "mine").unwrap();
        fs::write(root.path().join("queries"), "a file in the way").unwrap();
        let mut folder = Folder::new(root.path(), true).unwrap();
        for name in ["a", "b", "queries/c"] {
            folder.add(name, "new").unwrap();
        }
        assert!(folder.commit().is_err());
        assert_eq!(fs::read_to_string(root.path().join("a")).unwrap(), "mine");
        assert_eq!(root.path().read_dir().unwrap().count(), 2);
    }
}
