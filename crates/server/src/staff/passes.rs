//! What lets a browser in: a session, or a one-time link that sets an account's password.

use anyhow::Result;

use super::Account;
use crate::base::clock::{self, Millis};
use crate::db::{Db, sql};

pub async fn add_link(db: &Db, id: &str, account: &Account, lifetime: Millis) -> Result<()> {
    let add = sql!(
        "INSERT INTO passes (id, kind, account_id, expires_at) VALUES ($1, 'link', $2, $3)",
        id,
        &account.id,
        clock::now() + lifetime
    );
    db.write(vec![add]).await.map(drop)
}

/// Spends the link, stores the account's `password_hash`, and ends its sessions and other links. False if
/// the link is not valid.
pub async fn set_password(db: &Db, link_id: &str, account: &Account) -> Result<bool> {
    let spend = "DELETE FROM passes WHERE id = $1 AND kind = 'link' AND account_id = $2 AND expires_at > $3";
    db.write_durably(vec![
        sql!(spend, link_id, &account.id, clock::now()).or_abandon(),
        sql!("DELETE FROM passes WHERE account_id = $1", &account.id),
        sql!("DELETE FROM sign_in_attempts"),
        sql!("UPDATE accounts SET password_hash = $2 WHERE id = $1", &account.id, &account.password_hash),
    ])
    .await
}

/// False if the account has gone, or its password is no longer the one that was checked.
pub async fn add_session(db: &Db, id: &str, account: &Account, lifetime: Millis) -> Result<bool> {
    let now = clock::now();
    let add = sql!(
        "INSERT INTO passes (id, kind, account_id, expires_at)
         SELECT $1, 'session', id, $2 FROM accounts WHERE id = $3 AND password_hash = $4",
        id,
        now + lifetime,
        &account.id,
        &account.password_hash,
    );
    db.write(vec![sql!("DELETE FROM passes WHERE expires_at <= $1", now), add.or_abandon()]).await
}

pub async fn end_session(db: &Db, id: &str) -> Result<()> {
    db.write_durably(vec![sql!("DELETE FROM passes WHERE id = $1", id)]).await.map(drop)
}
