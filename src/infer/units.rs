//! The unit of a column of numbers: from its cells, its header, or a column of currency codes.

use super::column::DraftedColumn;
use super::draft::Section;
use super::names::{COMMON_CURRENCIES, CURRENCY_WORDS, LEVELS, QUANTITIES, RATIOS, SUMS, Words};
use crate::value::{agrees, currencies_of, is_currency, is_hundredth};

pub(super) enum DraftedUnit {
    Fixed(String),
    /// A sign that stands for several currencies.
    Sign(String),
    From(String),
    /// One of these columns.
    FromOneOf(Vec<String>),
}

impl DraftedUnit {
    fn of_label(label: &str) -> Self {
        let mut codes: Vec<_> = COMMON_CURRENCIES.0.split(' ').filter(|code| agrees(label, code)).collect();
        // No one country's rupee is the obvious one.
        if codes.is_empty() || currencies_of(label).any(|code| code == "PKR") {
            codes = currencies_of(label).collect();
        }
        match codes.as_slice() {
            [] => Self::Fixed(label.into()),
            [code] => Self::Fixed((*code).into()),
            _ => Self::Sign(label.into()),
        }
    }

    pub fn is_currency(&self) -> bool {
        !matches!(self, Self::Fixed(unit) if !is_currency(unit))
    }

    pub fn declare(self, section: &mut Section) {
        match self {
            Self::Fixed(unit) => _ = section.set("unit", unit),
            Self::From(column) => _ = section.set("unit_from", column),
            Self::Sign(sign) => {
                let question = format!("{sign} stands for several currencies; write the right one's code instead");
                section.set_for_now("unit", sign, question);
            }
            Self::FromOneOf(columns) => section.choose("unit_from", "which column has its currency?".into(), columns),
        }
    }
}

/// The unit that ends `Price (USD)`, `amount_eur` or `Weight %`. A header that is only `USD` names a rate.
fn in_header(header: &str) -> Option<String> {
    let mut words = header.rsplit(|c: char| c.is_whitespace() || "_-()[]".contains(c)).filter(|word| !word.is_empty());
    let last = words.next()?;
    let _ = words.next()?;
    if is_hundredth(last) && (is_currency(last) || header.ends_with([')', ']'])) {
        return Some(last.into());
    }
    if ["pence", "gbx"].iter().any(|word| word.eq_ignore_ascii_case(last)) || header.ends_with("(p)") {
        return Some("GBX".into());
    }

    let is_sign = last == "%"
        || COMMON_CURRENCIES.0.split(' ').any(|code| !last.contains(char::is_alphabetic) && agrees(last, code));
    let code = last.to_uppercase();
    (is_sign || COMMON_CURRENCIES.has(&code) || (is_currency(last) && header.ends_with([')', ']']))).then_some(code)
}

/// `column` is `columns[at]`.
pub(super) fn of(column: &DraftedColumn<'_>, columns: &[DraftedColumn<'_>], at: usize) -> Option<DraftedUnit> {
    if !column.kind.is_number() {
        return None;
    }

    let numbers = &column.profile.numbers;
    // A stray sign on one number in many is a fault of that row.
    let label = numbers.labels.commonest().filter(|_| numbers.labels.total() * 5 > numbers.count).map(|it| it.0);
    match (label, in_header(&column.place.header)) {
        (Some("%"), _) => return Some(DraftedUnit::Fixed("%".into())),
        (_, Some(unit)) if label.is_none_or(|label| agrees(label, &unit)) => return Some(DraftedUnit::of_label(&unit)),
        _ => {}
    }

    let is_named = |words: Words| words.occur_in(&column.name);
    let is_money =
        label.is_some() || ((is_named(SUMS) || is_named(LEVELS)) && !is_named(RATIOS) && !is_named(QUANTITIES));
    from_column(column, columns, at, is_money).or(label.map(DraftedUnit::of_label))
}

fn from_column(
    column: &DraftedColumn<'_>,
    columns: &[DraftedColumn<'_>],
    at: usize,
    is_money: bool,
) -> Option<DraftedUnit> {
    let is_codes = |column: &&DraftedColumn<'_>| column.holds_currencies();
    // Some statements put the currency under the header, and the amount beside it under none.
    if let Some(codes) = columns[..at].last().filter(is_codes).filter(|_| column.place.header.is_empty()) {
        return Some(DraftedUnit::From(codes.name.clone()));
    }

    if !is_money {
        return None;
    }
    // `fee_currency` is that of `fee` and `fee_amount`, and of nothing else.
    let is_for = |codes: &DraftedColumn<'_>, amounts: &DraftedColumn<'_>| {
        let mut subject = codes.name.split('_').filter(|word| !CURRENCY_WORDS.has(word)).peekable();
        amounts.kind.is_number()
            && subject.peek().is_some()
            && subject.all(|word| amounts.name.split('_').any(|it| it == word))
    };

    let own: Vec<_> = columns.iter().filter(is_codes).filter(|codes| is_for(codes, column)).collect();
    let general = || columns.iter().filter(is_codes).filter(|codes| !columns.iter().any(|other| is_for(codes, other)));
    let mut fitting = if own.is_empty() { general().collect() } else { own };
    if fitting.is_empty() {
        let others: Vec<String> = columns.iter().filter(is_codes).map(|codes| codes.name.clone()).collect();
        return (!others.is_empty() && column.profile.numbers.labels.total() == 0)
            .then_some(DraftedUnit::FromOneOf(others));
    }

    Some(match fitting.len() {
        1 => DraftedUnit::From(fitting.remove(0).name.clone()),
        _ => DraftedUnit::FromOneOf(fitting.iter().map(|codes| codes.name.clone()).collect()),
    })
}
