//! What goes into a release's folder: the rows as Parquet, and the manifest that accounts for them.

use super::owner::store_file;
use crate::model::{Pin, ReleaseRef, State, Status};
use crate::ops::desk::{Desk, VERSION};
use crate::ops::read::{Published, Snapshot, decisions_behind, released_rows, restatement_of};
use crate::release::{
    Claims, ColumnInfo, ContentHash, DataWriter, FileInfo, Folder, Frame, LogHead, Manifest, Signature, write_parquet,
};
use crate::store::{BatchHead, Signoff};
use crate::support::{Error, Result, list};
use std::io::BufWriter;

pub(super) fn write_version(desk: &Desk, batch: &BatchHead, folder: &Folder, signoff: &Signoff) -> Result<()> {
    let snapshot = desk.snapshot(&batch.name.at(Pin::Revision(signoff.revision)))?;
    let released = released_rows(desk, &snapshot)?;
    let contract = snapshot.contract();
    let write_data = |file: &mut std::fs::File| {
        let groups = released.groups();
        let mut hashes = Vec::new();
        desk.progress.begin("publishing", groups.len() as u64);
        let fill = |shares: Vec<_>, write: &mut dyn FnMut(Frame) -> Result<()>| {
            let mut hash = ContentHash::new(contract.visible);
            for share in &shares {
                let (decoded, mask) = released.share(share)?;
                let frame = released.frame(decoded, &mask);
                hash.add(&frame);
                write(frame)?;
            }
            Ok(hash)
        };
        let mut data = DataWriter::new(file);
        write_parquet(BufWriter::with_capacity(1 << 20, &mut data), &released.columns(), groups, fill, |hash| {
            hashes.push(hash);
            desk.progress.advance(1)
        })?;
        Ok((ContentHash::finish(&ColumnInfo::of(contract), hashes), data.finish()))
    };

    folder.add_version(signoff.number, write_data, |data, (content_hash, file)| {
        let manifest = manifest_of(desk, &snapshot, signoff, released.columns(), content_hash, file)?;
        match Claims::of(&manifest)?.check_rows(data, false)?.as_slice() {
            [] => Manifest { published_at: desk.now(), ..manifest }.to_text(),
            faults => Err(Error::failure(
                format!("the release did not read back as written: {}", list(faults)),
                "check the disk, and run `lazaret verify`",
            )),
        }
    })
}

fn manifest_of(
    desk: &Desk,
    snapshot: &Snapshot,
    signoff: &Signoff,
    columns: Vec<ColumnInfo>,
    content_hash: String,
    data: FileInfo,
) -> Result<Manifest> {
    let contract = snapshot.contract();
    let batch = &snapshot.status.batch;
    let (seq, hash) = desk.store()?.log_head()?;
    let path = Folder::relative_version(batch, signoff.number);
    Ok(Manifest {
        format: Manifest::FORMAT,
        status: Status {
            state: State::Published,
            release: Some(ReleaseRef { number: signoff.number, path }),
            ..Published::now(desk).status_of(&snapshot.revision)?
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
        store_id: desk.store()?.id()?,
        store_file: store_file(desk)?,
        log_head: LogHead { seq, hash },
        delivery: (&*snapshot.reader.delivery).into(),
        contract_hash: contract.hash.clone(),
        content_hash,
        files: vec![data],
        columns,
        observed: contract.time.observed.map(|at| contract.fields[at].name.clone()),
        timezone: contract.zone().iana_name().unwrap_or("UTC").into(),
        decisions: decisions_behind(desk, snapshot)?,
        restatement: restatement_of(desk, snapshot)?,
    })
}
