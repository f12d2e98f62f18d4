//! Which lines of a delivery are not rows, going by their text.

use super::field::Field;
use super::gates::Gates;
use super::mistake::{At, Checked};
use super::pattern::{AnyPattern, Pattern};
use super::place::Place;
use super::spec::SourceSpec;
use crate::model::Skip;

#[derive(Debug, Default)]
pub struct LineRules {
    /// In the order in which they are tried.
    patterns: Vec<(Skip, Pattern)>,
    any: Option<AnyPattern>,
    pub only: Option<Pattern>,
}

impl LineRules {
    pub(super) fn build(at: &At, spec: &SourceSpec, fields: &[Field], gates: &Gates) -> Checked<Self> {
        let mut patterns = Vec::new();
        patterns.extend(gates.subtotals.iter().map(|it| (Skip::Subtotal, it.line.clone())));
        let balances = gates.statement.iter().flat_map(|it| it.opening.iter().chain(&it.closing));
        patterns.extend(balances.map(|pattern| (Skip::Balance, pattern.clone())));
        for input in fields.iter().filter_map(Field::input) {
            if let Place::Heading(pattern) = &input.place {
                patterns.push((Skip::Heading, pattern.clone()));
            }
        }
        for text in spec.skip.iter().flat_map(|skip| skip.all()) {
            patterns.push((Skip::Pattern, at.key("skip").regex(text)?));
        }

        let only = spec.only.as_ref().map(|text| at.key("only").regex(text)).transpose()?;
        let any = (patterns.len() > 1).then(|| AnyPattern::of(patterns.iter().map(|(_, it)| it))).flatten();
        Ok(Self { patterns, any, only })
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty() && self.only.is_none()
    }

    /// `None` for a row.
    pub fn why_skipped(&self, line: &str) -> Option<Skip> {
        let may_match = self.any.as_ref().is_none_or(|any| any.matches_line(line));
        match self.patterns.iter().filter(|_| may_match).find(|(_, pattern)| pattern.matches_line(line)) {
            Some((why, _)) => Some(*why),
            None => self.only.as_ref().filter(|only| !only.matches_line(line)).map(|_| Skip::NotOnly),
        }
    }

    /// The patterns that skip lines for one reason.
    pub fn patterns_for(&self, why: Skip) -> impl Iterator<Item = &Pattern> {
        let matching = self.patterns.iter().filter(move |(own, _)| *own == why).map(|(_, pattern)| pattern);
        matching.chain(self.only.iter().filter(move |_| why == Skip::NotOnly))
    }
}
