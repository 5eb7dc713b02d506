//! An optical module, at the offsets that 3.4 gives its two structs.

use crate::card::Port;
use crate::catalogue::conditions;
use crate::reader::phy::fields::Fields;
use crate::reader::phy::link::LANES;

pub const MODULE_BYTES: usize = 452;
pub const MONITORING_BYTES: usize = 272;
pub const WAVELENGTH_NM: u16 = 850;
pub const LENGTH_M: f32 = 3.0;
/// How far each lane lies below the first.
const LANES_BELOW: [f32; LANES] = [0.0, 0.5, 1.25, 0.75];

const CONFIGURATION_SUCCEEDED: u32 = 1;
const QSFP_CMIS: u32 = 7;
const OPTICAL_MODULE: u32 = 2;
const MODULE_READY: u32 = 3;
const DATA_PATH_ACTIVATED: u32 = 4;

/// A reading, and its limits as low and high.
pub struct Monitored {
    value: f32,
    warning: [f32; 2],
    alarm: [f32; 2],
}

const CELSIUS: Monitored = Monitored {
    value: 45.0,
    warning: [0.0, 70.0],
    alarm: [-5.0, 75.0],
};
pub const MILLIVOLTS: Monitored = Monitored {
    value: 3300.0,
    warning: [3135.0, 3465.0],
    alarm: [2970.0, 3630.0],
};
pub const BIAS_MILLIAMPS: Monitored = Monitored {
    value: 7.5,
    warning: [4.0, 10.0],
    alarm: [3.0, 11.0],
};
const RX_DBM: Monitored = Monitored {
    value: -1.5,
    warning: [-8.0, 4.0],
    alarm: [-11.0, 6.0],
};
pub const TX_DBM: Monitored = Monitored {
    value: 0.5,
    warning: [-6.0, 4.0],
    alarm: [-9.0, 6.0],
};

pub fn celsius(port: &Port) -> Monitored {
    let value = if port.suffers(&conditions::HOT_MODULE) {
        72.0
    } else {
        CELSIUS.value
    };
    Monitored { value, ..CELSIUS }
}

pub fn rx_dbm(port: &Port) -> Monitored {
    let value = if port.suffers(&conditions::DIM_LIGHT) {
        -13.0
    } else {
        RX_DBM.value
    };
    Monitored { value, ..RX_DBM }
}

impl Monitored {
    /// As `mlxlink` shows it.
    pub fn text(&self, lanes: usize) -> String {
        let [low, high] = self.alarm;
        format!(
            "{} [{low}..{high}]",
            self.lanes().map(|it| it.to_string())[..lanes].join(",")
        )
    }

    fn lanes(&self) -> [f32; LANES] {
        LANES_BELOW.map(|below| self.value - below)
    }

    /// In the order of the monitoring struct.
    fn limits(&self) -> [f32; 4] {
        [
            self.warning[1],
            self.warning[0],
            self.alarm[1],
            self.alarm[0],
        ]
    }

    /// As 16-bit numbers: the value, then `limits`.
    fn whole(&self, limits: &[f32]) -> Vec<u8> {
        let numbers = [&[self.value], limits].concat().into_iter();
        numbers
            .flat_map(|number| (number as i16).to_ne_bytes())
            .collect()
    }

    /// As floats: the value for each of eight lanes, then `limits`.
    fn per_lane(&self, limits: &[f32]) -> Vec<u8> {
        let mut lanes = [0.0; 8];
        lanes[..LANES].copy_from_slice(&self.lanes());
        let numbers = [&lanes, limits].concat().into_iter();
        numbers.flat_map(f32::to_ne_bytes).collect()
    }
}

/// The maker, the part, the serial number and the revision.
pub fn texts(port: &Port) -> [String; 4] {
    let serial = format!("SIM{:012X}", port.mac_address());
    ["doca-hil", "SIM-OPTIC", &serial, "A1"].map(String::from)
}

/// All of the module info after its protocol.
pub fn optical_module(port: &Port) -> Fields {
    let mut fields = Fields::new(MODULE_BYTES);
    fields.u32(12, CONFIGURATION_SUCCEEDED);
    for (offset, text) in [20, 37, 54, 71].into_iter().zip(texts(port)) {
        fields.bytes(offset, format!("{text}\0").as_bytes());
    }
    // The year, the month, the day and the lot.
    fields.bytes(88, &[25, 1, 15, b'0', b'1']);
    fields.u32(108, QSFP_CMIS);
    fields.u32(112, OPTICAL_MODULE);
    fields.u32(116, LENGTH_M.to_bits());
    // Monitoring is supported.
    fields.bytes(148, &[1]);
    for (offset, reading) in [(150, celsius(port)), (156, MILLIVOLTS)] {
        fields.bytes(offset, &reading.whole(&reading.alarm));
    }
    for (offset, reading) in [(172, BIAS_MILLIAMPS), (212, rx_dbm(port)), (252, TX_DBM)] {
        fields.bytes(offset, &reading.per_lane(&reading.alarm));
    }
    fields.bytes(300, &WAVELENGTH_NM.to_ne_bytes());
    fields.u32(404, MODULE_READY);
    (0..LANES).for_each(|lane| fields.u32(408 + 4 * lane, DATA_PATH_ACTIVATED));
    fields
}

/// All of the monitoring struct after its number of lanes. No flag is raised.
pub fn readings_with_limits(port: &Port) -> Fields {
    let mut fields = Fields::new(MONITORING_BYTES);
    for (offset, reading) in [(2, celsius(port)), (16, MILLIVOLTS)] {
        fields.bytes(offset, &reading.whole(&reading.limits()));
    }
    for (offset, reading) in [(32, rx_dbm(port)), (112, TX_DBM), (192, BIAS_MILLIAMPS)] {
        fields.bytes(offset, &reading.per_lane(&reading.limits()));
    }
    fields
}
