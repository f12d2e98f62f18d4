//! What a text that is no value of its column probably stands for, going by the habits of vendors and spreadsheets.

const MISSING_MARKERS: [&str; 11] = ["n/a", "na", "n.a.", "#n/a", "null", "none", "nil", "nan", "-", "--", "."];

/// Whether vendors use `text` to say that there is no value.
pub fn is_missing_marker(text: &str) -> bool {
    MISSING_MARKERS.iter().any(|marker| marker.eq_ignore_ascii_case(text))
}

/// Whether `text` could be a day from 1982 to 2064 as a spreadsheet counts them.
pub fn is_day_serial(text: &str) -> bool {
    text.split(['.', ','])
        .next()
        .and_then(|days| days.parse().ok())
        .is_some_and(|days: u32| (30_000..60_000).contains(&days))
}
