//! Packs what one visit to a lab found out about the behaviour that no source describes.

use super::redact::Redactor;
use super::{Bundle, Redaction};
use crate::{Report, Verdict};

/// A small sample of a format tells as much as a large one.
const FILE_LIMIT: usize = 256 << 10;

impl Bundle {
    /// `more` are further files, such as the struct layouts.
    pub fn survey(report: &Report, more: Vec<(String, Vec<u8>)>, redaction: &Redaction) -> Self {
        let mut bundle = Self {
            case: "survey".into(),
            files: more,
            left_out: Vec::new(),
        };
        let mut answers = Vec::new();
        for (_, case) in report.cases() {
            let packed = bundle.files.len();
            bundle.add_evidence(case);
            let large = bundle
                .files
                .extract_if(packed.., |(_, bytes)| bytes.len() > FILE_LIMIT);
            let large: Vec<String> = large
                .map(|(name, _)| format!("{name}: over 256 KiB"))
                .collect();
            bundle.left_out.extend(large);
            answers.push(serde_json::json!({
                "case": case.key.to_string(),
                "question": case.clause.statement,
                "verdict": case.verdict,
                "answer": if case.verdict == Verdict::Pass { "it holds" } else { case.message() },
                "evidence": case.evidence(),
            }));
        }
        let environments: Vec<_> = report.sites.iter().map(|site| &site.environment).collect();
        let survey = serde_json::json!({
            "format": crate::FORMAT,
            "simulated": report.simulated,
            "environments": environments,
            "answers": answers,
            "left_out": bundle.left_out,
        });
        bundle.files.insert(
            0,
            ("survey.json".into(), format!("{survey:#}\n").into_bytes()),
        );
        if let Redaction::Replace { also } = redaction {
            for site in &report.sites {
                Redactor::new(site, also).apply(&mut bundle.files);
            }
        }
        bundle
    }
}
