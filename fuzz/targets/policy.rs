#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| doca_hil_reports::fuzzing::policy(data));
