//! What the shop sells, read from `catalogue.json`.

use std::{fmt, iter::Sum, sync::LazyLock};

use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

/// An amount of US dollars. It displays as `$19.00`.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize)]
pub struct Cents(pub u64);

impl Cents {
    /// `19.00`, as tool results carry it.
    pub fn decimal(self) -> String {
        format!("{}.{:02}", self.0 / 100, self.0 % 100)
    }
}

impl fmt::Display for Cents {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "${}", self.decimal())
    }
}

impl Sum for Cents {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        Self(amounts.map(|amount| amount.0).sum())
    }
}

pub struct Category {
    pub name: &'static str,
    pub blurb: &'static str,
}

impl Category {
    pub fn anchor(&self) -> String {
        self.name.to_lowercase()
    }

    pub fn products(&self) -> impl Iterator<Item = &'static Product> {
        PRODUCTS.iter().filter(|product| product.category == self.name)
    }
}

pub const CATEGORIES: [Category; 4] = [
    Category { name: "Clothing", blurb: "Wool, wax and leather, for weather that changes its mind." },
    Category { name: "Bags", blurb: "From one sandwich to a whole weekend." },
    Category { name: "Camping", blurb: "For staying out after everyone else has gone home." },
    Category { name: "Kitchen", blurb: "Everything tastes better on a rock." },
];

#[derive(Debug, Deserialize)]
pub struct Product {
    pub sku: String,
    pub slug: String,
    pub name: String,
    #[serde(rename = "cents")]
    pub price: Cents,
    pub category: String,
    pub desc: String,
    pub story: String,
    pub specs: Vec<(String, String)>,
    /// The shopper chooses a size on the pay page, because `create_order` takes only SKUs.
    #[serde(default)]
    pub sizes: Vec<String>,
}

impl Product {
    pub fn path(&self) -> String {
        format!("/products/{}", self.slug)
    }

    pub fn picture(&self) -> String {
        format!("/pictures/{}.svg", self.slug)
    }
}

pub static PRODUCTS: LazyLock<Vec<Product>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../catalogue.json")).expect("catalogue.json lists products")
});

pub fn by_sku(sku: &str) -> Option<&'static Product> {
    let wanted = bare_code(sku);
    PRODUCTS.iter().find(|product| bare_code(&product.sku) == wanted)
}

/// A SKU or an order number without the case, width, spaces and punctuation that people type it with.
pub fn bare_code(typed: &str) -> String {
    typed.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_uppercase).collect()
}
