//! Places from which deflated data can be unpacked without starting again at its first byte.
//!
//! A scan leaves a [`Landmark`] every few megabytes and hands it to the next message's origin. It can
//! be found for as long as somebody keeps that origin: the screen does, in memory and in its cache,
//! and `pf scan` does not, so its memory stays flat.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, LazyLock, Mutex, PoisonError, Weak};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Stamp;

/// One deflate stream: the file that it is in, as that is now, and its name there.
pub type StreamId = (Stamp, String);

/// The state of an inflater between two blocks.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub stream: StreamId,
    /// How many bytes have been read, and how many written.
    pub packed: u64,
    pub unpacked: u64,
    /// The unused bits of the last byte that was read, and their number.
    pub bits: (u8, u8),
    /// The last bytes that were written, to which the next blocks may refer.
    #[serde(serialize_with = "to_base64", deserialize_with = "from_base64")]
    pub window: Vec<u8>,
}

/// Keeps a [`Mark`] where [`last_before`] finds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Landmark(Arc<Mark>);

type Marks = BTreeMap<u64, Weak<Mark>>;

static KNOWN: LazyLock<Mutex<HashMap<StreamId, Marks>>> = LazyLock::new(Mutex::default);

impl Landmark {
    pub fn new(mark: Mark) -> Self {
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = known.entry(mark.stream.clone()).or_default().entry(mark.unpacked).or_default();
        let mark = slot.upgrade().unwrap_or_else(|| Arc::new(mark));
        *slot = Arc::downgrade(&mark);
        Self(mark)
    }
}

/// The last mark in `stream` that is not past `unpacked`.
pub fn last_before(stream: &StreamId, unpacked: u64) -> Option<Arc<Mark>> {
    let known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.get(stream)?.range(..=unpacked).rev().find_map(|(_, mark)| mark.upgrade())
}

impl Serialize for Landmark {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Landmark {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Mark::deserialize(deserializer).map(Self::new)
    }
}

fn to_base64<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&STANDARD.encode(bytes))
}

fn from_base64<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
