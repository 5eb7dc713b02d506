//! Says how a counter differs from its witness, with units.

use super::tolerance::{TELLING_BYTES, follows};
use super::{Bracket, Quantity};
use crate::Stop;

/// Factors by which a counter in the wrong unit is off, and the share that each leaves.
pub(super) const UNIT_FACTORS: [(u64, &str); 6] = [
    (2, "half"),
    (4, "a quarter"),
    (8, "an eighth"),
    (64, "a 64th"),
    (1000, "a thousandth"),
    (1024, "a 1024th"),
];

/// As in `1.2 GB` or `53 packets`.
pub(crate) fn amount(quantity: Quantity, count: u64) -> String {
    let scales = [
        (1e12, "T", "trillion"),
        (1e9, "G", "billion"),
        (1e6, "M", "million"),
        (1e3, "k", "thousand"),
    ];
    let Some((scale, prefix, word)) = scales.into_iter().find(|it| count as f64 >= it.0) else {
        return format!(
            "{count} {}",
            if quantity.is_bytes() {
                "bytes"
            } else {
                "packets"
            }
        );
    };
    let scaled = count as f64 / scale;
    let scaled = format!(
        "{scaled:.*}",
        usize::from(scaled < 100.0) + usize::from(scaled < 10.0)
    );
    match quantity.is_bytes() {
        true => format!("{scaled} {prefix}B"),
        false => format!("{scaled} {word} packets"),
    }
}

/// A counter that does not follow its witness.
pub(super) struct Miscount<'a> {
    pub label: &'a str,
    pub witness: &'a str,
    pub quantity: Quantity,
    pub counted: u64,
    pub edges: [&'a Bracket; 2],
}

impl Miscount<'_> {
    pub fn describe(&self, stop: Stop) -> Stop {
        let Self {
            label,
            witness,
            quantity,
            counted,
            edges: [start, end],
        } = *self;
        let seen = end.after.since(&start.before).unwrap_or_default();
        let (title, relation) = self.relation(seen.rx_bytes.max(seen.tx_bytes) >= TELLING_BYTES);
        let [counted, seen] = [counted, seen[quantity]].map(|it| amount(quantity, it));
        stop.titled(title)
            .reworded(format!(
                "{label} counted {counted}, {relation} the witness's {seen} ({witness})"
            ))
            .showing("counted", format_args!("{counted} as {quantity}"))
            .showing("witness", format_args!("{seen}, by {witness}"))
    }

    /// With too little traffic any factor fits by chance, so none is named.
    fn relation(&self, is_telling: bool) -> (String, String) {
        let Self {
            quantity,
            counted,
            edges: [start, end],
            ..
        } = *self;
        let fits = |quantity, counted| follows(quantity, counted, start, end);
        let counters = if quantity.is_bytes() {
            "byte counters"
        } else {
            "packet counters"
        };
        let by_a_factor = UNIT_FACTORS
            .into_iter()
            .find_map(|(factor, share)| match () {
                () if fits(quantity, counted.saturating_mul(factor)) => Some(format!("{share} of")),
                () if fits(quantity, counted / factor) => Some(format!("{factor} times")),
                () => None,
            });
        let title = match by_a_factor {
            _ if !is_telling => "counters move without traffic".into(),
            _ if counted == 0 => "counters are stale, and stand still under traffic".into(),
            _ if fits(quantity.opposite(), counted) => {
                let relation = "which is the other direction's traffic and not";
                return ("the two directions are swapped".into(), relation.into());
            }
            Some(relation) => return (format!("{counters} show {relation} the traffic"), relation),
            None => format!("{counters} do not follow the traffic"),
        };
        (title, "against".into())
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::super::Totals;
    use super::*;

    #[rstest]
    #[case(
        1_200_000_000,
        300_000_000,
        "byte counters show a quarter of the traffic",
        "300 MB, a quarter of the witness's 1.20 GB"
    )]
    #[case(
        1_200_000_000,
        9_600_000_000,
        "byte counters show 8 times the traffic",
        "9.60 GB, 8 times the witness's 1.20 GB"
    )]
    #[case(
        1_200_000_000,
        0,
        "counters are stale, and stand still under traffic",
        "0 bytes, against the witness's 1.20 GB"
    )]
    #[case::a_factor_by_chance(
        50_000,
        200_000,
        "counters move without traffic",
        "200 kB, against the witness's 50.0 kB"
    )]
    fn a_miscount_names_its_size_and_its_witness(
        #[case] rx_bytes: u64,
        #[case] counted: u64,
        #[case] title: &str,
        #[case] words: &str,
    ) {
        let totals = Totals {
            rx_bytes,
            rx_packets: rx_bytes / 1500,
            ..Totals::default()
        };
        let miscount = Miscount {
            label: "rx_bytes",
            witness: "ethtool -S p0",
            quantity: Quantity::RxBytes,
            counted,
            edges: [
                &Bracket::default(),
                &Bracket {
                    before: totals,
                    after: totals,
                },
            ],
        };
        let symptom = miscount
            .describe(Stop::broken("signed").during("at first"))
            .symptom();
        assert_eq!(symptom.title, title);
        assert_eq!(
            symptom.message.unwrap(),
            format!("at first: rx_bytes counted {words} (ethtool -S p0)")
        );
    }
}
