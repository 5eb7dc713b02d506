//! The simulator's controls, found by their symbols however the simulator was loaded.

use std::ffi::{CString, c_char, c_int, c_void};
use std::mem::transmute;
use std::ptr::NonNull;

use crate::doca::copy_text;
use crate::{Guarded, Linked, signatures};

const FACT_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub struct Simulator {
    marker: signatures::hil_sim_marker,
    hides_symbol: Option<signatures::hil_sim_hides_symbol>,
    set_traffic: Option<signatures::hil_sim_set_traffic>,
    stimulate: Option<signatures::hil_sim_stimulate>,
    witness: Option<signatures::hil_sim_witness>,
    card_fact: Option<signatures::hil_sim_card_fact>,
    read_file: Option<signatures::hil_sim_read_file>,
    run_tool: Option<signatures::hil_sim_run_tool>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the simulator refused {request} on {pci_address}")]
pub struct SimulatorError {
    pub request: String,
    pub pci_address: String,
}

impl Simulator {
    /// The marker alone makes a run simulated: a control that is absent just refuses every request.
    ///
    /// # Safety
    /// `resolve` must give the address of the function that it is asked for, in code that stays loaded.
    pub(crate) unsafe fn find(resolve: impl Fn(&str) -> Option<NonNull<c_void>>) -> Option<Self> {
        macro_rules! control {
            ($name:ident) => {
                // SAFETY: the caller guarantees the address, and `hil_sim.h` gives its type.
                resolve(stringify!($name)).map(|symbol| unsafe {
                    transmute::<NonNull<c_void>, signatures::$name>(symbol)
                })
            };
        }
        Some(Self {
            marker: control!(hil_sim_marker)?,
            hides_symbol: control!(hil_sim_hides_symbol),
            set_traffic: control!(hil_sim_set_traffic),
            stimulate: control!(hil_sim_stimulate),
            witness: control!(hil_sim_witness),
            card_fact: control!(hil_sim_card_fact),
            read_file: control!(hil_sim_read_file),
            run_tool: control!(hil_sim_run_tool),
        })
    }

    /// The controls alone, for a process that calls no DOCA function.
    pub fn linked(Linked(resolve): Linked) -> Option<Self> {
        // SAFETY: whoever made the `Linked` guarantees its addresses.
        unsafe { Self::find(resolve) }
    }

    /// Its release, cards, faults and quirks, in its own words.
    pub fn description(&self) -> String {
        // SAFETY: the marker takes nothing and gives a C string.
        unsafe { copy_text((self.marker)()) }.unwrap_or_default()
    }

    /// Whether the simulated release lacks a function that the simulator's library exports.
    pub fn hides(&self, function: &str) -> bool {
        let (Some(hides_symbol), Ok(name)) = (self.hides_symbol, CString::new(function)) else {
            return false;
        };
        // SAFETY: the name is a C string.
        unsafe { hides_symbol(name.as_ptr()) == 1 }
    }

    pub fn set_traffic(
        &self,
        pci_address: &str,
        rx_packets_per_s: u64,
        rx_frame_bytes: u32,
        tx_packets_per_s: u64,
        tx_frame_bytes: u32,
    ) -> Result<(), SimulatorError> {
        request(
            self.set_traffic,
            pci_address,
            "traffic",
            |set_traffic, port, _| {
                // SAFETY: the address is a C string.
                unsafe {
                    set_traffic(
                        port,
                        rx_packets_per_s,
                        rx_frame_bytes,
                        tx_packets_per_s,
                        tx_frame_bytes,
                    )
                }
            },
        )
    }

    pub fn stimulate(
        &self,
        pci_address: &str,
        stimulus: &str,
        amount: u64,
    ) -> Result<(), SimulatorError> {
        request(
            self.stimulate,
            pci_address,
            stimulus,
            |stimulate, port, stimulus| {
                // SAFETY: both are C strings.
                unsafe { stimulate(port, stimulus, amount) }
            },
        )
    }

    /// The true value of a quantity, untouched by faults.
    pub fn witness(&self, pci_address: &str, quantity: &str) -> Result<u64, SimulatorError> {
        let mut value = 0;
        request(
            self.witness,
            pci_address,
            quantity,
            |witness, port, quantity| {
                // SAFETY: both are C strings, and `value` outlives the call.
                unsafe { witness(port, quantity, &mut value) }
            },
        )?;
        Ok(value)
    }

    /// The keys are `part`, `serial`, `mode`, `firmware`, `driver`, `link` and `lab`.
    pub fn card_fact(&self, pci_address: &str, key: &str) -> Option<String> {
        let mut text = Guarded::new(FACT_BYTES);
        let answered = request(self.card_fact, pci_address, key, |card_fact, port, key| {
            // SAFETY: both are C strings, and the buffer has the stated size.
            unsafe { card_fact(port, key, text.as_mut_ptr(), FACT_BYTES) }
        });
        answered.ok().and_then(|()| text.text().ok())
    }

    /// What the kernel of the simulated machine has in that file.
    pub fn read_file(&self, path: &str) -> Option<Vec<u8>> {
        let (read_file, path) = (self.read_file?, CString::new(path).ok()?);
        let (mut bytes, mut length) = (vec![0; FACT_BYTES], 0);
        // SAFETY: the path is a C string, the buffer has the stated size, and `length` outlives the call.
        let code = unsafe { read_file(path.as_ptr(), bytes.as_mut_ptr(), FACT_BYTES, &mut length) };
        bytes.truncate(length);
        (code == 0).then_some(bytes)
    }

    /// Acts and prints as a program of the lab does, and gives its exit code. `command` is a JSON list.
    pub fn run_tool(&self, pci_address: &str, command: &str) -> Option<i32> {
        let (port, command) = (CString::new(pci_address).ok()?, CString::new(command).ok()?);
        // SAFETY: both are C strings.
        Some(unsafe { self.run_tool?(port.as_ptr(), command.as_ptr()) })
    }
}

fn request<F>(
    control: Option<F>,
    pci_address: &str,
    subject: &str,
    send: impl FnOnce(F, *const c_char, *const c_char) -> c_int,
) -> Result<(), SimulatorError> {
    let accepted = match (control, CString::new(pci_address), CString::new(subject)) {
        (Some(control), Ok(port), Ok(subject)) => {
            send(control, port.as_ptr(), subject.as_ptr()) == 0
        }
        _ => false,
    };
    accepted.then_some(()).ok_or_else(|| SimulatorError {
        request: subject.to_owned(),
        pci_address: pci_address.to_owned(),
    })
}
