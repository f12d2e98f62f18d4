//! Choosing which fixes of a draft are to stand, and on what terms.

use super::draft::DraftView;
use crate::fix::{StandingFix, rows_that_can_stand};
use crate::ops::{Desk, Remedy};
use crate::store::Proposal;
use crate::support::{Result, plural};
use jiff::civil::Date;

/// What a steward has chosen so far.
#[derive(Clone)]
pub struct StandingChoice {
    /// The fixes that could stand.
    pub candidates: Vec<Candidate>,
    pub until: Option<Date>,
    pub condition: Option<String>,
    /// A proposal that made one of them for another batch.
    pub approved_before: Option<Proposal>,
}

/// The rows of a draft that get the same fix.
#[derive(Clone)]
pub struct Candidate {
    pub words: String,
    pub is_chosen: bool,
    rows: Vec<u64>,
}

impl DraftView {
    /// It starts with the fixes that were approved before or, if none was, with all.
    pub fn standing_choice(&self, desk: &Desk) -> Result<StandingChoice> {
        let fixes = self.fixes();
        let changes = self.changes(desk)?;
        let repeat = desk.approved_before(&self.base, &fixes, &changes)?;
        let mut candidates = Vec::new();
        for (actions, rows) in rows_that_can_stand(&fixes) {
            let actions = Vec::from_iter(actions.iter().map(ToString::to_string)).join(" and ");
            candidates.push(Candidate {
                words: format!("{actions} ({})", plural(rows.len() as u64, "row")),
                is_chosen: repeat.as_ref().is_none_or(|repeat| rows.iter().any(|row| repeat.rows.contains(row))),
                rows,
            });
        }
        candidates.sort_by_key(|it| !it.is_chosen);
        Ok(StandingChoice { candidates, until: None, condition: None, approved_before: repeat.map(|it| it.earlier) })
    }

    /// The whole draft, with the chosen fixes standing.
    pub fn standing_remedy(&self, choice: &StandingChoice) -> Remedy {
        let chosen = choice.candidates.iter().filter(|it| it.is_chosen);
        Remedy::Standing {
            remedy: Remedy::Fixes(self.fixes()).into(),
            until: choice.until,
            only_rows: Some(chosen.flat_map(|it| &it.rows).copied().collect()),
            condition: choice.condition.clone(),
        }
    }

    /// The terms that its reviewer would be shown.
    pub fn standing_terms(&self, desk: &Desk, choice: &StandingChoice) -> Result<Option<StandingFix>> {
        desk.standing_terms(&self.base, &self.standing_remedy(choice), &self.fixes())
    }
}
