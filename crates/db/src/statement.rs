//! A query with its arguments, as a value that can be collected into a transaction.

pub struct Statement {
    pub(crate) sql: &'static str,
    pub(crate) arguments: Vec<Argument>,
    pub(crate) is_condition: bool,
}

impl Statement {
    pub fn new(sql: &'static str, arguments: Vec<Argument>) -> Self {
        Self { sql, arguments, is_condition: false }
    }

    /// Makes this a condition: its transaction is abandoned unless it changes a row.
    pub fn or_abandon(self) -> Self {
        Self { is_condition: true, ..self }
    }
}

pub enum Argument {
    Integer(i64),
    Text(String),
}

macro_rules! arguments_from {
    ($make:expr => $($type:ty),*) => {
        $(impl From<$type> for Argument {
            fn from(value: $type) -> Self {
                $make(value.into())
            }
        })*
    };
}
arguments_from!(Self::Integer => i64, u32, bool);
arguments_from!(Self::text => String, &String, &str);

impl Argument {
    /// PostgreSQL refuses NUL in text.
    fn text(text: String) -> Self {
        Self::Text(if text.contains('\0') { text.replace('\0', "\u{fffd}") } else { text })
    }
}

/// A tuple that both databases can fill from a row.
pub trait Row:
    for<'r> sqlx::FromRow<'r, sqlx::postgres::PgRow>
    + for<'r> TryFrom<&'r rusqlite::Row<'r>, Error = rusqlite::Error>
    + Send
    + Unpin
    + 'static
{
}

impl<T> Row for T where
    T: for<'r> sqlx::FromRow<'r, sqlx::postgres::PgRow>
        + for<'r> TryFrom<&'r rusqlite::Row<'r>, Error = rusqlite::Error>
        + Send
        + Unpin
        + 'static
{
}

/// `sql!("… $1 … $2", first, second)`
#[macro_export]
macro_rules! sql {
    ($sql:expr $(, $argument:expr)* $(,)?) => {
        $crate::Statement::new($sql, vec![$($argument.into()),*])
    };
}

/// Declares an enum that is stored as the given names.
#[macro_export]
macro_rules! named {
    ($(#[$doc:meta])* $enum:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $(#[$doc])*
        pub enum $enum {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $enum {
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        impl std::str::FromStr for $enum {
            type Err = anyhow::Error;

            fn from_str(name: &str) -> anyhow::Result<Self> {
                match name {
                    $($name => Ok(Self::$variant),)*
                    _ => anyhow::bail!("{name:?} is not one of {}", [$($name),*].join(", ")),
                }
            }
        }
    };
}
