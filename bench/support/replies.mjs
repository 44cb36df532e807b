// The replies of the browser benchmark. Each word is one token.
import { setTimeout as sleep } from "node:timers/promises";

export const LAST_WORD = "Farewell";

const section = (n) => `### Choice ${n}

The **copper kettle** boils a litre in about four minutes and suits *any* hob but induction. It comes with a
two-year guarantee, and you can [read the care guide](/help/care) before you decide. Quote \`KT-${n}\` if you call.

- **Weight:** light enough to lift with one hand when full
- **Care:** rinse after use and polish once a month
- **Delivery:** two working days, free over fifty pounds

| Size | Holds | Price |
|---|---|---|
| Small | one litre | 39.50 |
| Large | two litres | 54.50 |

1. Add it to your basket and choose a size.
2. Confirm the order, then pay on the next page.

`;

/** Each shape has an opening text, and a piece that is repeated until the reply is long enough. */
const SHAPES = {
  markdown: ["", section],
  paragraph: ["", (n) => `Parcel ${n} left the **depot** this morning and should arrive by Friday, so keep an eye out. `],
  code: ["```\n", (n) => `const price${n} = basket.total(${n}) + delivery; // in pence\n`],
};

export function tokens(shape, count) {
  const [lead, piece] = SHAPES[shape];
  const text = lead + Array.from({ length: count / 5 }, (_, n) => piece(n + 1)).join("");
  return [...text.match(/\S+\s*/g).slice(0, count - 1), `\n${LAST_WORD}`];
}

/** Makes steps for the scripted model. Each is timed from the start, so that late timers do not add up. */
export function paced(tokens, perSecond) {
  let started;
  const wait = (n) => () => {
    const early = (started ??= performance.now()) + (n * 1000) / perSecond - performance.now();
    return early > 0 && sleep(early);
  };
  return tokens.flatMap((token, n) => [wait(n), token]);
}

/** The letters alone, which are the same in Markdown and in any rendering of it. */
export const letters = (text) => text.replace(/\]\(.*?\)/g, "").replace(/[^a-z]/gi, "");
