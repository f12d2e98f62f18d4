//! The functions that cut and rewrite text.

use super::compiler::Compiler;
use super::operand::{Compiled, Operand};
use crate::contract::expr::{Ends, Expr, TextFunction};
use crate::contract::pattern::Pattern;
use crate::value::Kind;
use sqlparser::ast::Expr as Sql;

fn call(function: TextFunction, arguments: Vec<Expr>) -> Operand {
    Operand::new(Expr::OnText(function, arguments), Kind::Text)
}

/// A replacement as the regex library reads it. `\1` and `$1` name a group; any other `$` is money.
fn with_groups(written: &str, groups: usize) -> Compiled<String> {
    let mut replacement = String::new();
    let mut chars = written.chars().peekable();
    while let Some(c) = chars.next() {
        let group = chars.peek().and_then(|next| next.to_digit(10)).map(|digit| digit as usize);
        match (c, group) {
            ('\\', Some(group)) if group > groups => return Err(format!("the regex has no group {group}")),
            ('\\', Some(_)) => replacement.extend(chars.next().map(|digit| format!("${{{digit}}}"))),
            ('$', Some(group)) if (1..=groups).contains(&group) => {
                replacement.extend(chars.next().map(|digit| format!("${{{digit}}}")))
            }
            ('$', _) => replacement.push_str("$$"),
            ('\\', None) => replacement.push(chars.next_if_eq(&'\\').unwrap_or('\\')),
            _ => replacement.push(c),
        }
    }
    Ok(replacement)
}

impl Compiler<'_> {
    fn texts<'s>(&mut self, arguments: impl IntoIterator<Item = &'s Sql>) -> Compiled<Vec<Expr>> {
        arguments.into_iter().map(|sql| self.compile(sql)?.text()).collect()
    }

    pub(super) fn replace(&mut self, arguments: [&Sql; 3]) -> Compiled {
        Ok(call(TextFunction::Replace, self.texts(arguments)?))
    }

    pub(super) fn regexp_replace(&mut self, text: &Sql, pattern: &Sql, replacement: &Sql) -> Compiled {
        let [Expr::Text(pattern), Expr::Text(replacement)] = &self.texts([pattern, replacement])?[..] else {
            return Err("regexp_replace needs a quoted regex and a quoted replacement".into());
        };
        let pattern = Pattern::new(pattern).map_err(|error| error.to_string())?;
        let replacement = with_groups(replacement, pattern.captures_len() - 1)?;
        Ok(call(TextFunction::ReplaceMatches { pattern, replacement }, self.texts([text])?))
    }

    /// `numbers` are the start, and perhaps the length.
    pub(super) fn substr(&mut self, text: &Sql, numbers: &[&Sql]) -> Compiled {
        let mut arguments = self.texts([text])?;
        for number in numbers {
            arguments.push(self.compile(number)?.at_scale(0, None)?.expr);
        }
        Ok(call(TextFunction::Substring, arguments))
    }

    /// `arguments` are the text, and perhaps the characters to cut.
    pub(super) fn trim(&mut self, ends: Ends, arguments: &[&Sql]) -> Compiled {
        Ok(call(TextFunction::Trim(ends), self.texts(arguments.iter().copied())?))
    }
}
