//! `grundy judge`.

use std::io::{self, BufRead, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use grundy_lang::{Diagnostic, Value};
use grundy_run::file::GameFile;

use crate::arguments::GameArg;
use crate::arguments::Trust;
use crate::exit::Exit;
use crate::output::Data;
use crate::session::Session;
use grundy_api::answer::Rules;
use grundy_api::failure::Failure;
use grundy_api::input;
use grundy_api::judge::format::Format;
use grundy_api::judge::reader::Reader;
use grundy_api::judge::words::{NOT_TEXT, plain_blanks};
use grundy_api::lines::TextStream;
use grundy_api::referee::Referee;

const EXAMPLES: &str = "\
Examples:
  grundy judge alice-and-bob input.txt
  grundy judge game.py < input.txt > output.txt

The game file gives the format, in PLAYERS, CASES, HEADER, INPUT and OUTPUT, or in `read` and `write`.";

/// Read a contest's input and print its output
#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    game: GameArg,
    /// The contest's input [default: stdin]
    file: Option<PathBuf>,
    #[command(flatten)]
    trust: Trust,
}

pub fn run(args: &Args, session: &Session) -> Result<Exit, Failure> {
    let game = session.open(&args.game)?;
    let (format, read) = (Format::of(game.contract())?, game.module().function("read").cloned());
    let mut referee = Referee::new(game, &format, Rules::trusting(args.trust.trust_rule))?;
    referee.answerer.prefer_proved_rule();
    let file = args.file.as_deref().filter(|file| *file != Path::new("-"));
    let name = file.map_or("stdin".into(), |file| file.display().to_string());
    let from = session.read(file)?;
    match read {
        Some(read) if !read.generator => {
            let fault = Diagnostic::at(read.name_span, "`read` must yield each case's inputs");
            return Err(fault.help("if this is a helper of your own, give it another name").into());
        }
        // A second copy of the game reads, so that the first is free to answer as the cases come.
        Some(_) => by_function(&mut session.open(&args.game)?, &mut referee, from, &name)?,
        None => {
            let reader = Reader::new(&format, from, &name, session.budget())?;
            by_template(reader, &mut referee, session, file.is_none() && io::stdin().is_terminal())?;
        }
    }
    Ok(Exit::Done)
}

fn answer(referee: &mut Referee, case: u64, inputs: &[Value], text: &mut String) -> Result<(), Failure> {
    input::require_legal(referee.game(), inputs)?;
    let answer = referee.answerer.answer(inputs)?;
    let ruling = referee.ruling(inputs, answer)?;
    text.clear();
    referee.print(text, case, inputs, &ruling, 0)?;
    Ok(Data.write_all(text.as_bytes())?)
}

fn by_template(
    mut reader: Reader<impl BufRead>,
    referee: &mut Referee,
    session: &Session,
    typed: bool,
) -> Result<(), Failure> {
    let mut text = String::new();
    while reader.advance()? {
        answer(referee, reader.case(), reader.inputs(), &mut text).map_err(|failure| {
            reader.doubt().into_iter().fold(failure.note(reader.place()), Failure::note)
        })?;
    }
    // Someone who has typed the last case should not have to end the input too.
    if !typed {
        reader.finish()?;
    }
    if let Some(doubt) = reader.doubt() {
        session.note(&doubt);
    }
    Ok(())
}

fn by_function(
    game: &mut GameFile,
    referee: &mut Referee,
    from: impl BufRead,
    name: &str,
) -> Result<(), Failure> {
    let unsaved = |error| Failure::file("write in", &std::env::temp_dir(), &error);
    let mut copy = tempfile::NamedTempFile::new().map_err(unsaved)?;
    let mut stream = TextStream::new(from);
    let mut line = 1;
    while let Some(chunk) = stream.chunk().map_err(|error| Failure::file("read", Path::new(name), &error))? {
        game.options().budget.check()?;
        let chunk = plain_blanks(chunk);
        let flaw = chunk.find(char::REPLACEMENT_CHARACTER);
        line += chunk[..flaw.unwrap_or(chunk.len())].matches('\n').count();
        if flaw.is_some() {
            return Err(Failure::bad(format!("{name}, line {line}: this {NOT_TEXT}")));
        }
        copy.write_all(chunk.as_bytes()).map_err(unsaved)?;
    }
    let (mut case, mut text, mut result) = (0, String::new(), Ok(()));
    let unread = game.read_cases(copy.path(), &mut |_, inputs| {
        case += 1;
        result = answer(referee, case, inputs, &mut text);
        Ok(if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    result.map_err(|failure| failure.note(format!("in case {case} of {name}")))?;
    unread.map_or(Ok(()), |line| {
        Err(Failure::bad(format!("{name}, line {line}: extra data follows what `read` takes")))
    })
}
