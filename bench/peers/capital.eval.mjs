// The one-request job for evalite: a bare fetch and one regex for each case.
import { evalite } from "evalite";

const { CASES, ENDPOINT } = process.env;

evalite("capital", {
  data: Array.from({ length: Number(CASES) }, () => ({ input: "What is the capital of France?" })),
  async task(content) {
    const response = await fetch(`${ENDPOINT}/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ model: "gpt-4o", messages: [{ role: "user", content }] }),
    });
    return (await response.json()).choices[0].message.content;
  },
  scorers: [{ name: "names Paris", scorer: ({ output }) => Number(/\bParis\b/.test(output)) }],
});
