//! Finds the breaks that belong together, by rounds of hashing, each of them linear.
//!
//! A round pairs two breaks only if no third has their signature, since among many equal amounts a pair proves nothing.

use super::breaks::{BREAKS_PER_PAGE, Breaks, Packed};
use super::clues::Clues;
use super::figures::Figures;
use super::hand::Hand;
use super::near::ends;
use crate::support::{Partitions, Progress, Result, Values, in_order, push_bytes};
use foldhash::HashMap;
use std::num::{NonZeroU32, NonZeroUsize};
use xxhash_rust::xxh3::xxh3_64;

/// Signatures are dealt into lists of about this length, so that the table of each fits the processor's cache.
const LIST_LENGTH: usize = 1 << 14;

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
    /// With where its key is kept.
    One {
        number: u32,
        key_at: u32,
    },
    Several,
}

/// Each break's partner, kept with the break's own page.
pub struct Partners(Partitions);

/// The partners of one page's breaks.
pub struct PagePartners {
    records: Vec<u8>,
    /// By position on the page: the partner's number, and where it stands among the records.
    found: Vec<Option<(u32, NonZeroUsize)>>,
}

struct Search<'a> {
    clues: Clues<'a>,
    breaks: &'a Breaks,
    /// By break: its partner's number, plus one.
    partners: Vec<Option<NonZeroU32>>,
    /// How many have none yet.
    single: usize,
}

impl Partners {
    pub fn find(clues: Clues<'_>, breaks: &Breaks, progress: &Progress) -> Result<Self> {
        let single = breaks.len().min(u32::MAX as usize);
        let mut search = Search { clues, breaks, partners: vec![None; single], single };
        let slips = |cancels| [0, 1].map(|end| Round::Slip { end, cancels });
        let across = (0..clues.terms.on).filter(|_| clues.terms.on > 1).map(Round::CancelAcross);
        let rounds = [Round::Spelling].into_iter().chain(slips(true)).chain(across).chain([Round::Cancel]);
        for round in rounds.chain(slips(false)) {
            progress.advance(0)?;
            search.pair(round)?;
        }
        search.send_to_partners().map(Self)
    }

    pub fn of_page(&self, page: usize) -> Result<PagePartners> {
        let mut records = Vec::with_capacity(BREAKS_PER_PAGE * 64);
        self.0.read(page as u32, |chunk| records.extend_from_slice(chunk))?;

        let mut found = vec![None; BREAKS_PER_PAGE];
        let mut rest = Values(&records);
        while let Some((own, partner)) = rest.fixed().zip(rest.fixed()) {
            let start = records.len() - rest.0.len();
            found[u32::from_le_bytes(own) as usize % BREAKS_PER_PAGE] =
                NonZeroUsize::new(start).map(|start| (u32::from_le_bytes(partner), start));
            rest.bytes();
        }
        Ok(PagePartners { records, found })
    }
}

impl PagePartners {
    /// The partner of the break with this number, and its own number.
    pub fn of(&self, number: usize) -> Option<(u32, Packed<'_>)> {
        let (partner, start) = self.found[number % BREAKS_PER_PAGE]?;
        Some((partner, Packed(Values(&self.records[start.get()..]).bytes())))
    }
}

