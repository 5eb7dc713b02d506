//! The table of rigs. `ci/checks/night` plays whole nights.

use rstest::rstest;

use crate::support::Bench;

const TABLE: &str = "# RIG CARD SHARDS DOCA\nhost a 1 auto --strict # why\npool - 2 sim\n";

fn lab(table: impl AsRef<[u8]>) -> Bench {
    let bench = Bench::new();
    bench.write("lab/rigs/host.toml", "format = 1");
    bench.write("lab/rigs/pool.toml", "format = 1");
    bench.write("lab/rigs.txt", table);
    bench
}

#[rstest]
#[case::clean(TABLE.into())]
#[case::windows(format!("\u{feff}{}", TABLE.replace('\n', "\r\n")).into())]
#[case::carriage_returns(TABLE.replace('\n', "\r").into())]
#[case::tabs(TABLE.replace(' ', "\t").into())]
#[case::utf16(format!("\u{feff}{TABLE}").encode_utf16().flat_map(u16::to_le_bytes).collect())]
fn a_table_reads_the_same_however_it_was_saved(#[case] table: Vec<u8>) {
    let bench = lab(table);
    assert_eq!(
        bench.doca_hil("nightly rigs lab").exits(0).text,
        "host pool\n"
    );
    assert_eq!(
        bench.doca_hil("nightly rigs lab host").text,
        "1 auto --strict\n"
    );
    bench
        .doca_hil("nightly jobs gitlab lab")
        .says("run pool 2/2:")
        .says("resource_group: doca-hil-card-a");
}

#[test]
fn a_night_to_which_nothing_was_delivered_is_incomplete() {
    let merge = "nightly merge lab --deliveries none --stamp 1-a --history kept --out report";
    lab(TABLE)
        .doca_hil(merge)
        .exits(3)
        .says("no plan and no result arrived from host pool");
}
