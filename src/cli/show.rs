//! A batch's status, and its parts, for people.

use super::out::{BAD, BOLD, DIM, GOOD, Out, PLAIN, WARN};
use crate::gates::Blocker;
use crate::model::{Impact, State, Status};
use crate::revision::CellChange;
use crate::support::{count, list, plural};
use clap::builder::styling::Style;

const MAX_CAUSES: usize = 10;

fn state_style(state: State) -> Style {
    match state {
        State::Held => BAD,
        State::Ready | State::Published => GOOD,
        State::Retracted => WARN,
    }
}

/// `positions/2026-12-31@1  HELD`, and then `rest`.
pub fn headline(out: &mut Out, status: &Status, rest: &str) {
    let name = format!("{}@{}  ", status.batch, status.revision);
    let state = status.state.to_string().to_uppercase();
    out.styled(&[(BOLD, &name), (state_style(status.state), &state), (PLAIN, &format!("  {rest}"))]);
}

/// `3 received · 2 accepted · 1 quarantined`.
pub fn counts(status: &Status) -> String {
    let rows = status.rows;
    let all = [
        (rows.received, "received"),
        (rows.added, "added"),
        (rows.accepted, "accepted"),
        (rows.quarantined, "quarantined"),
        (rows.excluded, "excluded"),
        (rows.dismissed, "dismissed"),
    ];
    let shown = all.iter().filter(|(rows, word)| *rows > 0 || matches!(*word, "received" | "accepted"));
    shown.map(|(rows, word)| format!("{} {word}", count(*rows))).collect::<Vec<_>>().join(" · ")
}

/// `remark` follows the state. A batch that is only checked has no next step in a store.
pub fn status(out: &mut Out, status: &Status, remark: &str, is_stored: bool) {
    headline(out, status, remark);
    out.field("rows", &counts(status));
    let lines = [(status.lines.title, "title"), (status.lines.footer, "footer"), (status.lines.blank, "blank")];
    if lines.iter().any(|(lines, _)| *lines > 0) {
        out.field(
            "not rows",
            &list(
                lines
                    .iter()
                    .filter(|(lines, _)| *lines > 0)
                    .map(|(lines, sort)| plural(*lines, &format!("{sort} line"))),
            ),
        );
    }

    let is_held = status.state == State::Held;
    for total in &status.totals {
        let caveat = if is_held { "  (accepted rows only; not final)" } else { "" };
        out.field(if is_held { "subtotal" } else { "total" }, &format!("{}  {}{caveat}", total.column, total.money()));
    }

    for cause in status.causes.iter().take(MAX_CAUSES) {
        let place = if cause.first_line == 0 { "added".into() } else { format!("line {}", cause.first_line) };
        out.field(
            cause.standing.label(),
            &format!("{} × {}, as at {place}: {}", count(cause.rows), cause.code, cause.example),
        );
    }

    if status.causes.len() > MAX_CAUSES {
        out.field("", &format!("and {} more", plural((status.causes.len() - MAX_CAUSES) as u64, "cause")));
    }
    status.advice.iter().for_each(|advice| out.field("advice", advice));
    for gate in status.gates.iter().filter(|gate| !gate.passed) {
        let (style, word) = if gate.waived { (WARN, "waived ") } else { (BAD, "failed ") };
        out.styled(&[(DIM, "  gate        "), (style, word), (PLAIN, &gate.failure())]);
    }

    let mut passed: Vec<&str> = status.gates.iter().filter(|gate| gate.passed).map(|gate| gate.gate.as_str()).collect();
    passed.dedup();
    out.field("passed", &passed.join(", "));
    if !is_held {
        out.field("coverage", &coverage(status));
        status.unmet.iter().for_each(|(purpose, lacks)| {
            out.field(
                "purpose",
                &if lacks.is_empty() {
                    format!("fit for {purpose}")
                } else {
                    format!("not fit for {purpose}: {}", list(lacks))
                },
            )
        });
    }

    match (&status.release, status.state) {
        (Some(release), _) => out.field("release", &format!("v{}  {}", release.number, release.path.display())),
        (None, State::Ready) if is_stored => out.field("next", &format!("lazaret publish {}", status.batch)),
        (None, State::Held) if is_stored => {
            let mut remedies: Vec<String> =
                Blocker::all(status).iter().map(|blocker| blocker.remedy(&status.batch)).collect();
            remedies.dedup();
            remedies.iter().for_each(|remedy| out.field("next", remedy));
        }
        _ => {}
    }
}

fn coverage(status: &Status) -> String {
    let reconciled = if status.reconciled {
        format!("reconciled by {}", list(&status.reconciled_by))
    } else {
        "not reconciled".into()
    };
    let rounded = (status.quality.rounded_cells > 0)
        .then(|| format!(" · {} rounded", plural(status.quality.rounded_cells, "cell")));
    format!(
        "{} · {reconciled}{}",
        if status.complete { "complete" } else { "not complete" },
        rounded.unwrap_or_default()
    )
}

pub fn impact(out: &mut Out, label: &str, impact: &[Impact]) {
    impact.iter().for_each(|it| out.field(label, &it.to_string()));
}

/// `qty bad → 1, value ∅ → 50.00`.
pub fn cells(changes: &[CellChange]) -> String {
    changes.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
