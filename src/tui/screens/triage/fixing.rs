//! The commands that change the draft, and the proposal that ends it.

use super::detail::{offer_line, side_by_side};
use super::{CAUSES, Topic, VALUES, drafted_gate, is_conflict, open_rows};
use crate::model::{Action, Impact, Standing, State, money};
use crate::ops::Desk;
use crate::support::{clip, count, list, plural};
use crate::tui::app::App;
use crate::tui::commands::{Unavailable, unless};
use crate::tui::keys::{Binding, Command, Fixing};
use crate::tui::paint::{Move, changes, labelled, outcome, place};
use crate::tui::popup::{Choice, Dialog, Editor};
use crate::tui::screens::Screen;
use crate::validate::waiver_name;
use crate::value::Code;
use crate::views::{Entry, Filter, Intent, Offer, Pick, Scope, Trial, Workbench};
use ratatui::style::Stylize;
use ratatui::text::Line;
use std::sync::Arc;

/// `set qty in 3 rows`.
fn brief(trial: &Trial) -> String {
    let mut kinds = indexmap::IndexSet::new();
    for fix in &trial.fixes {
        kinds.insert(match &fix.action {
            Action::Set { column, .. } if trial.fixes.len() > 1 => format!("set {column}"),
            Action::Replace(_) => "replace the line".into(),
            Action::Add(_) => "add a row".into(),
            other => clip(&other.to_string(), 40).into(),
        });
    }
    let rows = Some(trial.after.effect.changes.named).filter(|&rows| rows > 1);
    format!("{}{}", list(kinds), rows.map(|rows| format!(", {}", plural(rows, "row"))).unwrap_or_default())
}

impl App {
    /// The selected row, with the scope that it is listed in.
    fn subject(&self) -> Option<(&Entry, Scope)> {
        self.triage.entry().zip(self.triage.scope())
    }

    /// What waiving would name here: the selected gate, or the finding that holds the selected row.
    fn waiver(&self, bench: &Workbench) -> Result<Action, &'static str> {
        if let Some(Topic::Gate(name)) = &self.triage.topic {
            return match drafted_gate(bench, name).filter(|gate| gate.blocks()) {
                Some(gate) if gate.can_be_waived() => Ok(Action::WaiveGate(name.clone())),
                Some(_) => Err("this gate means that the file was misread; import a sound one with --revise"),
                None => Err("this gate no longer holds the batch"),
            };
        }

