//! Unpacks a stream through its filters, within the budget, and keeps what came before a fault.

use std::borrow::Cow;
use std::io::Read;

use lopdf::filters::png;
use weezl::{BitOrder, LzwStatus, decode::Decoder};

use super::meter::Meter;
use super::object::{Node, Object};
use super::syntax::{hex, is_space};

/// What one filter costs.
const STEPS_TO_START: usize = 10_000;
const STEPS_FOR_A_PACKED_BYTE: usize = 15;
const STEPS_FOR_A_BYTE: usize = 3;

const DAMAGED: &str = "a PDF stream is damaged";
const UNKNOWN: &str = "a PDF stream has a filter that is not read";
const TOO_LARGE: &str = "a PDF stream unpacks to more than one message may hold";

/// The bytes stay held.
#[derive(Default)]
pub struct Unpacked {
    pub bytes: Vec<u8>,
    fault: Option<&'static str>,
}

impl Unpacked {
    pub fn is_whole(&self) -> bool {
        self.fault.is_none()
    }

    /// The bytes, with the loss listed if they are not all of the stream.
    pub fn or_lost(self, meter: &mut Meter) -> Vec<u8> {
        if let Some(fault) = self.fault {
            meter.lost(fault);
        }
        self.bytes
    }
}

/// Anything but a stream is empty. One that is too large is always listed as lost.
pub fn unpack(node: Node, meter: &mut Meter) -> Unpacked {
    unpack_first(node, usize::MAX, meter)
}

/// The same through only so many of its `filters`.
pub fn unpack_first(node: Node, filters: usize, meter: &mut Meter) -> Unpacked {
    let Object::Stream(stream) = node.object else { return Unpacked::default() };
    let mut data = Cow::Borrowed(node.file.data(stream, node.get("Length").integer()));
    let mut fault = None;
    if let Some(key) = &node.file.key {
        match key.decrypt_stream(node, stream.id, &data, meter) {
            Some(plain) => data = Cow::Owned(plain),
            None => fault = Some(DAMAGED),
        }
    }
    let settings = node.get("DecodeParms").or(node.get("DP"));
    for (index, filter) in node.get("Filter").or(node.get("F")).items().enumerate().take(filters) {
        if !meter.work(STEPS_TO_START + data.len() * STEPS_FOR_A_PACKED_BYTE) {
            return Unpacked::default();
        }
        let (room, mut plain) = (meter.reader.unpack_room(), Vec::new());
        let outcome = apply(filter.name(), settings.at(index), &data, room, &mut plain);
        if plain.len() > room {
            meter.lost(TOO_LARGE);
        }
        let predicts = settings.at(index).has("Predictor");
        meter.work(plain.len() * STEPS_FOR_A_BYTE * if predicts { 4 } else { 1 });
        plain.shrink_to_fit();
        (data, fault) = (Cow::Owned(plain), fault.or(outcome.err()));
    }
    if !(meter.work(200 + data.len()) && meter.hold(data.len())) {
        return Unpacked::default();
    }
    Unpacked { bytes: data.into_owned(), fault }
}

/// Stops soon after `plain` has outgrown `room`.
fn apply(
    filter: &[u8],
    settings: Node,
    data: &[u8],
    room: usize,
    plain: &mut Vec<u8>,
) -> Result<(), &'static str> {
    let sound = match filter {
        _ if data.iter().all(|byte| byte.is_ascii_whitespace()) => true,
        b"FlateDecode" | b"Fl" => inflate(data, room, plain) & predict(settings, plain),
        b"LZWDecode" | b"LZW" => lzw(data, settings, room, plain) & predict(settings, plain),
        b"ASCII85Decode" | b"A85" => ascii85(data, room, plain),
        b"RunLengthDecode" | b"RL" => run_length(data, room, plain),
        b"ASCIIHexDecode" | b"AHx" => {
            *plain = hex(data.split(|&byte| byte == b'>').next().unwrap_or_default());
            true
        }
        b"Crypt" => {
            plain.extend(data);
            true
        }
        _ => return Err(UNKNOWN),
    };
    if sound { Ok(()) } else { Err(DAMAGED) }
}

