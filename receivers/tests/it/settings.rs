use doca_hil_receivers::{Ability, Kind, Settings};
use rstest::rstest;
use serde_json::{Value, json};

#[rstest]
#[case(json!({ "netflow": { "mode": "service" } }), "[receivers.netflow]: this receiver has no mode")]
#[case(json!({ "prometheus": { "mode": "attach" } }), "no mode \"attach\"")]
#[case(json!({ "otlp": { "image": "registry:5000/collector" } }), "not a name with a tag")]
#[case(json!({ "prometheus": { "mode": "service", "url": "http://lab" } }), "`target` or `write_url`")]
#[case(json!({ "dts": { "url": "localhost:9100" } }), "not an http or https URL")]
#[case(json!({ "dts": { "url": "http://me:secret@lab" } }), "holds credentials")]
fn a_useless_table_is_refused(#[case] table: Value, #[case] expected: &str) {
    let settings: Settings = serde_json::from_value(table).unwrap();
    let error = settings.validate().unwrap_err().to_string();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn a_misspelled_key_is_refused() {
    assert!(serde_json::from_value::<Settings>(json!({ "otlp": { "mod": "container" } })).is_err());
}

#[test]
fn every_receiver_works_embedded_and_in_a_container() {
    let mut settings = Settings::default();
    for expected in [false, true] {
        assert_eq!(settings.uses_containers(), expected);
        assert!(
            Kind::ALL
                .iter()
                .all(|&kind| settings.supports(kind, Ability::Stop).is_ok())
        );
        settings.use_containers();
    }
}
