//! What a store should hold, kept as plainly as possible: every revision is a whole copy of its rows.

use crate::model::{Action, Counts, Fix, ProposalState, RowState, State};
use jiff::Timestamp;
use std::collections::BTreeMap;

#[derive(Debug, Clone, PartialEq)]
pub struct ModelRow {
    pub id: String,
    /// `None` is a cell that cannot be read.
    pub qty: Option<i64>,
    pub cents: i64,
    /// Excluded or dismissed.
    pub removed: Option<RowState>,
}

impl ModelRow {
    pub fn record(&self) -> String {
        let qty = self.qty.map_or("bad".into(), |qty| qty.to_string());
        format!("{},{qty},{}.{:02}", self.id, self.cents / 100, self.cents % 100)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct ModelRevision {
    pub rows: Vec<ModelRow>,
    /// A position among the batch's deliveries.
    pub delivery: usize,
}

impl ModelRevision {
    /// The rows in use that share a row's key, itself among them, by position.
    pub fn peers(&self, at: usize) -> Vec<(usize, ModelRow)> {
        let is_peer = |(_, row): &(usize, ModelRow)| row.id == self.rows[at].id && row.removed.is_none();
        self.rows.iter().cloned().enumerate().filter(is_peer).collect()
    }

    pub fn state(&self, at: usize) -> RowState {
        let row = &self.rows[at];
        let peers = self.peers(at);
        let stands = || row.qty.is_some() && peers[0].0 == at && peers.iter().all(|(_, peer)| peer == row);
        row.removed.unwrap_or_else(|| if stands() { RowState::Accepted } else { RowState::Quarantined })
    }

    /// The id and value in cents of each accepted row.
    pub fn accepted(&self) -> Vec<(String, i128)> {
        let rows = self.rows.iter().enumerate().filter(|(at, _)| self.state(*at) == RowState::Accepted);
        rows.map(|(_, row)| (row.id.clone(), (row.qty.unwrap() * row.cents).into())).collect()
    }

    pub fn counts(&self, received: usize) -> Counts {
        let count = |state| (0..self.rows.len()).filter(|&at| self.state(at) == state).count() as u64;
        Counts {
            received: received as u64,
            added: (self.rows.len() - received) as u64,
            accepted: count(RowState::Accepted),
            quarantined: count(RowState::Quarantined),
            excluded: count(RowState::Excluded),
            dismissed: count(RowState::Dismissed),
            ..Counts::default()
        }
    }

    pub fn with(&self, fixes: &[Fix]) -> Self {
        let mut next = self.clone();
        for fix in fixes {
            if let Action::Add(record) = &fix.action {
                let cells: Vec<&str> = record.split(',').collect();
                let cents = cells[2].replace('.', "").parse().unwrap();
                next.rows.push(ModelRow { id: cells[0].into(), qty: cells[1].parse().ok(), cents, removed: None });
            }
            for &number in &fix.rows {
                let row = &mut next.rows[number as usize - 1];
                match &fix.action {
                    Action::Set { text, .. } => row.qty = text.parse().ok(),
                    Action::Exclude => row.removed = Some(RowState::Excluded),
                    Action::Dismiss => row.removed = Some(RowState::Dismissed),
                    other => panic!("no history proposes to {other}"),
                }
            }
        }
        next
    }
}

pub struct ModelDelivery {
    pub rows: Vec<ModelRow>,
    pub by: &'static str,
    pub is_pruned: bool,
}

pub struct ModelRelease {
    pub revision: usize,
    pub at: Timestamp,
    /// Its data and manifest, as they were first written.
    pub files: [Vec<u8>; 2],
}

pub struct ModelProposal {
    pub author: String,
    /// The revision that it was made on.
    pub revision: usize,
    pub fixes: Vec<Fix>,
    pub state: ProposalState,
    pub is_returned: bool,
}

#[derive(Default)]
pub struct ModelBatch {
    pub deliveries: Vec<ModelDelivery>,
    pub revisions: Vec<ModelRevision>,
    pub releases: Vec<ModelRelease>,
    pub proposals: BTreeMap<u64, ModelProposal>,
    pub is_retracted: bool,
    /// The release that readers see, by position.
    pub current: Option<usize>,
}

impl ModelBatch {
    pub fn latest(&self) -> &ModelRevision {
        self.revisions.last().unwrap()
    }

    pub fn open(&self) -> impl Iterator<Item = &ModelProposal> {
        self.proposals.values().filter(|it| it.state == ProposalState::Open)
    }

    pub fn supersede_proposals(&mut self) {
        let open = self.proposals.values_mut().filter(|it| it.state == ProposalState::Open);
        open.for_each(|it| it.state = ProposalState::Superseded);
    }

    pub fn state(&self) -> State {
        let counts = self.latest().counts(0);
        if self.is_retracted {
            State::Retracted
        } else if counts.quarantined > 0 || counts.dismissed == counts.all() || self.open().any(|it| it.is_returned) {
            State::Held
        } else if self.releases.last().is_some_and(|it| it.revision == self.revisions.len()) {
            State::Published
        } else {
            State::Ready
        }
    }
}

pub fn file_text(rows: &[ModelRow]) -> String {
    rows.iter().fold("id,qty,price\n".into(), |text, row| text + &row.record() + "\n")
}
