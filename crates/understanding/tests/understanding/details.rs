//! What shoppers add: quantities, prices, pointing, codes and sizes. All of it works without the encoder.

use serde_json::json;
use webnav_understanding::Message;

use crate::TestShop;

#[test]
fn several_products_are_each_found_in_their_quantities() {
    TestShop::demo().check_both_ways(&[
        ("I'd like a mug and a kettle", "Enamel Mug, Fireside Kettle…"),
        ("2 lanterns please", "2 × CP-LANTERN | Storm Lantern"),
        ("I want to order 3 mugs and 2 lanterns", "3 × KT-MUG, 2 × CP-LANTERN | Enamel Mug, Storm Lantern"),
        (
            "Order two enamel mugs and one storm lantern",
            "2 × KT-MUG, 1 × CP-LANTERN | Enamel Mug, Storm Lantern",
        ),
        ("mug ｘ３, a compass & 2x skillet", "3 × KT-MUG, 1 × CP-COMPASS, 2 × KT-SKILLET | …"),
        ("我要三個 KT-MUG", "3 × KT-MUG | Enamel Mug"),
        ("أريد طلب قطعتين من KT-MUG وقطعة من CP-LANTERN", "2 × KT-MUG, 1 × CP-LANTERN | …"),
        ("2 weekend duffels", "2 × BG-DUFFEL | Weekend Duffel"),
        ("two person tent", "Two-Person Ridge Tent"),
        ("28 litre rucksack", "Canvas Backpack"),
        ("do you have mugs, and how long does shipping take?", "Enamel Mug | How long does shipping take?"),
    ]);
}

#[test]
fn a_number_in_a_products_name_is_no_quantity() {
    let products =
        json!([{ "sku": "H4", "name": "4-port hub" }, { "sku": "C15", "name": "Case for Phone 15" }]);
    TestShop::new(products, &[]).check_both_ways(&[
        ("4 port hub", "4-port hub"),
        ("phone 15 case", "Case for Phone 15"),
        ("4 hubs", "4 × H4 | 4-port hub"),
    ]);
}

#[test]
fn a_wish_about_the_price_narrows_and_sorts() {
    TestShop::demo().check_both_ways(&[
        ("wool under $40", "Wool Hiking Socks…"),
        ("cheapest backpack", "Roll-Top Daypack…"),
        ("what is your cheapest product?", "Enamel Mug, Wool Hiking Socks, Merino Beanie…"),
        ("anything under 25 dollars?", "Wool Hiking Socks, Enamel Mug"),
        ("most expensive", "Two-Person Ridge Tent…"),
        ("a tent under $40", "~Two-Person Ridge Tent…"),
    ]);
    let products = json!([
        { "name": "Red mug", "price": "9" },
        { "name": "Blue mug", "price": "8", "regular_price": "10" },
        { "name": "Kettle", "price": "20", "on_sale": true },
    ]);
    TestShop::new(products, &[])
        .check_both_ways(&[("what's on sale?", "Blue mug, Kettle"), ("mugs on sale", "Blue mug")]);
}

#[test]
fn price_limits_are_read_in_ten_languages_and_measures_are_not() {
    for (text, at_least, at_most) in [
        ("boots under $1,200.50", None, Some("1200.5")),
        ("between 20 and 40 euros", Some("20"), Some("40")),
        ("$20-$40", Some("20"), Some("40")),
        ("over £15", Some("15"), None),
        ("４０美元以下的杯子", None, Some("40")),
        ("不超过300块", None, Some("300")),
        ("5000円以内のマグ", None, Some("5000")),
        ("3만원 이하 컵", None, Some("30000")),
        ("كوب بأقل من ٤٠ دولار", None, Some("40")),
        ("algo por menos de 39,90 €", None, Some("39.9")),
        ("à moins de 40 $", None, Some("40")),
        ("Tasse unter 1.000 Euro", None, Some("1000")),
        ("caneca até R$ 40", None, Some("40")),
        ("a bag up to 16 kg", None, None),
        ("toys for children under 5", None, None),
        ("size 40 to 42", None, None),
    ] {
        let price = Message::read(text).price;
        let read = [price.at_least, price.at_most].map(|amount| amount.map(|it| it.normalize().to_string()));
        assert_eq!(read.each_ref().map(Option::as_deref), [at_least, at_most], "{text}");
    }
}

