use fastrand::Rng;
use webnav_understanding::{Grade, Message};

use crate::TestShop;

const SCRAPS: &str = "mug|kettle|and|,|.|&|2|three|x|0|999|1000|99999999999999999999999999999999|1.5|1,000|$|€|under|\
                      cheapest|on sale|second|this|in stock|SO12345|a@b.co|KT-MUG|kt-|refund|shipping|兩|個|第|以下|万|と|\
                      하고|و|قطعتين|َ|ß|İ|œ|１|😀|\u{200b}|\n|-|#";

fn jumble(rng: &mut Rng, most: usize) -> String {
    let scraps: Vec<_> = SCRAPS.split('|').collect();
    let count = rng.usize(..=most);
    let scrap =
        |_| format!("{}{}", scraps[rng.usize(..scraps.len())], if rng.u8(..4) == 0 { "" } else { " " });
    (0..count).map(scrap).collect()
}

#[test]
fn any_message_gets_a_consistent_answer() {
    let mut rng = Rng::with_seed(1);
    let shop = TestShop { listed: vec!["KT-MUG".into(), "gone".into()], ..TestShop::demo() };
    let mut orders = 0;
    for round in 0..1500 {
        let text = jumble(&mut rng, if round % 300 == 0 { 2000 } else { 7 });
        let found = shop.understand(&text);
        assert_eq!(found.products.is_empty(), found.product_grade == Grade::Declined, "{text:?}");
        assert_eq!(found.passages.is_empty(), found.passage_grade == Grade::Declined, "{text:?}");
        assert!(found.passages.len() <= if found.passage_grade == Grade::Answer { 1 } else { 3 }, "{text:?}");
        for (listing, quantity) in &found.order {
            assert!(found.products.contains(listing) && (1..=999).contains(quantity), "{text:?}");
        }
        if let (Some(most), Grade::Answer) = (Message::read(&text).price.at_most, found.product_grade) {
            let is_pointed_at = found.products.len() == 1;
            assert!(is_pointed_at || found.products.iter().all(|it| it.price <= Some(most)), "{text:?}");
        }
        orders += found.order.len();
    }
    assert!(orders > 10);
}

#[test]
fn case_width_and_spacing_change_nothing() {
    let (mut rng, shop) = (Rng::with_seed(2), TestShop::demo());
    let full_width = |letter: char| match letter {
        'A'..='Z' | '0'..='9' => char::from_u32(letter as u32 + 0xfee0).unwrap(),
        _ => letter,
    };
    for _ in 0..300 {
        let text = jumble(&mut rng, 6);
        let shouted: String =
            text.to_ascii_uppercase().replace(' ', " \u{3000}").chars().map(full_width).collect();
        let [plain, shouted] =
            [&text, &format!("\u{feff}{shouted}\r\n")].map(|it| webnav_search::fold(&shop.reply(it)));
        assert_eq!(plain, shouted, "{text:?}");
    }
}
