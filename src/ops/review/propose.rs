//! Making a proposal, and the draft that comes before one.

use super::preview::{Effect, Preview};
use crate::model::{
    Action, BatchName, BatchRef, EventKind, Fix, Pin, ProposalState, Role, RowState, Suggestion, same_column,
};
use crate::ops::desk::{Desk, required_reason};
use crate::ops::read::{RowRef, Snapshot, check_in_use};
use crate::revision::{FindingView, Selection};
use crate::source::Delivered;
use crate::store::{DeliveryId, Proposal, Tx};
use crate::support::{Error, ErrorKind, Result, clip, list, plural, sha256_hex};
use serde::Serialize;
use serde_json::json;
use std::collections::BTreeMap;

/// What to propose.
#[derive(Debug, Clone, Serialize)]
pub enum Remedy {
    /// Actions on the selected rows, or on the batch. A waiver of a gate may be given as [`Action::Waive`].
    Actions(Selection, Vec<Action>),
    /// For each selected reject, the one suggestion that fits, if just one does.
    Suggested(Selection),
    /// Fixes whose rows are known.
    Fixes(Vec<Fix>),
    /// The fixes in a filled-in worksheet.
    Worksheet(std::path::PathBuf),
}

/// A stored proposal.
#[derive(Debug, Clone)]
pub struct Proposed {
    /// The proposal.
    pub proposal: Proposal,
    /// The batch as approval would leave it; `None` if the proposal had been made before, and nothing was stored.
    pub preview: Option<Preview>,
    /// Selected rows that had no single suggestion, and were left alone.
    pub skipped: u64,
}

/// `set qty=1 in 3 rows; exclude 1 row`.
fn summarise(fixes: &[Fix]) -> String {
    let mut kinds: indexmap::IndexMap<String, (usize, &Fix)> = indexmap::IndexMap::new();
    for fix in fixes {
        let kind = match &fix.action {
            Action::Set { column, .. } => format!("set {column}"),
            Action::Replace(_) => "replace".into(),
            Action::Add(_) => "add".into(),
            other => other.to_string(),
        };
        kinds.entry(kind).or_insert((0, fix)).0 += fix.rows.len().max(1);
    }

    let describe = |(kind, (rows, first)): (String, (usize, &Fix))| match &first.action {
        Action::WaiveGate(_) | Action::Recheck => kind,
        Action::Set { .. } if rows == first.rows.len() => {
            format!("{} in {}", clip(&first.action.to_string(), 60), plural(rows as u64, "row"))
        }
        Action::Set { .. } | Action::Waive(_) => format!("{kind} in {}", plural(rows as u64, "row")),
        _ => format!("{kind} {}", plural(rows as u64, "row")),
    };
    list(kinds.into_iter().map(describe))
}

/// Groups actions by what they do. Whatever their order, a record is replaced before a cell of it is set.
pub fn grouped(actions: impl IntoIterator<Item = (Option<u64>, Action)>) -> Vec<Fix> {
    let mut by_action = BTreeMap::<_, Vec<u64>>::new();
    let mut fixes = Vec::new();
    for (row, action) in actions {
        match row.filter(|_| action.needs_rows()) {
            Some(row) => by_action.entry((!matches!(action, Action::Replace(_)), action)).or_default().push(row),
            None => fixes.push(Fix { rows: Vec::new(), action }),
        }
    }
    by_action.into_iter().map(|((_, action), rows)| Fix { rows, action }).chain(fixes).collect()
}

impl Snapshot {
    /// The fixes that a remedy comes to, and how many selected rows it has nothing for.
    pub(crate) fn fixes(&self, remedy: &Remedy) -> Result<(Vec<Fix>, u64)> {
        match remedy {
            Remedy::Fixes(fixes) => Ok((fixes.clone(), 0)),
            Remedy::Worksheet(path) => Ok((self.read_worksheet(&Delivered::open(path)?)?, 0)),
            Remedy::Actions(selection, actions) => Ok((self.on_selection(selection, actions)?, 0)),
            Remedy::Suggested(selection) => self.suggested(selection),
        }
    }

