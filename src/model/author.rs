//! Who had a hand in a draft or a proposal.

use super::actor::Actor;
use serde::{Serialize, Serializer};

/// Someone whose work needs a second person.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Author {
    /// The name that the log shows.
    pub name: String,
    /// The OS account that they used, where that is on record.
    pub account: Option<String>,
}

impl Author {
    /// Adds those of `more` that `authors` lacks.
    pub(crate) fn join(authors: &mut Vec<Self>, more: impl IntoIterator<Item = Self>) {
        for author in more {
            if !authors.contains(&author) {
                authors.push(author);
            }
        }
    }

    /// Each name once. Letter case does not make a second person.
    pub(crate) fn names(authors: &[Self]) -> Vec<String> {
        let mut names = Vec::<String>::new();
        for author in authors {
            if names.iter().all(|name| name.to_lowercase() != author.name.to_lowercase()) {
                names.push(author.name.clone());
            }
        }
        names
    }
}

impl From<&Actor> for Author {
    fn from(actor: &Actor) -> Self {
        Self { name: actor.name().into(), account: Some(actor.account.clone()) }
    }
}

impl Serialize for Author {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.name)
    }
}
