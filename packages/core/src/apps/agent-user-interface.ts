import * as z from "zod";
import { App } from "../world/app.ts";
import { tool } from "../world/tool.ts";

/** A message between the user and the agent. */
export interface ChatMessage {
  id: string;
  sender: "User" | "Agent";
  content: string;
  timestamp: number;
}

/** The conversation between the user and the agent. */
export class AgentUserInterface extends App {
  readonly messages: ChatMessage[] = [];
  #readUpTo = 0;

  @tool({
    description: "Send the agent a message.",
    operation: "write",
    hidden: true,
    input: z.object({
      content: z.string(),
      attachments: z.array(z.string()).nullish(),
      base64_utf8_encoded_attachment_contents: z.array(z.record(z.string(), z.unknown())).nullish(),
    }),
  })
  sendMessageToAgent({ content, attachments }: { content: string; attachments?: string[] | null }): string {
    this.world.notify(attachments?.length ? `${content}\nAttached: ${attachments.join(", ")}` : content, "user");
    return this.#add("User", content);
  }

  @tool({
    description: "Send the user your answer or a question. This ends your turn, so finish the work first.",
    operation: "write",
    input: z.object({ content: z.string() }),
  })
  sendMessageToUser({ content }: { content: string }): string {
    return this.#add("Agent", content);
  }

  // Agents get the user's messages as notifications, so the reading tools would only cost them tokens.
  @tool({ description: "The whole conversation.", operation: "read", hidden: true })
  getAllMessages(): ChatMessage[] {
    return this.messages;
  }

  @tool({ description: "The user's last message.", operation: "read", hidden: true })
  getLastMessageFromUser(): ChatMessage | undefined {
    return this.messages.findLast(({ sender }) => sender === "User");
  }

  @tool({ description: "The agent's last message.", operation: "read", hidden: true })
  getLastMessageFromAgent(): ChatMessage | undefined {
    return this.messages.findLast(({ sender }) => sender === "Agent");
  }

  @tool({ description: "The user's messages since this was last called.", operation: "read", hidden: true })
  getLastUnreadMessages(): ChatMessage[] {
    const unread = this.messages.slice(this.#readUpTo).filter(({ sender }) => sender === "User");
    this.#readUpTo = this.messages.length;
    return unread;
  }

  #add(sender: ChatMessage["sender"], content: string): string {
    const id = this.world.newId();
    this.messages.push({ id, sender, content, timestamp: this.world.now });
    return id;
  }
}

export function isMessageToUser(app: App, toolName: string): boolean {
  return toolName === "send_message_to_user" && app instanceof AgentUserInterface;
}
