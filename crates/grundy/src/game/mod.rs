//! The GAME argument: a path, a catalogue name, or the code of a heap game.

pub mod catalogue;
mod coded;
mod coding;
mod saved;

use std::io::Write;
use std::path::{Path, PathBuf};

use grundy_lang::Source;
use grundy_lang::diagnostic::closest;

use crate::failure::Failure;
use crate::output::{self, Data};
use crate::text::quote;

#[derive(clap::Args, Clone, Debug)]
pub struct GameArg {
    /// A game file, a name from `grundy games`, octal:0.77 or subtraction:1,3,4
    #[arg(value_name = "GAME", value_hint = clap::ValueHint::FilePath)]
    game: PathBuf,
}

impl GameArg {
    /// The argument as a path, which need not exist.
    pub fn path(&self) -> PathBuf {
        self.game.clone()
    }

    pub fn load(&self) -> Result<Source, Failure> {
        let word = self.game.to_string_lossy();
        if let Some(game) = catalogue::find(&word) {
            // A compiled solution or an editorial's folder often has the game's name.
            if self.game.is_file() {
                output::message(format_args!(
                    "note: using the catalogue's {word}; for the file, write ./{word}"
                ));
            }
            return Ok(Source::new(game.name, game.text));
        }
        if !matches!(self.game.try_exists(), Ok(false)) && !coded::is_code(&word) {
            return Ok(saved::read(&self.game)?.0);
        }
        coded::generate(&word).unwrap_or_else(|| Err(self.missing(&word)))
    }

    /// Prints Python source. If it goes to the end of the game file, as by `>>`, it is in that file's encoding.
    pub fn print_addition(&self, source: &str) -> Result<(), Failure> {
        if !output::goes_to(&self.game) {
            return Ok(Data.write_all(source.as_bytes())?);
        }
        let (_, coding) = saved::read(&self.game)?;
        let Some(bytes) = coding.encode(source) else {
            let cause = format!("the rule has a character that {} lacks", coding.name());
            return Err(Failure::bad(cause).help("save the game file as UTF-8"));
        };
        Ok(Data.write_all(&bytes)?)
    }

    fn missing(&self, word: &str) -> Failure {
        let failure =
            Failure::bad(format!("there is no file or catalogue game called `{}`", word.escape_debug()));
        let folder = self.game.parent().unwrap_or(Path::new(""));
        let beside: Vec<String> = (Path::new(".").join(folder).read_dir().into_iter().flatten().flatten())
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .filter(|name| name.ends_with(".py"))
            .collect();
        let name = self.game.file_name().unwrap_or_default().to_string_lossy();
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
}
