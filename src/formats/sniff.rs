//! The one sniffer: what a file is, by its content.
//!
//! [`Readable`] is a binary format with text in it, and [`Sealed`] one whose text, if it has any,
//! stays out of reach inside a message. A file can be crafted to pass for one of each.

use memchr::memmem;

use super::charset;

/// What a picture in a usual format is called.
pub const PICTURE: &str = "a picture";
/// How far into a file viewers look for the header of a PDF.
const PDF_HEADER_WITHIN: usize = 1024;
/// The object identifier of PKCS #7 with its tag and length, but for the last number.
const PKCS7: &[u8] = b"\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07";
const SIGNED: u8 = 2;
const ENVELOPED: u8 = 3;

/// The place of some bytes in a file, those bytes, and what they make it.
type Signature = (usize, &'static [u8], &'static str);

const ARCHIVES: &[Signature] = &[
    (0, b"\xfd7zXZ\0", "packed with xz"),
    (4, b"1AY&SY", "packed with bzip2"),
    (0, b"7z\xbc\xaf\x27\x1c", "a 7z archive"),
    (0, b"Rar!\x1a\x07", "a RAR archive"),
];

/// Mail stores, and the packers that mail servers use.
const STORES: &[Signature] = &[
    (0, b"\x5d\0\0\x80\0", "packed with LZMA"),
    (0, b"LZIP\x01", "packed with lzip"),
    (0, b"\x89LZO\0", "packed with lzop"),
    (0, b"\x04\x22\x4d\x18", "packed with lz4"),
    (0, b"\x02\x21\x4c\x18", "packed with lz4"),
    (0, b"Dovecot-LZ4\r", "packed with lz4"),
    (0, b"\x1f\x9d\x90", "packed with compress"),
    (0, b"MSCF\0\0\0\0", "a cabinet archive"),
    (0, b"07070100", "a cpio archive"),
    (0, b"CRYPTED\x03\x07", "mail that Dovecot has encrypted"),
    (0, b"BABYL OPTIONS:", "a Babyl mailbox"),
    (0, b"*mbx*\r\n", "a UW IMAP mbx mailbox"),
    (0, b":msg:0", "a UW IMAP mix mailbox"),
    (0, b"\xcf\xad\x12\xfe", "an Outlook Express .dbx store"),
    (0, b"JMF6\x03\0", "an Outlook Express .mbx store"),
    (0, b"\x1a\0\0\x04\0\0", "a Notes .nsf store"),
    (0, b"\x1a\0\0\x03\0\0", "a Notes .nsf store"),
    (0, b"\x20\x06\x79\x19", "a store of The Bat!"),
    (4, b"\xef\xcd\xab\x89", "an Exchange .edb store"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readable {
    Zip,
    Gzip,
    /// Microsoft's compound file: a `.msg`, or an Office file of before 2007.
    Compound,
    Tnef,
    Tar,
    Signed,
    Pdf,
    Rtf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sealed {
    /// These two are opened as mailboxes.
    Zstd,
    Pst,
    Archive(&'static str),
    Store(&'static str),
    Media(&'static str),
    Encrypted,
}

impl Readable {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        Some(match bytes {
            [b'P', b'K', 3, 4, ..] => Self::Zip,
            [0x1f, 0x8b, 8, ..] => Self::Gzip,
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Self::Compound,
            [0x78, 0x9f, 0x3e, 0x22, ..] => Self::Tnef,
            _ if is_tar(bytes) => Self::Tar,
            _ if pkcs7_type(bytes) == Some(SIGNED) => Self::Signed,
            _ if is_pdf(bytes) => Self::Pdf,
            _ if bytes.trim_ascii_start().starts_with(b"{\\rt") => Self::Rtf,
            _ => return None,
        })
    }
}

impl Sealed {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        let has = |at: usize, mark| bytes.get(at..).is_some_and(|rest| rest.starts_with(mark));
        let among = |signatures: &[Signature]| {
            signatures.iter().find(|(at, mark, _)| has(*at, *mark)).map(|(.., what)| *what)
        };
        Some(match bytes {
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            [b'!', b'B', b'D', b'N', _, _, _, _, b'S', b'M' | b'O', ..] => Self::Pst,
            _ if let Some(what) = among(ARCHIVES) => Self::Archive(what),
            _ if let Some(what) = among(STORES) => Self::Store(what),
            [0x89, b'P', b'N', b'G', ..]
            | [0xff, 0xd8, 0xff, ..]
            | [b'G', b'I', b'F', b'8', ..]
            | [b'B', b'M', _, _, _, _, 0, 0, ..]
            | [b'I', b'I', 42, 0, ..]
            | [b'M', b'M', 0, 42, ..] => Self::Media(PICTURE),
            _ if has(8, b"WEBP") => Self::Media(PICTURE),
            _ if has(0, b"RIFF") || has(0, b"ID3") || has(0, b"OggS") => {
                Self::Media("sound or video")
            }
            _ if has(4, b"ftyp") => Self::Media("a picture, sound or video"),
            _ if pkcs7_type(bytes) == Some(ENVELOPED) => Self::Encrypted,
            _ => return None,
        })
    }
}

/// Whether `bytes` start as one of the binary formats that are read.
pub fn has_signature(bytes: &[u8]) -> bool {
    Readable::of(bytes).is_some()
}

/// Whether `bytes` are a file that cannot be read as the text that it may claim to be.
pub fn is_file(bytes: &[u8]) -> bool {
    has_signature(bytes) || charset::is_binary(bytes)
}

/// What `bytes` are, if they start as a format that holds no plain sentences. A store may.
pub fn opaque_kind(bytes: &[u8]) -> Option<&'static str> {
    match Sealed::of(bytes)? {
        Sealed::Zstd | Sealed::Archive(_) => Some("an archive of a kind that is not read"),
        Sealed::Media(what) => Some(what),
        Sealed::Encrypted => Some("encrypted"),
        Sealed::Pst | Sealed::Store(_) => None,
    }
}

/// The oldest kind of tar header has nothing to go by but its checksum.
fn is_tar(bytes: &[u8]) -> bool {
    let Some(block) = bytes.first_chunk::<512>().filter(|block| block.contains(&0)) else {
        return false;
    };
    let blanked = block[..148].iter().chain(&[b' '; 8]).chain(&block[156..]);
    let sum: u32 = blanked.map(|&byte| u32::from(byte)).sum();
    block[257..].starts_with(b"ustar") && block[156..257].contains(&0)
        || tar::Header::from_byte_slice(block).cksum().is_ok_and(|given| given == sum)
}

/// Viewers accept junk before the header and after the end. Text that only speaks of the header has
/// no objects.
fn is_pdf(bytes: &[u8]) -> bool {
    let has = |word: &str| memmem::find(bytes, word.as_bytes()).is_some();
    bytes.starts_with(b"%PDF-")
        || memmem::find(&bytes[..bytes.len().min(PDF_HEADER_WITHIN)], b"%PDF-").is_some()
            && (bytes.trim_ascii_end().ends_with(b"%%EOF") || has("endstream") && has("/Root"))
}

fn pkcs7_type(bytes: &[u8]) -> Option<u8> {
    let [0x30, length, rest @ ..] = bytes else { return None };
    let more = usize::from(length.saturating_sub(0x80));
    rest.get(more..)?.strip_prefix(PKCS7)?.first().copied()
}
