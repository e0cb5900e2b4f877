//! The modules in a game file's folder.

use std::path::{Path, PathBuf};

use grundy_lang::Source;

/// The folder of a game file. A game from the catalogue has none.
pub(crate) fn of(source: &Source) -> Option<PathBuf> {
    let path = Path::new(&source.name).canonicalize().ok()?;
    if path.is_file() { path.parent().map(Path::to_owned) } else { None }
}

/// The module that Python would find in `folder` under a dotted name.
pub(crate) fn module(folder: &Path, name: &str) -> Option<Source> {
    let stem = name.replace('.', "/");
    for file in [format!("{stem}/__init__.py"), format!("{stem}.py")] {
        if let Ok(bytes) = std::fs::read(folder.join(&file)) {
            // Only its code matters here, and not the text of its strings. Python decodes it to run it.
            let text = String::from_utf8_lossy(&bytes);
            return Some(Source::new(file, text.trim_start_matches('\u{feff}')));
        }
    }
    // A plain folder is a package too, unless Python has a module of that name.
    let is_package = folder.join(&stem).is_dir() && !grundy_lang::facts::library::is_standard_module(name);
    is_package.then(|| Source::new(stem, ""))
}
