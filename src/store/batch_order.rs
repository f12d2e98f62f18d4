//! Which batches come before another, for the checks that look back.
//!
//! They are ordered by name, with numbers by their value. Where names spell a date so that they do not sort by it,
//! as `31.12.2026` does, they are ordered by that date.

use super::name_day::{Day, LAYOUTS, NameDay};
use crate::model::BatchName;
use std::cmp::Reverse;

/// What comes before a batch.
#[derive(Debug)]
pub struct Preceding<T> {
    /// Nearest first.
    pub items: Vec<T>,
    /// A batch that may be the nearest, if the names do not tell.
    pub unclear: Option<BatchName>,
}

pub(super) struct Entry {
    pub day: Option<NameDay>,
    pub key: Vec<u8>,
}

impl Entry {
    pub fn of(batch: &BatchName) -> Self {
        let mut name = batch.name().to_ascii_lowercase();
        let day = NameDay::of(&name);
        if let Some(NameDay::YearFirst([year, month, day], place)) = &day {
            name.replace_range(place.clone(), &format!("{year}-{month}-{day}-"));
        }

        let mut key = Vec::new();
        for run in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
            let zeros = run.iter().take_while(|&&byte| byte == b'0').count();
            if run[0].is_ascii_digit() {
                key.extend([b'0', (run.len() - zeros) as u8]);
            }
            key.extend(&run[zeros..]);
        }
        key.push(0);
        key.extend(batch.name().to_ascii_lowercase().bytes());
        Self { day, key }
    }

    pub fn read(&self, layout: usize) -> Option<Day> {
        self.day.as_ref().map(|day| day.read(layout))
    }
}

/// Those of `others` that come before `own`. The answer depends on nothing but these names.
pub(super) fn preceding<T>(own: &BatchName, others: Vec<T>, name: fn(&T) -> &BatchName) -> Preceding<T> {
    let own = Entry::of(own);
    let entries: Vec<Entry> = others.iter().map(|it| Entry::of(name(it))).collect();
    let (places, unclear) = places_before(&own, &entries);
    let unclear = unclear.map(|at| name(&others[at]).clone());
    let mut others: Vec<Option<T>> = others.into_iter().map(Some).collect();
    Preceding { items: places.into_iter().filter_map(|at| others[at].take()).collect(), unclear }
}

pub fn any_precedes(own: &BatchName, others: Vec<BatchName>) -> bool {
    !preceding(own, others, |it| it).items.is_empty()
}

/// All of a dataset's batches, earliest first.
pub fn sort_batches<T>(batches: Vec<T>, name: fn(&T) -> &BatchName) -> Vec<T> {
    let mut entries: Vec<(Entry, T)> = batches.into_iter().map(|it| (Entry::of(name(&it)), it)).collect();
    let days: Vec<&NameDay> = entries.iter().filter_map(|(it, _)| it.day.as_ref()).collect();
    let sorts_by_name = days.iter().all(|day| matches!(day, NameDay::YearFirst(..)));
    let layout = if sorts_by_name { None } else { likely_layouts(&days).first().copied() };
    entries.sort_by_cached_key(|(it, _)| (layout.and_then(|layout| it.read(layout)), it.key.clone()));
    entries.into_iter().map(|(_, it)| it).collect()
}

fn places_before(own: &Entry, others: &[Entry]) -> (Vec<usize>, Option<usize>) {
    let days: Vec<&NameDay> = others.iter().chain([own]).filter_map(|it| it.day.as_ref()).collect();
    if own.day.is_none() || days.iter().all(|day| matches!(day, NameDay::YearFirst(..))) {
        let places = before(own, others, |_| None);
        // The words around the date may have changed, or may name a series of its own.
        let earlier_day = others.iter().rposition(|it| it.day.is_some() && it.read(0) < own.read(0));
        let unclear = earlier_day.filter(|_| places.is_empty());
        return (places, unclear);
    }

    let mut orders = likely_layouts(&days).into_iter().map(|layout| before(own, others, |it| it.read(layout)));
    let places = orders.next().unwrap_or_default();
    let rival = orders.find(|other| other.first() != places.first());
    let unclear = rival.and_then(|other| other.first().or(places.first()).copied());
    (places, unclear)
}

/// By day and then by name, nearest first. A name with no day keeps its side of `own`, and is furthest back.
fn before(own: &Entry, others: &[Entry], day: impl Fn(&Entry) -> Option<Day>) -> Vec<usize> {
    let is_before = |it: &Entry| (day(it).or(day(own)), &it.key) < (day(own), &own.key);
    let mut places: Vec<usize> = (0..others.len()).filter(|&at| is_before(&others[at])).collect();
    places.sort_by_key(|&at| Reverse((day(&others[at]), &others[at].key)));
    places
}

