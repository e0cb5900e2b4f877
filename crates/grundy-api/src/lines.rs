//! A stream of input as text, with plain line ends.

use std::io::{self, BufRead};

use crate::text::trimmed;

const LONGEST_LINE: usize = 16 << 20;

/// Turns CRLF and CR into `\n`, in text that arrives in pieces.
#[derive(Default)]
pub struct LineEnds {
    /// How many CRs have just gone by. The first has already been passed on, as `\n`.
    returns: usize,
}

impl LineEnds {
    pub fn append(&mut self, piece: &str, text: &mut String) {
        if self.returns == 0 && !piece.contains('\r') {
            text.push_str(piece);
            return;
        }
        for c in piece.chars() {
            if c == '\r' {
                if self.returns == 0 {
                    text.push('\n');
                }
                self.returns += 1;
                continue;
            }
            let returns = std::mem::take(&mut self.returns);
            // Converting a file twice leaves CR CR LF, which is still one line end.
            if c == '\n' && returns > 0 {
                continue;
            }
            for _ in 1..returns {
                text.push('\n');
            }
            text.push(c);
        }
    }
}

/// Input in UTF-8, or as its byte-order mark says. Bytes that are no text become U+FFFD, so that whoever
/// meets them can name the place.
pub struct TextStream<R> {
    from: R,
    // `encoding_rs_io` would wait for three bytes, and so hang on a first line such as `1`.
    decoder: encoding_rs::Decoder,
    line_ends: LineEnds,
    /// Text that has arrived, and how much of it has been handed on.
    text: String,
    taken: usize,
    ended: bool,
}

impl<R: BufRead> TextStream<R> {
    pub fn new(from: R) -> Self {
        Self {
            from,
            decoder: encoding_rs::UTF_8.new_decoder(),
            line_ends: LineEnds::default(),
            text: String::new(),
            taken: 0,
            ended: false,
        }
    }

    /// Waits for text, unless there is some already. Returns false at the end.
    fn fill(&mut self) -> io::Result<bool> {
        while self.taken == self.text.len() && !self.ended {
            let bytes = match self.from.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                bytes => bytes?,
            };
            self.ended = bytes.is_empty();
            let room = self.decoder.max_utf8_buffer_length(bytes.len()).expect("a chunk is small");
            let mut piece = String::with_capacity(room);
            let (_, used, _) = self.decoder.decode_to_string(bytes, &mut piece, self.ended);
            self.from.consume(used);
            self.text.clear();
            self.taken = 0;
            self.line_ends.append(&piece, &mut self.text);
        }
        Ok(self.taken < self.text.len())
    }

    /// All the text that has arrived, or `None` at the end.
    pub fn chunk(&mut self) -> io::Result<Option<&str>> {
        if !self.fill()? {
            return Ok(None);
        }
        let start = std::mem::replace(&mut self.taken, self.text.len());
        Ok(Some(&self.text[start..]))
    }

    /// The next line without the blanks around it, as soon as it has ended.
    pub fn line(&mut self) -> io::Result<Option<String>> {
        let mut line = String::new();
        while !line.ends_with('\n') && self.fill()? {
            let rest = &self.text[self.taken..];
            let length = rest.find('\n').map_or(rest.len(), |end| end + 1);
            line.push_str(&rest[..length]);
            self.taken += length;
            if line.len() > LONGEST_LINE {
                return Err(io::Error::other("a line is longer than 16 MiB, the limit"));
            }
        }
        if line.is_empty() {
            return Ok(None);
        }
        Ok(Some(trimmed(&line).to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(bytes: &[u8], chunk: usize) -> Vec<String> {
        let mut stream = TextStream::new(io::BufReader::with_capacity(chunk, bytes));
        std::iter::from_fn(|| stream.line().unwrap()).collect()
    }

    #[test]
    fn lines_end_in_any_way() {
        for chunk in [1, 2, 64] {
            assert_eq!(lines(b"a\r\nb\r\rc\n\nd\r\r\n e\x1a", chunk), ["a", "b", "", "c", "", "d", "e"]);
        }
    }

    #[test]
    fn decoding_does_not_depend_on_where_reads_end() {
        let marked = "\u{feff}3 é 石 🂡\n";
        let saved: [Vec<u8>; 4] = [
            marked.as_bytes()[3..].to_vec(),
            marked.as_bytes().to_vec(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for bytes in saved {
            for chunk in [1, 3, 64] {
                assert_eq!(lines(&bytes, chunk), ["3 é 石 🂡"]);
            }
        }
    }

    #[test]
    fn a_short_first_line_does_not_wait_for_more() {
        struct NeverReady;
        impl io::Read for NeverReady {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                Err(io::ErrorKind::WouldBlock.into())
            }
        }
        let mut stream = TextStream::new(io::BufReader::new(io::Read::chain(&b"1\n"[..], NeverReady)));
        assert_eq!(stream.line().unwrap().as_deref(), Some("1"));
    }
}
