//! The products that a shopper was last shown, so that "the second one" and "it" can be understood.

use serde::{Deserialize, Serialize};
use webnav_protocol::Product;

use crate::button::ButtonCommand;

const MAX_LISTED: usize = 12;

/// A product is kept by its SKU, or by its name where its card has no button to carry one.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ShownProducts {
    /// The latest list.
    pub listed: Vec<String>,
    /// The product that has since been shown by itself; empty for none.
    pub single: String,
}

impl ShownProducts {
    pub(super) fn is_empty(&self) -> bool {
        self.listed.is_empty()
    }

    pub(super) fn note(&mut self, products: &[Product]) {
        match products {
            [] => {}
            [product] => {
                self.single = sku_or_name(product);
                // After "the second one", the list is still there to choose another from.
                if !self.listed.contains(&self.single) {
                    self.listed = vec![self.single.clone()];
                }
            }
            _ => {
                self.listed = products.iter().take(MAX_LISTED).map(sku_or_name).collect();
                self.single.clear();
            }
        }
    }
}

fn sku_or_name(product: &Product) -> String {
    match product.button.as_ref().and_then(|button| serde_json::from_str(&button.action).ok()) {
        Some(ButtonCommand::Add { sku }) => sku,
        _ => product.name.clone(),
    }
}
