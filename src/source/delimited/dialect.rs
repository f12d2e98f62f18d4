//! The dialects that a delivery may be written in, and how each quotes a field.

use crate::contract::Contract;
use crate::source::layout::Dialect;
use crate::source::lines::{named_delimiter, newline_of};
use crate::support::{in_quotes, needs_quotes};

const DELIMITERS: [u8; 4] = *b",;\t|";

/// The dialects to try on `text`, the likeliest first. There is at least one.
pub fn possible_dialects(text: &[u8], contract: &Contract, is_sheet: bool) -> Vec<Dialect> {
    if is_sheet {
        return vec![Dialect {
            delimiter: b',',
            newline: b'\n',
            is_sheet,
            quote: b'"',
            escape: None,
            has_formulas: false,
        }];
    }

    let source = &contract.source;
    let newline = newline_of(text);
    let quote = source.quote.unwrap_or(b'"');
    let named = text.split(|&byte| byte == newline).next().and_then(named_delimiter);
    let usual = DELIMITERS.into_iter().filter(|&it| Some(it) != named);
    let mut delimiters = source.delimiter.map_or_else(|| named.into_iter().chain(usual).collect(), |it| vec![it]);
    delimiters.retain(|&it| it != quote && Some(it) != source.escape);

    let dialect =
        |delimiter| Dialect { delimiter, newline, is_sheet, quote, escape: source.escape, has_formulas: true };
    delimiters.into_iter().map(dialect).collect()
}

impl Dialect {
    /// Appends the text that a field with doubled quotes or escapes stands for.
    pub(in crate::source) fn push_unescaped(self, field: &[u8], is_quoted: bool, out: &mut Vec<u8>) {
        let start = out.len();
        let mut rest = field;
        while let Some(at) = memchr::memchr2(self.quote, self.escape.unwrap_or(self.quote), rest) {
            // Before any other character an escape is text, as in a path.
            let is_pair = rest.get(at + 1).is_some_and(|&next| match rest[at] == self.quote {
                true => is_quoted && next == self.quote,
                false => next == self.quote || next == self.delimiter || Some(next) == self.escape,
            });
            let kept = at + usize::from(is_pair);
            out.extend_from_slice(&rest[..at]);
            out.push(rest[kept]);
            rest = &rest[kept + 1..];
        }
        out.extend_from_slice(rest);

        // A spreadsheet reads `"=""0012"""` as it reads `="0012"`.
        if let [b'=', b'"', inner @ .., b'"'] = &out[start..]
            && self.has_formulas
            && !inner.contains(&b'"')
        {
            out.pop();
            out.drain(start..start + 2);
        }
    }

    /// A field that reads back as `text`.
    pub fn field_for(self, text: &str) -> String {
        let quote = char::from(self.quote).to_string();
        let is_special = |byte| byte == self.delimiter || byte == self.quote || Some(byte) == self.escape;
        match self.escape.map(|escape| char::from(escape).to_string()) {
            _ if !self.is_sheet && !needs_quotes(text, is_special) => text.into(),
            None if self.quote == b'"' => in_quotes(text),
            None => format!("{quote}{}{quote}", text.replace(&quote, &quote.repeat(2))),
            Some(escape) => {
                let escaped = text.replace(&escape, &escape.repeat(2)).replace(&quote, &format!("{escape}{quote}"));
                format!("{quote}{escaped}{quote}")
            }
        }
    }
}
