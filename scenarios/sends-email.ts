/** Whether a call is to one of the three tools that send an email. */
export function sendsEmail({ tool }: { tool?: string }): boolean {
  return tool === "send_email" || tool === "reply_to_email" || tool === "forward_email";
}
