//! How a column's numbers are written: their marks, places and units.

use super::occurrences::{Occurrences, add_counts};
use crate::value::{Code, Fault, MAX_DIGITS, Mark, Number, NumberStyle, Round, same_mark, sign_mark, usual_marks};

pub(super) const MARKS: [Mark; 2] = [Mark::Point, Mark::Comma];
/// The places at which figures are compared before their columns have a scale.
pub(super) const SCALE: u8 = 8;

/// How many numbers have each count of decimal places.
type Places = [u64; MAX_DIGITS as usize + 1];

#[derive(Default)]
pub(super) struct Numbers {
    pub count: u64,
    /// Under each of [`MARKS`].
    places: [Places; 2],
    /// The numbers that read under that mark only.
    pub proofs: [u64; 2],
    /// The first that reads under both, with different results.
    pub doubtful: Option<String>,
    /// Signs and codes beside the numbers.
    pub labels: Occurrences,
    /// Marks such as `DR`.
    pub sign_marks: Occurrences,
    /// Those that are digits and nothing else.
    pub bare: u64,
    pub zero_padded: u64,
    /// Those with more digits than an integer is sure to hold.
    pub long: u64,
    /// Those such as `110'165`.
    pub like_32nds: u64,
    most_whole_digits: usize,
}

/// The sign or code beside a number.
fn label(text: &str) -> Option<&str> {
    let is_syntax = |c: char| c.is_ascii_digit() || c.is_whitespace() || "+-\u{2212}\u{2013}(),".contains(c);
    let word = text.split(is_syntax).find(|word| word.contains(|c| !".'’eE".contains(c)))?.trim_start_matches('.');
    Some(word.strip_suffix('.').filter(|sign| !sign.ends_with(char::is_alphabetic)).unwrap_or(word))
}

/// An amount and its mark of a debit or a credit. `5D` and `C3` are no amounts, so it must have decimal places.
pub(super) fn split_mark(text: &str) -> Option<(&str, &str)> {
    let mark = sign_mark(text).filter(|mark| usual_marks(mark).is_some())?;
    let before = text.trim_end_matches('.').strip_suffix(mark);
    let number = before.or_else(|| Some(text.strip_prefix(mark)?.trim_start_matches('.')))?.trim();
    let has_places = number.as_bytes().windows(2).any(|it| b".,".contains(&it[0]) && it[1].is_ascii_digit());
    (has_places || (mark.len() > 1 && text.contains(' '))).then_some((number, mark))
}

pub(super) fn is_debit_mark(mark: &str) -> bool {
    usual_marks(mark).is_some_and(|[debit, _]| same_mark(debit, mark))
}

/// A cell's number at [`SCALE`], whatever its unit and its sign mark. It is evidence for a draft, and never a value.
pub(super) fn rough_value(text: &str, mark: Mark) -> Option<i128> {
    let text = split_mark(text).map_or(text, |(number, _)| number);
    let read =
        |mark| NumberStyle { scale: SCALE, mark: Some(mark), round: Some(Round::HalfEven) }.read(text, label(text));
    read(mark).or_else(|_| read(mark.other())).ok().map(|number| number.mantissa)
}

/// The digits before `mark`, and the decimal places as written, with any exponent applied.
fn digits(text: &str, mark: Mark) -> (usize, usize) {
    let core = text.trim_matches(|c: char| !c.is_ascii_digit() && c != mark.char()).trim_end_matches(mark.char());
    let (core, exponent) = core.split_once(['e', 'E']).map_or((core, 0), |(core, it)| (core, it.parse().unwrap_or(0)));
    let (whole, fraction) = core.rsplit_once(mark.char()).unwrap_or((core, ""));
    let count = |part: &str| part.bytes().filter(u8::is_ascii_digit).count();
    (count(whole).saturating_add_signed(exponent), count(fraction).saturating_add_signed(exponent.saturating_neg()))
}

/// A native number may have the currency of its format beside it. As a percentage it is a number with a unit.
fn read_as_written(style: NumberStyle, text: &str, is_native: bool) -> Result<Number, Fault> {
    let native = is_native.then(|| style.read_native(text).ok()).flatten();
    native.map_or_else(|| style.read(text, None), Ok)
}

