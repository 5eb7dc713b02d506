//! How a sighting differs from what was sent.

use doca_hil_reports::Family;

/// Each is likely to have another bug behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Change {
    LabelsSwapped,
    LabelCut,
    LabelValue,
    LabelMissing,
    Name,
    Value,
    Stale,
    Kept,
    Histogram,
    MalformedHistogram,
    AttributeText,
    AttributeNumber,
    AttributeMissing,
    ScopeOrSeverity,
}

impl Change {
    pub fn title(self) -> &'static str {
        match self {
            Self::LabelsSwapped => "label values are swapped",
            Self::LabelCut => "label values are cut short",
            Self::LabelValue => "label values are changed",
            Self::LabelMissing => "labels are lost",
            Self::Name => "names of series are changed",
            Self::Value => "values of series are changed",
            Self::Stale => "series stay at an earlier value",
            Self::Kept => "samples arrive that should have been dropped",
            Self::Histogram => "histograms are changed",
            Self::MalformedHistogram => "histograms contradict themselves",
            Self::AttributeText => "texts of log records are changed",
            Self::AttributeNumber => "numbers of log records are changed",
            Self::AttributeMissing => "attributes of log records are lost",
            Self::ScopeOrSeverity => "log records have the wrong scope or severity",
        }
    }

    pub fn family(self) -> Family {
        match self {
            Self::LabelsSwapped | Self::LabelCut | Self::LabelValue | Self::LabelMissing => {
                Family::Labels
            }
            Self::Name
            | Self::Value
            | Self::AttributeText
            | Self::AttributeNumber
            | Self::ScopeOrSeverity => Family::Values,
            Self::Stale
            | Self::Kept
            | Self::Histogram
            | Self::MalformedHistogram
            | Self::AttributeMissing => Family::LossOrChange,
        }
    }

    /// `how` completes a sentence, as in "has 7 for 9 as the value". Waivers are signed with it.
    pub fn as_in(self, how: impl Into<String>) -> Alteration {
        Alteration {
            change: self,
            how: how.into(),
            example: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Alteration {
    pub change: Change,
    pub how: String,
    /// What was sent, and what arrived.
    pub example: Option<[String; 2]>,
}

impl Alteration {
    pub fn with_example(self, sent: String, arrived: String) -> Self {
        let example = Some([sent, arrived]);
        Self { example, ..self }
    }
}
