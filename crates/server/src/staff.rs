//! The dashboard's password, its sessions and one-time links, and attempts to sign in.

use anyhow::Result;

use crate::base::clock::Millis;
use crate::db::{Db, Statement, sql};

pub async fn password_hash(db: &Db) -> Result<Option<String>> {
    Ok(db.row(sql!("SELECT password_hash FROM merchant")).await?.map(|(hash,)| hash))
}

/// Spends the link and ends every session and other link. False if the link is not valid.
pub async fn set_password(db: &Db, link: &str, hash: &str, now: Millis) -> Result<bool> {
    db.write_durably(vec![
        sql!("DELETE FROM passes WHERE id = $1 AND kind = 'link' AND expires_at > $2", link, now)
            .or_abandon(),
        sql!("DELETE FROM passes"),
        sql!("DELETE FROM sign_in_attempts"),
        sql!(
            "INSERT INTO merchant (id, password_hash) VALUES (1, $1)
             ON CONFLICT (id) DO UPDATE SET password_hash = $1",
            hash
        ),
    ])
    .await
}

pub async fn add_password_link(db: &Db, id: &str, expires_at: Millis) -> Result<()> {
    let add = sql!("INSERT INTO passes (id, kind, expires_at) VALUES ($1, 'link', $2)", id, expires_at);
    db.write(vec![add]).await.map(drop)
}

/// False if the password is no longer the one that was checked.
pub async fn add_session(db: &Db, id: &str, hash: &str, now: Millis, expires_at: Millis) -> Result<bool> {
    let add = sql!(
        "INSERT INTO passes (id, kind, expires_at) SELECT $1, 'session', $2 FROM merchant WHERE password_hash = $3",
        id,
        expires_at,
        hash,
    );
    db.write(vec![sql!("DELETE FROM passes WHERE expires_at <= $1", now), add.or_abandon()]).await
}

/// Whether this session or link is valid. Their ids are hashed for different purposes, so never meet.
pub async fn has_pass(db: &Db, id: &str, now: Millis) -> Result<bool> {
    let pass = sql!("SELECT id FROM passes WHERE id = $1 AND expires_at > $2", id, now);
    Ok(db.row::<(String,)>(pass).await?.is_some())
}

pub async fn end_session(db: &Db, id: &str) -> Result<()> {
    db.write_durably(vec![sql!("DELETE FROM passes WHERE id = $1", id)]).await.map(drop)
}

/// Counts an attempt against each source, unless one of them has used up its limit. A refused
/// attempt is not counted, so it never prolongs the wait.
pub async fn admit_sign_in(db: &Db, limits: &[(String, i64)], now: Millis, window: Millis) -> Result<bool> {
    let count = |(source, limit): &(String, i64)| -> Statement {
        sql!(
            "INSERT INTO sign_in_attempts (source, attempts, expires_at) VALUES ($1, 1, $2)
             ON CONFLICT (source) DO UPDATE SET attempts = sign_in_attempts.attempts + 1
             WHERE sign_in_attempts.attempts < $3",
            source,
            now + window,
            *limit,
        )
        .or_abandon()
    };
    let forget = sql!("DELETE FROM sign_in_attempts WHERE expires_at <= $1", now);
    db.write([forget].into_iter().chain(limits.iter().map(count)).collect()).await
}

/// Takes back an attempt that had the right password.
pub async fn forgive_sign_in(db: &Db, limits: &[(String, i64)]) -> Result<()> {
    let forgive = |(source, _): &(String, i64)| {
        sql!("UPDATE sign_in_attempts SET attempts = attempts - 1 WHERE source = $1", source)
    };
    db.write(limits.iter().map(forgive).collect()).await.map(drop)
}
