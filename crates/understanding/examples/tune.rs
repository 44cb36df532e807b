//! Scores guided mode on shops in the benchmark's format, and fits the weights of `src/evidence.rs` to them.
//!
//!     cargo run --example tune -- [--words] [--misses] bench/assistant/shops/{pets,electronics}
//!
//! The encoder must be in the hub cache. Never pass a shop that results are reported on.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use webnav_encoder::{Encoder, Hub, Source, Vector};
use webnav_understanding::{
    Catalogue, Choice, Evidence, Grade, Help, Meaning, Message, Scope, Shop, Sign, Topics, Understanding,
    understand,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    text: String,
    kind: String,
    products: Vec<String>,
    all: Vec<String>,
    passages: Vec<String>,
    intent: String,
}

/// The evidence for each candidate of one message, and whether that candidate is right.
type Contest = Vec<(Evidence, bool)>;
type Weights = [f32; Sign::ALL.len()];

#[tokio::main]
async fn main() {
    let (flags, folders): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|it| it.starts_with("--"));
    let has = |flag: &str| flags.iter().any(|it| it == flag);
    let source = std::env::var("WEBNAV_ENCODER").map_or(Source::default(), |name| name.parse().unwrap());
    let encoder = Encoder::new(source, &Hub::new(|name| std::env::var(name).ok()), "target/vectors".into());
    let encode = async |texts: Vec<String>| -> Vec<Vector> {
        encoder.encode_documents(texts.into_iter()).await.unwrap_or_else(|| panic!("{}", encoder.status()))
    };
    let topics = Topics::learn(&encode(Topics::texts_to_encode()).await);

    let mut shops = Vec::new();
    for folder in &folders {
        let (catalogue, help, cases) = read_shop(folder.as_ref());
        catalogue.set_vectors(encode(catalogue.texts_to_encode().collect()).await);
        help.set_vectors(&encode(help.texts_to_encode()).await, &topics);
        let shop = Shop { catalogue: Some(&catalogue), help: Some(&help), ..Shop::default() };
        let (mut contests, mut counts) = (Vec::<Contest>::new(), BTreeMap::<_, BTreeMap<_, u32>>::new());
        for case in &cases {
            let message = Message::read(&case.text);
            let vectors = encode(message.texts_to_encode()).await;
            let meaning = (!has("--words")).then_some(Meaning { topics: &topics, vectors: &vectors });
            let found = understand(&message, meaning, &shop, Scope::Anything);
            let verdict = case.judge(&found);
            for kind in [&*case.kind, "all"] {
                *counts.entry(kind).or_default().entry(verdict).or_default() += 1;
            }
            if has("--misses") && matches!(verdict, "missed" | "wrong") {
                println!("{verdict}: {}\n    {}", case.text, describe(&found, case));
            }
            contests.push(found.candidates.iter().map(|it| (it.evidence, case.accepts(it.choice))).collect());
        }
        counts.iter().for_each(|(kind, verdicts)| println!("{folder} {kind}: {verdicts:?}"));
        contests.retain(|contest| contest.iter().any(|(_, is_right)| *is_right));
        shops.push(contests);
    }

    for (held_out, folder) in folders.iter().enumerate() {
        let others = shops.iter().enumerate().filter(|(at, _)| *at != held_out);
        let weights = fit(&others.flat_map(|(_, contests)| contests.clone()).collect::<Vec<_>>());
        let loss: f32 = shops[held_out].iter().map(|contest| loss_and_slopes(contest, &weights).0).sum();
        println!(
            "{folder}, with weights fitted to the others: mean loss {:.3}",
            loss / shops[held_out].len() as f32
        );
    }
    Sign::ALL.iter().zip(fit(&shops.concat())).for_each(|(sign, weight)| println!("{sign:?} = {weight:.2}"));
}

fn read_shop(folder: &Path) -> (Catalogue, Help, Vec<Case>) {
    let read = |path: &Path| fs::read_to_string(path).unwrap();
    let data: Value = serde_json::from_str(&read(&folder.join("products.json"))).unwrap();
    let result = webnav_cards::ToolResult { ok: true, data, ..Default::default() };
    let mut pages: Vec<_> =
        fs::read_dir(folder.join("help")).unwrap().map(|file| read(&file.unwrap().path())).collect();
    pages.sort();
    let pages = pages.iter().map(|page| page.trim_start_matches("# ").split_once('\n').unwrap());
    (
        Catalogue::new(webnav_cards::listings(&result).unwrap()),
        Help::new(pages.map(|(title, markdown)| (title, "", markdown))),
        serde_json::from_str(&read(&folder.join("messages.json"))).unwrap(),
    )
}

