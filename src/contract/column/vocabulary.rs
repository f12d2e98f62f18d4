//! Checks `source.locale` and `source.zones`, which columns of dates and times read by.

use crate::contract::mistake::{At, Checked};
use crate::contract::spec::SourceSpec;
use crate::value::{Locale, Vocabulary, is_utc, read_offset};
use jiff::tz::Offset;

/// `at` is `[source]`.
pub(super) fn vocabulary(at: &At, spec: &SourceSpec) -> Checked<Vocabulary> {
    let locale = spec.locale.as_ref().map(|tag| {
        let known = Locale::all().map(|locale| locale.tag);
        Locale::named(tag).ok_or_else(|| at.key("locale").unknown("locale", tag, known))
    });
    let zones = spec.zones.iter().map(|(name, offset)| zone(&at.key("zones").key(name), name, offset));
    let vocabulary = Vocabulary { locale: locale.transpose()?, zones: zones.collect::<Checked<_>>()? };

    let mut names: Vec<&String> = vocabulary.zones.iter().map(|(name, _)| name).collect();
    names.sort_unstable();
    if let Some(twice) = names.windows(2).find(|pair| pair[0] == pair[1]) {
        at.key("zones").ensure(false, format!("{} is here twice; letter case does not count", twice[0]))?;
    }
    Ok(vocabulary)
}

fn zone(at: &At, name: &str, offset: &str) -> Checked<(String, Offset)> {
    let name = name.to_uppercase();
    at.ensure(!name.is_empty() && name.chars().all(char::is_alphabetic), "an abbreviation is letters only, as in PST")?;
    at.ensure(
        !is_utc(&name) && !matches!(name.as_str(), "AM" | "PM" | "T"),
        format!("{name} keeps its usual meaning"),
    )?;
    let offset =
        read_offset(offset).ok_or_else(|| at.mistake("give the offset from UTC, as in \"-08:00\" or \"+05:30\""))?;
    Ok((name, offset))
}