impl Search<'_> {
    /// Deals what `write` makes of each page into so many partitions.
    fn deal(&self, count: u32, write: &(dyn Fn(usize, &mut Hand) -> Result<()> + Sync)) -> Result<Partitions> {
        let of_page = |page: usize| {
            let mut hand = Hand::with_capacity(BREAKS_PER_PAGE);
            write(page, &mut hand).map(|()| hand)
        };
        let mut partitions = Partitions::new(count);
        in_order((0..self.breaks.pages()).map(Ok), of_page, |hand| hand.deal(&mut partitions))?;
        Ok(partitions)
    }

    /// A record is the partner's number, the break's own, and the break.
    fn send_to_partners(&self) -> Result<Partitions> {
        self.deal(self.breaks.pages() as u32, &|page, hand| {
            self.breaks.read(page, |number, packed| {
                let Some(Some(partner)) = self.partners.get(number) else { return };
                let partner = partner.get() - 1;
                hand.bytes.extend(partner.to_le_bytes());
                hand.bytes.extend((number as u32).to_le_bytes());
                push_bytes(packed.0, &mut hand.bytes);
                hand.end_record(partner / BREAKS_PER_PAGE as u32);
            })
        })
    }

    fn pair(&mut self, round: Round) -> Result<()> {
        let count = (self.single / LIST_LENGTH + 1) as u32;
        let lists = self.deal(count, &|page, hand| self.sign(round, page, count, hand))?;

        let pairs_of = |list| pairs_among(self.clues, round, &lists, list);
        in_order((0..count).map(Ok), pairs_of, |pairs| {
            self.single -= 2 * pairs.len();
            for (one, other) in pairs {
                self.partners[one as usize] = NonZeroU32::new(other + 1);
                self.partners[other as usize] = NonZeroU32::new(one + 1);
            }
            Ok(())
        })
    }

    /// A record is the signature, the break's number, and its key if the round must look at that again.
    fn sign(&self, round: Round, page: usize, lists: u32, hand: &mut Hand) -> Result<()> {
        let mut buffer = Vec::new();
        let mut text = Vec::new();
        self.breaks.read(page, |number, packed| {
            let Some(None) = self.partners.get(number) else { return };
            let Some((hash, polarity)) = self.signature(round, packed, &mut buffer, &mut text) else { return };
            hand.bytes.extend(hash.to_le_bytes());
            hand.bytes.push(polarity.into());
            hand.bytes.extend((number as u32).to_le_bytes());
            push_bytes(if let Round::Slip { .. } = round { Values(packed.0).bytes() } else { &[] }, &mut hand.bytes);
            hand.end_record(hash as u32 % lists);
        })
    }

    #[inline]
    fn signature(
        &self,
        round: Round,
        packed: Packed<'_>,
        buffer: &mut Vec<Figures>,
        text: &mut Vec<u8>,
    ) -> Option<Signature> {
        let clues = self.clues;
        let group = packed.key_and_rows();
        let is_left = || (group.rows[0] == 0 || group.rows[1] == 0).then_some(group.rows[1] == 0);
        // A break that its own figures account for accounts for no other. One that a side lacks has no ratio.
        let mut write_amount = |text: &mut Vec<u8>| {
            let group = packed.unpack(buffer);
            clues.write_amount(group, text).filter(|_| is_left().is_some() || clues.ratio(group).is_none())
        };

        text.clear();
        let polarity = match round {
            Round::Spelling => is_left().inspect(|_| clues.write_folded(group.key, text))?,
            Round::Cancel => write_amount(text)?,
            Round::CancelAcross(column) => {
                for (_, value) in Values(group.key).enumerate().filter(|(at, _)| *at != column) {
                    text.extend_from_slice(value);
                    text.push(0);
                }
                write_amount(text)?
            }
            Round::Slip { end, cancels } => {
                let is_left = is_left()?;
                // The slip may lie in any column, and the longest is what tells keys apart.
                text.extend_from_slice(ends(clues.texts(group.key).max_by_key(|it| it.len())?)[end]);
                if cancels {
                    let is_positive = write_amount(text)?;
                    text.push(u8::from(is_positive == is_left));
                }
                is_left
            }
        };
        Some((xxh3_64(text), polarity))
    }
}

fn pairs_among(clues: Clues<'_>, round: Round, lists: &Partitions, list: u32) -> Result<Vec<(u32, u32)>> {
    let mut by_hash = HashMap::<u64, [Found; 2]>::default();
    by_hash.reserve(LIST_LENGTH);
    let mut keys = Vec::new();
    lists.read(list, |chunk| {
        let mut rest = Values(chunk);
        while let Some(((hash, [polarity]), number)) = rest.fixed().zip(rest.fixed()).zip(rest.fixed()) {
            let key = rest.bytes();
            let found = &mut by_hash.entry(u64::from_le_bytes(hash)).or_default()[usize::from(polarity != 0)];
            if let Found::None = found {
                *found = Found::One { number: u32::from_le_bytes(number), key_at: keys.len() as u32 };
                push_bytes(key, &mut keys);
            } else {
                *found = Found::Several;
            }
        }
    })?;

    let key = |at: u32| Values(&keys[at as usize..]).bytes();
    let pair = |found: [Found; 2]| {
        let [Found::One { number, key_at }, Found::One { number: other, key_at: other_at }] = found else {
            return None;
        };
        (!matches!(round, Round::Slip { .. }) || clues.is_slip(key(key_at), key(other_at))).then_some((number, other))
    };
    Ok(by_hash.into_values().filter_map(pair).collect())
}
