// Judges a reply by what the shopper sees. docs/guided-mode.md gives the rules in words.

import { readFileSync } from "node:fs";

const strings = JSON.parse(readFileSync(new URL("../../www/locales/chat.json", import.meta.url), "utf8"));
const INTENT_OF_TOOL = { query_logistics: "track", query_order: "order_status", create_refund: "refund" };
const INTENT_OF_SENTENCE = { ask_for_words: "greeting", welcome: "thanks", basket_empty: "basket" };

/** The English sentence `key`, as a pattern that captures what fills it in. */
const sentence = (key) => new RegExp(`^${strings[key].en.replace(/\{\w+\}/, "(.*?)")}`, "s");
const ownHeading = (heading) => heading.split(" › ").at(-1);
const commandOf = (button) => JSON.parse(button?.action || "{}");

/** What a turn's entries show. `sure` is false for what is only offered as the closest. */
function read(entries) {
  const shown = { products: [], passages: [], intent: undefined, isDeclined: false };
  for (const { text: marks = [], card = {} } of entries.filter(({ speaker }) => speaker != "shopper")) {
    const [text = "", secondLine] = marks.flatMap((mark) => mark.text ?? []);
    const commands = (card.buttons ?? []).map(commandOf);
    const isHedged = sentence("found_partly").test(text);
    const said = Object.keys(INTENT_OF_SENTENCE).find((key) => sentence(key).test(text));
    if (card.products && text) {
      shown.products = card.products.map(({ button }) => ({ id: commandOf(button).add.sku, sure: !isHedged }));
    } else if (sentence("found_help").test(text)) {
      shown.passages.push({ id: ownHeading(text.match(sentence("found_help"))[1]), sure: true });
    } else if (isHedged) {
      shown.passages.push({ id: ownHeading(secondLine), sure: false });
    }
    for (const { passage } of commands.filter((command) => command.passage)) {
      shown.passages.push({ id: ownHeading(passage.heading), sure: false });
    }
    shown.isDeclined ||= sentence("found_nothing").test(text);
    shown.intent ??= INTENT_OF_SENTENCE[said] ?? INTENT_OF_TOOL[commands[0]?.open?.tool];
    if (commands[0]?.browse && !card.products) shown.intent ??= "browse";
    if (commands.includes("send_to_person")) shown.intent ??= "person";
  }
  return shown;
}

/** "answered", "offered", "wrong" or "missed". */
export function judge(message, entries) {
  const { products, passages, intent, isDeclined } = read(entries);
  const { all = [], products: acceptable = [], passages: headings = [] } = message;
  const isRightProduct = ({ id }) => all.includes(id) || acceptable.includes(id);
  const isRightPassage = ({ id }) => headings.includes(id);
  const hasIntent = message.kind == "intent" && intent == message.intent;
  const [product, passage] = [products[0], passages[0]];

  // A request for a refund is meant to get the terms beside its button, and no label says which they are.
  const isTerms = hasIntent && intent == "refund";
  if ((product?.sure && !isRightProduct(product)) || (passage?.sure && !isRightPassage(passage) && !isTerms)) return "wrong";

  const wanted = Math.max(1, all.length);
  const areAmongFirst = (count) => {
    const first = products.slice(0, count);
    return all.length > 0 ? all.every((sku) => first.some(({ id }) => id == sku)) : first.some(isRightProduct);
  };
  if (message.kind == "nothing") return isDeclined ? "answered" : "missed";
  if (hasIntent) return product || (passage && !isTerms) ? "offered" : "answered";
  if (passage?.sure && isRightPassage(passage)) return "answered";
  if (product?.sure && areAmongFirst(wanted)) return "answered";
  return areAmongFirst(wanted + 2) || passages.slice(0, 3).some(isRightPassage) ? "offered" : "missed";
}
