//! A batch's sign-offs, releases and retractions, and the one place that says which release is in force.

use crate::model::Identity;
use crate::stored;
use jiff::Timestamp;
use serde::Serialize;

/// The intent to publish a revision under a number.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Signoff {
    pub number: u32,
    pub revision: u32,
    pub by: String,
    pub account: String,
    pub identity: Identity,
    /// Whether the signer also brought in the redelivery, and passed `--self`.
    pub is_self: bool,
    pub at: Timestamp,
}
stored_as!(struct Signoff => stored::Signoff { number, revision, by, account, identity, is_self, at });

/// That a release is in place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Publication {
    pub at: Timestamp,
    pub manifest_hash: String,
    pub content_hash: String,
}
stored_as!(struct Publication => stored::Publication { at, manifest_hash, content_hash });

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Release {
    pub signoff: Signoff,
    /// `None` while the sign-off is still to be carried out.
    pub publication: Option<Publication>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Retraction {
    /// The batch's latest revision at the time.
    pub revision: u32,
    pub by: String,
    pub at: Timestamp,
    pub reason: String,
}
stored_as!(struct Retraction => stored::Retraction { revision, by, at, reason });

/// A retraction ends the releases of its revision and of all before it, for good.
pub(super) fn is_in_force(released_revision: u32, last_retracted_at: Option<u32>) -> bool {
    last_retracted_at.is_none_or(|retracted| released_revision > retracted)
}

/// Both lists are oldest first.
#[derive(Debug, Clone, Default)]
pub struct ReleaseHistory {
    pub releases: Vec<Release>,
    pub retractions: Vec<Retraction>,
}

impl ReleaseHistory {
    /// The history as it stood at a time.
    pub fn until(mut self, time: Timestamp) -> Self {
        self.releases.retain(|it| it.publication.as_ref().is_some_and(|publication| publication.at <= time));
        self.retractions.retain(|it| it.at <= time);
        self
    }

    /// The releases that are in place, and not only signed off.
    pub fn published(&self) -> impl DoubleEndedIterator<Item = &Release> {
        self.releases.iter().filter(|it| it.publication.is_some())
    }

    pub fn of_revision(&self, revision: u32) -> Option<&Release> {
        self.published().find(|it| it.signoff.revision == revision)
    }

    /// The releases of earlier revisions, nearest first.
    pub fn before(&self, revision: u32) -> impl Iterator<Item = &Release> {
        self.published().rev().filter(move |it| it.signoff.revision < revision)
    }

    /// The highest number that was signed off.
    pub fn newest_number(&self) -> Option<u32> {
        self.releases.iter().map(|it| it.signoff.number).max()
    }

    /// The retraction that ended a revision, and any release of it.
    pub fn retraction_of(&self, revision: u32) -> Option<&Retraction> {
        self.retractions.iter().find(|it| !is_in_force(revision, Some(it.revision)))
    }

    pub fn is_in_force(&self, release: &Release) -> bool {
        self.retraction_of(release.signoff.revision).is_none()
    }
}
