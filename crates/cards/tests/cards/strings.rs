use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use webnav_cards::{Lang, Replacements, Strings, humanise, words};

use crate::strings;

#[test]
fn every_string_of_every_part_has_ten_languages_with_the_same_placeholders() {
    let placeholders = |text: &str| -> BTreeSet<String> {
        text.split('{').skip(1).filter_map(|piece| Some(piece.split_once('}')?.0.to_owned())).collect()
    };
    let (mut faults, mut count) = (Vec::new(), 0);
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../www/locales")).unwrap() {
        let path = file.unwrap().path();
        let part: BTreeMap<String, BTreeMap<String, String>> =
            serde_json::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap();
        count += part.len();
        for (key, texts) in part {
            let fits = |text: &String| !text.is_empty() && placeholders(text) == placeholders(&texts["en"]);
            if texts.len() != 10 || !Lang::ALL.iter().all(|lang| texts.get(lang.tag()).is_some_and(fits)) {
                faults.push(format!("{}.{key}", path.file_stem().unwrap().display()));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
    assert_eq!(Strings::keys().count(), count);
}

#[test]
fn the_first_supported_language_is_chosen() {
    for (tags, lang) in [
        ("", Lang::En),
        ("nl, sv", Lang::En),
        (",nl-BE, FR-ca;q=0.8,de", Lang::Fr),
        ("pt_BR", Lang::Pt),
        ("zh-tw", Lang::ZhHant),
        ("zh-HK", Lang::ZhHant),
        ("ZHT", Lang::ZhHant),
        ("zh-Hans-HK", Lang::ZhHans),
        ("zh", Lang::ZhHans),
        ("kok,ja", Lang::Ja),
    ] {
        assert_eq!(Lang::negotiate(tags), lang, "{tags}");
    }
    assert!(Lang::ALL.iter().all(|lang| Lang::negotiate(lang.tag()) == *lang));
}

#[test]
fn a_replacement_for_the_language_beats_one_for_all_languages() {
    let replacements: Replacements = serde_json::from_value(json!({
        "*": {"cards.yes": "Yep", "widget.open": "Ask us"}, "zh-TW": {"cards.yes": "好"}
    }))
    .unwrap();
    assert_eq!(Strings::new(Lang::ZhHant, &replacements).get("cards.yes"), "好");
    let german = Strings::new(Lang::De, &replacements);
    assert_eq!([german.get("cards.yes"), german.get("cards.no")], ["Yep", "Nein"]);
    assert!(german.widget().iter().any(|pair| pair.name == "open" && pair.value == "Ask us"));
    assert!(german.widget().iter().all(|pair| pair.name != "yes"));
}

#[test]
fn a_placeholder_inside_a_value_is_not_filled() {
    let filled = strings(Lang::En).fill("cards.products.some", &[("shown", "{total}"), ("total", "{shown}")]);
    assert_eq!(filled, "Showing {total} of {shown}");
}

#[test]
fn names_give_the_same_words_in_every_style() {
    for name in
        ["create_order", "createOrder", "CreateOrder", "CREATE-ORDER", "create.order", "ＣＲＥＡＴＥ order"]
    {
        assert_eq!(words(name), ["create", "order"], "{name}");
    }
    assert_eq!(words("getHTTPStatus2"), ["get", "http", "status", "2"]);
    assert_eq!(words("orderIDs"), ["order", "ids"]);
    assert_eq!(
        ["orderId", "SHIPPING_ADDRESS", "收件人", "_"].map(humanise),
        ["Order ID", "Shipping address", "收件人", "_"]
    );
}
