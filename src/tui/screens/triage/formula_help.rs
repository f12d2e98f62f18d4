//! What can be written in a formula.

use crate::contract::{Contract, Formula};
use crate::tui::paint::labelled;
use ratatui::style::Stylize;
use ratatui::text::Line;

/// With examples for the delivered column at `column`.
pub(super) fn formula_help(contract: &Contract, column: usize) -> Vec<Line<'static>> {
    let field = &contract.fields[column];
    let name = &field.name;
    let examples = match field.kind {
        kind if kind.is_number() => [format!("{name} / 100"), format!("replace(raw({name}), ',', '')")],
        kind if kind.is_time() => [format!("substr(raw({name}), 1, 10)"), format!("replace(raw({name}), '/', '-')")],
        _ => [format!("upper(trim(raw({name})))"), format!("replace(raw({name}), '.L', '')")],
    };
    let [first, second] = examples.map(Stylize::cyan);

    let columns = Vec::from_iter(contract.fields[..contract.visible].iter().map(|field| field.name.as_str()));
    vec![
        labelled("such as", spans![first, "  or  ".dim(), second]),
        labelled("text", spans![format!("raw({name})").cyan(), " is the cell's text, even if it cannot be read"]),
        labelled("operators", "+ - * /  ||  case when … then … else … end"),
        // With no space inside it, a function is never broken over two lines.
        labelled("functions", Vec::from_iter(Formula::functions().map(|it| it.replace(", ", ","))).join(" ")),
        labelled("columns", columns.join(" ")),
    ]
}
