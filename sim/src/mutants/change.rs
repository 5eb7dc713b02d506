//! What a mutant does to a call or to a value.

/// A count of bits for one of bytes, and the smallest of the usual mistakes of unit.
const SCALE: u8 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// Each call does nothing, and succeeds.
    Ignored,
    /// The second call does so, and each hundredth after it.
    Drops,
    /// Success becomes UNKNOWN.
    Fails,
    /// A refusal becomes UNKNOWN.
    WrongCode,
    /// A refusal becomes success.
    HidesError,
    /// Each call that succeeds loses a descriptor and a page.
    Leaks,
    Unwritten,
    /// The upper four of eight bytes are not written.
    HalfWritten,
    /// Zero, NULL or the empty text.
    Zero,
    /// It keeps the value that it had in the first call.
    Stuck,
    /// The whole output stays as it was in the five hundredth call.
    Freezes,
    /// Each element of an array is the first.
    Repeated,
    /// With the next argument, field or element of its kind.
    Swapped,
    ByteSwapped,
    Scaled,
    /// A number keeps half its bits, an argument's text 63 bytes, and an output's text half its own.
    CutShort,
    /// The length of an array.
    OneLess,
}

impl Change {
    pub fn name(self) -> &'static str {
        match self {
            Self::Ignored => "ignored",
            Self::Drops => "drops",
            Self::Fails => "fails",
            Self::WrongCode => "wrong-code",
            Self::HidesError => "hides-error",
            Self::Leaks => "leaks",
            Self::Unwritten => "unwritten",
            Self::HalfWritten => "half-written",
            Self::Zero => "zero",
            Self::Stuck => "stuck",
            Self::Freezes => "freezes",
            Self::Repeated => "repeated",
            Self::Swapped => "swapped",
            Self::ByteSwapped => "byte-swapped",
            Self::Scaled => "scaled",
            Self::CutShort => "cut-short",
            Self::OneLess => "one-less",
        }
    }

    /// Makes a change that needs nothing but the number, which has up to eight bytes.
    pub fn apply(self, number: &mut [u8], is_float: bool) {
        let size = number.len();
        let mut word = [0; 8];
        word[..size].copy_from_slice(number);
        let bits = u64::from_le_bytes(word);
        let changed = match (self, is_float, size) {
            (Self::Zero, ..) => 0,
            (Self::ByteSwapped, ..) => return number.reverse(),
            (Self::Scaled, true, 4) => (f32::from_bits(bits as u32) * f32::from(SCALE))
                .to_bits()
                .into(),
            (Self::Scaled, true, _) => (f64::from_bits(bits) * f64::from(SCALE)).to_bits(),
            (Self::Scaled, ..) => bits.wrapping_mul(SCALE.into()),
            (Self::CutShort, true, _) => f64::from(f64::from_bits(bits) as f32).to_bits(),
            (Self::CutShort, ..) => bits & ((1 << (4 * size)) - 1),
            (Self::OneLess, ..) => bits.saturating_sub(1),
            _ => bits,
        };
        number.copy_from_slice(&changed.to_le_bytes()[..size]);
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(Change::Zero, 0)]
    #[case(Change::ByteSwapped, 0x0302_0100)]
    #[case(Change::Scaled, 0x0008_1018)]
    #[case(Change::CutShort, 0x0203)]
    #[case(Change::OneLess, 0x0001_0202)]
    fn a_number_changes_within_its_width(#[case] change: Change, #[case] expected: u32) {
        let mut number = 0x0001_0203_u32.to_le_bytes();
        change.apply(&mut number, false);
        assert_eq!(u32::from_le_bytes(number), expected);
    }
}
