//! The list of messages: every row, the ones that are shown, their order, and the selection.
//!
//! Counts are kept up to date as rows arrive, so drawing never walks the whole list.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use crate::detect::Verdict;
use crate::mailbox::Gap;
use crate::report::{Coverage, Partial};
use crate::triage::{Cached, Campaign, Filter, Hits, Row, Store, campaigns};

pub const FLAGGED: &str = "verdict:block,review";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Worst,
    Newest,
    Oldest,
    Sender,
    Subject,
}

impl Order {
    /// Its name, and the order that follows it.
    pub fn describe(self) -> (&'static str, Self) {
        match self {
            Self::Worst => ("worst first", Self::Newest),
            Self::Newest => ("newest first", Self::Oldest),
            Self::Oldest => ("oldest first", Self::Sender),
            Self::Sender => ("by sender", Self::Subject),
            Self::Subject => ("by subject", Self::Worst),
        }
    }

    fn compare(self, a: &Row, b: &Row) -> Ordering {
        let lower = |a: &str, b: &str| {
            a.chars().flat_map(char::to_lowercase).cmp(b.chars().flat_map(char::to_lowercase))
        };
        let first = match self {
            Self::Worst => (b.verdict, b.score).cmp(&(a.verdict, a.score)),
            Self::Newest => Ordering::Equal,
            Self::Oldest => a.timestamp.cmp(&b.timestamp),
            Self::Sender => lower(a.sender_name(), b.sender_name()),
            Self::Subject => lower(&a.subject, &b.subject),
        };
        first.then(Reverse(a.timestamp).cmp(&Reverse(b.timestamp)))
    }
}

#[derive(Debug, Default)]
pub struct List {
    /// In the order of the scan. Everything else holds indexes into this.
    pub rows: Vec<Arc<Cached>>,
    pub coverage: Coverage,
    /// They are from more than one mailbox.
    pub is_mixed: bool,
    pub flagged: Vec<usize>,
    pub triaged: usize,
    pub campaigns: Vec<Campaign>,
    campaign_sizes: HashMap<usize, usize>,

    pub query: String,
    pub filter: Filter,
    /// Counts the changes that call for a new search.
    pub revision: usize,
    /// The rows whose text holds some of the filter's words.
    hits: HashMap<usize, Hits>,
    /// The one campaign or trail that is listed.
    pub scope: Option<Campaign>,
    pub order: Order,
    pub shown: Vec<usize>,

    /// A place in `shown`. It is empty until the reviewer or the end of the scan sets it.
    pub cursor: Option<usize>,
    /// The first place in `shown` that is on screen.
    pub top: usize,
    pub picked: BTreeSet<usize>,
}

impl List {
    pub fn row(&self, index: usize) -> &Row {
        &self.rows[index].row
    }

    pub fn selected(&self) -> Option<usize> {
        self.shown.get(self.cursor?).copied()
    }

    /// What a mark applies to: the picked rows, or else the selected one.
    pub fn targets(&self) -> Vec<usize> {
        if self.picked.is_empty() {
            self.selected().into_iter().collect()
        } else {
            self.picked.iter().copied().collect()
        }
    }

    /// What is saved as evidence: the picked rows, or else all that are listed.
    pub fn chosen(&self) -> Vec<usize> {
        if self.picked.is_empty() { self.shown.clone() } else { self.targets() }
    }

    pub fn rows_at(&self, indexes: Vec<usize>) -> Vec<Arc<Cached>> {
        indexes.into_iter().map(|index| Arc::clone(&self.rows[index])).collect()
    }

