//! The lines of a delivery that are not rows.

use super::dialog::Dialog;
use crate::model::BatchRef;
use crate::support::{clip, count, plural};
use crate::tui::paint::key_hint;
use crate::tui::request::Request;
use ratatui::style::Stylize;

const MAX_SHOWN: usize = 500;

pub fn skipped_lines(batch: BatchRef) -> Request {
    Request::task(move |desk| {
        let snapshot = desk.snapshot(&batch)?;
        let mut lines = Vec::new();
        snapshot.skipped(MAX_SHOWN, |it| {
            let text = clip(it.raw.as_deref().unwrap_or("(pruned)"), 200).into_owned();
            lines.push(spans![format!("{:>7}  {:<10} ", count(it.line), it.by).dim(), text]);
            Ok(())
        })?;

        if lines.len() == MAX_SHOWN {
            lines.push(key_hint(&format!("These are the first. `lazaret skipped {batch}` lists them all.")));
        }
        let title = format!("{} of {batch}", plural(snapshot.status.lines.skipped, "skipped line"));
        Ok(Dialog::new(title, lines).tell())
    })
}
