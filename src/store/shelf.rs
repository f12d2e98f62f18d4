//! Which release of a dataset a lookup reads: that of the batch's own date or the nearest before, or else the last by name.

use super::batch_order::{Entry, likely_layouts};
use super::batches::name;
use super::handle::Store;
use super::name_day::{Day, LAYOUTS, NameDay};
use super::name_time::{Period, Time, time_of};
use super::release_history::is_in_force;
use crate::model::{BatchName, LookupPin, PinnedRelease, Staleness};
use crate::support::Result;
use foldhash::HashMap;
use jiff::civil::Date;

/// A batch, as far as choosing among them goes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shelved {
    pub name: BatchName,
    /// The number of its release in force.
    pub release: Option<u32>,
    pub is_retracted: bool,
}

/// The batches of a dataset in order, so that each choice among them is a binary search.
pub struct Shelf {
    batches: Vec<(Entry, Shelved)>,
    /// The time of day in each one's name.
    times: Vec<Option<Time>>,
    /// Whether their six digits are months, and so no serial numbers.
    has_digit_months: bool,
    in_force: HashMap<BatchName, u32>,
    /// One for each way in which the names may spell their dates.
    orders: Vec<Order>,
}

struct Order {
    layout: usize,
    /// Each batch's day and place, earliest first. Those with no day come before all others.
    places: Vec<(Option<Day>, usize)>,
}

/// What a batch's lookup would read today.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Choice {
    pub release: Option<PinnedRelease>,
    /// The nearest batch, if that has no release in force.
    pub passed_over: Option<Shelved>,
    /// By how many days the release is older, if both names are dates.
    pub age: Option<i32>,
    /// The names can be read as dates in ways that choose differently, so nothing is chosen.
    pub is_unclear: bool,
}

impl Store {
    /// Numbers that change whenever any shelf may have.
    pub fn shelves_version(&self) -> Result<[i64; 3]> {
        let sql = "SELECT (SELECT coalesce(max(id), 0) FROM revision), (SELECT count(*) FROM release),
            (SELECT coalesce(max(id), 0) FROM retraction)";
        Ok(self.first(sql, [], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))?.unwrap_or_default())
    }

    pub fn shelf(&self, dataset: &str) -> Result<Shelf> {
        let sql = "SELECT b.dataset, b.name, s.number, s.revision,
                   (SELECT max(revision) FROM retraction WHERE batch = b.id),
                   (SELECT max(number) FROM revision WHERE batch = b.id)
            FROM batch b
            LEFT JOIN signoff s ON s.id = (SELECT max(id) FROM signoff JOIN release USING (id) WHERE batch = b.id)
            WHERE b.dataset = ?1";
        let batches = self.all(sql, [dataset], |row| {
            let retracted_at: Option<u32> = row.get(4)?;
            let release: Option<(u32, u32)> = row.get::<_, Option<u32>>(2)?.zip(row.get(3)?);
            Ok(Shelved {
                name: name(row, 0)?,
                release: release.filter(|(_, revision)| is_in_force(*revision, retracted_at)).map(|(number, _)| number),
                is_retracted: retracted_at == Some(row.get(5)?),
            })
        })?;
        Ok(Shelf::of(batches))
    }
}

/// A whole month counts from its first day.
fn date_of([year, month, day]: Day) -> Option<Date> {
    Date::new(year as i16, month as i8, day.max(1) as i8).ok()
}

/// Whether the name has six digits that are no day in any layout.
fn is_serial(entry: &Entry) -> bool {
    matches!(entry.day, Some(NameDay::ByLayout(_))) && days_of(entry, None).is_empty()
}

/// The period that a name with no day in it may stand for.
fn period_of(entry: &Entry, name: &BatchName) -> Option<Period> {
    let period = Period::of(name.name())?;
    let lacks_day = matches!(entry.day, None | Some(NameDay::Certain([_, _, 0])));
    (is_serial(entry) || (period.is_certain && lacks_day)).then_some(period)
}

