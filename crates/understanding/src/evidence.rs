//! The signs that speak for a product, a passage or an intent, and what each of them weighs.
//!
//! A score is the sum of each sign times its weight, and "nothing" scores zero. The weights are those under
//! which the right answers of the tuning shops are likeliest: `cargo run --example tune` fits them anew.

macro_rules! signs {
    ($($(#[$about:meta])* $sign:ident = $with_meaning:expr, $by_words:expr;)*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Sign {
            $($(#[$about])* $sign,)*
        }

        impl Sign {
            pub const ALL: [Self; [$(Sign::$sign),*].len()] = [$(Self::$sign),*];
        }

        const WITH_MEANING: [f32; Sign::ALL.len()] = [$($with_meaning),*];
        const BY_WORDS: [f32; Sign::ALL.len()] = [$($by_words),*];
    };
}

// Each sign has one weight for when there is an encoder, and one for when there is none.
signs! {
    /// One for every product.
    Product = -4.1, -0.2;
    /// One for every passage.
    Passage = 1.3, 3.6;
    /// One for every intent.
    Intent = -1.3, 1.0;
    /// How much closer the vectors are than those of any two sentences, in standard deviations.
    Closeness = 1.7, 0.0;
    /// The share of the message's words that are matched.
    Coverage = 3.9, 5.8;
    /// How rare and prominent the matched words are.
    Strength = 1.3, 3.2;
    /// The same for the English of the goods that a message names in another language.
    Translated = 5.0, 6.6;
    /// The message is in another language than the shop, so few words can match.
    Foreign = -2.4, 0.0;
    /// Closeness again, for such a message.
    ForeignCloseness = 1.2, 0.0;
    /// For a product: the logarithm of how likely the message is to ask for one.
    ProductTopic = 0.7, 1.8;
    /// For a passage: the logarithm of how likely the message is to ask about the shop.
    HelpTopic = 0.6, 0.9;
    /// For a passage: the logarithm of how likely it is to be on the message's topic.
    Agreement = 1.3, 1.8;
    /// For an intent: the logarithm of its topic's share.
    IntentTopic = 3.8, 1.2;
    /// For an intent: the closeness of its nearest example.
    NearestExample = 1.7, 0.0;
    /// For an intent: the message has one of its phrases.
    Cue = 1.8, 1.0;
    /// For an intent: the message says nothing but one of its phrases.
    OnlyCue = 1.4, 3.6;
    /// For an intent about an order: the message has an order's number.
    OrderNumber = 1.5, 4.1;
    /// For a product: the message has a quantity or a wish about the price.
    Shopping = 1.8, 2.2;
}

/// No topic is ever ruled out, since the classifier can be wrong.
const LEAST_SHARE: f32 = 0.01;
/// The closeness of two wordings of one sentence.
const VERY_CLOSE: f32 = 5.0;

#[derive(Clone, Copy, Default)]
pub struct Evidence([f32; Sign::ALL.len()]);

impl Evidence {
    pub fn get(&self, sign: Sign) -> f32 {
        self.0[sign as usize]
    }

    /// The share that a sign holds the logarithm of.
    pub fn share(&self, sign: Sign) -> f32 {
        (self.get(sign).exp() - LEAST_SHARE).clamp(0.0, 1.0)
    }

    /// [`Sign::Closeness`] on a scale from 0 to 1.
    pub fn meaning(&self) -> f32 {
        (self.get(Sign::Closeness) / VERY_CLOSE).clamp(0.0, 1.0)
    }

    pub(crate) fn with(mut self, sign: Sign, value: impl Into<f32>) -> Self {
        self.0[sign as usize] = value.into();
        self
    }

    pub(crate) fn with_closeness(self, closeness: f32) -> Self {
        self.with(Sign::Closeness, closeness)
            .with(Sign::ForeignCloseness, closeness * self.get(Sign::Foreign))
    }

    pub(crate) fn with_share(self, sign: Sign, share: f32) -> Self {
        self.with(sign, (share + LEAST_SHARE).ln())
    }

    pub(crate) fn score(&self, has_meaning: bool) -> f32 {
        crate::discriminant::dot(&self.0, if has_meaning { &WITH_MEANING } else { &BY_WORDS })
    }
}
