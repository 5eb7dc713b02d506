//! Refuses a request whose decoding would take far more memory than its bytes do.

use prost::encoding::{DecodeContext, WireType, decode_key, skip_field};

use crate::script::Payload;
use crate::{Encoding, Finding, FindingKind};

/// Messages and texts. Two bytes can hold an empty message, which takes hundreds once decoded.
const MOST_PARTS: usize = 1_000_000;
/// prost refuses anything deeper.
const MOST_DEPTH: usize = 101;

pub(super) fn check(
    Payload {
        bytes, encoding, ..
    }: &Payload,
) -> Result<(), Finding> {
    let parts = match encoding {
        _ if bytes.len() <= 2 * MOST_PARTS => 0,
        Encoding::HttpJson => bytes.iter().filter(|byte| b"{[,".contains(byte)).count(),
        Encoding::Grpc | Encoding::HttpProtobuf => parts_in(bytes, MOST_DEPTH),
    };
    if parts > MOST_PARTS {
        let detail = format!("an OTLP request has over {MOST_PARTS} messages and texts");
        return Err(FindingKind::Oversized.because(detail));
    }
    Ok(())
}

/// At least as many as a decoder would make before it ends or fails. With no schema, a text that
/// looks like a message is counted as one.
fn parts_in(mut rest: &[u8], depth: usize) -> usize {
    let mut parts = 0;
    while depth > 0
        && let Ok((tag, kind)) = decode_key(&mut rest)
    {
        if kind != WireType::LengthDelimited {
            match skip_field(kind, tag, &mut rest, DecodeContext::default()) {
                Ok(()) => continue,
                Err(_) => break,
            }
        }
        let length = prost::decode_length_delimiter(&mut rest).ok();
        let Some(inner) = length.and_then(|length| rest.split_off(..length)) else {
            break;
        };
        parts += 1 + parts_in(inner, depth - 1);
    }
    parts
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn field(tag: u8, inner: Vec<u8>) -> Vec<u8> {
        let mut bytes = vec![tag << 3 | 2];
        prost::encode_length_delimiter(inner.len(), &mut bytes).unwrap();
        [bytes, inner].concat()
    }

    /// After a number, which must be passed over.
    fn records(count: usize) -> Vec<u8> {
        field(
            1,
            field(2, [vec![0x78, 1], [0x12, 0].repeat(count)].concat()),
        )
    }

    #[rstest]
    #[case(Encoding::Grpc, records(MOST_PARTS - 2), true)]
    #[case(Encoding::Grpc, records(MOST_PARTS - 1), false)]
    #[case(Encoding::HttpProtobuf, [records(MOST_PARTS), vec![0xff]].concat(), false)]
    #[case(Encoding::HttpProtobuf, field(1, vec![b'x'; 3 * MOST_PARTS]), true)]
    #[case(Encoding::HttpJson, b"{},".repeat(MOST_PARTS), false)]
    #[case(Encoding::HttpJson, vec![b' '; 3 * MOST_PARTS], true)]
    fn parts_count_and_bytes_do_not(
        #[case] encoding: Encoding,
        #[case] bytes: Vec<u8>,
        #[case] fits: bool,
    ) {
        let payload = Payload {
            bytes: bytes.into(),
            encoding,
            compressed: false,
        };
        assert_eq!(check(&payload).is_ok(), fits);
    }
}
