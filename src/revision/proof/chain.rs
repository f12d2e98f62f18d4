//! One account's running balance, followed both ways, since only the whole file shows which way it runs.
//!
//! Take the amounts so far off a row's balance, and what is left is the balance at the top of the file. In an unbroken
//! chain every row gives the same one. Rows with no balance of their own just add their amount.

use super::account::Movement;
use crate::stored;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

impl Order {
    pub const BOTH: [Self; 2] = [Self::OldestFirst, Self::NewestFirst];

    /// The balance at the top of the file, given one that stands below amounts that add up to `sum`.
    fn at_top(self, balance: i128, sum: i128) -> i128 {
        match self {
            Self::OldestFirst => balance.wrapping_sub(sum),
            Self::NewestFirst => balance.wrapping_add(sum),
        }
    }
}

/// A row that states a balance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Link {
    pub line: u64,
    pub balance: i128,
    pub at_top: i128,
}
stored_as!(struct Link => stored::Link { line, balance, at_top });

/// Two balances between which the amounts fall short by `missing`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Break {
    /// That of the lower one in the file.
    pub line: u64,
    pub earlier: i128,
    pub later: i128,
    pub missing: i128,
}
stored_as!(struct Break => stored::Break { line, earlier, later, missing });

/// The chain as it would be in one order.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Links {
    pub ends: Option<(Link, Link)>,
    /// The first breaks. In the wrong order nearly every row is one, so the others are only counted.
    pub breaks: Vec<Break>,
    pub more_breaks: u64,
}
stored_as!(struct Links => stored::Links { ends, breaks, more_breaks });

/// Which way the rows' dates go.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Trend {
    ends: Option<(i128, i128)>,
    pub rises: bool,
    pub falls: bool,
}
stored_as!(struct Trend => stored::Trend { ends, rises, falls });

impl Trend {
    pub(super) fn push(&mut self, time: i128) {
        let (_, last) = self.ends.get_or_insert((time, time));
        self.rises |= time > *last;
        self.falls |= time < *last;
        *last = time;
    }

    fn merge(&mut self, later: Self) {
        let Some((first, last)) = later.ends else { return };
        self.push(first);
        self.ends = self.ends.map(|(top, _)| (top, last));
        self.rises |= later.rises;
        self.falls |= later.falls;
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Chain {
    pub first_line: u64,
    pub movement: Movement,
    pub oldest_first: Links,
    pub newest_first: Links,
    pub trend: Trend,
    pub has_empty_balances: bool,
}
stored_as!(struct Chain => stored::Chain { first_line, movement, oldest_first, newest_first, trend, has_empty_balances });

impl Links {
    /// Goes on to `next`. `room` says how many more breaks may be kept.
    fn follow(&mut self, order: Order, next: Link, room: &mut usize) {
        let Some((_, last)) = &mut self.ends else { return self.ends = Some((next, next)) };
        let above = std::mem::replace(last, next);
        let (earlier, later) = if order == Order::OldestFirst { (above, next) } else { (next, above) };
        let missing = later.at_top.wrapping_sub(earlier.at_top);
        if missing != 0 && *room > 0 {
            *room -= 1;
            self.breaks.push(Break { line: next.line, earlier: earlier.balance, later: later.balance, missing });
        } else if missing != 0 {
            self.more_breaks += 1;
        }
    }
}

impl Chain {
    pub fn links(&self, order: Order) -> &Links {
        if order == Order::OldestFirst { &self.oldest_first } else { &self.newest_first }
    }

    fn links_mut(&mut self, order: Order) -> &mut Links {
        if order == Order::OldestFirst { &mut self.oldest_first } else { &mut self.newest_first }
    }

    /// The balances before the oldest row and after the newest; `None` if no row states any.
    pub fn opening_and_closing(&self, order: Order) -> Option<(i128, i128)> {
        let (first, last) = self.links(order).ends?;
        Some(match order {
            Order::OldestFirst => (first.at_top, last.at_top.wrapping_add(self.movement.sum)),
            Order::NewestFirst => (last.at_top.wrapping_sub(self.movement.sum), first.at_top),
        })
    }

    /// Takes the account's next row. `room` is as in [`Links::follow`], for each order.
    pub(super) fn push(&mut self, line: u64, amount: Movement, balance: Option<i128>, room: &mut [usize; 2]) {
        // A balance includes its own row's amount, which comes before it in the file only if the oldest is first.
        let above = self.movement.sum;
        self.movement.add(amount);
        let Some(balance) = balance else { return self.has_empty_balances = true };
        for ((order, sum), room) in Order::BOTH.into_iter().zip([self.movement.sum, above]).zip(room) {
            self.links_mut(order).follow(order, Link { line, balance, at_top: order.at_top(balance, sum) }, room);
        }
    }

    pub(super) fn merge(&mut self, later: &Self) {
        let above = self.movement.sum;
        self.movement.add(later.movement);
        self.trend.merge(later.trend);
        self.has_empty_balances |= later.has_empty_balances;
        for order in Order::BOTH {
            let more = later.links(order);
            let Some((first, last)) = more.ends else { continue };
            let [first, last] = [first, last].map(|link| Link { at_top: order.at_top(link.at_top, above), ..link });

            let links = self.links_mut(order);
            links.follow(order, first, &mut 1);
            links.ends = links.ends.map(|(top, _)| (top, last));
            links.breaks.extend(&more.breaks);
            links.more_breaks += more.more_breaks;
        }
    }
}
