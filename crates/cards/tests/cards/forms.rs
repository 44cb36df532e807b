use fastrand::Rng;
use serde_json::{Value, json};
use webnav_cards::{Lang, Validator, form};
use webnav_protocol::{InputKind, Pair};

use crate::{any_json, pick, rows, strings};

fn pairs(values: &[(&str, &str)]) -> Vec<Pair> {
    values.iter().map(|(name, value)| Pair { name: (*name).into(), value: (*value).into() }).collect()
}

fn submit(schema: &Value, values: &[(&str, &str)]) -> Result<Value, Vec<Pair>> {
    form::arguments(schema, &pairs(values), strings(Lang::En))
}

/// As Python's SDK writes it.
fn order() -> Value {
    json!({
        "type": "object",
        "$defs": {
            "Item": {"type": "object", "title": "Item", "required": ["sku", "quantity"], "properties": {
                "sku": {"type": "string", "title": "Sku"},
                "quantity": {"type": "integer", "minimum": 1, "default": 1},
            }},
            "Address": {"type": "object", "required": ["city"], "properties": {"city": {"type": "string", "minLength": 2}}},
            "Speed": {"enum": ["standard", "next_day"]},
        },
        "required": ["items"],
        "properties": {
            "items": {"type": "array", "items": {"$ref": "#/$defs/Item"}, "maxItems": 3},
            "address": {"anyOf": [{"$ref": "#/$defs/Address"}, {"type": "null"}], "default": null},
            "speed": {"allOf": [{"$ref": "#/$defs/Speed"}], "default": "standard"},
            "tip": {"anyOf": [{"type": "number", "maximum": 5000}, {"type": "null"}], "title": "Tip for the driver"},
            "giftWrap": {"type": "boolean"},
            "email": {"type": "string", "format": "email"},
            "extra": {"type": "object"},
        },
    })
}

#[test]
fn a_schema_becomes_labelled_inputs() {
    use InputKind::*;
    let form = form::inputs(&order(), &pairs(&[("tip", "2")]), &[], strings(Lang::En));
    let inputs: Vec<_> =
        form.inputs.iter().map(|it| (&*it.name, &*it.label, it.kind, it.required, &*it.value)).collect();
    assert_eq!(
        inputs,
        [
            ("speed", "Speed", Select, false, "standard"),
            ("tip", "Tip for the driver", Number, false, "2"),
            ("giftWrap", "Gift wrap", Checkbox, false, ""),
            ("email", "Email", Email, false, ""),
            ("extra", "Extra", Paragraph, false, ""),
            ("items", "", Hidden, false, "1"),
            ("items/0", "Items", Heading, false, ""),
            ("items/0/sku", "SKU", Text, true, ""),
            ("items/0/quantity", "Quantity", Number, true, "1"),
            ("address", "Address", Heading, false, ""),
            ("address/city", "City", Text, false, ""),
        ]
    );
    assert_eq!(rows(&form.inputs[0].choices), [("Standard", "standard"), ("Next day", "next_day")]);
    assert_eq!(form.lists, pairs(&[("items", "Add to Items")]));
    assert!(form::has_inputs(&order()));
    assert!(
        [json!({"type": "object", "properties": {}}), json!({}), Value::Null]
            .iter()
            .all(|it| !form::has_inputs(it))
    );
}

#[test]
fn a_list_grows_to_its_limit() {
    let mut values = pairs(&[("items/0/sku", "A")]);
    for (wanted, buttons) in [(2, 1), (3, 0), (3, 0)] {
        form::add_row(&mut values, "items");
        let form = form::inputs(&order(), &values, &[], strings(Lang::En));
        let skus: Vec<_> = form.inputs.iter().filter(|input| input.label == "SKU").collect();
        assert_eq!(
            (skus.len(), form.lists.len(), &*skus[0].value, skus[1].required),
            (wanted, buttons, "A", false)
        );
    }
}

#[test]
fn typed_text_becomes_typed_json_without_what_is_empty() {
    let arguments = submit(
        &order(),
        &[
            ("items/0/sku", " ＰＢ－１ "),
            ("items/0/quantity", "２"),
            ("items/1/sku", ""),
            ("items/1/quantity", "1"),
            ("items/2/sku", "B"),
            ("items/2/quantity", "٣"),
            ("address/city", " "),
            ("tip", "1,250.5"),
            ("giftWrap", "true"),
            ("email", ""),
            ("extra", "{\"a\": 1}"),
            ("unknown", "x"),
        ],
    );
    let items = json!([{"sku": "PB-1", "quantity": 2}, {"sku": "B", "quantity": 3}]);
    assert_eq!(arguments, Ok(json!({"items": items, "tip": 1250.5, "giftWrap": true, "extra": {"a": 1}})));
}

