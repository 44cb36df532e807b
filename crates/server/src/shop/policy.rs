//! Which tools need confirmation, and why.

use webnav_cards::words;
use webnav_connectors::Annotations;

use super::LIST_PRODUCTS;
use crate::site::settings::McpSettings;

const WRITE_VERBS: [&str; 4] = ["create", "refund", "cancel", "pay"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ruling {
    Destructive,
    NamedAsWrite,
    OnConfirmList,
    SaysItWrites,
    Unannotated,
    SaysItReads,
    MarkedAsRead,
    Catalogue,
}

impl Ruling {
    pub fn needs_confirmation(self) -> bool {
        !matches!(self, Self::SaysItReads | Self::MarkedAsRead | Self::Catalogue)
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Destructive => "it has destructiveHint: true",
            Self::NamedAsWrite => "its name starts with create, refund, cancel or pay",
            Self::OnConfirmList => "it is on the site's confirm list",
            Self::SaysItWrites => "it has readOnlyHint: false",
            Self::Unannotated => "it lacks readOnlyHint: true",
            Self::SaysItReads => "it has readOnlyHint: true",
            Self::MarkedAsRead => "the merchant marked it as a read",
            Self::Catalogue => "it lists the catalogue",
        }
    }
}

pub fn rule(name: &str, annotations: &Annotations, actions: &McpSettings) -> Ruling {
    let name_words = words(name);
    if annotations.destructive == Some(true) {
        Ruling::Destructive
    } else if name_words.first().is_some_and(|verb| WRITE_VERBS.contains(&verb.as_str())) {
        Ruling::NamedAsWrite
    } else if actions.confirm_tools.iter().any(|listed| words(listed) == name_words) {
        Ruling::OnConfirmList
    } else if annotations.read_only == Some(true) {
        Ruling::SaysItReads
    } else if name == LIST_PRODUCTS {
        Ruling::Catalogue
    } else if annotations.read_only == Some(false) {
        Ruling::SaysItWrites
    } else if actions.tools.get(name).is_some_and(|tool| tool.read) {
        Ruling::MarkedAsRead
    } else {
        Ruling::Unannotated
    }
}

#[cfg(test)]
mod tests {
    use super::Ruling::*;
    use super::*;

    fn check(name: &str, read_only: Option<bool>, destructive: Option<bool>, marked_read: bool) -> Ruling {
        let mut actions = McpSettings::default();
        actions.confirm_tools.insert(" Reserve-Seat".to_owned());
        actions.tools.entry(name.to_owned()).or_default().read = marked_read;
        rule(name, &Annotations { read_only, destructive, ..Annotations::default() }, &actions)
    }

    #[test]
    fn a_write_that_claims_to_read_gets_a_card_even_when_marked_as_a_read() {
        for name in [
            "create_order",
            "createOrder",
            "CreateOrder",
            "CREATE_ORDER",
            "pay-now",
            "cancel.booking",
            "refund",
        ] {
            assert_eq!(check(name, Some(true), Some(false), true), NamedAsWrite, "{name}");
        }
        assert_eq!(check("empty_wallet", Some(true), Some(true), true), Destructive);
        assert_eq!(check("reserve_seat", Some(true), None, true), OnConfirmList);
        assert_eq!(check("list_products", Some(true), Some(true), true), Destructive);
    }

    #[test]
    fn a_tool_that_does_not_say_that_it_reads_gets_a_card() {
        for name in ["update_address", "orders.create", "applyCoupon", "get_order"] {
            assert_eq!(check(name, None, None, false), Unannotated, "{name}");
            assert_eq!(check(name, Some(false), Some(false), true), SaysItWrites, "{name}");
        }
    }

    #[test]
    fn reads_get_no_card() {
        for name in
            ["payment_methods", "payouts", "refunds_for_order", "cancellation_policy", "createdOrders"]
        {
            assert!(!check(name, Some(true), None, false).needs_confirmation(), "{name}");
        }
        assert!(!check("get_order", None, None, true).needs_confirmation());
        assert!(!check("list_products", None, None, false).needs_confirmation());
    }
}
