//! Where a game comes from: a path, a catalogue name, or the code of a heap game.

pub mod catalogue;
mod coded;
mod coding;
mod saved;

use std::path::Path;

use grundy_lang::Source;
use grundy_lang::diagnostic::closest;

use crate::failure::Failure;
use crate::options::Options;
use crate::text::quote;

/// The text of the game that `game` names: a path, a name from the catalogue, or a code such as `octal:0.77`.
pub fn load(game: impl AsRef<Path>, options: &Options) -> Result<Source, Failure> {
    let game = game.as_ref();
    let word = game.to_string_lossy();
    if let Some(listed) = catalogue::find(&word) {
        // A compiled solution or an editorial's folder often has the game's name.
        if game.is_file() {
            options.note(&format!("using the catalogue's {word}; for the file, write ./{word}"));
        }
        return Ok(Source::new(listed.name, listed.text));
    }
    if !matches!(game.try_exists(), Ok(false)) && !coded::is_code(&word) {
        return Ok(saved::read(game)?.0);
    }
    coded::generate(&word).unwrap_or_else(|| Err(missing(game, &word)))
}

/// A rule in the encoding of the game file at `path`, so that it can be appended to it.
pub fn encode_for(path: &Path, rule: &str) -> Result<Vec<u8>, Failure> {
    let (_, coding) = saved::read(path)?;
    coding.encode(rule).ok_or_else(|| {
        let cause = format!("the rule has a character that {} lacks", coding.name());
        Failure::bad(cause).help("save the game file as UTF-8")
    })
}

fn missing(game: &Path, word: &str) -> Failure {
    let failure =
        Failure::bad(format!("there is no file or catalogue game called `{}`", word.escape_debug()));
    let folder = game.parent().unwrap_or(Path::new(""));
    let beside: Vec<String> = (Path::new(".").join(folder).read_dir().into_iter().flatten().flatten())
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .filter(|name| name.ends_with(".py"))
        .collect();
    let name = game.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.strip_suffix(".py").unwrap_or(&name);
    let file = format!("{stem}.py");
    let close_file = (beside.contains(&file).then_some(&*file))
        .or_else(|| closest(&file, beside.iter().map(String::as_str)).filter(|_| stem.len() > 3))
        .map(|file| folder.join(file).display().to_string());
    let names = || catalogue::games().map(|game| game.name);
    let close_game = (catalogue::find(stem).map(|game| game.name))
        .or_else(|| closest(stem, names()))
        .or_else(|| names().find(|name| stem.len() > 2 && name.starts_with(stem)))
        .map(str::to_owned);
    match close_file.or(close_game).or_else(|| coded::suggest(word)) {
        Some(close) => failure.help(format!("did you mean {}?", quote(&close))),
        None => failure.help("`grundy games` lists the catalogue"),
    }
}
