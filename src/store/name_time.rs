//! What a batch's name says of its time besides a day: a time of day, or a longer period.

use super::name_day::{Day, NameDay, Word, full_year, up_to, words};
use jiff::civil::{Date, ISOWeekDate, Weekday};

/// An hour, minute and second.
pub(super) type Time = [u32; 3];

/// The time that follows the date, as in `2026-12-16T09`, `20261216093000` or `16.12.2026_fix_1600`.
pub(super) fn time_of(name: &str) -> Option<Time> {
    let name = name.to_ascii_lowercase();
    let day = NameDay::of(&name)?;
    let end = match &day {
        NameDay::YearFirst([_, _, 0], _) | NameDay::Certain([_, _, 0]) => return None,
        NameDay::YearFirst(_, place) => place.end,
        _ => {
            words(&name).iter().map(|it| it.place.end).find(|&end| NameDay::of(&name[..end]).as_ref() == Some(&day))?
        }
    };
    let rest: Vec<&str> = words(&name[end..]).iter().map(|it| it.text).collect();
    (0..rest.len()).find_map(|at| time_at(&rest, at))
}

fn time_at(words: &[&str], at: usize) -> Option<Time> {
    let is_digits = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let first = Some(words[at]).filter(|word| is_digits(word))?;
    let after = &words[at + 1..];
    let half = after.iter().copied().find(|word| !is_digits(word)).filter(|word| matches!(*word, "am" | "pm"));
    let is_marked = words[..at].last() == Some(&"t") || half.is_some() || after.first() == Some(&"h");

    // A short number may count versions or parts.
    let digits = match first.len() {
        1 | 2 if is_marked || (at == 0 && (first.len() == 2 || after.first().is_some_and(|it| it.len() == 2))) => {
            let rest = after.iter().filter(|word| !matches!(**word, "h" | "m"));
            let pairs = rest.take_while(|word| word.len() == 2 && is_digits(word));
            pairs.fold(format!("{first:0>2}"), |digits, pair| digits + *pair)
        }
        3 if is_marked => format!("0{first}"),
        4 | 6.. => first.to_owned(),
        _ => return None,
    };
    let pair = |at: usize| digits.get(at..at + 2).and_then(|it| it.parse::<u32>().ok()).unwrap_or(0);
    let hour = half.map_or(pair(0), |half| pair(0) % 12 + if half == "pm" { 12 } else { 0 });
    (pair(0) <= 24 && pair(2) < 60).then(|| [hour, pair(2), pair(4)])
}

/// A week, a quarter, or a month in six digits.
#[derive(Clone, Copy)]
pub(super) struct Period {
    pub first: Day,
    pub last: Day,
    /// Six digits may be a serial number.
    pub is_certain: bool,
}

impl Period {
    pub fn of(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let words = words(&name);
        let marked = |it: &[Word<'_>]| {
            let [a, b, c] = [it[0].text, it[1].text, it[2].text];
            Self::marked(a, b, c).or_else(|| Self::marked(c, a, b))
        };
        words.windows(3).find_map(marked).or_else(|| words.iter().find_map(|word| Self::month(word.text)))
    }

    fn marked(year: &str, mark: &str, number: &str) -> Option<Self> {
        let year = full_year(year)?;
        let (first, last) = match mark {
            "q" => up_to(4, number).map(|quarter| ([year, quarter * 3 - 2, 0], [year, quarter * 3, 0]))?,
            "w" => {
                let week = up_to(53, number)? as i8;
                let parts = |date: Date| [date.year() as u32, date.month() as u32, date.day() as u32];
                let day = |weekday| ISOWeekDate::new(year as i16, week, weekday).ok().map(|it| parts(it.date()));
                (day(Weekday::Monday)?, day(Weekday::Sunday)?)
            }
            _ => return None,
        };
        Some(Self { first, last, is_certain: true })
    }

    fn month(text: &str) -> Option<Self> {
        let text = Some(text).filter(|text| text.len() == 6)?;
        let month = [full_year(&text[..4])?, up_to(12, &text[4..])?, 0];
        Some(Self { first: month, last: month, is_certain: false })
    }
}
