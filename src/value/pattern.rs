//! Reads a cell by a strftime pattern, and only if the pattern would write that cell.
//!
//! jiff's own reader is lenient: it takes a short field with no separator, turns second 60 into 59, lets the last of
//! two fields win and picks a century. So the digits are read here, and each is held to the time that results.

use super::century::Century;
use super::directive::{Item, Part, items};
use super::fault::Fault;
use super::locale::{months_named, split_name};
use super::vocabulary::Vocabulary;
use super::zone::{WrittenTime, WrittenZone, zone_in_literal};
use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::fmt::strtime::{BrokenDownTime, Meridiem};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TimePattern {
    pub text: String,
    items: Vec<Item>,
    /// The zone that the pattern's own text names, as `GMT` does.
    zone: WrittenZone,
    /// The words of that text, any of which the contract may declare as a zone.
    words: Vec<String>,
}

/// What a cell says, field by field.
#[derive(Default)]
struct CellFields {
    /// By [`Part`].
    numbers: [Option<i16>; Part::ALL.len()],
    nanosecond: i32,
    zone: WrittenZone,
    /// A month's name that can mean several.
    doubtful_month: Option<String>,
}

impl TimePattern {
    /// Any text makes a pattern, though a poor one fits no cell.
    pub fn new(text: &str) -> Self {
        let items = items(text);
        let mut zone = WrittenZone::default();
        let mut words = Vec::new();
        let mut is_after_minute = false;
        for run in items.chunk_by(|a, b| a.literal().is_some() && b.literal().is_some()) {
            let literal: String = run.iter().filter_map(Item::literal).collect();
            zone_in_literal(&literal, is_after_minute, &mut zone);
            words.extend(literal.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()).map(String::from));
            is_after_minute |= run[0].is_number(Part::Minute);
        }
        Self { text: text.into(), items, zone, words }
    }

    fn position(&self, part: Part) -> Option<usize> {
        self.items.iter().position(|item| item.is_number(part))
    }

    /// Whether it leaves open if an hour is in the morning or the afternoon.
    pub fn lacks_meridiem(&self) -> bool {
        let reads_meridiem = self.items.iter().any(|item| matches!(item, Item::Word(word) if word == "%p"));
        let spells_meridiem = self.text.contains("PM") || self.text.contains(" pm") || self.text.contains(" AM");
        !reads_meridiem && (spells_meridiem || self.position(Part::Hour12).is_some())
    }

    /// Whether it spells out a time of day, as in `%F 16:00`, which would not be read.
    pub fn spells_time(&self) -> bool {
        let literal: String = self.items.iter().map(|item| item.literal().unwrap_or('%')).collect();
        let is_time = |word: &str| word.contains(':') && word.contains(|c| matches!(c, '1'..='9'));
        let mut unsigned = literal.split([' ', 'T']).filter_map(|word| word.split(['+', '-']).next());
        unsigned.any(is_time)
    }

    pub(super) fn is_year_day_month(&self) -> bool {
        let [year, day, month] = [Part::Year, Part::Day, Part::Month].map(|part| self.position(part));
        year.is_some() && year < day && day < month
    }

    /// Whether its dates look like those of ISO 8601, but have the day in the month's place.
    pub(super) fn swaps_iso_order(&self) -> bool {
        let bare = || ["%-", "%_", "%0"].iter().fold(self.text.clone(), |text, flag| text.replace(flag, "%"));
        self.is_year_day_month() && bare().replace("%e", "%d").contains("%Y-%d-%m")
    }

    /// `None` if the cell does not fit.
    pub(super) fn read(
        &self,
        text: &str,
        century: Century,
        vocabulary: &Vocabulary,
    ) -> Option<Result<WrittenTime, Fault>> {
        let mut fields = self.split(text, vocabulary)?;
        if let Some(name) = fields.doubtful_month {
            return Some(Err(Fault::TwoMonths { name }));
        }

        match self.words.iter().find_map(|word| vocabulary.offset_of(word)) {
            Some(declared) => fields.zone.fill_from(&WrittenZone::at(Some(declared))),
            None => fields.zone.fill_from(&self.zone),
        }
        let short_year = fields.get(Part::ShortYear).or(fields.get(Part::ShortIsoYear));
        let local = match (fields.full_year(), short_year) {
            (Some(year), _) => Ok(fields.in_year(year)?),
            (None, Some(short)) => century.settle(short, |year| fields.in_year(year))?,
            (None, None) => return None,
        };
        Some(local.map(|local| WrittenTime { local, zone: fields.zone }))
    }

    fn split(&self, text: &str, vocabulary: &Vocabulary) -> Option<CellFields> {
        let mut fields = CellFields::default();
        let mut rest = text;
        for (at, item) in self.items.iter().enumerate() {
            let follows_digit = text[..text.len() - rest.len()].ends_with(|c: char| c.is_ascii_digit());
            rest = match item {
                Item::Literal(literal) => rest.strip_prefix(*literal)?,
                // A space may be left out, unless it is all that parts two numbers.
                Item::Space if follows_digit && digit_count(rest, 1) == 1 => return None,
                Item::Space => rest.trim_ascii_start(),
                Item::Number { part, is_packed, is_blank_padded } => {
                    fields.take_number(rest, *part, *is_packed, *is_blank_padded)?
                }
                Item::Fraction { digits } => fields.take_fraction(rest, *digits)?,
                Item::OptionalFraction => match rest.strip_prefix('.') {
                    Some(digits) => fields.take_fraction(digits, None)?,
                    None => rest,
                },
                Item::MonthName => self.past_dot(at, fields.take_month(rest, vocabulary)?),
                Item::WeekdayName(directive) => match fields.take_weekday(rest, vocabulary) {
                    Some(after) => self.past_dot(at, after),
                    None => fields.take_word(rest, directive)?,
                },
                Item::Abbreviation => fields.zone.take_abbreviation(rest, vocabulary)?,
                Item::Word(directive) => fields.take_word(rest, directive)?,
                Item::Unreadable => return None,
            };
        }
        rest.is_empty().then_some(fields)
    }

    /// Skips the dot that may end the name of item `at`, unless the pattern's own dot needs it.
    fn past_dot<'t>(&self, at: usize, text: &'t str) -> &'t str {
        let wants_dot = self.items.get(at + 1) == Some(&Item::Literal('.'));
        text.strip_prefix('.').filter(|after| !wants_dot || after.starts_with('.')).unwrap_or(text)
    }
}

