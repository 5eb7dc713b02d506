//! A throwaway certificate authority.

use std::path::PathBuf;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use tempfile::TempDir;

use crate::probe::TlsOptions;

pub const SERVER_NAME: &str = "collector.test";

/// A certificate and its key, as PEM.
pub struct Identity {
    pub cert: String,
    pub key: String,
}

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    folder: TempDir,
}

impl Authority {
    pub fn new(name: &str) -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, name);
        Self {
            issuer: CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap(),
            folder: TempDir::new().unwrap(),
        }
    }

    pub fn pem(&self) -> String {
        self.issuer.pem()
    }

    pub fn own_identity(&self) -> Identity {
        Identity {
            cert: self.pem(),
            key: self.issuer.key().serialize_pem(),
        }
    }

    pub fn issue(&self, name: &str) -> Identity {
        self.issue_until(name, 4000)
    }

    pub fn issue_until(&self, name: &str, year: i32) -> Identity {
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        params.not_after = rcgen::date_time_ymd(year, 1, 1);
        let key = KeyPair::generate().unwrap();
        Identity {
            cert: params.signed_by(&key, &self.issuer).unwrap().pem(),
            key: key.serialize_pem(),
        }
    }

    pub fn write(&self, name: &str, content: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        path
    }

    /// Options that trust this authority for [`SERVER_NAME`], and present `client` if there is one.
    pub fn options(&self, client: Option<Identity>) -> TlsOptions {
        TlsOptions {
            ca_cert: Some(self.write("ca.pem", &self.pem())),
            server_name: Some(SERVER_NAME.to_owned()),
            client_cert: client
                .as_ref()
                .map(|client| self.write("client.pem", &client.cert)),
            client_key: client
                .as_ref()
                .map(|client| self.write("client.key", &client.key)),
        }
    }
}
