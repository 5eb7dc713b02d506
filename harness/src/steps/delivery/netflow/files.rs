//! Finding flows in data files by their bytes. That they are stored verbatim is only inferred.

use fs_err::File;
use std::collections::HashMap;
use std::io::Read;

use memchr::memmem;

use super::Layout;
use super::layout::seals;
use super::seen::find_records;
use crate::steps::exporter::DataFiles;
use crate::steps::exporter::files::read_api::Event;
use crate::steps::ledger::Ledger;
use crate::{Dut, Outcome, Stop, wait_until};

/// Far more than any NetFlow case writes.
const MOST_BYTES: u64 = 256 << 20;

/// Judges the clause that the files hold each flow. All of them have the one layout.
pub(super) fn expect_all(dut: &Dut, files: &DataFiles, sent: &Ledger, layout: &Layout) -> Outcome {
    let look = || -> Outcome<Ledger> {
        let mut bytes = Vec::new();
        for path in files.data()? {
            File::open(path)?
                .take(MOST_BYTES.saturating_sub(bytes.len() as u64))
                .read_to_end(&mut bytes)?;
        }
        Ok(find(&bytes, sent, layout))
    };
    // The library has been destroyed, so little should be left to wait for.
    wait_until(dut.delivery_deadline() / 5, || {
        Ok(look()?.is_complete().then_some(()))
    })?;
    let found = look()?;
    if found.balance().is_even() || files.data()?.is_empty() {
        return found.expect_even();
    }
    let read = (files.read_back(dut, [None])?).map(|events| in_packets(&events, sent, layout));
    let silence = match read {
        Ok(read) if read.balance().is_even() => {
            dut.note("the bytes of the files left a doubt, which CollectX's read API cleared");
            return read.expect_even();
        }
        Ok(read) if read.seen() == 0 => "CollectX's read API shows none of them".into(),
        Ok(read) if found.seen() == 0 => return read.expect_even(),
        Ok(_) => return found.expect_even(),
        Err(silence) => silence,
    };
    if found.seen() > 0 {
        dut.note(silence);
        return found.expect_even();
    }
    Err(
        Stop::inconclusive(format!("the data files show none of our flows; {silence}"))
            .next_step("their format is closed: read the kept files with clx_read"),
    )
}

/// The library is taken to store each packet as an opaque event.
fn in_packets(events: &[Event], sent: &Ledger, layout: &Layout) -> Ledger {
    let mut found = sent.unseen();
    for event in events {
        if let Event::Opaque(packet) = event {
            find_records(packet, &mut found, |_| Some(layout));
        }
    }
    found
}

/// Repeats are not judged, since unused space may hold an earlier page's bytes.
fn find(bytes: &[u8], sent: &Ledger, layout: &Layout) -> Ledger {
    let mut places: HashMap<&[u8], Vec<usize>> = HashMap::new();
    for seal in seals(sent.stamp(0)) {
        for at in memmem::find_iter(bytes, &seal[..8]) {
            places
                .entry(bytes.get(at..at + seal.len()).unwrap_or_default())
                .or_default()
                .push(at);
        }
    }
    let mut found = sent.unseen();
    for stamp in (0..sent.sent()).map(|sequence| sent.stamp(sequence)) {
        let record = layout.record(stamp);
        let [heads, tails] =
            seals(stamp).map(|seal| places.get(&seal[..]).map_or(&[][..], Vec::as_slice));
        let is_unsplit = heads
            .iter()
            .any(|head| tails.contains(&(head + record.len() - 16)));
        if is_unsplit && !heads.iter().any(|&head| bytes[head..].starts_with(&record)) {
            found.see_altered(stamp, "has other bytes than were sent");
        } else if heads.len() + tails.len() > 0 {
            found.see_intact(stamp);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_is_no_loss_but_a_gap_and_a_flipped_bit_show() {
        let (layout, mut sent) = (
            Layout::around([(1, 8)]),
            Ledger::new(0x0123_4567_89ab_cdef, "flows"),
        );
        let mut records: Vec<_> = sent
            .issue_many(5)
            .map(|stamp| layout.record(stamp))
            .collect();
        records[0].splice(5..5, [0; 9]);
        records[1].splice(20..20, [0; 9]);
        records[2][20] ^= 1;
        records[3].clear();
        let balance = find(&records.concat(), &sent, &layout).balance();
        assert_eq!(
            (
                balance.intact,
                balance.altered.count,
                balance.missing.examples
            ),
            (3, 1, vec!["#3".into()])
        );
    }
}
