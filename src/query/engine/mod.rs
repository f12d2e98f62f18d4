//! Users' queries: read-only, and exact.
//!
//! A [`Query`] runs in an empty in-memory database, whose only tables are the [`QueryTable`]s that it names.
//!
//! SQLite has no decimals. Text sorts 9 after 10, a collation is lost in the first expression, and arithmetic
//! turns either into a float. So every number, be it a cell, a literal or a count, is a blob whose bytes sort as
//! the number does (`number`). Comparing, sorting, grouping, `DISTINCT`, `min` and `max` are then exact as they
//! stand. The query is written again (`select`, `expr`, `call`) so that arithmetic goes to exact functions
//! (`functions`), and whatever would mix types or make a float is refused.

mod call;
mod cell;
mod expr;
mod functions;
mod number;
mod scope;
mod select;
mod table;

pub use table::{BatchSource, Chunk, Chunks, QueryTable};

use crate::support::{Error, Progress, Result, clip};
use crate::value::Kind;
use parking_lot::Mutex;
use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use scope::Rewriter;
use sqlparser::ast::Statement;
use sqlparser::dialect::SQLiteDialect;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, Tokenizer};
use std::sync::Arc;
use std::sync::atomic::Ordering;

/// A chain of operators is a tree as deep as it is long, and trees are walked on the stack.
const MAX_WORDS: usize = 5_000;
const STACK_BYTES: usize = 128 << 20;
const STEPS_BETWEEN_LOOKS: i32 = 10_000;
const SEE_DOCS: &str = "write one SELECT in SQLite's dialect, with a batch's name in double quotes; `lazaret sql --tables` lists the tables";

/// Finds a table by the name that a query gives it.
pub type Catalog<'a> = &'a (dyn Fn(&str) -> Result<QueryTable> + Sync);

/// A checked query, ready to run.
pub struct Query {
    /// The name and type of each column of the result; no type for one that is only ever null.
    pub columns: Vec<(String, Option<Kind>)>,
    sql: String,
    connection: Connection,
    failure: ExactFailure,
}

/// Carries our own error past SQLite, which passes on only a message.
#[derive(Clone, Default)]
struct ExactFailure(Arc<Mutex<Option<Error>>>);

impl ExactFailure {
    fn raise(&self, error: Error) -> rusqlite::Error {
        let message = error.message.clone();
        self.0.lock().get_or_insert(error);
        rusqlite::Error::ModuleError(message)
    }

    fn explain(&self, error: rusqlite::Error) -> Error {
        self.0.lock().take().unwrap_or_else(|| match error {
            _ if error.sqlite_error_code() == Some(rusqlite::ErrorCode::OperationInterrupted) => Error::cancelled(),
            // Its own text would quote the query as it was written again.
            rusqlite::Error::SqlInputError { msg, .. } => mistake(msg),
            error => mistake(error),
        })
    }
}

fn mistake(cause: impl std::fmt::Display) -> Error {
    Error::usage(format!("in the query: {}", cause.to_string().trim_start_matches("sql parser error: ")), SEE_DOCS)
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    mistake(format!("{} is not supported", clip(&what.to_string(), 80)))
}

fn read_only() -> Error {
    Error::usage("`lazaret sql` only reads, with one SELECT", "rows change through `lazaret propose` and its approval")
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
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

impl Query {
    pub fn prepare(text: &str, catalog: Catalog<'_>, progress: &Progress) -> Result<Self> {
        let rewrite = || {
            let mut query = parse(text)?;
            let mut rewriter = Rewriter::new(catalog);
            let columns = rewriter.query(&mut query, None)?;
            Ok::<_, Error>((query.to_string(), columns, rewriter.tables))
        };

        let (sql, columns, tables) = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, rewrite)?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?;
        let failure = ExactFailure::default();
        let cancelled = progress.cancel_flag();
        let open = || {
            let mut connection = Connection::open_in_memory()?;
            // A large sort would otherwise spill rows into a file.
            connection.execute_batch("PRAGMA temp_store = MEMORY; PRAGMA query_only = ON")?;
            // Otherwise a quoted name that SQLite cannot find is taken for text.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
            connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
            connection.progress_handler(STEPS_BETWEEN_LOOKS, Some(move || cancelled.load(Ordering::Relaxed)))?;
            functions::register(&connection, &failure)?;
            tables.into_iter().try_for_each(|(name, table)| table.register(&connection, &name, &failure))?;
            connection.prepare_cached(&sql)?;
            Ok(connection)
        };
        let connection = open().map_err(|error| failure.explain(error))?;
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