#[test]
fn a_product_on_screen_can_be_pointed_at() {
    let listed = ["KT-KETTLE", "Brass Compass", "KT-MUG"].map(str::to_owned).into();
    TestShop { listed, page: "https://shop.example/products/waxed-jacket/", ..TestShop::demo() }
        .check_both_ways(&[
            ("I'll take the second one", "Brass Compass"),
            ("3 of the first one", "3 × KT-KETTLE | Fireside Kettle"),
            ("我要買第二個", "Brass Compass"),
            ("أريد شراء الثاني", "Brass Compass"),
            ("두 번째 주세요", "Brass Compass"),
            ("le dernier", "Enamel Mug"),
            ("which is the cheapest?", "Enamel Mug, Brass Compass, Fireside Kettle"),
            ("is this in stock?", "Waxed Field Jacket"),
            ("how much is it", "Waxed Field Jacket"),
            ("これは在庫ありますか", "Waxed Field Jacket"),
            ("does this come in purple?", "~Waxed Field Jacket"),
            ("is the storm lantern in stock?", "Storm Lantern"),
            ("how do I wash this?", "Washing and care"),
        ]);
}

#[test]
fn an_email_address_is_read_and_is_no_order_number() {
    let text = "where is order A1001? I am Jo.20240@example.com.";
    assert_eq!(Message::read(text).email.as_deref(), Some("jo.20240@example.com"));
    assert_eq!(TestShop::demo().understand(text).order_number.as_deref(), Some("A1001"));
    assert_eq!(TestShop::demo().understand("track SO1001 or SO1002").order_number, None);
}

#[test]
fn a_model_number_is_no_order_number() {
    let products =
        json!([{ "sku": "P-1", "name": "Label maker QL8200" }, { "sku": "P-2", "name": "Tape roll" }]);
    TestShop::new(products, &[]).check_both_ways(&[
        ("QL8200", "Label maker QL8200"),
        ("do you have ql8200", "Label maker QL8200"),
        ("QL9999", "order_status, track, refund | QL9999"),
    ]);
}

#[test]
fn a_size_that_is_not_sold_is_no_match() {
    let products = json!([
        { "sku": "C-9", "name": "Cover for Reader 7" },
        { "sku": "C-1", "name": "Cover for Reader 8" },
        { "name": "Linseed oil 5 L" },
        { "name": "Tyre 2.75R18" },
        { "name": "Apron", "attributes": [{ "name": "Size", "options": ["S", "M"] }] },
    ]);
    TestShop::new(products, &[]).check_both_ways(&[
        ("cover for reader 8", "Cover for Reader 8"),
        ("cover for reader 9", "~Cover for Reader…"),
        ("linseed oil 0.5 l", "~Linseed oil 5 L…"),
        ("2.75", "Tyre 2.75R18"),
        ("apron in size M", "Apron"),
        ("apron in size XL", "~Apron…"),
    ]);
}

#[test]
fn the_start_of_a_sku_and_an_attribute_find_a_product() {
    let products = json!([
        { "sku": "VB771020", "name": "Valve" },
        { "sku": "VB771355", "name": "Washer" },
        { "sku": "S-1", "name": "Shawl", "attributes": [{ "name": "Colour", "options": ["Ochre", "Teal"] }] },
    ]);
    let shop = TestShop::new(products, &[]);
    assert_eq!(shop.reply("VB771"), "Valve, Washer");
    shop.check_both_ways(&[
        ("vb7713", "Washer"),
        ("ochre", "Shawl"),
        ("ochre shawl", "Shawl"),
        ("pink shawl", "~Shawl…"),
    ]);
}

#[test]
fn a_name_is_enough_and_so_is_a_slip_in_it() {
    TestShop::demo().check_both_ways(&[
        ("mug", "Enamel Mug"),
        ("jacket", "Waxed Field Jacket"),
        ("jaket", "Waxed Field Jacket"),
        ("boots", "Leather Walking Boots"),
        ("how much is cp-tent", "Two-Person Ridge Tent"),
        ("ＣＰ－ＴＥＮＴ 多少錢？", "Two-Person Ridge Tent"),
        ("red socks", "~Wool Hiking Socks…"),
    ]);
}
