//! How a batch's balances follow on from the batch before it, and lead to the one after.

use super::flaw::{Flaw, Subject};
use crate::gates::history::Neighbours;
use crate::revision::{Account, Movement};
use crate::value::Amount;
use std::collections::BTreeMap;

/// Where one account starts and ends in a batch. Each has two values only where the rows fit both orders.
#[derive(Debug, Clone, Default)]
pub struct Balances {
    pub(super) opening: Vec<Amount>,
    pub closing: Vec<Amount>,
    pub(super) line: Option<u64>,
    pub(super) movement: Movement,
    pub(super) scale: u8,
}

impl Balances {
    /// The balance before its first new row, if its repeats come first.
    pub fn starts(&self) -> Vec<Amount> {
        self.moved(&self.opening, self.movement.repeated)
    }

    /// Such a batch says nothing new of where the account stands.
    pub fn has_only_repeats(&self) -> bool {
        self.movement.new_rows == 0 && self.movement.repeated != 0
    }

    fn moved(&self, balances: &[Amount], by: i128) -> Vec<Amount> {
        balances.iter().filter_map(|it| it.checked_add(Amount::new(by, self.scale))).collect()
    }

    fn differs(&self, subject: Subject, account: &Account, stated: &[Amount], reached: &[Amount]) -> Flaw {
        let [stated, reached] = [stated, reached].map(|it| it.first().copied().unwrap_or_default());
        Flaw::Differs { subject, line: self.line, account: account.clone(), stated, reached }
    }
}

fn meet(a: &[Amount], b: &[Amount]) -> bool {
    a.iter().any(|it| b.contains(it))
}

pub(super) fn gaps(accounts: &BTreeMap<Account, Balances>, neighbours: &Neighbours) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    if let Some(nearest) = neighbours.nearest.as_ref().filter(|_| neighbours.before.is_empty() && !accounts.is_empty())
    {
        let why = format!(
            "{nearest} and the batches before it have no balance for any of these accounts; if they are new, or the gate \
             is, waive this once"
        );
        flaws.push(Flaw::NoEarlierBalance { why });
    }

    for (account, own) in accounts {
        let before = neighbours.before.get(account);
        let after = neighbours.after.get(account);
        // A batch that fills a gap may repeat rows at both ends.
        let new_sum = own.movement.sum.wrapping_sub(own.movement.repeated);
        if before
            .zip(after)
            .is_some_and(|((_, from), (_, to))| meet(&own.moved(from, new_sum), to) && own.movement.repeated != 0)
        {
            continue;
        }

        if let Some((batch, closing)) = before.filter(|(_, closing)| !meet(&own.starts(), closing)) {
            let opens_there = meet(&own.opening, closing);
            if opens_there && neighbours.repeats_earlier_rows {
                flaws.push(own.differs(Subject::NotRepeats(batch.clone()), account, &own.starts(), closing));
            } else if !opens_there && !own.has_only_repeats() {
                flaws.push(own.differs(Subject::AfterBatch(batch.clone()), account, &own.starts(), closing));
            }
        }

        let before_repeats = own.moved(&own.closing, own.movement.repeated.wrapping_neg());
        let leads_to = |starts: &[Amount]| meet(&own.closing, starts) || meet(&before_repeats, starts);
        if let Some((batch, starts)) = after.filter(|(_, starts)| !leads_to(starts) && !own.has_only_repeats()) {
            flaws.push(own.differs(Subject::BeforeBatch(batch.clone()), account, starts, &own.closing));
        }
    }
    flaws
}
