// One job a process, on apps and the verifier at ten times their usual size. Prints its wall time as JSON.
import {
  AgentUserInterface,
  type App,
  type Environment,
  type EventFlow,
  runScenario,
  Scenario,
  type ValidationContext,
  type Verdict,
} from "are-sim";
import { Mail, Shopping } from "are-sim/apps";
import { verifyWrites } from "are-sim/gaia2";

const [job = "", sizeText] = process.argv.slice(2);
const numbers = Array.from({ length: Number(sizeText) }, (_, index) => index);
const letters = numbers.map((number) => ({
  recipients: ["team@office.example"],
  subject: `Update ${number}`,
  content: `Item ${number} is ready. ${"Please look at it before the next meeting. ".repeat(10)}`,
}));

class Letters extends Scenario {
  ui = new AgentUserInterface();
  mail = new Mail();

  initAndPopulateApps(): App[] {
    return [this.ui, this.mail];
  }

  buildEventsFlow(flow: EventFlow): void {
    const ask = flow.user(this.ui).sendMessageToAgent({ content: "Send the updates." });
    for (const letter of letters) flow.oracle(this.mail).sendEmail(letter).dependsOn(ask);
  }

  validate(env: Environment, context: ValidationContext): Promise<Verdict> {
    return verifyWrites(env, context);
  }
}

async function verify(sent: typeof letters, expected: "pass" | "fail"): Promise<void> {
  const { status, rationale } = await runScenario(Letters, {
    async agent({ call }) {
      for (const letter of sent) await call("Mail__send_email", letter);
    },
  });
  if (status !== expected) throw new Error(`${job}: ${status} ${rationale}`);
}

function fillApps(): void {
  const [mail, shop] = [new Mail(), new Shopping()];
  for (const number of numbers) {
    const email_id = mail.createAndAddEmail({ sender: "shop@mall.example", subject: `Offer ${number}` });
    mail.replyToEmail({ email_id, content: "I will take it." });
    const product_id = shop.addProduct({ name: `Product ${number}` });
    shop.addToCart({ item_id: shop.addItemToProduct({ product_id, price: number }) });
  }
  if (Object.keys(shop.listCart()).length !== numbers.length) throw new Error("the cart lost items");
}

/** A tenth as many searches as emails, each with one result. */
function search({ readsState }: { readsState: boolean }): void {
  const mail = new Mail();
  for (const number of numbers) mail.createAndAddEmail({ sender: "shop@mall.example", ...letters[number] });
  if (readsState && mail.state.folders.INBOX.emails.length !== numbers.length) throw new Error("an email is lost");
  for (const number of numbers.filter((number) => number % 10 === 0))
    if (mail.searchEmails({ query: `item ${number} is` }).length !== 1) throw new Error(`no email has ${number}`);
}

const jobs: Record<string, () => unknown> = {
  reordered: () => verify(letters.toReversed(), "pass"),
  missing: () => verify(letters.slice(1), "fail"),
  apps: fillApps,
  search: () => search({ readsState: false }),
  "search-after-state": () => search({ readsState: true }),
};
const started = performance.now();
await (jobs[job] as () => unknown)();
console.log(JSON.stringify({ wall_s: (performance.now() - started) / 1000 }));
