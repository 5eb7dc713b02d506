//! CollectX's own reader, for files that do not show our records' bytes.
//!
//! The shape of its output is not public, so only the 64-bit numbers in it are used.

use fs_err as fs;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::lab::tool;
use crate::steps::exporter::Records;
use crate::steps::exporter::record::End;
use crate::steps::ledger::Ledger;
use crate::{Dut, Outcome};

const MOST_OUTPUT: usize = 256 << 20;
const USUAL_FOLDER: &str = "/opt/mellanox/collectx/bin";

/// Beside the CollectX that is loaded, else in its usual place, else on the path.
fn locate(dut: &Dut) -> Option<PathBuf> {
    let libraries = dut.install().library_search_path();
    let beside = libraries.iter().map(|folder| folder.with_file_name("bin"));
    tool::in_folders(beside.chain([USUAL_FOLDER.into()]), "clx_read")
        .or_else(|| tool::on_path("clx_read"))
}

/// What it shows of `files`, or why it cannot say.
pub(super) fn ask(
    dut: &Dut,
    root: &Path,
    files: &[PathBuf],
    sent: &Ledger,
    records: &dyn Records,
) -> Outcome<Result<Ledger, String>> {
    let Some(program) = locate(dut) else {
        return Ok(Err("clx_read is not installed".into()));
    };
    let mut shown = String::new();
    for file in files {
        dut.extend_deadline(tool::DEADLINE);
        let mut command = Command::new(&program);
        match tool::output_of(command.arg("-s").arg(root.join("schema")).arg(file)) {
            Ok(output) if shown.len() + output.len() <= MOST_OUTPUT => shown += &output,
            Ok(_) => return Ok(Err("clx_read printed too much".into())),
            Err(error) => return Ok(Err(format!("clx_read failed: {error}"))),
        }
    }
    fs::write(dut.scratch("clx_read")?.join("output.txt"), &shown)?;
    let ledger = reconcile(&shown, sent, records);
    Ok(match ledger.seen() {
        0 => Err("clx_read shows none of them either".into()),
        _ => Ok(ledger),
    })
}

pub(super) fn reconcile(output: &str, sent: &Ledger, records: &dyn Records) -> Ledger {
    let mut printed: HashMap<u64, u64> = HashMap::new();
    let numbers = output.split(|letter: char| !letter.is_ascii_digit());
    for number in numbers.filter_map(|digits| digits.parse().ok()) {
        *printed.entry(number).or_default() += 1;
    }
    let mut ledger = sent.unseen();
    for stamp in (0..sent.sent()).map(|sequence| sent.stamp(sequence)) {
        let copies = printed.get(&End::Head.check(stamp)).copied().unwrap_or(0);
        let lacking = records
            .words(stamp)
            .into_iter()
            .find(|word| !printed.contains_key(word));
        for _ in 0..copies {
            match lacking {
                Some(word) => ledger.see_altered(stamp, format_args!("lacks the value {word}")),
                None => ledger.see_intact(stamp),
            }
        }
    }
    ledger
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::steps::exporter::RecordType;

    #[test]
    fn printed_records_are_reconciled_by_their_numbers() {
        let (plain, mut sent) = (RecordType::plain("plain"), Ledger::new(77, "records"));
        let words: Vec<Vec<u64>> = sent.issue_many(4).map(|stamp| plain.words(stamp)).collect();
        let mut altered = words[3].clone();
        altered[3] ^= 1;
        let output = format!("{:#?}", [&words[0], &words[1], &words[1], &altered]);
        let balance = reconcile(&output, &sent, &plain).balance();
        let counts = [
            balance.missing.count,
            balance.repeated.count,
            balance.altered.count,
        ];
        assert_eq!((balance.intact, counts), (2, [1, 1, 1]));
    }
}
