//! Which fixes can be made now, to how many rows, and what to do next.

use super::state::{TriageScreen, VALUES};
use crate::model::{Action, Gate, GateKind, State};
use crate::support::plural;
use crate::tui::command::{FixCommand, Unavailable, unless};
use crate::validate::waiver_name;
use crate::value::Code;
use crate::views::{DraftView, Entry, RowSet, Topic};

impl TriageScreen {
    /// What waiving would name here: the selected gate, or the finding that holds the selected row.
    pub(super) fn waiver(&self, draft: &DraftView) -> Result<Action, &'static str> {
        if let Some(Topic::Gate(name)) = &self.topic {
            return match draft.gate(name).filter(|gate| gate.blocks()) {
                Some(gate) if gate.can_be_waived() => Ok(Action::WaiveGate(name.clone())),
                Some(_) => Err("this gate means that the file was misread; import a sound one with --revise"),
                None => Err("this gate no longer holds the batch"),
            };
        }

        let of_topic = self.set().filter(|set| set.is_rejects()).and_then(RowSet::cause);
        let of_row = || self.selected().and_then(|(entry, set)| Some(entry.open_finding(set)?.cause));
        let cause = of_topic.or_else(of_row).ok_or("no finding holds this row")?;
        match cause.code {
            Code::Rule | Code::Range | Code::Identifier | Code::NotAllowed | Code::Pattern => {
                Ok(Action::Waive(waiver_name(draft.contract(), cause)))
            }
            Code::Duplicate | Code::KeyConflict if self.entry().is_some_and(|entry| entry.now.other.is_some()) => {
                Ok(Action::WaiveGate(GateKind::Unique.name().into()))
            }
            _ => Err("only a rule or a check on a readable value can be waived"),
        }
    }

    pub(super) fn why_not_fix(&self, fix: FixCommand, draft: &DraftView, focus: usize) -> Unavailable {
        let needs_steps = || unless(!draft.steps.is_empty(), "your draft is empty");
        match fix {
            _ if draft.read_only.is_some() => draft.read_only.clone(),
            FixCommand::Undo | FixCommand::Discard => needs_steps(),
            _ if draft.failure.is_some() => Some("your draft no longer applies; undo or discard it".into()),
            FixCommand::Propose => needs_steps(),
            FixCommand::BringBack => unless(draft.declined.is_some(), "no proposal of yours was just declined"),
            FixCommand::Add => None,
            FixCommand::Recheck if draft.drafted().missing_rows() > 0 => None,
            FixCommand::Recheck => unless(draft.drafted().gates.iter().any(Gate::blocks), "no gate holds the batch"),
            FixCommand::Waive => self.waiver(draft).err().map(String::from),
            _ => self.why_not_fix_rows(fix, draft, focus),
        }
    }

    fn why_not_fix_rows(&self, fix: FixCommand, draft: &DraftView, focus: usize) -> Unavailable {
        let Some((entry, set)) = self.selected() else { return Some("no row is selected".into()) };
        let is_many = !self.marks.is_empty() || self.picks_listing(focus);
        match (fix, entry.proposal) {
            (FixCommand::AllSuggestions, _) => {
                let read = self.loaded_entries();
                let has_one = |entry: &Entry| entry.proposal.is_none() && entry.has_one_fitting_suggestion(set);
                let may_have = read.len() < self.len() || read.iter().any(has_one);
                unless(draft.open_rows(set) > 0 && may_have, "no open row here has just one suggestion")
            }
            (FixCommand::Replace, _) if is_many => Some("one line replaces one row; unmark the others".into()),
            (FixCommand::Suggestion, _) if is_many => None,
            (_, Some(number)) if !is_many => Some(format!("proposal {number} already deals with this row")),
            (FixCommand::Suggestion, _) => unless(!entry.suggestions_in(set).is_empty(), "this row has no suggestion"),
            (FixCommand::Keep, _) => unless(entry.is_in_conflict(), "this row is in no key conflict"),
            _ => None,
        }
    }

    /// How many rows a fix would go to, where that is not just the selected one.
    pub(super) fn rows_for_fix(&self, fix: FixCommand, draft: &DraftView, focus: usize) -> Option<u64> {
        let set = self.set()?;
        let mut listed = self.len() as u64;
        if set.is_rejects() {
            let staged = self.value.as_ref().map_or(0, |value| self.staged_with(value));
            listed = draft.open_rows(set).min(listed.saturating_sub(staged));
        }

        match fix {
            FixCommand::AllSuggestions => set.is_rejects().then_some(listed),
            FixCommand::Edit | FixCommand::Exclude | FixCommand::Dismiss | FixCommand::Waive => {
                let is_listing = self.marks.is_empty() && self.picks_listing(focus);
                Some(if is_listing { listed } else { self.marks.len() as u64 })
            }
            _ => None,
        }
    }

    /// What to do next, with keys in backticks.
    pub(super) fn advice(&self, draft: &DraftView, focus: usize) -> Option<String> {
        if self.pin.is_some() {
            return Some("This is an earlier revision, to read only. `]` goes to the next.".into());
        }
        if let Some(why) = &draft.read_only {
            return Some(format!("You can only read here: {why}."));
        }
        if draft.failure.is_some() {
            return Some("`u` undoes the draft's last step, and `U` discards it all.".into());
        }

        let marked = if self.all_marked.is_some() { self.len() } else { self.marks.len() };
        if marked > 0 {
            return Some(format!("{} marked: the next fix goes to them. `Esc` unmarks.", plural(marked as u64, "row")));
        }

        let text = match draft.open_rejects() {
            0 => self.advice_on_batch(draft),
            _ if focus == VALUES => Some("A fix now goes to all listed rows, after a preview."),
            _ => self.advice_on_row(draft, focus),
        };
        text.map(String::from)
    }

    fn advice_on_row(&self, draft: &DraftView, focus: usize) -> Option<&'static str> {
        if self.set().is_none() {
            return Some("Open rejects count in no total, so deal with them first: `n` goes to the next.");
        }
        let (entry, set) = self.selected()?;
        if entry.open_finding(set).is_none() || entry.proposal.is_some() {
            return Some("`n` goes to the next open reject.");
        }

        let can = |fix| self.why_not_fix(fix, draft, focus).is_none();
        Some(match entry.suggestions_in(set).len() {
            _ if can(FixCommand::Keep) => "`K` keeps one of these rows, and `e` corrects a key.",
            0 if entry.now.other.as_ref().is_some_and(|other| !other.is_same) => {
                "If this row is right, correct the other batch, then `d` dismisses it here. If not, `e` corrects it."
            }
            1 => "`s` takes this suggestion; `S` previews the suggestions of all these rows.",
            2.. => "More than one reading fits: `s` lets you choose.",
            0 if can(FixCommand::Waive) => "`e` corrects it, `w` accepts it as it is, and `x` leaves it out.",
            0 => "`e` corrects it, `x` leaves it out, and `d` says that it is no record.",
        })
    }

    /// Once no reject is open.
    fn advice_on_batch(&self, draft: &DraftView) -> Option<&'static str> {
        let has_steps = !draft.steps.is_empty();
        Some(match draft.drafted().state {
            State::Held if has_steps => "No reject is left, but the batch would still be held. `p` proposes the draft.",
            _ if has_steps => "Nothing is left open. `p` proposes your draft for approval.",
            _ if !draft.waiting.is_empty() => "Fixes wait for a reviewer in Approvals (`3`).",
            State::Held if self.set().is_none() => return None,
            State::Held => "A gate holds this batch. Select it to see the ways out.",
            _ if draft.drafted().missing_rows() > 0 => {
                "The batch that had some of its rows lacks them. Publish that one, or `C` takes them back."
            }
            State::Ready => "Nothing holds this batch. `4` shows its release checklist.",
            _ => "`e` corrects a row; once approved, that makes a new revision to publish.",
        })
    }
}
