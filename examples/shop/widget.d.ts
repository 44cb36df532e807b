/** The part of the widget's API that the shop uses. It is missing when the Webnav server is down. */
interface Window {
  WebnavWidget?: {
    setUserToken(token: string | null, options?: { userId: string }): void;
    setContext(context: { sku?: string; name?: string }): void;
    on(event: "action" | "auth-required", listener: () => void): void;
    open(): void;
    preview(result: string): Promise<string[]>;
  };
}
