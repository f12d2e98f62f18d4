//! From what a steward asks for to fixes of known rows.

use crate::fix::{grouped, work_out};
use crate::model::{Action, Cause, Fix, GateKind, RowState, Suggestion};
use crate::ops::read::Snapshot;
use crate::revision::{DecodedBlock, Selection, rows_by_id};
use crate::source::Delivered;
use crate::stored;
use crate::support::{Error, Result, plural};
use jiff::civil::Date;
use std::collections::BTreeSet;

/// What to propose.
#[derive(Debug, Clone)]
pub enum Remedy {
    /// Actions on the selected rows, or on the batch. A waiver of a gate may be given as [`Action::Waive`].
    Actions(Selection, Vec<Action>),
    /// For each selected reject, the one suggestion that fits, if just one does.
    Suggested(Selection),
    /// Fixes whose rows are known.
    Fixes(Vec<Fix>),
    /// The fixes in a filled-in worksheet.
    Worksheet(std::path::PathBuf),
    /// The corrected rows in a file of the source's own format.
    Patch {
        /// The file.
        file: std::path::PathBuf,
        /// Whether rows that cannot be taken are only named. Otherwise they refuse the patch.
        is_partial: bool,
    },
    /// Another remedy, which is to apply to later deliveries too.
    Standing {
        /// What it does to this one.
        remedy: Box<Remedy>,
        /// Its last day; by default in 90 days.
        until: Option<Date>,
        /// The rows whose fixes stand, if not all do.
        only_rows: Option<BTreeSet<u64>>,
        /// For fixes whose rows are known, the condition that will pick later rows in place of their keys.
        condition: Option<String>,
    },
}
stored_as!(enum Remedy => stored::Remedy {
    Actions(selection, actions), Suggested(it), Fixes(it), Worksheet(it), Standing { remedy, until, only_rows, condition },
    Patch { file, is_partial },
});

impl Remedy {
    /// What it does to its own batch.
    pub(super) fn for_this_batch(&self) -> &Self {
        if let Self::Standing { remedy, .. } = self { remedy.for_this_batch() } else { self }
    }
}

impl Snapshot {
    /// The fixes that a remedy comes to, and how many selected rows it has nothing for.
    pub(crate) fn fixes(&self, remedy: &Remedy) -> Result<(Vec<Fix>, u64)> {
        match remedy {
            Remedy::Fixes(fixes) => Ok((fixes.clone(), 0)),
            Remedy::Worksheet(path) => Ok((self.read_worksheet(&Delivered::open(path)?)?, 0)),
            Remedy::Patch { file, is_partial } => Ok((self.patch(&Delivered::open(file)?, *is_partial)?.fixes, 0)),
            Remedy::Actions(selection, actions) => Ok((self.on_selection(selection, actions)?, 0)),
            Remedy::Standing { remedy, .. } => self.fixes(remedy),
            Remedy::Suggested(selection) => self.suggested(selection),
        }
    }

