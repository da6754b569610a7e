import { EventEmitter } from "eventemitter3";

/** JSON messages between a command and its guest agent, such as a person, which may be playing in a child process. */
export class GuestLine extends EventEmitter<{
  toGuest: [message: unknown];
  fromGuest: [message: unknown];
  /** The guest's process has ended. */
  lost: [];
}> {}