    pub fn add(&mut self, results: Vec<Result<Arc<Cached>, Gap>>, store: &Store) {
        let (selected, listed) = (self.selected(), self.shown.len());
        for result in results {
            let cached = match result {
                Ok(cached) => cached,
                Err(gap) => {
                    self.coverage.add_gap(gap);
                    continue;
                }
            };
            let index = self.rows.len();
            let partial = |unread| Partial { locator: cached.row.origin.locator.clone(), unread };
            let Row { verdict, excused, unread, .. } = &cached.row;
            self.coverage.add_message(*verdict, *excused as usize, unread.clone().map(partial));
            self.coverage.totals.with_pictures += usize::from(cached.row.has_unread_pictures);
            self.coverage.totals.count_opinion(None, cached.row.judge.as_deref());
            if cached.row.is_flagged() {
                self.flagged.push(index);
                self.triaged += usize::from(store.get(&cached.row).is_some());
            }
            let first = self.rows.first().unwrap_or(&cached);
            self.is_mixed |= first.row.origin.mailbox != cached.row.origin.mailbox;
            self.rows.push(cached);
            if self.passes(index, store) {
                self.shown.push(index);
            }
        }
        if self.shown.len() > listed {
            self.sort(selected);
        }
    }

    /// Takes in another scan of the same mail. Each message keeps its index, and so its selection.
    pub fn renew(&mut self, results: Vec<Result<Arc<Cached>, Gap>>, store: &Store) {
        let mut places: HashMap<[u64; 2], Vec<usize>> = HashMap::default();
        for (index, old) in self.rows.iter().enumerate().rev() {
            places.entry(old.digest).or_default().push(index);
        }
        let (selected, cursor) = (self.selected(), self.cursor.take());
        let mut all: Vec<_> = self.rows.drain(..).map(Ok).collect();
        for result in results {
            match result.as_ref().ok().and_then(|new| places.get_mut(&new.digest)?.pop()) {
                Some(index) => all[index] = result,
                None => all.push(result),
            }
        }
        (self.coverage, self.flagged, self.triaged, self.shown) = Default::default();
        self.revision += 1;
        self.add(all, store);
        let picked = std::mem::take(&mut self.picked);
        self.picked = picked.into_iter().filter(|index| self.passes(*index, store)).collect();
        self.cursor = self.shown.iter().position(|index| Some(*index) == selected).or(cursor);
        self.step(0);
    }

    /// Takes in what the judge, or the reading of its pictures, made of some rows. Neither lowers a verdict.
    pub fn replace(&mut self, rows: Vec<(usize, Arc<Cached>)>, store: &Store) {
        let mut has_moved = false;
        for (index, new) in rows {
            if new.row.verdict < self.row(index).verdict {
                continue;
            }
            let was_listed = self.passes(index, store);
            let old = std::mem::replace(&mut self.rows[index], Arc::clone(&new));
            let (old, new, coverage) = (&old.row, &new.row, &mut self.coverage);
            coverage.totals.count_opinion(old.judge.as_deref(), new.judge.as_deref());
            if old.unread != new.unread {
                coverage.change_partial(&new.origin.locator, old.unread.is_some(), &new.unread);
            }
            if let (true, Err(place)) = (new.is_flagged(), self.flagged.binary_search(&index)) {
                self.flagged.insert(place, index);
            }
            let totals = &mut coverage.totals;
            let change = |count: &mut usize, test: fn(&Row) -> bool| {
                *count = *count + usize::from(test(new)) - usize::from(test(old));
            };
            change(&mut totals.review, |row| row.verdict == Verdict::Review);
            change(&mut totals.block, |row| row.verdict == Verdict::Block);
            change(&mut totals.with_pictures, |row| row.has_unread_pictures);
            has_moved |= old.found != new.found || was_listed != self.passes(index, store);
        }
        if has_moved {
            self.count_triaged(store);
            self.refilter(store);
        }
    }

    pub fn add_hits(&mut self, hits: impl Iterator<Item = (usize, Hits)>, store: &Store) {
        let known = self.hits.len();
        self.hits.extend(hits.filter(|(_, hits)| *hits != Hits::default()));
        if self.hits.len() > known {
            self.refilter(store);
        }
    }

    pub fn is_in_scope(&self, index: usize) -> bool {
        self.scope.as_ref().is_none_or(|campaign| campaign.members.binary_search(&index).is_ok())
    }

    fn passes(&self, index: usize, store: &Store) -> bool {
        let (row, hits) = (self.row(index), self.hits.get(&index).copied().unwrap_or_default());
        self.is_in_scope(index) && self.filter.matches(row, store.judgement(row), hits)
    }

