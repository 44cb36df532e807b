//! The master key and what is made with it: encrypted secrets and keyed hashes.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{KeyInit, XChaCha20Poly1305};
use hmac::{Hmac, Mac};
use secrecy::{ExposeSecret, SecretString};
use sha2::Sha256;
use webnav_db::{make_private_folder, sync_folder};

use super::Config;

pub const MASTER_KEY_FILE: &str = "master.key";
const MIN_MASTER_KEY_CHARS: usize = 32;
const NONCE_BYTES: usize = 24;

#[derive(Clone)]
pub struct Keys {
    hasher: Hmac<Sha256>,
    cipher: XChaCha20Poly1305,
}

impl Keys {
    /// From `WEBNAV_MASTER_KEY` or the data folder. None if neither has one.
    pub fn find(config: &Config) -> Result<Option<Self>> {
        if let Some(key) = &config.master_key {
            return Self::new(key).map(Some);
        }
        ensure!(
            config.database_url.is_none(),
            "PostgreSQL needs WEBNAV_MASTER_KEY, the same on every server: `openssl rand -hex 32` makes one"
        );
        let file = config.data_dir.join(MASTER_KEY_FILE);
        let read = match std::fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(Into::into).and_then(|key| Self::new(&key.into())),
        };
        read.map(Some).with_context(|| format!("cannot use {}", file.display()))
    }

    /// Makes a key in the data folder. Its file appears whole or not at all, and only its owner can read it.
    pub fn generate(config: &Config) -> Result<Self> {
        let file = config.data_dir.join(MASTER_KEY_FILE);
        let key = write_new_key(&file).with_context(|| format!("cannot write {}", file.display()))?;
        Self::new(&key.into())
    }

    fn new(master: &SecretString) -> Result<Self> {
        let master = master.expose_secret().trim();
        ensure!(
            master.len() >= MIN_MASTER_KEY_CHARS,
            "the master key needs at least {MIN_MASTER_KEY_CHARS} characters: `openssl rand -hex 32` makes one"
        );
        let hasher = Hmac::new_from_slice(master.as_bytes())?;
        let cipher = XChaCha20Poly1305::new(&digest(&hasher, "encryption", &[]).into());
        Ok(Self { hasher, cipher })
    }

    /// A keyed hash. Hashes made for one `purpose` say nothing about another's.
    pub fn hash(&self, purpose: &str, parts: &[&str]) -> String {
        URL_SAFE_NO_PAD.encode(&digest(&self.hasher, purpose, parts)[..18])
    }

    pub fn encrypt(&self, plain: &[u8]) -> String {
        let nonce = random_bytes::<NONCE_BYTES>();
        let sealed = self.cipher.encrypt(&nonce.into(), plain).expect("secrets are far below the size limit");
        URL_SAFE_NO_PAD.encode([&nonce[..], &sealed].concat())
    }

    pub fn decrypt(&self, stored: &str) -> Result<Vec<u8>> {
        let bytes = URL_SAFE_NO_PAD.decode(stored)?;
        let (nonce, sealed) =
            bytes.split_first_chunk::<NONCE_BYTES>().context("a stored secret is cut short")?;
        let plain = self.cipher.decrypt(&(*nonce).into(), sealed).ok();
        plain.context("the master key is not the one that this database was written with")
    }
}

fn digest(hasher: &Hmac<Sha256>, purpose: &str, parts: &[&str]) -> [u8; 32] {
    let mut hasher = hasher.clone();
    for part in [purpose].iter().chain(parts) {
        hasher.update(&(part.len() as u64).to_be_bytes());
        hasher.update(part.as_bytes());
    }
    hasher.finalize().into_bytes().into()
}

/// Writes a random key that only this user can read. It never replaces a file.
pub fn write_new_key(file: &Path) -> std::io::Result<String> {
    let (key, folder) = (URL_SAFE_NO_PAD.encode(random_bytes::<32>()), file.parent().unwrap_or(file));
    make_private_folder(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    writeln!(draft, "{key}")?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(file)?;
    sync_folder(folder)?;
    Ok(key)
}

pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a random source");
    bytes
}

/// 144 random bits, safe in a URL or a header.
pub fn random_id() -> String {
    URL_SAFE_NO_PAD.encode(random_bytes::<18>())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(letter: &str) -> Keys {
        Keys::new(&letter.repeat(32).into()).unwrap()
    }

    #[test]
    fn only_the_same_master_key_opens_a_secret() {
        let stored = keys("a").encrypt(b"Bearer 1");
        assert_eq!(keys("a").decrypt(&stored).unwrap(), b"Bearer 1");
        assert!(keys("b").decrypt(&stored).unwrap_err().to_string().contains("master key"));
    }

    #[test]
    fn a_hash_depends_on_key_purpose_and_where_the_parts_divide() {
        let hash = keys("a").hash("p", &["ab", "c"]);
        assert_eq!(hash, keys("a").hash("p", &["ab", "c"]));
        for other in [
            keys("b").hash("p", &["ab", "c"]),
            keys("a").hash("q", &["ab", "c"]),
            keys("a").hash("p", &["a", "bc"]),
        ] {
            assert_ne!(hash, other);
        }
    }
}
