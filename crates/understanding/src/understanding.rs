//! The decision: answer, offer or decline.

use webnav_cards::Listing;
use webnav_search::{Role, WORTH_SHOWING, weightiest_role};

use crate::message::{Message, Part, Reference};
use crate::phrases::Text;
use crate::picking::{self, Picked};
use crate::ranking::{Candidate, Choice, FEW, Query, Ranking};
use crate::topics::Cue;
use crate::{Excerpt, Intent, Meaning, Scope, Shop};

/// A passage is quoted as the answer from this probability on. A wrong policy is worse than a question.
const SURE_OF_PASSAGE: f32 = 0.65;
/// A heading is offered beside the best one if it is at least this likely in comparison.
const WORTH_OFFERING: f32 = 0.01;
/// A second kind of answer is offered from this probability on.
const RUNNER_UP: f32 = 0.15;
/// A clause counts as a wish for a product of its own from this probability on.
const SURE_OF_CLAUSE: f32 = 0.3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    #[default]
    Declined,
    /// The closest there is, for the shopper to choose from.
    Offer,
    Answer,
}

/// With no intent, product or passage, the message is declined.
#[derive(Default)]
pub struct Understanding<'a> {
    /// Likeliest first. Only those about an order come several at a time.
    pub intents: Vec<Intent>,
    pub products: Vec<&'a Listing>,
    pub product_grade: Grade,
    /// The products that were asked for by number, with their quantities.
    pub order: Vec<(&'a Listing, u32)>,
    /// The message asks whether the one product in `products` is in stock.
    pub asks_for_stock: bool,
    /// One as the answer, or up to three as an offer. [`Scope::Help`] always gets up to three.
    pub passages: Vec<&'a Excerpt>,
    pub passage_grade: Grade,
    pub order_number: Option<String>,
    /// Why: the message's topics and what competed to answer it, both likeliest first.
    pub topics: Vec<(&'static str, f32)>,
    pub candidates: Vec<Candidate<'a>>,
}

/// `meaning` is used only if the shop has its vectors too.
pub fn understand<'a>(
    message: &Message,
    meaning: Option<Meaning>,
    shop: &Shop<'a>,
    scope: Scope,
) -> Understanding<'a> {
    let meaning = if shop.has_vectors() { meaning } else { None };
    // A number that a product has is its model number, unless the message turns out to be about an order.
    let is_in_catalogue = |number: &String| {
        shop.catalogue.is_some_and(|it| it.index.hits(number).iter().any(|hit| hit.coverage >= 1.0))
    };
    let has_order_number = message.order_number.as_ref().is_some_and(|number| !is_in_catalogue(number));
    let rank = |(at, part): (usize, &Part)| {
        let meaning = meaning.map(|meaning| (meaning.topics, &meaning.vectors[at]));
        Ranking::new(
            &Query { part, meaning, scope, has_order_number, has_price_wish: !message.price.is_empty() },
            shop,
        )
    };
    let whole = rank((0, &message.whole));
    let clauses = || (1..).zip(&message.clauses).map(rank).collect();
    let mut understanding = Understanding::default();
    if scope != Scope::Anything || !understanding.follow_rules(message, &whole, has_order_number, shop) {
        understanding.follow_scores(message, &whole, clauses, shop);
    }
    if understanding.intents.iter().any(|intent| intent.is_about_an_order()) || has_order_number {
        understanding.order_number.clone_from(&message.order_number);
    }
    // A model can judge for itself, so it gets the next best passages beside the answer.
    if scope == Scope::Help && understanding.passage_grade == Grade::Answer {
        understanding.passages = best_passages(&whole);
    }
    understanding.asks_for_stock = message.asks_for_stock && understanding.products.len() == 1;
    understanding.topics = whole.shares.likeliest_first();
    understanding.candidates = whole.candidates;
    understanding
}

impl<'a> Understanding<'a> {
    /// Whether the shopper got less than they asked for, so that the merchant should see the message.
    pub fn is_unanswered(&self) -> bool {
        self.intents.is_empty() && self.product_grade.max(self.passage_grade) < Grade::Answer
    }

