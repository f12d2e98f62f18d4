//! How a column's dates and times are written.

use super::draft::{Section, quoted};
use super::occurrences::Occurrences;
use super::zones::is_abbreviation;
use crate::value::{Locale, TimeFormat, day_readings, day_readings_in, iso_date};
use foldhash::HashMap;
use toml::Value;

#[derive(Default)]
pub(super) struct Times {
    pub count: u64,
    /// Those with a time of day other than midnight, or an offset.
    pub timed: u64,
    pub with_offset: u64,
    /// Such as `PST`.
    pub abbreviations: Occurrences,
    pub finer_than_micros: u64,
    /// Those whose order of day, month and year takes a format, the first of them, and the formats that they fit.
    ordered: u64,
    example: Option<String>,
    formats: Occurrences,
    /// Numbers that read as `20261231`.
    pub compact: u64,
    /// Numbers that are plausible counts since 1970, by unit; and those of them that lie from 2001 to 2033.
    pub epochs: Occurrences,
    pub recent_epochs: u64,
    /// The [`telling_formats`] of the days so far, which tend to come again. A merge leaves them out.
    by_day: HashMap<String, Vec<String>>,
}

/// Splits off a time of day with the separator before it.
fn split_time_of_day(text: &str) -> (&str, &str, &str) {
    let start = match text.find(':') {
        _ if text.as_bytes().get(8) == Some(&b'T') => 9,
        Some(colon) => text[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len(),
        None => text.len(),
    };
    let day = text[..start].trim_end_matches(['T', ' ', ',', '-']);
    (day, &text[day.len()..start], &text[start..])
}

/// The word in the middle of a day such as `3 maj 2026`, whatever its language.
pub(super) fn month_word(text: &str) -> Option<&str> {
    let mut parts = split_time_of_day(text).0.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let [day, month, year] = [parts.next()?, parts.next()?, parts.next()?];
    let is_day = day.parse().is_ok_and(|day: u8| (1..=31).contains(&day));
    let is_year = matches!(year.len(), 2 | 4) && year.bytes().all(|byte| byte.is_ascii_digit());
    let is_word = month.chars().count() >= 3 && month.chars().all(char::is_alphabetic);
    (is_day && is_word && is_year && parts.next().is_none()).then_some(month)
}

/// What follows a time's digits and its `AM` or `PM`.
fn zone_in(suffix: &str) -> &str {
    let suffix = suffix.trim_start();
    ["AM", "PM", "am", "pm"].iter().find_map(|half| suffix.strip_prefix(half)).unwrap_or(suffix).trim_start()
}

/// The format of a time of day, given as its digits and what follows them.
fn time_of_day_format(digits: &str, suffix: &str) -> Option<String> {
    let zone = zone_in(suffix);
    let between = &suffix[..suffix.len() - zone.len()];
    let hour = if between.trim().is_empty() { "%H" } else { "%I" };
    let rest = match digits.matches(':').count() {
        0 if digits.is_empty() => return Some(String::new()),
        0 => "%M%S",
        1 => ":%M",
        _ if digits.contains('.') => ":%M:%S%.f",
        _ => ":%M:%S",
    };

    let zone = match zone {
        "" | "Z" | "UTC" | "GMT" => zone,
        _ if is_abbreviation(zone) => "%Z",
        _ if !zone.starts_with(['+', '-']) => return None,
        _ if zone.contains(':') => "%:z",
        _ => "%z",
    };
    Some(format!("{hour}{rest}{}{zone}", between.to_uppercase().replace("AM", "%p").replace("PM", "%p")))
}

/// The formats that read `day` and that a contract would have to declare; `None` if it is no day.
fn telling_formats(day: &str, locale: Option<&Locale>) -> Option<Vec<String>> {
    let mut formats: Vec<String> = day_readings_in(day, locale).into_iter().map(|(_, format)| format).collect();
    formats.dedup();
    formats.first()?;
    formats.retain(|it| it.contains("%y") || (it.contains("%m") && !it.starts_with("%Y")));
    Some(formats)
}

/// `dmy`, `mdy` or `ymd`.
fn order(format: &str) -> String {
    let codes = format.split('%').skip(1).take(3).filter_map(|code| code.chars().next());
    codes.map(|code| if matches!(code, 'b' | 'B') { 'm' } else { code.to_ascii_lowercase() }).collect()
}

impl Times {
    pub fn add_digits(&mut self, text: &str) {
        let whole = text.bytes().take_while(u8::is_ascii_digit).count();
        if whole == 8 && text.len() == 8 && matches!(&text[..2], "19" | "20" | "21") {
            self.compact += u64::from(!day_readings(text).is_empty());
        } else if let Some(unit) = (whole >= 9).then(|| TimeFormat::plausible_epoch(text)).flatten() {
            self.epochs.add(unit, 1);
            self.recent_epochs += u64::from(text.starts_with('1'));
        }
    }

    /// Counts `text` if it is a date or a timestamp.
    pub fn add(&mut self, text: &str, locale: Option<&Locale>) -> bool {
        if text.len() < 6 {
            return false;
        }

        let (day, separator, time_of_day) = split_time_of_day(text);
        let (digits, suffix) = time_of_day.split_at(
            time_of_day.find(|c: char| !c.is_ascii_digit() && !":.".contains(c)).unwrap_or(time_of_day.len()),
        );
        if iso_date(day.as_bytes()).is_none() {
            if !self.by_day.contains_key(day) {
                let Some(formats) = telling_formats(day, locale) else { return false };
                self.by_day.insert(day.into(), formats);
            }
            let formats = &self.by_day[day];
            let Some(time_of_day) = time_of_day_format(digits, suffix) else { return false };
            formats.iter().for_each(|format| self.formats.add(&[format, separator, &time_of_day].concat(), 1));
            if !formats.is_empty() {
                self.ordered += 1;
                self.example.get_or_insert_with(|| text.into());
            }
        }

        let abbreviation = Some(zone_in(suffix)).filter(|zone| is_abbreviation(zone));
        abbreviation.into_iter().for_each(|word| self.abbreviations.add(word, 1));
        let has_offset = abbreviation.is_some() || suffix.contains(['Z', 'z', 'U', 'G', '+', '-']);
        let is_midnight = digits.bytes().all(|byte| b"0:.".contains(&byte))
            || (suffix.trim() == "AM" && digits.trim_end_matches(['0', ':']) == "12");
        self.count += 1;
        self.with_offset += u64::from(has_offset);
        self.timed += u64::from(has_offset || !is_midnight);
        self.finer_than_micros += u64::from(digits.split_once('.').is_some_and(|(_, fraction)| fraction.len() > 6));
        true
    }

    pub fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.timed += later.timed;
        self.with_offset += later.with_offset;
        self.finer_than_micros += later.finer_than_micros;
        self.ordered += later.ordered;
        self.compact += later.compact;
        self.recent_epochs += later.recent_epochs;
        self.example = self.example.take().or(later.example);
        self.formats.merge(&later.formats);
        self.abbreviations.merge(&later.abbreviations);
        self.epochs.merge(&later.epochs);
    }

    /// Declares the format if the dates need one and prove it, and else offers those that they fit.
    pub fn declare_format(&self, section: &mut Section) {
        // A few strays in a column of ISO dates are no reason to give it a format.
        let Some(example) = self.example.as_ref().filter(|_| self.ordered * 5 > self.count) else { return };
        let mut orders: Vec<(u64, Value)> = Vec::new();
        for wanted in ["dmy", "mdy", "ymd"] {
            let fitting: Vec<_> = self.formats.counts.iter().filter(|(format, _)| order(format) == wanted).collect();
            let fits: u64 = fitting.iter().map(|(_, count)| count).sum();
            let usual: Vec<&str> = fitting.iter().filter(|it| it.1 * 20 > fits).map(|it| it.0.as_str()).collect();
            match usual.as_slice() {
                [] => {}
                [only] => orders.push((fits, (*only).into())),
                _ => orders.push((fits, usual.into())),
            }
        }

        // An order is ruled out if far more dates speak against it than against the best one.
        let misfits = |fits: u64| self.ordered.saturating_sub(fits);
        let least = orders.iter().map(|(fits, _)| misfits(*fits)).min().unwrap_or(0);
        orders.retain(|(fits, _)| misfits(*fits) <= least * 4);
        if let [(_, only)] = orders.as_slice() {
            section.set("format", only.clone());
        } else {
            let question = match least {
                0 => format!("no date shows the order of day, month and year in {}", quoted(example)),
                _ => "some dates have the day first and some the month, so ask the source".into(),
            };
            section.choose("format", question, orders.into_iter().map(|(_, format)| format));
        }
    }
}
