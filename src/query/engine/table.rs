//! A [`QueryTable`] as a virtual table of SQLite. A scan holds one chunk at a time.

use super::chunk::{Chunks, Numbered};
use super::error::ExactFailure;
use super::held::{HeldRow, HeldRows, OrderTerm};
use super::names::quoted_name;
use crate::contract::Unit;
use crate::support::{Error, Result, count};
use crate::value::Kind;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use rusqlite::vtab::{self, Context, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Ordering;
use std::ffi::{CStr, CString, c_int};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

/// SQLite's limit for a table.
const MAX_COLUMNS: usize = 2_000;
/// In SQLite's mask of the columns that it reads, this bit stands for all from that one on.
const LAST_BIT: usize = 63;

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
    /// About how large its rows are, unless they are in memory already.
    pub bytes: u64,
    /// By column of the table, which `Unit::From` counts too; none for a column that this batch lacks.
    pub units: Vec<Option<Unit>>,
    /// Is told which columns the query reads.
    #[allow(clippy::type_complexity)]
    pub read: Box<dyn Fn(&[bool]) -> Result<Chunks> + Send + Sync>,
}

/// A table as one mention in a query uses it.
pub struct UsedTable {
    /// The name that SQLite knows it by.
    pub known_as: String,
    pub table: QueryTable,
    /// Whether `*` or a natural join takes columns that the query does not name.
    pub is_used_whole: bool,
    /// Whether it may hold its rows to hand them out by group.
    pub may_group: bool,
}

/// One way in which SQLite may go through the table. It checks every condition again itself.
#[derive(Clone, Default)]
struct Plan {
    wanted: Vec<bool>,
    /// Texts, and how the batch must compare with each.
    batch_limits: Vec<(String, &'static [Ordering])>,
    /// The columns that must equal values from other tables.
    keys: Vec<usize>,
    /// The order that it has promised.
    order: Vec<OrderTerm>,
    has_run: bool,
    held: Option<Arc<HeldRows>>,
}

impl UsedTable {
    pub fn new(known_as: String, table: QueryTable) -> Self {
        Self { known_as, table, is_used_whole: false, may_group: false }
    }

    /// The columns that SQLite is told of. `sql` is the query as it will run, in lower case.
    ///
    /// SQLite takes only so many, and past the first few it does not say which of them it reads.
    pub(super) fn columns_to_declare(&self, sql: &str) -> Result<Vec<usize>> {
        let columns = &self.table.columns;
        let is_named = |at: usize| sql.contains(&quoted_name(&columns[at].0).to_ascii_lowercase());
        // A table must have a column.
        let is_declared = |&at: &usize| self.is_used_whole || columns.len() <= LAST_BIT || at == 0 || is_named(at);
        let declared = Vec::from_iter((0..columns.len()).filter(is_declared));
        if declared.len() > MAX_COLUMNS {
            let [used, most] = [declared.len(), MAX_COLUMNS].map(|columns| count(columns as u64));
            return Err(Error::usage(
                format!("the query reads {used} columns of one table, and SQL takes at most {most}"),
                "name the columns that you need in place of *, or take them all with `lazaret rows` or `lazaret export`",
            ));
        }
        Ok(declared)
    }

    pub(super) fn register(
        self,
        connection: &Connection,
        declared: Vec<usize>,
        failure: &ExactFailure,
    ) -> rusqlite::Result<()> {
        const MODULE: Module<VirtualTable> = Module::eponymous_only_module();
        let Self { known_as, table, may_group, .. } = self;
        let declaration = Arc::new(Declaration { table, declared, may_group, failure: failure.clone() });
        connection.create_module(known_as.as_str(), &MODULE, Some(AssertUnwindSafe(declaration)))
    }
}

impl QueryTable {
    fn scan(&self, Plan { wanted, batch_limits, .. }: Plan) -> impl Iterator<Item = Result<Numbered>> + '_ {
        let is_within = move |(_, source): &(i64, &BatchSource)| {
            batch_limits.iter().all(|(limit, orders)| orders.contains(&source.batch.cmp(limit)))
        };
        (0..).zip(&self.sources).filter(is_within).flat_map(move |(number, source)| {
            let chunks = (source.read)(&wanted).unwrap_or_else(|error| Box::new(std::iter::once(Err(error))));
            let mut next_rowid = number << 40;
            chunks.map(move |chunk| {
                let chunk = chunk?;
                let first_rowid = next_rowid;
                next_rowid += chunk.rows as i64;
                Ok(Numbered { first_rowid, chunk })
            })
        })
    }

