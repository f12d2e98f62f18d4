//! The names of months and weekdays, in English and in a contract's own language.

use std::sync::OnceLock;

const ENGLISH: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// A name may be cut to so many letters.
const SHORTEST: usize = 3;

/// Letters with accents, after the letter that sources write for them in capitals or in ASCII.
const ACCENTED: &str = "aàáâãäåāăą cçćč dďđ eèéêëēėęě gğ iìíîïīı lł nñńň oòóôõöøő rř sśşšș tţťț uùúûüūůű yý zźżž \
    αά εέ ηή ιίϊΐ οό υύϋ ωώ σς её";

/// Usual spellings that the library lacks, from January on.
const MORE_MONTHS: [(&str, &str); 3] = [
    ("de", "jan feb mrz"),
    (
        "fi",
        "tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta heinäkuuta elokuuta syyskuuta lokakuuta \
        marraskuuta joulukuuta",
    ),
    ("sk", "januára februára marca apríla mája júna júla augusta septembra októbra novembra decembra"),
];

/// One region's lists of names. Weekdays start on Sunday.
#[derive(Debug)]
struct Region {
    months: [Option<&'static [&'static str]>; 4],
    weekdays: [&'static [&'static str]; 2],
}

/// A language's names for months and weekdays.
#[derive(Debug)]
pub struct Locale {
    /// As a contract writes it.
    pub tag: &'static str,
    regions: &'static [Region],
    months: OnceLock<Names>,
    weekdays: OnceLock<Names>,
}

macro_rules! locales {
    ($($tag:literal $($region:ident)+),+ $(,)?) => {
        static LOCALES: [Locale; [$($tag),+].len()] = [$(Locale {
            tag: $tag,
            regions: &[$({
                use pure_rust_locales::$region::LC_TIME::{AB_ALT_MON, ABDAY, ABMON, ALT_MON, DAY, MON};
                Region { months: [Some(MON), Some(ABMON), ALT_MON, AB_ALT_MON], weekdays: [DAY, ABDAY] }
            }),+],
            months: OnceLock::new(),
            weekdays: OnceLock::new(),
        }),+];
    };
}

// Advice names the first that fit. Left out are languages that number their months, for which a format needs no
// locale, and those whose years are not Gregorian, such as Thai.
locales! {
    "en" en_US, "de" de_DE de_AT, "fr" fr_FR, "es" es_ES es_PE, "it" it_IT, "pt" pt_BR pt_PT, "nl" nl_NL, "sv" sv_SE,
    "da" da_DK, "no" nb_NO nn_NO, "fi" fi_FI, "pl" pl_PL, "cs" cs_CZ, "sk" sk_SK, "hu" hu_HU, "ro" ro_RO, "tr" tr_TR,
    "ru" ru_RU, "uk" uk_UA, "el" el_GR, "id" id_ID, "ms" ms_MY, "bg" bg_BG, "hr" hr_HR, "sl" sl_SI,
    "sr" sr_RS sr_RS_latin, "bs" bs_BA, "mk" mk_MK, "sq" sq_AL, "et" et_EE, "lv" lv_LV, "lt" lt_LT, "is" is_IS,
    "ca" ca_ES, "gl" gl_ES, "eu" eu_ES, "cy" cy_GB, "mt" mt_MT, "lb" lb_LU, "be" be_BY, "kk" kk_KZ, "az" az_AZ,
    "uz" uz_UZ, "ka" ka_GE, "hy" hy_AM, "he" he_IL, "ar" ar_EG ar_MA ar_TN, "hi" hi_IN, "af" af_ZA, "sw" sw_KE,
    "fil" fil_PH,
}

/// Folded names, each with its place in its list, from 0.
#[derive(Debug)]
struct Names(Vec<(String, u8)>);

/// Some of the places in a list of names, a bit for each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Places(u16);

impl Places {
    fn of(places: impl Iterator<Item = u8>) -> Self {
        Self(places.fold(0, |bits, place| bits | 1 << place))
    }

    /// Each of them, from 0.
    pub fn each(self) -> impl Iterator<Item = i16> {
        (0..12).filter(move |place| self.0 >> place & 1 == 1)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn only(self) -> Option<i16> {
        self.each().next().filter(|_| self.0.is_power_of_two())
    }
}

impl Names {
    fn new<'a>(lists: impl Iterator<Item = Vec<&'a str>>) -> Self {
        // Of the Catalan `d’abril` and `de maig`, a format spells out the first word.
        let fold_name =
            |name: &str| fold(name.rsplit(|c| !is_in_name(c)).find(|it| !it.is_empty()).unwrap_or_default());
        let mut names: Vec<_> = lists.flat_map(|list| list.into_iter().map(fold_name).zip(0..)).collect();
        names.sort_unstable();
        names.dedup();
        Self(names)
    }

    fn exactly(&self, folded: &str) -> Places {
        Places::of(self.0.iter().filter(|(name, _)| name == folded).map(|(_, place)| *place))
    }

