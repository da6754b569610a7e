import { isDeepStrictEqual } from "node:util";
import {
  AreError,
  describeIssues,
  ExhaustedError,
  type JsonObject,
  jsonOrNothing,
  type Message,
  type MeteredModel,
  messageOf,
  type Usage,
} from "@are-sim/core";
import { objectsIn } from "@are-sim/core/text";
import * as z from "zod";

export interface JudgeQuestion<Shape extends z.ZodObject, Answer> {
  system: string;
  text: string;
  shape: Shape;
  /** What the answer must be, for an error: "a list of scores". */
  wanted: string;
  /** Checks what the shape cannot say. What it throws is put to the judge. */
  read(answer: z.output<Shape>): Answer;
  /** Told of each reply, since one that gives no answer is paid for too. */
  onUsage?(usage: Usage): void;
}

/** To ask again would be to choose between the answers by chance. */
class TwoAnswers extends AreError {}

/** Gets one answer from a judge, which has a second try if the first has the wrong shape. Throws if there is none. */
export async function answerFrom<Shape extends z.ZodObject, Answer>(
  judge: MeteredModel,
  question: JudgeQuestion<Shape, Answer>,
): Promise<Answer> {
  const { $schema: _, ...outputSchema } = z.toJSONSchema(question.shape) as JsonObject;
  const ask = async (...later: Message[]): Promise<string> => {
    const messages: Message[] = [{ role: "user", text: question.text }, ...later];
    const { text, stop, usage } = await judge.generate({ system: question.system, messages, outputSchema });
    question.onUsage?.(usage);
    if (stop !== "end") throw new AreError(`the judge ${stop === "refusal" ? "refused" : "ran out of output"}`);
    return text;
  };

  const first = await ask();
  let problem: string;
  try {
    return answerIn(first, question);
  } catch (error) {
    if (error instanceof TwoAnswers) throw error;
    problem = messageOf(error);
  }
  try {
    const second = await ask(
      { role: "assistant", text: first.trim() || "(empty)" },
      { role: "user", text: `That could not be used: ${problem}\nAnswer again, with one JSON object alone.` },
    );
    return answerIn(second, question);
  } catch (cause) {
    if (cause instanceof ExhaustedError) throw cause;
    const again = messageOf(cause);
    throw new AreError(again === problem ? problem : `${problem}; at the second try: ${again}`, { cause });
  }
}

function answerIn<Shape extends z.ZodObject, Answer>(reply: string, question: JudgeQuestion<Shape, Answer>): Answer {
  const wrong = (why: string): AreError =>
    new AreError(`the judge's answer is not ${question.wanted} (${why}): ${reply.slice(0, 200)}`);
  // A broken attempt beside a sound one may be its correction, so each must be sound.
  const answers = attemptsIn(reply, question).map((json) => {
    const value = jsonOrNothing(json);
    if (value === undefined) throw wrong("it is not valid JSON");
    const parsed = question.shape.safeParse(value);
    if (!parsed.success) throw wrong(describeIssues(parsed.error).slice(0, 500));
    // `JSON.parse` keeps only the last of a repeated key.
    if (keysIn(json).length > keysIn(JSON.stringify(value)).length)
      throw new TwoAnswers("the judge gave two answers under one key");
    return parsed.data;
  });
  const [answer] = answers;
  if (!answer) throw wrong("it has no such JSON object");
  if (answers.some((other) => !isDeepStrictEqual(other, answer)))
    throw new TwoAnswers("the judge gave two different answers");
  return question.read(answer);
}

/** The objects in a reply that have a key of the answer's, and are the judge's own. */
function attemptsIn(reply: string, { system, text, shape }: JudgeQuestion<z.ZodObject, unknown>): string[] {
  const keys = new Set(Object.keys(shape.shape).map((key) => JSON.stringify(key)));
  const attempts = objectsIn(reply).flatMap((span) =>
    keysIn(span.text).some((key) => keys.has(key)) ? span.text : [],
  );
  if (
    reply
      .trim()
      .replace(/^```(?:json)?(.*)```$/is, "$1")
      .trim() === attempts[0]
  )
    return attempts;
  // The work may hold a verdict on itself, and a remark may quote that.
  const bare = (json: string): string => json.replace(/\\n|[\s\\]/g, "");
  const shown = bare(system + text);
  return [...new Set(attempts)].filter((json) => !shown.includes(bare(json)));
}

function keysIn(json: string): string[] {
  return Array.from(json.matchAll(/("[^"\\]*(?:\\.[^"\\]*)*"?)\s*(:)?/gs)).flatMap(([, key, colon]) =>
    colon ? (key as string) : [],
  );
}
