import { learnSecrets, storedHubToken } from "@are-sim/agents";

interface HubAccess {
  hubUrl: string;
  fetch: typeof fetch;
  /** What to try when the hub refuses. */
  loginAdvice: string;
}

/** The variable that forbids requests to the hub, if one does. */
export function offlineVariable(): string | undefined {
  const name = process.env.HF_HUB_OFFLINE ? "HF_HUB_OFFLINE" : "TRANSFORMERS_OFFLINE";
  return isOn(name) ? name : undefined;
}

export function hubAccess(): HubAccess {
  const hubUrl = process.env.HF_ENDPOINT?.replace(/\/+$/, "") || "https://huggingface.co";
  const { token, loginAdvice } = login();
  learnSecrets({ HF_TOKEN: token });
  return {
    hubUrl,
    loginAdvice,
    // The hub's client would send a token to any address that a reply names, so it is never given one.
    fetch(input, init) {
      const request = new Request(input, init);
      const isHub = new URL(request.url).origin === new URL(hubUrl).origin;
      if (token && isHub && !request.headers.has("authorization"))
        request.headers.set("authorization", `Bearer ${token}`);
      return fetch(request);
    },
  };
}

function login(): { token?: string; loginAdvice: string } {
  if (isOn("HF_HUB_DISABLE_IMPLICIT_TOKEN"))
    return { loginAdvice: "unset HF_HUB_DISABLE_IMPLICIT_TOKEN if it is gated" };
  const given = (process.env.HF_TOKEN || process.env.HUGGING_FACE_HUB_TOKEN)?.trim();
  if (given) return { token: given, loginAdvice: "that HF_TOKEN may read it" };
  const token = storedHubToken(process.env);
  return {
    token,
    loginAdvice: token
      ? "that your stored login may read it; hf auth login renews that, and HF_TOKEN replaces it"
      : "run hf auth login or set HF_TOKEN if it is gated",
  };
}

function isOn(name: string): boolean {
  return /^(1|on|true|yes)$/i.test(process.env[name] ?? "");
}