    /// Decides the messages that leave no doubt. False for any other.
    fn follow_rules(
        &mut self,
        message: &Message,
        whole: &Ranking<'a>,
        has_order_number: bool,
        shop: &Shop<'a>,
    ) -> bool {
        let words = message.whole.text.words();
        let is_cued = whole.cues.has_subject();
        let pointed_at = message.reference.filter(|reference| *reference != Reference::ThisAndMore);
        if let Some(excerpt) =
            whole.passages().filter_map(Candidate::passage).find(|it| is_heading(it, &words))
        {
            self.set_passages(vec![excerpt], Grade::Answer);
        } else if !is_cued && let Some(listing) = pointed_at.and_then(|it| picking::pointed_at(it, shop)) {
            self.set_products(Picked { products: vec![listing], grade: Grade::Answer }, &[&message.whole]);
        } else if picking::has_only_price_wish(message) && shop.catalogue.is_some() {
            let picked = picking::by_price_alone(&message.price, shop);
            self.set_products(picked, &[]);
            return !self.products.is_empty();
        } else if has_order_number && !is_cued && !message.whole.text.says_something() {
            let about_an_order = [Intent::OrderStatus, Intent::Track, Intent::Refund];
            self.intents =
                about_an_order.into_iter().filter(|intent| !shop.cannot.contains(intent)).collect();
        } else if whole.cues.is_empty()
            && weightiest_role(&message.whole.product_words) == Role::Stopword
            && !has_hit(whole)
        {
            self.intents = vec![Intent::Greeting];
        } else {
            return false;
        }
        true
    }

    fn follow_scores(
        &mut self,
        message: &Message,
        whole: &Ranking<'a>,
        clauses: impl FnOnce() -> Vec<Ranking<'a>>,
        shop: &Shop<'a>,
    ) {
        let winner = whole.winner();
        let has_key = picking::by_key(whole).is_some();
        let is_one_thing =
            (winner.coverage() >= 1.0 && !has_key) || matches!(winner.choice, Choice::Intent(_));
        if !is_one_thing && self.follow_clauses(message, &clauses(), winner, shop) {
            return;
        }
        let on_this_page = message.reference.and_then(|reference| picking::pointed_at(reference, shop));
        let is_model_number = message.order_number.is_some() && !message.whole.text.says_something();
        let is_code = !whole.cues.has_subject() && (has_key || (is_model_number && has_hit(whole)));
        match (winner.choice, on_this_page) {
            (Choice::Product(_) | Choice::Nothing, Some(listing))
                if !has_key && winner.coverage() < WORTH_SHOWING =>
            {
                self.set_products(Picked { products: vec![listing], grade: Grade::Offer }, &[]);
            }
            (choice, _) if is_code || matches!(choice, Choice::Product(_)) => {
                self.set_products(
                    picking::best(whole, &message.whole, &message.price, shop),
                    &[&message.whole],
                );
            }
            (Choice::Passage(_), _) => {
                self.pick_passages(whole);
                self.add_cued_intents(whole, shop);
            }
            (Choice::Intent(intent), _) => {
                if !intent.is_about_an_order() || whole.cues.get(intent.name()) == Cue::Absent {
                    self.intents.push(intent);
                }
                if intent.is_about_an_order() {
                    self.add_cued_intents(whole, shop);
                }
                // Someone who asks for a refund should see its terms.
                if self.intents.first() == Some(&Intent::Refund) && message.order_number.is_none() {
                    let terms = whole.passages().next().filter(|best| best.is_on_topic());
                    self.set_passages(
                        terms.and_then(Candidate::passage).into_iter().collect(),
                        Grade::Answer,
                    );
                }
            }
            _ => return,
        }
        let has_its_order = !self.intents.is_empty() && message.order_number.is_some();
        if self.product_grade.max(self.passage_grade) < Grade::Answer && !has_its_order {
            self.add_runners_up(message, whole, shop);
        }
    }

    /// Where it is not clear what kind of thing is wanted, the other likely kinds are offered too.
    fn add_runners_up(&mut self, message: &Message, ranking: &Ranking<'a>, shop: &Shop<'a>) {
        let is_likely = |best: &&Candidate| best.is_supported() && ranking.weight_of_kind(best) >= RUNNER_UP;
        if self.intents.first().is_some_and(|intent| !intent.is_about_an_order()) {
            return;
        }
        if self.passages.is_empty() && ranking.passages().next().filter(is_likely).is_some() {
            self.pick_passages(ranking);
        }
        if self.products.is_empty()
            && self.intents.is_empty()
            && ranking.products().next().filter(is_likely).is_some()
        {
            let closest = picking::best(ranking, &message.whole, &message.price, shop).products;
            self.set_products(
                Picked { products: closest.into_iter().take(FEW).collect(), grade: Grade::Offer },
                &[],
            );
        }
    }

