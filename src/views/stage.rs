//! Adding steps to a draft, taking them back, and proposing it.

use super::listing::{Filter, Listing};
use super::{Records, Workbench, count_groups, with_draft, with_progress};
use crate::model::{Action, Cause, Fix, Status};
use crate::ops::{Desk, Preview, Remedy};
use crate::revision::Selection;
use crate::store::Proposal;
use crate::support::{Error, Result};

/// The rows that a step is meant for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Pick {
    /// These, by number; none for a step on the batch.
    Rows(Vec<u64>),
    /// All of a listing; of rejects, those that the draft has not dealt with.
    Listing(Filter),
}

/// What a step is meant to do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Intent {
    /// The same to every row.
    Do(Vec<Action>),
    /// For each row the one suggestion that fits, for one cause or for all.
    Suggested(Option<Cause>),
    /// Again what a proposal would have done.
    Redo(u64),
}

/// What one more step would do, on top of the draft.
#[derive(Clone)]
pub struct Trial {
    /// The step.
    pub fixes: Vec<Fix>,
    /// Picked rows that it leaves alone, since a waiting proposal has them.
    pub proposed: u64,
    /// And since no single suggestion fits them.
    pub unsuggested: u64,

    /// The records that it leaves out.
    pub records: Records,
    /// The batch with the draft.
    pub before: Status,
    /// And with this step too, and what the step does to rows and totals.
    pub after: Preview,
}

impl Desk {
    /// The position in a listing of its next reject that nobody has dealt with, from `from` on and then from the top.
    pub fn next_open(
        &self,
        bench: &Workbench,
        listing: &Listing,
        filter: &Filter,
        from: usize,
    ) -> Result<Option<usize>> {
        let open = picked_rows(self, bench, &Pick::Listing(filter.clone()))?;
        let is_open = |row: &u64| bench.proposal_of(*row).is_none() && open.binary_search(row).is_ok();
        let rows = listing.rows(&bench.base.reader, 0..listing.count())?;
        Ok((from..rows.len()).chain(0..from).find(|&at| rows.get(at).is_some_and(is_open)))
    }

    /// Tries a step without storing anything.
    pub fn try_step(&self, bench: &Workbench, pick: &Pick, intent: &Intent) -> Result<Trial> {
        let mut rows = picked_rows(self, bench, pick)?;
        if rows.is_empty() && matches!(pick, Pick::Listing(_)) {
            return Err(Error::unfit("none of these rows is still open", "pick others, or undo"));
        }

        let picked = rows.len();
        let taken_by = rows.first().and_then(|&row| bench.proposal_of(row));
        rows.retain(|&row| bench.proposal_of(row).is_none());
        if let Some(number) = taken_by.filter(|_| rows.is_empty()) {
            return Err(Error::unfit(
                format!("proposal {number} already deals with this"),
                "it must be answered first",
            ));
        }

        let proposed = (picked - rows.len()) as u64;
        let (fixes, unsuggested) = match intent {
            Intent::Do(actions) => {
                (actions.iter().map(|action| Fix { rows: rows.clone(), action: action.clone() }).collect(), 0)
            }
            Intent::Suggested(_) if rows.is_empty() => (Vec::new(), 0),
            Intent::Suggested(cause) => {
                let column = cause.and_then(Cause::column).map(|at| bench.contract().fields[at].name.clone());
                let selection = Selection { rows, code: cause.map(|it| it.code), column, ..Selection::default() };
                self.progress.begin("weighing suggestions", 0);
                with_progress(self, &bench.drafted).fixes(&Remedy::Suggested(selection))?
            }
            Intent::Redo(number) => (self.proposal_fixes(*number)?.0, 0),
        };

        let preview = self.preview(&bench.drafted, &fixes)?;
        let before = bench.drafted().clone();
        if preview.changes_nothing(&before) {
            return Err(Error::unfit("this changes nothing", "nothing was staged"));
        }
        let records = bench.drafted.left_out(&preview.effect.changes)?;
        Ok(Trial { records, fixes, proposed, unsuggested, before, after: preview })
    }

    /// Adds a step to the draft and stores it, if the whole draft could then be proposed.
    pub fn stage(&self, bench: &Workbench, trial: &Trial) -> Result<Workbench> {
        let steps = bench.steps.iter().chain([&trial.fixes]).cloned().collect();
        if bench.steps.is_empty() {
            // The trial of a first step has already weighed the whole draft.
            let mut next = Workbench { steps, ..bench.clone() };
            next.lay_over(trial.after.clone());
            return count_groups(self, &mut next).and_then(|()| replace_draft(self, bench, next));
        }
        let next = with_draft(self, bench, steps)?;
        next.trouble.clone().map_or_else(|| replace_draft(self, bench, next), Err)
    }

    /// Takes back all but the first `kept` steps.
    pub fn unstage(&self, bench: &Workbench, kept: usize) -> Result<Workbench> {
        replace_draft(self, bench, with_draft(self, bench, bench.steps.iter().take(kept).cloned().collect())?)
    }

    /// Makes one proposal of the draft, on the revision that was shown.
    pub fn submit(&self, bench: &Workbench, reason: &str) -> Result<Proposal> {
        let proposed = self.propose(&bench.base.name(), &Remedy::Fixes(bench.steps.concat()), reason)?;
        if self.draft(&bench.base)? == bench.steps {
            self.save_draft(&bench.base, &[])?;
        }
        Ok(proposed.proposal)
    }
}

fn picked_rows(desk: &Desk, bench: &Workbench, pick: &Pick) -> Result<Vec<u64>> {
    let filter = match pick {
        Pick::Rows(rows) => return Ok(rows.clone()),
        Pick::Listing(filter) => filter,
    };
    desk.progress.begin("finding rows", 0);
    let mut rows = filter.rows(&with_progress(desk, &bench.base).reader)?;
    if filter.scope.is_rejects() && bench.effect.is_some() {
        let open = Filter::of(filter.scope).rows(&with_progress(desk, &bench.drafted).reader)?;
        rows.retain(|row| open.binary_search(row).is_ok());
    }

    Ok(rows.into_iter().map(u64::from).collect())
}

fn replace_draft(desk: &Desk, old: &Workbench, new: Workbench) -> Result<Workbench> {
    if desk.draft(&old.base)? != old.steps {
        return Err(Error::conflict("your draft was changed in another window", "look at it, and try again"));
    }
    desk.save_draft(&new.base, &new.steps).map(|()| new)
}
