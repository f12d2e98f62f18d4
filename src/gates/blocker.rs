//! What keeps a batch from being published, and the commands that resolve it.

use crate::model::{BatchName, Gate, StaleLookup, Staleness, Status};
use crate::support::plural;
use std::fmt;

/// Something that keeps a batch from being published.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Blocker {
    /// So many rows are quarantined.
    Rejects(u64),
    /// A gate has failed.
    Gate(Box<Gate>),
    /// An earlier fix came back with a redelivery as this proposal, and waits for an answer.
    Returned(u64),
    /// This proposal would change the batch, and waits for an answer.
    Proposal(u64),
    /// A lookup would read another release today.
    Stale(StaleLookup),
}

impl Blocker {
    /// All that blocks a batch.
    pub fn all(status: &Status) -> Vec<Self> {
        let rejects = (status.rows.quarantined > 0).then_some(Self::Rejects(status.rows.quarantined));
        let gates = status.gates.iter().filter(|gate| gate.blocks()).map(|gate| Self::Gate(Box::new(gate.clone())));
        let returned = status.awaiting.iter().map(|&number| Self::Returned(number));
        let proposals = status.open_proposals.iter().map(|&number| Self::Proposal(number));
        let stale = status.stale.iter().filter(|_| status.release.is_none()).cloned().map(Self::Stale);
        returned.chain(stale).chain(rejects).chain(gates).chain(proposals).collect()
    }

    /// The commands that resolve it.
    pub fn remedy(&self, batch: &BatchName) -> String {
        match self {
            Self::Rejects(_) => format!(
                "see `lazaret rejects {batch}`, then fix them with `lazaret propose` or in `lazaret review {batch}`"
            ),
            Self::Gate(gate) if gate.kind.is_proof() && gate.difference.is_some() => format!(
                "supply a missing row with `lazaret propose {batch} --add RECORD --reason R`, mend a wrong one, or \
                 `--waive {}`",
                gate.kind
            ),
            Self::Gate(gate) if gate.can_be_waived() => {
                format!("mend the cause, or `lazaret propose {batch} --waive {} --reason R`", gate.kind)
            }
            Self::Gate(_) => "mend the contract or the file, and import it again with --revise --reason R".into(),
            Self::Stale(StaleLookup { why: Staleness::StaleSide(side), .. }) => format!(
                "bring {0} up to date as `lazaret status {0}` says, publish it, and reconcile again",
                side.batch
            ),
            Self::Stale(it) if it.is_side => {
                format!("run `lazaret reconcile --contract C --batch {}` again", batch.name())
            }
            Self::Stale(_) => format!("pin the present release with `lazaret propose {batch} --recheck --reason R`"),
            Self::Returned(number) | Self::Proposal(number) => {
                format!("`lazaret approve {number}`, or `lazaret decline {number} --reason R`")
            }
        }
    }
}

impl fmt::Display for Blocker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rejects(rows) => f.write_str(&plural(*rows, "open reject")),
            Self::Gate(gate) => write!(f, "the gate {}", gate.failure()),
            Self::Stale(StaleLookup { why: why @ Staleness::RunChanged(_), .. }) => {
                write!(f, "its stale breaks: {why}")
            }
            Self::Stale(it) if it.is_side => write!(f, "its stale {} side: {}", it.lookup, it.why),
            Self::Stale(it) => write!(f, "the stale lookup {it}"),
            Self::Returned(number) => write!(f, "proposal {number}, an earlier fix that came back with this delivery"),
            Self::Proposal(number) => write!(f, "proposal {number}, which is still open"),
        }
    }
}
