//! Which row of the batch each row of a patch is for.

use super::answer::AnswerRow;
use super::fault::PatchProblem;
use crate::block::Block;
use crate::contract::Contract;
use crate::model::RowState;
use crate::revision::{DecodedBlock, RevisionReader, key_by_id, matching_key, naming_columns};
use crate::support::Result;
use foldhash::{HashMap, HashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Row(u64),
    /// A parked row that the latest delivery lacks, by its position among those.
    Absent(usize),
}

/// What a row is matched by. The id is only set where the contract has a key too.
struct Names {
    key: Option<String>,
    id: Option<String>,
}

impl Names {
    fn of(contract: &Contract, columns: &[usize], block: &Block, index: usize) -> Self {
        let id = contract.id.filter(|&id| columns != [id]).and_then(|id| matching_key(contract, &[id], block, index));
        Self { key: matching_key(contract, columns, block, index), id }
    }
}

#[derive(Clone)]
struct Candidate {
    row: u64,
    id: Option<String>,
    claim: Claim,
}

/// Of the rows under one key, an answer is for those that come first here.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    InUseOrParked,
    Excluded,
    Dismissed,
}

/// The rows under one key or id that have the best claim.
#[derive(Default)]
struct Candidates {
    rows: Vec<Candidate>,
    /// The position of the row with each id, unless several have it.
    by_id: HashMap<String, Option<usize>>,
}

/// As many as a message names.
const MAX_NAMED: usize = 20;

impl Candidates {
    fn add(&mut self, candidate: Candidate) {
        match self.rows.first().map(|best| candidate.claim.cmp(&best.claim)) {
            Some(std::cmp::Ordering::Greater) => return,
            Some(std::cmp::Ordering::Less) => *self = Self::default(),
            _ => {}
        }
        if let Some(id) = candidate.id.clone() {
            self.by_id.entry(id).and_modify(|only| *only = None).or_insert(Some(self.rows.len()));
        }
        self.rows.push(candidate);
    }

    fn choose(&self, id: Option<&String>) -> Result<Target, PatchProblem> {
        let by_id = || Some(&self.rows[(*self.by_id.get(id?)?)?]);
        match self.rows.first().filter(|_| self.rows.len() == 1).or_else(by_id) {
            Some(it) if it.claim == Claim::Dismissed => Err(PatchProblem::Dismissed(it.row)),
            Some(it) => Ok(Target::Row(it.row)),
            None => Err(PatchProblem::Ambiguous(self.rows.iter().take(MAX_NAMED).map(|it| it.row).collect())),
        }
    }
}

#[derive(Default)]
struct Found {
    by_key: HashMap<String, Candidates>,
    /// Only rows whose key is itself in question. Beside a sound key, an id may merely number the rows.
    by_id: HashMap<String, Candidates>,
}

/// In the order of `rows`.
pub(super) fn targets(reader: &RevisionReader, rows: &[AnswerRow<'_>]) -> Result<Vec<Result<Target, PatchProblem>>> {
    let contract = &*reader.contract;
    let columns = naming_columns(contract);
    let names = Vec::from_iter(rows.iter().map(|it| Names::of(contract, &columns, it.block, it.index)));
    let found = find(reader, &columns, &names)?;
    let absent = reader.carried_parks().absent().iter().enumerate();
    let absent: HashMap<&String, usize> = absent.filter_map(|(at, it)| Some((it.key.as_ref()?, at))).collect();

    let target = |(row, names): (&AnswerRow<'_>, &Names)| {
        let Some(key) = &names.key else { return Err(PatchProblem::Unreadable(why_no_key(contract, &columns, row))) };
        let absent = absent.get(key).or_else(|| absent.get(&key_by_id(contract, row.block, row.index)?));
        match (found.by_key.get(key), absent, names.id.as_ref().and_then(|id| found.by_id.get(id))) {
            (Some(candidates), ..) | (None, None, Some(candidates)) => candidates.choose(names.id.as_ref()),
            (None, Some(&at), _) => Ok(Target::Absent(at)),
            (None, None, None) => Err(PatchProblem::NotInBatch),
        }
    };
    let mut targets = Vec::from_iter(rows.iter().zip(&names).map(target));

    // Neither of two answers for one row is taken.
    let mut first_by_target = HashMap::default();
    let mut first_by_key = HashMap::default();
    for at in 0..targets.len() {
        let Ok(target) = targets[at] else { continue };
        let first =
            (*first_by_target.entry(target).or_insert(at)).min(*first_by_key.entry(&names[at].key).or_insert(at));
        if first != at {
            targets[at] = Err(PatchProblem::Twice(rows[first].line()));
            targets[first] = Err(PatchProblem::Twice(rows[at].line()));
        }
    }
    Ok(targets)
}

fn why_no_key(contract: &Contract, columns: &[usize], row: &AnswerRow<'_>) -> String {
    let findings = row.block.note(row.index).into_iter().flat_map(|note| &note.findings);
    let mut on_key = findings.filter(|it| it.cause.column().is_none_or(|at| columns.contains(&at)));
    let message = on_key.next().map(|it| it.message(it.cause.column().map(|at| contract.fields[at].name.as_str())));
    message.unwrap_or_else(|| "its key is empty".into())
}

fn find(reader: &RevisionReader, columns: &[usize], wanted: &[Names]) -> Result<Found> {
    let contract = &*reader.contract;
    let keys: HashSet<&String> = wanted.iter().filter_map(|it| it.key.as_ref()).collect();
    let of_block = |decoded: DecodedBlock| {
        let block = &decoded.block;
        let mut rows = Vec::new();
        for index in 0..block.len() {
            let note = block.note(index);
            let key = matching_key(contract, columns, block, index);
            let doubts_key =
                key.is_none() || note.is_some_and(|it| columns.iter().any(|&at| it.finding_on(at).is_some()));
            if !doubts_key && !key.as_ref().is_some_and(|key| keys.contains(key)) {
                continue;
            }
            let claim = match block.state(index) {
                RowState::Dismissed => Claim::Dismissed,
                RowState::Excluded if note.is_some_and(|it| it.parking().is_none()) => Claim::Excluded,
                _ => Claim::InUseOrParked,
            };
            let id = Names::of(contract, columns, block, index).id;
            rows.push((key, doubts_key, Candidate { row: decoded.row(index), id, claim }));
        }
        Ok(rows)
    };

    let mut found = Found::default();
    reader.scan(reader.blocks(), of_block, |rows| {
        for (key, doubts_key, candidate) in rows {
            if let Some(id) = candidate.id.clone().filter(|_| doubts_key) {
                found.by_id.entry(id).or_default().add(candidate.clone());
            }
            key.into_iter().for_each(|key| found.by_key.entry(key).or_default().add(candidate.clone()));
        }
        Ok(())
    })?;
    Ok(found)
}
