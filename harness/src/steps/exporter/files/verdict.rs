//! Weighs what the bytes of data files show against what CollectX's own readers say.

use std::collections::BTreeSet;

use doca_hil_reports::Family;

use super::read_api::Event;
use super::reading::{Reading, stamp_of};
use super::scan::Scanned;
use super::{DataFiles, clx_read};
use crate::steps::exporter::record::End;
use crate::steps::exporter::{Recording, Records};
use crate::steps::ledger::{Ledger, Stamp};
use crate::{Dut, Outcome, Stop};

impl DataFiles {
    /// What the files hold. No loss, repeat or change stands before CollectX has been asked.
    pub(super) fn interpret(
        &self,
        dut: &Dut,
        scanned: Scanned,
        records: &dyn Records,
    ) -> Outcome<Ledger> {
        if scanned.is_clean() && scanned.slivers.is_empty() {
            return Ok(scanned.ledger);
        }
        let (sent, files) = (scanned.ledger.unseen(), self.data()?);
        if files.is_empty() {
            let message = format!("no data file was written for {} records", sent.sent());
            let stop = Stop::broken(message).values("a data file under the data root", "none");
            return Err(self.with_demand(
                stop.titled("records are lost").of_family(Family::Loss),
                &sent,
                records,
            ));
        }
        let types = (0..sent.sent()).map(|sequence| records.record_type(sent.stamp(sequence)));
        let reading = (self.read_back(dut, types)?)
            .and_then(|events| weigh(Reading::of(&events, &sent, records), &scanned));
        let silence = match reading {
            Ok(reading) if reading.ledger.balance().is_even() => {
                dut.note("the bytes of the files left a doubt, which CollectX's read API cleared");
                return Ok(reading.ledger);
            }
            Ok(reading) => {
                dut.note("CollectX's read API confirms the finding");
                // Where the bytes are sure, they say more: the reader hides some fields.
                let (scanned, _) = self.scan_knowing(&reading.changed, &sent, records)?;
                let is_sure = !scanned.is_clean() && self.doubt(dut, &scanned, records)?.is_none();
                return Ok(if is_sure {
                    scanned.ledger
                } else {
                    reading.ledger
                });
            }
            Err(silence) => silence,
        };
        let Some(doubt) = self.doubt(dut, &scanned, records)? else {
            dut.note(silence);
            return Ok(scanned.ledger);
        };
        match clx_read::ask(dut, &self.root, &files, &sent, records)? {
            Ok(ledger) => {
                dut.note("the files were read with clx_read, so only 64-bit unsigned fields were compared");
                Ok(ledger)
            }
            Err(reason) => Err(Stop::inconclusive(format!("{doubt}; {silence}; {reason}"))
                .next_step("their format is closed: read the kept files with clx_read, from collectx-clxapidev")),
        }
    }

    /// As [`Self::hold_after`], but CollectX is asked about each payload that the bytes do not show.
    pub fn hold_or_give_after(
        &self,
        dut: &Dut,
        payloads: &[(Stamp, Vec<u8>)],
    ) -> Outcome<Vec<Option<bool>>> {
        let mut held = self.hold_after(payloads)?;
        if held.iter().all(|held| *held == Some(true)) {
            return Ok(held);
        }
        let events = self.read_back(dut, [None])?.unwrap_or_else(|silence| {
            dut.note(silence);
            Vec::new()
        });
        for (held, (before, payload)) in held.iter_mut().zip(payloads) {
            let place = |sequence| {
                let stamp = Some(Stamp {
                    sequence,
                    ..*before
                });
                (events.iter()).position(|event| stamp_of(event, before.marker) == stamp)
            };
            let between = (place(before.sequence).zip(place(before.sequence + 1)))
                .and_then(|(first, next)| events.get(first + 1..next));
            let given = between.map(|it| matches!(it, [Event::Opaque(data)] if data == payload));
            // A payload that either of the two has found is there.
            *held = given.max(*held);
        }
        Ok(held)
    }

    /// Why the bytes alone can neither convict the library nor clear it, if that is so.
    fn doubt(
        &self,
        dut: &Dut,
        scanned: &Scanned,
        records: &dyn Records,
    ) -> Outcome<Option<String>> {
        let found = &scanned.ledger;
        let shown = if !found.is_complete() {
            if self.show_parts_of_the_missing(found, records)? {
                "only parts of some records".into()
            } else if found.seen() == 0 && !stores_verbatim(dut) {
                "none of our records".into()
            } else {
                return Ok(None);
            }
        } else if scanned.is_clean() || scanned.has_sure_repeat || !scanned.damaged.is_empty() {
            return Ok(None);
        } else if let Some(sequence) = scanned.doubtful.first() {
            format!("record #{sequence} either split by a page boundary or damaged at one end")
        } else {
            "some records again, in what may be unused space".into()
        };
        Ok(Some(format!("the data files show {shown}")))
    }

    /// Compression, or a split in both seals, leaves parts. A lost record leaves none.
    pub(super) fn show_parts_of_the_missing(
        &self,
        found: &Ledger,
        records: &dyn Records,
    ) -> Outcome<bool> {
        const SAMPLE: usize = 16;
        const PART: usize = 32;
        for stamp in found
            .missing()
            .take(SAMPLE)
            .map(|sequence| found.stamp(sequence))
        {
            let record = records.bytes(stamp);
            let middle = record[record.len() / 2..].get(..PART).unwrap_or_default();
            let is_telling = middle.iter().collect::<BTreeSet<_>>().len() > PART / 2;
            let mut parts = self.count(&End::Head.check(stamp).to_le_bytes())?;
            parts += self.count(&End::Tail.check(stamp).to_le_bytes())?;
            if parts == 0 && !(is_telling && self.count(middle)? > 0) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// The reader's account, unless the bytes contradict it or it has seen too little to clear a record.
pub(super) fn weigh(reading: Reading, scanned: &Scanned) -> Result<Reading, String> {
    let is_whole = |sequence: u64| scanned.shows_whole(sequence);
    let is_contradicted =
        reading.ledger.missing().any(is_whole) || reading.changed.iter().copied().any(is_whole);
    let shortfall = if reading.ledger.seen() == 0 {
        "shows none of them"
    } else if is_contradicted {
        "misses or changes a record that the files hold whole"
    } else if reading.ledger.balance().is_even()
        && !reading.partly_shown.iter().copied().all(is_whole)
    {
        "shows only some of their fields"
    } else {
        return Ok(reading);
    };
    Err(format!("CollectX's read API {shortfall}"))
}

/// The control: whether this library's files show the bytes of other records.
fn stores_verbatim(dut: &Dut) -> bool {
    let control = || -> Outcome<bool> {
        let (mut recording, typed, source) = Recording::of_plain_records(dut)?;
        typed.publish(&source, &mut recording.ledger, 20)?;
        crate::legal(source.flush())?;
        recording.schema.finish([source])?;
        let (scanned, _) = recording.files().scan(&recording.ledger, &typed)?;
        Ok(scanned.ledger.balance().intact > 1)
    };
    control().unwrap_or(false)
}
