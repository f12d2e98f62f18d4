//! What the names in a query mean, and which types go together.

use super::table::{Catalog, UsedTable};
use super::typed::{ExprUnit, ResultPlace, TypedExpr, UnitColumn, UnitColumns};
use crate::support::{Error, Result, clip, list, nearest};
use crate::value::Kind;
use std::collections::{BTreeMap, BTreeSet};

/// A column of a relation or of a result.
#[derive(Clone)]
pub struct NamedExpr {
    pub name: String,
    pub value: TypedExpr,
    /// The columns of units that it is, or is made from.
    pub tells: UnitColumns,
    /// Whether its subquery hands out its unit in an extra column, which `*` must not show.
    pub has_unit_column: bool,
}

impl NamedExpr {
    pub fn new(name: String, value: TypedExpr) -> Self {
        Self { name, value, tells: UnitColumns::new(), has_unit_column: false }
    }
}

pub type Columns = Vec<NamedExpr>;

/// A table or subquery in a `FROM`.
#[derive(Default)]
pub struct Relation {
    pub name: String,
    /// Its place among the query's tables, unless it is a subquery.
    pub table: Option<usize>,
    pub columns: Columns,
    /// The columns that `USING` merged into an earlier relation's, which `*` leaves out.
    pub merged: Vec<String>,
    /// By position, the columns that a later relation fills in where a right or full join finds no row of this one.
    pub coalesced: BTreeMap<usize, NamedExpr>,
}

impl Relation {
    /// A column as `*` gives it, or its name alone.
    pub fn unqualified(&self, at: usize) -> &NamedExpr {
        self.coalesced.get(&at).unwrap_or(&self.columns[at])
    }
}

#[derive(Clone, Copy)]
pub struct ColumnPlace {
    pub scope: usize,
    pub relation: usize,
    pub column: usize,
}

/// The names that one `SELECT` brings in.
#[derive(Default)]
pub struct NameScope {
    pub relations: Vec<Relation>,
    pub results: Columns,
}

impl NameScope {
    /// The positions of a relation and of its column.
    fn find(&self, table: Option<&str>, name: &str) -> Option<(usize, usize)> {
        let mut named = self.relations.iter().enumerate().filter(|(_, it)| is_named(it, table));
        named.find_map(|(at, it)| Some((at, position(&it.columns, name)?)))
    }

    fn column(&self, table: Option<&str>, name: &str) -> Option<&NamedExpr> {
        match (self.find(table, name), table) {
            (Some((relation, at)), Some(_)) => Some(&self.relations[relation].columns[at]),
            (Some((relation, at)), None) => Some(self.relations[relation].unqualified(at)),
            (None, Some(_)) => None,
            (None, None) => position(&self.results, name).map(|at| &self.results[at]),
        }
    }
}

/// Writes a query again, in place, working out the type of each expression as it goes.
pub struct Rewriter<'a> {
    pub catalog: Catalog<'a>,
    /// One for each time that the query names a table.
    pub tables: Vec<UsedTable>,
    pub tables_met: usize,
    pub queries_met: usize,
    /// The `WITH` tables in sight, innermost last.
    pub named: Vec<(String, Columns)>,
    /// Innermost last.
    pub scopes: Vec<NameScope>,
    /// The columns of units that expressions have read, in order.
    pub unit_columns_read: Vec<UnitColumn>,
    /// The results whose units their subqueries hand out.
    pub carried: BTreeSet<ResultPlace>,
    /// Those whose units they must hand out.
    pub needed: BTreeSet<ResultPlace>,
}

/// A query's names are matched as SQLite will match them when it runs the query: only ASCII letters have a case.
pub fn position(columns: &Columns, name: &str) -> Option<usize> {
    columns.iter().position(|it| it.name.eq_ignore_ascii_case(name))
}

pub fn is_named(relation: &Relation, table: Option<&str>) -> bool {
    table.is_none_or(|table| relation.name.eq_ignore_ascii_case(table))
}

impl<'a> Rewriter<'a> {
    pub fn new(catalog: Catalog<'a>) -> Self {
        Self {
            catalog,
            tables: Vec::new(),
            tables_met: 0,
            queries_met: 0,
            named: Vec::new(),
            scopes: Vec::new(),
            unit_columns_read: Vec::new(),
            carried: BTreeSet::new(),
            needed: BTreeSet::new(),
        }
    }

    /// For the same query and tables, carrying the units that were found to be needed.
    pub fn again(self) -> Self {
        Self { carried: &self.carried | &self.needed, tables: self.tables, ..Self::new(self.catalog) }
    }

    /// Those of the innermost `SELECT`.
    pub fn relations(&self) -> &[Relation] {
        self.scopes.last().map_or(&[], |scope| &scope.relations)
    }

    pub fn place(&self, table: Option<&str>, name: &str) -> Option<ColumnPlace> {
        self.scopes.iter().enumerate().rev().find_map(|(scope, names)| {
            names.find(table, name).map(|(relation, column)| ColumnPlace { scope, relation, column })
        })
    }

    pub fn at(&self, place: ColumnPlace) -> &NamedExpr {
        &self.scopes[place.scope].relations[place.relation].columns[place.column]
    }

    /// Gives what `write` gives, and the columns of units that it read.
    pub fn watching<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, UnitColumns)> {
        let start = self.unit_columns_read.len();
        let written = write(self)?;
        Ok((written, self.unit_columns_read[start..].iter().cloned().collect()))
    }

    /// The column that the query names as `sql`.
    pub fn column(&mut self, table: Option<&str>, name: &str, sql: String) -> Result<TypedExpr> {
        let NamedExpr { value, tells, .. } = self.find(table, name)?.clone();
        self.unit_columns_read.extend(tells);
        Ok(TypedExpr { sql, ..value })
    }

    /// Looks where SQLite does: in the `FROM`, then among the results, then further out.
    fn find(&self, table: Option<&str>, name: &str) -> Result<&NamedExpr> {
        let in_sight = || {
            self.scopes.iter().rev().flat_map(|scope| {
                let named = scope.relations.iter().filter(|it| is_named(it, table));
                named.map(|it| &it.columns).chain(table.is_none().then_some(&scope.results))
            })
        };

        self.scopes.iter().rev().find_map(|scope| scope.column(table, name)).ok_or_else(|| {
            let names = || in_sight().flatten().map(|it| it.name.as_str());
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
pub fn unite_columns(mut left: Columns, right: &Columns, what: &str) -> Result<Columns> {
    for (own, other) in left.iter_mut().zip(right) {
        own.value.kind = unite(own.value.kind, other.value.kind, what)?;
        own.tells.extend(other.tells.iter().cloned());
        let measure = &mut own.value.measure;
        // Each side writes the SQL of its own unit.
        measure.unit = ExprUnit::among(&[&measure.unit, &other.value.measure.unit], String::new);
        measure.time_text = measure.time_text.max(other.value.measure.time_text);
        measure.rate.take_if(|_| other.value.measure.rate.is_none());
    }
    Ok(left)
}
