use webnav_search::{Document, Index, WORTH_SHOWING, fold};

type Rows = [(&'static str, &'static str, &'static str)];

const PRODUCTS: &Rows = &[
    ("WS-100", "Wool socks", "Warm merino for winter."),
    ("WS-100-XL", "Long hiking sock", "Cushioned heel, with some wool."),
    ("HAT", "Wool hat", "The one that is soft."),
    ("2", "Leather jacket", "See [the guide](https://shop.example/elephant)."),
    ("AB-1-23", "Men's T-shirt", ""),
    ("AB-12-3", "Running shorts", ""),
    ("BLUE-MUG", "Trash can", ""),
    ("48213", "Power bank 500ml bottle", ""),
    ("", "Spare battery", ""),
    ("", "Faux fur raincoat", ""),
    ("", "A4 paper", ""),
    ("", "行動電源", "輕巧快充"),
    ("", "有機烏龍茶", ""),
    ("", "手機殼", ""),
    ("", "羊毛保暖襪", ""),
    ("", "モバイルバッテリー", ""),
    ("", "革のかばん", ""),
    ("", "はさみ", ""),
    ("", "メンズカラーシャツ", ""),
    ("", "겨울 양말", ""),
    ("", "머그컵", ""),
    ("", "사과 주스", ""),
    ("", "사무용 의자", ""),
    ("", "الحَقِيبَة الجلدية", ""),
    ("", "ألعاب أطفال", ""),
    ("", "Thé vert", ""),
    ("", "Chapeau d'été", ""),
    ("", "Camiseta roja", ""),
    ("", "Wollmütze", ""),
    ("", "Kleid", ""),
    ("", "Botão de pressão", ""),
];

const HELP: &Rows = &[
    ("", "Shipping", "We ship to France and Japan. Parcels arrive in three days."),
    ("", "Returns", "You can return an item within 30 days. Return shipping is free."),
    ("", "Track an order", ""),
    ("", "運費與配送", "訂單滿千免運費，三天內送達。"),
    ("", "退貨說明", "七天內可以退貨。"),
    ("", "返品について", "到着後7日以内であれば返品できます。"),
    ("", "배송 안내", "배송은 3일 정도 걸립니다."),
    ("", "الشحن والتوصيل", "يستغرق الشحن ثلاثة أيام."),
    ("", "تتبع الطلب", ""),
    ("", "Envíos", "El pedido llega en tres días."),
    ("", "Livraison", "Nous livrons en trois jours."),
    ("", "Versand", "Wir liefern in drei Tagen."),
    ("", "Devoluções", "Você tem trinta dias."),
];

fn index(rows: &Rows) -> Index {
    Index::build(rows.iter().map(|&(key, title, body)| Document { key, title, body }))
}

/// Each query's best hit worth showing must have the title beside it; "" stands for none.
#[track_caller]
fn check(rows: &Rows, cases: &[(&str, &str)]) {
    let index = index(rows);
    let wrong = cases.iter().filter_map(|&(query, expected)| {
        let best = index.search(query, 1).pop().map(|hit| (rows[hit.position].1, hit.coverage));
        let shown = best.filter(|best| best.1 >= WORTH_SHOWING).map_or("", |best| best.0);
        (shown != expected).then(|| format!("{query}: {best:?}, not {expected:?}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn questions_find_products() {
    check(
        PRODUCTS,
        &[
            ("do you have any wool socks?", "Wool socks"),
            ("Hi, I'm looking for a hat please", "Wool hat"),
            ("how much does the leather jacket cost", "Leather jacket"),
            ("is the jacket in stock", "Leather jacket"),
            ("I need 2 jackets", "Leather jacket"),
            ("long socks", "Long hiking sock"),
            ("can", "Trash can"),
            ("fur", "Faux fur raincoat"),
        ],
    );
}

#[test]
fn questions_find_help_in_ten_languages() {
    check(
        HELP,
        &[
            ("how long does shipping take", "Shipping"),
            ("what's your return policy?", "Returns"),
            ("where is my order", "Track an order"),
            ("where is order ORD-1001", "Track an order"),
            ("請問運費多少？", "運費與配送"),
            ("我想要退货，怎么办", "退貨說明"),
            ("返品できますか", "返品について"),
            ("返品の方法を教えてください", "返品について"),
            ("배송은 얼마나 걸리나요?", "배송 안내"),
            ("كم مدة الشحن", "الشحن والتوصيل"),
            ("أين طلبي؟", "تتبع الطلب"),
            ("cuanto tarda el envio", "Envíos"),
            ("Combien de temps prend la livraison ?", "Livraison"),
            ("Wie lange dauert der Versand?", "Versand"),
            ("Was sind die Versandkosten", "Versand"),
            ("como faço uma devolução", "Devoluções"),
        ],
    );
}

#[test]
fn a_heading_that_asks_the_same_question_comes_first() {
    let rows = [
        ("", "Shipping", "Shipping is free."),
        ("", "Shipping › How long does shipping take?", "Three days."),
        ("", "配送", "配送免費。"),
        ("", "配送要多久？", "配送約三天。"),
    ];
    check(
        &rows,
        &[
            ("how long does shipping take", rows[1].1),
            ("shipping", rows[0].1),
            ("配送需要多久", rows[3].1),
            ("how long does it take", ""),
        ],
    );
}

#[test]
fn chinese_japanese_and_korean_names_are_found() {
    check(
        PRODUCTS,
        &[
            ("有行動電源嗎", "行動電源"),
            ("你们有没有卖行动电源", "行動電源"),
            ("茶", "有機烏龍茶"),
            ("有機", "有機烏龍茶"),
            ("有手機殼嗎", "手機殼"),
            ("我想買一雙羊毛襪子", "羊毛保暖襪"),
            ("ﾊﾞｯﾃﾘｰはありますか", "モバイルバッテリー"),
            ("かばんを探しています", "革のかばん"),
            ("カバン", "革のかばん"),
            ("はさみはありますか", "はさみ"),
            ("シャツが欲しいです", "メンズカラーシャツ"),
            ("양말을 찾고 있어요", "겨울 양말"),
            ("컵은 얼마예요", "머그컵"),
            ("사과", "사과 주스"),
        ],
    );
}

#[test]
fn arabic_matches_with_or_without_article_and_vowel_marks() {
    let bag = "الحَقِيبَة الجلدية";
    check(
        PRODUCTS,
        &[("حقيبة", bag), ("هل عندكم حقيبه جلد؟", bag), ("وحقيبة", bag), ("الأَلعاب", "ألعاب أطفال")],
    );
}

#[test]
fn inflections_accents_and_compounds_match() {
    check(
        PRODUCTS,
        &[
            ("batteries", "Spare battery"),
            ("hike", "Long hiking sock"),
            ("tshirts", "Men's T-shirt"),
            ("mens t shirt", "Men's T-shirt"),
            ("powerbank", "Power bank 500ml bottle"),
            ("500 ml", "Power bank 500ml bottle"),
            ("rain coat", "Faux fur raincoat"),
            ("a4", "A4 paper"),
            ("avez-vous du thé ?", "Thé vert"),
            ("je cherche des chapeaux", "Chapeau d'été"),
            ("¿tienen camisetas rojas?", "Camiseta roja"),
            ("Wer hat eine Mütze", "Wollmütze"),
            ("WOLLMUTZE", "Wollmütze"),
            ("haben Sie Kleider", "Kleid"),
            ("vocês têm botões", "Botão de pressão"),
        ],
    );
}

#[test]
fn small_typos_match_with_less_coverage() {
    check(
        PRODUCTS,
        &[
            ("wool sokcs", "Wool socks"),
            ("jaket", "Leather jacket"),
            ("jakets", "Leather jacket"),
            ("lether", "Leather jacket"),
            ("baterry", "Spare battery"),
            ("batery", "Spare battery"),
            ("cushoined", "Long hiking sock"),
        ],
    );
    assert_eq!(index(PRODUCTS).search("jaket", 1)[0].coverage, 0.8);
}

#[test]
fn unrelated_questions_and_look_alike_words_have_no_hits() {
    let queries = [
        "",
        "?!",
        "hello, how are you?",
        "what is the weather like today",
        "what time is it",
        "tell me a joke",
        "what is 2+2",
        "cat",
        "hot",
        "cool",
        "rock",
        "skirt",
        "sports",
        "elephant",
        "the",
        "你好，請問有嗎",
        "今天天氣如何",
        "ラーメンはありますか",
        "こんにちは、ありがとうございます",
        "안녕하세요 오늘 날씨 어때요",
        "مرحبا كيف حالك",
        "hola, ¿qué hora es?",
        "bonjour, comment ça va",
        "Wer hat das Spiel gewonnen",
        "olá, quem é você",
    ];
    for index in [index(PRODUCTS), index(HELP)] {
        let answered: Vec<_> = queries.iter().filter(|query| !index.search(query, 5).is_empty()).collect();
        assert!(answered.is_empty(), "{answered:?}");
    }
}

#[test]
fn half_a_match_is_a_hit_but_not_worth_showing() {
    assert_eq!(index(HELP).search("what is the capital of France", 5)[0].coverage, 0.5);
    let hits = index(PRODUCTS).search("wool socks", 5);
    let found: Vec<_> = hits.iter().map(|hit| (hit.position, hit.coverage)).collect();
    assert_eq!(found, [(0, 1.0), (1, 1.0), (2, 0.5)]);
}

#[test]
fn a_sku_is_exact_only_when_it_is_meant() {
    let index = index(PRODUCTS);
    for (query, expected) in [
        ("ws-100", &["WS-100"][..]),
        (" ＷＳ－１００ ", &["WS-100"]),
        ("ws100", &["WS-100"]),
        ("is ws 100 in stock?", &["WS-100"]),
        ("請問WS100還有嗎", &["WS-100"]),
        ("I'd like WS-100-XL.", &["WS-100-XL"]),
        ("ws-100 or ab-12-3?", &["AB-12-3", "WS-100"]),
        ("ab123", &["AB-1-23", "AB-12-3"]),
        ("عندكم ٤٨٢١٣", &["48213"]),
        ("one blue-mug please", &["BLUE-MUG"]),
        ("hat", &["HAT"]),
        ("2", &["2"]),
        ("ws-100-s", &[]),
        ("ws-101", &[]),
        ("I need 2 of the hat", &[]),
        ("any blue mug", &[]),
    ] {
        let hits = index.search(query, 9);
        let exact = hits.iter().take_while(|hit| hit.exact_key && hit.coverage == 1.0);
        let mut keys: Vec<_> = exact.map(|hit| PRODUCTS[hit.position].0).collect();
        keys.sort_unstable();
        assert_eq!(keys, expected, "{query}");
    }
}

#[test]
fn folding_joins_case_width_and_spacing_but_keeps_hyphens() {
    assert_eq!(fold("\u{feff} ＷＳ‑１００\u{3000}\tGröße\u{200f} "), "ws-100 grösse");
    assert_ne!(fold("AB-1-23"), fold("AB-12-3"));
}

#[test]
fn an_index_can_be_shared_between_threads_and_be_empty() {
    let index = std::sync::Arc::new(Index::build([]));
    assert_eq!(std::thread::spawn(move || index.search("socks 襪", 5)).join().unwrap(), []);
}

#[test]
fn the_start_of_a_sku_finds_it() {
    let index = index(&[("GK204418", "Gasket", ""), ("GK-204590", "Seal", ""), ("GK3", "Ring", "")]);
    let found =
        |query| index.search(query, 9).iter().map(|hit| (hit.position, hit.coverage)).collect::<Vec<_>>();
    for query in ["GK204", "do you have ｇｋ-204?"] {
        assert_eq!(found(query).iter().filter(|hit| hit.1 == 1.0).count(), 2, "{query}");
    }
    assert_eq!(found("gk2045")[0], (1, 1.0));
    assert!(found("gk205").iter().all(|hit| hit.1 < WORTH_SHOWING));
}

#[test]
fn a_number_or_size_must_be_the_documents_own() {
    let rows = [
        ("SL-6", "Sleeve for Slate 5", ""),
        ("", "Olive oil 5 L", ""),
        ("", "Inner tube 2.25R17", ""),
        ("", "Vinegar 0,50 l", ""),
        ("", "Jacket", "S, M, XL"),
        ("", "Puzzle, 1,000 pieces", ""),
    ];
    let index = index(&rows);
    for (query, position, lacks_size) in [
        ("sleeve for slate 5", 0, false),
        ("sleeve for slate 6", 0, true),
        ("olive oil 5l", 1, false),
        ("olive oil 0.5 l", 1, true),
        ("2.25", 2, false),
        ("vinegar 0.5 l", 3, false),
        ("vinegar 5 l", 3, true),
        ("jacket in xl", 4, false),
        ("jacket in xxl", 4, true),
        ("puzzle 1000", 5, false),
    ] {
        let best = index.search(query, 1)[0];
        assert_eq!((best.position, best.lacks_size), (position, lacks_size), "{query}");
    }
}
