//! The data-file scanner under the fuzzer, which could never guess a record and so edits ours.

use super::clx_read;
use super::scan::Scan;
use crate::steps::exporter::{OpaqueType, RecordType, Records};
use crate::steps::ledger::Ledger;

const COUNT: u64 = 12;

/// Takes steps of three bytes, each of which adds to the files.
pub fn data_files(data: &[u8]) {
    let mut sent = Ledger::new(0x9F3B_71C4_0D52_E6A8, "records");
    sent.issue_many(COUNT).for_each(drop);
    let (plain, opaque) = (RecordType::plain("plain"), OpaqueType::new([60, 61, 200]));
    let records: &dyn Records = if data.len().is_multiple_of(2) {
        &plain
    } else {
        &opaque
    };
    let (mut scan, mut file) = (Scan::new(&sent, records), Vec::new());
    let mut used = [false; COUNT as usize];
    for &[step, which, size] in data.as_chunks().0 {
        // The last one was never sent.
        let sequence = u64::from(which) % (COUNT + 1);
        let record = records.bytes(sent.stamp(sequence));
        let cut = usize::from(size) % record.len();
        match step % 8 {
            0 | 1 => file.extend(&record),
            2 => file.extend(&record[..cut]),
            3 => file.extend(&record[cut..]),
            4 => file.extend(vec![which; size.into()]),
            5 => file
                .iter_mut()
                .rev()
                .skip(size.into())
                .take(1)
                .for_each(|byte| *byte ^= which),
            6 => file.truncate(file.len().saturating_sub(size.into())),
            _ => drop(scan.feed(&std::mem::take(&mut file))),
        }
        if let (0..=3, Some(used)) = (step % 8, used.get_mut(sequence as usize)) {
            *used = true;
        }
    }
    scan.feed(&file);
    let intact = scan.finish().ledger.balance().intact;
    assert!(intact <= used.iter().filter(|&&used| used).count() as u64);
    clx_read::reconcile(&String::from_utf8_lossy(data), &sent, &plain);
}
