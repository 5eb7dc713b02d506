//! `doca-hil` with further cases, so that the benchmark meets the real runner, worker and wrappers.

fn main() -> std::process::ExitCode {
    doca_hil::main()
}

mod bench {
    use std::path::Path;
    use std::str::FromStr;
    use std::time::Instant;

    use doca_hil_harness::exporter::{DataFiles, RecordType, Recording};
    use doca_hil_harness::ffi::sys::DOCA_LOG_LEVEL_WARNING;
    use doca_hil_harness::ledger::Ledger;
    use doca_hil_harness::prelude::*;
    use doca_hil_harness::{Case, Profile, Standing, inventory};

    fn setting<T: FromStr>(name: &str) -> Outcome<T> {
        let value = std::env::var(name).ok().and_then(|text| text.parse().ok());
        value.ok_or_else(|| Stop::inconclusive(format!("{name} is not set; run ci/bench")))
    }

    /// Records are reported in batches.
    #[case(clause = "BENCH-PUBLISH", standing = Required, source = Source::MeaningOfData)]
    fn publish(dut: &Dut) -> Outcome {
        let (records, batch): (u64, u64) = (setting("BENCH_RECORDS")?, setting("BENCH_BATCH")?);
        let root: String = setting("BENCH_ROOT")?;
        let (_recording, typed, source) = Recording::at(dut, Path::new(&root))?.launch_plain()?;
        dut.doca()?.set_log_level(DOCA_LOG_LEVEL_WARNING);
        let mut ledger = Ledger::new(setting("BENCH_MARKER")?, "records");
        let began = Instant::now();
        while ledger.sent() < records {
            typed.publish_batch(&source, &mut ledger, batch)?;
        }
        expect(source.flush()).succeeds()?;
        dut.measure("time", began.elapsed().as_secs_f64(), "s", 0.0);
        Ok(())
    }

    /// The files hold every record, once and unchanged.
    #[case(clause = "BENCH-SCAN", standing = Required, source = Source::MeaningOfData)]
    fn scan(dut: &Dut) -> Outcome {
        let root: String = setting("BENCH_ROOT")?;
        let mut ledger = Ledger::new(setting("BENCH_MARKER")?, "records");
        let _ = ledger.issue_many(setting("BENCH_RECORDS")?);
        let began = Instant::now();
        DataFiles::at(Path::new(&root)).expect_all(dut, &ledger, &RecordType::plain("sample"))?;
        dut.measure("time", began.elapsed().as_secs_f64(), "s", 0.0);
        Ok(())
    }

    /// A case that checked nothing would be inconclusive, and keep its evidence.
    fn empty(_: &Dut) -> Outcome {
        expect_eq("nothing", (), ())
    }

    /// Declares one empty case for each way to pick a digit from every list.
    macro_rules! empty_cases {
        ($name:expr;) => {
            inventory::submit! {
                Case {
                    module: module_path!(),
                    name: $name,
                    clause: "BENCH-EMPTY",
                    statement: "Nothing happens.",
                    standing: Standing::Required,
                    source: Source::MeaningOfData,
                    since: None,
                    profile: Profile::Full,
                    needs: &[],
                    catches: &[],
                    body: empty,
                }
            }
        };
        ($name:expr; [] $($lists:tt)*) => {};
        ($name:expr; [$digit:literal $($others:literal)*] $($lists:tt)*) => {
            empty_cases!(concat!($name, $digit); $($lists)*);
            empty_cases!($name; [$($others)*] $($lists)*);
        };
    }
    empty_cases!("empty_"; [0 1 2 3 4] [0 1 2 3 4 5 6 7 8 9] [0 1 2 3 4 5 6 7 8 9]);
}

/// Only a case in this module gets a port.
mod reader {
    use std::time::Duration;

    use doca_hil_harness::prelude::*;
    use doca_hil_harness::reader::Cadence;
    use doca_hil_harness::reader::phy::{self, Counters};

    /// The PHY counters are read a thousand times a second.
    #[case(clause = "BENCH-CADENCE", standing = Required, source = Source::MeaningOfData)]
    fn bench_cadence(dut: &Dut) -> Outcome {
        let (phy, mut counters) = (phy::started(dut)?, Counters::default());
        let cadence = Cadence {
            reads: 3000,
            interval: Duration::from_millis(1),
            ..Cadence::of("phy.counter_and_ber_info")
        };
        cadence
            .expect_consistent_reads(dut, |turn| {
                counters.reading(dut, &turn.call(|| phy.get_counter_and_ber_info())?)
            })
            .map(drop)
    }
}