    fn on_selection(&self, selection: &Selection, actions: &[Action]) -> Result<Vec<Fix>> {
        let is_gate = |name: &str| {
            self.status.gates.iter().any(|gate| gate.answers_to(name))
                && !self.contract().rules.iter().any(|rule| rule.name == name)
        };
        let mut selected = None;
        let mut fixes = Vec::new();
        let mut set = Vec::new();

        for column in actions
            .iter()
            .filter_map(|action| if let Action::Set { column, .. } = action { Some(column) } else { None })
        {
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
        Ok(fixes)
    }

    fn some_rows(&self, selection: &Selection) -> Result<Vec<u64>> {
        // One id that matches nothing must not pass behind another that does.
        if selection.ids.len() > 1 {
            selection.ids.iter().try_for_each(|id| self.find(&RowRef::Id(id.clone())).map(drop))?;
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
        let mut actions = Vec::new();
        let mut skipped = 0;
        self.rows(&Selection { state: Some(RowState::Quarantined), ..selection.clone() }, |row| {
            let is_meant = |finding: &&FindingView| {
                selection.code.is_none_or(|code| code == finding.code)
                    && selection
                        .column
                        .as_ref()
                        .is_none_or(|column| finding.column.as_ref().is_some_and(|it| same_column(it, column)))
            };
            let mut chosen: Vec<Action> = row
                .findings
                .iter()
                .filter(is_meant)
                .filter_map(|it| Some(Suggestion::choose(&it.suggestions)?.action.clone()))
                .collect();
            chosen.dedup();
            skipped += u64::from(chosen.is_empty());
            actions.extend(chosen.into_iter().map(|action| (Some(row.row), action)));
            Ok(())
        })?;

        if actions.is_empty() {
            let message =
                format!("none of the {} has just one suggestion that fits", plural(skipped, "selected reject"));
            return Err(Error::unfit(
                message,
                format!("`lazaret rejects {}` shows the suggestions; pick one with --set", self.status.batch),
            )
            .for_scripts());
        }
        Ok((grouped(actions), skipped))
    }
}

/// All that goes into a new proposal.
pub struct NewProposal<'a> {
    pub batch: &'a BatchName,
    pub delivery: DeliveryId,
    pub revision: u32,
    pub author: &'a str,
    pub reason: String,
    pub request: String,
    pub returns: Vec<u64>,
    pub fixes: &'a [Fix],
    pub effect: &'a Effect,
}

impl Desk {
    /// Proposes fixes to a batch's latest revision. With a pinned revision, it is a conflict if that is no longer the latest.
    pub fn propose(&self, batch: &BatchRef, remedy: &Remedy, reason: &str) -> Result<Proposed> {
        self.require(Role::Steward)?;
        let reason = required_reason(reason)?;
        let before = self.snapshot(&batch.batch.latest())?;
        let store = self.store()?;
        let delivery = before.revision.delivery;
        if batch.pin != Pin::Latest && self.status(batch)?.revision != before.status.revision {
            return Err(Error::conflict(
                format!("{batch} is no longer the latest revision"),
                format!("look at {}, and propose on that", before.name()),
            ));
        }

        check_in_use(&before.status)?;
        let sheet = if let Remedy::Worksheet(path) = remedy { Some(Delivered::open(path)?) } else { None };
        let sheet_hash = sheet.as_ref().map(|sheet| sheet.sha256(&self.progress)).transpose()?;
        let asked = (self.actor.name().to_lowercase(), &reason, delivery, sheet_hash.as_ref().ok_or(remedy));
        let request = sha256_hex(postcard::to_stdvec(&asked).map_err(Error::damaged)?);
        let repeat = |proposal| Ok(Proposed { proposal, preview: None, skipped: 0 });
        let earlier = store.proposal_for_request(before.batch.id, &request)?;
        let fixes = sheet.map_or_else(|| before.fixes(remedy), |sheet| Ok((before.read_worksheet(&sheet)?, 0)));

        let previewed = fixes.and_then(|(fixes, skipped)| {
            let preview = self.preview(&before, &fixes)?;
            if preview.changes_nothing(&before.status) {
                return Err(Error::unfit(
                    "these fixes change nothing",
                    format!("`lazaret status {}` shows what is open", before.status.batch),
                )
                .for_scripts());
            }
            Ok((fixes, skipped, preview))
        });

        let has_adds = |fixes: &[Fix]| fixes.iter().any(|fix| matches!(fix.action, Action::Add(_)));
        let (fixes, skipped, preview) = match (previewed, earlier.clone()) {
            (Ok((_, _, preview)), Some(it))
                if it.state == ProposalState::Open && it.digest == preview.effect.digest =>
            {
                return repeat(it);
            }
            (Ok((fixes, ..)), Some(it)) if it.state == ProposalState::Approved && has_adds(&fixes) => {
                return repeat(it);
            }
            (Err(error), Some(it))
                if it.state == ProposalState::Approved
                    && matches!(error.kind, ErrorKind::Unfit | ErrorKind::Conflict) =>
            {
                return repeat(it);
            }
            (previewed, _) => previewed?,
        };

        store.write(|tx| {
            self.require(Role::Steward)?;
            let now = self.find(&before.batch.name)?;
            if now.delivery != delivery || now.is_retracted {
                return Err(Error::conflict(
                    format!("{} was delivered again or retracted meanwhile", now.name),
                    "look at it again",
                ));
            }
            if let Some(twin) = tx
                .proposal_for_request(now.id, &request)?
                .filter(|it| Some(it.number) != earlier.as_ref().map(|it| it.number))
            {
                return repeat(twin);
            }
            let author = self.actor.name();
            let revision = before.status.revision;
            let new = NewProposal {
                batch: &now.name,
                delivery,
                revision,
                author,
                reason,
                request,
                returns: Vec::new(),
                fixes: &fixes,
                effect: &preview.effect,
            };
            Ok(Proposed { proposal: store_proposal(self, tx, new)?, preview: Some(preview.clone()), skipped })
        })
    }