    fn on_selection(&self, selection: &Selection, actions: &[Action]) -> Result<Vec<Fix>> {
        if let Some(fixes) = self.on_left_out(selection, actions)? {
            return Ok(fixes);
        }

        let is_gate = |name: &str| {
            // This gate may first fail against releases that came after the import.
            let is_previous = self.contract().looks_back() && name == GateKind::Previous.name();
            (is_previous || self.status.gates.iter().any(|gate| gate.answers_to(name)))
                && !self.contract().rules.iter().any(|rule| rule.name == name)
        };
        let mut selected = None;
        let mut fixes = Vec::new();
        let mut set = Vec::new();

        for column in actions.iter().flat_map(Action::columns) {
            let at = self.contract().column(column)?;
            if set.contains(&at) {
                return Err(Error::usage(format!("{column} is set twice"), "give it one value"));
            }
            set.push(at);
        }

        for action in actions {
            let (action, rows) = match action {
                Action::Waive(name) if is_gate(name) => (Action::WaiveGate(name.clone()), Vec::new()),
                _ if !action.needs_rows() => (action.clone(), Vec::new()),
                Action::Waive(name) if actions.len() == 1 && selection.rows.is_empty() && selection.ids.is_empty() => {
                    (action.clone(), self.some_rows(&Selection { finding: Some(name.clone()), ..selection.clone() })?)
                }
                _ if selection.is_empty() => {
                    return Err(Error::usage(
                        "no rows are named",
                        "say which with --row, --id, --code, --column, --value, --where or --state",
                    ));
                }
                _ => (action.clone(), selected.take().map_or_else(|| self.some_rows(selection), Ok)?),
            };
            if matches!(action, Action::Replace(_)) && rows.len() > 1 {
                return Err(Error::usage(
                    format!("one record cannot replace {}", plural(rows.len() as u64, "row")),
                    "name one row with --row",
                ));
            }
            selected = selected.or_else(|| (!rows.is_empty()).then(|| rows.clone()));
            fixes.push(Fix { rows, action });
        }

        if selected.is_none() && !selection.is_empty() {
            return Err(Error::usage(
                "this fix is to the batch, not to rows",
                "drop --row and the other options that pick rows",
            ));
        }
        self.work_out(fixes)
    }

    /// The fixes, with the values that their formulas give these rows.
    pub(crate) fn work_out(&self, fixes: Vec<Fix>) -> Result<Vec<Fix>> {
        work_out(&self.reader, self.validator()?, fixes)
    }

    fn some_rows(&self, selection: &Selection) -> Result<Vec<u64>> {
        // One id that matches nothing must not pass behind another that does.
        if selection.ids.len() > 1 {
            let ids = Vec::from_iter(selection.ids.iter().map(String::as_str));
            let found = rows_by_id(&self.reader, &ids)?;
            if let Some(at) = (0..ids.len()).find(|&at| found.rows(at).next().is_none()) {
                return Err(self.no_row_with(&format!("id {}", ids[at])));
            }
        }
        Some(self.select(selection)?).filter(|rows| !rows.is_empty()).ok_or_else(|| {
            Error::unfit(
                format!("no row of {} matches", self.name()),
                format!("`lazaret rejects {}` shows what is open", self.status.batch),
            )
            .for_scripts()
        })
    }

    fn suggested(&self, selection: &Selection) -> Result<(Vec<Fix>, u64)> {
        let suggester = self.suggester()?;
        let column = selection.column.as_ref().map(|name| self.contract().column(name)).transpose()?;
        let is_meant = |cause: Cause| {
            selection.code.is_none_or(|code| code == cause.code) && (column.is_none() || column == cause.column())
        };
        let of_block = |decoded: DecodedBlock, indexes: Vec<usize>| {
            let mut chosen = Vec::new();
            suggester.suggest(&decoded, &indexes, &is_meant, &mut |at, _, suggestions| {
                chosen.extend(
                    Suggestion::choose(&suggestions).map(|it| (Some(decoded.row(indexes[at])), it.action.clone())),
                );
            })?;
            chosen.dedup();
            let skipped = indexes.len() - chosen.chunk_by(|(a, _), (b, _)| a == b).count();
            Ok((chosen, skipped as u64))
        };

        let mut actions = Vec::new();
        let mut skipped = 0;
        let rejects = Selection { state: Some(RowState::Quarantined), ..selection.clone() };
        rejects.scan(&self.reader, of_block, |(chosen, without)| {
            actions.push(chosen);
            skipped += without;
            Ok(())
        })?;

        if actions.iter().all(Vec::is_empty) {
            let message =
                format!("none of the {} has just one suggestion that fits", plural(skipped, "selected reject"));
            let next = match self.status.reconciliation {
                Some(_) => "the likely causes; fix an error in its own batch, or explain a break with --waive",
                None => "the suggestions; pick one with --set",
            };
            let hint = format!("`lazaret rejects {}` shows {next}", self.status.batch);
            return Err(Error::unfit(message, hint).for_scripts());
        }
        Ok((grouped(actions.into_iter().flatten()), skipped))
    }
}
