use std::path::Path;

use super::*;
use crate::exporter::files::tests::data_files;
use crate::exporter::frame::{PAGE_HEADER, unframe};
use crate::exporter::metrics::Sample;
use crate::exporter::page::{self, ENTRY_HEADER};
use crate::exporter::points::{Point, Reading};
use crate::exporter::types::tests::draft;

/// A source, not yet started, whose buffer holds `records` records of eight bytes.
fn source(root: &Path, records: usize) -> Source {
    let mut schema = Schema::new("s".into()).unwrap();
    schema.settings.file_write = true;
    schema.settings.opaque_events = true;
    schema.settings.data_root = root.to_str().unwrap().into();
    schema.settings.buf_size = (PAGE_HEADER + records * (ENTRY_HEADER + 8)) as u64;
    schema
        .add_type("t", &draft(&[("n", "uint64_t", 1)]))
        .unwrap();
    schema.start().unwrap();
    let mut source = Source::new(&schema).unwrap();
    (source.id, source.tag) = (Some("id".into()), Some("tag".into()));
    source
}

fn stored(root: &Path) -> Vec<Vec<u8>> {
    let payloads = |path| {
        let (_, content) = unframe(&std::fs::read(path).unwrap()).unwrap();
        Vec::from_iter(page::entries(&content).map(|(_, payload)| payload.to_vec()))
    };
    data_files(root).into_iter().flat_map(payloads).collect()
}

fn stored_readings(root: &Path) -> Vec<Reading> {
    let decode = |payload: &Vec<u8>| {
        <Point as prost::Message>::decode(&payload[..])
            .unwrap()
            .reading
            .unwrap()
    };
    stored(root).iter().map(decode).collect()
}

#[test]
fn records_are_delivered_when_full_on_flush_and_on_destroy() {
    let root = tempfile::tempdir().unwrap();
    let mut source = source(root.path(), 2);
    let records: Vec<u8> = (0..32).collect();
    assert_eq!(
        source.report(0, 1, |_| Ok(&records)).unwrap_err().code,
        sys::DOCA_ERROR_BAD_STATE
    );
    source.start().unwrap();
    source
        .report(0, 3, |length| Ok(&records[..length]))
        .unwrap();
    assert_eq!(stored(root.path()).len(), 2);
    source.flush().unwrap();
    assert_eq!(stored(root.path()).len(), 3);
    source.report(0, 1, |_| Ok(&records[24..])).unwrap();
    drop(source);
    assert_eq!(stored(root.path()).concat(), records);
}

#[test]
fn the_opaque_limit_is_exact() {
    let root = tempfile::tempdir().unwrap();
    let mut source = source(root.path(), 10);
    source.start().unwrap();
    let limit = source.max_opaque_size().unwrap() as usize;
    let report =
        |size| source.report_opaque(&[1; 16], [2, 3], size, |length| Ok(&[9; 200][..length]));
    assert_eq!(report(limit), Ok(()));
    assert_eq!(
        report(limit + 1).unwrap_err().code,
        sys::DOCA_ERROR_NO_MEMORY
    );
}

#[test]
fn contexts_need_a_started_source_and_come_once() {
    let root = tempfile::tempdir().unwrap();
    let mut source = source(root.path(), 10);
    assert_eq!(
        source.create_logs().unwrap_err().code,
        sys::DOCA_ERROR_BAD_STATE
    );
    source.start().unwrap();
    assert_eq!(
        source.flush_metrics().unwrap_err().code,
        sys::DOCA_ERROR_INVALID_VALUE
    );
    source.create_logs().unwrap();
    assert_eq!(
        source.create_logs().unwrap_err().code,
        sys::DOCA_ERROR_BAD_STATE
    );
    source.destroy_logs().unwrap();
    assert_eq!(
        source.flush_logs().unwrap_err().code,
        sys::DOCA_ERROR_BAD_STATE
    );
}

#[test]
fn skipped_increments_still_count() {
    let root = tempfile::tempdir().unwrap();
    let mut source = source(root.path(), 100);
    source.start().unwrap();
    source.create_metrics().unwrap();
    source
        .metrics(|metrics, stream| {
            metrics.min_sample_interval_us = 10;
            [100, 109, 110].into_iter().try_for_each(|time| {
                metrics.add(stream, time, "n".into(), Vec::new(), Sample::Increment(2))
            })
        })
        .unwrap();
    source.flush_metrics().unwrap();
    assert_eq!(
        stored_readings(root.path()),
        [Reading::Counter(2), Reading::Counter(6)]
    );
}

#[test]
fn a_histogram_needs_its_own_flush() {
    let root = tempfile::tempdir().unwrap();
    let mut source = source(root.path(), 100);
    source.start().unwrap();
    source.create_metrics().unwrap();
    let id = source
        .metrics(|metrics, _| metrics.histograms.add("h".into(), Vec::new(), &[1.0], 5))
        .unwrap();
    source
        .metrics(|metrics, _| metrics.histograms.observe(id, 1.0))
        .unwrap();
    source.flush_metrics().unwrap();
    assert_eq!(stored_readings(root.path()), []);
    source
        .metrics(|metrics, stream| metrics.flush_histogram(stream, id, 0, false))
        .unwrap();
    source.flush_metrics().unwrap();
    assert!(
        matches!(&stored_readings(root.path())[..], [Reading::Histogram(buckets)] if buckets.counts == [1, 0])
    );
}