    /// The actor's staged fixes for a batch's delivery, as the steps in which they can be undone.
    pub fn draft(&self, batch: &Snapshot) -> Result<Vec<Vec<Fix>>> {
        self.store()?.draft(batch.revision.delivery, &self.actor.name().to_lowercase())
    }

    /// Replaces the actor's draft; with no steps, removes it.
    pub fn save_draft(&self, batch: &Snapshot, steps: &[Vec<Fix>]) -> Result<()> {
        self.require(Role::Steward)?;
        self.store()?.write(|tx| tx.save_draft(batch.revision.delivery, &self.actor.name().to_lowercase(), steps))
    }
}

pub fn store_proposal(desk: &Desk, tx: &Tx<'_>, new: NewProposal<'_>) -> Result<Proposal> {
    let proposal = Proposal {
        number: 0,
        batch: new.batch.clone(),
        state: ProposalState::Open,
        revision: new.revision,
        author: new.author.into(),
        at: desk.now(),
        reason: new.reason,
        summary: summarise(new.fixes),
        rows: new.effect.changes.named,
        impact: new.effect.impact.clone(),
        returns: new.returns,
        answer: None,
        digest: new.effect.digest.clone(),
        delivery: new.delivery,
    };

    let it = tx.add_proposal(desk.find(new.batch)?.id, proposal, &new.request, new.fixes, &new.effect.changes)?;
    let detail = json!({ "proposal": it.number, "rows": it.rows, "reason": it.reason, "impact": it.impact });
    desk.log(tx, EventKind::Proposed, Some(new.batch), format!("proposal {}: {}", it.number, it.summary), detail)?;
    Ok(it)
}
