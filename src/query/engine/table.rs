//! A [`QueryTable`] as a virtual table of SQLite. A scan holds one chunk at a time.

use super::cell;
use super::error::ExactFailure;
use super::names::quoted_name;
use crate::block::Column;
use crate::contract::Unit;
use crate::support::Result;
use crate::value::Kind;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use rusqlite::vtab::{self, Context, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::ffi::{CStr, CString, c_int};
use std::ops::Range;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Rows that a query can name.
pub struct QueryTable {
    pub columns: Vec<(String, Kind)>,
    /// The column that holds each source's `batch`, so that a condition on it passes sources by.
    pub batch_column: Option<usize>,
    /// The column whose cells are names of columns, and so are equal in any letter case.
    pub name_column: Option<usize>,
    pub sources: Vec<BatchSource>,
}

/// Finds a table by the name that a query gives it.
pub type Catalog<'a> = &'a (dyn Fn(&str) -> Result<QueryTable> + Sync);

/// One batch's share of a table.
pub struct BatchSource {
    pub batch: String,
    /// By column of the table, which `Unit::From` counts too; none for a column that this batch lacks.
    pub units: Vec<Option<Unit>>,
    /// Is told which columns the query reads.
    #[allow(clippy::type_complexity)]
    pub read: Box<dyn Fn(&[bool]) -> Result<Chunks> + Send + Sync>,
}

pub type Chunks = Box<dyn Iterator<Item = Result<Chunk>>>;

/// Some rows, by column of the table. Each column has its own scale; one that is `None` reads as null.
pub struct Chunk {
    pub columns: Vec<Option<(Kind, Column)>>,
    pub rows: usize,
}

impl Chunk {
    fn value<'a>(&'a self, column: usize, row: usize, buffer: &'a mut Vec<u8>) -> Result<ValueRef<'a>> {
        let column = self.columns.get(column).and_then(Option::as_ref);
        column.map_or(Ok(ValueRef::Null), |(kind, column)| cell::value(*kind, column, row, buffer))
    }
}

/// A chunk, and the rowid of its first row.
type Numbered = Arc<(i64, Chunk)>;

/// One way in which SQLite may go through the table. It checks every condition again itself.
#[derive(Clone, Default)]
struct Plan {
    wanted: Vec<bool>,
    /// Texts, and how the batch must compare with each.
    batch_limits: Vec<(String, &'static [Ordering])>,
    /// The columns that must equal values from other tables.
    keys: Vec<usize>,
    has_run: bool,
    lookup: Option<Arc<Lookup>>,
}

/// The wanted columns of a table that is gone through many times, as the inner one of a join is. SQLite builds
/// no index on a virtual table, and would decode every block again for each outer row.
#[derive(Default)]
struct Lookup {
    chunks: Vec<Numbered>,
    /// The hash of a row's keys, its chunk, and its place in that; sorted.
    entries: Vec<(u64, u32, u32)>,
}

fn hash(seed: u64, value: ValueRef<'_>) -> u64 {
    match value {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => xxh3_64_with_seed(bytes, seed),
        ValueRef::Integer(truth) => xxh3_64_with_seed(&truth.to_le_bytes(), seed),
        ValueRef::Null | ValueRef::Real(_) => seed,
    }
}

impl QueryTable {
    pub(super) fn register(self, connection: &Connection, name: &str, failure: &ExactFailure) -> rusqlite::Result<()> {
        const MODULE: Module<VirtualTable> = Module::eponymous_only_module();
        connection.create_module(name, &MODULE, Some(AssertUnwindSafe((Arc::new(self), failure.clone()))))
    }

    fn scan(&self, Plan { wanted, batch_limits, .. }: Plan) -> impl Iterator<Item = Result<Numbered>> + '_ {
        let is_within = move |(_, source): &(i64, &BatchSource)| {
            batch_limits.iter().all(|(limit, orders)| orders.contains(&source.batch.cmp(limit)))
        };
        (0..).zip(&self.sources).filter(is_within).flat_map(move |(number, source)| {
            let chunks = (source.read)(&wanted).unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
            let wanted = wanted.clone();
            let mut next_rowid = number << 40;
            chunks.map(move |chunk| {
                let mut chunk = chunk?;
                chunk.columns.iter_mut().zip(&wanted).filter(|(_, wanted)| !**wanted).for_each(|(it, _)| *it = None);
                next_rowid += chunk.rows as i64;
                Ok(Arc::new((next_rowid - chunk.rows as i64, chunk)))
            })
        })
    }

    fn lookup(&self, plan: &Plan) -> Result<Lookup> {
        let mut lookup = Lookup::default();
        let mut buffer = Vec::new();
        for (number, chunk) in (0..).zip(self.scan(plan.clone())) {
            let chunk = chunk?;
            for row in 0..chunk.1.rows {
                let add = |seed, key: &usize| chunk.1.value(*key, row, &mut buffer).map(|value| hash(seed, value));
                lookup.entries.push((plan.keys.iter().try_fold(0, add)?, number, row as u32));
            }
            lookup.chunks.push(chunk);
        }
        lookup.entries.sort_unstable();
        Ok(lookup)
    }
}

#[repr(C)]
struct VirtualTable {
    base: vtab::sqlite3_vtab,
    table: Arc<QueryTable>,
    failure: ExactFailure,
    plans: RefCell<Vec<Plan>>,
}

// SAFETY: only `base` is not `Send`, and SQLite touches it under the connection that owns this table.
unsafe impl Send for VirtualTable {}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab`.
unsafe impl VTab for VirtualTable {
    type Aux = AssertUnwindSafe<(Arc<QueryTable>, ExactFailure)>;
    type Cursor<'a> = TableCursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        aux: Option<&Self::Aux>,
        _: &str,
        _: &str,
        _: &str,
        _: &[&str],
    ) -> rusqlite::Result<(Cow<'static, CStr>, Self)> {
        let (table, failure) = aux.ok_or(rusqlite::Error::InvalidQuery)?.0.clone();
        // With no declared types there is no affinity, and so SQLite converts nothing.
        let mut names: Vec<String> = table.columns.iter().map(|(name, _)| quoted_name(name)).collect();
        table.name_column.into_iter().for_each(|at| names[at] += " COLLATE column_name");
        let schema = CString::new(format!("CREATE TABLE x({})", names.join(", ")))?;
        Ok((schema.into(), Self { base: Default::default(), table, failure, plans: RefCell::default() }))
    }

    fn best_index(&self, info: &mut IndexInfo) -> rusqlite::Result<bool> {
        let wanted = (0..self.table.columns.len()).map(|at| info.col_used() >> at.min(63) & 1 == 1).collect();
        let mut plan = Plan { wanted, ..Plan::default() };
        let constraints: Vec<_> = info.constraints().map(|it| (it.is_usable(), it.column(), it.operator())).collect();
        for (at, (is_usable, column, operator)) in constraints.into_iter().enumerate() {
            let Ok(column) = usize::try_from(column) else { continue };
            let Some(orders) = orders(&operator) else { continue };
            if !is_usable || !info.collation(at)?.eq_ignore_ascii_case("binary") || info.is_in_constraint(at)? {
                continue;
            }
            match info.rhs_value(at)? {
                Some(ValueRef::Text(limit)) if self.table.batch_column == Some(column) => {
                    plan.batch_limits.push((String::from_utf8_lossy(limit).into(), orders));
                }
                None if orders == [Ordering::Equal] => {
                    plan.keys.push(column);
                    info.constraint_usage(at).set_argv_index(plan.keys.len() as c_int);
                }
                _ => {}
            }
        }

        let rows = if plan.keys.is_empty() { 1_000_000 } else { (64 >> plan.keys.len().min(6)) as u32 };
        info.set_estimated_rows(rows.into());
        info.set_estimated_cost(rows.into());
        let mut plans = self.plans.borrow_mut();
        info.set_idx_num(plans.len() as c_int);
        plans.push(plan);
        Ok(true)
    }

    fn open<'a>(&'a self) -> rusqlite::Result<TableCursor<'a>> {
        let rest = Rest::Scan(Box::new(std::iter::empty()));
        Ok(TableCursor { base: Default::default(), of: self, rest, row: None, buffer: RefCell::default() })
    }
}

/// How the left side compares with the right where the operator holds.
fn orders(operator: &IndexConstraintOp) -> Option<&'static [Ordering]> {
    use IndexConstraintOp::*;
    Some(match operator {
        SQLITE_INDEX_CONSTRAINT_EQ | SQLITE_INDEX_CONSTRAINT_IS => &[Ordering::Equal],
        SQLITE_INDEX_CONSTRAINT_GT => &[Ordering::Greater],
        SQLITE_INDEX_CONSTRAINT_GE => &[Ordering::Greater, Ordering::Equal],
        SQLITE_INDEX_CONSTRAINT_LT => &[Ordering::Less],
        SQLITE_INDEX_CONSTRAINT_LE => &[Ordering::Less, Ordering::Equal],
        _ => return None,
    })
}

enum Rest<'a> {
    Scan(Box<dyn Iterator<Item = Result<Numbered>> + 'a>),
    Matches(Arc<Lookup>, Range<usize>),
}

#[repr(C)]
struct TableCursor<'a> {
    base: vtab::sqlite3_vtab_cursor,
    of: &'a VirtualTable,
    rest: Rest<'a>,
    row: Option<(Numbered, usize)>,
    buffer: RefCell<Vec<u8>>,
}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab_cursor`.
unsafe impl VTabCursor for TableCursor<'_> {
    fn filter(&mut self, number: c_int, _: Option<&CStr>, keys: &Filters<'_>) -> rusqlite::Result<()> {
        let of = self.of;
        let mut plans = self.of.plans.borrow_mut();
        let plan = plans.get_mut(number as usize).ok_or(rusqlite::Error::InvalidQuery)?;
        if std::mem::replace(&mut plan.has_run, true) && plan.lookup.is_none() {
            plan.lookup = Some(Arc::new(of.table.lookup(plan).map_err(|error| of.failure.raise(error))?));
        }

        self.rest = match &plan.lookup {
            None => Rest::Scan(Box::new(of.table.scan(plan.clone()))),
            Some(lookup) => {
                let wanted = keys.iter().fold(0, hash);
                let start = lookup.entries.partition_point(|entry| entry.0 < wanted);
                Rest::Matches(lookup.clone(), start..lookup.entries.partition_point(|entry| entry.0 <= wanted))
            }
        };
        self.row = None;
        self.next()
    }

    fn next(&mut self) -> rusqlite::Result<()> {
        match (&mut self.rest, &mut self.row) {
            (Rest::Scan(_), Some((chunk, row))) if *row + 1 < chunk.1.rows => *row += 1,
            (Rest::Scan(chunks), row) => {
                let chunk = chunks.find(|it| !it.as_ref().is_ok_and(|it| it.1.rows == 0)).transpose();
                *row = chunk.map_err(|error| self.of.failure.raise(error))?.map(|chunk| (chunk, 0));
            }
            (Rest::Matches(lookup, places), row) => {
                let entry = places.next().map(|at| lookup.entries[at]);
                *row = entry.map(|(_, chunk, row)| (lookup.chunks[chunk as usize].clone(), row as usize));
            }
        }
        Ok(())
    }

    fn eof(&self) -> bool {
        self.row.is_none()
    }

    fn column(&self, context: &mut Context, column: c_int) -> rusqlite::Result<()> {
        let Some((chunk, row)) = &self.row else { return Ok(()) };
        let mut buffer = self.buffer.borrow_mut();
        let value = chunk.1.value(column as usize, *row, &mut buffer);
        context.set_result(value.map_err(|error| self.of.failure.raise(error))?)
    }

    fn rowid(&self) -> rusqlite::Result<i64> {
        Ok(self.row.as_ref().map_or(0, |(chunk, row)| chunk.0 + *row as i64))
    }
}
