//! Text as it is really saved: byte-order marks, UTF-16, and the characters that web pages bring.

use std::io::{self, BufRead, Read};

/// The mark that ends a text file on DOS.
pub const CTRL_Z: char = '\x1a';

/// Whether a character shows as nothing but space.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}

/// Zero-width marks, which come along with pasted or joined text.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// A word from the user in backticks, cut short, with what cannot be seen spelled out.
pub fn quote(word: &str) -> String {
    const MOST: usize = 40;
    let mut quoted = String::from("`");
    for c in word.chars().take(MOST) {
        if c.is_control() || (is_blank(c) && c != ' ') {
            quoted.extend(c.escape_default())
        } else {
            quoted.push(c)
        }
    }
    quoted + if word.chars().nth(MOST).is_some() { "...`" } else { "`" }
}

/// `1 case` or `2,500 cases`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Encoding {
    Utf8,
    Utf16 { big_endian: bool },
}

/// Passes UTF-8 on without its byte-order mark, and turns UTF-16 into it.
pub struct Decoder<R> {
    from: R,
    encoding: Option<Encoding>,
    /// Bytes read but not decoded, and bytes decoded but not handed on.
    raw: Vec<u8>,
    ready: io::Cursor<Vec<u8>>,
    ended: bool,
}

impl<R: Read> Decoder<R> {
    pub fn new(from: R) -> Self {
        Self { from, encoding: None, raw: Vec::new(), ready: io::Cursor::default(), ended: false }
    }

    fn read_raw(&mut self) -> io::Result<()> {
        let mut chunk = [0; 1 << 13];
        let count = self.from.read(&mut chunk)?;
        self.raw.extend_from_slice(&chunk[..count]);
        self.ended = count == 0;
        Ok(())
    }

    /// Tells the encoding by its mark, or by the zero bytes that UTF-16 puts beside ASCII.
    fn sniff(&mut self) -> io::Result<Encoding> {
        while !self.ended && matches!(self.raw[..], [] | [_] | [0xef, 0xbb]) {
            self.read_raw()?;
        }
        let (encoding, mark) = match self.raw[..] {
            [0xef, 0xbb, 0xbf, ..] => (Encoding::Utf8, 3),
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return Err(invalid("it is UTF-32")),
            [0xff, 0xfe, ..] => (Encoding::Utf16 { big_endian: false }, 2),
            [0xfe, 0xff, ..] => (Encoding::Utf16 { big_endian: true }, 2),
            [1..0x80, 0, ..] => (Encoding::Utf16 { big_endian: false }, 0),
            [0, 1..0x80, ..] => (Encoding::Utf16 { big_endian: true }, 0),
            _ => (Encoding::Utf8, 0),
        };
        self.raw.drain(..mark);
        Ok(encoding)
    }

    /// Decodes the whole characters in `raw`.
    fn decode_utf16(&mut self, big_endian: bool) -> io::Result<Vec<u8>> {
        let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let mut units: Vec<u16> = self.raw.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        units.pop_if(|last| (0xd800..0xdc00).contains(last));
        self.raw.drain(..2 * units.len());
        if self.ended && !self.raw.is_empty() && self.raw != [CTRL_Z as u8] {
            return Err(invalid("its UTF-16 is cut short"));
        }
        String::from_utf16(&units).map(String::into_bytes).map_err(|_| invalid("its UTF-16 is broken"))
    }
}

fn invalid(cause: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("{cause}; save it as UTF-8"))
}

impl<R: Read> Read for Decoder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.ready.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let encoding = match self.encoding {
                None => self.sniff()?,
                Some(_) if self.ended => return Ok(0),
                Some(Encoding::Utf8) => return self.from.read(buffer),
                Some(encoding) => self.read_raw().map(|()| encoding)?,
            };
            self.encoding = Some(encoding);
            self.ready = io::Cursor::new(match encoding {
                Encoding::Utf8 => std::mem::take(&mut self.raw),
                Encoding::Utf16 { big_endian } => self.decode_utf16(big_endian)?,
            });
        }
    }
}

/// The lines of a stream, whichever way they end, without the blanks around them.
pub struct Lines<R> {
    from: R,
    after_return: bool,
}

impl<R: BufRead> Lines<R> {
    const LONGEST: usize = 16 << 20;

    pub fn new(from: R) -> Self {
        Self { from, after_return: false }
    }

    /// The next line, as soon as it has ended. Bytes that are no text become U+FFFD.
    pub fn read(&mut self) -> io::Result<Option<String>> {
        let mut line = Vec::new();
        loop {
            let chunk = match self.from.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok([]) if line.is_empty() => return Ok(None),
                Ok([]) => break,
                chunk => chunk?,
            };
            if std::mem::take(&mut self.after_return) && chunk[0] == b'\n' {
                self.from.consume(1);
                continue;
            }
            let end = chunk.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
            line.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
            self.after_return = end.is_some_and(|end| chunk[end] == b'\r');
            let taken = end.map_or(chunk.len(), |end| end + 1);
            self.from.consume(taken);
            if line.len() > Self::LONGEST {
                return Err(io::Error::other("a line is longer than 16 MiB, the limit"));
            }
            if end.is_some() {
                break;
            }
        }
        Ok(Some(trimmed(&String::from_utf8_lossy(&line)).to_owned()))
    }
}

/// A line without the blanks around it, or a final Ctrl-Z.
pub fn trimmed(line: &str) -> &str {
    line.trim_matches(|c| is_blank(c) || c == CTRL_Z)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives one byte at a time, so that every character is split between reads.
    struct Drip<'a>(&'a [u8]);

    impl Read for Drip<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            self.0.read(&mut buffer[..1])
        }
    }

    #[test]
    fn lines_end_in_any_way() {
        for chunk in [1, 2, 64] {
            let mut lines = Lines::new(io::BufReader::with_capacity(chunk, &b"a\r\nb\r\rc\n\n d\x1a"[..]));
            let lines: Vec<_> = std::iter::from_fn(|| lines.read().unwrap()).collect();
            assert_eq!(lines, ["a", "b", "", "c", "", "d"]);
        }
    }

    #[test]
    fn decoding_does_not_depend_on_where_reads_end() {
        let text = "3 é 石 🂡\n";
        let marked = format!("\u{feff}{text}");
        let mut saved = vec![text.as_bytes().to_vec(), marked.as_bytes().to_vec()];
        for text in [text, &marked] {
            saved.push(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
            saved.push(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        for bytes in saved {
            assert_eq!(io::read_to_string(Decoder::new(&bytes[..])).unwrap(), text);
            assert_eq!(io::read_to_string(Decoder::new(Drip(&bytes))).unwrap(), text);
        }
    }
}
