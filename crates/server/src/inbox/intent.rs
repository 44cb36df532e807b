//! Recognises a message that asks for a person. The words of all languages are tried, because shoppers
//! do not always write in the page's language.

use std::sync::LazyLock;

use webnav_cards::strings::{Lang, Replacements, Strings};
use webnav_search::{fold, plain};

/// These phrases, such as "real person", count anywhere in a message.
static PHRASES: LazyLock<Vec<String>> = LazyLock::new(|| terms("inbox.words_phrases"));
/// These words count only alone or with a verb, so that "a tent for one person" stays a search.
static PEOPLE: LazyLock<Vec<String>> = LazyLock::new(|| terms("inbox.words_people"));
static VERBS: LazyLock<Vec<String>> = LazyLock::new(|| terms("inbox.words_verbs"));
/// These words are ignored when deciding whether a word is alone, as in "a human, please".
static FILLER: LazyLock<Vec<String>> = LazyLock::new(|| terms("inbox.words_filler"));

pub fn asks_for_person(text: &str) -> bool {
    let text = spaced(text);
    let has = |terms: &[String]| terms.iter().any(|term| text.contains(term.as_str()));
    let is_alone = || {
        let rest = FILLER.iter().fold(text.clone(), |rest, filler| rest.replace(filler.as_str(), " "));
        PEOPLE.iter().any(|person| person.trim() == rest.trim())
    };
    has(&PHRASES) || has(&PEOPLE) && (has(&VERBS) || is_alone())
}

fn terms(key: &str) -> Vec<String> {
    let unchanged = Replacements::new();
    let all = Lang::ALL.into_iter().flat_map(|lang| Strings::new(lang, &unchanged).get(key).split(','));
    // A term in Latin script must match whole words. Other scripts attach particles to words, or have
    // no spaces.
    all.map(spaced).map(|term| if term.is_ascii() { term } else { term.trim().to_owned() }).collect()
}

/// The words in their plainest spelling, with one space before and after each.
fn spaced(text: &str) -> String {
    let text = plain(&fold(text));
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + word + " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wish_for_a_person_is_recognised_in_ten_languages() {
        for text in [
            "Can I talk to a HUMAN?",
            "agent please",
            "I need a human",
            "i'd like to speak with someone",
            "我要找真人",
            "转人工",
            "担当者と話したいです",
            "オペレーターにつないで",
            "상담원 연결해 주세요",
            "أريد التحدث إلى موظف",
            "quiero hablar con una persona",
            "Je veux parler a quelqu’un",
            "Ich möchte mit einem Menschen sprechen",
            "posso falar com alguem?",
        ] {
            assert!(asks_for_person(text), "{text}");
        }
        for lang in Lang::ALL {
            assert!(asks_for_person(Strings::new(lang, &Replacements::new()).get("inbox.ask")), "{lang:?}");
        }
    }

    #[test]
    fn a_search_that_mentions_a_person_stays_a_search() {
        for text in [
            "a tent for one person",
            "human hair wig",
            "contact lens cleaning agent",
            "a gift for someone who likes tea",
            "Zelt für eine Person",
            "tienda para una persona",
            "人工皮革的包包",
            "二人用のテント",
            "",
        ] {
            assert!(!asks_for_person(text), "{text}");
        }
    }
}
