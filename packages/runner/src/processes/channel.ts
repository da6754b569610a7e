import type { Readable } from "node:stream";
import { AreError, ExhaustedError, IncompleteError, messageOf, SetupError, StorageError } from "@are-sim/core";

/** `signal` aborts when the one who asked no longer wants the answer. */
export type Handler = (args: never, signal: AbortSignal) => unknown;

interface SentError {
  kind: string;
  message: string;
}

type Frame =
  | { tell: string; args: unknown }
  | { ask: string; args: unknown; id: number; mayAbort: boolean }
  | { abort: number; error?: SentError }
  | { answer: number; value?: unknown; error?: SentError };

/** For the end at which a user's code runs, which may never return. */
export interface ChildEnd {
  /** Runs `job` in a turn of the event loop of its own. */
  later(job: () => void): void;
}

/** The kinds that decide a status or an exit code, each before the one that it extends. */
const ERRORS = Object.entries({ StorageError, ExhaustedError, IncompleteError, SetupError, AreError });
const BATCH_LENGTH = 2 ** 16;

/** Questions and news between two processes, as lines of JSON. They arrive in the order in which they were sent. */
export class Channel {
  readonly #write: (lines: string) => void;
  readonly #handlers: Readonly<Record<string, Handler>>;
  readonly #asked = new Map<number, { resolve(value: unknown): void; reject(error: unknown): void }>();
  readonly #answering = new Map<number, AbortController>();
  readonly #closed = new AbortController();
  readonly #childEnd: ChildEnd | undefined;
  #lastId = 0;
  #batch = "";

  constructor(
    input: Readable,
    write: (lines: string) => void,
    handlers: Readonly<Record<string, Handler>>,
    childEnd?: ChildEnd,
  ) {
    this.#childEnd = childEnd;
    this.#write = write;
    this.#handlers = handlers;
    let unended = "";
    // Not readline, which also breaks lines at characters that JSON leaves as they are.
    input.setEncoding("utf8").on("data", (text: string) => {
      const lines = text.split("\n");
      lines[0] = unended + lines[0];
      unended = lines.pop() as string;
      for (const line of lines) {
        // Episodes that went on in one turn would alternate at each `await`, and each switch costs a system call.
        if (childEnd) childEnd.later(() => this.#receive(JSON.parse(line)));
        else this.#receive(JSON.parse(line));
      }
    });
  }

  tell(name: string, args?: unknown): void {
    this.#send({ tell: name, args });
  }

  /** For frequent news, which goes out with the next message or in the next turn of the event loop. */
  tellSoon(name: string, args: unknown): void {
    this.#sendSoon({ tell: name, args });
  }

  /** It goes out as `tellSoon` does. An abort is passed on, and the answer is still awaited: it says how the work ended. */
  ask<Answer>(name: string, args: unknown, signal?: AbortSignal): Promise<Answer> {
    const id = ++this.#lastId;
    const abort = (): void =>
      this.#send({ abort: id, error: signal?.reason instanceof AreError ? toSent(signal.reason) : undefined });
    return new Promise<Answer>((resolve, reject) => {
      this.#asked.set(id, { resolve, reject });
      this.#sendSoon({ ask: name, args, id, mayAbort: signal !== undefined });
      if (signal?.aborted) abort();
      else signal?.addEventListener("abort", abort);
    }).finally(() => signal?.removeEventListener("abort", abort));
  }

  /** The other process is gone, so what it had asked for is given up. */
  close(): void {
    this.#closed.abort();
    for (const controller of this.#answering.values()) controller.abort();
  }

  #send(message: Frame): void {
    this.#batch += `${JSON.stringify(message)}\n`;
    this.#flush();
  }

  #sendSoon(message: Frame): void {
    if (!this.#batch) (this.#childEnd?.later ?? setImmediate)(() => this.#flush());
    this.#batch += `${JSON.stringify(message)}\n`;
    if (this.#batch.length >= BATCH_LENGTH) this.#flush();
  }

  #flush(): void {
    const lines = this.#batch;
    this.#batch = "";
    if (lines) this.#write(lines);
  }

  #receive(message: Frame): void {
    if ("tell" in message) this.#handlers[message.tell]?.(message.args as never, this.#closed.signal);
    else if ("ask" in message) void this.#answer(message);
    else if ("abort" in message) this.#answering.get(message.abort)?.abort(message.error && fromSent(message.error));
    else {
      const asked = this.#asked.get(message.answer);
      this.#asked.delete(message.answer);
      if (message.error) asked?.reject(fromSent(message.error));
      else asked?.resolve(message.value);
    }
  }

  async #answer({ ask, args, id, mayAbort }: Extract<Frame, { ask: string }>): Promise<void> {
    const controller = mayAbort ? new AbortController() : this.#closed;
    if (mayAbort) this.#answering.set(id, controller);
    try {
      this.#sendSoon({ answer: id, value: await this.#handlers[ask]?.(args as never, controller.signal) });
    } catch (error) {
      this.#sendSoon({ answer: id, error: toSent(error) });
    }
    this.#answering.delete(id);
    // Finished work must not be lost with whatever runs next.
    if (this.#childEnd) this.#flush();
  }
}

function toSent(error: unknown): SentError {
  return { kind: ERRORS.find(([, type]) => error instanceof type)?.[0] ?? "", message: messageOf(error) };
}

function fromSent({ kind, message }: SentError): Error {
  return new (ERRORS.find(([name]) => name === kind)?.[1] ?? Error)(message);
}
