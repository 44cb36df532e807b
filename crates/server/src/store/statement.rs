//! A query with its arguments, as a value that can be collected into a transaction.

use sqlx::Arguments;
use sqlx::any::AnyArguments;

pub struct Statement {
    pub(super) sql: &'static str,
    pub(super) arguments: Vec<Argument>,
    pub(super) is_condition: bool,
}

impl Statement {
    /// Its transaction is abandoned unless this changes a row.
    pub(super) fn or_abandon(self) -> Self {
        Self { is_condition: true, ..self }
    }

    pub(super) fn bound(self) -> sqlx::Result<AnyArguments> {
        let mut bound = AnyArguments::default();
        for argument in self.arguments {
            match argument {
                Argument::Integer(integer) => bound.add(integer),
                // PostgreSQL refuses NUL in text.
                Argument::Text(text) if text.contains('\0') => bound.add(text.replace('\0', "\u{fffd}")),
                Argument::Text(text) => bound.add(text),
            }
            .map_err(sqlx::Error::Encode)?;
        }
        Ok(bound)
    }
}

pub(super) enum Argument {
    Integer(i64),
    Text(String),
}

macro_rules! arguments_from {
    ($variant:ident: $($type:ty),*) => {
        $(impl From<$type> for Argument {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        })*
    };
}
arguments_from!(Integer: i64, u32, bool);
arguments_from!(Text: String, &String, &str);

/// `sql!("… $1 … $2", first, second)`
macro_rules! sql {
    ($sql:expr $(, $argument:expr)* $(,)?) => {
        $crate::store::Statement { sql: $sql, arguments: vec![$($argument.into()),*], is_condition: false }
    };
}
pub(super) use sql;

/// Declares an enum that is stored as the given names.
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
pub(super) use named;
