//! The NetFlow exporter, of which a process has one.

mod packet;

use std::net::{Ipv4Addr, UdpSocket};
use std::sync::{Mutex, MutexGuard};

use doca_hil_ffi::sys;

use self::packet::Encoder;
pub use self::packet::{FlowField, Template};
use super::faults::{lifecycle, netflow as fault};
use super::outputs::Destinations;
use super::schema::{Description, Started};
use super::settings::{DEFAULT_BUF_SIZE, Settings, Text};
use super::stream::{Origin, Stream};
use super::{in_order, lock, quirks};
use crate::abi::{Answer, require};
use crate::catalogue::crash;

/// Packets travel in pages as opaque events of this application.
pub const APP_ID: [u8; 16] = 0x9910c128_3961_47e6_be6c_715a0f03add6_u128.to_be_bytes();
const SHORT_SEND: usize = 17;

pub struct Config {
    pub settings: Settings,
    pub collector: Option<Text>,
    pub port: u16,
    pub max_packet_size: Option<u16>,
    pub id: Text,
    pub tag: Text,
    source_id: u16,
}

#[derive(Default)]
pub struct Netflow {
    /// Present from init to destroy.
    pub config: Option<Config>,
    running: Option<(Encoder, Stream)>,
    was_destroyed: bool,
    has_given_up: bool,
}

pub fn instance() -> MutexGuard<'static, Netflow> {
    static INSTANCE: Mutex<Netflow> = Mutex::new(Netflow {
        config: None,
        running: None,
        was_destroyed: false,
        has_given_up: false,
    });
    lock(&INSTANCE)
}

impl Netflow {
    pub fn init(&mut self, source_id: u16) -> Answer {
        if self.config.is_some() {
            return in_order(
                lifecycle::NETFLOW_SECOND_INIT_ACCEPTED.active(),
                "NetFlow is initialised",
            );
        }
        in_order(
            !(self.was_destroyed && lifecycle::NETFLOW_INIT_AFTER_DESTROY_REFUSED.active()),
            "NetFlow was initialised",
        )?;
        self.config = Some(Config {
            settings: Settings::default(),
            collector: None,
            port: sys::DOCA_NETFLOW_DEFAULT_PORT as u16,
            max_packet_size: None,
            id: "netflow".into(),
            tag: "netflow".into(),
            source_id,
        });
        Ok(())
    }

    /// The defaults until init.
    pub fn settings(&self) -> Settings {
        self.config
            .as_ref()
            .map(|config| config.settings.clone())
            .unwrap_or_default()
    }

    pub fn start(&mut self) -> Answer {
        let Some(config) = &self.config else {
            return in_order(
                lifecycle::NETFLOW_START_BEFORE_INIT_ACCEPTED.active(),
                "NetFlow is not initialised",
            );
        };
        if self.running.is_some() {
            require(
                !lifecycle::NETFLOW_SECOND_START_WRONG_CODE.active(),
                sys::DOCA_ERROR_INITIALIZATION,
                "NetFlow is started",
            )?;
            return in_order(
                lifecycle::NETFLOW_SECOND_START_ACCEPTED.active(),
                "NetFlow is started",
            );
        }
        if lifecycle::NETFLOW_LEAKS_SOCKET.active() {
            std::mem::forget(std::os::unix::net::UnixDatagram::unbound());
        }
        let mut settings = config.settings.clone();
        settings.file_write &= !fault::FILE_WRITE_IGNORED.active();
        if fault::BUFFER_SIZE_IGNORED.active() {
            settings.buf_size = DEFAULT_BUF_SIZE;
        }
        let netflow = config
            .collector
            .as_ref()
            .map(|host| (host.lossy(), config.port));
        let description = Description {
            name: "netflow".into(),
            types: Vec::new(),
        };
        let schema = Started::new(
            description,
            settings,
            &Destinations {
                netflow,
                ..Destinations::default()
            },
        )?;
        let stream = Stream::open(
            schema,
            Origin {
                id: config.id.lossy(),
                tag: config.tag.lossy(),
            },
        );
        self.running = Some((
            Encoder::new(config.source_id, config.max_packet_size),
            stream,
        ));
        Ok(())
    }