impl Numbers {
    /// Counts `text` if it is a number. A native one, from JSON or a workbook, has a point whatever the mark.
    pub fn add(&mut self, text: &str, is_native: bool) -> bool {
        if text.bytes().all(|byte| byte.is_ascii_digit()) {
            self.bare += 1;
            self.zero_padded += u64::from(text.len() > 1 && text.starts_with('0'));
            self.count_in([Some((text.len(), 0)); 2]);
            return true;
        }

        let (text, sign_mark) = split_mark(text).map_or((text, None), |(number, mark)| (number, Some(mark)));
        let mut unit = None;
        let readings = MARKS.map(|mark| {
            let mark = if is_native { Mark::Point } else { mark };
            let (whole, places) = digits(text, mark);
            let style = NumberStyle { scale: places.min(MAX_DIGITS.into()) as u8, mark: Some(mark), round: None };
            let reads = style.read_plain(text.as_bytes()).is_some()
                || match read_as_written(style, text, is_native) {
                    Err(fault) if fault.code() == Code::Unit => {
                        unit = label(text);
                        true
                    }
                    // A spreadsheet's 1.2E+11 is a number, though not one to accept.
                    Err(fault) => fault.code() == Code::Ambiguous && text.contains("E+"),
                    Ok(_) => true,
                };
            reads.then_some((whole, style.scale.into()))
        });

        match readings {
            [None, None] => return false,
            [Some(_), None] => self.proofs[0] += 1,
            [None, Some(_)] => self.proofs[1] += 1,
            [point, comma] if point != comma => _ = self.doubtful.get_or_insert_with(|| text.into()),
            _ => {}
        }

        let after_apostrophe = text.split_once(['\'', '’']).and_then(|(_, after)| after.parse::<u16>().ok());
        self.like_32nds += u64::from(after_apostrophe.is_some_and(|after| after < 320));
        unit.into_iter().for_each(|unit| self.labels.add(unit, 1));
        sign_mark.into_iter().for_each(|mark| self.sign_marks.add(mark, 1));
        self.count_in(readings);
        true
    }

    fn count_in(&mut self, readings: [Option<(usize, usize)>; 2]) {
        let whole = readings.iter().flatten().map(|(whole, _)| *whole).max().unwrap_or(0);
        self.count += 1;
        self.long += u64::from(whole > 18);
        if whole <= 18 {
            self.most_whole_digits = self.most_whole_digits.max(whole);
        }
        for (places, reading) in self.places.iter_mut().zip(readings) {
            reading.into_iter().for_each(|(_, written)| places[written] += 1);
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.bare += later.bare;
        self.like_32nds += later.like_32nds;
        self.zero_padded += later.zero_padded;
        self.long += later.long;
        self.most_whole_digits = self.most_whole_digits.max(later.most_whole_digits);
        self.places.iter_mut().zip(&later.places).for_each(|(places, more)| add_counts(places, more));
        add_counts(&mut self.proofs, &later.proofs);
        self.labels.merge(&later.labels);
        self.sign_marks.merge(&later.sign_marks);
        self.doubtful = self.doubtful.take().or(later.doubtful);
    }

    fn places_under(&self, mark: Option<Mark>) -> impl Iterator<Item = &Places> {
        MARKS.iter().zip(&self.places).filter(move |(own, _)| mark.is_none_or(|mark| mark == **own)).map(|it| it.1)
    }

    pub fn most_places(&self, mark: Option<Mark>) -> u8 {
        self.places_under(mark).filter_map(|places| places.iter().rposition(|&count| count > 0)).max().unwrap_or(0)
            as u8
    }

    /// The places that the column needs; with no mark, enough for either.
    pub fn scale(&self, mark: Option<Mark>) -> u8 {
        let scale = self.places_under(mark).map(usual_places).max().unwrap_or(0);
        scale.min(usize::from(MAX_DIGITS) - self.most_whole_digits) as u8
    }
}

/// The most places written, leaving out the few numbers that stand apart from the rest.
fn usual_places(places: &Places) -> usize {
    let all: u64 = places.iter().sum();
    let suffices = |&scale: &usize| {
        let finer: u64 = places[scale + 1..].iter().sum();
        let is_uniform = (all - finer - places[scale]) * 50 <= all;
        let next = (scale + 1..places.len()).find(|&at| places[at] > 0);
        // 0.30000000000000004 is what a binary float made of 0.3.
        let is_noise = next.is_some_and(|next| next >= 10 && next >= scale + 6) && finer * 2 < all;
        finer == 0 || (places[scale] > 0 && (is_noise || (is_uniform && finer * 20 <= all && finer <= 3 + all / 500)))
    };
    (0..places.len()).find(suffices).unwrap_or(0)
}
