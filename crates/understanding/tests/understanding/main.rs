//! Messages against the demo shop, with the real encoder and by words alone.

mod by_meaning;
mod details;
mod properties;

use std::sync::LazyLock;

use serde_json::{Value, json};
use webnav_cards::ToolResult;
use webnav_encoder::{DEFAULT_MODEL, Encoder, Hub, Source, Vector};
use webnav_understanding::{
    Catalogue, Grade, Help, Meaning, Message, Scope, Seen, Shop, Topics, Understanding, understand,
};

const HELP_PAGES: [&str; 6] = [
    include_str!("../../../../examples/shop/help/contact.md"),
    include_str!("../../../../examples/shop/help/payment.md"),
    include_str!("../../../../examples/shop/help/returns.md"),
    include_str!("../../../../examples/shop/help/shipping.md"),
    include_str!("../../../../examples/shop/help/sizes.md"),
    include_str!("../../../../examples/shop/help/warranty.md"),
];

static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());

/// Downloaded at the first run. Its vectors are kept between runs.
static ENCODER: LazyLock<Encoder> = LazyLock::new(|| {
    let hub = Hub::new(|name| std::env::var(name).ok());
    RUNTIME.block_on(hub.fetch(DEFAULT_MODEL, &webnav_outbound::machine_tls(), |_, _| {})).unwrap();
    Encoder::new(Source::default(), &hub, concat!(env!("CARGO_TARGET_TMPDIR"), "/vectors").into())
});

static TOPICS: LazyLock<Topics> = LazyLock::new(|| Topics::learn(&encode(Topics::texts_to_encode())));

fn encode(texts: Vec<String>) -> Vec<Vector> {
    RUNTIME.block_on(ENCODER.encode_documents(texts.into_iter())).unwrap()
}

struct TestShop {
    catalogue: Catalogue,
    help: Help,
    page: &'static str,
    listed: Vec<String>,
}

impl TestShop {
    fn new(products: Value, pages: &[&str]) -> Self {
        let result = ToolResult { ok: true, data: products, ..ToolResult::default() };
        let pages = pages.iter().map(|page| page.trim_start_matches("# ").split_once('\n').unwrap());
        Self {
            catalogue: Catalogue::new(webnav_cards::listings(&result).unwrap()),
            help: Help::new(pages.map(|(title, markdown)| (title, "", markdown))),
            page: "",
            listed: Vec::new(),
        }
    }

    fn demo() -> Self {
        let mut products: Vec<Value> =
            serde_json::from_str(include_str!("../../../../examples/shop/catalogue.json")).unwrap();
        for product in &mut products {
            product["price"] = json!(product["cents"].as_u64().unwrap() / 100);
            product["url"] = json!(format!("/products/{}", product["slug"].as_str().unwrap()));
        }
        Self::new(products.into(), &HELP_PAGES)
    }

    fn with_vectors(self) -> Self {
        self.catalogue.set_vectors(encode(self.catalogue.texts_to_encode().collect()));
        self.help.set_vectors(&encode(self.help.texts_to_encode()), &TOPICS);
        self
    }

    fn understand(&self, text: &str) -> Understanding<'_> {
        let seen = Seen { page: self.page, listed: &self.listed, single: "" };
        let shop = Shop { catalogue: Some(&self.catalogue), help: Some(&self.help), cannot: &[], seen };
        let message = Message::read(text);
        let vectors = shop.has_vectors().then(|| encode(message.texts_to_encode()));
        let meaning = vectors.as_ref().map(|vectors| Meaning { topics: &TOPICS, vectors });
        understand(&message, meaning, &shop, Scope::Anything)
    }

    /// What a message gets, in a line: passages, products, quantities and intents. `~` marks an offer.
    fn reply(&self, text: &str) -> String {
        let found = self.understand(text);
        let graded = |names: Vec<&str>, grade| {
            format!("{}{}", if grade == Grade::Offer { "~" } else { "" }, names.join(", "))
        };
        let order = found.order.iter().map(|(listing, quantity)| format!("{quantity} × {}", listing.sku));
        let parts = [
            order.collect::<Vec<_>>().join(", "),
            graded(found.products.iter().map(|listing| &*listing.name).collect(), found.product_grade),
            graded(found.passages.iter().map(|excerpt| excerpt.own_heading()).collect(), found.passage_grade),
            found.intents.iter().map(|intent| intent.name()).collect::<Vec<_>>().join(", "),
            found.order_number.unwrap_or_default(),
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" | ")
    }

    /// Each reply must be as given. `…` at the end stands for anything more, and `?` in front for either grade.
    #[track_caller]
    fn check(&self, cases: &[(&str, &str)]) {
        let wrong = cases.iter().filter_map(|&(text, expected)| {
            let reply = self.reply(text);
            let (got, wanted) = match expected.strip_prefix('?') {
                Some(wanted) => (reply.trim_start_matches('~'), wanted),
                None => (&*reply, expected),
            };
            let is_right = wanted.strip_suffix('…').map_or(got == wanted, |start| got.starts_with(start));
            (!is_right).then(|| format!("{text}: got {reply:?}, expected {expected:?}"))
        });
        let wrong: Vec<_> = wrong.collect();
        assert!(wrong.is_empty(), "with vectors: {}\n{}", self.help.has_vectors(), wrong.join("\n"));
    }

    /// By words alone, and then with the encoder.
    #[track_caller]
    fn check_both_ways(self, cases: &[(&str, &str)]) {
        self.check(cases);
        self.with_vectors().check(cases);
    }
}
