//! What the evidence says made a break. It is a lead for a person, and decides nothing.

use super::clues::{Clues, Ratio};
use super::figures::{Figures, Group};
use super::partners::PagePartners;
use super::rows::push_key;
use crate::model::{BOOKED_TWICE, FACTOR, FLIPPED_SIGN};
use crate::support::Values;
use crate::value::NULL;

/// The causes of one page's breaks.
pub struct Causes<'a> {
    clues: Clues<'a>,
    partners: PagePartners,
    /// The row of the first break of all.
    first_row: u64,
    figures: Vec<Figures>,
    text: String,
}

impl<'a> Causes<'a> {
    pub fn new(clues: Clues<'a>, partners: PagePartners, first_row: u64) -> Self {
        Self { clues, partners, first_row, figures: Vec::new(), text: String::new() }
    }

    /// A sentence on one break, or nothing.
    pub fn in_words(&mut self, number: usize, group: Group<'_>) -> &str {
        self.text.clear();
        if let Some((at, ratio)) = self.clues.ratio(group) {
            self.text += &ratio_in_words(self.clues, at, ratio);
        } else if let Some((partner, packed)) = self.partners.of(number) {
            let row = self.first_row + u64::from(partner);
            push_pair(self.clues, group, packed.unpack(&mut self.figures), row, &mut self.text);
        }
        &self.text
    }
}

fn push_pair(clues: Clues<'_>, own: Group<'_>, other: Group<'_>, row: u64, out: &mut String) {
    let Clues { contract, terms } = clues;
    let fold = |group: Group<'_>| {
        let mut text = Vec::new();
        clues.write_folded(group.key, &mut text);
        text
    };
    let is_opposite = matches!((own.rows, other.rows), ([_, 0], [0, _]) | ([0, _], [_, 0]));
    let cancels = |(own, other): (&Figures, &Figures)| match [own, other].map(|it| it.difference()) {
        [NULL, NULL] => true,
        [own, other] => own.checked_neg() == Some(other),
    };
    let all_cancel = own.figures.iter().zip(other.figures).all(cancels);

    let mut digits = itoa::Buffer::new();
    let row = digits.format(row);
    let push_other = |cause: &str, out: &mut String| {
        out.extend([cause, &terms.datasets[usize::from(other.rows[0] == 0)], " has "]);
        push_key(contract, other.key, out);
        out.extend([", in row ", row]);
    };

    if is_opposite && Values(own.key).take(terms.on).eq(Values(other.key).take(terms.on)) {
        push_other("another unit: ", out);
    } else if is_opposite && (clues.is_slip(own.key, other.key) || fold(own) == fold(other)) {
        push_other("a near key: ", out);
        out.push_str(if all_cancel { ", with the same amounts" } else { ", with other amounts" });
    } else {
        out.extend(["it cancels with row ", row]);
        if let Some((at, _)) = clues.first_failure(own).filter(|_| !all_cancel) {
            out.extend([" in ", &terms.compared[at].name]);
        }
        out.push_str(": ");
        push_key(contract, other.key, out);
    }
}

fn ratio_in_words(clues: Clues<'_>, comparison: usize, ratio: Ratio) -> String {
    let name = &clues.terms.compared[comparison].name;
    let datasets = &clues.terms.datasets;
    match ratio {
        Ratio::FlippedSign => format!("{FLIPPED_SIGN}: {name} is the same but for its sign"),
        Ratio::BookedTwice { more } => {
            format!("{BOOKED_TWICE}: {} has twice the rows, and twice the {name}", datasets[more])
        }
        Ratio::Factor { more, factor } => {
            format!("{FACTOR} {factor}: {name} in {} is {factor} times that in {}", datasets[more], datasets[1 - more])
        }
    }
}
