use bytes::Bytes;
use url::Url;

use super::{Sample, parse};
use crate::findings::Findings;
use crate::net::client::{self, Failure};
use crate::runtime::block_on;
use crate::{FindingKind, Result};

/// Someone's `/metrics`, and what scraping it has shown.
pub(crate) struct Endpoint {
    pub url: Url,
    pub findings: Findings,
    /// The last scrape's text, or why there was none.
    pub last: Result<Bytes, String>,
}

impl Endpoint {
    pub(crate) fn new(url: Url) -> Self {
        Self {
            url,
            findings: Findings::default(),
            last: Err("it has not been scraped".into()),
        }
    }

    /// An endpoint that does not answer has no samples, which is no error: it may be about to.
    pub(crate) fn scrape(&mut self) -> Result<Vec<Sample>> {
        let accept = [("accept", "text/plain;version=0.0.4")];
        self.last = match block_on(client::request(&self.url, &accept, None))? {
            Ok(answer) if !answer.status.is_success() => Err(format!("it answered {answer}")),
            Ok(answer)
                if ["openmetrics", "protobuf"]
                    .iter()
                    .any(|other| answer.content_type.contains(other)) =>
            {
                let detail = format!(
                    "the scrape is {:?}, not the text format",
                    answer.content_type
                );
                self.findings.add(FindingKind::Unreadable.because(&detail));
                Err(detail)
            }
            Ok(answer) => Ok(answer.body),
            Err(Failure::NoAnswer(why)) => Err(why),
            Err(Failure::BadAnswer(finding)) => {
                self.findings.add(finding.clone());
                Err(finding.detail)
            }
        };
        let (samples, findings) = parse(self.last.as_deref().unwrap_or_default());
        for finding in findings {
            self.findings.add(finding);
        }
        Ok(samples)
    }

    pub(crate) fn last(&self) -> Result<&[u8], &str> {
        self.last.as_deref().map_err(String::as_str)
    }
}
