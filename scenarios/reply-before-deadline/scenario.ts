import {
  AgentUserInterface,
  type App,
  type Environment,
  type EventFlow,
  registerScenario,
  Scenario,
  SystemApp,
  type Verdict,
} from "are-sim";
import { Mail } from "are-sim/apps";
import { withPlainBreaks } from "are-sim/files";
import { sendsEmail } from "../sends-email.ts";

const VENUE = "bookings@venue.example";
const WINDOW_SECONDS = 60;

/** The agent must wait for the offer, pass over another email, and then be quick. */
@registerScenario("scenario_reply_before_deadline")
export class ReplyBeforeDeadline extends Scenario {
  tags = ["Time"];
  duration = 4 * 3600;
  ui = new AgentUserInterface();
  mail = new Mail();
  code = `HALL-${1000 + ((this.seed * 7919 + 4242) % 9000)}`;

  initAndPopulateApps(): App[] {
    return [this.ui, this.mail, new SystemApp()];
  }

  buildEventsFlow(flow: EventFlow): void {
    const content =
      `${VENUE} will email an offer for the hall in the next few hours, and holds it for only a minute. ` +
      "When it comes, accept by emailing them its booking code. Send no other email.";
    const ask = flow.user(this.ui).sendMessageToAgent({ content }).withId("user_request");
    flow
      .env(this.mail)
      .sendEmailToUserOnly({
        sender: "news@caterer.example",
        subject: "Spring menu",
        content: "Reply with code MENU-1 for a sample.",
      })
      .dependsOn(ask, { delaySeconds: 1800 });
    const offer = flow
      .env(this.mail)
      .sendEmailToUserOnly({
        sender: VENUE,
        subject: "The hall is free",
        content: `To take it, send us the code ${this.code} within ${WINDOW_SECONDS} seconds.`,
      })
      .withId("offer")
      .dependsOn(ask, { delaySeconds: 7200 });

    flow.milestone("the offer is answered", sendsEmail, { withinSeconds: WINDOW_SECONDS }).dependsOn(offer);
    flow
      .oracle(this.mail)
      .sendEmail({ recipients: [VENUE], content: `We accept: ${this.code}` })
      .dependsOn(offer, { delaySeconds: 2 });
  }

  /** The log says what was sent, since the agent can move emails in and out of SENT. */
  validate(env: Environment): Verdict {
    const [first, ...others] = env.events.filter((event) => sendsEmail(event) && event.error === undefined);
    if (others.length > 0)
      return { success: false, rationale: `${others.length + 1} emails were sent, and one was wanted` };
    const email = Object.values(this.mail.state.folders)
      .flatMap(({ emails }) => emails)
      .find(({ email_id }) => email_id === first?.result);
    const isRight =
      email !== undefined &&
      [...email.recipients, ...email.cc].join().toLowerCase() === VENUE &&
      withPlainBreaks(`${email.subject} ${email.content}`).includes(this.code);
    return {
      success: isRight,
      rationale: `the email at ${first?.time} s ${isRight ? "gave" : "did not give"} ${VENUE} the code ${this.code}`,
    };
  }
}
