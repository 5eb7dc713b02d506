//! The words that a result is stated in.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The clause was checked and holds.
    Pass,
    /// A required clause is broken, or a legal call crashed or hung.
    Fail,
    /// An advised clause is broken.
    Deviation,
    /// The sources are silent, so the behaviour is recorded and not judged.
    Observed,
    /// It failed in the way that a live waiver describes.
    Waived,
    /// A capability query said `NOT_SUPPORTED`, or the release lacks the symbol.
    Unsupported,
    /// The lab is in the way.
    Blocked,
    /// It ran and cannot tell.
    Inconclusive,
    /// Planned and never finished.
    NotRun,
}

impl Verdict {
    pub const ALL: [Self; 9] = [
        Self::Pass,
        Self::Fail,
        Self::Deviation,
        Self::Observed,
        Self::Waived,
        Self::Unsupported,
        Self::Blocked,
        Self::Inconclusive,
        Self::NotRun,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Deviation => "deviation",
            Self::Observed => "observed",
            Self::Waived => "waived",
            Self::Unsupported => "unsupported",
            Self::Blocked => "blocked",
            Self::Inconclusive => "inconclusive",
            Self::NotRun => "not-run",
        }
    }

    /// Whether this verdict fails the run.
    pub fn fails(self, strict: bool) -> bool {
        self == Self::Fail || (strict && self == Self::Deviation)
    }

    /// Whether this verdict leaves a question open that the run had to answer.
    pub fn leaves_incomplete(self, standing: Standing, strict: bool) -> bool {
        matches!(self, Self::Blocked | Self::Inconclusive | Self::NotRun) && standing.gates(strict)
    }
}

/// How firmly the sources back a clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// The API reference, a programming guide, a standard, or the meaning of the data.
    Required,
    /// NVIDIA's workflow guides alone.
    Advised,
    /// The sources are silent.
    Unspecified,
}

impl Standing {
    pub fn name(self) -> &'static str {
        match self {
            Self::Required => "required",
            Self::Advised => "advised",
            Self::Unspecified => "unspecified",
        }
    }

    pub fn gates(self, strict: bool) -> bool {
        self == Self::Required || (strict && self == Self::Advised)
    }

    pub fn verdict_when_broken(self) -> Verdict {
        match self {
            Self::Required => Verdict::Fail,
            Self::Advised => Verdict::Deviation,
            Self::Unspecified => Verdict::Observed,
        }
    }
}

/// Where the cause of a verdict lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    Install,
    Library,
    Transport,
    Receiver,
    Driver,
    Device,
    Privilege,
    Rig,
}

impl Layer {
    pub fn name(self) -> &'static str {
        match self {
            Self::Install => "install",
            Self::Library => "library",
            Self::Transport => "transport",
            Self::Receiver => "receiver",
            Self::Driver => "driver",
            Self::Device => "device",
            Self::Privilege => "privilege",
            Self::Rig => "rig",
        }
    }
}

macro_rules! display_by_name {
    ($($word:ty),*) => {$(
        impl fmt::Display for $word {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    )*};
}
display_by_name!(Verdict, Standing, Layer, super::Profile, super::Side);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_these_verdicts_fail_or_leave_a_run_incomplete() {
        use Verdict::{Blocked, Deviation, Fail, Inconclusive, NotRun};
        let those = |test: &dyn Fn(Verdict) -> bool| {
            Vec::from_iter(Verdict::ALL.into_iter().filter(|it| test(*it)))
        };
        assert_eq!(those(&|it| it.fails(false)), [Fail]);
        assert_eq!(those(&|it| it.fails(true)), [Fail, Deviation]);
        for (standing, strict, gates) in [
            (Standing::Required, false, true),
            (Standing::Advised, false, false),
            (Standing::Advised, true, true),
            (Standing::Unspecified, true, false),
        ] {
            let open: &[Verdict] = if gates {
                &[Blocked, Inconclusive, NotRun]
            } else {
                &[]
            };
            assert_eq!(those(&|it| it.leaves_incomplete(standing, strict)), open);
        }
    }
}
