//! The `coding` line of a Python file, as PEP 263 defines it.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Python's names for Latin-1, without punctuation. To `encoding_rs`, they would mean Windows-1252.
const LATIN_1: &str =
    "latin1 latin l1 iso88591 iso885911987 iso8859 8859 isolatin1 csisolatin1 isoir100 cp819 ibm819";

/// Labels of `encoding_rs`, each with those of Python's names that it does not know, without punctuation.
const ALIASES: [(&str, &str); 18] = [
    ("utf-8", "u8 utf cp65001 ascii usascii us 646 iso646us cp367 ibm367 csascii isoir6 ansix341968"),
    ("gbk", "936 cp936 ms936 euccn eucgb2312cn gb231280 gb23121980"),
    ("gb18030", "gb180302000"),
    ("big5", "950 cp950 ms950 big5tw big5hkscs hkscs"),
    ("shift_jis", "932 cp932 mskanji shiftjis sjis"),
    ("euc-jp", "eucjp ujis"),
    ("euc-kr", "949 cp949 ms949 uhc euckr ksc5601 ksc56011987 ksx1001"),
    ("koi8-r", "koi8r"),
    ("koi8-u", "koi8u"),
    ("windows-874", "cp874 tis620 thai"),
    ("macintosh", "macroman"),
    ("x-mac-cyrillic", "maccyrillic"),
    ("windows-1250", "1250"),
    ("windows-1251", "1251"),
    ("windows-1252", "1252"),
    ("iso-8859-13", "l7 latin7"),
    ("iso-8859-15", "l9 latin9"),
    ("iso-8859-16", "l10 latin10 iso885916"),
];

/// How a game file's characters are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coding {
    /// Each byte is the character of that number.
    Latin1,
    Other(&'static Encoding),
}

impl Coding {
    /// The coding that Python calls `name`, if grundy has it.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace('_', "-");
        let bare = name.replace(['-', '.'], "");
        let is_among = |names: &str| names.split(' ').any(|known| known == bare);
        // Python lets an editor's suffix follow these, as in `utf-8-unix`.
        let has_prefix = |prefix: &str| name.starts_with(&format!("{prefix}-"));
        if has_prefix("utf-8") {
            return Some(Self::Other(UTF_8));
        }
        if is_among(LATIN_1) || ["latin-1", "iso-8859-1", "iso-latin-1"].into_iter().any(has_prefix) {
            return Some(Self::Latin1);
        }
        let encoding = match ALIASES.iter().find(|(_, names)| is_among(names)) {
            Some((label, _)) => Encoding::for_label(label.as_bytes()),
            None => Encoding::for_label(name.as_bytes()).or_else(|| Encoding::for_label(bare.as_bytes())),
        };
        // The `coding` line was read as ASCII, so a coding that does not extend ASCII cannot be right.
        encoding.filter(|encoding| encoding.is_ascii_compatible()).map(Self::Other)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Latin1 => "Latin-1",
            Self::Other(encoding) => encoding.name(),
        }
    }

    /// The text, and whether some bytes were no text and became U+FFFD.
    pub fn decode(self, bytes: &[u8]) -> (Cow<'_, str>, bool) {
        match self {
            Self::Latin1 => (encoding_rs::mem::decode_latin1(bytes), false),
            Self::Other(encoding) => encoding.decode_with_bom_removal(bytes),
        }
    }

    /// The bytes of `text`, if the coding has all its characters.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        match self {
            Self::Latin1 => text.chars().map(|c| u8::try_from(c).ok()).collect(),
            // The library reads UTF-16, but does not write it.
            Self::Other(encoding) if encoding == UTF_16LE => {
                Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
            }
            Self::Other(encoding) if encoding == UTF_16BE => {
                Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
            }
            Self::Other(encoding) => {
                let (bytes, _, lacks_some) = encoding.encode(text);
                if lacks_some { None } else { Some(bytes.into_owned()) }
            }
        }
    }
}

/// Whether `name` is one such as `cp850`. The library lacks most of these, but they all extend ASCII.
pub fn is_dos_code_page(name: &str) -> bool {
    let digits = name.trim_start_matches(|letter: char| !letter.is_ascii_digit());
    matches!(digits.parse(), Ok(437 | 720..=863 | 865..=869))
}

/// Where a file names its coding: in a comment on line 1, or on line 2 if line 1 has no code.
pub fn declared(bytes: &[u8]) -> Option<Range<usize>> {
    let mut start = 0;
    for _ in 0..2 {
        let rest = &bytes[start..];
        let length = rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len());
        let line = &rest[..length];
        if line.trim_ascii().first().is_some_and(|first| *first != b'#') {
            return None;
        }
        if let Some(name) = name_in(line) {
            return Some(start + name.start..start + name.end);
        }
        let returns = run_length(&rest[length..], |byte| byte == b'\r');
        let is_fed = rest.get(length + returns) == Some(&b'\n');
        start += length + if is_fed { returns + 1 } else { returns.min(1) };
    }
    None
}

/// The first name in a comment that follows `coding:` or `coding=`.
fn name_in(comment: &[u8]) -> Option<Range<usize>> {
    for (at, window) in comment.windows(7).enumerate() {
        if window != b"coding:" && window != b"coding=" {
            continue;
        }
        let after = at + window.len();
        let start = after + run_length(&comment[after..], |byte| b" \t".contains(&byte));
        let length =
            run_length(&comment[start..], |byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
        if length > 0 {
            return Some(start..start + length);
        }
    }
    None
}

fn run_length(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| belongs(byte)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_is_found_where_python_looks() {
        for (text, expected) in [
            ("# -*- coding: gbk -*-\n", Some("gbk")),
            ("#!/usr/bin/python\r\n# vim: set fileencoding=cp1251 :\r\n", Some("cp1251")),
            ("\r \t#coding:\tkoi8_r\r", Some("koi8_r")),
            ("# coding: ? coding=l1", Some("l1")),
            ("x = 1\n# coding: gbk\n", None),
            ("x = 1  # coding: gbk\n", None),
            ("\n\n# coding: gbk\n", None),
            ("# coding : gbk\n", None),
            ("# CODING: gbk\n", None),
            ("", None),
        ] {
            assert_eq!(declared(text.as_bytes()).map(|name| &text[name]), expected, "{text:?}");
        }
    }

    #[test]
    fn names_mean_what_they_do_in_python() {
        for (name, expected) in [
            ("UTF_8", Some("UTF-8")),
            ("utf-8-sig", Some("UTF-8")),
            ("latin1", Some("Latin-1")),
            ("ISO-8859-1-unix", Some("Latin-1")),
            ("iso8859_15", Some("ISO-8859-15")),
            ("cp1252", Some("windows-1252")),
            ("Windows_1251", Some("windows-1251")),
            ("cp936", Some("GBK")),
            ("utf-16", None),
            ("cp437", None),
            ("hz-gb-2312", None),
        ] {
            assert_eq!(Coding::named(name).map(Coding::name), expected, "{name}");
        }
        assert!(ALIASES.iter().all(|(label, _)| Encoding::for_label(label.as_bytes()).is_some()));
    }
}
