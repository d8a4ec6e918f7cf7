//! Gets one file from the first mirror that has it right: the crate's only use of the network.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use super::catalog::Remote;
use super::checksums::hex;
use crate::error::{At, Error, ErrorKind, Result};

/// In bytes a second. Below this a mirror makes way for those not tried yet, and is asked again if they fail.
const SLOW: f64 = 20_000.0;
/// Below this a mirror is given up, even if it is the last.
const TRICKLE: f64 = 1000.0;

pub struct Mirrors {
    agent: Agent,
    urls: Vec<String>,
    patience: Duration,
}

/// Why a mirror didn't deliver.
enum Fault {
    /// It sent only this many bytes a second.
    Slow(f64),
    Mirror(Error),
    /// No other mirror would mend this.
    Disk(Error),
}

impl Fault {
    fn wrong(reason: String) -> Self {
        Self::Mirror(Error::new(ErrorKind::Download, reason))
    }

    fn network(cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Mirror(Error::new(ErrorKind::Download, &cause).caused_by(cause))
    }
}

impl Mirrors {
    pub fn new(urls: Vec<String>, patience: Duration, proxy: Option<Proxy>) -> Self {
        // Each wait is limited, and not the whole, since a slow mirror may be the only one.
        let config = Agent::config_builder()
            .timeout_resolve(Some(patience))
            .timeout_connect(Some(patience))
            .timeout_recv_response(Some(patience))
            .timeout_per_write(Some(patience))
            .timeout_per_read(Some(patience))
            .proxy(proxy)
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
            .user_agent(concat!("mnist-overlay/", env!("CARGO_PKG_VERSION")));
        Self { agent: config.build().into(), urls, patience }
    }

    /// Writes the checked file to `path`. `progress` gets its bytes so far, from 0 again for each mirror.
    pub fn get(&mut self, remote: &Remote, path: &Path, progress: &mut dyn FnMut(u64)) -> Result<()> {
        // Each mirror, and whether this is its second turn.
        let mut turns: VecDeque<_> = (0..self.urls.len()).map(|at| (at, false)).collect();
        let (mut faults, mut last) = (String::new(), None);
        while let Some((at, is_second)) = turns.pop_front() {
            let url = format!("{}/{}", self.urls[at].trim_end_matches('/'), remote.name);
            let least_rate = if is_second || turns.iter().all(|turn| turn.1) { TRICKLE } else { SLOW };
            let fault = match self.get_from(&url, remote, path, least_rate, progress) {
                Ok(()) => {
                    // The next file shouldn't wait again for a mirror that stalled.
                    self.urls.rotate_left(at);
                    return Ok(());
                }
                Err(Fault::Disk(error)) => return Err(error),
                Err(Fault::Mirror(error)) => error,
                Err(Fault::Slow(rate)) if rate >= TRICKLE => {
                    turns.push_back((at, true));
                    continue;
                }
                Err(Fault::Slow(rate)) => {
                    Error::new(ErrorKind::Download, format!("timeout: it sent only {rate:.1} bytes a second"))
                }
            };
            faults += &format!("\n  {}: {fault}", self.route(&url));
            last = Some(fault);
        }
        let name = remote.name;
        let message = format!("no mirror delivered {name}; try again, or name a mirror of your own:{faults}");
        Err(last.into_iter().fold(Error::new(ErrorKind::Download, message), Error::caused_by))
    }

    fn get_from(
        &self,
        url: &str,
        remote: &Remote,
        path: &Path,
        least_rate: f64,
        progress: &mut dyn FnMut(u64),
    ) -> Result<(), Fault> {
        let response = self.agent.get(url).call().map_err(Fault::network)?;
        let pieces = read_on_a_thread(response.into_body().into_reader()).map_err(Fault::network)?;
        let mut file = File::create(path).at(path).map_err(Fault::Disk)?;
        let (mut hash, mut received) = (Sha256::new(), 0);
        // The rate is judged anew after each stretch of waiting. Time spent on the disk doesn't count.
        let (mut waited, mut received_before) = (Duration::ZERO, 0);
        loop {
            let asked = Instant::now();
            let piece = match pieces.recv_timeout(self.patience - waited) {
                Ok(piece) => piece.map_err(Fault::network)?,
                Err(RecvTimeoutError::Timeout) => Vec::new(),
                Err(RecvTimeoutError::Disconnected) => break,
            };
            waited += asked.elapsed();
            received += piece.len() as u64;
            if received > remote.size {
                return Err(Fault::wrong(format!("it sent more than the {} bytes expected", remote.size)));
            }
            if waited >= self.patience {
                let rate = (received - received_before) as f64 / waited.as_secs_f64();
                if rate < least_rate {
                    return Err(Fault::Slow(rate));
                }
                (waited, received_before) = (Duration::ZERO, received);
            }
            hash.update(&piece);
            file.write_all(&piece).at(path).map_err(Fault::Disk)?;
            progress(received);
        }
        if received < remote.size {
            return Err(Fault::wrong(format!("it sent {received} of {} bytes", remote.size)));
        }
        let hash = hex(&hash.finalize());
        if hash != remote.sha256 {
            return Err(Fault::wrong(format!("its SHA-256 is {hash} instead of {}", remote.sha256)));
        }
        Ok(())
    }

    /// The address for a message, with the proxy if one was used, as that may be at fault.
    fn route(&self, url: &str) -> String {
        let is_used = |proxy: &&Proxy| url.parse().is_ok_and(|uri| !proxy.is_no_proxy(&uri));
        let url = without_password(url);
        match self.agent.config().proxy().filter(is_used) {
            Some(proxy) => format!("{url} through the proxy {}:{}", proxy.host(), proxy.port()),
            None => url,
        }
    }
}

/// One read can take hours: TLS yields nothing until it has a whole record, and each byte of that
/// restarts the socket's timeout. So the reads get a thread, which ends once nobody listens.
fn read_on_a_thread(mut body: impl Read + Send + 'static) -> io::Result<Receiver<io::Result<Vec<u8>>>> {
    let (send, pieces) = mpsc::sync_channel(4);
    thread::Builder::new().spawn(move || {
        let mut buffer = vec![0; 256 << 10];
        loop {
            let piece = body.read(&mut buffer).map(|len| buffer[..len].to_vec());
            let is_last = !piece.as_ref().is_ok_and(|piece| !piece.is_empty());
            if send.send(piece).is_err() || is_last {
                return;
            }
        }
    })?;
    Ok(pieces)
}

/// Errors end up in logs.
fn without_password(url: &str) -> String {
    match (url.split_once("://"), url.rsplit_once('@')) {
        (Some((scheme, _)), Some((_, rest))) => format!("{scheme}://{rest}"),
        _ => url.into(),
    }
}
