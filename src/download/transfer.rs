//! Gets one file from the first mirror that has it right: the crate's only use of the network.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use super::catalog::Remote;
use crate::error::{At, Error, ErrorKind, Result};

pub struct Mirrors {
    agent: Agent,
    urls: Vec<String>,
}

/// A fault of the disk has the kind `Io`; no other mirror would mend it.
fn mirror_fault(reason: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Download, reason)
}

impl Mirrors {
    pub fn new(urls: Vec<String>, patience: Duration, proxy: Option<Proxy>) -> Self {
        // Each wait is limited, and not the whole, since a slow mirror may be the only one.
        let config = Agent::config_builder()
            .timeout_resolve(Some(patience))
            .timeout_connect(Some(patience))
            .timeout_per_write(Some(patience))
            .timeout_per_read(Some(patience))
            .proxy(proxy)
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .user_agent(concat!("mnist-overlay/", env!("CARGO_PKG_VERSION")));
        Self { agent: config.build().into(), urls }
    }

    /// Writes the checked file to `path`. `progress` gets its bytes so far, from 0 again for each mirror.
    pub fn get(&mut self, remote: &Remote, path: &Path, progress: &mut dyn FnMut(u64)) -> Result<()> {
        let mut faults = String::new();
        for at in 0..self.urls.len() {
            let url = format!("{}/{}", self.urls[at].trim_end_matches('/'), remote.name);
            match self.get_from(&url, remote, path, progress) {
                Err(fault) if fault.kind() == ErrorKind::Download => {
                    faults += &format!("\n  {}: {fault}", without_password(&url));
                }
                outcome => {
                    // The next file shouldn't wait again for a mirror that stalled.
                    self.urls.rotate_left(at);
                    return outcome;
                }
            }
        }
        let name = remote.name;
        Err(mirror_fault(format!(
            "no mirror delivered {name}; try again, or name a mirror of your own:{faults}"
        )))
    }

    fn get_from(&self, url: &str, remote: &Remote, path: &Path, progress: &mut dyn FnMut(u64)) -> Result<()> {
        let response = self.agent.get(url).call().map_err(mirror_fault)?;
        let mut body = response.into_body().into_reader();
        let mut file = File::create(path).at(path)?;
        let (mut hash, mut received, mut buffer) = (Sha256::new(), 0, vec![0; 256 << 10]);
        while let len @ 1.. = body.read(&mut buffer).map_err(mirror_fault)? {
            received += len as u64;
            if received > remote.size {
                return Err(mirror_fault(format!("it sent more than the {} bytes expected", remote.size)));
            }
            hash.update(&buffer[..len]);
            file.write_all(&buffer[..len]).at(path)?;
            progress(received);
        }
        if received < remote.size {
            return Err(mirror_fault(format!("it sent {received} of {} bytes", remote.size)));
        }
        let hash: String = hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        if hash != remote.sha256 {
            return Err(mirror_fault(format!("its SHA-256 is {hash} instead of {}", remote.sha256)));
        }
        Ok(())
    }
}

/// Errors end up in logs.
fn without_password(url: &str) -> String {
    match (url.split_once("://"), url.rsplit_once('@')) {
        (Some((scheme, _)), Some((_, rest))) => format!("{scheme}://{rest}"),
        _ => url.into(),
    }
}
