//! The simulated releases, and which of them has which symbol.

use doca_hil_ffi::Release as Number;

/// A DOCA release that the simulator can stand in for.
#[derive(Debug)]
#[non_exhaustive]
pub struct SimulatedRelease {
    /// The name that a configuration uses.
    pub name: &'static str,
    /// What `doca_version_runtime` says.
    pub version: &'static str,
    pub description: &'static str,
    pub(crate) number: Number,
}

/// Oldest first. The versions are those of NVIDIA's samples, and for 3.3 of its workflow guides.
pub static RELEASES: [&SimulatedRelease; 6] = [&V2_9, &V3_0, &V3_2_1, &V3_3, &V3_4, &V3_6];
pub static NEWEST: &SimulatedRelease = &V3_6;

static V2_9: SimulatedRelease = SimulatedRelease {
    name: "2.9",
    version: "2.9.0072",
    description: "Of the readers only diag, with the functions that its sample calls. No metrics or OTLP logs. Borrows the diag layouts of 3.0.",
    number: Number::new(2, 9, 0),
};
pub static V3_0: SimulatedRelease = SimulatedRelease {
    name: "3.0",
    version: "3.0.0058",
    description: "No adp_retx, pci, phy, metrics or OTLP logs.",
    number: Number::new(3, 0, 0),
};
static V3_2_1: SimulatedRelease = SimulatedRelease {
    name: "3.2.1",
    version: "3.2.1025",
    description: "Adds adp_retx, pci and metrics. No phy or OTLP logs. Borrows the diag, dpa and pci layouts of 3.4.",
    number: Number::new(3, 2, 1),
};
static V3_3: SimulatedRelease = SimulatedRelease {
    name: "3.3",
    version: "3.3.0109",
    description: "Adds three PHY reads and OTLP logs. Borrows the diag, dpa, pci and phy layouts of 3.4.",
    number: Number::new(3, 3, 0),
};
pub static V3_4: SimulatedRelease = SimulatedRelease {
    name: "3.4",
    version: "3.4.0012",
    description: "All six domains, with the older PHY layouts.",
    number: Number::new(3, 4, 0),
};
pub static V3_6: SimulatedRelease = SimulatedRelease {
    name: "3.6",
    version: "3.6.0000",
    description: "Adds PCC groups and histograms, and the newer PHY layouts. Borrows the ends of the pci layouts from 3.4. No source gives its build number. The default.",
    number: Number::new(3, 6, 0),
};

impl SimulatedRelease {
    /// Takes `3.4`, `3.4.0` or the full version.
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        RELEASES.into_iter().find(|release| {
            [release.name, release.version, &release.number.to_string()].contains(&name)
        })
    }

    /// Whether this release is without a function that a later one has.
    pub(crate) fn lacks(&self, symbol: &str) -> bool {
        self.number.lacks(symbol)
    }

    /// The version of an earlier release, for the faults that mix two.
    pub(crate) fn older_version(&self) -> &'static str {
        match self.number.major {
            2 => "2.5.0108",
            _ => "2.10.0087",
        }
    }

    /// A version of this release's next update.
    pub(crate) fn next_update(&self) -> String {
        let Number {
            major,
            minor,
            patch,
        } = self.number;
        format!("{major}.{minor}.{}025", patch + 1)
    }
}

#[cfg(test)]
mod tests {
    use doca_hil_ffi::FUNCTIONS;
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("doca_telemetry_diag_create", "2.9")]
    #[case("doca_telemetry_diag_restart", "3.0")]
    #[case("doca_devinfo_get_pci_func_type", "3.2.1")]
    #[case("doca_telemetry_exporter_metrics_histogram_flush", "3.2.1")]
    #[case("doca_telemetry_exporter_otlp_logs_flush", "3.3")]
    #[case("doca_telemetry_pcc_get_max_num_counters", "3.4")]
    #[case("doca_telemetry_pcc_get_max_histo_bins", "3.6")]
    #[case("doca_telemetry_exporter_metrics_histogram_remove", "3.6")]
    fn a_symbol_comes_with_its_release(#[case] symbol: &str, #[case] first: &str) {
        let first = SimulatedRelease::named(first).unwrap();
        for release in RELEASES {
            let is_earlier = release.number < first.number;
            assert_eq!(release.lacks(symbol), is_earlier, "{}", release.name);
        }
    }

    /// The figures are counted from NVIDIA's samples, headers and reference.
    #[rstest]
    #[case("diag", [24, 35, 36, 36, 36, 36])]
    #[case("pcc", [0, 18, 18, 18, 22, 39])]
    #[case("dpa", [0, 23, 23, 23, 23, 23])]
    #[case("adp_retx", [0, 0, 17, 17, 27, 27])]
    #[case("pci", [0, 0, 17, 17, 21, 21])]
    #[case("phy", [0, 0, 0, 11, 21, 28])]
    fn each_release_has_the_functions_seen_in_it(#[case] domain: &str, #[case] seen: [usize; 6]) {
        let prefix = format!("doca_telemetry_{domain}_");
        let names = FUNCTIONS.iter().map(|function| function.name);
        let names = names.filter(|name| name.starts_with(&prefix));
        let count =
            |release: &SimulatedRelease| names.clone().filter(|name| !release.lacks(name)).count();
        assert_eq!(RELEASES.map(count), seen);
    }

    #[test]
    fn versions_name_the_release_that_they_are_meant_to() {
        for release in RELEASES {
            let number = |version: &str| Number::parse(version).unwrap();
            assert_eq!(number(release.version), release.number);
            assert_eq!(number(release.name), release.number);
            assert!(number(release.older_version()) < release.number);
            assert!(number(&release.next_update()) > release.number);
        }
    }
}
