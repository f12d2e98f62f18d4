//! What goes into a release's folder: the rows as Parquet, and the manifest that accounts for them.

use super::{Desk, Snapshot, VERSION};
use crate::model::{Error, Impact, Pin, ProposalState, ReleaseRef, Result, State, Status, Total, list};
use crate::release::{
    ColumnInfo, ContentHash, DataWriter, Decision, FileInfo, Folder, LogHead, Manifest, Released, Restatement,
    Signature, write_parquet,
};
use crate::store::{Listed, Signoff};
use std::io::BufWriter;

impl Desk {
    /// The approved proposals behind a revision, oldest first.
    pub(crate) fn decisions(&self, snapshot: &Snapshot) -> Result<Vec<Decision>> {
        let proposals = self.store()?.proposals(Some(snapshot.batch.id), false)?.into_iter();
        let decision = |it: crate::store::Proposal| {
            let answer = it.answer.filter(|answer| {
                answer.state == ProposalState::Approved && it.delivery == snapshot.revision.delivery
            })?;
            Some(Decision {
                proposal: it.number,
                revision: answer.revision.filter(|&revision| revision <= snapshot.status.revision)?,
                summary: it.summary,
                rows: it.rows,
                reason: it.reason,
                proposed_by: it.author,
                proposed_at: it.at,
                approved_by: answer.by,
                approved_at: answer.at,
                is_self: answer.is_self,
                impact: it.impact,
            })
        };
        let mut decisions: Vec<Decision> = proposals.filter_map(decision).collect();
        decisions.sort_by_key(|it| it.revision);
        Ok(decisions)
    }

    pub(super) fn released(&self, snapshot: &Snapshot) -> Result<Released> {
        let approvals = self.decisions(snapshot)?.iter().map(|it| (it.proposal, it.approved_at)).collect();
        Ok(Released { ledger: snapshot.ledger.clone(), revision: snapshot.status.revision, approvals })
    }

    /// Readers take `current/` as one table, and some round to the first file's types without a word.
    pub(super) fn check_types(&self, batch: &Listed) -> Result<()> {
        let store = self.store()?;
        let Some(last) = store.last_released(batch.name.dataset(), batch.id)?.filter(|_| !self.mixes_types) else {
            return Ok(());
        };
        let (last, own) = (store.delivery(last)?, store.delivery(batch.delivery)?);
        let (theirs, ours) =
            (ColumnInfo::of(&*self.contract(&last.contract)?), ColumnInfo::of(&*self.contract(&own.contract)?));
        let describe = |it: &ColumnInfo| {
            format!(
                "{} with {} places in {}",
                it.kind.name(),
                it.kind.scale(),
                it.unit.as_deref().unwrap_or("no fixed unit")
            )
        };
        let differs = |a: &ColumnInfo, b: &ColumnInfo| {
            a.kind != b.kind || a.unit.as_ref().zip(b.unit.as_ref()).is_some_and(|(a, b)| a != b)
        };
        match ours
            .iter()
            .find_map(|new| Some((new, theirs.iter().find(|old| old.is_named(&new.name) && differs(old, new))?)))
        {
            None => Ok(()),
            Some((new, old)) => Err(Error::unfit(
                format!(
                    "{} is {} here, and {} in {}, so a reader of current/ could round or mix it",
                    new.name,
                    describe(new),
                    describe(old),
                    last.batch
                ),
                "keep the type, or give the column a new name; if your readers unite types, publish once with --mixed-types",
            )),
        }
    }

