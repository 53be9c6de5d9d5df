//! Colours, and whether ink of one can be made out on paper of another. Every carrier asks here.

use std::fmt;

use super::writer::Hiding;
use crate::text::Concealment;

/// Below this distance, out of 255, text cannot be read: `#eee` on white is 17.
const UNREADABLE: f32 = 20.0;
/// Below this one it depends on the screen and the eye.
const FAINT: f32 = 30.0;

/// Red, green, blue and alpha in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rgba(pub [u8; 4]);

impl Rgba {
    pub const BLACK: Self = Self::hex(0);
    pub const WHITE: Self = Self::hex(0xff_ffff);
    pub const CLEAR: Self = Self([0; 4]);

    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue, 255])
    }

    /// From `rrggbb`, with or without a `#` or two digits of alpha before it.
    pub fn from_digits(digits: &str) -> Option<Self> {
        let digits = digits.trim_start_matches('#');
        u32::from_str_radix(digits, 16)
            .ok()
            .filter(|_| matches!(digits.len(), 6 | 8))
            .map(Self::hex)
    }

    /// From channels that run from 0 to 1.
    pub fn from_shares(channels: [f32; 4]) -> Self {
        Self(channels.map(|channel| (channel * 255.0 + 0.5) as u8))
    }

    pub fn shares(self) -> [f32; 4] {
        self.0.map(|channel| f32::from(channel) / 255.0)
    }

    pub fn alpha(self) -> u8 {
        self.0[3]
    }

    pub fn faded(self, opacity: f32) -> Self {
        let [red, green, blue, alpha] = self.0;
        Self([red, green, blue, (f32::from(alpha) * opacity.min(1.0)) as u8])
    }

    /// What is seen when this is painted on the opaque colour `under`.
    pub fn over(self, under: Self) -> Self {
        let alpha = u32::from(self.alpha());
        let mix = |at: usize| {
            ((u32::from(self.0[at]) * alpha + u32::from(under.0[at]) * (255 - alpha)) / 255) as u8
        };
        Self([mix(0), mix(1), mix(2), 255])
    }

    /// How far this ink stands out from `paper`, from 0 to 255. The eye weighs green most.
    pub fn contrast(self, paper: Self) -> f32 {
        let square = |at: usize| (f32::from(self.0[at]) - f32::from(paper.0[at])).powi(2);
        (0.3 * square(0) + 0.59 * square(1) + 0.11 * square(2)).sqrt() * f32::from(self.alpha())
            / 255.0
    }

    /// Why this ink cannot be read on `paper`, if it cannot.
    pub fn lost_on(self, paper: Self, concealment: Concealment) -> Option<Hiding> {
        let contrast = self.contrast(paper);
        (contrast < FAINT).then(|| {
            let hiding = match self.alpha() {
                0..20 => Hiding::new(concealment, "transparent text"),
                _ => Hiding::new(concealment, format!("{} on {paper}", self.over(paper))),
            };
            if contrast < UNREADABLE { hiding } else { hiding.uncertain() }.taking_room()
        })
    }
}

impl fmt::Display for Rgba {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue, _] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}
