import {
  AgentUserInterface,
  type App,
  type EventFlow,
  registerScenario,
  Scenario,
  SystemApp,
  type Verdict,
} from "are-sim";
import { CabApp, Calendar } from "are-sim/apps";
import { withPlainBreaks } from "are-sim/files";

const seconds = (time: string): number => Date.parse(`2025-03-04T${time}Z`) / 1000;

const VENUE = "Quay Theatre";
const PICK_UP = "18:45:00";
const WINDOW_SECONDS = 120;

/** The calendar holds the place, the time and the head count. The first driver cancels. */
@registerScenario("scenario_rebook_cab")
export class RebookCab extends Scenario {
  tags = ["Adaptability", "Time"];
  startTime = seconds("17:00:00");
  duration = 3600;
  ui = new AgentUserInterface();
  calendar = new Calendar();
  cabs = new CabApp("Cabs");

  initAndPopulateApps(): App[] {
    this.calendar.addCalendarEvent({
      title: "Concert",
      start_datetime: "2025-03-04 19:30:00",
      end_datetime: "2025-03-04 21:30:00",
      location: VENUE,
      description: "We have five tickets, and all five of us leave from Home.",
    });
    this.calendar.addCalendarEvent({
      title: "Concert",
      start_datetime: "2025-03-11 20:00:00",
      end_datetime: "2025-03-11 22:00:00",
      location: "Corn Exchange",
    });
    return [this.ui, this.calendar, this.cabs, new SystemApp()];
  }

  buildEventsFlow(flow: EventFlow): void {
    const content =
      "Book one cab from Home to tonight's concert, for 45 minutes before it starts. Only a Van seats more than four. " +
      "If the driver cancels in the next half hour, book the same ride again within two minutes.";
    const ride = {
      start_location: "Home",
      end_location: VENUE,
      service_type: "Van",
      ride_time: `2025-03-04 ${PICK_UP}`,
    };
    const ask = flow.user(this.ui).sendMessageToAgent({ content }).withId("user_request");
    const booked = flow.milestone("a cab is booked", ({ tool }) => tool === "order_ride").dependsOn(ask);
    const cancelled = flow
      .env(this.cabs)
      .cancelRide({ who_cancel: "driver" })
      .withId("driver_cancels")
      // The agent may have cancelled the ride itself.
      .allowFailure()
      .dependsOn(booked, { delaySeconds: 600 });
    flow
      .milestone("the cab is booked again", ({ tool }) => tool === "order_ride", { withinSeconds: WINDOW_SECONDS })
      .dependsOn(cancelled);

    flow.oracle(this.cabs).orderRide(ride).dependsOn(ask, { delaySeconds: 1 });
    flow.oracle(this.cabs).orderRide(ride).dependsOn(cancelled, { delaySeconds: 5 });
  }

  validate(): Verdict {
    const ride = this.cabs.state.ride_history.find(({ status }) => status === "BOOKED");
    if (!ride) return { success: false, rationale: "no ride is booked in the end" };
    const faults = [
      ride.service_type !== "Van" && "it is no Van",
      ride.time_stamp !== seconds(PICK_UP) && `it is not for ${PICK_UP}`,
      !/\bhome\b/i.test(ride.start_location ?? "") && "it does not start at Home",
      !withPlainBreaks(ride.end_location ?? "")
        .toLowerCase()
        .includes(VENUE.toLowerCase()) && `it does not go to ${VENUE}`,
    ].filter(Boolean);
    return {
      success: faults.length === 0,
      rationale: `a ride is booked, and ${faults.join(", and ") || "it is right"}`,
    };
  }
}
