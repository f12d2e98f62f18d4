//! Values that a contract may write in more than one way.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum Many<T> {
    One(T),
    List(Vec<T>),
}

impl<T> Many<T> {
    pub fn all(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::List(list) => list,
        }
    }
}

/// A number, date or string, by its text: a TOML float never passes through a binary one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "WrittenLiteral")]
pub struct Literal(pub String);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, a date or a string")]
enum WrittenLiteral {
    Integer(i64),
    Text(String),
}

impl From<WrittenLiteral> for Literal {
    fn from(written: WrittenLiteral) -> Self {
        match written {
            WrittenLiteral::Integer(number) => Self(number.to_string()),
            WrittenLiteral::Text(text) => Self(text),
        }
    }
}

impl JsonSchema for Literal {
    fn schema_name() -> Cow<'static, str> {
        "Literal".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["number", "string"] })
    }
}
