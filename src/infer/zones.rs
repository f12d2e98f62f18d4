//! The abbreviations of zones that statements use.

use super::draft::Section;
use crate::support::list;
use std::collections::BTreeSet;
use toml::{Table, Value};

/// Each zone's abbreviations, in winter and summer, with their offsets. Of zones that share one, the usual comes first.
const ZONES: [&[(&str, &str)]; 22] = [
    &[("CET", "+01:00"), ("CEST", "+02:00")],
    &[("EET", "+02:00"), ("EEST", "+03:00")],
    &[("WET", "+00:00"), ("WEST", "+01:00")],
    &[("EST", "-05:00"), ("EDT", "-04:00")],
    &[("CST", "-06:00"), ("CDT", "-05:00")],
    &[("MST", "-07:00"), ("MDT", "-06:00")],
    &[("PST", "-08:00"), ("PDT", "-07:00")],
    &[("AEST", "+10:00"), ("AEDT", "+11:00")],
    &[("NZST", "+12:00"), ("NZDT", "+13:00")],
    &[("AWST", "+08:00")],
    &[("BST", "+01:00")],
    &[("BST", "+06:00")],
    &[("IST", "+05:30")],
    &[("IST", "+01:00")],
    &[("IST", "+02:00"), ("IDT", "+03:00")],
    &[("CST", "+08:00")],
    &[("PST", "+08:00")],
    &[("JST", "+09:00")],
    &[("KST", "+09:00")],
    &[("HKT", "+08:00")],
    &[("SGT", "+08:00")],
    &[("SAST", "+02:00")],
];

type Zone = &'static [(&'static str, &'static str)];

fn zones_with(word: &str) -> impl Iterator<Item = Zone> {
    ZONES.into_iter().filter(move |zone| zone.iter().any(|(own, _)| *own == word))
}

pub(super) fn is_abbreviation(word: &str) -> bool {
    zones_with(word).next().is_some()
}

/// Declares what the abbreviations mean, or marks a choice if one stands for several zones.
pub(super) fn declare(seen: &BTreeSet<&str>, section: &mut Section) {
    // PDT beside PST shows which PST is meant.
    let meanings = |word: &str| {
        let seen_of = |zone: &Zone| zone.iter().filter(|(own, _)| seen.contains(own)).count();
        let most = zones_with(word).map(|zone| seen_of(&zone)).max();
        zones_with(word).filter(|zone| Some(seen_of(zone)) == most).collect::<Vec<_>>()
    };
    let option = |nth: usize| {
        let zones =
            seen.iter().map(|word| meanings(word)).filter_map(|zones| zones.get(nth).or(zones.first()).copied());
        zones.flatten().map(|&(word, offset)| (word.to_owned(), Value::from(offset))).collect::<Table>()
    };

    let doubtful: Vec<&str> = seen.iter().copied().filter(|word| meanings(word).len() > 1).collect();
    match doubtful.iter().map(|word| meanings(word).len()).max() {
        Some(options) => {
            section.choose("zones", format!("which zone is meant by {}?", list(doubtful)), (0..options).map(option))
        }
        None => _ = section.set_some("zones", (!seen.is_empty()).then(|| option(0))),
    }
}
