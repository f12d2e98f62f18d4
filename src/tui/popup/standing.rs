//! The standing fixes, and ending one.

use super::dialog::{Dialog, DialogChoice};
use crate::ops::{Desk, StandingLine, StandingState};
use crate::support::plural;
use crate::tui::paint::{key_hint, labelled, trouble};
use crate::tui::request::Request;
use ratatui::style::Stylize;

pub fn standing_fixes() -> Request {
    Request::task(|desk| {
        let mut fixes = desk.standing_fixes(None)?;
        fixes.retain(|it| it.state.is_open());
        if fixes.is_empty() {
            let how =
                key_hint("No fix stands. In Triage, `m` proposes a draft as one that also fixes later deliveries.");
            return Ok(Dialog::new("Standing fixes", vec![how]).tell());
        }

        let about = vec!["Each was approved once, and fixes its dataset's later deliveries.".into()];
        let choices = fixes.iter().map(|fix| choice(desk, fix)).collect();
        Ok(Dialog::new("Standing fixes", about).choose("show it", choices, 0))
    })
}

fn choice(desk: &Desk, fix: &StandingLine) -> DialogChoice {
    let state = match fix.state {
        StandingState::Active => format!("until {}", fix.fix.until).dim(),
        StandingState::Expired => "expired".red(),
        _ => "suspended".red(),
    };
    let name = format!("{} {}  ", fix.proposal, fix.dataset).bold();
    let line = spans![name, state, format!(" · {}  ", plural(fix.uses, "use")).dim(), fix.fix.in_a_line()];
    DialogChoice { line, request: in_full(desk, fix) }
}

fn in_full(desk: &Desk, fix: &StandingLine) -> Request {
    let mut body = Vec::from_iter(fix.fix.steps.iter().map(|step| labelled("does", step.to_string())));
    body.extend([
        labelled("why", spans![fix.reason.clone().bold()]),
        labelled("who", format!("{}, approved by {} on {}", fix.author, fix.approved_by, fix.batch)),
        labelled("state", format!("{}; its last day is {}", fix.state, fix.fix.until)),
        labelled("used", format!("{}, on {}", plural(fix.uses, "time"), plural(fix.rows, "row"))),
    ]);
    let number = fix.proposal;
    let title = format!("Standing fix {number} of {}", fix.dataset);
    if let Err(error) = desk.may_end(fix) {
        body.push(trouble(&error));
        return Dialog::new(title, body).tell();
    }

    Dialog::new(title, body).ask("end it", "To end it, give a reason", move |reason| {
        Request::task(move |desk| {
            desk.end_standing_fix(number, &reason)?;
            Ok(Request::announce(format!("Ended standing fix {number}. What it has fixed stays.")))
        })
    })
}
