//! The zone that a cell or its format names, and the offset that follows from it.

use super::fault::Fault;
use super::vocabulary::Vocabulary;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};

/// Most stand for several zones, so one is only ever checked against a zone that is known.
const ABBREVIATIONS: &str = "ET CT MT PT EST EDT CST CDT MST MDT PST PDT AKST AKDT HST AST ADT NST NDT BRT ART CLT COT \
    BST IST WET WEST CET CEST MET MEST MEZ MESZ EET EEST MSK TRT SAST WAT CAT EAT IDT GST PKT ICT WIB SGT MYT HKT PHT \
    JST KST AWST ACST ACDT AET AEST AEDT NZT NZST NZDT HDT SST ChST WITA WIT AWDT MSD";

/// A time as written: on a wall clock, with what it says of its zone.
#[derive(Clone, PartialEq)]
pub(super) struct WrittenTime {
    pub local: DateTime,
    pub zone: WrittenZone,
}

/// Each of these that is given must hold.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct WrittenZone {
    offset: Option<Offset>,
    named: Option<TimeZone>,
    abbreviation: Option<&'static str>,
}

fn abbreviation(word: &str) -> Option<&'static str> {
    // "et" and "pt" are words.
    ABBREVIATIONS.split(' ').find(|known| *known == word || (word.len() > 2 && known.eq_ignore_ascii_case(word)))
}

/// Whether `word` names UTC, in any letter case.
pub fn is_utc(word: &str) -> bool {
    ["Z", "UT", "UTC", "GMT", "Zulu"].iter().any(|utc| utc.eq_ignore_ascii_case(word))
}

/// Reads `+01:00`, `-0800` or `+03`.
pub fn read_offset(text: &str) -> Option<Offset> {
    let read = |format: &&str| strtime::parse(format, text).ok()?.offset().filter(|it| it.seconds().abs() < 86_400);
    ["%:z", "%z", "%:::z"].iter().find_map(read)
}

fn named_zone(name: &str) -> Option<TimeZone> {
    TimeZoneDatabase::bundled().get(name).ok().filter(|zone| !zone.is_unknown())
}

/// Whether `zone` goes by `written` at `instant`. `ET` is both `EST` and `EDT`.
fn goes_by(zone: &TimeZone, instant: Timestamp, written: &str) -> bool {
    let info = zone.to_offset_info(instant);
    let own = info.abbreviation();
    let stem = own.strip_suffix("ST").or(own.strip_suffix("DT"));
    let is_generic = matches!(written, "ET" | "CT" | "MT" | "PT" | "AET" | "NZT") && stem == written.strip_suffix('T');
    own == written || is_generic || matches!((written, own), ("MEZ" | "MET", "CET") | ("MESZ" | "MEST", "CEST"))
}

impl WrittenZone {
    pub fn at(offset: Option<Offset>) -> Self {
        Self { offset, ..Self::default() }
    }

    /// Fails for a whole day or more, and for a second offset that differs.
    pub fn set_offset(&mut self, offset: Offset) -> Option<()> {
        (offset.seconds().abs() < 86_400 && *self.offset.get_or_insert(offset) == offset).then_some(())
    }

    /// Fails for a zone that does not exist.
    pub fn set_name(&mut self, name: &str) -> Option<()> {
        self.named = if name == "Z" { Some(TimeZone::UTC) } else { named_zone(name) };
        self.abbreviation = abbreviation(name);
        (self.named.is_some() || self.abbreviation.is_some()).then_some(())
    }

    /// Fails for a word that is neither declared nor the abbreviation of any zone. What is declared comes first.
    pub fn set_abbreviation(&mut self, word: &str, vocabulary: &Vocabulary) -> Option<()> {
        if let Some(offset) = vocabulary.offset_of(word).or(is_utc(word).then_some(Offset::UTC)) {
            return self.set_offset(offset);
        }
        match abbreviation(word) {
            Some(known) => (*self.abbreviation.get_or_insert(known) == known).then_some(()),
            // A zone that has no abbreviation goes by its offset, as in `+03`.
            None => self.set_offset(read_offset(word)?),
        }
    }

