//! One column of a checked contract.

use super::expr::Expr;
use super::list::Allowed;
use super::pattern::Pattern;
use super::place::Place;
use super::spec::Stat;
use crate::model::{Reason, same_column};
use crate::value::{Amount, Code, Fault, Identifier, Kind, MAX_DIGITS, Mark, Notation, NumberStyle, Round, TimeReader};

#[derive(Debug, Clone)]
pub struct Field {
    pub name: String,
    pub kind: Kind,
    pub unit: Unit,
    pub origin: Origin,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Unit {
    #[default]
    None,
    Fixed(String),
    /// Each row's unit stands in this text column.
    From(usize),
}

impl Unit {
    /// The unit, if every row has the same.
    pub fn fixed(&self) -> Option<&str> {
        if let Self::Fixed(unit) = self { Some(unit) } else { None }
    }

    /// The column that holds it, if each row has its own.
    pub fn column(&self) -> Option<usize> {
        if let Self::From(column) = self { Some(*column) } else { None }
    }
}

/// Where a field's values come from.
#[derive(Debug, Clone)]
pub enum Origin {
    Input(Box<Input>),
    Derived {
        expr: Expr,
        /// The fields that it names.
        reads: Vec<usize>,
        /// Whether it needs a trailing statistic, and so the whole batch.
        is_windowed: bool,
    },
    Trailing(Trailing),
    /// That field's value in the previous release.
    Previous(usize),
    /// In how many releases running that field has had this row's value.
    Unchanged(usize),
    /// True where a lookup finds the row's match by these fields, and null elsewhere.
    Matched(Vec<usize>),
    /// A column of the row that this [`Origin::Matched`] field stands for.
    LookedUp(usize),
    /// It rests on a column of another dataset whose type is not known, and is always null.
    Untyped,
}

#[derive(Debug, Clone)]
pub struct Trailing {
    pub stat: Stat,
    pub of: usize,
    pub rows: usize,
    pub by: Vec<usize>,
    pub order: usize,
    pub round: Round,
}

/// How a delivered column is read and checked.
#[derive(Debug, Clone)]
pub struct Input {
    pub place: Place,
    pub may_be_absent: bool,
    pub required: bool,
    pub missing: Vec<String>,
    pub extract: Option<Pattern>,
    pub style: NumberStyle,
    pub notation: Notation,
    pub time_reader: TimeReader,
    pub least: Option<Bound>,
    pub greatest: Option<Bound>,
    pub allowed: Option<Allowed>,
    /// Anchored at both ends, with the text as written.
    pub pattern: Option<(Pattern, String)>,
    pub max_length: Option<usize>,
    pub identifier: Option<Identifier>,
    pub exceptions: Vec<String>,
}

impl Input {
    /// Whether a cell that looks like a plain value may be another, so that no fast reader may accept it.
    #[inline(always)]
    pub fn needs_full_reader(&self) -> bool {
        self.extract.is_some() || !self.notation.is_plain()
    }

    /// A text that this column of numbers reads back as `amount`.
    pub fn spell(&self, amount: Amount) -> String {
        self.notation.spell(self.style, amount)
    }
}

/// An inclusive limit at the column's scale.
#[derive(Debug, Clone)]
pub struct Bound {
    pub limit: i128,
    pub refusal: Reason,
}

impl Field {
    pub(super) fn untyped(name: &str) -> Self {
        Self { name: name.into(), kind: Kind::Integer, unit: Unit::None, origin: Origin::Untyped }
    }

    pub fn input(&self) -> Option<&Input> {
        match &self.origin {
            Origin::Input(input) => Some(input),
            _ => None,
        }
    }

    /// Whether its values come from earlier releases.
    pub fn looks_back(&self) -> bool {
        matches!(self.origin, Origin::Previous(_) | Origin::Unchanged(_))
    }

    /// Whether its values need the whole batch.
    pub fn is_windowed(&self) -> bool {
        matches!(self.origin, Origin::Trailing(_) | Origin::Derived { is_windowed: true, .. })
    }

    /// The fields that its values are worked out from.
    pub fn reads(&self) -> &[usize] {
        match &self.origin {
            Origin::Input(_) | Origin::Previous(_) | Origin::Untyped => &[],
            Origin::Derived { reads, .. } | Origin::Matched(reads) => reads,
            Origin::Trailing(Trailing { of, .. }) | Origin::Unchanged(of) | Origin::LookedUp(of) => {
                std::slice::from_ref(of)
            }
        }
    }

    /// A text that this column reads back as `value`.
    pub fn spell(&self, value: i128) -> String {
        match self.input() {
            Some(input) if self.kind.is_number() => input.spell(Amount::new(value, self.kind.scale())),
            Some(input) if self.kind.is_time() => input.time_reader.spell(self.kind, value),
            _ => self.kind.text(value),
        }
    }

    /// Reads a control figure that the source gives for this column, as its cells are read but never rounded.
    ///
    /// `unit` is the figure's, if not the column's own. `source_mark` is the decimal mark for a derived column.
    pub fn read_figure(&self, text: &str, unit: Option<&str>, source_mark: Option<Mark>) -> Result<Amount, Fault> {
        let plain = Notation::default();
        let (mark, notation) = self.input().map_or((source_mark, &plain), |input| (input.style.mark, &input.notation));
        let read_at = |scale| {
            let style = NumberStyle { scale, mark, round: None };
            let number = notation.read_figure(style, text.trim(), unit.or(self.unit.fixed()))?;
            Ok::<_, Fault>(Amount::new(number.mantissa, scale))
        };
        // A figure with more places than the column is still the source's figure, and simply does not match.
        match read_at(self.kind.scale()) {
            Err(fault) if fault.code() == Code::Scale => read_at(MAX_DIGITS / 2).map(Amount::trimmed),
            result => result,
        }
    }
}

/// Finds a field by name, in any letter case.
pub(super) fn position(fields: &[Field], name: &str) -> Option<usize> {
    fields.iter().position(|field| same_column(&field.name, name))
}
