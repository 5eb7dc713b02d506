//! The four counts of a port's traffic.

use std::fmt;
use std::ops::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Quantity {
    RxBytes,
    RxPackets,
    TxBytes,
    TxPackets,
}

impl Quantity {
    pub const ALL: [Self; 4] = [
        Self::RxBytes,
        Self::RxPackets,
        Self::TxBytes,
        Self::TxPackets,
    ];

    /// As the kernel names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::RxBytes => "rx_bytes",
            Self::RxPackets => "rx_packets",
            Self::TxBytes => "tx_bytes",
            Self::TxPackets => "tx_packets",
        }
    }

    /// The same count in the other direction.
    pub fn opposite(self) -> Self {
        match self {
            Self::RxBytes => Self::TxBytes,
            Self::RxPackets => Self::TxPackets,
            Self::TxBytes => Self::RxBytes,
            Self::TxPackets => Self::RxPackets,
        }
    }

    /// The packet count of the same direction.
    pub fn packets(self) -> Self {
        match self {
            Self::RxBytes | Self::RxPackets => Self::RxPackets,
            Self::TxBytes | Self::TxPackets => Self::TxPackets,
        }
    }

    pub fn is_bytes(self) -> bool {
        self != self.packets()
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub rx_bytes: u64,
    pub rx_packets: u64,
    pub tx_bytes: u64,
    pub tx_packets: u64,
}

impl Totals {
    pub fn try_from_fn<E>(mut count: impl FnMut(Quantity) -> Result<u64, E>) -> Result<Self, E> {
        Ok(Self {
            rx_bytes: count(Quantity::RxBytes)?,
            rx_packets: count(Quantity::RxPackets)?,
            tx_bytes: count(Quantity::TxBytes)?,
            tx_packets: count(Quantity::TxPackets)?,
        })
    }

    /// The movement since `earlier`, across a wrap. None if a count fell, as after a reset.
    pub fn since(&self, earlier: &Self) -> Option<Self> {
        let moved = |quantity| self[quantity].wrapping_sub(earlier[quantity]);
        let rise = |quantity| Some(moved(quantity)).filter(|moved| *moved <= u64::MAX / 2);
        Self::try_from_fn(|quantity| rise(quantity).ok_or(())).ok()
    }
}

impl Index<Quantity> for Totals {
    type Output = u64;

    fn index(&self, quantity: Quantity) -> &u64 {
        match quantity {
            Quantity::RxBytes => &self.rx_bytes,
            Quantity::RxPackets => &self.rx_packets,
            Quantity::TxBytes => &self.tx_bytes,
            Quantity::TxPackets => &self.tx_packets,
        }
    }
}
