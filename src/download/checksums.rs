//! Tells whether a stored file still has the bytes that it was unpacked to.
//!
//! The catalog has the SHA-256 of most. Any other gets a hidden record beside it when it is stored.

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::catalog::Remote;
use crate::error::Result;
use crate::staging::Staging;

pub fn hex(hash: &[u8]) -> String {
    hash.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn record_name(name: &str) -> String {
    format!(".{name}.checksum")
}

impl Remote<'_> {
    /// Whether the file `name` has the right `bytes`. `None` if neither the catalog nor a record knows it.
    pub fn is_intact(&self, folder: &Path, name: &str, bytes: &[u8]) -> Option<bool> {
        let record = fs::read(folder.join(record_name(name))).ok();
        (record.is_some() || self.unpacked.iter().any(|known| known.0 == name)).then(|| {
            let hash = hex(&Sha256::digest(bytes));
            self.unpacked.contains(&(name, &hash)) || record == Some(self.record(&hash).into_bytes())
        })
    }

    /// Notes that these are the right `bytes` for the file `name`, unless that is known.
    pub fn remember(&self, staging: &Staging, name: &str, bytes: &[u8]) -> Result<()> {
        let hash = hex(&Sha256::digest(bytes));
        if self.unpacked.contains(&(name, &hash)) {
            return Ok(());
        }
        staging.replace(&record_name(name), self.record(&hash).as_bytes())
    }

    /// It names the download too, since other datasets have files of the same names.
    fn record(&self, hash: &str) -> String {
        format!("SHA-256 {hash}, unpacked from {}\n", self.sha256)
    }
}
