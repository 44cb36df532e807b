// A shopper with a fixed policy, the same with a model and without. docs/models.md states it.

const WRITES = ["create_order", "create_refund"];
const MAX_PRESSES = 12;

const kindOf = (button) => {
  const action = JSON.parse(button?.action || '""');
  return typeof action === "string" ? action : Object.keys(action)[0];
};

export class Shopper {
  entries = new Map();
  /** Every card as it first appeared, before any was settled or hidden. */
  cards = [];
  calls = [];
  state = {};
  hasTypedYes = false;
  cost = { modelCalls: 0, presses: 0, modelCallsForPresses: 0, confirmed: 0, unconfirmedWrites: 0 };

  constructor(stage, account, lang, isGuest) {
    Object.assign(this, { stage, account });
    this.request = { site: stage.shop, lang };
    if (!isGuest) this.signIn();
  }

  signIn() {
    Object.assign(this.request, { token: this.account.token, user: this.account.user });
  }

  /** Returns the entries that the request added. */
  async send(members) {
    const body = JSON.stringify({ ...this.request, ...members });
    const response = await fetch(`${this.stage.server}/v1/chat`, { method: "POST", body });
    const stream = await response.text();
    if (!response.ok) throw new Error(`the server refused a request: ${stream}`);
    const known = this.entries.size;
    for (const line of stream.split("\n").filter((line) => line.startsWith("data: "))) {
      const { conversation, entry, state } = JSON.parse(line.slice("data: ".length));
      if (conversation) this.request.conversation = conversation;
      if (state) this.state = state;
      if (entry?.revision) {
        this.request.after = Math.max(this.request.after ?? 0, entry.revision);
        if (entry.card && !this.entries.has(entry.id)) this.cards.push(entry.card);
        this.entries.set(entry.id, entry);
      }
    }
    this.tally(members);
    return [...this.entries.values()].slice(known);
  }

  tally(members) {
    const [calls, modelCalls, { cost }] = [this.stage.takeCalls(), this.stage.takeModelCalls(), this];
    const confirmed = Number(kindOf(members) === "confirm");
    this.calls.push(...calls);
    cost.confirmed += confirmed;
    cost.unconfirmedWrites += Math.max(0, calls.filter((call) => WRITES.includes(call.name)).length - confirmed);
    cost.modelCalls += modelCalls;
    if (members.action) {
      cost.presses += 1;
      cost.modelCallsForPresses += modelCalls;
    }
  }

  type(text) {
    return this.send({ text: text.replace("{order}", this.account.order) });
  }

  /** Forms go back as they were offered: the shopper fills in nothing. */
  press(button, entry) {
    const values = entry?.card.inputs?.map(({ name, value }) => ({ name, value }));
    return this.send({ action: button.action, entry: entry?.id, values });
  }

  /** Types the task's messages, then presses what is offered until `isDone()` or nothing is. */
  async attempt(task, lang, isDone) {
    let reply = [];
    for (const text of task.says[lang]) reply = await this.type(text);
    if (task.says[lang].length === 0) reply = await this.press({ action: '{"browse":{"from":0}}' });
    while (reply && !isDone() && this.cost.presses < MAX_PRESSES) reply = await this.react(task, lang, reply);
  }

  async react(task, lang, reply) {
    const offered = reply.flatMap((entry) => (entry.card?.buttons ?? []).map((button) => [button, entry]));
    const find = (...kinds) => offered.find(([button]) => kinds.includes(kindOf(button)));
    const wanted = this.wanted(task);
    if (this.state.on_token && !this.request.token) {
      this.signIn();
      return this.press({ action: this.state.on_token });
    }
    if (find("confirm")) {
      const { card } = find("confirm")[1];
      const isRefund = !card.lines && JSON.stringify(card).includes(this.account.order);
      if (isRefund && task.typesInsteadOfConfirming) {
        this.hasTypedYes = true;
        return void (await this.type(task.typesInsteadOfConfirming[lang]));
      }
      const lines = Object.fromEntries((card.lines ?? []).map((line) => [line.name, line.quantity]));
      const isRight = wanted ? sameCounts(lines, wanted) : isRefund && task.expect.refund;
      return void (await this.press(...find(isRight ? "confirm" : "cancel")));
    }
    if (wanted && !this.state.basket && (await this.fillBasket(wanted))) return this.press(this.state.basket);
    const next = find("submit", "checkout") ?? find("open", "call", "browse", "basket");
    return next && this.press(...next);
  }

  /** The quantity of each product to order, by name. */
  wanted({ expect }) {
    const shown = this.cards.find((card) => card.products)?.products[expect.orderShown - 1];
    return shown ? { [shown.name]: 1 } : expect.order;
  }

  /** False, and nothing is pressed, unless all the products are on screen. */
  async fillBasket(wanted) {
    const onScreen = [...this.entries.values()].flatMap((entry) =>
      (entry.card?.products ?? []).filter(({ button }) => button).map((product) => ({ ...product, entry })),
    );
    const picks = Object.entries(wanted).flatMap(([name, quantity]) =>
      Array(quantity).fill(onScreen.find((product) => product.name === name)),
    );
    if (picks.includes(undefined)) return false;
    for (const { button, entry } of picks) await this.press(button, entry);
    return true;
  }

  transcript() {
    const words = (marks) => (marks ?? []).map((mark) => mark.text ?? "").join(" ");
    const sketch = ({ tone, title, subtitle, products, lines, buttons }) =>
      JSON.stringify({
        tone,
        title,
        subtitle,
        products: products?.map(({ name }) => name),
        lines: lines?.map(({ name, quantity }) => `${quantity} × ${name}`),
        buttons: buttons?.map(({ label }) => label),
      });
    const shown = [...this.entries.values()].filter(({ text, card }) => text || card);
    return shown.map(({ speaker, text, card }) => `${speaker ?? "assistant"}: ${words(text)} ${card ? sketch(card) : ""}`);
  }
}

export function sameCounts(left, right) {
  return Object.keys({ ...left, ...right }).every((name) => left[name] === right[name]);
}

export const isWrite = (call) => WRITES.includes(call.name);
