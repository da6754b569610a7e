import { createHmac, hash } from "node:crypto";
import { join } from "node:path";
import { folderOf } from "../folder.ts";
import { demand } from "./rules.ts";

export const KEY = "dummy-key";
export const AWS = {
  AWS_REGION_NAME: "eu-west-1",
  AWS_ACCESS_KEY_ID: "AKIDDUMMY",
  AWS_SECRET_ACCESS_KEY: "dummy-secret",
};
const SUBJECT_TOKEN = "dummy-subject";

export const keyIn =
  (header, prefix = "") =>
  ({ headers }) =>
    demand(headers[header] === prefix + KEY, `No valid key in ${header}.`, 401);

export const bearer = keyIn("authorization", "Bearer ");

/** Works out AWS's Signature Version 4 anew, from the request as it arrived. */
export function sigV4({ method, url, headers, raw }) {
  const [, keyId, scope = "", names = "", signature] =
    /^AWS4-HMAC-SHA256 Credential=(\w+)\/(\S+), ?SignedHeaders=(\S+), ?Signature=(\w+)$/.exec(headers.authorization) ??
    [];
  const time = headers["x-amz-date"] ?? "";
  demand(keyId === AWS.AWS_ACCESS_KEY_ID, "The security token included in the request is invalid.", 403);
  demand(
    scope === `${time.slice(0, 8)}/${AWS.AWS_REGION_NAME}/bedrock/aws4_request`,
    "Credential should be scoped to a valid region and service.",
    403,
  );
  const canonical = [
    method,
    // The path is encoded a second time.
    url.pathname.split("/").map(encodeURIComponent).join("/"),
    "",
    ...names.split(";").map((name) => `${name}:${headers[name]}`),
    "",
    names,
    hash("sha256", raw),
  ].join("\n");
  const signed = ["AWS4-HMAC-SHA256", time, scope, hash("sha256", canonical)].join("\n");
  const expected = [...scope.split("/"), signed].reduce(
    (key, text) => createHmac("sha256", key).update(text).digest(),
    `AWS4${AWS.AWS_SECRET_ACCESS_KEY}`,
  );
  demand(
    names.split(";").includes("host") && signature === expected.toString("hex"),
    "The request signature we calculated does not match the signature you provided.",
    403,
  );
}

/**
 * Google credentials that lead to the mock alone. With none, Google's library would ask the cloud's metadata server;
 * with a project in the audience or an account to impersonate, it could ask Google.
 */
export function googleCredentials(url) {
  return JSON.stringify({
    type: "external_account",
    audience: "dummy-audience",
    subject_token_type: "urn:ietf:params:oauth:token-type:jwt",
    token_url: `${url}/token`,
    credential_source: { file: join(folderOf({ subject: SUBJECT_TOKEN }), "subject") },
  });
}

/** Google's token service, which trades the file's token for the one that Vertex takes. */
export function exchangeToken({ raw }) {
  const form = new URLSearchParams(raw);
  demand(form.get("subject_token") === SUBJECT_TOKEN, "invalid_grant");
  demand(form.get("scope") === "https://www.googleapis.com/auth/cloud-platform", "invalid_scope");
  return { access_token: KEY, token_type: "Bearer", expires_in: 3600 };
}
