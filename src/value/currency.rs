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

/// Codes that ISO 4217 has withdrawn, and that older books still hold.
const RETIRED: &str = "ADP AFA ANG ATS AZM BEF BGL BYR CSD CYP DEM ECS EEK ESP FIM FRF GHC GRD IEP ITL LTL LUF LVL MGF \
    MRO MTL MZM NLG PLZ PTE ROL RUR SDD SIT SKK SRG STD TMM TRL VEB VEF XEU YUM ZMK ZWD ZWN ZWR";

/// The spellings of each hundredth in which markets quote prices. The first is the usual one.
const HUNDREDTHS: [&[&str]; 4] =
    [&["GBX", "GBp", "GBx", "p"], &["ZAC", "ZAc"], &["ILA", "ILa", "ILs"], &["USX", "USd", "USc", "¢"]];

/// Whether `code` is in ISO 4217 today, or is the offshore yuan that markets quote beside it.
pub fn is_iso_currency(code: &str) -> bool {
    code == "CNH" || Currency::from_code(code).is_some()
}

/// Whether `code` is or was in ISO 4217, or is one that exchanges quote beside those.
pub fn is_currency(code: &str) -> bool {
    is_iso_currency(code)
        || matches!(code, "GBX" | "GBp" | "ZAC" | "ZAc" | "ILA" | "ILa")
        || (code.len() == 3 && RETIRED.split(' ').any(|retired| retired == code))
}

/// Whether `code` is pence, cents or the like. Markets write these with a small last letter: `GBp`, `USd`, `EUr`.
pub fn is_hundredth(code: &str) -> bool {
    match code.as_bytes() {
        [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z'] if is_currency(&code.to_ascii_uppercase()) => true,
        _ => code.len() == 3 && HUNDREDTHS.iter().any(|spellings| spellings.contains(&code)),
    }
}

/// Whether `label` is some unit, so that a mismatch is a wrong unit rather than no number at all.
pub fn is_unit(label: &str) -> bool {
    label == "%" || is_currency(label) || is_hundredth(label) || SIGNS.iter().any(|(sign, _)| *sign == label)
}

/// Whether two codes name one unit. Letter case counts only where it makes a hundredth.
fn is_same_code(a: &str, b: &str) -> bool {
    let ignores_case = |code: &str| !is_hundredth(code) || HUNDREDTHS.iter().any(|it| it[0].eq_ignore_ascii_case(code));
    a == b
        || (a.eq_ignore_ascii_case(b) && ignores_case(a) && ignores_case(b))
        || HUNDREDTHS.iter().any(|spellings| spellings.contains(&a) && spellings.contains(&b))
}

/// Whether a sign or code written beside a number can mean `unit`.
pub fn agrees(label: &str, unit: &str) -> bool {
    let stands_for_unit = |codes: &[&str]| codes.iter().any(|code| is_same_code(code, unit));
    label == unit
        || SIGNS.iter().any(|(sign, codes)| *sign == label && stands_for_unit(codes))
        || is_same_code(label, unit)
}