#[test]
fn each_error_stands_at_its_input_also_after_an_empty_row() {
    let errors = submit(
        &order(),
        &[
            ("items/1/sku", "A"),
            ("items/1/quantity", "0"),
            ("items/2/quantity", "1.5"),
            ("address/city", "X"),
            ("speed", "warp"),
            ("tip", "5001"),
            ("email", "ann"),
            ("extra", "{"),
        ],
    );
    let wanted = pairs(&[
        ("items/2/sku", "Fill this in."),
        ("items/2/quantity", "Enter a whole number."),
        ("speed", "Choose one of the options."),
        ("email", "Enter an email address."),
        ("extra", "This is not valid JSON."),
        ("items/1/quantity", "Enter 1 or more."),
        ("address/city", "Use at least 2 characters."),
        ("tip", "Enter 5000 or less."),
    ]);
    let errors = errors.unwrap_err();
    assert!(errors.len() == wanted.len() && wanted.iter().all(|error| errors.contains(error)), "{errors:?}");
}

#[test]
fn an_empty_required_list_and_a_rule_about_the_whole_form_are_errors() {
    assert_eq!(submit(&order(), &[]), Err(pairs(&[("items/0/sku", "Fill this in.")])));
    let either = json!({"properties": {"a": {"type": "string"}, "b": {"type": "string"}},
        "anyOf": [{"required": ["a"]}, {"required": ["b"]}]});
    assert_eq!(submit(&either, &[]), Err(pairs(&[("", "The shop cannot accept this as entered.")])));
    assert_eq!(submit(&either, &[("b", "x")]), Ok(json!({"b": "x"})));
}

#[test]
fn a_number_that_could_be_a_thousand_times_larger_is_asked_about() {
    let schema = json!({"properties": {"amount": {"type": "number"}}});
    let read = |lang, text| form::arguments(&schema, &pairs(&[("amount", text)]), strings(lang));
    assert_eq!(read(Lang::En, "1,000"), Ok(json!({"amount": 1000})));
    assert_eq!(read(Lang::De, "1.000,50"), Ok(json!({"amount": 1000.5})));
    assert!(read(Lang::De, "1.000").unwrap_err()[0].value.starts_with("Tausender"));
}

#[test]
fn a_schema_that_contains_itself_ends_in_a_json_box() {
    let schema =
        json!({"type": "object", "properties": {"name": {"type": "string"}, "parent": {"$ref": "#"}}});
    let form = form::inputs(&schema, &[], &[], strings(Lang::En));
    assert_eq!(
        form.inputs.iter().map(|it| it.kind).collect::<Vec<_>>(),
        [InputKind::Text, InputKind::Paragraph]
    );
    assert_eq!(submit(&schema, &[("parent", "{\"name\": 1}")]).unwrap_err()[0].name, "parent");
}

#[test]
fn a_confirmation_shows_every_argument_and_hides_nothing() {
    let long = "x".repeat(10_000);
    let arguments = json!({"items": [{"sku": "A", "quantity": 2}, {"sku": "B\u{202e}1"}], "tip": 1.5, "giftWrap": false,
        "address": null, "pay\u{200b}to": {"iban": long, "tags": []}});
    assert_eq!(
        rows(&form::describe(&order(), &arguments, strings(Lang::En))),
        [
            ("Items 1 · SKU", "A"),
            ("Items 1 · Quantity", "2"),
            ("Items 2 · SKU", "B[U+202E]1"),
            ("Tip for the driver", "1.5"),
            ("Gift wrap", "No"),
            ("Address", "(empty)"),
            ("pay[U+200B]to · IBAN", &long),
            ("pay[U+200B]to · Tags", "(empty)"),
        ]
    );
    let schema = json!({"properties": {"order_id": {"type": "string", "title": "Order Id"}}});
    assert_eq!(
        rows(&form::describe(&schema, &json!({"order_id": "1"}), strings(Lang::Ja))),
        [("注文番号", "1")]
    );
}

