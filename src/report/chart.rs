//! Flagged mail over time, as bars.

use mail_parser::DateTime;

const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const DAY: i64 = 86_400;
const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// `12 Dec 2026`, in UTC.
pub fn day(timestamp: i64) -> String {
    let date = DateTime::from_timestamp(timestamp);
    let month = MONTHS.get(usize::from(date.month).wrapping_sub(1)).unwrap_or(&"?");
    format!("{:02} {month} {}", date.day, date.year)
}

/// The days from `first` to `last`, or the one day that holds both.
pub fn period((first, last): (i64, i64)) -> String {
    let (first, last) = (day(first), day(last));
    if first == last { first } else { format!("{first} to {last}") }
}

#[derive(Debug, Default)]
pub struct Chart {
    pub counts: Vec<usize>,
    pub first: i64,
    pub last: i64,
    pub days_per_bar: i64,
}

impl Chart {
    /// At most `most` bars of whole days. A sender can forge a date, so the earliest and latest
    /// hundredth go into the bars at the two ends.
    pub fn new(mut timestamps: Vec<i64>, most: usize) -> Self {
        timestamps.sort_unstable();
        let spare = timestamps.len() / 100;
        let (Some(&first), Some(&last)) =
            (timestamps.get(spare), timestamps.iter().rev().nth(spare))
        else {
            return Self::default();
        };
        let days = |time: i64| time.clamp(first, last).div_euclid(DAY) - first.div_euclid(DAY);
        let days_per_bar = days(last) / most.max(1) as i64 + 1;
        let mut counts = vec![0; (days(last) / days_per_bar) as usize + 1];
        for time in timestamps {
            counts[(days(time) / days_per_bar) as usize] += 1;
        }
        Self { counts, first, last, days_per_bar }
    }

    pub fn highest(&self) -> usize {
        self.counts.iter().copied().max().unwrap_or_default()
    }

    /// The bars as `height` rows of text, each `thickness` cells wide.
    pub fn rows(&self, height: usize, thickness: usize) -> Vec<String> {
        let eighths = |count: &usize| (count * height * 8).div_ceil(self.highest().max(1));
        let row = |level: usize| {
            let bars = self
                .counts
                .iter()
                .map(|count| BARS[eighths(count).saturating_sub(level * 8).min(8)]);
            bars.flat_map(|bar| std::iter::repeat_n(bar, thickness)).collect()
        };
        (0..height).rev().map(row).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_share_bars_when_there_are_too_many() {
        let chart = Chart::new([0, 1, 1, 1, 5].map(|day| day * DAY).into(), 3);
        assert_eq!((chart.days_per_bar, chart.rows(1, 1)), (2, vec!["█ ▂".to_owned()]));
    }
}