    fn hold(&self, plan: &Plan) -> Result<HeldRows> {
        let mut chunks = self.scan(plan.clone());
        match plan.order.as_slice() {
            [] => HeldRows::by_keys(&mut chunks, &plan.wanted, &plan.keys),
            order => HeldRows::in_order(&mut chunks, &plan.wanted, order),
        }
    }
}

struct Declaration {
    table: QueryTable,
    /// For each column that SQLite knows, its position in the table.
    declared: Vec<usize>,
    may_group: bool,
    failure: ExactFailure,
}

impl Declaration {
    /// `None` for the rowid.
    fn column(&self, number: c_int) -> Option<usize> {
        self.declared.get(usize::try_from(number).ok()?).copied()
    }

    /// The order that SQLite asks for, if the table will give it.
    fn order(&self, info: &IndexInfo) -> Option<Vec<OrderTerm>> {
        let term = |it: vtab::OrderBy<'_>| {
            let column = self.column(it.column()).filter(|&at| self.may_group && self.table.name_column != Some(at))?;
            Some(OrderTerm { column, is_descending: it.is_order_by_desc() })
        };
        info.order_bys().map(term).collect()
    }
}

#[repr(C)]
struct VirtualTable {
    base: vtab::sqlite3_vtab,
    declaration: Arc<Declaration>,
    plans: RefCell<Vec<Plan>>,
}

