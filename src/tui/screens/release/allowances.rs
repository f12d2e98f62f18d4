//! The refusals that a publisher may overrule, in words.

use crate::ops::Allowance;
use crate::tui::paint::labelled;
use ratatui::style::Stylize;
use ratatui::text::Line;

pub(super) fn allowed_lines(allowed: &[Allowance]) -> Vec<Line<'static>> {
    let words = |allowance: &Allowance| match allowance {
        Allowance::MixedTypes => "a column's type differs from the dataset's releases",
        Allowance::PastUnknown => "its number follows releases that this store does not know",
        Allowance::Shared => "it goes into a folder that another store made",
    };
    allowed.iter().map(|it| labelled("although", spans![words(it).magenta()])).collect()
}

/// How to overrule a refusal.
pub(super) fn advice(allowance: Allowance) -> &'static str {
    match allowance {
        Allowance::MixedTypes => "If your readers unite types, `m` allows it this once.",
        Allowance::PastUnknown => "If this store was restored and is up to date, `u` allows it.",
        Allowance::Shared => "If both stores are meant to write there, `s` allows it.",
    }
}

pub(super) fn why_needless(allowance: Allowance) -> &'static str {
    match allowance {
        Allowance::MixedTypes => "no column's type stands in the way",
        Allowance::PastUnknown => "no unknown release stands in the way",
        Allowance::Shared => "no other store's folder stands in the way",
    }
}
