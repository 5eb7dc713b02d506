use super::{parse, write_request};
use crate::findings::Findings;

/// A scrape, and a remote write before and after inflation.
pub fn prometheus(data: &[u8]) {
    let (samples, findings) = parse(data);
    let lines = data.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let of_samples = lines.filter(|line| line.first().is_some_and(|&first| first != b'#'));
    let reported: u64 = findings.iter().map(|finding| finding.count).sum();
    assert!(samples.len() + reported as usize >= of_samples.count());

    let written = write_request::inflate(&write_request::encode(&samples).unwrap()).unwrap();
    let (read, _) = write_request::decode(&written, &Findings::default()).unwrap();
    assert_eq!(read.len(), samples.len());
    for (read, sample) in read.iter().zip(&samples) {
        assert_eq!((&read.name, &read.labels), (&sample.name, &sample.labels));
    }

    let _ = write_request::decode(data, &Findings::default());
    // Making room for 64 MiB would take most of the fuzzer's time.
    if snap::raw::decompress_len(data).is_ok_and(|length| length < 1 << 16) {
        let _ = write_request::inflate(data);
    }
}
