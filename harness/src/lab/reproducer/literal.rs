//! Values as C spells them.

use doca_hil_ffi::{AttributeValue, Content};

/// A C string that holds exactly these bytes. Octal escapes have a fixed length, and `?` starts trigraphs.
pub(super) fn text(text: impl AsRef<[u8]>) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!(
        "\"{}\"",
        String::from_iter(text.as_ref().iter().map(escape))
    )
}

pub(super) fn double(number: f64) -> String {
    match number {
        f64::INFINITY => "INFINITY".into(),
        f64::NEG_INFINITY => "-INFINITY".into(),
        _ if number.is_nan() => "NAN".into(),
        _ => format!("{number:?}"),
    }
}

pub(super) fn signed(number: i64) -> String {
    match number {
        i64::MIN => "INT64_MIN".into(),
        _ => number.to_string(),
    }
}

/// A last element follows, since C has no empty array.
pub(super) fn array(kind: &str, elements: impl Iterator<Item = String>, last: &str) -> String {
    let elements = Vec::from_iter(elements.chain([last.into()]));
    format!("({kind}[]){{{}}}", elements.join(", "))
}

pub(super) fn content(content: &Content) -> Option<String> {
    const ATTRIBUTE: &str = "const doca_telemetry_exporter_otlp_attribute";
    let attribute = |value: &AttributeValue| match value {
        AttributeValue::Text(value) => Some(format!("{{.string_value = {}}}", text(value))),
        AttributeValue::Integer(value) => Some(format!("{{.int_value = {}}}", signed(*value))),
        AttributeValue::Double(bits) => Some(format!(
            "{{.double_value = {}}}",
            double(f64::from_bits(*bits))
        )),
        AttributeValue::Flag(value) => Some(format!("{{.bool_value = {}}}", u8::from(*value))),
        _ => None,
    };
    Some(match content {
        Content::Bytes(bytes) => format!("(void *){}", text(bytes)),
        Content::Records(records) => array("const void *", records.iter().map(text), "NULL"),
        Content::Texts(texts) => array("const char *", texts.iter().map(text), "NULL"),
        Content::Doubles(bits) => array(
            "double",
            bits.iter().map(|it| double(f64::from_bits(*it))),
            "0",
        ),
        Content::AttributeTypes(types) => array(
            &format!("{ATTRIBUTE}_type_t"),
            types.iter().map(u32::to_string),
            "0",
        ),
        Content::Attributes(values) => {
            let values: Vec<_> = values.iter().map(attribute).collect::<Option<_>>()?;
            array(&format!("{ATTRIBUTE}_value_t"), values.into_iter(), "{0}")
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        assert_eq!(text("a\");\n??/é1"), r#""a\042);\012\077\077/\303\2511""#);
    }
}