impl Case {
    fn accepts(&self, choice: Choice) -> bool {
        match choice {
            Choice::Product(listing) => {
                self.products.contains(&listing.sku) || self.all.contains(&listing.sku)
            }
            Choice::Passage(excerpt) => self.passages.iter().any(|it| it == excerpt.own_heading()),
            Choice::Intent(intent) => self.intent == intent.name(),
            Choice::Nothing => self.kind == "nothing",
        }
    }

    /// A quick stand-in for bench/assistant/judge.mjs, which judges what a real server shows.
    fn judge(&self, found: &Understanding) -> &'static str {
        let products: Vec<_> = found.products.iter().map(|it| self.accepts(Choice::Product(it))).collect();
        let passages: Vec<_> = found.passages.iter().map(|it| self.accepts(Choice::Passage(it))).collect();
        let wanted = self.all.len().max(1);
        let is_among_first = |count| products.iter().take(count).filter(|it| **it).count() >= wanted;
        let has_intent = found.intents.first().is_some_and(|it| self.accepts(Choice::Intent(*it)));
        let is_empty = products.is_empty() && passages.is_empty() && found.intents.is_empty();
        let has_wrong_product = found.product_grade == Grade::Answer && !products[0];
        let has_wrong_passage = found.passage_grade == Grade::Answer && !passages[0] && !has_intent;
        match (found.product_grade, found.passage_grade) {
            _ if has_wrong_product || has_wrong_passage => "wrong",
            (Grade::Answer, _) if is_among_first(wanted) => "answered",
            (_, Grade::Answer) => "answered",
            _ if has_intent || (is_empty && self.kind == "nothing") => "answered",
            _ if is_among_first(wanted + 2) || passages.contains(&true) => "offered",
            _ => "missed",
        }
    }
}

fn describe(found: &Understanding, case: &Case) -> String {
    let candidates =
        found.candidates.iter().enumerate().filter(|(at, it)| *at < 3 || case.accepts(it.choice));
    let candidates = candidates.take(5).map(|(_, candidate)| {
        let name = match candidate.choice {
            Choice::Product(listing) => &listing.name,
            Choice::Passage(excerpt) => excerpt.own_heading(),
            Choice::Intent(intent) => intent.name(),
            Choice::Nothing => "nothing",
        };
        format!(
            "{}{name} {:.2}",
            if case.accepts(candidate.choice) { "✓" } else { "" },
            candidate.probability
        )
    });
    format!("{} {:.2?}", candidates.collect::<Vec<_>>().join("; "), &found.topics[..2])
}

/// Gradient descent with momentum on the likelihood of the right answers, with a pull towards zero.
fn fit(contests: &[Contest]) -> Weights {
    let (mut weights, mut speeds) = (Weights::default(), Weights::default());
    for _ in 0..600 {
        let mut slopes = weights.map(|weight| 0.1 * weight);
        for contest in contests {
            slopes
                .iter_mut()
                .zip(loss_and_slopes(contest, &weights).1)
                .for_each(|(sum, slope)| *sum += slope);
        }
        for ((weight, speed), slope) in weights.iter_mut().zip(&mut speeds).zip(slopes) {
            *speed = 0.95 * *speed - 0.15 * slope / contests.len().max(1) as f32;
            *weight += *speed;
        }
    }
    weights
}

fn loss_and_slopes(contest: &Contest, weights: &Weights) -> (f32, Weights) {
    let score = |evidence: &Evidence| {
        Sign::ALL.iter().zip(weights).map(|(sign, it)| evidence.get(*sign) * it).sum::<f32>()
    };
    let odds: Vec<_> = contest.iter().map(|(evidence, _)| f64::from(score(evidence)).exp()).collect();
    let all: f64 = odds.iter().sum();
    let right: f64 =
        odds.iter().zip(contest).filter(|(_, (_, is_right))| *is_right).map(|(odds, _)| odds).sum();
    let mut slopes = Weights::default();
    for (odds, (evidence, is_right)) in odds.iter().zip(contest) {
        let surplus = (odds / all - if *is_right { odds / right } else { 0.0 }) as f32;
        slopes.iter_mut().zip(Sign::ALL).for_each(|(slope, sign)| *slope += surplus * evidence.get(sign));
    }
    ((all / right).ln() as f32, slopes)
}