// SAFETY: only `base` is not `Send`, and SQLite touches it under the connection that owns this table.
unsafe impl Send for VirtualTable {}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab`.
unsafe impl VTab for VirtualTable {
    type Aux = AssertUnwindSafe<Arc<Declaration>>;
    type Cursor<'a> = TableCursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        aux: Option<&Self::Aux>,
        _: &str,
        _: &str,
        _: &str,
        _: &[&str],
    ) -> rusqlite::Result<(Cow<'static, CStr>, Self)> {
        let declaration = aux.ok_or(rusqlite::Error::InvalidQuery)?.0.clone();
        let table = &declaration.table;
        // With no declared types there is no affinity, and so SQLite converts nothing.
        let collation = |at| if table.name_column == Some(at) { " COLLATE column_name" } else { "" };
        let names =
            Vec::from_iter(declaration.declared.iter().map(|&at| quoted_name(&table.columns[at].0) + collation(at)));
        let schema = CString::new(format!("CREATE TABLE x({})", names.join(", ")))?;
        Ok((schema.into(), Self { base: Default::default(), declaration, plans: RefCell::default() }))
    }

    fn best_index(&self, info: &mut IndexInfo) -> rusqlite::Result<bool> {
        let Declaration { table, declared, .. } = &*self.declaration;
        let mut wanted = vec![false; table.columns.len()];
        for (bit, &column) in declared.iter().enumerate() {
            wanted[column] = info.col_used() >> bit.min(LAST_BIT) & 1 == 1;
        }
        let mut plan = Plan { wanted, ..Plan::default() };
        let constraints: Vec<_> = info.constraints().map(|it| (it.is_usable(), it.column(), it.operator())).collect();
        for (at, (is_usable, column, operator)) in constraints.into_iter().enumerate() {
            let Some(column) = self.declaration.column(column) else { continue };
            let Some(orders) = orders(&operator) else { continue };
            if !is_usable || !info.collation(at)?.eq_ignore_ascii_case("binary") || info.is_in_constraint(at)? {
                continue;
            }
            match info.rhs_value(at)? {
                Some(ValueRef::Text(limit)) if table.batch_column == Some(column) => {
                    plan.batch_limits.push((String::from_utf8_lossy(limit).into(), orders));
                }
                None if orders == [Ordering::Equal] => {
                    plan.keys.push(column);
                    info.constraint_usage(at).set_argv_index(plan.keys.len() as c_int);
                }
                _ => {}
            }
        }

        plan.order = self.declaration.order(info).filter(|_| plan.keys.is_empty()).unwrap_or_default();
        info.set_order_by_consumed(!plan.order.is_empty());

        let rows = if plan.keys.is_empty() { 1_000_000 } else { (64 >> plan.keys.len().min(6)) as u32 };
        info.set_estimated_rows(rows.into());
        info.set_estimated_cost(rows.into());
        let mut plans = self.plans.borrow_mut();
        info.set_idx_num(plans.len() as c_int);
        plans.push(plan);
        Ok(true)
    }

    fn open<'a>(&'a self) -> rusqlite::Result<TableCursor<'a>> {
        Ok(TableCursor {
            base: Default::default(),
            of: self,
            position: Position::End,
            held_row: HeldRow::default(),
            buffer: RefCell::default(),
        })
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

enum Position<'a> {
    Scan { chunk: Numbered, row: usize, rest: Box<dyn Iterator<Item = Result<Numbered>> + 'a> },
    Held(Arc<HeldRows>),
    End,
}

#[repr(C)]
struct TableCursor<'a> {
    base: vtab::sqlite3_vtab_cursor,
    of: &'a VirtualTable,
    position: Position<'a>,
    held_row: HeldRow,
    buffer: RefCell<Vec<u8>>,
}

// SAFETY: the struct is `repr(C)` and starts with `sqlite3_vtab_cursor`.
unsafe impl VTabCursor for TableCursor<'_> {
    fn filter(&mut self, number: c_int, _: Option<&CStr>, keys: &Filters<'_>) -> rusqlite::Result<()> {
        let Declaration { table, failure, .. } = &*self.of.declaration;
        let mut plans = self.of.plans.borrow_mut();
        let plan = plans.get_mut(number as usize).ok_or(rusqlite::Error::InvalidQuery)?;
        let has_run = std::mem::replace(&mut plan.has_run, true);
        if plan.held.is_none() && (has_run || !plan.order.is_empty()) {
            plan.held = Some(Arc::new(table.hold(plan).map_err(|error| failure.raise(error))?));
        }

        self.position = match &plan.held {
            Some(rows) => {
                rows.start(keys.iter(), &mut self.held_row);
                Position::Held(rows.clone())
            }
            None => Position::Scan { chunk: Numbered::default(), row: 0, rest: Box::new(table.scan(plan.clone())) },
        };
        self.next()
    }

    fn next(&mut self) -> rusqlite::Result<()> {
        match &mut self.position {
            Position::Scan { chunk, row, .. } if *row + 1 < chunk.chunk.rows => *row += 1,
            Position::Scan { chunk, row, rest } => {
                let next = rest.find(|it| !it.as_ref().is_ok_and(|it| it.chunk.rows == 0)).transpose();
                *row = 0;
                match next.map_err(|error| self.of.declaration.failure.raise(error))? {
                    Some(next) => *chunk = next,
                    None => self.position = Position::End,
                }
            }
            Position::Held(rows) => {
                if !rows.advance(&mut self.held_row) {
                    self.position = Position::End;
                }
            }
            Position::End => {}
        }
        Ok(())
    }

    fn eof(&self) -> bool {
        matches!(self.position, Position::End)
    }

    fn column(&self, context: &mut Context, column: c_int) -> rusqlite::Result<()> {
        let declaration = &*self.of.declaration;
        let Some(column) = declaration.column(column) else { return Ok(()) };
        let mut buffer = self.buffer.borrow_mut();
        context.set_result(match &self.position {
            Position::Scan { chunk, row, .. } => {
                chunk.chunk.value(column, *row, &mut buffer).map_err(|error| declaration.failure.raise(error))?
            }
            Position::Held(rows) => rows.value(&self.held_row, column, declaration.table.columns[column].1),
            Position::End => ValueRef::Null,
        })
    }

    fn rowid(&self) -> rusqlite::Result<i64> {
        Ok(match &self.position {
            Position::Scan { chunk, row, .. } => chunk.first_rowid + *row as i64,
            Position::Held(_) => self.held_row.rowid,
            Position::End => 0,
        })
    }
}
