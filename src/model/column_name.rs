//! Whether two names mean the same column. Contracts, fixes, diffs, releases and queries all ask here.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

/// Whether two names mean the same column: letter case does not count.
pub fn same_column(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { caseless(a).eq(caseless(b)) }
}

fn caseless(name: &str) -> impl Iterator<Item = char> {
    // The capital sigma has two lower-case forms, one of them for the end of a word.
    name.chars().flat_map(char::to_lowercase).map(|letter| if letter == 'ς' { 'σ' } else { letter })
}

/// A column's name as the key of a set or map. Two are equal where [`same_column`] says so.
#[derive(Debug, Clone, Copy)]
pub struct ColumnName<'a>(pub &'a str);

impl PartialEq for ColumnName<'_> {
    fn eq(&self, other: &Self) -> bool {
        same_column(self.0, other.0)
    }
}

impl Eq for ColumnName<'_> {}

impl Ord for ColumnName<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        caseless(self.0).cmp(caseless(other.0))
    }
}

impl PartialOrd for ColumnName<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for ColumnName<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        caseless(self.0).for_each(|letter| letter.hash(state));
    }
}

/// Finds many names among many columns, where a search for each would take quadratic time.
#[derive(Debug, Clone, Default)]
pub struct ColumnPlaces(foldhash::HashMap<String, usize>);

impl ColumnPlaces {
    pub fn of<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut places = Self::default();
        names.into_iter().enumerate().for_each(|(at, name)| _ = places.get_or_add(name, at));
        places
    }

    /// The position of the first column with this name.
    pub fn get(&self, name: &str) -> Option<usize> {
        self.0.get(&folded(name)).copied()
    }

    /// As [`ColumnPlaces::get`]; a new name gets the position `at`.
    pub fn get_or_add(&mut self, name: &str, at: usize) -> usize {
        *self.0.entry(folded(name)).or_insert(at)
    }
}

fn folded(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { caseless(name).collect() }
}

#[test]
fn letter_case_does_not_count_in_any_script() {
    let as_keys = |names: [&str; 2]| std::collections::HashSet::from(names.map(ColumnName)).len();
    for [a, b] in [["qty", "QTY"], ["Größe", "GRÖßE"], ["ΚΟΣΤΟΣ", "κοστος"], ["Сумма", "сумма"]]
    {
        assert!(same_column(a, b) && as_keys([a, b]) == 1, "{a} and {b}");
        assert_eq!(ColumnPlaces::of(["other", a, b]).get(b), Some(1));
    }
    for [a, b] in [["qty", "qty2"], ["net_value", "net value"], ["cote", "côte"]] {
        assert!(!same_column(a, b) && as_keys([a, b]) == 2, "{a} and {b}");
        assert_eq!(ColumnPlaces::of([a]).get(b), None);
    }
}
