//! The accounts of owners and staff.

use anyhow::{Result, ensure};

use crate::base::clock::{self, Millis};
use crate::base::random_id;
use crate::db::{Db, Statement, named, sql};

named! {
    Role {
        /// Has every site, secret and setting, and manages the accounts.
        Owner = "owner",
        /// Has the inbox and the conversations of chosen sites.
        Staff = "staff",
    }
}

#[derive(Clone)]
pub struct Account {
    pub id: String,
    /// Shoppers see it beside a reply.
    pub name: String,
    /// What the person signs in with. Only the first owner can be without one.
    pub email: String,
    pub role: Role,
    /// Empty until the account's link has been used.
    pub password_hash: String,
    /// The sites of a member of staff.
    pub site_ids: Vec<String>,
    created_at: Millis,
}

impl Account {
    pub fn new() -> Self {
        let (name, email, password_hash, site_ids) = Default::default();
        let (id, role, created_at) = (random_id(), Role::Staff, clock::now());
        Self { id, name, email, role, password_hash, site_ids, created_at }
    }

    pub fn is_owner(&self) -> bool {
        self.role == Role::Owner
    }

    pub fn has_password(&self) -> bool {
        !self.password_hash.is_empty()
    }

    pub fn may_open(&self, site_id: &str) -> bool {
        self.is_owner() || self.site_ids.iter().any(|id| id == site_id)
    }

    /// What colleagues call this person.
    pub fn label(&self) -> &str {
        if self.name.is_empty() { "Owner" } else { &self.name }
    }
}

macro_rules! accounts_where {
    ($condition:literal $(, $argument:expr)*) => {
        sql!(
            concat!(
                "SELECT id, name, email, role, password_hash, created_at,
                    COALESCE((SELECT STRING_AGG(site_id, ' ') FROM account_sites WHERE account_id = accounts.id), '')
                 FROM accounts WHERE ",
                $condition,
                " ORDER BY created_at, id"
            )
            $(, $argument)*
        )
    };
}

async fn read(db: &Db, query: Statement) -> Result<Vec<Account>> {
    let rows = db.rows::<(String, String, String, String, String, i64, String)>(query).await?;
    let account =
        |(id, name, email, role, password_hash, created_at, sites): (_, _, _, String, _, _, String)| {
            let site_ids = sites.split_whitespace().map(str::to_owned).collect();
            Ok(Account { id, name, email, role: role.parse()?, password_hash, site_ids, created_at })
        };
    rows.into_iter().map(account).collect()
}

/// Oldest first.
pub async fn all(db: &Db) -> Result<Vec<Account>> {
    read(db, accounts_where!("TRUE")).await
}

pub async fn find(db: &Db, id: &str) -> Result<Option<Account>> {
    Ok(read(db, accounts_where!("id = $1", id)).await?.pop())
}

pub async fn with_email(db: &Db, email: &str) -> Result<Option<Account>> {
    Ok(read(db, accounts_where!("email = $1", email)).await?.pop())
}

/// Whose valid session or link this is. Their ids are hashed for different purposes, so they never meet.
pub async fn holding(db: &Db, pass_id: &str) -> Result<Option<Account>> {
    let query = accounts_where!(
        "id = (SELECT account_id FROM passes WHERE passes.id = $1 AND expires_at > $2)",
        pass_id,
        clock::now()
    );
    Ok(read(db, query).await?.pop())
}

/// Adds an account, or changes all of it but its password.
pub async fn save(db: &Db, by: &Account, account: &Account) -> Result<()> {
    let Account { id, name, email, role, site_ids, created_at, .. } = account;
    ensure!(*id != by.id || account.is_owner(), "only another owner can change your role");
    let holder = with_email(db, email).await?;
    ensure!(holder.is_none_or(|holder| holder.id == *id), "{email} already has an account");
    let mut changes = vec![
        sql!(
            "INSERT INTO accounts (id, name, email, role, password_hash, created_at) VALUES ($1, $2, $3, $4, '', $5)
             ON CONFLICT (id) DO UPDATE SET name = $2, email = $3, role = $4",
            id, name, email, role.name(), *created_at,
        ),
        sql!("DELETE FROM account_sites WHERE account_id = $1", id),
    ];
    let grant = "INSERT INTO account_sites (account_id, site_id) SELECT $1, id FROM sites WHERE id = $2
                 ON CONFLICT DO NOTHING";
    changes.extend(site_ids.iter().map(|site_id| sql!(grant, id, site_id)));
    write_as_owner(db, by, changes).await
}

/// Ends the account's sessions and links too.
pub async fn remove(db: &Db, by: &Account, id: &str) -> Result<()> {
    ensure!(id != by.id, "only another owner can remove you");
    let changes = vec![
        sql!("DELETE FROM accounts WHERE id = $1", id),
        sql!("DELETE FROM passes WHERE account_id = $1", id),
    ];
    write_as_owner(db, by, changes).await
}

/// Holds the owner's own row meanwhile, so that two owners who remove each other cannot both succeed.
async fn write_as_owner(db: &Db, by: &Account, mut changes: Vec<Statement>) -> Result<()> {
    let hold = sql!("UPDATE accounts SET role = role WHERE id = $1 AND role = 'owner'", &by.id);
    changes.insert(0, hold.or_abandon());
    ensure!(db.write_durably(changes).await?, "you are no longer an owner");
    Ok(())
}
