//! What is asked for, in the shopper's own words.

use crate::TestShop;

#[test]
fn products_are_found_by_need_and_in_other_languages() {
    TestShop::demo().with_vectors().check(&[
        ("water bottle", "?Vacuum Flask…"),
        ("我想買馬克杯", "?Enamel Mug…"),
        ("أريد شراء كوب", "?Enamel Mug…"),
        ("防水ジャケットはありますか", "?Waxed Field Jacket…"),
        ("텐트 있나요", "?Two-Person Ridge Tent…"),
        ("busco una mochila de lona", "?Canvas Backpack…"),
    ]);
}

#[test]
fn everyday_goods_are_found_in_any_language_without_the_encoder() {
    TestShop::demo().check(&[("有帐篷吗", "?Two-Person Ridge Tent…"), ("bouilloire", "?Fireside Kettle…")]);
    let products = serde_json::json!([{ "name": "Zelt für zwei" }, { "name": "Kessel aus Stahl" }]);
    TestShop::new(products, &[])
        .check(&[("do you have a tent?", "Zelt für zwei"), ("주전자 있나요", "?Kessel aus Stahl")]);
}

#[test]
fn something_warm_for_winter_is_something_to_wear() {
    let shop = TestShop::demo().with_vectors();
    let found = shop.understand("something warm for winter");
    assert!(
        found.products.len() >= 3 && found.products[0].category == "Clothing",
        "{}",
        shop.reply("something warm for winter")
    );
}

#[test]
fn a_question_gets_the_passage_that_answers_it() {
    TestShop::demo().with_vectors().check(&[
        ("How much does delivery cost?", "Shipping and delivery"),
        ("How long do refunds take?", "When will I get my money back?"),
        ("Who pays for return shipping?", "?What is the return policy?…"),
        ("Can I send something back if it doesn't fit?", "?What is the return policy?…"),
        ("My zip broke, can you fix it?", "Getting a repair"),
        ("How do I wash the jacket?", "Washing and care"),
        ("退款要多久才會到帳？", "When will I get my money back?…"),
        ("Puis-je payer par carte ?", "Which payment methods do you accept?"),
    ]);
}

#[test]
fn an_unclear_question_gets_up_to_three_headings() {
    let passage = |thing| format!("## Oiling {thing}\n\nRub oil into {thing} once a month.\n\n");
    let page =
        format!("# Care\n\n{}", ["boards", "knives", "spoons", "bowls", "trays"].map(passage).concat());
    let shop = || TestShop::new(serde_json::json!([{ "name": "Apron" }]), &[&page]);
    for shop in [shop(), shop().with_vectors()] {
        let found = shop.understand("how do I oil it?");
        assert_eq!((found.passage_grade, found.passages.len()), (webnav_understanding::Grade::Offer, 3));
    }
}

#[test]
fn what_the_shop_has_nothing_on_is_declined() {
    TestShop::demo().check_both_ways(&[
        ("who won the election?", ""),
        ("what is the capital of France", ""),
        ("do you sell bicycles", ""),
        ("今天天氣如何", ""),
    ]);
}

#[test]
fn a_heading_that_is_the_question_answers_it() {
    let pages =
        ["# Answers\n\n## Can I bring my dog?\n\nYes.", "# Dogs\n\n## Dogs in the shop\n\nBring your dog."];
    TestShop::new(serde_json::json!([{ "name": "Dog bowl" }]), &pages)
        .check_both_ways(&[("can i bring my dog", "Can I bring my dog?")]);
}

#[test]
fn what_is_to_be_done_is_recognised() {
    TestShop::demo().check_both_ways(&[
        ("where is my basket", "basket"),
        ("I want to pay", "basket"),
        ("checkout", "basket"),
        ("What do you sell?", "browse"),
        ("你們有賣哪些商品？", "browse"),
        ("Hi there!", "greeting"),
        ("👍", "greeting"),
        ("thank you", "thanks"),
        ("yes, confirm it", "agreement"),
        ("where is my order SO12345", "track, order_status | SO12345"),
        ("我的訂單ＳＯ２０２６到哪裡了", "track, order_status | ＳＯ２０２６"),
        ("track #SO-20260613 please", "track | SO-20260613"),
        ("SO12345", "order_status, track, refund | SO12345"),
        ("Refund order SO12345", "refund | SO12345"),
        ("I want my money back for SO12345, the kettle leaks", "refund | SO12345"),
    ]);
}

#[test]
fn a_wish_for_a_person_is_recognised_in_ten_languages() {
    let wishes = [
        "speak to the owner",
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
    ];
    TestShop::demo().check_both_ways(&wishes.map(|text| (text, "person")));
}

#[test]
fn a_search_that_mentions_a_person_stays_a_search() {
    for shop in [TestShop::demo(), TestShop::demo().with_vectors()] {
        for text in [
            "a tent for one person",
            "human hair wig",
            "contact lens cleaning agent",
            "a gift for someone who likes tea",
            "Zelt für eine Person",
            "tienda para una persona",
            "人工皮革的包包",
            "二人用のテント",
        ] {
            assert!(!shop.reply(text).ends_with("person"), "{text}");
        }
    }
}