        let cause = self.triage.scope().filter(|scope| scope.is_rejects()).and_then(Scope::cause);
        let cause = cause.or_else(|| self.subject().and_then(|(entry, scope)| Some(entry.open_finding(scope)?.cause)));
        match cause.ok_or("no finding holds this row")? {
            cause
                if matches!(
                    cause.code,
                    Code::Rule | Code::Range | Code::Identifier | Code::NotAllowed | Code::Pattern
                ) =>
            {
                Ok(Action::Waive(waiver_name(bench.contract(), cause)))
            }
            _ => Err("only a rule or a check on a readable value can be waived"),
        }
    }

    pub(super) fn why_not_fix(&self, fixing: Fixing) -> Unavailable {
        let Some(bench) = self.bench() else { return Some("no batch is shown".into()) };
        let is_many = !self.triage.marks.is_empty() || self.triage.all_marked.is_some() || self.focus == VALUES;
        let has_offers = |entry: &Entry, scope| entry.proposal.is_none() && !entry.offers_in(scope).is_empty();
        match (fixing, self.subject()) {
            _ if bench.read_only.is_some() => bench.read_only.clone(),
            (Fixing::Undo | Fixing::Discard, _) => unless(!bench.steps.is_empty(), "your draft is empty"),
            _ if bench.trouble.is_some() => Some("your draft no longer applies; undo or discard it".into()),
            (Fixing::Propose, _) => unless(!bench.steps.is_empty(), "your draft is empty"),
            (Fixing::BringBack, _) => unless(bench.declined.is_some(), "no proposal of yours was just declined"),
            (Fixing::Add, _) => None,
            (Fixing::Recheck, _) => {
                unless(bench.drafted().gates.iter().any(|gate| gate.blocks()), "no gate holds the batch")
            }
            (Fixing::Waive, _) => self.waiver(bench).err().map(String::from),
            (_, None) => Some("no row is selected".into()),
            (Fixing::AllSuggestions, Some((_, scope))) => {
                let mut read = self.triage.page.last().into_iter().flat_map(|(_, entries)| entries.iter());
                let may_have = read.clone().count() < self.triage.len()
                    || read.any(|entry| entry.proposal.is_none() && entry.has_one_fitting_offer(scope));
                unless(open_rows(bench, scope) > 0 && may_have, "no open row here has just one suggestion")
            }
            (Fixing::Replace, _) if is_many => Some("one line replaces one row; unmark the others".into()),
            (Fixing::Suggestion, _) if is_many => None,
            (_, Some((Entry { proposal: Some(number), .. }, _))) if !is_many => {
                Some(format!("proposal {number} already deals with this row"))
            }
            (Fixing::Suggestion, Some((entry, scope))) => {
                unless(has_offers(entry, scope), "this row has no suggestion")
            }
            (Fixing::Keep, Some((entry, _))) => unless(is_conflict(entry), "this row is in no key conflict"),
            _ => None,
        }
    }

    /// `all 18`, `exclude 3`.
    pub(in crate::tui) fn counted_label(&self, binding: &Binding) -> Option<String> {
        let bench = self.bench()?;
        let triage = &self.triage;
        let head = if triage.scope()?.is_rejects() {
            let staged = triage.value.as_ref().map_or(0, |value| triage.staged_with(value));
            open_rows(bench, triage.scope()?).min((triage.len() as u64).saturating_sub(staged))
        } else {
            triage.len() as u64
        };

        let rows = match binding.command {
            Command::Fix(Fixing::AllSuggestions) if triage.scope()?.is_rejects() => head,
            Command::Fix(Fixing::Edit | Fixing::Exclude | Fixing::Dismiss | Fixing::Waive) => {
                match triage.marks.len() {
                    0 if triage.all_marked.is_some() || self.focus == VALUES => head,
                    marked => marked as u64,
                }
            }
            _ => 0,
        };
        (rows > 0).then(|| format!("{} {}", binding.label, count(rows)))
    }

    pub(super) fn advice_on_row(&self) -> Option<String> {
        let can = |fixing| self.why_not_fix(fixing).is_none();
        let text = match self
            .subject()
            .map(|(entry, scope)| (entry.open_finding(scope), entry.offers_in(scope).len(), entry.proposal))
        {
            None if self.triage.scope().is_some() => return None,
            None => "Open rejects count in no total, so deal with them first: `n` goes to the next.",
            Some((None, ..) | (.., Some(_))) => "`n` goes to the next open reject.",
            _ if can(Fixing::Keep) => "`K` keeps one of these rows, and `e` corrects a key.",
            Some((_, 1, _)) => "`s` takes this suggestion; `S` previews the suggestions of all these rows.",
            Some((_, 2.., _)) => "More than one reading fits: `s` lets you choose.",
            _ if can(Fixing::Waive) => "`e` corrects it, `w` accepts it as it is, and `x` leaves it out.",
            _ => "`e` corrects it, `x` leaves it out, and `d` says that it is no record.",
        };
        Some(text.into())
    }

    pub(super) fn fix(&mut self, fixing: Fixing, bench: Arc<Workbench>) {
        let on_batch = Pick::Rows(Vec::new());
        let (pick, rows) = self.triage.pick(self.focus).unwrap_or((on_batch.clone(), 0));
        let just = |action| Intent::Do(vec![action]);
        match fixing {
            Fixing::Exclude => self.try_step(bench, pick, just(Action::Exclude)),
            Fixing::Dismiss => self.try_step(bench, pick, just(Action::Dismiss)),
            Fixing::Waive => {
                self.waiver(&bench).into_iter().for_each(|it| self.try_step(bench.clone(), pick.clone(), just(it)))
            }
            Fixing::Recheck => self.try_step(bench, on_batch, just(Action::Recheck)),
            Fixing::AllSuggestions => self.triage.filter().into_iter().for_each(|filter| {
                let intent = Intent::Suggested(filter.scope.cause());
                self.try_step(bench.clone(), Pick::Listing(filter), intent);
            }),
            Fixing::Suggestion => self.suggest(bench, pick),
            Fixing::Keep => self.keep_one(bench),
            Fixing::Edit | Fixing::Replace => self.edit(bench, (pick, rows), fixing == Fixing::Replace),
            Fixing::Add => self.open_editor(Editor::record(bench, (on_batch, "Add a row".into()), "", Action::Add)),
            Fixing::BringBack => {
                let declined = bench.declined.as_ref().map_or(0, |proposal| proposal.number);
                self.try_step(bench, on_batch, Intent::Redo(declined));
            }
            Fixing::Undo => {
                let kept = bench.steps.len().saturating_sub(1);
                let news = format!("Undone. Your draft has {}.", plural(kept as u64, "step"));
                self.redraft(bench, news, false, move |desk, bench| desk.unstage(bench, kept));
            }
            Fixing::Discard => {
                let lines =
                    vec![spans![format!("Its {} cannot be brought back.", plural(bench.steps.len() as u64, "step"))]];
                self.popup = Dialog::new("Discard your draft?", lines).confirm("discard it", move |app| {
                    app.redraft(bench.clone(), "Discarded your draft.".into(), false, |desk, bench| {
                        desk.unstage(bench, 0)
                    });
                });
            }
            Fixing::Propose => {
                let shared = bench.clone();
                let changed = move |_: &Desk| match &shared.effect {
                    Some(effect) => Ok(changes(&effect.changes, &shared.base.left_out(&effect.changes)?)),
                    None => Ok(Vec::new()),
                };
                self.act(changed, |app, changed| app.ask_to_propose(bench, changed));
            }
        }
    }

    fn suggest(&mut self, bench: Arc<Workbench>, pick: Pick) {
        let Some((entry, scope)) = self.subject() else { return };
        let is_one_value = match &pick {
            Pick::Rows(rows) => *rows == [entry.now.row],
            Pick::Listing(filter) => filter.value.is_some() && entry.offers_in(scope).len() > 1,
        };
        let offers = entry.offers_in(scope);
        let finding = entry.open_finding(scope);

        match offers.as_slice() {
            _ if !is_one_value || offers.is_empty() => self.try_step(bench, pick, Intent::Suggested(scope.cause())),
            [only] => self.try_step(bench, pick, Intent::Do(vec![only.suggestion.action.clone()])),
            _ => {
                let choice = |offer: &&Offer| {
                    let bench = bench.clone();
                    let pick = pick.clone();
                    let action = offer.suggestion.action.clone();
                    Choice::new(offer_line(offer), move |app| {
                        app.try_step(bench.clone(), pick.clone(), Intent::Do(vec![action.clone()]));
                    })
                };
                let mut lines = Vec::from_iter(finding.map(|finding| finding.message.clone().into()));
                let records = offers.iter().filter(|it| matches!(it.suggestion.action, Action::Replace(_)));
                lines.extend(records.map(|it| spans![it.suggestion.value.clone().cyan()]));
                let first = offers.iter().position(|offer| offer.suggestion.closes_gap).unwrap_or(0);
                self.popup = Dialog::new("Which reading is right?", lines).choose(
                    "take it",
                    offers.iter().map(choice).collect(),
                    first,
                );
            }
        }
    }

    fn keep_one(&mut self, bench: Arc<Workbench>) {
        let Some(row) = self.triage.entry().map(|entry| entry.now.row) else { return };
        let shared = bench.clone();
        self.act(
            move |desk| desk.rivals(&shared, row),
            move |app, (rivals, peers)| {
                let choice = |entry: &Entry| {
                    let others = Pick::Rows(peers.iter().copied().filter(|&peer| peer != entry.now.row).collect());
                    let worth = entry
                        .worth
                        .as_ref()
                        .map(|it| format!(", which adds {} to {}", money(it.unit.as_deref(), it.amount), it.column));
                    let bench = bench.clone();
                    let line = spans![format!("Keep {}", place(entry.now.line)).bold(), worth.unwrap_or_default()];
                    Choice::new(line, move |app| {
                        app.try_step(bench.clone(), others.clone(), Intent::Do(vec![Action::Dismiss]))
                    })
                };
                let first = rivals.iter().position(|entry| entry.now.row == row).unwrap_or(0);
                let dialog = Dialog::new("Which row stands? The others are dismissed", side_by_side(&rivals, row));
                app.popup = dialog.choose("keep this one", rivals.iter().map(choice).collect(), first);
            },
        );
    }

    fn edit(&mut self, bench: Arc<Workbench>, (pick, rows): (Pick, usize), whole_line: bool) {
        let Some((entry, scope)) = self.subject() else { return };
        let own = Pick::Rows(vec![entry.now.row]);
        let line = place(entry.now.line);
        if whole_line || entry.cells.is_none() {
            let text = entry.now.replacement.as_ref().or(entry.now.raw.as_ref()).map_or("", String::as_str);
            return self.open_editor(Editor::record(bench, (own, format!("Replace {line}")), text, Action::Replace));
        }

        let finding = entry.open_finding(scope).or(entry.before().findings.first());
        let mut picks = vec![(pick.clone(), if pick == own { line } else { plural(rows as u64, "row") })];
        if let Some(finding) = finding.filter(|it| pick == own && it.standing == Standing::Open && it.column.is_some())
            && let Some((value, alike @ 2..)) =
                self.triage.values().and_then(|it| it.counts.iter().find(|it| it.0 == finding.value))
        {
            let filter = Filter { value: Some(value.clone()), ..Filter::of(scope) };
            picks.push((Pick::Listing(filter), format!("all {} with \"{}\"", plural(*alike, "row"), clip(value, 30))));
        }

        let contract = bench.contract();
        let of_rule =
            |rule: u16| contract.rules[usize::from(rule)].reads.iter().copied().find(|&at| at < contract.inputs);
        let column = finding
            .and_then(|it| it.cause.column().or_else(|| of_rule(it.cause.rule?)))
            .filter(|&at| at < contract.inputs);
        let editor = Editor::cells(bench.clone(), picks, entry, column.unwrap_or(0));
        self.open_editor(editor);
    }

    fn try_step(&mut self, bench: Arc<Workbench>, pick: Pick, intent: Intent) {
        let shared = bench.clone();
        let picked = pick.clone();
        self.act(
            move |desk| desk.try_step(&shared, &picked, &intent),
            move |app, trial| app.offer_step(bench, &pick, Arc::new(trial)),
        );
    }

    /// Stages a step on the one row that is shown at once, and any other after a preview of its exact rows.
    pub(in crate::tui) fn offer_step(&mut self, bench: Arc<Workbench>, pick: &Pick, trial: Arc<Trial>) {
        let what = brief(&trial);
        let mut lines = outcome(&trial.before, &trial.after.status);
        for (rows, why) in [(trial.unsuggested, "with no single suggestion"), (trial.proposed, "in a waiting proposal")]
        {
            lines.extend(
                (rows > 0).then(|| labelled("left out", spans![format!("{} {why}", plural(rows, "row")).magenta()])),
            );
        }

        lines.extend(changes(&trial.after.effect.changes, &trial.records));
        let is_seen = matches!(pick, Pick::Rows(rows) if rows.len() < 2)
            && self.triage.marks.is_empty()
            && trial.after.effect.changes.named < 2;
        let dialog = Dialog::new(format!("Preview: {what}"), lines);
        let stage = move |app: &mut Self| {
            let moved = Some(Impact::brief(&trial.after.effect.impact)).filter(|text| !text.is_empty());
            let news = format!("Staged: {what}{}.", moved.map(|it| format!(" · {it}")).unwrap_or_default());
            let step = trial.clone();
            app.redraft(bench.clone(), news, true, move |desk, bench| desk.stage(bench, &step));
        };
        if is_seen { stage(self) } else { self.popup = dialog.confirm("stage this in your draft", stage) }
    }

    /// Stores another draft, and shows it.
    fn redraft(
        &mut self,
        old: Arc<Workbench>,
        news: String,
        moves_on: bool,
        change: impl FnOnce(&Desk, &Workbench) -> crate::support::Result<Workbench> + Send + 'static,
    ) {
        let shared = old.clone();
        self.act(
            move |desk| change(desk, &shared),
            move |app, new| {
                let triage = &mut app.triage;
                if moves_on {
                    triage.marks = Default::default();
                    triage.all_marked = None;
                    let topic = triage.topic.clone();
                    triage.move_on(&new);
                    match (app.focus, topic == triage.topic) {
                        (VALUES, true) if triage.value.is_some() => triage.go(VALUES, Move::By(1)),
                        (VALUES, false) => app.focus = CAUSES,
                        _ => {}
                    }
                }
                let is_cleared = moves_on && new.open_rejects() == 0 && new.drafted().state != State::Held;
                // If the batch has moved on meanwhile, the draft is laid over its new revision instead.
                let is_current = triage.bench.fresh().is_some_and(|shown| Arc::ptr_eq(shown, &old));
                triage.bench.replace(Some(new).filter(|_| is_current));
                app.announce(if is_cleared { format!("{news} Nothing is left: press p to propose.") } else { news });
            },
        );
    }

    fn ask_to_propose(&mut self, bench: Arc<Workbench>, changed: Vec<Line<'static>>) {
        let mut lines = outcome(&bench.base.status, bench.drafted());
        lines.extend(changed);
        let dialog = Dialog::new(format!("Propose your draft on {}", bench.base.name()), lines);
        self.popup = dialog.ask("propose", "Reason", move |app, reason| {
            let bench = bench.clone();
            let reason = reason.to_owned();
            app.act(
                move |desk| desk.submit(&bench, &reason),
                |app, proposal| {
                    app.triage.bench.replace(None);
                    app.show(Screen::Approvals);
                    app.approvals.selected = Some(proposal.number);
                    let next = if app.is_demo {
                        "Press R to play the other role, and approve it."
                    } else {
                        "It waits for a second person."
                    };
                    app.announce(format!("Proposed as number {}. {next}", proposal.number));
                },
            );
        });
    }
}