    /// A name as the language lists it, or else whatever starts so and whatever it means in English.
    fn meanings(&self, word: &str, in_english: Places) -> Places {
        let folded = fold(word);
        let exact = self.exactly(&folded);
        if !exact.is_empty() || folded.chars().count() < SHORTEST {
            return exact;
        }
        let longer = self.0.iter().filter(|(name, _)| name.starts_with(&folded));
        Places(Places::of(longer.map(|(_, place)| *place)).0 | in_english.0)
    }
}

/// Without letter case and accents.
fn fold(word: &str) -> String {
    let plain = |c: char| match c.is_ascii() {
        true => c,
        false => ACCENTED.split(' ').find(|it| it.contains(c)).and_then(|it| it.chars().next()).unwrap_or(c),
    };
    word.chars().flat_map(char::to_lowercase).filter(|&c| !is_accent(c)).map(plain).collect()
}

fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

/// Not all the marks of Devanagari count as letters.
fn is_in_name(c: char) -> bool {
    c.is_alphabetic() || is_accent(c) || ('\u{900}'..='\u{963}').contains(&c)
}

/// Splits text after the name that it may start with.
pub(super) fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_in_name(c)).unwrap_or(text.len()))
}

impl Locale {
    pub fn all() -> impl Iterator<Item = &'static Self> + Clone {
        LOCALES.iter()
    }

    /// Takes `sv`, `pt-BR` or `de_AT`. A language has the names of all its regions.
    pub fn named(tag: &str) -> Option<&'static Self> {
        let language = tag.split(['-', '_']).next()?.to_ascii_lowercase();
        let language = if matches!(language.as_str(), "nb" | "nn") { "no" } else { &language };
        Self::all().find(|locale| locale.tag == language)
    }

    /// The languages in which each of `names` is one month: those that list them all, or else those that they are
    /// short for. They need not agree: `listopad` is October in Croatian, and November in Polish.
    pub fn reading(names: &[&str]) -> Vec<&'static Self> {
        let those = |meanings: &dyn Fn(&Self, &str) -> Places| -> Vec<_> {
            let reads =
                |locale: &&Self| names.iter().all(|it| meanings(locale, it.trim_end_matches('.')).only().is_some());
            Self::all().filter(reads).collect()
        };
        let listing = those(&|locale, name| locale.months().exactly(&fold(name)));
        if listing.is_empty() { those(&|locale, name| months_named(name, Some(locale))) } else { listing }
    }

    /// Whether `word` is one month, in English or in `locale`.
    pub fn is_month(word: &str, locale: Option<&Self>) -> bool {
        months_named(word, locale).only().is_some()
    }

    fn months(&self) -> &Names {
        self.months.get_or_init(|| {
            let listed = self.regions.iter().flat_map(|region| region.months).flatten().map(<[_]>::to_vec);
            let more = MORE_MONTHS.iter().filter(|(tag, _)| *tag == self.tag);
            Names::new(listed.chain(more.map(|(_, names)| names.split(' ').collect())))
        })
    }

    /// The days that `word` can mean, from Sunday.
    pub(super) fn weekdays_named(&self, word: &str) -> Places {
        let lists = || self.regions.iter().flat_map(|region| region.weekdays).map(<[_]>::to_vec);
        self.weekdays.get_or_init(|| Names::new(lists())).meanings(word, Places::default())
    }
}

/// The months that `word` can mean.
pub(super) fn months_named(word: &str, locale: Option<&Locale>) -> Places {
    let is_spelling = |name: &str| {
        let is_usual_length = [SHORTEST, name.len()].contains(&word.len()) || word.eq_ignore_ascii_case("sept");
        is_usual_length && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let in_english = Places::of(ENGLISH.into_iter().zip(0..).filter(|(name, _)| is_spelling(name)).map(|(_, at)| at));
    locale.map_or(in_english, |locale| locale.months().meanings(word, in_english))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_month_reads_as_itself_in_any_case() {
        for locale in Locale::all() {
            for list in locale.regions.iter().flat_map(|region| region.months).flatten() {
                for (name, month) in list.iter().zip(0..) {
                    let word = name.rsplit(|c| !is_in_name(c)).find(|word| !word.is_empty()).unwrap();
                    for word in [word.to_lowercase(), word.to_uppercase()] {
                        assert_eq!(months_named(&word, Some(locale)).only(), Some(month), "{word} in {}", locale.tag);
                    }
                }
            }
            for (name, month) in ENGLISH.iter().flat_map(|it| [*it, &it[..3]]).zip((0..24).map(|at| at / 2)) {
                let read = months_named(name, Some(locale)).only();
                assert!(read.is_none_or(|read| read == month), "{name} in {}", locale.tag);
            }
        }
    }

    #[test]
    fn names_tell_their_language() {
        let tags = |names: &[&str]| Locale::reading(names).iter().map(|it| it.tag).collect::<Vec<_>>();
        assert_eq!(tags(&["maj", "augusti"]), ["sv"]);
        assert_eq!(tags(&["FEVR.", "juill"]), ["fr"]);
        assert_eq!(tags(&["listopad"]), ["pl", "cs", "hr"]);
        assert_eq!(tags(&["total"]), [""; 0]);
    }
}