    /// Sorts, and keeps `selected` on the same line of the screen.
    fn sort(&mut self, selected: Option<usize>) {
        let (rows, order) = (&self.rows, self.order);
        let compare =
            |a: &usize, b: &usize| order.compare(&rows[*a].row, &rows[*b].row).then(a.cmp(b));
        self.shown.sort_by(compare);
        if let (Some(selected), Some(cursor)) = (selected, self.cursor) {
            let (Ok(place) | Err(place)) =
                self.shown.binary_search_by(|other| compare(other, &selected));
            self.top = (self.top + place).saturating_sub(cursor);
            self.cursor = Some(place.min(self.shown.len().saturating_sub(1)));
        }
    }

    fn refilter(&mut self, store: &Store) {
        let selected = self.selected();
        self.shown = (0..self.rows.len()).filter(|index| self.passes(*index, store)).collect();
        self.sort(selected);
    }

    /// Lists what `filter` matches, within `scope`. A selection that is no longer listed goes to the top.
    pub fn show(&mut self, query: &str, filter: Filter, scope: Option<Campaign>, store: &Store) {
        let selected = self.selected();
        (self.query, self.filter, self.scope) = (query.trim().into(), filter, scope);
        (self.revision, self.hits) = (self.revision + 1, HashMap::default());
        self.picked.clear();
        self.refilter(store);
        if self.cursor.is_some() && self.selected() != selected {
            (self.cursor, self.top) = (Some(0), 0);
        }
    }

    /// Like [`show`](Self::show), for a query of our own.
    pub fn show_query(&mut self, query: &str, store: &Store) {
        self.show(query, query.parse().unwrap_or_default(), None, store);
    }

    pub fn next_order(&mut self) {
        self.order = self.order.describe().1;
        self.sort(None);
        (self.cursor, self.top) = (Some(0), 0);
    }

    /// Selects a row, and lists everything if the filter hides it.
    pub fn reveal(&mut self, index: usize, store: &Store) {
        if !self.shown.contains(&index) {
            self.show_query("", store);
        }
        self.cursor = self.shown.iter().position(|shown| *shown == index);
    }

    pub fn step(&mut self, by: isize) {
        let next = self.cursor.map_or(if by == isize::MAX { usize::MAX } else { 0 }, |at| {
            at.saturating_add_signed(by)
        });
        self.cursor = Some(next.min(self.shown.len().saturating_sub(1)));
    }

    fn count_triaged(&mut self, store: &Store) {
        self.triaged =
            self.flagged.iter().filter(|index| store.get(self.row(**index)).is_some()).count();
    }

    pub fn marks_changed(&mut self, store: &Store) {
        self.count_triaged(store);
        if self.filter.uses_marks() {
            self.refilter(store);
        }
    }

    pub fn find_campaigns(&mut self) {
        self.campaigns = campaigns(self.flagged.iter().map(|index| (*index, self.row(*index))));
        let sizes = self
            .campaigns
            .iter()
            .flat_map(|c| c.members.iter().map(|index| (*index, c.members.len())));
        self.campaign_sizes = sizes.collect();
    }

    pub fn campaign_size(&self, index: usize) -> Option<usize> {
        self.campaign_sizes.get(&index).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detect::Verdict;

    fn rows(scores: &[u32]) -> Vec<Result<Arc<Cached>, Gap>> {
        let row = |score: &u32| Row { score: *score, verdict: Verdict::Review, ..Row::default() };
        scores
            .iter()
            .map(|score| Ok(Arc::new(Cached { row: row(score), stamp: None, digest: [0; 2] })))
            .collect()
    }

    #[test]
    fn new_rows_go_worst_first_and_leave_the_selection_where_it_is() {
        let (mut list, store) = (List::default(), Store::default());
        list.add(rows(&[30, 40]), &store);
        list.step(isize::MAX);
        list.add(rows(&[45, 25, 35]), &store);
        assert_eq!(list.shown, [2, 1, 4, 0, 3]);
        assert_eq!((list.selected(), list.cursor.unwrap() - list.top), (Some(0), 1));
    }
}
