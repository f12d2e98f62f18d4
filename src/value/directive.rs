//! The pieces of a strftime pattern.

use jiff::civil::DateTime;

/// A number that a cell can give of its date or time.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Year,
    ShortYear,
    Century,
    IsoYear,
    ShortIsoYear,
    Month,
    Day,
    DayOfYear,
    IsoWeek,
    WeekFromSunday,
    WeekFromMonday,
    WeekdayFromSunday,
    WeekdayFromMonday,
    Hour,
    Hour12,
    /// 1 for PM.
    Afternoon,
    Minute,
    Second,
}

impl Part {
    pub const ALL: [Self; 18] = [
        Self::Year,
        Self::ShortYear,
        Self::Century,
        Self::IsoYear,
        Self::ShortIsoYear,
        Self::Month,
        Self::Day,
        Self::DayOfYear,
        Self::IsoWeek,
        Self::WeekFromSunday,
        Self::WeekFromMonday,
        Self::WeekdayFromSunday,
        Self::WeekdayFromMonday,
        Self::Hour,
        Self::Hour12,
        Self::Afternoon,
        Self::Minute,
        Self::Second,
    ];

    fn of_letter(letter: char) -> Option<Self> {
        Some(match letter {
            'Y' => Self::Year,
            'y' => Self::ShortYear,
            'C' => Self::Century,
            'G' => Self::IsoYear,
            'g' => Self::ShortIsoYear,
            'm' => Self::Month,
            'd' | 'e' => Self::Day,
            'j' => Self::DayOfYear,
            'V' => Self::IsoWeek,
            'U' => Self::WeekFromSunday,
            'W' => Self::WeekFromMonday,
            'w' => Self::WeekdayFromSunday,
            'u' => Self::WeekdayFromMonday,
            'H' | 'k' => Self::Hour,
            'I' | 'l' => Self::Hour12,
            'M' => Self::Minute,
            'S' => Self::Second,
            _ => return None,
        })
    }

    /// Its digits, with leading zeros.
    pub fn width(self) -> usize {
        match self {
            Self::Year | Self::IsoYear => 4,
            Self::DayOfYear => 3,
            Self::WeekdayFromSunday | Self::WeekdayFromMonday | Self::Afternoon => 1,
            _ => 2,
        }
    }

    pub fn is_year(self) -> bool {
        matches!(self, Self::Year | Self::ShortYear | Self::Century | Self::IsoYear | Self::ShortIsoYear)
    }

    /// The number that would be written for `local`.
    pub fn of(self, local: DateTime) -> i16 {
        let week = |days_into_week: i8| (local.day_of_year() + 6 - i16::from(days_into_week)) / 7;
        match self {
            Self::Year => local.year(),
            Self::ShortYear => local.year() % 100,
            Self::Century => local.year() / 100,
            Self::IsoYear => local.date().iso_week_date().year(),
            Self::ShortIsoYear => local.date().iso_week_date().year() % 100,
            Self::Month => local.month().into(),
            Self::Day => local.day().into(),
            Self::DayOfYear => local.day_of_year(),
            Self::IsoWeek => local.date().iso_week_date().week().into(),
            Self::WeekFromSunday => week(local.weekday().to_sunday_zero_offset()),
            Self::WeekFromMonday => week(local.weekday().to_monday_zero_offset()),
            Self::WeekdayFromSunday => local.weekday().to_sunday_zero_offset().into(),
            Self::WeekdayFromMonday => local.weekday().to_monday_one_offset().into(),
            Self::Hour => local.hour().into(),
            Self::Hour12 => ((local.hour() + 11) % 12 + 1).into(),
            Self::Afternoon => (local.hour() >= 12).into(),
            Self::Minute => local.minute().into(),
            Self::Second => local.second().into(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Item {
    Literal(char),
    Space,
    Number {
        part: Part,
        /// Whether it touches other digits, so that only its full width shows where it ends.
        is_packed: bool,
        is_blank_padded: bool,
    },
    /// The digits of a second's fraction; so many of them, where they touch others.
    Fraction {
        digits: Option<usize>,
    },
    /// `%.f`.
    OptionalFraction,
    MonthName,
    /// With the directive by which jiff reads it in English.
    WeekdayName(String),
    /// `%Z`.
    Abbreviation,
    /// The directive of AM or PM, an offset or a zone, which jiff reads.
    Word(String),
    Unreadable,
}

impl Item {
    pub fn literal(&self) -> Option<char> {
        match self {
            Self::Literal(literal) => Some(*literal),
            Self::Space => Some(' '),
            _ => None,
        }
    }

    pub fn is_number(&self, wanted: Part) -> bool {
        matches!(self, Self::Number { part, .. } if *part == wanted)
    }

    fn is_digits(&self) -> bool {
        matches!(self, Self::Number { .. } | Self::Fraction { .. } | Self::Literal('0'..='9'))
    }
}

pub(super) fn items(pattern: &str) -> Vec<Item> {
    let mut items = Vec::new();
    push_items(pattern, &mut items);
    for at in 0..items.len() {
        let touches_digits = items[..at].last().into_iter().chain(items.get(at + 1)).any(Item::is_digits);
        match &mut items[at] {
            Item::Number { is_packed, .. } => *is_packed = touches_digits,
            Item::Fraction { digits } if !touches_digits => *digits = None,
            _ => {}
        }
    }
    items
}

fn push_items(pattern: &str, items: &mut Vec<Item>) {
    let mut rest = pattern;
    while let Some(first) = rest.chars().next() {
        rest = &rest[first.len_utf8()..];
        if first != '%' {
            items.push(if first.is_ascii_whitespace() { Item::Space } else { Item::Literal(first) });
            continue;
        }

        let tail = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "-_^#:.".contains(c));
        let options = &rest[..rest.len() - tail.len()];
        let Some(letter) = tail.chars().next() else { return items.push(Item::Unreadable) };
        rest = &tail[letter.len_utf8()..];
        match letter {
            'D' => push_items("%m/%d/%y", items),
            'F' => push_items("%Y-%m-%d", items),
            'R' => push_items("%H:%M", items),
            'T' => push_items("%H:%M:%S", items),
            _ => items.push(directive(options, letter)),
        }
    }
}

fn directive(options: &str, letter: char) -> Item {
    match letter {
        '%' => Item::Literal('%'),
        'n' | 't' => Item::Space,
        'f' if options.contains('.') => Item::OptionalFraction,
        'f' | 'N' => Item::Fraction { digits: options.parse().ok() },
        'p' | 'P' => Item::Word("%p".into()),
        'b' | 'B' | 'h' => Item::MonthName,
        'a' | 'A' => Item::WeekdayName(format!("%{options}{letter}")),
        'Z' => Item::Abbreviation,
        'z' | 'Q' => Item::Word(format!("%{options}{letter}")),
        _ => Part::of_letter(letter).map_or(Item::Unreadable, |part| Item::Number {
            part,
            is_packed: false,
            is_blank_padded: options.contains('_') || matches!(letter, 'e' | 'k' | 'l'),
        }),
    }
}