    /// No one product is "a mug and a kettle". False unless the clauses find different things.
    fn follow_clauses(
        &mut self,
        message: &Message,
        clauses: &[Ranking<'a>],
        winner: &Candidate,
        shop: &Shop<'a>,
    ) -> bool {
        let question = clauses.iter().find(|clause| {
            let winner = clause.winner();
            winner.passage().is_some() && winner.probability >= SURE_OF_PASSAGE
        });
        // Beside a question, a product is often only its subject, so it must be asked for by name.
        let must_be_named = winner.passage().is_some();
        let (mut parts, mut picks) = (Vec::new(), Vec::<Picked>::new());
        for (part, clause) in message.clauses.iter().zip(clauses) {
            let best = clause.winner();
            let is_named = best.title_coverage() >= 0.75;
            if best.product().is_some()
                && (is_named || (!must_be_named && best.probability >= SURE_OF_CLAUSE))
            {
                let picked = picking::best(clause, part, &message.price, shop);
                if picks.iter().all(|earlier| earlier.products.first() != picked.products.first()) {
                    parts.push(part);
                    picks.push(picked);
                }
            }
        }
        if picks.len() + usize::from(question.is_some()) < 2 {
            return false;
        }
        self.set_products(picking::of_clauses(&picks), &parts);
        if let Some(question) = question {
            self.pick_passages(question);
        }
        true
    }

    /// `parts` are what asked for the first products, one for each.
    fn set_products(&mut self, picked: Picked<'a>, parts: &[&Part]) {
        let asked = || {
            picked
                .products
                .iter()
                .zip(parts)
                .map(|(&listing, part)| (listing, picking::quantity(part, listing)))
        };
        if asked().any(|(_, quantity)| quantity.is_some_and(|count| count > 1)) {
            self.order = asked().map(|(listing, quantity)| (listing, quantity.unwrap_or(1))).collect();
        }
        self.product_grade = if picked.products.is_empty() { Grade::Declined } else { picked.grade };
        self.products = picked.products;
    }

    fn set_passages(&mut self, passages: Vec<&'a Excerpt>, grade: Grade) {
        self.passage_grade = if passages.is_empty() { Grade::Declined } else { grade };
        self.passages = passages;
    }

    fn pick_passages(&mut self, ranking: &Ranking<'a>) {
        let mut passages = best_passages(ranking);
        if ranking.passages().next().is_some_and(|best| best.probability >= SURE_OF_PASSAGE) {
            passages.truncate(1);
            self.set_passages(passages, Grade::Answer);
        } else {
            self.set_passages(passages, Grade::Offer);
        }
    }

    /// The most particular comes first, since "where is my order" also says "my order".
    fn add_cued_intents(&mut self, ranking: &Ranking, shop: &Shop) {
        for intent in [Intent::Refund, Intent::Track, Intent::OrderStatus] {
            let is_cued = ranking.cues.get(intent.name()) != Cue::Absent;
            if is_cued && !shop.cannot.contains(&intent) && !self.intents.contains(&intent) {
                self.intents.push(intent);
            }
        }
    }
}

/// Up to three, each under a heading of its own.
fn best_passages<'a>(ranking: &Ranking<'a>) -> Vec<&'a Excerpt> {
    let least = ranking.passages().next().map_or(0.0, |best| best.probability * WORTH_OFFERING);
    let mut passages: Vec<&Excerpt> = Vec::new();
    for candidate in ranking.passages().filter(|it| it.probability >= least && it.is_supported()) {
        let is_new = |excerpt: &&Excerpt| passages.iter().all(|earlier| earlier.heading != excerpt.heading);
        passages.extend(candidate.passage().filter(is_new));
    }
    passages.truncate(FEW);
    passages
}

fn has_hit(ranking: &Ranking) -> bool {
    ranking.products().any(|candidate| candidate.coverage() >= 1.0)
}

/// Whether a passage's heading is the very question, as it is when the merchant wrote an answer to it.
fn is_heading(excerpt: &Excerpt, words: &str) -> bool {
    let letters = |text: &str| text.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>();
    let heading = Text::new(excerpt.own_heading()).words();
    let is_sentence = heading.split(' ').count() > 2 || heading.contains(['?', '؟']) || !heading.is_ascii();
    is_sentence && letters(&heading) == letters(words)
}