/// The layouts that the names may be in, the one that puts them closest together first.
pub(super) fn likely_layouts(days: &[&NameDay]) -> Vec<usize> {
    let span = |layout: usize, size: fn(Day) -> u32| {
        let sizes = || days.iter().map(|day| size(day.read(layout)));
        sizes().max().unwrap_or(0) - sizes().min().unwrap_or(0)
    };
    let years = |layout| span(layout, |[year, ..]| year);

    let mut layouts: Vec<usize> = (0..LAYOUTS.len()).filter(|&it| days.iter().all(|day| day.fits(it))).collect();
    if layouts.is_empty() {
        layouts.extend(0..LAYOUTS.len());
    }
    // Of two digits at either end, the year is the one that hardly moves.
    let fewest_years = layouts.iter().map(|&it| years(it)).min().unwrap_or(0);
    layouts.retain(|&it| years(it) <= fewest_years + 1);
    layouts.sort_by_key(|&it| span(it, |[year, month, day]| (year * 12 + month) * 31 + day));
    layouts
}

#[cfg(test)]
mod tests {
    use super::*;
    use jiff::ToSpan;
    use jiff::civil::date;

    fn order(own: &str, others: &[&str]) -> (Vec<String>, bool) {
        let batch = |name: &str| BatchName::new("d", name).unwrap();
        let found = preceding(&batch(own), others.iter().map(|name| batch(name)).collect(), |it| it);
        (found.items.iter().map(|it| it.name().into()).collect(), found.unclear.is_some())
    }

    #[test]
    fn each_name_comes_after_those_before_it() {
        for series in [
            "30.12.2026 31.12.2026 04.01.2027 2027-01-05",
            "2026-1-9 2026-1-10 20260111 2026-01-12 2026_2_1",
            "20260105 20260105093000 20260106",
            "px_12-30-2026 px_12-31-2026 px_01-04-2027 px_01-04-2027-v2",
            "Nov-2026 Dec-2026 Jan-2027 2027-Feb",
            "Q3-2026 Q4-2026 Q1-2027",
            "b b1 b2 b9 B10 c",
            "100198 100199 100200 100201",
            "eu-2026-01-05 eu-2026-01-06 us-2026-01-06 us-2026-01-07",
        ] {
            let names: Vec<&str> = series.split(' ').collect();
            let backwards = names.iter().rev().map(|name| BatchName::new("d", name).unwrap()).collect();
            assert_eq!(Vec::from_iter(sort_batches(backwards, |it| it).iter().map(BatchName::name)), names);
            for (at, own) in names.iter().enumerate() {
                let others = [&names[at + 1..], &names[..at]].concat();
                let expected = names[..at].iter().rev().map(ToString::to_string).collect();
                assert_eq!(order(own, &others), (expected, false), "{own}");
            }
        }
    }

    #[test]
    fn names_that_do_not_tell_are_unclear() {
        assert!(order("01.02.2026", &["02.01.2026"]).1);
        assert!(!order("01.02.2026", &["02.01.2026", "13.01.2026"]).1);
        assert!(order("2026-01-06", &["px_2026-01-05"]).1);
    }

    #[test]
    fn daily_names_in_any_spelling_are_in_order_or_unclear() {
        let formats = "%d.%m.%Y %m-%d-%Y %-d-%-m-%Y %Y-%-m-%-d %d%m%Y %m%d%Y %d%b%Y %b-%d-%Y %d-%b-%y %y-%m-%d %d.%m.%y \
                       %m-%d-%y %y%m%d %d%m%y eod_%d_%m_%Y_1800";
        let mut rng = fastrand::Rng::with_seed(22);
        for format in formats.split_whitespace() {
            for _ in 0..40 {
                let first = date(2026, 1, 1) + rng.i32(0..730).days();
                let names =
                    Vec::from_iter((0..rng.i32(2..40)).map(|n| (first + n.days()).strftime(format).to_string()));
                let (own, earlier) = names.split_last().unwrap();
                let (found, is_unclear) = order(own, &Vec::from_iter(earlier.iter().map(String::as_str)));
                assert!(is_unclear || found.first() == earlier.last(), "{names:?}: {found:?}");
                assert!(!is_unclear || names.len() < 15, "{names:?}");
            }
        }
    }
}