/// Viewers check no checksum, and do not mind a stream that has no last block.
fn inflate(data: &[u8], room: usize, plain: &mut Vec<u8>) -> bool {
    let [method, _flags, packed @ ..] = data.trim_ascii_start() else { return false };
    let outcome =
        flate2::bufread::DeflateDecoder::new(packed).take(room as u64 + 1).read_to_end(plain);
    let is_flushed = packed.trim_ascii_end().ends_with(&[0, 0, 0xff, 0xff]);
    method & 0x0f == 8 && (outcome.is_ok() || is_flushed && !plain.is_empty())
}

fn lzw(mut data: &[u8], settings: Node, room: usize, plain: &mut Vec<u8>) -> bool {
    let mut decoder = match settings.get("EarlyChange").integer() {
        Some(0) => Decoder::new(BitOrder::Msb, 8),
        _ => Decoder::with_tiff_size_switch(BitOrder::Msb, 8),
    };
    let mut buffer = [0; 4096];
    while plain.len() <= room {
        let step = decoder.decode_bytes(data, &mut buffer);
        data = &data[step.consumed_in..];
        plain.extend(&buffer[..step.consumed_out]);
        if !matches!(step.status, Ok(LzwStatus::Ok)) {
            return step.status.is_ok();
        }
    }
    true
}

fn ascii85(data: &[u8], room: usize, plain: &mut Vec<u8>) -> bool {
    let data = data.trim_ascii_start();
    let digits = data.strip_prefix(b"<~").unwrap_or(data).iter().take_while(|&&byte| byte != b'~');
    let bytes = |group: &[u8]| {
        let padded = group.iter().chain(&[84; 5]).take(5);
        padded
            .fold(0_u32, |sum, &digit| sum.wrapping_mul(85).wrapping_add(digit.into()))
            .to_be_bytes()
    };
    let mut group = Vec::new();
    for &digit in digits.filter(|&&byte| !is_space(byte)) {
        match digit {
            _ if plain.len() > room => break,
            b'z' if group.is_empty() => plain.extend([0; 4]),
            b'!'..=b'u' => group.push(digit - b'!'),
            _ => return false,
        }
        if group.len() == 5 {
            plain.extend(bytes(&group));
            group.clear();
        }
    }
    plain.extend(&bytes(&group)[..group.len().saturating_sub(1)]);
    true
}

fn run_length(mut data: &[u8], room: usize, plain: &mut Vec<u8>) -> bool {
    while let Some(&count) = data.split_off_first()
        && count != 128
        && plain.len() <= room
    {
        let count = usize::from(count);
        match data.split_off(..if count < 128 { count + 1 } else { 1 }) {
            Some(&[byte]) if count > 128 => plain.resize(plain.len() + 257 - count, byte),
            Some(run) => plain.extend(run),
            None => return false,
        }
    }
    true
}

/// Undoes a PNG or TIFF predictor in place.
fn predict(settings: Node, data: &mut Vec<u8>) -> bool {
    let setting = |key, usual| settings.get(key).integer().unwrap_or(usual);
    let depth = setting("BitsPerComponent", 8);
    let bits = setting("Colors", 1).saturating_mul(depth).max(1);
    let width = bits.saturating_mul(setting("Columns", 1)).div_ceil(8).clamp(1, data.len().max(1));
    match setting("Predictor", 1) {
        0 | 1 => true,
        2 => {
            for row in data.chunks_mut(width) {
                (bits.div_ceil(8)..row.len())
                    .for_each(|at| row[at] = row[at].wrapping_add(row[at - bits.div_ceil(8)]));
            }
            depth == 8
        }
        _ => {
            let (mut above, mut end) = (vec![0; width], 0);
            for start in (0..data.len()).step_by(width + 1) {
                let Ok(kind) = data[start].try_into() else { return false };
                let length = width.min(data.len() - start - 1);
                data.copy_within(start + 1..start + 1 + length, end);
                let row = &mut data[end..end + length];
                png::decode_row(kind, bits.div_ceil(8), &above[..length], row);
                above[..length].copy_from_slice(row);
                end += length;
            }
            data.truncate(end);
            true
        }
    }
}
