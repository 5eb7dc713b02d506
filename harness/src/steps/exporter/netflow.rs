//! NetFlow for cases that judge its calls and not its packets.

use std::net::{Ipv4Addr, UdpSocket};
use std::ops::Deref;
use std::path::PathBuf;

use super::{Netflow, NetflowField, Template, new_data_root, path_text};
use crate::ffi::sys;
use crate::{Call, Dut, Outcome, legal};

/// NetFlow with a collector that is a socket of our own, which nobody reads.
pub struct LoopbackNetflow {
    netflow: Netflow,
    collector: UdpSocket,
    root: PathBuf,
}

impl Deref for LoopbackNetflow {
    type Target = Netflow;

    fn deref(&self) -> &Netflow {
        &self.netflow
    }
}

impl LoopbackNetflow {
    pub const SOURCE_ID: u16 = 7;

    /// NetFlow is not initialised yet.
    pub fn new(dut: &Dut) -> Outcome<Self> {
        Ok(Self {
            collector: UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?,
            root: new_data_root(dut)?,
            netflow: dut.exporter()?.netflow(),
        })
    }

    /// Initialises it, and replaces the default collector and data root, which are not ours.
    pub fn prepare(&self) -> Outcome {
        legal(self.init(Self::SOURCE_ID))?;
        self.configure()
    }

    pub fn configure(&self) -> Outcome {
        let collector = self.collector.local_addr()?;
        legal(self.set_collector_addr(&collector.ip().to_string()))?;
        legal(self.set_collector_port(collector.port()))?;
        legal(self.set_buf_data_root(path_text(&self.root)?))?;
        legal(self.source_set_id("hil"))?;
        legal(self.source_set_tag("hil"))
    }

    pub fn launch(&self) -> Outcome {
        self.prepare()?;
        legal(self.start())
    }

    /// A four-byte packet count.
    pub fn field(&self) -> Outcome<NetflowField> {
        let field = legal(self.field_create())?;
        legal(field.set_type(sys::DOCA_TELEMETRY_EXPORTER_NETFLOW_IN_PKTS as u16))?;
        legal(field.set_len(4))?;
        Ok(field)
    }

    /// It has that one field.
    pub fn template(&self) -> Outcome<Template> {
        let template = legal(self.template_create())?;
        legal(template.add_field(&self.field()?))?;
        Ok(template)
    }

    pub fn send_one(&self, template: &Template) -> Call<usize> {
        self.send(template, &[1u32.to_be_bytes()])
    }
}