    /// Reads what `%Z` writes, and gives the text after it.
    pub fn take_abbreviation<'t>(&mut self, text: &'t str, vocabulary: &Vocabulary) -> Option<&'t str> {
        let rest = match text.strip_prefix(['+', '-']) {
            Some(digits) => digits.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':'),
            None => text.trim_start_matches(char::is_alphabetic),
        };
        self.set_abbreviation(&text[..text.len() - rest.len()], vocabulary)?;
        Some(rest)
    }

    /// Takes the format's zone, unless the cell gives its own, as after the `GMT` of `GMT+0100`.
    pub fn fill_from(&mut self, format: &Self) {
        if *self == Self::default() {
            self.clone_from(format);
        }
    }
}

impl WrittenTime {
    /// `declared` is the contract's zone, which yields to the cell's.
    pub fn offset(&self, declared: Option<&TimeZone>) -> Result<Offset, Fault> {
        let written = &self.zone;
        let zone = match (written.offset, &written.named) {
            (Some(offset), None) if declared.is_some_and(|zone| self.is_against(zone, offset)) => {
                return Err(Fault::OffsetAgainstZone);
            }
            (Some(offset), None) => return Ok(offset),
            (_, named) => named.as_ref().or(declared).ok_or(Fault::NoOffset)?,
        };
        let offsets = match zone.to_ambiguous_timestamp(self.local).offset() {
            AmbiguousOffset::Unambiguous { offset } => [Some(offset), None],
            AmbiguousOffset::Fold { before, after } => [Some(before), Some(after)],
            AmbiguousOffset::Gap { .. } => return Err(Fault::ClocksGoForward),
        };

        let fits = |offset: &Offset| {
            let instant = || offset.to_timestamp(self.local).unwrap_or(Timestamp::MAX);
            written.offset.is_none_or(|own| own == *offset)
                && written.abbreviation.is_none_or(|name| goes_by(zone, instant(), name))
        };
        let mut fitting = offsets.into_iter().flatten().filter(fits);
        match (fitting.next(), fitting.next(), written.abbreviation) {
            (Some(offset), None, _) => Ok(offset),
            (Some(_), Some(_), _) => Err(Fault::ClocksGoBack),
            (None, _, Some(name)) => Err(Fault::OtherZone { name: name.into() }),
            (None, _, None) => Err(Fault::OffsetAgainstZone),
        }
    }

    /// Whether the abbreviation is that of `zone` at this time, and `offset` is not, as in `+0100 CEST`.
    fn is_against(&self, zone: &TimeZone, offset: Offset) -> bool {
        let Some(name) = self.zone.abbreviation else { return false };
        let by_name =
            Self { local: self.local, zone: WrittenZone { abbreviation: Some(name), ..WrittenZone::default() } };
        by_name.offset(Some(zone)).is_ok_and(|own| own != offset)
    }
}

/// Notes in `zone` what a run of a format's own text names: `GMT`, `+01:00`, `UTC-5`, `Asia/Tokyo` or `EST`.
pub(super) fn zone_in_literal(literal: &str, is_after_minute: bool, zone: &mut WrittenZone) {
    for word in literal.split(|c: char| !c.is_ascii_alphanumeric() && !"/_+-:".contains(c)) {
        let name = word.trim_matches(|c: char| !c.is_ascii_alphanumeric());
        if let Some(named) = name.contains('/').then(|| named_zone(name)).flatten() {
            zone.named = Some(named);
            continue;
        }

        let mut names_utc = false;
        for letters in word.split(|c: char| !c.is_ascii_alphabetic()) {
            names_utc |= is_utc(letters);
            zone.abbreviation = zone.abbreviation.or(abbreviation(letters));
        }

        // In `%H-%M-00` the last field is the second.
        let is_field = literal.starts_with(word) && word.starts_with('-') && word.len() <= 3;
        let signed = word.find(['+', '-']).map(|sign| &word[sign..]);
        let offset = signed.filter(|_| names_utc || (is_after_minute && !is_field)).and_then(literal_offset);
        zone.offset = offset.or(zone.offset).or(names_utc.then_some(Offset::UTC));
    }
}

/// Reads `+1`, `-05`, `+0530` and `+05:30`.
fn literal_offset(signed: &str) -> Option<Offset> {
    let (sign, digits) = signed.split_at_checked(1)?;
    let (hours, minutes) = match digits.split_once(':') {
        Some(both) => both,
        None if digits.len() > 2 => digits.split_at_checked(digits.len() - 2)?,
        None => (digits, "0"),
    };
    let seconds = i32::from(hours.parse::<u8>().ok()?) * 3600 + i32::from(minutes.parse::<u8>().ok()?) * 60;
    Offset::from_seconds(if sign == "-" { -seconds } else { seconds }).ok()
}
