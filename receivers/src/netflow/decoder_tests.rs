use proptest::collection::vec;
use proptest::prelude::*;
use rstest::rstest;

use super::*;
use crate::{FindingKind, seeded};

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

fn flowset(id: u16, body: &[u8]) -> Vec<u8> {
    [&words(&[id, body.len() as u16 + 4]), body].concat()
}

fn packet(source: u16, flowsets: &[Vec<u8>]) -> Vec<u8> {
    [
        words(&[9, 3, 0, 1, 0, 2, 0, 3, 0, source]),
        flowsets.concat(),
    ]
    .concat()
}

fn decode(decoder: &mut Decoder, bytes: &[u8]) -> (Datagram, Vec<Flow>) {
    decoder.decode(
        bytes.to_vec().into(),
        ([127, 0, 0, 1], 1).into(),
        SystemTime::now(),
    )
}

fn decoder() -> Decoder {
    Decoder::new(Findings::default())
}

fn address_template() -> Vec<u8> {
    flowset(0, &words(&[256, 2, 8, 4, 4, 1]))
}

#[test]
fn records_and_padding_are_told_apart_as_netflow_parser_tells_them() {
    let bytes = packet(
        7,
        &[
            address_template(),
            flowset(256, &[10, 0, 0, 1, 6, 10, 0, 0, 2, 17, 0, 0]),
        ],
    );
    let (datagram, _) = decode(&mut decoder(), &bytes);
    assert_eq!(datagram.record_count(), Some(3));
    assert_eq!(datagram.flowsets[1].padding.len(), 2);

    use netflow_parser::{NetflowPacket, NetflowParser, variable_versions::v9::FlowSetBody};
    let packets = NetflowParser::default().parse_bytes(&bytes).packets;
    let [NetflowPacket::V9(theirs)] = &packets[..] else {
        panic!("{packets:?}")
    };
    let FlowSetBody::Data(data) = &theirs.flowsets[1].body else {
        panic!("{theirs:?}")
    };
    assert_eq!(datagram.header.as_ref(), Some(&theirs.header));
    let ours: Vec<_> = datagram
        .flows()
        .map(|flow| flow.value(8).unwrap())
        .collect();
    assert_eq!(
        ours,
        data.fields
            .iter()
            .map(|record| record[0].1.clone())
            .collect::<Vec<_>>()
    );
}

#[test]
fn early_data_waits_for_the_template_of_its_own_source() {
    let mut decoder = decoder();
    let (early, _) = decode(&mut decoder, &packet(1, &[flowset(256, &[10, 0, 0, 1, 6])]));
    assert!(matches!(early.flowsets[0].content, Content::NoTemplate(_)));
    assert_eq!(early.record_count(), None);
    assert!(
        decode(&mut decoder, &packet(2, &[address_template()]))
            .1
            .is_empty()
    );
    let (_, unlocked) = decode(&mut decoder, &packet(1, &[address_template()]));
    assert_eq!(
        unlocked
            .iter()
            .map(|flow| flow.number(8))
            .collect::<Vec<_>>(),
        [Some(0x0a00_0001)]
    );
    assert!(
        decode(&mut decoder, &packet(1, &[address_template()]))
            .1
            .is_empty()
    );
}

#[test]
fn a_stream_shows_each_flow_once_and_no_option_or_padding() {
    let (mut decoder, mut shown) = (decoder(), Vec::new());
    let options = flowset(1, &words(&[257, 4, 4, 1, 4, 34, 4, 0]));
    for flowsets in [
        vec![flowset(256, &[10, 0, 0, 1, 6]), flowset(257, &[1; 8])],
        vec![address_template(), options, flowset(257, &[1; 8])],
        vec![
            flowset(256, &[]),
            flowset(256, &[10, 0, 0, 2, 6, 10, 0, 0, 3, 6, 0, 0]),
        ],
    ] {
        let datagram = (
            packet(1, &flowsets).into(),
            ([127, 0, 0, 1], 1).into(),
            SystemTime::now(),
        );
        decoder.show(datagram, |block| {
            shown.push(Vec::from_iter(block.records().map(|it| it[3])))
        });
    }
    assert_eq!(shown, [vec![1], vec![2, 3]]);
}

