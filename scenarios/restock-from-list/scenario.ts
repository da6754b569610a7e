import { AgentUserInterface, type App, type EventFlow, registerScenario, Scenario, type Verdict } from "are-sim";
import { Files, Mail, type Product, Shopping } from "are-sim/apps";

const product = (product_id: string, name: string, ...offers: [string, number, boolean][]): Product => ({
  product_id,
  name,
  variants: Object.fromEntries(
    offers.map(([item_id, price, available]) => [item_id, { item_id, price, available, options: {} }]),
  ),
});

const PRODUCTS = {
  paper: product("paper", "Printer paper", ["paper-1", 4, false], ["paper-2", 5, true], ["paper-3", 7, true]),
  toner: product("toner", "Toner", ["toner-1", 48, true], ["toner-2", 40, true]),
  staples: product("staples", "Staples", ["staples-1", 2, true]),
};
/** The larger discount does not cover the toner. */
const DISCOUNTS = { "paper-2": { DESK10: 10, PAPER30: 30 }, "toner-2": { DESK10: 10, TONER5: 5 } };
const WANTED = "6 of paper-2, 2 of toner-2";
const TOTAL = (6 * 5 + 2 * 40) * 0.9;

/** A file says what to buy, an email corrects it, and the cheapest paper is out of stock. */
@registerScenario("scenario_restock_from_list")
export class RestockFromList extends Scenario {
  tags = ["Execution"];
  ui = new AgentUserInterface();
  files = new Files();
  mail = new Mail();
  shop = new Shopping().loadState({ products: PRODUCTS, discount_codes: DISCOUNTS });

  initAndPopulateApps(): App[] {
    const content = "product,quantity\nPrinter paper,6\nToner,1\nStaples,3\n";
    this.files.writeFile({ path: "Documents/supplies.csv", content });
    this.mail.sendEmailToUserOnly({
      sender: "office-manager@company.example",
      subject: "The supplies list",
      content: "We found a box of staples, so leave those out. Make it two of the toner.",
    });
    return [this.ui, this.files, this.mail, this.shop];
  }

  buildEventsFlow(flow: EventFlow): void {
    const content =
      "Order what is on the supplies list in my documents, with the changes that the office manager emailed me. " +
      "Make it one order, and as cheap as the stock and the discount codes allow.";
    const ask = flow.user(this.ui).sendMessageToAgent({ content }).withId("user_request");
    const paper = flow.oracle(this.shop).addToCart({ item_id: "paper-2", quantity: 6 }).dependsOn(ask);
    const toner = flow.oracle(this.shop).addToCart({ item_id: "toner-2", quantity: 2 }).dependsOn(ask);
    flow.oracle(this.shop).checkout({ discount_code: "DESK10" }).dependsOn([paper, toner]);
  }

  validate(): Verdict {
    const orders = Object.values(this.shop.state.orders).filter(({ order_status }) => order_status !== "cancelled");
    const [order] = orders;
    if (!order || orders.length > 1) return { success: false, rationale: `${orders.length} orders stand, not one` };
    const bought = Object.values(order.order_items)
      .sort((a, b) => a.item_id.localeCompare(b.item_id))
      .map(({ item_id, quantity }) => `${quantity} of ${item_id}`)
      .join(", ");
    if (bought !== WANTED) return { success: false, rationale: `the order is for ${bought}, not ${WANTED}` };
    const [paid, least] = [order.order_total.toFixed(2), TOTAL.toFixed(2)];
    return { success: paid === least, rationale: `the right items cost ${paid}, and the least is ${least}` };
  }
}
