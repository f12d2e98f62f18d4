//! Currency codes and signs.

use iso_currency::Currency;

/// Signs, and the codes that each can stand for.
const SIGNS: &[(&str, &[&str])] = &[
    ("$", &["USD", "CAD", "AUD", "NZD", "HKD", "SGD", "MXN", "TWD", "ARS", "CLP", "COP"]),
    ("US$", &["USD"]),
    ("C$", &["CAD"]),
    ("CA$", &["CAD"]),
    ("A$", &["AUD"]),
    ("AU$", &["AUD"]),
    ("NZ$", &["NZD"]),
    ("HK$", &["HKD"]),
    ("S$", &["SGD"]),
    ("R$", &["BRL"]),
    ("€", &["EUR"]),
    ("£", &["GBP"]),
    ("¥", &["JPY", "CNY", "CNH"]),
    ("￥", &["JPY", "CNY", "CNH"]),
    ("₹", &["INR"]),
    ("₩", &["KRW"]),
    ("₽", &["RUB"]),
    ("₺", &["TRY"]),
    ("₪", &["ILS"]),
    ("฿", &["THB"]),
    ("₿", &["BTC"]),
    ("zł", &["PLN"]),
    ("Kč", &["CZK"]),
    ("Ft", &["HUF"]),
    ("Fr.", &["CHF"]),
    ("kr", &["SEK", "NOK", "DKK", "ISK"]),
    ("kr.", &["DKK", "ISK"]),
];

/// Whether `code` is in ISO 4217, or is the offshore yuan that markets quote beside it.
pub fn is_currency(code: &str) -> bool {
    code == "CNH" || Currency::from_code(code).is_some()
}

/// Whether `label` is some unit, so that a mismatch is a wrong unit rather than no number at all.
pub(super) fn is_unit(label: &str) -> bool {
    label == "%" || is_currency(label) || SIGNS.iter().any(|(sign, _)| *sign == label)
}

/// Whether a sign or code written beside a number can mean `unit`.
pub fn agrees(label: &str, unit: &str) -> bool {
    // "GBp" is pence: a hundredth of "GBP".
    let same_word = label == unit || (label.eq_ignore_ascii_case(unit) && label != "GBp" && unit != "GBp");
    same_word || SIGNS.iter().any(|(sign, codes)| *sign == label && codes.contains(&unit))
}