    pub(super) fn write_version(&self, batch: &Listed, folder: &Folder, signoff: &Signoff) -> Result<()> {
        let snapshot = self.snapshot(&batch.name.at(Pin::Revision(signoff.revision)))?;
        let (released, contract) = (self.released(&snapshot)?, snapshot.contract());
        let write_data = |file: &mut std::fs::File| {
            let (groups, mut hashes) = (released.groups(), Vec::new());
            self.progress.begin("publishing", groups.len() as u64);
            let fill = |shares: Vec<_>, write: &mut dyn FnMut(crate::release::Frame) -> Result<()>| {
                let mut hash = ContentHash::new(contract.visible);
                for share in &shares {
                    let (opened, mask) = released.share(share)?;
                    let frame = released.frame(opened, &mask);
                    hash.add(&frame);
                    write(frame)?;
                }
                Ok(hash)
            };
            let mut data = DataWriter::new(file);
            write_parquet(BufWriter::with_capacity(1 << 20, &mut data), &released.columns(), groups, fill, |hash| {
                hashes.push(hash);
                self.progress.advance(1)
            })?;
            Ok((ContentHash::finish(&ColumnInfo::of(contract), hashes), data.finish()))
        };
        folder.add_version(signoff.number, write_data, |data, (content_hash, file)| {
            let manifest = self.manifest(&snapshot, signoff, released.columns(), content_hash, file)?;
            match manifest.check_rows(data, false)?.as_slice() {
                [] => Ok(Manifest { published_at: self.now(), ..manifest }.to_text()?.0),
                faults => Err(Error::failure(
                    format!("the release did not read back as written: {}", list(faults)),
                    "check the disk, and run `lazaret verify`",
                )),
            }
        })
    }

    fn manifest(
        &self,
        snapshot: &Snapshot,
        signoff: &Signoff,
        columns: Vec<ColumnInfo>,
        content_hash: String,
        data: FileInfo,
    ) -> Result<Manifest> {
        let (contract, batch, (seq, hash)) = (snapshot.contract(), &snapshot.status.batch, self.store()?.log_head()?);
        let path = Folder::new(std::path::Path::new("store"), batch, self.readers).version(signoff.number);
        Ok(Manifest {
            format: Manifest::FORMAT,
            status: Status {
                state: State::Published,
                release: Some(ReleaseRef { number: signoff.number, path }),
                ..snapshot.revision.status.clone()
            },
            purposes: snapshot.status.purposes(),
            published_at: signoff.at,
            signed_off: Signature {
                by: signoff.by.clone(),
                account: signoff.account.clone(),
                at: signoff.at,
                is_self: signoff.is_self,
            },
            identity: signoff.identity,
            lazaret_version: VERSION.into(),
            store_id: self.store()?.id()?,
            log_head: LogHead { seq, hash },
            delivery: (&*snapshot.ledger.delivery).into(),
            contract_hash: contract.hash.clone(),
            content_hash,
            files: vec![data],
            columns,
            observed: contract.time.observed.map(|at| contract.fields[at].name.clone()),
            timezone: contract.zone().iana_name().unwrap_or("UTC").into(),
            decisions: self.decisions(snapshot)?,
            restatement: self.restatement(snapshot)?,
        })
    }

    /// How a revision's totals differ from the release before it; `None` if there is none.
    pub(crate) fn restatement(&self, snapshot: &Snapshot) -> Result<Option<Restatement>> {
        let (store, id) = (self.store()?, snapshot.batch.id);
        let earlier = store
            .releases(id)?
            .into_iter()
            .rfind(|it| it.publication.is_some() && it.signoff.revision < snapshot.status.revision);
        let Some(earlier) = earlier.map(|it| it.signoff) else { return Ok(None) };
        let revisions = store.revisions(id)?;
        let as_delivered =
            |delivery| revisions.iter().find(|it| it.delivery == delivery).map_or(&[][..], |it| &it.status.totals);
        let (old, new) = (store.revision(id, earlier.revision)?, &snapshot.revision);
        let fixes = |it: &crate::store::Revision| -> Vec<Total> {
            Impact::between(as_delivered(it.delivery), &it.status.totals)
                .into_iter()
                .map(|it| Total { column: it.column, unit: it.unit, sum: it.change })
                .collect()
        };
        Ok(Some(Restatement {
            since: earlier.number,
            total: Impact::between(&old.status.totals, &new.status.totals),
            vendor: Impact::between(as_delivered(old.delivery), as_delivered(new.delivery)),
            ours: Impact::between(&fixes(&old), &fixes(new)),
        }))
    }
}
