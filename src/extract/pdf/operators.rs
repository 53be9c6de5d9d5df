//! Cuts a content stream into operators and their operands.
//!
//! lopdf's own parser gives up at the first fault, where viewers read on, and sets no bound on an
//! array. This one does as viewers do.

use lopdf::{Dictionary, Object};

use crate::extract::mail::transfer::hex_pair;

/// The most operands and items that one operator may have, and how deep they may nest.
const MAX_ITEMS: usize = 1 << 16;
const MAX_DEPTH: usize = 32;

pub struct Operators<'a> {
    rest: &'a [u8],
    /// Those of the operator that was returned last.
    pub operands: Vec<Object>,
    /// Some operands were dropped for being too many.
    pub overflowed: bool,
    items: usize,
}

enum Token<'a> {
    Operand(Object),
    Operator(&'a str),
    /// `]`, `>>`, or a stray delimiter.
    Close,
}

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0
}

fn is_regular(byte: u8) -> bool {
    !is_space(byte)
        && !matches!(byte, b'(' | b')' | b'<' | b'>' | b'[' | b']' | b'{' | b'}' | b'/' | b'%')
}

impl<'a> Operators<'a> {
    pub fn new(content: &'a [u8]) -> Self {
        Self { rest: content, operands: Vec::new(), overflowed: false, items: 0 }
    }

    /// Returns the next operator, and leaves its operands in `operands`.
    pub fn advance(&mut self) -> Option<&'a str> {
        self.operands.clear();
        self.items = 0;
        loop {
            match self.token(0)? {
                Token::Operand(operand) if self.has_room() => self.operands.push(operand),
                Token::Operator(operator) => {
                    if operator == "ID" {
                        self.skip_picture();
                    }
                    return Some(operator);
                }
                _ => {}
            }
        }
    }

    fn has_room(&mut self) -> bool {
        self.items += 1;
        self.overflowed |= self.items > MAX_ITEMS;
        self.items <= MAX_ITEMS
    }

    fn take_while(&mut self, test: impl Fn(u8) -> bool) -> &'a [u8] {
        let length = self.rest.iter().position(|&byte| !test(byte)).unwrap_or(self.rest.len());
        self.rest.split_off(..length).unwrap_or_default()
    }

    fn token(&mut self, depth: usize) -> Option<Token<'a>> {
        self.take_while(is_space);
        while self.rest.first() == Some(&b'%') {
            self.take_while(|byte| byte != b'\n' && byte != b'\r');
            self.take_while(is_space);
        }
        let word = self.take_while(is_regular);
        if !word.is_empty() {
            let word = std::str::from_utf8(word).unwrap_or("?");
            return Some(match word {
                "true" | "false" | "null" => Token::Operand(Object::Null),
                _ if word.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
                    Token::Operand(Object::Real(word.parse().unwrap_or(0.0)))
                }
                _ => Token::Operator(word),
            });
        }
        let opener = *self.rest.split_off_first()?;
        let doubled = matches!(opener, b'<' | b'>') && self.rest.first() == Some(&opener);
        self.rest = &self.rest[usize::from(doubled)..];
        Some(Token::Operand(match opener {
            b'/' => Object::Name(name(self.take_while(is_regular))),
            b'(' => Object::string_literal(self.string()),
            b'[' => Object::Array(self.items(depth)),
            b'<' if doubled => {
                let (mut items, mut dictionary) =
                    (self.items(depth).into_iter(), Dictionary::new());
                while let (Some(Object::Name(key)), Some(value)) = (items.next(), items.next()) {
                    dictionary.set(key, value);
                }
                Object::Dictionary(dictionary)
            }
            b'<' => {
                let digits = self.take_while(|byte| byte != b'>').iter();
                let digits: Vec<_> =
                    digits.filter_map(|&digit| char::from(digit).to_digit(16)).collect();
                self.rest.split_off_first();
                let byte = |pair: &[u32]| (pair[0] * 16 + pair.get(1).unwrap_or(&0)) as u8;
                Object::string_literal(digits.chunks(2).map(byte).collect::<Vec<_>>())
            }
            _ => return Some(Token::Close),
        }))
    }

    /// The items of an array or dictionary, up to its end.
    fn items(&mut self, depth: usize) -> Vec<Object> {
        let mut items = Vec::new();
        if depth == MAX_DEPTH {
            self.overflowed = true;
            return items;
        }
        loop {
            match self.token(depth + 1) {
                Some(Token::Operand(item)) if self.has_room() => items.push(item),
                Some(Token::Close) | None => return items,
                Some(_) => {}
            }
        }
    }

    fn string(&mut self) -> Vec<u8> {
        let (mut bytes, mut open) = (Vec::new(), 1_usize);
        while let Some(&byte) = self.rest.split_off_first() {
            open = open + usize::from(byte == b'(') - usize::from(byte == b')');
            match byte {
                _ if open == 0 => break,
                b'\\' => bytes.extend(self.escape()),
                _ => bytes.push(byte),
            }
        }
        bytes
    }

    fn escape(&mut self) -> Option<u8> {
        let octal = self.rest.iter().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
        let escape = self.rest.split_off(..octal.max(1))?;
        Some(match escape[0] {
            b'0'..=b'7' => escape.iter().fold(0, |code: u8, digit| code << 3 | (digit - b'0')),
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'b' => 8,
            b'f' => 12,
            b'\r' | b'\n' => {
                self.rest =
                    self.rest.strip_prefix(b"\n").filter(|_| escape == b"\r").unwrap_or(self.rest);
                return None;
            }
            byte => byte,
        })
    }

    /// Skips the data of an inline picture, which ends at an `EI` that has text after it.
    fn skip_picture(&mut self) {
        let data = self.rest;
        let end = memchr::memmem::find_iter(data, b"EI").find(|&at| {
            let after = &data[at + 2..data.len().min(at + 10)];
            after.first().is_none_or(|&byte| is_space(byte))
                && after.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
        });
        self.overflowed |= end.is_none();
        self.rest = &data[end.map_or(data.len(), |at| at + 2)..];
    }
}

/// Undoes the `#20` escapes of a name.
fn name(mut written: &[u8]) -> Vec<u8> {
    let mut name = Vec::with_capacity(written.len());
    while let Some(&byte) = written.split_off_first() {
        let escaped = hex_pair(written).filter(|_| byte == b'#');
        written = &written[if escaped.is_some() { 2 } else { 0 }..];
        name.push(escaped.unwrap_or(byte));
    }
    name
}
