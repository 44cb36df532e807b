//! Hashing and checking passwords.

use anyhow::{Result, anyhow};
use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use tokio::sync::Semaphore;
use unicode_normalization::UnicodeNormalization;

use super::form::FormValues;
use crate::base::random_bytes;
use crate::staff::Account;

pub const CHARS: std::ops::RangeInclusive<usize> = 10..=1000;

/// A hash takes 19 MB and a core, which shoppers need more.
static HASHING: Semaphore = Semaphore::const_new(1);

/// Normalises the form's password, because keyboards spell the same characters in different ways.
pub fn typed(form: &FormValues) -> String {
    form.get("password").chars().take(4 * CHARS.end()).nfkc().collect()
}

pub async fn hash(password: String) -> Result<String> {
    let hash =
        with_argon2(move |argon2| argon2.hash_password_with_salt(password.as_bytes(), &random_bytes::<16>()));
    Ok(hash.await?.map_err(|error| anyhow!("cannot hash the password: {error}"))?.to_string())
}

/// Takes as long without an account as with one, so that the time does not tell who has one.
pub async fn opens(account: Option<&Account>, password: String) -> Result<bool> {
    let Some(account) = account else { return hash(password).await.map(|_| false) };
    let stored = PasswordHash::new(&account.password_hash)
        .map_err(|error| anyhow!("the stored password is damaged: {error}"))?;
    Ok(with_argon2(move |argon2| argon2.verify_password(password.as_bytes(), &stored)).await?.is_ok())
}

async fn with_argon2<T: Send + 'static>(work: impl FnOnce(Argon2) -> T + Send + 'static) -> Result<T> {
    let turn = HASHING.acquire().await?;
    let work = move || {
        let _turn = turn;
        work(Argon2::default())
    };
    Ok(tokio::task::spawn_blocking(work).await?)
}
