//! Users' queries: read-only, and exact.
//!
//! A [`PreparedQuery`] runs in an empty in-memory database, whose only tables are the [`QueryTable`]s that it names.
//!
//! SQLite has no decimals. Text sorts 9 after 10, a collation is lost in the first expression, and arithmetic
//! turns either into a float. So every number, be it a cell, a literal or a count, is a blob whose bytes sort as
//! the number does (`number`). Comparing, sorting, grouping, `DISTINCT`, `min` and `max` are then exact as they
//! stand. The query is written again (`select`, `expr`, `call`) so that arithmetic goes to exact functions
//! (`functions`), and whatever would mix types or make a float is refused. So is a sum of several units (`units`).

mod call;
mod cell;
mod chunk;
mod error;
mod expr;
mod from;
mod functions;
mod held;
mod names;
mod number;
mod precedence;
mod scope;
mod select;
mod table;
mod time_text;
mod typed;
mod units;

pub use chunk::{Chunk, Chunks};
pub use table::{BatchSource, QueryTable};

use crate::support::{Error, Progress, Result};
use crate::value::Kind;
use error::{ExactFailure, mistake, read_only, unsupported};
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use scope::Rewriter;
use sqlparser::ast::Statement;
use sqlparser::dialect::SQLiteDialect;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Tokenizer};
use std::sync::atomic::Ordering;
use table::{Catalog, UsedTable};

/// A chain of operators is a tree as deep as it is long, and trees are walked on the stack.
const MAX_WORDS: usize = 5_000;
const STACK_BYTES: usize = 128 << 20;
const STEPS_BETWEEN_CANCEL_CHECKS: i32 = 10_000;

/// A checked query, ready to run.
pub struct PreparedQuery {
    /// The name and type of each column of the result; no type for one that is only ever null.
    pub columns: Vec<(String, Option<Kind>)>,
    sql: String,
    connection: Connection,
    failure: ExactFailure,
}

fn parse(text: &str) -> Result<Box<sqlparser::ast::Query>> {
    let dialect = SQLiteDialect {};
    let tokens = Tokenizer::new(&dialect, text).tokenize_with_location().map_err(mistake)?;
    let is_word = |token: &Token| {
        !matches!(token, Token::Whitespace(_) | Token::Comma | Token::Number(..) | Token::SingleQuotedString(_))
    };
    if tokens.iter().filter(|it| is_word(&it.token)).count() > MAX_WORDS {
        return Err(Error::usage(
            format!("the query has more than {MAX_WORDS} names and operators"),
            "split it, or put a long list of values in IN (…)",
        ));
    }

    let mut statements =
        Parser::new(&dialect).with_tokens_with_locations(tokens).parse_statements().map_err(mistake)?;
    match (statements.pop(), statements.is_empty()) {
        (Some(Statement::Query(query)), true) => Ok(query),
        (None, _) => Err(mistake("it is empty")),
        _ => Err(read_only()),
    }
}

/// An empty database with the tables and the exact functions, in which `sql` has been prepared.
fn open(
    tables: Vec<(Vec<usize>, UsedTable)>,
    sql: &str,
    failure: &ExactFailure,
    progress: &Progress,
) -> rusqlite::Result<Connection> {
    let mut connection = Connection::open_in_memory()?;
    // A large sort would otherwise spill rows into a file.
    connection.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA query_only = ON")?;
    // Otherwise a quoted name that SQLite cannot find is taken for text.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    let cancelled = progress.cancel_flag();
    connection.progress_handler(STEPS_BETWEEN_CANCEL_CHECKS, Some(move || cancelled.load(Ordering::Relaxed)))?;

    functions::register(&connection, failure)?;
    units::register(&connection, failure)?;
    for (declared, table) in tables {
        table.register(&connection, declared, failure)?;
    }
    connection.prepare_cached(sql)?;
    Ok(connection)
}

impl PreparedQuery {
    pub fn prepare(text: &str, catalog: Catalog<'_>, progress: &Progress) -> Result<Self> {
        let rewrite = || {
            let mut rewriter = Rewriter::new(catalog);
            loop {
                let mut query = parse(text)?;
                let columns = rewriter.query(&mut query)?.into_iter().map(|it| (it.name, it.value.kind)).collect();
                if rewriter.needed.is_subset(&rewriter.carried) {
                    return Ok::<_, Error>((query.to_string(), columns, rewriter.tables));
                }
                rewriter = rewriter.again();
            }
        };

        let (sql, columns, tables) = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, rewrite)?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;

        let lowercase = sql.to_ascii_lowercase();
        let declare = |table: UsedTable| Ok((table.columns_to_declare(&lowercase)?, table));
        let tables = tables.into_iter().map(declare).collect::<Result<_>>()?;

        let failure = ExactFailure::default();
        let connection = open(tables, &sql, &failure, progress).map_err(|error| failure.explain(error))?;
        Ok(Self { columns, sql, connection, failure })
    }

    /// Hands on each row of the result, in canonical text.
    pub fn rows(&self, mut each: impl FnMut(Vec<Option<String>>) -> Result<()>) -> Result<()> {
        let explain = |error| self.failure.explain(error);
        let mut statement = self.connection.prepare_cached(&self.sql).map_err(explain)?;
        if statement.column_count() != self.columns.len() {
            return Err(unsupported("this use of *"));
        }
        let mut rows = statement.raw_query();
        while let Some(row) = rows.next().map_err(explain)? {
            let text = |(at, (_, kind)): (usize, &(String, Option<Kind>))| {
                cell::text(row.get_ref(at).map_err(explain)?, *kind)
            };
            each(self.columns.iter().enumerate().map(text).collect::<Result<_>>()?)?;
        }
        Ok(())
    }
}
