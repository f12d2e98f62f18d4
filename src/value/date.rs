//! The days that a written date can mean, with no format to go by.

use super::locale::{Locale, months_named};
use jiff::SignedDuration;
use jiff::civil::{Date, date};

const EPOCH: Date = date(1970, 1, 1);

#[inline]
pub fn day_number(date: Date) -> i128 {
    // Counted from March, so that the leap day comes last. It is checked against jiff, which takes five times as long.
    let month = date.month() as u32;
    let is_early = date.month() < 3;
    let year = (i32::from(date.year()) + 10_000) as u32 - u32::from(is_early);
    let of_year = (153 * (month + 12 * u32::from(is_early) - 3) + 2) / 5 + date.day() as u32;
    i128::from(year * 365 + year / 4 - year / 100 + year / 400 + of_year) - 4_371_894
}

#[inline]
pub fn date_of(days: i128) -> Option<Date> {
    let date = EPOCH.checked_add(SignedDuration::from_secs(i64::try_from(days).ok()?.checked_mul(86_400)?)).ok()?;
    (date.year() > 0).then_some(date)
}

/// Each day that `text` can mean, with the format that would read it so.
///
/// A two-digit year yields a reading for either century, so it never stands alone.
pub fn day_readings(text: &str) -> Vec<(Date, String)> {
    day_readings_in(text, None)
}

/// As [`day_readings`], with the months' names of `locale` too.
pub fn day_readings_in(text: &str, locale: Option<&Locale>) -> Vec<(Date, String)> {
    let is_separator = |c| matches!(c, '-' | '/' | '.' | ' ' | ',');
    if text.len() != 8 && text.bytes().filter(|&byte| is_separator(byte.into())).count() < 2 {
        return Vec::new();
    }

    let mut parts: Vec<&str> = text.split(is_separator).filter(|part| !part.is_empty()).take(4).collect();
    let mut separators: Vec<&str> = text.split(|c| !is_separator(c)).filter(|part| !part.is_empty()).take(3).collect();
    let mut orders: &[[usize; 3]] = &[[0, 1, 2], [2, 1, 0], [2, 0, 1]];
    if text.len() == 8 && text.bytes().all(|b| b.is_ascii_digit()) {
        parts = vec![&text[..4], &text[4..6], &text[6..]];
        separators = vec!["", ""];
        orders = &orders[..1];
    }

    let mut readings: Vec<(Date, String)> = Vec::new();
    if parts.len() != 3 || separators.len() != 2 {
        return readings;
    }

    for &[y, m, d] in orders {
        let (months, month_code) = read_month(parts[m], locale);
        let Some(day) = digits(parts[d], 1..=2) else { continue };
        let (years, year_code) = match (digits(parts[y], 4..=4), digits(parts[y], 2..=2)) {
            (Some(year @ 1000..), _) => (vec![year], "%Y"),
            (_, Some(year)) => (vec![2000 + year, 1900 + year], "%y"),
            _ => continue,
        };

        let mut codes = [""; 3];
        codes[y] = year_code;
        codes[m] = month_code;
        codes[d] = "%d";
        let format = [codes[0], separators[0], codes[1], separators[1], codes[2]].concat();
        for month in months {
            let days = years.iter().filter_map(|&year| Date::new(year, month as i8, day as i8).ok());
            readings.extend(days.map(|day| (day, format.clone())));
        }
    }
    readings
}

fn digits(text: &str, length: std::ops::RangeInclusive<usize>) -> Option<i16> {
    (length.contains(&text.len()) && text.bytes().all(|b| b.is_ascii_digit())).then(|| text.parse().ok())?
}

/// Each month that `text` can mean, with the directive that reads it.
fn read_month(text: &str, locale: Option<&Locale>) -> (Vec<i16>, &'static str) {
    match digits(text, 1..=2) {
        Some(number) => (vec![number], "%m"),
        None => {
            let months = months_named(text, locale).each().map(|place| place + 1).collect();
            (months, if text.chars().count() == 3 { "%b" } else { "%B" })
        }
    }
}

#[test]
fn day_numbers_agree_with_jiff() {
    for day in std::iter::successors(Some(Date::MIN), |day| day.checked_add(SignedDuration::from_hours(24 * 11)).ok()) {
        assert_eq!(day_number(day), (day.duration_since(EPOCH).as_hours() / 24).into(), "{day}");
    }
}
