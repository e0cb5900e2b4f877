//! Lists `games/*.py` for the catalogue, so that adding a game touches one file.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=games");
    let mut games = Vec::new();
    for entry in fs::read_dir("games")? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        if let Some(stem) = file.strip_suffix(".py").filter(|stem| !stem.starts_with(['.', '_'])) {
            let path = format!("/games/{file}");
            let name = stem.replace('_', "-");
            games.push(format!("({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {path:?})))"));
        }
    }
    games.sort();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("games.rs"), format!("&[{}]", games.join(",\n")))?;
    Ok(())
}
