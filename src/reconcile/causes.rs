//! What the evidence says made a break. It is a lead for a person, and decides nothing.
//!
//! Breaks that belong together are found by rounds of hashing, each of them linear. A round pairs two breaks only if
//! no third has their signature, since among many equal amounts a pair proves nothing.

use super::breaks::Breaks;
use super::figures::{Figures, Group};
use super::near::{ends, folded, is_one_slip};
use super::rows::key_in_words;
use crate::contract::{Contract, ReconcileTerms};
use crate::model::{BOOKED_TWICE, FACTOR, FLIPPED_SIGN};
use crate::support::{Progress, Result, Values, in_order};
use crate::value::{Kind, NULL};
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

/// How many breaks are signed in one piece of work.
const PIECE: usize = 1 << 15;
/// Signatures are dealt into lists of about this length, so that the table of each fits the processor's cache.
const LIST_LENGTH: usize = 1 << 15;

/// What two breaks must have in common.
#[derive(Clone, Copy)]
enum Round {
    /// One is on each side, and their `on` columns are equal once folded.
    Spelling,
    /// They cancel, and only this column of their keys differs.
    CancelAcross(usize),
    /// They cancel.
    Cancel,
    /// One is on each side, and they share this end of their keys, and perhaps their amount.
    Slip { end: usize, cancels: bool },
}

/// A hash of what a round looks at, and which of two opposites the break is.
type Signature = (u64, bool);

/// The breaks of one polarity that have a signature.
#[derive(Clone, Copy, Default)]
enum Found {
    #[default]
    None,
    One(u32),
    Several,
}

pub struct Causes<'a> {
    contract: &'a Contract,
    terms: &'a ReconcileTerms,
    breaks: &'a Breaks,
    /// By break.
    partners: Vec<Option<u32>>,
}

impl<'a> Causes<'a> {
    pub fn find(
        contract: &'a Contract,
        terms: &'a ReconcileTerms,
        breaks: &'a Breaks,
        progress: &Progress,
    ) -> Result<Self> {
        let mut causes = Self { contract, terms, breaks, partners: vec![None; breaks.len()] };
        let slips = |cancels| [0, 1].map(|end| Round::Slip { end, cancels });
        let across = (0..terms.on).filter(|_| terms.on > 1).map(Round::CancelAcross);
        let rounds = [Round::Spelling].into_iter().chain(slips(true)).chain(across).chain([Round::Cancel]);
        for round in rounds.chain(slips(false)) {
            progress.advance(0)?;
            for (one, other) in causes.pairs(round)? {
                causes.partners[one as usize] = Some(other);
                causes.partners[other as usize] = Some(one);
            }
        }
        Ok(causes)
    }

    fn pairs(&self, round: Round) -> Result<Vec<(u32, u32)>> {
        let count = self.breaks.len().min(u32::MAX as usize);
        let sign = |start: usize| {
            let mut buffer = Vec::new();
            let mut text = Vec::new();
            let single = (start..count.min(start + PIECE)).filter(|&number| self.partners[number].is_none());
            let signed = single.filter_map(|number| {
                let (hash, polarity) = self.signature(round, self.breaks.get(number, &mut buffer), &mut text)?;
                Some((hash, number as u32, polarity))
            });
            Ok(Vec::from_iter(signed))
        };
        let mut lists = vec![Vec::new(); count / LIST_LENGTH + 1];
        in_order((0..count).step_by(PIECE).map(Ok), sign, |signed| {
            let count = lists.len() as u64;
            signed.into_iter().for_each(|it| lists[(it.0 % count) as usize].push(it));
            Ok(())
        })?;

        let mut pairs = Vec::new();
        in_order(
            lists.into_iter().map(Ok),
            |list| Ok(self.pairs_among(round, list)),
            |found| {
                pairs.extend(found);
                Ok(())
            },
        )?;
        Ok(pairs)
    }

    fn pairs_among(&self, round: Round, signed: Vec<(u64, u32, bool)>) -> Vec<(u32, u32)> {
        let mut by_hash = HashMap::<u64, [Found; 2]>::default();
        by_hash.reserve(signed.len().min(2 * LIST_LENGTH));
        for (hash, number, polarity) in signed {
            let found = &mut by_hash.entry(hash).or_default()[usize::from(polarity)];
            *found = if let Found::None = found { Found::One(number) } else { Found::Several };
        }

        let mut buffers = [Vec::new(), Vec::new()];
        let pair = |found: [Found; 2]| {
            let [Found::One(one), Found::One(other)] = found else { return None };
            let [first, second] = &mut buffers;
            let groups = [self.breaks.get(one as usize, first), self.breaks.get(other as usize, second)];
            (!matches!(round, Round::Slip { .. }) || self.is_slip(groups)).then_some((one, other))
        };
        by_hash.into_values().filter_map(pair).collect()
    }

    fn signature(&self, round: Round, group: Group<'_>, text: &mut Vec<u8>) -> Option<Signature> {
        // Its own figures account for it, so it accounts for no other break.
        if self.ratio_in_words(group).is_some() {
            return None;
        }
        let is_left = || (group.rows[0] == 0 || group.rows[1] == 0).then_some(group.rows[1] == 0);
        text.clear();
        let polarity = match round {
            Round::Spelling => is_left().inspect(|_| self.write_folded(group.key, text))?,
            Round::Cancel => self.write_amount(group, text)?,
            Round::CancelAcross(column) => {
                let others = Values(group.key).enumerate().filter(|(at, _)| *at != column);
                others.for_each(|(_, value)| text.extend(value.iter().chain(&[0])));
                self.write_amount(group, text)?
            }
            Round::Slip { end, cancels } => {
                let is_left = is_left()?;
                // The slip may lie in any column, and the longest is what tells keys apart.
                text.extend(ends(self.texts(group.key).max_by_key(|it| it.len())?)[end]);
                if cancels {
                    let is_positive = self.write_amount(group, text)?;
                    text.push(u8::from(is_positive == is_left));
                }
                is_left
            }
        };
        Some((xxh3_64(text), polarity))
    }

