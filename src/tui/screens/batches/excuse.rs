//! Why some days were excused, and waiting for them again.

use crate::model::BatchName;
use crate::store::Excuse;
use crate::tui::paint::{labelled, refusal};
use crate::tui::popup::Dialog;
use crate::tui::request::Request;
use crate::views::moment;
use jiff::civil::Date;
use ratatui::style::Stylize;

/// `first` and `last` are of the days that are selected, which may be fewer than the excuse covers.
pub(super) fn show_excuse(excuse: &Excuse, first: Date, last: Date, cannot_undo: Option<String>) -> Request {
    let dataset = excuse.dataset.clone();
    let days = if first == last { format!("{dataset}/{first}") } else { format!("{dataset}/{first} to {last}") };
    let title = format!("Excused: {days}");
    let mut lines = vec![
        labelled("who", format!("{}, {}", excuse.by, moment(excuse.at))),
        labelled("why", spans![excuse.reason.clone().bold()]),
    ];
    if let Some(why) = cannot_undo {
        lines.push(refusal(why));
        return Dialog::new(title, lines).tell();
    }

    Dialog::new(title, lines).ask("undo the excuse", "To wait for it again, give a reason", move |reason| {
        let dataset = dataset.clone();
        let news = format!("Waiting for {days} again.");
        Request::task(move |desk| {
            desk.undo_excuse(&BatchName::new(&dataset, &first.to_string())?, Some(last), &reason)?;
            Ok(Request::announce(news))
        })
    })
}
