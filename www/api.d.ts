/** Each option is also an attribute of the script tag: `baseUrl` is `data-base-url`. */
export interface Options {
  /** The Webnav server's address. */
  server: string;
  /** The shop's address, which `/path` links and images are prefixed with. Default: the page's origin. */
  baseUrl?: string;
  userToken?: string;
  /** Stays the same when the shopper's token is refreshed. */
  userId?: string | number;
  lang?: string;
  theme?: "light" | "dark" | "auto";
  /** Any CSS colour. */
  accent?: string;
  logo?: string;
  name?: string;
  /** Offered when the chat cannot be reached. */
  contactUrl?: string;
  mode?: "bubble" | "inline" | "fullscreen";
  /** The element that an inline widget fills, or a selector for it. */
  target?: string | Element;
  /** Paths without a widget, separated by commas. A final `*` matches a prefix. */
  exclude?: string;
  position?: "left" | "right";
  /** Distances from the corner, in pixels. */
  offsetX?: string | number;
  offsetY?: string | number;
  zIndex?: string | number;
  /** `hidden` leaves opening to a button of your own. */
  launcher?: "hidden";
}

export interface Lead {
  name?: string;
  email?: string;
  phone?: string;
  message?: string;
}

export interface Events {
  ready: undefined;
  open: undefined;
  close: undefined;
  /** A finished message, from either side. */
  message: { speaker: "shopper" | "assistant" | "person"; text: string };
  /** A confirmed write succeeded. */
  action: { tool: string; orderId: string };
  "auth-required": undefined;
  error: { code: string; message: string };
}

export interface Widget {
  /** `null` signs the shopper out. While you do not know who it is, pass `undefined` or do not call. */
  setUserToken(token: string | null | undefined, shopper?: { userId?: string | number }): void;
  open(): void;
  close(): void;
  toggle(): void;
  /** Opens the chat and sends the text as the shopper's message. */
  send(text: string): void;
  /** Starts a new conversation. */
  reset(): void;
  destroy(): void;
  /** Tells the assistant what is on screen. */
  setContext(context: object | null): void;
  captureLead(lead: Lead): Promise<void>;
  /** Shows the card for a tool result, and resolves to notes on what was dropped. */
  preview(toolResult: string): Promise<string[]>;
  /** Returns a function that removes the listener. */
  on<Name extends keyof Events>(name: Name, listener: (detail: Events[Name]) => void): () => void;
}

/** Adds the widget to the page. While one is there, returns that one. */
export declare function mount(options: Options): Widget;

declare global {
  interface Window {
    WebnavWidget?: Widget;
  }
}