#[test]
fn options_count_as_records_but_are_not_flows() {
    let template = flowset(1, &words(&[257, 4, 4, 1, 4, 34, 4, 0]));
    let (datagram, _) = decode(
        &mut decoder(),
        &packet(1, &[template, flowset(257, &[1; 8])]),
    );
    assert_eq!(
        (datagram.record_count(), datagram.flows().count()),
        (Some(2), 0)
    );
}

#[rstest]
#[case::short_header(vec![0, 9, 0], FindingKind::Truncated)]
#[case::ipfix(words(&[10; 10]), FindingKind::Malformed)]
#[case::zero_fill(packet(1, &[address_template(), vec![0; 40]]), FindingKind::Malformed)]
#[case::stray_byte(packet(1, &[address_template(), vec![1]]), FindingKind::Malformed)]
#[case::cut_flowset(packet(1, &[words(&[256, 100, 1])]), FindingKind::Truncated)]
#[case::cut_template(packet(1, &[flowset(0, &words(&[256, 5, 8, 4]))]), FindingKind::Truncated)]
#[case::reserved_flowset(packet(1, &[flowset(2, &[])]), FindingKind::Malformed)]
#[case::reserved_template(packet(1, &[flowset(0, &words(&[255, 1, 8, 4]))]), FindingKind::Malformed)]
#[case::empty_template(packet(1, &[flowset(0, &words(&[256, 1, 8, 0]))]), FindingKind::Malformed)]
#[case::part_of_a_record(packet(1, &[address_template(), flowset(256, &[10, 0, 0, 1])]), FindingKind::Unreadable)]
fn a_bad_datagram_is_one_finding(#[case] bytes: Vec<u8>, #[case] kind: FindingKind) {
    let mut decoder = decoder();
    decode(&mut decoder, &bytes);
    assert_eq!(
        decoder
            .findings
            .all()
            .iter()
            .map(|found| found.kind)
            .collect::<Vec<_>>(),
        [kind]
    );
}

#[test]
fn data_is_a_finding_for_as_long_as_it_lacks_its_template() {
    let (mut decoder, data) = (decoder(), [flowset(256, &[10, 0, 0, 1, 6])]);
    decode(&mut decoder, &packet(1, &data));
    decode(&mut decoder, &packet(2, &data));
    assert_eq!(decoder.waiting().len(), 2);

    decode(&mut decoder, &packet(1, &[address_template()]));
    decoder.forget();
    let findings = decoder.findings.all();
    assert!(
        matches!(&findings[..], [only] if only.detail.contains("of source 2 cannot be decoded")),
        "{findings:?}"
    );
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_field_id_and_length_decodes_to_its_bytes(
        fields in vec((prop_oneof![0..400u16, any::<u16>()], vec(any::<u8>(), 1..40)), 1..20),
    ) {
        let mut template = vec![300, fields.len() as u16];
        template.extend(fields.iter().flat_map(|(id, bytes)| [*id, bytes.len() as u16]));
        let record: Vec<u8> = fields.iter().flat_map(|(_, bytes)| bytes.clone()).collect();
        let bytes = packet(1, &[flowset(0, &words(&template)), flowset(300, &record)]);
        let (datagram, _) = decode(&mut decoder(), &bytes);
        let flow = datagram.flows().next().unwrap();
        let decoded: Vec<_> = flow.fields().map(|(id, bytes)| (id, bytes.to_vec())).collect();
        prop_assert_eq!(&decoded, &fields);
        for (id, _) in fields {
            flow.value(id);
        }
    }

    #[test]
    fn every_byte_of_a_damaged_datagram_is_accounted_for(
        damage in vec((any::<prop::sample::Index>(), prop_oneof![0..6u8, any::<u8>()]), 0..6),
        length in 0..90usize,
    ) {
        let options = flowset(1, &words(&[257, 4, 4, 1, 4, 34, 4]));
        let mut bytes = packet(1, &[address_template(), options, flowset(256, &[7; 20])]);
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        bytes.resize(length, 1);
        let mut decoder = decoder();
        let (datagram, _) = decode(&mut decoder, &bytes);
        let framed: usize = datagram.flowsets.iter().map(|set| usize::from(set.length)).sum();
        let header = datagram.header.map_or(0, |_| HEADER_LENGTH);
        prop_assert_eq!(header + framed + datagram.trailing.len(), length);
        prop_assert!(datagram.trailing.is_empty() || !decoder.findings.all().is_empty());
    }
}