impl Shelf {
    fn of(batches: Vec<Shelved>) -> Self {
        let in_force = batches.iter().filter_map(|it| Some((it.name.clone(), it.release?))).collect();
        let times: Vec<Option<Time>> = batches.iter().map(|it| time_of(it.name.name())).collect();
        let mut batches: Vec<(Entry, Shelved)> = batches.into_iter().map(|it| (Entry::of(&it.name), it)).collect();
        let serials = || batches.iter().filter(|(entry, _)| is_serial(entry));
        let has_digit_months =
            serials().next().is_some() && serials().all(|(entry, it)| period_of(entry, &it.name).is_some());
        for (entry, it) in &mut batches {
            if let Some(period) = period_of(entry, &it.name).filter(|it| it.is_certain || has_digit_months) {
                entry.day = Some(NameDay::Certain(period.first));
            }
        }

        let days: Vec<&NameDay> = batches.iter().filter_map(|(it, _)| it.day.as_ref()).collect();
        let unsure = || days.iter().filter(|day| matches!(day, NameDay::ByLayout(_)));
        let mut layouts = if unsure().next().is_some() { likely_layouts(&days) } else { vec![0] };
        // Six digits may be a serial number.
        layouts.retain(|&layout| unsure().all(|day| date_of(day.read(layout)).is_some()));

        let order = |layout: usize, is_dated: bool| {
            let day = |at: usize| batches[at].0.read(layout).filter(|_| is_dated);
            let mut places = Vec::from_iter((0..batches.len()).map(|at| (day(at), at)));
            places.sort_by_key(|&(day, at)| (day, day.and(times[at]), &batches[at].0.key));
            Order { layout, places }
        };
        let mut orders: Vec<Order> = layouts.iter().map(|&layout| order(layout, true)).collect();
        if orders.is_empty() {
            orders.push(order(0, false));
        }
        Self { batches, times, has_digit_months, in_force, orders }
    }

    /// What a lookup of the batch `own` would read. In its own dataset, that is a batch before it.
    pub fn choose(&self, own: &BatchName) -> Choice {
        let entry = Entry::of(own);
        let time = time_of(own.name());
        let period = period_of(&entry, own);
        let is_own_dataset =
            self.batches.first().is_some_and(|(_, it)| it.name.dataset().eq_ignore_ascii_case(own.dataset()));
        let spell_alike = self.orders.len() > 1 || self.orders[0].layout != 0;

        let mut choices = Vec::new();
        for order in &self.orders {
            let mut days = days_of(&entry, Some(order.layout).filter(|_| spell_alike));
            if let Some(period) = period {
                days = vec![Some(if is_own_dataset { period.first } else { period.last })];
                // As a serial number it would read the last release, which may be a later one.
                days.extend((!period.is_certain && !self.has_digit_months).then_some(None));
            }
            if days.is_empty() || order.places.last().is_none_or(|(day, _)| day.is_none()) {
                days = vec![None];
            }
            choices
                .extend(days.into_iter().map(|day| self.choose_in(order, day, time, is_own_dataset.then_some(&entry))));
        }

        let first = choices.swap_remove(0);
        if choices.iter().any(|it| it.release != first.release) {
            return Choice { is_unclear: true, ..Choice::default() };
        }
        // Where the readings agree on the release, the worst of them counts.
        choices.into_iter().fold(first, |worst, it| Choice {
            passed_over: worst.passed_over.or(it.passed_over),
            age: worst.age.max(it.age),
            ..worst
        })
    }

    fn choose_in(&self, order: &Order, day: Option<Day>, time: Option<Time>, before: Option<&Entry>) -> Choice {
        // A batch for a whole month reads the last release of that month.
        let last_day = day.map(|[year, month, day]| [year, month, if day == 0 { 31 } else { day }]);
        // And one with no time reads the last of its day.
        let last_time = time.or(Some([u32::MAX; 3]));
        let end = order.places.partition_point(|&(their_day, at)| {
            let their_time = their_day.and(self.times[at]);
            match before {
                Some(own) => (their_day, their_time, &self.batches[at].0.key) < (day, day.and(time), &own.key),
                None => last_day.is_none() || (their_day, their_time) <= (last_day, last_time),
            }
        });
        let candidates =
            order.places[..end].iter().rev().take_while(|(their_day, _)| their_day.is_some() || day.is_none());
        let mut candidates = candidates.map(|&(their_day, at)| (their_day, &self.batches[at].1)).peekable();

        let passed_over = candidates.peek().map(|(_, it)| *it).filter(|it| it.release.is_none()).cloned();
        let found =
            candidates.find_map(|(day, it)| Some((day, PinnedRelease { number: it.release?, batch: it.name.clone() })));
        let own_date =
            day.and_then(|day| date_of(day).map(|date| if day[2] == 0 { date.last_of_month() } else { date }));
        let their_date = found.as_ref().and_then(|(day, _)| date_of((*day)?));
        Choice {
            release: found.map(|(_, release)| release),
            passed_over,
            age: own_date.zip(their_date).map(|(own, theirs)| (own - theirs).get_days()),
            is_unclear: false,
        }
    }

