//! From a column's profile to its table in the contract.

use super::draft::Section;
use super::names::{LABELS, LEVELS, MONEY, QUANTITIES, RATIOS, SUMS, TIMES};
use super::profile::{IDENTIFIERS, Profile};
use super::shape::ColumnPlace;
use super::source::ScannedTable;
use super::{names, units};
use crate::gates::is_day_serial;
use crate::source::fold;
use crate::value::{Kind, Mark, read_boolean};

/// A text column with at most so many values is offered a `one_of`.
const MAX_LISTED: usize = 6;

pub(super) struct DraftedColumn<'a> {
    pub name: String,
    pub place: &'a ColumnPlace,
    pub profile: &'a Profile,
    pub kind: Kind,
    pub identifier: Option<&'static str>,
    /// The format of dates or times that are written as numbers.
    number_format: Option<&'a str>,
    pub is_required: bool,
    pub section: Section,
}

/// The file's columns, but for those with neither a header nor a value, which a trailing delimiter makes.
pub(super) fn all(table: &ScannedTable) -> Vec<DraftedColumn<'_>> {
    let places = &table.shape.places;
    let profiles = &table.scan.profiles;
    let is_void = |at: usize| {
        places[at].header.is_empty() && profiles[at].filled + profiles[at].markers.total() == 0 && places.len() > 1
    };
    let is_kept = |at: usize| match table.shape.lacks_header {
        true => at + 1 < places.len() || !is_void(at),
        false => !is_void(at) || table.layout.dialect().is_none(),
    };
    let names = names::of_columns(places.iter().map(|place| place.header.as_str()));
    let kept = names.into_iter().enumerate().filter(|(at, _)| is_kept(*at));
    let mut columns: Vec<DraftedColumn<'_>> =
        kept.map(|(at, name)| DraftedColumn::new(name, &places[at], &profiles[at])).collect();
    let mark = table.mark(&columns);
    let shared_markers = shared_markers(&columns);

    for at in 0..columns.len() {
        let unit = units::of(&columns[at], &columns, at);
        columns[at].settle_scale(mark, unit.as_ref().is_some_and(units::DraftedUnit::is_currency));
        columns[at].declare_type(mark, table.shape.lacks_header);
        if let Some(unit) = unit {
            unit.declare(&mut columns[at].section);
        }
        columns[at].declare_gaps(&shared_markers);
    }
    columns
}

/// The markers for no value that several columns use, and that no text column has as a value.
pub(super) fn shared_markers<'a>(columns: &[DraftedColumn<'a>]) -> Vec<&'a str> {
    let mut markers: Vec<&str> = columns.iter().flat_map(DraftedColumn::markers).collect();
    markers.sort_unstable();
    let repeated = markers.chunk_by(|a, b| a == b).filter(|uses| uses.len() >= 3).map(|uses| uses[0]);
    let has_as_value = |column: &DraftedColumn<'_>, marker: &str| {
        column.markers().is_empty() && column.profile.markers.texts().any(|text| text.eq_ignore_ascii_case(marker))
    };
    repeated.filter(|marker| !columns.iter().any(|column| has_as_value(column, marker))).collect()
}

fn identifier(name: &str, profile: &Profile) -> Option<&'static str> {
    let (&count, (_, kind, _)) = profile.identifiers.iter().zip(&IDENTIFIERS).max_by_key(|(count, _)| **count)?;
    let is_named = name.contains(kind) || (*kind == "currency" && units::CURRENCY_WORDS.occur_in(name));
    // One in ten texts passes a single check digit by chance, and many tickers are also currency codes.
    let is_evident = match *kind {
        "cusip" | "sedol" => profile.values.counts.len() >= 5,
        "currency" => !names::SUBJECTS.occur_in(name) && profile.values.texts().any(|code| units::COMMON.has(code)),
        _ => true,
    };
    (profile.is_mostly(count) && (is_named || is_evident)).then_some(*kind)
}

fn is_boolean(profile: &Profile) -> bool {
    let words = || profile.values.counts.iter().filter(|(text, _)| text.starts_with(char::is_alphabetic));
    let truths = || words().filter_map(|(text, count)| Some((read_boolean(text).ok()?, text.len(), *count)));
    let has_both = [0, 1].iter().all(|wanted| truths().any(|(truth, ..)| truth == *wanted));
    let is_spelled = truths().any(|(_, letters, _)| letters > 2);
    (has_both || is_spelled) && profile.is_mostly(truths().map(|(.., count)| count).sum())
}

