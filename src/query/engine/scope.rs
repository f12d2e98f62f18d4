//! What the names in a query mean, and which types go together.

use super::table::{Catalog, QueryTable};
use crate::support::{Error, Result, clip, list, nearest};
use crate::value::Kind;

/// Names and types; no type for what is only ever null.
pub type Columns = Vec<(String, Option<Kind>)>;

/// A table or subquery in a `FROM`.
pub struct Relation {
    pub name: String,
    pub columns: Columns,
    /// The columns that `USING` merged into an earlier relation's, which `*` leaves out.
    pub merged: Vec<String>,
}

/// The names that one `SELECT` brings in.
#[derive(Default)]
pub struct NameScope {
    pub relations: Vec<Relation>,
    pub results: Columns,
}

/// Writes a query again, in place, working out the type of each expression as it goes.
pub struct Rewriter<'a> {
    pub catalog: Catalog<'a>,
    /// Each table that the query names, under the name that SQLite knows it by.
    pub tables: Vec<(String, QueryTable)>,
    /// The `WITH` tables in sight, innermost last.
    pub named: Vec<(String, Columns)>,
    /// Innermost last.
    pub scopes: Vec<NameScope>,
}

/// A query's names are matched as SQLite will match them when it runs the query: only ASCII letters have a case.
pub fn find(columns: &Columns, name: &str) -> Option<Option<Kind>> {
    columns.iter().find(|(it, _)| it.eq_ignore_ascii_case(name)).map(|(_, kind)| *kind)
}

impl<'a> Rewriter<'a> {
    pub fn new(catalog: Catalog<'a>) -> Self {
        Self { catalog, tables: Vec::new(), named: Vec::new(), scopes: Vec::new() }
    }

    /// Looks where SQLite does: in the `FROM`, then among the results, then further out.
    pub fn column(&self, table: Option<&str>, name: &str) -> Result<Option<Kind>> {
        let in_sight = || {
            self.scopes.iter().rev().flat_map(|scope| {
                let named = scope.relations.iter().filter(|it| table.is_none_or(|t| it.name.eq_ignore_ascii_case(t)));
                named.map(|it| &it.columns).chain(table.is_none().then_some(&scope.results))
            })
        };

        in_sight().find_map(|columns| find(columns, name)).ok_or_else(|| {
            let names = || in_sight().flatten().map(|(name, _)| name.as_str());
            let hint = match nearest(name, names()) {
                Some(near) => format!("did you mean {near}?"),
                None if names().next().is_none() => "name its table in FROM; text goes in single quotes".into(),
                None => format!("there are {}; text goes in single quotes", list(names())),
            };
            let table = table.map(|table| format!("{table}.")).unwrap_or_default();
            Error::usage(format!("in the query: there is no column {table}{}", clip(name, 80)), hint)
        })
    }
}

/// The one type of values that are compared, or that stand in one column. `what` names the place.
pub fn unite(a: Option<Kind>, b: Option<Kind>, what: &str) -> Result<Option<Kind>> {
    let Some((a, b)) = a.zip(b) else { return Ok(a.or(b)) };
    Ok(Some(match (a, b) {
        _ if a == b => a,
        _ if a.is_number() && b.is_number() => Kind::Decimal(a.scale().max(b.scale())),
        (Kind::Timestamp(_), Kind::Timestamp(_)) => Kind::Timestamp(9),
        (Kind::Text, Kind::Date) | (Kind::Date, Kind::Text) => Kind::Text,
        _ => {
            return Err(Error::usage(
                format!("in the query: {what} mixes {} and {}", a.name(), b.name()),
                "numbers go bare and text in quotes; cast(x as decimal), cast(x as timestamp) and cast(x as text) convert exactly",
            ));
        }
    }))
}

/// Unites two lists of columns by position, under the names of the first.
pub fn unite_columns(left: Columns, right: &Columns, what: &str) -> Result<Columns> {
    let kind = |at: usize| right.get(at).and_then(|(_, kind)| *kind);
    left.into_iter().enumerate().map(|(at, (name, own))| Ok((name, unite(own, kind(at), what)?))).collect()
}
