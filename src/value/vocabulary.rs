//! The words that a source's dates may have, beyond English and the zone's own abbreviations.

use super::locale::Locale;
use jiff::tz::Offset;

#[derive(Debug, Clone, Default)]
pub struct Vocabulary {
    pub locale: Option<&'static Locale>,
    /// Abbreviations in capitals, each with its offset.
    pub zones: Vec<(String, Offset)>,
}

impl Vocabulary {
    /// The offset that is declared for an abbreviation, in any letter case.
    pub(super) fn offset_of(&self, word: &str) -> Option<Offset> {
        let is_word = |name: &str| word.chars().flat_map(char::to_uppercase).eq(name.chars());
        self.zones.iter().find(|(name, _)| is_word(name)).map(|(_, offset)| *offset)
    }
}
