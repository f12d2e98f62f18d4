//! Which released row answers each question.
//!
//! A value is offered only to the first question that may see it, and then carried along the later ones of its key.
//! The latest observation is also the last to grow too old, so only the best so far need be carried.

use super::questions::Questions;
use crate::ops::desk::Desk;
use crate::ops::read::decisions::released_rows;
use crate::ops::read::export_plan::ReleaseSpan;
use crate::support::{Error, Result, in_order};
use crate::validate::write_portable_key;
use crate::value::{Kind, NULL, date_of, day_range};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::ops::Range;

/// A released row. Of two that a question may see, the greater answers it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    observed: i128,
    available: i128,
    span: u32,
    row: u64,
}

/// A released row, and the position in the file of a row that it answers.
#[derive(Clone, Copy)]
pub struct Chosen {
    /// Its release's place in the plan.
    pub span: u32,
    pub row: u64,
    pub position: u32,
}

struct Choice<'a> {
    questions: &'a Questions,
    max_age: i128,
    /// In which an observed date begins.
    zone: &'a TimeZone,
    offers: Vec<Offer>,
    /// By question: the best offer that it is the first to see, until that is carried on.
    entering: Vec<Option<u32>>,
    /// The questions that have such an offer.
    entered: Vec<u32>,
    /// By question.
    best: Vec<Option<u32>>,
}

/// In the order of the releases and their rows.
pub fn choose(
    desk: &Desk,
    spans: &[ReleaseSpan],
    questions: Questions,
    keys: &[&str],
    max_age: i128,
    zone: &TimeZone,
) -> Result<Vec<Chosen>> {
    let none = vec![None; questions.sorted.len()];
    let offers = Vec::with_capacity(none.len());
    let mut choice = Choice {
        questions: &questions,
        max_age,
        zone,
        offers,
        entering: none.clone(),
        entered: Vec::new(),
        best: none,
    };

    // Offers that lapse together are carried together, and most releases are never replaced.
    let mut by_end = Vec::from_iter((0..).zip(spans));
    by_end.sort_by_key(|(_, span)| span.until);
    for together in by_end.chunk_by(|a, b| a.1.until == b.1.until) {
        together.iter().try_for_each(|&(number, span)| choice.read(desk, number, span, keys))?;
        choice.carry_on(together[0].1.until);
    }

    let chosen = questions.sorted.iter().zip(choice.best).filter_map(|(question, best)| {
        let Offer { span, row, .. } = choice.offers[best? as usize];
        Some(Chosen { span, row, position: question.position })
    });
    let mut chosen = Vec::from_iter(chosen);
    chosen.sort_unstable_by_key(|it| (it.span, it.row));
    Ok(chosen)
}

impl Choice<'_> {
    fn read(&mut self, desk: &Desk, number: u32, span: &ReleaseSpan, keys: &[&str]) -> Result<()> {
        let released = released_rows(desk, &desk.snapshot(&span.release)?)?;
        let reader = &released.reader;
        let contract = &*reader.contract;
        let keys = keys.iter().map(|name| contract.column(name)).collect::<Result<Vec<_>>>()?;
        let observed_at = contract.time.observed.ok_or_else(|| {
            Error::unfit(format!("{} has no time.observed", span.release), "import it again under the present contract")
        })?;
        let used = Vec::from_iter(keys.iter().copied().chain([observed_at]).chain(contract.time.available));

        let kind = contract.fields[observed_at].kind;
        let zone = self.zone;
        let moment = |value: i128| match Some(value).filter(|_| kind == Kind::Date).and_then(date_of) {
            Some(day) => day_range(day, Kind::Timestamp(9), zone).start,
            None => kind.nanoseconds(value),
        };
        let Self { questions, max_age, .. } = *self;
        let from = span.from.as_nanosecond();
        let until = span.until.as_nanosecond();
        let offers_in = |block: u32| {
            let decoded = reader.open_columns(block, &used)?;
            let times = decoded.block.columns[observed_at].numbers();
            let available = released.available_at(&decoded.block);
            let mut key = String::new();
            let mut asked = Vec::new();
            for index in decoded.accepted().filter(|&index| times[index] != NULL) {
                key.clear();
                write_portable_key(contract, &keys, &decoded.block, index, &mut key);
                asked.extend(questions.with_key(&key).map(|asking| (index, asking)));
            }

            let offer = |(index, asking): (usize, Range<usize>)| {
                let observed = moment(times[index]);
                let available = (available[index] * 1_000).max(from);
                let of_key = &questions.sorted[asking.clone()];
                let first = of_key.partition_point(|it| it.time < available.max(observed));
                of_key.get(first).filter(|it| it.time - observed <= max_age && it.time < until)?;
                Some((asking.start + first, Offer { observed, available, span: number, row: decoded.row(index) }))
            };
            Ok(Vec::from_iter(asked.into_iter().filter_map(offer)))
        };

        let blocks = reader.blocks();
        reader.progress.restart(blocks.len() as u64);
        in_order(blocks.into_iter().map(Ok), offers_in, |offers| {
            offers.into_iter().for_each(|(question, offer)| self.enter(question, offer));
            reader.progress.advance(1)
        })
    }

    fn enter(&mut self, question: usize, offer: Offer) {
        match self.entering[question] {
            Some(at) => self.offers[at as usize] = offer.max(self.offers[at as usize]),
            None => {
                self.entering[question] = Some(self.offers.len() as u32);
                self.entered.push(question as u32);
                self.offers.push(offer);
            }
        }
    }

    /// Carries each offer that has entered along its key, as far as it may be used.
    fn carry_on(&mut self, until: Timestamp) {
        let until = until.as_nanosecond();
        let better =
            |a: Option<u32>, b: Option<u32>| a.into_iter().chain(b).max_by_key(|&at| &self.offers[at as usize]);
        self.entered.sort_unstable();
        for start in self.entered.drain(..).map(|start| start as usize) {
            let key = self.questions.sorted[start].key;
            let mut carried = None;
            for (at, question) in (start..).zip(&self.questions.sorted[start..]).take_while(|(_, it)| it.key == key) {
                let is_young = |&offer: &u32| question.time - self.offers[offer as usize].observed <= self.max_age;
                carried = better(carried, self.entering[at].take()).filter(is_young);
                if carried.is_none() || question.time >= until {
                    break;
                }
                self.best[at] = better(self.best[at], carried);
            }
        }
    }
}
