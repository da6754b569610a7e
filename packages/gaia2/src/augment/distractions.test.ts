import { ApartmentListingApp, EmailClientV2, MessagingAppV2, ShoppingApp } from "@are-sim/apps";
import { runEpisode, Scenario } from "@are-sim/core";
import fc from "fast-check";
import { expect, it } from "vitest";
import { augmentParams, planDistractions } from "./index.ts";

const many = (make) => Array.from({ length: 40 }, (_, index) => make(String(index)));
const keyed = (make) => Object.fromEntries(many((id) => [id, make(id)]));
const conversation = (id, messages) => ({
  conversation_id: id,
  participant_ids: ["me", "landlord"],
  title: "Rent",
  last_updated: 0,
  messages,
});
const STATES = {
  Emails: {
    folders: {
      INBOX: { emails: many((id) => ({ sender: "a@shop.example", recipients: [], subject: id, content: "Sale." })) },
    },
  },
  Chats: {
    conversations: keyed((id) =>
      conversation(
        id,
        many((content) => ({ sender_id: "landlord", content })),
      ),
    ),
  },
  Shopping: {
    products: keyed((id) => ({ name: id, variants: { [`i${id}`]: { price: 5, available: true, options: {} } } })),
    discount_codes: Object.fromEntries(many((id) => [`i${id}`, { SALE: 10 }])),
  },
  RentAFlat: {
    apartments: keyed((name) => ({
      ...{ name, apartment_id: name, location: "Centre", zip_code: "1000", price: 900 },
      ...{ bedrooms: 1, bathrooms: 1, square_footage: 400 },
    })),
  },
};

async function noiseOf(params, seed, states = STATES) {
  class Noisy extends Scenario.withParams(augmentParams) {
    duration = 600;
    chats = new MessagingAppV2("Chats");
    apps = [new EmailClientV2("Emails"), this.chats, new ShoppingApp("Shopping"), new ApartmentListingApp("RentAFlat")];
    initAndPopulateApps() {
      const conversations = keyed((id) => conversation(id, []));
      this.chats.loadState({ ...this.chats.saveState(), current_user_id: "me", conversations });
      return this.apps;
    }
    buildEventsFlow(flow) {
      const augmentation = { apps: Object.entries(states).map(([name, app_state]) => ({ name, app_state })) };
      planDistractions(flow, { params: this.params, seed, scenarioId: "noisy", augmentation, apps: this.apps }, 600);
    }
    validate() {
      return { success: true };
    }
  }
  const { events, status, rationale } = await runEpisode(Noisy, { params });
  expect(status, rationale).toBe("pass");
  return events;
}

it("gives each app its share of the rate, in calls that succeed and are marked as noise", async () => {
  const property = fc.asyncProperty(fc.integer({ min: 2, max: 16 }), fc.nat(), async (rate, seed) => {
    const events = await noiseOf({ noise: true, num_env_events_per_minute: rate }, seed);
    expect(events.filter(({ error, id }) => error || !id.startsWith("env_expansion_"))).toEqual([]);
    for (const name of Object.keys(STATES))
      expect(events.filter(({ app }) => app === name)).toHaveLength(Math.floor((rate * 10) / 4));
    expect(new Set(events.map(({ tool }) => tool)).size).toBe(6);
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});

it("is fixed by the seed, and off by default", async () => {
  const events = await noiseOf({ noise: true }, 1);
  expect(await noiseOf({ noise: true }, 1)).toEqual(events);
  expect(await noiseOf({ noise: true }, 2)).not.toEqual(events);
  expect(await noiseOf({}, 1)).toEqual([]);
});

it("names the place of content that it cannot use", async () => {
  await expect(noiseOf({ noise: true }, 1, { Chats: {} })).rejects.toThrow(
    "augmentation.apps.0.app_state.conversations",
  );
  await expect(noiseOf({ noise: true }, 1, { Cabs: {} })).rejects.toThrow('no app "Cabs"');
});