    /// The values of the `on` columns that are text.
    fn texts<'k>(&self, key: &'k [u8]) -> impl Iterator<Item = &'k [u8]> {
        let columns = Values(key).zip(&self.contract.fields[..self.terms.on]);
        columns.filter(|(_, field)| field.kind == Kind::Text).map(|(value, _)| value)
    }

    fn write_folded(&self, key: &[u8], out: &mut Vec<u8>) {
        for (value, field) in Values(key).zip(&self.contract.fields[..self.terms.on]) {
            if field.kind == Kind::Text {
                out.extend(folded(value))
            } else {
                out.extend(value)
            }
            out.push(0);
        }
    }

    /// The first comparison that fails, by some amount.
    fn first_failure(&self, group: Group<'_>) -> Option<(usize, Figures)> {
        let fails = |(at, it): &(usize, Figures)| it.difference() != 0 && !it.agrees(&self.terms.compared[*at]);
        group.figures.iter().copied().enumerate().find(fails)
    }

    /// Writes the size and unit of that difference, and says whether it is positive.
    fn write_amount(&self, group: Group<'_>, out: &mut Vec<u8>) -> Option<bool> {
        let (at, figures) = self.first_failure(group)?;
        let unit = self.contract.fields[self.terms.compared[at].difference].unit.column();
        out.extend(at.to_le_bytes());
        out.extend(figures.difference().unsigned_abs().to_le_bytes());
        out.extend(unit.and_then(|column| Values(group.key).nth(column)).unwrap_or_default());
        Some(figures.difference() > 0)
    }

    /// Whether the keys differ in one text, by one slip.
    fn is_slip(&self, [one, other]: [Group<'_>; 2]) -> bool {
        let pairs = Values(one.key).zip(Values(other.key)).zip(&self.contract.fields);
        let mut unequal = pairs.filter(|((a, b), _)| a != b);
        unequal.next().is_some_and(|((a, b), field)| field.kind == Kind::Text && is_one_slip(a, b))
            && unequal.next().is_none()
    }

    /// A sentence on one break, or nothing. `first_row` is the row of the first break.
    pub fn in_words(&self, number: usize, group: Group<'_>, first_row: u64) -> Option<String> {
        let paired = || {
            let partner = self.partners[number]? as usize;
            let mut buffer = Vec::new();
            Some(self.pair_in_words(group, self.breaks.get(partner, &mut buffer), first_row + partner as u64))
        };
        self.ratio_in_words(group).or_else(paired)
    }

    fn pair_in_words(&self, own: Group<'_>, other: Group<'_>, row: u64) -> String {
        let key = key_in_words(self.contract, other.key);
        let fold = |group: Group<'_>| {
            let mut text = Vec::new();
            self.write_folded(group.key, &mut text);
            text
        };
        let is_opposite = matches!((own.rows, other.rows), ([_, 0], [0, _]) | ([0, _], [_, 0]));
        let dataset = &self.terms.datasets[usize::from(other.rows[0] == 0)];
        let cancels = |(own, other): (&Figures, &Figures)| match [own, other].map(|it| it.difference()) {
            [NULL, NULL] => true,
            [own, other] => own.checked_neg() == Some(other),
        };
        let all_cancel = own.figures.iter().zip(other.figures).all(cancels);

        if is_opposite && Values(own.key).take(self.terms.on).eq(Values(other.key).take(self.terms.on)) {
            format!("another unit: {dataset} has {key}, in row {row}")
        } else if is_opposite && (fold(own) == fold(other) || self.is_slip([own, other])) {
            let amounts = if all_cancel { "the same" } else { "other" };
            format!("a near key: {dataset} has {key}, in row {row}, with {amounts} amounts")
        } else {
            let only = self.first_failure(own).filter(|_| !all_cancel);
            let only = only.map(|(at, _)| format!(" in {}", self.terms.compared[at].name)).unwrap_or_default();
            format!("it cancels with row {row}{only}: {key}")
        }
    }

    /// What one side's figure is of the other's.
    fn ratio_in_words(&self, group: Group<'_>) -> Option<String> {
        let (at, Figures { sums, .. }) = self.first_failure(group).filter(|(_, it)| !it.sums.contains(&NULL))?;
        let name = &self.terms.compared[at].name;
        let datasets = &self.terms.datasets;
        if sums[0] == -sums[1] {
            return Some(format!("{FLIPPED_SIGN}: {name} is the same but for its sign"));
        }

        [(0, 1), (1, 0)].into_iter().find_map(|(more, less)| {
            let is_times = |factor: i128| sums[more] == sums[less] * factor;
            if is_times(2) && group.rows[more] == 2 * group.rows[less] {
                return Some(format!("{BOOKED_TWICE}: {} has twice the rows, and twice the {name}", datasets[more]));
            }
            let factor = [10, 100, 1_000].into_iter().find(|&factor| is_times(factor))?;
            Some(format!(
                "{FACTOR} {factor}: {name} in {} is {factor} times that in {}",
                datasets[more], datasets[less]
            ))
        })
    }
}