impl<'a> DraftedColumn<'a> {
    fn new(name: String, place: &'a ColumnPlace, profile: &'a Profile) -> Self {
        let numbers = &profile.numbers;
        let times = &profile.times;
        let identifier = identifier(&name, profile);
        let is_digits = numbers.bare * 2 > numbers.count;
        let is_padded = numbers.zero_padded * 50 > numbers.count
            && (numbers.bare == numbers.count || numbers.zero_padded * 2 > numbers.count);
        let is_label = is_digits && (LABELS.end(&name) || numbers.long * 2 > numbers.count);
        let is_amount = [SUMS, QUANTITIES].iter().any(|words| words.end(&name));
        let epoch = times.epochs.commonest().filter(|(_, count)| {
            let is_evident = place.header.is_empty() && times.recent_epochs == profile.filled && is_digits;
            profile.is_mostly(*count) && (is_evident || (TIMES.occur_in(&name) && !is_amount && !LABELS.end(&name)))
        });

        let (kind, number_format) = match epoch {
            _ if identifier.is_some() => (Kind::Text, None),
            Some((unit, _)) => (Kind::Timestamp(6), Some(unit)),
            _ if is_label || (is_padded && !is_amount) => (Kind::Text, None),
            _ if profile.is_mostly(times.compact) && !is_amount => (Kind::Date, Some("%Y%m%d")),
            _ if profile.is_mostly(times.count) && times.timed * 20 > times.count => {
                (Kind::Timestamp(if times.finer_than_micros > 0 { 9 } else { 6 }), None)
            }
            _ if profile.is_mostly(times.count + times.compact) && times.count > 0 => (Kind::Date, None),
            // The name vouches for numbers that are too few to speak for themselves.
            _ if profile.is_mostly(numbers.count) || (is_amount && numbers.count * 2 >= profile.filled.max(1)) => {
                (Kind::Integer, None)
            }
            _ if is_boolean(profile) => (Kind::Boolean, None),
            _ => (Kind::Text, None),
        };
        Self { name, place, profile, kind, identifier, number_format, is_required: true, section: Section::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// In plain text, `NA` may be a ticker and `-` a remark.
    fn markers(&self) -> Vec<&'a str> {
        let is_plain_text = self.kind == Kind::Text && self.identifier.is_none() && self.profile.filled > 0;
        self.profile.markers.texts().filter(|_| !is_plain_text).collect()
    }

    /// Money has cents, even where this file shows none.
    fn settle_scale(&mut self, mark: Option<Mark>, has_currency: bool) {
        let numbers = &self.profile.numbers;
        let is_money = has_currency || MONEY.end(&self.name);
        let scale = numbers.scale(mark).max(if is_money { 2 } else { 0 });
        if self.kind.is_number() && (scale > 0 || numbers.long * 20 > numbers.count) {
            self.kind = Kind::Decimal(scale);
        }
    }

    fn declare_type(&mut self, mark: Option<Mark>, lacks_header: bool) {
        let numbers = &self.profile.numbers;
        let section = self.section.set("type", self.kind.name());
        if !lacks_header && self.place.from.as_str().is_none_or(|header| fold(header) != fold(&self.name)) {
            section.set("from", self.place.from.clone());
        }

        if let Kind::Decimal(scale) | Kind::Timestamp(scale @ 9) = self.kind {
            section.set("scale", scale);
        }
        section.set_some("identifier", self.identifier).set_some("format", self.number_format);

        let values = &self.profile.values;
        let is_short_list = !values.is_partial
            && (2..=MAX_LISTED).contains(&values.counts.len())
            && self.profile.filled >= 5 * values.counts.len() as u64;
        match self.kind {
            Kind::Date | Kind::Timestamp(_) if self.number_format.is_none() => {
                self.profile.times.declare_format(section)
            }
            kind if kind.is_number() && self.name.contains("date") && values.texts().all(is_day_serial) => {
                section.note(
                    "These look like a spreadsheet's day numbers. For dates, format the cells so and save again.",
                );
            }
            kind if kind.is_number() && numbers.most_places(mark) > kind.scale() => {
                section.note(format!(
                    "To accept every number here, it takes a decimal with scale = {}.",
                    numbers.most_places(mark)
                ));
            }
            Kind::Text if self.profile.filled == 0 => {
                _ = section.note("No row has a value here, so the type is unknown.")
            }
            Kind::Text if self.identifier.is_some() => {}
            Kind::Text if numbers.zero_padded > 0 && numbers.count == self.profile.filled => {
                section.note("Text keeps the leading zeros.");
            }
            Kind::Text if MONEY.end(&self.name) => {
                section
                    .note("The name suggests a number, but most cells are none. `extract` can take one out of a cell.");
            }
            Kind::Text if is_short_list => {
                let mut listed: Vec<&str> = values.texts().chain(self.profile.markers.texts()).collect();
                listed.sort_unstable();
                section.offer("one_of", listed);
            }
            _ => {}
        }
    }

    fn declare_gaps(&mut self, shared_markers: &[&str]) {
        let markers = self.markers();
        let profile = self.profile;
        let own: Vec<&str> = markers.iter().copied().filter(|marker| !shared_markers.contains(marker)).collect();
        self.section.set_some("missing", Some(own).filter(|own| !own.is_empty()));
        let is_plain_text = self.kind == Kind::Text && self.identifier.is_none() && !LABELS.end(&self.name);
        let tolerated = if is_plain_text { 0 } else { profile.filled / 50 };
        self.is_required = markers.is_empty() && profile.empty <= tolerated;
        self.section.set_some("required", (!self.is_required).then_some(false));
    }

    pub fn adds_up(&self) -> bool {
        let is_named = |words: names::Words| words.occur_in(&self.name);
        self.kind.is_number() && (is_named(SUMS) || is_named(QUANTITIES)) && !is_named(LEVELS) && !is_named(RATIOS)
    }

    pub fn is_one_day(&self) -> bool {
        self.kind == Kind::Date && self.is_required && self.profile.values.counts.len() == 1 && self.profile.filled > 1
    }

    /// Whether its times need `source.timezone`.
    pub fn is_local_time(&self) -> bool {
        let times = &self.profile.times;
        matches!(self.kind, Kind::Timestamp(_))
            && self.number_format.is_none()
            && times.with_offset * 5 < times.count * 4
    }
}