    /// Why a release of this dataset is no longer in force.
    pub fn out_of_force(&self, release: &PinnedRelease) -> Option<Staleness> {
        release.staleness(self.in_force.get(&release.batch).copied())
    }

    /// Why a lookup of the batch `own` would not read what it has pinned.
    pub fn staleness(&self, own: &BatchName, pin: &LookupPin) -> Option<Staleness> {
        let of_release = pin.release.as_ref().and_then(|it| self.out_of_force(it));
        let nearer = || self.choose(own).release.filter(|now| Some(now) != pin.release.as_ref());
        if pin.is_side { of_release } else { of_release.or_else(|| nearer().map(Staleness::Nearer)) }
    }
}

/// The days that a name may mean: that in `layout` if it has one there, or else all.
fn days_of(entry: &Entry, layout: Option<usize>) -> Vec<Option<Day>> {
    let Some(day) = &entry.day else { return Vec::new() };
    let is_possible =
        |it: &usize| day.fits(*it) && (!matches!(day, NameDay::ByLayout(_)) || date_of(day.read(*it)).is_some());
    let layouts = layout.filter(is_possible).map_or(0..LAYOUTS.len(), |layout| layout..layout + 1);
    let mut days = Vec::from_iter(layouts.filter(is_possible).map(|layout| Some(day.read(layout))));
    days.dedup();
    days
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A name with `!` has no release.
    fn choice(own: &str, names: &str) -> String {
        let shelved = |name: &str| Shelved {
            name: BatchName::new("m", name.trim_end_matches('!')).unwrap(),
            release: (!name.ends_with('!')).then_some(1),
            is_retracted: false,
        };
        let choice = Shelf::of(names.split_whitespace().map(shelved).collect()).choose(&own.parse().unwrap());
        let release =
            choice.release.map_or(if choice.is_unclear { "?" } else { "-" }.into(), |it| it.batch.name().to_owned());
        let age = choice.age.map(|days| format!(" {days}d")).unwrap_or_default();
        format!(
            "{release}{age}{}",
            choice.passed_over.map(|it| format!(" past {}", it.name.name())).unwrap_or_default()
        )
    }

    #[test]
    fn a_lookup_reads_its_own_day_or_the_nearest_before() {
        for (own, names, expected) in [
            ("b/2026-12-15", "", "-"),
            ("b/2026-12-15", "2026-12-16", "-"),
            ("b/2026-12-15", "2026-12-16 2026-12-15 2026-12-14", "2026-12-15 0d"),
            ("b/eod_20261215", "fx-2026-12-11 fx-2026-12-16", "fx-2026-12-11 4d"),
            ("b/2026-12-15", "2026-12-11 2026-12-14! 2026-12-16!", "2026-12-11 4d past 2026-12-14"),
            ("b/2026-12-15", "2026-12-11! 2026-12-14", "2026-12-14 1d"),
            ("b/2026-12-15", "latest 2026-12-16", "-"),
            ("b/2026-12-15", "r9 r10", "r10"),
            ("b/2026-12-15", "100131 100145", "100145"),
            ("b/today", "30.12.2026 04.01.2027", "04.01.2027"),
            ("b/31.12.2026", "30.12.2026 04.01.2027", "30.12.2026 1d"),
            ("b/02.01.2027", "30.12.2026 04.01.2027", "30.12.2026 3d"),
            ("b/02.01.2027", "2026-12-30 2027-01-04", "?"),
            ("b/2026-12", "2026-11-30 2026-12-30 2027-01-04", "2026-12-30 1d"),
            ("b/2026-12-15", "2026-11 2026-12 2027-01", "2026-12 14d"),
            ("m/2026-12-15", "2026-12-14 2026-12-15 2026-12-16", "2026-12-14 1d"),
            ("m/r2", "r1 r2! r3", "r1"),
        ] {
            assert_eq!(choice(own, names), expected, "{own} in {names}");
        }
    }
}