fn digit_count(text: &str, most: usize) -> usize {
    text.bytes().take(most).take_while(u8::is_ascii_digit).count()
}

impl CellFields {
    fn get(&self, part: Part) -> Option<i16> {
        self.numbers[part as usize]
    }

    fn small(&self, part: Part) -> Option<i8> {
        self.get(part).and_then(|number| i8::try_from(number).ok())
    }

    /// Fails if the cell has said otherwise before.
    fn set(&mut self, part: Part, number: i16) -> Option<()> {
        (*self.numbers[part as usize].get_or_insert(number) == number).then_some(())
    }

    fn take_number<'t>(
        &mut self,
        text: &'t str,
        part: Part,
        is_packed: bool,
        is_blank_padded: bool,
    ) -> Option<&'t str> {
        let digits = if is_packed && !is_blank_padded { text } else { text.trim_ascii_start() };
        let blanks = if is_packed { text.len() - digits.len() } else { 0 };
        let width = part.width().checked_sub(blanks)?;
        let count = digit_count(digits, width);
        if count < width && (is_packed || part.is_year()) {
            return None;
        }

        self.set(part, digits[..count].parse().ok()?)?;
        Some(&digits[count..])
    }

    fn take_fraction<'t>(&mut self, text: &'t str, wanted: Option<usize>) -> Option<&'t str> {
        let count = digit_count(text, 9);
        if wanted.is_some_and(|wanted| wanted != count) {
            return None;
        }
        self.nanosecond = text[..count].parse::<i32>().ok()? * 10i32.pow(9 - count as u32);
        Some(&text[count..])
    }

    fn take_month<'t>(&mut self, text: &'t str, vocabulary: &Vocabulary) -> Option<&'t str> {
        let (name, rest) = split_name(text);
        let months = months_named(name, vocabulary.locale);
        match months.only() {
            Some(place) => self.set(Part::Month, place + 1)?,
            // The pattern's own letters may follow, as in `%bT%H`.
            None if months.is_empty() => return self.take_word(text, "%B").or_else(|| self.take_word(text, "%b")),
            None => self.doubtful_month = Some(name.into()),
        }
        Some(rest)
    }

    /// `None` if the text starts with no weekday of the contract's language.
    fn take_weekday<'t>(&mut self, text: &'t str, vocabulary: &Vocabulary) -> Option<&'t str> {
        let (name, rest) = split_name(text);
        let from_sunday = vocabulary.locale?.weekdays_named(name).only()?;
        self.set(Part::WeekdayFromSunday, from_sunday)?;
        Some(rest)
    }

    fn take_word<'t>(&mut self, text: &'t str, directive: &str) -> Option<&'t str> {
        let (word, length) = BrokenDownTime::parse_prefix(directive, text).ok()?;
        if let Some(month) = word.month() {
            self.set(Part::Month, month.into())?;
        }
        if let Some(weekday) = word.weekday() {
            self.set(Part::WeekdayFromMonday, weekday.to_monday_one_offset().into())?;
        }
        if let Some(meridiem) = word.meridiem() {
            self.set(Part::Afternoon, (meridiem == Meridiem::PM).into())?;
        }
        if let Some(offset) = word.offset() {
            self.zone.set_offset(offset)?;
        }
        if let Some(name) = word.iana_time_zone() {
            self.zone.set_name(name)?;
        }
        text.get(length..)
    }

    fn full_year(&self) -> Option<i16> {
        let in_century = || Some(self.get(Part::Century)? * 100 + self.get(Part::ShortYear)?);
        self.get(Part::Year).or_else(in_century).or(self.get(Part::IsoYear))
    }

    /// The time that the fields name in `year`, if every one of them agrees with it.
    fn in_year(&self, year: i16) -> Option<DateTime> {
        let afternoon = self.small(Part::Afternoon);
        let hour = match (self.small(Part::Hour), self.small(Part::Hour12)) {
            (None, Some(hour)) => Some(hour % 12 + 12 * afternoon?),
            (hour, _) => hour,
        };
        let minute = self.small(Part::Minute);
        let second = self.small(Part::Second);
        let has_gap = (hour.is_none() && minute.is_some())
            || (minute.is_none() && second.is_some())
            || (second.is_none() && self.nanosecond != 0);
        if has_gap || year < 1000 {
            return None;
        }

        let time = Time::new(hour.unwrap_or(0), minute.unwrap_or(0), second.unwrap_or(0), self.nanosecond).ok()?;
        let local = self.day_in(year)?.to_datetime(time);
        let agrees = |(part, number): (&Part, &Option<i16>)| number.is_none_or(|number| part.of(local) == number);
        Part::ALL.iter().zip(&self.numbers).all(agrees).then_some(local)
    }

    fn day_in(&self, year: i16) -> Option<Date> {
        if let (Some(month), Some(day)) = (self.small(Part::Month), self.small(Part::Day)) {
            return Date::new(year, month, day).ok();
        }

        let from_monday = self.small(Part::WeekdayFromMonday).map(Weekday::from_monday_one_offset);
        let from_sunday = self.small(Part::WeekdayFromSunday).map(Weekday::from_sunday_zero_offset);
        let mut fields = BrokenDownTime::default();
        if self.get(Part::IsoYear).or(self.get(Part::ShortIsoYear)).is_some() {
            fields.set_iso_week_year(Some(self.get(Part::IsoYear).unwrap_or(year))).ok()?;
        } else {
            fields.set_year(Some(year)).ok()?;
        }
        fields.set_day_of_year(self.get(Part::DayOfYear)).ok()?;
        fields.set_iso_week(self.small(Part::IsoWeek)).ok()?;
        fields.set_sunday_based_week(self.small(Part::WeekFromSunday)).ok()?;
        fields.set_monday_based_week(self.small(Part::WeekFromMonday)).ok()?;
        fields.set_weekday(from_monday.or(from_sunday).transpose().ok()?);
        fields.to_date().ok()
    }
}