    /// Returns the count to report. `records` reads the caller's, given their size; a send may be
    /// short only if the caller `can_resume`.
    pub fn send<'a>(
        &mut self,
        template: Option<&Template>,
        can_resume: bool,
        records: impl FnOnce(usize) -> Answer<Vec<&'a [u8]>>,
    ) -> Answer<usize> {
        let Some((encoder, stream)) = &mut self.running else {
            require(
                self.config.is_none() || !lifecycle::NETFLOW_EARLY_SEND_WRONG_CODE.active(),
                sys::DOCA_ERROR_UNKNOWN,
                "NetFlow is not started",
            )?;
            let accepted = match self.config {
                Some(_) if quirks::NETFLOW_SEND_BEFORE_START_ACCEPTED.active() => true,
                Some(_) if quirks::MISUSE_REFUSED.active() => false,
                Some(_) => crash(),
                None => lifecycle::NETFLOW_SEND_BEFORE_INIT_ACCEPTED.active(),
            };
            return in_order(accepted, "NetFlow is not started").map(|()| 0);
        };
        let template = crate::abi::present(template)?;
        require(
            template.fits_a_datagram(),
            sys::DOCA_ERROR_NO_MEMORY,
            "the template is empty or too large for a packet",
        )?;
        let mut records = records(template.record_size())?;
        if can_resume && quirks::NETFLOW_SHORT_SENDS.active() {
            records.truncate(SHORT_SEND);
        }
        let most = if fault::LARGE_BATCH_CUT_SHORT.active() {
            1024
        } else {
            usize::MAX
        };
        let packets = encoder.encode(template, &records[..records.len().min(most)]);
        for packet in packets
            .iter()
            .filter(|_| !self.has_given_up && !fault::DROPS_RARE_PACKET.one_in(6))
        {
            stream.push_opaque(&APP_ID, [0, 0], packet);
        }
        if quirks::NETFLOW_UNBUFFERED.active() {
            stream.flush();
        }
        Ok(if fault::SENT_COUNTS_PACKETS.active() {
            packets.len()
        } else {
            records.len()
        })
    }

    pub fn flush(&mut self) -> Answer {
        let Some((encoder, stream)) = &mut self.running else {
            if self.config.is_some() && lifecycle::NETFLOW_FLUSH_BEFORE_START_CRASHES.active() {
                crash();
            }
            return in_order(
                lifecycle::NETFLOW_FLUSH_BEFORE_START_ACCEPTED.active(),
                "NetFlow is not started",
            );
        };
        if !fault::FLUSH_DOES_NOTHING.active() {
            stream.flush_on_request();
        }
        encoder.flushed();
        let is_unheard =
            |config: &Config| UdpSocket::bind((Ipv4Addr::LOCALHOST, config.port)).is_ok();
        self.has_given_up |=
            quirks::NETFLOW_GIVES_UP.active() && self.config.as_ref().is_some_and(is_unheard);
        Ok(())
    }

    pub fn destroy(&mut self) {
        if self.config.is_none()
            && self.was_destroyed
            && lifecycle::NETFLOW_SECOND_DESTROY_CRASHES.active()
        {
            crash();
        }
        if let Some((_, stream)) = self
            .running
            .as_mut()
            .filter(|_| fault::DESTROY_DISCARDS_BUFFER.active())
        {
            stream.discard();
        }
        *self = Self {
            was_destroyed: self.was_destroyed || self.config.is_some(),
            ..Self::default()
        };
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn calls_keep_their_order_and_destroy_delivers() {
        let collector = UdpSocket::bind("127.0.0.1:0").unwrap();
        collector
            .set_read_timeout(Some(Duration::from_secs(30)))
            .unwrap();
        let template = Template {
            fields: vec![FlowField { id: 8, length: 4 }],
        };
        let send =
            |netflow: &mut Netflow| netflow.send(Some(&template), true, |_| Ok(vec![b"flow"]));
        let mut netflow = Netflow::default();
        assert_eq!(netflow.start().unwrap_err().code, sys::DOCA_ERROR_BAD_STATE);
        assert_eq!(
            send(&mut netflow).unwrap_err().code,
            sys::DOCA_ERROR_BAD_STATE
        );
        netflow.init(1).unwrap();
        assert_eq!(netflow.init(1).unwrap_err().code, sys::DOCA_ERROR_BAD_STATE);
        let config = netflow.config.as_mut().unwrap();
        (config.collector, config.port) = (
            Some("127.0.0.1".into()),
            collector.local_addr().unwrap().port(),
        );
        netflow.start().unwrap();
        assert_eq!(send(&mut netflow), Ok(1));
        netflow.destroy();
        let mut datagram = [0; 100];
        let length = collector.recv(&mut datagram).unwrap();
        assert!(datagram[..length].ends_with(b"flow"));
        assert_eq!(netflow.init(2), Ok(()));
    }
}