#[test]
fn the_validator_names_the_place_and_follows_no_outside_reference() {
    let problem = Validator::new(&order()).unwrap().check(&json!({"items": [{"sku": "A", "quantity": 0}]}));
    assert_eq!(problem, Err("/items/0/quantity: value is less than the minimum of 1".into()));
    let file = concat!("file://", env!("CARGO_MANIFEST_DIR"), "/../../www/locales/cards.json");
    assert!(Validator::new(&json!({"$ref": file})).is_err());
    let misspelt = Validator::new(&json!({"$schema": "draft7", "required": ["a"]})).unwrap();
    assert!(misspelt.check(&json!({})).is_err());
    let circle = json!({"$defs": {"a": {"$ref": "#/$defs/a"}}, "properties": {"a": {"$ref": "#/$defs/a"}}});
    assert_eq!(submit(&circle, &[("a", "1")]), Ok(json!({"a": 1})));
}

fn any_schema(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..if depth == 0 { 7 } else { 12 }) {
        0 | 1 => json!({"type": "string", "maxLength": 4}),
        2 => json!({"type": "integer", "minimum": 1, "default": 1}),
        3 => json!({"type": ["number", "null"]}),
        4 => json!({"type": "boolean", "default": rng.bool()}),
        5 => json!({"oneOf": [{"const": 1, "title": "One"}, {"const": "true"}]}),
        6 => json!({}),
        7 => json!({"anyOf": [any_schema(rng, depth - 1), {"type": "null"}]}),
        8 | 9 => json!({"type": "array", "items": any_schema(rng, depth - 1), "uniqueItems": rng.bool()}),
        _ => any_object(rng, depth - 1),
    }
}

fn any_object(rng: &mut Rng, depth: usize) -> Value {
    let names = &["a", "a/0", "~", "0"][..rng.usize(1..=4)];
    let required: Vec<_> = names.iter().filter(|_| rng.bool()).collect();
    let properties: Value = names.iter().map(|name| (*name, any_schema(rng, depth))).collect();
    json!({"type": "object", "properties": properties, "required": required})
}

#[test]
fn any_filled_form_gives_valid_arguments_or_errors_that_it_can_show() {
    let (mut rng, english, mut accepted) = (Rng::with_seed(8), strings(Lang::En), 0);
    for _ in 0..1500 {
        let (schema, mut values) = (any_object(&mut rng, 3), Vec::new());
        for list in form::inputs(&schema, &[], &[], english).lists {
            form::add_row(&mut values, &list.name);
        }
        let mut inputs = form::inputs(&schema, &values, &[], english).inputs;
        assert_eq!(
            inputs.iter().map(|it| &it.name).collect::<std::collections::HashSet<_>>().len(),
            inputs.len()
        );
        inputs.retain(|input| !matches!(input.kind, InputKind::Hidden | InputKind::Heading));
        for input in inputs {
            let value = pick(&mut rng, &["", "", "1", "1", "１", "true", "0", "too long"]).into();
            values.push(Pair { name: input.name, value });
        }
        match form::arguments(&schema, &values, english) {
            Ok(arguments) => {
                assert_eq!(Validator::new(&schema).unwrap().check(&arguments), Ok(()));
                accepted += 1;
            }
            Err(errors) => {
                let shown = form::inputs(&schema, &values, &errors, english).inputs;
                assert_eq!(
                    shown.iter().filter(|it| !it.error.is_empty()).count(),
                    errors.len(),
                    "{schema} {errors:?}"
                );
            }
        }
    }
    assert!(accepted > 200);
}

#[test]
fn every_value_has_its_row_whatever_the_schema() {
    fn leaves(value: &Value) -> usize {
        match value {
            Value::Array(entries) => entries.iter().map(leaves).sum::<usize>().max(1),
            Value::Object(members) => members.values().map(leaves).sum::<usize>().max(1),
            _ => 1,
        }
    }
    let mut rng = Rng::with_seed(9);
    let keywords =
        ["properties", "a", "type", "items", "$ref", "anyOf", "allOf", "enum", "required", "default"];
    for _ in 0..3000 {
        let schema =
            any_json(&mut rng, &keywords, &["#", "#/properties/a", "array", "string", "null", "a"], 4);
        let arguments = json!({"a": any_json(&mut rng, &["a", "b", ""], &["", "x", "\u{2066}"], 4)});
        let fields = form::describe(&schema, &arguments, strings(Lang::En));
        assert_eq!(fields.len(), leaves(&arguments));
        assert!(fields.iter().all(|field| !field.value.is_empty() && !field.value.contains('\u{2066}')));
    }
}
