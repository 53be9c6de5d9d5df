//! Zip, gzip and tar. A zip that is an office document is handed to [`office`].
//!
//! Sizes in headers are never believed: everything is unpacked against the [`Reader`]'s budget.

use std::io::{Cursor, Read};

use super::carrier::{self, Label};
use super::office;
use super::reader::{Place, Reader};
use crate::text::Role;

/// A file in an archive.
pub struct Member {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub fn ends_like_zip(bytes: &[u8]) -> bool {
    bytes.len().checked_sub(22).is_some_and(|at| bytes[at..].starts_with(b"PK\x05\x06"))
}

pub fn read_zip(bytes: &[u8], place: &Place, reader: &mut Reader) {
    let mut notes = String::new();
    let members = match zip::ZipArchive::new(Cursor::new(bytes)) {
        Ok(zip) => listed_members(zip, &mut notes, place, reader),
        Err(_) => {
            reader.lost(place, "the zip file is damaged");
            salvaged_members(bytes, place, reader)
        }
    };
    if office::is_document(&members) {
        office::read(&members, place, reader);
    } else {
        for Member { name, bytes } in members {
            notes.extend([&name, "\n"]);
            carrier::read(&bytes, Label::default(), &place.file(&name), reader);
        }
    }
    reader.add_text(&place.piece("file names", Role::Header), notes, None);
}

/// Unpacks the files that the directory lists, and adds to `notes` what else it says.
fn listed_members(
    mut zip: zip::ZipArchive<Cursor<&[u8]>>,
    notes: &mut String,
    place: &Place,
    reader: &mut Reader,
) -> Vec<Member> {
    let mut note = |text: &str| notes.extend([text, "\n"].into_iter().filter(|_| !text.is_empty()));
    note(&super::decode_text(zip.comment()));
    let mut members = Vec::new();
    for index in 0..zip.len() {
        if !reader.admit_member(place) {
            break;
        }
        let Ok(file) = zip.by_index_raw(index) else {
            reader.lost(place, "the zip file is damaged");
            continue;
        };
        let (name, encrypted) =
            (super::decode_text(file.name_raw()).into_owned(), file.encrypted());
        note(file.comment());
        drop(file);
        match zip.by_index(index) {
            Ok(file) => {
                members.push(Member { bytes: reader.unpack(file, &place.file(&name)), name });
                continue;
            }
            Err(_) if encrypted => reader.opaque(&place.file(&name), "encrypted"),
            Err(_) => reader.lost(&place.file(&name), "packed in a way that is not read"),
        }
        note(&name);
    }
    members
}

/// The files at the start of a zip whose directory is missing.
fn salvaged_members(mut bytes: &[u8], place: &Place, reader: &mut Reader) -> Vec<Member> {
    let mut members = Vec::new();
    while let Some(header) =
        bytes.first_chunk::<30>().filter(|header| header.starts_with(b"PK\x03\x04"))
        && let field = (|at: usize| usize::from(u16::from_le_bytes([header[at], header[at + 1]])))
        && let Some((names, data)) = bytes[30..].split_at_checked(field(26) + field(28))
        && reader.admit_member(place)
    {
        let name = super::decode_text(&names[..field(26)]).into_owned();
        let (unpacked, used) = if field(8) == 8 {
            let mut inflater = flate2::bufread::DeflateDecoder::new(data);
            (reader.unpack(&mut inflater, place), inflater.total_in() as usize)
        } else {
            let size = (field(18) | field(20) << 16).min(data.len());
            (reader.unpack(&data[..size], place), size)
        };
        members.push(Member { name, bytes: unpacked });
        let rest = data.get(used..).unwrap_or_default();
        bytes = &rest[memchr::memmem::find(rest, b"PK\x03\x04").unwrap_or(rest.len())..];
    }
    members
}

pub fn read_gzip(bytes: &[u8], place: &Place, reader: &mut Reader) {
    let unpacked = reader.unpack(flate2::bufread::MultiGzDecoder::new(bytes).by_ref(), place);
    carrier::read(&unpacked, Label::default(), place, reader);
}

pub fn read_tar(mut bytes: &[u8], place: &Place, reader: &mut Reader) {
    let field = |bytes: &[u8]| {
        super::decode_text(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
    };
    let mut names = String::new();
    while let Some((header, rest)) = bytes.split_first_chunk::<512>()
        && header[0] != 0
        && reader.admit_member(place)
    {
        let name = field(&header[..100]);
        let size = usize::from_str_radix(field(&header[124..136]).trim(), 8).unwrap_or(usize::MAX);
        if size > rest.len() {
            reader.lost(place, "the tar file is damaged");
        }
        let size = size.min(rest.len());
        carrier::read(&rest[..size], Label::default(), &place.file(&name), reader);
        names.extend([&name, "\n"]);
        bytes = rest.get(size.next_multiple_of(512)..).unwrap_or_default();
    }
    if bytes.iter().any(|&byte| byte != 0) {
        reader.lost(place, "the tar file goes on past its end");
    }
    reader.add_text(&place.piece("file names", Role::Header), names, None);
}
