//! Currency codes and signs.

use foldhash::HashMap;
use iso_currency::Currency;
use std::sync::LazyLock;

/// The spellings of each sign, and the codes that it can stand for.
const SIGNS: &[(&str, &str)] = &[
    (
        "$ ＄",
        "USD CAD AUD NZD HKD SGD MXN TWD ARS CLP COP UYU DOP CUP BBD BMD \
         BND BSD BZD FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD",
    ),
    ("US$ U$S $US", "USD"),
    ("C$", "CAD NIO"),
    ("CA$ Can$ CAD$ $CA", "CAD"),
    ("A$ AU$ $A", "AUD"),
    ("NZ$", "NZD"),
    ("HK$", "HKD"),
    ("S$ SG$", "SGD"),
    ("NT$", "TWD"),
    ("MX$ Mex$", "MXN"),
    ("AR$", "ARS"),
    ("COL$", "COP"),
    ("RD$", "DOP"),
    ("$U", "UYU"),
    ("J$", "JMD"),
    ("TT$", "TTD"),
    ("EC$", "XCD"),
    ("N$", "NAD"),
    ("MOP$", "MOP"),
    ("R$", "BRL"),
    ("€", "EUR"),
    ("£ ￡", "GBP GIP FKP SHP EGP"),
    ("E£", "EGP"),
    ("¥ ￥", "JPY CNY CNH"),
    ("円 JP¥", "JPY"),
    ("元", "CNY CNH TWD"),
    ("CN¥ RMB", "CNY CNH"),
    ("₹", "INR"),
    ("₨ Rs Rs. RS. rs.", "INR PKR LKR NPR MUR SCR"),
    ("₩ ￦ 원", "KRW"),
    ("₽ руб руб.", "RUB"),
    ("₴ грн грн.", "UAH"),
    ("₸", "KZT"),
    ("₼", "AZN"),
    ("₾", "GEL"),
    ("֏", "AMD"),
    ("₺ TL", "TRY"),
    ("₪ NIS", "ILS"),
    ("₦", "NGN"),
    ("₵ GH₵ GH¢", "GHS"),
    ("KSh Ksh Ksh.", "KES"),
    ("R", "ZAR"),
    ("₫ đ", "VND"),
    ("₱", "PHP"),
    ("฿", "THB"),
    ("₭", "LAK"),
    ("៛", "KHR"),
    ("₮", "MNT"),
    ("৳ Tk Tk.", "BDT"),
    ("Rp Rp.", "IDR"),
    ("RM", "MYR"),
    ("₡", "CRC"),
    ("₲ Gs.", "PYG"),
    ("S/ S/.", "PEN"),
    ("B/.", "PAB"),
    ("Bs Bs.", "BOB VES"),
    ("د.إ Dhs Dhs.", "AED"),
    ("ر.س", "SAR"),
    ("﷼", "SAR IRR OMR QAR YER"),
    ("₿", "BTC"),
    ("zł Zł ZŁ zl", "PLN"),
    ("Kč kč KČ Kc", "CZK"),
    ("Ft Ft.", "HUF"),
    ("lei Lei", "RON MDL"),
    ("лв лв.", "BGN"),
    ("дин дин. din.", "RSD"),
    ("kn", "HRK"),
    ("Fr. Fr fr. SFr. SFr sFr.", "CHF"),
    ("FCFA CFA", "XAF XOF"),
    ("kr kr. Kr Kr.", "SEK NOK DKK ISK"),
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

/// The codes that a currency sign can stand for, the commonest first.
pub fn currencies_of(sign: &str) -> impl Iterator<Item = &'static str> + use<> {
    static BY_SPELLING: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        SIGNS.iter().flat_map(|&(spellings, codes)| spellings.split(' ').map(move |it| (it, codes))).collect()
    });
    BY_SPELLING.get(sign).copied().unwrap_or_default().split_ascii_whitespace()
}

/// Whether `label` is some unit, so that a mismatch is a wrong unit rather than no number at all.
///
/// Signs that are plain capitals do not count: where no unit is expected, `R100` is more likely a reference than rand.
pub fn is_unit(label: &str) -> bool {
    is_currency(label) || is_hundredth(label) || (is_sign(label) && !label.bytes().all(|b| b.is_ascii_uppercase()))
}

/// Whether `label` can be some unit, where one is expected.
pub fn is_sign(label: &str) -> bool {
    label == "%" || is_currency(label) || is_hundredth(label) || currencies_of(label).next().is_some()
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
    label == unit || currencies_of(label).any(|code| is_same_code(code, unit)) || is_same_code(label, unit)
}

#[test]
fn each_sign_is_listed_once_with_real_codes() {
    for (spellings, codes) in SIGNS {
        assert!(codes.split(' ').all(|code| is_currency(code) || code == "BTC"), "{codes}");
        assert!(spellings.split(' ').all(|sign| currencies_of(sign).eq(codes.split(' '))), "{spellings}");
    }
}
