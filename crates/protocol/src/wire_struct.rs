//! How every struct on the wire is read and written.

use std::fmt::{self, Formatter};
use std::marker::PhantomData;

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, Visitor};

/// Declares a struct whose members are all optional on the wire.
///
/// It is read as `#[derive(Deserialize)]` with `#[serde(default)]` would read it, but straight into a
/// default value. That takes far less code for each struct, and the widget has to download that code.
#[macro_export]
macro_rules! wire_struct {
    ($(#[$doc:meta])* $name:ident { $($(#[$member_doc:meta])* $member:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
        pub struct $name {
            $(
                $(#[$member_doc])*
                #[serde(skip_serializing_if = "is_default")]
                pub $member: $type,
            )*
        }

        impl $crate::WireStruct for $name {
            const MEMBERS: &[&str] = &[$(stringify!($member)),*];

            fn read_member<'de, A: serde::de::MapAccess<'de>>(
                &mut self,
                index: usize,
                map: &mut A,
            ) -> Result<(), A::Error> {
                #[allow(non_camel_case_types)]
                enum Member { $($member),* }
                $(if index == Member::$member as usize {
                    return $crate::read_value(&mut self.$member, map);
                })*
                Ok(())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::read_struct(deserializer)
            }
        }
    };
}

#[doc(hidden)]
pub trait WireStruct: Default {
    const MEMBERS: &[&str];

    fn read_member<'de, A: MapAccess<'de>>(&mut self, index: usize, map: &mut A) -> Result<(), A::Error>;
}

/// A module that uses [`wire_struct!`] imports this too, because serde names it in a string.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[doc(hidden)]
pub fn read_struct<'de, T: WireStruct, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    deserializer.deserialize_struct("", T::MEMBERS, StructVisitor(PhantomData))
}

#[doc(hidden)]
pub fn read_value<'de, T, A>(member: &mut T, map: &mut A) -> Result<(), A::Error>
where
    T: serde::Deserialize<'de>,
    A: MapAccess<'de>,
{
    *member = map.next_value()?;
    Ok(())
}

struct StructVisitor<T>(PhantomData<T>);

impl<'de, T: WireStruct> Visitor<'de> for StructVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<T, A::Error> {
        let mut value = T::default();
        while let Some(index) = next_member(&mut map, T::MEMBERS)? {
            value.read_member(index, &mut map)?;
        }
        Ok(value)
    }
}

/// The index of the next member that is among `names`. Other members are skipped.
fn next_member<'de, A: MapAccess<'de>>(map: &mut A, names: &[&str]) -> Result<Option<usize>, A::Error> {
    loop {
        match map.next_key_seed(IndexAmong(names))? {
            Some(None) => _ = map.next_value::<IgnoredAny>()?,
            known => return Ok(known.flatten()),
        }
    }
}

struct IndexAmong<'a>(&'a [&'a str]);

impl<'de> DeserializeSeed<'de> for IndexAmong<'_> {
    type Value = Option<usize>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Option<usize>, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for IndexAmong<'_> {
    type Value = Option<usize>;

    fn expecting(&self, formatter: &mut Formatter) -> fmt::Result {
        formatter.write_str("a member's name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Option<usize>, E> {
        Ok(self.0.iter().position(|member| *member == name))
    }
}
