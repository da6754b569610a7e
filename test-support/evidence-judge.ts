export const isExtraction = ({ raw }) => raw.includes("You prepare a fact-check");

/** A judge's answer, in the form that the request asks for. */
export function answering({ body }, answer) {
  const tool = body.tools?.find(({ name }) => /^(json|StructuredOutput)$/.test(name));
  return tool ? { calls: [{ name: tool.name, args: answer }] } : JSON.stringify(answer);
}

export const grading = (request, scores, claims = []) =>
  answering(request, { scores: scores.map((score) => ({ criterion: "", reason: "So it reads.", score })), claims });
