//! The contract that read a batch.

use super::dialog::Dialog;
use crate::model::{BatchRef, Target};
use crate::support::visible;
use crate::tui::paint::key_hint;
use crate::tui::request::Request;
use crate::views::brought_in;
use ratatui::style::Stylize;
use ratatui::text::Line;

const MAX_LINES: usize = 5_000;

pub fn show_contract(batch: BatchRef) -> Request {
    Request::task(move |desk| {
        let contract = desk.contract_for(&Target::Batch(batch.clone()))?;
        let terms = desk.contract_history(batch.batch.dataset())?;
        let mut lines = Vec::new();
        if let Some(term) = terms.iter().rfind(|term| term.contract == contract.hash) {
            let standing = if term.in_force { "in force" } else { "since replaced" };
            let about = format!("Contract {}, {standing}. Brought in by {}", term.number, brought_in(term));
            lines.push(Line::from(visible(&about).into_owned().bold()));
            lines.extend(term.differences.iter().map(|it| Line::from(visible(&it.to_string()).into_owned().yellow())));
            lines.push(Line::default());
        }

        let mut written = contract.as_written().lines();
        for line in written.by_ref().take(MAX_LINES) {
            let text = visible(&line.replace('\t', "    ")).into_owned();
            lines.push(if text.trim_start().starts_with('#') { text.dim().into() } else { text.into() });
        }
        if written.next().is_some() {
            lines.push(key_hint(&format!("These are the first lines. `lazaret contract {batch}` prints them all.")));
        }
        Ok(Dialog::new(format!("The contract of {batch}"), lines).tell())
    })
}
