//! Which rows each opening and closing balance covers.
//!
//! A file with one statement may state them anywhere. With several, each pair stands around its rows, or all stand above
//! their rows, or all below.

use super::flaw::{Doubt, Flaw, Subject};
use super::sums::{StatedSum, read_figure};
use crate::contract::{Contract, Statement, Unit};
use crate::model::{Claim, StatedFigure};
use crate::revision::{Account, Movement, Section};
use crate::support::list;
use crate::value::Amount;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// The rows between two figures.
#[derive(Default)]
struct Run {
    sums: BTreeMap<Account, Movement>,
    /// Of any row, whatever its state.
    first_line: Option<u64>,
}

impl Run {
    fn add(&mut self, section: &Section) {
        self.first_line = self.first_line.or(section.first_line);
        section.sums.iter().for_each(|(account, sum)| self.sums.entry(account.clone()).or_default().add(*sum));
    }
}

pub(super) struct Pairs<'a> {
    pub contract: &'a Contract,
    pub statement: &'a Statement,
    pub sections: &'a [Section],
}

pub(super) fn is_opening(figure: &StatedFigure) -> bool {
    matches!(figure.claim, Claim::Opening | Claim::PageOpening)
}

impl Pairs<'_> {
    pub fn figures(&self) -> impl Iterator<Item = &StatedFigure> {
        self.sections.iter().filter_map(|section| section.end.as_ref())
    }

    /// One sum for each statement, in the file's order, and what keeps others from being worked out.
    pub fn statements(&self) -> (Vec<StatedSum>, Vec<Flaw>) {
        let (openings, closings): (Vec<_>, Vec<_>) = self.figures().partition(|figure| is_opening(figure));
        let (Some(opening), Some(closing)) = (openings.first(), closings.first()) else {
            return (Vec::new(), vec![self.absent(openings.is_empty())]);
        };

        // One statement may repeat its figures, as on each page.
        let is_repeated = |all: &[&StatedFigure]| all.iter().all(|it| it.value == all[0].value && it.account.is_none());
        if is_repeated(&openings) && is_repeated(&closings) {
            let mut all = Run::default();
            self.sections.iter().for_each(|section| all.add(section));
            let is_alone = openings.len() == 1 || closings.len() == 1;
            match self.sum(opening, closing, &all, 0..=u64::MAX) {
                Ok(sum) if is_alone || sum.flaw(Subject::Closing).is_none() => return (vec![sum], Vec::new()),
                Err(doubt) if is_alone => return (Vec::new(), vec![Flaw::CannotTell(doubt)]),
                _ => {}
            }
        }
        self.several()
    }

    pub fn absent(&self, is_opening: bool) -> Flaw {
        let (what, pattern) =
            if is_opening { ("opening", &self.statement.opening) } else { ("closing", &self.statement.closing) };
        let lack = pattern.as_ref().map_or(format!("there is no {what} balance"), |it| format!("no line matches {it}"));
        Flaw::cannot_tell(None, format!("{lack}; the file may be cut short"))
    }

    fn several(&self) -> (Vec<StatedSum>, Vec<Flaw>) {
        let figures: Vec<&StatedFigure> = self.figures().collect();
        // The run at each position lies above the figure at that position.
        let mut runs = vec![Run::default()];
        for section in self.sections {
            runs.last_mut().into_iter().for_each(|run| run.add(section));
            runs.extend(section.end.as_ref().map(|_| Run::default()));
        }

        let is_pair = |pair: &&[&StatedFigure]| matches!(pair, [a, b] if is_opening(a) != is_opening(b));
        if let Some(lone) = figures.chunks(2).find(|pair| !is_pair(pair)).map(|pair| pair[0]) {
            let why = if is_opening(lone) {
                "an opening balance has no closing one"
            } else {
                "a closing balance has no opening one"
            };
            return (Vec::new(), vec![Flaw::cannot_tell(lone.line, format!("{why}; lines may be missing"))]);
        }

        let strays = |offset: usize| {
            let others = runs
                .iter()
                .enumerate()
                .filter(|&(at, _)| at < offset || at % 2 != offset % 2 || at - offset >= figures.len());
            others.filter_map(|(_, run)| run.first_line).next()
        };
        // A format that names the account with each figure has its rows between them.
        let offsets: &[usize] = if figures[0].account.is_some() { &[1] } else { &[1, 2, 0] };
        let Some(offset) = offsets.iter().copied().find(|&offset| strays(offset).is_none()) else {
            return (
                Vec::new(),
                vec![Flaw::cannot_tell(strays(1), "a row lies outside every opening and closing balance")],
            );
        };

        let mut sums = Vec::new();
        let mut flaws = Vec::new();
        for (pair, at) in figures.chunks(2).zip((offset..).step_by(2)) {
            let (opening, closing) = if is_opening(pair[0]) { (pair[0], pair[1]) } else { (pair[1], pair[0]) };
            let above = at.checked_sub(1).map_or(0, |above| figures[above].line + 1);
            // camt states its closing balance above its entries, so there a statement ends where the next one starts.
            let below = match closing.account {
                Some(_) => figures.get(at + 1).map_or(u64::MAX, |next| next.line),
                None => figures.get(at).map_or(u64::MAX, |figure| figure.line),
            };
            match self.sum(opening, closing, &runs[at], above.min(closing.line)..=below.max(closing.line)) {
                Ok(sum) => sums.push(sum),
                Err(doubt) => flaws.push(Flaw::CannotTell(doubt)),
            }
        }
        flaws.extend(missing_page(&figures));
        (sums, flaws)
    }

    fn sum(
        &self,
        opening: &StatedFigure,
        closing: &StatedFigure,
        run: &Run,
        lines: RangeInclusive<u64>,
    ) -> Result<StatedSum, Doubt> {
        if run.sums.len() > 1 {
            let why = format!("one closing balance covers rows of {}, which are never added", list(run.sums.keys()));
            return Err(Doubt::new(closing.line, why));
        }
        if opening.account != closing.account || opening.unit != closing.unit {
            return Err(Doubt::new(
                closing.line,
                "the closing balance is not in the opening one's account or currency",
            ));
        }

        let of_rows = run.sums.first_key_value();
        let account = match &closing.account {
            Some(name) => Some(Account { name: name.clone(), unit: closing.unit.clone() }),
            None => of_rows.map(|(account, _)| account.clone()).or_else(|| self.only_account()),
        };
        let unit = account.as_ref().and_then(|it| it.unit.as_deref());
        if let Some(own) = of_rows.and_then(|(it, _)| it.unit.as_deref()).filter(|&own| unit != Some(own)) {
            let why = format!("the balances are in {}, and the amounts in {own}", unit.unwrap_or_default());
            return Err(Doubt::new(closing.line, why));
        }

        Ok(StatedSum {
            from: self.read(opening, unit)?,
            to: self.read(closing, unit)?,
            from_line: opening.line,
            to_line: closing.line,
            movement: of_rows.map(|(_, sum)| *sum).unwrap_or_default(),
            scale: self.statement.scale(&self.contract.fields),
            account,
            lines,
        })
    }

    /// The account of a statement with no rows, if the contract allows only one.
    fn only_account(&self) -> Option<Account> {
        let unit = &self.contract.fields[self.statement.amount].unit;
        let is_one = self.statement.by.is_empty() && !matches!(unit, Unit::From(_));
        is_one.then(|| Account { name: String::new(), unit: unit.fixed().map(String::from) })
    }

    pub fn read(&self, figure: &StatedFigure, unit: Option<&str>) -> Result<Amount, Doubt> {
        read_figure(self.contract, self.statement.balance.unwrap_or(self.statement.amount), figure, unit)
    }
}

/// A statement that runs over pages must have all of them, each starting where the last one ended.
fn missing_page(figures: &[&StatedFigure]) -> Option<Flaw> {
    let mut open_pages = BTreeMap::new();
    for figure in figures {
        let account = (&figure.account, &figure.unit);
        let above = if is_opening(figure) { open_pages.remove(&account) } else { None };
        match (figure.claim, above) {
            (Claim::PageClosing, _) => drop(open_pages.insert(account, *figure)),
            (Claim::PageOpening, Some(above)) if above.value == figure.value => {}
            (Claim::PageOpening, _) | (Claim::Opening, Some(_)) => {
                return Some(Flaw::cannot_tell(figure.line, "a page of the statement is missing above this one"));
            }
            _ => {}
        }
    }
    let last = open_pages.into_values().next()?;
    Some(Flaw::cannot_tell(last.line, "the statement's last page is missing"))
}
