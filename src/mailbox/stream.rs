//! Bytes that can be looked at before they are taken, and skipped cheaply.
//!
//! A [`Stream`] buffers a [`Source`]. Containers stack: an mbox in a tar file in a gzip file is three
//! streams, each the source of the next. A skip goes down the stack, so that it becomes a seek in a
//! file, or a jump to a landmark in deflated data.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek};

const CHUNK: usize = 1 << 16;

/// What a [`Stream`] reads.
pub trait Source: Read {
    /// Passes over `count` bytes, or fails if there are fewer.
    fn skip(&mut self, count: u64) -> io::Result<()> {
        discard(self, count)
    }
}

pub fn discard(source: &mut (impl Read + ?Sized), count: u64) -> io::Result<()> {
    if io::copy(&mut source.take(count), &mut io::sink())? < count {
        return Err(cut_off());
    }
    Ok(())
}

pub fn cut_off() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, "it is cut off")
}

impl Source for &File {
    fn skip(&mut self, count: u64) -> io::Result<()> {
        match i64::try_from(count).map(|count| self.seek_relative(count)) {
            Ok(Ok(())) => Ok(()),
            _ => discard(self, count),
        }
    }
}

impl Source for io::Stdin {}

impl<S: Source> Source for &mut S {
    fn skip(&mut self, count: u64) -> io::Result<()> {
        (**self).skip(count)
    }
}

/// The next so many bytes of a source, which must all be there.
pub struct Exactly<S> {
    pub source: S,
    pub left: u64,
}

impl<S: Source> Read for Exactly<S> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let most = out.len().min(self.left.try_into().unwrap_or(usize::MAX));
        if most == 0 {
            return Ok(0);
        }
        let length = self.source.read(&mut out[..most])?;
        self.left -= length as u64;
        if length == 0 { Err(cut_off()) } else { Ok(length) }
    }
}

impl<S: Source> Source for Exactly<S> {
    fn skip(&mut self, count: u64) -> io::Result<()> {
        self.left = self.left.checked_sub(count).ok_or_else(cut_off)?;
        self.source.skip(count)
    }
}

#[derive(Default)]
pub struct Stream<'a> {
    /// `None` once it has ended or failed.
    source: Option<Box<dyn Source + 'a>>,
    /// `buffer[start..end]` has been read and not yet taken.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    position: u64,
    /// Held back until the bytes before it have been taken.
    error: Option<io::Error>,
}

impl<'a> Stream<'a> {
    pub fn new(source: impl Source + 'a) -> Self {
        Self { source: Some(Box::new(source)), ..Self::default() }
    }

    pub fn of(bytes: Vec<u8>) -> Self {
        Self { end: bytes.len(), buffer: bytes, ..Self::default() }
    }

    /// Reads a source that should hold `size` bytes in one go, where that is little.
    pub fn sized(source: impl Source + 'a, size: u64) -> Self {
        let mut stream = Self::new(source);
        stream.buffer = vec![0; if size < 1 << 20 { size as usize + 1 } else { CHUNK }];
        stream
    }

    /// How many bytes have been taken.
    pub fn position(&self) -> u64 {
        self.position
    }

    /// At least the next `wanted` bytes, unless the source ends or fails first.
    pub fn peek(&mut self, wanted: usize) -> &[u8] {
        while self.end - self.start < wanted
            && let Some(source) = &mut self.source
        {
            if self.end == self.buffer.len() {
                self.buffer.copy_within(self.start..self.end, 0);
                (self.start, self.end) = (0, self.end - self.start);
                if self.end * 2 >= self.buffer.len() {
                    let size = (self.end + self.end.min(16 << 20)).max(CHUNK);
                    self.buffer.resize(size.max(self.buffer.len()), 0);
                }
            }
            match source.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.source = None,
                Ok(length) => self.end += length,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.source, self.error) = (None, Some(error)),
            }
        }
        &self.buffer[self.start..self.end]
    }

    /// Takes the next `N` bytes.
    pub fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let bytes = self.peek(N).first_chunk().copied();
        let bytes = bytes.ok_or_else(|| self.error.take().unwrap_or_else(cut_off))?;
        self.consume(N);
        Ok(bytes)
    }

    /// Takes the next `length` bytes.
    pub fn bytes(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let bytes = self.peek(length).get(..length).map(<[u8]>::to_vec);
        let bytes = bytes.ok_or_else(|| self.error.take().unwrap_or_else(cut_off))?;
        self.consume(length);
        Ok(bytes)
    }

    /// Takes the rest, up to `most` bytes, and drops whatever follows.
    pub fn rest(&mut self, most: usize) -> Vec<u8> {
        let length = self.peek(most).len().min(most);
        let mut bytes = std::mem::take(&mut self.buffer);
        bytes.truncate(self.start + length);
        bytes.drain(..self.start);
        (self.source, self.start, self.end) = (None, 0, 0);
        bytes
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// The error that ended the source, if one did.
    pub fn check(&mut self) -> io::Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }
}

impl BufRead for Stream<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.peek(1).is_empty() {
            self.check()?;
        }
        Ok(self.peek(0))
    }

    fn consume(&mut self, count: usize) {
        self.start += count;
        self.position += count as u64;
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(out)?;
        self.consume(length);
        Ok(length)
    }
}

impl Source for Stream<'_> {
    fn skip(&mut self, count: u64) -> io::Result<()> {
        let buffered = count.min((self.end - self.start) as u64);
        self.consume(buffered as usize);
        let left = count - buffered;
        match &mut self.source {
            _ if left == 0 => {}
            Some(source) => source.skip(left)?,
            None => return Err(self.error.take().unwrap_or_else(cut_off)),
        }
        self.position = self.position.saturating_add(left);
        Ok(())
    }
}
